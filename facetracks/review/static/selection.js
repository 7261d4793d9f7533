// The view that is open, and the faces that are chosen in it.
import { $ } from "./dom.js";
import { members } from "./lists.js";
import { FACES_AT_ONCE, afterDrawing, page, redraw, tell } from "./page.js";
import { isAnswered, tracksOfPerson } from "./pending.js";

const cardOf = (track) => [...document.querySelectorAll(".grid .face")].find((card) => card.dataset.key === track?.key);

export function choose(tracks, { byUser = true } = {}) {
  Object.assign(page, { chosen: tracks, chosenByUser: byUser });
  const place = page.listed.indexOf(tracks.at(-1));
  page.limit = Math.max(page.limit, Math.ceil((place + 1) / FACES_AT_ONCE) * FACES_AT_ONCE);
  afterDrawing(() => {
    const card = cardOf(tracks.at(-1));
    card?.scrollIntoView({ block: "nearest" });
    if (document.activeElement.closest(".grid")) card ? card.focus() : document.activeElement.blur();
  });
}

/** A numbered person opens as a whole; any other view at its first face. */
export function openView(view) {
  Object.assign(page, { view, listed: members(view), limit: FACES_AT_ONCE });
  if (view.kind === "check") tell(""); // The last correction is not one of its answers.
  $("view").scrollTop = 0;
  choose(view.kind === "person" ? [] : page.listed.slice(0, 1), { byUser: false });
}

export const openCharacter = (name) => openView({ kind: "character", value: page.show.personOf(name) });

export const openPerson = (number) => openView({ kind: "person", value: number });

/** The numbered people who still wait for a name, the most seen first. */
export const peopleLeft = () => page.show.numbered.filter((number) => tracksOfPerson(number).length);

export function personAfter(number) {
  const { numbered } = page.show;
  return numbered.slice(numbered.indexOf(number) + 1).find((other) => tracksOfPerson(other).length);
}

export function openPersonAfter(number) {
  const next = personAfter(number);
  openView(next ? { kind: "person", value: next } : { kind: "questions" });
}

export function openFirstView() {
  const [person] = peopleLeft();
  openView(page.show.isMostlyUnnamed && person ? { kind: "person", value: person } : { kind: "questions" });
}

/** At the moment of an answer, not of its reply, so that the next key goes to the face that is shown. */
export function moveOn() {
  const place = page.listed.findLastIndex((track) => page.chosen.includes(track));
  if (place < 0) return redraw();
  const belonging = new Set(members(page.view));
  const next = page.listed.slice(place + 1).find((track) => belonging.has(track) && !isAnswered(track));
  choose(next ? [next] : page.chosen, { byUser: false });
}

function between(first, last) {
  const [from, to] = [first, last].map((track) => page.listed.indexOf(track));
  if (from < 0) return [last];
  return from <= to ? page.listed.slice(from, to + 1) : page.listed.slice(to, from + 1).reverse();
}

export function move(across, down, extend) {
  const grid = document.querySelector(".grid");
  if (!grid || !page.listed.length) return;
  const steps = across + down * getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const place = page.listed.indexOf(page.chosen.at(-1));
  const track = page.listed[place < 0 ? 0 : Math.min(Math.max(place + steps, 0), page.listed.length - 1)];
  choose(extend ? between(page.chosen[0], track) : [track]);
}

function isInSight(track) {
  const card = cardOf(track)?.getBoundingClientRect(), view = $("view").getBoundingClientRect();
  return card && card.top >= view.top && card.bottom <= view.bottom;
}

export function toggle(track) {
  choose(page.chosen.includes(track) ? page.chosen.filter((other) => other !== track) : [...page.chosen, track]);
}

/** Nothing is added to a face that the page chose by itself, but a range may start from one that is in sight. */
export function clickCard(track, { shiftKey, ctrlKey, metaKey }) {
  if (shiftKey && (page.chosenByUser || isInSight(page.chosen[0]))) choose(between(page.chosen[0], track));
  else if ((ctrlKey || metaKey) && page.chosenByUser) toggle(track);
  else choose([track]);
}

/** Shows the faces of a step of the history: where they are listed, or else by themselves. */
export function returnTo(step, tracks) {
  if (!tracks.every((track) => page.listed.includes(track))) {
    openView({ kind: "step", value: step.number });
    page.listed = tracks;
  }
  choose(tracks, { byUser: false });
}
