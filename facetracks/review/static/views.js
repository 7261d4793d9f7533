// Draws the page from `page`, which review.js keeps.
"use strict";

const FACES_AT_ONCE = 120;
const OFFERED_NAMES = 9;

const key = (text) => el("kbd", {}, text);
const allTracks = () => [...page.show.tracks.values()];
const clusterTracks = (number) => allTracks().filter((track) => track.cluster === number);

function doubtfulFirst(tracks) {
  const asked = new Map(page.show.questions.map(([row], place) => [row, place])), { doubts } = page.show;
  const place = (track) => asked.get(track.row) ?? asked.size;
  return tracks.sort((a, b) => place(a) - place(b) || doubts[b.row] - doubts[a.row] || a.row - b.row);
}

function listedTracks() {
  const { kind, value } = page.view, { show } = page;
  if (kind === "questions") return show.questions.map(([row]) => show.tracks.get(row));
  if (kind === "character") return doubtfulFirst(allTracks().filter((track) => track.name === value));
  if (kind === "cluster") return doubtfulFirst(clusterTracks(value));
  return kind === "others" ? doubtfulFirst(clusterTracks(0).filter((track) => track.name === UNKNOWN)) : [];
}

function drawSidebar() {
  const { show, view } = page, groups = Map.groupBy(allTracks(), (track) => track.cluster || track.name);
  const entry = (kind, value, title, count, icon) => el("button", {
    "aria-current": view.kind === kind && view.value === value, onclick: () => openView({ kind, value }),
  }, icon, el("span.name", { title }, title), count !== undefined && el("small", {}, count.toLocaleString("en")));
  const clusters = [...groups.keys()].filter((group) => typeof group === "number").sort((a, b) => a - b);
  const portrait = (number) => el("img", { loading: "lazy", fetchPriority: "low", src: show.portraitOf(groups.get(number)[0]), alt: "" });
  fill($("sidebar"),
    entry("questions", undefined, "Questions", show.questions.length),
    entry("check", undefined, "Check accuracy"),
    entry("history", undefined, "History", show.history.length),
    show.cast.length && el("h4", {}, "Characters"),
    show.cast.map((name) => entry("character", name, name, groups.get(name).length, show.dot(name))),
    el("h4", {}, "People with no name"),
    entry("others", undefined, "Seen once", groups.get(UNKNOWN)?.length ?? 0, show.dot(UNKNOWN)),
    clusters.map((number) => entry("cluster", number, personLabel(number), groups.get(number).length, portrait(number))));
}

function nameForm(id, placeholder, button, submit) {
  const input = el("input.field", { id, placeholder, required: true, maxLength: 100, autocomplete: "off", "aria-label": placeholder });
  input.setAttribute("list", "names");
  return el("form.row", { onsubmit(event) {
    event.preventDefault();
    input.blur();
    submit(input.value);
  } }, input, el("button.button", {}, button));
}

function playable(episode, { start, end, text }) {
  const onclick = () => player.seek(episode, start, { play: true, stopAt: end });
  return el("button.line", { onclick, title: `Play from ${clock(start)}` }, `▶ “${text}”`);
}

function suggestion(found) {
  return found && el("div.suggestion", {},
    el("p", {}, `The dialogue suggests ${found.name}, at ${percent(found.confidence)}. `,
      el("button.button", { onclick: () => nameTracks(page.listed, found.name) }, `Name all ${page.listed.length} ${found.name}`)),
    found.lines.map((line) => playable(page.show.episodes[line.episode], line)));
}

function linesPanel(episode, lines) {
  const save = ({ start, end }) => (name) => act("name_line", { edition: episode.edition, start, end, name });
  return lines.length > 0 && el("details", { id: "lines" }, el("summary", {}, "Who says the lines during this track?"),
    lines.map((line, place) => el("div.spoken", {},
      el("b", {}, line.speaker || "No speaker"), playable(episode, line),
      nameForm(`speaker-${place}`, "Another speaker…", "Set speaker", save(line)))));
}

function heading() {
  const { kind, value } = page.view, count = counted(page.listed.length, "track");
  const lead = (title, text) => [el("h2", {}, title), el("p.lead", {}, text)];
  if (kind === "questions") {
    return lead("Questions", page.listed.length ? "The answers that would settle the most come first. Each one spreads to similar faces."
      : "Nothing is in doubt. Look through the characters, or check the accuracy on a random sample.");
  }
  if (kind === "character") {
    return [lead(value, `${count}, the doubtful ones first.`),
      nameForm("merge", "Merge into, or rename to…", ["Merge ", key("M")], (name) => mergeCharacter(value, name))];
  }
  if (kind === "cluster") {
    return [lead(personLabel(value), `${count} that seem to show one person.`),
      nameForm("name-all", "Who is this?", [`Name all ${page.listed.length} `, key("A")], (name) => nameTracks(page.listed, name)),
      suggestion(page.show.suggestions[value])];
  }
  return lead("Unknown, seen once", `${count}, those that may be of the cast first.`);
}

