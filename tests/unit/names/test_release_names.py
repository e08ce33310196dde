"""Release names, all invented."""

import datetime

import pytest

from pipeline.recognition.names import parse_name

TITLE = "Tin Orchard"


def through(first, last):
    return tuple(range(first, last + 1))


@pytest.mark.parametrize(
    ("name", "title", "year"),
    [
        ("Tin.Orchard.2016.1080p.BluRay.x264-OWL.mkv", TITLE, 2016),
        ("Tin Orchard (2016) (1080p BluRay x265 10bit AAC 5.1 Heron)", TITLE, 2016),
        ("Tin_Orchard_[2016]_DVDRip", TITLE, 2016),
        ("Tin%20Orchard%202016", TITLE, 2016),
        ("Tin.Orchard.2049.2017.720p", "Tin Orchard 2049", 2017),
        ("1864.2019.1080p.WEB-DL", "1864", 2019),
        ("1961.1961.1080p", "1961", 1961),
        ("2003.A.Tin.Voyage.1968.1080p", "2003 A Tin Voyage", 1968),
        ("Tin Orchard 1999 Remastered 2020 1080p", TITLE, 1999),
        ("1999 - Tin Orchard.avi", TITLE, 1999),
        ("03. Tin Orchard (1999).avi", TITLE, 1999),
        ("Tin Orchard - 2 (2013).mkv", "Tin Orchard - 2", 2013),
        ("Orchard.237.2012.720p", "Orchard 237", 2012),
        ("Tin.Orchard.Episode.4.A.New.Dawn.1977.720p", "Tin Orchard Episode 4 A New Dawn", 1977),
        ("Tin Orchard 4x4 2016 720p", "Tin Orchard 4x4", 2016),
        ("Tin Orchard (2016) 1of2.avi", TITLE, 2016),
        ("Tin.Orchard.2016.720p.16x9.x264-E11", TITLE, 2016),
        ("Tin.Orchard.2016.DTS.5.1x264", TITLE, 2016),
        ("Tin.Orchard.Extended.Directors.Cut.German.2016.1080p", TITLE, 2016),
        ("The.Quiet.German.2016.1080p", "The Quiet German", 2016),
        ("The.Final.Cut.2031.720p", "The Final Cut", 2031),
        ("Orchard, The (2016).mkv", "The Orchard", 2016),
        ("www.example.org - Tin.Orchard.2016.720p", TITLE, 2016),
        ("[TIN] 2 (2009) 720p", "TIN 2", 2009),
        ("Agents.of.T.I.N.2016.720p", "Agents of T.I.N.", 2016),
        ("Tin/Orchard.1997.720p.BluRay", "Tin/Orchard", 1997),
        ("Оловянный.сад.2012.BDRip.avi", "Оловянный сад", 2012),
        ("Tin.Orchard.13.1080p.BluRay.x264-OWL", "Tin Orchard 13", None),
        ("Tin.Orchard.FRENCH.DVDRip", TITLE, None),
        ("Tin Orchard [1904x1072].mkv", TITLE, None),
    ],
)
def test_a_film_has_a_title_and_no_numbering(name, title, year):
    parsed = parse_name(name)
    assert (parsed.kind, parsed.title, parsed.year) == ("movie", title, year)
    assert (parsed.seasons, parsed.episodes) == ((), ())


@pytest.mark.parametrize(
    ("ending", "seasons", "episodes"),
    [
        ("S02E05 720p", (2,), (5,)),
        ("s02.e05.mkv", (2,), (5,)),
        ("S02E05E06", (2,), (5, 6)),
        ("S02E05-08", (2,), through(5, 8)),
        ("S02E05-720p", (2,), (5,)),
        ("S02E05720p", (2,), (5,)),
        ("- S02E05 - 12 Apples", (2,), (5,)),
        ("S02E05 - Ep.131", (2,), (5,)),
        ("- 2x05 - 2x06 - 2x09", (2,), (5, 6, 9)),
        ("02х05", (2,), (5,)),
        ("- [02.05] - Apples", (2,), (5,)),
        ("Season 2 Episode 5", (2,), (5,)),
        ("Series 2 5of6 Apples", (2,), (5,)),
        ("- Temporada 2 [HDTV][Cap.205_207]", (2,), (5, 6, 7)),
        ("(2.sezon.05.serija.iz.12)", (2,), (5,)),
        ("2 сезон 5 серия.avi", (2,), (5,)),
        ("205 720p HDTV", (2,), (5,)),
        ("S2021E05", (2021,), (5,)),
        ("S00E01", (0,), (1,)),
        ("S02 1080p", (2,), ()),
        ("S01-S03", (1, 2, 3), ()),
        ("Season 1 - 3 Complete", (1, 2, 3), ()),
        ("Seasons 1, 2 & 4", (1, 2, 4), ()),
        ("1ª a 3ª Temporada", (1, 2, 3), ()),
        ("The Complete Third Season", (3,), ()),
        ("Season 1 [12 Episodes]", (1,), ()),
        ("Episode 5", (), (5,)),
        ("2of6 720p", (), (2,)),
        ("Part 2 720p HDTV", (), (2,)),
        ("- 105 - Apples.avi", (), (105,)),
        ("(Complete Series) 720p", (), ()),
    ],
)
def test_a_series_has_the_numbering_that_it_states_and_no_more(ending, seasons, episodes):
    parsed = parse_name(f"{TITLE} {ending}")
    assert (parsed.kind, parsed.title) == ("series", TITLE)
    assert (parsed.seasons, parsed.episodes) == (seasons, episodes)


