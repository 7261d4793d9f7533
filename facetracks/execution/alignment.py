"""Each episode's script: who speaks when, on the video's clock, with one spelling for each character of the show."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import nsmallest
from itertools import islice
from pathlib import Path

from facetracks.core.errors import InputError, log
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode, Speech
from facetracks.core.progress import Progress
from facetracks.core.verdicts import MISFITS, Verdict
from facetracks.core.words import Word
from facetracks.execution.context import RunContext, Show
from facetracks.execution.examples import Examples
from facetracks.execution.recognition import recognise_speech
from facetracks.store.record import EpisodeRecord, RunRecord, ShowRecord, VideoInfo, speech_to_json
from facetracks.store.stages import content_digest, stage_key
from facetracks.text import (
    CastList,
    TranscriptMismatch,
    align,
    matched_share,
    read_subtitles,
    unify_speakers,
)
from facetracks.text.alignment import MIN_MATCHED_SHARE
from facetracks.text.joined_transcripts import read_transcripts
from facetracks.text.recognised import cues_of, lines_of, place_by_words
from facetracks.text.subtitles import Subtitles

_UNUSABLE = "subtitles: none usable, because "  # How that reason of an episode's begins.
_MAX_OTHER_VIDEOS = 50  # How many other episodes a refused transcript is tried on.
_NEIGHBOURS_TRIED = 3  # Texts that fit nowhere are tried on this many videos on each side, and as many of like length.


@dataclass(frozen=True)
class AlignedText:
    """One episode's speech, with names as its own texts spell them. The later fields are `EpisodeRecord`'s."""

    speech: list[Speech] = field(default_factory=list)
    refused: list[Speech] = field(default_factory=list)  # The lines as written, if they fit the video nowhere.
    matched_share: float | None = None
    time_correction: str = ""
    warnings: tuple[str, ...] = ()
    text_fit: Verdict | None = None
    misfit: str = ""
    lips_miss_lines: bool = False
    recognised: bool = False


def align_texts(shows: dict[str, Show], examples: dict[str, Examples], context: RunContext) -> RunRecord:
    """Store every episode's script. An episode whose texts cannot be used gets an empty one."""
    run = RunRecord(context.settings, [], {}, context.problems)
    videos = [entry for show in shows.values() for entry in show]
    log.info("Aligning the texts of %d episodes", len(videos))
    aligned = {episode: _aligned(episode, info, show, context) for show in shows.values() for episode, info in show}
    untimed = [(episode, info) for episode, info in videos if not episode.subtitles or aligned[episode][1].refused]
    words_keys, warnings = recognise_speech(untimed, context)
    for episode, info in untimed:
        if episode in words_keys:
            aligned[episode] = _with_words(episode, info, *aligned[episode], words_keys[episode], context)
    for name, show in shows.items():
        keys, texts = zip(*(aligned[episode] for episode, _ in show), strict=True)
        script_keys, merges = _store_scripts(show, keys, texts, examples[name], context)
        cast_list = context.cast_lists.get(show[0][0].cast_list, CastList())
        listed = cast_list.names, tuple(sorted(cast_list.ignored)), cast_list.attributes
        run.shows[name] = ShowRecord(tuple(examples[name]), tuple(merges), tuple(context.notes[name]), *listed)
        for (episode, info), key, script_key, text in zip(show, keys, script_keys, texts, strict=True):
            if cause := _missing_text(episode, key, text, show):
                context.problems.append(InputError(episode.video, cause))
            more = warnings.get(episode), _unread_pictures(episode, info, context), _unread_subtitles(episode, text)
            text = replace(text, warnings=(*text.warnings, *filter(None, more)))
            if text.refused and (other := _video_that_fits(key, text.refused, len(run.episodes), videos, context)):
                text = replace(text, misfit=f"it fits {other}")
            if text.text_fit in MISFITS:
                context.problems.append(_misfit_problem(episode, text))
            notes = {name: value for name, value in vars(text).items() if name not in ("speech", "refused")}
            run.episodes.append(EpisodeRecord(episode, info, script_key, **notes))
    return run


