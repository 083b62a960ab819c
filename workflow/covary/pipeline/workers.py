"""The warm workers. Imports cost more than a small report does, so each core pays for them once, not once per rule."""

import atexit
import contextlib
import gc
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import warnings
from collections.abc import Collection, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

lazy from covary.pipeline.running import perform

# Each role has libraries of its own. A worker keeps to one for as long as there is little to do.
_ROLES = {"html": "pages", "pdf": "pages", "docx": "pages"}
_ENVIRONMENT = {
    # One thread and a fixed date and hash make every number and byte the same, whatever the cores and the day.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",
    "SOURCE_DATE_EPOCH": "946684800",
    "PYTHONSAFEPATH": "1",  # no file in the project's folder can be imported
    "PYTHONWARNINGS": "ignore",  # those of a step go to its log
}


def _new_pool(scratch: str, size: int = 1) -> ProcessPoolExecutor:
    """A worker has its own, since a pool breaks as a whole when any of its processes is killed."""
    os.environ.update(_ENVIRONMENT)
    return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _begin, (scratch,))


@dataclass
class _Worker:
    pool: ProcessPoolExecutor
    roles: set[str] = field(default_factory=set)
    busy: bool = False


class Workers:
    def __init__(self) -> None:
        self.limit = os.cpu_count() or 1
        self.reports = self.limit  # that are to be built. More workers in one role would only repeat its imports
        self._workers: list[_Worker] = []
        self._change = threading.Condition()
        self._scratch = tempfile.mkdtemp(prefix="covary-")
        atexit.register(shutil.rmtree, self._scratch, ignore_errors=True)

    def warm_up(self, formats: Collection[str] = ()) -> None:
        """Lets the first workers load their libraries before they are given a step."""
        modules = {"numbers": ["covary.data.cleaning", "scipy.stats"]}
        if set(formats) - {"json"}:
            modules["pages"] = ["covary.figures.paint", *(["weasyprint"] if "pdf" in formats else [])]
        for role in list(modules)[len(self._workers) : self.limit]:
            self._workers.append(_Worker(_new_pool(self._scratch), {role}))
            self._workers[-1].pool.submit(_load, ["covary.pipeline.running", *modules[role]])

    def shared_pool(self, size: int) -> ProcessPoolExecutor:
        """Of more such processes, for work that stands or falls together."""
        return _new_pool(self._scratch, size)

    def perform(self, step: str, *arguments: Any) -> None:
        """Raises BrokenExecutor if the worker is killed in the course of it."""
        with self._change:
            worker = self._change.wait_for(lambda: self._free(_ROLES.get(step, "numbers")))
            assert worker
        try:
            try:
                future = worker.pool.submit(_perform, self._scratch, step, *arguments)
            except BrokenExecutor:  # it was killed while it was idle, or in an earlier step
                worker.pool = _new_pool(self._scratch)
                future = worker.pool.submit(_perform, self._scratch, step, *arguments)
            future.result()
        finally:
            with self._change:
                worker.busy = False
                self._change.notify_all()

    def _free(self, role: str) -> _Worker | None:
        """Claims a worker, if one can take this role now."""
        idle = [worker for worker in self._workers if not worker.busy]
        choices = [worker for worker in idle if role in worker.roles]
        if not choices and sum(role in worker.roles for worker in self._workers) < max(self.reports, 1):
            if not idle and len(self._workers) < self.limit:
                self._workers.append(_Worker(_new_pool(self._scratch)))
            choices = idle or [worker for worker in self._workers if not worker.busy]
        if worker := min(choices, key=lambda each: len(each.roles), default=None):
            worker.roles.add(role)
            worker.busy = True
        return worker


@cache
def workers() -> Workers:
    """This process's workers, which end with it."""
    return Workers()


def _begin(scratch: str) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    gc.set_threshold(500_000)  # at the default, a tenth of a report's time goes on sweeping the libraries' objects
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command decides what Ctrl-C means
    threading.Thread(target=end_with_parent, daemon=True).start()


def _load(modules: Iterable[str]) -> None:
    """If this fails, so will the step that needs it, which says why."""
    with contextlib.redirect_stdout(None):  # without Pango, WeasyPrint prints advice
        for module in modules:
            import_module(module)


def _perform(scratch: str, step: str, *arguments: Any) -> None:
    # WeasyPrint copies its fonts to a temporary folder, which a worker that is killed cannot remove.
    tempfile.tempdir = scratch if step == "pdf" else None
    with warnings.catch_warnings(record=True, action="default") as raised:
        perform(raised, step, *arguments)
