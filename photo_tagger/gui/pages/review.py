"""Questions to answer with one key each: is this Ann, and what stays where a file disagrees?"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QStackedWidget

from photo_tagger.geometry import Box
from photo_tagger.gui.pages.evidence import EvidenceView
from photo_tagger.gui.pages.galleries import BY_ID
from photo_tagger.gui.pages.page import Page, header
from photo_tagger.gui.widgets.arrangement import GridContents, GridSection
from photo_tagger.gui.widgets.canvas import BoxMarker, Canvas
from photo_tagger.gui.widgets.commands import Command
from photo_tagger.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    PreviewStrip,
    SegmentedControl,
    button,
    column,
    label,
    refill,
    row,
    side_panel,
)
from photo_tagger.gui.widgets.gallery import EmptyMessage, GalleryView
from photo_tagger.gui.widgets.grid import Grid
from photo_tagger.gui.widgets.grid_view import TilePainter
from photo_tagger.gui.widgets.tiles import DisagreementTiles, QuestionTiles
from photo_tagger.gui.widgets.wording import for_button, isolated
from photo_tagger.gui.workspace import PendingEdit, Workspace
from photo_tagger.plurals import count, count_media, media_noun
from photo_tagger.records.exchange import Disagreement, NameToKeep
from photo_tagger.records.jobs import Outcome
from photo_tagger.records.people import Crop, Question, Reason, Tag
from photo_tagger.records.photos import Tile

_DONE = EmptyMessage("review", "No questions", "Likely but uncertain matches wait here for your answer.")
_QUESTION_KEYS = """Arrows move, and Space selects several.
Shift+Y says yes to all for this name.
T names someone else, and H hides."""
_AFTER_ANSWER = "Files keep theirs until you answer. The next export writes what you chose."


class _ReviewData(NamedTuple):
    questions: list[Question]
    disagreements: list[Disagreement]


class ReviewPage(Page):
    """Disagreements have a view and keys of their own, so that a quick run of Y and N never answers one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.questions, self.disagreements = QuestionList(self), DisagreementList(self)
        self._lists: dict[str, ReviewList] = {"questions": self.questions, "files": self.disagreements}
        self._data = _ReviewData([], [])
        self._count = label(variant="muted")
        self.views = SegmentedControl({"questions": "Suggestions", "files": "Other programs"})
        self.views.chosen.connect(lambda _: self._show_view())
        self.views.hide()
        self._stack = QStackedWidget()
        for each in self._lists.values():
            self._stack.addWidget(each.gallery)
        main = column(
            header(label("Review", "title"), STRETCH, self._count, self.views), self._stack, spacing=0
        )
        main.setStretchFactor(self._stack, 1)
        self.setLayout(row(main, self.questions.panel, self.disagreements.panel, spacing=0))
        self.setFocusProxy(self.questions.gallery)

    def reader(self) -> Callable[[], _ReviewData]:
        library = self.library
        return lambda: _ReviewData(library.people.questions(), library.disagreements.all())

    def present(self, data: _ReviewData) -> None:
        questions = self.workspace.with_pending_edits(data.questions, lambda each: each.crop.id)
        disagreements = self.workspace.with_pending_edits(data.disagreements, BY_ID)
        if not disagreements:
            self.views.set_choice("questions")
        elif not questions and not any(self._data):
            self.views.set_choice("files")
        self._data = _ReviewData(questions, disagreements)
        self.views.buttons["questions"].setText(f"Suggestions · {len(questions):,}")
        self.views.buttons["files"].setText(f"Other programs · {len(disagreements):,}")
        self.views.setVisible(bool(disagreements))
        self._count.setText(count(len(questions), "question") if questions and not disagreements else "")
        self._show_view()

    def show_pending_edits(self) -> None:
        if self.isVisible() and any(self._data):
            self.present(self._data)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.up_to_date and not event.spontaneous():
            self.questions.order.clear()
        super().showEvent(event)

    def _show_view(self) -> None:
        shown = self._lists[self.views.choice]
        if self._stack.currentWidget() is not shown.gallery:
            for each in self._lists.values():
                each.panel.hide()
            self._stack.setCurrentWidget(shown.gallery)
            self.setFocusProxy(shown.gallery)
            self.setFocus()
        shown.present(self._data.questions if shown is self.questions else self._data.disagreements)


