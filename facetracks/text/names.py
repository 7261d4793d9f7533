"""What a speaker's label says: the name, and whether it can be put to a face."""

import re
from functools import lru_cache

from facetracks.core.nouns import SpeakerKind
from facetracks.text.voice_marks import has_voice_note, without_voice_mark
from facetracks.text.words import BRACKETED, UNSPACED, is_caseless, plain_words, without_brackets


def word_set(words: str) -> frozenset[str]:
    return frozenset(plain_words(words))


# Nobody in particular, however much they say.
ANYBODY = word_set(
    """man woman guy girl boy kid child baby lady gentleman person someone somebody stranger speaker voice unknown
    unidentified male female other extra passerby bystander narrator announcer radio tv television phone intercom pa
    machine recording voicemail loudspeaker hombre mujer voz homme femme voix mann frau stimme uomo homem mulher
    мужчина женщина голос девушка парень narrador narradora narrateur narratrice narratore erzähler erzählerin voce
    рассказчик диктор прохожий"""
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
# Whole labels, since a name in these scripts may well end in the letter for "man".
_EAST_ASIAN_CROWD = re.compile(
    r"[众眾]人|大家|[两兩二三]人|合|全員|一同|みんな|.+(?:たち|们|們)|(?:[^ァ-ー]+・)+[^ァ-ー]+"
    r"|모두|일동|다같이|.{2,}들"
)
_EAST_ASIAN_ANYBODY = re.compile(
    r"""(?:.+[のい的]|中年|年[轻輕]|(?:젊은|중년)\ ?)?
    (?:[男女](?:性|人|子|生|孩|の子|の人)?|少[年女]|子供|老人|声|通行人|路人|客|店[員员]|警[官察]
    |医[者師生]|看護師|[护護]士|運転手|司[机機]|[记記]者|服[务務][员員]|ナレーター|ナレーション|アナウンス|語り|旁白|[画畫]外音
    |남자?|여자?|아이|행인|손님|직원|점원|경찰|의사|간호사|기자|해설|[내나]레이[션터]|목?소리)\ ?[\dA-Z甲乙丙丁]?""",
    re.X,
)
NUMBER_WORDS = word_set(
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty first second third fourth fifth sixth ii iii iv jr sr junior senior"""
)
_PLACE_WORDS = word_set("on in at from with behind over outside")

_CONTINUED = re.compile(r"\s+(?:cont['’]?d|cont|continued)\.?$", re.I)
_DIRECTION_AFTER_COMMA = re.compile(r"([^,]+), ([^\W\d_][^()]*)")  # As plays write: ADA, turning to Ben.
_JOINED = re.compile(r"[/&+,、]|\s(?:and|et|und|y|и)\s", re.I)
_FULL_WIDTH = re.compile("[！-～]")
_UNSPACED_GAP = re.compile(rf"(?<=^[{UNSPACED}가-힣]) (?=[{UNSPACED}가-힣]\b)")  # Short names are padded to one width.
_RELATIVE = re.compile(r"\w+['’][sS]? \w+$")  # "Ada's mother" is one person.
_NUMBERED = re.compile(r"(?:#|\bno\.)\s*\d|^\d+-[ыоаь]?[йя] ", re.I)

_NO_SPEAKER = re.compile(
    r"""(?:scene|setting|location|place|time|date|act|part|chapter|episode|season|title|subtitle|caption|super|chyron|
    legend|insert|cut|fade|dissolve|flashback|montage|int|ext|teaser|prologue|epilogue|notes?|n\.?b|p\.?s|disclaimer|
    story|teleplay|script|writers?|music|song|sound|sfx|credits?|cast|starring|summary|synopsis|source|transcript|
    transcriber|aired|airdate|copyright|continued|end|https?|e-?mail|posted|tags|warning|previously|
    stage\ directions?|action|direction|scene\ (?:directions?|description)|like\ this|share\ this|
    characters|dramatis\ personae|genre|runtime|duration|network|rating|language|keywords|omitted|the\ end|curtain|
    plot|tagline|logline|production|featuring|guest\ cast|fx|grams|atmos|
    titre|lieu|décor|personnages|résumé|acte|titel|ort|zeit|datum|personen|akt|folge|título|lugar|fecha|personajes|acto|
    название|место|время|дата|титр|надпись|серия|действие|действующие\ лица|занавес|
    第\s?\w{1,4}\s?[話话集回]|タイトル|[场場][所景]|[时時][间間]|地[点點]|(?:[出登][场場])?人物|字幕|テロップ|脚本|[编編][剧劇]|放送日|[ＳS][ＥE]|BGM|
    제목|장소|시간|(?:등장)?\ ?인물|자막|극본|연출|방송일)[\s\d#.IVX]*$
    |.*(?:\b(?:said|says|asked|replied|wrote|сказала?|спросила?|ответила?)|[说說问問]道?|[笑答喊叫]道)$
    |.*\b(?:by|producers?|stars?|starring|notes?|air\ ?date|credits|title\ card|help\ from|thanks\ to|cut\ to|pov|
    episode\ \#?\d+|production\ (?:code|number)|aired)$
    |(?:int|ext|cut|fade|dissolve|intercut|shot\ of|close\ (?:on|up)|angle\ on|back\ to|time\ (?:cut|lapse|shift)|
    (?:smash|match|jump|quick)\ cut|end\ of|act\ (?:one|two|three|four|five))\b""",
    re.I | re.X,
)
MAX_NAME_WORDS = 6
MAX_DESCRIPTION_WORDS = 3  # As in "Tall old man".
MAX_CASELESS_LETTERS = 12


def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, accents, spaces and punctuation."""
    return "".join(plain_words(name))


@lru_cache(maxsize=10_000)
def parse_speaker(label: str) -> tuple[str, SpeakerKind]:
    """Split a label such as `ADA (V.O.)` into the name and its kind."""
    label = _UNSPACED_GAP.sub("", " ".join(_FULL_WIDTH.sub(lambda sign: chr(ord(sign[0]) - 0xFEE0), label).split()))
    if BRACKETED.fullmatch(label):
        label = label[1:-1]
    label = _direction_in_brackets(label)
    name = _CONTINUED.sub("", " ".join(without_brackets(label).split())).strip(' :*_^"')
    name = re.sub(r"(?<=\w\w)(?<!\b[JS][Rr]) ?\.$", "", name)  # A full stop, not that of "Jr." or an initial.
    shortened = without_voice_mark(name)
    if not name_key(shortened):
        return "", "none"
    if kind := _anonymous_kind(shortened):
        return name, kind
    return shortened, "voice" if shortened != name or has_voice_note(label, name) else "character"


def _direction_in_brackets(label: str) -> str:
    match = _DIRECTION_AFTER_COMMA.fullmatch(label)
    return f"{match[1]} ({match[2]})" if match and match[1].isupper() and match[2][0].islower() else label


def _anonymous_kind(name: str) -> SpeakerKind | None:
    words = plain_words(re.sub(r"(?<=[^\W\d])\d+\b", "", name))
    if _JOINED.search(re.sub(r", (?:jr|sr)\.?$", "", name, flags=re.I)) or _EAST_ASIAN_CROWD.fullmatch(name):
        return "group"
    if _EAST_ASIAN_ANYBODY.fullmatch(name):
        return "generic"
    head = head_word(words)
    if head in _CROWDS or words[0] in ("all", "both") or (head.endswith("s") and head[:-1] in ANYBODY | ROLES):
        return "group"
    if _NUMBERED.search(name) or not head:
        return "generic"
    if _RELATIVE.match(name) and head != "voice":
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


def is_heading(label: str) -> bool:
    """Whether the label is a known word of a script's headers, credits or camera directions."""
    return _NO_SPEAKER.match(label) is not None


@lru_cache(maxsize=10_000)
def could_be_speaker(label: str) -> bool:
    """False for headings, credits and sentences that happen to stand where a name would."""
    name = " ".join(without_brackets(_direction_in_brackets(label)).split())
    if not any(letter.isalpha() for letter in name) or not name[0].isalnum() or is_heading(name):
        return False
    if re.search(r":.|[!?;=<>()\[\]{}。！？，「」]|[^\W\d_]{5}\. |\.\.|,$", name):
        return False
    return all(len(person.split()) <= MAX_NAME_WORDS for person in _JOINED.split(name))


def in_capitals(name: str) -> bool:
    """Scripts leave some letters small, as in `McCOY and ADA`."""
    return re.sub(r"\b(?:Ma?c|(?:and|et|und|y|и)\b)", "", name).isupper()


@lru_cache(maxsize=10_000)
def looks_like_name(label: str) -> bool:
    """Stricter than `could_be_speaker`, for a label that has little else to speak for it."""
    name, kind = parse_speaker(label)
    if not name or not could_be_speaker(label):
        return False
    if is_caseless(name):
        return all(len(person.split()) <= 2 and len(person) <= MAX_CASELESS_LETTERS for person in _JOINED.split(name))
    first, *others = name.split()
    if len(others) < MAX_DESCRIPTION_WORDS and (kind in ("generic", "group") or _RELATIVE.match(name)):
        return not first[0].islower()
    # Only particles such as "van" and "of" are written small.
    return not any(word[0].islower() for word in (first, *others[-1:], *(word for word in others if len(word) > 3)))
