"""Mahalanobis metrics, one file each over `base`."""

from facetracks.learn.metrics.base import MetricLearner
from facetracks.learn.metrics.gmml import GMML
from facetracks.learn.metrics.itml import ITML
from facetracks.learn.metrics.kissme import KISSME
from facetracks.learn.metrics.ldml import LDML
from facetracks.learn.metrics.lmnn import LMNN
from facetracks.learn.metrics.mmc import MMC

METRICS: dict[str, type[MetricLearner]] = {
    metric.__name__.lower(): metric for metric in (MMC, GMML, LMNN, ITML, LDML, KISSME)
}
