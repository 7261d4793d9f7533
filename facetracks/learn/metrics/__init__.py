"""Mahalanobis metrics, one file each over `base`."""

from facetracks.learn.metrics.base import MetricLearner
from facetracks.learn.metrics.gmml import GMML
from facetracks.learn.metrics.kissme import KISSME

METRICS: dict[str, type[MetricLearner]] = {"gmml": GMML, "kissme": KISSME}
