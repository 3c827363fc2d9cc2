"""The galleries that several pages use: whole photos by event, crops, and a detector's finds."""

from collections.abc import Sequence
from operator import attrgetter

from photo_tagger.gui.actions.binning import BIN_KEYS, bin_photos
from photo_tagger.gui.actions.marking import Marking
from photo_tagger.gui.actions.photo_commands import photo_commands
from photo_tagger.gui.desktop import PhotoData
from photo_tagger.gui.pages.page import Page
from photo_tagger.gui.pictures import region_of
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.badges import BadgeCache
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.gallery import EmptyMessage, GalleryView, Scrubber
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.tiles import CropTiles, FindTiles, PhotoTiles
from photo_tagger.gui.widgets.wording import day, event_title, listing
from photo_tagger.gui.workspace import PendingEdit, Workspace
from photo_tagger.plurals import count
from photo_tagger.records.detectors import Find
from photo_tagger.records.marks import Marks
from photo_tagger.records.people import Crop
from photo_tagger.records.photos import Addition, Event, Tile

BY_ID = attrgetter("id")
STATUSES = {"automatic": "Found automatically", "suggested": "Suggested", "confirmed": "Confirmed"}


def by_event(events: Sequence[Event]) -> GridContents:
    return GridContents([_section(event) for event in events], BY_ID)


def by_addition(additions: Sequence[Addition]) -> GridContents:
    sections = [
        GridSection(tiles, f"Added on {day(time.date())}, {time:%H:%M}", aspects=[t.aspect for t in tiles])
        for time, tiles in additions
    ]
    return GridContents(sections, BY_ID)


def in_order(tiles: Sequence[Tile]) -> GridContents:
    return GridContents([GridSection(tiles, aspects=[tile.aspect for tile in tiles])], BY_ID)


def photos_in(tiles: Sequence[Tile]) -> list[int]:
    """A closed stack stands for all its shots."""
    return [i for t in tiles for i in (t.stack.shots if t.stack and not t.stack.is_open else (t.id,))]


def _section(event: Event) -> GridSection:
    aspects = [tile.aspect for tile in event.photos]
    if event.start:
        return GridSection(
            event.photos,
            event_title(event.names, event.start, event.precision),
            aspects=aspects,
            landmark=str(event.start.year),
        )
    return GridSection(
        event.photos, event.folder.name if event.folder else "Undated", "No date", aspects, "No date"
    )


class PhotoGallery(GalleryView):
    def __init__(self, page: Page, size: int) -> None:
        workspace = self._workspace = page.workspace
        self._badges = BadgeCache(page, workspace.background, workspace.library.marks.badges)
        super().__init__(Grid("Photos", PhotoTiles(workspace.previews.thumbnails, self._badges), size))
        self._badges.arrived.connect(self.grid.redraw)
        workspace.edited.connect(self._badges.invalidate)
        workspace.changed_externally.connect(self._badges.invalidate)
        self._names_by_event: dict[int, str] = {}  # keyed by the id of the event's first photo
        self._looked_up: set[int] = set()
        self.scrubber = Scrubber(self.grid)
        self.grid.detail_of = self._detail_of
        self.grid.drag_data = lambda tiles: PhotoData(self._workspace.library, photos_in(tiles))
        self.grid.activated.connect(self._open)
        self._add_photo_commands()

    @property
    def ids(self) -> list[int]:
        return photos_in(self.grid.targets)

    def present(self, contents: GridContents, empty_message: EmptyMessage) -> None:
        self._looked_up.clear()
        super().present(contents, empty_message)

    def _add_photo_commands(self) -> None:
        workspace, marking = self._workspace, Marking(self._workspace, self)
        self.add_commands(
            Command("Open", lambda: self._open(self.grid.targets[0]), "photos"),
            *photo_commands(
                workspace,
                self,
                lambda: self.ids,
                self._known_marks,
                self.near_targets,
                lambda: self.grid.target_count == 1,
            ),
            None,
            marking.hide_command(lambda: self.ids, self._known_marks),
            Command("Move to the bin…", lambda: bin_photos(workspace, self, self.ids), "trash", BIN_KEYS),
        )

    def _known_marks(self) -> list[Marks]:
        return [each.marks for each in self._badges.known(self.ids)]

    def _open(self, tile: Tile) -> None:
        contents = self.grid.contents
        self._workspace.viewer_requested.emit(contents.items, contents.index_of[tile.id])

    def _detail_of(self, section: GridSection) -> str:
        """The names of those in an event. They are looked up when its heading first shows."""
        key, people = section.items[0].id, self._workspace.library.people

        def read() -> str:
            present = people.present_in([tile.id for tile in section.items])
            return listing([each.name for each in present if each.name])

        def keep(names: str) -> None:
            if names != self._names_by_event.get(key, ""):
                self._names_by_event[key] = names
                self.grid.redraw()

        if key not in self._looked_up and not self.scrubber.isSliderDown():
            self._looked_up.add(key)
            self._workspace.background.run(self, read, keep, pool="slow")
        return (
            self._names_by_event.get(key)
            or section.detail
            or self._workspace.counted(photos_in(section.items))
        )


class CropGallery(GalleryView):
    """A click selects a crop, and a double click opens its photo."""

    def __init__(self, page: Page) -> None:
        self._workspace = page.workspace
        super().__init__(Grid("Crops", CropTiles(self._workspace.previews.portraits), 108))
        self.grid.click_opens = False
        self.grid.drag_data = lambda crops: PhotoData(
            self._workspace.library, [crop.photo_id for crop in crops]
        )
        self.grid.activated.connect(self._open)
        self.add_commands(Command("Open photo", lambda: self._open(self.grid.targets[0]), "photos"), None)

    @property
    def crops(self) -> list[Crop]:
        return self.grid.targets

    def _open(self, crop: Crop) -> None:
        contents = self.grid.contents
        self._workspace.viewer_requested.emit(contents.items, contents.index_of[crop.id])


def by_status(finds: Sequence[Find]) -> GridContents:
    """One section for each status. Confirmed finds come last, as they need no answer."""
    parts = {title: [find for find in finds if find.status == status] for status, title in STATUSES.items()}
    return GridContents(
        [GridSection(some, title, f"{len(some):,}") for title, some in parts.items()], region_of
    )


def answer_finds(workspace: Workspace, finds: Sequence[Find], yes: bool) -> None:
    message = f"{'Confirmed' if yes else 'Rejected'} {count(len(finds), 'find')}"
    workspace.edit(
        lambda: workspace.library.detectors.answer(finds, yes), message, pending=PendingEdit(finds)
    )


class FindGallery(GalleryView):
    """A click selects a find, and a double click opens its photo."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(Grid(name, FindTiles(workspace.previews.finds), 112))
        self._workspace = workspace
        self.grid.click_opens = False
        self.grid.drag_data = lambda finds: PhotoData(workspace.library, [find.photo_id for find in finds])
        self.grid.activated.connect(self._open)
        self.add_commands(Command("Open photo", lambda: self._open(self.grid.targets[0]), "photos"), None)

    def _open(self, find: Find) -> None:
        photos = list(dict.fromkeys(each.photo_id for each in self.grid.contents.items))
        self._workspace.viewer_requested.emit(
            [Tile(photo, 1) for photo in photos], photos.index(find.photo_id)
        )
