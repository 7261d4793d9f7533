"""Fit the weights of weak labelling, and report them on episodes and shows that the fit did not see.

Usage: python pipelines/fit_weak_labels.py KIT [--write]

KIT has a folder for each episode, named SHOW_EPISODE, with tracks.csv, speech.csv and truth.csv (track,name).
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from facetracks.evidence import weak_weights
from facetracks.evidence.weak_labels import ROUNDS, EpisodeCues, Weights, episode_cues
from facetracks.files.boxes import read_boxes
from facetracks.files.tables import read_table
from facetracks.text import read_speech

WEIGHT_DECAY = 2.0  # Higher keeps cues that say the same thing from pulling against each other.
TRACK_SHARES = (0.2, 0.3, 0.4)
HEADER = '''"""The weight of each cue in each round. Written by pipelines/fit_weak_labels.py."""

WEIGHTS: dict[str, tuple[float, ...]] = {
'''


@dataclass(frozen=True)
class Example:
    episode: str
    variant: str
    evidence: EpisodeCues
    truth: np.ndarray  # Each track's name.

    @property
    def show(self) -> str:
        return self.episode.split("_")[0]


def read_examples(folder: Path) -> list[Example]:
    """The episode as it is, and with less: one set of weights must serve tracks without lips or threads too."""
    boxes, speech = read_boxes(folder / "tracks.csv"), read_speech(folder / "speech.csv")
    table = read_table(folder / "truth.csv", ("track", "name"))
    names = dict(zip(table.text("track"), table.text("name"), strict=True))
    truth = np.array([names[track] for track in boxes.ids], dtype=object)
    variants = {"all cues": (boxes.lip_motion, boxes.thread), "no threads": (boxes.lip_motion, None)}
    examples = []
    for variant, (lip_motion, thread) in (variants | {"no lips": (None, boxes.thread)}).items():
        evidence = episode_cues(boxes.time, boxes.track, boxes.box, speech, lip_motion, None, thread)
        assert evidence
        examples.append(Example(folder.name, variant, evidence, truth))
    return examples


def loss_and_gradient(weights: np.ndarray, examples: list[Example], cues: list[np.ndarray]) -> tuple[float, np.ndarray]:
    """A track whose person is no candidate is explained by "somebody else" or by any line that names no character."""
    loss, gradient = WEIGHT_DECAY * weights @ weights / 2, WEIGHT_DECAY * weights
    for example, matrix in zip(examples, cues, strict=True):
        candidates = example.evidence.candidates
        track = candidates.track
        is_true = candidates.is_character & (candidates.name == example.truth[track])
        is_other = np.bincount(track, is_true) == 0
        odds = np.exp(matrix @ weights)
        right_odds = odds * (is_true | (is_other[track] & ~candidates.is_character))
        total, right = 1 + np.bincount(track, odds), is_other + np.bincount(track, right_odds)
        loss += np.log(total / right).sum()
        gradient += matrix.T @ (odds / total[track] - right_odds / right[track])
    return loss, gradient


def fit(examples: list[Example]) -> Weights:
    weights: dict[str, list[float]] = {}
    for number in range(ROUNDS):
        guesses = [example.evidence.probabilities(weights, number) if number else None for example in examples]
        cues = [example.evidence.cues(guess) for example, guess in zip(examples, guesses, strict=True)]
        matrices = [np.stack(list(named.values()), axis=1) for named in cues]
        found = minimize(loss_and_gradient, np.zeros(len(cues[0])), (examples, matrices), "L-BFGS-B", jac=True)
        for name, weight in zip(cues[0], found.x, strict=True):
            weights.setdefault(name, [0.0] * ROUNDS)[number] = round(float(weight), 2)
    return weights


def judge(example: Example, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each track's best label and whether it is right, the most confident first."""
    best = example.evidence.labels(weights).best()
    best = best.where(np.argsort(-best.confidence))
    return best.confidence, best.name == example.truth[best.track]


def report(title: str, examples: list[Example], fold: Callable[[Example], str]) -> None:
    fits = {held: fit([e for e in examples if fold(e) != held]) for held in set(map(fold, examples))}
    for variant in dict.fromkeys(example.variant for example in examples):
        judged = [(judge(e, fits[fold(e)]), len(e.truth)) for e in examples if e.variant == variant]
        counts = [(right, (np.array(TRACK_SHARES) * tracks).astype(int)) for (_, right), tracks in judged]
        precision = np.mean([[100 * right[:count].sum() / count for count in tops] for right, tops in counts], axis=0)
        print(f"{title}, {variant}: precision", " / ".join(f"{value:.1f}" for value in precision))
        confidence, right = np.concatenate([result for result, _ in judged], axis=1)
        bands = np.digitize(confidence, (0.3, 0.5, 0.7, 0.9))
        pairs = (f"{confidence[bands == b].mean():.2f}: {right[bands == b].mean():.2f}" for b in np.unique(bands))
        print("    confidence: share right  ", "   ".join(pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights by a fit to all episodes")
    arguments = parser.parse_args()
    examples = [example for path in sorted(arguments.kit.glob("*/truth.csv")) for example in read_examples(path.parent)]
    report("Leaving one episode out", examples, lambda example: example.episode)
    report("Leaving one show out", examples, lambda example: example.show)
    if arguments.write:
        rows = "".join(f'    "{name}": {tuple(weights)},\n' for name, weights in fit(examples).items())
        Path(weak_weights.__file__).write_text(HEADER + rows + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
