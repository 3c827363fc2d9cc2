"""Run by test_disasters.py: scans and edits, killed at seeded random moments, and checks after each.

It is a program of its own because it forks, which is what makes fifty fresh processes cheap.
"""

import os
import random
import signal
import sqlite3
import sys
import time
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from photo_tagger.geometry import Box
from photo_tagger.library import Library
from tests.fakes import finish
from tests.pictures import RED, mwg, packet, region, save
from tests.scans import confirmed, exported, make_scans_cheap, scan, tag

KILLS = 50
CORNER = Box(0.75, 0.5, 1.0, 0.875)


def work(folder, album, acknowledge):
    """Doing any part of this twice is the same as doing it once."""
    with Library(folder) as library:
        for part in sorted(album.iterdir()):
            scan(library, part)
            for path in sorted(part.glob("*.png")):
                for name, box in ((f"{path.stem} found", RED), (f"{path.stem} drawn", CORNER)):
                    tag(library, path, name, box)
                    acknowledge(f"{path.name}/{name}\n")
            finish(library.scanner.catch_up())
        return exported(library)


def work_until_killed(folder, album, seconds):
    """SIGPROF ends a process on the spot, after so much processor time however busy the machine is."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            work(folder, album, lambda line: os.write(writer, line.encode()))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        acknowledged = [line.split("/") for line in pipe.read().splitlines()]
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGPROF)
    return acknowledged, status != 0


def check(folder, acknowledged):
    with Library(folder) as library:
        names = {(file, name) for file, tags in confirmed(library).items() for name, _ in tags}
        assert names >= set(map(tuple, acknowledged))
        with closing(sqlite3.connect(library.catalog.path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def main(scratch):
    make_scans_cheap(pytest.MonkeyPatch())
    album = scratch / "album"
    for seed in range(4):
        save(album / f"{seed % 2}/{seed}.png", seed=seed)
        save(album / f"{seed % 2}/{seed}.jpg", seed=seed, xmp=packet(mwg(region("Imported"))))
    expected = work(scratch / "warm-up", album, len)
    began = time.process_time()
    assert work(scratch / "timed", album, len) == expected
    whole, moments, progress = time.process_time() - began, random.Random(7), []
    for attempt in range(4 * KILLS):
        folder = scratch / f"library {attempt}"
        acknowledged, killed = work_until_killed(folder, album, moments.uniform(0.001, 1.3 * whole))
        check(folder, acknowledged)
        assert work(folder, album, len) == expected
        progress += [len(acknowledged)] * killed
        if len(progress) == KILLS:
            break
    print(*progress)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
