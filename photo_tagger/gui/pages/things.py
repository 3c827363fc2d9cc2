"""The everyday subjects that the library has photos of, each with a cover."""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter

from photo_tagger.gui.actions.content import offer_message, teach
from photo_tagger.gui.pages.page import CardsPage
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.controls import label
from photo_tagger.gui.widgets.gallery import EmptyMessage
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.tiles import CardTiles
from photo_tagger.gui.workspace import Workspace
from photo_tagger.query import Shows, write
from photo_tagger.records.content import Thing

_ThingsData = tuple[GridContents, int | None]  # with the number of photos to index, or None if that is off
_NOTHING_YET = EmptyMessage(
    "things", "No things yet", "Beaches, dogs, birthday cakes and the like appear here as they are found."
)


class ThingTiles(CardTiles):
    def name(self, item: Thing) -> str:
        return item.title


class ThingsPage(CardsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        grid = Grid("Things", ThingTiles(workspace.previews.thumbnails), 134)
        self.unindexed = label(variant="muted")
        self._build_layout("Things", grid, self._open, self.unindexed)

        def command(text: str, run: Callable[[Thing], None], icon: str) -> Command:
            return Command(
                text, lambda: run(grid.targets[0]), icon, when=lambda: grid.target_count == 1, prominent=True
            )

        self.gallery.add_commands(
            command("Show photos", self._open, "photos"),
            command("Teach…", lambda thing: teach(workspace, self, thing.description), "detectors"),
        )

    def reader(self) -> Callable[[], _ThingsData]:
        content = self.library.content

        def read() -> _ThingsData:
            sections = [
                GridSection(sorted(things, key=attrgetter("photos"), reverse=True), group, compact=True)
                for group, things in groupby(content.things(), attrgetter("group"))
            ]
            unindexed = content.count_unindexed() if content.is_on() else None
            return GridContents(sections, attrgetter("description")), unindexed

        return read

    def present(self, data: _ThingsData) -> None:
        contents, unindexed = data
        self.unindexed.setText(
            f"{self.workspace.counted_anywhere(unindexed)} not indexed yet" if unindexed else ""
        )
        self.gallery.present(contents, offer_message(self.workspace) if unindexed is None else _NOTHING_YET)

    def _open(self, thing: Thing) -> None:
        self.workspace.search_requested.emit(write(Shows(thing.description)))
