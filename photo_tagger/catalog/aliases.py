"""What an album or a detector is known by in every library and backup, whatever its name.

Its aliases outlast it, so that no import or older backup brings it back.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from uuid import uuid4

from photo_tagger.catalog.database import Connection, column, rows, value
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.names import digest_of

_NOTHING = -1  # the id under which to keep the alias of something that was never in this library


class Aliases(NamedTuple):
    """The table `KIND_aliases`, whose rows point into the table `KINDs`."""

    kind: str

    def known_as(self, db: Connection, alias: str) -> int | None:
        """The id of the one with this alias, even if it has been deleted."""
        return value(db, f"SELECT {self.kind}_id FROM {self._table} WHERE alias = ?", alias)

    def last_named(self, db: Connection, holder: int) -> float:
        """When it was last renamed or deleted, in seconds since 1970; 0 if never."""
        return value(db, f"SELECT max(made) FROM {self._table} WHERE {self.kind}_id = ?", holder) or 0

    def add(self, edit: Edit, holder: int, alias: str | None = None, made: float = 0) -> None:
        """Without an alias, a random one is made."""
        alias = alias or uuid4().hex
        if not self.known_as(edit.db, alias):
            edit.insert(self._table, alias=alias, made=made, **{f"{self.kind}_id": holder})

    def note_change(self, edit: Edit, holder: int, made: float) -> None:
        """Call this before it is renamed or deleted."""
        self._complete(edit)
        for row in column(edit.db, f"SELECT id FROM {self._table} WHERE {self.kind}_id = ?", holder):
            edit.update(self._table, row, made=made)

    @property
    def backup_list(self) -> tuple[str, str]:
        """The fields of its list in a backup, and their source. A deleted one has no name there."""
        return (
            f"alias, {self.kind}, made",
            f"""(SELECT alias, name AS {self.kind}, made
            FROM {self._table} LEFT JOIN {self.kind}s held ON held.id = {self.kind}_id)""",
        )

    def read_backup(
        self, edit: Edit, backed_up: Iterable[Values], names: Iterable[str]
    ) -> tuple[dict[str, dict[str, float]], dict[int, float]]:
        """Take in the aliases of those that a backup has deleted. `names` are of those that it still has.

        Returns the aliases of each name with their times, and when each deleted one was, by its id here.
        """
        self._complete(edit)
        by_name: dict[str | None, dict[str, float]] = defaultdict(dict)
        for row in backed_up:
            by_name[row[self.kind]][str(row["alias"])] = float(row["made"])
        deleted = {}
        for alias, made in by_name[None].items():
            if holder := self.known_as(edit.db, alias):
                deleted[holder] = made
            self.add(edit, _NOTHING, alias, made)
        return {name: by_name[name] or {self._of_format_1(name): 0} for name in names}, deleted

    def _complete(self, edit: Edit) -> None:
        """Give an alias to each one that is from format 1, which had none."""
        sql = f"SELECT id, name FROM {self.kind}s WHERE id NOT IN (SELECT {self.kind}_id FROM {self._table})"
        for holder, name in rows(edit.db, sql):
            self.add(edit, holder, self._of_format_1(name))

    def _of_format_1(self, name: str) -> str:
        return f"{self.kind} {digest_of(name)}"

    @property
    def _table(self) -> str:
        return f"{self.kind}_aliases"
