"""Layouts that are found from a file's own shape, and texts that only look like scripts."""

from pathlib import Path

import pytest

from facetracks.core.errors import InputError
from facetracks.core.nouns import Cue
from facetracks.text import Subtitles, align, read_subtitles, read_transcript, unify_speakers

ENGLISH = [
    ("Ada", "Who left the lantern burning?"),
    ("Ben", "It was out when I locked the gate."),
    ("Ada", "Then somebody came back. After midnight."),
    ("Cleo", "I saw a bicycle near the old pier."),
    ("Ben", "Nobody rides out there."),
    ("Ada", "Twice."),
]
RUSSIAN = [
    ("Анна", "Кто оставил фонарь в сарае?"),
    ("Борис", "Он не горел, когда я уходил."),
    ("Анна", "Значит, кто-то вернулся. Ночью."),
    ("Вера Ильинична", "Я видела велосипед у причала."),
    ("Борис", "В такую погоду никто не ездит."),
    ("Анна", "Дважды."),
]
JAPANESE = [
    ("美咲", "灯台の明かり、消えてたの？"),
    ("健太", "僕が帰るときには点いていたよ"),
    ("美咲", "じゃあ誰かが戻ってきたのね"),
    ("春男", "桟橋で自転車を見かけたんだ"),
    ("健太", "こんな天気の日に？"),
    ("美咲", "二度もよ"),
]
KOREAN = [
    ("민수", "어젯밤에 등대 불이 왜 꺼졌어?"),
    ("지영", "내가 집에 갈 때는 켜져 있었어."),
    ("민수", "그럼 누가 한밤중에 돌아온 거네."),
    ("김반장", "부두 근처에서 자전거를 봤어."),
    ("지영", "이런 날씨에 누가 나가겠어?"),
    ("김반장", "두 번이나."),
]
CHINESE = [
    ("小明", "昨晚灯塔的灯怎么灭了？"),
    ("阿芳", "我走的时候还亮着呢。"),
    ("小明", "那就是有人半夜回来过。"),
    ("老王", "我在码头看见一辆自行车。"),
    ("阿芳", "这种天气谁会出门？"),
    ("小明", "两次了。"),
]


def typed(form, dialogue):
    return "".join(
        form.format(name=name, NAME=name.upper(), spaced=" ".join(name.replace(" ", "")), line=line, n=n, s=3 * n)
        for n, (name, line) in enumerate(dialogue, 1)
    )


def turns_of(path):
    return [(turn.speaker.title(), turn.text) for turn in read_transcript(path).turns if turn.speaker]


def speech_of(texts, transcript=None):
    subtitles = Subtitles(Path("a.srt"), [Cue(2.0 * n, 2.0 * n + 2, text) for n, text in enumerate(texts)])
    return align(subtitles, transcript and read_transcript(transcript)).speech


@pytest.mark.parametrize(
    ("subtitles", "transcript", "speakers"),
    [
        ("ja-tags.srt", None, ["美咲", "健太"] * 3),
        ("ja-kagi.srt", "ja-kagi.txt", ["美咲", "健太"] * 3),
        ("ko-spaces.srt", "ko-spaces.txt", ["민수", "지영"] * 3),
        ("boathouse.srt", "boathouse.play.txt", ["Ada", "Ben", "Ada", "Cleo", "Ben", "Cleo"]),
    ],
)
def test_sample_files_name_their_speakers(samples, subtitles, transcript, speakers):
    alignment = align(read_subtitles(samples / subtitles), transcript and read_transcript(samples / transcript))
    speech = unify_speakers({"": alignment.speech})[0][""]
    assert [(line.speaker, line.kind) for line in speech] == [(name, "character") for name in speakers]
    assert not alignment.warnings


def test_the_sample_of_voice_marks_takes_no_face(samples):
    speech = align(read_subtitles(samples / "cafe.srt"), read_transcript(samples / "voice-marks.txt")).speech
    assert [(line.speaker, line.kind) for line in speech] == [
        (name, "voice") for name in ("Margot", "Bruno", "Margot", "Bruno", "Clara")
    ]


