// The bar under the faces: what is being saved, what was not, and what changed.
import { FACES_AT_ONCE, page, redraw } from "../page.js";
import { current } from "../pending.js";
import { enqueue } from "../saves.js";
import { choose } from "../selection.js";
import { actionButton, portrait } from "./controls.js";

function face(track, oldName) {
  const now = current(track);
  return now && portrait(now, { onclick: () => choose([now]), title: oldName && label(now), note: oldName && `was ${oldName}` });
}

/** A track that changed several times is listed once, against its first name. */
function changeList(changes) {
  const byTrack = new Map(changes.map((change) => [change.track.key, change]));
  const lasting = [...byTrack.values()].filter(({ track, oldName }) => (current(track)?.name ?? oldName) !== oldName);
  return [el("p.soft.small", {}, lasting.length ? `${counted(lasting.length, "other track")} changed:` : "Nothing else changed."),
    el("div.faces", {}, lasting.slice(0, FACES_AT_ONCE).map(({ track, oldName }) => face(track, oldName)))];
}

function failure(failed) {
  const { save, reason, mayPass } = failed;
  const dismiss = () => {
    page.failures = page.failures.filter((other) => other !== failed);
    redraw();
  };
  const repeat = () => {
    dismiss();
    enqueue(save);
  };
  return el("div.failure", { role: "alert" },
    page.view.kind !== "check" && save.tracks.length && face(save.tracks[0]),
    el("p", {}, el("b", {}, `Not saved: ${save.text}. `), reason),
    mayPass && actionButton("Try again", repeat), actionButton("Dismiss", dismiss));
}

export function activity() {
  const { saves, status, trouble, changes } = page;
  const saving = saves.length && `Saving: ${saves[0].text}${saves.length > 1 ? `, and ${saves.length - 1} more` : ""}…`;
  return [
    trouble && el("p.trouble", { role: "alert" }, trouble),
    page.failures.map(failure),
    el(status.failed ? "p.status.failed" : "p.status", { id: "status", role: "status" }, (status.failed && status.text) || saving || status.text),
    el("div", { id: "changes" }, changes && page.view.kind !== "check" && changeList(changes)),
  ];
}
