"""Name the faces of a season, and print each character's screen time."""

import argparse
import sys
from pathlib import Path

import facetracks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("season", type=Path, help="a folder of videos, subtitles and transcripts")
    parser.add_argument("--out", type=Path, default=Path("facetracks-out"))
    parser.add_argument("--config", type=Path, help="a recipe, such as pipelines/recipes/paper-2013.toml")
    parser.add_argument("--models", type=Path, help="a folder that holds the networks")
    options = parser.parse_args()

    settings = facetracks.Settings.read(options.config) if options.config else facetracks.Settings()
    result = facetracks.identify(options.season, options.out, settings=settings, models=options.models)
    for name, seconds in result.screen_time().items():
        print(f"{seconds / 60:7.1f} min  {name}")
    for problem in result.problems:
        print(problem, file=sys.stderr)
    return 1 if result.problems else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except facetracks.FacetracksError as error:
        sys.exit(str(error))
