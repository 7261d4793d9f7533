"""Each episode's script: who speaks when, on the video's clock, with one spelling for each character of the show."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from facetracks.core.errors import InputError, log
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode, Speech
from facetracks.core.progress import Progress
from facetracks.execution.context import RunContext, Show
from facetracks.execution.examples import Examples
from facetracks.store.record import EpisodeRecord, RunRecord, ShowRecord, VideoInfo, speech_to_json
from facetracks.store.stages import content_digest, stage_key
from facetracks.text import TranscriptMismatch, align, matched_share, read_subtitles, read_transcript, unify_speakers
from facetracks.text.alignment import MIN_MATCHED_SHARE

_MAX_OTHER_VIDEOS = 50  # How many other episodes a refused transcript is tried on.


@dataclass(frozen=True)
class AlignedText:
    """One episode's speech, with names as its own texts spell them. The other fields are `EpisodeRecord`'s."""

    speech: list[Speech] = field(default_factory=list)
    matched_share: float | None = None
    time_correction: str = ""
    warnings: tuple[str, ...] = ()


def align_texts(shows: dict[str, Show], examples: dict[str, Examples], context: RunContext) -> RunRecord:
    """Store every episode's script. An episode whose texts cannot be used gets an empty one."""
    run = RunRecord(context.settings, [], {}, context.problems)
    for name, show in shows.items():
        log.info("Aligning the texts of %s", name)
        keys, texts = zip(*(_aligned(episode, info, show, context) for episode, info in show), strict=True)
        script_keys, merges = _store_scripts(show, keys, texts, examples[name], context)
        run.shows[name] = ShowRecord(tuple(examples[name]), tuple(merges))
        for (episode, info), key, text in zip(show, script_keys, texts, strict=True):
            run.episodes.append(
                EpisodeRecord(episode, info, key, text.matched_share, text.time_correction, text.warnings)
            )
    return run


def align_episode(episode: Episode, features: EpisodeFeatures) -> AlignedText:
    """Give the subtitles their speakers, and move them onto the sound. Raises InputError for unusable texts."""
    from facetracks.sound import Sound, TimeCorrection, find_time_correction  # Slow, and a second run needs none.

    assert episode.subtitles
    subtitles = read_subtitles(episode.subtitles, stream=episode.subtitle_stream, fps=features.fps)
    alignment = align(subtitles, read_transcript(episode.transcript) if episode.transcript else None)
    correction = TimeCorrection()
    if len(features.sound_voice):
        sound = Sound(features.sound_mfcc, features.sound_voice, features.sound_start)
        correction = find_time_correction([(cue.start, cue.end) for cue in subtitles.cues], sound)
    speech = []
    for line in alignment.speech:
        start, end = correction.apply_span(line.start, line.end)
        speech.append(replace(line, start=max(start, 0), end=max(end, 0)))
    moved = correction.describe() if correction else ""
    return AlignedText(speech, alignment.matched_share, moved, tuple(alignment.warnings))


def _aligned(episode: Episode, video_info: VideoInfo, show: Show, context: RunContext) -> tuple[str, AlignedText]:
    """The episode's aligned text, stored or new, and its key. The key is empty if there is no usable text."""

    def compute() -> AlignedText:
        context.progress(Progress(episode.name, "aligning"))
        try:
            return align_episode(episode, video_info.features(context.store))
        finally:
            context.progress(Progress(episode.name, "aligning", finished=True))

    key, text = "", AlignedText()
    try:
        if episode.subtitles:
            paths = episode.subtitles, episode.transcript
            digests = [path and content_digest(path) for path in paths if path != episode.video]
            key = stage_key("aligned", video_info.features_key, paths, digests, episode.subtitle_stream)
            text = context.store.remember_json(key, compute, AlignedText)
    except InputError as error:
        context.problems.append(_with_better_fit(error, episode, show))
        return "", text
    if cause := _missing_text(episode, text, show):
        context.problems.append(InputError(episode.video, cause))
    return key, text


def _store_scripts(
    show: Show, keys: tuple[str, ...], texts: tuple[AlignedText, ...], examples: Examples, context: RunContext
) -> tuple[list[str], list[str]]:
    """Unify the spellings of names across the show. Returns each script's key, and what was merged."""
    store, cast_list = context.store, show[0][0].cast_list
    known_names = list(dict.fromkeys(name for cast in examples.values() for name in cast.name.tolist()))
    show_key = stage_key("script", keys, cast_list and content_digest(cast_list), known_names)
    if (stored := store.load_json(show_key)) and all(map(store.has, stored[0])):
        return stored
    speech = {str(number): text.speech for number, text in enumerate(texts)}
    speech, merges = unify_speakers(speech, context.cast_lists.get(cast_list), known_names)
    scripts = [speech_to_json(lines) for lines in speech.values()]
    script_keys = [stage_key("script", script) for script in scripts]
    for key, script in zip(script_keys, scripts, strict=True):
        store.save_json(key, script)
    store.save_json(show_key, stored := (script_keys, list(map(str, merges))))
    return stored


def _missing_text(episode: Episode, text: AlignedText, show: Show) -> str | None:
    """Notices one text without the other, where the user evidently meant to give both."""
    if episode.transcript and not episode.subtitles:
        return f"has no subtitles, without which {episode.transcript.name} cannot be timed"
    lacks_transcript = episode.subtitles and not episode.transcript and any(other.transcript for other, _ in show)
    if lacks_transcript and not any(line.speaker for line in text.speech):
        return "has no transcript, and its subtitles name no speakers"
    return None


def _with_better_fit(error: InputError, episode: Episode, show: Show) -> InputError:
    """For a transcript that does not match its subtitles, adds which episode of the show it does match."""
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
