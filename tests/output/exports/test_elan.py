"""ELAN documents are read and edited with pympi, which like ELAN gives a pasted annotation a new id."""

import contextlib
import csv
import re
from itertools import pairwise

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from pympi import Eaf

import facetracks
from facetracks.cli import main
from facetracks.core.labels import face_label
from facetracks.output.exports.elan_edits import read_edits
from facetracks.store.corrections import Corrections


class Document:
    def __init__(self, result):
        self.result, self.out = result, result.out
        (self.path,) = facetracks.export(result, "elan").paths
        self.eaf = Eaf(self.path)

    def _find(self, track):
        span = round(track.start * 1000), round(track.end * 1000)
        for tier, (annotations, *_) in self.eaf.tiers.items():
            for key, (first, last, value, _) in annotations.items():
                if value == track.name and (self.eaf.timeslots[first], self.eaf.timeslots[last]) == span:
                    return tier, key, span
        raise LookupError(track)

    def type_over(self, *changes):
        for (tier, key, _), value in [(self._find(track), value) for track, value in changes]:
            annotations = self.eaf.tiers[tier][0]
            annotations[key] = (*annotations[key][:2], value, None)

    def cut(self, track):
        tier, key, span = self._find(track)
        del self.eaf.tiers[tier][0][key]
        return span

    def move(self, track, tier, value=None):
        span = self.cut(track)
        if tier not in self.eaf.tiers:
            self.eaf.add_tier(tier)
        self.eaf.add_annotation(tier, *span, track.name if value is None else value)

    def saved(self):
        self.eaf.to_file(self.path)
        return self.path

    def imported(self):
        return facetracks.import_elan(self.out, self.saved())

    def corrected(self):
        return {track.index: track.name for track in self.imported().result.tracks if track.source == "correction"}


@pytest.fixture
def document(out):
    return Document(facetracks.load(out))


@pytest.fixture
def alone(document):
    """Tracks with times of their own, of characters other than Ada."""
    spans = [(track.start, track.end) for track in document.result.tracks]
    tracks = [track for track in document.result.tracks if spans.count((track.start, track.end)) == 1]
    return [track for track in tracks if track.name not in ("Ada", "unknown")]


@pytest.fixture
def two_shot(document):
    """Two characters with the very same start and end."""
    tracks = [track for track in document.result.tracks if track.name != "unknown"]
    return next((a, b) for a, b in pairwise(tracks) if (a.start, a.end) == (b.start, b.end) and a.name != b.name)


def test_the_document_has_media_faces_shots_and_dialogue(awkward):
    document, episode = Document(awkward), awkward.episodes[0]
    eaf, video = document.eaf, episode.episode.video
    (media,) = eaf.get_linked_files()
    assert media["MEDIA_URL"] == f"file://{video}"
    assert (document.path.parent / media["RELATIVE_MEDIA_URL"]).samefile(video)
    for name in (*episode.screen_time(), "Person 1"):
        spans = [(round(t.start * 1000), round(t.end * 1000), name) for t in episode.tracks if face_label(t) == name]
        assert eaf.get_annotation_data_for_tier(name) == spans
    assert len(eaf.get_annotation_data_for_tier("shots")) == len(episode.features().shot_starts)
    assert [value for *_, value in eaf.get_annotation_data_for_tier("dialogue")] == [s.text for s in episode.speech]
    assert [value for *_, value in eaf.get_annotation_data_for_tier("speakers")] == [s.speaker for s in episode.speech]
    imported = document.imported()
    assert (imported.renamings, imported.warnings, Corrections(awkward.out).read()[-1].kind) == ([], [], "merge")


def test_no_tier_overlaps_and_none_takes_a_characters_name(correct, two_shot, alone):
    first, second = two_shot
    document = Document(correct({first.index: "shots", second.index: "shots", alone[0].index: "shots (2)"}))
    for tier in document.eaf.tiers:
        spans = document.eaf.get_annotation_data_for_tier(tier)
        assert all(a[1] <= b[0] for a, b in pairwise(spans))
    owners = {tier: parts[2].get("PARTICIPANT") for tier, parts in document.eaf.tiers.items() if "shots" in tier}
    assert owners == {"shots": "shots", "shots (2)": "shots (2)", "shots (3)": "shots", "shots (4)": None}
    imported = document.imported()
    assert (imported.renamings, imported.warnings) == ([], [])


def test_edited_and_moved_annotations_become_corrections(document):
    adas = [track for track in document.result.tracks if track.name == "Ada"]
    others = [track for track in document.result.tracks if track.name not in ("Ada", "unknown")]
    document.type_over((adas[0], " zoë  <b> "), (adas[1], "CLEO"), (adas[2], "Not a face"), (adas[3], "ADA"))
    document.move(others[1], "Ada")
    document.move(others[3], "Newcomer")
    document.move(others[5], "unknown", "Unknown")
    names = ["zoë <b>", "Cleo", "Ada", "Newcomer", "unknown"]
    expected = {track.index: name for track, name in zip([*adas[:2], *others[1:6:2]], names, strict=True)}
    assert document.corrected() == expected
    with (document.path.parent / "tracks.csv").open(encoding="utf-8") as file:
        written = {int(row["track"]): row["name"] for row in csv.DictReader(file)}
    assert expected.items() <= written.items()
    assert adas[2].index not in written
    assert document.imported().renamings == []
    assert {correction.action for correction in Corrections(document.out).read()} == {1}


