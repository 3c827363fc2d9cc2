"""The edits that several pages offer: what each asks first, and what it reports afterwards."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from photo_tagger.gui import desktop
from photo_tagger.gui.actions.giving import offer_copies
from photo_tagger.gui.widgets.controls import ElidedLabel, PreviewStrip, column, frame
from photo_tagger.gui.widgets.dialogs import DIALOG_WIDTH, ask_date, confirm, inform
from photo_tagger.gui.widgets.name_picker import NamePicker
from photo_tagger.gui.widgets.wording import isolated, listing
from photo_tagger.gui.workspace import PendingEdit, Workspace
from photo_tagger.plurals import count, count_media, media_noun
from photo_tagger.records.jobs import Outcome
from photo_tagger.records.people import Card, Crop, Division, MergePreview, Tag

Appearances = Sequence[Crop | Tag]
FaceRow = tuple[str, list[int]]  # a caption, and the appearances to show under it


class Editing:
    """`near` arguments are the rectangle on the screen beside which the name picker opens."""

    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        self._workspace, self._page = workspace, page
        self._library, self._decide = workspace.library, workspace.library.decide

    def ask_name(
        self,
        near: QRect,
        chosen: Callable[[str, bool], object],
        *,
        like: int | None = None,
        current: str = "",
        offer_pet: bool = False,
    ) -> NamePicker:
        """Open the name picker, sorted by similarity to the appearance `like`, or else by recency."""
        people, background = self._library.people, self._workspace.background
        picker = NamePicker(
            self._page.window(), near, self._workspace.previews.name_covers, current, offer_pet
        )
        picker.chosen.connect(chosen)
        background.run(picker, people.names, picker.set_names, topic="recent")
        if like is not None:

            def rank(names: list[str]) -> None:
                background.drop(picker, "recent")
                picker.set_names(names)

            background.run(picker, lambda: people.likely_names(like), rank, pool="slow")
        return picker

    # Appearances

    def name(self, appearances: Appearances, near: QRect, current: str = "") -> None:
        def give(name: str, _: bool) -> None:
            self._edit(partial(self._decide.name, name=name), appearances, "Tagged {} as", name)

        self.ask_name(near, give, like=appearances[0].id, current=current)

    def confirm(self, appearances: Appearances) -> None:
        self._edit(self._decide.confirm, appearances, "Confirmed {}")

    def reject(self, appearances: Appearances) -> None:
        self._edit(self._decide.reject, appearances, "Took the name off {}")

    def leave_group(self, card: Card, appearances: Appearances) -> None:
        self._edit(partial(self._decide.leave_group, card.id), appearances, "Took {} out of the group")

    def ignore(self, appearances: Appearances) -> None:
        self._edit(self._decide.ignore, appearances, "Hidden in {}")

    def restore(self, appearances: Appearances) -> None:
        self._edit(self._decide.restore, appearances, "Shown again in {}")

    def split_off(self, appearances: Appearances) -> None:
        self._edit(self._decide.split_off, appearances, "Made a new group of {}")

    def offer_division(self, card: Card, one: Crop, other: Crop) -> None:
        """Divide a card that mixes two individuals, given a crop of each."""

        def side(words: str, crops: list[Crop]) -> FaceRow:
            photos = self._workspace.counted([crop.photo_id for crop in crops])
            return f"{words} {photos}", [crop.id for crop in crops]

        def ask(division: Division) -> None:
            staying, leaving = division
            stays = f"{isolated(card.name)} keeps" if card.name else "This group keeps"
            sides = self._face_rows([side(stays, staying), side("A new group takes", leaving)])
            text = "Each crop goes with the one that it looks more like. Those that you confirmed stay."
            confirm(self._page, "Divide in two?", text, "Divide", lambda: self.split_off(leaving), sides)

        people = self._library.people
        self._workspace.background.run(
            self._page, lambda: people.division(card.id, one.id, other.id), ask, topic="divide"
        )

    # Cards

    def name_card(self, card: Card, near: QRect) -> None:
        """Ask for a name. One in use merges the cards, at once if all of an unnamed group can join."""
        people = self._library.people

        def look_up(name: str) -> MergePreview | None:
            holder = people.called(name)
            return people.merge_preview([card.id], holder.id) if holder and holder.id != card.id else None

        def give(name: str, merge: MergePreview | None) -> None:
            if merge is None:
                self.rename(card, name)
            elif card.name is None and not merge.staying:
                self.merge([card], merge.into)
            else:
                self.offer_merge(
                    [card], merge.into, f"Someone is already called {isolated(name)}. Merge them?"
                )

        def chosen(name: str, _: bool) -> None:
            self._workspace.background.run(
                self._page, partial(look_up, name), partial(give, name), pool="edits"
            )

        self.ask_name(near, chosen, like=card.cover, current=card.name or "")

    def rename(self, card: Card, name: str) -> None:
        what = (
            f"Renamed {isolated(card.name)} to"
            if card.name
            else f"Tagged {count_media(card.photos, card.videos)} as"
        )
        pending = PendingEdit([card], [card._replace(name=name, is_group=False)])
        self._workspace.edit(
            lambda: self._decide.rename(card.id, name), f"{what} {isolated(name)}", pending=pending
        )

    def offer_merge(self, cards: Sequence[Card], into: Card, title: str = "") -> None:
        people = self._library.people

        def read() -> tuple[MergePreview, list[Card], list[FaceRow]]:
            merge = people.merge_preview([card.id for card in cards], into.id)
            others = [card for card in (into, *cards) if card.id != merge.into.id]
            shown = [merge.into, *others] if len(others) <= 2 else [merge.into]
            rows = [_row_of(card, people.crops(card.id)) for card in shown]
            if len(shown) == 1:  # too many for a row each
                rows.append((count(len(others), "other card"), [card.cover for card in others if card.cover]))
            return merge, others, rows

        def ask(found: tuple[MergePreview, list[Card], list[FaceRow]]) -> None:
            if not self._page.isVisible():
                return
            merge, others, rows = found
            faces, text = self._face_rows(rows), _merge_text(merge, others)
            if merge.joining or not merge.staying:
                question = title or f"Are these the same {'pet' if into.pet else 'person'}?"
                confirm(self._page, question, text, "Merge", lambda: self.merge(others, merge.into), faces)
            else:
                inform(self._page, "There is nothing to merge", text, faces)

        self._workspace.background.run(self._page, read, ask, topic="merge")

    def merge(self, cards: Sequence[Card], into: Card) -> None:
        ids, whom = [card.id for card in cards], isolated(into.name or "the group")
        noun, everyone = _noun_for(cards), [into, *cards]
        merged = into._replace(
            photos=sum(card.photos for card in everyone),
            videos=sum(card.videos for card in everyone),
            is_group=False,
        )
        self._workspace.edit(
            lambda: self._decide.merge(ids, into.id),
            lambda done: (
                f"Added {count(done.changed, noun)} to {whom}" if done.changed else f"Merged with {whom}"
            ),
            lambda done: self._workspace.cards_merged.emit(ids, done.card),
            PendingEdit(everyone, [merged]),
        )

    def hide(self, cards: Sequence[Card]) -> None:
        def hide() -> None:
            self._workspace.edit(
                lambda: self._decide.hide([card.id for card in cards]),
                f"Moved {count(len(cards), 'group')} to Hidden",
            )

        if names := listing([card.name for card in cards if card.name]):
            text = (
                f"{count(sum(card.photos for card in cards), 'tag')} will be taken off. No photo is deleted."
            )
            confirm(self._page, f"Hide {names}?", text, "Hide", hide)
        else:
            hide()

    def forget(self, card: Card) -> None:
        whom, workspace = isolated(card.name or "this group"), self._workspace

        def forget() -> None:
            workspace.edit(
                lambda: self._decide.forget(card.id),
                f"Forgot {whom}",
                pending=PendingEdit([card]),
                failed=workspace.show_failure,  # it may say that traces are left, which must not be missed
            )

        text = (
            f"The name, the crops and all that was learnt from {count_media(card.photos, card.videos)} will "
            "leave the library, and its older automatic backups will be deleted. No photo is deleted."
        )
        confirm(self._page, f"Forget {whom}?", text, "Forget", forget)

    def ask_birth_date(self, card: Card) -> None:
        def set_to(born: date | None) -> None:
            message = "Set the birth date" if born else "Cleared the birth date"
            self._workspace.edit(lambda: self._decide.set_born(card.id, born), message)

        title = f"When was {isolated(card.name or 'this one')} born?"
        ask_date(self._page, title, "Earlier photos will not be tagged automatically.", card.born, set_to)

    # Photos

    def tag_photos(self, photos: Sequence[int], near: QRect) -> None:
        def give(name: str, pet: bool) -> None:
            photo_boxes = [(photo, None) for photo in photos]
            self._workspace.edit(
                lambda: self._decide.tag(name, photo_boxes, pet=pet),
                lambda done: f"Tagged {self._workspace.counted(photos, done.changed)} as {isolated(name)}",
            )

        self.ask_name(near, give, offer_pet=True)

    def rotate(self, photos: Sequence[int], *, clockwise: bool) -> None:
        self._workspace.edit(
            lambda: self._library.rotations.rotate(photos, clockwise=clockwise),
            lambda done: f"Rotated {self._workspace.counted(photos, done.changed)}",
        )

    def copy(self, photos: Sequence[int]) -> None:
        offer_copies(self._workspace, self._page, photos)

    def reveal(self, photo: int) -> None:
        def show(paths: list[Path]) -> None:
            for path in paths:
                desktop.reveal(path)

        self._workspace.background.run(self._page, lambda: self._library.photos.paths([photo]), show)

    def _face_rows(self, rows: Iterable[FaceRow]) -> QWidget:
        portraits = self._workspace.previews.portraits
        parts = (
            column(ElidedLabel(caption, "strong"), PreviewStrip(portraits, ids, 66), spacing=6)
            for caption, ids in rows
        )
        card = frame(column(*parts, spacing=12, margins=12), "picked")
        card.setFixedWidth(DIALOG_WIDTH)
        return card

    def _edit(
        self, change: Callable[[list[int]], Outcome], appearances: Appearances, message: str, name: str = ""
    ) -> None:
        """Report the edit as `message`, with the number of photos in its braces, followed by the name."""
        photos, counted = [each.photo_id for each in appearances], self._workspace.counted
        self._workspace.edit(
            partial(change, [each.id for each in appearances]),
            lambda outcome: f"{message.format(counted(photos, outcome.changed))} {isolated(name)}".strip(),
        )


def _noun_for(cards: Sequence[Card]) -> str:
    """What to call some of the photos or videos on these cards."""
    return media_noun(sum(card.photos for card in cards), sum(card.videos for card in cards))


def _row_of(card: Card, crops: Sequence[Crop]) -> FaceRow:
    """A card's appearances, starting with its cover. Suggestions are left out."""
    ids = sorted(
        (crop.id for crop in crops if crop.status != "suggested"), key=lambda each: each != card.cover
    )
    return f"{isolated(card.name or 'Unnamed')} · {count_media(card.photos, card.videos)}", ids


def _merge_text(merge: MergePreview, others: Sequence[Card]) -> str:
    names = listing([card.name for card in others if card.name])
    whom = isolated(merge.into.name or "the first group")
    noun, sentences = _noun_for(others), []
    if merge.joining:
        sentences.append(f"{count(merge.joining, noun)}{names and f' of {names}'} will join {whom}.")
    elif not merge.staying:
        sentences.append(f"{names or 'The other'} will become {whom}.")
    if merge.together:
        together = f"They appear side by side in {count(merge.together, noun)}"
        sentences.append(f"{together}, so they may well be different.")
    if merge.staying:
        reasons = f"already showing {whom}, rejected earlier, or taken before the birth date"
        sentences.append(f"{count(merge.staying, noun)} will stay behind ({reasons}).")
    return " ".join(sentences)