function historyList() {
  return [el("h2", {}, "History"),
    el("p.lead", {}, page.show.history.length ? "All of it is in corrections.json. Any step can be undone by itself." : "No corrections yet."),
    el("ol.history", {}, page.show.history.map(([action, what, where]) => el("li", {},
      el("div", {}, el("p", {}, what), el("p.soft.small", {}, where)),
      el("button.button", { onclick: () => undo(action) }, "Undo"))))];
}

function drawView() {
  if (page.view.kind === "history") return fill($("view"), historyList());
  const reasons = new Map(page.show.questions.map(([row, tracks, reason]) => [row, tracks > 1 ? `${reason} · ${tracks}\u00a0tracks` : reason]));
  const card = (track) => {
    const answered = track.source === "correction";
    const note = answered ? "✓ Your answer" : reasons.get(track.row) ?? `${percent(track.confidence)} sure`;
    const node = page.show.face(track, { onclick: (event) => clickCard(track, event), note, title: [track.name !== UNKNOWN && page.show.dot(track.name), label(track)] });
    node.classList.toggle("answered", answered);
    return node;
  };
  const more = page.listed.length - page.limit;
  fill($("view"), heading(), el("div.grid", {}, page.listed.slice(0, page.limit).map(card)),
    more > 0 && el("button.button", { onclick: showMore }, `Show more (${more.toLocaleString("en")} left)`));
  markChosen();
}

function showMore() {
  page.limit += FACES_AT_ONCE;
  drawView();
}

function markChosen() {
  const rows = new Set(page.chosen.map((track) => track.row));
  for (const node of document.querySelectorAll(".grid .face")) node.setAttribute("aria-pressed", rows.has(Number(node.dataset.row)));
}

/** The main characters keep their number keys from face to face. */
const offeredNames = () => page.offered.filter((name) => page.show.everybody.includes(name)).slice(0, OFFERED_NAMES);

function viewStrip(track) {
  const strip = el("div.faces.strip"), { edition } = track.episode;
  ask(`/api/views/${edition}/${track.index}`).then((views) => fill(strip, views.map(([time, number]) => el("button.face", {
    title: `Go to ${clock(time)}`, onclick: () => player.seek(track.episode, time + 0.003, { stopAt: track.end }),
  }, el("img", { src: `/view/${edition}/${number}`, alt: `The face at ${clock(time)}` })))), () => {});
  return strip;
}

function drawInspector() {
  const { show, chosen } = page, [track] = chosen, several = chosen.length > 1;
  if (!track) return fill($("inspector"), el("p.soft", {}, "Choose a face to see it in the video and correct it."));
  const button = (text, shortcut, onclick, more) => el("button.button", { onclick, ...more }, text, " ", key(shortcut));
  const why = el("div"), lines = el("div");
  fill($("inspector"),
    several ? el("h2", {}, `${chosen.length} tracks chosen`) : [whoPanel(show, track), viewStrip(track)],
    el("div.row", {},
      button("Confirm", "Enter", confirmNames, { className: "button primary", disabled: new Set(chosen.map(({ name }) => name)).size > 1 }),
      button("Unknown", "U", () => nameTracks(chosen, UNKNOWN)),
      button("Not a face", "X", markNotFace),
      !several && button("Split here", "S", splitTrack, { title: "The frame shown starts a new track" }),
      !several && track.cluster && button(`Name all ${clusterTracks(track.cluster).length}`, "A", nameCluster)),
    el("div.row", {}, offeredNames().map((name, place) => button([show.dot(name), name], String(place + 1), () => nameTracks(chosen, name)))),
    nameForm("rename", "Another name…", ["Rename ", key("R")], (name) => nameTracks(chosen, name)),
    lines,
    !several && el("details", { id: "reasons", open: isWide() }, el("summary", {}, "Why this name?"), why));
  if (several) return;
  ask(`/api/why/${track.episode.edition}/${track.index}`).then(
    (answer) => {
      if (answer.version !== show.version) return;
      fill(why, whyPanel(show, track, answer.why, (other) => choose([other])));
      fill(lines, linesPanel(track.episode, answer.lines));
    }, () => {});
}

function drawChanges(changes) {
  const { show } = page, shown = changes.filter(({ row }) => show.tracks.has(row));
  const face = ({ row, old_name: old }) => show.face(show.tracks.get(row), {
    onclick: () => choose([show.tracks.get(row)]), title: label(show.tracks.get(row)), note: `was ${old}` });
  fill($("changes"), el("b", {}, `${counted(shown.length, "track")} changed with it`),
    el("div.faces", {}, shown.slice(0, FACES_AT_ONCE).map(face))).hidden = !shown.length;
}
