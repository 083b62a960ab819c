"""Works an expression out for every row at once. True is 1, false is 0, and missing is NaN."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from covary.arrays import Floats, Mask
from covary.data.formula.syntax import COMPARISONS, names_in
from covary.data.numerals import typed_number
from covary.data.spelling import folded, natural_order, quoted, written
from covary.data.table import Expression
from covary.data.values import Values
from covary.errors import CovaryError, suggest

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
}
_RELATIONS = dict(
    zip(COMPARISONS, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True)
)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_CONDITIONS = {*COMPARISONS, "in", "and", "or", "not", "missing"}


@dataclass(frozen=True)
class Scope:
    """Each method takes `live`, the rows whose result matters. An impossible value elsewhere is merely missing."""

    lookup: Callable[[str], Values]
    case: Callable[[int], str]
    z_among: Mask | None = None  # the rows that `z` standardizes over, in an exclusion

    def evaluate(self, node: Expression, live: Mask) -> Values:
        match node.kind:
            case "number":
                return Values(np.broadcast_to(_constant(node), live.shape))
            case "text":
                return Values(np.broadcast_to(0.0, live.shape), (node.text,))
            case "name":
                return self.lookup(node.text)
            case "list":
                raise CovaryError('A list in [brackets] can only follow "in", or give the breaks of "cut".')
            case "if_else":
                return self._choice(node, live)
            case "cut":
                return _cut(self._numbers(node.operands[0], live), node.operands[1])
            case "z":
                return Values(self._z(node.operands[0]))
        return Values(self.truth(node, live) if node.kind in _CONDITIONS else self._arithmetic(node, live))

    def truth(self, node: Expression, live: Mask) -> Floats:
        match node.kind:
            case "not":
                return 1 - self.truth(node.operands[0], live)
            case "and" | "or":
                # One side can settle the answer although the other is missing, as in R and SPSS.
                settled = float(node.kind == "or")
                left = self.truth(node.operands[0], live)
                right = self.truth(node.operands[1], live & (left != settled))
                return np.where((left == settled) | (right == settled), settled, left * 0 + right)
            case "missing":
                return self.evaluate(node.operands[0], live).is_missing().astype(np.float64)
            case "in":
                first, choices = node.operands[0], node.operands[1].operands
                values = self.evaluate(first, live)
                return reduce(np.maximum, (self._compare("==", first, values, choice, live) for choice in choices))
            case kind if kind in COMPARISONS:
                first, second = node.operands
                if first.kind == "text":
                    first, second, kind = second, first, _MIRRORED.get(kind, kind)
                return self._compare(kind, first, self.evaluate(first, live), second, live)
        return _as_truth(self.evaluate(node, live), node)

    def _numbers(self, node: Expression, live: Mask) -> Floats:
        if node.kind == "text":
            raise CovaryError(f'The text "{node.text}" stands where a number is needed. A name takes `backticks`.')
        return self.evaluate(node, live).numbers(_described(node))

    def _arithmetic(self, node: Expression, live: Mask) -> Floats:
        operands = [self._numbers(operand, live) for operand in node.operands]
        with np.errstate(all="ignore"):
            result = _ARITHMETIC[node.kind](*operands)
        if node.kind != "^" and np.isfinite(result).all():  # 1 ^ missing comes to 1
            return np.asarray(result)
        given = reduce(operator.and_, (~np.isnan(values) for values in operands))
        impossible = given & ~np.isfinite(result)
        if (impossible & live).any():
            raise self._impossible(node, operands, np.flatnonzero(impossible & live))
        return np.where(given & ~impossible, result, np.nan)

    def _impossible(self, node: Expression, operands: Sequence[Floats], rows: Any) -> CovaryError:
        shown = [f"{values[rows[0]]:g}" for values in operands]
        attempt = f" {node.kind} ".join(shown) if len(shown) > 1 else f"{node.kind}({shown[0]})"
        others = f" (and for {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        origin = f", from {quoted(names_in(node))}," if names_in(node) else ""
        return CovaryError(
            f"For case {self.case(int(rows[0]))}{others}, the formula comes to {attempt}{origin} which has no value. "
            'Make such values missing with "range" or "missing", exclude those cases, or avoid them with if_else.'
        )

    def _z(self, node: Expression) -> Floats:
        if self.z_among is None:
            raise CovaryError('z() can only be used under "exclude". Elsewhere, write out the mean and the SD.')
        values = self._numbers(node, self.z_among)
        present = values[self.z_among & ~np.isnan(values)]
        if len(present) < 2 or present.min() == present.max():
            return values * 0
        return (values - float(present.mean())) / float(present.std(ddof=1))

    def _choice(self, node: Expression, live: Mask) -> Values:
        test = self.truth(node.operands[0], live)
        yes, no = (
            self.evaluate(node.operands[1], live & (test == 1)),
            self.evaluate(node.operands[2], live & (test == 0)),
        )
        if bool(yes.levels) != bool(no.levels):
            raise CovaryError("The two results of if_else must both be numbers, or both be text.")
        names = {folded(level): level for level in (*no.levels, *yes.levels)}
        levels = sorted(names, key=natural_order)
        data = np.where(test == 1, _recoded(yes, levels), np.where(test == 0, _recoded(no, levels), np.nan))
        return Values(data, tuple(names[level] for level in levels))

    def _compare(self, relation: str, left: Expression, values: Values, right: Expression, live: Mask) -> Floats:
        what = _described(left)
        if right.kind == "text":
            ours, theirs = _against_text(values, right.text, relation, what)
        elif (other := self.evaluate(right, live)).levels and values.levels:
            levels = list(dict.fromkeys(map(folded, (*values.levels, *other.levels))))
            if relation in _MIRRORED and not (values.ordered and values.levels == other.levels):
                raise CovaryError(f'To be compared by order, {what} and {_described(right)} need the same "levels".')
            ours, theirs = _recoded(values, levels), _recoded(other, levels)
        else:
            ours, theirs = _codes(values, what), _codes(other, _described(right))
        truth = np.asarray(_RELATIONS[relation](ours, theirs), np.float64)
        truth[np.isnan(ours) | np.isnan(theirs)] = np.nan
        return truth


def _described(node: Expression) -> str:
    return f'"{node.text}"' if node.kind in ("name", "text", "number") else "a part of this formula"


def _constant(node: Expression) -> float:
    if node.kind == "negative":
        return -_constant(node.operands[0])
    if node.kind != "number" or not np.isfinite(float(node.text)):
        raise CovaryError(f"A plain number is needed in place of {_described(node)}.")
    return float(node.text)


def _codes(values: Values, what: str) -> Floats:
    stored = values.stored_numbers()
    return values.numbers(what) if stored is None else stored


def _recoded(values: Values, levels: Sequence[str]) -> Floats:
    """Indices into other, folded levels."""
    if not values.levels:
        return values.data
    place = {level: i for i, level in enumerate(levels)}
    new = np.array([*(place[folded(level)] for level in values.levels), np.nan])
    return new[np.nan_to_num(values.data, nan=-1).astype(np.intp)]


def _as_truth(values: Values, node: Expression) -> Floats:
    if {folded(level) for level in values.levels} in ({"true", "false"}, {"true"}, {"false"}):
        return _recoded(values, ["false", "true"])
    numbers = values.stored_numbers()
    if numbers is None or not np.isin(numbers[~np.isnan(numbers)], (0, 1)).all():
        raise CovaryError(
            f'A condition is needed in place of {_described(node)}, such as age < 18 or arm == "control".'
        )
    return numbers


def _against_text(values: Values, text: str, relation: str, what: str) -> tuple[Floats, Floats]:
    """Two arrays that compare as the values do with this text."""
    keys = list(map(folded, values.levels))
    if relation in _MIRRORED and keys and not values.ordered:
        if all(len(key) >= 10 and key[4] == key[7] == "-" for key in (*keys, text)):  # ISO dates sort as text
            order = sorted({*keys, folded(text)})
            return _recoded(values, order), np.array(float(order.index(folded(text))))
        raise CovaryError(f'The categories of {what} have no order to compare by. List them under "levels".')
    if folded(text) in keys:
        return values.data, np.array(float(keys.index(folded(text))))
    if not keys and not np.isnan(number := typed_number(text.strip())):
        return values.data, np.array(number)
    found = values.stored.matching(text) if values.stored else np.zeros(0, np.bool_)
    if found.any() and relation not in _MIRRORED:
        return values.data * 0 + found, np.array(1.0)
    if found.any():
        return values.data, values.data[found][:1]
    _check_absent_level(values, text, what, relation)
    return values.data * 0, np.array(1.0)


def _check_absent_level(values: Values, text: str, what: str, relation: str) -> None:
    """It is no fault that nobody gave some answer, unless the text looks like a slip."""
    if not text.strip():
        raise CovaryError(f"A blank is missing, and equals nothing. Use missing() to find the blanks of {what}.")
    if not values.levels:
        labels = values.stored.codebook.value_labels.values() if values.stored else ()
        if values.is_missing().all() or (relation not in _MIRRORED and folded(text) in map(folded, labels)):
            return
        raise CovaryError(f'{what} is numeric, so it cannot be compared with the text "{text}".')
    letters = ["".join(filter(str.isalpha, folded(level))) for level in (text, *values.levels[:1000])]
    slip = letters[0] not in letters[1:] and get_close_matches(letters[0], letters[1:], 1, 0.8)
    if values.declared or slip or relation in _MIRRORED:
        remedy = "" if values.declared else ' If it is right, list it under the variable\'s "levels".'
        raise CovaryError(f'{what} has no level "{text}". {suggest(text, values.levels)}{remedy}')


def _cut(numbers: Floats, listed: Expression) -> Values:
    """Left-closed ranges, with an open one at each end."""
    breaks = [_constant(node) for node in listed.operands] if listed.kind == "list" else []
    if not breaks or breaks != sorted(set(breaks)):
        raise CovaryError("cut needs a list of rising numbers, as in cut(age, [30, 50]).")
    shown = [written(value).replace("-", "−") for value in breaks]
    levels = (f"under {shown[0]}", *(f"{low} to under {high}" for low, high in pairwise(shown)), f"{shown[-1]} or more")
    data = np.where(np.isnan(numbers), np.nan, np.searchsorted(breaks, numbers, side="right"))
    return Values(data, levels, ordered=True, declared=True)
