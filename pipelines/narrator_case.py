"""Wrong names when a quarter of the lines go, unmarked, to a narrator who is never seen.

Usage: python pipelines/narrator_case.py DATA RUNS [SEEDS]

RUNS holds finished runs of DATA/drama and DATA/sitcom. Shares are of the truth's samples, as in `evaluate`.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import facetracks
from facetracks.analysis.ablation import AblationInput, TruthScorer
from facetracks.analysis.scores import STRANGER, share
from facetracks.analysis.truth import pair_truth
from facetracks.evidence.gather import gather_evidence
from facetracks.evidence.table import Evidence
from facetracks.store.results import ShowResult

NARRATED = 0.25


def with_narrator(show: ShowResult, seed: int) -> Evidence:
    rng, parts = np.random.default_rng(seed), []
    for episode in show.episodes:
        lines = episode.speech
        chosen = set(rng.permutation(len(lines))[: round(NARRATED * len(lines))].tolist())
        speech = [
            replace(one, speaker="Teller", kind="character") if k in chosen else one for k, one in enumerate(lines)
        ]
        parts.append(gather_evidence(episode.features(), speech))
    return Evidence.joined(parts)


def main(data: Path, runs: Path, seeds: int) -> None:
    print("| Show | Wrong names, mean | worst seed | Cast's time named, mean |\n|---|---|---|---|")
    for name in ("drama", "sitcom"):
        result = facetracks.load(runs / name)
        inputs = AblationInput.of_show(result.shows[0])
        scorer = TruthScorer.read(inputs, pair_truth(data / "truth", [one.name for one in result.episodes])[0])
        assert scorer.samples
        person, wrong, named = scorer.samples.person, [], []
        for seed in range(seeds):
            naming = replace(inputs, evidence=with_narrator(inputs.show, seed)).name(result.settings.naming)
            answer = np.append(scorer.people.numbers(naming.name.tolist()), STRANGER)[scorer.row]
            wrong.append(share((answer != person)[answer != STRANGER]))
            named.append(share((answer == person)[person != STRANGER]))
        print(f"| {name} | {np.mean(wrong):.1f} | {max(wrong)} | {np.mean(named):.1f} |", wrong)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 10)
