"""One build at a time in a project. The system drops the lock when a process dies, so it is never left behind."""

import sys
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from covary.pipeline.job import WORK


def hold_lock(home: Path) -> BaseFileLock:
    """Waits for any other build. The caller releases it, or lets the process end."""
    lock = FileLock(home / WORK / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Another build is running in this project. Waiting for it to finish.", file=sys.stderr, flush=True)
        lock.acquire()
    return lock
