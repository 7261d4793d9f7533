"""The full loss against the labelled term alone, as more and more weak labels are corrupted.

    python pipelines/benchmarks/label_noise.py DATA [--out FOLDER] [--config FILE]

DATA holds drama/, sitcom/, truth/ and models/. The runs are kept in FOLDER, so that only the first decodes video.
Both losses get the same corrupted labels, and the gain's 95% interval is over seeds.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import stats

import facetracks
from facetracks.analysis.ablation import FULL, LABELLED_ONLY, AblationInput, TruthScorer
from facetracks.analysis.comparison import sweep_noise
from facetracks.analysis.truth import pair_truth

SHOWS = ("drama", "sitcom")
SHARES = (0.0, 0.1, 0.2, 0.3)


def compare(alone: list[float], full: list[float]) -> str:
    gains = np.subtract(full, alone)
    margin = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    return f"{np.mean(alone):.1f} | {np.mean(full):.1f} | {gains.mean():+.1f} ± {margin:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("facetracks-out"))
    parser.add_argument("--config", type=Path)
    parser.add_argument("--seeds", type=int, default=40)
    options = parser.parse_args()
    settings = facetracks.Settings.read(options.config) if options.config else facetracks.Settings()

    print("| Show | Corrupted | Pipeline: labelled only | full | gain | Classifier: labelled only | full | gain |")
    print("|---" * 8 + "|")
    for name in SHOWS:
        models = options.data / "models"
        result = facetracks.identify(options.data / name, options.out / name, settings=settings, models=models)
        inputs = AblationInput.of_show(result.shows[0])
        files, _ = pair_truth(options.data / "truth", [episode.name for episode in result.episodes])
        curves = sweep_noise(inputs, result.settings.naming, TruthScorer.read(inputs, files), SHARES, options.seeds)
        for alone, full in zip(curves[LABELLED_ONLY], curves[FULL], strict=True):
            gains = compare(alone.pipeline, full.pipeline), compare(alone.classifier, full.classifier)
            print(f"| {name} | {alone.value:.0%} | {' | '.join(gains)} |")


if __name__ == "__main__":
    main()
