"""Statistics as they are written in a sentence. Everything here returns markup."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from covary.apa import numbers

NO_BREAK = "\u00a0"
CORRELATION_SYMBOLS = {
    "pearson": "r",
    "point-biserial": "r_pb",
    "phi": "r_φ",
    "spearman": "r_s",
    "kendall": "τ_b",
    "polychoric": "r_poly",
    "tetrachoric": "r_tet",
}
_UPRIGHT = {"CI", "PI", "VIF", "VIFs", "GVIF", "CFI", "TLI", "RMSEA", "SRMR", "AIC", "BIC", "AUC", "DFFITS", "AVE"}


def symbol(name: str) -> Markup:
    """Italicizes Latin letters and lowers what follows an underscore: `ΔR²`, `sr²`, `r_pb`. VIF and its kin stay."""
    main, _, subscript = name.partition("_")
    parts = re.split(r"([A-Za-z]+)", main)
    marked = Markup().join(
        Markup("<i>{}</i>").format(part) if i % 2 and part not in _UPRIGHT else part for i, part in enumerate(parts)
    )
    return marked + Markup("<sub>{}</sub>").format(subscript) if subscript else marked


def equals(name: str, value: str, df: Sequence[float] = ()) -> Markup:
    """`F(2, 42) = 101.22`, kept on one line. A value that starts with < or > brings its own relation."""
    within = f"({', '.join(map(numbers.degrees, df))})" if df else ""
    relation = "" if value.startswith(("<", ">")) else "= "
    return symbol(name) + f"{within} {relation}{value}".replace(" ", NO_BREAK)


@dataclass(frozen=True)
class Style:
    """The rules that depend on a report's settings."""

    alpha: float
    confidence: float

    @property
    def level(self) -> str:
        """`95%`"""
        return f"{numbers.plain(self.confidence * 100)}%"

    @property
    def intervals_match_tests(self) -> bool:
        return math.isclose(self.alpha + self.confidence, 1)

    def significant(self, p: float | None) -> bool:
        return numbers.defined(p) and p < self.alpha

    def p_value(self, p: float | None) -> str:
        return numbers.p_value(p, self.alpha)

    def p(self, p: float | None) -> Markup:
        return equals("p", self.p_value(p))

    def test(self, name: str, value: float | None, df: float | Sequence[float] | None, p: float | None) -> Markup:
        """`t(42) = 5.56, p < .001`, for t, F, χ², z, r or W."""
        listed = () if df is None else df if isinstance(df, Sequence) else (df,)
        is_bounded = name.partition("_")[0] in ("r", "τ", "φ", "W")
        shown = numbers.bounded(value) if is_bounded else numbers.fixed(value)
        return equals(name, shown, listed) + ", " + self.p(p)

    def ci(self, limits: Sequence[float], decimals: int | None = None, kind: str = "CI") -> Markup:
        """`95% CI [0.35, 0.74]`. Pass the decimals of the estimate, so that the two agree."""
        decimals = numbers.decimals_for(max(map(abs, limits))) if decimals is None else decimals
        return self.interval(kind, *(numbers.limit(value, decimals) for value in limits))

    def bounded_ci(self, limits: Sequence[float], decimals: int = 2) -> Markup:
        """`95% CI [.70, .90]`"""
        return self.interval("CI", *(numbers.bounded_limit(value, decimals) for value in limits))

    def interval(self, kind: str, low: str, high: str) -> Markup:
        return Markup("{} {}").format(f"{self.level}{NO_BREAK}{kind}", f"[{low},{NO_BREAK}{high}]")

    @property
    def star_levels(self) -> tuple[float, ...]:
        return (self.alpha, *(level for level in (0.05, 0.01, 0.001) if level < self.alpha))[:3]

    def stars(self, p: float | None) -> str:
        return "*" * sum(numbers.defined(p) and p < level for level in self.star_levels)
