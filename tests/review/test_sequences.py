"""Random sequences of actions, against an account of them that shares no code with the product."""

import random
import shutil
from dataclasses import dataclass

import pytest

import facetracks
from facetracks.demo import SETTINGS
from facetracks.review.session import Session, track_ref
from facetracks.store.corrections import Corrections

SHOW = "Harbour Cafe"
NEW_NAMES = ["Eve", "Finn", "Gus", "Hal"]
GONE = "not a face"
STEPS = 16


@dataclass(frozen=True)
class Deed:
    kind: str
    track: int = -1  # As numbered before any split.
    frames: frozenset = frozenset()  # Of that track; for a split, those from the cut on.
    person: str = ""
    other: str = ""  # The person merged into, or the new name.


class User:
    def __init__(self, out):
        self.session, self.holding, self.undone, self.stored = Session(out), {}, {}, {}
        self.whole = self.episode.features()
        self.place = dict(zip(self._keys(self.whole), enumerate(self.whole.track.tolist()), strict=True))

    @property
    def episode(self):
        return self.session.result().episodes[0]

    @staticmethod
    def _keys(features):
        return list(zip(features.time.tolist(), map(tuple, features.box.tolist()), strict=True))

    def parts(self):
        """By present index: the track that it was part of, and its frames."""
        features, parts = self.episode.features(), {}
        for index, key in zip(features.track.tolist(), self._keys(features), strict=True):
            parts.setdefault(index, (self.place[key][1], set()))[1].add(self.place[key][0])
        return {index: (track, frozenset(frames)) for index, (track, frames) in parts.items()}

    def groups(self):
        """Each name's people, the one whom the others joined first, from the renames and merges that hold."""
        people = [*self.session.show(SHOW).evidence.names.tolist(), *NEW_NAMES]
        groups = [(person, [person]) for person in people]
        for _, deed in sorted(self.holding.items()):
            if deed.kind in ("rename", "merge"):
                own = next(group for group in groups if deed.person in group[1])
                name = next((name for name, ones in groups if deed.kind == "merge" and deed.other in ones), deed.other)
                groups.remove(own)
                target = next((group for group in groups if group[0] == name), None)
                target[1].extend(own[1]) if target else groups.append((name, own[1]))
        return dict(groups)

    def did(self, outcome, deed):
        self.holding[outcome.action], self.undone = deed, {}
        self.stored[outcome.action] = [one for one in self.session.corrections.read() if one.action == outcome.action]

    def answer(self, rng):
        answered = {deed.track for deed in self.holding.values()}
        parts = self.parts()
        index = rng.choice([index for index, part in parts.items() if part[0] in answered] * 8 + list(parts))
        (track, frames), ref, shown = parts[index], track_ref(self.episode, index), self.episode.track(index)
        kind = rng.choice(["name", "name", "not_face", "split"])
        if kind == "not_face":
            self.did(self.session.not_face(SHOW, [ref]), Deed(kind, track, frames))
        elif kind == "split" and len(frames) >= 24:
            later = frozenset(sorted(frames)[rng.randrange(11, len(frames) - 11) :])
            self.did(self.session.split(SHOW, ref, float(self.whole.time[min(later)])), Deed(kind, track, later))
        else:
            groups = self.groups() | {"unknown": ["unknown"]}
            name = shown.name if shown and rng.random() < 0.4 else rng.choice(sorted(groups))
            show = self.session.show(SHOW)
            # Among merged people, a face stays with the one that it resembles.
            known = show.answers.get(index), show.naming.people[show.naming.likeliest[index]]
            known = known if show.naming.source[index] != "stranger" else ()
            person = next((one for one in known if one in groups[name]), groups[name][0])
            self.did(self.session.name(SHOW, [ref], name), Deed("name", track, frames, person))

    def rename_or_merge(self, rng):
        groups, seen = self.groups(), sorted({track.name for track in self.episode.tracks} - {"unknown"})
        if len(seen) > 1 and rng.random() < 0.5:
            old, new = rng.sample(seen, 2)
            self.did(self.session.merge(SHOW, old, new), Deed("merge", person=groups[old][0], other=groups[new][0]))
        else:
            old, new = rng.choice(seen), f"Name {len(self.stored)}"
            self.did(self.session.merge(SHOW, old, new), Deed("rename", person=groups[old][0], other=new))

    def move(self, rng, act, source, target):
        if source:
            action = rng.choice(sorted(source))
            act(SHOW, action)
            target[action] = source.pop(action)

    def expected(self):
        """By the frames of each part that the user has answered, its name."""
        names = {person: name for name, people in self.groups().items() for person in people} | {"unknown": "unknown"}
        deeds, expected = [deed for _, deed in sorted(self.holding.items())], {}
        latest = {frame: deed for deed in deeds if deed.kind in ("name", "not_face") for frame in deed.frames}
        for _, frames in self.parts().values():
            said = {latest.get(frame) for frame in frames}
            if named := {names[deed.person] for deed in said if deed and deed.kind == "name"}:
                expected[frames] = named  # Several only where a split is undone between two answers.
            elif None not in said:
                expected[frames] = {GONE}
            elif said != {None}:
                expected[frames] = {GONE, None}
        return expected

    def check(self):
        parts, expected = self.parts(), self.expected()
        cuts = {min(deed.frames) for deed in self.holding.values() if deed.kind == "split"}
        assert {min(frames) for _, frames in parts.values()} == cuts | set(self.whole.row_starts[:-1].tolist())
        for index, (_, frames) in parts.items():
            track = self.episode.track(index)
            answer = GONE if not track else track.name if track.source == "correction" else None
            assert answer in expected.get(frames, {None})


def state(result):
    return result.tracks, result.episodes[0].speech, result.shows[0].notes


@pytest.mark.parametrize("seed", range(3))
def test_the_result_is_that_of_the_surviving_actions_and_no_answer_changes_by_itself(out, demo_run, tmp_path, seed):
    rng, user = random.Random(seed), User(out)
    session, states = user.session, {}
    steps = ["answer"] * 8 + ["rename"] * 3 + ["undo"] * 3 + ["redo", "rerun"]
    for step in ["answer", "answer", *rng.sample(steps, STEPS)]:
        if step == "answer":
            user.answer(rng)
        elif step == "rename":
            user.rename_or_merge(rng)
        elif step == "rerun":
            facetracks.identify(out / "episode", out, settings=SETTINGS)
        else:
            user.move(rng, session.undo, user.holding, user.undone)
            if step == "redo":
                user.move(rng, session.redo, user.undone, user.holding)
        user.check()
        # However the user comes back to a set of actions, the result is the same to the last digit.
        assert states.setdefault(frozenset(user.holding), state(session.result())) == state(session.result())
        history = {action.number: action.undone for action in session.history(SHOW)}
        assert history == dict.fromkeys(user.holding, False) | dict.fromkeys(user.undone, True)

    fresh = shutil.copytree(demo_run, tmp_path / "fresh")
    for action in sorted(user.holding):
        Corrections(fresh).add(user.stored[action])
    assert state(facetracks.load(fresh)) == state(session.result())
