"""Who speaks when: subtitles give the words and the times, a transcript or name tags give the speakers."""

from dataclasses import dataclass, replace
from itertools import groupby

from facetracks.core.errors import InputError
from facetracks.core.nouns import Cue, SpeakerKind, Speech
from facetracks.text.attribution import WordMatch, attribute, match_texts
from facetracks.text.names import name_key, parse_speaker
from facetracks.text.pieces import Break, Piece, cut_cues, runs_on
from facetracks.text.subtitles import Subtitles, share_time
from facetracks.text.transcripts import Transcript
from facetracks.text.two_languages import in_language_of
from facetracks.text.unpunctuated import cut_at_turns
from facetracks.text.words import plain_words

MIN_MATCHED_SHARE = 0.3  # Lower accepts looser drafts, and comes nearer to what two episodes share by chance.
DOUBTFUL_SHARE = 0.6
MIN_PARTIAL_WORDS = 100  # A transcript of part of the video is accepted if it has this many words and they match.
MAX_PAUSE_IN_SENTENCE_S = 1.5


@dataclass(frozen=True)
class Alignment:
    speech: list[Speech]  # Every speaker's part of every cue.
    matched_share: float | None  # Of the subtitles' words; None without a transcript.
    warnings: list[str]  # Includes those of the subtitles and the transcript.


class TranscriptMismatch(InputError):
    """A transcript of something else."""


@dataclass(frozen=True, slots=True)
class _Voice:
    speaker: str = ""
    kind: SpeakerKind = "none"
    scene: int = 0


def matched_share(subtitles: Subtitles, transcript: Transcript) -> float:
    """The share of the subtitles' words that the transcript has too, in the same runs."""
    return _match(in_language_of(subtitles, transcript), transcript).share


def align(subtitles: Subtitles, transcript: Transcript | None) -> Alignment:
    """Name the speaker of each part of each cue. Raises TranscriptMismatch for another episode's transcript."""
    warnings = list(subtitles.warnings)
    if transcript is None:
        pieces, share = cut_cues(subtitles.cues, set()), None
        voices = _tagged_voices(subtitles.cues, pieces)
        if not any(voice.speaker for voice in voices):
            warnings.append(f"{subtitles.path}: names no speakers; a transcript would")
    else:
        subtitles = in_language_of(subtitles, transcript)
        match = _match(subtitles, transcript)
        pieces, share = match.pieces, match.share
        warnings += _check_fit(subtitles, transcript, match) + transcript.warnings
        voices = _transcribed_voices(transcript, match, _tagged_voices(subtitles.cues, pieces))
    speech = [
        part
        for cue, group in groupby(zip(pieces, voices, strict=True), key=lambda pair: pair[0].cue)
        for part in _parts(subtitles.cues[cue], list(group))
    ]
    return Alignment(speech, share, warnings)


def _cast(transcript: Transcript) -> set[str]:
    return set(map(name_key, {turn.speaker for turn in transcript.turns if turn.speaker}))


def _match(subtitles: Subtitles, transcript: Transcript) -> WordMatch:
    return match_texts(cut_at_turns(cut_cues(subtitles.cues, _cast(transcript)), transcript.turns), transcript.turns)


def _check_fit(subtitles: Subtitles, transcript: Transcript, match: WordMatch) -> list[str]:
    matched = f"only {match.share:.0%} of the words of {subtitles.path.name} match"
    covers_a_part = match.matched >= max(DOUBTFUL_SHARE * len(match.written), MIN_PARTIAL_WORDS)
    if match.share < MIN_MATCHED_SHARE and not covers_a_part:
        if len(match.written) < MIN_MATCHED_SHARE * match.starts[-1]:
            cause = f"it has {len(match.written)} words of dialogue against {match.starts[-1]}, and may be cut off"
        else:
            cause = "it seems to be of another episode, or in another language"
        raise TranscriptMismatch(transcript.path, f"{matched}; {cause}")
    return [f"{transcript.path}: {matched}; the other lines stay unnamed"] if match.share < DOUBTFUL_SHARE else []


def _tagged_voices(cues: list[Cue], pieces: list[Piece]) -> list[_Voice]:
    """A name tag holds until the next dash or the end of its cue, or of its sentence if that runs on."""
    voices: list[_Voice] = []
    for number, piece in enumerate(pieces):
        voice = _Voice(*parse_speaker(piece.tag)) if piece.keys else _Voice()
        if number and piece.keys and not piece.tag and piece.opens < Break.DASH:
            before = pieces[number - 1]
            pause_s = cues[piece.cue].start - cues[before.cue].end
            if piece.cue == before.cue or (runs_on(before, piece) and pause_s <= MAX_PAUSE_IN_SENTENCE_S):
                voice = voices[-1]
        voices.append(voice)
    return voices


def _transcribed_voices(transcript: Transcript, match: WordMatch, tagged: list[_Voice]) -> list[_Voice]:
    """The transcript's speakers. A name tag that names one of its cast fills a gap, or overrules it."""
    cast = _cast(transcript)
    # Any other tag may be a nickname, which would split one character in two.
    name_parts = {word for speaker in {turn.speaker for turn in transcript.turns} for word in plain_words(speaker)}
    voices, scene = [], 0
    for piece, number, tag in zip(match.pieces, attribute(match), tagged, strict=True):
        key, is_person = name_key(tag.speaker), tag.kind in ("character", "voice")
        if number is None or not match.speakers[number]:
            voice = tag if not is_person or key in cast or key in name_parts else _Voice()
        else:
            turn = transcript.turns[number]
            scene = turn.scene
            differs = key != name_key(turn.speaker) or tag.kind == "voice"
            voice = tag if piece.tag and is_person and key in cast and differs else _Voice(turn.speaker, turn.kind)
        voices.append(replace(voice, scene=scene))
    return voices


def _parts(cue: Cue, pieces: list[tuple[Piece, _Voice]]) -> list[Speech]:
    """Join neighbouring pieces of one speaker, and share the cue's time between the parts."""
    voices = [voice for _, voice in pieces]
    # A sound tag or a song mark belongs with the words beside it, unless a dash stands between.
    for target in range(1, len(pieces)):
        if not pieces[target][0].keys and pieces[target][0].opens < Break.DASH:
            voices[target] = voices[target - 1]
    for target in reversed(range(len(pieces) - 1)):
        if not pieces[target][0].keys and not voices[target].speaker and pieces[target + 1][0].opens < Break.DASH:
            voices[target] = voices[target + 1]
    parts: list[tuple[_Voice, str]] = []
    for (piece, _), voice in zip(pieces, voices, strict=True):
        if parts and (parts[-1][0].speaker, parts[-1][0].kind) == (voice.speaker, voice.kind):
            parts[-1] = (parts[-1][0], parts[-1][1] + (" - " if piece.opens == Break.DASH else " ") + piece.text)
        else:
            parts.append((voice, piece.text))
    spans = share_time(cue.start, cue.end, [text for _, text in parts])
    return [
        Speech(start, end, voice.speaker, text, voice.kind, voice.scene)
        for (start, end), (voice, text) in zip(spans, parts, strict=True)
    ]
