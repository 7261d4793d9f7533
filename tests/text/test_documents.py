"""Scripts in PDF and Word files, which the tests write."""

import io
import subprocess
import sys
import textwrap
from itertools import zip_longest

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

from facetracks.core.errors import InputError
from facetracks.text import read_transcript

ACTION, SPEECH, NOTE, NAME = 108, 180, 223, 266  # Points from the page's left edge.
SCREENPLAY = [
    [[(260, "THE LANTERN")], [], [(266, "Written by")], [], [(240, "the facetracks project")]],
    [
        [(72, "1"), (ACTION, "INT. LAMP ROOM - NIGHT"), (530, "1")],
        [],
        [(ACTION, "Darkness. A match flares, and we see")],
        [(ACTION, "MARGOT.")],
        [],
        [(NAME, "MARGOT (V.O.)"), (560, "*")],
        [(SPEECH, "The lamp went out.  At midnight."), (560, "*")],
        [(560, "*")],
        [(NAME, "TOBIAS")],
        [(NOTE, "(kneeling)")],
        [(SPEECH, "Then somebody climbed those well-")],
        [(SPEECH, "worn stairs before us,")],
        [(NAME, "(MORE)")],
        [],
        [(450, "(CONTINUED)")],
    ],
    [
        [(72, "1"), (ACTION, "CONTINUED: (2)"), (530, "1")],
        [],
        [(NAME, "TOBIAS (CONT'D)")],
        [(SPEECH, "and I think I know who.")],
        [],
        [(180, "MARGOT"), (400, "IVO (O.S.)")],
        [(ACTION, "Do not say it.  Not in"), (330, "Parcel for the keeper!")],
        [(ACTION, "this house."), (350, "(knocking)")],
        [(330, "Anybody home?")],
        [],
        [(440, "CUT TO:")],
    ],
    [
        [(72, "2A"), (ACTION, "EXT. JETTY - DAY"), (530, "2A")],
        [],
        [(NAME, "MARGOT")],
        [(SPEECH, "We need a bigger ladder.")],
    ],
]
SCREENPLAY_TURNS = [
    (1, "MARGOT", "voice", "The lamp went out. At midnight."),
    (1, "TOBIAS", "character", "Then somebody climbed those well- worn stairs before us,"),
    (1, "TOBIAS", "character", "and I think I know who."),
    (1, "MARGOT", "character", "Do not say it. Not in this house."),
    (1, "IVO", "voice", "Parcel for the keeper! Anybody home?"),
    (2, "MARGOT", "character", "We need a bigger ladder."),
]
DIALOGUE = [
    ("Ada", "Who left the lantern burning in the boathouse, and why was the door open when I came down this morning?"),
    ("Ben", "It was out when I locked the gate."),
    ("Ada", "Then somebody came back."),
    ("Cleo", "I saw a bicycle."),
    ("Ben", "Nobody rides out there."),
]


