// The video with its boxes. It speaks the episode's time, whether the file plays whole or in clips.
import { $, patch } from "./dom.js";
import { ask } from "./server.js";

/** With hundredths, so that each frame has a time of its own. */
export function frameClock(seconds) {
  const hundredths = Math.round(100 * seconds);
  return `${clock(hundredths / 100)}.${String(hundredths % 100).padStart(2, "0")}`;
}

class Player {
  constructor() {
    Object.assign(this, { video: document.querySelector("video"), stretches: new Map(), nodes: new Map() });
    Object.assign(this, { offset: 0, wanted: null, stopAt: null, turn: 0 });
    $("play").onclick = () => this.toggle();
    $("frame-back").onclick = () => this.step(-1);
    $("frame-on").onclick = () => this.step(1);
    $("scrubber").oninput = (event) => this.episode && this.seek(this.episode, Number(event.target.value));
    $("scrubber").onpointerup = (event) => event.target.blur(); // The arrows go on choosing faces.
    this.video.onplay = this.video.onpause = this.video.onemptied = this.video.onseeked = () => this.redraw();
    this.video.onloadedmetadata = () => this.arrive();
    this.video.onended = () => this.playNextClip();
    this.video.onerror = () => this.fail();
  }

  get time() {
    return this.wanted ?? this.offset + this.video.currentTime;
  }

  isWithin({ episode, start, end }) {
    return this.episode?.name === episode.name && start <= this.time && this.time < end;
  }

  async seek(episode, time, { play = false, stopAt = null } = {}) {
    const turn = ++this.turn;
    Object.assign(this, { wanted: time, playOnArrival: play, stopAt });
    this.redraw();
    if (episode.edition !== this.episode?.edition) {
      Object.assign(this, { episode, media: null, opening: ask(`/api/media/${episode.edition}`) });
      this.video.pause();
      this.stretches.clear();
      this.paint(this.boxOf);
      $("picture").style.setProperty("--aspect", episode.aspect);
      $("scrubber").max = episode.duration;
    }
    try {
      const media = await this.opening;
      if (turn !== this.turn) return;
      this.media = media;
    } catch (error) {
      if (turn === this.turn) this.note(error.message);
      return;
    }
    const clip = Math.floor(time / this.media.clipSeconds);
    const source = `/video/${episode.edition}${this.media.whole ? "" : `/${clip}`}`;
    this.offset = this.media.whole ? 0 : clip * this.media.clipSeconds;
    if (this.video.getAttribute("src") !== source || this.video.error) {
      this.note(this.media.whole || play ? "" : "Converting this part for the browser…");
      this.video.src = source;
    } else if (this.video.readyState) this.arrive();
  }

  arrive() {
    if (this.wanted === null || !this.media) return;
    if (!this.video.videoWidth) return this.fail();
    this.note("");
    this.video.currentTime = this.wanted - this.offset;
    this.wanted = null;
    this.redraw();
    if (this.playOnArrival) this.play();
    else this.video.pause();
  }

  play() {
    this.video.play().catch(() => {}); // A seek may interrupt it.
    if (!this.media.whole && this.nextClipStart() < this.episode.duration) {
      fetch(`/video/${this.episode.edition}/${this.nextClipStart() / this.media.clipSeconds}`, { method: "HEAD" }).catch(() => {});
    }
  }

  nextClipStart() {
    return this.offset + this.media.clipSeconds;
  }

  playNextClip() {
    if (this.media && !this.media.whole && this.nextClipStart() < this.episode.duration - 0.1) {
      this.seek(this.episode, this.nextClipStart(), { play: true, stopAt: this.stopAt });
    }
  }

  fail() {
    if (!this.media) return;
    if (!this.media.whole) return this.note("This part of the video cannot be played.");
    this.media.whole = false;
    this.seek(this.episode, this.time, { play: this.playOnArrival, stopAt: this.stopAt });
  }

  note(text) {
    fill($("video-note"), text).hidden = !text;
  }

  toggle() {
    if (!this.media) return;
    if (!this.video.paused) return this.video.pause();
    const inside = this.stopAt !== null && this.time < this.stopAt - 2 / this.episode.fps;
    this.seek(this.episode, this.time, { play: true, stopAt: inside ? this.stopAt : null });
  }

  step(frames) {
    if (!this.episode) return;
    const { times, at } = this.frame() ?? {};
    const time = times?.[at + frames] ?? this.time + frames / this.episode.fps;
    this.seek(this.episode, Math.min(Math.max(time, 0) + 0.003, this.episode.duration), { stopAt: this.stopAt });
  }

  /** The frame shown, once its stretch of boxes has come. */
  frame() {
    if (!this.media) return null;
    const time = this.time, number = Math.floor(time / this.media.boxSeconds), { edition } = this.episode;
    for (const wanted of [number, number + 1].filter((n) => !this.stretches.has(n))) {
      this.stretches.set(wanted, null);
      ask(`/api/boxes/${edition}/${wanted}`).then((stretch) => {
        if (edition === this.episode.edition) this.stretches.set(wanted, stretch);
        this.redraw();
      }, () => {});
    }
    const stretch = this.stretches.get(number);
    return stretch && { ...stretch, at: stretch.times.findLastIndex((start) => start <= time + 0.001) };
  }

  /** `boxOf(episode, index)` gives a box's element, or nothing for a track that is not to be shown. */
  paint(boxOf) {
    this.boxOf = boxOf;
    this.nodes.clear();
    fill($("boxes"));
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.drawing);
    this.drawing = requestAnimationFrame(() => this.draw());
  }

  draw() {
    if (!this.episode) return;
    if (!this.video.paused) this.redraw();
    if (!this.video.paused && this.wanted === null && this.stopAt !== null && this.time >= this.stopAt - 1 / this.episode.fps) {
      this.seek(this.episode, this.stopAt - 0.5 / this.episode.fps);
    }
    const { frames, times, at } = this.frame() ?? {};
    const watched = times && this.time < times.at(-1) + 2 / this.episode.fps;
    const boxes = (this.wanted === null && watched && frames[at]) || [];
    for (const [index, node] of this.nodes) if (node) node.hidden = !boxes.some(([shown]) => shown === index);
    for (const [index, ...box] of boxes) {
      if (!this.nodes.has(index)) this.nodes.set(index, this.boxOf(this.episode, index));
      const node = this.nodes.get(index), [left, top, width, height] = box.map((share) => `${100 * share}%`);
      if (!node) continue;
      Object.assign(node.style, { left, top, width, height });
      node.classList.toggle("low", box[1] + box[3] > 0.92);
      if (!node.parentNode) $("boxes").append(node);
    }
    $("scrubber").value = this.time;
    patch($("time"), frameClock(this.time));
    patch($("play"), this.video.paused ? "Play" : "Pause");
  }
}

export const player = new Player();
