"""A transcript's turns, and what all its layouts have in common."""

import re
from dataclasses import dataclass, field

from facetracks.core.nouns import SpeakerKind
from facetracks.text.names import parse_speaker
from facetracks.text.voice_marks import find_voice_note
from facetracks.text.words import is_caseless, without_brackets

COLUMN_SYNONYMS = {
    "speaker": ("speaker_name", "character", "character_name", "who", "person", "role", "name", "actor", "author"),
    "text": ("dialogue", "dialog", "line_text", "utterance", "sentence", "speech", "quote", "content", "line", "lines"),
    "scene": ("scene_id", "scene_number", "scene_no", "location"),
}
_SCENE_HEADING = re.compile(
    r"""[\[({*【\s]*(?:[A-Z]?\d+(?:[-.]\d+)?[A-Z]?[.)\s]+)?(?:
    (?:INT|EXT|I/E|INT/EXT|ИНТ|НАТ|ЭКСТ|INNEN|AUSSEN|INTÉRIEUR|EXTÉRIEUR|INTERIOR|EXTERIOR)\b|(?i:int|ext)[.:/]|EST\.
    |(?i:scene|scène|szene|escena|scena|cena|сцена|场景|場景|シーン|setting|location)\s*(?:[:：\d\])–—-]|[IVX]+\b|$)
    |[○◯〇□■]\s*\w|(?:[SsＳ]\s?)?[#＃]\s?\d|[씬신]\s?[/#]?\s?\d|第\s?[\d一二三四五六七八九十百]+\s?[场場幕]
    |(?i:явление|картина)\s+\w+\.?$|(?:(?<=\d[.\s])\w{1,20}\s)?[日夜]\s*[/\ ]?\s*[内內外](?:\s|$)
    |(?<=\d[.\s])[^「:：?!]{2,40}[(（/]\s?(?:[朝昼夜]|夕方?|深夜|早朝|낮|밤|아침|저녁|새벽|오[전후])[)）]?$
    |(?i:(?:smash\ |time\ |quick\ )?cut\ (?:back\ )?to|dissolve\ to|fade\ (?:in|to)|time\ (?:lapse|shift))\b
    )""",
    re.X,
)
_NARRATION_OR_TITLE = ("N", "NA", "NAR", "T")  # Where a name would stand, in Japanese and Korean scripts.
_UNCLOSED_NOTE = re.compile(r"[(\[][^()\[\]]*$")


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker says before the next one does."""

    speaker: str
    kind: SpeakerKind
    text: str
    scene: int = 0
    trailing: tuple[str, ...] = ()  # Lines right below that may be more speech or may be action; subtitles tell.


@dataclass
class Draft:
    """A turn as it is being read."""

    label: str
    scene: int
    lines: list[str] = field(default_factory=list)
    trailing: list[str] = field(default_factory=list)

    @property
    def has_words(self) -> bool:
        """Whether it has more than a stage direction yet."""
        return bool(without_brackets(" ".join(self.lines[:4])).strip())

    def turns(self) -> list[Turn]:
        """Without stage directions, and cut in two where one says that the speaker is off screen from there on."""
        speaker, kind = parse_speaker(self.label)
        text = " ".join(self.lines).strip()
        if speaker.upper() in _NARRATION_OR_TITLE and is_caseless(text):
            kind = "generic"
        parts = [(kind, text)]
        if kind == "character" and (note := find_voice_note(text, speaker)):
            parts = [(kind, text[: note.start()]), ("voice", text[note.end() :])]
        spoken = [(part_kind, _spoken(part)) for part_kind, part in parts]
        trailing = tuple(filter(None, map(_spoken, self.trailing)))
        return [
            Turn(speaker, part_kind, part, self.scene, trailing if number == len(spoken) else ())
            for number, (part_kind, part) in enumerate(spoken, 1)
            if part or (trailing and number == len(spoken))
        ]


def _spoken(text: str) -> str:
    text = without_brackets(text)
    # A bracket that is never closed hides one sentence at most.
    text = _UNCLOSED_NOTE.sub(lambda note: "".join(re.split(r"(?<=[.!?]) ", note[0], maxsplit=1)[1:]), text)
    return " ".join(text.split())


def is_scene_heading(line: str) -> bool:
    return _SCENE_HEADING.match(line.strip()[:80]) is not None
