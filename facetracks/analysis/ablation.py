"""Name a show again with parts of the method off or its labels spoiled, and mark the answers against truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from facetracks.analysis.scores import STRANGER, commonest, pair_codes
from facetracks.analysis.truth import MISSED, People, match_samples, read_named_boxes
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence
from facetracks.naming.name_tracks import best_weak_labels, name_tracks
from facetracks.naming.outcome import Naming
from facetracks.store.results import EpisodeResult, ShowResult

LABELLED_ONLY, FULL = "labelled only", "+ both"
TERMS = {"mu": "unlabelled", "gamma": "cannot-links", "eta": "must-links"}
# The rows of the table, and the weights that each leaves on.
VARIANTS = {
    LABELLED_ONLY: (),
    "+ unlabelled": ("mu",),
    "+ cannot-links": ("gamma",),
    "+ must-links": ("eta",),
    "+ constraints": ("gamma", "eta"),
    FULL: ("mu", "gamma", "eta"),
}


def variant(settings: NamingSettings, name: str) -> NamingSettings:
    return replace(settings, **{weight: 0.0 for weight in TERMS if weight not in VARIANTS[name]})  # type: ignore[arg-type]


def corrupt_labels(evidence: Evidence, share: float, seed: int) -> Evidence:
    """Give `share` of the labelled tracks another speaker's name at random, and as large a share of fainter hints."""
    if len(evidence.names) < 2:
        return evidence
    rng, labelled = np.random.default_rng(seed), best_weak_labels(evidence)[0] >= 0
    offsets = rng.integers(1, len(evidence.names), len(evidence))
    for tracks in (np.flatnonzero(labelled), np.flatnonzero(~labelled)):
        offsets[rng.permutation(tracks)[round(share * len(tracks)) :]] = 0
    return replace(evidence, weak_name=(evidence.weak_name + offsets[evidence.weak_track]) % len(evidence.names))


@dataclass(frozen=True)
class AblationInput:
    """All that naming is given for some episodes of a show. It holds no truth."""

    episodes: list[EpisodeResult]
    first_rows: np.ndarray  # Of each episode, and then of any example faces.
    evidence: Evidence
    answers: dict[int, str]
    merged: dict[str, str]
    _named: dict[NamingSettings, Naming] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_show(cls, show: ShowResult, most_tracks: float = np.inf, preferred: Sequence[str] = ()) -> "AblationInput":
        """The whole show, or a seeded draw of its episodes, the `preferred` first, of about `most_tracks` tracks."""
        starts = [episode.first_row for episode in show.episodes]
        examples = int((show.evidence.end <= show.evidence.start)[starts[-1] :].sum())  # They take no time.
        sizes = np.diff([*starts, len(show.evidence) - examples])
        order = np.random.default_rng(0).permutation(len(sizes))
        order = np.array(sorted(order, key=lambda k: (show.episodes[k].name not in preferred, not sizes[k])))
        chosen = np.sort(order[: max(1, (sizes[order].cumsum() <= most_tracks).sum())])
        kept = np.repeat([*np.isin(range(len(sizes)), chosen), True], [*sizes, examples])
        new_row = kept.cumsum() - 1
        answers = {int(new_row[row]): name for row, name in show.answers.items() if kept[row]}
        episodes = [show.episodes[k] for k in chosen]
        return cls(episodes, np.cumsum([0, *sizes[chosen]]), _some_tracks(show.evidence, kept), answers, show.merged)

    @property
    def in_episodes(self) -> np.ndarray:
        """False for example faces."""
        return np.arange(len(self.evidence)) < self.first_rows[-1]

    def name(self, settings: NamingSettings) -> Naming:
        if settings not in self._named:
            self._named[settings] = name_tracks(self.evidence, settings, self.answers, self.merged)
        return self._named[settings]

    def corrupted(self, share: float, seed: int) -> "AblationInput":
        return replace(self, evidence=corrupt_labels(self.evidence, share, seed)) if share else self


def _some_tracks(evidence: Evidence, kept: np.ndarray) -> Evidence:
    new_row = kept.cumsum() - 1
    # Each part of the evidence shares a prefix, and has one column that points at tracks.
    pointers = {"weak": "weak_track", "heard": "heard_track", "cannot": "cannot_link", "must": "must_link"}
    columns = {}
    for column in fields(Evidence)[2:]:
        values, pointer = getattr(evidence, column.name), pointers.get(column.name.split("_")[0])
        rows = kept[getattr(evidence, pointer)] if pointer else kept
        values = values[rows.all(axis=1) if rows.ndim == 2 else rows]
        columns[column.name] = new_row[values] if column.name == pointer else values
    return replace(evidence, **columns)


@dataclass(frozen=True)
class TruthScorer:
    """Marks names for the tracks of some material just as `evaluate` would mark their faces.csv."""

    people: People
    person: np.ndarray  # Of each truth track.
    # A row for each truth track and each track of the material that covers some of its samples.
    truth_track: np.ndarray
    row: np.ndarray
    samples: np.ndarray

    @classmethod
    def read(cls, inputs: AblationInput, files: Mapping[str, Path]) -> "TruthScorer":
        people, persons, covers = People(), [np.zeros(0, int)], [np.zeros((3, 0), int)]
        for episode, first_row in zip(inputs.episodes, inputs.first_rows, strict=False):
            if episode.name not in files:
                continue
            truth, features = read_named_boxes(files[episode.name], is_truth=True), episode.features()
            shown = np.isin(features.track, [track.index for track in episode.tracks])
            time, box = features.time[shown].round(3), features.box[shown].astype(float).round(1)  # As in faces.csv.
            matched, person = match_samples(truth, time, box), people.numbers(truth.names)[truth.name]
            _, first, track = np.unique(pair_codes(truth.track, person), return_index=True, return_inverse=True)
            track = track[matched != MISSED] + sum(map(len, persons))
            row = features.track[shown][matched[matched != MISSED]].astype(int) + first_row
            _, seen, counts = np.unique(pair_codes(track, row), return_index=True, return_counts=True)
            covers.append(np.stack([track[seen], row[seen], counts])[:, np.argsort(seen)])
            persons.append(person[first])
        return cls(people, np.concatenate(persons), *np.hstack(covers))

    def __len__(self) -> int:
        return len(self.person)

    def right(self, names: np.ndarray) -> np.ndarray:
        """For each truth track."""
        answers = self.people.numbers(names[self.row].tolist())
        return commonest(self.truth_track, answers, len(self.person), self.samples) == self.person

    def right_of_cast(self, names: np.ndarray) -> np.ndarray:
        """For each truth track of the cast that was found: all that a classifier with no `unknown` can get right."""
        return self.right(names)[(self.person != STRANGER) & np.isin(range(len(self.person)), self.truth_track)]

    def true_people(self, track_count: int) -> np.ndarray:
        """Whom each track of the material mostly shows; MISSED where the truth does not say."""
        main = commonest(self.row, self.person[self.truth_track], track_count, self.samples)
        return np.where(np.isin(range(track_count), self.row), main, MISSED)
