"""Finding the decisions that a scan has passed on to copies and edits of a photo, so that undo reaches them.

A decision keeps the time at which it was made wherever it goes, and is known by that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from photo_tagger.catalog.database import Connection
from photo_tagger.catalog.editing.edits import Change, RowChange, Values

# For each table, the columns that stay the same when a row is passed on.
_SAME = {
    "marks": ("made", "field", "key", "value"),
    "album_photos": ("made", "album_id", "removed"),
    "decisions": ("made", "verdict", "subject_id"),
    "detector_decisions": ("made", "detector_id"),
}


def changes_since(db: Connection, changes: Sequence[Change], began: float) -> Iterator[RowChange]:
    """What has been passed on from a step that began at this time, as if the step had done that too."""
    for table, columns in _SAME.items():
        own = _net_changes(changes, table)
        made = {
            tuple(each.after[name] for name in columns): each
            for each in reversed(own.values())
            if each.after and _is_new_decision(each.before, each.after, began)
        }
        for row in map(dict, db.execute(f"SELECT * FROM {table} WHERE made >= ?", (began,)) if made else ()):
            if row["id"] not in own and (source := made.get(tuple(row[name] for name in columns))):
                yield RowChange(table, row["id"], _as_before(row, source, columns), row)


def _net_changes(changes: Sequence[Change], table: str) -> dict[int, RowChange]:
    """By row, from how the step found it to how the step left it."""
    net: dict[int, RowChange] = {}
    for each in changes:
        if isinstance(each, RowChange) and each.table == table:
            net[each.rowid] = replace(net.get(each.rowid, each), after=each.after)
    return net


def _is_new_decision(before: Values | None, after: Values, began: float) -> bool:
    """One that a step only moved keeps its old time, which a wrong clock may have put in the future."""
    return (after["made"] or 0) >= began and not (before and before["made"] == after["made"])


def _as_before(row: Values, source: RowChange, columns: Sequence[str]) -> Values | None:
    return source.before and row | {name: source.before[name] for name in columns}
