"""How often spoiled subtitles are brought back onto the sound, and good ones left alone.

Usage: python pipelines/benchmarks/sound_timing.py DATA
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pysrt

from facetracks.sound import ROWS_PER_SECOND, Sound, find_time_correction, hear
from facetracks.sound.correction import FILM_RATES

TOLERANCE_SECONDS = 0.15
Case = tuple[str, np.ndarray, np.ndarray, Sound]  # Its kind, the spans as given and as they should be, the sound.


def excerpt(sound: Sound, start: float, seconds: float) -> Sound:
    rows = slice(round(start * ROWS_PER_SECOND), round((start + seconds) * ROWS_PER_SECOND))
    return Sound(sound.mfcc[rows], sound.voice[rows], rows.start / ROWS_PER_SECOND)


def cases(spans: np.ndarray, sound: Sound, random: np.random.Generator) -> Iterator[Case]:
    yield "in time", spans, spans, sound
    for shift in (-300, -20, -4, -0.6, 0.5, 1, 4, 75):
        yield "shifted", spans + shift, spans, sound
    for rate in FILM_RATES:
        if abs(rate - 1) > 0.01:
            yield "25 fps against film", spans / rate + random.choice([0, 3, -11]), spans, sound
    for jump in (-8, -2, 1, 3, 30, 180):
        after = np.arange(len(spans))[:, None] > random.uniform(0.3, 0.7) * len(spans)
        if jump > 0:
            yield "one break", spans + after * jump, spans, sound
        else:  # The video has something that the subtitles' source lacked.
            kept = ~after[:, 0] | (spans[:, 0] + jump > spans[~after[:, 0], 1].max())
            yield "one break", (spans + after * jump)[kept], spans[kept], sound
    for rate in (1, 25 / 24, 24 / 25):
        acts = np.arange(len(spans))[:, None] * 3 // len(spans)
        yield "two breaks and a frame rate", (spans + acts * random.uniform(2, 60)) / rate, spans, sound
    for _ in range(6):
        # People start cues a little early and hold them to be read.
        loose = spans + np.c_[random.normal(-0.1, 0.12, len(spans)), random.uniform(0, 1, len(spans))]
        loose[:-1, 1] = np.minimum(loose[:-1, 1], loose[1:, 0] - 0.08)
        yield "loosely timed, in time", loose, loose, sound
        yield "loosely timed, shifted", loose + random.uniform(1, 30), spans, sound
        backwards = Sound(np.roll(sound.mfcc[::-1], random.integers(len(sound.mfcc)), axis=0), sound.voice)
        yield "unrelated sound", spans, spans, backwards
    for seconds in (10, 30, 60, 120):
        for start in random.uniform(0, sound.end - seconds, 6):
            part = excerpt(sound, start, seconds)
            yield f"{seconds} s of sound, in time", spans, spans, part
            yield f"{seconds} s of sound, 4 s late", spans + 4, spans, part


def main(data: Path) -> None:
    random = np.random.default_rng(0)
    results = defaultdict(list)
    heard = []
    for video in sorted([*data.glob("drama/*.mp4"), *data.glob("sitcom/*.mp4")]):
        cues = pysrt.open(next(video.parent.glob(f"{video.stem}*.srt")))
        spans = np.array([(cue.start.ordinal, cue.end.ordinal) for cue in cues]) / 1000
        sound = hear(video)
        assert sound
        heard.append((spans, sound))
        for kind, given, true, part in cases(spans, sound, random):
            correction = find_time_correction(given.tolist(), part)
            inside = (true[:, 1] > part.start) & (true[:, 0] < part.end)
            errors = np.abs([correction.apply(start) for start in given[:, 0]] - true[:, 0])[inside]
            results[kind].append((bool(correction), np.mean(errors < TOLERANCE_SECONDS), np.median(errors)))
    print(f"{'case':30} runs  corrected  cues within {TOLERANCE_SECONDS} s  median error")
    for kind, rows in results.items():
        corrected, close, error = np.array(rows).T
        print(f"{kind:30} {len(rows):4} {corrected.sum():10.0f} {close.mean():19.1%} {np.median(error):11.2f} s")

    parts = heard * 8
    starts = np.cumsum([0] + [sound.end for _, sound in parts])
    spans = np.concatenate([spans + start for (spans, _), start in zip(parts, starts, strict=False)])
    film = Sound(np.concatenate([sound.mfcc for _, sound in parts]), np.concatenate([s.voice for _, s in parts]))
    began = time.process_time()
    correction = find_time_correction((spans * 24 / 25 + 7).tolist(), film)
    print(
        f"{film.end / 60:.0f} minutes, {len(spans)} cues: {time.process_time() - began:.2f} s,", correction.describe()
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
