"""Reading the labelled public sets, for benchmarks, recipes and tests."""

import json
from pathlib import Path


def labelled(folder: Path, part: str) -> dict[Path, list[dict]]:
    """Each photo under `folder/part`, with its labelled objects (`box`, `id`, `ignore`)."""
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    return {folder / name: objects for name, objects in labels.items() if name.startswith(f"{part}/")}
