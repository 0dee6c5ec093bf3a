// When the page takes orders. Requests run one after another. A mark is taken only for an answer that the marker has had
// time to see, and after a failure nothing is taken until they have acknowledged it.
import { $, report } from "./common.js";

const GLANCE = 400; // milliseconds for which a new answer is on screen before it can be marked
const LULL = 1000; // keys that are closer together than this belong to one run, which is taken or ignored whole

let queue = Promise.resolve(), waiting = 0, moves = 0, failures = 0, stopped = false;
let glance = null, run = null; // timers
let onStop = () => {};

export const whenStopped = (listener) => (onStop = listener);
export const isStopped = () => stopped;
export const isBusy = () => waiting > 0;
export const isEarly = () => Boolean(moves || glance || run);

function show() {
  document.body.dataset.pending = waiting + Boolean(glance || run);
  document.body.classList.toggle("stopped", stopped);
  // A comment can be finished while the page is stopped, since it is plain whose it is.
  $("words").readOnly = moves > 0 || (!stopped && isEarly());
  $("points").readOnly = stopped || isEarly();
  $("carry-on").hidden = !stopped;
}

export function allowGlance() {
  clearTimeout(glance);
  glance = setTimeout(() => show((glance = null)), GLANCE);
  show();
}

function awaitLull() {
  clearTimeout(run);
  run = setTimeout(() => show((run = null)), LULL);
  show();
}

// Taking the end of "1 2 3 Enter" without its start would give a wrong mark, so the rest of the run is ignored too.
export function ignore() {
  if (!stopped) $("too-soon").hidden = false;
  awaitLull();
}

export function stop(cause) {
  failures++;
  stopped = true;
  onStop();
  $("too-soon").hidden = true;
  report(`${cause} Nothing more is marked until you carry on.`);
  awaitLull();
}

export function resume() {
  stopped = false;
  clearTimeout(run);
  run = null;
  report("");
  show();
}

// A failure drops the tasks behind it. `moving` is for one that may bring up another answer.
export function enqueue(task, moving = false) {
  const failuresBefore = failures;
  waiting++;
  moves += moving;
  show();
  queue = queue
    .then(() => failures === failuresBefore && task())
    .catch((error) => stop(error.message))
    .finally(() => {
      waiting--;
      moves -= moving;
      show();
    });
}
