"""The whole library as JSON or CSV, written as it is read."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

Entry = dict[str, Any]  # one path of one photo, as docs/formats.md describes

_SIDES = ("left", "top", "right", "bottom")
_COLUMNS = ["path", "taken", "width", "height", "name", "kind", "status", "group", "score"]
_COLUMNS += [f"{box}_{side}" for box in ("face", "body") for side in _SIDES]
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def write_json(entries: Iterable[Entry], stream: TextIO) -> None:
    """In ASCII, with escapes, so that even a path that is not UTF-8 comes back exactly."""
    stream.write('{"photos": [')
    for index, entry in enumerate(entries):
        stream.write(("," if index else "") + "\n" + json.dumps(entry))
    stream.write("\n]}\n")


def write_csv(entries: Iterable[Entry], stream: TextIO) -> None:
    """A row for each appearance and find, and one for a photo that has neither."""
    writer = csv.DictWriter(stream, _COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for entry in entries:
        for row in list(_rows(entry)) or [{}]:
            writer.writerow({column: _as_text(cell) for column, cell in (entry | row).items()})


def _rows(entry: Entry) -> Iterator[Entry]:
    for appearance in entry["appearances"]:
        yield appearance | _sides("face", appearance["face"]) | _sides("body", appearance["body"])
    for find in entry["finds"]:
        yield find | {"kind": "find"} | _sides("body", find["box"])


def _sides(prefix: str, box: Iterable[float] | None) -> Entry:
    return {f"{prefix}_{side}": number for side, number in zip(_SIDES, box or (), strict=False)}


def _as_text(cell: object) -> object:
    """An apostrophe stops a spreadsheet from running a cell as a formula."""
    if not isinstance(cell, str):
        return cell
    cell = cell.encode(errors="backslashreplace").decode()
    return f"'{cell}" if _FORMULA.match(cell) else cell
