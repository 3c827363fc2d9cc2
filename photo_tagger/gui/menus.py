"""The menu bar, as data."""

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QGridLayout, QWidget

from photo_tagger.gui.commands import Command
from photo_tagger.gui.desktop import toggle_full_screen
from photo_tagger.gui.detectors.registration import register
from photo_tagger.gui.exchange.backups import back_up, offer_to_restore
from photo_tagger.gui.exchange.exporting import ExportDialog
from photo_tagger.gui.pages.photos import ask_for_folder
from photo_tagger.gui.places import PLACES
from photo_tagger.gui.widgets.controls import label
from photo_tagger.gui.widgets.dialogs import inform

if TYPE_CHECKING:
    from photo_tagger.gui.window import Window

Standard = QKeySequence.StandardKey

_KEYS = {
    "Arrows, Space, Enter": "Move, select, open",
    "T": "Tag or name",
    "Y, N": "Confirm, reject",
    "M, S": "Merge, split off",
    "H": "Hide",
    "+, −, 0": "Larger, smaller, fit",
    "[, ]": "Rotate",
    "B, D, I, F": "Names, draw, details, full screen",
    "Esc": "Select none, go back",
}


def menus(window: "Window") -> dict[str, list[Command | None]]:
    workspace = window.workspace
    *places, _ = (
        Command(place.title, partial(workspace.place_wanted.emit, key), keys=(f"Ctrl+{number}",))
        for number, (key, place) in enumerate(PLACES.items(), 1)
    )
    return {
        "&File": [
            Command("Add a folder…", lambda: ask_for_folder(workspace, window), keys=(Standard.Open,)),
            Command("Look for changes", workspace.scan, keys=(Standard.Refresh,)),
            None,
            Command("Register from samples…", lambda: register(workspace, window), keys=(Standard.New,)),
            None,
            Command("Export tags…", lambda: ExportDialog(workspace, window).open(), keys=("Ctrl+E",)),
            Command("Back up…", lambda: back_up(workspace, window)),
            Command("Restore…", lambda: offer_to_restore(workspace, window)),
            None,
            Command("Settings", lambda: window.go_to("settings"), keys=("Ctrl+,",)),
            Command("Quit", window.close, keys=("Ctrl+Q",)),
        ],
        "&Edit": [
            Command("Undo", workspace.undo, keys=(Standard.Undo,)),
            Command("Redo", workspace.redo, keys=(Standard.Redo,)),
            None,
            Command("Paste", window.drops.paste, keys=(Standard.Paste,)),
            Command("Search", window.start_search, keys=(Standard.Find,)),
        ],
        "&View": [
            *places,
            None,
            Command("Back", window.go_back, keys=(Standard.Back,)),
            Command("Full screen", lambda: toggle_full_screen(window), keys=("F11", "Ctrl+Meta+F")),
        ],
        "&Help": [
            Command("Keyboard shortcuts", lambda: _show_keys(window), keys=("F1", "Ctrl+/")),
            Command("About Photo Tagger", lambda: _show_about(window)),
        ],
    }


def _show_keys(window: QWidget) -> None:
    table = QGridLayout()
    table.setHorizontalSpacing(18)
    for line, (keys, meaning) in enumerate(_KEYS.items()):
        table.addWidget(label(keys, "strong"), line, 0)
        table.addWidget(label(meaning), line, 1)
    inform(window, "Keyboard shortcuts", "They act on the selection, or on the picture with the ring.", table)


def _show_about(window: QWidget) -> None:
    text = "Tags the people and pets in your photos, on this computer alone. MIT licence."
    inform(window, f"Photo Tagger {version('photo-tagger')}", text)
