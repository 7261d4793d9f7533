// The queue of saves. They are sent one at a time and in order, while the user goes on.
import { pointerAtRest } from "./dom.js";
import { relist } from "./lists.js";
import { page, redraw, tell } from "./page.js";
import { settled } from "./pending.js";
import { ask } from "./server.js";
import { ReviewedShow } from "./show.js";

const POLL_MILLISECONDS = 2500;
const STALE = 409;

let last = Promise.resolve();

/** Whatever replaces the state takes its turn, so that an old reply never follows a newer one. */
export function inTurn(work) {
  const turn = last.then(work);
  last = turn.catch(() => {});
  return turn;
}

export function adopt(state) {
  page.show = new ReviewedShow(state, page.show);
  redraw();
}

export async function loadState(name = page.show.name) {
  const state = await ask(`/api/state?${new URLSearchParams({ show: name })}`);
  await pointerAtRest();
  adopt(state);
  if (page.view) relist();
}

/** As the server knows the track that the user saw. */
export function reference(track) {
  if (settled(track).isAwaited) throw new Error("The change to its track was not saved.");
  return [settled(track).episode.edition, settled(track).index];
}

/**
 * `text` says what is saved, and `tracks` about which faces; `gives` is the name that they will have. `send()` asks the
 * server, and `take(reply)` brings the reply into the page. See pending.js for `verb`, `step` and `awaited`.
 */
export function enqueue(save) {
  save.keys = new Set(save.tracks.map(({ key }) => key));
  save.awaitedTracks = save.tracks.filter(({ isAwaited }) => isAwaited);
  if (!page.saves.length) page.changes = null;
  page.saves.push(save);
  tell("");
  inTurn(async () => {
    try {
      const reply = await save.send();
      await pointerAtRest();
      save.take(reply);
    } catch (error) {
      if (error.status === STALE) await loadState().catch(() => {});
      page.failures.push({ save, reason: error.message, mayPass: !error.status || error.status >= 500 });
    }
    page.saves.shift();
    relist();
    redraw();
  });
}

/** Follows other tabs and new runs. */
export async function poll() {
  if (!document.hidden && !page.saves.length) {
    const trouble = await inTurn(async () => {
      const { version, trouble: writing } = await ask("/api/version");
      if (version !== page.show.version) {
        await loadState();
        tell("Brought up to date with changes made elsewhere.");
      }
      return writing && `Answers are saved, but the result files are not up to date: ${writing}`;
    }).catch((error) => error.message);
    if (trouble !== page.trouble) redraw();
    page.trouble = trouble;
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

addEventListener("beforeunload", (event) => page.saves.length && event.preventDefault());
