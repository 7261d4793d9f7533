// The page's state. All that is shown is drawn from it, by review.js.
//
// Only the user moves the view, the chosen faces and the focus. A reply from the server changes what is said about them.

export const FACES_AT_ONCE = 120;

export const page = {
  show: null, // As the server last told it.
  view: null, // { kind, value }
  listed: [], // The view's tracks, in the order shown.
  limit: FACES_AT_ONCE,
  chosen: [],
  chosenByUser: false,
  saves: [], // Waiting or under way, the oldest first.
  failures: [], // Saves that failed, until they are dismissed.
  changes: null, // The other tracks that changed with the last run of saves.
  status: { text: "", failed: false },
  trouble: "", // With the server, or with the result files.
  tally: null, // Of Check accuracy.
};

let draw = null, isDue = false;

export function drawWith(drawing) {
  draw = drawing;
}

/** Draws once, when the present event has been handled. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

export function afterDrawing(work) {
  redraw();
  queueMicrotask(work);
}

export function tell(text, failed = false) {
  page.status = { text, failed };
  redraw();
}
