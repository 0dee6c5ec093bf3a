// What each key does. Actions run one after another, and a failure drops those behind it: the page never moves past
// a mark that was not saved.
import { $, ask, report } from "./common.js";
import { editRubric } from "./editor.js";
import { automatic, drawAnswer, drawClass, drawFinished, drawMark, most, paragraphs, states, used } from "./view.js";

const PAUSE = 500; // milliseconds without typing, after which a comment is saved
const visited = [];
const typing = { points: false, words: false }; // which boxes hold something not yet saved
let answer = null, queue = Promise.resolve(), failures = 0, pending = 0, acting = 0, timer;

const json = async (address, body) => (await ask(address, body)).json();

function enqueue(action) {
  const failuresBefore = failures;
  document.body.dataset.pending = ++pending;
  queue = queue
    .then(() => failures === failuresBefore && action())
    .catch(async (error) => {
      failures++;
      report(error.saving ? `Not saved. ${error.message}` : error.message);
      if (error.saving) $("saved").textContent = "";
      if (error.stale) await json(`answer/${answer.handle}`).then(redraw, () => {});
    })
    .finally(() => (document.body.dataset.pending = --pending));
}

function redraw(shown) {
  answer = shown;
  drawAnswer(answer);
  drawMark(answer, typing);
}

async function save(change = {}) {
  const sent = { points: $("points").value, words: $("words").value };
  const mark = typing.points ? { met: null, typed: sent.points } : { met: answer.met, typed: answer.typed };
  const body = { seen: answer.version, words: sent.words, ...mark, ...change };
  if (automatic && (body.typed ?? "") === "" && body.words.trim()) body.typed = sent.points;
  try {
    Object.assign(answer, await json(`answer/${answer.handle}`, JSON.stringify({ ...body, typed: `${body.typed ?? ""}` })));
  } catch (error) {
    throw Object.assign(error, { saving: true });
  }
  for (const box in typing) typing[box] &&= $(box).value !== sent[box];
  report("");
  drawMark(answer, typing);
  $("saved").textContent = "✓ Saved";
}

const saveTyping = () => answer && (typing.points || typing.words) && save();

async function go(address, remember = true) {
  await saveTyping();
  const found = await json(address);
  if (answer && remember && found.handle !== answer.handle) visited.push(answer.handle);
  report("");
  if (found.handle) return redraw(found);
  answer = null;
  drawClass((await json("class")).states);
  drawFinished(found.finished);
}

function step(by) {
  const handles = [...states.keys()];
  const index = answer ? handles.indexOf(answer.handle) + by : Math.min(by, 0);
  return handles.length && go(`answer/${handles.at(index % handles.length)}`);
}

const onward = () => go(`next?after=${answer?.handle ?? ""}`);
const earning = () => answer.items.filter((item) => item.points > 0).map((item) => item.id);
const byRubric = (met) => save({ met, typed: null });

