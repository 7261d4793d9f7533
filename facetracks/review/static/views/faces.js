// The views that are a grid of faces.
import { members } from "../lists.js";
import { page } from "../page.js";
import { expected, saveAbout } from "../pending.js";
import { clickCard, openPerson, peopleLeft } from "../selection.js";
import { actionButton, heading, moreButton, portrait } from "./controls.js";
import { mergeForm } from "./merging.js";
import { personCard } from "./person.js";
import { rewind } from "./video.js";

function questionsHead() {
  const [person] = peopleLeft();
  if (!page.show.byRow.size) return heading("Questions", "No face was found in this show.");
  if (!page.listed.length) return heading("Questions", "Nothing is in doubt. Look through the characters, or check the accuracy on a random sample.");
  return [heading("Questions", "The answers that would settle the most come first. Each one spreads to similar faces."),
    page.show.isMostlyUnnamed && person && el("p.hint", {}, "Some people who recur have no name yet. ",
      actionButton("Name them, one by one", () => openPerson(person)))];
}

function head(count) {
  const { show, view: { kind, value } } = page, tracks = counted(count, "track");
  switch (kind) {
    case "questions": return questionsHead();
    case "person": return personCard(value);
    case "character": return [heading(show.nameOf(value), count ? `${tracks}, the doubtful ones first.` : "No face has this name."), mergeForm(value)];
    case "others": return heading("Unknown", `${tracks} of nobody who recurs, those that may be of the cast first.`);
    case "not-faces": return heading("Not faces", `${tracks} that you took out of the results. A name brings one back.`);
    default: return heading("The faces of one step", show.history.find(({ number }) => number === value)?.text);
  }
}

function note(track, belongs) {
  if (saveAbout(track)) return "Saving…";
  if (track.source === "correction") return "✓ Your answer";
  const [last] = page.show.history, part = last?.kind === "split" && !last.undone && ["First part", "Second part"][last.tracks.indexOf(track)];
  if (part) return part;
  const { reason } = page.show.questionAbout.get(track.row) ?? {};
  if (reason && page.view.kind !== "person") return reason;
  if (!belongs && page.view.kind === "questions") return "No longer a question";
  return track.source === "doubt" ? `May be ${track.guess}` : track.cluster ? "" : `${percent(track.confidence)} sure`;
}

function card(track, belongs, isChosen) {
  const shown = expected(track);
  const onclick = (event) => {
    clickCard(track, event);
    rewind(track);
  };
  const node = portrait(shown, { onclick, note: note(track, belongs), title: [shown.name !== UNKNOWN && page.show.dot(shown.name), label(shown)] });
  const { tracks } = page.show.questionAbout.get(track.row) ?? {};
  if (tracks > 1 && page.view.kind === "questions") node.append(el("span.badge", { title: "So many hang on the answer" }, counted(tracks, "track")));
  node.setAttribute("aria-pressed", isChosen);
  node.classList.toggle("answered", shown.source === "correction");
  node.classList.toggle("left", !belongs && !track.isAwaited);
  return node;
}

export function facesView() {
  const belonging = new Set(members(page.view)), chosen = new Set(page.chosen);
  return [
    el("div.head", {}, head(belonging.size)),
    el("div.grid", {}, page.listed.slice(0, page.limit).map((track) => card(track, belonging.has(track), chosen.has(track)))),
    moreButton(page.listed.length),
  ];
}
