// Which tracks each view lists. An open view keeps its cards in place, so that none moves under the user.
import { page } from "./page.js";
import { current } from "./pending.js";
import { fetched, inShow } from "./server.js";

/** Those that belong in the view now. */
export function members({ kind, value }) {
  const { show } = page;
  switch (kind) {
    case "questions": return show.questions.map(({ row }) => show.byRow.get(row));
    case "character": return show.tracksOf(show.nameOf(value));
    case "person": return show.tracksOf(value);
    case "others": return show.tracksOf(UNKNOWN);
    case "not-faces": return show.notFaces;
    case "step": return show.history.find(({ number }) => number === value)?.tracks ?? [];
    default: return [];
  }
}

/** What people.py says of a numbered person, once it has come, with `faces` as tracks. */
export function introduction(number) {
  const { value, show } = fetched(`person ${number}`, number, inShow(`/api/person/${number}`));
  return value && { ...value, faces: value.faces.map((row) => show.byRow.get(row)) };
}

/** After a new state. Only the questions past the chosen one are ranked anew. */
export function relist() {
  const lastChosen = page.listed.findLastIndex((track) => page.chosen.includes(track));
  const lastAnswered = page.listed.findLastIndex((track) => current(track)?.source === "correction");
  const kept = page.view.kind === "questions" ? page.listed.slice(0, Math.max(lastChosen, lastAnswered) + 1) : page.listed;
  const present = (tracks) => [...new Set(tracks.map(current).filter(Boolean))];
  page.listed = present([...kept, ...members(page.view)]);
  page.chosen = present(page.chosen);
}
