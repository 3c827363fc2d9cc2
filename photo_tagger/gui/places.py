"""The places in the sidebar, in order. Ctrl+1 goes to the first."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from photo_tagger.gui.detectors.overview import DetectorsPage
from photo_tagger.gui.pages.folders import FoldersPage
from photo_tagger.gui.pages.page import Page
from photo_tagger.gui.pages.people import PeoplePage
from photo_tagger.gui.pages.photos import PhotosPage
from photo_tagger.gui.pages.review import ReviewPage
from photo_tagger.gui.pages.settings import SettingsPage
from photo_tagger.gui.workspace import Workspace


class Place(NamedTuple):
    title: str
    icon: str
    page: Callable[[Workspace], Page]  # made on the first visit


PLACES = {
    "photos": Place("Photos", "photos", PhotosPage),
    "people": Place("People", "people", PeoplePage),
    "pets": Place("Pets", "pets", partial(PeoplePage, pets=True)),
    "detectors": Place("Detectors", "detectors", DetectorsPage),
    "review": Place("Review", "review", ReviewPage),
    "folders": Place("Folders", "folder", FoldersPage),
    "settings": Place("Settings", "settings", SettingsPage),
}
