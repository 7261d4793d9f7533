"""The subtitles' own names for speakers, such as `ADA:` and `[Ada]`, told from `Listen:` and `[Sighs]`."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from facetracks.text.names import could_be_speaker, looks_like_name, name_key, parse_speaker
from facetracks.text.words import is_caseless, proper_nouns, without_brackets

# Where capitals do not tell a name from a sound, the names must open this share of the cues. Captions in capitals
# have many more sounds before their lines, in languages that we have no list of sounds for.
MIN_CASELESS_SHARE = 0.08
MIN_CAPITALS_SHARE = 0.4
MIN_REGULARS_SHARE = 0.7  # Of one mark's uses before words, for a tag that is used once to be a name too.

_NOTE = r"\([^()]{0,40}\)|\[[^\[\]]{0,40}\]|（[^（）]{0,40}）"
_COLON_TAG = re.compile(rf"(?P<label>(?:[^:：()\[\]（）]|{_NOTE}){{1,40}})(?::(?!\d|//)|：)\s*")
# Japanese captions put a sign before a voice that comes from out of sight, a telephone or a screen.
_UNSEEN_SIGN = r"(?P<unseen>[≪≫☎📞📱📺📻🔊]\ufe0f?\s*)?"
_MARKED_TAGS = (
    re.compile(
        rf"{_UNSEEN_SIGN}(?P<mark>[\[(（【［〔])(?P<label>(?:[^\[\]()（）【】［］〔〕]|{_NOTE}){{1,30}})[\])）】］〕][:：]?\s*"
    ),
    re.compile(rf"{_UNSEEN_SIGN}(?P<label>\w[\w ]{{0,19}}(?:{_NOTE})?)(?P<mark>[≫＞》>）]+|(?=「))\s*"),
)
_SOUND = re.compile(r"\w+(?:ing|ly|s|ed)$|in \w+|music|applause|laughter|inaudible|indistinct|silence|static", re.I)
_EAST_ASIAN_SOUND = re.compile(
    r"""(?:(?:の|[うくすつぶむるた])音|[足物着信羽銃発]音|音[楽樂乐效]|[曲歌笑泣哭叫語语]|[めの吐寝鼻]息|悲鳴|(?<![の的])[声聲]
    |拍手|鼓掌|[叹嘆][气氣息]|咳嗽?|[払笑]い|込み|ノック|チャイム|ベル|サイレン|あくび|ながら|[声語]で|[いしっ]て
    |소리|[웃울신과적호결동]음|음악|한숨|[며게듯다]|[웃쉬하]고|[영국본]어로?|노래|기침|박수|비명|탄성|환호)$""",
    re.X,
)


class Tag(NamedTuple):
    written: str  # All that stands before the speech.
    label: str
    mark: str  # Which kind of bracket or sign sets it apart.


def opening_tag(line: str) -> Tag | None:
    """What would be the line's name tag, if it is one."""
    if match := _COLON_TAG.match(line):
        return Tag(match[0], match["label"], ":")
    match = next(filter(None, (pattern.match(line) for pattern in _MARKED_TAGS)), None)
    return match and Tag(match[0], match["label"] + " (V.O.)" * bool(match["unseen"]), match["mark"])


def name_tags(cues: list[list[str]], cast: set[str]) -> set[tuple[str, str]]:
    """The label and mark of each tag that names a speaker. `cast` holds the name keys of the transcript's speakers."""
    lines = [line for cue in cues for line in cue]
    uses: Counter[tuple[str, str]] = Counter()
    before_words: Counter[tuple[str, str]] = Counter()
    for cue in cues:
        for line, below in zip(cue, [*cue[1:], ""], strict=False):
            if tag := opening_tag(line):
                uses[tag.label, tag.mark] += 1
                speech = line[len(tag.written) :] or (
                    below if is_caseless(tag.label) and not opening_tag(below) else ""
                )
                before_words[tag.label, tag.mark] += bool(speech)
    names = cast | set(map(name_key, proper_nouns(map(without_brackets, lines))))
    with_colon = _colon_labels(Counter({label: n for (label, mark), n in uses.items() if mark == ":"}), lines, names)
    names |= {name_key(parse_speaker(label)[0]) for label in with_colon}

    marked = [(label, mark) for label, mark in uses if mark != ":" and could_be_speaker(label)]
    sounds_capitalised = any(
        mark != ":" and label[:2].istitle() and _SOUND.match(label.split(" ")[-1]) for label, mark in uses
    )
    tags = {(label, ":") for label in with_colon}
    for label, mark in marked:
        name, kind = parse_speaker(label)
        if not name:
            continue
        spoken = before_words[label, mark]
        is_role = kind == "generic" and spoken and len(name.split()) <= 2
        is_capitalised = name.istitle() and not _may_be_sound(name) and (not sounds_capitalised or spoken > 1)
        if name_key(name) in names or is_role or (is_capitalised and mark in tuple("[(（【［〔")):
            tags.add((label, mark))
    return tags | _recurring(marked, uses, before_words, len(cues))


def _may_be_sound(name: str) -> bool:
    return bool(_SOUND.match(name.split()[-1]) or _SOUND.match(name) or _EAST_ASIAN_SOUND.search(name))


def _colon_labels(counts: Counter[str], lines: list[str], names: set[str]) -> set[str]:
    all_in_capitals = 2 * sum(line.isupper() for line in lines) > len(lines) > 20
    tags_in_mixed_case = 4 * sum(count for label, count in counts.items() if not label.isupper()) > len(lines)
    labels = set()
    for label, count in counts.items():
        name, kind = parse_speaker(label)
        is_short = len(name.split()) <= 2
        is_known = name_key(name) in names or (kind in ("generic", "group") and is_short and "," not in name)
        in_capitals = name.isupper() and (not all_in_capitals or is_short)
        recurs = (count > 1 or tags_in_mixed_case) and ((name.istitle() and is_short) or is_caseless(name))
        if could_be_speaker(label) and (is_known or in_capitals or recurs):
            labels.add(label)
    return labels


def _recurring(
    marked: list[tuple[str, str]],
    uses: Counter[tuple[str, str]],
    before_words: Counter[tuple[str, str]],
    cue_count: int,
) -> set[tuple[str, str]]:
    """Names by the file's own habit: several tags in one kind of mark come back, and have words after them."""
    by_mark: dict[str, dict[str, str]] = defaultdict(dict)
    for label, mark in marked:
        name, kind = parse_speaker(label)
        is_sound = kind != "voice" and name and _may_be_sound(name)
        if looks_like_name(label) and not is_sound and 3 * before_words[label, mark] > 2 * uses[label, mark]:
            by_mark[mark][label] = name
    tags = set()
    for mark, name_of in by_mark.items():
        counts: Counter[str] = Counter()
        for label, name in name_of.items():
            counts[name] += before_words[label, mark]
        regulars = Counter({name: count for name, count in counts.items() if count > 1})
        needed = MIN_CASELESS_SHARE if is_caseless("".join(regulars)) else MIN_CAPITALS_SHARE
        if regulars and len(counts) > 1 and regulars.total() >= needed * cue_count:
            all_uses = sum(count for (_, other), count in before_words.items() if other == mark)
            takes_any = regulars.total() >= MIN_REGULARS_SHARE * all_uses or counts.total() == all_uses
            tags |= {(label, mark) for label, name in name_of.items() if takes_any or name in regulars}
    return tags
