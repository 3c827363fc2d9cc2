"""Worker processes: one thread each, at low priority. One that crashes or hangs costs only its task."""

import faulthandler
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from ctypes import c_double
from functools import cache, partial
from itertools import islice
from logging.handlers import QueueHandler
from multiprocessing.context import SpawnContext
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar
from weakref import WeakSet

import psutil
from pebble import ProcessExpired, ProcessPool

from photo_tagger.errors import DamagedModel, UserError

Task = TypeVar("Task")
Result = TypeVar("Result")
Logged = tuple[Result, list[logging.LogRecord]]

log = logging.getLogger(__name__)

SECONDS_FOR_A_PHOTO = 120
HEARTBEAT_SECONDS = 0.2
PAUSED_SECONDS = 0.5  # with no heartbeat for so long, nobody is waiting for the results
STUCK = 1  # the exit status with which the watchdog ends a worker
QUEUED_FOR_EACH_WORKER = 12  # enough to keep them busy while the caller groups what it has
BYTES_FOR_EACH_WORKER = 700_000_000
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Otherwise glibc hands each photo's memory back to the system, and faults it in again for the next.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(128 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
CUT_SHORT = (TimeoutError, ProcessExpired, BrokenProcessPool)
STOPPED = "A background process was ended, perhaps for lack of memory; please try again."

_heartbeat: list[c_double] = []  # in a worker: when the main process last asked for results


class Failure(NamedTuple):
    reason: str
    lasting: bool = True  # trying the same file again would fail again


def usable_cores() -> int:
    """As many as this process may run on and the memory allows."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return max(min(cores, psutil.virtual_memory().available // BYTES_FOR_EACH_WORKER), 1)


class _LockKeepingContext(SpawnContext):
    """Pebble drops its locks before it ends its workers, and one that is still starting would miss them."""

    def __init__(self) -> None:
        self._locks: list[Any] = []

    def RLock(self) -> Any:
        self._locks.append(lock := super().RLock())
        return lock


class Workers:
    """The processes start with the first task and last until `close`."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: ProcessPool | None = None
        self._scheduled = WeakSet[Future[Any]]()
        self._heartbeat: Any = None

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], seconds: float | None = None
    ) -> Iterator[list[tuple[Task, Result | Failure]]]:
        """Run a module-level function on each task, and yield what has finished, if only nothing, at every
        heartbeat. Tasks are drawn as they are needed, so memory is bounded.

        A task that is cut short gets a second try, as the computer may have slept or run short of memory.
        """
        waiting, running, retried = iter(tasks), dict[Future[Any], Task](), set[Future[Any]]()
        start = partial(self._start, function, seconds=seconds or SECONDS_FOR_A_PHOTO)
        try:
            while True:
                for task in islice(waiting, self.count * QUEUED_FOR_EACH_WORKER - len(running)):
                    running[start(task)] = task
                if not running:
                    return
                self._heartbeat.value = time.monotonic()
                wait(running, HEARTBEAT_SECONDS)
                self._close_if_broken()
                finished = []
                for future in [future for future in running if future.done()]:
                    task = running.pop(future)
                    if isinstance(future.exception(), CUT_SHORT) and future not in retried:
                        retried.add(again := start(task))
                        running[again] = task
                    else:
                        finished.append((task, _outcome(future)))
                yield finished
        finally:
            for future in running:
                future.cancel()

    def call(self, function: Callable[[Task], Result], task: Task) -> Iterator[None]:
        """Run one long task, yielding at every heartbeat until it ends, and raise what it raises."""
        future = self._start(function, task, None)
        try:
            while not wait([future], HEARTBEAT_SECONDS).done:
                self._close_if_broken()
                yield None
            _result(future)
        except (ProcessExpired, BrokenProcessPool) as error:
            raise UserError(STOPPED) from error
        finally:
            future.cancel()

    def wind_down(self) -> None:
        """When there are no more tasks. The pool is slow to notice, so a later `close` need not wait."""
        if self._pool:
            self._pool.stop()

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.stop()
            pool.join()

    def _start(
        self, function: Callable[[Task], Result], task: Task, seconds: float | None
    ) -> Future[Logged[Result]]:
        self._close_if_broken()
        with nullcontext() if self._pool else _ignoring_ctrl_c():
            self._pool = self._pool or self._new_pool()
            future = self._pool.schedule(_run_and_log, [function, task], timeout=seconds)
        self._scheduled.add(future)
        return future

    def _new_pool(self) -> ProcessPool:
        os.environ.update(KEEP_MEMORY)  # read as a process starts
        context: Any = _LockKeepingContext()
        self._heartbeat = context.RawValue(c_double)
        return ProcessPool(
            self.count, initializer=_become_worker, initargs=[self._heartbeat], context=context
        )

    def _close_if_broken(self) -> None:
        """Pebble gives up on a pool whose worker dies between tasks, and never answers the queued ones."""
        if self._pool and not self._pool.active:
            self.close()
            for future in self._scheduled:
                if not future.done():
                    future.set_exception(BrokenProcessPool())


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Processes started meanwhile ignore it from birth. Pebble sees to that only once Python has loaded."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


@contextmanager
def watchdog() -> Iterator[None]:
    """In a worker, around a task with no time limit. It must keep reaching a `checkpoint`."""
    checkpoint()
    try:
        yield
    finally:
        if _heartbeat:
            faulthandler.cancel_dump_traceback_later()


def checkpoint() -> None:
    """In a worker. Wait while the job is paused, and put off the watchdog, which ends a stuck process."""
    while _heartbeat:
        faulthandler.dump_traceback_later(SECONDS_FOR_A_PHOTO, file=_nowhere(), exit=True)
        if time.monotonic() - _heartbeat[0].value < PAUSED_SECONDS:
            return
        time.sleep(HEARTBEAT_SECONDS / 2)


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _run_and_log(function: Callable[[Task], Result], task: Task) -> Logged[Result]:
    """In a worker. What the task logs goes back with its result, as only the main process writes the log."""
    records = SimpleQueue[logging.LogRecord]()
    logger = logging.getLogger("photo_tagger")
    logger.setLevel(logging.DEBUG)
    logger.handlers = [QueueHandler(records)]
    return function(task), [records.get() for _ in range(records.qsize())]


def _result(future: Future[Logged[Result]]) -> Result:
    result, records = future.result()
    for record in records:
        if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
            logger.handle(record)
    return result


def _outcome(future: Future[Logged[Result]]) -> Result | Failure:
    try:
        return _result(future)
    except (TimeoutError, ProcessExpired) as error:
        is_stuck = not isinstance(error, ProcessExpired) or error.exitcode == STUCK
        return Failure("Reading it took too long." if is_stuck else "Reading it crashed the decoder.")
    except BrokenProcessPool as error:
        raise UserError(STOPPED) from error
    except (DamagedModel, ImportError):  # every other photo would fail too
        raise
    except UserError as error:
        return Failure(str(error), lasting=False)
    except Exception as error:  # a fault of ours on one photo must not cost the user the rest
        log.exception("A worker failed.")
        return Failure(f"It could not be analysed ({type(error).__name__}: {error}).", lasting=False)


def _become_worker(heartbeat: c_double) -> None:
    _heartbeat.append(heartbeat)
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    process = psutil.Process()
    process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else max(process.nice(), 10))
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(ImportError):  # the first task that needs it says so
        import cv2

        cv2.setNumThreads(1)  # its environment variable has no effect on Windows and macOS


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