def align_episode(episode: Episode, features: EpisodeFeatures) -> AlignedText:
    """Give the subtitles their speakers, and put them on the video's clock. Raises InputError for unusable texts."""
    from facetracks.evidence.text_fit import fit_texts  # Slow, and a second run needs neither.
    from facetracks.evidence.weak_labels import lips_miss_the_lines

    assert episode.subtitles
    subtitles = read_subtitles(episode.subtitles, stream=episode.subtitle_stream, fps=features.fps)
    alignment = align(subtitles, read_transcripts(episode.transcripts) if episode.transcript else None)
    fit = fit_texts(features, alignment.speech)
    return AlignedText(
        speech=fit.speech,
        refused=list(alignment.speech) if fit.verdict == "fits nowhere" else [],
        matched_share=alignment.matched_share,
        time_correction=fit.correction,
        warnings=tuple(alignment.warnings),
        text_fit=fit.verdict,
        misfit=fit.misfit,
        lips_miss_lines=lips_miss_the_lines(features, fit.speech),
    )


def _misfit_problem(episode: Episode, text: AlignedText) -> InputError:
    assert episode.subtitles
    is_inside = episode.subtitles == episode.video
    subject, video = ("its subtitle stream ", "it") if is_inside else ("", episode.video.name)
    fault = f"fits {video} nowhere, and is not used" if text.refused else f"fits {video} only in part"
    return InputError(episode.subtitles, f"{subject}{fault}: {text.misfit}")


def _video_that_fits(key: str, speech: list[Speech], place: int, videos: Show, context: RunContext) -> str:
    """The file name of another video that the text of `videos[place]` belongs to; empty if none is found.

    Texts are mixed up with their neighbours' most often, and otherwise end shortly before their video does.
    """
    end = max(line.end for line in speech)
    neighbours = range(max(0, place - _NEIGHBOURS_TRIED), min(len(videos), place + _NEIGHBOURS_TRIED + 1))
    as_long = nsmallest(_NEIGHBOURS_TRIED, range(len(videos)), key=lambda other: abs(videos[other][1].duration - end))
    others = [videos[other] for other in sorted({*neighbours, *as_long} - {place}, key=lambda k: abs(k - place))]

    def find() -> list[int]:
        from facetracks.evidence.text_fit import surely_fits

        fitting = (k for k, (_, info) in enumerate(others) if surely_fits(info.features(context.store), speech))
        return list(islice(fitting, 1))

    found = context.store.remember_json(stage_key("aligned", key, [info.features_key for _, info in others]), find)
    return others[found[0]][0].video.name if found else ""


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
            paths = episode.subtitles, *episode.transcripts
            digests = [content_digest(path) for path in paths if path != episode.video]
            key = stage_key("aligned", video_info.features_key, paths, digests, episode.subtitle_stream)
            text = context.store.remember_json(key, compute, AlignedText)
    except InputError as error:
        context.problems.append(_with_better_fit(error, episode, show))
        return "", text
    return key, text


def _with_words(
    episode: Episode, video_info: VideoInfo, key: str, text: AlignedText, words_key: str, context: RunContext
) -> tuple[str, AlignedText]:
    """As `_aligned`, with the help of recognised words. If the transcript is of no use, their lines stand alone."""

    def compute(transcripts: tuple[Path, ...]) -> AlignedText:
        from facetracks.evidence.weak_labels import lips_miss_the_lines

        words = context.store.required(context.store.load_json(words_key, list[Word]))
        heard = _placed_by_words(text, words) if text.refused else _recognised_text(episode, words, transcripts)
        return replace(heard, lips_miss_lines=lips_miss_the_lines(video_info.features(context.store), heard.speech))

    def stored(transcripts: tuple[Path, ...]) -> tuple[str, AlignedText]:
        inputs = video_info.features_key, words_key, episode.video, transcripts, list(map(content_digest, transcripts))
        new_key = stage_key("aligned", key, *inputs)
        return new_key, context.store.remember_json(new_key, partial(compute, transcripts), AlignedText)

    try:
        return stored(episode.transcripts)
    except InputError as error:
        context.problems.append(error)
        return stored(())


