"""How often one correction changes the name of another person's track.

Usage: python pipelines/benchmarks/review_locality.py OUT TRUTH [--answers N] [--splits N] [--seed N] [--after N]

OUT is a finished run of one show with no corrections; this works on a copy. Each answer is about a track drawn from all
that were found, and is given alone, or with --after on top of that many others. A character of the truth gets their
name, and a stranger `unknown` or a new name. Most tracks, and nearly all poor faces, have no truth: they are confirmed,
called unknown, given a new name or marked as not a face, so many of those answers are false. A split is at the middle.

A track whose name changes is taken for the answered person's only if it becomes the answer or unknown, and either the
truth gives both that name, or it does not part them and they were in one appearance or cluster beforehand.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from facetracks.analysis.ablation import AblationInput, TruthScorer
from facetracks.analysis.truth import MISSED, pair_truth
from facetracks.core.nouns import NOT_A_FACE, UNKNOWN
from facetracks.review.session import Outcome, Session, track_ref

POOR_RELIABILITY, SPLIT_SECONDS, SPLIT = 0.3, 1.0, "split"


class Reviewer:
    """Rows are those of the show before any correction."""

    def __init__(self, out: Path, truth: Path, seed: int) -> None:
        self.session, self.generator = Session(out), np.random.default_rng(seed)
        self.show = show = self.session.result().show()
        files, _ = pair_truth(truth, [episode.name for episode in show.episodes])
        scorer = TruthScorer.read(AblationInput.of_show(show), files)
        person = scorer.true_people(len(show.evidence))
        self.truth = np.where(person == MISSED, "", np.array(scorer.people.names)[person])

    def names(self) -> np.ndarray:
        now = {(track.episode, track.index): track.name for track in self.session.result().tracks}
        return np.array([now.get((track.episode, track.index), NOT_A_FACE) for track in self.show.tracks.values()])

    def random_answer(self, row: int) -> str:
        if self.truth[row] not in ("", UNKNOWN):
            return str(self.truth[row])
        choices = [UNKNOWN, f"Guest {self.show.people.cluster[row]}"]
        choices += [] if self.truth[row] else [self.show.naming.name[row], NOT_A_FACE]
        return str(self.generator.choice(choices))

    def give(self, row: int, answer: str) -> Outcome:
        track, show = self.show.tracks[row], self.show.name
        face = track_ref(self.show.episodes[self.show.evidence.tracks.episode[row]], track.index)
        if answer == SPLIT:
            return self.session.split(show, face, (track.start + track.end) / 2)
        return self.session.not_face(show, [face]) if answer == NOT_A_FACE else self.session.name(show, [face], answer)

    def others_changed(self, row: int, answer: str, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        people, truth = self.show.people, self.truth
        together = (people.appearance == people.appearance[row]) | (people.cluster == people.cluster[row])
        parted = (truth != "") & (truth[row] != "") & (truth != truth[row])
        is_same = (together[: len(truth)] & ~parted) | ((truth == answer) & (answer != UNKNOWN))
        is_same &= (after == answer) | (after == UNKNOWN)
        return np.setdiff1d(np.flatnonzero((before != after) & ~is_same), row)


def measure(reviewer: Reviewer, answers: int, splits: int, earlier: int) -> None:
    show = reviewer.show
    rows = reviewer.generator.permutation(len(show.evidence)).tolist()
    for row in rows[:earlier]:
        reviewer.give(row, reviewer.random_answer(row))
    trials = [(row, reviewer.random_answer(row)) for row in rows[earlier : earlier + answers]]
    seconds = show.evidence.tracks.end - show.evidence.tracks.start
    trials += [(row, SPLIT) for row in rows[earlier:] if seconds[row] > SPLIT_SECONDS][:splits]
    before, asked, local, spread = reviewer.names(), Counter[str](), Counter[str](), 0
    for row, answer in trials:
        action, after = reviewer.give(row, answer).action, reviewer.names()
        reviewer.session.undo(show.name, action)
        assert np.array_equal(reviewer.names(), before)
        if len(others := reviewer.others_changed(row, answer, before, after)):
            changes = ", ".join(f"{other}: {before[other]} to {after[other]}" for other in others)
            print(f"Row {row}, {before[row]} to {answer}, changes {changes}")
        kinds = ["Answers"] + ["Answers about unknown faces"] * bool(before[row] == UNKNOWN)
        kinds += ["Answers about poor faces"] * bool(show.people.reliability[row] < POOR_RELIABILITY)
        kinds = ["Splits"] if answer == SPLIT else kinds
        asked.update(kinds)
        local.update(kinds * (not len(others)))
        spread += int(np.delete(before != after, row).any())
    for kind, total in asked.items():
        print(f"{kind}: {local[kind]} of {total} change no other person's name")
    print(f"{spread} corrections change any other track")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("truth", type=Path)
    for option, default in {"answers": 100, "splits": 20, "after": 0, "seed": 0}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        reviewer = Reviewer(shutil.copytree(options.out, Path(folder, "out")), options.truth, options.seed)
        measure(reviewer, options.answers, options.splits, options.after)
