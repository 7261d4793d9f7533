"""Write the demo as an ordinary episode folder: video, subtitles, transcript, and the truth to score it by."""

from pathlib import Path

import numpy as np
import pysrt

from facetracks.demo.filming import Studio, encode
from facetracks.demo.story import FPS, Shot, StoryLine, stage
from facetracks.demo.voices import speak
from facetracks.files.atomic import replacing, write_text
from facetracks.files.tables import table_text

NAME = "Harbour Cafe S01E01"
VIDEO, SUBTITLES, TRANSCRIPT, TRUTH = (f"{NAME}{suffix}" for suffix in (".mp4", ".srt", ".txt", ".truth.csv"))
_TRUTH_EVERY_FRAMES = 5


def draw_episode(folder: Path, seed: int = 0) -> None:
    """The seed varies timing and movement. A file that is already there is left alone."""
    rng = np.random.default_rng(seed)
    shots, lines = stage(rng)
    studio = Studio(shots, lines, rng)
    texts = {
        SUBTITLES: _subtitles(lines),
        TRANSCRIPT: "".join(f"{line.speaker.name}: {line.text}\n" for line in lines),
        TRUTH: _truth(shots, studio),
    }
    for name, text in texts.items():
        if not (folder / name).exists():
            write_text(folder / name, text)
    if not (folder / VIDEO).exists():
        with replacing(folder / VIDEO) as partial:
            encode(partial, studio.frames(), speak(lines, shots[-1].end, rng))


def _subtitles(lines: list[StoryLine]) -> str:
    cues = (
        pysrt.SubRipItem(number, round(line.start * 1000), round(line.end * 1000), line.text)
        for number, line in enumerate(lines, 1)
    )
    return "\n".join(map(str, cues))


def _truth(shots: list[Shot], studio: Studio) -> str:
    tracks = [(shot, mark) for shot in shots for mark in shot.set_up.marks]
    rows = [
        (f"{frame / FPS:.3f}", track, *studio.box(shot, mark, frame / FPS).round(1).tolist(), mark.person.name)
        for track, (shot, mark) in enumerate(tracks)
        for frame in range(round(shot.start * FPS) + 2, round(shot.end * FPS), _TRUTH_EVERY_FRAMES)
    ]
    return table_text(("time", "track", "x", "y", "w", "h", "name"), rows)
