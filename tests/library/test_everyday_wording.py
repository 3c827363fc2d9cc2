"""How everyday wording is read in one small library, on Wednesday 11 March 2026."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photo_tagger.catalog import places
from photo_tagger.errors import UserError
from photo_tagger.library import Library
from photo_tagger.library.browsing.lexicon import LibraryLexicon
from photo_tagger.query import HasKeyword, InPlace, Name, Shows, parse, read, write
from photo_tagger.query.suggestions import Suggester
from photo_tagger.records.photos import Position
from photo_tagger.records.places import Place
from tests.fakes import Figure, add_photo

NAMES = ["Ann", "Bob", "Rex", "Zoë", "May", "Victoria", "Jake Miller", "Doug"]
PLACES = {
    "paris": Place("Paris", "Île-de-France", "France"),
    "nice": Place("Nice", "Provence", "France"),
    "paulo": Place("São Paulo", "São Paulo", "Brazil"),
    "victoria": Place("Victoria", "British Columbia", "Canada"),
    "falls": Place("Victoria Falls", "Matabeleland North", "Zimbabwe"),
    "london": Place("London", "England", "United Kingdom"),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wording") / "Pictures"
    with Library(folder.parent / "library") as library:
        library.follow_ups.run = lambda _: None
        dog = add_photo(library, folder / "IMG_1076.jpg", "2019-07-04T15:00", Figure(None, "spots", "dog"))
        cake = add_photo(library, folder / "2019 SummerHolidays/DSC00042.jpg", "2019-08-01T10:00")
        wedding = add_photo(library, folder / "Hochzeit in München/a.jpg", None)
        for name in NAMES:
            library.decide.tag(name, [(wedding, None)], pet=name == "Rex")
        library.marks.change_keywords([cake], ["Cake", "Crème brûlée"], [])
        library.marks.set_caption([dog], "Grandma's old lighthouse at dusk, 東京タワー")
        library.albums.add("Best of 2019", [cake])
        for n, (name, place) in enumerate(PLACES.items()):
            photo = add_photo(library, folder / f"{name[::-1]}.jpg", f"2020-01-0{n + 1}T10:00")
            with library.catalog.writing() as db:
                db.execute("UPDATE photos SET latitude = 1, longitude = 1 WHERE id = ?", (photo,))
                places.put(db, photo, Position(1, 1), place)
        yield library.photos


@pytest.fixture(autouse=True)
def _today(monkeypatch):
    monkeypatch.setattr(LibraryLexicon, "today", date(2026, 3, 11))


@pytest.fixture
def describing(monkeypatch):
    monkeypatch.setattr(LibraryLexicon, "can_describe", True)


PEOPLE = {
    "Ann with Rex at the beach in July 2019": '"Ann" "Rex" shows:"the beach" 2019-07',
    "Ann with Bob in July 2019": '"Ann" "Bob" 2019-07',
    "photos of Ann from summer 2019": '"Ann" 2019-06..2019-08',
    "Show me all my pictures of ann, bob & REX together!": '"Ann" "Bob" "Rex"',
    "zoe": '"Zoë"',
    "jake miller's birthday party": '"Jake Miller" shows:"birthday party"',
    "Ann but not Bob": '"Ann" not "Bob"',
    "Ann without Bob or Rex": '"Ann" not "Bob" not "Rex"',
    "Ann or Bob at the zoo": '"Ann" or "Bob" shows:"the zoo"',
    "neither Ann nor Bob": 'not "Ann" not "Bob"',
    "Ann, Bob or Rex": '"Ann" or "Bob" or "Rex"',
    "Ann+Rex -Bob": '"Ann" "Rex" not "Bob"',
    "Ann with no hat": '"Ann" not shows:"hat"',
    "Ann alone": '(only "Ann")',
    "Ann and Bob by themselves in 2019": '(only "Ann" "Bob") 2019',
    "just Ann with Rex": '(only "Ann" "Rex")',
    "photos of May": '"May"',
    "May in May 2019": '"May" 2019-05',
    "Ann in May": '"Ann" day:05-01..05-31',
    "3 or more people": "people:3..",
    "sunsets with no people": 'shows:"sunsets" people:0',
    "all photos": "",
}
DATES = {
    "last Christmas": "2025-12-24..2025-12-26",
    "christmas day 2019": "2019-12-25",
    "Ann at Christmas": '"Ann" day:12-24..12-26',
    "new year 2020": "2019-12-31..2020-01-01",
    "New Year’s Eve 2019": "2019-12-31",
    "Easter 2019": "2019-04-19..2019-04-22",
    "last easter": "2025-04-18..2025-04-21",
    "Thanksgiving 2021": "2021-11-25",
    "winter 2019": "2019-12..2020-02",
    "last winter": "2025-12..2026-02",
    "this spring": "2026-03..2026-05",
    "in the winter": "day:12-01..02-29",
    "July 4th, 2019": "2019-07-04",
    "on the 4th of July": "day:07-04",
    "25/12/2019": "2019-12-25",
    "4/7/2019": "2019-04-07 or 2019-07-04",
    "yesterday": "2026-03-10",
    "last week": "2026-03-02..2026-03-08",
    "last weekend": "2026-03-07..2026-03-08",
    "last March": "2025-03",
    "last month": "2026-02",
    "June last year": "2025-06",
    "three years ago": "2023",
    "in the last 10 days": "2026-03-01..2026-03-11",
    "4 to 10 July 2019": "2019-07-04..2019-07-10",
    "summer of '69": "1969-06..1969-08",
    "late 2019": "2019-09..2019-12",
    "the 90s": "1990..1999",
    "before 2019": "..2018",
    "after July 2019": "2019-08..",
    "since Christmas": "2025-12-24..",
    "between 2018 and 2020": "2018..2020",
    "from November to February 2020": "2019-11..2020-02",
    "Bob in 2018 and 2020": '"Bob" 2018 or 2020',
    "June and July 2019": "2019-06 or 2019-07",
    "Ann in June, July or August last year": '"Ann" 2025-06 or 2025-07 or 2025-08',
    "December and January 2020": "2019-12 or 2020-01",
    "4 and 5 July 2019": "2019-07-04 or 2019-07-05",
    "June, July and August": "day:06-01..06-30 or day:07-01..07-31 or day:08-01..08-31",
    "Ann at the zoo from June to August": '"Ann" shows:"the zoo" day:06-01..08-31',
    "between Christmas and New Year": "day:12-24..01-01",
    "on this day": "day:today",
    "recently added": "added:recently",
    "added yesterday": "added:2026-03-10",
}
WHEREABOUTS = {
    "sao paulo": 'place:"São Paulo"',
    "ILE DE FRANCE": 'place:"Île-de-France"',
    "Ann in Paris, France": '"Ann" place:"Paris" place:"France"',
    "Paris and London": 'place:"Paris" or place:"London"',
    "Bob not in the UK": '"Bob" not place:"UK"',
    "photos of Victoria": '"Victoria"',
    "Victoria at Victoria Falls": '"Victoria" place:"Victoria Falls"',
    "nice": 'place:"Nice"',
    "a nice view": 'shows:"a nice view"',
    "paris at night": 'place:"Paris" shows:"night"',
}
SUBJECTS = {
    "cake": 'text:"cake" or shows:"cake"',
    "dogs": 'has:dog or shows:"dogs"',
    "holidays at the beach": 'folder:"holidays" or shows:"holidays" shows:"the beach"',
    "a dog jumping over a cake in the garden": 'shows:"a dog jumping over a cake in the garden"',
    "a man taking a photo": 'shows:"a man taking a photo"',
    "two people on a bench": 'shows:"two people on a bench"',
    "black and white cat": 'shows:"black and white cat"',
    "red car": 'shows:"red car"',
    "Christmas tree": 'shows:"Christmas tree"',
    "beach or snow": 'shows:"beach" or shows:"snow"',
    '"rock and roll"': 'shows:"rock and roll"',
    "Ann shows:“rock or sand” 2019": '"Ann" shows:"rock or sand" 2019',
    "favourite videos of Rex": 'is:favourite is:video "Rex"',
    "hidden photos": "is:hidden",
    "a hidden door": 'shows:"a hidden door"',
    "4+ stars": "stars:4..",
    "Ann at the beach stars:5 in:Pictures": '"Ann" shows:"the beach" stars:5 in:"Pictures"',
    "best of 2019": 'album:"Best of 2019"',
    "IMG_1076": 'text:"IMG_1076"',
    "IMG_9999.jpg": 'text:"IMG_9999.jpg"',
}


@pytest.mark.parametrize(("typed", "written"), (PEOPLE | DATES | WHEREABOUTS | SUBJECTS).items())
def test_reads(home, describing, typed, written):
    query = home.parse(typed)
    assert write(query) == written
    assert read(written) == home.parse(written) == query


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("cake", "DSC00042"),
        ("CREME BRULEE", "DSC00042"),
        ("keyword:creme-brulee", "DSC00042"),
        ("holidays", "DSC00042"),
        ("summer holidays", "DSC00042"),
        ("holi", "DSC00042"),
        ("cake from the holidays", "DSC00042"),
        ("dsc00042.JPG", "DSC00042"),
        ("munchen", "a"),
        ("Hochzeit in München", "a"),
        ("IMG_1076", "IMG_1076"),
        ("img 1076", "IMG_1076"),
        ("text:1076", "IMG_1076"),
        ("the lighthouse", "IMG_1076"),
        ("grandma's lighthouse in July 2019", "IMG_1076"),
        ("東京", "IMG_1076"),
        ("dog", "IMG_1076"),
        ("sao paulo", "oluap"),
        # FTS5's syntax and SQL's stay text.
        ("cake*", "DSC00042"),
        ("^cake", "DSC00042"),
        ('text:"cak*"', None),
        ('text:"cake OR lighthouse"', None),
        ('text:"cake NOT lighthouse"', None),
        ('text:"NEAR(old dusk)"', None),
        ('text:"said:cake"', None),
        ('text:"cake"" OR ""dusk"', None),
        ('text:""""', None),
        ("keyword:%", None),
        ("folder:_", None),
        ("folder:*", None),
        ('folder:"pictures 2019"', None),
        ("folder:wording0", None),
        ("text:holidays", None),
        ("place:';--", None),
        ("has:'OR'1'='1", None),
        ("text:\x00\udc80", None),
        ("has:\udc80 or keyword:\udc80 or place:\udc80 or folder:\udc80", None),
        ("*", None),
        ("the", None),
        ('""', None),
        ("text:" + "x" * 1900, None),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_finds_without_a_model(home, typed, found):
    assert [path.stem for path in home.find(typed)] == ([found] if found else [])


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Anne", "“Anne”; did you mean “Ann”"),
        ("anne at the beach", "did you mean “Ann”"),
        ("Ann with bbo in July 2019", "did you mean “Bob”"),
        ("Rax swimming", "did you mean “Rex”"),
        ("a boat with Anne's hat", "did you mean “Ann”"),
        ("jake", "did you mean “Jake Miller”"),
        ("jake millar", "did you mean “Jake Miller”"),
        ("victora", "did you mean “Victoria”"),
        ('"Anne"', "did you mean “Ann”"),
        ("31 February 2019", "not a date"),
        ("Ann in 2019-13", "not a date"),
        ("album:Worst", "No album is called"),
        ("stars:6", "from 0 to 5"),
        ("is:blue", "favourite, video, hidden or undated"),
        ("place:", "must be followed"),
        ('cake "', "quotation mark"),
        ("cake OR", "ends too soon"),
        ("cake " * 1000, "at most 200 words"),
        ("x" * 10**5, "at most 2,000 characters"),
        ("shows:" + "x" * 10**5, "at most 2,000 characters"),
    ],
    ids=lambda value: value[:40],
)
def test_refuses(home, describing, typed, message):
    with pytest.raises(UserError, match=message):
        home.parse(typed)


