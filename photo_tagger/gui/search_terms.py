"""The parts of a search as the search box shows and rearranges them."""

from collections.abc import Sequence
from pathlib import PurePath

from photo_tagger.gui.wording import isolated
from photo_tagger.query import AllOf, AnyOf, InFolder, Name, Not, Only, Period, Query, write

MODES = {"all": "All", "any": "Any", "none": "None", "only": "Only"}


def caption(term: Query) -> str:
    match term:
        case Name(name):
            return isolated(name)
        case Period():
            return write(term).replace("..", " – ").strip()
        case InFolder(folder):
            return f"in {isolated(PurePath(folder).name or folder)}"
        case Only(names):
            return f"only {', '.join(map(caption, names))}"
        case Not(inner):
            return f"not {_bracketed(inner)}"
        case AnyOf(terms):
            return " or ".join(map(_bracketed, terms))
        case AllOf(terms):
            return " and ".join(map(_bracketed, terms))


def mode_of(terms: Sequence[Query]) -> str | None:
    """Which of MODES the search's names are in, if it has any."""
    wanted = [term for term in terms if _wanted(term)]
    if not wanted:
        return "none" if any(map(_unwanted, terms)) else None
    return "only" if isinstance(wanted[0], Only) else "any" if isinstance(wanted[0], AnyOf) else "all"


def recast(terms: Sequence[Query], mode: str) -> list[Query]:
    """The same names in another of MODES. Dates, folders and exceptions stay as they are."""
    names_in = _unwanted if mode_of(terms) == "none" else _wanted
    names = tuple(dict.fromkeys(name for term in terms for name in names_in(term)))
    cast: dict[str, Sequence[Query]] = {
        "all": names,
        "any": [AnyOf(names)] if len(names) > 1 else names,
        "none": [Not(name) for name in names],
        "only": [Only(names)],
    }
    return [*cast[mode], *(term for term in terms if not names_in(term))]


def opposite(term: Query) -> Query:
    return term.term if isinstance(term, Not) else Not(term)


def _wanted(term: Query) -> list[Name]:
    parts = term.names if isinstance(term, Only) else term.terms if isinstance(term, AnyOf) else (term,)
    names = [part for part in parts if isinstance(part, Name)]
    return names if len(names) == len(parts) else []


def _unwanted(term: Query) -> list[Name]:
    return [term.term] if isinstance(term, Not) and isinstance(term.term, Name) else []


def _bracketed(term: Query) -> str:
    return f"({caption(term)})" if isinstance(term, AllOf | AnyOf) else caption(term)
