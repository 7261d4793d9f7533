"""Tiny videos of a drawn face that drifts to the right, in every shape that users' files have."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from av.stream import Disposition

from facetracks.demo.people import ADA, FACE_BOX, draw_expression, draw_head

BROADCAST = Path(__file__).parents[1] / "fixtures" / "broadcast"
SIZE = (320, 180)
_FACE_SCALE = 36
_SOUND_RATE = 48_000
_QUICKEST = {
    "libx264": {"preset": "veryfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=1"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "libsvtav1": {"preset": "11", "svtav1-params": "lp=1"},
}


def steady(fps=25, seconds=1.2):
    return [Fraction(frame) / Fraction(fps) for frame in range(round(seconds * fps))]


def _face_centre(time):
    return np.array([90 + 8 * float(time), 80])


def face_box(time, size=SIZE):
    """In pixels of a picture displayed at `size`."""
    box = FACE_BOX * _FACE_SCALE + (*_face_centre(time), 0, 0)
    return box * np.tile(np.divide(size, SIZE), 2)


@cache
def _head(person):
    return draw_expression(draw_head(person, _FACE_SCALE), person, 0, 0, False)


def scene(time, person=ADA):
    """RGB. The lamp in the bottom right corner is brighter in each of five frames in turn, and so tells them apart."""
    head = _head(person)
    corner = _face_centre(time) + head.corner * _FACE_SCALE
    laid = cv2.warpAffine(head.pixels, np.column_stack([np.eye(2), corner]), SIZE)
    pixels = (laid[..., :3] + (1 - laid[..., 3:] / 255) * np.float32([90, 130, 150])).astype(np.uint8)
    pixels[-24:, -24:] = lamp(time)
    return pixels


def lamp(time):
    return 40 + 40 * (round(time * 25) % 5)


@dataclass
class SoundTrack:
    codec: str = "aac"
    layout: str = "mono"
    language: str = ""
    start: float = 0
    seconds: float = 1.2


@dataclass
class Recipe:
    codec: str = "libx264"
    fps: Fraction | int = 25
    times: list = field(default_factory=steady)  # On the player's clock.
    origin: int = 0  # Added to every timestamp.
    shown: tuple = SIZE
    stored: tuple | None = None  # Before rotation; a shape other than the shown one sets the pixel aspect.
    rotation: int = 0
    pixel_format: str = "yuv420p"
    options: dict = field(default_factory=dict)
    container_options: dict = field(default_factory=dict)
    interlaced: bool = False
    hdr: bool = False
    last_frame_seconds: float | None = None
    cover: str = ""  # "attached", or "track" for one that is not marked as a cover.
    sounds: tuple = ()
    picture: object = scene


def write_video(path, recipe):
    with av.open(path, "w", container_options=recipe.container_options) as container:
        cover = _add_cover(container, recipe.cover) if recipe.cover else None
        video = _add_video(container, recipe)
        sounds = [(_add_sound(container, track), track) for track in recipe.sounds]
        packets = []
        if cover:
            still = av.VideoFrame.from_ndarray(np.full((400, 400, 3), 200, np.uint8)).reformat(format="yuvj420p")
            still.pts = 0
            packets += [*cover.encode(still), *cover.encode()]
        film = [packet for time in recipe.times for packet in video.encode(_frame(time, video, recipe))]
        film += video.encode()
        if recipe.last_frame_seconds:
            film[-1].duration = round(recipe.last_frame_seconds / film[-1].time_base)
        packets += film
        for stream, track in sounds:
            packets += _sound_packets(stream, track, recipe.origin)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _add_video(container, recipe):
    width, height = recipe.stored or recipe.shown
    options = {"g": "12", "threads": "1"} | _QUICKEST.get(recipe.codec, {"b": "3M"}) | recipe.options
    if recipe.interlaced:
        options |= {"flags": "+ildct+ilme", "field_order": "tt"}
    if recipe.hdr:
        options |= {"color_trc": "smpte2084", "color_primaries": "bt2020", "colorspace": "bt2020nc"}
    stream = container.add_stream(recipe.codec, recipe.fps, options, pix_fmt=recipe.pixel_format)
    codec = stream.codec_context
    codec.width, codec.height = (height, width) if recipe.rotation % 180 else (width, height)
    codec.sample_aspect_ratio = Fraction(recipe.shown[0] * height, recipe.shown[1] * width)
    if recipe.rotation:
        stream.set_display_rotation(recipe.rotation)
    return stream


def _frame(time, stream, recipe):
    pixels = recipe.picture(time)
    if recipe.interlaced:
        pixels[1::2] = recipe.picture(time + Fraction(1, 2) / recipe.fps - Fraction(1, 1000))[1::2]
    if recipe.hdr:
        pixels = _PQ[pixels]
    pixels = np.ascontiguousarray(np.rot90(pixels, -recipe.rotation // 90))
    frame = av.VideoFrame.from_ndarray(pixels).reformat(
        stream.codec_context.width, stream.codec_context.height, recipe.pixel_format, threads=1
    )
    frame.time_base = 1 / Fraction(recipe.fps)
    frame.pts = round((time + recipe.origin) / frame.time_base)
    if not recipe.interlaced:
        return frame
    graph = av.filter.Graph()
    graph.link_nodes(graph.add_buffer(template=frame), graph.add("setfield", "tff"), graph.add("buffersink"))
    graph.push(frame)
    return graph.pull()


def _pq_curve():
    """SMPTE ST 2084, with white at 100 nits."""
    light = ((np.arange(256) / 255) ** 2.4 / 100) ** 0.1593
    return np.rint(255 * ((0.8359 + 18.8516 * light) / (1 + 18.6875 * light)) ** 78.8438).astype(np.uint8)


_PQ = _pq_curve()


def _add_cover(container, kind):
    stream = container.add_stream("mjpeg", 25, width=400, height=400, pix_fmt="yuvj420p")
    if kind == "attached":
        stream.disposition = Disposition.attached_pic
    return stream


def _add_sound(container, track):
    stream = container.add_stream(track.codec, _SOUND_RATE, layout=track.layout)
    if track.language:
        stream.metadata["language"] = track.language
    return stream


def _sound_packets(stream, track, origin):
    tone = np.sin(np.arange(round(track.seconds * _SOUND_RATE), dtype=np.float32) / 20) / 4
    frame = av.AudioFrame.from_ndarray(
        np.tile(tone, (stream.codec_context.layout.nb_channels, 1)), "fltp", track.layout
    )
    frame.sample_rate, frame.time_base = _SOUND_RATE, Fraction(1, _SOUND_RATE)
    frame.pts = round((origin + track.start) * _SOUND_RATE)
    return [*stream.encode(frame), *stream.encode()]
