"""Copying photos to a folder or a ZIP file, to give to someone."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from photo_tagger.gui import desktop
from photo_tagger.gui.actions.transfer import explained
from photo_tagger.gui.widgets.controls import STRETCH, ComboBox, SegmentedControl, column, frame, label, row
from photo_tagger.gui.widgets.dialogs import Dialog
from photo_tagger.gui.workspace import Workspace
from photo_tagger.records.exchange import CopyChoices

_SIZES = {"Small": 1280, "Medium": 2048, "Large": 3840}  # the longer side, in pixels
_USUAL_SIZE = _SIZES["Medium"]


def offer_copies(workspace: Workspace, parent: QWidget, photos: Sequence[int]) -> None:
    """If any photo cannot be copied, the job fails with a message that says how many were."""
    window, giving, photos = parent.window(), workspace.library.giving, list(photos)
    title = f"Copy {workspace.counted(photos)}"

    def ask(located: int) -> None:
        size = workspace.preferences.value("copy_size", _USUAL_SIZE, int)
        dialog = CopyDialog(window, title, len(photos), located, size)
        dialog.accepted.connect(lambda: copy(dialog.choices, dialog.target.choice == "zip"))
        dialog.open()

    def copy(choices: CopyChoices, as_zip: bool) -> None:
        if choices.size:
            workspace.preferences.setValue("copy_size", choices.size)
        if as_zip:
            to = desktop.choose_save_path(window, f"{title} to", "Photos.zip")
            to = to.with_name(f"{to.name}.zip") if to and to.suffix.lower() != ".zip" else to
        else:
            to = desktop.choose_folder(window, f"{title} to")
        if to:
            workspace.show_failure("")
            job = workspace.start(lambda: giving.copy(photos, to, choices))
            job.finished.connect(lambda: workspace.show_message(job.last_step.detail))

    workspace.background.run(window, lambda: giving.count_located(photos), ask, topic="copy", pool="edits")


class CopyDialog(Dialog):
    """It always opens on resized copies without a position, so that one is never given away by habit."""

    def __init__(self, window: QWidget, title: str, photos: int, located: int, size: object) -> None:
        resized, originals = QRadioButton("Resized copies"), QRadioButton("Originals")
        sizes = ComboBox("Size")
        for name, pixels in _SIZES.items():
            sizes.addItem(f"{name} · {pixels} pixels", pixels)
        sizes.setCurrentIndex(max(sizes.findData(size), 0))
        keep = QCheckBox("Keep the GPS position")
        keep.setAccessibleName(keep.text())
        warning = label(_holding_positions(photos, located), "caution" if located else "small")
        card = column(
            explained(resized, "Upright, with the names that you confirmed and the caption."),
            row(sizes, 8, keep, STRETCH, margins=(26, 0, 0, 6)),
            explained(originals, "The files exactly as they are, with their sidecars.", warning),
            margins=14,
        )
        target = SegmentedControl({"folder": "A folder", "zip": "A ZIP file"})
        target.set_choice("folder")
        where = row(label("Copy to"), STRETCH, target)
        text = "Your own files stay as they are."
        super().__init__(window, title, text, "Copy…", 2, frame(card, "picked"), 2, where, width=460)
        self.target, self._resized, self._sizes, self._keep = target, resized, sizes, keep
        for option in (sizes, keep):
            resized.toggled.connect(option.setEnabled)
        resized.setChecked(True)
        keep.setVisible(bool(located))

    @property
    def choices(self) -> CopyChoices:
        if self._resized.isChecked():
            return CopyChoices(self._sizes.currentData(), self._keep.isChecked())
        return CopyChoices()


def _holding_positions(photos: int, located: int) -> str:
    if photos == 1:
        return "It holds a GPS position." if located else "It holds no GPS position."
    some = f"{located:,}" if located else "None"
    return f"{some} of them {'hold' if located > 1 else 'holds'} a GPS position."
