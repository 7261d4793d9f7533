import numpy as np

import facetracks
from facetracks.analysis.explanations import explain


def test_explanations_agree_with_the_tracks_that_they_cite(demo_run):
    show = facetracks.load(demo_run).shows[0]
    tracks, vectors = show.episodes[0].tracks, show.people.vectors.astype(float)
    explanations = explain(show, range(len(tracks)))
    assert all(any(part) for part in zip(*explanations, strict=True))
    for track, why in zip(tracks, explanations, strict=True):
        assert (why.line.speaker if why.line else "") == track.weak_label
        if why.line:
            spoken = {
                line.text for line in show.episodes[0].speech if line.start < track.end and track.start < line.end
            }
            assert why.line.during == (why.line.text in spoken)
        labelled = [other.index for other in tracks if other.weak_label and other is not track]
        best = np.sort(vectors[labelled] @ vectors[track.index])[::-1][:4]
        assert np.allclose([neighbour.likeness for neighbour in why.nearest], best, atol=0.006)
        assert all(neighbour.label == tracks[neighbour.row].weak_label for neighbour in why.nearest)
        assert all(tracks[row].start < track.end and track.start < tracks[row].end for row in why.apart)
        assert all(tracks[link.row].name == track.name for link in why.together if link.firm)
    assert explain(show, [5]) == explanations[5:6]
