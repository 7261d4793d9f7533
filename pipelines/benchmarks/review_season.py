"""How long a correction and the report take for a 24-episode season, simulated from a finished run.

    python pipelines/benchmarks/review_season.py OUT [--keep FOLDER]

Each simulated episode is a stored one, repeated end to end up to about 850 tracks, with noise on its descriptors.
A correction is timed from its request to the page's whole new state, beside naming alone. Then that is repeated
after all tracks of the most seen person have been named at once.
"""

import argparse
import tempfile
import time
from dataclasses import fields, replace
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from facetracks.analysis.questions import questions
from facetracks.core.features import EpisodeFeatures
from facetracks.core.labels import face_label
from facetracks.evidence.table import HeardLines
from facetracks.naming.name_tracks import name_tracks
from facetracks.output.result_files import write_report
from facetracks.review.app import create_app
from facetracks.review.media import Clips
from facetracks.review.session import Session, track_ref
from facetracks.review.writer import Writer
from facetracks.store.record import RunRecord, speech_to_json
from facetracks.store.stages import Store

EPISODES, TRACKS, NOISE = 24, 850, 0.3


def repeated(features: EpisodeFeatures, times: int, generator: np.random.Generator) -> EpisodeFeatures:
    steps = dict.fromkeys(("frame_times", "shot_starts", "time", "view_time"), features.end)
    steps |= {
        "track": features.track_count,
        "view_track": features.track_count,
        "shot_threads": len(features.shot_starts),
    }
    names = {field.name for field in fields(features) if field.name.startswith("view_")}
    columns = {
        name: np.concatenate([getattr(features, name) + turn * steps.get(name, 0) for turn in range(times)])
        for name in names | set(steps) | {"box", "speaking", "lip_motion", "face_probability"}
    }
    descriptors = columns["view_descriptor"]
    spread = NOISE * descriptors.std(axis=1, keepdims=True)
    descriptors += (spread * generator.normal(size=descriptors.shape)).astype(descriptors.dtype)
    ids = np.arange(features.track_count * times).astype(str)
    return replace(features, track_ids=ids, duration=features.end * times, **columns)  # type: ignore[arg-type]


def simulate(source: Store, season: Store) -> None:
    run, generator, records = RunRecord.load(source), np.random.default_rng(0), []
    for number in range(EPISODES):
        record = run.episodes[number % len(run.episodes)]
        features, speech = record.video_info.features(source), record.speech(source)
        times = max(1, round(TRACKS / features.track_count))
        shifts = (features.end * turn for turn in range(times))
        lines = [replace(line, start=line.start + shift, end=line.end + shift) for shift in shifts for line in speech]
        season.save(f"footage-{number}", repeated(features, times, generator))
        season.save_json(f"script-{number}", speech_to_json(lines))
        video_info = replace(record.video_info, features_key=f"footage-{number}", digest=str(number))
        video_info = replace(video_info, duration=features.end * times)
        episode = replace(record.episode, name=f"Episode {number + 1:02}")
        record = replace(record, episode=episode, video_info=video_info, script_key=f"script-{number}")
        if record.voices_key:
            heard = source.required(source.load(record.voices_key, HeardLines))
            turns = [replace(heard, number=heard.number + turn * len(speech)) for turn in range(times)]
            season.save(f"voices-{number}", HeardLines.joined(turns))
            record = replace(record, voices_key=f"voices-{number}")
        records.append(record)
    replace(run, episodes=records).save(season)


def measure(out: Path) -> None:
    session = Session(out)
    writer = Writer(out, pause_seconds=3600)
    client = create_app(session, writer, Clips()).test_client()
    show = session.result().shows[0]
    refs = {row: track_ref(show.episode_of(row), track.index) for row, track in show.tracks.items()}

    def timed_answer(rows: list[int]) -> float:
        start = time.perf_counter()
        answer = client.post(
            "/api/name", json={"show": show.name, "tracks": [refs[row] for row in rows], "name": "Ada"}
        )
        assert answer.status_code == 200, answer.text
        return time.perf_counter() - start

    def timed_questions() -> list[float]:
        return [timed_answer([questions(session.show(show.name))[0].row]) for _ in range(5)]

    seconds = timed_questions()
    result, start = session.result(), time.perf_counter()
    with threadpool_limits(1):
        name_tracks(result.shows[0].evidence, result.settings.naming, people=result.shows[0].people)
    naming = time.perf_counter() - start
    print(f"{len(result.tracks):,} tracks; a correction takes {median(seconds):.2f} s (at most {max(seconds):.2f} s),")
    print(f"{median(seconds) / naming:.1f} times naming alone ({naming:.2f} s)")
    start = time.perf_counter()
    size = write_report(result, Store(out)).stat().st_size
    print(f"the report takes {time.perf_counter() - start:.1f} s to write, and is {size / 1e6:.1f} MB")
    lead = next(iter(show.screen_time()))
    rows = [row for row, track in show.tracks.items() if face_label(track) == lead]
    print(f"naming {len(rows):,} tracks at once takes {timed_answer(rows):.1f} s,")
    print(f"and a correction after that {median(timed_questions()):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--keep", type=Path, help="Make the season here, to look at it afterwards.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        simulate(Store(options.out), season := Store(options.keep or folder))
        measure(season.out)
