"""Average marginal effects on the probability, each with its gradient for the delta method."""

from collections.abc import Iterator, Mapping

import numpy as np

from covary.arrays import Floats
from covary.stats.design.matrix import Design, Factor
from covary.stats.logistic.likelihood import logistic_moments


def marginal_effects(
    design: Design, columns: Mapping[str, Floats], x: Floats, b: Floats, logits: Floats
) -> Iterator[tuple[Factor, float, Floats]]:
    """The average derivative of a number, or the average change from the reference to a level, or from 0 to 1."""
    n = len(x)
    probabilities, variances = logistic_moments(logits)
    bend = variances * (1 - 2 * probabilities)

    def mean_row(weights: Floats) -> Floats:
        return np.append(weights.sum(), weights @ x) / n

    def with_all_at(name: str, value: float, rest: Floats) -> tuple[float, Floats]:
        own = design.involving(name)
        places = np.add(design.places(own.terms), 1)
        # Without a product, the variable's columns are the same in every row.
        changed = own.matrix({**columns, name: value}, n if len(own.variables) > 1 else 1)
        shifted, weights = logistic_moments(rest + changed @ b[places])
        gradient = mean_row(weights)
        gradient[places] = (weights @ changed if len(changed) == n else weights.sum() * changed[0]) / n
        return float(shifted.mean()), gradient

    for name in design.variables:
        coding, own = design.codings[name], design.involving(name)
        places = np.add(design.places(own.terms), 1)
        if coding.variable.categorical or coding.zero_one:
            rest = logits - x[:, places - 1] @ b[places]
            base, base_gradient = with_all_at(name, coding.baseline, rest)
            for value in coding.discrete_values:
                if value != coding.baseline:
                    mean, gradient = with_all_at(name, value, rest)
                    level = None if coding.zero_one else str(coding.shown(value))
                    yield Factor(name, level=level), mean - base, gradient - base_gradient
        else:
            derivatives = own.matrix(columns, n, slope_of=name)
            slopes = derivatives @ b[places]
            gradient = mean_row(bend * slopes)
            gradient[places] += variances @ derivatives / n
            yield Factor(name), float(variances @ slopes / n), gradient
