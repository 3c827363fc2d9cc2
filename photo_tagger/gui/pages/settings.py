"""Settings: the look, the analysis, the models and where the library is."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QFrame, QWidget

from photo_tagger.gui import desktop
from photo_tagger.gui.actions.content import offer_content_search
from photo_tagger.gui.actions.transfer import keep_sidecars_current, out_of_date_text, update_sidecars
from photo_tagger.gui.pages.page import Page, header
from photo_tagger.gui.widgets import theme
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    ComboBox,
    ElidedLabel,
    IconLabel,
    SegmentedControl,
    button,
    column,
    frame,
    label,
    refill,
    row,
    scrolled,
)
from photo_tagger.gui.workspace import Notice, Workspace
from photo_tagger.plurals import count
from photo_tagger.records.exchange import ExportChoices

if TYPE_CHECKING:
    from photo_tagger.library.models import ModelState


class _SettingsData(NamedTuple):
    engine: str
    cores: int
    outdated: int
    export: ExportChoices
    stale_sidecars: int
    content_is_on: bool
    models: list["ModelState"]


class SettingsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scheme = SegmentedControl(theme.SCHEMES)
        self.scheme.set_choice(theme.scheme())
        self.scheme.chosen.connect(self._choose_scheme)
        self.engine = SegmentedControl({"auto": "Best available", "builtin": "Built in"})
        self.engine.chosen.connect(self._choose_engine)
        self.cores = ComboBox("Cores to use")
        self.cores.setMinimumWidth(120)
        self.cores.addItems(["All", *(str(cores + 1) for cores in range(os.cpu_count() or 1))])
        self.cores.activated.connect(self._choose_cores)
        self.content_search = SegmentedControl({"off": "Off", "on": "On"})
        self.content_search.chosen.connect(self._choose_content_search)
        self._outdated = _setting(
            "Some photos were analysed by models that are missing now",
            "They can be analysed with those that are here. Every name stays.",
            button("Analyse again", self._reanalyse, "primary"),
        )
        self._outdated.hide()
        self._models: list[ModelState] = []
        self._content_is_on = False
        self._model_rows = column(spacing=0)
        self._report = label(variant="small", wrap=True)
        self._report.setContentsMargins(16, 0, 16, 12)
        self._report.hide()
        self._add_models = _setting(
            "Add the other models now",
            "From their makers, or from a folder that holds the files.",
            button("Import…", self._import),
            button("Download", self._fetch, "primary", "download"),
        )
        self._add_models.hide()
        self.sidecars = SegmentedControl({"asked": "When I export", "always": "After every change"})
        self.sidecars.chosen.connect(lambda when: keep_sidecars_current(workspace, self, when == "always"))
        self._stale_count = ElidedLabel()
        update = button("Update now", lambda: update_sidecars(workspace, self))
        self._update_sidecars = frame(row(self._stale_count, STRETCH, update, margins=(16, 8, 14, 8)))
        self._update_sidecars.hide()
        contents = column(
            *_group("Models", frame(self._model_rows), self._add_models, self._report),
            *_group(
                "Analysis",
                _setting("Engine", "The built-in one needs no download, but misses more.", self.engine),
                _setting(
                    "Search by what photos show",
                    "Describe a photo in words, and browse Things.",
                    self.content_search,
                ),
                _setting("Cores to use", "Fewer leave more of the computer for other work.", self.cores),
                self._outdated,
            ),
            *_group(
                "Other programs",
                _setting(
                    "Write XMP sidecars", "Small files beside the photos, with your tags.", self.sidecars
                ),
                self._update_sidecars,
            ),
            *_group(
                "Library",
                _setting("Location", str(self.library.folder), button("Use another…", self._switch_library)),
            ),
            *_group("Appearance", _setting("Colours", "", self.scheme)),
            STRETCH,
        )
        sheet = frame(contents)
        sheet.setMaximumWidth(760)
        body = row(sheet, STRETCH, margins=(MARGIN, 0, MARGIN, MARGIN))
        body.setStretchFactor(sheet, 100)
        self.setLayout(column(header(label("Settings", "title"), STRETCH), scrolled(body), spacing=0))

    def reader(self) -> Callable[[], _SettingsData]:
        def read() -> _SettingsData:
            engines = self.library.engines
            return _SettingsData(
                engines.choice(),
                engines.cores(),
                engines.count_from_missing_models(),
                self.library.exports.choices(),
                len(self.library.exports.out_of_date()),
                self.library.content.is_on(),
                engines.models.all(),
            )

        return read

    def present(self, data: _SettingsData) -> None:
        self.engine.set_choice(data.engine)
        self.sidecars.set_choice("always" if data.export.keep_current else "asked")
        self._stale_count.setText(out_of_date_text(self.workspace, data.stale_sidecars))
        self._update_sidecars.setVisible(bool(data.stale_sidecars))
        self.cores.setCurrentIndex(min(data.cores, self.cores.count() - 1))
        self._outdated.setVisible(bool(data.outdated) and not self.workspace.scanning)
        self.content_search.set_choice("on" if data.content_is_on else "off")
        self._content_is_on = data.content_is_on
        in_use = [
            state
            for state in data.models
            if (data.content_is_on if state.is_optional else state.status != "stand-in")
        ]
        if in_use != self._models:
            self._models = in_use
            refill(self._model_rows, [_model_row(state) for state in in_use])
        complete = all(state.ready for state in in_use)
        self._add_models.setVisible(not complete)
        self._report.setText(self.workspace.models_report)
        self._report.setVisible(bool(self.workspace.models_report) and not complete)
        if data.engine == "builtin" or not any(state.status == "missing" for state in in_use):
            self.workspace.notice_posted.emit(Notice("models", ""))

    def _choose_scheme(self, scheme: str) -> None:
        self.workspace.preferences.setValue("scheme", scheme)
        theme.use(scheme)

    def _choose_engine(self, choice: str) -> None:
        self.workspace.between_scans(lambda: self.library.engines.choose(choice), always_scan=True)

    def _choose_content_search(self, choice: str) -> None:
        if choice == "off":
            self.workspace.write(lambda: self.library.content.turn(False))
        elif not self._content_is_on:
            self.content_search.set_choice("off")  # until the offer is accepted
            offer_content_search(self.workspace, self)

    def _choose_cores(self, cores: int) -> None:
        self.workspace.between_scans(lambda: self.library.engines.use_cores(cores))

    def _reanalyse(self) -> None:
        self.workspace.between_scans(lambda: self.library.engines.reanalyse(), always_scan=True)

    def _fetch(self) -> None:
        self._add_models.setEnabled(False)
        self.workspace.models_report = ""
        job = self.workspace.start(lambda: self.library.engines.models.fetch())
        job.ended.connect(lambda: self._add_models.setEnabled(True))
        job.finished.connect(self.workspace.scan)
        self.workspace.content_indexing_requested.emit()  # which fetches SigLIP if it is wanted

    def _import(self) -> None:
        def report(imported: list) -> None:
            self.workspace.show_message(
                f"Imported {count(len(imported), 'model')}"
                if imported
                else "None of the missing models is in that folder"
            )
            self.workspace.scan()

        if folder := desktop.choose_folder(self, "Import models from"):
            self.workspace.show_message("Checking and preparing the models…")
            self.workspace.background.run(
                self, lambda: self.library.engines.models.import_from(folder), report, pool="jobs"
            )

    def _switch_library(self) -> None:
        if folder := desktop.choose_library(self):
            self.workspace.library_requested.emit(folder)


def _group(title: str, *rows: QWidget) -> tuple[int, QWidget, QWidget]:
    return 10, label(title, "strong"), frame(column(*rows, spacing=0, margins=(0, 4, 0, 4)), "card")


def _setting(title: str, detail: str, *controls: QWidget) -> QFrame:
    words = column(
        ElidedLabel(title), *([ElidedLabel(detail, "small", path=True)] if detail else []), spacing=2
    )
    layout = row(words, 12, *controls, margins=(16, 8, 14, 8))
    layout.setStretchFactor(words, 1)
    return frame(layout)


def _model_row(state: "ModelState") -> QFrame:
    model = state.model
    facts = f"{max(model.size / 1e6, 0.1):.1f} MB · {model.licence}"
    status: list[QWidget]
    if state.ready:
        status = [IconLabel("review", 18, "accent")]
    elif state.status in ("missing", "optional"):  # an optional one is listed only if it is wanted
        status = [label("Missing", "caution"), IconLabel("warning", 18, "caution")]
    else:
        facts, status = f"Fetched when needed · {facts}", [IconLabel("download", 18)]
    status[-1].setAccessibleName(state.status.capitalize())
    return _setting(model.title, f"For {model.purpose}", label(facts, "small"), *status)
