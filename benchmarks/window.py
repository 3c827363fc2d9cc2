"""How quickly the window answers: during a real scan, and on large libraries.

    python -m benchmarks.window DATA [--large FOLDER] [--album FOLDER...] [--seconds 40]

The large libraries are those left by `python -m benchmarks.large_library DATA --keep FOLDER`.
Each trial starts the program afresh, on the screen if there is one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGETS = {
    "first thumbnails": "2,000 ms",
    "first people": "10,000 ms",
    "longest stall of the window's thread": "50 ms",
    "window open, with photos showing": "1,500 ms",
    "a frame": "16 ms",
    "the window's peak memory": "700 MB",
} | dict.fromkeys(["a search", "opening", "naming", "merging", "undoing"], "100 ms")


def trial(name: str, library: Path, *arguments: object) -> dict[str, str]:
    screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    environment = ({} if screen else {"QT_QPA_PLATFORM": "offscreen"}) | dict(os.environ)
    words = ["-m", "benchmarks.window_trials", name, time.time(), library, *arguments]
    ran = subprocess.run(
        [sys.executable, *map(str, words)], env=environment, stdout=subprocess.PIPE, check=True
    )
    return json.loads(ran.stdout)


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| |", *(f"{title} |" for title in columns), "target |")
    print("|---" * (len(columns) + 2) + "|")
    for what in dict.fromkeys(what for figures in columns.values() for what in figures):
        target = next((limit for start, limit in TARGETS.items() if what.startswith(start)), "")
        print(f"| {what} |", *(f"{figures.get(what, '')} |" for figures in columns.values()), f"{target} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--large", type=Path, help="holds SIZE/library for each size")
    parser.add_argument(
        "--album", type=Path, nargs="+", help="scan these, in place of outings and gatherings"
    )
    parser.add_argument("--seconds", type=float, default=40, help="how long to watch the scan; 0 skips it")
    arguments = parser.parse_args()
    if arguments.seconds:
        albums = arguments.album or [arguments.data / name / "album" for name in ("outings", "gatherings")]
        with tempfile.TemporaryDirectory() as scratch:
            print_table({"during a first scan": trial("scanning", Path(scratch), arguments.seconds, *albums)})
    if arguments.large:
        sizes = sorted(int(each.parent.name) for each in arguments.large.glob("*/library"))
        print_table(
            {f"{size:,} photos": trial("large", arguments.large / str(size) / "library") for size in sizes}
        )


if __name__ == "__main__":
    main()
