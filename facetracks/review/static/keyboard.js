// Keys. A name that is typed outside a field goes into the field, and is never taken for shortcuts.
import { markNotFace, nameChosen, namePerson, proposal, redo, splitChosen, startMerging, startNamingPerson, undo, wholePerson } from "./actions.js";
import { askedTrack, pick, saveAnswer, takeBack, unpick } from "./check.js";
import { $ } from "./dom.js";
import { page } from "./page.js";
import { player } from "./player.js";
import { choose, move } from "./selection.js";

// These letters save something. They wait this long for a further letter, which would show that a name is being typed.
const SAVING_LETTERS = "usxz";
const HOLD_MILLISECONDS = 350;
const OPENING_LETTERS = "ra";

let held = "", holding = null, opener = "";

const nameField = () => $(wholePerson() ? "name-all" : "name");
const isLetter = (key) => /^\p{L}$/u.test(key) || key === "Dead" || key === "Process";

function namingKeys(give) {
  const numbers = [...page.show.keyedNames].map(([key, name]) => [key, () => give(name)]);
  return { ...Object.fromEntries(numbers), u: () => give(UNKNOWN), r: () => nameField()?.focus() };
}

function checkingKeys() {
  return { ...(askedTrack() && { ...namingKeys(pick), x: () => pick(null) }), Enter: saveAnswer, Escape: unpick, z: takeBack };
}

function correctingKeys(shift) {
  const [track] = page.chosen, person = wholePerson(), isOne = page.chosen.length === 1;
  return {
    ...namingKeys(person ? (name) => namePerson(person, name) : nameChosen),
    ArrowLeft: () => move(-1, 0, shift), ArrowRight: () => move(1, 0, shift),
    ArrowUp: () => move(0, -1, shift), ArrowDown: () => move(0, 1, shift),
    Escape: () => choose([]), Enter: proposal()?.act, z: () => undo(), redo: () => redo(),
    x: track && markNotFace,
    s: isOne && !track.isRemoved && splitChosen,
    a: (person || track?.cluster) && startNamingPerson,
    m: (page.view.kind === "character" || page.show.cast.includes(track?.name)) && startMerging,
  };
}

function actionOf(key, shift) {
  return {
    ...(page.view.kind === "check" ? checkingKeys() : correctingKeys(shift)),
    " ": () => player.toggle(), ",": () => player.step(-1), ".": () => player.step(1), "?": () => $("keys").showModal(),
  }[key] || null;
}

function takeHeld() {
  const letters = held;
  clearTimeout(holding);
  held = "";
  return letters;
}

function releaseHeld() {
  for (const letter of takeHeld()) actionOf(letter)?.();
}

/** The browser then types the letter that was pressed. */
function startTyping() {
  const field = nameField(), letters = takeHeld();
  if (!field) return;
  field.focus();
  field.value += letters;
}

function pressLetter(event) {
  const { key } = event, action = actionOf(key);
  if (held.endsWith(key)) releaseHeld(); // No name starts with one of these twice.
  if (!action || (held && !SAVING_LETTERS.includes(key))) return startTyping();
  event.preventDefault();
  opener = OPENING_LETTERS.includes(key) ? key : "";
  if (!SAVING_LETTERS.includes(key)) return action();
  held = takeHeld() + key;
  holding = setTimeout(releaseHeld, HOLD_MILLISECONDS);
}

/** The r of "raj" and the a of "amy" open a field. Once a known name is spelled, they turn out to be its first letter. */
function restoreOpener({ target }) {
  const names = page.show.everybody.map((name) => name.toLowerCase()), typed = target.value.toLowerCase();
  if (target !== nameField() || !typed || names.some((name) => name.startsWith(typed))) return;
  if (names.includes(opener + target.value)) target.value = opener + target.value;
}

function pressWithControl(event) {
  const key = { z: event.shiftKey ? "redo" : "z", y: "redo" }[event.key.toLowerCase()];
  if (!key) return;
  event.preventDefault();
  if (!event.repeat) actionOf(key)?.();
}

function cancelTyping(field) {
  field.value = "";
  field.dispatchEvent(new Event("input"));
  field.blur();
}

function press(event) {
  const { target, key } = event;
  if (!page.view || !key || key === "Shift") return;
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (document.querySelector("dialog[open]") || target.matches("select, #scrubber")) return;
  if (target.matches("input")) return key === "Escape" && !event.isComposing ? cancelTyping(target) : undefined;
  if (event.repeat && !/^(Arrow.*|[,.]|Tab)$/.test(key)) return event.preventDefault();
  const hasControl = event.ctrlKey || event.metaKey;
  // A capital after a held letter begins a name of its own.
  if (hasControl || !isLetter(key) || /\p{Lu}/u.test(key[0])) releaseHeld();
  if (hasControl && !event.altKey) return pressWithControl(event);
  if (isLetter(key)) return event.altKey && !event.ctrlKey ? undefined : pressLetter(event);
  // Only Tab gives a button the focus, and whoever tabbed to one means that one.
  const meansButton = [" ", "Enter"].includes(key) && target.matches('button:not(.grid [aria-pressed="true"]), a, summary');
  const action = !event.altKey && !meansButton && actionOf(key, event.shiftKey);
  if (!action) return;
  event.preventDefault();
  action();
}

export function listenToKeys() {
  document.addEventListener("keydown", press);
  document.addEventListener("input", restoreOpener, { capture: true });
  document.addEventListener("focusout", ({ target }) => { if (target.matches("input")) opener = ""; });
  document.addEventListener("pointerdown", releaseHeld);
  document.addEventListener("mousedown", (event) => {
    if (!event.target.closest("button, summary") || event.target.closest("dialog")) return;
    event.preventDefault();
    document.activeElement.blur();
  });
}
