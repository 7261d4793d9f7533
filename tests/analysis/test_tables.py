"""Every figure, counted again millisecond by millisecond from the tables that a run writes."""

import csv
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise, permutations
from xml.etree import ElementTree

import numpy as np
import pandas
import pytest

import facetracks
from facetracks.analysis.tables import COLUMNS
from facetracks.files.tables import as_cell
from facetracks.output.exports.spreadsheets import table
from tests.jumbled import jumble

GENDERS = {"Ada": "woman", "Cleo": "woman", "Bruno": "man"}
REST = ("unknown", "unattributed")


def ms(seconds):
    return round(1000 * seconds)


def close(expected):
    return pytest.approx(expected, abs=0.02)


class Recount:
    """One episode, from faces.csv and speech.csv, the numbers in tracks.csv, and the times of cuts and scenes."""

    def __init__(self, episode, out):
        info = episode.record.video_info
        self.shots, self.scenes = (
            [
                (ms(row.start), ms(row.end))
                for row in pandas.read_csv(out / name).itertuples()
                if row.episode == episode.name
            ]
            for name in ("shots.csv", "scenes.csv")
        )
        self.length = ms(info.duration)
        self.seen, self.heard, self.size = (
            defaultdict(lambda k=k: np.zeros(self.length, k)) for k in (bool, bool, float)
        )
        self.present, self.tracks, self.turns = defaultdict(set), [], []
        clusters = pandas.read_csv(episode.folder / "tracks.csv", index_col="track").cluster
        for track, rows in pandas.read_csv(episode.folder / "faces.csv").groupby("track"):
            name = f"Person {clusters[track]:.0f}" if clusters[track] > 0 else rows.name.iloc[0]
            for time in rows.time:
                frame = slice(ms(round(time * info.fps) / info.fps), ms(round(time * info.fps + 1) / info.fps))
                self.seen[name][frame] = True
                self.size[name][frame] = np.maximum(self.size[name][frame], rows.h.mean() / info.height)
                self.present[name] |= {self.scene_at(frame.start), self.scene_at(frame.stop - 1)}
            doubt = 1 - rows.confidence.iloc[0]
            self.tracks.append((name, len(rows) / info.fps, doubt, self.scene_at(ms(rows.time.min()))))
        for line in pandas.read_csv(episode.folder / "speech.csv").itertuples():
            if ms(line.start) < self.length:
                name = line.speaker if line.kind in ("character", "voice") else "unattributed"
                name = f"Person {line.cluster:.0f}" if line.cluster > 0 else name
                self.heard[name][ms(line.start) : ms(line.end)] = True
                self.turns.append((name, line.start, line.end, scene := self.scene_at(ms(line.start + line.end) / 2)))
                self.present[name] |= {scene} if line.kind != "voice" else set()
        self.speakers = set(self.heard)
        self.people = {*self.seen, *self.heard} - set(REST)

    def scene_at(self, time):
        return sum(start <= time for start, _ in self.scenes)

    def is_heard(self, name):
        if name in REST:
            return name == "unattributed" and bool(self.speakers)
        return any(one.startswith("Person") if name.startswith("Person") else one not in REST for one in self.speakers)

    def listens(self, name, speakers):
        others = np.any([self.heard[other] for other in speakers], axis=0)
        return (self.seen[name] & ~self.heard[name] & others).sum() / 1000

    def character(self, name):
        seen, heard, size, figures = self.seen[name], self.heard[name], self.size[name], {}
        if name != "unattributed":
            masks = {"screen": seen, "close": size >= 1 / 3, "long": seen & (size < 1 / 7)}
            masks["medium"] = seen & ~masks["close"] & ~masks["long"]
            figures = {f"{key}_seconds": mask.sum() / 1000 for key, mask in masks.items()}
            figures |= {"shots": sum(seen[a:b].any() for a, b in self.shots), "scenes": len(self.present[name])}
        if name not in REST and not name.startswith("Person"):
            figures |= self.range_of(name, figures["screen_seconds"])
        if self.is_heard(name):
            figures["speaking_seconds"] = heard.sum() / 1000
        if self.is_heard(name) and name not in REST:
            figures["speaking_on_screen_seconds"] = (heard & seen).sum() / 1000
            figures["speaking_face_not_seen_seconds"] = (heard & ~seen).sum() / 1000
            figures["listening_seconds"] = self.listens(name, self.people)
        return figures

    def range_of(self, name, seconds):
        part = sum(s for who, s, _, _ in self.tracks if who == name) / sum(s for _, s, _, _ in self.tracks)
        loss, gain = np.zeros(2), np.zeros(2)  # A mean and a variance.
        for who, s, doubt, scene in self.tracks:
            moments = np.array([doubt * s, doubt * (1 - doubt) * s * s])
            if who == name:
                loss, gain = loss + moments, gain + 0.02 * np.array([s, s * s])
            else:
                gain += moments * (1 if scene in self.present[name] else part)
        return {
            "screen_seconds_low": max(0, seconds - loss[0] - 2 * loss[1] ** 0.5),
            "screen_seconds_high": min(self.length / 1000, seconds + gain[0] + 2 * gain[1] ** 0.5),
        }

    def pair(self, name, other):
        figures = {"together_seconds": (self.seen[name] & self.seen[other]).sum() / 1000}
        figures["scenes"] = len(self.present[name] & self.present[other])
        if self.is_heard(name) and self.is_heard(other):
            figures["listening_seconds"] = self.listens(name, [other])
            figures["answers"] = sum(
                (first[0], then[0]) == (other, name) and then[1] - first[2] <= 3 and first[3] == then[3]
                for first, then in pairwise(self.turns)
            )
        return figures

    def group(self, value):
        members = [name for name in self.people if GENDERS.get(name) == value]
        seen, heard = (np.array([table[name] for name in members]) for table in (self.seen, self.heard))
        figures = {"screen_seconds": seen.any(axis=0).sum() / 1000, "summed_screen_seconds": seen.sum() / 1000}
        return figures | ({"speaking_seconds": heard.any(axis=0).sum() / 1000} if self.is_heard("Ada") else {})


