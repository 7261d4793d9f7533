// The chosen faces, and the answers that can be given for them.
import { markNotFace, nameChosen, nameLine, proposal, splitChosen, startNamingPerson, these, wholePerson } from "../actions.js";
import { $ } from "../dom.js";
import { page } from "../page.js";
import { current, expected, tracksOfPerson } from "../pending.js";
import { choose, toggle } from "../selection.js";
import { fetched } from "../server.js";
import { actionButton, keyedNameButtons, nameForm, playableLine, portrait, viewStrip } from "./controls.js";
import { personsLines } from "./person.js";

function chosenFaces(tracks) {
  if (tracks.length === 1) return [whoPanel(page.show, expected(tracks[0])), viewStrip(tracks[0])];
  return [
    el("div.row", {}, el("h3", {}, `${tracks.length} faces chosen`), actionButton("Choose none", () => choose([]), { keys: ["Esc"] })),
    el("div.chosen.faces", {}, tracks.map((track) => {
      const node = portrait(track, { onclick: () => toggle(track) });
      node.title += ". Click to leave it out";
      return node;
    })),
  ];
}

/** The buttons keep their places from face to face. */
function answers(tracks) {
  const [track] = tracks, isOne = tracks.length === 1, { cluster } = expected(track), proposed = proposal();
  return [
    el("div.proposal.row", {},
      actionButton(proposed?.text ?? "Nothing to confirm", proposed?.act, { id: "confirm", primary: true, keys: ["Enter"], disabled: !proposed }),
      isOne && cluster && proposed.act !== startNamingPerson
        && actionButton(`Name ${personLabel(cluster)}…`, startNamingPerson, { keys: ["a"] })),
    el("div.row", {},
      actionButton("Not in the cast", () => nameChosen(UNKNOWN), { keys: ["u"], title: `Leaves ${these(tracks)} unknown` }),
      actionButton("Not a face", markNotFace, { keys: ["x"] }),
      actionButton("Split", splitChosen, { keys: ["s"], title: "The frame shown starts a new track", disabled: !isOne || Boolean(track.isRemoved) })),
  ];
}

function names(tracks) {
  const buttons = keyedNameButtons(nameChosen);
  return buttons.length && [el("h4", {}, `Name ${these(tracks)}`), el("div.known.row", {}, buttons)];
}

function linesPanel(lines) {
  return lines.length > 0 && el("details", { id: "lines" }, el("summary", {}, "Who says the lines during this track?"),
    lines.map((line, place) => el("div.spoken", {},
      el("b", {}, line.speaker || "No speaker"), playableLine(line),
      nameForm({
        id: `speaker-${place}`, subject: `${line.episode} ${line.start}`, placeholder: "Another speaker…", idle: "Give this line",
        says: (name) => `Give this line to ${name}`, submit: (name) => nameLine(line, name),
      }))));
}

function reasons(track) {
  const { value, show } = fetched("why", track.key, `/api/why/${track.episode.edition}/${track.index}`);
  const open = (other) => current(other) && choose([current(other)]);
  return value && [linesPanel(value.lines), whyPanel(show, show.byKey.get(track.key), value.why, open)];
}

function nothingChosen() {
  const person = wholePerson();
  return person && tracksOfPerson(person).length ? personsLines(person) : el("p.soft", {}, "Choose a face to see it in the video and correct it.");
}

export function inspector() {
  const { chosen } = page, [track] = chosen;
  return [
    el("div.subject", {}, track ? [chosenFaces(chosen), answers(chosen), names(chosen)] : nothingChosen()),
    // It stays while there is text in it, should the chosen face go.
    (track || $("name")?.value) && nameForm({
      id: "name", placeholder: "Another name…", idle: `Name ${track ? these(chosen) : "a face"}`, keys: ["r"], disabled: !track,
      says: (name) => (track ? `Name ${these(chosen)} ${name}` : "Choose a face first"), submit: nameChosen,
    }),
    chosen.length === 1 && !track.isAwaited && !track.isRemoved && reasons(track),
  ];
}
