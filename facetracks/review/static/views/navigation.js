// The bar at the top, and the list of views.
import { redo, undo } from "../actions.js";
import { canTakeBack, takeBack } from "../check.js";
import { keyCap } from "../dom.js";
import { page } from "../page.js";
import { steps } from "../pending.js";
import { openView } from "../selection.js";

const PEOPLE_LISTED = 100; // The others follow as these are named or skipped.

export function toolbar() {
  const { name, shows } = page.show, { done: [last], undone: [next] } = steps(), isChecking = page.view.kind === "check";
  const onchange = (event) => location.assign(`/?${new URLSearchParams({ show: event.target.value })}`);
  return [
    el("h1", {}, el("span.soft", {}, "facetracks "), shows.length === 1 ? name
      : el("select.field", { id: "shows", "aria-label": "Show", "data-key": name, onchange },
        shows.map((value) => el("option", { value, selected: value === name }, value)))),
    el("button.button", isChecking ? { id: "undo", onclick: takeBack, disabled: !canTakeBack(), title: "Take back the last answer of the check" }
      : { id: "undo", onclick: () => undo(), disabled: !last, title: last?.text ?? "" }, "Undo", keyCap("z")),
    el("button.button", { id: "redo", onclick: () => redo(), disabled: isChecking || !next, title: next?.text ?? "" }, "Redo"),
  ];
}

function entry(view, title, count, icon) {
  const { kind, value } = page.view, name = (person) => page.show.nameOf(person);
  const isOpen = kind === view.kind && (kind === "character" ? name(value) === name(view.value) : value === view.value);
  return el("button", { "data-key": `${view.kind} ${view.value}`, "aria-current": isOpen, onclick: () => openView(view) },
    icon, el("span.name", { title }, title), count !== undefined && el("small", {}, count.toLocaleString("en")));
}

export function sidebar() {
  const { show } = page, unseen = show.everybody.filter((name) => !show.cast.includes(name));
  const character = (name) => entry({ kind: "character", value: show.personOf(name) }, name, show.tracksOf(name).length, show.dot(name));
  const person = (number) => entry({ kind: "person", value: number }, personLabel(number), show.tracksOf(number).length,
    el("img", { loading: "lazy", fetchPriority: "low", src: show.portraitOf(show.tracksOf(number).at(-1)), alt: "" }));
  const listed = Math.max(0, show.numbered.indexOf(page.view.value)) + PEOPLE_LISTED;
  return [
    entry({ kind: "questions" }, "Questions", show.questions.length),
    entry({ kind: "check" }, "Check accuracy"),
    entry({ kind: "history" }, "History", steps().done.length),
    show.cast.length && [el("h4", {}, "Characters"), show.cast.map(character)],
    show.numbered.length && [el("h4", {}, "People with no name"), show.numbered.slice(0, listed).map(person)],
    el("h4", {}, "Other faces"),
    entry({ kind: "others" }, "Unknown", show.tracksOf(UNKNOWN).length, show.dot(UNKNOWN)),
    show.notFaces.length && entry({ kind: "not-faces" }, "Not faces", show.notFaces.length, show.dot(UNKNOWN)),
    unseen.length && [el("h4", {}, "Only heard"), unseen.map(character)],
  ];
}
