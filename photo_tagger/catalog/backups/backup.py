"""Writing what the user said out as JSON, and merging it back in. docs/backups.md describes the format."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import cache, partial
from operator import itemgetter
from typing import Any

from photo_tagger.catalog import albums, detectors, exclusions, marks, photos
from photo_tagger.catalog.backup_lists import BackupList, Restoring, Tables
from photo_tagger.catalog.backups import restore_albums, restore_detectors
from photo_tagger.catalog.backups.restore_subjects import SubjectRestoration
from photo_tagger.catalog.database import Connection, column, rows, value
from photo_tagger.catalog.duplicates import copies
from photo_tagger.catalog.editing import merge_decisions
from photo_tagger.catalog.editing.edits import Edit, Values
from photo_tagger.catalog.editing.match_decisions import Decision, decisions_in
from photo_tagger.catalog.editing.merge_decisions import TAGS
from photo_tagger.catalog.editing.rotation import Rotation, mark_turned
from photo_tagger.catalog.exchange import exchanged, exchanged_marks
from photo_tagger.catalog.people import decisions, forgetting, individuals, pins, subjects
from photo_tagger.catalog.people.subjects import Removal
from photo_tagger.geometry import Box
from photo_tagger.photos.orientation import ORIENTATIONS, compose, inverse
from photo_tagger.records.photos import Metadata

# The lists that other modules write and restore, in the order of their restoration.
_OTHER_LISTS: list[BackupList] = [
    marks.BACKUP_LIST,
    exchanged_marks.BACKUP_LIST,
    exclusions.BACKUP_LIST,
    *restore_albums.BACKUP_LISTS,
    pins.BACKUP_LIST,
    copies.BACKUP_LIST,
]
_OTHER_PHOTOS = " ".join(
    f"UNION SELECT {field} FROM {each.source}" for each in _OTHER_LISTS for field in each.photo_fields
)
_ORIGINAL_TIME = ", ".join(
    f"iif(o.id IS NULL, p.{name}, o.{name}) AS {name}" for name in photos.TIME_COLUMNS.split(", ")
)

# For each list in a backup: its fields, and where its rows come from.
_LISTS = {
    "photos": (
        f"id, fingerprint, width, height, orientation, {photos.TIME_COLUMNS}, sample, turned",
        f"""(SELECT id, fingerprint, width, height, orientation, {_ORIGINAL_TIME},
            id IN (SELECT photo_id FROM samples) AS sample, id IN turned AS turned
        FROM photos p LEFT JOIN original_dates o USING (id) WHERE id IN (
            SELECT photo_id FROM decisions UNION SELECT photo_id FROM samples
            UNION SELECT photo_id FROM exchanged UNION SELECT photo_id FROM turned
            UNION SELECT photo_id FROM detector_decisions {_OTHER_PHOTOS}
        ))""",
    ),
    "subjects": ("id, uid, name, pet, born, cover_decision_id", "subjects"),
    "aliases": ("alias, subject_id, removal, made", "aliases"),
    "decisions": (
        "id, photo_id, verdict, subject_id, kind, face, body, drawn, imported, made, time",
        "decisions",
    ),
    "exchanged": ("photo_id, digest, decision_id, state, origin", "exchanged"),
    "detectors": ("id, name, kind, method, strictness, description", "detectors"),
    "detector_aliases": detectors.ALIASES.backup_list,
    "detector_decisions": ("detector_id, photo_id, box, verdict, made", "detector_decisions"),
    "albums": ("name, query", "albums"),
    "album_aliases": albums.ALIASES.backup_list,
    "settings": ("name, value", "settings WHERE name = 'engine'"),
    **{each.name: (each.fields, each.source) for each in _OTHER_LISTS},
}
_BOXES = ("face", "body", "box")
# SQLite's JSON keeps 15 digits, so a decision could come back later than itself. `quote` keeps them all.
_AS_JSON = {field: f"json({field})" for field in _BOXES} | {"made": "json(quote(made))"}


def dump(db: Connection) -> dict[str, str]:
    """Each list as JSON text. SQLite writes it several times faster than Python would."""
    lists = {
        "folders": json.dumps([{"path": os.fsdecode(p)} for p in column(db, "SELECT path FROM folders")])
    }
    for name, (fields, source) in _LISTS.items():
        pairs = (f"'{field}', {_AS_JSON.get(field, field)}" for field in fields.split(", "))
        lists[name] = value(db, f"SELECT json_group_array(json_object({', '.join(pairs)})) FROM {source}")
    return lists


def samples(db: Connection) -> Iterator[tuple[str, bytes]]:
    """Each sample's fingerprint and JPEG."""
    return db.execute("SELECT fingerprint, jpeg FROM samples JOIN photos ON id = photo_id")