class ReviewList(QObject):
    """A grid of things to answer, and a panel that shows the current one in its photo."""

    def __init__(self, page: Page, name: str, tiles: TilePainter) -> None:
        super().__init__(page)
        self._page, self._workspace, self._library = page, page.workspace, page.library
        self._current: Any = None
        self.grid = Grid(name, tiles, 112)
        self.grid.click_opens = False
        self.grid.current_changed.connect(self._show_current)
        self.gallery = GalleryView(self.grid)
        self._heading, self._photo = ElidedLabel(variant="heading"), Canvas()
        self._photo.setFixedHeight(180)
        self._photo.setEnabled(False)
        self._contents = column(self._heading, self._photo, spacing=12, margins=(18, 24, 18, 18))
        self.panel = side_panel(self._contents, 310)
        self.panel.hide()

    def present(self, items: list[Any]) -> None:
        self.gallery.present(self._contents_of(items), _DONE)
        if items and not self.grid.targets:
            self.grid.go_to(self.grid.current or 0)
        self._show_current()

    def _contents_of(self, items: list[Any]) -> GridContents:
        raise NotImplementedError

    def _describe(self, item: Any) -> None:
        """Fill the panel for the item that has become current."""
        raise NotImplementedError

    def _show_current(self) -> None:
        item = None if self.grid.current is None else self.grid.contents.items[self.grid.current]
        self.panel.setVisible(item is not None)
        if item != self._current:
            self._current = item
            if item is not None:
                self._describe(item)

    def _show_photo(self, photo: int, appearance: int | None) -> None:
        library = self._library

        def read() -> tuple[QImage, list[BoxMarker]]:
            boxes = (_visible_box(tag) for tag in library.people.tags([appearance] if appearance else []))
            image = QImage.fromData(library.photos.thumbnail(photo) or b"")
            return image, [BoxMarker(0, box, tone="unsure") for box in boxes if box]

        def show(found: tuple[QImage, list[BoxMarker]]) -> None:
            self._photo.set_image(found[0])
            self._photo.set_markers(found[1])

        self._workspace.background.run(self, read, show, topic="photo")

    def _save(self, items: list[Any], change: Callable[[], Outcome], message: str, noun: str) -> None:
        """The items leave the grid at once, so that the next key press answers the next one.

        `message` has braces for the number of photos, which `noun` names.
        """
        self.grid.current = self.grid.contents.items.index(items[0])
        self._workspace.edit(
            change,
            lambda outcome: message.format(count(outcome.changed, noun)),
            pending=PendingEdit(items),
        )


