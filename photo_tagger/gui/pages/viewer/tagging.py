"""Who is where in the viewer's picture: picking, naming, moving and drawing boxes."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, QRect, Signal

from photo_tagger.geometry import Box
from photo_tagger.gui.pages.page import Page
from photo_tagger.gui.pages.viewer.finds import FindsInPhoto
from photo_tagger.gui.pages.viewer.player import Player
from photo_tagger.gui.pages.viewer.tag_list import TagList, caption_of, in_order, tagged_by_clothes
from photo_tagger.gui.widgets.canvas import BoxMarker, Canvas
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.controls import on_screen
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.library import Library
from photo_tagger.records.detectors import Find
from photo_tagger.records.people import Reason, Tag
from photo_tagger.records.photos import PhotoDetails
from photo_tagger.track import SAME_MOMENT

_NEW = "new"  # the key of a box that has been drawn but not yet named


class TaggedPhoto(NamedTuple):
    photo: PhotoDetails
    reasons: dict[int, Reason]  # by tag
    finds: list[Find]


def read_tags(library: Library, photo_id: int) -> TaggedPhoto:
    photo = library.photos.details(photo_id)
    reasons = {tag.id: why for tag in photo.tags if tag.name and (why := library.people.why(tag.id))}
    return TaggedPhoto(photo, reasons, library.detectors.finds_in(photo_id))


class Tagging(QObject):
    """Keeps the canvas's boxes and the panel's two lists in step, and makes the edits asked of them.

    In a video, boxes show while it is paused, and picking someone from a list goes to where they appear.
    """

    changed = Signal(object, object)  # the tags on view, and the key of what is picked
    clicked_nothing = Signal()  # a click on the picture neither picked anything nor let go of it

    def __init__(self, page: Page, canvas: Canvas, player: Player) -> None:
        super().__init__(page)
        self._player = player
        self._workspace, self._editing, self._canvas = page.workspace, page.editing, canvas
        self._shown: TaggedPhoto | None = None
        self._drawn: Box | None = None
        self._all_boxes = True
        self._had_box = False  # whether the box of what is picked was last drawn
        self.commands = self._make_commands()
        self.tags, self.finds = TagList(page.workspace, self.commands), FindsInPhoto(page.workspace)
        for clicked in (self.tags.clicked, self.finds.clicked):
            clicked.connect(
                lambda key: self.go_to(None if key == canvas.picked and self._picked_is_on_view() else key)
            )
        canvas.clicked.connect(self._clicked)
        canvas.moved.connect(self._move_box)
        canvas.drawn.connect(self._name_new_box)
        player.changed.connect(self._draw_boxes)

    @property
    def picked(self) -> Tag | None:
        tags = self._shown.photo.tags if self._shown else []
        return next((tag for tag in tags if tag.id == self._canvas.picked), None)

    def clear(self, to_pick: int | None) -> None:
        """Forget the photo that was showing. `to_pick` is a tag in the next one."""
        self._shown = None
        self.changed.emit([], None)
        self._canvas.set_markers([])
        self._canvas.pick(to_pick)

    def present(self, shown: TaggedPhoto) -> None:
        lost, self._shown = self.picked, shown
        if lost and not self.picked:  # an edit or an analysis has replaced the appearance
            same = (tag.id for tag in shown.photo.tags if tag.card and tag.card == lost.card)
            self._canvas.pick(next(same, None))
        self._redraw()

    def show_boxes(self, everyone: bool) -> None:
        """Show everyone's box, or only the picked one."""
        self._all_boxes = everyone
        self._redraw()

    def pick(self, key: Hashable | None) -> None:
        self._canvas.pick(key)
        self._canvas.setFocus()
        self._redraw()

    def go_to(self, key: Hashable | None) -> None:
        """Pick a tag or a find, and in a video pause on the frame of its crop."""
        self.pick(key)
        time = self.picked.time if self.picked else self._player.poster_time  # where finds are made
        if key is not None and time is not None:
            self._player.pause()
            self._player.seek(time)

    def step(self, step: int) -> None:
        """Pick the next or the previous tag in the list."""
        tags = in_order(self._shown.photo.tags) if self._shown else []
        keys = [None, *(tag.id for tag in tags)]
        here = keys.index(self.picked.id) if self.picked else 0
        self.go_to(keys[(here + step) % len(keys)])

    def near(self, box: Box | None) -> QRect:
        """Where on the screen the name picker opens for this box, or for the whole picture."""
        canvas = self._canvas
        rect = canvas.rect_of(box).toRect() if box else QRect(0, 40, canvas.width(), 1)
        return on_screen(canvas, rect.adjusted(0, 0, 0, 6))

    def _make_commands(self) -> list[Command]:
        editing = self._editing

        def of_picked(
            text: str, run: Callable[[Tag], object], icon: str, key: str, *statuses: str
        ) -> Command:
            def applies() -> bool:
                return self.picked is not None and self.picked.status in statuses

            return Command(
                text, lambda: self.picked and run(self.picked), icon, (key,) if key else (), applies
            )

        named, unsure = ("confirmed", "automatic", "suggested"), ("automatic", "suggested")
        see_all = of_picked(
            "All photos",
            lambda tag: self._workspace.card_requested.emit(tag.card),
            "photos",
            "",
            *named,
            "unnamed",
        )
        return [
            of_picked("Confirm", lambda tag: editing.confirm([tag]), "check", "Y", *unsure),
            of_picked("Reject", lambda tag: editing.reject([tag]), "close", "N", *named),
            of_picked("Name…", self._name, "edit", "Return", *named, "unnamed"),
            of_picked("Hide", lambda tag: editing.ignore([tag]), "hide", "H", "unnamed"),
            of_picked("Show again", lambda tag: editing.restore([tag]), "show", "", "ignored"),
            replace(see_all, when=lambda: see_all.when() and self.picked and self.picked.card),
        ]

    def _redraw(self) -> None:
        if self._shown is None:
            return
        photo, picked, everyone = self._shown.photo, self._canvas.picked, self._all_boxes
        self.tags.present(photo, self._shown.reasons, picked)
        self.finds.present(self._shown.finds, picked)
        self.changed.emit(photo.tags if everyone else [], picked)
        self._draw_boxes()

    def _draw_boxes(self) -> None:
        if self._shown is None or self._player.playing:
            self._had_box = False
            self._canvas.set_markers([])
            return
        picked, everyone, time = self._canvas.picked, self._all_boxes, self._time
        tags = [
            self._now(tag)
            for tag in self._shown.photo.tags
            if tag.id == picked or (everyone and tag.status != "ignored")
        ]
        markers = [_marker(tag, box) for tag in tags if tag and (box := tag.face or tag.body)]
        if time is None or abs(time - self._player.poster_time) <= SAME_MOMENT:
            markers += self.finds.markers(everyone)
        self._had_box = any(marker.key == picked for marker in markers)
        self._canvas.set_markers(
            markers + ([BoxMarker(_NEW, self._drawn, tone="picked")] if self._drawn else [])
        )

    @property
    def _time(self) -> float | None:
        return self._player.time if self._player.duration else None

    def _now(self, tag: Tag) -> Tag | None:
        """The tag with its boxes in the frame on view, or None if it is not in it."""
        return tag if self._time is None else tag.at(self._time)

    def _picked_is_on_view(self) -> bool:
        return self._time is None or self._had_box

    def _clicked(self, key: Hashable | None) -> None:
        if key is None and not self._had_box:
            self.clicked_nothing.emit()
        self.pick(key)
        if self.picked:
            self._name(self.picked)

    def _name(self, tag: Tag) -> None:
        current = tag.name if tag.name and tag.status != "suggested" else ""
        here = self._now(tag)
        self._editing.name([tag], self.near(here and (here.face or here.body)), current)

    def _move_box(self, key: Hashable, box: Box) -> None:
        if tag := self.picked and self._now(self.picked):
            face, body = (box, tag.body) if tag.face else (None, box)
            decide, time = self._workspace.library.decide, self._time
            self._workspace.edit(lambda: decide.move_box(tag.id, face, body, time=time), "Moved the box")

    def _name_new_box(self, box: Box) -> None:
        if self._shown is None:
            return
        photo, decide, time = self._shown.photo.id, self._workspace.library.decide, self._time

        def give(name: str, pet: bool) -> None:
            self._workspace.edit(
                lambda: decide.tag(name, [(photo, box)], pet=pet, missed=True, time=time),
                f"Tagged {isolated(name)}",
            )

        def set_drawn(drawn: Box | None) -> None:
            self._drawn = drawn
            self._redraw()

        set_drawn(box)
        self._editing.ask_name(self.near(box), give, offer_pet=True).closed.connect(lambda: set_drawn(None))


def _marker(tag: Tag, box: Box) -> BoxMarker:
    tone = "faint" if tag.name is None else "unsure" if tag.status == "suggested" else "plain"
    return BoxMarker(
        tag.id,
        box,
        caption_of(tag) if tag.name else "Add a name",
        tone,
        "clothes" if tagged_by_clothes(tag) else "",
    )
