// What each key and button does.
import { $, json, setShowsNames, showsNames } from "./common.js";
import { editRubric } from "./editor.js";
import "./presence.js";
import * as sheet from "./sheet.js";
import { answer, give, go, ticked } from "./sheet.js";
import { enqueue, ignore, isBusy, isEarly, isStopped, resume, whenStopped } from "./turns.js";
import { FULL, automatic, drawClass, drawFound, drawSaved, isTicked, most, states, used } from "./view.js";

const move = (task) => enqueue(task, true);
const overrideIsTyped = () => automatic && sheet.isUnsaved() && !sheet.isMarkOnItsWay();

function leave(task) {
  if (overrideIsTyped()) sheet.giveOverride();
  move(task);
}

const drawWholeClass = async () => drawClass((await json("class")).states);

function step(by) {
  const handles = [...states.keys()];
  const index = answer ? handles.indexOf(answer.handle) + by : Math.min(by, 0);
  return handles.length && go(`answer/${handles.at(index % handles.length)}`);
}

// Where the grader has marked every answer, there is nothing to go to but the following one.
let hasHadOpenAnswers = false;

function onward() {
  const found = new Set(states.values());
  hasHadOpenAnswers ||= found.has("waiting");
  if (automatic && states.size && !found.has("changed") && !hasHadOpenAnswers) return step(1);
  return go(`next?after=${answer?.handle ?? ""}`);
}

const again = (options) => go(answer ? `answer/${answer.handle}` : "next", options);

async function visit({ handle, held, name }) {
  if (!held) return go(`answer/${handle}`, { name });
  await sheet.saveComment(true);
  location.assign(`../../held/${handle}`);
}

const byRubric = (met) => give({ met, typed: null });
const idsOf = (wanted) => answer.items.filter(wanted).map((item) => item.id);
const earns = (item) => item.points > 0;

function giveAndGo(met) {
  byRubric(met);
  move(onward);
}

function givePointsAndGo(typed) {
  give({ met: null, typed, words: $("words").value });
  move(onward);
}

// These rest on what is on screen: an answer that a person marks, one that the grader left open, or any answer.
const byHand = {
  toggle(index) {
    const chosen = answer.items[index], before = ticked();
    if (!chosen) return;
    const met = idsOf((item) => isTicked(item, before) !== (item === chosen));
    if (before?.includes(FULL) && !earns(chosen)) byRubric([FULL, ...idsOf((item) => !earns(item) && met.includes(item.id))]);
    else byRubric(met.length ? met : null); // a zero is always given on purpose
  },
  all: () => answer.items.some(earns) && byRubric(idsOf(earns)),
  except: () => answer.items.some(earns) && giveAndGo(idsOf((item) => isTicked(item, ticked()) !== earns(item))),
  full: () => giveAndGo([FULL]),
  zero: () => giveAndGo([]),
};
const leftOpen = { full: () => givePointsAndGo(most), zero: () => givePointsAndGo(0) };
const onAnswer = {
  override: sheet.giveOverride,
  clear: () => give({ met: null, typed: null, ...(automatic && { words: "" }) }),
  reuse: (index) => used[index] && sheet.toggleParagraph(used[index]),
  takeAutomatic: () => answer.superseded && move(async () => {
    await sheet.takeAutomaticMarks();
    await again();
  }),
  next() {
    if (answer.state === "changed" && !sheet.isMarkOnItsWay() && !overrideIsTyped()) give({ met: answer.met, typed: answer.typed });
    leave(onward);
  },
};
const whenFinished = { next: () => $("onward")?.click() };

