"""An axis: its range, its ticks and its label."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from covary.apa import numbers
from covary.arrays import Floats
from covary.render.figures.lettering import LEADING, Block, longest_word, wrap
from covary.render.figures.model import Axis
from covary.render.figures.scene import Box, Mark, Outline, Shape

TICK = 3
GAP = 2.5
_PADDING = 0.05
_WIDEST_TICK = 110


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    whole: bool = False  # the data are whole numbers, so the ticks are too

    def share(self, values: Floats | float) -> Floats:
        """How far along the values are. Far outside the range, it no longer matters how far."""
        return np.asarray(np.clip((values - self.low) / (self.high - self.low), -100, 100))


def span(axis: Axis, arrays: Iterable[Floats]) -> Range:
    values = np.concatenate([np.empty(0), *arrays])
    values = values[np.isfinite(values)]
    if axis.categories and not axis.limits:
        return Range(float(values.min(initial=0).clip(max=-0.5)), float(values.max(initial=len(axis.categories) - 0.5)))
    if axis.limits and np.isfinite(axis.limits).all():
        values = np.array(axis.limits)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    if high - low <= max(abs(high) * 1e-13, 1e-300):
        reach = 1 if 1 <= abs(high) < 1e4 or abs(high) < 1e-300 else abs(high) / 2
        return Range(low - reach, high + reach)
    padding = (high - low) * _PADDING
    return Range(low - padding, high + padding, high - low > 1 and bool((values == values.round()).all()))


@dataclass(frozen=True)
class Ruler:
    """An axis as it is drawn beside a frame."""

    upright: bool
    ticks: Sequence[tuple[float, Block]]  # each at its share of the length
    label: Block
    turned: bool = False  # the ticks' labels read upwards

    @property
    def tick_depth(self) -> float:
        sideways = self.upright or self.turned
        return TICK + GAP + max((text.width if sideways else text.height for _, text in self.ticks), default=0)

    @property
    def depth(self) -> float:
        return self.tick_depth + (GAP * 1.5 + self.label.height if self.label.lines else 0)

    def marks(self, frame: Box, tick_depth: float = 0) -> list[Mark]:
        """The label stands clear of `tick_depth` too, which lines it up with the labels of other panels."""
        away = max(tick_depth, self.tick_depth) + GAP * 1.5
        marks: list[Mark] = []
        strokes: list[Outline] = []
        for share, text in self.ticks:
            if self.upright:
                y = frame.bottom - share * frame.height
                strokes.append([(frame.left - TICK, y), (frame.left, y)])
                marks += text.at(frame.left - TICK - GAP, y, across=1)
            else:
                x, y = frame.left + share * frame.width, frame.bottom + TICK
                strokes.append([(x, frame.bottom), (x, y)])
                marks += text.turned(x, y + GAP, across=1) if self.turned else text.at(x, y + GAP / 2, down=0)
        x, y = frame.centre
        if self.upright:
            marks += self.label.turned(frame.left - away, y, down=1)
        else:
            marks += self.label.at(x, frame.bottom + away, down=0)
        return [Shape(strokes), *marks] if strokes else marks


def ruler(axis: Axis, shown: Range, length: float, upright: bool, sizes: tuple[float, float], spill: float) -> Ruler:
    """`sizes` are those of the ticks and the label. Text may pass each end of the axis by `spill`."""
    size, label_size = sizes
    label = wrap(axis.label, label_size, length + spill, max_lines=3 if length > 90 else 4)
    if axis.categories:
        return _named(axis.categories, shown, length, upright, size, label)
    # Fewer ticks are calmer, and each letter of them is costly in a PDF.
    wanted = 1.6 + length / (45 if upright else 62)
    choices = []
    for values, decimals in _round_numbers(shown):
        ticks = [(float(shown.share(v)), wrap(_printed(v, decimals, axis, shown), size)) for v in values]
        reaches = [(share * length, text.height if upright else text.width) for share, text in ticks]
        if any(b - a < (one + other) / 2 + size * 0.7 for (a, one), (b, other) in pairwise(reaches)):
            continue
        ticks = [
            (share, text)
            for (share, text), (at, reach) in zip(ticks, reaches, strict=True)
            if reach / 2 - spill <= at <= length + spill - reach / 2 and text.width <= _WIDEST_TICK
        ]
        choices.append((abs(len(ticks) - wanted) + 10 * max(0, 2 - len(ticks)) + (len(ticks) < 3), ticks))
    return Ruler(upright, min(choices, key=lambda choice: choice[0], default=(0, []))[1], label)


def _round_numbers(shown: Range) -> Iterator[tuple[list[float], int]]:
    largest = math.floor(math.log10(shown.high - shown.low))
    for power in (largest, largest - 1):
        for step in (5 * 10.0**power, 2 * 10.0**power, 10.0**power):
            multiples = range(math.ceil(shown.low / step), math.floor(shown.high / step) + 1)
            if len(multiples) <= 12 and (step >= 1 or not shown.whole):
                yield [multiple * step for multiple in multiples], max(0, -power)


def _printed(value: float, decimals: int, axis: Axis, shown: Range) -> str:
    if axis.bounded and decimals:
        return numbers.bounded(value, max(decimals, 2))
    text = numbers.fixed(value, decimals)
    is_year = "year" in axis.label.lower() and 1400 < shown.low < shown.high < 2200
    return text.replace(",", "") if is_year else text


def _named(names: Sequence[str], shown: Range, length: float, upright: bool, size: float, label: Block) -> Ruler:
    slot = length / (shown.high - shown.low)
    placed = [(float(shown.share(i)), name) for i, name in enumerate(names) if shown.low <= i <= shown.high]
    room = min(slot, 2 * min((min(share, 1 - share) for share, _ in placed), default=0) * length + 16) - 4
    if not upright and all(longest_word(name, size) <= room for name in names):
        return Ruler(upright, [(share, wrap(name, size, room, 4)) for share, name in placed], label)
    lines = slot / (size * LEADING)
    ticks = [
        (share, wrap(name, size, min(max(length * 0.4, 50), 90), min(3, max(1, int(lines - 0.3)))))
        for share, name in placed[:: math.ceil(0.9 / lines)]
    ]
    return Ruler(upright, ticks, label, turned=not upright)
