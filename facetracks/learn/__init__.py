"""Learning from labels, unlabelled rows and pair constraints. Arrays in, arrays out; see docs/learning.md."""

# ruff: noqa: F401
from facetracks.learn.classifier import JointClassifier
from facetracks.learn.clustering.agglomerative import ConstrainedAgglomerative
from facetracks.learn.clustering.kmeans import ConstrainedKMeans
from facetracks.learn.clustering.scores import ClusterScores, score_clusters
from facetracks.learn.metrics import GMML, ITML, KISSME, LDML, LMNN, METRICS, MMC, MetricLearner
from facetracks.learn.pairs import dissimilar_pairs, similar_pairs
from facetracks.learn.prototypes import PrototypeModel
