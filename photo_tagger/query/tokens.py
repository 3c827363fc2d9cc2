"""Cutting a query's text into brackets, quotations and words."""

import re
from typing import Literal, NamedTuple

from photo_tagger.errors import UserError
from photo_tagger.query.terms import InFolder, Query

MOST_WORDS = 200
OPERATORS = ("and", "or", "not", "only")
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<sign>[()])
        | (?P<folder>in:)?(?:
            "(?P<quoted>(?:[^"]|"")*)"
            | (?<=:)“(?P<curly>[^“”]*)”  # only after a field, since a name may have them
            | (?P<bare>[a-z]+:(?=“[^“”]*”) | [^\s()"]+)
        )
    )""",
    re.IGNORECASE | re.VERBOSE,
)


class Token(NamedTuple):
    kind: Literal["sign", "quoted", "bare", "term"]
    text: str
    term: Query | None = None  # what it means, if that is settled

    def is_word(self, *words: str) -> bool:
        return self.kind == "bare" and self.text.lower() in words


def settled(term: Query, text: str = "") -> Token:
    return Token("term", text, term=term)


def tokenise(text: str) -> list[Token]:
    tokens, text, at = [], text.rstrip(), 0
    while at < len(text):
        found = _TOKEN.match(text, at)
        if not found:
            raise UserError("A quotation mark in the search is not closed.")
        content = (
            found["sign"] or found["bare"] or found["curly"] or (found["quoted"] or "").replace('""', '"')
        )
        if found["folder"]:
            tokens.append(settled(InFolder(content), content))
        else:
            kind: Literal["sign", "bare", "quoted"]
            kind = "sign" if found["sign"] else "bare" if found["bare"] else "quoted"
            tokens.append(Token(kind, content))
        if len(tokens) > MOST_WORDS:
            raise UserError(f"A search can have at most {MOST_WORDS} words.")
        at = found.end()
    return tokens


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
