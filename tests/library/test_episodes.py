import random
import subprocess
import sys

import av
import pytest
from av.stream import Disposition
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.languages import language_code
from facetracks.library import find_episodes


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def lines(language, count=30):
    """Made-up dialogue; two languages share no words."""
    chance = random.Random(language)
    return [" ".join("".join(chance.choices("abcdeghiknorstu", k=5)) for _ in range(6)) for _ in range(count)]


def srt(language, count=30):
    cues = enumerate(lines(language, count))
    return "".join(f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{line}\n\n" for n, line in cues)


def script(language):
    return "".join(f"{('Ada', 'Bram')[n % 2]}: {line}\n" for n, line in enumerate(lines(language)))


def only(path, **given):
    (episode,) = find_episodes(path, **given).episodes
    return episode


@pytest.mark.parametrize(
    ("spelling", "code"),
    [("ger", "de"), ("DEU", "de"), ("German", "de"), ("pt-BR", "pt"), ("Greek", "el"), ("nob", "no"), ("und", None)],
)
def test_languages(spelling, code):
    assert language_code(spelling) == code


def test_plain_names_do_not_load_the_slow_tables_of_languages(tmp_path):
    make(tmp_path, "Q S01E01.mkv", "Q S01E01.srt", "Q S01E02.mkv", "Subs/Q S01E02.en.srt", "Transcripts/1x01.txt")
    code = "import sys, facetracks.library as library; library.find_episodes('.'); assert 'iso639' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


LAYOUTS = {
    "plex": ("H (2007)/Season 01/H S01E0#.mkv", "H (2007)/Season 01/H S01E0#.en.srt", "H (2007)/Transcripts/1x0#.txt"),
    "kodi": ("Harbour/Harbour 1x0#.AVI", "Harbour/harbour 1X0#.ENG.SRT", "Harbour/Harbour 1x0#.transcript.html"),
    "release": (
        "Harbour.S01.1080p/Harbour.S01E0#.1080p-GRP.mp4",
        "Harbour.S01.1080p/Subs/Harbour.S01E0#.1080p-GRP/2_English.srt",
        "scripts/Harbour - S01E0# - Title.txt",
    ),
    "folder each": ("Harbour S01E0#/video.mp4", "Harbour S01E0#/English.srt", "Harbour S01E0#/transcript.txt"),
    "scrambled release": ("Harbour.S01E0#-G/g-xq#z.mkv", "Harbour.S01E0#-G/Subs/2_eng.srt", "Harbour 1x0#.txt"),
    "bare numbers": ("H/Season 2/0# - A.mkv", "H/Season 2/Subs/0#.en.srt", "H/Transcripts/Season 2/Episode #.txt"),
    "packed numbers": ("H/Season 2/H S02E0#.mkv", "H/Season 2/H.20#.en.vtt", "H/fan pages/020#.html"),
    "initials": ("The Long Harbour S01E0#.mkv", "Subs/English/tlh-s01e0#.ass", "Transcripts/Long Harbour/1x0#.csv"),
    "episode titles": ("H S01E0# - Tide #b.mkv", "H S01E0# - Tide #b.en.sdh.srt", "Transcripts/Tide #b.txt"),
    "accents": ("Caf\u00e9 S01E0#.mkv", "Cafe\u0301 S01E0#.en.srt", "cafe s01e0#.txt"),
    "groups": ("H/[Grp][H][0#][1080p].mkv", "H/[Grp][H][0#][1080p].en.srt", "H/Transcripts/Episode #.txt"),
    "day first": ("H/H - 2#-11-2011 - Guest.mkv", "H/Subs/H.2011.11.2#.en.srt", "H/Transcripts/11-2#-2011.txt"),
    "numbered seasons": ("H/#/01.mkv", "H/#/01.en.srt", "H/Transcripts/#/01.txt"),
    "seasons of any name": ("H/Book #/H - 01.mkv", "H/Subs/H S0#E01.en.srt", "H/Transcripts/Book #/01.txt"),
    "korean": ("항구/시즌 #/항구 1화.mkv", "항구/시즌 #/항구 1화.en.srt", "항구/Transcripts/#x01.txt"),
    "split episode": ("H S01E01.#.mkv", "Subs/h.1x01.cd#.en.srt", "Transcripts/1x01 part #.txt"),
    "unnumbered": ("Season 1/Tide#.mkv", "Season 1/Tide#.en.srt", "Season 1/Tide#.txt"),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(tmp_path, layout):
    expected = [tuple(tmp_path / name.replace("#", number) for name in layout) for number in "123"]
    library = find_episodes(make(tmp_path, *(path for files in expected for path in files)))
    assert [(episode.video, episode.subtitles, episode.transcript) for episode in library.episodes] == expected
    assert {episode.language for episode in library.episodes} == {"en"}
    assert len({episode.show for episode in library.episodes}) == 1
    assert library.problems == library.skipped == []


@pytest.mark.parametrize(
    "shows",
    [
        [
            ["A/Season 1/S01E01", "A/Season 2/A.2007.S02E01", "A/Season 2/A (2007) E02", "A/Specials/Gala"],
            ["B/Season 1/S01E01"],
        ],
        [["Quay S01E01", "quay.2x01", "The.Quay.2007.S03E01"], ["Quay Nights S01E01"], ["Dock S01E01"]],
        [["Quay (1963) S01E01"], ["Quay (2005) S01E01"], ["Dock US S01E01"], ["Dock (UK) S01E01"]],
        [["Quay (US)/Quay S01E01", "Quay (US)/Quay.US.S01E02"], ["Quay (UK)/Quay S01E01"]],
        [["Quay.S01.720p/Quay.S01E01", "Quay.S02.720p/02", "Quay.S03E01-G/g1x"], ["Dock.S01/Dock.S01E01"]],
        [["Quay (1999)"], ["Quay 2 (2001)"], ["Quay (2020)"], ["Dock"], ["Dock 2"], ["Dock 3"]],
        [["Quay (1999)/Quay (1999) - 1080p", "Quay (1999)/Quay (1999) - 4K"], ["Dock/film"], ["Pier/film"]],
        [["Quay 09", "Quay 10"], ["Dock cd1", "Dock cd2"]],
        [["Season 1/Quay S01E01"], ["Season 1/Dock S01E02"]],
        [["Films 03/Quay"], ["Films 03/Dock"], ["Backup 2024-05-01/Reef"], ["Backup 2024-05-01/Cove"]],
        [["Specials/Quay (2019)"], ["Specials/Dock (2020)"], ["Low Season 2 (2008)/Low Season 2 (2008)"]],
        [["Quay/Episode 1/video", "Quay/Episode 2/video"], ["Dock/Season 1/1/a", "Dock/Season 1/2 Tides/b"]],
        [["One/Quay S01E01"], ["Two/Quay S01E01"]],
        [["Quay/Early/Quay S01E01", "Quay/2008/Quay S02E01", "Quay/a/b/Quay S03E01", "Quay/Quay S04E01"]],
        [["Quay/US/Quay S01E01", "Quay/US/Quay S01E02"], ["Quay/UK/Quay S01E01"]],
        [["Quay/Rok 1/S01E01", "Quay/Rok 2/S02E01"], ["TV/Show 1/S01E01"], ["TV/Show 2/S01E01"]],
        [["Quay/01/01", "Quay/01/02", "Quay/02/01", "Quay/02/02", "Quay/3/1"], ["24/S01E01"], ["300/300"]],
        [["Quay/2011/2011-03-04", "Quay/2012/2012-03-04"], ["Show 1/Episode 1"], ["Show 2/Episode 1"]],
        [["Channel 1/Quay S01E01"], ["Channel 2/Dock S02E01"]],
        [
            [
                "Quay/Season 1/01",
                "Quay/Season 1/Specials/Gala",
                "Quay/Extras/S00E01",
                "Quay/OVA/Quay OVA 1",
                "Quay/The Gala.special",
            ]
        ],
        [["[G] Quay - 01", "[G] Quay - OVA", "[G][Quay][SP01]", "[G] Quay 2nd Season - 01"], ["[G][Dock][01]"]],
        [["Dock part1", "Dock part2"], ["Reef Part I - Ebb", "Reef Part II - Flood"], ["Cove"], ["Cove Part 2"]],
        [["Reef Part 1 (2010)"], ["Reef Part 2 (2011)"], ["Cove (2019)/CD1/g-a", "Cove (2019)/CD2/g-b"]],
        [["Quay 01-24/Quay - 01", "Quay 01-24/Quay - 02"], ["Dock S01E01-E09/01", "Dock S02E01-E09/Dock S02E02"]],
        [["Quay/Quay 1", "Quay/Quay 2"], ["Dock/Dock.101.Ebb", "Dock/Dock.102.Flood"], ["Reef/Reef"], ["Reef/Reef 2"]],
        [["News/News 20140102", "News/News 20140103"], ["VID_20140102"], ["VID_20140103"]],
        [["News/News - 15 Nov 2011", "News/News March 3rd, 2012", "News/News 5.1.2013", "News/News 20140102 2015"]],
        [["22 July 2018"], ["September 5 2024"], ["Reef/Reef 2012 5.1 x264"], ["Fahrenheit 9 11 2004"]],
        [["Quay/Season 1/S01E01", "Quay/Rok 2/S02E01", "Quay/Third Season/01"], ["Quay/Dock 2/S01E01"]],
        [["Reef CD1/reef", "Reef CD2/reef"], ["Disc 1/Cove"], ["Disc 2/Pier"]],
    ],
)
def test_which_videos_share_a_cast(tmp_path, shows):
    found = {}
    for episode in find_episodes(make(tmp_path, *(f"{name}.mkv" for show in shows for name in show))).episodes:
        found.setdefault(episode.show, set()).add(episode.name)
    assert sorted(map(sorted, found.values())) == sorted(map(sorted, shows))


def test_texts_do_not_cross_to_another_show_or_film(tmp_path):
    videos = ["Quay S01E01.mkv", "Pier/Season 1/S01E02.mkv", "Films/Reef.mkv", "Films/Cove.mkv"]
    strays = ["Dock S01E01.srt", "Jetty/Season 1/S01E02.srt", "Quay S01E010.txt", "Quay S02E01.txt", "Films/Reef 2.srt"]
    library = find_episodes(make(tmp_path, *videos, *strays))
    assert [(episode.subtitles, episode.transcript) for episode in library.episodes] == [(None, None)] * 4
    assert {path for path, _ in library.skipped} == {tmp_path / name for name in strays}


def test_what_is_skipped(tmp_path):
    kept = ["Extras/Season 1/Extras S01E01", "Q/Q S01E01", "Q/Q.S01E02.The.Sample", "Q/holiday-clip"]
    skipped = [
        "Q/Q S01E01-sample.mkv",
        "Q/Featurettes/a.mkv",
        "Q/Sample/q.mkv",
        "Q/cast-interview.mkv",
        "Q/trailer.mp4",
    ]
    skipped += ["Q/[G] Q - NCOP1.mkv", "Q/Q trailer.mkv", "Q/trailer.srt", "Q/.hack 01.mkv", "Q/Q S01E03.iso"]
    skipped += ["Q/Q S01E04.strm", "Q/Q S01E05.xyz", "Q/Q S01E01.stl", "Q/Subs.rar"]
    folders = {".trash": "a.mkv", "@eaDir": "b/a.mkv", "out": ".facetracks/x", "Q/cast": "Ada/a.mp4"}
    unseen = ["Q/._Q S01E01.mkv", ".git/x", "out/a.mp4", "Q/poster.jpg", *(f"{a}/{b}" for a, b in folders.items())]
    texts = ["Q/holiday-clip.srt", "Q/Q S01E01.truth.csv", "Q/Q S01E01.nfo", "Q/Q S01E01.info.json", "Q/README.txt"]
    make(tmp_path, *(f"{name}.mkv" for name in kept), *skipped, *unseen, *texts)
    (tmp_path / "Q/loop").symlink_to(tmp_path)
    library = find_episodes(tmp_path)
    assert {episode.name for episode in library.episodes} == set(kept)
    assert not any(episode.transcript for episode in library.episodes)
    assert {path for path, _ in library.skipped} == {tmp_path / name for name in [*skipped, *folders]}


def test_texts_that_lose_to_others_are_listed(tmp_path):
    make(tmp_path, "Q S01E01.mkv", "Q S01E01.en.srt", "Subs/1x01.fr.srt", "Q S01E01.txt", "Q S01E01.pdf")
    for path in (tmp_path, tmp_path / "Q S01E01.mkv"):
        assert {path.name: why for path, why in find_episodes(path).skipped}.keys() == {"1x01.fr.srt", "Q S01E01.pdf"}


def test_forced_and_bitmap_subtitles_are_never_taken(tmp_path):
    library = find_episodes(make(tmp_path, "a.mkv", "a.en.forced.srt", "a.idx", "a.sub", "a.en.sup"))
    assert library.episodes[0].subtitles is None
    assert library.episodes[0].reasons[1].startswith("subtitles: none usable, because a.en.forced.srt holds forced")
    assert [why.split()[0] for _, why in library.skipped] == ["forced", "bitmap", "bitmap", "bitmap"]


def test_the_full_subtitles_in_the_transcripts_language_win(tmp_path):
    make(tmp_path, "a.mkv", "Subs/a/5_French.srt")
    (tmp_path / "Subs/a/2_French.srt").write_text(srt("fr", 3))
    (tmp_path / "Subs/a/3_English.srt").write_text(srt("en"))
    (tmp_path / "Subs/a/4_French.srt").write_text(srt("fr"))
    (tmp_path / "a.txt").write_text(script("fr"))
    (tmp_path / "a.html").write_text(script("de"))
    episode = only(tmp_path)
    assert (episode.subtitles.name, episode.language, episode.transcript.name) == ("4_French.srt", "fr", "a.txt")
    assert "100% of the subtitles' words" in episode.reasons[2]


def test_without_a_transcript_speaker_tags_win(tmp_path):
    for name in ("a.en.srt", "a.en.hi.srt", "a.hi.srt"):
        (make(tmp_path, "a.mkv") / name).write_text(srt("en"))
    assert only(tmp_path).subtitles.name == "a.en.hi.srt"


def test_a_stray_text_beside_a_film_must_fit(tmp_path):
    (make(tmp_path, "Reef (1999).mkv") / "reef-grp.srt").write_text(srt("en"))
    (tmp_path / "site.txt").write_text("Video: x264\nAudio: AAC\nSize: 2 GB\n")
    assert only(tmp_path).transcript is None
    (tmp_path / "draft.txt").write_text(script("en"))
    assert only(tmp_path).transcript.name == "draft.txt"


def test_streams_inside_the_video(tmp_path):
    tracks = [("eng", 30, Disposition.forced), ("ger", 30, Disposition.default), ("eng", 2, 0), ("eng", 30, 0)]
    with av.open(str(tmp_path / "a.mkv"), "w") as video:
        packets = []
        for number, (language, count, disposition) in enumerate(tracks):
            (source := tmp_path / f".{number}.srt").write_text(srt(language, count))
            with av.open(str(source)) as cues:
                stream = video.add_stream_from_template(cues.streams[0])
                stream.metadata["language"], stream.disposition = language, disposition
                packets += [(stream, packet) for packet in cues.demux() if packet.size]
        for stream, packet in packets:
            packet.stream = stream
            video.mux(packet)
    (tmp_path / "a.txt").write_text(script("eng"))
    (tmp_path / "a.fr.srt").write_text(srt("fr"))
    episode = only(tmp_path)
    assert (episode.subtitles, episode.subtitle_stream, episode.language) == (episode.video, 3, "en")


def test_one_video_finds_its_shows_files_and_leaves_its_neighbours_alone(tmp_path):
    season = ["Q S01E01.mkv", "Q S01E01.boxes.csv", "Q S01E02.mkv", "Q S01E02.srt", "Q S01E03.srt", "Q S01E03.txt"]
    make(tmp_path / "Q", "cast.toml", "cast/Ada/1.jpg", "Transcripts/1x01.txt", *(f"Season 1/{n}" for n in season))
    library = find_episodes(tmp_path / "Q/Season 1/Q S01E01.mkv")
    (episode,) = library.episodes
    assert (episode.name, episode.show, episode.subtitles, library.problems) == ("Q S01E01", "Q", None, [])
    files = (episode.transcript, episode.boxes, episode.cast_list, episode.cast_photos)
    assert [path.name for path in files] == ["1x01.txt", "Q S01E01.boxes.csv", "cast.toml", "cast"]
    (problem,) = find_episodes(tmp_path / "Q/Season 1").problems
    assert str(problem).endswith("Q S01E03.srt: found no video for these subtitles and Q S01E03.txt")


def test_a_lone_video_does_not_adopt_the_files_of_a_missing_one(tmp_path):
    library = find_episodes(make(tmp_path, "a.mkv", "a.srt", "a.txt", "b.srt", "b.txt", "c.boxes.csv"))
    assert library.episodes[0].boxes is None
    assert [problem.path.name for problem in library.problems] == ["b.srt"]


def test_a_cast_belongs_to_one_show(tmp_path):
    library = find_episodes(make(tmp_path, "Quay S01E01.mkv", "Dock S01E01.mkv", "cast.toml", "1x01.txt"))
    assert [(episode.cast_list, episode.transcript) for episode in library.episodes] == [(None, None)] * 2
    assert "never share a cast" in library.skipped[0][1]
    assert "could belong to Dock S01E01.mkv or Quay S01E01.mkv" in str(library.problems[0])


def test_a_cast_makes_unnumbered_videos_one_show(tmp_path):
    episodes = find_episodes(make(tmp_path, "pilot.mkv", "finale.mkv", "cast.toml")).episodes
    assert [(episode.show, episode.cast_list.name) for episode in episodes] == [(episodes[0].show, "cast.toml")] * 2


def test_overrides(tmp_path):
    make(tmp_path, "a.mkv", "a.srt", "a.txt", "b.mkv", "x.de.forced.srt", "y.txt")
    episode = only(tmp_path / "a.mkv", subtitles=tmp_path / "x.de.forced.srt", transcript=tmp_path / "y.txt")
    assert (episode.subtitles.name, episode.language, episode.transcript.name) == ("x.de.forced.srt", "de", "y.txt")
    with pytest.raises(FacetracksError, match="for one video"):
        find_episodes(tmp_path, transcript=tmp_path / "y.txt")
    with pytest.raises(InputError, match=r"z\.txt: no such file"):
        find_episodes(tmp_path / "a.mkv", transcript=tmp_path / "z.txt")


def test_names_are_unique_and_in_natural_order(tmp_path):
    episodes = find_episodes(make(tmp_path, "a.mkv", "a.mp4", "a.srt", "e10.mkv", "e9.mkv")).episodes
    assert [episode.name for episode in episodes] == ["a.mkv", "a.mp4", "e9", "e10"]
    assert episodes[0].subtitles == episodes[1].subtitles == tmp_path / "a.srt"


def test_names_end_in_no_dot_or_space_which_windows_would_drop(tmp_path):
    episodes = find_episodes(make(tmp_path, "Inc./To be....mkv", "Inc./To be .mkv", "Inc./End..mkv")).episodes
    assert {episode.name for episode in episodes} == {"Inc/To be....mkv", "Inc/To be .mkv", "Inc/End"}


def test_no_name_is_that_of_a_windows_device(tmp_path):
    episodes = find_episodes(make(tmp_path, "Aux.mkv", "Con.Air.1997.mkv", "nul/a.mkv")).episodes
    assert [episode.name for episode in episodes] == ["_Aux", "Con.Air.1997", "_nul/a"]


def test_a_show_folder_with_kodis_mark_is_one_show(tmp_path):
    make(tmp_path, "Q/tvshow.nfo", "Q/Book 1/1.mkv", "Q/Book 2/Tides 1.mkv", "Q/Gala.mkv", "Q/Transcripts/2x01.txt")
    assert [(episode.show, bool(episode.transcript)) for episode in find_episodes(tmp_path).episodes] == [
        ("Q", False),
        ("Q", True),
        ("Q", False),
    ]


@pytest.mark.parametrize("season", ["Série 2", "Early years", "2"])
def test_one_season_finds_the_files_of_its_show(tmp_path, season):
    make(tmp_path / "Q", f"{season}/Q S02E01.mkv", "cast.toml", "Transcripts/1x01.txt", "Transcripts/2x01.txt")
    episode = only(tmp_path / "Q" / season)
    assert (episode.show, episode.season) == ("Q", 2)
    assert (episode.transcript.name, episode.cast_list.name) == ("2x01.txt", "cast.toml")


def test_tracks_with_descriptors_need_no_video(tmp_path):
    files = ["Q S01E01.boxes.csv", "Q S01E01.boxes.npy", "Q S01E01.srt", "1x01.txt", "Q S01E02.boxes.csv"]
    files += ["Q S01E03/boxes.csv", "Q S01E03/boxes.npy", "Q S01E04.mkv", "Q S01E04.boxes.csv", "Q S01E04.boxes.npy"]
    library = find_episodes(make(tmp_path, *files))
    found = [(episode.name, episode.show, episode.has_video) for episode in library.episodes]
    assert found == [("Q S01E01", "Q", False), ("Q S01E03", "Q", False), ("Q S01E04", "Q", True)]
    assert [(path.name, ".npy" in why) for path, why in library.skipped] == [("Q S01E02.boxes.csv", True)]
    episode = only(tmp_path / files[0])
    assert episode == library.episodes[0]
    assert (episode.subtitles.name, episode.transcript.name) == ("Q S01E01.srt", "1x01.txt")
    assert only(tmp_path / "Q S01E03").name == "Q S01E03"


def texts_by_video(root):
    return {
        episode.name: [path.name for path in (episode.subtitles, *episode.transcripts) if path]
        for episode in find_episodes(root).episodes
    }


@pytest.mark.parametrize(
    "texts",
    [
        {"Q S01E01-E03": ["1x01.txt", "1x02.txt", "1x03.txt"], "Q S01E04": ["1x04.txt"]},
        {"Q 1x09x10": ["Q 109.txt", "Q 110.txt"], "Q S01E10": ["Q 110.txt"]},
        {"Q S01E01E02": ["1x01-02.txt"], "Q S01E03": ["1x03-04.txt"], "Q S01E04": ["1x03-04.txt"]},
        {"Q - 01-02": ["Episode 1.txt", "Episode 2.txt"], "Q - OVA 1": ["S00E01.txt"]},
        {"Q S01E01": ["1x01 part 1.txt", "1x01 part 2.txt"], "Q S01E02 - Ebb Part 2": ["1x02 Ebb Part 2.txt"]},
        {"Q S01E02": ["1x02 Ebb Part 2.srt"], "Reef Part Two (2024)": ["Reef.Part.Two.2024.720p.srt"], "Reef": []},
        {"Q S01E01a": ["1x01.txt"], "Q S01E01b": ["1x01.txt"]},
        {"Q - 12": ["Episode 12.txt"], "Q - 12.5": ["Episode 12.5.txt"]},
        {"Reef cd1": ["cd1.srt", "script.txt"], "Reef cd2": ["cd2.srt", "script.txt"]},
        {"Reef Part 1": ["Reef.txt"], "Reef Part 2": ["Reef.txt"], "Cove": []},
        {"Reef Part I": ["Script Part 1.txt"], "Reef Part II": ["Script Part 2.txt"]},
        {"Reef-a": ["script.txt"], "Reef-b": ["script.txt"]},
        {"Q/Season 2/Part I": ["2x01.txt"], "Q/Season 2/Part II": ["2x02.txt"]},
        {"Q 2011-11-05": ["05 Nov 2011.txt"], "Q 2011-12-05": ["5.12.2011.txt"], "Q 2012-01-06": ["2012-1-6.txt"]},
        {"q.101.hdtv": ["1x01.txt"], "q.201.hdtv": ["2x01.txt"]},
        {"CD1/reef": ["script.txt"], "CD2/reef": ["script.txt"]},
        {"Reef (1999) - 4K": ["script.txt"], "Reef (1999) - 1080p": ["script.txt"]},
    ],
)
def test_videos_and_texts_that_are_divided_differently(tmp_path, texts):
    make(tmp_path, *(f"{video}.mkv" for video in texts), *(name for names in texts.values() for name in names))
    assert texts_by_video(tmp_path) == texts
    library = find_episodes(tmp_path)
    assert library.problems == library.skipped == []


def test_subtitles_of_another_stretch_are_not_taken(tmp_path):
    make(tmp_path, "Q S01E01-E02.mkv", "1x01.srt", "1x02.srt", "R - 12.mkv", "R - 12.5.srt")
    assert texts_by_video(tmp_path) == {"Q S01E01-E02": ["1x01.srt"], "R - 12": []}
    assert [why.split()[:2] for _, why in find_episodes(tmp_path).skipped] == [["subtitles", "of"], ["belongs", "to"]]


def test_each_episode_of_a_video_takes_the_transcript_whose_words_fit(tmp_path):
    (make(tmp_path, "Q S01E01E02.mkv") / "Q S01E01E02.srt").write_text(srt("en"))
    turns = script("en").splitlines(keepends=True)
    for name, text in {"1x01.txt": turns[:15], "1x02.md": script("de"), "1x02.txt": turns[15:]}.items():
        (tmp_path / name).write_text("".join(text))
    assert [path.name for path in only(tmp_path).transcripts] == ["1x01.txt", "1x02.txt"]


WORDS = ["a", "B", "S01E01", "1x02", "Season 1", "03", "(1999)", "en", "Subs", "sample", "-", ".", " ", "²", "mkv", "/"]
WORDS += ["cd1", "part 2", "[G]", "-E02", "12.5", "Extras/", "1/", "第十", "季", "話", "OVA"]
NAMES = st.tuples(st.lists(st.sampled_from(WORDS), max_size=5), st.sampled_from(["mkv", "mp4", "srt", "txt"]))


@given(st.lists(NAMES, max_size=12))
def test_in_any_folder_each_episode_has_its_own_place_and_every_file_is_used_or_listed(tmp_path_factory, names):
    root = tmp_path_factory.mktemp("any")
    paths = ["/".join(filter(None, (part.strip(".") for part in "".join(words).split("/")))) for words, _ in names]
    make(root, *(f"{path}_.{suffix}" for path, (_, suffix) in zip(paths, names, strict=True)))
    episodes = (library := find_episodes(root)).episodes
    told = {file for episode in episodes for file in episode.files} | {path for path, _ in library.skipped}
    told |= {problem.path for problem in library.problems}
    assert told >= {path for path in root.rglob("*") if path.suffix in (".mkv", ".mp4", ".srt") and path.is_file()}
    assert len({episode.name.casefold() for episode in episodes}) == len(episodes)
    assert all(episode.show and episode.video.is_file() for episode in episodes)


def test_an_exported_json_file_is_no_transcript(tmp_path):
    make(tmp_path, "Film.mkv", "Film.srt")
    (tmp_path / "Film.json").write_text('{"format":1,"facetracks":"0.1.0","speech":[]}')
    assert only(tmp_path).transcript is None
    (tmp_path / "Film.json").write_text('[{"speaker":"Ada","text":"Hello"}]')
    assert only(tmp_path).transcript.name == "Film.json"
