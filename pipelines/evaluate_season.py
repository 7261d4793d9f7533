"""Score a processed season: each episode, each character, and the whole."""

import argparse
import sys
from pathlib import Path

import facetracks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder that process_season.py wrote")
    parser.add_argument("--truth", type=Path, nargs="+", required=True, help="<episode>.truth.csv files, or folders")
    options = parser.parse_args()

    evaluation = facetracks.evaluate(options.out, options.truth)
    for name, figures in [*evaluation.episodes.items(), ("All episodes", evaluation.figures)]:
        print(f"{name}: {figures['track_accuracy']}% of {figures['tracks']} tracks right")
    for character in evaluation.characters:
        print(f"  {character.name}: {character.right} of {character.tracks} found, {character.named} named so")
    for note in evaluation.notes:
        print(note, file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except facetracks.FacetracksError as error:
        sys.exit(str(error))
