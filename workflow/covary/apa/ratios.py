"""How an odds ratio is printed: by its distance from 1, as other numbers are by their distance from 0."""

from collections.abc import Sequence

from covary.apa.numbers import MAX_DECIMALS, decimals_for, defined, fixed

_LARGEST, _SMALLEST = 1e6, 1e-4


def ratio_decimals(values: Sequence[float]) -> int:
    """For a ratio and its limits, with a digit or two more if that tells them apart."""
    spread = max((abs(value - 1) for value in values if defined(value)), default=1)
    least = min(decimals_for(spread * 2), MAX_DECIMALS)
    apart = (d for d in range(least, least + 3) if len({fixed(value, d) for value in values}) == len(values))
    return next(apart, least)


def odds_ratios(values: Sequence[float], decimals: int | None = None) -> list[str]:
    """A ratio and its limits. A limit takes a digit or two more if that shows its side of 1."""
    decimals = ratio_decimals(values) if decimals is None else decimals
    return [_ratio(value, decimals, (0, 1) if i else (0,)) for i, value in enumerate(values)]


def _ratio(value: float, decimals: int, avoided: Sequence[int]) -> str:
    if value > _LARGEST:
        return f"> {fixed(_LARGEST, 0)}"
    if value < _SMALLEST:
        return f"< {fixed(_SMALLEST, 4)}"
    telling = (d for d in range(decimals, decimals + 3) if round(value, d) not in avoided)
    return fixed(value, next(telling, decimals))
