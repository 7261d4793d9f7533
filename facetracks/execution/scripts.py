"""Each episode's script: who speaks when, on the video's clock, with one spelling for each character of the show."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from facetracks.core.errors import InputError
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress
from facetracks.store.record import EpisodeRecord, VideoInfo, speech_from_json, speech_to_json
from facetracks.store.stages import Store, content_digest, stage_key

_SILENT: dict[str, Any] = {"speech": [], "matched_share": None, "time_correction": "", "warnings": []}
_MAX_OTHER_VIDEOS = 50  # That a refused transcript is tried on.


def write_scripts(
    store: Store, show: Sequence[tuple[Episode, VideoInfo]], known_names: list[str], progress: Listener
) -> tuple[list[EpisodeRecord], list[str], list[InputError]]:
    """The episodes' records, the merged spellings, and the problems. An episode with unusable texts stays silent."""
    problems, aligned, keys = [], [], []
    for episode, video_info in show:
        try:
            texts = [
                path and content_digest(path)
                for path in (episode.subtitles, episode.transcript)
                if path != episode.video
            ]
            key = stage_key(
                "aligned",
                video_info.features_key,
                texts,
                episode.subtitle_stream,
                episode.subtitles,
                episode.transcript,
            )
            aligned.append(store.remember_json(key, partial(_align, store, episode, video_info, progress)))
            if problem := _missing_text(episode, aligned[-1], show):
                problems.append(problem)
        except InputError as error:
            problems.append(_with_better_fit(error, episode, show))
            aligned.append(_SILENT)
            key = ""
        keys.append(key)

    cast_list = show[0][0].cast_list
    show_key = stage_key("script", keys, cast_list and content_digest(cast_list), known_names)
    summary = store.load_json(show_key)
    if summary is None or not all(store.has(key) for key in summary["keys"]):
        from facetracks.text import read_cast_list, unify_speakers

        speech = {str(number): speech_from_json(entry["speech"]) for number, entry in enumerate(aligned)}
        speech, merges = unify_speakers(speech, read_cast_list(cast_list) if cast_list else None, known_names)
        scripts = [speech_to_json(lines) for lines in speech.values()]
        summary = {"keys": [stage_key("script", script) for script in scripts], "merges": list(map(str, merges))}
        for key, script in zip(summary["keys"], scripts, strict=True):
            store.save_json(key, script)
        store.save_json(show_key, summary)
    records = [
        EpisodeRecord(
            episode, video_info, key, entry["matched_share"], entry["time_correction"], tuple(entry["warnings"])
        )
        for (episode, video_info), key, entry in zip(show, summary["keys"], aligned, strict=True)
    ]
    return records, summary["merges"], problems


def _align(store: Store, episode: Episode, video_info: VideoInfo, progress: Listener) -> dict[str, Any]:
    from facetracks.sound import Sound, TimeCorrection, find_time_correction
    from facetracks.text import align, read_subtitles, read_transcript

    if episode.subtitles is None:
        return _SILENT
    progress(Progress(episode.name, "aligning"))
    try:
        subtitles = read_subtitles(episode.subtitles, stream=episode.subtitle_stream, fps=video_info.fps)
        alignment = align(subtitles, read_transcript(episode.transcript) if episode.transcript else None)
        features, correction = video_info.features(store), TimeCorrection()
        if len(features.sound_voice):
            sound = Sound(features.sound_mfcc, features.sound_voice, features.sound_start)
            correction = find_time_correction([(cue.start, cue.end) for cue in subtitles.cues], sound)
    finally:
        progress(Progress(episode.name, "aligning", finished=True))
    spans = (correction.apply_span(line.start, line.end) for line in alignment.speech)
    speech = [
        replace(line, start=max(start, 0), end=max(end, 0))
        for line, (start, end) in zip(alignment.speech, spans, strict=True)
    ]
    return {
        "speech": speech_to_json(speech),
        "matched_share": alignment.matched_share,
        "time_correction": correction.describe() if correction else "",
        "warnings": alignment.warnings,
    }


def _missing_text(
    episode: Episode, aligned: dict[str, Any], show: Sequence[tuple[Episode, VideoInfo]]
) -> InputError | None:
    """One text without the other, where the user evidently meant to give both."""
    if episode.transcript and not episode.subtitles:
        return InputError(episode.video, f"has no subtitles, without which {episode.transcript.name} cannot be timed")
    lacks_transcript = episode.subtitles and not episode.transcript and any(other.transcript for other, _ in show)
    if lacks_transcript and not any(line.speaker for line in speech_from_json(aligned["speech"])):
        return InputError(episode.video, "has no transcript, and its subtitles name no speakers")
    return None


def _with_better_fit(error: InputError, episode: Episode, show: Sequence[tuple[Episode, VideoInfo]]) -> InputError:
    from facetracks.text import TranscriptMismatch, matched_share, read_subtitles, read_transcript
    from facetracks.text.alignment import MIN_MATCHED_SHARE

    if not (isinstance(error, TranscriptMismatch) and episode.transcript):
        return error
    transcript = read_transcript(episode.transcript)
    place = [other for other, _ in show].index(episode)
    for _, (other, video_info) in sorted(enumerate(show), key=lambda entry: abs(entry[0] - place))[1:_MAX_OTHER_VIDEOS]:
        with suppress(InputError):
            if other.subtitles:
                subtitles = read_subtitles(other.subtitles, stream=other.subtitle_stream, fps=video_info.fps)
                if (share := matched_share(subtitles, transcript)) >= MIN_MATCHED_SHARE:
                    return InputError(error.path, f"{error.cause}. It fits {other.video.name} ({share:.0%})")
    return error
