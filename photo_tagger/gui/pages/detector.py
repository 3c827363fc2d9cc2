"""One detector: its finds, best first, its samples, and a panel with its strictness and reliability."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QProgressBar, QSlider, QWidget

from photo_tagger.gui.actions.content import offer_message
from photo_tagger.gui.pages.detectors import DetectorCommands
from photo_tagger.gui.pages.galleries import FindGallery, answer_finds, by_status
from photo_tagger.gui.pages.page import COVER_SIZE, ProfilePage
from photo_tagger.gui.pictures import region_of
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.canvas import ZoomView
from photo_tagger.gui.widgets.commands import Command, CommandAction, menu_of
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    LayoutButton,
    PreviewLabel,
    button,
    column,
    frame,
    label,
    on_screen,
    row,
    side_panel,
)
from photo_tagger.gui.widgets.dialogs import inform
from photo_tagger.gui.widgets.gallery import EmptyMessage
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library.detectors.detectors import STRICTNESS
from photo_tagger.plurals import count, count_media
from photo_tagger.records.detectors import DetectorCard

_WIDTH, _PADDING = 288, 18
_ENLARGED = QSize(760, 440)
_LEGEND = (
    "A heat map shows where it looks. Parts are drawn as their gradients, and contours as pieces of outline."
)
_KEYS = "Y confirms a find and N rejects it.\nEvery answer teaches the detector."


class _DetectorData(NamedTuple):
    card: DetectorCard
    contents: GridContents
    drawing: QImage
    content_is_ready: bool


class DetectorPage(ProfilePage):
    def __init__(self, workspace: Workspace, detector_id: int) -> None:
        super().__init__(workspace)
        self._id = detector_id
        self._has_answered = self._content_is_ready = False
        self._commands = DetectorCommands(workspace, self, lambda: self.shown_card)
        self.galleries = {"finds": self._make_finds(), "samples": self._make_samples()}
        self.panel = DetectorPanel(workspace, detector_id, self._commands.retrain)
        cover = PreviewLabel(workspace.previews.detector_covers, detector_id, COVER_SIZE)
        rename = CommandAction(self._commands.rename, self)
        self._build_layout(cover, self.galleries, self.panel, rename.trigger, self._show_more)
        self.views.chosen.connect(self._switch)

    def reader(self) -> Callable[[], _DetectorData | None]:
        detectors, detector, view = self.library.detectors, self._id, self.views.choice

        def read() -> _DetectorData | None:
            card = next((card for card in detectors.all() if card.id == detector), None)
            if card is None:
                return None
            if view == "finds":
                contents = by_status(detectors.finds(detector))
            else:
                hint = "Drop or paste pictures here to add more."
                contents = GridContents(
                    [GridSection(detectors.samples(detector), count(card.samples, "sample"), hint)], region_of
                )
            drawing = QImage.fromData(detectors.picture(detector) or b"")
            return _DetectorData(card, contents, drawing, self.library.content.is_ready())

        return read

    def present(self, data: _DetectorData | None) -> None:
        if data is None:  # it was deleted
            if self.isVisible():
                self.workspace.back_requested.emit()
            return
        card = self.shown_card = data.card
        self._content_is_ready = data.content_is_ready
        suggested = f" · {card.suggested:,} suggested" if card.suggested else ""
        kind = "Taught search" if card.description else card.kind.capitalize()
        self.views.setVisible(not card.description)  # it has no samples
        self._set_heading(card.name, f"{kind} · {count_media(card.photos, card.videos)}{suggested}")
        self.panel.present(card, data.drawing)
        self._show(data.contents)

    def show_pending_edits(self) -> None:
        if self.isVisible() and self.shown_card:
            self._show(self.galleries[self.views.choice].grid.contents)

    def _show(self, contents: GridContents) -> None:
        gallery, finding = self.galleries[self.views.choice], self.views.choice == "finds"
        if (
            finding
            and (finds := self.workspace.with_pending_edits(contents.items, region_of)) != contents.items
        ):
            contents = by_status(finds)
        grid = gallery.grid
        untouched = not (
            grid.current or grid.selected or grid.verticalScrollBar().value() or self._has_answered
        )
        gallery.present(contents, self._empty_message())
        if finding and contents.items and (untouched or grid.current is None):
            grid.go_to(0)  # until the user acts, the focus stays on the best find so far

    def _empty_message(self) -> EmptyMessage:
        card = self.shown_card
        if card.description and not self._content_is_ready:
            return offer_message(self.workspace)
        if self.workspace.indexing:
            is_learning = card.reliability is None and not card.description
            title = "Learning from the samples" if is_learning else "Searching your photos"
            return EmptyMessage("detectors", title, "Finds will appear here, the best first.")
        if card.description:
            return EmptyMessage("detectors", "Nothing found", "Lower the strictness to see weaker matches.")
        text = "Lower the strictness, or add samples that show it from other sides."
        return EmptyMessage(
            "detectors", "Nothing found", text, "Add samples…", self._commands.add_samples.run
        )

    def _make_finds(self) -> FindGallery:
        gallery = FindGallery(self.workspace, "Finds")

        def unconfirmed() -> bool:
            return any(find.status != "confirmed" for find in gallery.grid.targets)

        gallery.add_commands(
            Command("Yes", lambda: self._answer(True), "check", ("Y",), unconfirmed, prominent=True),
            Command("No", lambda: self._answer(False), "close", ("N", "Del"), prominent=True),
        )
        return gallery

    def _make_samples(self) -> FindGallery:
        gallery = FindGallery(self.workspace, "Samples")

        def remove() -> None:
            samples = gallery.grid.targets
            message = f"Removed {count(len(samples), 'sample')}"
            self.workspace.edit(lambda: self.library.detectors.remove_samples(samples), message)

        gallery.add_commands(Command("Remove", remove, "trash", ("Del",), prominent=True))
        return gallery

    def _answer(self, yes: bool) -> None:
        """The finds leave the grid at once, so that the next key press answers the next find."""
        grid = self.galleries["finds"].grid
        finds = grid.targets
        self._has_answered = True
        grid.go_to(grid.indexes_of_targets()[0])
        answer_finds(self.workspace, finds, yes)

    def _switch(self, view: str) -> None:
        self._stack.setCurrentWidget(self.galleries[view])
        self.setFocusProxy(self.galleries[view])
        self.setFocus()
        self.refresh()

    def _show_more(self) -> None:
        menu_of(self._commands.all, self).popup(on_screen(self.more).bottomLeft())


class DetectorPanel(QWidget):
    def __init__(self, workspace: Workspace, detector_id: int, retrain: Command) -> None:
        super().__init__()
        self._workspace, self._id = workspace, detector_id
        self._strictness: float | None = None  # as last read
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(*(round(100 * each) for each in STRICTNESS))
        self.slider.setSingleStep(5)
        self.slider.setTracking(False)  # a whole drag is one edit
        self.slider.setAccessibleName("Strictness")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self._set_strictness)
        self._threshold = label(variant="muted")
        self.slider.sliderMoved.connect(self._show_threshold)
        self._verdict, self._summary = label("Only suggests", "caution"), label(variant="muted", wrap=True)
        self._reliability = QProgressBar(textVisible=False)
        self._reliability.setAccessibleName("Reliability")
        self.drawing = ZoomView()
        self.drawing.setEnabled(False)
        self.drawing.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        enlarge = LayoutButton("Enlarge", row(self.drawing), self._enlarge)
        enlarge.setToolTip("Enlarge")
        self._learnt = frame(column(label("What it learnt", "strong"), enlarge, margins=(0, 14, 0, 0)))
        self._unsearched = label(variant="caution", wrap=True)
        self._search = button(
            "Search them", lambda: workspace.start_follow_up(workspace.library.detectors.search)
        )
        self._unfinished = frame(column(self._unsearched, self._search, margins=(0, 0, 0, 14)))
        self._heading = label("Reliability", "strong")
        self._retrain = button(retrain.text, retrain.run, icon_name=retrain.icon)
        contents = column(
            self._unfinished,
            row(label("Strictness", "strong"), STRETCH, self._threshold),
            self.slider,
            row(label("More finds", "small"), STRETCH, label("Fewer mistakes", "small")),
            16,
            row(self._heading, STRETCH, self._verdict),
            2,
            self._reliability,
            2,
            self._summary,
            self._learnt,
            8,
            self._retrain,
            STRETCH,
            8,
            label(_KEYS, "small"),
            spacing=6,
            margins=(_PADDING, 24, _PADDING, _PADDING),
        )
        self.setLayout(row(side_panel(contents, _WIDTH)))
        self.setFixedWidth(_WIDTH)
        self._unfinished.hide()
        self._learnt.hide()
        self._verdict.hide()

    def present(self, card: DetectorCard, drawing: QImage) -> None:
        if card.strictness != self._strictness and not self.slider.isSliderDown():
            self._strictness = card.strictness
            self.slider.blockSignals(True)
            self.slider.setValue(round(100 * card.strictness))
            self.slider.blockSignals(False)
            self._show_threshold(self.slider.value())
        self._reliability.setValue(round(100 * (card.reliability or 0)))
        self._reliability.setVisible(card.reliability is not None and card.samples > 1)
        self._verdict.setVisible(card.reliability is not None and not card.reliable)
        self._heading.setText("Description" if card.description else "Reliability")
        self._summary.setText(card.summary)
        self._retrain.setVisible(not card.description)
        self._search.setVisible(not card.description)  # it searches the photos once they are indexed
        self._learnt.setVisible(not drawing.isNull())
        if not drawing.isNull() and drawing != self.drawing.image:
            self.drawing.set_image(drawing)
            self.drawing.setFixedHeight(
                min((_WIDTH - 2 * _PADDING) * drawing.height() // drawing.width(), 252)
            )
        self._unsearched.setText(f"{self._workspace.counted_anywhere(card.unsearched)} not searched yet")
        self._unfinished.setVisible(bool(card.unsearched) and not self._workspace.indexing)

    def _enlarge(self) -> None:
        view = ZoomView()
        view.set_image(self.drawing.image)
        view.setFixedSize(view.image.size().scaled(_ENLARGED, Qt.AspectRatioMode.KeepAspectRatio))
        inform(self, "What it learnt", _LEGEND, view)

    def _show_threshold(self, percent: int) -> None:
        self._threshold.setText(f"{percent}%")

    def _set_strictness(self, percent: int) -> None:
        detectors, detector = self._workspace.library.detectors, self._id
        self._show_threshold(percent)
        self._workspace.edit(
            lambda: detectors.set_strictness(detector, percent / 100),
            f"Set the strictness to {percent}%",
        )
