"""How well people are grouped by each cue, by each engine, and among many strangers.

Figures are the recall and precision of pairs of labelled appearances; one that was not found pairs with none.

python -m benchmarks.recognition DATA [cues] [engines] [strangers]
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.made_up import store_analysis
from photo_tagger.appearance import PERSON, Appearance
from photo_tagger.catalog import photos
from photo_tagger.catalog.database import column
from photo_tagger.library import Library
from photo_tagger.library.recognition import recognise
from photo_tagger.models.store import ModelStore
from photo_tagger.photos.reading import read_photo
from photo_tagger.records.photos import CaptureTime, Metadata
from photo_tagger.vision.analyser import Analyser
from photo_tagger.vision.bodies import mpeg7
from photo_tagger.vision.bodies.clothes import Clothes, cut_clothes
from photo_tagger.vision.engine import DECODE_SIZE, Engine
from training.labels import equal_pairs, labelled, matched

ENGINES = {
    "first choices": ("yunet", "edgeface", "yolox", "reid"),
    "stand-ins": ("yunet", "dlib-face", "dlib-landmarks", "detr", "dinov2"),
    "only the model hub": ("yunet", "detr", "dinov2"),
    "built in": (),
}
MPEG7 = {
    "Color Structure": mpeg7.color_structure,
    "Scalable Color": mpeg7.scalable_color,
    "Edge Histogram": mpeg7.edge_histogram,
}
STRANGER = "stranger"
SCENES = ("street", "outings", "turns")


class Photo(NamedTuple):
    path: Path
    taken: CaptureTime | None
    found: list[Appearance]
    labels: list[tuple[str, int | None]]  # each labelled individual, and which of the found it is


@cache
def analysed(folder: Path, engine: str = "first choices", part: str = "album") -> list[Photo]:
    analyser, album = Analyser(Engine.using(ENGINES[engine]), ModelStore()), []
    for path, things in labelled(folder, part).items():
        decode = cache(lambda size, path=path: read_photo(path, size).pixels)
        detection = analyser.detect(decode)
        faces, clothes = analyser.embed_faces(decode, detection), analyser.embed_clothes(decode, detection)
        found = [
            replace(one, face_embedding=face, body_embedding=worn)
            for one, face, worn in zip(detection.appearances, faces, clothes, strict=True)
            if one.kind == PERSON
        ]
        wanted = [thing for thing in things if "box" in thing and not thing.get("ignore")]
        boxes, least = (
            ([a.body for a in found], 0.5) if folder.name in SCENES else ([a.face for a in found], 0.2)
        )
        matches = matched(wanted, boxes, least)
        album.append(
            Photo(
                path,
                read_photo(path, 64).metadata.taken,
                found,
                [(t["id"], matches.get(n)) for n, t in enumerate(wanted)],
            )
        )
    return album


def pair_figures(album: list[Photo]) -> tuple[float, float]:
    """Of the groups that a library makes of these photos."""
    placed = []
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch)) as library:
        with library.catalog.writing() as db:
            for path, taken, found, _ in album:
                metadata = Metadata(1, 1, taken=taken)
                photos.put_metadata(db, photo_id := photos.add(db, str(path), metadata), path, metadata)
                store_analysis(db, photo_id, found)
        recognise(library.catalog)
        with library.catalog.reading() as db:
            groups = iter(column(db, "SELECT group_id FROM appearances ORDER BY id"))
    for photo in album:
        own = {index: next(groups) for index in range(len(photo.found))}
        placed += [(who, own.get(index)) for who, index in photo.labels]
    labelled_only = [(who, group) for who, group in placed if who != STRANGER]
    grouped = [(who, group) for who, group in labelled_only if group]
    intruders = Counter(group for who, group in placed if who == STRANGER)
    right, made = equal_pairs(grouped), equal_pairs(group for _, group in grouped)
    made += sum(intruders[group] for _, group in grouped)
    return right / equal_pairs(who for who, _ in labelled_only), right / max(made, 1)


def _without(album: list[Photo], embedding: str) -> list[Photo]:
    return [
        photo._replace(found=[replace(one, **{embedding: None}) for one in photo.found]) for photo in album
    ]


def _with_built_in_clothes(album: list[Photo]) -> list[Photo]:
    clothes, changed = Clothes(), []
    for photo in album:
        described = clothes.embed(read_photo(photo.path, DECODE_SIZE).pixels, photo.found)
        found = [replace(one, body_embedding=d) for one, d in zip(photo.found, described, strict=True)]
        changed.append(photo._replace(found=found))
    return changed


def pairs_of(album: list[Photo], describe: Callable, power: int) -> tuple[np.ndarray, np.ndarray]:
    """For the labelled pairs within events: whether they are of one person, and the L1 or L2 distance."""
    people = [
        (photo.taken.local.date(), who, describe(photo, photo.found[index]))
        for photo in album
        for who, index in photo.labels
        if index is not None and photo.found[index].body_embedding
    ]
    days, names, vectors = map(np.array, zip(*people, strict=True))
    ones, others = np.nonzero(np.triu(days[:, None] == days, 1))
    return names[ones] == names[others], np.linalg.norm(vectors[ones] - vectors[others], power, axis=1)


def rankings(album: list[Photo], built_in: list[Photo]) -> dict[str, float]:
    """The average precision of those pairs when ranked by each embedding of clothes."""
    distances = {}
    for title, embedding in MPEG7.items():
        same, distances[title] = pairs_of(album, partial(_described_by, embedding), 1)
    distances["the three summed"] = sum(each / each.mean() for each in distances.values())
    for title, each in {"the three with colour bands": built_in, "colours with the network": album}.items():
        _, distances[title] = pairs_of(each, lambda _, one: one.body_embedding.vector, 2)
    return {title: average_precision_score(same, -each) for title, each in distances.items()}


def _described_by(embedding: Callable, photo: Photo, one: Appearance) -> np.ndarray:
    return embedding(*_patch(photo.path, one.body, one.face))


def cues(data: Path) -> Iterator[list[str]]:
    albums = [analysed(data / name) for name in SCENES]
    built_in = [_with_built_in_clothes(album) for album in albums]
    yield ["clothes (average precision)", *SCENES]
    columns = list(map(rankings, albums, built_in))
    yield from ([title, *(f"{each[title]:.3f}" for each in columns)] for title in columns[0])

    yield ["cues (recall / precision)", *SCENES]
    rows = {
        "faces alone": [_without(album, "body_embedding") for album in albums],
        "figures alone, built in": [_without(album, "face_embedding") for album in built_in],
        "figures alone, with the network": [_without(album, "face_embedding") for album in albums],
        "fused, built in": built_in,
        "fused, with the network": albums,
    }
    yield from ([title, *map(_cell, each)] for title, each in rows.items())


@cache
def _patch(path: Path, *boxes) -> tuple[np.ndarray, np.ndarray]:
    return cut_clothes(read_photo(path, DECODE_SIZE).pixels, *boxes)


def engines(data: Path) -> Iterator[list[str]]:
    sets = (*SCENES, "portraits", "profiles")
    yield ["engine (recall / precision)", *sets]
    for title in ENGINES:
        yield [title, *(_cell(analysed(data / name, title)) for name in sets)]


def strangers(data: Path) -> Iterator[list[str]]:
    """The added people count against precision wherever they join a labelled person's group."""
    album, crowd = analysed(data / "portraits"), analysed(data / "train/faces", part="photos")
    crowd = [
        Photo(
            path,
            CaptureTime(datetime(1980, 1, 1) + timedelta(days=n)),
            found,
            [(STRANGER, i) for i in range(len(found))],
        )
        for n, (path, _, found, _) in enumerate(crowd)
    ]
    yield ["photos of strangers", "portraits (recall / precision)"]
    for count in (0, len(crowd) // 4, len(crowd)):
        yield [str(count), _cell(album + crowd[:count])]


def _cell(album: list[Photo]) -> str:
    return "{:.3f} / {:.3f}".format(*pair_figures(album))


def main(data: Path, only: list[str]) -> None:
    for table in (cues, engines, strangers):
        if table.__name__ in only or not only:
            for row in table(data):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
