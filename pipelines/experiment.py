"""Take a show's arrays, hand back other ones, and score each result. docs/experiments.md describes the arrays."""

import argparse
import sys
from pathlib import Path

import numpy as np

import facetracks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder that process_season.py wrote")
    parser.add_argument("--truth", type=Path, nargs="+", required=True, help="<episode>.truth.csv files, or folders")
    parser.add_argument("--show", help="if the folder holds several")
    options = parser.parse_args()

    experiment = facetracks.Experiment(options.out, options.show)
    descriptors, labels, links = experiment.descriptors, experiment.labels, experiment.links
    sure = labels[labels.log_odds > 1]
    projection = np.random.default_rng(0).normal(size=(descriptors.shape[1], 32))
    nearest = (descriptors @ descriptors[sure.track].T).argmax(axis=1)
    results = {
        "as it ran": experiment.result,
        "a tenth of the sure labels": experiment.run(labels=sure[::10]),
        "no must-links": experiment.run(links=links[links.log_odds < 0]),
        "descriptors projected to 32 numbers": experiment.run(descriptors=descriptors @ projection),
        "the name of the nearest sure label": experiment.with_names(sure.name[nearest]),
    }
    for title, result in results.items():
        print(f"{facetracks.evaluate(result, options.truth).figures['track_accuracy']:5.1f}%  {title}")


if __name__ == "__main__":
    try:
        main()
    except facetracks.FacetracksError as error:
        sys.exit(str(error))
