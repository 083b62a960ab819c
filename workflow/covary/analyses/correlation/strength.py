"""The band of a `strength` scale that a correlation falls in. The templates hold the named scales' words."""

from bisect import bisect_right

from covary.spec.report import StrengthScale

_LOWER_BOUNDS = {
    "cohen": (0.1, 0.3, 0.5),
    "fifths": (0.0, 0.2, 0.4, 0.6, 0.8),
    "conservative": (0.26, 0.5, 0.7, 0.9),
}


def printed_size(r: float) -> float:
    """Sizes are judged as the reader sees them, so that a printed .30 never gets the word for .29."""
    return round(abs(r) + 1e-12, 2)


def is_trivial(r: float) -> bool:
    """Whether it shares less than 1% of the variance."""
    return printed_size(r) < 0.1


def band(r: float, scale: StrengthScale) -> int:
    """The number of the scale's lower bounds that r reaches."""
    return bisect_right(_LOWER_BOUNDS[scale] if isinstance(scale, str) else sorted(scale), printed_size(r))
