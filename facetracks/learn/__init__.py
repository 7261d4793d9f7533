"""Learning from labels, unlabelled rows and pair constraints. Arrays in, arrays out; see docs/learning.md."""

from facetracks.learn.classifier import JointClassifier
from facetracks.learn.metrics import GMML, KISSME, METRICS, MetricLearner
from facetracks.learn.pairs import dissimilar_pairs, similar_pairs

__all__ = ["GMML", "KISSME", "METRICS", "JointClassifier", "MetricLearner", "dissimilar_pairs", "similar_pairs"]
