import socket

import pytest

from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import Episode
from facetracks.core.progress import ignore
from facetracks.execution import cluster

EPISODES = [Episode("a", "a.mkv")]


@pytest.fixture
def dask(monkeypatch, tmp_path):
    """A scheduler on loopback, in this process, with no workers yet."""
    from distributed import LocalCluster

    monkeypatch.setattr(cluster, "_SCHEDULER_SECONDS", 1)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(
        n_workers=0, threads_per_worker=1, processes=False, scheduler_kwargs={"dashboard": False}, **local
    ) as made:
        yield made


def work(address, progress=ignore, function=repr):
    return [future for _, future in cluster.map_on_cluster(address, function, EPISODES, (), progress)]


def test_a_scheduler_with_no_workers_is_reported_and_given_up(dask, monkeypatch):
    monkeypatch.setattr(cluster, "_WORKER_SECONDS", 0)
    news = []
    with pytest.raises(FacetracksError, match=r"has had no workers.*dask worker tcp://"):
        work(dask.scheduler_address, news.append)
    assert "has no workers" in news[0].subject


def test_a_late_worker_is_used_and_its_error_is_its_own(dask):
    def fail(episode):
        raise OSError(f"no {episode.video}")

    (future,) = work(dask.scheduler_address, lambda news: dask.scale(1), fail)
    assert str(future.exception()) == "no a.mkv"


@pytest.mark.parametrize("error", [ValueError, OSError])
def test_our_own_errors_are_not_blamed_on_the_scheduler(dask, error):
    def fail(news):
        raise error("ours")

    with pytest.raises(error, match="ours"):
        work(dask.scheduler_address, fail)


def test_a_scheduler_that_goes_away(dask):
    with pytest.raises(FacetracksError, match="No answer from the Dask scheduler"):
        work(dask.scheduler_address, lambda news: dask.close())


def test_a_wrong_address(monkeypatch):
    monkeypatch.setattr(cluster, "_SCHEDULER_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(FacetracksError, match="No answer from the Dask scheduler"):
            work(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(FacetracksError, match="is not an address"):
        work("tcp://127.0.0.1:port")
