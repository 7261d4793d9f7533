"""EIA-608 captions are read at the times when a television shows them."""

from fractions import Fraction

import av
import numpy as np
import pytest

from facetracks.core.errors import InputError
from facetracks.files.containers import open_container
from facetracks.text import read_subtitles
from facetracks.text.embedded import subtitle_streams
from tests.videos import BROADCAST

ASKED = ["ADA: WHO LEFT THE LANTERN?", "BEN: IT WAS OUT.", "ADA: THEN WHO CAME BACK?"]
LOAD, ROLL_UP, PAINT, TEXT_SERVICE = "\x14\x20\x14\x2e", "\x14\x26", "\x14\x29", "\x14\x2a"
SHOW, ERASE, RETURN, BACKSPACE = "\x14\x2f", "\x14\x2c", "\x14\x2d", "\x14\x21"
TOP_ROW, UPPER_ROW, LAST_ROW, ITALICS, E_ACUTE = "\x11\x50", "\x14\x50", "\x14\x70", "\x11\x2e", "\x12\x21"
FPS, SECONDS = 30, 7


def pairs_of(text):
    """With odd parity, and each command sent twice, as broadcasters do."""
    pairs = []
    while text:
        size = 1 if text[0] >= " " and text[1:2] < " " else 2
        pair = bytes(code | 0x80 * (code.bit_count() % 2 == 0) for code in text[:size].ljust(2, "\0").encode())
        pairs += [pair] * (2 if text[0] < " " else 1)
        text = text[size:]
    return pairs


def on_frames(script):
    frames = [b"\x80\x80"] * (FPS * SECONDS)
    for time, text in script.items():
        pairs = pairs_of(text)
        frames[round(time * FPS) : round(time * FPS) + len(pairs)] = pairs
    return frames


def carrying(packet, codec, first, second, dvd):
    """The packet's bytes, with the captions of its frame put in before the picture."""
    frame, content = round(packet.pts * packet.time_base * FPS), bytes(packet)
    if dvd:
        blocks = b"".join(b"\xff" + one + b"\xfe" + second[0] for one in first[frame : frame + 15])
        place = content.index(b"\x00\x00\x01\x00")
        return content[:place] + (b"\x00\x00\x01\xb2CC\x01\xf8\x9e" + blocks) * packet.is_keyframe + content[place:]
    data = b"GA94\x03\x43\xff\xfc" + first[frame] + b"\xfd" + second[frame] + b"\xfe\x41\x42\xff"
    if codec == "libx264":
        return b"\x00\x00\x00\x01\x06\x04" + bytes([3 + len(data)]) + b"\xb5\x00\x31" + data + b"\x80" + content
    place = content.index(b"\x00\x00\x01\x01")
    return content[:place] + b"\x00\x00\x01\xb2" + data + content[place:]


def captioned(path, script, second_field=None, codec="libx264", dvd=False):
    first, second = on_frames(script), on_frames(second_field or {})
    with av.open(path, "w") as container:
        options = {"g": "15", "bf": "0" if dvd else "2", "threads": "1"} | (
            {"x264-params": "b-adapt=0"} if "264" in codec else {}
        )
        stream = container.add_stream(codec, FPS, options, width=32, height=32)
        frames = [av.VideoFrame.from_ndarray(np.zeros((48, 32), np.uint8), "yuv420p") for _ in first]
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number, Fraction(1, FPS)
        for packet in [packet for frame in (*frames, None) for packet in stream.encode(frame)]:
            copy = av.Packet(carrying(packet, codec, first, second, dvd))
            copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
            copy.pts, copy.dts, copy.duration = packet.pts, packet.dts, 1
            container.mux(copy)
    return path


def assert_cues(path, expected):
    cues = read_subtitles(path).cues
    assert [cue.text for cue in cues] == [text for _, _, text in expected]
    assert [(cue.start, cue.end) for cue in cues] == [pytest.approx(cue[:2], abs=0.05) for cue in expected]


POP_ON = {
    0: f"{LOAD}{UPPER_ROW}WHO LEFT{LAST_ROW}THE LANTERN?",
    1: f"{SHOW}{LOAD}{LAST_ROW}NO.",
    2: f"{SHOW}{LOAD}{LAST_ROW}NO.",
    3: SHOW,
    4: f"{ERASE}{LOAD}{LAST_ROW}A{ITALICS}CAFE{E_ACUTE}.",
    5: SHOW,
    6: ERASE,
}
POPPED = [(1, 2, "WHO LEFT\nTHE LANTERN?"), (2, 3, "NO."), (3, 4, "NO."), (5, 6, "A CAFÉ.")]


