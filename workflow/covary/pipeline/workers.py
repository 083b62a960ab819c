"""The warm workers. Imports cost more than a small report does, so each core pays for them once, not once per rule."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

from covary import scratch
from covary.pipeline.messages import receive, send

PAGE_STEPS = ("pdf", "docx")
PATIENCE = 0.4  # seconds to wait for a busy worker that has the libraries, before another one loads them too
# One thread and fixed dates and hashes make every number and byte the same, whatever the cores and the day.
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",
    "SOURCE_DATE_EPOCH": "946684800",
}


class WorkerDiedError(Exception):
    pass


class _Worker:
    def __init__(self, role: str, folder: Path) -> None:
        self.roles, self.busy = {role}, False
        # -P keeps the project's folder off the import path, so that no file there runs as code.
        command = [sys.executable, "-P", "-m", "covary.pipeline.worker", role]
        environment = os.environ | _ENVIRONMENT | {scratch.SHARED: str(folder)}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    def perform(self, step: str, job: object) -> None:
        assert self.process.stdin and self.process.stdout
        try:
            send(self.process.stdin, pickle.dumps((step, job)))
            reply = receive(self.process.stdout)
        except OSError:
            reply = None
        if reply is None:
            self.stop()
            raise WorkerDiedError
        if reply:
            raise pickle.loads(reply)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


class Workers:
    """There are never more than the steps that run at once, nor more than `limit`."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._change = threading.Condition()
        self._folder = scratch.new_folder()
        self.stopped = False
        self.limit = sys.maxsize

    def start(self, *roles: str) -> None:
        """Lets workers load their libraries while the command is still loading Snakemake."""
        self._workers += (_Worker(role, self._folder) for role in roles)

    def perform(self, step: str, job: object) -> None:
        worker = self._claim("pages" if step in PAGE_STEPS else "numbers")
        try:
            worker.perform(step, job)
        finally:
            with self._change:
                worker.busy = False
                self._change.notify_all()

    def stop(self) -> None:
        self.stopped = True
        for worker in list(self._workers):
            worker.stop()
        scratch.remove(self._folder)

    def _claim(self, role: str) -> _Worker:
        def idle() -> list[_Worker]:
            self._workers = [worker for worker in self._workers if worker.process.poll() is None]
            return [worker for worker in self._workers if not worker.busy]

        with self._change:
            if any(role in worker.roles for worker in self._workers):
                self._change.wait_for(lambda: any(role in worker.roles for worker in idle()), PATIENCE)
            self._change.wait_for(lambda: idle() or len(self._workers) < self.limit)
            if self.stopped:
                raise WorkerDiedError
            if not idle():
                self._workers.append(_Worker(role, self._folder))
            worker = max((w for w in self._workers if not w.busy), key=lambda w: (role in w.roles, -len(w.roles)))
            worker.roles.add(role)
            worker.busy = True
            return worker


@cache
def workers() -> Workers:
    """This process's workers, which end with it."""
    pool = Workers()
    atexit.register(pool.stop)
    return pool
