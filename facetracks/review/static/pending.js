// The show as it will be when the waiting saves are done, as far as the page can tell.
import { page } from "./page.js";
import { answered } from "./show.js";

let awaitedCount = 0;

/** Stands for a track that a waiting split, or its undoing, will make. It can be chosen and answered meanwhile. */
export function awaitedTrack(like, start, end) {
  return { ...like, id: "…", key: `awaited ${++awaitedCount}`, start, end, isAwaited: true, became: null };
}

export const settled = (track) => (track.became ? settled(track.became) : track);

/** The same face in the present state, if it is still there. */
export function current(track) {
  return page.saves.some((save) => save.awaited === track) ? track : page.show.byKey.get(settled(track).key);
}

/** The last waiting save that is about this track. */
export function saveAbout(track) {
  return page.saves.findLast((save) => save.keys.has(track.key) || save.awaitedTracks.some((one) => settled(one).key === track.key));
}

export function expected(track) {
  const name = saveAbout(track)?.gives;
  return name ? { ...track, ...answered(name) } : track;
}

export const isAnswered = (track) => expected(track).source === "correction";

/** What can be undone and what can be redone, the next first. */
export function steps() {
  let done = page.show.history.filter((step) => !step.undone), undone = page.show.history.filter((step) => step.undone);
  for (const { verb, step } of page.saves.filter((save) => save.step)) {
    const others = (list) => list.filter(({ number }) => number !== step.number);
    if (verb === "undo") [done, undone] = [others(done), [step, ...undone]];
    else [done, undone] = [[step, ...done], verb === "redo" ? others(undone) : []];
  }
  return { done, undone };
}

/** The tracks that an answer for the whole numbered person covers. */
export function tracksOfPerson(number) {
  const undoing = page.saves.findLast(({ step }) => step?.person === number);
  if (undoing?.verb === "undo") return undoing.step.tracks;
  return page.show.tracksOf(number).filter((track) => !isAnswered(track));
}