class QuestionList(ReviewList):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "Questions", QuestionTiles(page.workspace.previews.portraits))
        self.order: dict[object, int] = {}  # fixed while the page shows, so that questions do not move
        grid, gallery, editing = self.grid, self.gallery, page.editing

        def crops() -> list[Crop]:
            return [question.crop for question in grid.targets]

        def accept_section() -> None:
            self._answer(list(grid.contents.section_of(grid.indexes_of_targets()[0]).items), True)

        grid.activated.connect(lambda question: self._workspace.viewer_requested.emit([question.crop], 0))
        gallery.add_commands(
            Command("Yes", lambda: self._answer(grid.targets, True), "check", ("Y",), prominent=True),
            Command("No", lambda: self._answer(grid.targets, False), "close", ("N",), prominent=True),
            Command(
                "Someone else…",
                lambda: editing.name(crops(), gallery.near_targets()),
                "person",
                ("T",),
                prominent=True,
            ),
            Command("Yes to all for this name", accept_section, keys=("Shift+Y",)),
            Command("Hide", lambda: editing.ignore(crops()), "hide", ("H",)),
        )
        yes = button("Yes  (Y)", lambda: self._answer([self._current], True), "primary")
        no = button("No  (N)", lambda: self._answer([self._current], False))
        self._reach, self._evidence = column(), column()
        parts = row(yes, no), self._reach, self._evidence, STRETCH, label(_QUESTION_KEYS, "small")
        self._contents.addLayout(column(*parts, spacing=12))

    def _contents_of(self, items: list[Question]) -> GridContents:
        order = self.order
        for question in items:
            order.setdefault(_question_text(question), len(order))
            order.setdefault(_key(question), len(order))
        questions = sorted(items, key=lambda each: (order[_question_text(each)], order[_key(each)]))
        sections = [
            GridSection(list(some), text, compact=True) for text, some in groupby(questions, _question_text)
        ]
        return GridContents(sections, _key)

    def _describe(self, item: Question) -> None:
        crop, workspace = item.crop, self._workspace
        self._heading.setText(_question_text(item))
        self._show_photo(crop.photo_id, crop.id)
        others = [each.id for each in item.reach.others]
        strip = [PreviewStrip(workspace.previews.portraits, others, 46)] if others else []
        refill(self._reach, [label(_reach_text(item), "entry", wrap=True), *strip])

        def show(reason: Reason | None) -> None:
            refill(
                self._evidence,
                [label("Why?", "strong"), EvidenceView(workspace, crop.id, reason, sure=False)]
                if reason
                else [],
            )

        workspace.background.run(self, lambda: self._library.people.why(crop.id), show, topic="reason")

    def _answer(self, questions: list[Question], yes: bool) -> None:
        reaches = [each.reach for each in questions]
        if yes:
            noun = media_noun(sum(each.photos for each in reaches), sum(each.videos for each in reaches))
        else:
            noun = self._workspace.noun_for([each.crop.photo_id for each in questions])
        self._save(
            questions,
            lambda: self._library.decide.answer(questions, yes),
            "Tagged {}" if yes else "Ruled out {}",
            noun,
        )


