// Fills the report's faces and timelines from the data in the page.
"use strict";

const LANES = 14; // Characters with a lane of their own in an episode; the rest share one.
const dialog = document.querySelector("dialog");

function explainTrack(show, track) {
  fill(dialog.querySelector("div"), whoPanel(show, track),
    whyPanel(show, track, show.why[track.row], (other) => explainTrack(show, other)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function lanesOf(show, episode) {
  const speech = new Map(episode.speech), seconds = new Map();
  const isKnown = (track) => track.cluster || track.name !== UNKNOWN;
  for (const track of episode.tracks.filter(isKnown)) seconds.set(label(track), (seconds.get(label(track)) ?? 0) + track.end - track.start);
  const longest = [...seconds.keys()].sort((a, b) => seconds.get(b) - seconds.get(a));
  const main = show.people.filter((name) => longest.slice(0, LANES).includes(name));
  const lane = (title, name, holds) => ({ title, name, tracks: episode.tracks.filter(holds), speech: speech.get(name) ?? [] });
  return [
    ...main.map((name) => lane(name, name, (track) => label(track) === name)),
    lane("Others", UNKNOWN, (track) => isKnown(track) && !main.includes(label(track))),
    lane("Unknown", UNKNOWN, (track) => !isKnown(track)),
  ].filter((one) => one.tracks.length);
}

function timeline(show, episode) {
  const span = (start, end) => ({ left: `${100 * start / episode.duration}%`, width: `${100 * (end - start) / episode.duration}%` });
  const lanes = lanesOf(show, episode), axis = el("div.axis");
  if (!lanes.length) return el("p.soft", {}, "No face was found in this video.");
  const strip = el("div.strip", {}, lanes.map((lane) => el("div.lane", { style: { "--colour": show.colour(lane.name) } },
    lane.speech.filter(([start]) => start < episode.duration).map(([start, end]) => el("i", { style: span(start, end) })),
    lane.tracks.map((track) => el("button", {
      type: "button", tabIndex: -1, style: span(track.start, track.end), onclick: () => explainTrack(show, track),
      title: `${label(track)} at ${clock(track.start)}, ${percent(track.confidence)} sure`,
    })))), axis);
  const scroller = el("div.scroller", {}, strip);
  const zoom = el("input", { type: "range", min: 0, max: 5, step: 0.25, value: 0, oninput() {
    const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / strip.clientWidth;
    strip.style.width = `${100 * 2 ** zoom.value}%`;
    scroller.scrollLeft = middle * strip.clientWidth - scroller.clientWidth / 2;
  } });
  new ResizeObserver(() => {
    if (!strip.clientWidth) return;
    const step = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800].find((s) => s / episode.duration * strip.clientWidth > 60) ?? 7200;
    const times = Array.from({ length: Math.ceil(episode.duration * (1 - 40 / strip.clientWidth) / step) }, (_, n) => n * step);
    fill(axis, times.map((time) => el("span", { style: { left: span(time, time).left } }, clock(time))));
  }).observe(strip);

  const wanted = el("input.field", { size: 6, oninput: () => wanted.setCustomValidity("") });
  const finder = el("form", { onsubmit(event) {
    event.preventDefault();
    const track = episode.tracks.find(({ id }) => id === wanted.value.trim());
    wanted.setCustomValidity(track ? "" : "This episode has no such track");
    if (wanted.reportValidity()) explainTrack(show, track);
  } }, el("label", {}, "Track ", wanted), el("button.button", {}, "Explain"));
  return [
    el("div.timeline", {}, el("div.names", {}, lanes.map(({ title }) => el("div", { title }, title))), scroller),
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
