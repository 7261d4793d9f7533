"""How many errors the first answers to the review queue remove, when they are given from a truth file.

    facetracks run DATA/drama --out OUT --speaking lips
    python pipelines/benchmarks/review_queue.py OUT "DATA/truth/Drama S01E01.truth.csv"

Works on a copy of OUT. Only questions about the truth's episode are taken. One about a track that the truth leaves
out cannot be answered; it is passed over and counted.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from facetracks.boxes import read_boxes
from facetracks.evidence.answers import tracks_at
from facetracks.footage import Footage
from facetracks.nouns import UNKNOWN
from facetracks.review.questions import questions
from facetracks.review.session import Session, track_ref
from facetracks.tables import read_table


def true_tracks(truth: Path, footage: Footage) -> list[tuple[str, list[int]]]:
    """Each truth track's name, and the found tracks that cover it."""
    boxes, names = read_boxes(truth), np.array(read_table(truth, ["name"]).text("name"))
    places = np.column_stack([boxes.time, boxes.box / ([footage.width, footage.height] * 2)])
    samples = (boxes.track == track for track in range(len(boxes.ids)))
    return [(str(names[rows][0]), tracks_at(footage, places[rows].tolist())) for rows in samples]


def measure(out: Path, truth_file: Path, answers: int) -> None:
    session = Session(out)
    episode = next(one for one in session.result().episodes if truth_file.name == f"{Path(one.name).name}.truth.csv")
    show, footage = episode.episode.show, episode.footage()
    truth = true_tracks(truth_file, footage)
    known = {episode.first_row + track: name for name, tracks in truth for track in tracks}
    frames = np.diff(footage.row_starts)

    def errors() -> set[int]:
        names, wrong = session.show(show).naming.name[episode.first_row :], set()
        for number, (name, tracks) in enumerate(truth):
            votes = Counter(np.repeat(names[tracks], frames[tracks]).tolist())
            if (votes.most_common(1) or [(UNKNOWN, 0)])[0][0].casefold() != name.casefold():
                wrong.add(number)
        return wrong

    before, asked, passed = errors(), set(), set()
    while len(asked) < answers:
        rows = [q.row for q in questions(session.show(show)) if 0 <= q.row - episode.first_row < footage.track_count]
        if (row := next((row for row in rows if row in known), None)) is None:
            break
        passed.update(rows[: rows.index(row)])
        asked.add(row - episode.first_row)
        session.name(show, [track_ref(episode, row - episode.first_row)], known[row])
        if len(asked) % 5 == 0:
            print(f"after {len(asked)} answers: {len(errors())} errors")
    after = errors()
    unasked = sum(asked.isdisjoint(truth[number][1]) for number in before - after)
    print(f"{len(before)} errors among {len(truth)} tracks before, {len(after)} after {len(asked)} answers")
    print(f"{len(before - after)} fixed, {unasked} of them never asked about; {len(after - before)} newly wrong")
    print(f"{len(passed)} questions passed over, because the truth leaves their tracks out")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--answers", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(shutil.copytree(options.out, Path(folder) / "out"), options.truth, options.answers)
