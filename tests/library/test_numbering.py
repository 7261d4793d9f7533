import pytest

from facetracks.library.numbering import read_numbering, read_season

NAMES = [
    ("Harbour (2007) - S01E03 - The 4x40 Relay", "harbour", 1, [3]),
    ("harbour_1x03", "harbour", 1, [3]),
    ("Harbour S01.E03", "harbour", 1, [3]),
    ("Harbour_[s01]_[e03]", "harbour", 1, [3]),
    ("Harbour S01x03", "harbour", 1, [3]),
    ("Harbour 2009x03", "harbour", 2009, [3]),
    ("Harbour T01E03", "harbour", 1, [3]),
    ("Harbour Season 1 Episode 3", "harbour", 1, [3]),
    ("series-1-episode-3-the-storm", "", 1, [3]),
    ("harbour.103.hdtv", "harbour", None, [103]),
    ("Harbour Ep. 12", "harbour", None, [12]),
    ("Harbour.2017.E07.1080p", "harbour", None, [7]),
    ("Harbour.2of6.Tides", "harbour", None, [2]),
    ("24 S01E03", "24", 1, [3]),
    ("1899 S01E03", "1899", 1, [3]),
    # Several episodes, and what only looks like it.
    ("Harbour.Lights.s02e10e11.720p.HDTV.x264-GRP", "harbourlights", 2, [10, 11]),
    ("Harbour - S01E01-E03 - Tides", "harbour", 1, [1, 2, 3]),
    ("Harbour S01E01-02", "harbour", 1, [1, 2]),
    ("Harbour S01E01.S01E02", "harbour", 1, [1, 2]),
    ("Harbour S01E01 & E03", "harbour", 1, [1, 3]),
    ("Harbour - 02x03 - 02x04 - Tides", "harbour", 2, [3, 4]),
    ("Harbour 02x03x04", "harbour", 2, [3, 4]),
    ("Harbour s01e01-Ebb.Tide-s01e02-Flood", "harbour", 1, [1, 2]),
    ("Harbour 1x01 - Ebb - 1x03 - Flood", "harbour", 1, [1, 3]),
    ("Harbour S01E01 - Before S01E02", "harbour", 1, [1]),
    ("Harbour ep01-02", "harbour", None, [1, 2]),
    ("Harbour 02x03 - 04 Days", "harbour", 2, [3]),
    ("harbour-s09e14-720p", "harbour", 9, [14]),
    ("Harbour S01E01-24 Hours x264", "harbour", 1, [1]),
    ("Harbour S01E09 S02E10", "harbour", 1, [9]),
    # Dates.
    ("Harbour 2019-03-04", "harbour", 2019, [304]),
    ("Harbour - 15-11-2011 - Guest", "harbour", 2011, [1115]),
    ("Harbour.04.03.2019", "harbour", 2019, [304]),
    ("Harbour 11_15_2011", "harbour", 2011, [1115]),
    # Anime.
    ("[Group] Harbour - 03 [1920x1080]", "harbour", None, [3]),
    ("[Group] Harbour S2 - 03v2", "harbour", 2, [3]),
    ("[Group] Harbour 2nd Season - 3 (2019) [E1234567]", "harbour", 2, [3]),
    ("[Grp][Harbour][09][1080p]", "harbour", None, [9]),
    ("【Grp】【Harbour Lights】【10v2】【720】", "harbourlights", None, [10]),
    ("[Harbour][11-12]", "harbour", None, [11, 12]),
    ("[Grp][Site] Harbour [112][1080p]", "harbour", None, [112]),
    ("Harbour - 12.5", "harbour", None, [12.5]),
    ("Harbour.S01E12.5.1080p", "harbour", 1, [12.5]),
    ("Harbour.S01E12.5.Days.Later", "harbour", 1, [12]),
    ("[Grp] Harbour - OVA 2", "harbour", 0, [2]),
    # Other languages.
    ("Гавань.S01E03", "гавань", 1, [3]),
    ("Гавань 2 сезон 3 серия", "гавань", 2, [3]),
    ("Гавань. Сезон 2. Серия 3", "гавань", 2, [3]),
    ("Liman 2. Sezon 13. Bölüm", "liman", 2, [13]),
    ("Porto - Episódio 3", "porto", None, [3]),
    ("항구 시즌2 제13화", "항구", 2, [13]),
    ("港 第二季 第二十三集", "港", 2, [23]),
    ("港町 12話", "港町", None, [12]),
    # Films.
    ("Harbour 2 (1999) 1920x1080", "harbour2", None, []),
    ("Harbour.2049.2017.1080p.x264", "harbour2049", None, []),
    ("Harbour Wars Episode 4 (1977)", "harbourwarsepisode4", None, []),
    ("Harbour (2019) - 720p", "harbour", None, []),
    ("Harbour Special 26 (2013)", "harbourspecial26", None, []),
    ("[Grp][Harbour][2019][1080p]", "harbour", None, []),
]


@pytest.mark.parametrize(("name", "title", "season", "episodes"), NAMES)
def test_names(name, title, season, episodes):
    numbering = read_numbering(name)
    assert (numbering.title.key, numbering.season, list(numbering.episodes)) == (title, season, episodes)


@pytest.mark.parametrize(
    "mark", [" - pt2", ".cd2", " (Disc 2)", "-part-b", " Part II", " Teil 2", "-b", " S01E01b", " S01E01.2"]
)
def test_parts(mark):
    assert read_numbering(f"Harbour{mark}").part == 2


@pytest.mark.parametrize(
    "name",
    [
        *("Season 02", "Season2", "season_2 (2016)", "S02", "Season Two", "Series II", "2nd Season", "2.Staffel"),
        *("Série 2", "Se\u0301rie 2", "Séria 2", "Sezóna 2", "Sezonul 2", "SÄSONG 2", "Kausi 2", "2. évad"),
        *("Second Season", "Segunda temporada", "Seconda stagione"),
        *("2ª Temporada", "Сезон 2", "2-й сезон", "시즌 2", "시즌2", "2기", "シーズン2", "第2期", "第二季", "الموسم 2"),
    ],
)
def test_season_folders(name):
    season = read_season(name)
    assert (season.season, season.title.key) == (2, "")


@pytest.mark.parametrize("name", ["Series", "s06e05", "Four Seasons", "Special Forces", "202401244070", "Harbour 2"])
def test_other_folders(name):
    assert read_season(name) is None
