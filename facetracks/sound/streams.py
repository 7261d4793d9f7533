"""Choose one of a video's sound tracks."""

import re
from pathlib import Path

import av
from av.stream import Disposition, Stream

from facetracks.core.errors import InputError
from facetracks.core.languages import language_code
from facetracks.files.containers import open_container
from facetracks.files.programmes import of_main_programme
from facetracks.files.recordings import is_recording, opening_streams

_ASIDE_FLAGS = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions | Disposition.clean_effects
_ASIDE_TITLE = re.compile(r"[ck]omm?ent|descri|isolated|music only", re.IGNORECASE)


def choose_sound_stream(video: Path, language: str | None = None, wanted: str | None = None) -> int | None:
    """The container's index of the sound track to listen to, or None if there is no sound.

    `wanted` is the user's choice: a track's number from 1, or a language. Without it the track in the subtitles'
    `language` wins, then the default one; commentaries and audio descriptions come last. Only the tracks of
    the picture's own programme count.
    """
    with open_container(video) as container:
        tracks = of_main_programme(container.streams.audio)
        if not wanted:
            # A recording's later tracks are reached from the one that they replace.
            opening = of_main_programme(opening_streams(container, "audio")) if is_recording(container) else []
            best = best_track(opening or [track for track in tracks if track.codec_context], language)
            return best.index if best else None
        matching = [
            track
            for number, track in enumerate(tracks, 1)
            if wanted.strip() == str(number) or _is_in_language(track, wanted)
        ]
        if best := best_track(matching, language):
            return best.index
        listing = ", ".join(f"{number} ({_describe(track)})" for number, track in enumerate(tracks, 1))
        raise InputError(video, f"has no sound track {wanted!r}; it has {listing or 'no sound'}")


def best_track(tracks: list[Stream] | list[av.AudioStream], language: str | None) -> Stream | None:
    return min(
        tracks,
        key=lambda track: (
            _is_aside(track),
            not _is_in_language(track, language),
            not track.disposition & Disposition.default,
        ),
        default=None,
    )


def _is_in_language(track: Stream, language: str | None) -> bool:
    code = language_code(language)
    return code is not None and code == language_code(track.language)


def _title(track: Stream) -> str:
    return track.metadata.get("title") or track.metadata.get("name", "")


def _is_aside(track: Stream) -> bool:
    labels = f"{_title(track)} {track.metadata.get('handler_name', '')}"
    return bool(track.disposition & _ASIDE_FLAGS or _ASIDE_TITLE.search(labels))


def _describe(track: Stream) -> str:
    return ", ".join(filter(None, [language_code(track.language) or "no language", " ".join(_title(track).split())]))
