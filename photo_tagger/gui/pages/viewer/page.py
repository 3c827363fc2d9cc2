"""The viewer's page: it keeps track of which picture shows, and joins the parts around it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QHideEvent, QImage, QKeyEvent
from PySide6.QtWidgets import QBoxLayout

from photo_tagger.gui.actions.binning import BIN_KEYS, bin_photos
from photo_tagger.gui.actions.marking import Marking
from photo_tagger.gui.actions.photo_commands import photo_commands
from photo_tagger.gui.pages.page import Page
from photo_tagger.gui.pages.viewer.details import PhotoFacts, read_facts
from photo_tagger.gui.pages.viewer.full_screen import FullScreen
from photo_tagger.gui.pages.viewer.keys import sharing_keys
from photo_tagger.gui.pages.viewer.panel import ViewerPanel
from photo_tagger.gui.pages.viewer.player import Player
from photo_tagger.gui.pages.viewer.player_bar import PlayerBar
from photo_tagger.gui.pages.viewer.slideshow import Slideshow
from photo_tagger.gui.pages.viewer.tag_list import caption_of
from photo_tagger.gui.pages.viewer.tagging import TaggedPhoto, Tagging, read_tags
from photo_tagger.gui.pages.viewer.toolbar import ViewerToolbar
from photo_tagger.gui.pictures import PictureLoader, screen_pixels
from photo_tagger.gui.widgets.canvas import Canvas
from photo_tagger.gui.widgets.commands import Command, CommandAction, menu_of
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    action_button,
    column,
    icon_button,
    row,
)
from photo_tagger.gui.widgets.wording import date_text
from photo_tagger.gui.workspace import Workspace
from photo_tagger.records.marks import Marks
from photo_tagger.records.people import Crop, Tag
from photo_tagger.records.photos import PhotoDetails, Tile

_MARGIN = 12  # around the picture


class _ViewerData(NamedTuple):
    tags: TaggedPhoto
    facts: PhotoFacts
    marks: Marks


class ViewerPage(Page):
    hides_sidebar = True

    def __init__(self, workspace: Workspace, items: Sequence[Tile | Crop], index: int) -> None:
        super().__init__(workspace)
        self.items, self.index = items, index
        self._photo: PhotoDetails | None = None
        self._close_after_slideshow = False
        self._binning: int | None = None  # the photo that the user was last asked about moving to the bin
        self.canvas = Canvas(_MARGIN)
        self.canvas.setAccessibleName("Photo")
        self._pictures = PictureLoader(self.library, workspace.background, self)
        self.player = Player(workspace, self.canvas)
        self.slideshow = Slideshow(workspace.preferences, self.player, self._is_in_use)
        self.player_bar = PlayerBar(self.player, workspace.previews.portraits)
        self.full_screen = FullScreen(self.canvas)
        self._tagging = Tagging(self, self.canvas, self.player)
        self._commands = self._make_commands()
        self._toolbar = ViewerToolbar(self, self.canvas, self.player, self.full_screen, self._commands)
        adding = [
            Command("Draw a box", self._toolbar.drawing.trigger, "draw"),
            Command("Tag with no box…", self._tag_without_box, "tag"),
        ]
        self.panel = ViewerPanel(workspace, self._ids, self._tagging, adding)
        self._under_picture, self._floating = column(self.player_bar), self._fill_floating_bar()
        main = column(self._toolbar, self.canvas, self._under_picture, spacing=0)
        self.setLayout(row(main, self.panel, spacing=0))
        self.setFocusProxy(self.canvas)
        self._connect_parts()
        self._add_keys()
        self._go(index)
        self._toolbar.reset_toggles()

    @property
    def photo_id(self) -> int:
        return _photo_of(self.items[self.index])

    @property
    def picked(self) -> Tag | None:
        return self._tagging.picked

    def play_slideshow(self, *, then_close: bool = False) -> None:
        """Start from this picture. With `then_close`, leaving the slideshow leaves the viewer too."""
        self._close_after_slideshow |= then_close
        self.full_screen.enter()
        self.slideshow.play()

    def reader(self) -> Callable[[], _ViewerData]:
        library, photo_id = self.library, self.photo_id

        def read() -> _ViewerData:
            tags, marks = read_tags(library, photo_id), library.marks.of(photo_id)
            return _ViewerData(tags, read_facts(library, tags.photo), marks)

        return read

    def present(self, data: _ViewerData) -> None:
        before, photo = self._photo, data.tags.photo
        if photo.id == self._binning and not photo.paths:
            self._drop_photo()
            return
        self._photo = photo
        self._tagging.present(data.tags)
        self.panel.present(data.facts, data.marks)
        if before is None:
            self.player.load(photo)
            self._start_video()
        elif before.metadata.orientation != photo.metadata.orientation:
            self._pictures.clear()
            self.player.clear()
            self.player.load(photo)
            self._show_picture(1)
        name = photo.paths[0].name if photo.paths else "Sample"
        taken = photo.metadata.taken
        self._toolbar.title.setText(date_text(taken.local, taken.precision) if taken else name)
        self.canvas.setAccessibleDescription(", ".join([name, *map(caption_of, photo.tags)]))

    def discard(self) -> None:
        self.player.clear()
        self._pictures.clear()  # the pictures are large, so free them before the next garbage collection
        self.canvas.set_image(QImage())
        super().discard()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # another page has taken its place, or the window has closed
            self._close_after_slideshow = False
            self.full_screen.leave()
            self.player.pause()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space is not a shortcut, which would take it from a button with the focus."""
        if event.key() == Qt.Key.Key_Space:
            self._play_or_pause()
        elif event.key() == Qt.Key.Key_Escape and self.canvas.drawing:
            self._toolbar.stop_drawing()
        elif event.key() == Qt.Key.Key_Escape and self.full_screen.active:
            self.full_screen.leave()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            marker = self.canvas.marker_at(self.canvas.mapFrom(self, event.pos()).toPointF())
            self._tagging.pick(marker.key if marker else None)
        menu_of(self._all_commands(), self).popup(event.globalPos())

    # Building

    def _connect_parts(self) -> None:
        self._pictures.arrived.connect(self.player.show_still)
        self.canvas.zoomed.connect(lambda: self._pictures.zoom() if self.canvas.zoom > 1 else None)
        self.canvas.drawn.connect(self._toolbar.stop_drawing)
        self._tagging.changed.connect(self.player_bar.show_tags)
        self._tagging.clicked_nothing.connect(lambda: self._play_or_pause() if self.player.duration else None)
        self.player_bar.tag_chosen.connect(self._tagging.go_to)
        self.player.changed.connect(self._allow_drawing)
        self.slideshow.due.connect(self._next_slide)
        self.slideshow.begun_changed.connect(self.player_bar.hide_play_button)
        self.full_screen.changed.connect(self._on_full_screen)
        self._toolbar.stepped.connect(lambda step: self._go(self.index + step))
        self._toolbar.toggled.connect(self._apply_toggles)
        self._toolbar.slideshow_requested.connect(self.play_slideshow)

    def _make_commands(self) -> list[Command | None]:
        def marks() -> list[Marks]:
            return [self.panel.marks]

        hide = Marking(self.workspace, self).hide_command(self._ids, marks)
        return [
            *photo_commands(self.workspace, self, self._ids, marks, partial(self._tagging.near, None)),
            None,
            replace(hide, when=lambda: self.canvas.picked is None),
            Command("Move to the bin…", self._bin, "trash", BIN_KEYS),
        ]

    def _all_commands(self) -> list[Command | None]:
        return [*self._tagging.commands, *self._tagging.finds.commands, None, *self._commands]

    def _add_keys(self) -> None:
        unlisted = [
            Command("First photo", lambda: self._go(0), keys=("Home",)),
            Command("Last photo", lambda: self._go(len(self.items) - 1), keys=("End",)),
            Command("Fit", lambda: self.canvas.set_zoom(1), keys=("0",)),
            Command("Next tag", lambda: self._tagging.step(1), keys=("Down",)),
            Command("Previous tag", lambda: self._tagging.step(-1), keys=("Up",)),
            Command("Back a second", lambda: self.player_bar.step(-1), keys=("Shift+Left",)),
            Command("Forward a second", lambda: self.player_bar.step(1), keys=("Shift+Right",)),
            Command("Mute", self.player.toggle_sound, keys=("M",), when=lambda: self.player.has_something),
            Command("Slower", lambda: self.slideshow.change_speed(-1), keys=("<",)),
            Command("Faster", lambda: self.slideshow.change_speed(1), keys=(">",)),
        ]
        for command in sharing_keys([*self._all_commands(), *unlisted]):
            CommandAction(command, self)

    def _fill_floating_bar(self) -> QBoxLayout:
        controls = row(
            STRETCH,
            action_button(self._toolbar.previous),
            self.slideshow.button,
            action_button(self._toolbar.next),
            10,
            self.slideshow.speeds,
            10,
            icon_button("close", "Leave full screen  (Esc)", self.full_screen.leave),
            STRETCH,
            spacing=2,
        )
        layout = column(controls, spacing=2, margins=6)
        self.full_screen.bar.setLayout(layout)
        return layout

    # What is on view

    def _apply_toggles(self) -> None:
        self.panel.setVisible(self._toolbar.details.isChecked())
        self.canvas.drawing = self._toolbar.drawing.isChecked()
        if self.canvas.drawing:
            self.player.pause()
            self.workspace.show_message("Drag a box round the face or the whole figure")
        self._allow_drawing()
        self._tagging.show_boxes(self._toolbar.names.isChecked())

    def _allow_drawing(self) -> None:
        picture_only = self.full_screen.active and not self._toolbar.names.isChecked()
        self.canvas.draws_unasked = not (picture_only or self.player.playing)

    def _on_full_screen(self, active: bool) -> None:
        self._toolbar.setVisible(not active)
        (self._floating if active else self._under_picture).insertWidget(0, self.player_bar)
        self.player_bar.set_floating(active)
        self.canvas.set_surround(*((0, "black") if active else (_MARGIN, None)))
        self._toolbar.reset_toggles()
        if active:
            self._tagging.pick(None)
            return
        self.slideshow.end()
        if self._close_after_slideshow:
            self.workspace.back_requested.emit()

    def _go(self, index: int) -> None:
        direction, self.index, self._photo = -1 if index < self.index else 1, index, None
        item = self.items[index]
        self.player.clear()
        self._tagging.clear(item.id if isinstance(item, Crop) and not self.full_screen.active else None)
        self.canvas.set_zoom(1)
        self._toolbar.set_position(index, len(self.items))
        self._show_picture(1 if self.slideshow.playing else direction)
        self.slideshow.restart_clock()
        self.refresh()

    def _show_picture(self, direction: int) -> None:
        ahead = self.items[(self.index + direction) % len(self.items)]
        self._pictures.show(self.photo_id, screen_pixels(self), _photo_of(ahead))

    # Playing

    def _start_video(self) -> None:
        """A video plays at once, unless it was opened at someone's crop."""
        if self.picked:
            self._tagging.go_to(self.picked.id)
        elif self.player.duration and self.isVisible():
            self.player.play()

    def _next_slide(self) -> None:
        self.canvas.fade_out()
        self._go((self.index + 1) % len(self.items))

    def _is_in_use(self) -> bool:
        """A slideshow waits while the user looks closely or types a name."""
        return self.canvas.zoom > 1 or self._user_is_busy()

    def _play_or_pause(self) -> None:
        """Space acts on the slideshow once one has begun, and otherwise on the video or the film."""
        if self.slideshow.begun or (self.full_screen.active and not self.player.has_something):
            self.slideshow.toggle()
        else:
            self.player.toggle()
        self.full_screen.wake()

    # Commands

    def _ids(self) -> list[int]:
        return [self.photo_id]

    def _tag_without_box(self) -> None:
        self.editing.tag_photos(self._ids(), self._tagging.near(None))

    def _bin(self) -> None:
        if self._photo and self._photo.paths:
            self._binning = self.photo_id
            self.player.release()  # Windows cannot move a file that is open
        bin_photos(self.workspace, self, self._ids())

    def _drop_photo(self) -> None:
        """Go on to the next photo, or back if this was the only one."""
        if others := [item for item in self.items if _photo_of(item) != self.photo_id]:
            self.items = others
            self._go(min(self.index, len(others) - 1))
        else:
            self.workspace.back_requested.emit()


def _photo_of(item: Tile | Crop) -> int:
    return item.photo_id if isinstance(item, Crop) else item.id
