"""The tables of docs/accuracy.md: the defaults, harder versions of the same input, and each metric.

Usage: python pipelines/benchmarks/accuracy.py DATA WORK [--no-classic]

DATA holds drama/, sitcom/, truth/ and models/. Decoded stages are kept in WORK, so a second run is quick.
"""

import csv
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import facetracks
from facetracks.learn import METRICS

FIGURES = ["track_accuracy", "name_precision", "cast_time_found", "unknown_time_found", "track_purity"]
FIGURES += ["pieces_per_track", "calibration_error"]
CUT_SECONDS = 150
DRAMA, SITCOM = "Drama S01E01", "Sitcom S01E01"


class Bench:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work

    def score(self, path: Path, truth: Path, **settings: dict[str, Any]) -> dict[str, float]:
        changed = facetracks.Settings().changed(**settings)
        facetracks.identify(path, self.work / "out", settings=changed, models=self.data / "models")
        return facetracks.evaluate(self.work / "out", [truth], save=False).figures

    def row(self, title: str, path: Path, truth: Path, **settings: dict[str, Any]) -> None:
        figures = self.score(path, truth, **settings)
        print(f"| {title} | {figures['tracks']} | {' | '.join(str(figures[name]) for name in FIGURES)} |", flush=True)

    def without_generic_lines(self) -> Path:
        folder = self.work / "no-generic"
        shutil.copytree(self.data / "drama", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for transcript in folder.glob("*.txt"):
            transcript.write_text(re.sub(r"(?m)^Person:.*\n", "", transcript.read_text("utf-8")), "utf-8")
        return folder

    def truth_between(self, truth: Path, start: float, end: float) -> Path:
        with truth.open(newline="") as whole, (self.work / truth.name).open("w", newline="") as part:
            header, *rows = csv.reader(whole)
            csv.writer(part).writerows([header, *(row for row in rows if start <= float(row[0]) < end)])
        return self.work / truth.name


def main(data: Path, work: Path, classic: bool) -> None:
    bench, drama, truth = Bench(data, work), data / "drama", data / f"truth/{DRAMA}.truth.csv"
    print(f"| Input | tracks | {' | '.join(FIGURES)} |")
    bench.row("Drama", drama, truth)
    bench.row("Sitcom", data / "sitcom", data / f"truth/{SITCOM}.truth.csv")
    bench.row("Drama, first episode alone", drama / f"{DRAMA}.mp4", truth)
    bench.row("Drama, no `Person` lines", bench.without_generic_lines(), truth)
    for start in range(0, 3 * CUT_SECONDS, CUT_SECONDS):
        part = {"start": start, "end": start + CUT_SECONDS}
        title = f"Drama, only {start}-{start + CUT_SECONDS} s"
        bench.row(title, drama / f"{DRAMA}.mp4", bench.truth_between(truth, **part), vision=part)
    bench.row("Drama, `bf16 = false`", drama, truth, vision={"bf16": False})
    bench.row("Drama, `--speaking lips`", drama, truth, vision={"speaking": "lips"})
    front_ends = ("neural", "classic") if classic else ("neural",)
    if classic:
        bench.row("Drama, `--front-end classic`", drama, truth, vision={"front_end": "classic"})
    print(f"\n| Metric | {' | '.join(front_ends)} |")
    for metric in ("none", *METRICS):
        scores = [bench.score(drama, truth, vision={"front_end": end}, naming={"metric": metric}) for end in front_ends]
        print(f"| `{metric}` | {' | '.join(str(figures['track_accuracy']) for figures in scores)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--no-classic" not in sys.argv)