PLAYS = [
    "{NAME}. {line}\n\n",
    "{NAME}. {line}\n",
    "{name}. {line}\n",
    "  {name}. {line}\n\n",
    "{NAME}.\n{line}\n\n",
    "{name}.\n{line}\n\n",
    "{name}\n{line}\n\n",
    "{name}\n{line}\n",
    "{NAME} [rising]. {line}\n\n",
    "{name} (rising). {line}\n",
    "{NAME}. [_Rising._] {line}\n\n",
    "{NAME}, rising. — {line}\n",
    "{NAME}, at the back of the stage, turning to the door by which she came in.— {line}\n",
    "{NAME}, rising.\n{line}\n\n",
    "{NAME}.- {line}\n",
    "{NAME}.—{line}\n",
    "{name}. – {line}\n",
    "_{name}._ {line}\n\n",
    "**{name}** {line}\n\n",
    "*{name}* {line}\n",
    "{spaced}. {line}\n",
    "{NAME} {line}\n",
    "{NAME}        {line}\n",
    "{n}. {NAME}    {line}\n",
    "{name} | {line}\n",
    "{name}> {line}\n",
    "{name} = {line}\n",
    "({name}) {line}\n",
    "[{name}]\n{line}\n\n",
    "{name} «{line}»\n",
    '{name} "{line}"\n',
    "## {name}\n{line}\n\n",
]
TIMED = [
    "{name} 0:{s:02}\n{line}\n\n",
    "{name}  0:{s:02}\n{line}\n",
    "{name}   00:00:{s:02}\n\n{line}\n\n",
    "{name} (00:{s:02}):\n{line}\n\n",
    "{name} (00:{s:02})\n{line}\n\n",
    "{name} [00:00:{s:02}] {line}\n",
    "{name} 0:{s:02}: {line}\n",
    "{name} 0:{s:02} {line}\n",
    "{name} - 0:{s:02}\n{line}\n",
    "{name} | 00:{s:02}\n{line}\n",
    "{name}, 10:{s:02} AM\n{line}\n",
    "[{name}] 10:00:{s:02}\n{line}\n\n",
    "{name}\n0:{s:02}\n{line}\n",
    "0:{s:02}\n{name}\n{line}\n",
    "0:0:{s}.0 --> 0:0:{s}.90\n{name}\n{line}\n",
    "00:00:{s:02} {name}\n{line}\n",
    "[00:{s:02}] {name}\n{line}\n\n",
    "00;00;{s:02};00 - 00;00;{s:02};20\n{name}\n{line}\n\n",
    "{n}\n00:00:{s:02},000 --> 00:00:{s:02},900\n{name}: {line}\n\n",
    "{n}\t10:00:{s:02}:00\t10:00:{s:02}:20\t{NAME}\t{line}\n",
]
EAST_ASIAN = [
    "{name}「{line}」\n",
    "{name}　「{line}」\n",
    "{name}『{line}』\n\n",
    "{name}｢{line}｣\n",
    "{n}　{name}「{line}」\n",
    "{name}（小声）「{line}」\n",
    "{name}「（小声）{line}」\n",
    "{name}\n「{line}」\n\n",
    "{name}　{line}\n",
    "{name}　　{line}\n",
    "{name}      {line}\n",
    "{name}\t{line}\n",
    "{name} : {line}\n",
    "{name}（小声）：{line}\n",
    "{name}/ {line}\n",
    "【{name}】{line}\n",
    "【{name}】\n{line}\n\n",
    "（{name}）{line}\n",
    "{name}“{line}”\n",
    "{name}\n{line}\n\n",
    "{name} 00:{s:02}\n{line}\n\n",
    "●{name}\n{line}\n",
]


