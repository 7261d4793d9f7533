"""How many errors the first answers to the review queue remove, when they are given from a truth file.

    facetracks run DATA/drama --out OUT
    python pipelines/benchmarks/review_queue.py OUT "DATA/truth/Drama S01E01.truth.csv"

Works on a copy of OUT. Only questions about the truth's episode are taken. One about a track that the truth leaves
out cannot be answered; it is passed over and counted.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from facetracks.analysis.questions import questions
from facetracks.analysis.scores import Samples, commonest
from facetracks.analysis.truth import NamedBoxes, PersonNumbers, pair_truth, read_named_boxes
from facetracks.review.session import Session, track_ref


def measure(out: Path, truth_file: Path, answers: int) -> None:
    session, people = Session(out), PersonNumbers()
    episodes = {episode.name: episode for episode in session.result().episodes}
    episode = episodes[next(iter(pair_truth(truth_file, list(episodes))[0]))]
    show, features, truth = episode.episode.show, episode.features(), read_named_boxes(truth_file, is_truth=True)

    def scored() -> Samples:
        names = [track.name for track in session.result().tracks if track.episode == episode.name]
        sure = np.ones(len(features.time))
        faces = NamedBoxes(out, features.time, features.track, features.box, features.track, names, sure)
        return Samples.compare(truth, faces, people)

    def errors() -> set[int]:
        samples = scored()
        return set(np.flatnonzero(samples.track_person != samples.track_answer).tolist())

    start = scored()
    covered = start.found_track[start.found]
    person = commonest(covered, start.person[start.found], features.track_count)
    before = errors()
    asked: list[int] = []
    passed: set[int] = set()
    while len(asked) < answers:
        tracks = (session.show(show).tracks[question.row] for question in questions(session.show(show)))
        queue = [track.index for track in tracks if track.episode == episode.name]
        if (track := next((track for track in queue if track in covered), None)) is None:
            break
        passed.update(queue[: queue.index(track)])
        asked.append(track)
        session.name(show, [track_ref(episode, track)], people.names[person[track]])
        if len(asked) % 5 == 0:
            print(f"after {len(asked)} answers: {len(errors())} errors")
    after = errors()
    unasked = before - after - set(start.scored_track[np.isin(start.found_track, asked)].tolist())
    print(f"{len(before)} errors among {len(start.track_person)} tracks, {len(after)} after {len(asked)} answers")
    print(f"{len(before - after)} fixed, {len(unasked)} of them never asked about; {len(after - before)} newly wrong")
    print(f"{len(passed)} questions passed over, because the truth leaves their tracks out")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--answers", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(shutil.copytree(options.out, Path(folder) / "out"), options.truth, options.answers)
