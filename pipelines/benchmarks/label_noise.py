"""The full loss against the labelled term alone, as more and more weak labels are corrupted.

Usage: python pipelines/benchmarks/label_noise.py DATA RUNS [--baseline WEIGHTS.json]

RUNS holds finished runs of DATA/drama and DATA/sitcom. Every column gets the same corrupted labels. With the weights
that `fit_naming.py --labelled-only --save WEIGHTS.json` found, a column gives the labelled term at its best.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import facetracks
from facetracks.analysis.ablation import LABELLED_ONLY, AblationInput, TruthScorer, corrupt_labels, variant
from facetracks.analysis.truth import pair_truth
from facetracks.naming.name_tracks import name_tracks
from facetracks.naming.weights import WEIGHTS, Weights

SHARES = (0.0, 0.1, 0.3, 0.5)


def with_gain(alone: np.ndarray, full: np.ndarray) -> str:
    """The full loss's gain has its 95% interval over seeds."""
    margin = f" ± {stats.t.ppf(0.975, len(full) - 1) * stats.sem(full - alone):.1f}" if len(full) > 1 else ""
    return f"{alone.mean():.1f} | {(full - alone).mean():+.1f}{margin}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--seeds", type=int, default=30)
    options = parser.parse_args()
    refitted = [Weights(**json.loads(options.baseline.read_bytes()))] if options.baseline else []

    print(
        "| Show | Corrupted | Full loss | Labelled only | Gain |" + " Labelled only, refitted | Gain |" * len(refitted)
    )
    for name in ("drama", "sitcom"):
        result = facetracks.load(options.runs / name)
        inputs, settings = AblationInput.of_show(result.shows[0]), result.settings.naming
        scorer = TruthScorer.read(inputs, pair_truth(options.data / "truth", [one.name for one in result.episodes])[0])
        models = [(settings, WEIGHTS), *((variant(settings, LABELLED_ONLY), each) for each in (WEIGHTS, *refitted))]
        for share in SHARES:
            noisy = [corrupt_labels(inputs.evidence, share, seed) for seed in range(options.seeds if share else 1)]
            full, *others = (
                np.array([100 * scorer.right(name_tracks(one, model, weights=weights).name).mean() for one in noisy])
                for model, weights in models
            )
            print(
                f"| {name} | {share:.0%} | {full.mean():.1f} | {' | '.join(with_gain(one, full) for one in others)} |"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
