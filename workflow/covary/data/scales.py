"""Scores a scale from its items."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from covary.arrays import Floats, Mask
from covary.data.limits import MAX_ITEMS
from covary.data.spelling import folded
from covary.data.table import Scale
from covary.errors import CovaryError, suggest
from covary.spec.dataset import VariableSpec

_SPAN = re.compile(r"(?P<stem>.*?)(?P<first>[0-9]{1,9})(?P<tail>\D*?)\s*\.\.\s*(?P=stem)(?P<last>[0-9]{1,9})(?P=tail)")


def expanded(typed: Sequence[str], exists: Callable[[str], bool], key: str) -> list[str]:
    """Spells out q1..q3, and q08..q11 with its zeros."""
    names = []
    for entry in typed:
        span = None if exists(entry) or len(entry) > 300 else _SPAN.fullmatch(entry)
        if not span:
            names.append(entry)
            continue
        numbers = range(int(span["first"]), int(span["last"]) + 1)
        if not numbers or len(names) + len(numbers) > MAX_ITEMS:
            raise CovaryError(f'"{entry}" must count upward, over at most {MAX_ITEMS:,} items.', key=(key,))
        names += [f"{span['stem']}{number:0{len(span['first'])}}{span['tail']}" for number in numbers]
    return names


def item_names(rules: VariableSpec, exists: Callable[[str], bool]) -> tuple[list[str], list[str]]:
    """All the items, and those that are reversed."""
    items, reverse = expanded(rules.items, exists, "items"), expanded(rules.reverse, exists, "reverse")
    keys = list(map(folded, items))
    if not 2 <= len(items) <= MAX_ITEMS:
        raise CovaryError(f"A scale has from 2 to {MAX_ITEMS:,} items, as in [q1, q2] or [q1..q5].", key=("items",))
    if twice := [item for item in items if items.count(item) > 1]:
        raise CovaryError(f'"{twice[0]}" is listed twice among the items. List it once.', key=("items",))
    for item in reverse:
        if folded(item) not in keys:
            raise CovaryError(f'"{item}" is not one of the items. {suggest(item, items)}', key=("reverse",))
    if (rules.min_items or 0) > len(items):
        raise CovaryError(f'"min_items" cannot be more than the {len(items)} items. Lower it.', key=("min_items",))
    return items, [item if item in items else items[keys.index(folded(item))] for item in reverse]


def score(answers: dict[str, Floats], reverse: Sequence[str], rules: VariableSpec, rows: Mask) -> tuple[Floats, Scale]:
    """Every row's score, and the scale's reliability among those of `rows` that answered every item."""
    ends = sum(rules.item_range or ())
    keyed = {item: ends - values if item in reverse else values for item, values in answers.items()}
    total, answered = np.zeros(len(rows)), np.zeros(len(rows), np.int32)
    for values in keyed.values():
        total += np.nan_to_num(values)
        answered += ~np.isnan(values)
    count, needed = len(keyed), rules.min_items or len(keyed)
    divisor = np.where(answered >= needed, answered, np.nan)
    complete = rows & (answered == count)
    alpha, discordant = _consistency(keyed, total, complete)
    item_range = (rules.item_range[0], rules.item_range[1]) if rules.item_range else None
    reversed_items = tuple(item for item in keyed if item in reverse)
    scale = Scale(tuple(keyed), reversed_items, item_range, rules.score, needed, alpha, discordant)
    return (total * count if rules.score == "sum" else total) / divisor, scale


def _consistency(items: dict[str, Floats], total: Floats, rows: Mask) -> tuple[float | None, tuple[str, ...]]:
    """Cronbach's alpha, and the items that run against the sum of the others."""
    if np.count_nonzero(rows) < 2:
        return None, ()
    sums = total[rows] - total[rows].mean()
    squares, discordant = 0.0, []
    for name, values in items.items():
        deviations = values[rows] - values[rows].mean()
        own = float(deviations @ deviations)
        squares += own
        if deviations @ (sums - deviations) < -1e-9 * own and np.ptp(deviations):
            discordant.append(name)
    spread = float(sums @ sums)
    alpha = len(items) / (len(items) - 1) * (1 - squares / spread) if spread > 1e-12 * squares else None
    return alpha, tuple(discordant)