def pdf_of(pages, font="Courier", *, watermark=False, **options):
    canvas = Canvas(file := io.BytesIO(), pagesize=(612, 792), **options)
    for number, rows in enumerate(pages):
        if watermark:
            canvas.saveState()
            canvas.rotate(45)
            canvas.setFont("Helvetica", 20)
            canvas.drawString(480, 260, "COPY FOR THE CASTING OFFICE")
            canvas.restoreState()
        canvas.setFont(font, 12)
        if rows is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 0, 0, 612, 792)
        elif number:
            canvas.drawString(ACTION, 750, f"THE LANTERN - Blue Rev. 5/{number}/04")
            canvas.drawString(520, 750, f"{number}.")
        # Programs draw in any order: here, column by column.
        for x, row, text in sorted((x, row, text) for row, cells in enumerate(rows or []) for x, text in cells):
            canvas.drawString(x, 720 - 12 * row, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def summary(path):
    return [(turn.scene, turn.speaker, turn.kind, turn.text) for turn in read_transcript(path).turns]


def lines(path):
    return [(turn.speaker.title(), turn.text) for turn in read_transcript(path).turns]


@pytest.mark.parametrize(
    "options",
    [{}, {"font": "Times-Roman"}, {"watermark": True}, {"encrypt": StandardEncryption("", "owner", canCopy=0)}],
    ids=["courier", "proportional", "watermark", "opens without a password"],
)
def test_a_shooting_script(saved, options):
    assert summary(saved("script.pdf", pdf_of(SCREENPLAY, **options))) == SCREENPLAY_TURNS


def test_the_same_pages_as_plain_text(saved):
    def typed(cells):
        row = ""
        for x, text in cells:
            row = row.ljust(round(x / 7.2)) + text
        return row

    pages = [
        f"      THE LANTERN{number:50}.\n\n" + "\n".join(map(typed, rows)) for number, rows in enumerate(SCREENPLAY)
    ]
    assert summary(saved("script.txt", "\n\f".join(pages))) == SCREENPLAY_TURNS


def test_a_speech_runs_over_the_end_of_a_page(saved):
    rows = [[(72, row)] for name, line in DIALOGUE * 2 for row in (*textwrap.wrap(f"{name}: {line}", 40), "")]
    path = saved("transcript.pdf", pdf_of([[[(72, "The Lantern")]], rows[:1], rows[1:15], rows[15:]], "Helvetica"))
    assert lines(path) == DIALOGUE * 2


def test_names_in_a_column_of_their_own(saved):
    rows = [
        [(72, name.upper() * (number == 0)), (150, row)]
        for name, line in DIALOGUE
        for number, row in enumerate(textwrap.wrap(line, 50))
    ]
    assert lines(saved("play.pdf", pdf_of([rows], "Times-Roman"))) == DIALOGUE


def test_a_play_printed_in_two_columns(saved):
    rows = [row for name, line in DIALOGUE * 2 for row in textwrap.wrap(f"{name.upper()}. {line}", 30)]
    page = [[(72, left), (320, right)] for left, right in zip_longest(rows[:10], rows[10:], fillvalue="")]
    assert lines(saved("play.pdf", pdf_of([page]))) == DIALOGUE * 2


def test_a_table_with_names_at_half_the_height_of_their_speech(saved):
    cells = [[name, "\n".join(textwrap.wrap(line, 25))] for name, line in DIALOGUE * 2]
    SimpleDocTemplate(file := io.BytesIO()).build([Table(cells, style=[("VALIGN", (0, 0), (-1, -1), "MIDDLE")])])
    assert lines(saved("table.pdf", file.getvalue())) == DIALOGUE * 2


@pytest.mark.parametrize("row", ["<tr><td>{}</td><td>{}</td></tr>", "<tr>\n<td>{}\n<td>{}\n"])
def test_a_table_in_a_web_page(saved, row):
    assert lines(saved("table.html", "<table>" + "".join(row.format(*turn) for turn in DIALOGUE))) == DIALOGUE


def test_plain_text_is_read_without_the_libraries_for_documents(samples):
    code = "import sys, facetracks.text as t; t.read_transcript(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, samples / "lighthouse.txt"], text=True).split()
    assert "facetracks.text.layouts" in loaded
    assert not {"pypdfium2", "docx", "lxml"} & set(loaded)


@pytest.mark.parametrize("downwards", [False, True])
def test_a_japanese_script_across_or_down_the_page(saved, downwards):
    dialogue = [("美咲", "誰かいるの？"), ("健太", "こっちだよ"), ("美咲", "明かりが消えてる"), ("健太", "点けてくる")]
    font = "HeiseiKakuGo-W5" if downwards else "HeiseiMin-W3"
    pdfmetrics.registerFont(UnicodeCIDFont(font, isVertical=downwards))
    canvas = Canvas(file := io.BytesIO())
    canvas.setFont(font, 12)
    for row, text in enumerate(["○灯台", *(f"{name}「{line}」" for name, line in dialogue)]):
        canvas.drawString(*((500 - 20 * row, 700) if downwards else (72, 700 - 20 * row)), text)
    canvas.save()
    assert lines(saved("script.pdf", file.getvalue())) == dialogue


def test_pages_that_are_pictures_are_counted(saved):
    transcript = read_transcript(saved("script.pdf", pdf_of([*SCREENPLAY, None])))
    assert len(transcript.turns) == len(SCREENPLAY_TURNS)
    assert "left out 1 of its pages, which are pictures; the first is page 5" in transcript.warnings[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", lambda: pdf_of([SCREENPLAY[0], None, None]), "is a scan"),
        ("locked.pdf", lambda: pdf_of(SCREENPLAY, encrypt="secret"), "is encrypted"),
        ("cut.pdf", lambda: pdf_of(SCREENPLAY)[:300], "is damaged"),
        ("empty.pdf", bytes, "is damaged"),
        ("letter.pdf", lambda: pdf_of([[[(72, "Dear Ada,")], [], [(72, "The lamp is mended.")]]]), "names no speakers"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted"),
        ("text.docx", lambda: b"Ada: Hello.", "is not a Word document"),
        ("blank.docx", lambda: bytes_of(docx.Document()), "is empty"),
    ],
)
def test_refusals_name_the_cause(saved, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_transcript(saved(name, content()))


def bytes_of(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("by", ["styles", "styles with indents", "indents", "centring"])
def test_a_word_screenplay(saved, by):
    document = docx.Document()
    indents = {"Place": 0, "Action": 0, "Who": 2.2, "How": 1.6, "What": 1}
    for name, inches in indents.items():
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.paragraph_format.space_after = Pt(8)
        style.paragraph_format.left_indent = Inches(inches * (by == "styles with indents"))
    script = [("Place", "INT. BOATHOUSE - NIGHT"), ("Action", "A lantern burns.")]
    for name, line in DIALOGUE:
        script += [("Who", name), ("How", "(quietly)"), ("What", line), ("Action", "Water laps at the door.")]
    for element, text in script:
        paragraph = document.add_paragraph(text, element if by.startswith("styles") else None)
        if by == "indents":
            paragraph.paragraph_format.left_indent = Inches(indents[element])
        elif by == "centring" and element == "Who":
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    assert summary(saved("script.docx", bytes_of(document))) == [
        (1, name, "character", line) for name, line in DIALOGUE
    ]


@pytest.mark.parametrize("form", ["{name}: {line}", "{name}\t{line}", "{name}. {line}", "{name} 0:03\n{line}", "bold"])
def test_a_word_transcript(saved, form):
    document = docx.Document()
    document.add_heading("The Lantern")
    for name, line in DIALOGUE:
        if form == "bold":
            paragraph = document.add_paragraph()
            paragraph.add_run(f"{name} ").bold = True
            paragraph.add_run(line)
        else:
            document.add_paragraph(form.format(name=name, line=line))
    assert lines(saved("transcript.docx", bytes_of(document))) == DIALOGUE


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        (None, ["{name}", "{line}"]),
        (["Character", "Dialogue"], ["{name}:", "{line}"]),
        (
            ["No.", "In", "Out", "Role", "Text", "Notes"],
            ["{n}", "10:00:0{n}:00", "10:00:0{n}:20", "{name}", "{line}", "ok"],
        ),
        (["Shot", "Who", "English", "German"], ["{shot}", "{name}", "{line}", "Wer hat die Laterne brennen lassen?"]),
        (None, ["Wide on the boathouse, as the tide comes in.", "{name}: {line}"]),
    ],
    ids=["bare", "headed", "dialogue list", "with shots and a translation", "picture and sound"],
)
def test_a_word_table(saved, headings, cells):
    document = docx.Document()
    table = document.add_table(0, len(cells))
    rows = [
        [cell.format(name=name, line=line, n=n, shot=["MS", "CU"][n % 2]) for cell in cells]
        for n, (name, line) in enumerate(DIALOGUE)
    ]
    for texts in [headings] * bool(headings) + rows:
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            cell.text = text
    scene = table.add_row().cells
    scene[0].merge(scene[-1]).text = "EXT. JETTY - DAY"
    assert lines(saved("list.docx", bytes_of(document))) == DIALOGUE


def test_tracked_changes_count_as_accepted(saved):
    document = docx.Document()
    paragraph = document.add_paragraph("Ada: Bring the ")
    for change, tag, text in (("del", "delText", "short"), ("ins", "t", "long ladder.")):
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r><w:{tag}>{text}</w:{tag}></w:r></w:{change}>"))
    assert lines(saved("revised.docx", bytes_of(document))) == [("Ada", "Bring the long ladder.")]
