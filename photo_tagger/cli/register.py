"""Commands that register samples and look after detectors."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from photo_tagger.cli.common import LibraryFolder, PhotoBoxes, open_library, parse_photo_box, print_lines, say
from photo_tagger.errors import UserError
from photo_tagger.plurals import count, count_media
from photo_tagger.records.detectors import DetectorCard, Draft, SampleKind

if TYPE_CHECKING:
    from photo_tagger.library import Library

Method = Annotated[
    str | None,
    typer.Option(metavar="dinov2|parts|contours", help="Force a method. Default: whichever does best."),
]


def register(
    name: Annotated[str, typer.Argument(help="A new name, or a known one to add samples to.")],
    photo_boxes: PhotoBoxes,
    kind: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="person|pet|breed|object", help="What the samples show. Default: a guess."
        ),
    ] = None,
    method: Method = None,
    library: LibraryFolder = None,
) -> None:
    """Learn a person, a pet, a breed or an object from a few samples, and find it in the library.

    A sample is any picture, or a folder of them. Box a breed's head, or the whole of an object;
    with no box, one is proposed.
    """
    with open_library(library) as opened:
        registration = opened.registration
        known = cast(SampleKind | None, kind) or registration.kind_of(name)
        registration.check(name, known or "object", method)
        known, drafts = _drafts(opened, photo_boxes, known)
        outcome = registration.register(name, known, drafts, method)
        for draft in drafts:
            if draft.flaw:
                say(f"{draft.label}: {draft.flaw}")
        say(f"Registered {count(outcome.changed, 'sample')} of the {known} {name}.")
        if known in ("breed", "object"):
            _report(opened, name)


def detectors(
    name: Annotated[str | None, typer.Argument(help="The detector to show or change. Default: all.")] = None,
    shows: Annotated[
        str | None, typer.Option(metavar="DESCRIPTION", help="Make it from a description, with no samples.")
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Give it another name.")] = None,
    strictness: Annotated[float | None, typer.Option(help="From 0.05 to 0.99; it starts at 0.5.")] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Learn it afresh from its samples.")] = False,
    method: Method = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete it, with its samples and finds.")] = False,
    library: LibraryFolder = None,
) -> None:
    """List the detectors, or describe, rename, retrain or delete one."""
    with open_library(library) as opened:
        if name is None:
            if (shows, rename, strictness) != (None, None, None) or retrain or method or delete:
                raise UserError("Say which detector to change.")
            print_lines(map(_line, opened.detectors.all()))
            return
        if shows is not None:
            opened.detectors.describe(name, shows)
        card = _called(opened, name)
        if delete:
            opened.detectors.delete(card.id)
            say(f"Deleted {card.name}.")
            return
        with opened.history.step("Change detector"):  # all of the changes or none
            if rename is not None:
                opened.detectors.rename(card.id, rename)
            if strictness is not None:
                opened.detectors.set_strictness(card.id, strictness)
            if retrain or method:
                opened.detectors.retrain(card.id, method)
        print_lines([_line(opened.detectors.get(card.id))])


def _drafts(
    opened: "Library", photo_boxes: PhotoBoxes, kind: SampleKind | None
) -> tuple[SampleKind, list[Draft]]:
    """Boxed samples of a breed or an object need neither analysis nor a proposal."""
    parsed = [parse_photo_box(word) for word in photo_boxes]
    if any(box and path.is_dir() for path, box in parsed):
        raise UserError("A box goes with a picture, not with a folder.")
    parsed.sort(key=lambda each: each[1] is None)  # a folder gives any number of drafts, so boxes go first
    boxes = [box for _, box in parsed if box]
    complete = kind in ("breed", "object") and len(boxes) == len(parsed)
    batches = opened.registration.read([path for path, _ in parsed], analyse=not complete)
    drafts = [draft for batch in batches for draft in batch]
    drafts[: len(boxes)] = [
        draft._replace(box=box, chosen=True) for draft, box in zip(drafts, boxes, strict=False)
    ]
    return (kind, drafts) if kind and complete else opened.registration.propose(drafts, kind)


def _report(opened: "Library", name: str) -> None:
    card = _called(opened, name)
    say(card.summary)
    say(f"Found in {count_media(card.photos, card.videos)}, with {count(card.suggested, 'suggestion')}.")
    if card.reliability is None:
        raise typer.Exit(1)


def _called(opened: "Library", name: str) -> DetectorCard:
    if card := opened.detectors.called(name):
        return card
    raise UserError(f"No detector is called “{name}”.")


def _line(card: DetectorCard) -> str:
    counts = count(card.samples, "sample"), count_media(card.photos, card.videos)
    return "\t".join([card.name, card.kind, *counts, card.summary])