def test_a_caption_track_is_at_its_own_times():
    assert_cues(BROADCAST / "caption-track.mov", list(zip((0, 2, 3.33), (2, 3.33, 4.83), ASKED, strict=True)))


def test_captions_in_the_picture_are_found():
    assert_cues(
        BROADCAST / "captions-in-picture.ts", list(zip((0.63, 2.47, 3.93), (2.47, 3.93, 4.83), ASKED, strict=True))
    )


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("h264.ts", {}),
        ("h264.mp4", {}),
        ("h264.mkv", {}),
        ("mpeg2.ts", {"codec": "mpeg2video"}),
        ("mpeg2.mpg", {"codec": "mpeg2video"}),
        ("dvd.vob", {"codec": "mpeg2video", "dvd": True}),
    ],
)
def test_pop_on_captions(tmp_path, name, how):
    assert_cues(path := captioned(tmp_path / name, POP_ON, **how), POPPED)
    with open_container(path) as container:
        assert [stream.type for stream in subtitle_streams(container)] == ["video"]


def test_any_video_suffix_will_do(tmp_path):
    assert_cues(captioned(tmp_path / "a.ts", POP_ON).rename(tmp_path / "a.REC"), POPPED)


def test_roll_up_captions_give_each_line_once(tmp_path):
    lines = ["WHO LEFT IT?", "NOT I.", "NOT I.", f"SOMEBODX{BACKSPACE}Y DID.", "LOOK."]
    script = {1 + k: f"{ROLL_UP}{RETURN}{LAST_ROW}{line}" for k, line in enumerate(lines)} | {6.2: ERASE}
    said = ["WHO LEFT IT?", "NOT I.", "NOT I.", "SOMEBODY DID.", "LOOK."]
    cues = read_subtitles(captioned(tmp_path / "a.ts", script)).cues
    assert [cue.text for cue in cues] == said
    assert [cue.start for cue in cues] == pytest.approx([1.2, 2.2, 3.2, 4.2, 5.2], abs=0.02)
    assert all(0.75 < cue.end - cue.start < 1.05 for cue in cues)


def test_paint_on_captions_give_each_line_once(tmp_path):
    script = {1: f"{PAINT}{LAST_ROW}WHO LEFT IT?", 2: f"{TOP_ROW}NOT I.", 3: ERASE, 4: f"{LAST_ROW}LOOK.", 5: ERASE}
    expected = [(1.13, 2.07, "WHO LEFT IT?"), (2.07, 3, "NOT I."), (4.07, 5, "LOOK.")]
    assert_cues(captioned(tmp_path / "a.ts", script), expected)


def test_other_channels_and_services_are_kept_out_and_told(tmp_path):
    others = {1.5: "\x1c\x20\x1c\x70OTRO\x1c\x2f", 6.2: f"{TEXT_SERVICE}NEWS"}
    spanish = {0: "\x01\x03TITLE!\x0f\x1d", 1: "\x15\x20\x14\x70HOLA\x15\x2f"}
    assert_cues(path := captioned(tmp_path / "a.ts", POP_ON | others, spanish), POPPED)
    assert read_subtitles(path).warnings == [f"{path}: read the captions of CC1, and not of CC2 or CC3"]
    assert [cue.text for cue in read_subtitles(captioned(tmp_path / "b.ts", {}, spanish)).cues] == ["HOLA"]


def test_captions_run_on_where_the_clock_restarts(tmp_path):
    path = captioned(tmp_path / "a.ts", POP_ON)
    path.write_bytes(path.read_bytes() * 2)
    assert_cues(path, POPPED + [(start + SECONDS, end + SECONDS, text) for start, end, text in POPPED])


def test_empty_room_for_captions_is_no_subtitle_stream(tmp_path):
    with open_container(path := captioned(tmp_path / "a.ts", {1: ERASE})) as container:
        assert subtitle_streams(container) == []
    with pytest.raises(InputError, match="has no full subtitle stream or closed captions"):
        read_subtitles(path)


@pytest.mark.parametrize("kind", ["AVI", "ASF", "H264"])
def test_captions_that_cannot_be_put_in_order_are_refused(tmp_path, kind):
    with open_container(path := captioned(tmp_path / f"a.{kind}", POP_ON)) as container:
        assert subtitle_streams(container) == []
    with pytest.raises(InputError, match=f"cannot be put in order: this {kind} file"):
        read_subtitles(path)


def test_an_scc_file_keeps_its_timecode(saved):
    rows = [f"01:00:0{time};00\t{b''.join(pairs_of(text)).hex(' ', 2)}" for time, text in POP_ON.items()]
    path = saved("a.scc", "\n\n".join(["Scenarist_SCC V1.0", *rows, ""]))
    assert_cues(path, [(start + 3600, end + 3600, text) for start, end, text in POPPED])
