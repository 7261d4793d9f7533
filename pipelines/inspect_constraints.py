"""List what unlabelled tracks, constraints and the metric changed in a processed season."""

import argparse
import sys
from pathlib import Path

import facetracks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder that process_season.py wrote")
    parser.add_argument("--truth", type=Path, nargs="+", default=[], help="<episode>.truth.csv files, or folders")
    options = parser.parse_args()

    study = facetracks.study_constraints(options.out, options.truth)
    for show in study.shows:
        print(show.name)
        for row in show.rows:
            accuracy = f", {row.pipeline.accuracy}% right" if show.truth_tracks else ""
            print(f"  {row.method}, metric {row.metric}: {row.pipeline.changed} names changed{accuracy}")
        for flip in show.flips:
            face = flip.face
            print(f"  {flip.term} ({flip.judge}): {face.episode} track {face.track}, {flip.before} -> {face.name}")
    for note in [*study.notes, f"Faces and plots are in {options.out / 'constraints' / 'index.html'}"]:
        print(note, file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except facetracks.FacetracksError as error:
        sys.exit(str(error))
