"""Turning a published file into the one that the program runs."""

from importlib import import_module
from pathlib import Path

from safetensors.numpy import load_file


def prepare(name: str, source: Path) -> bytes:
    if name in ("detr", "dinov2"):
        return (
            import_module(f"photo_tagger.models.{name}")
            .build(load_file(source), int8=True)
            .SerializeToString()
        )
    if name == "yunet":
        return import_module("photo_tagger.models.yunet").convert(source).SerializeToString()
    if name == "dlib-face":
        return import_module("photo_tagger.models.dlib_resnet").convert(source).SerializeToString()
    return source.read_bytes()
