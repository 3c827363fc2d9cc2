"""The photo folders, what is in them, and what could not be read."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget, QWidget

from photo_tagger.gui import desktop
from photo_tagger.gui.actions.scanning import (
    ask_for_folder,
    ask_to_download,
    count_placeholders,
    placeholders_text,
)
from photo_tagger.gui.pages.page import Page, header
from photo_tagger.gui.widgets.commands import Command, CommandAction, menu_of
from photo_tagger.gui.widgets.controls import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    IconLabel,
    SegmentedControl,
    TwoColumnTable,
    button,
    column,
    frame,
    icon_button,
    label,
    refill,
    row,
    scrolled,
)
from photo_tagger.gui.widgets.dialogs import confirm
from photo_tagger.gui.widgets.folder_tree import FolderTree
from photo_tagger.gui.widgets.gallery import EmptyMessage, EmptyState
from photo_tagger.gui.widgets.wording import isolated
from photo_tagger.gui.workspace import Workspace
from photo_tagger.plurals import count, count_media
from photo_tagger.query import AnyOf, InFolder, write
from photo_tagger.records.photos import Folder, FolderBranch, Problem

_CARD_HEIGHT, _MOST_CARDS = 76, 2.6  # more than that scroll


class _FoldersData(NamedTuple):
    folders: list[Folder]
    tree: list[FolderBranch]
    skipped: list[Problem]
    problem_rows: list[tuple[str, str]]


class FoldersPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._data = _FoldersData([], [], [], [])
        self.views = SegmentedControl({"folders": "Folders", "problems": "Problems"})
        self.views.chosen.connect(self._show_view)
        self._cards = column()
        self._card_area = scrolled(column(self._cards, STRETCH, spacing=0))
        self.tree = FolderTree()
        self.tree.activated.connect(self._browse)
        self._commands = [
            Command("Show photos", self._browse, "photos", when=self._with_photos),
            Command("Exclude…", self._exclude, "hide", ("Del", "Backspace"), self._excludable),
            Command("Include again", self._include, "show", when=self._excluded),
        ]
        self._buttons = {
            each: button(each.text, CommandAction(each, self.tree).trigger, "quiet", each.icon)
            for each in self._commands
        }
        self.tree.itemSelectionChanged.connect(self._show_buttons)
        self.tree.customContextMenuRequested.connect(
            lambda point: menu_of(self._commands, self).popup(self.tree.viewport().mapToGlobal(point))
        )
        heading = row(label("Browse by folder", "strong"), STRETCH, *self._buttons.values(), spacing=0)
        heading.addStrut(34)
        self.problems = TwoColumnTable("Files that were not read", 460)
        self.problems.activated.connect(lambda index: desktop.reveal(self._data.skipped[index.row()].path))
        self._summary, self.empty = ElidedLabel(variant="muted"), EmptyState()
        self._retry_button = button("Try again", self._retry, icon_name="refresh")
        self._download_button = button("Download…", self._download, icon_name="download")
        margins = (MARGIN, 6, MARGIN, 12)
        self._views = {
            "folders": frame(column(self._card_area, heading, self.tree, spacing=2, margins=margins)),
            "problems": frame(
                column(
                    row(self._summary, STRETCH, self._download_button, self._retry_button),
                    self.problems,
                    margins=margins,
                )
            ),
        }
        self._stack = QStackedWidget()
        for view in (*self._views.values(), self.empty):
            self._stack.addWidget(view)
        rescan = button("Look for changes", workspace.scan, icon_name="refresh")
        add = button("Add a folder…", self._add, "primary", "plus")
        self.setLayout(
            column(
                header(label("Folders", "title"), 14, self.views, STRETCH, rescan, add),
                self._stack,
                spacing=0,
            )
        )

    def reader(self) -> Callable[[], _FoldersData]:
        library = self.library

        def read() -> _FoldersData:
            folders, skipped = library.folders.all(), library.folders.problems()
            skipped.sort(key=_is_expected)
            return _FoldersData(
                folders,
                library.folders.tree(),
                skipped,
                [(_breadcrumbs(problem.path, folders), problem.reason) for problem in skipped],
            )

        return read

    def present(self, data: _FoldersData) -> None:
        if (data.folders, data.tree) != (self._data.folders, self._data.tree):
            listed = {top.path: count_media(top.photos, top.videos) for top in data.tree}
            refill(self._cards, [self._card(each, listed.get(each.path, "")) for each in data.folders])
            self._card_area.setFixedHeight(round(_CARD_HEIGHT * min(len(data.folders), _MOST_CARDS)))
        self._data = data
        self.tree.show_branches(data.tree)
        self._show_buttons()
        self.problems.set_rows(data.problem_rows)
        problems = sum(not _is_expected(each) for each in data.skipped)
        self.views.buttons["problems"].setText(f"Problems · {problems:,}" if problems else "Problems")
        self._summary.setText(_summary(data.skipped))
        self._retry_button.setVisible(bool(problems))
        self._download_button.setVisible(bool(count_placeholders(data.skipped)))
        self._show_view(self.views.choice)

    def _show_view(self, view: str) -> None:
        if view == "problems":
            filled = bool(self._data.skipped)
            text = "The scan is still under way." if self.workspace.scanning else "Every photo could be read."
            title = "No problems so far" if self.workspace.scanning else "No problems"
            self.empty.set_message(EmptyMessage("review", title, text))
        else:
            filled, text = (
                bool(self._data.tree),
                "Drop a folder of photos on this window, or choose one.",
            )
            self.empty.set_message(EmptyMessage("folder", "No folders yet", text, "Add a folder…", self._add))
        self._stack.setCurrentWidget(self._views[view] if filled else self.empty)

    def _card(self, folder: Folder, contents: str) -> QWidget:
        words = column(
            STRETCH,
            ElidedLabel(folder.path.name or str(folder.path), "strong"),
            ElidedLabel(str(folder.path), "small", path=True),
            STRETCH,
            spacing=2,
        )
        glyph = (
            IconLabel("folder", 40, "accent", "tint")
            if folder.online
            else IconLabel("warning", 40, "caution", "caution_tint")
        )
        layout = row(glyph, words, spacing=14, margins=(14, 0, 12, 0))
        layout.setStretchFactor(words, 1)
        if not folder.online:
            layout.addWidget(label("Offline. Its photos and names are kept.", "caution"))
        elif folder.missing:
            layout.addWidget(button(f"{count(folder.missing, 'file')} missing…", self._purge, "link"))
        layout.addWidget(label(contents, "muted"))
        layout.addWidget(
            icon_button("trash", "Remove from the library", lambda: self._remove(folder, contents))
        )
        card = frame(layout, "card")
        card.setFixedHeight(_CARD_HEIGHT - 8)
        return card

    def _add(self) -> None:
        ask_for_folder(self.workspace, self)

    def _with_photos(self) -> list[FolderBranch]:
        return [each for each in self.tree.selected if not each.excluded]

    def _excludable(self) -> list[FolderBranch]:
        return [each for each in self._with_photos() if each not in self._data.tree]

    def _excluded(self) -> list[FolderBranch]:
        return [each for each in self.tree.selected if each.excluded]

    def _show_buttons(self) -> None:
        for command, each in self._buttons.items():
            each.setVisible(bool(command.when()))

    def _browse(self) -> None:
        if terms := tuple(InFolder(str(each.path)) for each in self._with_photos()):
            self.workspace.search_requested.emit(write(AnyOf(terms) if terms[1:] else terms[0]))

    def _exclude(self) -> None:
        paths = [each.path for each in self._excludable()]
        text = (
            "The photos there will leave the library, but stay on your disk. "
            "Their names and marks come back if you include them again."
        )

        def exclude() -> None:
            self.workspace.edit(lambda: self.library.exclusions.exclude(*paths), f"Excluded {_named(paths)}")

        confirm(self, f"Exclude {_named(paths)}?", text, "Exclude", exclude)

    def _include(self) -> None:
        paths = [each.path for each in self._excluded()]
        self.workspace.edit(
            lambda: self.library.exclusions.include(*paths),
            f"Included {_named(paths)} again",
            lambda _: self.workspace.scan(),
        )

    def _download(self) -> None:
        ask_to_download(self.workspace, self, count_placeholders(self._data.skipped))

    def _retry(self) -> None:
        self.workspace.write(self.library.folders.retry_problems, lambda _: self.workspace.scan())

    def _remove(self, folder: Folder, contents: str) -> None:
        text = (
            f"Its {contents or 'photos'} will leave the library, but stay on your disk. "
            "The names come back if you add it again."
        )
        title = f"Remove {isolated(folder.path.name)}?"
        confirm(self, title, text, "Remove", lambda: self.workspace.remove_folder(folder.path))

    def _purge(self) -> None:
        missing = count(sum(folder.missing for folder in self._data.folders), "missing file")
        text = "Their previews and crops will leave the library. The names come back if the files do."
        confirm(
            self,
            f"Clear away {missing}?",
            text,
            "Clear away",
            lambda: self.workspace.write(self.library.folders.purge_missing),
        )


def _named(folders: list[Path]) -> str:
    return count(len(folders), "folder") if folders[1:] else isolated(folders[0].name)


def _is_expected(skipped: Problem) -> bool:
    """True for the files that scans leave out on purpose."""
    return skipped.kind in ("video", "placeholder")


def _summary(skipped: list[Problem]) -> str:
    kinds = Counter(each.kind for each in skipped)
    sentences = {
        "unreadable": f"{count(kinds['unreadable'], 'file')} could not be read.",
        "folder": f"{count(kinds['folder'], 'folder')} could not be listed.",
        "placeholder": f"{placeholders_text(kinds['placeholder'])}.",
        "video": f"{count(kinds['video'], 'video')} skipped.",
    }
    return " ".join(sentence for kind, sentence in sentences.items() if kind in kinds)


def _breadcrumbs(path: Path, folders: list[Folder]) -> str:
    """The path's parts, starting at the added folder that contains it."""
    root = next((folder.path for folder in folders if path.is_relative_to(folder.path)), None)
    return "  ›  ".join(path.relative_to(root.parent).parts) if root else str(path)
