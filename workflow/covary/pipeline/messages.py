"""Whole messages over a pipe."""

from typing import IO


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """None once the other side has gone."""
    size = pipe.read(8)
    return pipe.read(int.from_bytes(size)) if len(size) == 8 else None
