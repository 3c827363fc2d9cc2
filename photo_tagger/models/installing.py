"""From a file as its makers published it to the one that the program runs."""

import bz2
import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from photo_tagger.errors import UserError
from photo_tagger.models.known import Model, Published


def matches(path: Path, published: Published) -> bool:
    try:
        if path.stat().st_size != published.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == published.sha256
    except OSError:
        return False


def find_published(folder: Path, models: Sequence[Model]) -> Iterator[tuple[Model, Path]]:
    """The first true copy, packed or not, of each of these models under a folder."""
    wanted = list(models)
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        if not wanted:
            return
        for model in wanted:
            if any(matches(path, file) for file in (model.download, model.unpacked) if file):
                wanted.remove(model)
                yield model, path
                break


def install(model: Model, source: Path, target: Path) -> None:
    """Prepare a file that has been checked. One conversion runs at a time, across all processes."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name("converting.lock")), TemporaryDirectory(dir=target.parent) as scratch:
            if target.is_file():
                return
            if model.unpacked and source.stat().st_size == model.download.size:
                packed, source = source.read_bytes(), Path(scratch, "unpacked")
                source.write_bytes(bz2.decompress(packed))
            for path, contents in _prepare(model, source, target).items():
                _write_whole(path, contents, Path(scratch, "prepared"))
    except OSError as error:
        raise UserError(f"it could not be saved in {target.parent} ({error.strerror})") from error
    except Exception as error:  # one model that will not convert must not cost the user the others
        raise UserError(f"it could not be converted ({type(error).__name__}: {error})") from error


def _prepare(model: Model, source: Path, target: Path) -> dict[Path, bytes]:
    """The files to write, the target last."""
    from safetensors.numpy import load_file

    from photo_tagger.models import accelerator, detr, dinov2, dlib_resnet, runtime, yunet

    match model.name:
        case "yunet":
            return {target: yunet.convert(source).SerializeToString()}
        case "dlib-face":
            return {target: dlib_resnet.build(dlib_resnet.load(source), int8=True).SerializeToString()}
        case "dinov2":
            return {target: dinov2.build(load_file(source), int8=True).SerializeToString()}
        case "detr":
            weights = load_file(source)
            compact = detr.build(weights, int8=True).SerializeToString()
            if runtime.accelerators():
                precise = detr.build(weights, int8=False).SerializeToString()
                if accelerator.pays(precise, compact, detr.trial_inputs()):
                    return {runtime.float_twin(target): precise, target: compact}
            return {
                runtime.quick_twin(target): detr.build_quick(weights).SerializeToString(),
                target: compact,
            }
    return {target: source.read_bytes()}


def _write_whole(path: Path, contents: bytes, scratch: Path) -> None:
    with scratch.open("wb") as file:
        file.write(contents)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(path)