@pytest.mark.parametrize(
    ("name", "title", "seasons", "episodes"),
    [
        ("[Kumo] Tin Orchard - 07v2 (1080p) [4E21B0A9].mkv", TITLE, (), (7,)),
        ("[Kumo]_Tin_Orchard_112_[720p].mkv", TITLE, (), (112,)),
        ("[Kumo] Tin Orchard 100 - 07 [720p].mkv", "Tin Orchard 100", (), (7,)),
        ("[Kumo] Tin Orchard S2 - 07 [720p].mkv", TITLE, (2,), (7,)),
        ("[Kumo] Tin Orchard 2nd Season - 07 [720p].mkv", TITLE, (2,), (7,)),
        ("[Kumo] Tin Orchard - 07 - The 2nd Season Begins.mkv", TITLE, (), (7,)),
        ("[Kumo] Tin Orchard (01 - 12) [720p]", TITLE, (), through(1, 12)),
        ("[Kumo] Tin Orchard (BD 720p) 07.mkv", TITLE, (), (7,)),
        ("[Kumo] 3x3 Orchards - 07 [720p]", "3x3 Orchards", (), (7,)),
        ("[Kumo][Tin Orchard][07][720p].mkv", TITLE, (), (7,)),
        ("【Kumo字幕组】★4月新番【果园 Tin Orchard】【07】【720p】", TITLE, (), (7,)),
        ("[Kumo] 果园 第二季 / Tin Orchard - 07 [1080p]", TITLE, (2,), (7,)),
        ("[Kumo] 果樹園 第07話.mp4", "果樹園", (), (7,)),
    ],
)
def test_anime_episodes_are_counted_straight_through(name, title, seasons, episodes):
    parsed = parse_name(name)
    assert (parsed.title, parsed.seasons, parsed.episodes) == (title, seasons, episodes)


@pytest.mark.parametrize(
    "day", ["2024.03.18", "2024-03-18", "18.03.2024", "03-18-2024", "20240318", "18th March 2024"]
)
def test_a_dated_show_has_a_date_and_no_year(day):
    parsed = parse_name(f"The.Evening.Desk.{day}.Maria.Stone.720p")
    assert (parsed.kind, parsed.title, parsed.year) == ("series", "The Evening Desk", None)
    assert (parsed.date, parsed.episodes) == (datetime.date(2024, 3, 18), ())


@pytest.mark.parametrize(
    ("path", "year", "seasons", "episodes"),
    [
        ("Movies/Tin Orchard (2016)/owl-to.720p.mkv", 2016, (), ()),
        ("Tin Orchard (2016)/Season 02/05 - Apples.mkv", 2016, (2,), (5,)),
        ("D:\\TV\\Tin Orchard\\Season 2\\205 - Apples.avi", None, (2,), (5,)),
        ("Tin.Orchard.S02E05.720p-OWL/0f3a9c1d7e5b4a68.mkv", None, (2,), (5,)),
        ("Tin Orchard/Tin Orchard 12 Apples.mkv", None, (), (12,)),
    ],
)
def test_folders_supply_what_the_file_leaves_out(path, year, seasons, episodes):
    parsed = parse_name(path)
    assert (parsed.title, parsed.year) == (TITLE, year)
    assert (parsed.seasons, parsed.episodes) == (seasons, episodes)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Tin Orchard AKA Der Zinngarten 2016 720p", "Der Zinngarten"),
        ("Оловянный сад (Tin Orchard) 2016 BDRip", "Оловянный сад"),
        ("Оловянный сад Tin Orchard 2016 BDRip", "Оловянный сад"),
    ],
)
def test_a_second_title_is_kept(name, other):
    parsed = parse_name(name)
    assert (parsed.title, parsed.other_titles) == (TITLE, (other,))


def test_the_title_of_an_episode_is_not_taken_for_that_of_the_series():
    assert parse_name("S01E02 - Apples.mkv").title is None


def test_plain_words_are_neither_a_film_nor_a_series():
    assert parse_name("Holiday photos").kind is None
