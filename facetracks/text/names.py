"""What a speaker's label says: the name, and whether it can be put to a face."""

import re
from functools import lru_cache

from facetracks.core.nouns import SpeakerKind
from facetracks.text.words import BRACKETED, plain_words, without_brackets


def word_set(words: str) -> frozenset[str]:
    return frozenset(plain_words(words))


# Nobody in particular, however much they say.
ANYBODY = word_set(
    """man woman guy girl boy kid child baby lady gentleman person someone somebody stranger speaker voice unknown
    unidentified male female other extra passerby bystander narrator announcer radio tv television phone intercom pa
    machine recording voicemail loudspeaker hombre mujer voz homme femme voix mann frau stimme uomo homem mulher
    мужчина женщина голос девушка парень 男 女"""
)
# A part that different people play from scene to scene, unless it is a lead's only name.
ROLES = word_set(
    """actor actress agent aide anchor assassin assistant attendant bailiff barista barman bartender bellboy boss
    bouncer boyfriend brother butler cabbie caller captain cashier chef clerk client coach commander computer
    conductor cop coroner coworker customer dad dancer dealer demon deputy detective director dispatcher doctor
    doorman driver dude dwarf emcee employee emt farmer father fireman friend girlfriend guard guest guide henchman
    host hostess husband inmate instructor intern interviewer janitor journalist judge juror knight lawyer leader maid
    manager manservant medic member messenger minister mom monk mother mum musician neighbor neighbour newscaster nun
    nurse officer operator orderly owner paramedic passenger patient patron photographer pilot player policeman
    policewoman priest prisoner professor prostitute ranger receptionist reporter sailor salesman saleswoman scientist
    secretary sergeant servant server shopkeeper singer sister soldier steward stewardess student surgeon teacher tech
    technician teen teenager thug tourist trooper usher valet vampire vendor villager waiter waitress whore wife
    witness worker"""
)
_CROWDS = word_set(
    """all both everyone everybody together others crowd group gang men women people children audience chorus choir
    congregation class team ladies unison various several todos todas ambos tous alle beide tutti все оба вместе"""
)
_CROWD_NAMES = frozenset({"众人", "大家", "全員", "一同", "모두"})
NUMBER_WORDS = word_set(
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty first second third fourth fifth sixth ii iii iv jr sr junior senior"""
)
_PLACE_WORDS = word_set("on in at from with behind over outside")

_OFF_SCREEN = (
    r"v[./ ]{0,2}o\.?|o[./ ]{0,2}[sc]\.?|voice[- ]?over|off(?:[- ]?(?:screen|camera|stage))?|narrating|narration|"
    r"pre-?lap|filtered|thinking|internally|in (?:his|her|their) head|unseen|voix off|en off|за кадром|画外音|"
    r"(?:over|through|via|from) (?:the )?(?:phone|radio|intercom|speakers?|p\.?a\.?|comms?|door|outside)|"
    r"on (?:the )?(?:radio|intercom|speakers?|p\.?a\.?|tape|recording|voicemail|(?:answering )?machine)"
)
OFF_SCREEN_NOTE = re.compile(
    rf"[(\[（](?:[^()\[\]]{{0,40}}[,;/] ?)?(?:{_OFF_SCREEN})(?: ?[,;/][^()\[\]]{{0,80}})?[)\]）]", re.I
)
# After a name, "on phone" is the far end of the call. Within a line, it is as often the near end.
_FAR_END = r"on (?:the )?(?:phone|tv|television)"
_OFF_SCREEN_SUFFIX = re.compile(
    rf"(?:[\s,-]+(?:{_OFF_SCREEN}|{_FAR_END})|['’]s? voice|\s*[(\[]{_FAR_END}[)\]])$|^voice of ", re.I
)
_CONTINUED = re.compile(r"\s+(?:cont['’]?d|cont|continued)\.?$", re.I)
_JOINED = re.compile(r"[/&+,、]|\s(?:and|et|und|и)\s", re.I)
_NUMBERED = re.compile(r"(?:#|\bno\.)\s*\d", re.I)

_NO_SPEAKER = re.compile(
    r"""(?:scene|setting|location|place|time|date|act|part|chapter|episode|season|title|subtitle|caption|super|chyron|
    legend|insert|cut|fade|dissolve|flashback|montage|int|ext|teaser|prologue|epilogue|notes?|n\.?b|p\.?s|disclaimer|
    story|teleplay|script|writers?|music|song|sound|sfx|credits?|cast|starring|summary|synopsis|source|transcript|
    transcriber|aired|airdate|copyright|continued|end|https?|e-?mail|posted|tags|warning|previously|
    stage\ directions?|action|direction|scene\ (?:directions?|description)|like\ this|share\ this)[\s\d#.IVX]*$
    |.*\b(?:by|producers?|stars?|starring|notes?|air\ ?date|credits|title\ card|help\ from|thanks\ to|cut\ to|pov|
    episode\ \#?\d+|production\ (?:code|number)|aired)$
    |(?:int|ext|cut|fade|dissolve|intercut|shot\ of|close\ (?:on|up)|angle\ on|back\ to|time\ (?:cut|lapse|shift)|
    (?:smash|match|jump|quick)\ cut|end\ of|act\ (?:one|two|three|four|five))\b""",
    re.I | re.X,
)
MAX_NAME_WORDS = 6


def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, accents, spaces and punctuation."""
    return "".join(plain_words(name))


@lru_cache(maxsize=10_000)
def parse_speaker(label: str) -> tuple[str, SpeakerKind]:
    """Split a label such as `ADA (V.O.)` into the name and its kind."""
    label = " ".join(label.split())
    if BRACKETED.fullmatch(label):
        label = label[1:-1]
    name = _CONTINUED.sub("", " ".join(without_brackets(label).split())).strip(' :*_^"')
    name = re.sub(r"(?<=[^\W\d_]{4})\.$", "", name)  # A full stop, not that of "Jr." or an initial.
    off_screen = any(pattern.search(label) for pattern in (OFF_SCREEN_NOTE, _OFF_SCREEN_SUFFIX))
    shortened = _OFF_SCREEN_SUFFIX.sub("", name)
    if not name_key(shortened):
        return "", "none"
    if kind := _anonymous_kind(shortened):
        return name, kind
    return shortened, "voice" if off_screen or shortened != name else "character"


def _anonymous_kind(name: str) -> SpeakerKind | None:
    words = plain_words(re.sub(r"(?<=[^\W\d])\d+\b", "", name))
    if _JOINED.search(re.sub(r", (?:jr|sr)\.?$", "", name, flags=re.I)) or name in _CROWD_NAMES:
        return "group"
    head = head_word(words)
    if head in _CROWDS or words[0] in ("all", "both") or (head.endswith("s") and head[:-1] in ANYBODY | ROLES):
        return "group"
    if _NUMBERED.search(name) or not head:
        return "generic"
    if re.match(r"\w+['’][sS]? \w+$", name) and head != "voice":  # "Ada's mother" is one person.
        return None
    return "generic" if head in ANYBODY or head in ROLES else None


def head_word(words: list[str]) -> str:
    """The noun that a label is about: `man` in `Tall man at door 2`."""
    head = ""
    for word in words:
        if head and word in _PLACE_WORDS:
            break
        if not head or not (word.isdigit() or word in NUMBER_WORDS or (len(word) == 1 and word.isascii())):
            head = "" if word.isdigit() else word
    return head


def could_be_speaker(label: str) -> bool:
    """False for headings, credits and sentences that happen to stand where a name would."""
    name = " ".join(without_brackets(label).split())
    if not any(letter.isalpha() for letter in name) or not name[0].isalnum() or _NO_SPEAKER.match(name):
        return False
    if re.search(r":.|[!?;=<>()\[\]{}。！？，]|[^\W\d_]{5}\. |\.\.", name):
        return False
    return all(len(person.split()) <= MAX_NAME_WORDS for person in _JOINED.split(name))