@pytest.mark.parametrize("form", PLAYS + TIMED)
def test_plays_and_timed_transcripts(saved, form):
    for dialogue in (ENGLISH, RUSSIAN):
        if "spaced" not in form or dialogue is RUSSIAN:
            assert turns_of(saved("play.txt", typed(form, dialogue))) == dialogue


@pytest.mark.parametrize("form", EAST_ASIAN)
def test_east_asian_layouts(saved, form):
    for dialogue in (JAPANESE, KOREAN, CHINESE):
        expected = [(name, f"「{line}」" if form.startswith("{name}\n「") else line) for name, line in dialogue]
        assert turns_of(saved("script.txt", typed(form, dialogue))) == expected


def test_one_space_is_enough_where_nearly_every_line_has_a_name(saved):
    for dialogue in (KOREAN, [(name, line.replace("？", "。")) for name, line in JAPANESE]):
        assert turns_of(saved("script.txt", typed("{name} {line}\n", dialogue))) == dialogue


def test_several_quotations_in_a_line(saved):
    text = typed("{name}「{line}」", JAPANESE[:2]) + "\n" + typed("{name}「{line}」\n", JAPANESE[2:])
    assert turns_of(saved("script.txt", text)) == JAPANESE


def test_names_above_verse_and_beside_prose(saved):
    text = "\n\n" + typed("{NAME}\n{line}\n\n", ENGLISH) + typed("{NAME}  {line}\n\n", ENGLISH)
    assert turns_of(saved("play.txt", text)) == ENGLISH * 2


def test_a_regulars_name_without_its_full_stop(saved):
    text = typed("{NAME}. {line}\n", RUSSIAN) + "АННА (кричит) Стой!\n1-Й РЫБАК. Тише."
    assert summary(saved("play.txt", text))[-2:] == [
        (0, "АННА", "character", "Стой!"),
        (0, "1-Й РЫБАК", "generic", "Тише."),
    ]


def test_a_timed_transcript_in_which_nobody_speaks_twice(saved):
    assert turns_of(saved("short.txt", typed("{name} 0:{s:02}\n{line}\n", ENGLISH[2:5]))) == ENGLISH[2:5]


@pytest.mark.parametrize("label", ["{name} 0:{s:02}", "{name}  0:{s:02}", "{name} (00:{s:02}):"])
def test_a_timed_turn_has_several_paragraphs(saved, label):
    text = typed(label + "\n{line}\n\n", ENGLISH) + "And once more in the spring.\n"
    speech = speech_of([*(line for _, line in ENGLISH), "And once more in the spring."], saved("long.txt", text))
    assert speech[-1].speaker == "Ada"


def test_a_surname_first_is_one_person_unless_it_speaks_alone(saved):
    text = "Reed, Ada: Who is it?\nBen: Me.\nReed, Ada: Come in.\nBen, Cleo: No.\nBen, Cleo: Never."
    assert [(speaker, kind) for _, speaker, kind, _ in summary(saved("meeting.txt", text))[2:4]] == [
        ("Ada Reed", "character"),
        ("Ben, Cleo", "group"),
    ]


def test_a_russian_voice_belongs_to_its_owner(saved):
    text = typed("{name}: {line}\n", RUSSIAN) + "Голос Анны: Стой!\nГолос Бориса: Нет.\nГолос Веры Ильиничны: Тише."
    assert [(speaker, kind) for _, speaker, kind, _ in summary(saved("play.txt", text))[-3:]] == [
        (name, "voice") for name in ("Анна", "Борис", "Вера Ильинична")
    ]


@pytest.mark.parametrize("heading", ["１　灯台・入口（夜）", "1. 등대 앞 / 밤", "1.码头 日 外"])
def test_a_numbered_place_and_time_start_a_scene(saved, heading):
    text = f"第３話「雨」\n{heading}\nＮ「三日が過ぎた」\n" + typed("{name}「{line}」\n", JAPANESE)
    assert [turn[:3] for turn in summary(saved("script.txt", text))[:2]] == [
        (1, "N", "generic"),
        (1, "美咲", "character"),
    ]


