"""The commands that find photos, and print or copy them."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from photo_tagger.cli.common import (
    LibraryFolder,
    follow_copying,
    open_library,
    print_lines,
    say,
    warn_if_ungrouped,
)
from photo_tagger.plurals import count
from photo_tagger.records.exchange import CopyChoices

if TYPE_CHECKING:
    from photo_tagger.library import Library
    from photo_tagger.query import Query


def find(
    query: Annotated[
        list[str] | None, typer.Argument(help="For example: Ann with Rex at the beach in July 2019")
    ] = None,
    library: LibraryFolder = None,
) -> None:
    """Print the paths of the photos that match, one a line.

    Use everyday words, or exact terms: names, dates such as 2019-07 or 2018..2020, in:FOLDER, place:NAME,
    shows:"a cake", keyword:WORD, text:WORD, stars:4.., album:NAME, is:favourite, people:3.. and has:dog.
    Join them with or, not, only and brackets. How the words were read goes to standard error.
    """
    with open_library(library) as opened:
        print_lines(opened.photos.find(_read_search(opened, query or [])))
        warn_if_ungrouped(opened)


def copy(
    query: Annotated[list[str], typer.Argument(help="As for find.")],
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="A folder, or a new file that ends in .zip.")],
    size: Annotated[
        int | None,
        typer.Option(metavar="PIXELS", help="Make JPEGs with this longer side. Default: copy the originals."),
    ] = None,
    keep_location: Annotated[
        bool, typer.Option("--keep-location", help="Keep the GPS position in resized copies.")
    ] = False,
    library: LibraryFolder = None,
) -> None:
    """Copy the photos that match.

    Resized copies are upright, and carry the confirmed names and the caption. Originals go byte for byte,
    with their sidecars.
    """
    with open_library(library) as opened:
        photo_ids = opened.photos.matching(_read_search(opened, query))
        warn_if_ungrouped(opened)
        if size is None and not keep_location and (located := opened.giving.count_located(photo_ids)):
            say(f"The GPS position goes along with {count(located, 'original')}; --size would leave it out.")
        follow_copying(opened.giving.copy(photo_ids, to, CopyChoices(size, keep_location)))


def duplicates(library: LibraryFolder = None) -> None:
    """Print the files that hold the same picture: exact, resized and re-compressed copies.

    One path a line, the best copy first, with an empty line between sets. Nothing is changed.
    """
    with open_library(library) as opened:
        sets = [["", *(str(copy.path) for copy in copies)] for copies in opened.duplicates.sets()]
        print_lines([*chain.from_iterable(sets)][1:])
        warn_if_ungrouped(opened)


def _read_search(library: "Library", words: list[str]) -> "Query":
    """Also says how the words were read, and whether photos that are not indexed yet will be missed."""
    from photo_tagger.query.writing import write_clearly

    search = library.photos.parse(" ".join(words))
    if search.terms:
        say(f"Read as: {write_clearly(search)}")
    if unindexed := library.photos.count_unindexed(search):
        say(f"This leaves out {count(unindexed, 'file')} that `photo-tagger scan` has yet to index.")
    return search
