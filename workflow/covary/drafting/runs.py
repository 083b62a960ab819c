"""Finds the numbered runs of like items, such as q1 to q5, that are probably a scale."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from covary.drafting.columns import Column

_NUMBERED = re.compile(r"(?P<stem>.*\D)(?P<number>[0-9]{1,3})")
_MARKED_REVERSED = re.compile(r"\(r\)|\breversed?\b", re.IGNORECASE)
_FEWEST_ITEMS = 3


@dataclass(frozen=True)
class Run:
    stem: str
    items: list[str]
    reverse: list[str]  # those whose labels say so
    low: int
    high: int


def runs_in(named: Mapping[str, Column]) -> Iterator[Run]:
    def kind(place: int, name: str) -> tuple[str, int, tuple[str, ...]] | None:
        """The same for neighbours that count upward under one stem, with the same labels for their answers."""
        parts, rating = _NUMBERED.fullmatch(name), named[name].rating
        return (parts["stem"], int(parts["number"]) - place, rating.labels) if parts and rating else None

    for shared, group in groupby(enumerate(named), lambda entry: kind(*entry)):
        items = [name for _, name in group]
        if shared and len(items) >= _FEWEST_ITEMS:
            ratings = [rating for name in items if (rating := named[name].rating)]
            low, high = min(rating.low for rating in ratings), max(rating.high for rating in ratings)
            reverse = [name for name in items if _MARKED_REVERSED.search(named[name].label or "")]
            yield Run(shared[0].rstrip("_."), items, reverse, low, high)