def summary(path):
    return [(turn.scene, turn.speaker, turn.kind, turn.text) for turn in read_transcript(path).turns if turn.speaker]


def test_a_japanese_shooting_script(saved):
    text = """『灯台の夜』第一話
登場人物
佐藤美咲（28）　灯台守
田中健太（30）　漁師

○灯台・入口（夜）
　　　美咲、階段を上る。看板に「立入禁止」の文字。
美　咲「誰かいるの？　明かりが消えて
　いるじゃない」
健太の声「こっちだよ」
　　　ドアに「閉」の札。
美　咲「（驚いて）そこにいたの」と、振り向く。

２　○桟橋
美咲Ｍ「あの夜の『光』は忘れない」
男Ａ「落とし物ですよ」
美咲・健太「ありがとう」
健　太「帰ろう」
"""
    assert summary(saved("script.txt", text)) == [
        (1, "美咲", "character", "誰かいるの？ 明かりが消えて いるじゃない"),
        (1, "健太", "voice", "こっちだよ"),
        (1, "美咲", "character", "そこにいたの"),
        (2, "美咲", "voice", "あの夜の『光』は忘れない"),
        (2, "男A", "generic", "落とし物ですよ"),
        (2, "美咲・健太", "group", "ありがとう"),
        (2, "健太", "character", "帰ろう"),
    ]


def test_a_korean_drama_script(saved):
    text = """등대의 밤 1부

S#1. 등대 앞 (밤)
민수, 계단을 오른다.

민수      (놀라며) 거기 누구야? 불이 왜
          꺼져 있어?
지영(E)   여기야.
민수\t(O.L) 깜짝 놀랐잖아.

씬2. 부두 / 낮
지영      (N) 그날 밤을 잊을 수 없다.
남자1     이거 떨어뜨리셨어요.
민수      고맙습니다.
"""
    assert summary(saved("script.txt", text)) == [
        (1, "민수", "character", "거기 누구야? 불이 왜 꺼져 있어?"),
        (1, "지영", "voice", "여기야."),
        (1, "민수", "character", "깜짝 놀랐잖아."),
        (2, "지영", "voice", "그날 밤을 잊을 수 없다."),
        (2, "남자1", "generic", "이거 떨어뜨리셨어요."),
        (2, "민수", "character", "고맙습니다."),
    ]


def test_a_chinese_script(saved):
    text = """第一集
1-1 日 外 码头
人物：小明、阿芳
△小明跑过来。
小明（喘气）：灯怎么灭了？
阿芳OS：我也不知道。

第二场 灯塔
时间：深夜
人物：小明、路人甲
路人甲：你找谁？
小明（画外音）：我找守塔的人。
众人：他走了。
"""
    assert summary(saved("script.txt", text)) == [
        (1, "小明", "character", "灯怎么灭了？"),
        (1, "阿芳", "voice", "我也不知道。"),
        (2, "路人甲", "generic", "你找谁？"),
        (2, "小明", "voice", "我找守塔的人。"),
        (2, "众人", "group", "他走了。"),
    ]


def test_a_printed_play(saved):
    text = """THE LANTERN

A play in one act.

ACT I.

SCENE I. A boathouse. Night.

MRS. REED. Who left it burning? I asked you,
Ben. Who was it?

Enter DR. VANE, wet through.

DR. VANE [within]. It was I.

BEN. Well. There you have it.

MRS. REED. Then come in. Quickly.

BEN. Yes.

CURTAIN.
"""
    assert summary(saved("play.txt", text)) == [
        (1, "MRS. REED", "character", "Who left it burning? I asked you, Ben. Who was it?"),
        (1, "DR. VANE", "voice", "It was I."),
        (1, "BEN", "character", "Well. There you have it."),
        (1, "MRS. REED", "character", "Then come in. Quickly."),
        (1, "BEN", "character", "Yes."),
    ]


