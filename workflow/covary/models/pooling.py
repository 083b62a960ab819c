"""A model over several imputed datasets.

Its estimates and their covariance are pooled by Rubin's rules, so every test and interval that the pipeline derives
from them is pooled too. Averages over the cases take the rows of all the datasets. What has no standard error, such
as R² or β, is the mean of the datasets' own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from covary.analysis_type import Context
from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError
from covary.models.equation import Equation, Problem
from covary.stats.design.matrix import Coding, build_design
from covary.stats.inference.contrasts import Estimates, FTest
from covary.stats.inference.errors import Observations
from covary.stats.missing.pooling import Pooled

_STACKED_CELLS = 2_000_000  # a sample too large for all its datasets to fit varies too little among them to matter
# These come from the pooled estimates already, or are no amounts.
_POOLED = {
    *("b", "se", "t", "z", "f", "chi2", "df", "p", "p_adjusted", "ci", "fmi", "at", "outline", "centers", "mean"),
    *("slopes", "group_differences", "curves", "predictions", "contrasts", "marginal_effects", "rare"),
    *("thresholds", "threshold_se", "hosmer_lemeshow"),
}
_EXACT_ONLY = {"r2_ci", "auc_ci"}  # intervals whose theory needs complete data


@dataclass(frozen=True)
class PooledEstimates(Estimates):
    pooled: Pooled  # in the coordinates that `root` maps from

    @classmethod
    def of(cls, each: Iterator[Estimates], complete_df: float) -> PooledEstimates:
        first = next(each)
        whitened, within = [np.linalg.solve(first.root, first.b)], first.meat.copy()
        for estimates in each:
            change = np.linalg.solve(first.root, estimates.root)
            whitened.append(np.linalg.solve(first.root, estimates.b))
            within += change @ estimates.meat @ change.T
        rubin = Pooled.of(np.array(whitened), within / len(whitened), complete_df)
        return cls(first.root @ rubin.b, first.root, rubin.covariance, complete_df, rubin)

    def degrees(self, weights: Floats) -> float:
        return self.pooled.df(weights @ self.root)

    def joint(self, weights: Floats) -> FTest:
        return FTest(*self.pooled.joint(np.linalg.qr((weights @ self.root).T)[0].T))


def over_imputations[E: Equation](problem: Problem[E], imputations: Sequence[Sample]) -> Problem[E]:
    """The same problem, each of whose models is fitted to every dataset. Products are centred alike in all."""
    if not imputations:
        return problem
    first, data = imputations[0], problem.data
    used = first.frame.index.isin(problem.sample.positions)

    def samples() -> Iterator[Sample]:
        for sample in (sample.take(used) for sample in imputations):
            if any(sample.variables[name].emptied != own.emptied for name, own in first.variables.items()):
                message = 'Some level occurs only in rows of weight 0. Leave those rows out with "where".'
                raise CovaryError(message, key=("weights",))
            yield sample

    terms, centred = problem.design.terms, any(coding.centre for coding in problem.design.codings.values())
    codings = [build_design(sample, terms, centred, data.weights).codings for sample in samples()]
    design = replace(problem.design, codings={name: _mean([own[name] for own in codings]) for name in codings[0]})

    def completed(sample: Sample, copies: int = 1) -> Problem[E]:
        weights, offset = (None if own is None else np.tile(own, copies) for own in (data.weights, data.offset))
        x, y = design.matrix(sample.columns, len(sample)), problem.coded_outcome(sample)
        return replace(problem, sample=sample, design=design, data=Observations(x, y, weights, offset=offset))

    def pool(equation: Equation) -> None:
        sigmas = []

        def each() -> Iterator[Estimates]:
            for sample in samples():
                sigmas.append((own := completed(sample).solve(equation.design.terms)).sigma)
                yield own.parameters

        if equation.parameters.meat.any():  # a perfect fit has no variance to pool
            equation.adopt(PooledEstimates.of(each(), len(data.y) - len(equation.parameters.b)))
            equation.sigma = float(np.mean(sigmas))

    frames = [sample.frame for sample in islice(samples(), max(_STACKED_CELLS // data.x.size, 1))]
    stacked = completed(Sample(problem.sample.variables, pd.concat(frames)), len(frames))
    return replace(completed(next(samples())), pool=pool, stacked=stacked)


def pooled[E: Equation](equation: E | None, context: Context, without: Sequence[int] = ()) -> E | None:
    """A check's refit, perhaps without some rows, made comparable with the estimates that the report gives."""
    if not (equation and context.imputations):
        return equation.without(without) if equation and without else equation
    problem, kept = equation.problem, ~np.isin(np.arange(len(equation.data.y)), without)
    problem = replace(problem, sample=problem.sample.take(kept), design=equation.design, data=equation.data.take(kept))
    try:
        return over_imputations(problem, context.imputations).attempt()
    except CovaryError:
        return None


def _mean(codings: Sequence[Coding]) -> Coding:
    means = np.mean([(coding.mean, coding.sd, coding.centre) for coding in codings], axis=0).tolist()
    return replace(codings[0], mean=means[0], sd=means[1], centre=means[2])


def with_fmi[T](coefficients: Mapping[str, T], estimates: Estimates) -> Mapping[str, T]:
    if not isinstance(estimates, PooledEstimates):
        return coefficients
    shares = map(estimates.pooled.fmi, estimates.root[-len(coefficients) :])  # there may be no intercept
    return {name: replace(c, fmi=fmi) for (name, c), fmi in zip(coefficients.items(), shares, strict=True)}  # type: ignore[type-var]


def averaged(result: Any, each: Sequence[Any]) -> Any:
    """`result` has the pooled tests and the first dataset's amounts. `each` is the same result from every dataset."""
    if isinstance(result, bool | str) or any(other is None for other in (result, *each)):
        return result
    if isinstance(result, int | float):
        return round(np.mean(each)) if isinstance(result, int) else float(np.mean(each))
    if isinstance(result, Mapping):
        return {key: averaged(inner, [other.get(key) for other in each]) for key, inner in result.items()}
    if isinstance(result, list | tuple):
        return type(result)(averaged(inner, others) for inner, *others in zip(result, *each, strict=False))
    if not is_dataclass(result) or isinstance(result, type):
        return result
    names = [field.name for field in fields(result) if field.name not in _POOLED and "_ratio" not in field.name]
    changes = {name: averaged(getattr(result, name), [getattr(other, name) for other in each]) for name in names}
    return replace(result, **changes | dict.fromkeys(_EXACT_ONLY.intersection(names)))
