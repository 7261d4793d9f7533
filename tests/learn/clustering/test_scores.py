import pytest

from facetracks.learn import score_clusters


def test_a_worked_example():
    scores = score_clusters(list("aaabbc"), [0, 0, 1, 1, 1, 1])
    assert scores.purity == pytest.approx(4 / 6)
    assert scores.clicks == 2 + 2
    assert scores.adjusted_rand == pytest.approx((2 - 4 * 7 / 15) / (5.5 - 4 * 7 / 15))
    assert 0 < scores.nmi < 1


def test_perfect_clusters_need_a_click_each_and_singletons_a_click_a_row():
    assert score_clusters(list("aabbc"), [5, 5, 2, 2, 9]) == pytest.approx((1, 1, 1, 3))
    assert score_clusters(list("aabbc"), range(5)).clicks == 5


def test_lengths_must_match():
    with pytest.raises(ValueError, match=r"\(2,\) and \(1,\)"):
        score_clusters([0, 1], [0])
