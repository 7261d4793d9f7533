"""Time to align a feature film, against difflib on the same words and against ten times the text.

python pipelines/benchmarks/text_speed.py DATA
"""

import sys
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import pysrt

from facetracks import text
from facetracks.core.nouns import Cue
from facetracks.core.text_files import read_text

COPIES = 10


def seconds(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, setup="gc.enable()", number=1, repeat=2))


def align_files(subtitles: Path, transcript: Path) -> None:
    text.unify_speakers({"": text.align(text.read_subtitles(subtitles), text.read_transcript(transcript)).speech})


def write_copies(cues: list[Cue], path: Path) -> None:
    length_s = cues[-1].end + 1
    copies = [replace(c, start=c.start + n * length_s, end=c.end + n * length_s) for n in range(COPIES) for c in cues]
    items = [pysrt.SubRipItem(n, round(c.start * 1000), round(c.end * 1000), c.text) for n, c in enumerate(copies, 1)]
    pysrt.SubRipFile(items).save(str(path), encoding="utf-8")


def measure(film: Path, scratch: Path) -> str:
    subtitles, transcript = film / "subtitles.srt", film / "transcript.txt"
    cues = text.read_subtitles(subtitles).cues
    write_copies(cues, scratch / "long.srt")
    (scratch / "long.txt").write_text(read_text(transcript) * COPIES, encoding="utf-8")
    said = " ".join(cue.text for cue in cues).lower().split()
    written = " ".join(turn.text for turn in text.read_transcript(transcript).turns).lower().split()

    once = seconds(lambda: align_files(subtitles, transcript))
    tenfold = seconds(lambda: align_files(scratch / "long.srt", scratch / "long.txt"))
    plain = seconds(lambda: SequenceMatcher(None, said, written, autojunk=False).get_matching_blocks())
    return f"{once:.2f} s, {once / plain:.2f} x difflib; {COPIES} times the text takes {tenfold / once:.1f} x as long"


def main(data: Path) -> None:
    for film in sorted((data / "text").glob("film-*")):
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{film.name}: {measure(film, Path(scratch))}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
