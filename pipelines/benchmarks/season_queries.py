"""How long `find` and the tables take on a 24-episode season, simulated from a finished run as in review_season.py.

    python pipelines/benchmarks/season_queries.py OUT [--keep FOLDER]

A kept season is used again. Each figure is the least of three runs, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from review_season import simulate

import facetracks
from facetracks.analysis.tables import COLUMNS
from facetracks.store.stages import Store


def measure(title: str, *arguments: str) -> None:
    """The arguments are Python's."""
    runs = []
    for _ in range(3):
        before, start = sum(os.times()[2:4]), time.perf_counter()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
        runs.append((time.perf_counter() - start, sum(os.times()[2:4]) - before))
    wall, processor = map(min, zip(*runs, strict=True))
    print(f"{wall:5.2f} s ({processor:.2f} s of CPU)  {title}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--keep", type=Path, help="Make the season here, to use it again.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        season = Store(options.keep or folder)
        if not season.folder.exists():
            simulate(Store(options.out), season)
        result = facetracks.load(season.out)
        lead, second = [name for name in result.screen_time() if name != facetracks.UNKNOWN][:2]
        print(f"{len(result.episodes)} episodes, {len(result.tracks):,} tracks")
        for command, *rest in (
            ("find", "--with", lead, "--with", second),
            ("find", "--speaking", lead, "--without", lead, "--scale", "close"),
            ("export", "--format", "csv"),
        ):
            measure(" ".join([command, *rest]), "-m", "facetracks", command, str(season.out), *rest)
        for name in COLUMNS:
            call = f"facetracks.table(sys.argv[1], {name!r})"
            measure(f"table {name}", "-c", f"import sys, facetracks; {call}", str(season.out))
