"""Which steps a report needs for its formats, for whatever runs them without the rules: one cluster job, or a check."""

from collections.abc import Sequence

from covary.spec.report import DOCUMENTS


def published_steps(formats: Sequence[str]) -> list[str]:
    """Those whose outputs are published."""
    documents = [kind for kind in DOCUMENTS if kind in formats]
    return ["results", *dict.fromkeys(["html", *documents] if documents else [])]


def steps_for(formats: Sequence[str]) -> list[str]:
    """Every step after cleaning, in an order in which they can run."""
    results, *documents = published_steps(formats)
    return ["correlate", "fit", "diagnose", results, *(["draw", *documents] if documents else []), "publish"]
