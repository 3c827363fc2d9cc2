"""The cards of all the people, or of all the pets; and those who are on no card."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from PySide6.QtCore import QCollator
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from photo_tagger.gui.actions.registration import register
from photo_tagger.gui.desktop import CardData
from photo_tagger.gui.pages.galleries import BY_ID, CropGallery
from photo_tagger.gui.pages.page import Page, header
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.commands import Command, CommandAction, menu_of
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    SegmentedControl,
    button,
    column,
    frame,
    label,
    on_screen,
    row,
)
from photo_tagger.gui.widgets.gallery import EmptyMessage, GalleryView
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.tiles import CardTiles
from photo_tagger.gui.widgets.wording import listing
from photo_tagger.gui.workspace import Workspace
from photo_tagger.names import key_of
from photo_tagger.plurals import count
from photo_tagger.query import AllOf, Name, write
from photo_tagger.records.people import Card, Crop

_FEW_CARDS = 12
_RANK = attrgetter("rank")
_MOST_SEEN, _BY_NAME, _LAST_SEEN = _ORDERS = ("Most seen", "By name", "Last seen")


class _CardsData(NamedTuple):
    cards: list[Card]
    pinned: set[int]
    last_days: dict[int, int]  # read only if the cards are sorted by it


class PeoplePage(Page):
    def __init__(self, workspace: Workspace, *, pets: bool = False) -> None:
        super().__init__(workspace)
        self._pets = pets
        title = "Pets" if pets else "People"
        self.views = SegmentedControl({"cards": "Groups", "leftovers": "Leftovers", "hidden": "Hidden"})
        self.views.chosen.connect(self._switch)
        self.cards = self._make_cards(title)
        self.leftovers, self.hidden = self._make_leftovers(), CropGallery(self)
        self.hidden.add_commands(
            Command(
                "Show again", lambda: self.editing.restore(self.hidden.crops), "show", ("H",), prominent=True
            )
        )
        self._galleries = {"cards": self.cards, "leftovers": self.leftovers, "hidden": self.hidden}
        self._stack = QStackedWidget()
        for gallery in self._galleries.values():
            self._stack.addWidget(gallery)
        add = button(
            "Register…", lambda: register(workspace, self, kind="pet" if pets else "person"), "quiet", "plus"
        )
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter by name")
        self.filter.setMaximumWidth(180)
        self.filter.textChanged.connect(lambda: self._present_cards(self._cards))
        self.filter.returnPressed.connect(self.cards.setFocus)
        self._order_button = button("Sort", self._choose_order, "quiet", "sort")
        self._order_key = f"order of {title.lower()}"
        self.tools = header(
            label(title, "title"), 8, self.filter, self._order_button, STRETCH, add, self.views
        )
        self._pinned: set[int] = set()
        self._last_days: dict[int, int] = {}
        self._cards: list[Card] = []
        self._unfolded = False
        self._fold_button = button("Those seen in passing", self._toggle_folding, "link")
        self._fold_bar = frame(row(STRETCH, self._fold_button, STRETCH, margins=3), "footer")
        self._fold_bar.hide()
        layout = column(self.tools, self._stack, self._fold_bar, spacing=0)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.cards)
        CommandAction(Command("Filter by name", self.filter.setFocus, keys=("/",)), self)

    def reader(self) -> Callable[[], _CardsData | GridContents]:
        people, pets = self.library.people, self._pets
        match self.views.choice:
            case "leftovers":
                hint = "In no group. Look-alikes are side by side."
                return lambda: _crops(people.leftovers(pets), hint)
            case "hidden":
                return lambda: _crops(people.hidden(pets), "Never grouped, suggested or found by a search.")
        by_day = self._order == _LAST_SEEN
        return lambda: _CardsData(people.cards(pets), people.pinned(), people.last_days() if by_day else {})

    def present(self, data: _CardsData | GridContents) -> None:
        if isinstance(data, GridContents):
            self._galleries[self.views.choice].present(data, self._empty_message())
        else:
            cards, self._pinned, self._last_days = data
            self._present_cards(cards)

    def show_pending_edits(self) -> None:
        if self.isVisible() and self.views.choice == "cards" and self._cards:
            self._present_cards(self._cards)

    def _present_cards(self, cards: list[Card]) -> None:
        """Passers-by are folded away, unless they are all that there is or there are few cards.

        The cards are in order of rank, and there may be tens of thousands.
        """
        self._cards = self.workspace.with_pending_edits(cards, BY_ID, order=_RANK)
        shown = self._filtered(self._cards)
        first_group = bisect_left(shown, True, key=lambda card: card.name is None)
        first_minor = bisect_left(shown, True, key=attrgetter("is_minor"))
        foldable = len(shown) > _FEW_CARDS and 0 < first_minor < len(shown)
        first_folded = first_minor if foldable else len(shown)
        with_names, unnamed = self._sorted(shown[:first_group]), self._sorted(shown[first_group:first_folded])
        pinned = [card for card in with_names if card.id in self._pinned]
        named = [card for card in with_names if card.id not in self._pinned]
        minor = shown[first_folded:]
        hint = f"{count(len(unnamed), 'group')} · drag one onto another to merge them"
        sections = [
            GridSection(pinned, "Pinned"),
            GridSection(named, "Others" if pinned else ""),
            GridSection(unnamed, "Who are these?", hint),
        ]
        if self._unfolded:
            sections.append(GridSection(self._sorted(minor), "Seen in passing", count(len(minor), "group")))
        self.cards.present(GridContents(sections, _card_key), self._empty_message())
        self._fold_button.setText(
            "Fold away those seen in passing"
            if self._unfolded
            else f"Show {len(minor):,} more, seen in passing"
        )
        self._fold_bar.setVisible(foldable)

    def _filtered(self, cards: list[Card]) -> list[Card]:
        typed = key_of(self.filter.text())
        return [card for card in cards if typed in key_of(card.name or "")] if typed else cards

    def _sorted(self, cards: list[Card]) -> list[Card]:
        """The cards come with the most seen first, which also settles ties."""
        if self._order == _BY_NAME:
            collator = QCollator()
            return sorted(cards, key=lambda card: collator.sortKey((card.name or "").casefold()))
        return sorted(cards, key=lambda card: -self._last_days.get(card.id, 0)) if self._last_days else cards

    @property
    def _order(self) -> object:
        return self.workspace.preferences.value(self._order_key, _MOST_SEEN)

    def _choose_order(self) -> None:
        def choose(order: str) -> None:
            self.workspace.preferences.setValue(self._order_key, order)
            self.refresh()

        commands = [Command(o, partial(choose, o), "check" if o == self._order else "") for o in _ORDERS]
        menu_of(commands, self).popup(on_screen(self._order_button).bottomLeft())

    def _toggle_folding(self) -> None:
        self._unfolded, shown = not self._unfolded, len(self.cards.grid.contents.items)
        self._present_cards(self._cards)
        if self._unfolded:
            self.cards.grid.scroll_to(shown)

    def _empty_message(self) -> EmptyMessage:
        icon, whom = ("pets", "pets") if self._pets else ("people", "people")
        if self.views.choice == "hidden":
            return EmptyMessage(
                "hide", "Nobody is hidden", "Hide strangers to keep them out of the way. They wait here."
            )
        if self.views.choice == "leftovers":
            text = "Anyone who fits into no group shows here, ready to be named."
            return EmptyMessage(
                icon,
                "No leftovers",
                text,
                "Go to Photos",
                lambda: self.workspace.destination_requested.emit("photos"),
            )
        if self._cards:
            text = "Only those who have a name can be found this way."
            return EmptyMessage("search", "No such name", text, "Clear the filter", self.filter.clear)
        if self.workspace.scanning:
            return EmptyMessage(icon, f"Looking for {whom}", "They will appear here as your photos are read.")
        text = "Those in more than one photo appear here. Anyone seen just once is under Leftovers."
        return EmptyMessage(
            icon, "No groups yet", text, "See Leftovers", self.views.buttons["leftovers"].click
        )

    def _switch(self, view: str) -> None:
        self._fold_bar.hide()
        for control in (self.filter, self._order_button):
            control.setVisible(view == "cards")
        self._stack.setCurrentWidget(self._galleries[view])
        self.setFocusProxy(self._galleries[view])
        self.setFocus()
        self.refresh()

    def _make_cards(self, title: str) -> GalleryView:
        grid = Grid(title, CardTiles(self.workspace.previews.portraits), 134)
        gallery, editing = GalleryView(grid), self.editing

        def name() -> None:
            editing.name_card(grid.targets[0], gallery.near_targets())

        def one() -> bool:
            return grid.target_count == 1

        def named() -> bool:
            return all(card.name for card in grid.targets)

        def merge() -> None:
            into, *others = grid.targets
            editing.offer_merge(others, into)

        def search() -> None:
            self.workspace.search_requested.emit(
                write(AllOf(tuple(Name(card.name) for card in grid.targets)))
            )

        def all_pinned() -> bool:
            return all(card.id in self._pinned for card in grid.targets)

        def toggle_pins() -> None:
            cards, pin = grid.targets, not all_pinned()
            self.workspace.edit(
                lambda: self.library.people.set_pinned([card.id for card in cards], pin),
                f"{'Pinned' if pin else 'Unpinned'} {listing([card.name for card in cards])}",
            )

        grid.drag_data = CardData
        grid.activated.connect(lambda card: self.workspace.card_requested.emit(card.id))
        grid.caption_clicked.connect(name)
        gallery.add_commands(
            Command("Name…", name, "edit", ("T", "F2"), one, prominent=True),
            Command("Merge…", merge, "merge", ("M",), lambda: not one(), prominent=True),
            Command("Hide", lambda: editing.hide(grid.targets), "hide", ("H", "Del"), prominent=True),
            None,
            Command("Pin or unpin", toggle_pins, "pin", ("P",), named),
            Command("Find their photos", search, "search", when=named),
            Command(
                "Birth date…",
                lambda: editing.ask_birth_date(grid.targets[0]),
                "calendar",
                when=lambda: one() and named(),
            ),
            Command("Forget…", lambda: editing.forget(grid.targets[0]), "trash", when=one),
        )
        return gallery

    def _make_leftovers(self) -> CropGallery:
        gallery, editing = CropGallery(self), self.editing
        gallery.add_commands(
            Command(
                "Name…",
                lambda: editing.name(gallery.crops, gallery.near_targets()),
                "edit",
                ("T", "F2"),
                prominent=True,
            ),
            Command(
                "Group",
                lambda: editing.split_off(gallery.crops),
                "merge",
                ("M",),
                lambda: gallery.grid.target_count > 1,
                prominent=True,
            ),
            Command("Hide", lambda: editing.ignore(gallery.crops), "hide", ("H", "Del"), prominent=True),
        )
        return gallery


def _card_key(card: Card) -> tuple[int, bool]:
    """A group that gets a name counts as a new tile, so that the focus moves on to the next group."""
    return card.id, card.name is None


def _crops(crops: list[Crop], hint: str) -> GridContents:
    return GridContents([GridSection(crops, count(len(crops), "appearance"), hint)], BY_ID)
