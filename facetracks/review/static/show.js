// A show as state.py sends it, with what the views look up in it.

export const NOT_A_FACE = "Not a face";

const portraitOf = (track) => (track.isAwaited ? null : `/face/${track.episode.edition}/${track.index}`);

export class ReviewedShow extends Show {
  constructor(state, earlier) {
    const shown = new Map(state.shown), colours = earlier?.colours ?? new Map();
    for (const [person, name] of shown) {
      const colour = colours.get(earlier?.shown.get(person));
      if (colour && !colours.has(name)) colours.set(name, colour);
    }
    super({ ...state, shown }, portraitOf, colours);

    this.notFaces = state.notFaces.map((track) => ({
      ...track, episode: this.episodes[track.episode], id: String(track.index), ...answered(NOT_A_FACE), isRemoved: true }));
    const all = [...this.tracks.values(), ...this.notFaces];
    // Rows are counted anew after a split; a key names the same face in every state.
    for (const track of all) track.key = JSON.stringify([track.episode.name, track.index, track.start]);
    this.byKey = new Map(all.map((track) => [track.key, track]));
    this.byRow = new Map(all.map((track) => [track.row, track]));
    this.questionAbout = new Map(state.questions.map((question, place) => [question.row, { ...question, place }]));
    this.groups = Map.groupBy(this.doubtfulFirst(), (track) => track.cluster || track.name);
    this.cast = this.people.filter((name) => this.groups.has(name));
    this.history = state.history.map((step) => ({ ...step, tracks: step.rows.map((row) => this.byRow.get(row)) }));
    const seconds = new Map([...this.groups].map(([group, tracks]) => [group, tracks.reduce((sum, { start, end }) => sum + end - start, 0)]));
    this.numbered = [...this.groups.keys()].filter((group) => typeof group === "number")
      .sort((a, b) => seconds.get(b) - seconds.get(a));
  }

  colour(name) {
    return super.colour(name === NOT_A_FACE ? UNKNOWN : name);
  }

  doubtfulFirst() {
    const { questionAbout, doubts } = this;
    const place = (track) => (track.cluster ? 0 : questionAbout.get(track.row)?.place ?? questionAbout.size);
    return [...this.tracks.values()].sort((a, b) => place(a) - place(b) || doubts[b.row] - doubts[a.row] || a.row - b.row);
  }

  /** Of a name, or of a numbered person. The doubtful ones come first, and the most typical last. */
  tracksOf(group) {
    return this.groups.get(group) ?? [];
  }

  /** A person is known by their first name, which no rename changes. */
  personOf(name) {
    return this.shown.get(name) === name ? name : [...this.shown].find(([, shown]) => shown === name)?.[0] ?? name;
  }

  nameOf(person) {
    return this.shown.get(person) ?? person;
  }

  /** By key, from "1". Merged people keep a key each. */
  get keyedNames() {
    const entries = this.keyOwners.map((person, place) => [String(place + 1), this.nameOf(person)]);
    return new Map(entries.filter(([, name]) => this.everybody.includes(name)));
  }

  keysOf(name) {
    return [...this.keyedNames].filter(([, owner]) => owner === name).map(([key]) => key);
  }
}

/** A track's fields once the user has given it that name. */
export const answered = (name) => ({ name, source: "correction", confidence: 1, cluster: 0 });
