// Shared by the report and the review page. Users' text only ever enters the page as text nodes.
"use strict";

const UNKNOWN = "unknown";
const PALETTE = ["#3b74d9", "#e0702b", "#2a9d74", "#c2519b", "#8a63d2", "#c79a12",
  "#2aa3bd", "#d14b4b", "#7a9a2e", "#9a6b4a", "#5d6fa8", "#d98089"];
const LINK_REASONS = { thread: "same place", face: "same face", attire: "clothes and place", together: "same frame", split: "your split", given: "your link" };
const TERMS = { vector: "the face", hints: "its speaking", context: "who speaks nearby", links: "linked tracks", prior: "the prior odds" };
const TELLING = 0.5; // Log-odds. A smaller term is drawn, but not put into words.

function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "style") for (const entry of Object.entries(value)) node.style.setProperty(...entry);
    else if (key.includes("-")) node.setAttribute(key, value);
    else node[key] = value;
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

function clock(seconds) {
  const whole = Math.floor(seconds), two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60) % 60, hours = Math.floor(whole / 3600);
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

const percent = (share) => (share < 1 && share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** What show_data.py sends. `colours` may come from an earlier state, so that nobody changes colour. */
class Show {
  constructor(data, portraitOf, colours = new Map()) {
    Object.assign(this, data, { portraitOf, colours, tracks: new Map() });
    this.people.forEach((name) => this.colour(name));
    for (const episode of this.episodes) {
      episode.tracks = episode.tracks.map(([row, index, id, start, end, name, confidence, source, cluster, guess, chance]) => (
        { row, episode, index, id, start, end, name, confidence, source, cluster, guess, chance }));
      for (const track of episode.tracks) this.tracks.set(track.row, track);
    }
  }

  colour(name) {
    if (name === UNKNOWN) return "#8d939c";
    if (!this.colours.has(name)) this.colours.set(name, PALETTE[this.colours.size % PALETTE.length]);
    return this.colours.get(name);
  }

  dot(name) {
    return el("span.dot", { style: { "--colour": this.colour(name) } });
  }

  /** A portrait with captions; a button if there is something to do on a click. */
  face(track, { onclick, title, note } = {}) {
    const src = this.portraitOf(track);
    const loading = src?.startsWith("data:") ? "eager" : "lazy"; // Not every browser prints a lazy picture.
    const picture = src ? el("img", { loading, fetchPriority: "low", src, alt: "" }) : el("span.blank", {}, `track ${track.id}`);
    const button = { type: "button", onclick, title: `${label(track)}, ${whereabouts(track)}`, "data-row": track.row };
    return el(onclick ? "button.face" : "span.face", onclick ? button : {},
      picture, title && el("b", {}, title), note && el("small", {}, note));
  }
}

const personLabel = (cluster) => `Person ${cluster}`;
const label = (track) => (track.cluster ? personLabel(track.cluster) : track.name === UNKNOWN ? "Unknown" : track.name);
const whereabouts = (track) => `${track.episode.name} at ${clock(track.start)}`;

function whoPanel(show, track) {
  const sure = track.source === "correction" ? "Your answer" : track.cluster ? "Recurs, and has no name yet"
    : `${percent(track.confidence)} ${track.name === UNKNOWN ? "likely to be outside the cast" : "sure"}`;
  return el("div.who", {}, show.face(track), el("div", {},
    el("h3", {}, show.dot(track.cluster ? label(track) : track.name), label(track)),
    el("p", {}, sure),
    el("p.soft.small", {}, `${whereabouts(track)} · ${(track.end - track.start).toFixed(1)}\u00a0s · track\u00a0${track.id}`)));
}

/** What naming decided, and the terms of the model that decided it. */
function reckoning(show, track, contest, apart) {
  if (track.source === "correction") return el("p", {}, "A correction says so, and nothing overrules it.");
  if (!contest) return el("p", {}, "There was no recurring face to compare it with.");
  const [first, second, ownership, logOdds] = contest;
  const side = (name) => (name === UNKNOWN ? "somebody outside the cast" : name || "a recurring face with no name");
  const rival = first === second ? "another such face" : side(second);
  const terms = Object.entries(logOdds).sort((a, b) => b[1] - a[1]), largest = Math.max(4, ...terms.map(([, value]) => Math.abs(value)));
  const listed = (holds) => new Intl.ListFormat("en-GB").format(terms.filter(([, value]) => holds(value)).map(([term]) => TERMS[term] ?? term));
  const [pro, contra] = [listed((value) => value >= TELLING), listed((value) => value <= -TELLING)];
  const isNamed = first !== UNKNOWN && (first === track.name || first === track.guess), isUnknown = track.name === UNKNOWN;
  const isTaken = isNamed && isUnknown && apart.some(([row]) => show.tracks.get(row)?.name === first);
  return [
    el("p", {}, [
      `The likeliest is ${side(first)}, ahead of ${rival}.`,
      pro ? `For that: ${pro}.` : "Nothing says so clearly.", contra && `Against: ${contra}.`,
      isNamed && ownership < 0.95 && `That such faces are ${first} at all is only ${percent(ownership)} sure.`,
      isTaken && `A face that cannot be the same person has the name ${first}.`,
      isUnknown && track.chance >= 0.05 && `At ${percent(track.chance)}, the name ${track.guess} is too doubtful to give.`,
    ].filter(Boolean).join(" ")),
    terms.length && [el("h4", {}, "What each term of the model adds, in log-odds"),
      el("div.terms", {}, terms.map(([term, value]) => [
        el("span", {}, TERMS[term] ?? term),
        el("span.rail", {}, el(value > 0 ? "i.for" : "i.against", { style: { width: `${50 * Math.abs(value) / largest}%` } })),
        el("b", {}, `${value > 0 ? "+" : "−"}${Math.abs(value).toFixed(1)}`)]))]];
}

/** `open` is called with any other track that the user clicks. */
function whyPanel(show, track, [line, nearest, apart, together, heard, contest], open) {
  const face = (row, note, title) => {
    const other = show.tracks.get(row);
    return other && show.face(other, { onclick: () => open(other), title: title ?? label(other), note });
  };
  const group = (heading, faces) => faces.some(Boolean) && [el("h4", {}, heading), el("div.faces", {}, faces)];
  const example = (name, note) => el("span.face", {}, el("span.blank", {}, "example face"), el("b", {}, name), el("small", {}, note));
  const [start, speaker, text, confidence, during] = line ?? [];
  return el("div.why", {},
    reckoning(show, track, contest, apart),
    line && [
      el("h4", {}, during ? "The line that it seems to speak" : "A line spoken from the same place", speaker !== track.name && " (overruled)"),
      el("blockquote", { style: { "--colour": show.colour(speaker) } }, `“${text}”`,
        el("p.soft.small", {}, `${speaker} at ${clock(start)} · ${percent(confidence)} that this is the speaker`))],
    group("Nearest labelled tracks", nearest.map(([row, name, likeness]) => {
      const note = `cosine ${likeness.toFixed(2)}`;
      return face(row, note, name) ?? example(name, note);
    })),
    group("Linked as the same person", together.filter(([, , firm]) => firm).map(([row, why]) => face(row, LINK_REASONS[why]))),
    group("Perhaps the same person", together.filter(([, , firm]) => !firm).map(([row, why]) => face(row, LINK_REASONS[why]))),
    group("Cannot be the same person", apart.map(([row, why]) => face(row, LINK_REASONS[why]))),
    heard.length && [el("h4", {}, "Speaking about then"), el("p", {}, heard.map(([name, offset]) => (
      `${name || "An unknown speaker"} (${offset ? `${Math.abs(offset)}\u00a0s ${offset < 0 ? "before" : "after"}` : "during it"})`)).join(", "))]);
}
