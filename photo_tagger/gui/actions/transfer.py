"""Getting tags out of the library and back in: exports, backups and restoring."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QRadioButton,
    QWidget,
)

from photo_tagger.gui import desktop
from photo_tagger.gui.widgets.controls import ComboBox, TwoColumnTable, column, frame, label
from photo_tagger.gui.widgets.dialogs import Dialog, confirm, inform
from photo_tagger.gui.widgets.wording import day, isolated
from photo_tagger.gui.workspace import Notice, Workspace
from photo_tagger.plurals import count
from photo_tagger.records.exchange import ExportChoices, ExportForm, TagCounts
from photo_tagger.records.jobs import Progress

_XMP_FORMS: dict[ExportForm, tuple[str, str]] = {
    "sidecars": ("XMP sidecars", "A small file beside each photo, which other photo programs read."),
    "embedded": ("XMP in the photos", "Changes your photo files, though never their pixels."),
}
_TABLE_FORMS: dict[ExportForm, tuple[str, str]] = {
    "csv": ("CSV table", "One file with every tag, for a spreadsheet."),
    "json": ("JSON", "One file with every photo, box and find, for a script."),
}


def offer_export(workspace: Workspace, parent: QWidget, photos: Sequence[int] | None = None) -> None:
    """Export the tags of the given photos, or of the whole library if `photos` is None."""
    window, library = parent.window(), workspace.library

    def ask(found: tuple[ExportChoices, TagCounts, int]) -> None:
        dialog = ExportDialog(workspace, window, photos, *found)
        dialog.accepted.connect(lambda: export(dialog.choices))
        dialog.open()

    def export(choices: ExportChoices) -> None:
        workspace.background.run(workspace, lambda: library.exports.remember(choices), pool="edits")
        write_xmp = partial(_export_xmp, workspace, window, photos, choices)
        if choices.form == "sidecars":
            write_xmp()
        elif choices.form == "embedded":
            text = "Undo cannot take this back. A photo that cannot hold tags gets a sidecar."
            confirm(window, "Write into the photo files?", text, "Write tags", write_xmp)
        else:
            _export_table(workspace, window, choices.form)

    def read() -> tuple[ExportChoices, TagCounts, int]:
        exports = library.exports
        return exports.choices(), exports.counts(photos), len(exports.out_of_date()) if photos is None else 0

    workspace.background.run(window, read, ask, topic="export", pool="edits")  # after any edits under way


class ExportDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        window: QWidget,
        photos: Sequence[int] | None,
        last: ExportChoices,
        counts: TagCounts,
        stale: int,
    ) -> None:
        forms = _XMP_FORMS | (_TABLE_FORMS if photos is None else {})
        buttons = {form: QRadioButton(title) for form, (title, _) in forms.items()}
        rows = (explained(buttons[form], detail) for form, (_, detail) in forms.items())
        automatic = QCheckBox("Include automatic tags")
        title = "Export tags" if photos is None else f"Export the tags of {workspace.counted(photos)}"
        text = f"{count(counts.confirmed, 'confirmed tag')} and {count(counts.automatic, 'automatic tag')}."
        if stale:
            text += f" {out_of_date_text(workspace, stale)}"
        card = frame(column(*rows, spacing=12, margins=14), "picked")
        option = explained(automatic, "Without this, XMP gains only the tags that you confirmed.")
        super().__init__(window, title, text, "Export", 2, card, 2, option, width=460)
        self._buttons, self._automatic, self._last = buttons, automatic, last
        group = QButtonGroup(self)
        for each in buttons.values():
            group.addButton(each)
        group.buttonToggled.connect(lambda: automatic.setEnabled(self.choices.form in _XMP_FORMS))
        buttons.get(last.form, buttons["sidecars"]).setChecked(True)
        automatic.setChecked(last.automatic)

    @property
    def choices(self) -> ExportChoices:
        form = next(form for form, each in self._buttons.items() if each.isChecked())
        return self._last._replace(form=form, automatic=self._automatic.isChecked())


def out_of_date_text(workspace: Workspace, photos: int) -> str:
    verb = "is" if photos == 1 else "are"
    return f"{workspace.counted_anywhere(photos)} {verb} out of date in other programs."


def explained(choice: QAbstractButton, detail: str, *more: QWidget) -> QBoxLayout:
    choice.setAccessibleName(choice.text())
    return column(choice, column(label(detail, "small"), *more, spacing=2, margins=(26, 0, 0, 0)), spacing=2)


def update_sidecars(workspace: Workspace, parent: QWidget) -> None:
    """Write only the sidecars that are out of date."""

    def read() -> tuple[list[int], ExportChoices]:
        exports = workspace.library.exports
        return exports.out_of_date(), exports.choices()._replace(form="sidecars")

    def write(found: tuple[list[int], ExportChoices]) -> None:
        if found[0]:
            _export_xmp(workspace, parent.window(), *found)

    workspace.background.run(parent, read, write, pool="edits")


def keep_sidecars_current(workspace: Workspace, parent: QWidget, wanted: bool) -> None:
    def remember() -> None:
        exports = workspace.library.exports
        exports.remember(exports.choices()._replace(keep_current=wanted))

    workspace.write(remember, lambda _: update_sidecars(workspace, parent) if wanted else None)


def _export_table(workspace: Workspace, window: QWidget, form: Literal["csv", "json"]) -> None:
    if path := desktop.choose_save_path(window, "Export tags to", f"Photo tags.{form}"):
        _save_file(workspace, path, lambda path: workspace.library.exports.save(path, form))


def _export_xmp(
    workspace: Workspace, window: QWidget, photos: Sequence[int] | None, choices: ExportChoices
) -> None:
    failures: list[Path] = []
    notices: list[str] = []  # one for each failure, and then the summary

    def steps() -> Iterator[Progress]:
        for step in workspace.library.exports.xmp(
            automatic=choices.automatic, embed=choices.form == "embedded", photo_ids=photos, failures=failures
        ):
            notices.extend(filter(None, [step.notice]))
            yield step._replace(notice="")

    def list_failures() -> None:
        table = TwoColumnTable("Files that could not be written", 320)
        table.set_rows(
            [
                (str(path), reason.removeprefix(f"{path}: "))
                for path, reason in zip(failures, notices, strict=False)
            ]
        )
        table.setFixedSize(680, 240)
        inform(
            window,
            f"{count(len(failures), 'file')} could not be written",
            "Their tags are safe in the library.",
            table,
        )

    def report() -> None:
        workspace.notice_posted.emit(
            Notice("exporting", notices[-1] if failures else "", "See which", list_failures)
        )
        if not failures:
            workspace.show_message(notices[-1].rstrip("."))

    workspace.start(steps).finished.connect(report)


def back_up(workspace: Workspace, window: QWidget) -> None:
    if path := desktop.choose_save_path(window, "Back up to", f"Photo Tagger backup {date.today()}.zip"):
        _save_file(workspace, path, lambda path: workspace.library.backups.save(path))


def offer_to_restore(workspace: Workspace, window: QWidget) -> None:
    def read() -> dict[Path, datetime]:
        return {
            path: datetime.fromtimestamp(path.stat().st_mtime) for path in workspace.library.backups.all()
        }

    def ask(rolling: dict[Path, datetime]) -> None:
        choices = ComboBox("Backup")
        choices.addItem("A backup file…", "")
        for path, made in rolling.items():
            choices.addItem(f"Automatic backup of {day(made)}, {made:%H:%M}", str(path))
        text = "Its names, tags and detectors join those here. You can undo it."
        dialog = Dialog(window, "Restore from a backup", text, "Restore", choices, width=440)
        dialog.accepted.connect(
            lambda: _restore(workspace, choices.currentData() or desktop.choose_backup(window))
        )
        dialog.open()

    workspace.background.run(window, read, ask)


def _restore(workspace: Workspace, path: str | Path | None) -> None:
    if path:
        workspace.edit(
            lambda: workspace.library.backups.restore(Path(path)),
            lambda outcome: f"Restored {count(outcome.changed, 'decision')}",
            lambda _: workspace.scan(),  # the backup may have added folders
        )


def _save_file(workspace: Workspace, path: Path, write: Callable[[Path], object]) -> None:
    def fail(reason: str) -> None:
        workspace.show_message("")
        workspace.show_failure(reason)

    name = isolated(path.name)
    workspace.show_message(f"Saving {name}…")
    workspace.background.run(
        workspace,
        lambda: write(path),
        lambda _: workspace.show_message(f"Saved {name}"),
        pool="jobs",
        failed=fail,
    )
