// Check accuracy. Nothing here may hint at the result's name: no label, no colour, and the names in alphabetical order.
import { answerText, askedTrack, followTally, pick, pickedAnswer, saveAnswer } from "../check.js";
import { page } from "../page.js";
import { actionButton, heading, nameForm, viewStrip } from "./controls.js";

const ENOUGH_ANSWERS = 10; // With fewer, the figure would only tell whether the last answer agreed.

function choices() {
  const { show, tally } = page, picked = pickedAnswer();
  const names = [...new Set([...show.everybody, ...tally.names, picked?.name].filter((name) => name && name !== UNKNOWN))];
  const choice = (text, name, keys) => actionButton(text, () => pick(name), { keys, "aria-pressed": picked?.name === name });
  return el("div.choices", {},
    el("div.row", {}, names.sort((a, b) => a.localeCompare(b)).map((name) => choice(name, name, show.keysOf(name)))),
    el("div.row", {}, choice("Not in the cast", UNKNOWN, ["u"]), choice("Cannot tell, or not a face", null, ["x"])),
    nameForm({ id: "name", subject: "check", placeholder: "Another name…", idle: "Pick", keys: ["r"], says: (name) => `Pick ${name}`, submit: pick }),
    el("div.row", {}, actionButton(picked ? `Save the answer: ${answerText(picked.name)}` : "Save the answer", saveAnswer,
      { id: "confirm", primary: true, keys: ["Enter"], disabled: !picked })));
}

function scoreCard({ answered, left_out: leftOut, corrected, accuracy, interval: [low, high], all_shows: allShows, upcoming, file }) {
  const counts = `${counted(answered, "track")} answered, ${leftOut} left out.`, points = (value) => `${value.toFixed(1)}%`;
  const isEnough = answered >= ENOUGH_ANSWERS || (answered && !upcoming.length);
  return el("div.score", {},
    isEnough ? [
      el("p", {}, el("strong", {}, points(accuracy)), "of tracks have the right name"),
      el("div.interval", {}, el("i", { style: { left: points(low), width: points(high - low) } })),
      el("p", {}, `95% interval (Wilson): ${points(low)} to ${points(high)}. ${counts}`),
      corrected && el("p.warn.small", {}, `${corrected} of them had been corrected, so this is the accuracy after your corrections.`),
      allShows !== null && el("p.small", {}, `With the answers for the other shows, as evaluate pools them: ${points(allShows)}.`),
    ] : el("p", {}, `${counts} Accuracy is shown from ${ENOUGH_ANSWERS} answers on.`),
    answered && el("p.soft.small", {}, "For more figures, give ", el("code", {}, "facetracks evaluate"), " this as its truth: ", el("code", {}, file)));
}

export function checkView() {
  followTally();
  const track = askedTrack(), isDone = page.tally && !page.tally.upcoming.length;
  return [
    heading(isDone ? "No track is left to check" : "Who is in the box?",
      "Tracks are drawn at random, and their names are hidden. Your answers measure the result and do not change it."),
    track ? [viewStrip(track), choices()] : !isDone && el("p.soft", {}, "One moment…"),
  ];
}

export function checkInspector() {
  const track = askedTrack();
  return [track && el("p.soft", {}, `${whereabouts(track)} · ${(track.end - track.start).toFixed(1)} s`), page.tally && scoreCard(page.tally)];
}