def test_what_changed_since_the_export_is_left_alone(document, correct, alone):
    correct({alone[1].index: "Eve"})
    document.type_over((alone[0], "Ada"))
    assert document.corrected() == {alone[1].index: "Eve", alone[0].index: "Ada"}


@pytest.mark.parametrize("how", ["typed", "moved", "made anew", "renumbered"])
def test_faces_with_the_same_times_are_told_apart(document, two_shot, how):
    first, second = two_shot
    if how == "moved":
        document.move(first, second.name)
        document.move(second, "Eve")
    elif how == "made anew":
        document.move(second, second.name, "Eve")
        document.move(first, first.name, second.name)
    else:
        document.type_over((first, second.name), (second, "Eve"))
    if how == "renumbered":
        for annotations, *_ in document.eaf.tiers.values():
            shifted = {f"a{int(key[1:]) + 1}": value for key, value in annotations.items()}
            annotations.clear()
            annotations.update(shifted)
    assert document.corrected() == {first.index: second.name, second.index: "Eve"}


def test_a_dragged_annotation_is_still_known(document, alone):
    track = alone[0]
    tier, key, _ = document._find(track)
    document.type_over((track, "Ada"))
    document.eaf.timeslots[document.eaf.tiers[tier][0][key][0]] += 300
    assert document.corrected() == {track.index: "Ada"}


def test_unclear_edits_are_reported_and_not_guessed(document, two_shot, alone):
    document.cut(two_shot[0])
    document.move(two_shot[1], "Eve", "Eve")
    document.move(alone[0], "Ada", "Fay")
    document.type_over((alone[1], ""))
    document.eaf.add_tier("mood")
    document.eaf.add_annotation("mood", *document._find(alone[2])[2], "angry")
    imported = document.imported()
    assert Corrections(document.out).read() == []
    causes = ["same times", "its tier says 'Ada'", "value is empty", "deleted", "match no exported face"]
    assert [sum(cause in warning for warning in imported.warnings) for cause in causes] == [1] * len(imported.warnings)


def test_an_edited_document_is_never_replaced(document):
    assert facetracks.export(document.out, "elan").paths == [document.path]
    document.eaf.add_tier("notes")
    edited = document.saved().read_bytes()
    for _ in range(2):
        written = facetracks.export(document.out, "elan")
        assert written.paths == [document.path.with_stem(f"{document.path.stem} (2)")]
        assert "is kept" in written.warnings[0]
    assert document.path.read_bytes() == edited


def test_the_command_stores_all_or_nothing(document, alone, tmp_path):
    document.type_over((alone[0], "Ada"))
    text = document.saved().read_text(encoding="utf-8")
    Eaf().to_file(tmp_path / "foreign.eaf")
    bad = {
        "not an ELAN document": text[: len(text) // 2],
        "was not made by": (tmp_path / "foreign.eaf").read_text(),
        "newer facetracks": text.replace('{"format":1', '{"format":2'),
        "is damaged": text.replace('"faces":[[', '"faces":[[1,'),
        "is not in": re.sub(r'"video":"\w+","duration":', '"video":"x","duration":9', text),
        "names it 'Ada'": "Eve".join(re.split(r"(?<=VALUE>)Ada(?=<)", text)),
    }
    for cause, content in bad.items():
        (tmp_path / "bad.eaf").write_text(content, encoding="utf-8")
        done = CliRunner().invoke(
            main, ["import-elan", str(document.out), str(document.path), str(tmp_path / "bad.eaf")]
        )
        assert (done.exit_code, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True), done.output
    assert Corrections(document.out).read() == []
    done = CliRunner().invoke(main, ["import-elan", str(document.out), str(document.path)])
    assert done.exit_code == 0
    written = {document.out / "corrections.json", document.out / "report.html", document.path.parent / "tracks.csv"}
    assert set(map(str, written)) <= set(done.stdout.splitlines())
    assert str(document.path) not in done.stdout
    assert "is now Ada" in done.stderr


@pytest.fixture(scope="module")
def exported(awkward):
    path = facetracks.export(awkward, "elan").paths[0]
    return path.with_name("damaged.eaf"), path.read_text(encoding="utf-8")


@given(st.floats(0, 1), st.integers(0, 30), st.text('"[],:<>-1ex', max_size=3))
def test_damage_gives_only_input_errors(exported, where, length, junk):
    path, text = exported
    place = int(where * len(text))
    path.write_text(text[:place] + junk + text[place + length :], encoding="utf-8")
    with contextlib.suppress(facetracks.InputError):
        assert len(read_edits(path).renamed) <= 1
