"""All the photos, or those that match a search. An empty library shows a welcome instead."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from photo_tagger.errors import UserError
from photo_tagger.gui.actions.content import offer_message, teach
from photo_tagger.gui.actions.scanning import ask_for_folder
from photo_tagger.gui.pages.galleries import BY_ID, PhotoGallery, by_event
from photo_tagger.gui.pages.page import Page, header, slideshow_button
from photo_tagger.gui.pages.stacks import Stacks
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.commands import Command, CommandAction
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    IconLabel,
    SegmentedControl,
    button,
    column,
    frame,
    label,
    row,
)
from photo_tagger.gui.widgets.dialogs import ask_text
from photo_tagger.gui.widgets.gallery import EmptyMessage
from photo_tagger.gui.widgets.search_box import SearchBox
from photo_tagger.gui.widgets.search_captions import title
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library.content.search import ContentSearchOff
from photo_tagger.plurals import count_items, count_media
from photo_tagger.query import Shows, leaves, write
from photo_tagger.query.modes import MODES, mode_of, with_mode
from photo_tagger.records.photos import Tile

_SIZES = (80, 170, 400)  # the least, usual and greatest height of a row


class _PhotosData(NamedTuple):
    contents: GridContents
    has_folders: bool = True
    photos: Sequence[int] = ()  # a stack's tile stands for several
    weaker: int | None = None  # how many photos nearly match; None if the search is not ranked
    unindexed: int = 0
    needs_model: bool = False


class PhotosPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.search = SearchBox(self.library.photos, workspace.background)
        self.search.changed.connect(self._search_changed)
        self.search.entered.connect(
            lambda: workspace.background.run(self, self._warm_up, topic="model", pool="slow")
        )
        self.search.refused.connect(workspace.show_message)
        self.slider = self._make_slider()
        self.gallery = PhotoGallery(self, self.slider.value())
        self.stacks = Stacks(self, self.gallery)
        self.slider.valueChanged.connect(self._resize_tiles)
        self.modes = SegmentedControl(MODES)
        self.modes.chosen.connect(lambda mode: self.search.set_terms(with_mode(self.search.terms, mode)))
        self._count, self._found = label(variant="muted"), label(variant="muted")
        self._shows_weaker = False
        save = button("Save as album…", self._save_album, "quiet", "album")
        self._copy = button(
            "Copy all…", lambda: self.editing.copy(self.gallery.grid.contents.keys), "quiet", "copy"
        )
        self._results = frame(
            row(
                self.modes,
                self._found,
                STRETCH,
                save,
                self._copy,
                spacing=12,
                margins=(MARGIN, 2, MARGIN - 9, 4),
            )
        )
        self._results.hide()
        self._ranking_note = ElidedLabel(variant="muted")
        self._weaker = button("Show weaker matches", self._show_weaker, "quiet", "show")
        self._teach = button("Teach this search…", self._teach_search, "quiet", "detectors")
        self._ranking = frame(
            row(
                self._ranking_note,
                STRETCH,
                self._weaker,
                self._teach,
                spacing=12,
                margins=(MARGIN, 0, MARGIN - 9, 4),
            )
        )
        self._ranking.hide()
        top = header(
            label("Photos", "title"),
            14,
            self.search,
            14,
            self._count,
            slideshow_button(workspace.slideshow_requested.emit),
            IconLabel("photos", 14),
            self.slider,
            IconLabel("photos", 20),
        )
        top.setStretchFactor(self.search, 1)
        self._browser = frame(column(top, self._results, self._ranking, self.gallery, spacing=0))
        self.welcome = Welcome(lambda: ask_for_folder(workspace, self))
        self.welcome.hide()
        self.setLayout(column(self._browser, self.welcome))
        self.setFocusProxy(self.gallery)
        CommandAction(
            Command("Larger", lambda: self.slider.setValue(self.slider.value() + 30), keys=("+", "=")), self
        )
        CommandAction(
            Command("Smaller", lambda: self.slider.setValue(self.slider.value() - 30), keys=("-",)), self
        )

    def look_for(self, query: str) -> None:
        self.workspace.background.run(
            self, lambda: self.library.photos.parse(query).terms, self.search.set_terms, topic="parse"
        )

    def reader(self) -> Callable[[], _PhotosData]:
        query, library, shows_weaker = self.search.query, self.library, self._shows_weaker
        stacked = self.stacks.stacker()

        def read() -> _PhotosData:
            try:
                ranked, unindexed = library.photos.ranked(query), library.photos.count_unindexed(query)
            except ContentSearchOff:
                return _PhotosData(GridContents(), needs_model=True)
            if ranked:
                contents = _by_rank(ranked.best, ranked.weaker if shows_weaker else [])
                return _PhotosData(contents, True, contents.keys, len(ranked.weaker), unindexed)
            events = library.photos.events(query)
            contents = by_event(events if query.terms else stacked(events))
            photos = [tile.id for event in events for tile in event.photos]
            return _PhotosData(contents, bool(library.folders.roots()), photos, None, unindexed)

        return read

    def present(self, data: _PhotosData) -> None:
        contents = data.contents
        welcoming = not data.has_folders and not contents.items
        if welcoming == self.welcome.isHidden():
            self._browser.setVisible(not welcoming)
            self.welcome.setVisible(welcoming)
            self.setFocusProxy(self.welcome if welcoming else self.gallery)
            if self.isVisible():
                self.setFocus()
        self.gallery.present(contents, self._empty_message(data))
        total, videos = len(data.photos), self.workspace.count_videos(data.photos)
        if self.search.terms:
            self._found.setText(count_media(total, videos))
        else:
            self._count.setText(count_items(total, videos))
            self._count.setToolTip(count_media(total, videos))
        self._copy.setVisible(bool(total))
        self._results.setVisible(bool(self.search.terms) and not data.needs_model)
        self._present_ranking(data)

    def _present_ranking(self, data: _PhotosData) -> None:
        notes = ["Best matches first"] if data.weaker is not None and data.photos else []
        if data.unindexed:
            notes.append(f"{self.workspace.counted_anywhere(data.unindexed)} not indexed yet")
        self._ranking_note.setText(" · ".join(notes))
        self._weaker.setVisible(bool(data.weaker and data.photos) and not self._shows_weaker)
        self._teach.setVisible(len(self._descriptions()) == 1)
        self._ranking.setVisible(bool(notes))

    def present_failure(self, message: str) -> None:
        self._ranking.hide()
        self._found.clear()
        retry = (
            ("Clear the search", lambda: self.search.set_terms([]))
            if self.search.terms
            else ("Try again", self.refresh)
        )
        self.gallery.present(
            GridContents(), EmptyMessage("warning", "These photos cannot be shown", message, *retry)
        )

    def _empty_message(self, data: _PhotosData) -> EmptyMessage:
        if data.needs_model:
            return offer_message(self.workspace)
        if data.weaker:
            text = f"{self.workspace.counted_anywhere(data.weaker)} came close."
            return EmptyMessage(
                "search", "No photo matches well", text, "Show weaker matches", self._show_weaker
            )
        if data.unindexed:
            return EmptyMessage("search", "No match so far", "Matches will appear as photos are indexed.")
        if self.search.terms:
            several = len(self.search.terms) > 1
            text = "Click a part of the search to remove or change it." if several else "Try other words."
            return EmptyMessage(
                "search", "No photo matches", text, "Clear the search", lambda: self.search.set_terms([])
            )
        if self.workspace.scanning:
            return EmptyMessage("photos", "Looking for photos", "They will appear here as they are read.")
        text = "Your folders hold no photos that could be read. Folders lists any files that were skipped."
        return EmptyMessage(
            "photos", "No photos yet", text, "Add a folder…", lambda: ask_for_folder(self.workspace, self)
        )

    def _make_slider(self) -> QSlider:
        least, usual, greatest = _SIZES
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(least, greatest)
        slider.setSingleStep(10)
        slider.setPageStep(40)
        slider.setValue(cast(int, self.workspace.preferences.value("photo size", usual, int)))
        slider.setFixedWidth(96)
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        slider.setAccessibleName("Size of the photos")
        slider.setToolTip("Size of the photos  (+ and −)")
        return slider

    def _resize_tiles(self, size: int) -> None:
        self.workspace.preferences.setValue("photo size", size)
        self.gallery.grid.set_tile_size(size)

    def _search_changed(self) -> None:
        mode, self._shows_weaker = mode_of(self.search.terms), False
        self._results.setVisible(bool(self.search.terms))
        self._count.setVisible(not self.search.terms)
        self.modes.setVisible(mode is not None)
        self.modes.set_choice(mode or "all")
        self.gallery.grid.select([])
        self.gallery.grid.verticalScrollBar().setValue(0)
        self.refresh()

    def _warm_up(self) -> None:
        """Load the model while the user types. If that fails, the search that needs it will say why."""
        with suppress(UserError):
            self.library.content.warm_up()

    def _show_weaker(self) -> None:
        self._shows_weaker = True
        self.gallery.setFocus()
        self.refresh()

    def _descriptions(self) -> list[str]:
        wanted = leaves(self.search.query, excluded=False)
        return [term.description for term in wanted if isinstance(term, Shows)]

    def _teach_search(self) -> None:
        for description in self._descriptions()[:1]:
            teach(self.workspace, self, description)

    def _save_album(self) -> None:
        query = write(self.search.query)

        def save(name: str) -> None:
            self.workspace.edit(
                lambda: self.library.albums.save_search(name, query),
                f"Saved the album {isolated(name)}",
            )

        start = ", ".join(map(title, self.search.terms))
        ask_text(
            self, "Save as album", "New photos that match will join it by themselves.", "Save", start, save
        )


def _by_rank(best: list[Tile], weaker: list[Tile]) -> GridContents:
    parts = {"Best matches" if weaker else "": best, "Weaker matches": weaker}
    sections = [
        GridSection(tiles, name, aspects=[each.aspect for each in tiles]) for name, tiles in parts.items()
    ]
    return GridContents(sections, BY_ID)


class Welcome(QWidget):
    def __init__(self, choose_folder: Callable[[], object]) -> None:
        super().__init__()
        self.button = button("Choose a folder…", choose_folder, "primary", "folder")
        self.button.setMinimumSize(180, 40)
        promise = (
            "Name each person or pet once.\nThey are found everywhere, even with their faces turned away."
        )
        privacy = label("Your photos stay where they are, unchanged, and never leave this computer.", "small")
        download = "The first scan downloads the recognition models. Settings can switch that off."
        contents = column(
            STRETCH,
            row(STRETCH, IconLabel("app", 96), STRETCH),
            14,
            label("Drop a folder of photos here", "hero", centred=True),
            label(promise, "lead", centred=True),
            18,
            row(STRETCH, self.button, STRETCH),
            STRETCH,
            row(STRETCH, IconLabel("lock", 15), privacy, STRETCH, spacing=6),
            label(download, "small", centred=True),
            margins=MARGIN,
        )
        self.setLayout(column(frame(contents, "drop"), margins=MARGIN))
