// Draws the marking page. Only HTML that the server has made inert goes into innerHTML.
import { $, element } from "./common.js";

export const most = Number($("desk").dataset.most);
export const automatic = Boolean($("desk").dataset.automatic);
export const states = new Map(); // each answer's state, by handle, in the order of marking
export const used = []; // comments keep their places, so that a key never changes its meaning
const squares = new Map();
const STATES = { waiting: "To mark", changed: "Changed since it was marked" };

const number = (value) => String(Number(value.toFixed(4)));
export const paragraphs = (words) => words.split("\n\n").map((each) => each.trim()).filter(Boolean);

function choice(action, index, key, pressed, ...content) {
  const button = element("button", { className: "choice" }, element("kbd", {}, index < 9 ? key : "·"), ...content);
  Object.assign(button.dataset, { act: action, value: index });
  button.setAttribute("aria-pressed", pressed);
  return button;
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

function drawProgress() {
  const done = [...states.values()].filter((state) => !(state in STATES)).length;
  $("count").textContent = `${done} of ${states.size} marked`;
  Object.assign($("progress"), { max: states.size || 1, value: done });
}

export function drawAnswer(answer) {
  const place = `Answer ${[...states.keys()].indexOf(answer.handle) + 1} of ${states.size}`;
  $("who").textContent = answer.name ? `${place}: ${answer.name}` : place;
  $("answer").innerHTML = answer.html;
  Object.assign($("notebook"), { href: `../../notebook/${answer.handle}`, hidden: false });
  $("panel").hidden = false;
  $("saved").textContent = "";
  used.push(...answer.used.filter((text) => !used.includes(text)));
  $("map").querySelector(".here")?.classList.remove("here");
  history.replaceState(null, "", `#${answer.handle}`);
  scrollTo(0, 0);
}

export function drawFinished(html) {
  $("answer").innerHTML = html;
  $("who").textContent = $("state").textContent = "";
  $("panel").hidden = $("notebook").hidden = true;
  $("map").querySelector(".here")?.classList.remove("here");
  history.replaceState(null, "", location.pathname);
}

export function drawMark(answer, typing) {
  const base = answer.points === null ? null : answer.points - (answer.extra ?? 0);
  if (!typing.points) $("points").value = base === null ? "" : number(base);
  if (!typing.words && $("words").value.trim() !== answer.words) $("words").value = answer.words;
  $("state").textContent = STATES[answer.state] ?? "";
  $("origin").textContent = origin(answer);
  $("rubric")?.replaceChildren(...answer.items.map((item, index) => choice(
    "toggle", index, index + 1, Boolean(answer.met?.includes(item.id)),
    element("span", { innerHTML: answer.labels[index] }),
    element("b", {}, `${item.points < 0 ? "−" : "+"}${number(Math.abs(item.points))}`),
  )));
  const given = paragraphs($("words").value);
  $("used").replaceChildren(...used.map((text, index) =>
    choice("reuse", index, `⇧${index + 1}`, given.includes(text), element("span", {}, text))));
  if (squares.has(answer.handle)) {
    states.set(answer.handle, answer.state);
    squares.get(answer.handle).className = `is-${answer.state} here`;
  }
  drawProgress();
}

function origin({ auto, typed, extra, items, total, keyChanged }) {
  const notes = [];
  if (automatic && auto !== null) {
    notes.push(typed === null ? "The automatic mark. Press P to override it." : `Overridden from ${number(auto)}.`);
  } else if (!automatic) {
    if (!items.length) notes.push("No rubric yet: press E to make one, or P to type the points.");
    else if (typed !== null) notes.push("These points were typed, here or in formgrader. Ticking an item replaces them.");
    if (items.length && total !== most) notes.push(`The rubric adds up to ${number(total)}, not ${number(most)}.`);
    if (keyChanged) notes.push("The key's rubric has changed: press E to compare.");
  }
  if (extra) notes.push(`Formgrader adds ${number(extra)} of extra credit.`);
  return notes.join(" ");
}
