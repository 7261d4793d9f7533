import csv

import pytest
from click.testing import CliRunner

from facetracks.cli.label import label


@pytest.fixture
def files(tmp_path):
    rows = [
        f"{frame / 25},{track},{x},50,80,80,{lips}\n"
        for frame in range(75)
        for track, x, lips in (("left", 100, 0.9), ("right", 400, 0.05))
    ]
    (tmp_path / "boxes.csv").write_text("time,track,x,y,w,h,lip_motion\n" + "".join(rows))
    (tmp_path / "speech.csv").write_text("start,end,speaker,text\n0,3,Zoë,Mind the tide\n", encoding="utf-8")
    return [str(tmp_path / "boxes.csv"), str(tmp_path / "speech.csv")]


def printed(*arguments):
    result = CliRunner().invoke(label, arguments, catch_exceptions=False)
    return [(row["track"], row["name"]) for row in csv.DictReader(result.stdout.splitlines())], result.stderr


def test_only_likely_labels_are_printed_unless_asked(files):
    assert printed(*files) == ([("left", "Zoë")], "")
    assert printed(*files, "--min-confidence", "0")[0] == [("left", "Zoë"), ("right", "Zoë")]


def test_files_on_different_clocks_get_a_hint(files, tmp_path):
    (tmp_path / "speech.csv").write_text("start,end,speaker\n5000,8000,Ada\n")
    rows, message = printed(*files)
    assert rows == []
    assert "both in seconds" in message


def test_precision_on_the_papers_tracks(data):
    folder = data / "kit/bbt_s01e02"
    rows, _ = printed(str(folder / "tracks.csv"), str(folder / "speech.csv"))
    truth = dict(csv.reader((folder / "truth.csv").read_text().splitlines()))
    assert len(rows) > 0.4 * len(truth)
    assert sum(truth[track] == name for track, name in rows) > 0.85 * len(rows)
