import pytest
from hypothesis import given
from hypothesis import strategies as st

from photo_tagger.errors import UserError
from photo_tagger.query import AllOf, AnyOf, InFolder, Name, Not, Only, Period, parse, substituted, write

NAMES = [
    "Ann",
    "Ann Smith",
    "Rex",
    "not",
    "2019",
    'Bo "B" O\'Neil',
    "a/b (c)",
    "<b>x</b>",
    "שרה",
    "🐶",
    "in:me",
    "Jim “J” Lee",
]
ANN, REX = Name("Ann"), Name("Rex")


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("", []),
        ("ann  REX", [ANN, REX]),
        ("Ann and Rex", [ANN, REX]),
        ("Ann Smith Rex", [Name("Ann Smith"), REX]),
        ("Ann or Rex 2019", [AnyOf((ANN, REX)), Period("2019", "2019")]),
        ("Ann not Rex", [ANN, Not(REX)]),
        ("not (Ann or Rex)", [Not(AnyOf((ANN, REX)))]),
        ("only Ann and Rex and 2018..", [Only((ANN, REX)), Period("2018", "")]),
        ('"not" "2019"', [Name("not"), Name("2019")]),
        ('in:"My trip" ..2020-02', [InFolder("My trip"), Period("", "2020-02")]),
        ('Bo "B" O\'Neil', [Name('Bo "B" O\'Neil')]),
        ("in:“My trip” Jim “J” Lee", [InFolder("My trip"), Name("Jim “J” Lee")]),
    ],
)
def test_reads(text, terms):
    assert parse(text, NAMES) == AllOf(tuple(terms))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Zed", "nothing is called “Zed”"),
        ('"Ann', "quotation mark"),
        ("(Ann", "not closed"),
        ("Ann)", "never opened"),
        ("Ann or", "ends too soon"),
        ("or Ann", "before “or”"),
        ("only 2020", "followed by the name"),
        ("2019-13", "not a date"),
        ("(" * 30 + "Ann", "nested"),
        ("Ann " * 300, "at most 200 words"),
    ],
)
def test_explains_what_is_wrong(text, message):
    with pytest.raises(UserError, match=message):
        parse(text, NAMES)


names = st.sampled_from(NAMES).map(Name)
days = st.sampled_from(["", "2018", "2019-07", "2020-02-29"])
leaves = st.one_of(
    names,
    st.builds(Period, days, days),
    st.builds(InFolder, st.text(min_size=1)),
    st.lists(names, min_size=1, max_size=3).map(tuple).map(Only),
)


def branches(terms):
    several = st.lists(terms, min_size=2, max_size=3).map(tuple)
    return st.one_of(terms.map(Not), several.map(AnyOf), several.map(AllOf))


@given(st.lists(st.recursive(leaves, branches, max_leaves=6), max_size=3))
def test_what_is_written_reads_back(terms):
    query = AllOf(tuple(terms))
    assert parse(write(query), NAMES) == query


@given(
    st.lists(st.sampled_from([*NAMES, "or", "and", "only", "(", ")", '"', "..", "in:", "'; --"])).map(
        " ".join
    )
)
def test_any_text_is_a_query_or_a_plain_error(text):
    try:
        query = parse(text, NAMES)
    except UserError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert parse(write(query), NAMES) == query


def test_renaming_touches_only_that_name():
    assert substituted('"Ann" not "Ann Smith" in:"Ann"', {"Ann": 'A"'}) == '"A""" not "Ann Smith" in:"Ann"'


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('"Ann" or "Zed"', '"Bob"'),
        ('"Ann" "Bob" not "zed" 2019', '"Bob" "Ann" 2019'),
        ('"Ann" "Zed"', None),
        ('(only "Ann" "Zed")', None),
        ('not "Zed"', None),
        ('("Cy" "Zed") or (only "Cy")', '(only "Cy")'),
        ('"Cy"  in:"Zed"', '"Cy"  in:"Zed"'),
    ],
)
def test_names_are_swapped_at_once_and_someone_forgotten_matches_nothing(written, expected):
    assert substituted(written, {"Ann": "Bob", "Bob": "Ann", "Zed": None}) == expected
