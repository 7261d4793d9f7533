// Renaming a whole character, or merging two. Either is asked about first.
import { mergeCharacter } from "../actions.js";
import { $ } from "../dom.js";
import { afterDrawing, page } from "../page.js";
import { actionButton, nameForm, portrait, spelling } from "./controls.js";

const FACES_SHOWN = 6;

let asked = null;

function deed(oldName, name) {
  if (name === UNKNOWN) return `Put ${oldName} outside the cast`;
  return page.show.everybody.includes(name) ? `Merge ${oldName} into ${name}` : `Rename ${oldName} to ${name}`;
}

export function mergeForm(person) {
  const oldName = page.show.nameOf(person);
  const submit = (typed) => {
    asked = { person, typed };
    afterDrawing(() => $("merging").showModal());
  };
  return page.show.everybody.includes(oldName) && nameForm({
    id: "merge", subject: person, placeholder: "New name…", idle: "Rename or merge", keys: ["m"],
    says: (name) => `${deed(oldName, name)}…`, replacing: oldName, submit,
  });
}

function facesOf(name) {
  const tracks = page.show.tracksOf(name), longest = tracks.toSorted((a, b) => (b.end - b.start) - (a.end - a.start));
  return [el("h4", {}, `${name}: ${counted(tracks.length, "track")}`), el("div.faces", {}, longest.slice(0, FACES_SHOWN).map((track) => portrait(track)))];
}

export function mergeQuestion() {
  if (!asked) return null;
  const oldName = page.show.nameOf(asked.person), close = () => $("merging").close();
  // A waiting save may yet make the name somebody's, and so a rename a merge.
  const { name, error } = page.saves.length ? {} : spelling("merging", asked.typed, oldName);
  const problem = error || (name === oldName && `${oldName} has that name already.`), text = name && !problem && deed(oldName, name);
  const confirm = () => {
    asked = null;
    close();
    mergeCharacter(oldName, name, text);
  };
  return [
    el("div.question", {}, el("h2", {}, text ? `${text}?` : problem || "One moment…"), text && [
      el("p.lead", {}, `Every face and line of ${oldName} changes, in all episodes. Undo takes it back.`),
      facesOf(oldName), page.show.everybody.includes(name) && facesOf(name)]),
    el("div.row", {}, el("button.button", { onclick: close, autofocus: true }, "Cancel"), text && actionButton(text, confirm, { primary: true })),
  ];
}