// Actions on an answer that a person marks, on any answer, and on the page itself.
const byHand = {
  toggle(index) {
    const id = answer.items[index]?.id, met = answer.met ?? [];
    const ticked = met.includes(id) ? met.filter((each) => each !== id) : [...met, id];
    return id && byRubric(ticked.length ? ticked : null); // a zero is always given on purpose
  },
  all: () => earning().length && byRubric(earning()),
  except() {
    const met = answer.met ?? [], earns = earning();
    const swapped = [...earns.filter((id) => !met.includes(id)), ...met.filter((id) => !earns.includes(id))];
    return earns.length && byRubric(swapped).then(onward);
  },
  full: () => (answer.total >= most && most > 0 ? byRubric(earning()) : save({ met: null, typed: most })).then(onward),
  zero: () => (earning().length ? byRubric([]) : save({ met: null, typed: 0 })).then(onward),
  edit: () => editRubric(answer, async (items) => {
    const { updated } = await json("rubric", JSON.stringify({ seen: answer.items, items }));
    drawClass((await json("class")).states);
    redraw(await json(`answer/${answer.handle}`));
    $("saved").textContent = `✓ Saved, and ${updated} updated`;
  }),
};
const onAnswer = {
  override: () => save({ met: null, typed: $("points").value }),
  clear: () => save({ met: null, typed: null, ...(automatic && { words: "" }) }),
  reuse(index) {
    const given = paragraphs($("words").value), text = used[index];
    if (!text) return;
    $("words").value = (given.includes(text) ? given.filter((each) => each !== text) : [...given, text]).join("\n\n");
    typing.words = true;
    return automatic ? drawMark(answer, typing) : save();
  },
};
const anywhere = {
  async next() {
    if (!answer) return $("onward")?.click();
    if (answer.state === "changed") await save();
    return automatic && ![...states.values()].includes("changed") ? step(1) : onward();
  },
  previous: () => step(-1),
  following: () => step(1),
  back: () => visited.length && go(`answer/${visited.pop()}`, false),
  open: (handle) => go(`answer/${handle}`),
  names: () => json("../../names", "").then(() => answer && go(`answer/${answer.handle}`)),
  help: () => $("help").showModal(),
  model() {
    const parts = [...document.querySelectorAll(".asked")], open = parts.some((part) => !part.open);
    parts.forEach((part) => (part.open = open));
  },
  async find(id) {
    const { handle, held } = await json("../../find", id);
    $("find").value = "";
    return held ? location.assign(`../../held/${handle}`) : go(`answer/${handle}`);
  },
};

function act(name, value) {
  // Until the action is over, it is not known which student anything typed would belong to.
  const lock = (by) => ($("words").readOnly = $("points").readOnly = (acting += by) > 0);
  lock(1);
  enqueue(() => ({ ...anywhere, ...(answer && onAnswer), ...(answer && !automatic && byHand) })[name]?.(value));
  queue = queue.finally(() => lock(-1));
}

const KEYS = {
  a: "all", x: "except", f: "full", u: "clear", e: "edit", m: "model", n: "names", "?": "help", enter: "next",
  arrowleft: "previous", arrowright: "following", backspace: "back",
};
const BOXES = { c: "words", p: "points", "/": "find" };

function keyInBox(event) {
  const box = event.target;
  if (event.key === "Escape") {
    // Escape abandons an override, or points that were refused.
    if (answer && box.id !== "find" && (automatic || (box.id === "points" && !$("problem").hidden))) {
      Object.assign(typing, { points: false, words: !automatic && typing.words });
      report("");
      drawMark(answer, typing);
    }
    return box.blur();
  }
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (automatic && box.id === "points") return $("words").focus();
  box.blur();
  act(box.id === "find" ? "find" : automatic ? "override" : "next", box.value);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea")) return keyInBox(event);
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const key = event.key.toLowerCase(), digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (key in BOXES) {
    $(BOXES[key]).focus();
    if (key === "p") $("points").select();
  } else if (key in KEYS || digit) {
    if (event.repeat && !key.startsWith("arrow")) return; // a key held down must not mark the class
    if (key in KEYS) act(KEYS[key]);
    else if (event.shiftKey) act("reuse", digit - 1);
    else act(digit === "0" ? "zero" : "toggle", digit - 1);
  } else return;
  event.preventDefault();
});

addEventListener("click", (event) => {
  const control = event.target.closest("[data-act]");
  if (event.detail) event.target.closest("button, summary, a")?.blur(); // so that Enter still means "next"
  if (control) act(control.dataset.act, control.dataset.value);
  else if (event.target.matches("#answer img")) event.target.classList.toggle("large");
});

for (const box in typing) {
  $(box).addEventListener("input", () => {
    typing[box] = true;
    $("saved").textContent = "";
    clearTimeout(timer);
    if (!automatic && box === "words") timer = setTimeout(() => enqueue(saveTyping), PAUSE);
  });
  $(box).addEventListener("blur", () => automatic || enqueue(saveTyping));
}
addEventListener("beforeunload", (event) => (typing.points || typing.words) && event.preventDefault());

enqueue(async () => {
  drawClass((await json("class")).states);
  const asked = location.hash.slice(1);
  if (states.has(asked)) return go(`answer/${asked}`);
  return automatic && states.size && ![...states.values()].includes("changed") ? step(1) : onward();
});