def is_sound(db: Connection) -> bool:
    return column(db, "PRAGMA quick_check(1)") == ["ok"]


def restore(edit: Edit, tables: Tables, sample: Callable[[str], bytes]) -> None:
    """Merge a backup of either format into the catalogue. Where the two disagree, the later decision holds.

    `sample` gives the JPEG for a fingerprint. A malformed row raises ValueError, LookupError or TypeError.
    """
    try:
        _Restoration(edit, tables).run(sample)
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError, OverflowError, AttributeError) as error:
        raise ValueError(error) from error


class _Restoration:
    def __init__(self, edit: Edit, tables: Tables) -> None:
        self._edit, self._db, self._tables = edit, edit.db, tables
        self._photos: dict[int, int] = {}  # these two go from the ids in the backup to those here
        self._subjects: dict[int, int | Removal] = {}
        self._turned_since: list[Rotation] = []

    def run(self, sample: Callable[[str], bytes]) -> None:
        for row in self._tables["photos"]:
            self._photo(row)
        said = [
            Decision._make(row[field] for field in Decision._fields)
            for row in map(self._placed, self._tables["decisions"])
        ]
        before = set(column(self._db, "SELECT id FROM subjects"))
        with subjects.updating_albums(self._edit):
            self._subjects = SubjectRestoration(self._edit, self._tables, said).run()
        made = self._decisions(said)
        if "aliases" not in self._tables:
            self._drop_outranked_subjects(said, before)
        names = self._detectors() | subjects.names_now(
            self._db,
            {row["name"]: self._subjects[row["id"]] for row in self._tables["subjects"] if row["name"]},
        )
        self._other_lists(names)
        forgetting.drop_forgotten_keywords(self._edit)  # an older backup's marks may have brought some back
        for row in filter(itemgetter("sample"), self._tables["photos"]):
            photo_id = self._photos[row["id"]]
            if decisions.needs_sample(self._db, photo_id) and not photos.sample(self._db, photo_id):
                self._edit.insert("samples", photo_id=photo_id, jpeg=sample(row["fingerprint"]))
        exchanged.restore(
            self._edit, [self._exchanged(row, made) for row in self._tables["exchanged"]], {*made.values()}
        )
        for rotation in self._turned_since:
            self._edit.apply(rotation)

    def _photo(self, row: Values) -> None:
        """Turn the photo as it is in the backup. If the user turned it here, it is turned back later."""
        if row["orientation"] not in ORIENTATIONS or min(row["width"], row["height"]) < 1:
            raise ValueError(row)
        time_columns: Any = {name: row.get(name) for name in photos.TIME_COLUMNS.split(", ")}
        metadata = Metadata(
            row["width"], row["height"], row["orientation"], photos.capture_time(time_columns)
        )
        photo_id = self._photos[row["id"]] = photos.add(self._db, row["fingerprint"], metadata)
        orientation = photos.orientation(self._db, photo_id)
        if orientation != row["orientation"]:
            rotation = Rotation(photo_id, compose(inverse(orientation), row["orientation"]))
            is_outranked = row["turned"] and exchanged_marks.has_imported_rotation(self._db, photo_id)
            if photos.is_turned(self._db, photo_id) and not is_outranked:
                self._turned_since.append(rotation.inverse())
            self._edit.apply(rotation)
        elif row["turned"]:
            mark_turned(self._db, photo_id)

    def _placed(self, row: Values) -> Values:
        """A decision with this library's photo, its boxes checked, and a time even in format 1."""
        boxes = {name: _box(row[name]) for name in _BOXES if row.get(name) is not None}
        times = {"made": float(row.get("made", 0)), "time": row.get("time") and float(row["time"])}
        return row | boxes | times | {"photo_id": self._photos[row["photo_id"]]}

    def _exchanged(self, row: Values, made: dict[int, int]) -> Values:
        decision_id = row["decision_id"] and made.get(row["decision_id"], 0)
        return row | {"photo_id": self._photos[row["photo_id"]], "decision_id": decision_id}

    def _decisions(self, said: list[Decision]) -> dict[int, int]:
        """Returns the id here of each one that still holds, by its id in the backup."""
        present = cache(partial(decisions_in, self._db))  # as they were before
        said = [found for each in said if (found := self._about_todays_subject(each, present(each.photo_id)))]
        tagged = {_place(decision) for decision in said if decision.verdict in TAGS}
        made = {}
        for decision in said:
            if decision.verdict == "is not" and _place(decision) in tagged:
                continue  # it told apart two subjects that have since been merged
            if decision_id := merge_decisions.adopt(self._edit, decision, present(decision.photo_id)):
                made[decision.id] = decision_id
        for row in self._tables["subjects"]:
            subject_id = self._subjects[row["id"]]
            if not isinstance(subject_id, Removal) and (here := individuals.subject(self._db, subject_id)):
                born = here.born or (row["born"] and date.fromisoformat(row["born"]).isoformat())
                cover = here.cover_decision_id or made.get(row["cover_decision_id"])
                self._edit.update("subjects", subject_id, born=born, cover_decision_id=cover)
                if born:
                    decisions.unanchor_before(self._edit, subject_id, date.fromisoformat(born))
        return made

    def _about_todays_subject(self, decision: Decision, present: list[Decision]) -> Decision | None:
        """A tag of someone since forgotten or hidden becomes the decision to forget or hide that figure,
        unless the figure has another name by now.
        """
        subject = decision.subject_id and self._subjects[decision.subject_id]
        if not isinstance(subject, Removal):
            return decision._replace(subject_id=subject)
        is_renamed = any(
            each.verdict in TAGS and merge_decisions.same_place(decision, each) for each in present
        )
        if decision.verdict in TAGS and decision.has_box and not is_renamed:
            return decision._replace(verdict=subject.value, subject_id=None, imported=False)
        return None

    def _drop_outranked_subjects(self, said: list[Decision], before: set[int]) -> None:
        """Format 1 kept no aliases. A newcomer none of whose tags hold was renamed or forgotten back then."""
        for backup_id in {d.subject_id for d in said if d.subject_id and d.verdict in TAGS}:
            subject_id = self._subjects[backup_id]
            if isinstance(subject_id, Removal) or subject_id in before:
                continue
            verdicts = dict(
                rows(self._db, "SELECT id, verdict FROM decisions WHERE subject_id = ?", subject_id)
            )
            if {*verdicts.values()}.isdisjoint(TAGS):
                self._edit.delete("decisions", verdicts)
                self._edit.delete(
                    "aliases", column(self._db, "SELECT id FROM aliases WHERE subject_id = ?", subject_id)
                )
                self._edit.delete("subjects", [subject_id])
                self._subjects[backup_id] = Removal.FORGOTTEN

    def _detectors(self) -> dict[str, str]:
        """Returns the name here of each one that remains, by its name in the backup."""
        ids = restore_detectors.restore(self._edit, self._tables)
        for row in map(self._placed, self._tables["detector_decisions"]):
            if detector_id := ids[row["detector_id"]]:
                answer = row["photo_id"], row["box"], row["verdict"], row["made"]
                detectors.decide(self._edit, detector_id, *answer)
        names = {each.id: each.name for each in detectors.everything(self._db)}
        return {row["name"]: names[here] for row in self._tables["detectors"] if (here := ids[row["id"]])}

    def _other_lists(self, names: Mapping[str, str | None]) -> None:
        subject_ids = {old: new for old, new in self._subjects.items() if not isinstance(new, Removal)}
        album_ids = restore_albums.restore(self._edit, self._tables, names)
        restoring = Restoring(self._edit, subject_ids, album_ids, names, self._tables)
        for each in _OTHER_LISTS:
            fields = each.photo_fields
            placed = [
                row | {field: self._photos[row[field]] for field in fields if row[field] is not None}
                for row in self._tables.get(each.name, [])
            ]
            each.restore(restoring, placed)


def _place(decision: Decision) -> tuple:
    return decision.photo_id, decision.subject_id, decision.face, decision.body, decision.time


def _box(sides: list[float]) -> Box:
    box = Box(*map(float, sides))
    if not all(-1 <= side <= 2 for side in box):
        raise ValueError(box)
    return box
