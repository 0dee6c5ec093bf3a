// Draws the marking page. Only HTML that the server has made inert goes into innerHTML.
import { $, element } from "./common.js";

export const FULL = "*"; // as in records/rubric.py
export const most = Number($("desk").dataset.most);
export const automatic = Boolean($("desk").dataset.automatic);
export const states = new Map(); // each answer's state, by handle, in the order of marking
export const used = []; // comments keep their places, so that a key never changes its meaning
const squares = new Map();
const STATES = { waiting: "To mark", changed: "Changed since it was marked" };

const number = (value) => String(Number(value.toFixed(4)));
export const paragraphs = (words) => words.split("\n\n").map((each) => each.trim()).filter(Boolean);
export const isTicked = (item, met) => Boolean(met && (met.includes(item.id) || (item.points > 0 && met.includes(FULL))));

function choice(action, index, key, ...content) {
  const button = element("button", { className: "choice" }, element("kbd", {}, index < 9 ? key : "·"), ...content);
  Object.assign(button.dataset, { act: action, value: index });
  return button;
}

function press(list, pressed) {
  [...list.children].forEach((button, index) => button.setAttribute("aria-pressed", pressed(index)));
}

export function drawClass(pairs) {
  states.clear();
  squares.clear();
  for (const [handle, state] of pairs) {
    const square = element("i", { className: `is-${state}`, title: `Answer ${states.size + 1}` });
    Object.assign(square.dataset, { act: "open", value: handle });
    states.set(handle, state);
    squares.set(handle, square);
  }
  $("map").replaceChildren(...squares.values());
  $("map").classList.toggle("dense", states.size > 200);
  drawProgress();
}

// The squares stay, since one that was replaced in mid-click would lose the click.
export function drawOthersMarks(pairs, own) {
  for (const [handle, state] of pairs.filter(([handle]) => handle !== own && squares.has(handle))) {
    states.set(handle, state);
    squares.get(handle).className = `is-${state}`;
  }
  drawProgress();
}

export const drawElsewhere = (text) => Object.assign($("elsewhere"), { textContent: text, hidden: !text });

function drawProgress() {
  const done = [...states.values()].filter((state) => !(state in STATES)).length;
  $("count").textContent = `${done} of ${states.size} marked`;
  Object.assign($("progress"), { max: states.size || 1, value: done });
}

export function drawWho({ handle, name }) {
  const place = `Answer ${[...states.keys()].indexOf(handle) + 1} of ${states.size}`;
  $("who").textContent = name ? `${place}: ${name}` : place;
}

// Buttons are made here alone, and a save only presses them: one that was replaced in mid-click would lose the click.
export function drawAnswer(answer) {
  drawWho(answer);
  drawElsewhere(answer.elsewhere);
  $("answer").innerHTML = answer.html;
  Object.assign($("notebook"), { href: `../../notebook/${answer.handle}`, hidden: false });
  $("panel").hidden = false;
  if (!automatic) drawRubric(answer);
  else $("left-open").hidden = answer.auto !== null;
  for (const text of answer.used.filter((each) => !used.includes(each))) {
    $("used").append(choice("reuse", used.length, `⇧${used.length + 1}`, element("span", {}, text)));
    used.push(text);
  }
  $("map").querySelector(".here")?.classList.remove("here");
  history.replaceState(null, "", `#${answer.handle}`);
  scrollTo(0, 0);
}

function drawRubric({ items, labels, total, keyChanged }) {
  $("rubric").replaceChildren(...items.map((item, index) => choice(
    "toggle", index, index + 1,
    element("span", { innerHTML: labels[index] }),
    element("b", {}, `${item.points < 0 ? "−" : "+"}${number(Math.abs(item.points))}`),
  )));
  $("rubric-note").textContent = [
    !items.length && "No rubric yet: press E to make one, or P to type the points.",
    items.length && total !== most && `The rubric adds up to ${number(total)}, not ${number(most)}.`,
    keyChanged && "The key's rubric has changed: press E to compare.",
  ].filter(Boolean).join(" ");
}

export function drawFinished(html) {
  $("answer").innerHTML = html;
  $("who").textContent = $("state").textContent = $("marked-by").textContent = "";
  drawElsewhere("");
  $("panel").hidden = $("notebook").hidden = true;
  $("map").querySelector(".here")?.classList.remove("here");
  history.replaceState(null, "", location.pathname);
}

export function drawTicks(items, met) {
  if (!automatic) press($("rubric"), (index) => isTicked(items[index], met));
  const given = paragraphs($("words").value);
  press($("used"), (index) => given.includes(used[index]));
}

export function drawMark(answer, pointsAreTyped) {
  if (!pointsAreTyped) $("points").value = answer.points === null ? "" : number(answer.points - (answer.extra ?? 0));
  $("state").textContent = STATES[answer.state] ?? "";
  $("marked-by").textContent = answer.markedBy ? `Marked by ${answer.markedBy}` : "";
  $("origin").textContent = $("origin").title = origin(answer);
  if (answer.state !== "changed") $("second-look")?.remove();
  if (squares.has(answer.handle)) {
    states.set(answer.handle, answer.state);
    squares.get(answer.handle).className = `is-${answer.state} here`;
  }
  drawProgress();
}

export function drawSaved(text, waiting = false) {
  Object.assign($("saved"), { textContent: text, className: waiting ? "waiting" : "" });
}

export function drawFound({ several, count }) {
  const rest = count > several.length ? `. These are the first ${several.length}` : "";
  $("found-count").textContent = `${count} students match${rest}`;
  $("found-students").replaceChildren(...several.map((student) => {
    const button = element("button", { className: "choice" }, student.name);
    Object.assign(button.dataset, { act: "choose", value: JSON.stringify(student) });
    return button;
  }));
  $("found").showModal();
}

function origin({ auto, met, typed, extra, items }) {
  const notes = [];
  if (automatic && auto !== null) notes.push(typed === null ? "Automatic. Press P to override it." : `Overridden from ${number(auto)}.`);
  else if (met?.includes(FULL)) notes.push("Given as full marks.");
  else if (typed !== null && items.length) notes.push("Typed. A tick replaces it.");
  if (extra) notes.push(`Plus ${number(extra)} of extra credit.`);
  return notes.join(" ");
}
