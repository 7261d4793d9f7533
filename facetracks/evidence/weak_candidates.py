"""Candidates: each track with each speaker who is heard while it, or another track of its thread, is on screen."""

from collections.abc import Sequence

import numpy as np

from facetracks.core.arrays import ranges
from facetracks.core.nouns import Speech
from facetracks.evidence.weak_timeline import TICK_SECONDS, FaceTicks, meet_lines

SHRINK_SECONDS = 0.3  # A mean over this little time is pulled halfway to zero.


class Candidates:
    """Parallel arrays, sorted by `track` and `speaker`. The `met_` arrays have a row for each sample in each line."""

    def __init__(self, samples: FaceTicks, speech: Sequence[Speech], thread: np.ndarray) -> None:
        numbers: dict[tuple[str, bool], int] = {}
        voices = ((line.speaker, line.kind == "character" and bool(line.speaker)) for line in speech)
        line_speaker = np.array([numbers.setdefault(voice, len(numbers)) for voice in voices])
        self.samples, self.track_count, self.speaker_count = samples, len(thread), len(numbers)
        self.line_seconds = np.array([line.end - line.start for line in speech])
        self.met_line, self.met_sample = meet_lines(samples, speech, line_speaker)
        met_track, met_speaker = samples.track[self.met_sample], line_speaker[self.met_line]

        # A track outside any thread is a thread of its own.
        thread = np.unique(np.where(thread < 0, -1 - np.arange(len(thread)), thread), return_inverse=True)[1]
        threads, speakers = np.divmod(np.unique(self.key(thread[met_track], met_speaker)), len(numbers))
        # `shared` is equal for the candidates of one thread and one speaker.
        self.track, self.shared = ranges(*np.searchsorted(threads, [thread, thread + 1]))
        self.speaker = speakers[self.shared]
        self.met_candidate = np.searchsorted(self.key(self.track, self.speaker), self.key(met_track, met_speaker))
        self.name = np.array([name for name, _ in numbers], dtype=object)[self.speaker]
        self.is_character = np.array([is_character for _, is_character in numbers])[self.speaker]
        self.seconds = self.over_meetings(np.ones(len(self.met_line)))

    def __len__(self) -> int:
        return len(self.track)

    def key(self, owner: np.ndarray, speaker: np.ndarray) -> np.ndarray:
        return owner * self.speaker_count + speaker

    def over_meetings(self, values: np.ndarray) -> np.ndarray:
        """For each candidate, the integral over time of a value given for each meeting."""
        return np.bincount(self.met_candidate, values, len(self)) * TICK_SECONDS

    def over_lines(self, values: np.ndarray) -> np.ndarray:
        """The same for a value given for each sample."""
        return self.over_meetings(values[self.met_sample])

    def over_track(self, values: np.ndarray) -> np.ndarray:
        """The integral over the whole of the candidate's track, whoever speaks."""
        return np.bincount(self.samples.track, values, self.track_count)[self.track] * TICK_SECONDS

    def mean(self, integral: np.ndarray) -> np.ndarray:
        return integral / (self.seconds + SHRINK_SECONDS)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """A softmax over each track's candidates and "somebody else", who scores 0."""
        odds = np.exp(np.clip(scores, -30, 30))
        return odds / (1 + np.bincount(self.track, odds)[self.track])
