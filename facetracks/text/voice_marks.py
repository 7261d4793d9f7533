"""How scripts mark a voice whose owner is not seen, in the trade's words of each country."""

import re
import unicodedata

from facetracks.text.words import BRACKETED, UNSPACED

# Marks that can mean nothing else, so they count after a name even without brackets.
_OFF_SCREEN = r"""
    v[./ ]{0,2}o\.?|o[./ ]{0,2}[sc]\.?|o\.?o\.?[vs]\.?|voice[- ]?over
    |off(?:[- ]?(?:screen|cam(?:era)?|stage|panel|mi[ck]e?))?
    |out\ of\ (?:vision|shot|view|frame|sight)|narrating|narration|p(?:re|ost)[- ]?lap|filtered|unseen|thinking
    |internally|in\ (?:his|her|their)\ (?:head|mind|thoughts)|(?:inner|internal)\ (?:voice|monologue)
    |(?:vo(?:ix|z|ce)\ )?(?:en\ |em\ |in\ )?off|hors[- ](?:champ|cadre)|(?:aus\ dem|im)\ off|off-?stimme
    |hinter\ der\ (?:szene|bühne)
    |fuera\ de\ (?:campo|cuadro|pantalla|escena|plano)|fora\ de\ (?:cena|campo|quadro)
    |(?:voce\ )?fuori\ ?(?:campo|scena)
    |(?:v\.)?f\.c\.?|buiten\ beeld|utanför\ bild|mimo\ obraz|(?:zza|spoza)\ kadru|z\ offu|(?:dış|iç)\ ses
    |(?:голос\ )?(?:за|поза)\ (?:кадром|сценой|сценою)|закадровый\ (?:голос|текст)|[гв]?з[./]?к\.?|впз"""
# Marks that are also names or everyday words, and count only alone in brackets.
_IN_BRACKETS = r"""
    (?:(?:his|her|their|recorded|distant|disembodied|muffled|mental)\ )?(?:voice|audio|heard)(?:\ only)?
    |(?:as\ )?narrator|narrates|narr\.?|thoughts?|telepathic(?:ally)?|(?:voice\ )?in\ (?:\w+['’]s\ )?head
    |(?:pre-?)?record(?:ed|ing)|taped|(?:recorded|voice(?:\ ?mail)?)\ message|dist(?:ort(?:ed)?)?\.?|filter|futz(?:ed)?
    |within|not\ (?:seen|shown|visible|on[- ]?screen)|over(?:\ black)?|commentary
    |(?:(?:on|at|from)\ )?(?:the\ )?other\ end(?:\ of\ (?:the\ )?(?:line|phone|call))?
    |from\ (?:outside|inside|upstairs|downstairs|afar|(?:the\ |an?\ ?)?(?:\w*room|kitchen|hall(?:way)?|corridor))
    |(?:from|in)\ (?:the\ |an)?(?:other|next)\ room|(?:from\ )?(?:behind|outside)\ (?:the\ |a\ )?(?:closed\ )?door
    |voix|narrat(?:eur|rice|ore)|h\.?c\.?|(?:telefon|gedanken)?stimme|erzähler(?:in)?|gedanken|voz|dentro|narradora?|voce|v?fc
    |stem|röst|stemme|hlas|m\.o\.?|głos|ses|d\.s\.?|голос|рассказчи(?:к|ца)|мысли|мысленно|صوت|קול"""
_DEVICE = r"""
    (?:(?:tele|cell\ ?|speaker\ ?|mobile\ |video\ ?)?phone|cell|mobile|radio|intercom|(?:loud)?speakers?|tannoy|p\.?a\.?
    |comm?s?|comlink|communicator|earpiece|headset|walkie(?:[- ]talkie)?|tape|recording|voice\ ?mail|answerphone
    |p\.?a\.?\ system|baby\ monitor|phone\ call
    |(?:answering\ )?machine|tv|television|t[ée]l[ée]phone|répondeur|telefoo?n|funk|lautsprecher|tel[ée]fon[oe]|rádio
    |телефон[уе]?|рации|радио|трубк[еи])"""
_COMES_OVER = r"over|through|thru|via|from|par|über|per|por|pelo|przez|из"
_IS_ON = r"on|au|à\ la|sur\ le|am|im|al|alla|ao|no|en|aan\ de|по|в"
_ARTICLE = r"(?:(?:the|an?|el|la|das|den)\ )?"
# Japanese, Korean and Chinese join their marks to the name.
_JOINED_MARK = r"""
    の?(?:心|電話|無線)?の声|ナレーション|ナレ|モノローグ|\ ?내레이션|\ ?나레이션|의?\ ?(?:마음의\ ?|목)소리|\ 소리
    |\ ?독백|的?(?:[画畫]外音?|旁白|(?:[内內]心)?[独獨]白|心[声聲])|的[声聲]音"""
