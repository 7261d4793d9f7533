"""How well a layout is found from a file's shape, and how often text that is no script gets speakers.

python pipelines/benchmarks/script_layouts.py DATA

Real transcripts are typed again in other layouts, with their action between the turns, and each reading is compared
with that of the original. The texts without speakers are passages of the subtitles, which look most like a script.
"""

import sys
import textwrap
from collections import Counter
from pathlib import Path

from facetracks import text
from facetracks.text.layouts import read_any_layout
from facetracks.text.names import name_key
from facetracks.text.pieces import cut_cues
from facetracks.text.turns import Turn
from facetracks.text.words import plain_words

LAYOUTS = {
    "NAME. line": "{NAME}. {line}\n\n",
    "Name. line": "{name}. {line}\n\n",
    "Name. line, no blank lines": "{name}. {line}\n",
    "Name. above the line": "{name}.\n{line}\n\n",
    "NAME line": "{NAME} {line}\n\n",
    "Name    line": "{name}    {line}\n",
    "Name 0:03 above the line": "{name} {minute}:03\n{line}\n\n",
    "Name「line」": "{name}「{line}」\n",
}
PASSAGE_CUES = (8, 30, 200, 10_000)
MAX_PASSAGES = 10  # Of each length, from each file.


def typed(turns: list[Turn], layout: str) -> str:
    parts = []
    for number, turn in enumerate(turns):
        name, line = turn.speaker.title(), textwrap.fill(turn.text, 60)
        parts.append(layout.format(name=name, NAME=name.upper(), line=line, minute=number % 60))
        parts += [f"{action}\n" + "\n" * layout.endswith("\n\n") for action in turn.trailing]
    return "".join(parts)


def openings(turns: list[Turn]) -> Counter[tuple[str, ...]]:
    return Counter((name_key(turn.speaker), *plain_words(turn.text)[:1]) for turn in turns if turn.speaker)


def read(script: str) -> list[Turn]:
    return [turn for draft in read_any_layout(script) for turn in draft.turns()]


def main(data: Path) -> None:
    folders = sorted((data / "text").iterdir())
    paths = [next(path for path in folder.glob("transcript.*") if ".alt" not in path.name) for folder in folders]
    scripts = [[turn for turn in text.read_transcript(path).turns if turn.speaker and turn.text] for path in paths]
    for name, layout in LAYOUTS.items():
        pairs = [(openings(turns), openings(read(typed(turns, layout)))) for turns in scripts]
        total = sum(true.total() for true, _ in pairs)
        right = sum((true & found).total() for true, found in pairs) / total
        extra = sum((found - true).total() for true, found in pairs) / total
        print(f"{name}: {right:.1%} of {total} turns found, {extra:.1%} more invented")

    dumps = [cut_cues(text.read_subtitles(min(folder.glob("subtitles*"))).cues, set()) for folder in folders]
    for length in PASSAGE_CUES:
        passages = []
        for pieces in dumps:
            cues = [""] * (pieces[-1].cue + 1)
            for piece in pieces:
                cues[piece.cue] += f"{piece.text} "
            passages += ["\n".join(cues[start : start + length]) for start in range(0, len(cues), length)][
                :MAX_PASSAGES
            ]
        print(f"{length} cues: {sum(bool(openings(read(one))) for one in passages)} of {len(passages)} get speakers")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
