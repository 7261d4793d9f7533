// Every correction, with its faces.
import { redo, undo } from "../actions.js";
import { page } from "../page.js";
import { current, steps } from "../pending.js";
import { choose, returnTo } from "../selection.js";
import { actionButton, heading, moreButton, portrait } from "./controls.js";

const FACES_SHOWN = 6;

function item(step, isUndone) {
  const tracks = step.tracks.map(current).filter(Boolean);
  const where = step.number < 0 ? "Saving…" : step.episode && `${step.episode} at ${clock(step.time)}`;
  const face = (track) => {
    const node = portrait(track, { onclick: () => choose([track]) });
    node.setAttribute("aria-pressed", page.chosen.includes(track));
    return node;
  };
  return el(isUndone ? "li.step.undone" : "li.step", { "data-key": step.number },
    el("div.what", {},
      tracks.length ? el("button.line", { onclick: () => returnTo(step, tracks), title: "Show these faces" }, step.text) : el("p", {}, step.text),
      el("p.soft.small", {}, [isUndone && "Undone", where].filter(Boolean).join(" · ")),
      el("div.faces", {}, tracks.slice(0, FACES_SHOWN).map(face))),
    isUndone ? actionButton("Redo", () => redo(step)) : actionButton("Undo", () => undo(step)));
}

export function historyView() {
  const { done, undone } = steps(), all = [...undone, ...done];
  return [
    heading("History", all.length ? "Any step can be undone by itself, and redone until the next correction." : "No corrections yet."),
    el("ol.history", {}, all.slice(0, page.limit).map((step, place) => item(step, place < undone.length))),
    moreButton(all.length),
  ];
}
