"""How often one answer changes the name of another person's track.

Usage: python pipelines/benchmarks/review_locality.py OUT TRUTH [--answers N] [--seed N] [--after N]

OUT is a finished run of one show, with default settings and no corrections. Each answer is about a track drawn from all
that were found, and is given alone, or with --after on top of that many others. A character of the truth gets their
name, and a stranger `unknown` or a new name. Most tracks, and nearly all poor faces, have no truth: they are confirmed,
called unknown, given a new name or marked as not a face, so many of those answers are false.

A track whose name changes is taken for the answered person's only if it becomes the answer or unknown, and either the
truth gives both that name, or it does not part them and they were in one appearance or cluster beforehand.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import facetracks
from facetracks.analysis.ablation import AblationInput, TruthScorer
from facetracks.analysis.truth import MISSED, pair_truth
from facetracks.core.nouns import NOT_A_FACE, UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.naming.name_tracks import name_tracks
from facetracks.store.results import ShowResult

POOR_RELIABILITY = 0.3


def random_answer(show: ShowResult, truth: str, row: int, generator: np.random.Generator) -> str:
    if truth not in ("", UNKNOWN):
        return str(truth)
    choices = [UNKNOWN, f"Guest {show.people.cluster[row]}"]
    return str(generator.choice(choices if truth else [*choices, show.naming.name[row], NOT_A_FACE]))


def others_changed(
    show: ShowResult, truth: np.ndarray, row: int, answer: str, before: np.ndarray, after: np.ndarray
) -> np.ndarray:
    people = show.people
    together = (people.appearance == people.appearance[row]) | (people.cluster == people.cluster[row])
    parted = (truth != "") & (truth[row] != "") & (truth != truth[row])
    is_same = (together[: len(truth)] & ~parted) | ((truth == answer) & (answer != UNKNOWN))
    is_same &= (after == answer) | (after == UNKNOWN)
    return np.setdiff1d(np.flatnonzero((before != after) & ~is_same), row)


def measure(show: ShowResult, truth: np.ndarray, count: int, earlier: int, seed: int) -> None:
    generator = np.random.default_rng(seed)

    def names(answers: dict[int, str]) -> np.ndarray:
        not_faces = [row for row, answer in answers.items() if answer == NOT_A_FACE]
        faces = {row: answer for row, answer in answers.items() if answer != NOT_A_FACE}
        people, unanswered = show.people, show.naming.of_prototype
        return name_tracks(show.evidence, NamingSettings(), faces, not_faces, people=people, unanswered=unanswered).name

    rows = generator.permutation(len(show.evidence)).tolist()
    given = {row: random_answer(show, truth[row], row, generator) for row in rows[:earlier]}
    before, asked, local, spread = names(given), Counter[str](), Counter[str](), 0
    for row in rows[earlier : earlier + count]:
        answer = random_answer(show, truth[row], row, generator)
        after = names(given | {row: answer})
        if len(others := others_changed(show, truth, row, answer, before, after)):
            changes = ", ".join(f"{other}: {before[other]} to {after[other]}" for other in others)
            print(f"Row {row}, {before[row]} to {answer}, changes {changes}")
        kinds = ["All", "Unknown faces"] if before[row] == UNKNOWN else ["All"]
        kinds += ["Poor faces"] * bool(show.people.reliability[row] < POOR_RELIABILITY)
        asked.update(kinds)
        local.update(kinds * (not len(others)))
        spread += int(np.delete(before != after, row).any())
    for kind, total in asked.items():
        print(f"{kind}: {local[kind]} of {total} answers change no other person's name")
    print(f"{spread} answers change any other track")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--after", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = facetracks.load(options.out).show()
    files, _ = pair_truth(options.truth, [episode.name for episode in found.episodes])
    scorer = TruthScorer.read(AblationInput.of_show(found), files)
    person = scorer.true_people(len(found.evidence))
    true_names = np.where(person == MISSED, "", np.array(scorer.people.names)[person])
    with threadpool_limits(1):
        measure(found, true_names, options.answers, options.after, options.seed)
