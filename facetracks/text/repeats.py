"""Each line once, at its own time, from captions that roll up, grow, repeat to highlight a word, or lie in layers."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from facetracks.text.words import SENTENCE_END

# People do repeat themselves. So repeats are taken out only if this share of all cues has one, or so many in a row.
_ROLLING_SHARE, _ROLLING_RUN = 1 / 3, 5
# A stream that is sent in segments cuts a cue in two at each seam. Nobody repeats a line this often with no pause.
_SEAM_SHARE, _SEAM_SECONDS = 0.03, 0.005
_MAX_GAP_SECONDS = 1.0  # After a longer one, the same words are said anew.
_FEWEST_ROLLED_WORDS = 3  # Unless they open a line or a sentence.
_MOST_TYPED_WORDS = 3  # A line that grows by more at once has been joined by the next.
_LONGEST_TYPED_LINE = 80  # Characters.
_LINGERING_SHARE, _LINGERING_SECONDS = 0.6, 0.3  # If so many cues outstay the next one's start this long, they roll.
# A rolling line waits on screen for the next, through any silence. It is said within this time, even slowly.
_SLOW_START_SECONDS, _SLOW_BYTES_A_SECOND = 2.0, 12  # Bytes of UTF-8, since a letter that takes three is a syllable.
_PAIRED_SHARE = 0.7  # Of the cues: if so many share their times with another, they are a text and its translation.

Line = tuple[str, str]  # A voice, and its words.


@dataclass(frozen=True, slots=True)
class Screen:
    """The lines of one cue."""

    start: float
    end: float
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return "\n".join(words for _, words in self.lines)


@dataclass(frozen=True, slots=True)
class _Change:
    """What a screen adds to the one before."""

    lines: tuple[Line, ...]
    joint: str | None = None  # What stands between the old words and the new, if they share a line.


def without_repeats(screens: list[Screen]) -> list[Screen]:
    """`screens` are in order of time."""
    return _in_turn(_paired(_unrolled(_seamless(_flattened(screens)))))


def _flattened(screens: list[Screen]) -> list[Screen]:
    """The same words shown twice at once, as for an outline or a shadow, are one cue."""
    kept: list[Screen] = []
    latest: dict[str, int] = {}
    for screen in screens:
        place = latest.get(words := screen.text.replace("\n", " "))
        if place is not None and _coincide(under := kept[place], screen) and (voice := _one_voice(under, screen)):
            kept[place] = Screen(under.start, max(under.end, screen.end), voice.lines)
        else:
            latest[words] = len(kept)
            kept.append(screen)
    return kept


def _coincide(first: Screen, second: Screen) -> bool:
    return 2 * (min(first.end, second.end) - second.start) > min(first.end - first.start, second.end - second.start)


def _one_voice(first: Screen, second: Screen) -> Screen | None:
    """Whichever of the two names its speaker, unless they name different ones."""
    voices = [{voice for voice, _ in screen.lines} - {""} for screen in (first, second)]
    return second if not voices[0] else first if voices[1] <= voices[0] else None


def _seamless(screens: list[Screen]) -> list[Screen]:
    seams = [
        one.lines == following.lines and abs(following.start - one.end) <= _SEAM_SECONDS
        for one, following in pairwise(screens)
    ]
    if sum(seams) < max(3, _SEAM_SHARE * len(seams)):
        return screens
    joined = screens[:1]
    for screen, is_seam in zip(screens[1:], seams, strict=True):
        joined.append(replace(joined.pop(), end=screen.end) if is_seam else screen)
    return joined


def _paired(screens: list[Screen]) -> list[Screen]:
    groups = [list(group) for _, group in groupby(screens, key=lambda screen: (screen.start, screen.end))]
    if sum(len(group) == 2 for group in groups) < max(2, _PAIRED_SHARE * len(groups)):
        return screens
    joined = []
    for group in groups:
        if len(group) == 2 and (named := _one_voice(*group)):
            lines = tuple((voice or named.lines[0][0], words) for screen in group for voice, words in screen.lines)
            joined.append(replace(named, lines=lines))
        else:
            joined += group
    return joined


def _in_turn(screens: list[Screen]) -> list[Screen]:
    """Rolling lines can also be cues of their own, each of which stays on screen while the next is said."""
    lingers = [
        one.start + _LINGERING_SECONDS < following.start < one.end - _LINGERING_SECONDS and one.end <= following.end
        for one, following in pairwise(screens)
    ]
    if sum(lingers) < max(2, _LINGERING_SHARE * len(lingers)):
        return screens
    ended = [
        _ended(one, one.start, following.start) if one.start < following.start < one.end else one
        for one, following in pairwise(screens)
    ]
    return [*ended, screens[-1]]


def _unrolled(screens: list[Screen]) -> list[Screen]:
    changes = [None, *(_change(before, after) for before, after in pairwise(screens))]
    if len(changes) - changes.count(None) < max(2, _ROLLING_SHARE * len(changes)):
        runs = (list(run) for _, run in groupby(changes, key=bool))
        changes = [change if len(run) >= _ROLLING_RUN else None for run in runs for change in run]
    said: list[Screen] = []
    shown = Screen(0, 0, ())  # The latest screen that brought new words.
    for screen, change in zip(screens, changes, strict=False):
        if change is None:
            said.append(shown := screen)
        elif not change.lines:
            if screen.text == shown.text:
                said[-1] = replace(said[-1], end=max(said[-1].end, screen.end))
        elif change.joint is not None and _is_typed_on(said[-1], change):
            *above, (voice, words) = said[-1].lines
            lines = *above, (voice, words + change.joint + change.lines[0][1]), *change.lines[1:]
            said[-1], shown = Screen(said[-1].start, screen.end, lines), screen
        else:
            said[-1] = _ended(said[-1], shown.start, screen.start)
            said.append(replace(shown := screen, lines=change.lines))
    return said


def _ended(rolled: Screen, complete_at: float, next_start: float) -> Screen:
    said_by = complete_at + _SLOW_START_SECONDS + len(rolled.text.encode(errors="replace")) / _SLOW_BYTES_A_SECOND
    return replace(rolled, end=min(rolled.end, next_start, round(said_by, 3)))


def _is_typed_on(last: Screen, change: _Change) -> bool:
    words, added = last.lines[-1][1], change.lines[0][1]
    is_open = len(words) < _LONGEST_TYPED_LINE and not SENTENCE_END.search(words[-8:])
    return (is_open and len(added.split()) <= _MOST_TYPED_WORDS) or (not change.joint and len(added) <= 2)


def _change(before: Screen, after: Screen) -> _Change | None:
    """None if `after` repeats nothing of `before`."""
    if after.start == before.start:
        return None
    old, new = before.text, after.text
    flat_old, flat_new = old.replace("\n", " "), new.replace("\n", " ")
    is_soon = after.start - before.end <= _MAX_GAP_SECONDS
    if flat_old == flat_new:
        return _Change(()) if is_soon and _one_voice(before, after) else None
    for start in (0, *(place + 1 for place, letter in enumerate(flat_old) if letter == " ")):
        if flat_new.startswith(kept := flat_old[start:]):
            opens_line, following = not start or old[start - 1] == "\n", new[len(kept) : len(kept) + 1]
            if following in ("", "\n") and opens_line:
                return _Change(_lines_after(after, len(kept)))
            opens_sentence = following in ("", " ") and SENTENCE_END.search(old[max(0, start - 8) : start])
            if len(kept.split()) >= _FEWEST_ROLLED_WORDS or (is_soon and (opens_line or opens_sentence)):
                joint = None if following == "\n" else " " if following == " " else ""
                return _Change(_lines_after(after, len(kept)), joint)
    # Rows may be painted on, and wiped, in any order.
    is_repainted = set(before.lines) < set(after.lines) or set(after.lines) < set(before.lines)
    return (
        _Change(tuple(line for line in after.lines if line not in before.lines)) if is_repainted and is_soon else None
    )


def _lines_after(screen: Screen, characters: int) -> tuple[Line, ...]:
    lines = []
    for voice, words in screen.lines:
        if rest := words[max(characters, 0) :].strip():
            lines.append((voice, rest))
        characters -= len(words) + 1
    return tuple(lines)
