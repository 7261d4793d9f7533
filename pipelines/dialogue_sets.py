"""Shows with anonymous speakers and their true names, for pipelines/fit_dialogue_names.py."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path

from facetracks import text
from facetracks.core.nouns import Speech
from facetracks.files.tables import read_table
from facetracks.text import english
from facetracks.text.mentions import Form, find_mentions
from facetracks.text.names import name_key
from facetracks.text.words import plain_words

MOVED_TURNS = 0.1
SECONDS_PER_WORD = 0.35
SCENE_BREAK_SECONDS = 4.0


@dataclass(frozen=True)
class Season:
    show: str
    has_all_names: bool  # A transcript's labels lack surnames and nicknames, which then look like nobody's.
    episodes: dict[str, list[Speech]]
    truth: dict[str, frozenset[str]]  # The words that count as each speaker's name. Others are not scored.

    def singly(self) -> list["Season"]:
        return [replace(self, episodes={name: lines}) for name, lines in self.episodes.items()]

    def lines_spoken(self) -> Counter[str]:
        return Counter(line.speaker for lines in self.episodes.values() for line in lines if line.speaker in self.truth)

    def cast_list(self, min_lines: int = 0) -> text.CastList:
        """What a user would list: the speakers with so many lines, under all their names."""
        owners, lines = Counter(word for words in self.truth.values() for word in words), self.lines_spoken()
        listed = [sorted(words) for speaker, words in self.truth.items() if lines[speaker] >= min_lines]
        own = [[word for word in words if owners[word] == 1] for words in listed]
        return text.CastList({word: words[0] for words in own for word in words})


def read_diarised(folder: Path) -> Season:
    table = read_table(folder / "truth.csv", ("speaker", "names"))
    names = zip(table.text("speaker"), table.text("names"), strict=True)
    episodes = {path.stem: text.read_speech(path) for path in sorted(folder.glob("e*.csv"))}
    truth = {speaker: frozenset(words.split()) for speaker, words in names if words}
    return Season(folder.name, True, episodes, truth)


def read_transcribed(folder: Path) -> list[Season]:
    """The transcripts of each show, a sentence to a line, with a tenth of the turns moved as a diariser would."""
    shows: dict[str, dict[str, list[Speech]]] = defaultdict(dict)
    for path in sorted(folder.glob("*/transcript.*")):
        if len(path.suffixes) == 1:
            shows[re.sub(r"-s\d+e\d+$", "", path.parent.name)][path.parent.name] = _timed(text.read_transcript(path))
    seasons = []
    for show, episodes in shows.items():
        episodes, _ = text.unify_speakers(episodes)
        named = {line.speaker for lines in episodes.values() for line in lines if line.kind in ("character", "voice")}
        said = {word for lines in episodes.values() for line in lines for word in plain_words(line.text)}
        words = {name: {*plain_words(name), name_key(name)} - english.NEVER_NAMES for name in named}
        forms = {m.form for m in find_mentions(([line.text for line in e] for e in episodes.values()), {}).found}
        truth = {name: _with_other_forms(words[name], forms) for name in sorted(named) if words[name] & said}
        misdiarised = {name: _misdiarised(lines, name) for name, lines in episodes.items()}
        seasons.append(Season(show, False, misdiarised, truth))
    return seasons


def _with_other_forms(words: set[str], forms: set[Form]) -> frozenset[str]:
    """A transcript's label has one form of a name. Add its short forms, and the unshared other half of a full name."""
    full = [form for form in forms if len(form) == 2]
    uses = Counter(word for form in full for word in form)
    halves = {word for form in full if words.intersection(form) for word in form if uses[word] == 1}
    short = {word[:letters] for word in words for letters in range(3, len(word)) if (word[:letters],) in forms}
    return frozenset(words | halves | short)


def _timed(transcript: text.Transcript) -> list[Speech]:
    lines: list[Speech] = []
    for turn in transcript.turns:
        for sentence in re.split(r"(?<=\w{4}[.!?])\s+", turn.text):
            start = lines[-1].end + (SCENE_BREAK_SECONDS if lines[-1].scene != turn.scene else 0.2) if lines else 0.0
            end = start + SECONDS_PER_WORD * (1 + len(sentence.split()))
            lines.append(Speech(start, end, turn.speaker, sentence, turn.kind, turn.scene))
    return lines


def _misdiarised(lines: list[Speech], seed: str) -> list[Speech]:
    chance = random.Random(seed)
    turns = [list(turn) for _, turn in groupby(lines, lambda line: line.speaker)]
    moved = []
    for number, turn in enumerate(turns):
        speaker = turn[0].speaker
        others = [near[0].speaker for near in turns[max(number - 5, 0) : number + 6] if near[0].speaker != speaker]
        if others and chance.random() < MOVED_TURNS:
            speaker = chance.choice(others)
        moved += [replace(line, speaker=speaker) for line in turn]
    return moved


def with_gaps(season: Season, share: float = 0.08) -> Season:
    """Some lines have no speaker, as when a voice is not recognised."""
    chance = random.Random(season.show)
    return _respoken(season, lambda _, line: "" if chance.random() < share else line.speaker)


def with_a_lead_unheard(season: Season) -> Season:
    """The second speaker's voice is never recognised, so a name that is often called is nobody's."""
    lead, _ = season.lines_spoken().most_common(2)[-1]
    return _respoken(season, lambda _, line: "" if line.speaker == lead else line.speaker)


def with_leads_confused(season: Season, leads: int = 4, stretch_lines: int = 20) -> Season:
    """The main speakers change places at random from one stretch to the next, so that no name is right for them."""
    main = [speaker for speaker, _ in season.lines_spoken().most_common(leads)]

    def confused(number: int, line: Speech) -> str:
        places = random.Random(number // stretch_lines).sample(main, len(main))
        return places[main.index(line.speaker)] if line.speaker in main else line.speaker

    return replace(_respoken(season, confused), truth=season.truth | dict.fromkeys(main, frozenset()))


def _respoken(season: Season, speaker: Callable[[int, Speech], str]) -> Season:
    numbers = count()
    episodes = {
        name: [replace(line, speaker=speaker(next(numbers), line)) for line in lines]
        for name, lines in season.episodes.items()
    }
    return replace(season, episodes=episodes)


def as_bare_words(season: Season) -> Season:
    """No capitals and no punctuation: about as little as the model can read in a language that it does not know."""
    episodes = {
        name: [replace(line, text=" ".join(re.findall(r"[\w']+", line.text.lower()))) for line in lines]
        for name, lines in season.episodes.items()
    }
    return replace(season, episodes=episodes)
