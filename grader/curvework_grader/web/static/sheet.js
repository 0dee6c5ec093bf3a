// What is on screen, what the marker has entered for it, and how that is saved.
import { $, ask, json, showsNames } from "./common.js";
import { allowGlance, enqueue, isStopped, stop } from "./turns.js";
import { automatic, drawAnswer, drawClass, drawFinished, drawMark, drawSaved, drawTicks, drawWho, paragraphs } from "./view.js";

const PAUSE = 500; // milliseconds without typing, after which a comment is saved

export let answer = null; // as it is stored; null on the finished screen
export let rubric = null;
export const visited = [];
let marks = []; // given, and not yet saved
let pointsAreTyped = false;
let wordsBefore = ""; // what the comment box held when it was last filled or saved
let wordsOnTheirWay = null, halfTyped = false, timer;

const wordsAreTyped = () => $("words").value !== wordsBefore;
export const isUnsaved = () => Boolean(answer && (marks.length || pointsAreTyped || wordsAreTyped()));
export const isMarkOnItsWay = () => marks.length > 0;
// Ticks show at once. On a slow server a marker would otherwise press again, and untick.
export const ticked = () => (marks.at(-1) ?? answer).met;

function draw() {
  drawMark(answer, pointsAreTyped);
  drawTicks(answer.items, ticked());
}

// Another marker's paragraphs come in above, so the caret keeps its distance from the end.
function fillWords(words) {
  const box = $("words"), fromEnd = box.value.length - box.selectionEnd;
  if (box.value.trim() !== words) {
    box.value = words + (document.activeElement === box ? box.value.slice(box.value.trimEnd().length) : "");
    box.selectionStart = box.selectionEnd = Math.max(box.value.length - fromEnd, 0);
  }
  wordsBefore = box.value;
}

function show(found) {
  const same = found.handle === answer?.handle;
  answer = rubric = { ...(same && { name: answer.name }), ...found };
  if (!same) {
    $("words").value = wordsBefore = "";
    pointsAreTyped = halfTyped = false;
    drawSaved("");
  }
  if (!wordsAreTyped()) fillWords(found.words);
  else if (automatic) {
    const known = paragraphs(`${wordsBefore}\n\n${$("words").value}`);
    $("words").value = [...paragraphs(found.words).filter((each) => !known.includes(each)), $("words").value].join("\n\n");
    wordsBefore = found.words;
  }
  drawAnswer(answer);
  draw();
}

const nameOf = async (handle) => (showsNames() ? (await json(`../../name/${handle}`)).name : null);

export async function showName() {
  if (answer) drawWho(Object.assign(answer, { name: await nameOf(answer.handle) }));
}

// `name` is given for a student who was asked for, and so need not be read before they are marked.
export async function go(address, { remember = true, name, ownRubric = false } = {}) {
  await saveComment(true);
  const found = await json(address), before = rubric;
  if (answer && remember && found.handle !== answer.handle) visited.push(answer.handle);
  if (found.handle) show({ ...found, name: name ?? await nameOf(found.handle) });
  else {
    drawClass((await json("class")).states);
    [answer, rubric] = [null, found];
    drawFinished(found.finished);
  }
  if (before && !name) allowGlance();
  // Keys are pressed from memory, so a rubric must not change without the marker's knowing.
  if (before && !ownRubric && JSON.stringify(before.items) !== JSON.stringify(found.items)) stop("The rubric was changed elsewhere.");
}

async function saving(request) {
  drawSaved("Saving…", true);
  try {
    const reply = await request();
    drawSaved("✓ Saved");
    return reply;
  } catch (error) {
    drawSaved("");
    if (error.stale) {
      pointsAreTyped = false;
      marks = [];
      await json(`answer/${answer.handle}`).then(show, () => {});
    }
    throw new Error(`Not saved. ${error.message}`);
  }
}

// Call this as the key is pressed. `mark` has the items met or the typed points; `words` only with an override.
export function give(mark) {
  const boxes = () => `${$("points").value}\n${$("words").value}`, given = boxes();
  marks.push(mark);
  if (!automatic || mark.typed === null) pointsAreTyped = false;
  drawTicks(answer.items, ticked());
  enqueue(async () => {
    await saveComment();
    const body = JSON.stringify({ seen: answer.version, words: answer.words, ...mark, typed: `${mark.typed ?? ""}` });
    Object.assign(answer, await saving(() => json(`answer/${answer.handle}`, body)));
    marks.shift();
    if (automatic && boxes() === given) dropOverride();
    draw();
  });
}

export function forgetUnsavedMarks() {
  marks = [];
  pointsAreTyped &&= automatic;
  if (answer) draw();
}

export function dropOverride() {
  pointsAreTyped = false;
  $("words").value = wordsBefore = answer.words;
  draw();
}

function givePoints() {
  if (answer && pointsAreTyped && !automatic && !isStopped()) give({ met: null, typed: $("points").value });
}

export const giveOverride = () => give({ met: null, typed: $("points").value, words: $("words").value });

export const takeAutomaticMarks = () =>
  saving(() => ask(`../../held/${answer.handle}/automatic`, new URLSearchParams({ seen: answer.superseded })));

function sendComment(finished, options) {
  const body = { seen: answer.version, before: wordsOnTheirWay ?? wordsBefore, words: $("words").value, finished };
  wordsOnTheirWay = body.words;
  return json(`answer/${answer.handle}/comment`, JSON.stringify(body), options).finally(() => (wordsOnTheirWay = null));
}

// A box also blurs when the marker turns to another window, in mid-word. It then stays the active element.
const hasLeft = (box) => document.activeElement !== $(box);

export async function saveComment(finished = hasLeft("words")) {
  if (!answer || automatic || !(wordsAreTyped() || (finished && halfTyped))) return;
  const sent = $("words").value, reply = await saving(() => sendComment(finished));
  [wordsBefore, halfTyped] = [sent, !finished];
  if (reply.changedElsewhere) {
    show(reply);
    throw new Error("This answer, its mark or its comment was changed elsewhere. Your comment is saved beside any other.");
  }
  Object.assign(answer, reply);
  if (wordsAreTyped()) drawSaved("");
  else fillWords(reply.words);
  draw();
}

export function toggleParagraph(text) {
  const given = paragraphs($("words").value);
  $("words").value = (given.includes(text) ? given.filter((each) => each !== text) : [...given, text]).join("\n\n");
  draw();
  enqueue(() => saveComment(true));
}

$("points").addEventListener("input", () => {
  pointsAreTyped = true;
  drawSaved("");
});
$("words").addEventListener("input", () => {
  drawSaved("");
  clearTimeout(timer);
  timer = setTimeout(() => enqueue(() => saveComment()), PAUSE);
});
$("points").addEventListener("blur", () => hasLeft("points") && givePoints());
$("words").addEventListener("blur", () => enqueue(() => saveComment()));
addEventListener("pagehide", () => answer && !automatic && wordsAreTyped() && sendComment(false, { keepalive: true }));
