"""The folder of prepared models."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs

from photo_tagger.models.known import MODELS, Model


class ModelStore:
    def __init__(self, folder: Path | None = None, models: Sequence[Model] = MODELS) -> None:
        default = (
            os.environ.get("PHOTO_TAGGER_MODELS")
            or platformdirs.user_data_path("photo-tagger", False) / "models"
        )
        self.folder = Path(folder or default)
        self._models = {model.name: model for model in models}

    def path(self, name: str) -> Path:
        return self.folder / self._models[name].prepared

    def ready(self) -> set[str]:
        return {name for name in self._models if self.path(name).is_file()}

    def missing(self) -> list[Model]:
        ready = self.ready()
        return [model for name, model in self._models.items() if name not in ready]

    def fetch(self, progress: Callable[[str, int, int], None]) -> dict[str, str]:
        return {model.name: "fetching is switched off" for model in self.missing()}

    def import_from(self, folder: Path) -> list[Model]:
        from photo_tagger.models.preparing import prepare

        self.folder.mkdir(parents=True, exist_ok=True)
        imported = []
        for path in folder.rglob("*"):
            for model in self.missing():
                file = model.unpacked or model.download
                if (
                    path.stat().st_size == file.size
                    and hashlib.sha256(path.read_bytes()).hexdigest() == file.sha256
                ):
                    try:
                        self.path(model.name).write_bytes(prepare(model.name, path))
                        imported.append(model)
                    except ImportError:
                        continue
        return imported
