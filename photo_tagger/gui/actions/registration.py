"""The dialog that turns a few pictures and a name into a person, a pet or a detector."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, QSize, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLineEdit,
    QStackedWidget,
    QWidget,
)

from photo_tagger.gui.actions.sample_editor import SampleEditor
from photo_tagger.gui.actions.samples import ONLY_A_LINK, DraftSamples, Source, has_picture, sources_in
from photo_tagger.gui.desktop import choose_pictures
from photo_tagger.gui.widgets.commands import Command, CommandAction
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    ComboBox,
    ElidedLabel,
    SegmentedControl,
    button,
    column,
    frame,
    label,
    progress_bar,
    row,
)
from photo_tagger.gui.widgets.gallery import EmptyMessage, EmptyState
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.gui.workspace import Workspace
from photo_tagger.library.detectors.detectors import METHODS
from photo_tagger.names import LONGEST_NAME, tidy
from photo_tagger.plurals import count
from photo_tagger.records.detectors import SampleKind
from photo_tagger.records.jobs import Outcome

KINDS: dict[SampleKind, str] = {
    "person": "a person",
    "pet": "a pet",
    "breed": "a breed",
    "object": "an object",
}
_PURPOSES = {
    None: "Three to ten pictures of a person, a pet, a breed or any object.",
    "person": "Finds this one person. Each box goes round the face.",
    "pet": "Finds this one animal among its look-alikes. Each box goes round the whole animal.",
    "breed": "Finds any dog or cat that looks like these. Each box goes round the head.",
    "object": "Finds anything of this kind. Each box goes round the whole thing.",
}
_DETECTORS = ("breed", "object")
_SIZE = QSize(940, 600)


def register(
    workspace: Workspace,
    parent: QWidget,
    sources: Sequence[Source] = (),
    kind: SampleKind | None = None,
    name: str = "",
) -> None:
    """Open the dialog. With a name, samples are added to it. If no kind is given, it is guessed."""
    dialog = RegistrationDialog(workspace, parent, kind, name)
    if sources:
        dialog.add(sources)
    dialog.open()


class RegistrationDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, kind: SampleKind | None, name: str) -> None:
        super().__init__(parent.window())
        self._workspace, self._adding_to = workspace, name
        self._known: SampleKind | None = None  # the kind that already has the typed name
        self._error, self._saving = "", False
        self._folders: list[Path] = []  # of the last drop
        self.samples = DraftSamples(workspace, kind, self)
        self.editor, self._empty = SampleEditor(workspace, self.samples), EmptyState()
        self._stack = QStackedWidget()
        self._stack.addWidget(frame(column(frame(row(self._empty), "drop"), margins=(MARGIN, 6, MARGIN, 0))))
        self._stack.addWidget(self.editor)
        self._title, self._purpose = ElidedLabel(variant="heading"), ElidedLabel(variant="muted")
        self._more = button("Add pictures…", self._choose, "quiet", "plus")
        self.name = QLineEdit(name, placeholderText="Name", maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Name")
        self.name.installEventFilter(self)
        self.name.textChanged.connect(self._look_up_name)
        self.kinds = SegmentedControl({each: each.capitalize() for each in ("", *KINDS)})
        self.kinds.buttons[""].hide()  # checked until the kind is guessed or chosen
        self.kinds.chosen.connect(self.samples.set_kind)
        self.method = MethodBox()
        self._advanced = button("Advanced", self._present, "link")
        self._advanced.setCheckable(True)
        self._method_row = frame(row(label("Method", "muted"), self.method))
        self._bar = progress_bar(64)
        self._status, self._caution = ElidedLabel(variant="small"), ElidedLabel(variant="caution")
        self.accept_button = button("Add samples" if name else "Register", self._register, "primary")
        self.accept_button.setDefault(True)
        self._build_layout()
        self.resize(_SIZE.boundedTo(parent.window().size()))
        self.setWindowTitle("Photo Tagger")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("variant", "page")
        self.setAcceptDrops(True)
        CommandAction(Command("Paste", self._paste, keys=(QKeySequence.StandardKey.Paste,)), self)
        self.samples.changed.connect(self._clear_error)
        self.finished.connect(self.samples.close)
        self._present()

    def add(self, sources: Sequence[Source]) -> None:
        paths = (source for source in sources if isinstance(source, Path))
        self._folders = list(dict.fromkeys(path if path.is_dir() else path.parent for path in paths))
        self.samples.add(sources)

    def reject(self) -> None:
        if not self._saving:
            super().reject()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(event.mimeData().hasUrls() or has_picture(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would make the source delete its files
        event.accept()
        self._take(event.mimeData())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Stop the name field from swallowing the paste shortcut when the clipboard holds a picture."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            data = QApplication.clipboard().mimeData()
            return event.matches(QKeySequence.StandardKey.Paste) and (data.hasUrls() or has_picture(data))
        return super().eventFilter(watched, event)

    def _build_layout(self) -> None:
        words = column(self._title, self._purpose, spacing=3)
        top = row(words, self._more, margins=(MARGIN, 20, MARGIN - 9, 8))
        top.setStretchFactor(words, 1)
        self.name.setFixedWidth(self.editor.grid.width() - 2 * MARGIN)
        naming = (self.name, MARGIN - 8, self.kinds)
        form = row(*naming, STRETCH, self._method_row, self._advanced, margins=(MARGIN, 16, MARGIN, 0))
        if self._adding_to:
            self.name.hide()
            self.kinds.hide()
            form.setContentsMargins(0, 0, 0, 0)
        buttons = (button("Cancel", self.reject), self.accept_button)
        foot = row(
            self._bar, self._status, self._caution, STRETCH, *buttons, margins=(MARGIN, 16, MARGIN, 20)
        )
        layout = column(top, self._stack, form, foot, spacing=0)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        (self if self._adding_to else self.name).setFocus()

    def _choose(self) -> None:
        if chosen := choose_pictures(self):
            self.add(chosen)

    def _paste(self) -> None:
        self._take(QApplication.clipboard().mimeData())

    def _take(self, data: QMimeData) -> None:
        if sources := sources_in(data):
            self.add(sources)
        else:
            self._show_error(ONLY_A_LINK if data.hasUrls() else "There is no picture to paste.")

    def _look_up_name(self, name: str) -> None:
        def keep(kind: SampleKind | None) -> None:
            self._known = kind
            self._present()

        registration = self._workspace.library.registration
        self._workspace.background.run(self, lambda: registration.kind_of(name), keep, topic="name")
        self._known = None
        self._clear_error()

    def _show_error(self, error: str) -> None:
        self._error, self._saving = error, False
        self._present()

    def _clear_error(self) -> None:
        self._error = ""
        self._present()

    def _present(self) -> None:
        samples, kind = self.samples, self.samples.kind
        title = f"Register {KINDS[kind]}" if kind else "Register from samples"
        self._title.setText(f"Add samples to {isolated(self._adding_to)}" if self._adding_to else title)
        self.setAccessibleName(self._title.text())
        self._purpose.setText(_PURPOSES[kind])
        self._stack.setCurrentIndex(bool(samples.items))
        self._empty.set_message(self._empty_message())
        self._more.setVisible(bool(samples.items))
        self.kinds.set_choice(kind or "")
        has_method = kind in _DETECTORS and not self._adding_to
        self._advanced.setVisible(has_method and not self._advanced.isChecked())
        self._method_row.setVisible(has_method and self._advanced.isChecked())
        self._bar.setVisible(samples.busy)
        self._status.setText(self._progress())
        self._caution.setText(self._warning())
        self._status.setVisible(bool(self._status.text()))
        ready = bool(samples.usable) and not (samples.busy or self._saving)
        self.accept_button.setEnabled(ready and bool(tidy(self.name.text())))

    def _empty_message(self) -> EmptyMessage:
        if self.samples.reading:
            return EmptyMessage("detectors", "One moment", "Reading the pictures…")
        if not (failure := self.samples.failure):
            text = "Drop or paste them here.\nDifferent views on different days teach the most."
            return EmptyMessage("detectors", "Add a few pictures", text, "Choose pictures…", self._choose)
        way_out = (
            ("Add the folder to the library instead", self._add_folders)
            if len(self._folders) == 1
            else ("Choose pictures…", self._choose)
        )
        return EmptyMessage("warning", "These cannot be samples", failure, *way_out)

    def _add_folders(self) -> None:
        self._workspace.add_folders(self._folders)
        self._workspace.destination_requested.emit("photos")
        self.reject()

    def _progress(self) -> str:
        samples = self.samples
        if samples.busy:
            return f"Reading picture {len(samples.items) + 1:,}" if samples.reading else "Proposing boxes"
        joining = (
            f" to add to {isolated(tidy(self.name.text()))}"
            if samples.kind and self._known == samples.kind
            else ""
        )
        return count(len(samples.usable), "sample") + joining if samples.items else ""

    def _warning(self) -> str:
        samples = self.samples
        if error := self._error or (samples.items and samples.failure):
            return error
        if self._known and samples.kind not in (None, self._known):
            return f"That is already the name of {KINDS[self._known]}."
        unboxed = sum(not each.draft.box for each in samples.items)
        doubtful = sum(bool(draft.flaw) for draft in samples.usable)
        parts = {"to look at": doubtful, "left out": unboxed}
        return "" if samples.busy else " · ".join(f"{n:,} {what}" for what, n in parts.items() if n)

    def _register(self) -> None:
        workspace, name, drafts = self._workspace, tidy(self.name.text()), self.samples.usable
        kind = self.samples.kind or "object"
        method = self.method.method if kind in _DETECTORS else None
        samples = count(len(drafts), "sample")
        known = self._adding_to or self._known
        message = (
            f"Added {samples} to {isolated(name)}" if known else f"Registered {isolated(name)} from {samples}"
        )

        def show(outcome: Outcome) -> None:
            if not self._adding_to:
                workspace.destination_requested.emit(
                    {"person": "people", "pet": "pets"}.get(kind, "detectors")
                )
                (workspace.detector_requested if kind in _DETECTORS else workspace.card_requested).emit(
                    outcome.card
                )

        def announce(outcome: Outcome) -> None:
            self.accept()
            workspace.edit(lambda: outcome, message, show)

        # This bypasses `workspace.edit` so that an error shows in the dialog, where it can be corrected.
        self._saving = True
        self._present()
        workspace.background.run(
            self,
            lambda: workspace.library.registration.register(name, kind, drafts, method),
            announce,
            pool="edits",
            failed=self._show_error,
        )


class MethodBox(ComboBox):
    def __init__(self, method: str | None = None) -> None:
        super().__init__("Method")
        self.setMinimumWidth(200)
        self.addItem("Whichever does best", None)
        for name, title in METHODS.items():
            self.addItem(title[0].upper() + title[1:], name)
        self.setCurrentIndex(max(self.findData(method), 0))

    @property
    def method(self) -> str | None:
        return self.currentData()
