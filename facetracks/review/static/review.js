// The page's state, and how it follows the server.
"use strict";

const POLL_MILLISECONDS = 2500;
const page = { show: null, view: { kind: "questions" }, listed: [], chosen: [], offered: [], limit: FACES_AT_ONCE, busy: false };
const wantedShow = new URLSearchParams(location.search).get("show") ?? "";
history.replaceState(null, "", wantedShow ? location.href : "/"); // Takes the secret out of sight.
const isWide = () => matchMedia("(min-width: 981px)").matches;
const identity = (track) => JSON.stringify([track.episode.name, track.id, track.start]);

const player = new Player((episode, index) => {
  const present = page.show.episodes.find(({ edition }) => edition === episode.edition);
  const track = present?.tracks.find((one) => one.index === index), chosen = page.chosen.includes(track);
  if (page.view.kind === "check") return chosen && el("div.box.chosen", { style: { "--colour": "#ffd400" } });
  return track && el(chosen ? "button.box.chosen" : "button.box", {
    tabIndex: -1, style: { "--colour": page.show.colour(track.name) }, onclick: () => choose([track], { seek: false }),
  }, el("span", {}, label(track)));
});

function tell(text, failed = false) {
  fill($("status"), text).classList.toggle("failed", failed);
}

function choose(tracks, { seek = true } = {}) {
  page.chosen = tracks;
  markChosen();
  drawInspector();
  player.repaint();
  const track = tracks.at(-1);
  if (track && (seek || player.episode?.edition !== track.episode.edition)) {
    const inside = !seek && player.time >= track.start && player.time < track.end;
    const time = inside ? player.time : Math.min(track.start + 0.2, (track.start + track.end) / 2);
    player.seek(track.episode, time, { stopAt: track.end });
  }
}

function openView(view) {
  Object.assign(page, { view, limit: FACES_AT_ONCE, chosen: [] });
  $("changes").hidden = true;
  document.querySelector("main").scrollTop = 0;
  if (draw()) choose(page.listed.slice(0, 1));
}

/** False in check mode, which chooses its own track. */
function draw() {
  const checking = page.view.kind === "check";
  document.body.classList.toggle("checking", checking);
  page.listed = listedTracks();
  drawSidebar();
  $("undo").disabled = checking || !page.show.history.length;
  if (checking) loadCheck().catch((error) => tell(error.message, true));
  else drawView();
  return !checking;
}

/** With `moveOn`, the next face is chosen; otherwise those that were chosen stay so. */
function takeState(state, { moveOn = false } = {}) {
  const was = page.chosen.map(identity), place = page.listed.indexOf(page.chosen.at(-1));
  const members = page.listed.map(identity), following = members.slice(place + 1);
  page.show = new Show(state, (track) => `/face/${track.episode.edition}/${track.index}`, page.show?.colours);
  page.offered = [...new Set([...page.offered, ...state.cast])];
  const tracks = new Map(allTracks().map((track) => [identity(track), track]));
  if (["character", "cluster"].includes(page.view.kind) && !listedTracks().length) page.view = { kind: "questions" };

  document.title = `${state.name} · facetracks review`;
  fill($("title"), state.shows.length === 1 && state.name);
  fill($("shows"), state.shows.map((name) => el("option", { value: name, selected: name === state.name }, name))).hidden = state.shows.length < 2;
  fill($("names"), state.everybody.map((value) => el("option", { value })));
  $("changes").hidden = true;
  if (!draw()) return;

  const kept = was.map((one) => tracks.get(one)).filter(Boolean), listed = new Set(page.listed);
  if (kept.length && (!moveOn || place < 0)) return choose(kept, { seek: false });
  // The questions ahead of the one answered were passed over, and are not asked again at once.
  const passed = new Set(members.slice(0, Math.max(place, 0)));
  const next = page.view.kind === "questions" ? page.listed.find((track) => !passed.has(identity(track)))
    : following.map((one) => tracks.get(one)).find((track) => listed.has(track) && !kept.includes(track));
  choose(next ? [next] : page.listed.slice(0, 1));
  if (isWide() && moveOn) document.querySelector('.grid [aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
}

async function loadState() {
  takeState(await ask(`/api/state?${new URLSearchParams({ show: wantedShow })}`));
}

/** Follows other tabs and new runs, but never while the user types or waits. */
async function poll() {
  const idle = () => !page.busy && !document.hidden && !document.activeElement.matches("input.field");
  try {
    const known = page.show?.version, { version, trouble } = idle() ? await ask("/api/version") : {};
    if (version && version !== known && known === page.show?.version && idle()) {
      await loadState();
      tell("Brought up to date with changes made elsewhere.");
    } else if (version && page.lost) tell("");
    if (version) page.lost = false;
    if (trouble) tell(`Corrections are saved, but the result files are not up to date: ${trouble}`, true);
  } catch (error) {
    page.lost = true;
    tell(error.message, true);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

$("undo").onclick = () => (page.view.kind === "check" ? undoCheck() : undo(page.show.history[0]?.[0]));
$("show-keys").onclick = () => $("keys").showModal();
$("shows").onchange = (event) => { location.search = new URLSearchParams({ show: event.target.value }); };
document.addEventListener("keydown", pressKey);
document.addEventListener("pointerdown", () => { page.tabbing = false; });
matchMedia("(min-width: 981px)").onchange = () => $("reasons") && ($("reasons").open = isWide());
loadState().catch((error) => tell(error.message, true)).then(() => setTimeout(poll, POLL_MILLISECONDS));
