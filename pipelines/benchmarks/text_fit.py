"""Are texts that do not fit their video corrected or refused, and those that do left alone?

    python pipelines/benchmarks/text_fit.py DATA WORK

The spoiled inputs and all results are made in WORK. A video is watched once, however many cases use it.
"""

import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pysrt

import facetracks
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode, Speech
from facetracks.evidence.fit_scores import NEAR_STEPS, Lines, cue_tables
from facetracks.evidence.fit_signals import Signals
from facetracks.evidence.text_fit import fit_texts

Pair = tuple[EpisodeFeatures, list[Speech]]
CLIPS_OF_EACH_LENGTH = 3


def retimed(speech: Sequence[Speech], rate: float, offset: float) -> list[Speech]:
    return [replace(line, start=line.start * rate + offset, end=line.end * rate + offset) for line in speech]


def lines_within(speech: Sequence[Speech], start: float, end: float) -> list[Speech]:
    return retimed([line for line in speech if line.start >= start and line.end <= end], 1, -start)


def loosely_timed(speech: Sequence[Speech], random: np.random.Generator) -> list[Speech]:
    """People start cues a little early, and hold them to be read."""
    starts = np.array([line.start for line in speech]) + random.normal(-0.1, 0.2, len(speech))
    ends = np.array([line.end for line in speech]) + random.uniform(0, 1, len(speech))
    ends = np.maximum(np.minimum(ends, np.r_[starts[1:], np.inf] - 0.08), starts + 0.1)
    return [replace(line, start=start, end=end) for line, start, end in zip(speech, starts, ends, strict=True)]


def clip(features: EpisodeFeatures, start: float, end: float) -> EpisodeFeatures:
    """The fields that texts are compared with, as if only this part had been filmed."""
    rows, frames = ((times >= start) & (times < end) for times in (features.time, features.frame_times))
    tracks = np.unique(features.track[rows])
    views, heard = np.isin(features.view_track, tracks), slice(round(start * 100), round(end * 100))
    parts = {name: getattr(features, name)[rows] for name in ("box", "speaking", "lip_motion")}
    parts |= {name: getattr(features, name)[views] for name in ("view_descriptor", "view_quality", "view_turn")}
    parts |= {name: getattr(features, name)[heard] for name in ("sound_mfcc", "sound_voice")}
    return replace(
        features,
        **parts,
        duration=end - start,
        frame_times=features.frame_times[frames] - start,
        time=features.time[rows] - start,
        track=np.searchsorted(tracks, features.track[rows]),
        track_ids=features.track_ids[tracks],
        view_track=np.searchsorted(tracks, features.view_track[views]),
    )


def with_sound_of(features: EpisodeFeatures, other: EpisodeFeatures) -> EpisodeFeatures:
    rows = np.arange(len(features.sound_voice)) % len(other.sound_voice)
    return replace(features, sound_mfcc=other.sound_mfcc[rows], sound_voice=other.sound_voice[rows])


def remux(picture: Path, sound: Path | None, target: Path) -> None:
    with av.open(picture) as film, av.open(sound or picture) as heard, av.open(target, "w") as writing:
        sources = [(film, film.streams.video[0]), (heard, heard.streams.audio[0])][: 2 if sound else 1]
        copies = [writing.add_stream_from_template(stream) for _, stream in sources]
        for (container, stream), copy in zip(sources, copies, strict=True):
            for packet in container.demux(stream):
                if packet.dts is not None and packet.dts * packet.time_base * av.time_base < (film.duration or 0):
                    packet.stream = copy
                    writing.mux(packet)


def write_episode(folder: Path, name: str, video: Path, texts: Episode, **shift: float) -> None:
    assert texts.subtitles and texts.transcript
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy2(video, folder / f"{name}.mp4")
    shutil.copyfile(texts.transcript, folder / f"{name}.txt")
    cues = pysrt.open(texts.subtitles)
    cues.shift(**shift)
    cues.save(folder / f"{name}.srt")


