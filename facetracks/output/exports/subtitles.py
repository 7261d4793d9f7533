"""Subtitles that say who speaks: WebVTT with voice tags, and SRT with names in the text."""

import re
from collections.abc import Iterator
from html import escape

from facetracks.core.labels import speaker_label
from facetracks.output.exports.spelling import episode_file, milliseconds, one_line
from facetracks.output.exports.written import Written
from facetracks.store.results import EpisodeResult

# SRT has no escapes. An invisible word joiner keeps players from seeing a tag, a style or a timing line.
_SRT_MARKUP = re.compile(r"<(?=\s*/?\s*\w)|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)")


def write_vtt(episode: EpisodeResult, written: Written) -> None:
    cues = (
        f"{timing}\n{f'<v {escape(speaker, False)}>' if speaker else ''}{escape(text, False)}\n\n"
        for timing, speaker, text in _cues(episode, ".", written)
    )
    written.write(episode_file(episode, ".vtt"), "WEBVTT\n\n" + "".join(cues))


def write_srt(episode: EpisodeResult, written: Written) -> None:
    cues = (
        f"{number}\n{timing}\n{_inert(f'{speaker}: {text}' if speaker else text)}\n\n"
        for number, (timing, speaker, text) in enumerate(_cues(episode, ",", written), 1)
    )
    written.write(episode_file(episode, ".srt"), "".join(cues))


def _inert(text: str) -> str:
    return _SRT_MARKUP.sub("\\g<0>\N{WORD JOINER}", text)


def _cues(episode: EpisodeResult, decimal_mark: str, written: Written) -> Iterator[tuple[str, str, str]]:
    if not episode.speech:
        written.warnings.append(f"{episode.name} has no dialogue, so its subtitles are empty")
    for line in sorted(episode.speech, key=lambda line: line.start):
        text = "\n".join(filter(None, map(one_line, line.text.splitlines())))
        if text and line.end >= 0:
            timing = " --> ".join(_stamp(time, decimal_mark) for time in milliseconds(line.start, line.end))
            yield timing, one_line(speaker_label(line)), text


def _stamp(time_ms: int, decimal_mark: str) -> str:
    seconds = time_ms // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{time_ms % 1000:03}"
