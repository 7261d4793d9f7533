// What the user can do. The page says "Saved" only after the server has.
"use strict";

const reference = (track) => [track.episode.edition, track.index];

/** One request at a time, so that a key pressed too early cannot hit a face that has not been shown yet. */
async function saving(work) {
  if (page.busy) return;
  page.busy = true;
  document.body.classList.add("busy");
  tell("Saving…");
  try {
    await work();
  } catch (error) {
    if (error.status === 409) await loadState().catch(() => {});
    tell(error.message, true);
  } finally {
    page.busy = false;
    document.body.classList.remove("busy");
  }
}

function act(verb, details, { moveOn = false, view } = {}) {
  return saving(async () => {
    const undone = page.show.history.find(([action]) => action === details.action);
    const { state, changes } = await ask(`/api/${verb}`, { show: page.show.name, ...details });
    if (view) page.view = view(state);
    takeState(state, { moveOn });
    drawChanges(changes);
    const others = changes.length ? `${counted(changes.length, "track")} changed with it.` : "Nothing else changed.";
    tell(`${undone ? `Undone: ${undone[1]}` : `Saved: ${state.history[0]?.[1]}`}. ${others}`);
  });
}

const nameTracks = (tracks, name) => tracks.length && act("name", { tracks: tracks.map(reference), name }, { moveOn: true });
const markNotFace = () => page.chosen.length && act("not_face", { tracks: page.chosen.map(reference) }, { moveOn: true });
const undo = (action) => action !== undefined && act("undo", { action });

function confirmNames() {
  const names = new Set(page.chosen.map(({ name }) => name));
  if (names.size === 1) nameTracks(page.chosen, ...names);
}

function splitTrack() {
  if (page.chosen.length === 1) act("split", { tracks: page.chosen.map(reference), time: player.time });
}

function mergeCharacter(oldName, name) {
  const spelling = ({ cast }) => cast.find((known) => known.toLowerCase() === name.trim().toLowerCase());
  act("merge", { old_name: oldName, name }, { view: (state) => ({ kind: "character", value: spelling(state) }) });
}

/** These two open the whole group first, so that the user sees what the name will cover. */
function nameCluster() {
  const [track] = page.chosen;
  if (page.view.kind !== "cluster" && track?.cluster) openView({ kind: "cluster", value: track.cluster });
  $("name-all")?.focus();
}

function startMerge() {
  const [track] = page.chosen;
  if (page.view.kind !== "character" && track && track.name !== UNKNOWN) openView({ kind: "character", value: track.name });
  $("merge")?.focus();
}

function move(steps, extend) {
  const place = page.listed.indexOf(page.chosen.at(-1));
  const target = place < 0 ? 0 : Math.min(Math.max(place + steps, 0), page.listed.length - 1), track = page.listed[target];
  if (!track) return;
  if (target >= page.limit) showMore();
  choose(extend ? between(page.chosen[0], track) : [track]);
  document.querySelector(`.grid [data-row="${track.row}"]`).focus();
}

function between(first, last) {
  const [from, to] = [first, last].map((track) => page.listed.indexOf(track));
  if (from < 0) return [last];
  return from <= to ? page.listed.slice(from, to + 1) : page.listed.slice(to, from + 1).reverse();
}

function clickCard(track, event) {
  if (event.shiftKey) return choose(between(page.chosen[0], track));
  if (event.ctrlKey || event.metaKey) {
    return choose(page.chosen.includes(track) ? page.chosen.filter((other) => other !== track) : [...page.chosen, track]);
  }
  choose([track]);
  if (!isWide()) scrollTo({ top: 0, behavior: "smooth" });
}

function correctingKeys(event) {
  const grid = document.querySelector(".grid"), columns = grid ? getComputedStyle(grid).gridTemplateColumns.split(" ").length : 1;
  const steps = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns };
  return {
    ...Object.fromEntries(Object.entries(steps).map(([name, count]) => [name, () => move(count, event.shiftKey)])),
    ...Object.fromEntries(offeredNames().map((name, place) => [place + 1, () => nameTracks(page.chosen, name)])),
    enter: confirmNames, r: () => $("rename")?.focus(), u: () => nameTracks(page.chosen, UNKNOWN),
    x: markNotFace, s: splitTrack, a: nameCluster, m: startMerge,
  };
}

function pressKey(event) {
  const { target } = event, pressed = event.key?.toLowerCase();
  if (target.matches("input.field, select")) return pressed === "escape" && target.blur();
  if (!page.show || $("keys").open || event.altKey || ((event.ctrlKey || event.metaKey) && pressed !== "z")) return;
  // Whoever tabbed to a button means that button.
  const tabbedTo = page.tabbing && target.matches("button, a, summary") && target.getAttribute("aria-pressed") !== "true";
  if (pressed === "tab") page.tabbing = true;
  if ((tabbedTo && (pressed === "enter" || pressed === " ")) || (target.type === "range" && page.tabbing)) return;
  const action = {
    ...(page.view.kind === "check" ? checkingKeys() : correctingKeys(event)),
    z: () => $("undo").click(), " ": () => player.toggle(), ",": () => player.step(-1), ".": () => player.step(1),
    "?": () => $("keys").showModal(),
  }[pressed];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || /^arrow|[,.]/.test(pressed)) action();
}
