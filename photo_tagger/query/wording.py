"""Turning everyday wording into the tokens of the exact language.

Names, dates, places and set phrases are picked out first, from left to right. The words between them are
read next, and last the words that exclude or single out people.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from photo_tagger.names import plain
from photo_tagger.query import terms as t
from photo_tagger.query.dates import LONGEST_DATE, is_occasion, read_date
from photo_tagger.query.descriptions import LooseWords
from photo_tagger.query.fields import read_period, short_enough
from photo_tagger.query.grammar import field_at
from photo_tagger.query.lexicon import Lexicon
from photo_tagger.query.meanings import is_file_name
from photo_tagger.query.phrases import ALONE, NEGATIONS, PHOTO_NOUNS, is_link, read_phrase
from photo_tagger.query.spelling import NameIndex
from photo_tagger.query.tokens import OPERATORS, Token, settled

_SEPARATOR = re.compile(r"([,;]|(?<=[^\W\d])[+&](?=[^\W\d]))")
_POSSESSIVE = re.compile("['’]s?$")
_NOT, _OR, _ONLY = (Token("bare", word) for word in ("not", "or", "only"))


def translate(tokens: Sequence[Token], names: NameIndex, lexicon: Lexicon) -> list[Token]:
    """Only terms, operators and brackets are left."""
    typed = short_enough(" ".join(token.text for token in tokens if token.kind != "term"))
    loose, result = LooseWords(names, lexicon), list[Token]()
    picked = _Picker(names, lexicon, loose).pick(_with_fields(tokens))
    for is_loose, group in groupby(_with_operators(picked), _is_loose):
        run = list(group)
        result += map(settled, loose.read([token.text for token in run])) if is_loose else run
    if result or PHOTO_NOUNS & {*plain(typed).split()}:
        return result
    return [settled(t.HasText(typed))]  # links or signs alone, which must not pass for an empty search


def _is_loose(token: Token) -> bool:
    return token.kind == "bare" and not any(token is each for each in (_NOT, _OR, _ONLY))


def _with_fields(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with each `field:value` read, and the punctuation taken off the other words."""
    result, at = [], 0
    while at < len(tokens):
        field, length = field_at(tokens[at : at + 2])
        if field or tokens[at].kind != "bare":
            result.append(settled(field) if field else tokens[at])
        else:
            words = filter(None, _SEPARATOR.split(tokens[at].text))
            result += [Token("bare", word if ".." in word else word.strip("“”.!?") or word) for word in words]
        at += max(length, 1)
    return result


class _Picker:
    """Finds the terms that are plain wherever they stand."""

    def __init__(self, names: NameIndex, lexicon: Lexicon, loose: LooseWords) -> None:
        self._names, self._lexicon, self._loose = names, lexicon, loose

    def pick(self, tokens: list[Token]) -> list[Token]:
        result: list[Token] = []
        while tokens:
            run = [token.text for token in takewhile(lambda token: token.kind == "bare", tokens)]
            before = [token.text.lower() for token in takewhile(_is_loose, reversed(result))]
            term, length = self._longest(run, before) if run else (self._quotation(tokens[0]), 1)
            result.append(settled(term) if term else tokens[0])
            tokens = tokens[length:]
        return result

    def _quotation(self, token: Token) -> t.Query | None:
        if token.kind != "quoted":
            return None
        if name := self._names.called(token.text):
            return t.Name(name)
        return self._place(token.text) or self._loose.read_whole(token.text.strip() or '""')

    def _longest(self, run: list[str], before: list[str]) -> tuple[t.Query | None, int]:
        """The term that the run starts with, and its length. `before` has the loose words, nearest first."""
        if not plain(run[0]) and not self._names.called(run[0]):
            return None, 1
        name, name_length = self._name(run, before)
        in_description = bool({"a", "an"} & {*takewhile(lambda word: not is_link(word), before)})
        for length, text in _starts(run, LONGEST_DATE):
            may_be_place = length > name_length and not (in_description and text.islower())
            if may_be_place and (place := self._place(text)):
                return place, length
            if not name and (term := self._date(text) or self._phrase(text, in_description)):
                return term, length
        if not name and is_file_name(run[0]):
            return self._loose.read_whole(run[0]), 1
        return t.Not(name) if name and run[0].startswith("-") else name, name_length or 1

    def _name(self, run: list[str], before: list[str]) -> tuple[t.Name | None, int]:
        if before[:1] in (["in"], ["during"]) and read_date(run[0], self._lexicon):
            return None, 0  # in May
        for length in range(min(len(run), 2 * self._names.most_words), 0, -1):
            text = " ".join(run[:length])
            name = self._names.called(text) or self._names.called(_POSSESSIVE.sub("", text))
            is_reserved = length == 1 and (text.lower() in OPERATORS or text.isdigit())
            if name and not is_reserved and run[length - 1] not in ",;":
                return t.Name(name), length
        return None, 0

    def _place(self, text: str) -> t.InPlace | None:
        place = self._lexicon.places.get(plain(text))
        return t.InPlace(place) if place and not is_link(text) else None

    def _date(self, text: str) -> t.Query | None:
        """A month, season or holiday with no number may be part of a description, so it waits."""
        if is_occasion(text, self._lexicon) and not any(map(str.isdigit, text)):
            return None
        return read_period(text) if ".." in text else read_date(text, self._lexicon)

    def _phrase(self, text: str, in_description: bool) -> t.Query | None:
        if text.lower().startswith("added ") and (days := read_date(_after_link(text[6:]), self._lexicon)):
            return t.Added(days.first, days.last) if isinstance(days, t.Period) else None
        return None if in_description else read_phrase(text, by_itself=False)