// These do the same whatever is on screen.
const anywhere = {
  previous: () => leave(() => step(-1)),
  following: () => leave(() => step(1)),
  back: () => leave(() => sheet.visited.length && go(`answer/${sheet.visited.pop()}`, { remember: false })),
  open: (handle) => leave(() => go(`answer/${handle}`)),
  find: (wanted) => wanted.trim() && leave(async () => {
    const found = await json("../../find", wanted);
    $("find").value = "";
    return found.several ? drawFound(found) : visit(found);
  }),
  choose(student) {
    $("found").close();
    move(() => visit(JSON.parse(student)));
  },
  edit: () => !automatic && sheet.rubric && editRubric(sheet.rubric, (updated) => move(async () => {
    await drawWholeClass();
    await again({ ownRubric: true });
    if (updated !== null) drawSaved(`✓ Saved, and ${updated} updated`);
  })),
  names() {
    setShowsNames(!showsNames());
    enqueue(sheet.showName);
  },
  help: () => $("help").showModal(),
  model() {
    const parts = [...document.querySelectorAll(".asked")], open = parts.some((part) => !part.open);
    parts.forEach((part) => (part.open = open));
  },
};

function act(name, value) {
  if (isStopped() || (isEarly() && !(name in anywhere))) return ignore();
  $("too-soon").hidden = true;
  const onScreen = answer ? { ...onAnswer, ...(automatic ? answer.auto === null && leftOpen : byHand) } : whenFinished;
  ({ ...anywhere, ...onScreen })[name]?.(value);
}

// What is stored may have changed again, or a save may have gone through with its reply lost.
function carryOn() {
  resume();
  move(async () => {
    if (!states.size) await drawWholeClass();
    await again();
  });
}

const KEYS = {
  a: "all", x: "except", f: "full", u: "clear", t: "takeAutomatic", e: "edit", m: "model", n: "names", "?": "help",
  enter: "next", arrowleft: "previous", arrowright: "following", backspace: "back",
};
const BOXES = { c: "words", p: "points", "/": "find" };

function keyInBox(event) {
  const box = event.target;
  if (event.key === "Escape") {
    if (answer && automatic && box.id !== "find" && !isStopped()) sheet.dropOverride();
    return box.blur();
  }
  const refused = box.readOnly || isStopped();
  if (refused) ignore();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (automatic && box.id === "points" && !refused) return $("words").focus();
  box.blur();
  if (!refused) act(box.id === "find" ? "find" : automatic ? "override" : "next", box.value);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea")) return keyInBox(event);
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const key = event.key.toLowerCase(), digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (key === "escape" && isStopped()) return isEarly() || event.repeat || carryOn();
  if (key in BOXES && isStopped()) ignore(); // what follows may be meant for the next student
  else if (key in BOXES) {
    $(BOXES[key]).focus(); // even if it is too soon, so that the letters that follow are not taken for orders
    if (key === "p") $("points").select();
    if ($(BOXES[key]).readOnly) ignore();
  } else if (key in KEYS || digit) {
    // Only the arrows repeat, and no faster than answers come, so that the page stops when the key is let go.
    if (event.repeat && (!key.startsWith("arrow") || isBusy())) return;
    if (key in KEYS) act(KEYS[key]);
    else if (event.shiftKey) act("reuse", digit - 1);
    else act(digit === "0" ? "zero" : "toggle", digit - 1);
  } else return;
  event.preventDefault();
});

addEventListener("click", (event) => {
  const control = event.target.closest("[data-act]");
  if (event.detail) event.target.closest("button, summary, a")?.blur(); // so that Enter still means "next"
  // A double click is one click, except on the arrows.
  if (event.detail > 1 && !["previous", "following"].includes(control?.dataset.act)) return event.preventDefault();
  if (control) act(control.dataset.act, control.dataset.value);
  else if (event.target.closest("#carry-on")) carryOn();
  else if (event.target.matches("#answer img")) event.target.classList.toggle("large");
});

addEventListener("beforeunload", (event) => (sheet.isUnsaved() || $("editor").open) && event.preventDefault());
whenStopped(sheet.forgetUnsavedMarks);

move(async () => {
  await drawWholeClass();
  const asked = location.hash.slice(1);
  return states.has(asked) ? go(`answer/${asked}`) : onward();
});