_JOINED_IN_BRACKETS = r"声(?:のみ|だけ)?|オフ|無線|소리|필터|속마음|[电電][话話][里裡音]|[内內]心|[声聲]音"
_LETTER_MARK = r"v\.?o\.?|o\.?s\.?|off|na(?:rr?)?\.?|[enfm]\.?"  # Effect, narration, filter, monologue.
_EAST_ASIAN = rf"[{UNSPACED}가-힣]"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.X)


_HEARD = rf"(?:{_COMES_OVER})\ {_ARTICLE}(?:{_DEVICE}|door|wall)"
_ON_A_DEVICE = rf"(?:{_IS_ON})\ {_ARTICLE}{_DEVICE}"
_PLAYED = r"on\ (?:the\ )?(?:radio|intercom|speakers?|p\.?a\.?|tape|recording|voicemail|(?:answering\ )?machine)"
_SAID_TO_BE_HEARD = rf"(?:(?:his|her)\ )?(?:voice|heard)\ (?:{_HEARD}|{_ON_A_DEVICE})|{_DEVICE}\ voice"
# Only words for speaking may stand beside a mark: "calls from off screen" is one, and "looks off screen" is not.
_SPEAKING = r"""
    (?:call|shout|yell|scream|speak|talk|say|whisper|sing|read|laugh)(?:s|ing)?|announc(?:es|ing)|continu(?:es|ed|ing)
    |cont|heard|still|voice|phone|radio"""
_NOTE = _compile(
    rf"""(?:(?:{_SPEAKING})\ (?!off$|over$))?(?:(?:in|as|from)\ )?
    (?:{_OFF_SCREEN}|{_IN_BRACKETS}|{_HEARD}|{_PLAYED}|{_SAID_TO_BE_HEARD}|{_JOINED_MARK})(?:\ (?:{_SPEAKING}))?"""
)
# British scripts write (D) for a distorted voice.
_NOTE_BY_THE_NAME = _compile(rf"{_ON_A_DEVICE}|{_DEVICE}|d|on\ the\ line|in\ ear(?:piece)?|電話|전화|[电電][话話]中?")
_EAST_ASIAN_NOTE = _compile(rf"{_LETTER_MARK}|{_JOINED_IN_BRACKETS}")
_SUFFIX = _compile(
    rf"""(?:['’]s?(?:\ voice)??)?[\s,/-]+(?:{_OFF_SCREEN}|{_HEARD}|{_ON_A_DEVICE})$|\ as\ narrator$
    |(?:['’]s?\ (?:(?:recorded\ )?voice|thoughts|voice\ ?mail)|s?\ stimme)$
    |(?<=.)(?:{_JOINED_MARK})$|(?<={_EAST_ASIAN})\ ?(?:{_LETTER_MARK})$"""
)
_PREFIX = _compile(
    r"""^(?:(?:the\ )?voice\ of\ |(?:la\ )?vo(?:ix|z|ce)\ (?:(?:en\ )?off\ )?d(?:[aeio]\ |['’])
    |(?:stimme\ von|голос|głos|صوت|v\.o\.|voice[- ]?over|off[- ]?screen)\ )"""
)


def without_voice_mark(name: str) -> str:
    """`ADA` for `ADA V.O.`, `ADA'S VOICE` or `Voice of Ada`."""
    return _PREFIX.sub("", _SUFFIX.sub("", name)) or name


def has_voice_note(label: str, name: str) -> bool:
    """Whether a note in brackets beside this name says that its owner is not seen."""
    notes = BRACKETED.findall(label)
    return any(_says_unseen(note, name) or any(map(_NOTE_BY_THE_NAME.fullmatch, _parts(note))) for note in notes)


def find_voice_note(speech: str, name: str) -> re.Match[str] | None:
    """The stage direction from which on the speaker is not seen.

    By the name, "on phone" is the far end of the call. In a speech, it is mostly the near end.
    """
    return next((note for note in BRACKETED.finditer(speech) if _says_unseen(note[0], name)), None)


def _says_unseen(note: str, name: str) -> bool:
    is_east_asian = re.search(_EAST_ASIAN, name) is not None
    return any(_NOTE.fullmatch(part) or (is_east_asian and _EAST_ASIAN_NOTE.fullmatch(part)) for part in _parts(note))


def _parts(note: str) -> list[str]:
    """The note as a whole, as in `O/S`, and each of the remarks that it lists."""
    whole = " ".join(unicodedata.normalize("NFKC", note[1:-1][:200]).split())
    return [whole, *(part.strip(" .") for part in re.split(r"[,;/、・]| - |\bcont['’]?d\b", whole, flags=re.I))]
