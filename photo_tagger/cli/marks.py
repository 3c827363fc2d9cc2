"""The command that marks photos."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from photo_tagger.cli.common import LibraryFolder, open_library, say
from photo_tagger.errors import UserError
from photo_tagger.plurals import count, media_noun

Words = list[str] | None


def mark(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photos or videos.")],
    favourite: Annotated[
        bool | None, Option("--favourite/--no-favourite", help="Add to the favourites, or take out.")
    ] = None,
    stars: Annotated[int | None, Option(metavar="N", help="From 1 to 5.")] = None,
    no_stars: Annotated[bool, Option("--no-stars", help="Take the stars away.")] = False,
    caption: Annotated[str | None, Option(metavar="TEXT", help="In place of any other.")] = None,
    no_caption: Annotated[bool, Option("--no-caption", help="Take the caption away.")] = False,
    keyword: Annotated[Words, Option(metavar="WORD", help="Add a keyword. May be repeated.")] = None,
    no_keyword: Annotated[Words, Option(metavar="WORD", help="Take a keyword away. May be repeated.")] = None,
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="1978, 1978-08, 1978-08-15 or 1978-08-15T14:30.")
    ] = None,
    shift: Annotated[
        str | None, Option(metavar="TIME", help="Correct a camera's clock by +2h, -1d30m, +1y and so on.")
    ] = None,
    no_date: Annotated[
        bool, Option("--no-date", "--no-shift", help="Go back to the dates that the files give.")
    ] = False,
    hide: Annotated[
        bool | None, Option("--hide/--no-hide", help="Hidden photos are found only by is:hidden.")
    ] = None,
    library: LibraryFolder = None,
) -> None:
    """Mark photos: favourites, stars, captions, keywords, dates and hiding.

    The files stay as they are. If anything is wrong, nothing is marked.
    """
    from photo_tagger.library.edits.dates import read_date, read_shift

    for names, given in {
        "--stars and --no-stars": (stars is not None, no_stars),
        "--caption and --no-caption": (caption is not None, no_caption),
        "--date, --shift and --no-date": (date is not None, shift is not None, no_date),
    }.items():
        if sum(given) > 1:
            raise UserError(f"Give only one of {names}.")
    with open_library(library) as opened:
        ids, marks, done = [opened.photos.at(path) for path in photos], opened.marks, []
        noun = media_noun(len({*ids}), len(opened.photos.video_ids().intersection(ids)))
        with opened.history.step("Mark"):
            if favourite is not None:
                done.append(marks.set_favourite(ids, favourite))
            if stars is not None or no_stars:
                done.append(marks.set_stars(ids, stars or 0))
            if caption is not None or no_caption:
                done.append(marks.set_caption(ids, caption or ""))
            if keyword or no_keyword:
                done.append(marks.change_keywords(ids, keyword or (), no_keyword or ()))
            if date is not None or no_date:
                done.append(marks.set_date(ids, None if date is None else read_date(date)))
            if shift is not None:
                done.append(marks.shift_dates(ids, read_shift(shift)))
                if untimed := marks.dates(ids).untimed:
                    say(f"No time of day to shift: {count(untimed, noun)}. Use --date for those.")
            if hide is not None:
                done.append(marks.set_hidden(ids, hide))
    if not done:
        raise UserError("Say how to mark the photos, such as --favourite; see photo-tagger mark --help.")
    for outcome in done:
        say(f"{outcome.label}: {count(outcome.changed, noun) if outcome.changed else 'nothing changed'}.")