def test_without_a_model_a_description_says_how_to_get_one(home):
    with pytest.raises(UserError, match="scan --words"):
        home.find("Ann at the beach")


def test_seasons_follow_the_hemisphere(home, monkeypatch):
    monkeypatch.setattr(LibraryLexicon, "is_southern", True)
    assert write(home.parse("summer 2019 or winter 2019")) == "2019-12..2020-02 or 2019-06..2019-08"


@pytest.mark.parametrize(
    "name", ["is:video", "shows:", "Ann with Bob", "last Christmas", "July", "in", "cake"]
)
def test_a_name_that_looks_like_something_else_is_still_a_name(name):
    assert parse(f'{name} "Ann" 2019', [name, "Ann"], object()).terms[:2] == (Name(name), Name("Ann"))


def test_a_term_has_other_meanings(home):
    assert home.other_meanings(Name("Victoria")) == [InPlace("Victoria"), Shows("Victoria")]
    assert HasKeyword("Cake") in home.other_meanings(home.parse("cake").terms[0])


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Ann with zo", 'Ann with "Zoë"'),
        ("at sao p", 'at place:"São Paulo"'),
        ("place:vic", 'place:"Victoria"'),
        ("not brul", 'not keyword:"Crème brûlée"'),
        ("lightho", 'text:"lighthouse"'),
        ("fav", "is:favourite"),
        ("Ann with ", None),
        ('shows:"an', None),
    ],
)
def test_suggests(home, typed, first):
    completions = Suggester(home.search_choices()).complete(typed, 1)
    assert [each.text for each in completions] == ([first] if first else [])


WORDS = """Ann May zoe Paris cake dog in at the a with and or not only alone without no last this 2019 0000 29
    4th February Easter winter since before between to added stars people 3 photos
    ( ) " , * ' .. is:hidden text: 🎂"""


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=7).map(" ".join))
def test_any_text_is_a_search_that_can_be_saved_or_a_plain_error(home, text):
    try:
        query = home.parse(text)
        assert read(write(query)) == query
        home.find(query)
    except UserError as error:
        assert str(error).endswith((".", "?"))
