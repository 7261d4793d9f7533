import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError
from facetracks.text import read_transcript
from facetracks.text.names import parse_speaker


def lines(path):
    return [(turn.speaker, turn.text) for turn in read_transcript(path).turns]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("colon.txt", "Ada: Who is it?\nBen: The keeper."),
        ("spaced.txt", "  Ada :Who is it?\n\n\nBen (sighs) : The keeper."),
        ("above.txt", "Ada:\nWho is it?\n\nBen:\n\nThe keeper."),
        ("bold.md", "**Ada:** Who is it?\n**Ben**: The keeper."),
        ("timed.txt", "[00:01:02] Ada: Who is it?\n[00:01:05] Ben: The keeper."),
        ("brackets.txt", "[Ada] Who is it?\n[Ben] The keeper."),
        ("dashes.txt", "Ada - Who is it?\nBen - The keeper."),
        ("wrapped.txt", "Ada: Who is\nit? (She lifts\nThe lamp.)\nBen: The keeper."),
        ("table.html", "<table><tr><td>Ada</td><td>Who is it?</td><tr><td>Ben</td><td>The keeper.</td></table>"),
        ("cells.html", "<table><tr><td><p>Ada:</p></td><td><p>Who is it?</p><tr><td>Ben:<td>The keeper.</table>"),
        ("tabs.tsv", "Line\tName\tText\n1\tAda\tWho is it?\n2\tBen\t<i>The keeper.</i>"),
        ("scraped.csv", "speaker,text\nAda: Who is,it?\nBen,The keeper."),
        ("rows.jsonl", '{"Character": "Ada", "line": "Who is it?"}\n{"Character": "Ben", "line": "The keeper."}\n'),
        ("columns.json", '{"speaker": ["Ada", "Ben"], "text": ["Who is it?", "The keeper."]}'),
    ],
)
def test_layouts(saved, name, text):
    assert lines(saved(name, text)) == [("Ada", "Who is it?"), ("Ben", "The keeper.")]


@pytest.mark.parametrize(
    "line",
    [
        "Scene: A jetty.",
        "[Scene: A jetty.]",
        "EXT: The sea",
        "INT. Harbour: the office",
        "CUT TO: Ada",
        "Written by: Somebody",
        "Teleplay: Somebody",
        "Original Air Date: Monday",
        "Transcriber's Note: none",
        "They all run for the boats. Later: the pier",
        "See https://example.org",
        "At 10:30 the tide turns",
    ],
)
def test_headings_and_credits_are_no_speakers(saved, line):
    assert lines(saved("heading.txt", f"{line}\n\nAda: Hello.\n")) == [("Ada", "Hello.")]


def test_a_regulars_label_is_found_when_mistyped_or_run_into_a_line(saved):
    text = "ADA: One.\nADA: Two.\nADA: Three.\nBEN: Four. ADA: Five.\nBEN: Six.\nADA; Seven.\nAda (softly) Eight."
    assert lines(saved("slips.txt", text))[3:] == [
        ("BEN", "Four."), ("ADA", "Five."), ("BEN", "Six."), ("ADA", "Seven."), ("Ada", "Eight."),
    ]  # fmt: skip


def test_a_wrapped_line_with_a_colon_is_no_new_speaker(saved):
    text = "Ada: Yes.\n\n" * 12 + "Ben: Remember\nRule One: no matches.\n"
    assert lines(saved("rule.txt", text))[-1] == ("Ben", "Remember Rule One: no matches.")


def test_a_speaker_can_leave_the_screen_in_mid_turn(saved):
    turns = read_transcript(saved("leaves.txt", "Ada: Wait here. (O.S.) Found it!")).turns
    assert [(turn.kind, turn.text) for turn in turns] == [("character", "Wait here."), ("voice", "Found it!")]


def test_abbreviated_labels_take_their_names_from_the_text(saved):
    text = "[Enter Margot and Tobias, then Ivo.]\nMRGT: Look, Tobias.\nTOBI: Yes, Margot?\nIVO: Ask Ivonne, or Ivonne."
    transcript = read_transcript(saved("short.txt", text))
    assert [turn.speaker for turn in transcript.turns] == ["Margot", "Tobias", "IVO"]
    assert "read MRGT as Margot" in transcript.warnings[0]