class DisagreementList(ReviewList):
    def __init__(self, page: Page) -> None:
        previews = page.workspace.previews
        super().__init__(page, "Disagreements", DisagreementTiles(previews.portraits, previews.thumbnails))
        previews.thumbnails.arrived.connect(self.grid.redraw)
        self.grid.activated.connect(
            lambda each: self._workspace.viewer_requested.emit([Tile(each.photo_id, 1)], 0)
        )
        self._explanation, self._for_all = label(wrap=True), QCheckBox()
        self._for_all.setAccessibleName("The same for all")
        self._buttons: dict[NameToKeep, QPushButton] = {}
        answers: list[tuple[NameToKeep, str, str]] = [
            ("ours", "Keep mine", "K"),
            ("theirs", "Use the file's", "U"),
            ("both", "Keep both", "B"),
        ]
        for keep, text, key in answers:
            self.gallery.add_commands(Command(text, partial(self._answer, keep), keys=(key,), prominent=True))
            self._buttons[keep] = button(text, partial(self._answer, keep))
        parts = (
            self._explanation,
            self._for_all,
            column(*self._buttons.values(), spacing=6),
            STRETCH,
            label(_AFTER_ANSWER, "small", wrap=True),
        )
        self._contents.addLayout(column(*parts, spacing=12))

    def _contents_of(self, items: list[Disagreement]) -> GridContents:
        by_question: dict[str, list[Disagreement]] = defaultdict(list)
        for each in items:
            by_question[_either_or(each)].append(each)
        return GridContents(
            [GridSection(some, _either_or(some[0]), compact=True) for some in by_question.values()], BY_ID
        )

    def _describe(self, item: Disagreement) -> None:
        self._heading.setText(_either_or(item))
        self._show_photo(item.photo_id, item.appearance_id)
        self._buttons["both"].setVisible(item.field == "name")
        (self._describe_name if item.field == "name" else self._describe_mark)(item)
        alike = len(self._current_section())
        self._for_all.setText(f"The same for all {alike:,}")
        self._for_all.setChecked(False)
        self._for_all.setVisible(alike > 1)

    def _describe_mark(self, item: Disagreement) -> None:
        ours, theirs = (_mark_text(item.field, each) for each in (item.ours, item.theirs))
        self._explanation.setText(f"Yours:\n{ours}\n\nThe file's:\n{theirs}")
        self._buttons["ours"].setText("Keep mine  (K)")
        self._buttons["theirs"].setText("Use the file's  (U)")

    def _describe_name(self, item: Disagreement) -> None:
        ours = (
            f"Your library says {isolated(item.ours)}."
            if item.ours
            else "You took that name off, or hid them."
        )
        self._explanation.setText(
            f"Another program wrote {isolated(item.theirs)} in {isolated(item.path.name)}. {ours}"
        )
        self._buttons["ours"].setText(
            f"Keep {self._short(item.ours)}  (K)" if item.ours else "Leave it off  (K)"
        )
        self._buttons["theirs"].setText(f"Use {self._short(item.theirs)}  (U)")
        self._buttons["both"].setText("Keep both  (B)" if item.ours else "Leave it in the file only  (B)")

    def _short(self, name: str) -> str:
        """The name, made to fit a button."""
        return for_button(
            isolated(self.panel.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 150))
        )

    def _current_section(self) -> list[Disagreement]:
        return list(self.grid.contents.section_of(self.grid.current or 0).items)

    def _answer(self, keep: NameToKeep) -> None:
        chosen = (
            self._current_section() if self._for_all.isChecked() else self.grid.targets or [self._current]
        )
        if keep == "both" and not (chosen := [each for each in chosen if each.field == "name"]):
            return
        theirs = "Took the file's " + ("rating" if chosen[0].field == "stars" else chosen[0].field)
        what = {"ours": "Kept yours", "theirs": theirs, "both": "Kept both names"}[keep]
        ids, noun = [each.id for each in chosen], self._workspace.noun_for([each.photo_id for each in chosen])
        self._save(chosen, lambda: self._library.disagreements.answer(ids, keep), what + " in {}", noun)


def _visible_box(tag: Tag) -> Box | None:
    """The face, unless it would be too small to notice in the panel."""
    return tag.face if tag.face and (tag.face.height > 0.1 or not tag.body) else tag.body


def _mark_text(field: str, value: str | None) -> str:
    if not value:
        return f"No {field}"
    if field == "stars":
        return count(int(value), "star")
    return isolated(" ".join(value.split()))


def _either_or(disagreement: Disagreement) -> str:
    if disagreement.field != "name":
        return "Which rating?" if disagreement.field == "stars" else "Which caption?"
    theirs = isolated(disagreement.theirs)
    return f"{isolated(disagreement.ours)} or {theirs}?" if disagreement.ours else f"{theirs} after all?"


def _question_text(question: Question) -> str:
    return f"Is this {'really ' if question.crop.status == 'automatic' else ''}{isolated(question.name)}?"


def _reach_text(question: Question) -> str:
    """What the answer will do."""
    photos, days, years, _, videos = question.reach
    if question.crop.status == "automatic":
        return "It was tagged automatically, but fits less well than the others. No takes the name off."
    if photos == 1:
        return f"Yes tags only this {media_noun(photos, videos)}."
    when = f" from {count(days, 'day')}" if days > 1 else ""
    if years:
        when += f" in {years[0]}" if years[0] == years[1] else f", {years[0]} to {years[1]}"
    return f"Yes tags {count_media(photos, videos)}{when}:"


def _key(question: Question) -> tuple[int, int]:
    return question.crop.id, question.subject
