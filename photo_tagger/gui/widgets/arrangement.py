"""Where a grid's tiles and headings go. Plain arithmetic, quick enough to redo for 100,000 tiles."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

HEADING_HEIGHT = 38
_SECTION_GAP = 16
_NARROWEST_SECTION = 290  # room for a heading
_LETTER_WIDTH, _DETAIL_WIDTH = 9, 90  # a long title gets more
_STRETCH = 1.2  # a section's last row may grow this much to fill the width
_ASPECTS = (0.5, 3.0)  # beyond these a tile is cropped


class GridSection(NamedTuple):
    items: Sequence[Any]
    title: str = ""
    detail: str = ""
    aspects: Sequence[float] | None = None  # width over height of each item; None makes them square
    landmark: str = ""  # what the scrubber calls this part, such as a year
    compact: bool = False  # though square, it may share a line with its neighbours


class GridContents:
    """A grid's sections, with their items numbered straight through. Build it in the background."""

    def __init__(
        self, sections: Sequence[GridSection] = (), key: Callable[[Any], Hashable] | None = None
    ) -> None:
        self.sections = [section for section in sections if section.items]
        self.items = list(chain.from_iterable(section.items for section in self.sections))
        self.keys: list[Any] = list(map(key, self.items)) if key else self.items
        self.index_of = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self.starts = [0, *accumulate(len(section.items) for section in self.sections)]
        self.edges = [0.0, *accumulate(chain.from_iterable(map(_shown_aspects, self.sections)))]

    def section_of(self, index: int) -> GridSection:
        return self.sections[bisect_right(self.starts, index) - 1]

    def span_of(self, section: int) -> range:
        return range(self.starts[section], self.starts[section + 1])


def _shown_aspects(section: GridSection) -> list[float]:
    low, high = _ASPECTS
    if section.aspects is None:
        return [1.0] * len(section.items)
    return [low if each < low else high if each > high else each for each in section.aspects]


class TileRow(NamedTuple):
    top: int
    left: int
    height: float  # of its pictures, without their captions
    first: int
    stop: int


class SectionHeading(NamedTuple):
    top: int
    left: int
    width: int
    section: int


class GridArrangement:
    """Rows that fill the width. Short sections of photos share a line."""

    def __init__(self, contents: GridContents, width: int, size: int, gap: int, caption: int = 0) -> None:
        self._contents, self._width, self._size, self._gap = contents, max(width, size), size, gap
        self._caption = caption
        self._columns = max(round((self._width + gap) / (size + gap)), 1)
        self._pitch = (self._width + gap) // self._columns
        self.rows: list[TileRow] = []
        self.headings: list[SectionHeading] = []
        self.height = 0
        self._arrange()

    def rect(self, index: int) -> tuple[int, int, int, int]:
        """Left, top, width and height of a tile, with its caption."""
        return self._rect(self.rows[bisect_right(self.rows, index, key=lambda row: row.first) - 1], index)

    def tiles_between(self, top: int, bottom: int) -> Iterator[tuple[int, tuple[int, int, int, int]]]:
        start = bisect_left(self.rows, top - 2 * self._size - self._caption, key=lambda row: row.top)
        stop = bisect_right(self.rows, bottom, key=lambda row: row.top)
        for row in self.rows[start:stop]:
            if row.top + row.height + self._caption > top:
                for index in range(row.first, row.stop):
                    yield index, self._rect(row, index)

    def headings_between(self, top: int, bottom: int) -> list[SectionHeading]:
        start = bisect_right(self.headings, top - HEADING_HEIGHT, key=lambda heading: heading.top)
        return self.headings[start : bisect_right(self.headings, bottom, key=lambda heading: heading.top)]

    def neighbour(self, index: int, distance: int) -> int:
        """The tile in another row that is nearest to this far below a tile (or above, if negative)."""
        left, top, width, _ = self.rect(index)
        reach = abs(distance) + 4 * self._size + self._caption
        candidates = [
            (abs(y - top - distance), abs(x + w / 2 - left - width / 2), other)
            for other, (x, y, w, _) in self.tiles_between(top - reach, top + reach)
            if (y - top) * distance > 0
        ]
        return min(candidates)[2] if candidates else index

    def _rect(self, row: TileRow, index: int) -> tuple[int, int, int, int]:
        edges = self._contents.edges
        start = row.left + (index - row.first) * self._gap - edges[row.first] * row.height
        left, right = round(start + edges[index] * row.height), round(start + edges[index + 1] * row.height)
        return left, row.top, right - left, round(row.height) + self._caption

    def _arrange(self) -> None:
        edges, starts = self._contents.edges, self._contents.starts
        top, free = 0, self._width  # `free` is where the next short section could start, on the line at `top`
        for number, section in enumerate(self._contents.sections):
            first, stop = starts[number], starts[number + 1]
            natural = (edges[stop] - edges[first]) * self._size + (stop - first - 1) * self._gap
            if section.aspects:
                heading = max(_NARROWEST_SECTION, _LETTER_WIDTH * len(section.title) + _DETAIL_WIDTH)
                width, spacing = max(round(natural), heading), 2 * _SECTION_GAP
            else:  # squares keep to their columns
                columns = stop - first + 1 if section.compact else self._columns
                width, spacing = columns * self._pitch - self._gap, self._gap
            if free + width > self._width:
                top, free = self.height + (_SECTION_GAP if number else 0), 0
            if section.title:
                self.headings.append(SectionHeading(top, free, min(width, self._width), number))
            add_rows = self._add_justified if section.aspects else self._add_squares
            self.height = add_rows(top + (HEADING_HEIGHT if section.title else 0), free, first, stop)
            free += width + spacing

    def _add_squares(self, top: int, left: int, first: int, stop: int) -> int:
        columns, side = self._columns, self._pitch - self._gap
        for start in range(first, stop, columns):
            self.rows.append(TileRow(top, left, side, start, min(start + columns, stop)))
            top += side + self._caption + self._gap
        return top

    def _add_justified(self, top: int, left: int, first: int, stop: int) -> int:
        edges, room, start = self._contents.edges, self._width / self._size, first
        while first < stop:
            full = edges[first] + room
            end = min(bisect_left(edges, full, first + 1, stop + 1), stop)
            if end > first + 1 and edges[end] - full > full - edges[end - 1]:
                end -= 1
            height = (self._width - (end - first - 1) * self._gap) / (edges[end] - edges[first])
            if end == stop and (first == start or height > _STRETCH * self._size):
                height = min(height, self._size)
            height = min(height, 2 * self._size)
            self.rows.append(TileRow(top, left, height, first, end))
            top += round(height) + self._caption + self._gap
            first = end
        return top