def test_a_russian_play(saved):
    text = """ДЕЙСТВИЕ ПЕРВОЕ
Явление 1
Сарай. Ночь. Входит Анна.
Анна (громко). Кто оставил фонарь?
Борис (за сценой). Не я.
Пауза.
Анна. А кто же?
Борис (входя). Спроси у Веры.
Уходит.
"""
    assert summary(saved("play.txt", text)) == [
        (1, "Анна", "character", "Кто оставил фонарь?"),
        (1, "Борис", "voice", "Не я."),
        (1, "Анна", "character", "А кто же?"),
        (1, "Борис", "character", "Спроси у Веры."),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Airdate: 3 May",
        "First shown: 3 May",
        "Broadcast Date: May 3, 2004",
        "Channel: Harbour One",
        "First shown: May 3, 2004.",
        "Director: Ivo Brandt\nProduction No: 104",
        "Erstausstrahlung: 3. Mai 2004",
        "Премьера: 3 мая",
        "初回放送：5月3日",
        "Plot: A keeper finds that her lamp has been tampered with.",
    ],
)
def test_a_header_does_not_speak_the_narration_below_it(saved, header):
    narration = [
        "The island has one lamp and one keeper.",
        "Every night she climbs ninety steps.",
        "Tonight is different.",
    ]
    for dialogue in (ENGLISH, ENGLISH[:1]):
        text = "\n".join([header, *narration, typed("{name}: {line}\n", dialogue)])
        speech = speech_of([*narration, *(line for _, line in dialogue)], saved("headed.txt", text))
        assert [line.speaker for line in speech] == ["", "", ""] + [name for name, _ in dialogue]


@pytest.mark.parametrize("header", ["Airdate: 3 May", "Last updated: 4 June 2005"])
def test_a_header_further_down_ends_the_turn_above_it(saved, header):
    narration = "Every night she climbs ninety steps."
    transcript = saved("headed.txt", typed("{name}: {line}\n", ENGLISH) + f"{header}\n{narration}")
    assert turns_of(transcript) == ENGLISH
    assert speech_of([*(line for _, line in ENGLISH), narration], transcript)[-1].speaker == ""


def test_a_speaker_with_one_line_at_the_top_is_no_header(saved):
    dialogue = [("Ivo", "Is anybody there?"), *ENGLISH]
    assert turns_of(saved("first.txt", typed("{name}: {line}\n", dialogue))) == dialogue
    unpunctuated = [("Ivo", "anybody there"), ("Ada", "only me"), ("Ben", "and me"), ("Ada", "hush")]
    assert turns_of(saved("first.txt", typed("{name}: {line}\n", unpunctuated))) == unpunctuated


PROSE = {
    "story": "Mr. Reed climbed the stairs.\nMrs. Reed waited below.\nMr. Reed lit the lamp.\nMrs. Reed went home.\n",
    "names first": "Ada climbed the stairs.\nBen waited.\nAda lit the lamp. Why?\nBen went home.\n",
    "reported speech": 'Ada said: "Who is it?"\nBen said: "Me."\nAda said: "Come in."\nBen said: "No."\n',
    "quotations": 'Then she said "Who is it?"\nHe said "Me."\nThen she said "Come in."\nHe said "No."\n',
    "one colon": "The lamp was out.\nRemember: it had never failed.\n\nShe went up.\nThe door shut.\nIt was cold.\n",
    "file facts": "Format: Matroska\nWidth: 1920\nHeight: 1080\nAudio: AAC\nSubtitles: English\n",
    "headings": "INTRODUCTION\n" + "The lamp is old.\n" * 6 + "\nHISTORY\n" + "It was built of stone.\n" * 6,
    "bare dialogue": "Yes. I saw it.\nWho left it on?\nNo. Not me.\nI said no.\nIt was out.\nYes. It was.\nOh, yes.\n",
    "times only": "0:01\nwho left the lantern\n0:03\nburning all night\n0:05\nnot me\n",
    "japanese story": "彼は「誰」と問う。\n彼女は「私」と言う。\n彼は「来い」と言う。\n彼女は「嫌」と笑う。\n",
    "korean story": "민수는 계단을 올랐다.\n지영은 밑에서 기다렸다.\n민수는 불을 켰다.\n지영은 집으로 갔다.\n",
    "chinese story": "小明说：“谁在那儿？”\n阿芳说：“是我。”\n小明问道：“进来吗？”\n阿芳说：“不。”\n",
    "russian story": "— Кто там? — спросила Анна.\n— Я, — сказал Борис.\nНочь. Ветер стих.\n",
    "list": "1. Wick. Trim it daily.\n2. Lens. Wipe it.\n3. Oil. Keep it dry.\n4. Stairs. Sweep them.\n",
}


