// A numbered person as a whole: their faces, their voice, what they may be called, and a name for all their tracks.
import { namePerson, wholePerson } from "../actions.js";
import { introduction } from "../lists.js";
import { page } from "../page.js";
import { tracksOfPerson } from "../pending.js";
import { openPersonAfter, openView, peopleLeft, personAfter } from "../selection.js";
import { actionButton, heading, keyedNameButtons, nameForm, playableLine, portrait } from "./controls.js";
import { rewind } from "./video.js";

/** Beside the video, which plays the lines. */
export function personsLines(number) {
  const { voice, suggestions } = introduction(number) ?? {};
  return voice && el("div.words", {},
    el("h4", {}, `The voice of ${personLabel(number)}`),
    voice.length ? voice.map(playableLine) : el("p.soft", {}, "No line is known to be theirs."),
    suggestions.map(({ name, lines }) => [el("h4", {}, `Lines that suggest ${name}`), lines.map(playableLine)]));
}

function suggestion({ name, confidence }, give, all) {
  return el("div.suggestion.row", {}, el("span", {}, "The dialogue suggests ", el("b", {}, name), `, at ${percent(confidence)}.`),
    actionButton(`Name ${all} ${name}`, () => give(name)));
}

export function personCard(number) {
  const tracks = tracksOfPerson(number), title = personLabel(number), left = peopleLeft().length;
  const goOn = (text) => actionButton(text, () => openPersonAfter(number), { id: "skip" });
  if (!tracks.length) return [heading(title, "No track of theirs is left without an answer."), el("div.row", {}, goOn("Go on"))];

  const all = tracks.length === 1 ? "their track" : `all ${counted(tracks.length, "track")}`, give = (name) => namePerson(number, name);
  const { faces = [], suggestions = [] } = introduction(number) ?? {}, keys = (...caps) => (wholePerson() ? caps : []);
  const next = faces.length && personAfter(number);
  if (next) introduction(next); // The server will be too busy to give it while this person's name is saved.
  const seconds = tracks.reduce((sum, { start, end }) => sum + end - start, 0), known = keyedNameButtons(give, { withKeys: wholePerson() });
  const waiting = left > 1 ? `${left.toLocaleString("en")} people have` : "One person has";
  return [
    heading(`Who is ${title}?`, `On screen for ${clock(Math.ceil(seconds))}. ${waiting} no name yet; the most seen come first.`),
    el("section.person", {},
      el("div.portraits", {}, faces.map((track) => portrait(track, { onclick: () => rewind(track) }))),
      nameForm({ id: "name-all", subject: number, placeholder: "Their name…", idle: `Name ${all}`, says: (name) => `Name ${all} ${name}`, submit: give, keys: keys("a") }),
      suggestions.map((one) => suggestion(one, give, all)),
      known.length && el("div.row.known", {}, el("span.soft.small", {}, `Or ${all} as`), known),
      el("div.row", {}, goOn("Skip"),
        actionButton("Not in the cast", () => give(UNKNOWN), { keys: keys("u"), title: `Leaves ${all} unknown, without a number` }),
        actionButton("Go to single faces", () => openView({ kind: "questions" })))),
    el("h4", {}, "Their tracks, the least alike first"),
    el("p.lead", {}, "If one shows somebody else, click it and answer it by itself before you name the rest."),
  ];
}
