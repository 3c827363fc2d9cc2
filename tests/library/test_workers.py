import logging
import multiprocessing
import os
import signal
import time
from contextlib import closing
from multiprocessing.context import SpawnProcess

import pytest

from photo_tagger.library.indexing.workers import Workers


@pytest.fixture
def workers():
    with closing(Workers(1)) as workers:
        yield workers
    assert multiprocessing.active_children() == []


def results(workers, function, tasks, seconds=None):
    return dict(pair for finished in workers.map(function, tasks, seconds) for pair in finished)


def unlucky_once(path):
    if not path.exists():
        path.touch()
        os._exit(137) if path.name == "killed" else time.sleep(600)
    return path.name


def process_id(_):
    return os.getpid()


@pytest.mark.parametrize("luck", ["killed", "asleep"])
def test_a_task_that_is_cut_short_gets_a_second_try(workers, tmp_path, luck):
    assert results(workers, unlucky_once, [tmp_path / luck], seconds=3) == {tmp_path / luck: luck}


def test_work_goes_on_after_an_idle_worker_is_killed(workers):
    os.kill(results(workers, process_id, [0])[0], signal.SIGTERM)
    assert results(workers, abs, range(-30, 0)) == {n: -n for n in range(-30, 0)}


def test_workers_that_are_closed_as_they_start_print_nothing(monkeypatch, capfd):
    def terminate_late(worker):
        time.sleep(1)
        terminate(worker)

    terminate = SpawnProcess.terminate
    monkeypatch.setattr(SpawnProcess, "terminate", terminate_late)
    monkeypatch.setattr("photo_tagger.library.indexing.workers.HEARTBEAT_SECONDS", 0.001)
    monkeypatch.setattr("pebble.CONSTS.sleep_unit", 0.001)
    with closing(Workers(1)) as workers:
        next(workers.map(abs, [0]))
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_worker_that_is_still_starting_ignores_ctrl_c(workers, capfd, monkeypatch):
    monkeypatch.setattr("photo_tagger.library.indexing.workers.HEARTBEAT_SECONDS", 0.01)
    job = workers.map(process_id, [0])
    finished = next(job)
    (worker,) = multiprocessing.active_children()
    os.kill(worker.pid, signal.SIGINT)
    assert [pair for some in (finished, *job) for pair in some] == [(0, worker.pid)]
    assert capfd.readouterr().err == ""


def warn_or_fail(number):
    logging.getLogger("photo_tagger.stage").warning("Dividing by %d.", number)
    return 1 / number


def test_a_workers_messages_and_tracebacks_reach_the_log(workers, caplog):
    assert "ZeroDivisionError" in results(workers, warn_or_fail, [0, 2])[0].reason
    assert "Dividing by 2." in caplog.text
    assert "in warn_or_fail" in caplog.text
