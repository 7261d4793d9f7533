// Fills the report's faces and timelines from the data in the page.
"use strict";

const LANES = 14; // Characters with a lane of their own in an episode; the rest share one.
const PRINTED_PIXELS = 560; // About the width of a timeline on paper.
const dialog = document.querySelector("dialog");
const folded = [];
let isPrinting = false;

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  isPrinting = true;
  for (const details of document.querySelectorAll("details:not([open])")) {
    folded.push(details);
    details.open = true;
    details.dispatchEvent(new Event("toggle")); // The browser's own comes too late.
  }
});
addEventListener("afterprint", () => {
  isPrinting = false;
  for (const details of folded.splice(0)) details.open = false;
});

function explainTrack(show, track) {
  fill(dialog.querySelector("div"), whoPanel(show, track),
    whyPanel(show, track, show.why[track.row], (other) => explainTrack(show, other)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

/** Tracks that are on screen at once go one below the other, so that each can be seen and clicked. */
function tiersOf(tracks) {
  const tiers = [];
  for (const track of tracks.sort((a, b) => a.start - b.start)) {
    const free = tiers.find((tier) => tier.at(-1).end <= track.start);
    if (free) free.push(track);
    else tiers.push([track]);
  }
  return tiers;
}

function lanesOf(show, episode) {
  const speech = new Map(episode.speech), seconds = new Map();
  const isKnown = (track) => track.cluster || track.name !== UNKNOWN;
  for (const track of episode.tracks.filter(isKnown)) seconds.set(label(track), (seconds.get(label(track)) ?? 0) + track.end - track.start);
  const longest = [...seconds.keys()].sort((a, b) => seconds.get(b) - seconds.get(a));
  const main = show.people.filter((name) => longest.slice(0, LANES).includes(name));
  const lane = (title, name, holds) => ({ title, name, tiers: tiersOf(episode.tracks.filter(holds)), speech: speech.get(name) ?? [] });
  return [
    ...main.map((name) => lane(name, name, (track) => label(track) === name)),
    lane("Others", UNKNOWN, (track) => isKnown(track) && !main.includes(label(track))),
    lane("Unknown", UNKNOWN, (track) => !isKnown(track)),
  ].filter((one) => one.tiers.length);
}

function timeline(show, episode) {
  const span = (start, end) => ({ left: `${100 * start / episode.duration}%`, width: `${100 * (end - start) / episode.duration}%` });
  const lanes = lanesOf(show, episode), axis = el("div.axis");
  if (!lanes.length) return el("p.soft", {}, "No face was found in this video.");
  const style = (lane) => ({ "--colour": show.colour(lane.name), "--tiers": lane.tiers.length });
  const scenes = episode.scenes.map((time) => el("hr", { style: { left: span(time, time).left } }));
  const strip = el("div.strip", {}, lanes.map((lane) => el("div.lane", { style: style(lane) },
    lane.speech.filter(([start]) => start < episode.duration).map(([start, end]) => el("i", { style: span(start, end) })),
    lane.tiers.map((tracks, tier) => tracks.map((track) => el("button", {
      type: "button", tabIndex: -1, style: { ...span(track.start, track.end), "--tier": tier }, onclick: () => explainTrack(show, track),
      title: `${label(track)} at ${clock(track.start)}, ${percent(track.confidence)} sure`,
    }))))), scenes, axis);
  const scroller = el("div.scroller", {}, strip);
  const zoom = el("input", { type: "range", min: 0, max: 5, step: 0.25, value: 0, oninput() {
    const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / strip.clientWidth;
    strip.style.width = `${100 * 2 ** zoom.value}%`;
    scroller.scrollLeft = middle * strip.clientWidth - scroller.clientWidth / 2;
  } });
  const mark = (width) => {
    const step = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800].find((s) => s / episode.duration * width > 60) ?? 7200;
    const times = Array.from({ length: Math.ceil(episode.duration * (1 - 40 / width) / step) }, (_, n) => n * step);
    fill(axis, times.map((time) => el("span", { style: { left: span(time, time).left } }, clock(time))));
  };
  const fit = () => strip.clientWidth && mark(isPrinting ? PRINTED_PIXELS : strip.clientWidth);
  mark(PRINTED_PIXELS);
  new ResizeObserver(fit).observe(strip);
  for (const event of ["beforeprint", "afterprint"]) addEventListener(event, fit);

  const wanted = el("input.field", { size: 6, oninput: () => wanted.setCustomValidity("") });
  const finder = el("form", { onsubmit(event) {
    event.preventDefault();
    const track = episode.tracks.find(({ id }) => id === wanted.value.trim());
    wanted.setCustomValidity(track ? "" : "This episode has no such track");
    if (wanted.reportValidity()) explainTrack(show, track);
  } }, el("label", {}, "Track ", wanted), el("button.button", {}, "Explain"));
  return [
    el("div.timeline", {}, el("div.names", {}, lanes.map((lane) => el("div", { title: lane.title, style: style(lane) }, lane.title))), scroller),
    el("div.tools.small.soft", {}, el("label", {}, "Zoom ", zoom), finder)];
}

JSON.parse(document.getElementById("data").textContent).forEach((data, number) => {
  const portraitOf = ({ row }) => data.portraits[row] && `data:image/jpeg;base64,${data.portraits[row]}`;
  const show = new Show(data, portraitOf), article = document.getElementById(`show-${number}`);
  for (const node of article.querySelectorAll("[data-name]")) node.style.setProperty("--colour", show.colour(node.dataset.name));
  for (const node of article.querySelectorAll("[data-face]")) {
    const track = show.tracks.get(Number(node.dataset.face));
    node.replaceWith(show.face(track, { onclick: () => explainTrack(show, track) }));
  }
  article.querySelectorAll("details.episode").forEach((details, index) => {
    const body = details.querySelector("div");
    const draw = () => details.open && !body.firstChild && fill(body, timeline(show, show.episodes[index]));
    details.addEventListener("toggle", draw);
    draw();
  });
});

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
