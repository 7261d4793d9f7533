import io
import subprocess
import sys

import pytest
from click.testing import CliRunner

from facetracks.cli.align import align
from facetracks.core.errors import InputError
from facetracks.core.nouns import Speech
from facetracks.text import read_speech, write_speech


def test_speech_reads_back_and_stays_text(saved):
    speech = [Speech(0.5, 1, "=Ada", '- Say "1+1", then', "voice", 3), Speech(1, 2, "", "(rain)", "none", 3)]
    file = io.StringIO()
    write_speech(file, speech)
    assert file.getvalue().startswith(
        "start,end,speaker,text,kind,scene,confidence,source,cluster\n0.500,1.000,'=Ada,\"'- Say"
    )
    assert read_speech(saved("speech.csv", file.getvalue())) == speech


def test_another_tools_file_gets_kinds_from_its_names(saved):
    path = saved("foreign.csv", "start,end,speaker,text\n0,1,ada,a\n1,2,unknown,b\n2,3,,c\n3,4,all,d\n4,5,ada (V.O.),e")
    assert [(line.speaker, line.kind) for line in read_speech(path)] == [
        ("ada", "character"), ("unknown", "generic"), ("", "none"), ("all", "group"), ("ada", "voice"),
    ]  # fmt: skip


def test_a_line_that_ends_before_it_starts_is_refused(saved):
    with pytest.raises(InputError, match="line 2: ends at 1"):
        read_speech(saved("backwards.csv", "start,end,speaker\n2,1,Ada"))


def test_the_command_prints_speech_and_reports_merges_apart(samples, saved):
    files = [str(samples / name) for name in ("lighthouse.srt", "lighthouse.txt", "cast.toml")]
    result = CliRunner().invoke(align, [*files[:2], "--cast-list", files[2]])
    speech = read_speech(saved("printed.csv", result.stdout_bytes))
    assert {line.speaker for line in speech} == {"", "Margot Vane", "Tobias", "Postman", "All"}
    assert "Read MRGT as Margot Vane" in result.stderr


def test_reading_text_loads_no_heavy_library():
    check = "import sys, facetracks.text; print({'scipy', 'sklearn', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "set()\n"