@pytest.fixture(scope="module")
def jumbled(demo_run, tmp_path_factory):
    facetracks.export(result := jumble(demo_run, tmp_path_factory.mktemp("jumbled") / "out"), "csv")
    return result


@pytest.fixture(scope="module")
def scopes(jumbled):
    """The episodes of each level, season and episode."""
    found = defaultdict(list)
    for episode in jumbled.episodes:
        recount, season = Recount(episode, jumbled.out), episode.episode.season
        for scope in (("show", None, None), ("season", season, None), ("episode", season, episode.name)):
            found[scope].append(recount)
    return found


def rows_of(result, name, scope):
    return [row for row in table(result, name) if (row["level"], row["season"], row["episode"]) == scope]


def added(parts):
    total = Counter()
    for part in parts:
        total.update(part)
    return dict(total)


def measured(row, first):
    """Its figures from that column on, without the shares."""
    columns = list(row)[list(row).index(first) :]
    return {key: row[key] for key in columns if row[key] is not None and "share" not in key and "cast_" not in key}


def test_each_characters_figures_at_every_level(jumbled, scopes):
    assert len(scopes) == 1 + 2 + 4
    for scope, episodes in scopes.items():
        rows = {row["name"]: row for row in rows_of(jumbled, "characters", scope)}
        assert rows.keys() == {*REST, *(name for episode in episodes for name in episode.people)}
        for name, row in rows.items():
            expected = added(one.character(name) for one in episodes if name in (*one.people, *REST))
            expected["running_seconds"] = sum(one.length for one in episodes) / 1000
            shares = {"screen": expected["running_seconds"]} if "screen_seconds" in expected else {}
            if "speaking_seconds" in expected:
                heard = sum(one.length for one in episodes if one.is_heard(name)) / 1000
                expected["speech_measured_seconds"] = shares["speaking"] = heard
            assert measured(row, "running_seconds") == close(expected), (scope, name)
            for key in ("screen", "speaking"):
                share = pytest.approx(expected[f"{key}_seconds"] / shares[key], abs=1e-3) if key in shares else None
                assert row[f"{key}_share"] == share
            assert row["cast_gender"] == GENDERS.get(name)