def _starts(run: list[str], most: int) -> Iterator[tuple[int, str]]:
    """The run's first words without their commas, from the most words to the fewest."""
    for length in range(min(len(run), most), 0, -1):
        if plain(run[length - 1]):
            yield length, " ".join(word for word in run[:length] if word != ",")


def _after_link(text: str) -> str:
    first, _, rest = text.partition(" ")
    return rest if is_link(first) else text


def _with_operators(tokens: list[Token]) -> list[Token]:
    """The tokens with `not`, `or` and `only` wherever the wording implies them."""
    result: list[Token] = []
    excluding, at = False, 0
    while at < len(tokens):
        token, length = tokens[at], 1
        last, following = result[-1].term if result else None, _next_term(tokens[at + 1 :])
        joins = token.is_word("and", "or", "nor", ",", "&")
        if token.is_word("not", *NEGATIONS) or (token.is_word("no") and (following or _follows_term(result))):
            result.append(_NOT)
            excluding = not token.is_word("not")
        elif excluding and joins and tokens[at + 1 :] and _are_both(t.Name, last, tokens[at + 1].term):
            result.append(_NOT)  # without Ann or Bob
        elif token.is_word("or") or (token.is_word("and", "&") and _are_alternatives(last, following)):
            result = [*_with_commas_as_or(result), _OR]
        elif token.is_word("only", "just") and isinstance(following, t.Name):
            result.append(_ONLY)
        elif isinstance(last, t.Name) and (length := _length_of_alone(tokens[at : at + 3])):
            result.insert(_start_of_names(result), _ONLY)
        else:
            result.append(token)
            excluding = excluding and isinstance(token.term, t.Name)
        at += max(length, 1)
    return result


def _next_term(tokens: list[Token]) -> t.Query | None:
    """The term that the tokens start with, after any links."""
    return next((token.term for token in tokens if token.kind != "bare" or not is_link(token.text)), None)


def _follows_term(tokens: list[Token]) -> bool:
    """Whether only links have come since the last term, as in `Ann with no hat`."""
    return _next_term(tokens[::-1]) is not None


def _with_commas_as_or(tokens: list[Token]) -> list[Token]:
    """For the list that ends the tokens, as in `Ann, Bob or Rex`."""
    match tokens:
        case [*_, Token(term=first), Token(text=","), Token(term=last)] if last and type(first) is type(last):
            return [*_with_commas_as_or(tokens[:-2]), _OR, tokens[-1]]
    return tokens


def _are_both(kind: type, first: t.Query | None, second: t.Query | None) -> bool:
    return isinstance(first, kind) and isinstance(second, kind)


def _are_alternatives(first: t.Query | None, second: t.Query | None) -> bool:
    """No photo is from both Paris and Rome, or from both 2018 and 2019."""
    if isinstance(first, t.Period) and isinstance(second, t.Period):
        return all((first.first, first.last, second.first, second.last))
    return _are_both(t.InPlace, first, second)


def _length_of_alone(tokens: list[Token]) -> int:
    words = [token.text.lower() for token in takewhile(_is_loose, tokens)]
    return next((length for length, text in _starts(words, 3) if ALONE.fullmatch(text)), 0)


def _start_of_names(tokens: list[Token]) -> int:
    """Where the list of names that ends the tokens begins."""
    start = len(tokens) - 1
    for at in reversed(range(start)):
        if isinstance(tokens[at].term, t.Name):
            start = at
        elif not tokens[at].is_word("and", "with", ",", "&"):
            break
    return start
