"""What the terminal shows while a build runs: one line that changes, or plain lines where there is no terminal."""

import shutil
import sys
import threading

_DONE = {
    "clean": "read the data of",
    "levels": "found the levels of",
    "correlate": "described",
    "fit": "fitted",
    "diagnose": "diagnosed",
    "results": "collected the results of",
    "draw": "drew the figures of",
    "html": "wrote",
    "pdf": "typeset",
    "docx": "made the Word file of",
    "publish": "went through",
}


class Progress:
    def __init__(self) -> None:
        self._finished = 0
        self.indexed = False
        self._stream = sys.stderr  # the real one, before Snakemake's log is diverted
        self._lock = threading.RLock()
        self._width = 0

    def step(self, step: str, name: str) -> None:
        with self._lock:
            if step == "index":
                self.indexed = True
                return
            self._finished += step == "publish"
            line = f"[{self._finished} done] {_DONE[step]} {name}"
            if self._stream.isatty():
                self._show(line[: shutil.get_terminal_size().columns - 1])
            elif step == "publish":
                self.say(line)

    def say(self, line: str) -> None:
        print(line, file=self._stream, flush=True)

    def clear(self) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:<{self._width}}\r", end="", file=self._stream, flush=True)
        self._width = len(line)
