"""However captions repeat a line, it is read once, at the time when it is said."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetracks.text import align, read_subtitles, read_transcript
from facetracks.text.repeats import Screen, without_repeats
from facetracks.text.two_languages import in_language_of
from tests.text.test_subtitles import ASS_HEAD
from tests.videos import BROADCAST

LANTERN = read_subtitles(BROADCAST / "lantern.srt").cues
LINES = [cue.text for cue in LANTERN]
SPEAKERS = ["Ada", "Ben", "Ada", "Cleo", "Ben", "Cleo"]
FRENCH = [
    "Qui a laissé la lanterne allumée ?",
    "Elle était éteinte quand j'ai fermé.",
    "Alors quelqu'un est revenu.",
    "J'ai vu un vélo près de la jetée.",
    "Personne ne sort par ce temps.",
    "Va voir les traces toi-même.",
]
CHINESE = ["谁让灯亮着", "我锁门时灯灭了", "那就是有人回来过", "我看见一辆自行车", "这种天气没人骑车", "你自己去看看"]


def srt(cues):
    return "".join(f"0:00:{start:06.3f} --> 0:00:{end:06.3f}\n{text}\n\n" for start, end, text in cues)


def ass(cues):
    return ASS_HEAD + "".join(
        f"Dialogue: 0,0:00:{start:05.2f},0:00:{end:05.2f},Default,,0,0,0,,{text}\n" for start, end, text in cues
    )


def rolled(rows, joint="\n"):
    return [(3 * k, 3 * k + 2.5, joint.join(LINES[max(0, k + 1 - rows) : k + 1])) for k in range(6)]


def word_by_word(show):
    return [
        (3 * k + 0.25 * place, 3 * k + 0.25 * (place + 1), show(k, line.split(), place))
        for k, line in enumerate(LINES)
        for place in range(len(line.split()))
    ]


def typed(rows):
    return word_by_word(lambda k, words, at: "\n".join([*LINES[max(0, k + 1 - rows) : k], " ".join(words[: at + 1])]))


def lit(opening, closing):
    return word_by_word(lambda _, words, at: " ".join([*words[:at], opening + words[at] + closing, *words[at + 1 :]]))


def timed(lines, late=0):
    return [(3 * k + late, 3 * k + 2.5 + late, line) for k, line in enumerate(lines)]


def aligned(path):
    return align(read_subtitles(path), read_transcript(BROADCAST / "lantern.txt"))


FILES = {
    "two-rows.srt": srt(rolled(2)),
    "four-rows.srt": srt(rolled(4)),
    "rows-run-together.srt": srt(rolled(2, " ")),
    "three-rows.ass": ass(rolled(3, r"\N")),
    "typed.srt": srt(typed(1)),
    "typed-and-rolled.srt": srt(typed(3)),
    "lingering.srt": srt([(3 * k, min(3 * k + 6, 18), line) for k, line in enumerate(LINES)]),
    "highlighted.srt": srt(lit('<font color="#00ff00">', "</font>")),
    "highlighted.ass": ass(lit(r"{\c&H00FF00&}", r"{\r}")),
    "layers.ass": ass(timed(rf"{{\bord4}}{line}" for line in LINES) + timed(LINES)),
    "layers-wrapped-apart.ass": ass(timed(line.replace(" ", r"\N", 1) for line in LINES) + timed(LINES)),
    "no-styles.ass": "[Events]\n" + ass(timed(LINES) * 2).removeprefix(ASS_HEAD),
    "french-beside.srt": srt(timed(map(" / ".join, zip(LINES, FRENCH, strict=True)))),
    "chinese-before.srt": srt(timed(map(" ".join, zip(CHINESE, LINES, strict=True)))),
    "chinese-after.srt": srt(timed(map(" ".join, zip(LINES, CHINESE, strict=True)))),
    "french-below.srt": srt(timed(map("\n".join, zip(LINES, FRENCH, strict=True)))),
    "chinese-above.ass": ass(timed(map(r"\N".join, zip(CHINESE, LINES, strict=True)))),
    "two-styles.ass": ass(timed(CHINESE) + timed(LINES)),
    "timed-apart.srt": srt(timed(LINES) + timed(FRENCH, late=0.2)),
}


@pytest.mark.parametrize("name", FILES)
def test_each_line_is_read_once_at_its_own_time(saved, name):
    alignment = aligned(saved(name, FILES[name]))
    assert [(line.speaker, line.text) for line in alignment.speech] == list(zip(SPEAKERS, LINES, strict=True))
    assert [line.start for line in alignment.speech] == [0, 3, 6, 9, 12, 15]
    assert all(1.4 < line.end - line.start <= 3 for line in alignment.speech)
    assert (alignment.matched_share, alignment.warnings) == (1, [])


def test_automatic_captions_that_roll():
    speech = aligned(BROADCAST / "rolling.vtt").speech
    assert [(line.start, line.speaker) for line in speech] == list(zip(range(0, 18, 3), SPEAKERS, strict=True))
    assert [line.text for line in speech] == [line.lower().rstrip(".") for line in LINES]


def test_cues_that_highlight_a_word_are_joined():
    alignment = aligned(BROADCAST / "whisperx-hl.srt")
    assert [(line.start, line.end, line.text) for line in alignment.speech] == [
        (0, 23.5, LINES[0]),
        (24, 47.5, LINES[1]),
        (48, 56.5, LINES[2]),
    ]
    assert alignment.warnings == []


def test_cues_that_are_cut_at_the_seams_of_a_stream_are_joined(saved):
    whole = [(k, k + 0.5, f"Line {k}.") for k in range(30)]
    cut = [(start, start + 0.25, text) for start, _, text in whole[::10]]
    cut += [(start + 0.25 * (start % 10 == 0), end, text) for start, end, text in whole]
    assert [(cue.start, cue.end, cue.text) for cue in read_subtitles(saved("live.srt", srt(cut))).cues] == whole


def test_a_rolled_line_does_not_last_through_a_silence(saved):
    held = [(start, end, text) for (start, end), (*_, text) in zip(pairwise((0, 3, 40, 43)), rolled(2), strict=False)]
    assert [cue.end for cue in read_subtitles(saved("held.srt", srt(held))).cues] == [3, pytest.approx(8, abs=1), 43]


def test_a_line_with_timed_words_ends_soon_after_its_last(saved):
    cues = [(0, 20, "who<00:00.300> left<00:00.600> the<00:00:00.900> lantern"), (20, 30, "me")]
    assert [cue.end for cue in read_subtitles(saved("auto.vtt", "WEBVTT\n\n" + srt(cues))).cues] == [1.5, 20.6]


def test_rolling_voices_keep_their_own_times(saved):
    voiced = [f"<v {speaker}>{line}</v>" for speaker, line in zip(SPEAKERS, LINES, strict=True)]
    path = saved("voices.vtt", "WEBVTT\n\n" + srt(timed("\n".join(voiced[max(0, k - 1) : k + 1]) for k in range(6))))
    assert [(cue.start, cue.speaker) for cue in read_subtitles(path).cues] == list(zip(range(0, 18, 3), SPEAKERS))  # noqa: B905


def test_two_languages_without_a_transcript_count_once(saved):
    cues = read_subtitles(saved("two-styles.ass", FILES["two-styles.ass"])).cues
    assert [(cue.start, cue.end) for cue in cues] == [(cue.start, cue.end) for cue in LANTERN]


@pytest.mark.parametrize(
    "lines",
    [[*LINES[:3], "No.", "No.", "No. Not yet.", *LINES[3:]], [f"ADA:\n{line}" for line in LINES]],
    ids=["said again", "same name tag"],
)
def test_what_people_really_repeat_is_kept(saved, lines):
    assert [cue.text for cue in read_subtitles(saved("plain.srt", srt(timed(lines)))).cues] == lines


def test_lines_that_the_transcript_lacks_are_no_translation(saved):
    subtitles = read_subtitles(saved("song.srt", srt(timed([*LINES, *FRENCH, f"{LINES[0]}\n{FRENCH[0]}"]))))
    assert in_language_of(subtitles, read_transcript(BROADCAST / "lantern.txt")) is subtitles


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.lists(st.sampled_from("ab"), min_size=1, max_size=3), min_size=4, max_size=9), st.integers(2, 4))
def test_rolling_is_undone(words, rows):
    lines = [("", f"{number} {' '.join(line)}") for number, line in enumerate(words)]
    screens = [Screen(k, k + 1, tuple(lines[max(0, k + 1 - rows) : k + 1])) for k in range(len(lines))]
    assert without_repeats(screens) == [Screen(k, k + 1, (line,)) for k, line in enumerate(lines)]
