import csv

import pytest
from click.testing import CliRunner

from facetracks.cli import main
from facetracks.files.tables import write_table
from tests.talk import by_speaker, conversation


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "one.csv", tmp_path / "two.csv"]
    for seed, path in enumerate(paths):
        with path.open("w", encoding="utf-8") as file:
            rows = ((line.start, line.end, line.speaker, line.text) for line in conversation(seed=seed))
            write_table(file, ("start", "end", "speaker", "text"), rows)
    return paths


def run(*arguments):
    return CliRunner().invoke(main, ["name-speakers", *map(str, arguments)], catch_exceptions=False)


def names(result):
    return {row["speaker"]: row["name"] for row in csv.DictReader(result.stdout.splitlines())}


def test_it_prints_the_speakers_that_the_dialogue_names(files):
    result = run(*files)
    assert result.stdout.startswith("speaker,name,confidence\n")
    assert (names(result), result.stderr) == (by_speaker(), "")


def test_the_cast_list_is_the_given_one_or_the_one_beside_the_files(files, tmp_path):
    (tmp_path / "cast.toml").write_text('names = ["Margot Vane"]')
    (tmp_path / "other.toml").write_text('[aliases]\n"=Keeper" = ["Ivo"]')
    result = run(*files)
    assert names(result) == {"S0": "Margot Vane"}
    assert "--suggestions" in result.stderr
    assert names(run(*files, "--suggestions")) == by_speaker() | {"S0": "Margot Vane"}
    assert names(run(*files, "--cast-list", tmp_path / "other.toml")) == {"S2": "'=Keeper"}


def test_a_file_without_text_is_refused(tmp_path):
    (tmp_path / "speech.csv").write_text("start,end,speaker\n0,1,S1\n")
    result = run(tmp_path / "speech.csv")
    assert result.exit_code == 1
    assert "speech.csv: has no text" in result.stderr


def test_another_language_without_a_cast_list_says_what_is_needed(tmp_path):
    (tmp_path / "speech.csv").write_text('start,end,speaker,text\n0,1,S1,"Hallo, Uwe."\n1,2,S2,Hallo.\n')
    result = run(tmp_path / "speech.csv")
    assert (result.exit_code, result.stdout) == (0, "speaker,name,confidence\n")
    assert "--cast-list" in result.stderr


def test_lines_without_speakers_are_not_blamed_on_their_language(tmp_path):
    (tmp_path / "speech.csv").write_text('start,end,speaker,text\n0,1,,"Hello, Ada."\n1,2,,Hello.\n')
    result = run(tmp_path / "speech.csv")
    assert (result.exit_code, result.stdout) == (0, "speaker,name,confidence\n")
    assert "no line has a speaker" in result.stderr


@pytest.mark.parametrize("show", ["bbt", "friends", "tng"])
def test_real_seasons_are_named(data, show):
    """The weights were fitted on these shows, so this guards against faults and measures nothing."""
    found = names(run(*(data / "dialogue" / show).glob("e*.csv")))
    with (data / "dialogue" / show / "truth.csv").open() as file:
        truth = [row for row in csv.DictReader(file) if row["names"]]
    right = [row for row in truth if set(found.get(row["speaker"], "").lower().split()) & set(row["names"].split())]
    assert sum(int(row["lines"]) for row in right) > 0.9 * sum(int(row["lines"]) for row in truth)
