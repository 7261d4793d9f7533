import csv
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError
from facetracks.core.nouns import Cue
from facetracks.text import align, read_subtitles, read_transcript
from tests.videos import BROADCAST

TWO_CUES = [Cue(1.0, 2.5, "Fish & chips,\nplease."), Cue(4.0, 5.0, "42")]
ASS_HEAD = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]
Style: not, a, style

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""
TTML = '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter" {}><body>{}</body></tt>'
FISH = "Fish &amp;\n  <span>chips,</span><br/>please."
FORMATS = {
    "tidy.srt": "1\n00:00:01,000 --> 00:00:02,500\nFish & chips,\nplease.\n\n2\n00:00:04,000 --> 00:00:05,000\n42\n",
    "untidy.srt": "0:00:01 --> 0:00:02.5 X1:4\n{\\an8}<i>Fish &amp; chips,\n\nplease.</i>\n2\n0:0:4,0-->0:0:5,0\n42",
    "reversed.srt": "2\r00:00:04,000 --> 00:00:05,000\r42\r\r1\r00:00:01,000 --> 00:00:02,500\rFish & chips,\rplease.",
    "doubled.srt": "1|0:00:01 --> 0:00:02,5|Fish & chips,|please.||2|0:00:04 --> 0:00:05|42".replace("|", "\r\r\n"),
    "notes.vtt": "WEBVTT\n\nSTYLE\n::cue {}\n\nfirst\n00:01.000 --> 00:02.500 line:0\nFish <00:01.500>&amp; chips,\n"
    "<c.red>please.</c>\n\nNOTE not\nsaid\n\nsecond one\n00:04.000 --> 00:05.000\n42\n\nNOTE the end",
    "styled.ass": ASS_HEAD + "Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}Fish & chips,\\Nplease.\n"
    "Comment: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,not said\nDialogue: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,42\n",
    "frames.sub": "{1}{1}10\n{10}{25}{y:i}Fish & chips,|please.\n{40}{50}42\n",
    "tidy.smi": "<SAMI><HEAD><STYLE><!-- P {} --></STYLE></HEAD><BODY>\n<SYNC Start=1000><P Class=ENCC>Fish &amp;\n"
    "chips,<BR>please.\n<SYNC Start=2500><P Class=ENCC>&nbsp;\n<SYNC Start=4000><P Class=ENCC>42\n"
    "<SYNC Start=5000><P Class=ENCC>&nbsp;</BODY></SAMI>",
    "untidy.smi": '<sync start="4000" end=5000><p class=en>42</p></sync><!-- <sync start=1>not said -->'
    "<Sync Start = 1000ms><P class='EN'><i>Fish & chips,</i><br>please.<sync start=2500>&nbsp",
    "clock.ttml": TTML.format(
        "", f'<div><p begin="00:00:01.000" end="00:00:02.5">{FISH}</p><p begin="4s" dur="1000ms">42</p></div>'
    ),
    "ticks.dfxp": TTML.format(
        'ttp:tickRate="100"',
        f'<div begin="100t"><p dur="150t">{FISH}</p><div begin="3s" dur="1s"><p>42</p></div></div>',
    ),
    "frames.itt": TTML.format(
        'ttp:frameRate="50"',
        f'<div><p begin="00:00:01:00" end="00:00:02:25">{FISH}</p><p><span begin="200f" end="250f">42</span></p></div>',
    ).replace("ns/ttml", "2006/10/ttaf1"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_cues(saved, name):
    subtitles = read_subtitles(saved(name, FORMATS[name]), fps=25)
    assert (subtitles.cues, subtitles.warnings) == (TWO_CUES, [])


def test_frames_take_the_given_rate_or_film_rate(saved):
    path = saved("rateless.sub", "{2400}{2500}Hello\n{x}{2600}Broken\n")
    assert read_subtitles(path, fps=25).cues[0].start == 96
    assumed = read_subtitles(path)
    assert assumed.cues[0].start == 100.1
    assert ["1 cue" in assumed.warnings[0], "23.976" in assumed.warnings[1]] == [True, True]


def test_no_cue_is_dropped_silently(saved):
    blocks = [
        "0:00:01 --> 0:00:02\nKept",
        "No times",
        "0:00:0x --> 0:00:04\nBad",
        "0:00:05 --> 0:00:06",
        "0:00:09 --> 0:00:08\nBack",
    ]
    subtitles = read_subtitles(saved("holes.srt", "".join(f"{n}\n{block}\n\n" for n, block in enumerate(blocks, 1))))
    assert subtitles.cues == [Cue(1, 2, "Kept"), Cue(9, 9, "Back")]
    broken, empty, backwards = subtitles.warnings
    assert "2 cues with missing or broken times, the first at line 5" in broken
    assert "1 cue with no text" in empty
    assert "1 cue with an end before" in backwards


def test_korean_sami_is_aligned():
    speech = align(read_subtitles(BROADCAST / "korean.smi"), read_transcript(BROADCAST / "korean.txt")).speech
    assert [(line.start, line.end) for line in speech] == [(start, start + 2.5) for start in range(0, 18, 3)]
    assert [line.speaker for line in speech] == ["민수", "지영"] * 3


def test_each_language_of_a_sami_file_has_its_own_times(saved):
    english = "<SYNC Start=0><P Class=EN ID=Source>Ada:<P Class=EN>Who?<SYNC Start=2000><P Class=EN>&nbsp;"
    french = "<SYNC Start=500><P Class=FR>Qui ?<SYNC Start=soon><P Class=FR>Toi.<SYNC Start=3000><P Class=FR>&nbsp;"
    subtitles = read_subtitles(saved("two.smi", f"<SAMI>{english}{french}"))
    assert subtitles.cues == [Cue(0, 2, "Who?", "Ada"), Cue(0.5, 3, "Qui ?")]
    assert "left out 1 cue with missing or broken times" in subtitles.warnings[0]


def test_ttml_gives_its_agents_and_counts_a_timecodes_frames(saved):
    rates = 'ttp:timeBase="smpte" ttp:frameRate="24" ttp:frameRateMultiplier="1000 1001"'
    agent = '<metadata><agent xml:id="a"><name>Ada</name></agent></metadata>'
    cues = '<div><p agent="a" begin="10:16:40:00" end="10:16:41:12">1 &lt;b&gt; 2</p><p begin="soon">Lost</p></div>'
    subtitles = read_subtitles(saved("agents.ttml", TTML.format(rates, agent + cues)))
    assert subtitles.cues == [Cue(37001, pytest.approx(37002.5, abs=0.003), "1 <b> 2", "Ada")]
    assert "left out 1 cue" in subtitles.warnings[0]


def test_a_file_of_subtitle_streams_counts_from_zero(saved, tmp_path):
    with av.open(tmp_path / "a.mks", "w", "matroska") as target, av.open(saved("a.srt", FORMATS["tidy.srt"])) as source:
        stream = target.add_stream_from_template(source.streams[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            target.mux(packet)
    assert read_subtitles(tmp_path / "a.mks").cues == TWO_CUES


def test_voices_share_their_cue(saved):
    path = saved("voices.vtt", "WEBVTT\n\n00:00.000 --> 00:02.000\n- <v.loud Ada Reed>Who?</v>\n- <v Ben>You.\n")
    assert read_subtitles(path).cues == [Cue(0, 1, "Who?", "Ada Reed"), Cue(1, 2, "You.", "Ben")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.srt", "", "is empty"),
        ("prose.srt", "Ada: Hello.", "no timed cues"),
        ("silent.vtt", "WEBVTT\n", "no subtitle with both"),
        ("dvd.sub", b"\x00\x00\x01\xba" + bytes(50), "bitmap"),
        ("bluray.sup", b"PG" + bytes(50), "bitmap"),
        ("cut.ass", ASS_HEAD + "Dialogue: 0,soon,later,Default,,0,0,0,,Hi", "damaged"),
        pytest.param("long.srt", "0:00:01 --> 0:00:02\n" + "a " * 6000, "limit", id="long"),
        ("cut.ttml", TTML[:-20], "damaged"),
        ("silent.smi", "<SAMI><BODY></BODY></SAMI>", "no subtitle with both"),
        ("broken.mkv", "not a video", "cannot be read as a video"),
    ],
)
def test_refusals(saved, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_subtitles(saved(name, content))


@given(
    st.lists(
        st.tuples(st.integers(0, 10**7), st.from_regex(r"[a-zé0-9]+( [a-z]+)?(\n[a-z]+)?", fullmatch=True)),
        min_size=1,
        unique_by=lambda cue: cue[0] // 4000,
    )
)
def test_written_cues_read_back(saved, cues):
    def clock(ms):
        return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

    cues = [(ms // 4000 * 4000 + ms % 1000, f"{text} {ms}") for ms, text in sorted(cues)]  # None repeats another.
    srt = "".join(f"{n}\n{clock(ms)} --> {clock(ms + 900)}\n{text}\n\n" for n, (ms, text) in enumerate(cues, 1))
    assert read_subtitles(saved("any.srt", srt)).cues == [Cue(ms / 1000, (ms + 900) / 1000, text) for ms, text in cues]


SCRAPS = [
    "\n",
    "\n\n",
    "1",
    "0:00:01",
    " --> ",
    "0:00:02,5",
    "WEBVTT",
    "NOTE",
    "<v A>",
    "</v>",
    "{1}{9}",
    "-",
    "Hi",
    ASS_HEAD,
    "Dialogue: 0,",
    "<SYNC Start=1>",
    "<P Class=A>",
    "<tt>",
]


@given(st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join))
def test_any_text_reads_or_is_refused(saved, text):
    try:
        cues = read_subtitles(saved("scraps.srt", text)).cues
    except InputError as error:
        assert "\n" not in error.cause
    else:
        assert all(cue.text and cue.start <= cue.end for cue in cues)


def write_video(path, subtitles, start_s):
    """A tiny video whose clock starts at `start_s`, with a copy of the subtitle file as stream 1."""
    with av.open(str(path), "w") as video, av.open(str(subtitles)) as source:
        picture = video.add_stream("mpeg4", rate=1, width=16, height=16)
        stream = video.add_stream_from_template(source.streams[0])
        for second in range(6):
            frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), format="rgb24")
            frame.pts, frame.time_base = start_s + second, Fraction(1)
            video.mux(picture.encode(frame))
        video.mux(picture.encode())
        for packet in source.demux():
            if packet.size:
                packet.pts = packet.dts = packet.pts + int(start_s / packet.time_base)
                packet.stream = stream
                video.mux(packet)
    return path


@pytest.mark.parametrize("name", ["tidy.srt", "styled.ass", "notes.vtt"])
@pytest.mark.parametrize("start_s", [0, 10])
def test_streams_inside_a_video_are_on_the_players_clock(saved, tmp_path, name, start_s):
    text = FORMATS[name].replace("\n\nSTYLE\n::cue {}", "").replace("Style: not, a, style", "")
    video = write_video(tmp_path / "episode.mkv", saved(name, text), start_s)
    assert read_subtitles(video, stream=1).cues == read_subtitles(video).cues == TWO_CUES
    with pytest.raises(InputError, match=r"no subtitle stream 0 \(subtitle streams: 1\)"):
        read_subtitles(video, stream=0)


def test_a_bitmap_stream_says_so(saved, tmp_path):
    segment = b"PG" + (90_000).to_bytes(4) + bytes(4) + b"\x80\x00\x00"
    video = write_video(tmp_path / "disc.mkv", saved("disc.sup", segment * 6), 0)
    with pytest.raises(InputError, match="stream 1 holds bitmap subtitles"):
        read_subtitles(video)


def test_the_test_files_of_other_libraries(data):
    with (data / "formats" / "expected.csv").open() as file:
        expected = {row["file"]: row["cues"] for row in csv.DictReader(file)}
    found = {}
    for name in expected:
        try:
            subtitles = read_subtitles(data / "formats" / name)
            found[name] = "error" if subtitles.warnings else str(len(subtitles.cues))
        except InputError:
            found[name] = "error"
    assert found == expected


@pytest.mark.parametrize(
    ("timing", "fps", "times"),
    [
        ("10:00:01:05 --> 10:00:02:20", None, (36001.2, 36002.8)),
        ("00:00:01:06 --> 00:00:02:18", 23.976, (1.25, 2.75)),
        ("00:00:01;06 --> 00:00:02;15", None, (1.2, 2.5)),
        ("00:00:01:06 --> 00:00:02:90", 25, (1.06, 2.9)),
    ],
    ids=["broadcast", "film", "drop frame", "hundredths"],
)
def test_times_may_end_in_frames(saved, timing, fps, times):
    (cue,) = read_subtitles(saved("a.srt", f"1\n{timing}\nHello.\n"), fps=fps).cues
    assert (cue.start, cue.end) == times
