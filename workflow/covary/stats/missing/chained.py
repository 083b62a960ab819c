"""Multiple imputation by chained equations. Every imputed value is one that some case has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special, stats

from covary.arrays import Floats, Integers

DONORS = 10
CANDIDATES = 20  # weighed by the outcome's model, for a variable that is in a product or a power
_ROUGH_ROUNDS = 3  # in which such a variable is matched like any other, which nears the answer sooner
_CELLS_AT_ONCE = 2_000_000
_RIDGE = 1e-7  # of a column's sum of squares: enough for a redundant column, too little to shrink a slope
_PRIOR_PRECISION = 0.16  # of a standardized log odds ratio, which keeps it finite under separation
_DRIFT_P, _DRIFT_SIZE = 0.001, 0.5

type Term = tuple[tuple[str, int], ...]  # each variable of a product, with its power
type Columns = Mapping[str, Floats]


@dataclass(frozen=True)
class Derived:
    """A variable that is never imputed itself, but computed again from its ingredients."""

    ingredients: frozenset[str]
    compute: Callable[[Columns], Floats]


@dataclass(frozen=True)
class ImputationModel:
    columns: Columns  # numbers or codes of levels, with NaN for a blank
    categorical: frozenset[str]
    terms: Sequence[Term]  # the outcome, the predictors with their products, and the auxiliary variables
    outcome: str | None = None
    derived: Mapping[str, Derived] = field(default_factory=dict)  # each after those that it is made from
    logged: Mapping[str, float] = field(default_factory=dict)  # what is added to each before its logarithm is taken

    def changed_by(self, name: str) -> set[str]:
        changed = {name}
        for other, derived in self.derived.items():
            changed |= {other} if derived.ingredients & changed else set()
        return changed


class Chains:
    """Each imputation is a chain of its own, from its own seed."""

    def __init__(self, model: ImputationModel) -> None:
        tied = {*model.categorical, *model.derived, *(n for each in model.derived.values() for n in each.ingredients)}
        logged = {n: a for n, a in model.logged.items() if n not in tied and np.nanmin(model.columns[n]) + a > 0}
        self._raw = {name: np.unique(model.columns[name]) for name in logged}
        logs = {name: np.log(model.columns[name] + added) for name, added in logged.items()}
        self._model = model = replace(model, columns={**model.columns, **logs})
        self.blank = {name: np.flatnonzero(np.isnan(column)) for name, column in model.columns.items()}
        self._targets = [name for name, rows in self.blank.items() if len(rows) and name not in model.derived]
        self._seen = {name: np.unique(column[~np.isnan(column)]) for name, column in model.columns.items()}
        self._scales = {name: (np.nanmean(column), np.nanstd(column) or 1) for name, column in model.columns.items()}
        self._terms = list(dict.fromkeys([*model.terms, *(((name, 1),) for name in model.columns)]))
        ends = np.cumsum([1, *(self._coded(term, model.columns).shape[1] for term in self._terms)])
        self._places = {term: np.arange(*ends[i : i + 2]) for i, term in enumerate(self._terms)}
        self._design = np.ones((len(next(iter(model.columns.values()))), ends[-1]), order="F")
        self._columns: dict[str, Floats] = {}
        self._logits: dict[tuple[str, int], Floats] = {}
        self._random = np.random.default_rng()
        self._drifts: list[Floats] = []

    def run(self, seed: int, count: int, iterations: int) -> Iterator[dict[str, Floats]]:
        """For each imputation, the values that fill each variable's blanks."""
        self._drifts = []
        for chain in range(count):
            self._start(np.random.default_rng([seed, chain]))
            for iteration in range(iterations):
                if iteration == iterations // 2:
                    halfway = self._summary()
                for name in self._targets:
                    self._fill(name, self._draw(name, rough=iteration < min(_ROUGH_ROUNDS, iterations - 1)))
            self._drifts.append(np.array([halfway, self._summary()]))
            yield {name: self._filling(name) for name, rows in self.blank.items() if len(rows)}

    def _filling(self, name: str) -> Floats:
        values = self._columns[name][self.blank[name]]
        return self._raw[name][np.searchsorted(self._seen[name], values)] if name in self._raw else values

    def unsettled(self) -> list[str]:
        """The variables whose imputed values were still moving one way, surely and by much, in the last run."""
        halfway, last = np.moveaxis(np.array(self._drifts), 1, 0)
        drift, spread = np.abs((last - halfway).mean(axis=0)), (last - halfway).std(axis=0, ddof=1)
        sure = stats.t.isf(_DRIFT_P / 2 / max(drift.size, 1), len(last) - 1) * spread / np.sqrt(len(last))
        moving = drift > np.maximum(sure, _DRIFT_SIZE * last.std(axis=0)) + 1e-12
        return [name for name, moved in zip(self._targets, moving, strict=True) if moved.any()]

    def _summary(self) -> Floats:
        """The mean product of each variable's imputed values with every column, the constant included."""
        parts = ((self._design[self.blank[name]], self._places[((name, 1),)][0]) for name in self._targets)
        return np.array([rows[:, own] @ rows / len(rows) for rows, own in parts])

    def _start(self, random: np.random.Generator) -> None:
        self._random, self._logits = random, {}
        self._columns = {name: column.copy() for name, column in self._model.columns.items()}
        for name, rows in self.blank.items():
            self._columns[name][rows] = random.choice(np.delete(self._columns[name], rows), len(rows))
        for term, place in self._places.items():
            self._design[:, place] = self._coded(term, self._columns)
        for name in self._targets:
            self._fill(name, self._columns[name][self.blank[name]])

    def _coded(self, term: Term, columns: Columns) -> Floats:
        def coded(name: str, power: int) -> Floats:
            if self._is_choice(name):
                return np.asarray(columns[name][:, None] == self._seen[name][1:], np.float64)
            mean, sd = self._scales[name]
            return np.asarray(((columns[name][:, None] - mean) / sd) ** power)

        product: Floats = coded(*term[0])
        for factor in term[1:]:
            product = (product[:, :, None] * coded(*factor)[:, None, :]).reshape(len(product), -1)
        return product

    def _is_choice(self, name: str) -> bool:
        return len(self._seen[name]) == 2 or (name in self._model.categorical and len(self._seen[name]) > 1)

    def _with(self, name: str, rows: Integers, values: Floats) -> tuple[dict[str, Floats], Floats]:
        """These rows, as columns and as design, if this variable had these values there."""
        changed = self._model.changed_by(name)
        columns = {other: column[rows] for other, column in self._columns.items()} | {name: values}
        for other in (other for other in self._model.derived if other in changed):
            computed = self._model.derived[other].compute(columns)
            is_open = np.isnan(self._model.columns[other][rows]) & np.isfinite(computed)
            columns[other] = np.where(is_open, computed, columns[other])
        design = self._design[rows]
        for term in self._holding(changed, self._terms):
            design[:, self._places[term]] = self._coded(term, columns)
        return {other: columns[other] for other in changed}, design

    def _fill(self, name: str, values: Floats) -> None:
        columns, self._design[self.blank[name]] = self._with(name, self.blank[name], values)
        for other, column in columns.items():
            self._columns[other][self.blank[name]] = column

    @staticmethod
    def _holding(names: set[str], terms: Sequence[Term]) -> list[Term]:
        return [term for term in terms if any(name in names for name, _ in term)]

    def _predictors(self, name: str, without: set[str]) -> Integers:
        """The terms that hold none of these, and whatever goes into a derived variable together with this one."""
        model = self._model
        made_with = (each.ingredients for other, each in model.derived.items() if other in model.changed_by(name))
        terms = dict.fromkeys([*model.terms, *(((other, 1),) for others in made_with for other in sorted(others))])
        left_out = self._holding(without, list(terms))
        return np.concatenate([[0], *(self._places[term] for term in terms if term not in left_out)])

    def _draw(self, name: str, rough: bool) -> Floats:
        model, rows, changed = self._model, self.blank[name], self._model.changed_by(name)
        bent = any(len(term) > 1 or term[0][1] > 1 for term in self._holding(changed, model.terms))
        if bent and not rough and model.outcome and model.outcome not in changed:
            return self._compatible(name, model.outcome)
        predictors = self._predictors(name, changed)
        if self._is_choice(name):
            return self._seen[name][self._pick(self._log_odds(name, predictors, rows)(self._design[rows]))]
        fitted, drawn, _ = self._line(name, predictors, rows)
        predicted, wanted = np.delete(self._design @ fitted, rows), self._design[rows] @ drawn
        donors = self._match(predicted, wanted)
        # Where donors are scarce, as in the tail that the blanks came from, their own values would pull inward.
        shift = self._scales[name][1] * (wanted - predicted[donors])
        return self._nearest_seen(name, np.delete(self._columns[name], rows)[donors] + shift)

    def _nearest_seen(self, name: str, values: Floats) -> Floats:
        seen = self._seen[name]
        return seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, values)]

    def _compatible(self, name: str, outcome: str) -> Floats:
        """Candidates come from the other predictors, and the outcome's own model weighs them. Imputing a variable by
        a straight line from the outcome would flatten the very product or curve that is being tested."""
        rows, nobody, seen = self.blank[name], np.zeros(0, np.intp), self._seen[name]
        predictors = self._predictors(name, self._model.changed_by(name) | self._model.changed_by(outcome))
        if self._is_choice(name):
            candidates = np.tile(seen, (len(rows), 1))
            weights = self._log_odds(name, predictors, nobody)(self._design[rows])
        else:
            fitted, drawn, _ = self._line(name, predictors, nobody)
            mean, sd = self._scales[name]
            residuals = self._columns[name] - sd * (self._design @ fitted) - mean
            wanted = sd * (self._design[rows] @ drawn)[:, None] + mean
            candidates = self._nearest_seen(name, wanted + self._random.choice(residuals, (len(rows), CANDIDATES)))
            candidates[:, 0], weights = self._columns[name][rows], np.zeros(candidates.shape)
        likelihood, width = self._likelihood(outcome), candidates.shape[1]
        for part in np.array_split(np.arange(len(rows)), 1 + candidates.size * self._design.shape[1] // _CELLS_AT_ONCE):
            _, design = self._with(name, np.repeat(rows[part], width), candidates[part].ravel())
            weights[part] += likelihood(design).reshape(-1, width)
        return candidates[np.arange(len(rows)), self._pick(weights)]

    def _likelihood(self, outcome: str) -> Callable[[Floats], Floats]:
        """The logarithm of the chance of each row's outcome, given the rest of its design."""
        left_out, nobody = self._holding({outcome}, self._model.terms), np.zeros(0, np.intp)
        predictors = np.concatenate([[0], *(self._places[term] for term in self._model.terms if term not in left_out)])
        if self._is_choice(outcome):
            log_odds = self._log_odds(outcome, predictors, nobody)
            own = self._places[((outcome, 1),)]

            def chance(design: Floats) -> Floats:
                logits = log_odds(design)
                return np.asarray((logits[:, 1:] * design[:, own]).sum(axis=1) - special.logsumexp(logits, axis=1))

            return chance
        _, drawn, sigma = self._line(outcome, predictors, nobody)
        column = self._places[((outcome, 1),)][0]
        return lambda design: -0.5 * ((design[:, column] - design @ drawn) / sigma) ** 2

    def _line(self, name: str, predictors: Integers, left_out: Integers) -> tuple[Floats, Floats, float]:
        """Least-squares weights for the design's columns, and a draw of them and of sigma from their posterior."""
        own, aside = self._places[((name, 1),)][0], self._design[left_out]
        products = self._design.T @ self._design - aside.T @ aside
        n, gram, target = products[0, 0], products[np.ix_(predictors, predictors)], products[predictors, own]
        root = np.linalg.inv(np.linalg.cholesky(gram + _RIDGE * n * np.eye(len(gram))))
        fitted, drawn = np.zeros((2, len(products)))
        fitted[predictors] = root.T @ (root @ target)
        unexplained = max(products[own, own] - fitted[predictors] @ target, _RIDGE)
        sigma = float(np.sqrt(unexplained / self._random.chisquare(max(n - len(gram), 1))))
        drawn[predictors] = fitted[predictors] + sigma * root.T @ self._random.standard_normal(len(gram))
        return fitted, drawn, sigma

    def _log_odds(self, name: str, predictors: Integers, left_out: Integers) -> Callable[[Floats], Floats]:
        """A multinomial logit drawn from its posterior, which gives each level's log odds against the first."""
        rows = np.delete(self._design, left_out, axis=0)
        x, y = rows[:, predictors], rows[:, self._places[((name, 1),)]]
        b = self._logits.get((name, len(predictors)), np.zeros((y.shape[1], x.shape[1])))
        prior = np.tile(np.where(predictors, _PRIOR_PRECISION, 1e-3), len(b))
        for _ in range(50):
            odds = np.exp(np.minimum(x @ b.T, 30))
            chances = odds / (1 + odds.sum(axis=1, keepdims=True))
            weighted = (chances[:, :, None] * x[:, None, :]).reshape(len(x), -1)
            same_level = np.kron(np.eye(len(b)), np.ones((x.shape[1], x.shape[1])))
            information = np.tile(weighted.T @ x, len(b)) * same_level - weighted.T @ weighted + np.diag(prior)
            gradient = ((y - chances).T @ x).ravel() - prior * b.ravel()
            step = np.linalg.solve(information, gradient)
            b = b + step.reshape(b.shape) / max(np.abs(step).max() / 2, 1)
            if step @ gradient < 0.1:  # what is left is far below a standard error
                break
        self._logits[name, len(predictors)] = b
        noise = np.linalg.solve(np.linalg.cholesky(information).T, self._random.standard_normal(b.size))
        drawn = np.vstack([np.zeros(x.shape[1]), b + noise.reshape(b.shape)])
        return lambda design: design[:, predictors] @ drawn.T

    def _pick(self, log_weights: Floats) -> Integers:
        picked: Integers = np.argmax(log_weights + self._random.gumbel(size=log_weights.shape), axis=1)
        return picked

    def _match(self, donors: Floats, wanted: Floats) -> Integers:
        """One of the donors whose predictions are nearest. A little noise breaks ties at random."""
        order = np.argsort(donors := donors + 1e-9 * self._random.standard_normal(len(donors)))
        ranked, width = donors[order], min(DONORS, len(donors))
        rising = np.argsort(wanted)  # in this order, the searches stay in the processor's cache
        wanted, back = wanted[rising, None], np.argsort(rising)
        first = np.searchsorted((ranked[width:] + ranked[:-width]) / 2, wanted)  # of the nearest, who are neighbours
        by_distance = first + np.argsort(np.abs(ranked[first + np.arange(width)] - wanted), axis=1, kind="stable")
        nearest = ranked[by_distance[:, 0]]
        low, high = np.searchsorted(ranked, [nearest - 1e-7, nearest + 1e-7])[:, back]
        chosen = by_distance[back, self._random.integers(width, size=len(wanted))]
        return np.asarray(order[np.where(high - low > DONORS, self._random.integers(low, high), chosen)], np.intp)
