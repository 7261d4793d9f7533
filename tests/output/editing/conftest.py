"""A season whose episodes have the demo's shots and faces, frame for frame, at other rates and sizes."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest

import facetracks
from facetracks.store.record import RunRecord, speech_to_json
from facetracks.store.stages import Store

FILM, NTSC = Fraction(24_000, 1001), Fraction(30_000, 1001)
# Rate, size, colour matrix, start timecode, and the sound's codec, rate and layout.
EPISODES = {
    "film.mkv": (FILM, (128, 72), "ITU709", "01:00:00:00", ("ac3", 48_000, "5.1(side)")),
    "drop.mov": (NTSC, (96, 72), "ITU601", "01:00:50;00", ("aac", 44_100, "mono")),
    "non-drop.mov": (NTSC, (128, 72), "ITU601", "00:00:55:00", None),
    "broadcast.ts": (Fraction(25), (256, 144), "ITU709", "", ("mp2", 48_000, "stereo")),
}
BITS, GREEN = 12, (40, 190, 60)


def picture(code, width, height):
    """The top half spells `code` in stripes, and the bottom half is green."""
    pixels = np.empty((height, width, 3), np.uint8)
    pixels[:] = (255 * (code >> np.arange(width) * BITS // width & 1))[:, None]
    pixels[height // 2 :] = GREEN
    return pixels


def film(path, number, frames, rate, size, matrix, timecode, sound):
    """Frame n shows 1,000 times the episode's number plus n. A hum is twice as loud in every seventh frame."""
    with av.open(str(path), "w") as container:
        if timecode:
            container.metadata["timecode"] = timecode
        video = container.add_stream("libx264", rate, {"preset": "veryfast", "x264-params": "open-gop=1:keyint=19"})
        codec = video.codec_context
        (codec.width, codec.height), codec.colorspace = size, {"ITU709": 1, "ITU601": 6}[matrix]
        audio = sound and container.add_stream(sound[0], sound[1], layout=sound[2])
        packets = []
        for count in range(frames):
            frame = av.VideoFrame.from_ndarray(picture(1000 * number + count, *size))
            frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, threads=1)
            frame.pts, frame.time_base = count, 1 / rate
            packets += video.encode(frame)
        packets += video.encode()
        if audio:
            clock = np.arange(round(frames / rate * sound[1])) / sound[1]
            swell = 1 + np.sin(np.pi * clock * float(rate)) ** 2 * (np.floor(clock * float(rate)) % 7 == 3)
            wave = np.tile(np.float32(0.1 * swell * np.cos(2 * np.pi * 500 * clock)), (audio.codec_context.channels, 1))
            frame = av.AudioFrame.from_ndarray(wave, "fltp", sound[2])
            frame.sample_rate, frame.pts, frame.time_base = sound[1], 0, Fraction(1, sound[1])
            packets += [*audio.encode(frame), *audio.encode()]
        container.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    with av.open(str(path)) as container:
        return np.array([frame.time - container.start_time / av.time_base for frame in container.decode(video=0)])


@pytest.fixture(scope="session")
def season(demo_run, tmp_path_factory):
    """Read-only."""
    folder, demo = tmp_path_factory.mktemp("season"), Store(demo_run)
    run, store, records = RunRecord.load(demo), Store(folder / "out"), []
    store.folder.mkdir(parents=True)
    (record,) = run.episodes
    features, speech = record.video_info.features(demo), record.speech(demo)
    for number, (name, recipe) in enumerate(EPISODES.items()):
        times, fps = film(folder / name, number, len(features.frame_times), *recipe), float(recipe[0])
        moved = {
            column: times[np.searchsorted(features.frame_times, getattr(features, column))]
            for column in ("frame_times", "shot_starts", "time", "view_time")
        }
        store.save(f"footage-{number}", replace(features, fps=fps, **moved))
        pace = features.fps / fps
        lines = [replace(line, start=line.start * pace, end=line.end * pace) for line in speech]
        store.save_json(f"lines-{number}", speech_to_json(lines))
        info = replace(record.video_info, features_key=f"footage-{number}", digest=store.digest(folder / name))
        info = replace(info, fps=fps, width=recipe[1][0], height=recipe[1][1], duration=times[-1] + 1 / fps)
        episode = replace(record.episode, name=name.split(".")[0], video=folder / name)
        info = replace(info, sound_stream=recipe[-1] and 1)
        records.append(replace(record, episode=episode, video_info=info, script_key=f"lines-{number}", voices_key=""))
    replace(run, episodes=records).save(store)
    return facetracks.load(store.out)


@pytest.fixture(scope="session")
def shot_frames(season):
    """By a shot's number: the numbers of its frames, which are the same in every episode."""
    features = season.episodes[0].features()
    cuts = [*np.searchsorted(features.frame_times, features.shot_starts).tolist(), len(features.frame_times)]
    return {number: range(cuts[number - 1], cuts[number]) for number in range(1, len(cuts))}
