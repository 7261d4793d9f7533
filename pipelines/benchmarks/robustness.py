"""Does naming survive subtitles out of time and awkward encodings?

    python pipelines/benchmarks/robustness.py VIDEO TRUTH WORK [VARIANT...] [--models DIR]

VIDEO has an SRT file and a transcript beside it. Each variant of it is made in WORK, once, and run alone.
"""

import argparse
import shutil
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import av.filter
import pysrt

import facetracks
from facetracks.files.atomic import replacing

_QUICK_H264 = {"preset": "ultrafast", "crf": "20"}
_FRAME_RATE_SECONDS = 5  # The variable frame rate changes this often.


def reencode(
    source: Path, target: Path, codec: str, options: dict[str, str], filters: list[tuple[str, str]], rotation: int = 0
) -> None:
    """The picture through FFmpeg filters and an encoder, with the sound copied. It displays as it did."""
    with av.open(source) as reading, av.open(target, "w") as writing:
        film, sound = reading.streams.video[0], reading.streams.audio[0]
        graph = av.filter.Graph()
        graph.threads = 1
        steps = [graph.add(name, arguments) for name, arguments in filters]
        graph.link_nodes(graph.add_buffer(template=film), *steps, graph.add("buffersink"))
        graph.configure()
        video = writing.add_stream(codec, film.guessed_rate, options | {"threads": "1"})
        assert isinstance(video, av.VideoStream)
        copied = writing.add_stream_from_template(sound)
        shape = Fraction(film.height, film.width) if rotation % 180 else Fraction(film.width, film.height)
        if rotation:
            video.set_display_rotation(rotation)
        waiting: list[av.Packet] = []  # Sound from before the first frame, which sets the picture's size.
        for packet in reading.demux(film, sound):
            if packet.stream is sound:
                if packet.dts is not None:
                    packet.stream = copied
                    waiting.append(packet)
                continue
            for frame in film.decode(packet):
                for changed in _filtered(graph, frame):
                    if not video.codec_context.is_open:
                        video.codec_context.width, video.codec_context.height = changed.width, changed.height
                        video.codec_context.sample_aspect_ratio = shape * changed.height / changed.width
                    changed.pict_type = av.video.frame.PictureType.NONE
                    writing.mux([*video.encode(changed), *waiting])
                    waiting.clear()
        writing.mux([*video.encode(), *waiting])


def _filtered(graph: av.filter.Graph, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
    graph.vpush(frame)
    try:
        while True:
            yield graph.vpull()
    except av.BlockingIOError:
        return


# Each frame's fields come from two neighbouring frames, so that whatever moves is combed.
_COMB = [
    ("scale", "trunc(iw*3/8)*2:ih:flags=fast_bilinear"),
    ("setfield", "bff"),
    ("separatefields", ""),
    ("trim", "start_frame=1"),
    ("weave", "top"),
]
_THINNING = f"not(mod(n,1+mod(floor(t/{_FRAME_RATE_SECONDS}),2)))"
VIDEOS: dict[str, Callable[[Path, Path], None]] = {
    "mpeg-2": partial(reencode, codec="mpeg2video", options={"b": "5M", "flags": "+ildct+ilme"}, filters=_COMB),
    "variable-rate": partial(reencode, codec="libx264", options=_QUICK_H264, filters=[("select", f"'{_THINNING}'")]),
    "rotated": partial(reencode, codec="libx264", options=_QUICK_H264, filters=[("transpose", "clock")], rotation=90),
}
SUBTITLES: dict[str, dict[str, float]] = {"clean": {}, "late": {"seconds": 4}, "25-fps": {"ratio": 24000 / 1001 / 25}}


def make_variant(name: str, episode: facetracks.Episode, folder: Path) -> Path:
    assert episode.subtitles and episode.transcript, "the video needs subtitles and a transcript"
    folder.mkdir(parents=True, exist_ok=True)
    video = folder / episode.video.with_suffix(".mkv" if name == "mpeg-2" else episode.video.suffix).name
    if not video.exists():
        with replacing(video) as partial_path:
            VIDEOS.get(name, shutil.copyfile)(episode.video, partial_path)
    cues = pysrt.open(episode.subtitles)
    cues.shift(**SUBTITLES.get(name, {}))
    cues.save(folder / episode.subtitles.name)
    shutil.copyfile(episode.transcript, folder / episode.transcript.name)
    return video


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("video", "truth", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help=", ".join([*SUBTITLES, *VIDEOS]))
    parser.add_argument("--models", type=Path)
    options = parser.parse_args()
    if strange := set(options.variants) - {*SUBTITLES, *VIDEOS}:
        parser.error(f"no variant is called {strange.pop()}")
    (episode,) = facetracks.find_episodes(options.video).episodes
    accuracies: dict[str, float] = {}
    print(f"{'variant':14} track_accuracy  change  size       notes")
    for name in dict.fromkeys(["clean", *(options.variants or [*SUBTITLES, *VIDEOS])]):
        video = make_variant(name, episode, options.work / name)
        out = options.work / "out" / (name if name in VIDEOS else "clean")  # The same video is watched only once.
        result = facetracks.identify(video, out, models=options.models)
        accuracies[name] = facetracks.evaluate(out, [options.truth]).figures["track_accuracy"]
        record = result.episodes[0].record
        size = f"{record.video_info.width}x{record.video_info.height}"
        notes = "; ".join(filter(None, [record.text_fit, record.time_correction, *map(str, result.problems)]))
        print(f"{name:14} {accuracies[name]:14.1f}  {accuracies[name] - accuracies['clean']:+6.1f}  {size:10} {notes}")


if __name__ == "__main__":
    main()
