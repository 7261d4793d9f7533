"""How many lines get the right speaker, and how far apart true and wrong pairs of texts are.

python pipelines/benchmarks/text_accuracy.py DATA SCORER

DATA/text holds a folder for each episode. `SCORER speech SPEECH.csv TRUTH.csv` prints rows, right and wrong as JSON.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from facetracks import text


def read_pair(folder: Path) -> tuple[text.Subtitles, text.Transcript]:
    """Where the truth comes from name tags, the subtitles without them sort first."""
    transcript = next(path for path in folder.glob("transcript.*") if ".alt" not in path.name)
    return text.read_subtitles(min(folder.glob("subtitles*"))), text.read_transcript(transcript)


def score(folder: Path, scorer: Path) -> dict[str, float]:
    episodes, _ = text.unify_speakers({"": text.align(*read_pair(folder)).speech})
    with tempfile.TemporaryDirectory() as scratch:
        speech = Path(scratch) / "speech.csv"
        with speech.open("w", encoding="utf-8", newline="") as file:
            text.write_speech(file, episodes[""])
        command = [sys.executable, str(scorer), "speech", str(speech), str(folder / "truth.csv")]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def pooled(scores: list[dict[str, float]], figure: str) -> float:
    return sum(one[figure] * one["rows"] for one in scores) / sum(one["rows"] for one in scores)


def main(data: Path, scorer: Path) -> None:
    folders = sorted((data / "text").iterdir())
    shows = defaultdict(list)
    for folder in folders:
        if (folder / "truth.csv").exists():
            figures = score(folder, scorer)
            shows[folder.name.split("-")[0]].append(figures)
            print(folder.name, figures)
    for show, scores in shows.items():
        print(f"{show}, pooled: right {pooled(scores, 'right'):.1f}, wrong {pooled(scores, 'wrong'):.1f}")

    pairs = [read_pair(folder) for folder in folders]
    shares = defaultdict(list)
    for subtitles, own in pairs:
        for _, transcript in pairs:
            shares["true" if transcript is own else "wrong"].append(text.matched_share(subtitles, transcript))
    for kind, values in shares.items():
        print(f"{len(values)} {kind} pairs match {min(values):.0%} to {max(values):.0%} of the words")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
