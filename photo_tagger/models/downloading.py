"""Downloading one model from its makers, and installing it."""

import os
import threading
from concurrent.futures import CancelledError
from pathlib import Path

import requests
from filelock import FileLock

from photo_tagger.errors import UserError
from photo_tagger.models.installing import install, matches
from photo_tagger.models.known import HUB, Model

SECONDS_TO_CONNECT = 4
SECONDS_OF_SILENCE = 20  # a scan is waiting
PATIENT_SECONDS_OF_SILENCE = 300  # a user is watching, and can cancel; some mirrors fetch before they answer
CHUNK = 1 << 16
WRONG_FILE = "the download was not the published file"


class Download:
    """Runs from the moment it is made, on a thread that nobody need wait for."""

    def __init__(self, model: Model, target: Path, patient: bool) -> None:
        self.model, self._target = model, target
        self.received, self.failure = 0, ""
        self.finished, self._cancelled = threading.Event(), threading.Event()
        self._silence = PATIENT_SECONDS_OF_SILENCE if patient else SECONDS_OF_SILENCE
        threading.Thread(target=self._run, daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        try:
            self._target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._target.with_suffix(".lock")):
                if not self._target.is_file():  # another process may have got it meanwhile
                    self._obtain(self._target.with_suffix(".download"))
        except Exception as error:  # whatever it is, the scan goes on without this model
            self.failure = _reason(error)
        finally:
            self.finished.set()

    def _obtain(self, part: Path) -> None:
        """A broken or cancelled transfer leaves its part for the next attempt to carry on from."""
        if not part.is_file() or part.stat().st_size < self.model.size:
            self._transfer(part)
        if not matches(part, self.model.download):
            part.unlink()
            raise UserError(WRONG_FILE)
        self.received = self.model.size
        install(self.model, part, self._target)
        part.unlink()

    def _transfer(self, part: Path) -> None:
        url = self.model.url.replace(HUB, (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/"))
        start = part.stat().st_size if part.is_file() else 0
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        timeout = SECONDS_TO_CONNECT, self._silence
        with requests.get(url, headers=headers, timeout=timeout, stream=True) as response:
            response.raise_for_status()
            with part.open("ab" if response.status_code == requests.codes.partial_content else "wb") as file:
                for chunk in response.iter_content(CHUNK):
                    if self._cancelled.is_set():
                        raise CancelledError
                    file.write(chunk)
                    self.received = min(file.tell(), self.model.size)
                    if file.tell() > self.model.size:
                        return


def _reason(error: Exception) -> str:
    match error:
        case requests.HTTPError(response=response) if response is not None:
            return f"its server refused it (HTTP {response.status_code})"
        case requests.Timeout():
            return "its server did not answer in time"
        case requests.exceptions.SSLError():
            return "its server's certificate is not trusted"
        case requests.RequestException():
            return "the connection to its server failed"
        case OSError():
            return f"it could not be saved ({error.strerror})"
    return str(error) or type(error).__name__
