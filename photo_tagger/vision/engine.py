"""Which implementation does each job of analysis. Importing this loads none of them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

DECODE_SIZE = 1600  # the least longer side worth decoding: small faces and drawn boxes need the pixels
SCAN_SIZE = 800  # enough for most photos, and quicker; the analyser asks for more where it is not
DETECT_REVISION = 3  # rises when the same detectors come to give different results


class Implementation(NamedTuple):
    name: str
    models: tuple[str, ...] = ()  # the downloaded models that it needs
    revision: int = 2  # of an embedder; rises when it comes to give different embeddings


# Each job's implementations, best first. The last is built in.
JOBS = {
    "face_finder": (Implementation("yunet", ("yunet",)), Implementation("components")),
    "figure_finder": (
        Implementation("yolox", ("yolox",)),
        Implementation("detr", ("detr",)),
        Implementation("edgelets"),
    ),
    "face_embedder": (
        Implementation("edgeface", ("edgeface",)),
        Implementation("resnet", ("dlib-face", "dlib-landmarks")),
        Implementation("components"),
    ),
    "clothes_embedder": (
        Implementation("reid", ("reid",), revision=3),
        Implementation("dinov2", ("dinov2",)),
        Implementation("mpeg7"),
    ),
    "animal_embedder": (Implementation("dinov2", ("dinov2",)), Implementation("mpeg7")),
}
JOBS_OF_STAGE = {
    "detect": ("face_finder", "figure_finder"),
    "faces": ("face_embedder",),
    "clothes": ("clothes_embedder",),
    "animals": ("animal_embedder",),
}


@dataclass(frozen=True)
class Engine:
    """The name of the implementation chosen for each job."""

    face_finder: str
    figure_finder: str
    face_embedder: str
    clothes_embedder: str
    animal_embedder: str

    @classmethod
    def using(cls, ready: Collection[str]) -> "Engine":
        """The best that these downloaded models allow. With none, the built-in engine."""
        return cls(**{job: best(job, ready).name for job in JOBS})

    @property
    def has_dinov2(self) -> bool:
        return self.animal_embedder == "dinov2"

    @property
    def versions(self) -> dict[str, str]:
        """For each stage, a string that differs between two engines whenever their results may."""
        versions = {}
        for stage, jobs in JOBS_OF_STAGE.items():
            chosen = [JOBS[job][_rank(job, getattr(self, job))] for job in jobs]
            revision = DETECT_REVISION if stage == "detect" else chosen[0].revision
            versions[stage] = f"{'+'.join(each.name for each in chosen)}/{revision}"
        return versions

    def is_better(self, stage: str, version: str) -> bool:
        """Whether results of this version came from better implementations than this engine has.

        That is so if one of the stage's implementations ranked higher, and none lower.
        """
        names = version.partition("/")[0].split("+")
        gains = [
            _rank(job, getattr(self, job)) - _rank(job, name)
            for job, name in zip(JOBS_OF_STAGE[stage], names, strict=False)
        ]
        return min(gains) >= 0 and max(gains) > 0


def best(job: str, models: Collection[str]) -> Implementation:
    """The job's first implementation that needs none but these models."""
    return next(each for each in JOBS[job] if all(model in models for model in each.models))


def _rank(job: str, name: str) -> int:
    """0 for a job's first choice. An unknown name ranks last of all."""
    names = [each.name for each in JOBS[job]]
    return names.index(name) if name in names else len(names)
