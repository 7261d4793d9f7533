// The corrections that the user can make. Each is about the faces that are shown at the moment when it is made.
import { $ } from "./dom.js";
import { afterDrawing, page, tell } from "./page.js";
import { awaitedTrack, current, expected, settled, steps, tracksOfPerson } from "./pending.js";
import { frameClock, player } from "./player.js";
import { adopt, enqueue, reference } from "./saves.js";
import { choose, moveOn, openCharacter, openPerson, openPersonAfter, returnTo } from "./selection.js";
import { ask } from "./server.js";
import { NOT_A_FACE } from "./show.js";

let unsavedNumber = 0; // Steps are numbered below zero until the server has numbered them.
const personOfStep = new Map();

export const these = (tracks) => (tracks.length === 1 ? "this face" : `these ${tracks.length} faces`);

/** Answers that wait behind a split, and are about its first part, mean that part as it is afterwards. */
function passOn(track) {
  const { key } = settled(track), waiting = page.saves.flatMap(({ tracks }) => tracks.map(settled));
  for (const one of waiting.filter((other) => other.key === key && other !== page.show.byKey.get(key))) one.became = page.show.byKey.get(key);
}

function save(verb, step, details, { text = step.text, tracks = step.tracks, gives, awaited } = {}) {
  const show = page.show.name;
  enqueue({
    verb, step, text, tracks, gives, awaited,
    send: () => ask(`/api/${verb}`, { show, ...details() }),
    take({ action, rows, changes, state }) {
      adopt(state);
      step.number = action;
      personOfStep.set(action, step.person);
      if (awaited) {
        awaited.became = page.show.byRow.get(rows.at(-1));
        passOn(tracks[0]);
      }
      const changed = changes.map(({ row, old_name: oldName }) => ({ track: page.show.byRow.get(row), oldName }));
      page.changes = [...changed, ...page.changes ?? []];
      const done = { undo: "Undone", redo: "Redone" }[verb] ?? "Saved";
      tell(`${done}: ${page.show.history.find(({ number }) => number === action)?.text ?? text}.`);
    },
  });
}

const newStep = (kind, text, tracks, more) => ({ number: --unsavedNumber, kind, text, tracks, ...more });

/** A name as it is when its save is sent: a rename that is ahead in the queue may change it. */
function followed(name) {
  const person = page.show.everybody.includes(name) && page.show.personOf(name);
  return () => (person ? page.show.nameOf(person) : name);
}

function saveName(tracks, name, person) {
  const count = counted(tracks.length, "track"), nameNow = followed(name);
  const step = newStep("name", name === UNKNOWN ? `Put ${count} outside the cast` : `Name ${count} ${name}`, tracks, { person });
  save("name", step, () => ({ tracks: tracks.map(reference), name: nameNow(), keep_answers: Boolean(person) }), { gives: name });
}

export function nameChosen(name) {
  if (!page.chosen.length) return tell("Choose a face first.", true);
  saveName(page.chosen, name);
  moveOn();
}

export function namePerson(number, name) {
  if (!tracksOfPerson(number).length) return;
  saveName(tracksOfPerson(number), name, number);
  openPersonAfter(number);
}

/** The numbered person that keys act on, while none of their faces is chosen. */
export const wholePerson = () => page.view.kind === "person" && !page.chosen.length && page.view.value;

/** What Enter does to the chosen faces: `{ text, act }`, or nothing if they suggest different things. */
export function proposal() {
  const tracks = page.chosen.map(expected), [first] = tracks;
  const suggested = (track) => (track.source === "doubt" && track.guess) || track.name;
  if (!first || first.name === NOT_A_FACE || tracks.some((track) => suggested(track) !== suggested(first))) return null;
  const name = suggested(first), act = () => nameChosen(name);
  if (name !== UNKNOWN) return { text: tracks.every((track) => track.name === name) ? `Confirm ${name}` : `Name ${these(tracks)} ${name}`, act };
  if (tracks.every(({ cluster }) => !cluster)) return { text: "Confirm: not in the cast", act };
  return tracks.every(({ cluster }) => cluster === first.cluster) ? { text: `Name ${label(first)}…`, act: startNamingPerson } : null;
}

export function markNotFace() {
  const tracks = page.chosen, step = newStep("not_face", `Mark ${counted(tracks.length, "track")} as not a face`, tracks);
  save("not_face", step, () => ({ tracks: tracks.map(reference) }), { gives: NOT_A_FACE });
  moveOn();
}

function listAfter(track, awaited) {
  if (page.listed.includes(track)) page.listed = page.listed.toSpliced(page.listed.indexOf(track) + 1, 0, awaited);
}

/** The second part is chosen, since the video shows it. */
export function splitChosen() {
  const [track] = page.chosen, { time } = player;
  if (!player.isWithin(track)) return tell("Move the video to the first frame of the second person, inside this track.", true);
  const awaited = awaitedTrack(track, time, track.end);
  const step = newStep("split", `Split a track at ${frameClock(time)}`, [track, awaited], { time });
  save("split", step, () => ({ tracks: [reference(track)], time }), { awaited });
  listAfter(track, awaited);
  returnTo(step, [track, awaited]);
  choose([awaited], { byUser: false });
}

export function nameLine({ episode, start, end }, name) {
  const { edition } = page.show.episodes[episode], nameNow = followed(name);
  save("name_line", newStep("speaker", `Give a line to ${name}`, []), () => ({ edition, start, end, name: nameNow() }));
}

export function mergeCharacter(oldName, name, text) {
  save("merge", newStep("merge", text, []), () => ({ old_name: oldName, name }));
}

/** Undoes or redoes a step, and goes back to its faces. */
function revisit(verb, step) {
  if (!step) return tell(`There is nothing to ${verb}.`);
  step.person ??= personOfStep.get(step.number);
  const tracks = step.tracks.map(current).filter(Boolean), [first] = tracks;
  const awaited = step.kind === "split" && first && awaitedTrack(first, verb === "undo" ? first.start : step.time, tracks.at(-1).end);
  const details = () => {
    if (step.number < 0) throw new Error("That step was not saved.");
    return { action: step.number };
  };
  save(verb, step, details, { text: `${verb === "undo" ? "Undo" : "Redo"} “${step.text}”`, tracks: awaited ? [...tracks, awaited] : tracks, awaited });
  if (page.view.kind === "history") return choose(awaited ? [awaited] : tracks, { byUser: false });
  if (step.person) {
    openPerson(step.person);
    page.listed = tracks;
  } else if (awaited) {
    listAfter(first, awaited);
    returnTo(step, [awaited]);
  } else if (first) returnTo(step, tracks);
}

export const undo = (step = steps().done[0]) => revisit("undo", step);

export const redo = (step = steps().undone[0]) => revisit("redo", step);

/** These two open the whole group first, so that the user sees what the name will cover. */
export function startNamingPerson() {
  openPerson(wholePerson() || page.chosen[0].cluster);
  afterDrawing(() => $("name-all")?.focus());
}

export function startMerging() {
  if (page.view.kind !== "character") openCharacter(page.chosen[0].name);
  afterDrawing(() => $("merge").focus());
}