def test_a_stranger_who_gives_his_name_has_it_for_that_scene_only(saved):
    text = "Man: Tickets.\nScene: Deck\nMan: Evening.\nAda: Who?\nMan: I am Ivo.\nIvo: Hi.\nWoman: I'm Ada."
    transcript = read_transcript(saved("stranger.txt", text))
    assert [turn.speaker for turn in transcript.turns] == ["Man", "Ivo", "Ada", "Ivo", "Ivo", "Woman"]
    assert "read Man as Ivo" in transcript.warnings[0]


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        (
            "voice",
            [
                "ADA (V.O.)",
                "ADA VO",
                "ADA VOICEOVER",
                "ADA (O/S)",
                "ADA (CONT'D) (O.S.)",
                "ADA'S VOICE",
                "ADA (on phone)",
            ],
        ),
        ("character", ["ADA", "ADA (CONT'D)", "ADA (to Ben)", "ADA (takes off coat)"]),
        ("character", ["ADA (looks off screen)", "ADA (calls off)", "ADA (talking over)", "ADA (into phone)"]),
    ],
)
def test_marks_come_off_a_name(kind, labels):
    assert {parse_speaker(label) for label in labels} == {("ADA", kind)}


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        (
            "character",
            ["Red Seven", "Nurse Ada", "Ada's Mother", "R2D2", "Mr. Reed", "Carlos", "Иван", "小明", "Ben Reed, Jr."],
        ),
        ("generic", ["Man", "Person", "unknown", "GUY2", "Nurse #2", "Tall man at door", "Friend No. 1", "Pirate #3"]),
        ("character", ["春男", "小龙女", "ジョン・スミス", "美咲の母", "김 기자"]),
        ("generic", ["男", "若い女", "店員B", "路人甲", "여자2", "旁白"]),
        ("group", ["All", "Both", "ADA/BEN", "Ada and Ben", "Ada & Ben", "Guards", "The Others"]),
    ],
)
def test_other_labels_stay_as_written(kind, labels):
    assert [parse_speaker(label) for label in labels] == [(label, kind) for label in labels]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("blank.txt", " \n", "is empty"),
        ("story.txt", "Once there was a lighthouse.", "names no speakers"),
        ("script.rtf", "{rtf}", "save it as plain text"),
        ("cut.json", '[{"speaker": "Ada"', "not valid JSON"),
        pytest.param("deep.json", "[" * 100_000, "not valid JSON", id="deep"),
        ("other.csv", "a,b\n1,2", "no column speaker, text"),
    ],
)
def test_refusals(saved, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_transcript(saved(name, text))


SCRAPS = [
    "\n",
    "\n\n",
    " " * 12,
    "ADA",
    "Ben",
    ":",
    "(",
    ")",
    "[",
    "]",
    "V.O.",
    " hi.",
    "@",
    "<p>",
    "<![",
    "&#",
    "INT. ",
    "/*",
    "2",
    "\u0301",
]


@given(st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join), st.sampled_from(["txt", "html", "fountain"]))
def test_any_text_reads_or_is_refused(saved, text, suffix):
    try:
        turns = read_transcript(saved(f"scraps.{suffix}", text)).turns
    except InputError as error:
        assert "\n" not in error.cause
    else:
        assert [turn.scene for turn in turns] == sorted(turn.scene for turn in turns)
        assert all(bool(turn.speaker) == (turn.kind != "none") for turn in turns)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("Ada", "Ada (phone)|Ada (voice)|Ada (narrator)|Ada (voice on phone)|Ada (on telephone)|Ada [over comms]"),
        ("Ada", "Ada (OOV)|Ada O.O.V.|Ada (V/O)|Ada (voice only)|Ada (from the kitchen)|Ada (V.O. CONT'D)|Ada [radio]"),
        ("Ada", "Ada (off-screen, angry)|Ada (via video phone)|Ada (thoughts)|Ada's voice on the phone|Voice of Ada"),
        ("Ada", "Ada (calling from outside)|Ada (shouts offscreen)|Ada (in voice-over)|Ada (on the other end)|Ada (D)"),
        ("Ada", "Ada's voiceover|Ada's thoughts|V.O. Ada|Ada (behind the door)|Ada (not shown)|Ada (over PA system)"),
        ("ADA", "ADA, off|ADA (hors champ)|ADA (au téléphone)|Voix d'ADA|ADA (aus dem Off)|ADA (über Funk)"),
        ("Ada", "Adas Stimme|Ada (voz en off)|Ada (por teléfono)|Voz de Ada|Ada (F.C.)|Ada (em off)|Ada (dış ses)"),
        ("Анна", "Анна (за кадром)|Анна (З/К)|Анна (ВПЗ)|Анна ЗК|Анна (по телефону)|Анна (голос)|Анна (в трубке)"),
        ("美咲", "美咲の声|美咲（声）|美咲Ｍ|美咲（Ｎ）|美咲（オフ）|美咲の心の声|美咲（電話）|美咲ナレーション"),
        ("민수", "민수(E)|민수 (N)|민수(F)|민수 (NA)|민수E|민수 (V.O)|민수 목소리|민수 (소리)|민수(내레이션)"),
        ("小明", "小明（画外音）|小明OS|小明（旁白）|小明（内心独白）|小明的声音|小明（電話裡）|小明 (VO)"),
    ],
)
def test_the_trades_marks_for_an_unseen_voice(name, labels):
    assert {label: parse_speaker(label) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), (name, "voice")
    )


@pytest.mark.parametrize(
    "note",
    ["into phone", "answers the phone", "low voice", "in a deep voice", "voice breaking", "off his look", "F", "тихо"],
)
def test_other_notes_leave_a_speaker_in_sight(note):
    assert parse_speaker(f"Ada ({note})") == ("Ada", "character")


def test_on_the_phone_is_the_near_end_once_the_speech_has_begun(saved):
    turns = read_transcript(saved("call.txt", "Ada: (on phone) Hello?\nBen: (voice on phone) It is me.")).turns
    assert [turn.kind for turn in turns] == ["character", "voice"]
