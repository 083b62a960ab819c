"""The file in which one step hands its value, or its error, to the next.

Arrays lie outside the pickle and are mapped into memory, so a step pays only for the columns that it touches.
"""

import dataclasses
import enum
import io
import mmap
import pickle
import struct
from pathlib import Path
from typing import Any

from covary.errors import CovaryError
from covary.pipeline.folder import write_whole
from covary.spec.model import Model

_VALUE, _ERROR = b"value\n\0\0", b"error\n\0\0"
_ALIGNMENT = 64
_MAPPED_FROM = 1 << 16
_NUMPY = {"_frombuffer", "_reconstruct", "dtype", "ndarray", "scalar"}
_BUILTINS = {"bytearray", "complex", "frozenset", "range", "set", "slice"}


def save(path: Path, value: object) -> None:
    large: list[memoryview] = []

    def in_band(buffer: pickle.PickleBuffer) -> bool:
        if small := buffer.raw().nbytes < _MAPPED_FROM:
            return small
        large.append(buffer.raw())
        return False

    pieces = [memoryview(pickle.dumps(value, protocol=5, buffer_callback=in_band)), *large]
    head = _ERROR if isinstance(value, CovaryError) else _VALUE
    parts: list[bytes | memoryview] = [head + struct.pack(f"<{len(pieces) + 1}Q", len(pieces), *map(len, pieces))]
    for piece in pieces:
        parts += [bytes(-sum(map(len, parts)) % _ALIGNMENT), piece]
    write_whole(path, *parts)


def load(path: Path) -> Any:
    """The value. If the step failed, its error is raised."""
    with path.open("rb") as stream:
        content = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    [count] = struct.unpack_from("<Q", content, 8)
    pieces, end = [], 16 + 8 * count
    for size in struct.unpack_from(f"<{count}Q", content, 16):
        start = end + -end % _ALIGNMENT
        pieces.append(content[start : (end := start + size)])
    value = _DataOnly(io.BytesIO(pieces[0]), buffers=pieces[1:]).load()
    if isinstance(value, CovaryError):
        raise value
    return value


def holds_value(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(len(_VALUE)) == _VALUE
    except OSError:
        return False


class _DataOnly(pickle.Unpickler):
    """A project may arrive from someone else with its cache, so a box can build Covary's data but call nothing."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if name in {"numpy": _NUMPY, "builtins": _BUILTINS, "markupsafe": {"Markup"}}.get(package, ()):
            return super().find_class(module, name)
        if package == "covary" and "." not in name and module.split(".")[1:2] not in (["pipeline"], ["cli"]):
            found = super().find_class(module, name)
            kinds = (CovaryError, Model, enum.Enum, tuple)
            if isinstance(found, type) and (dataclasses.is_dataclass(found) or issubclass(found, kinds)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data")
