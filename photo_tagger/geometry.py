"""The box. Everywhere it is left, top, right, bottom, in fractions of the upright picture."""

from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return max(self.right - self.left, 0.0)

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 0.0)

    @property
    def area(self) -> float:
        return self.width * self.height

    def intersection(self, other: "Box") -> "Box":
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def iou(self, other: "Box") -> float:
        """Intersection over union."""
        common = self.intersection(other).area
        return common / (self.area + other.area - common) if common else 0.0

    def share_in(self, other: "Box") -> float:
        """How much of this box lies inside the other."""
        common = self.intersection(other).area
        return common / self.area if common else 0.0

    def part(self, left: float, top: float, right: float, bottom: float) -> "Box":
        """The region at these fractions of this box. Fractions outside 0 to 1 reach beyond it."""
        return Box(
            self.left + left * self.width,
            self.top + top * self.height,
            self.left + right * self.width,
            self.top + bottom * self.height,
        )

    def clipped(self) -> "Box":
        return self.intersection(WHOLE)


WHOLE = Box(0.0, 0.0, 1.0, 1.0)
