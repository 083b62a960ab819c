"""Checksums, by which Covary judges what changed. Dates say nothing: an unzipped or restored file keeps an old one."""

import fnmatch
import hashlib
import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from covary import __version__, shipped
from covary.data.limits import MAX_FILE_BYTES

# Whatever can change a number or a byte of a document.
LIBRARIES = ("numpy", "scipy", "pyarrow", "matplotlib", "pillow", "weasyprint", "snakemake")


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_checksum(path: Path) -> str:
    """Empty for a file that cannot be read or is too large, which the step that needs it will report."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            return ""
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""


def file_stamp(path: Path) -> tuple[int, int] | None:
    """Enough to notice a save in the course of one build."""
    try:
        return path.stat().st_size, path.stat().st_mtime_ns
    except OSError:
        return None


def folder_checksums(folder: Path) -> dict[str, str]:
    """A project's own templates. The checkout's are Covary's, and count as code."""
    if folder.resolve() == shipped.TEMPLATES:
        return {}
    return {name: file_checksum(folder / name) for name in _files(folder, "[!.]*")}


def key(*parts: object) -> str:
    return checksum(repr(parts).encode())[:24]


@cache
def versions() -> dict[str, str]:
    return {"covary": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


@cache
def code() -> str:
    return key(versions(), [file_checksum(shipped.PACKAGE / name) for name in _files(shipped.PACKAGE, "*.py")])


def builtin_templates() -> str:
    return key([file_checksum(shipped.TEMPLATES / name) for name in _files(shipped.TEMPLATES, "*")])


def _files(folder: Path, pattern: str) -> list[str]:
    walked = os.walk(folder, followlinks=True)  # as Jinja follows them
    found = (Path(where, name) for where, _, names in walked for name in fnmatch.filter(names, pattern))
    return sorted(path.relative_to(folder).as_posix() for path in found)
