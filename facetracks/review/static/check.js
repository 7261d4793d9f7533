// Check mode. Nothing here may hint at the result's name: no label, no colour, and the names in alphabetical order.
"use strict";

const ENOUGH_ANSWERS = 10; // With fewer, the figure would only tell whether the last answer agreed.

const checkChoices = () => [...offeredNames()].sort((a, b) => a.localeCompare(b));

async function loadCheck() {
  await takeTally(await ask(`/api/check?${new URLSearchParams({ show: page.show.name })}`));
}

async function takeTally(tally) {
  if (tally.version !== page.show.version) return loadState();
  if (page.view.kind !== "check") return;
  page.tally = tally;
  const track = page.show.tracks.get(tally.next_row);
  page.chosen = track ? [track] : [];
  $("undo").disabled = tally.last_action === null;
  player.repaint();
  if (track) player.seek(track.episode, (track.start + track.end) / 2, { stopAt: track.end });
  fill($("inspector"), track && el("p.soft", {}, `${whereabouts(track)} · ${(track.end - track.start).toFixed(1)} s`));
  fill($("view"), el("h2", {}, track ? "Who is in the box?" : "Every track has been checked"),
    el("p.lead", {}, "Tracks are drawn at random, and their names are hidden. Your answers measure the result and do not change it."),
    track && [viewStrip(track), checkButtons(), nameForm("rename", "Another name…", ["Answer ", key("R")], answerCheck)],
    scoreCard(tally));
}

function checkButtons() {
  const button = (text, shortcut, name) => el("button.button", { onclick: () => answerCheck(name) }, text, " ", key(shortcut));
  return [el("div.row", {}, checkChoices().map((name, place) => button(name, String(place + 1), name))),
    el("div.row", {}, button("Somebody else", "U", UNKNOWN), button("Cannot tell, or not a face", "X", null)), el("div.row")];
}

function scoreCard({ right, answered, left_out: leftOut, corrected, interval: [low, high], files }) {
  const counts = `${counted(answered, "track")} answered, ${leftOut} left out.`, points = (share) => `${(100 * share).toFixed(1)}%`;
  const enough = answered >= ENOUGH_ANSWERS || (answered && page.tally.next_row === null);
  return el("div.score", {},
    enough ? [
      el("p", {}, el("strong", {}, points(right / answered)), "of tracks have the right name"),
      el("div.interval", {}, el("i", { style: { left: points(low), width: points(high - low) } })),
      el("p", {}, `95% interval (Wilson): ${points(low)} to ${points(high)}. ${counts}`),
      corrected && el("p.warn.small", {}, `${corrected} of them had been corrected, so this is the accuracy after your corrections.`),
    ] : el("p", {}, `${counts} Accuracy is shown from ${ENOUGH_ANSWERS} answers on.`),
    files.length && el("p.soft.small", {}, "Saved for ", el("code", {}, "facetracks evaluate"), ` as ${files[0]}`,
      files.length > 1 && ` and ${files.length - 1} more`));
}

function sendCheck(path, details, done) {
  return saving(async () => {
    await takeTally(await ask(path, { show: page.show.name, ...details }));
    tell(done);
  });
}

function answerCheck(name) {
  if (page.chosen.length) sendCheck("/api/check", { tracks: page.chosen.map(reference), name }, "Answer saved.");
}

const undoCheck = () => sendCheck("/api/check/undo", { action: page.tally.last_action }, "Answer taken back.");

function checkingKeys() {
  return {
    ...Object.fromEntries(checkChoices().map((name, place) => [place + 1, () => answerCheck(name)])),
    u: () => answerCheck(UNKNOWN), x: () => answerCheck(null), r: () => $("rename")?.focus(),
  };
}