def spoiled_folders(data: Path, work: Path) -> Iterator[tuple[str, str, Path]]:
    """Each case's show, its name and its folder."""
    first, second = facetracks.find_episodes(data / "drama").episodes
    (sitcom,) = facetracks.find_episodes(data / "sitcom").episodes
    dramas: dict[str, tuple[Episode, Episode, dict[str, float]]] = {
        "clean": (first, second, {}),
        "texts swapped": (second, first, {}),
        "both with the second's texts": (second, second, {}),
        "times x 1.25": (first, second, {"ratio": 1.25}),
        "from 10:00:00": (first, second, {"hours": 10}),
    }
    for case, (*texts, shift) in dramas.items():
        shutil.rmtree(folder := work / "drama", ignore_errors=True)
        for episode, text in zip((first, second), texts, strict=True):
            write_episode(folder, episode.name, episode.video, text, **shift)
        yield "drama", case, folder
    for case, sound in {
        "clean": sitcom.video,
        "4 s late, no sound": None,
        "4 s late, other sound": first.video,
    }.items():
        if case != "clean":
            remux(sitcom.video, sound, work / "remuxed.mp4")
        shutil.rmtree(folder := work / "sitcom", ignore_errors=True)
        video, seconds = (sitcom.video, 0) if case == "clean" else (work / "remuxed.mp4", 4)
        write_episode(folder, sitcom.name, video, sitcom, seconds=seconds)
        yield "sitcom", case, folder


def report_runs(data: Path, work: Path) -> list[Pair]:
    """Returns the episodes of the clean runs."""
    clean = []
    for show, case, folder in spoiled_folders(data, work):
        result = facetracks.identify(folder, work / f"{show}-out", models=data / "models")
        figures = facetracks.evaluate(result.out, [data / "truth"]).figures
        record = result.episodes[0].record
        print(
            f"{show}, {case}: {figures['track_accuracy']:.1f}% of tracks right, name precision "
            f"{figures['name_precision']:.1f}%, {len(result.problems)} problems;",
            *filter(None, [record.text_fit, record.time_correction, record.misfit]),
        )
        clean += [(episode.features(), episode.speech) for episode in result.episodes if case == "clean"]
    for episode in facetracks.identify(data / "scenes", work / "scenes-out", models=data / "models").episodes:
        print(f"{episode.name}: {episode.record.text_fit}", episode.record.time_correction)
        clean += [(episode.features(), episode.speech)] * (episode.record.text_fit == "in time")
    return clean


def report_clips(clean: list[Pair]) -> None:
    random = np.random.default_rng(0)
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (features, speech) in enumerate(clean):
        for seconds in (20, 35, 80):
            for start in random.uniform(0, 1, CLIPS_OF_EACH_LENGTH * (seconds < features.end)) * (
                features.end - seconds
            ):
                part, lines = clip(features, start, start + seconds), lines_within(speech, start, start + seconds)
                texts = {
                    "own lines": lines,
                    "own lines, loosely timed": loosely_timed(lines, random),
                    "own lines, 4 s late": retimed(lines, 1, 4),
                    "another video's lines": lines_within(clean[1 if number == 0 else 0][1], start, start + seconds),
                }
                for kind, text in texts.items():
                    verdicts[f"{kind}, {seconds} s"][fit_texts(part, text).verdict] += 1
    for kind, counts in sorted(verdicts.items()):
        print(f"{kind}:", ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))


def report_cues(clean: list[Pair]) -> None:
    scores = defaultdict(list)
    for features, speech in clean:
        for name, table, variance in cue_tables(Signals.of(features), Lines.of(speech), NEAR_STEPS, True):
            scores[name].append(table[:, NEAR_STEPS].sum() / variance.sum())
    print("Mean score of a line:", ", ".join(f"{name} {np.mean(values):.2f}" for name, values in scores.items()))


def main(data: Path, work: Path) -> None:
    clean = report_runs(data, work)
    report_clips(clean)
    report_cues(clean)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
