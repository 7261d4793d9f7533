// The buttons and fields that several views have. Each says what it will save.
import { keyCap } from "../dom.js";
import { FACES_AT_ONCE, page, redraw, tell } from "../page.js";
import { player } from "../player.js";
import { fetched, inShow } from "../server.js";

const drafts = new Map();

/** After its first click the page has moved on, so the second click of a double click would hit an unseen face. */
export function actionButton(text, act, { keys = [], primary = false, icon, ...properties } = {}) {
  const onclick = (event) => (event.detail > 1 ? tell("A double click counts once.") : act());
  return el(primary ? "button.button.primary" : "button.button", { type: "button", "data-key": text, onclick, ...properties },
    icon, text, keys.map(keyCap));
}

/** A button for each name that has a number key. */
export function keyedNameButtons(give, { withKeys = true } = {}) {
  const { show } = page;
  return [...new Set(show.keyedNames.values())].map((name) => (
    actionButton(name, () => give(name), { icon: show.dot(name), keys: withKeys ? show.keysOf(name) : [] })));
}

/** What the server would save a typed name as: `{ name, error }`, or `{}` until it has said. */
export function spelling(slot, typed, replacing = "") {
  const { value, error } = fetched(`spelling ${slot}`, typed, inShow("/api/spelling", { name: typed, replacing }));
  return { name: value?.name, error: error?.status && error.message };
}

/**
 * A field for a name. `says(name)` is its button's text, which is `idle` while the field is empty. What is typed
 * stays with `subject`, through every drawing.
 */
export function nameForm({ id, subject = "", placeholder, idle, says, submit, keys = [], replacing, disabled = false }) {
  const draft = `${id} ${subject}`, typed = drafts.get(draft)?.trim();
  const { name, error } = typed ? spelling(id, typed, replacing) : {};
  const isNew = name && name !== UNKNOWN && !page.show.everybody.includes(name);
  const oninput = (event) => {
    drafts.set(draft, event.target.value);
    redraw();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const field = event.target.elements[0];
    if (!typed) return field.focus();
    if (error || disabled) return;
    drafts.delete(draft);
    field.value = "";
    field.blur();
    submit(name ?? typed);
  };
  const field = el("input.field", { id, placeholder, oninput, value: drafts.get(draft) ?? "", maxLength: 100, autocomplete: "off", "aria-label": placeholder });
  field.setAttribute("list", "names");
  return el("form.name-form", { "data-key": draft, onsubmit }, field,
    el(typed ? "button.button.primary" : "button.button", { disabled: disabled || Boolean(error) },
      typed ? says(name ?? typed) : idle, (typed ? ["Enter"] : keys).map(keyCap)),
    error ? el("p.small.bad", {}, error) : isNew && el("p.small.soft", {}, "Nobody in this show has that name yet."));
}

export function playableLine({ episode, start, end, text }) {
  const onclick = () => player.seek(page.show.episodes[episode], start, { play: true, stopAt: end });
  return el("button.line", { type: "button", onclick, title: `Play from ${clock(start)}` }, el("i", {}, "▶"), text ? `“${text}”` : `At ${clock(start)}`);
}

/** A track's portrait. It keeps its node for as long as it is shown. */
export function portrait(track, options) {
  const node = page.show.face(track, options);
  node.dataset.key = track.key;
  return node;
}

/** The track's face at several moments. */
export function viewStrip(track) {
  const { edition } = track.episode;
  const { value: views = [] } = track.isAwaited ? {} : fetched("views", `${edition} ${track.key}`, `/api/views/${edition}/${track.index}`);
  return el("div.strip.faces", {}, views.map(([time, number]) => el("button.face", {
    title: `Go to ${clock(time)}`, onclick: () => player.seek(track.episode, time + 0.003, { stopAt: track.end }),
  }, el("img", { src: `/view/${edition}/${number}`, alt: `The face at ${clock(time)}` }))));
}

export function moreButton(count) {
  const onclick = () => {
    page.limit += FACES_AT_ONCE;
    redraw();
  };
  return count > page.limit && el("button.more.button", { onclick }, `Show more (${(count - page.limit).toLocaleString("en")} left)`);
}

export const heading = (title, text) => [el("h2", {}, title), el("p.lead", {}, text)];