@pytest.mark.parametrize("kind", PROSE)
def test_prose_has_no_speakers(saved, kind):
    with pytest.raises(InputError, match="names no speakers"):
        read_transcript(saved("prose.txt", PROSE[kind]))


@pytest.mark.parametrize(
    "form",
    [
        "（{name}）{line}",
        "({name}) {line}",
        "（{name}）\n{line}",
        "[{name}] {line}",
        "{name}：{line}",
        "{name}≫{line}",
        "{name}）{line}",
    ],
)
def test_name_tags_without_capitals(form):
    sounds = [
        "（ドアの音）",
        "（ため息）そうか",
        "（ため息）もういい",
        "[한숨] 그래",
        "[한숨] 됐어",
        "（笑声）好了",
        "（雷）",
        "（雷）",
    ]
    for dialogue in (JAPANESE, KOREAN, CHINESE):
        speech = speech_of([typed(form, [pair]) for pair in dialogue * 2] + sounds)
        assert [(line.speaker, line.text) for line in speech[:12]] == dialogue * 2
        assert not any(line.speaker for line in speech[12:])


def test_japanese_tags_with_readings_and_signs_for_a_voice():
    texts = [
        "（美咲(みさき)）誰？",
        "≪（健太）僕だよ",
        "（美咲）どこ？\n（健太の声）ここ",
        "☎（健太）もしもし",
        "（男性）失礼",
    ]
    assert [(line.speaker, line.kind) for line in speech_of(texts)] == [
        ("美咲", "character"), ("健太", "voice"), ("美咲", "character"), ("健太", "voice"),
        ("健太", "voice"), ("男性", "generic"),
    ]  # fmt: skip


def test_tags_in_capitals_are_names_only_where_most_lines_have_one():
    assert [line.speaker.title() for line in speech_of([typed("({NAME}) {line}", [pair]) for pair in RUSSIAN])] == [
        name for name, _ in RUSSIAN
    ]
    sounds = ["(СМЕЁТСЯ) Да.", "(ВЗДЫХАЕТ) Нет."] * 2 + [line for _, line in RUSSIAN * 2]
    assert not any(line.speaker for line in speech_of(sounds))


@pytest.mark.parametrize(
    ("said", "written"),
    [
        (
            ["어젯밤에등대불이 왜꺼졌어?", "집에갈때는 켜져있었어."],
            ["어젯밤에 등대 불이 왜 꺼졌어?", "집에 갈 때는 켜져 있었어."],
        ),
        (["ｶﾞﾗｽのﾗﾝﾌﾟはﾄﾞｺ", "ﾍﾞｯﾄﾞのｿﾊﾞだ"], ["ガラスのランプはどこ", "ベッドのそばだ"]),
    ],
)
def test_spacing_and_letter_forms_do_not_keep_texts_apart(saved, said, written):
    transcript = saved("script.txt", f"Ada: {written[0]}\nBen: {written[1]}")
    assert [line.speaker for line in speech_of(said, transcript)] == ["Ada", "Ben"]
