"""How long `evaluate` and `constraints` take on a finished run, and on a 24-episode season simulated from it.

    python pipelines/benchmarks/evaluation_speed.py OUT

OUT is copied, not changed. The truth is every sixth row of the run's own faces.csv, so only the times mean anything.
"""

import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

from review_season import simulate
from season_queries import measure

import facetracks
from facetracks.files.tables import table_text
from facetracks.store.results import FaceBox
from facetracks.store.stages import Store

EVERY = 6  # About four samples a second for each face.


def measure_run(out: Path) -> None:
    result = facetracks.load(out)
    (truth := out / "truth").mkdir()
    for episode in result.episodes:
        rows = islice(episode.faces(), 0, None, EVERY)
        (truth / f"{episode.folder.name}.truth.csv").write_text(table_text(FaceBox._fields, rows), "utf-8")
    print(f"{len(result.episodes)} episodes, {len(result.tracks):,} tracks")
    for command in ("evaluate", "constraints"):
        measure(command, "-m", "facetracks", command, str(out), "--truth", str(truth))
    call = "facetracks.evaluate(*sys.argv[1:], save=False)"
    measure("evaluate, without saving", "-c", f"import sys, facetracks; {call}", str(out), str(truth))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure_run(copy := shutil.copytree(sys.argv[1], Path(folder, "run")))
        simulate(Store(copy), season := Store(Path(folder, "season")))
        measure_run(season.out)