def test_pairs_and_who_answers_whom(jumbled, scopes):
    assert any(row["answers"] for row in table(jumbled, "pairs"))
    for scope, episodes in scopes.items():
        rows = {(row["name"], row["other"]): row for row in rows_of(jumbled, "pairs", scope)}
        for pair in permutations({name for episode in episodes for name in episode.people}, 2):
            expected = added(one.pair(*pair) for one in episodes if set(pair) <= one.people)
            found = measured(rows[pair], "together_seconds") if pair in rows else dict.fromkeys(expected, 0)
            assert {key: found[key] for key in expected} == close(expected), (scope, pair)
            assert scope[0] != "episode" or found.keys() == expected.keys()


def test_totals_by_group(jumbled, scopes):
    for scope, episodes in scopes.items():
        rows = [row for row in rows_of(jumbled, "groups", scope) if row["attribute"] == "gender"]
        people = {name for episode in episodes for name in episode.people}
        assert {row["value"]: row["people"] for row in rows} == Counter(map(GENDERS.get, people))
        for row in rows:
            assert measured(row, "screen_seconds") == close(added(one.group(row["value"]) for one in episodes))


def test_shots_scenes_and_presence_say_who_is_there(jumbled, scopes):
    recounts = {scope[2]: episodes[0] for scope, episodes in scopes.items()}

    def names(cell):
        return set(cell.split("; ") if cell else ())

    for shot in table(jumbled, "shots"):
        own, span = recounts[shot["episode"]], slice(ms(shot["start"]), ms(shot["end"]))
        assert names(shot["seen"]) == {name for name, mask in own.seen.items() if mask[span].any()}
        assert names(shot["heard"]) == {name for name, mask in own.heard.items() if mask[span].sum() > 1}
        size = max(sizes[span].max() for sizes in own.size.values())
        assert shot["scale"] == ("close" if size >= 1 / 3 else "medium" if size >= 1 / 7 else "long" if size else None)
    for scene in table(jumbled, "scenes"):
        own = recounts[scene["episode"]]
        assert names(scene["people"]) == {name for name in own.people if scene["scene"] in own.present[name]}
        assert scene["source"] == ("transcript" if scene["episode"] == "Episode 0" else "picture")
    for (episode, name, how), rows in pandas.DataFrame(table(jumbled, "presence")).groupby(["episode", "name", "how"]):
        mask = np.zeros(recounts[episode].length, bool)
        for row in rows.itertuples():
            mask[ms(row.start) : ms(row.end)] = True
        assert (mask != getattr(recounts[episode], how)[name]).sum() <= len(rows)


def test_the_files_python_and_screen_time_agree(jumbled):
    def read(name):
        with (jumbled.out / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    for name in COLUMNS:
        cells = [
            {key: "" if value is None else as_cell(str(value)) for key, value in row.items()}
            for row in table(jumbled, name)
        ]
        assert cells and read(name) == cells
    people = [row for row in read("characters") if row["level"] == "episode" and row["name"] not in REST]
    for short, full in zip(read("screen-time"), people, strict=True):
        assert short.items() <= (full | {"speaking_off_screen_seconds": full["speaking_face_not_seen_seconds"]}).items()
    seen = {row["name"]: row["screen_seconds"] for row in rows_of(jumbled, "characters", ("show", None, None))}
    assert {name: seconds for name, seconds in seen.items() if seconds} == close(jumbled.screen_time())
    with pytest.raises(facetracks.FacetracksError, match="one of characters, pairs"):
        table(jumbled, "cast")


def test_drawings_have_a_bar_as_long_as_each_figure(jumbled):
    (show,) = jumbled.shows
    jumbled = replace(jumbled, shows=[replace(show, episodes=show.episodes[::3])])  # With speech, and without.
    paths = {path.name: path for path in facetracks.export(jumbled, "svg").paths}
    assert len(paths) == 2 * (1 + 2) + 3 * 2
    drawing = ElementTree.parse(paths["Harbour Cafe.bars.svg"])
    bars = [
        path.get("d").split() for path in drawing.findall(".//{*}path[@clip-path]") if "#4292c6" in path.get("style")
    ]
    widths = np.array([float(bar[4]) - float(bar[1]) for bar in bars])
    rows = rows_of(jumbled, "characters", ("show", None, None))
    medium = np.array([row["medium_seconds"] or 0 for row in rows])
    assert widths / widths.sum() == pytest.approx(medium / medium.sum(), abs=1e-3)
    texts = [text.text for text in drawing.findall(".//{*}text")]
    assert [text for text in texts if text in {row["name"] for row in rows}] == [row["name"] for row in rows[:-2]]
