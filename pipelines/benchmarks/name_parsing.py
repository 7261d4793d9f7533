"""Our reading of file names against guessit's: right answers on the names of our tests, and processor time."""

import runpy
import time
from collections.abc import Callable
from pathlib import Path

from guessit import guessit

from facetracks.library.numbering import read_numbering
from facetracks.library.titles import read_title

Reading = tuple[str, int | None, list[float]]
NAMES = runpy.run_path(str(Path(__file__).parents[2] / "tests/library/test_numbering.py"))["NAMES"]
TIMED = [f"Show {number // 20}th S01E{number % 20 + 1:02}" for number in range(300)]
FILES_PER_EPISODE = 3  # A video, subtitles and a transcript.


def ours(name: str) -> Reading:
    numbering = read_numbering(name)
    return numbering.title.key, numbering.season, list(numbering.episodes)


def theirs(name: str) -> Reading:
    guess = guessit(f"{name}.mkv")
    title, episodes = read_title(str(guess.get("title", ""))).key, guess.get("episode", [])
    if date := guess.get("date"):
        return title, date.year, [100 * date.month + date.day]
    return title, guess.get("season"), episodes if isinstance(episodes, list) else [episodes]


def measure(label: str, read: Callable[[str], Reading]) -> None:
    wrong = {name: reading for name, *truth in NAMES if (reading := read(name)) != tuple(truth)}
    began = time.process_time()
    for name in TIMED:
        read(name)
    each = (time.process_time() - began) / len(TIMED)
    library = each * FILES_PER_EPISODE * 10_000
    print(f"{label}: {len(wrong)} of {len(NAMES)} names differ from the tests")
    print(f"  {each * 1000:.2f} ms a name, {library:.0f} s for 10,000 episodes")
    for name, reading in wrong.items():
        print(f"  {name}: {reading}")


if __name__ == "__main__":
    measure("facetracks", ours)
    measure("guessit", theirs)
