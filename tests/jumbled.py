"""The demo as two seasons with random names and lines, for the tests of statistics."""

import shutil
from dataclasses import replace

import numpy as np

import facetracks
from facetracks.core.nouns import Speech
from facetracks.output.result_files import write_results

ATTRIBUTES = {"ADA": {"gender": "woman", "actor": "=1+1"}, "Cleo": {"gender": "woman"}, "Bruno": {"gender": "man"}}
FACES = [("Ada", 0), ("Bruno", 0), ("Cleo", 0), ("unknown", 0), ("unknown", 1), ("unknown", 2)]
NAMED = [(name, "character", 0) for name in ("Ada", "Bruno", "Cleo", "Narrator")] + [("Ada", "voice", 0)]
NOBODY = [("", "none", 0), ("Man", "generic", 0), ("All", "group", 0)]


def random_lines(rng, speakers, seconds, headings):
    """They overlap each other and the cuts, and the last ones outlast the video."""
    starts = np.sort(rng.uniform(0, seconds + 2, 30 * bool(speakers))).round(3).tolist()
    for start in starts:
        name, kind, cluster = speakers[rng.integers(len(speakers))]
        end, scene = round(start + rng.uniform(0.1, 2), 3), int(4 * start / seconds) * headings
        yield Speech(start, end, name, "Words.", kind, scene, cluster=cluster)


def jumble(demo_run, out):
    """Each episode knows less of who speaks than the one before."""
    result = facetracks.load(shutil.copytree(demo_run, out))
    (show,), (demo,), rng, episodes = result.shows, result.episodes, np.random.default_rng(1), []
    for number, speakers in enumerate([[*NAMED, *NOBODY, ("", "none", 1)], NAMED + NOBODY, NOBODY, []]):
        tracks = []
        for track in demo.tracks:
            name, cluster = FACES[rng.integers(len(FACES))]
            tracks.append(replace(track, name=name, cluster=cluster, confidence=round(rng.uniform(0.6, 1), 4)))
        files = replace(demo.episode, name=f"Episode {number}", season=1 + number % 2)
        episodes.append(replace(demo, record=replace(demo.record, episode=files), tracks=tracks))
        vars(episodes[-1])["speech"] = list(random_lines(rng, speakers, demo.record.video_info.duration, number == 0))
    result = replace(result, shows=[replace(show, episodes=episodes, attributes=ATTRIBUTES)], key="jumbled")
    write_results(result)
    return result
