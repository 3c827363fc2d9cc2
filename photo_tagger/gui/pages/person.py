"""One person, pet or unnamed group."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from photo_tagger.gui.pages.galleries import BY_ID, CropGallery, PhotoGallery, by_event, in_order
from photo_tagger.gui.pages.page import COVER_SIZE, ProfilePage
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.commands import Command, CommandAction, menu_of
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    LayoutButton,
    PreviewLabel,
    column,
    icon_button,
    label,
    on_screen,
    refill,
    row,
    side_panel,
)
from photo_tagger.gui.widgets.gallery import EmptyMessage
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library import Library
from photo_tagger.plurals import count, count_items, count_media
from photo_tagger.query import AllOf, Name, write
from photo_tagger.records.people import Card, Crop

_PARTS = {"suggested": "Suggested", "automatic": "Tagged automatically", "confirmed": "Confirmed"}
_MOST_LOOK_ALIKES = 4


class _PersonData(NamedTuple):
    card: Card
    contents: GridContents


class _Relations(NamedTuple):
    look_alikes: list[Card]
    companions: list[tuple[Card, int]]


class PersonPage(ProfilePage):
    def __init__(self, workspace: Workspace, card_id: int) -> None:
        super().__init__(workspace)
        self.card = Card(card_id, None, False, 0, None)
        self._view = "crops"
        self._read()  # while the widgets are made
        self._cover = PreviewLabel(workspace.previews.portraits, None, COVER_SIZE)
        self.crops, self.photos = self._make_crops(), self._make_photos()
        self._relations, self._relation_rows = _Relations([], []), column(spacing=2)
        self.panel = side_panel(column(self._relation_rows, STRETCH, margins=12), 248)
        self.panel.hide()
        self._galleries = {
            "crops": self.crops,
            "photos": self.photos,
            "best": self.photos,
            "years": self.crops,
        }
        self._build_layout(self._cover, self._galleries, self.panel, self._rename, self._show_more)
        self.views.chosen.connect(self._switch)
        workspace.cards_merged.connect(self._follow_merge)
        CommandAction(Command("Name…", self._rename, keys=("F2",)), self)

    def reader(self) -> Callable[[], _PersonData | None]:
        library, card_id, view = self.library, self.card.id, self._view

        def read() -> _PersonData | None:
            card = library.people.card(card_id)
            return card and _PersonData(card, _contents(library, card, view))

        return read

    def present(self, data: _PersonData | None) -> None:
        if data is None:
            if self.isVisible():
                self.workspace.back_requested.emit()
            return
        card = self.card = self.shown_card = data.card
        self._cover.show_key(card.cover)
        born = f" · born {card.born.day} {card.born:%B %Y}" if card.born else ""
        where = count_media(card.photos, card.videos) if card.photos else "Not found in your photos yet"
        self._set_heading(card.name or "Add a name", where + born)
        advice = "Drop more samples here, or open a photo and click a box to tag it."
        empty_message = EmptyMessage("pets" if card.pet else "person", "No photos", advice)
        if card.photos and self._view == "years":
            empty_message = EmptyMessage("calendar", "No dates", "Give their photos a date to see them here.")
        self._galleries[self._view].present(data.contents, empty_message)
        people = self.library.people
        self.workspace.background.run(
            self,
            lambda: _Relations(
                people.merge_suggestions(card.id)[:_MOST_LOOK_ALIKES], people.companions(card.id)
            ),
            self._present_relations,
            topic="relations",
            pool="comparing",
        )

    def _present_relations(self, relations: _Relations) -> None:
        if relations == self._relations:
            return
        self._relations = relations
        rows: list[QWidget] = []
        for title, some in (
            ("Could be the same", [self._look_alike_row(card) for card in relations.look_alikes]),
            ("Often with", [self._companion_row(*each) for each in relations.companions]),
        ):
            if some:
                heading = label(title, "strong")
                heading.setContentsMargins(6, 14, 0, 6)
                rows += [heading, *some]
        refill(self._relation_rows, rows)
        self.panel.setVisible(bool(rows))

    def _look_alike_row(self, other: Card) -> QWidget:
        merge = icon_button("merge", "Merge", lambda: self.editing.offer_merge([other], self.card))
        return self._row(
            other,
            count_items(other.photos, other.videos),
            lambda: self.workspace.card_requested.emit(other.id),
            merge,
        )

    def _companion_row(self, other: Card, photos: int) -> QWidget:
        def find_both() -> None:
            names = tuple(Name(card.name) for card in (self.card, other) if card.name)
            self.workspace.search_requested.emit(write(AllOf(names)))

        noun = "item" if self.card.videos and other.videos else "photo"
        return self._row(other, f"{count(photos, noun)} together", find_both)

    def _row(self, card: Card, detail: str, run: Callable[[], object], *extras: QWidget) -> QWidget:
        name = card.name or "Unnamed"
        words = column(STRETCH, ElidedLabel(name), ElidedLabel(detail, "small"), STRETCH, spacing=1)
        layout = row(
            PreviewLabel(self.workspace.previews.portraits, card.cover, 44),
            words,
            *extras,
            spacing=10,
            margins=6,
        )
        layout.setStretchFactor(words, 1)
        return LayoutButton(f"{name}, {detail}", layout, run)

    def _make_crops(self) -> CropGallery:
        gallery, editing, decide = CropGallery(self), self.editing, self.library.decide

        def unconfirmed() -> bool:
            return bool(self.card.name) and any(crop.status != "confirmed" for crop in gallery.crops)

        def two_members() -> bool:
            return gallery.grid.target_count == 2 and all(
                crop.status != "suggested" for crop in gallery.crops
            )

        def reject() -> None:
            if self.card.name:
                editing.reject(gallery.crops)
            else:
                editing.leave_group(self.card, gallery.crops)

        def move() -> None:
            editing.name(gallery.crops, gallery.near_targets())

        def set_cover() -> None:
            card, (chosen,) = self.card, gallery.crops
            self.workspace.edit(lambda: decide.set_cover(card.id, chosen.id), "Changed the cover")

        def confirm() -> None:
            editing.confirm(gallery.crops)
            gallery.grid.select([])

        gallery.add_commands(
            Command("Confirm", confirm, "check", ("Y",), unconfirmed, prominent=True),
            Command("Reject", reject, "close", ("N", "Del"), prominent=True),
            Command("Move to…", move, "person", ("T",), prominent=True),
            Command("Split off", lambda: editing.split_off(gallery.crops), "split", ("S",), prominent=True),
            None,
            Command(
                "Divide between these two…",
                lambda: editing.offer_division(self.card, *gallery.crops),
                "people",
                when=two_members,
            ),
            Command("Use as cover", set_cover, "star", when=lambda: gallery.grid.target_count == 1),
            Command("Hide", lambda: editing.ignore(gallery.crops), "hide", ("H",)),
        )
        return gallery

    def _make_photos(self) -> PhotoGallery:
        gallery = PhotoGallery(self, 170)

        def untag() -> None:
            card, photos, name = self.card, gallery.ids, isolated(self.card.name or "")
            self.workspace.edit(
                lambda: self.library.decide.untag(card.id, [(photo, None) for photo in photos]),
                lambda done: f"Took {name} off {self.workspace.counted(photos, done.changed)}",
            )

        gallery.add_commands(
            Command("Reject", untag, "close", ("N",), lambda: self.card.name, prominent=True)
        )
        return gallery

    def _follow_merge(self, merged: list[int], survivor: int) -> None:
        if self.card.id in merged:
            self.card = self.card._replace(id=survivor)

    def _switch(self, view: str) -> None:
        self._view, gallery = view, self._galleries[view]
        gallery.grid.verticalScrollBar().setValue(0)
        self._stack.setCurrentWidget(gallery)
        self.setFocusProxy(gallery)
        self.setFocus()
        self.refresh()

    def _rename(self) -> None:
        near = on_screen(self.title)
        self.editing.name_card(self.card, QRect(near.left(), near.top(), 260, near.height()))

    def _show_more(self) -> None:
        card, editing = self.card, self.editing
        commands = [
            Command("Name…", self._rename, "edit", ("F2",)),
            Command("Birth date…", lambda: editing.ask_birth_date(card), "calendar", when=lambda: card.name),
            None,
            Command("Hide", lambda: editing.hide([card]), "hide"),
            Command("Forget…", lambda: editing.forget(card), "trash"),
        ]
        menu_of(commands, self).popup(on_screen(self.more).bottomLeft())


def _contents(library: Library, card: Card, view: str) -> GridContents:
    match view:
        case "photos":
            return by_event(library.photos.events_of(card.id))
        case "best":
            return in_order(library.photos.tiles(library.people.best_photos(card.id)))
        case "years":
            years = library.people.through_the_years(card.id).items()
            sections = [
                GridSection(crops, str(year), _age(card, year), compact=True) for year, crops in years
            ]
            return GridContents(sections, BY_ID)
    return _by_status(card, library.people.crops(card.id))


def _age(card: Card, year: int) -> str:
    if card.born is None or year < card.born.year:
        return ""
    return "born" if year == card.born.year else f"turning {year - card.born.year}"


def _by_status(card: Card, crops: list[Crop]) -> GridContents:
    if card.name is None:
        return GridContents([GridSection([crop._replace(status="unnamed") for crop in crops])], BY_ID)
    parts = {title: [crop for crop in crops if crop.status == status] for status, title in _PARTS.items()}
    return GridContents([GridSection(some, title, f"{len(some):,}") for title, some in parts.items()], BY_ID)
