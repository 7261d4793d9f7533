// Check accuracy. An answer takes two steps, picking and saving, so that no stray click or key gives one.
import { page, redraw, tell } from "./page.js";
import { saveAbout } from "./pending.js";
import { enqueue, inTurn, loadState, reference } from "./saves.js";
import { ask, inShow } from "./server.js";

let picked = null, askedFor = null;

/** With its rows as tracks, which needs the state that it was made from. */
async function resolved(tally) {
  if (tally.version !== page.show.version) await loadState();
  if (tally.version !== page.show.version) return resolved(await ask(inShow("/api/check")));
  return { ...tally, upcoming: tally.upcoming.map((row) => page.show.byRow.get(row)) };
}

/** For drawing: asks for the tally on each opening of the view, and whenever the result has changed. */
export function followTally() {
  const { view, show: { version } } = page;
  if (askedFor?.view === view && askedFor.version === version) return;
  if (askedFor?.view !== view) picked = page.tally = null;
  askedFor = { view, version };
  inTurn(async () => {
    page.tally = await resolved(await ask(inShow("/api/check")));
    redraw();
  }).catch((error) => tell(error.message, true));
}

export const isTakingBack = () => page.saves.some(({ verb }) => verb === "check/undo");

export const askedTrack = () => (isTakingBack() ? undefined : page.tally?.upcoming.find((track) => !saveAbout(track)));

/** `{ name }` once one is picked for the track that is asked about. The name null leaves the track out. */
export const pickedAnswer = () => (picked && picked.key === askedTrack()?.key ? picked : null);

export function pick(name) {
  picked = askedTrack() && { key: askedTrack().key, name };
  redraw();
}

export function unpick() {
  picked = null;
  redraw();
}

export const answerText = (name) => (name === null ? "cannot tell" : name === UNKNOWN ? "not in the cast" : name);

function save(verb, text, tracks, details, done) {
  const show = page.show.name;
  enqueue({
    verb, text, tracks,
    send: async () => resolved(await ask(`/api/${verb}`, { show, ...details() })),
    take(tally) {
      page.tally = tally;
      tell(done);
    },
  });
  unpick();
}

export function saveAnswer() {
  if (!pickedAnswer()) return tell("Pick an answer first.");
  const { name } = picked, track = askedTrack(), said = answerText(name);
  save("check", `Answer the check: ${said}`, [track], () => ({ tracks: [reference(track)], name }), `Answer saved: ${said}.`);
}

export const canTakeBack = () => Boolean(page.tally?.last_action) || page.saves.some(({ verb }) => verb === "check");

export function takeBack() {
  if (!canTakeBack()) return tell("There is no answer to take back.");
  const details = () => {
    if (!page.tally.last_action) throw new Error("No answer is left.");
    return { action: page.tally.last_action };
  };
  save("check/undo", "Take back the last answer of the check", [], details, "Answer taken back.");
}