def _recognised_text(episode: Episode, words: list[Word], transcripts: tuple[Path, ...]) -> AlignedText:
    if not (transcripts and (cues := cues_of(words))):
        return AlignedText(speech := lines_of(words), recognised=bool(speech))
    alignment = align(Subtitles(episode.video, cues), read_transcripts(transcripts))
    warnings = tuple(alignment.warnings)
    return AlignedText(alignment.speech, matched_share=alignment.matched_share, warnings=warnings, recognised=True)


def _placed_by_words(text: AlignedText, words: list[Word]) -> AlignedText:
    """Subtitles whose words are not said either stay refused, and the recognised lines take their place."""
    if not (placed := place_by_words(text.refused, words)):
        return replace(text, speech=(speech := lines_of(words)), recognised=bool(speech))
    correction = f"subtitles placed by their words: {len(placed)} of their {len(text.refused)} lines are in the video"
    return replace(text, speech=placed, refused=[], time_correction=correction, text_fit="corrected", misfit="")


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


def _unread_pictures(episode: Episode, video_info: VideoInfo, context: RunContext) -> str:
    def find() -> str:
        from facetracks.files.programmes import unread_pictures  # Loads FFmpeg, which a second run does not need.

        return unread_pictures(episode.video)

    key = stage_key("aligned", "pictures", video_info.features_key, episode.video)
    return context.store.remember_json(key, find) if episode.has_video else ""


def _why_no_subtitles(episode: Episode) -> str:
    """Empty unless the episode has subtitles and none of them can be used."""
    return next((reason.removeprefix(_UNUSABLE) for reason in episode.reasons if reason.startswith(_UNUSABLE)), "")


def _unread_subtitles(episode: Episode, text: AlignedText) -> str:
    """For an episode that does without them. One that cannot is a problem, which `_missing_text` tells."""
    cause = _why_no_subtitles(episode) if text.recognised or not episode.transcript else ""
    return cause and f"{episode.video}: its subtitles are not used: {cause}"


def _missing_text(episode: Episode, key: str, text: AlignedText, show: Show) -> str | None:
    """Notices one text without the other, where the user evidently meant to give both."""
    if episode.transcript and not episode.subtitles and not text.recognised:
        if cause := _why_no_subtitles(episode):
            return f"has no subtitles as text, without which {episode.transcript.name} cannot be timed: {cause}"
        return f"has no subtitles, without which {episode.transcript.name} cannot be timed"
    has_usable_subtitles = episode.subtitles and key
    lacks_transcript = has_usable_subtitles and not episode.transcript and any(other.transcript for other, _ in show)
    if lacks_transcript and not any(line.speaker for line in text.speech + text.refused):
        return "has no transcript, and its subtitles name no speakers"
    return None


def _with_better_fit(error: InputError, episode: Episode, show: Show) -> InputError:
    """For a transcript that does not match its subtitles, adds which episode of the show it does match."""
    if not (isinstance(error, TranscriptMismatch) and episode.transcript):
        return error
    transcript = read_transcripts(episode.transcripts)
    place = [other for other, _ in show].index(episode)
    for _, (other, video_info) in sorted(enumerate(show), key=lambda entry: abs(entry[0] - place))[1:_MAX_OTHER_VIDEOS]:
        with suppress(InputError):
            if other.subtitles:
                subtitles = read_subtitles(other.subtitles, stream=other.subtitle_stream, fps=video_info.fps)
                if (share := matched_share(subtitles, transcript)) >= MIN_MATCHED_SHARE:
                    return InputError(error.path, f"{error.cause}. It fits {other.video.name} ({share:.0%})")
    return error
