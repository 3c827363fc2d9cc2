"""The contour detector under its paper's protocol, and the product's default choice on the same pictures.

python -m benchmarks.contours DATA [horses|cars] [stages|default]
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks import side_views
from benchmarks.side_views import MASKED, SideViews
from photo_tagger.detectors.contours.fragments import grab_cut
from photo_tagger.detectors.contours.stages import Picture, Trainer
from photo_tagger.detectors.contours.star import Star
from photo_tagger.detectors.detector import Detector, learn
from photo_tagger.detectors.method import OBJECT, Lesson
from photo_tagger.geometry import Box

PUBLISHED = {"horses": 0.921, "cars": 0.928}
FEATURES, ROUNDS = 1000, 300
COPIES = {"horses": 2, "cars": 0}  # the cars are twice as many, and rigid


def stages(views: SideViews, copies: int) -> str:
    """Boxes serve only to make masks where the set has none: the first stage places the other things."""
    pictures = []
    for index, sample in enumerate(views.samples):
        middle = _centre(sample.box, sample.pixels)
        if index >= MASKED:
            pictures.append(
                Picture(sample.pixels, np.divide(sample.pixels.shape[:2], 2), doubt=views.off_centre)
            )
        elif views.masks:
            pictures.append(
                Picture(sample.pixels, np.argwhere(views.masks[index]).mean(axis=0), views.masks[index])
            )
        else:
            pictures.append(Picture(sample.pixels, middle, grab_cut(sample.pixels, sample.box)))
    trainer = Trainer(pictures[:MASKED], FEATURES)
    first = trainer.first_stage(views.backgrounds[:MASKED])
    examples = [each for picture in pictures for each in trainer.examples_of(picture, first, copies)]
    examples += [trainer.false_alarms(pixels, first) for pixels in views.backgrounds]
    second = trainer.boost(examples, ROUNDS)

    def recall(star: Star) -> float:
        return views.recall_at_equal_error(lambda pixels: star.peaks(pixels, 2 * trainer.apart))

    return f"first stage {recall(first):.1%}, second stage {recall(second):.1%}"


def default(views: SideViews) -> str:
    """As a user would get it: from boxes, and searching every scale."""
    choice = learn(Lesson(OBJECT, views.samples, backgrounds=views.backgrounds), None)
    detector = Detector.chosen(choice)

    def search(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        finds = detector.search(pixels)
        return np.array([_centre(find.box, pixels) for find in finds]), np.array(
            [find.score for find in finds]
        )

    return f"default ({choice.method}) {views.recall_at_equal_error(search):.1%}"


def _centre(box: Box, pixels: np.ndarray) -> np.ndarray:
    return np.array([box.top + box.bottom, box.left + box.right]) / 2 * pixels.shape[:2]


def main(data: Path, only: set[str]) -> None:
    for name in sorted(only & set(PUBLISHED) or PUBLISHED):
        views = getattr(side_views, name)(data)
        if "default" not in only:
            print(f"{name}: {stages(views, COPIES[name])}; published {PUBLISHED[name]:.1%}", flush=True)
        if "stages" not in only:
            print(f"{name}: {default(views)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), set(sys.argv[2:]))
