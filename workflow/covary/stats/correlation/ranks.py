"""Spearman's and Kendall's correlations. Each column is sorted once, however many pairs it is in."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from covary.arrays import Floats, Integers
from covary.stats.correlation.inference import FEWEST_CASES, Correlation, Inference
from covary.stats.correlation.pearson import Pairs, correlate, matrix, pairs_of

# Each value's place among its column's distinct values, from 0; −1 for a blank.
Codes: TypeAlias = NDArray[np.int32]

_KENDALL_VARIANCE = 0.437  # of Fisher's z, times n − 4 (Fieller et al., 1957)


def coded(values: Floats) -> Codes:
    codes = np.full(len(values), -1, dtype=np.int32)
    answered = ~np.isnan(values)
    codes[answered] = np.unique(values[answered], return_inverse=True)[1]
    return codes


def shared(x: Codes, y: Codes) -> tuple[Codes, Codes]:
    both = (x | y) >= 0
    return (x, y) if both.all() else (x[both], y[both])


def midranks(codes: Codes) -> Floats:
    """Tied values share the mean of their ranks. A blank stays blank."""
    counts = np.bincount(codes + 1)[1:]
    ranks: Floats = np.append(np.cumsum(counts) - (counts - 1) / 2, np.nan)[codes]
    return ranks


def rank_correlation(x: Codes, y: Codes) -> float:
    return correlate(*map(midranks, shared(x, y)))


def spearman_pairs(columns: Sequence[Floats], inference: Inference) -> Pairs:
    codes = [coded(column) for column in columns]
    r, n = matrix([midranks(column) for column in codes])
    for i, j in pairs_of(columns):
        # A column's own ranks hold only for a pair that keeps all its rows.
        if not n[i, j] == n[i, i] == n[j, j]:
            r[i, j] = rank_correlation(codes[i], codes[j])
    return {pair: inference.pearson(float(r[pair]), int(n[pair]), of_ranks=True) for pair in pairs_of(columns)}


def kendall_pairs(columns: Sequence[Floats], inference: Inference) -> Pairs:
    codes = [coded(column) for column in columns]
    return {(i, j): _kendall(*shared(codes[i], codes[j]), inference) for i, j in pairs_of(columns)}


def _kendall(x: Codes, y: Codes, inference: Inference) -> Correlation:
    """Tau-b, with the normal test that allows for ties."""
    n = len(x)
    if n < FEWEST_CASES:
        return Correlation(n, note="too-few-cases")
    x_counts, y_counts = np.bincount(x), np.bincount(y)
    total, x_tied, y_tied = n * (n - 1) // 2, _tied(x_counts), _tied(y_counts)
    if total in (x_tied, y_tied):
        return Correlation(n, note="constant")
    discordant, both_tied = _discordant_and_tied(x, y)
    surplus = total - x_tied - y_tied + both_tied - 2 * discordant
    tau = surplus / math.sqrt((total - x_tied) * (total - y_tied))
    # Kendall's variance under ties, factored so that its large terms do not cancel when nearly all values are tied.
    triples = n * (n - 1) * (n - 2)
    variance = (total - x_tied) * (total - y_tied) / total + _mixed(x_counts) * _mixed(y_counts) / (9 * triples)
    p = inference.p(surplus / math.sqrt(variance))
    tau = math.copysign(1, tau) if surplus**2 == (total - x_tied) * (total - y_tied) else tau
    if n <= 4:
        return Correlation(n, tau, p=p, note="no-interval")
    return Correlation(n, tau, p=p, ci=inference.fisher_interval(tau, math.sqrt(_KENDALL_VARIANCE / (n - 4))))


def _tied(counts: Integers) -> int:
    """The number of pairs of cases that share a value."""
    return int(counts @ (counts - 1)) // 2


def _mixed(counts: Integers) -> float:
    """The number of ordered triples of cases that do not all share a value."""
    sizes = counts.astype(float)
    n = sizes.sum()
    return float((sizes * (n - sizes)) @ (n + sizes - 3))


def _discordant_and_tied(x: Codes, y: Codes) -> tuple[int, int]:
    """The pairs of cases that the two variables put in opposite orders, and those that are tied on both."""
    if y.max() > x.max():
        x, y = y, x
    bits = int(y.max()).bit_length()
    keys = np.sort(x.astype(np.int64) << bits | y)
    runs = np.diff(np.flatnonzero(np.diff(keys, prepend=-1, append=-1)))
    return _inversions((keys & (2**bits - 1)).astype(np.int32), bits), _tied(runs)


def _inversions(values: Codes, bits: int) -> int:
    """Counts the pairs that are out of order, in one pass for each bit: n log n at most, and less for a rating scale.

    A pair is counted at the highest bit in which it differs. Stable partitions keep the values that agree in their
    higher bits together, so a pass counts each 1 before a 0, and takes off those that lie in different runs.
    """
    counts = [np.bincount(values, minlength=2**bits)]
    while len(counts) < bits:
        counts.append(counts[-1][::2] + counts[-1][1::2])
    inversions, runs = 0, np.zeros(1, dtype=np.intp)
    for bit in reversed(range(bits)):
        high = (values & 1 << bit) != 0
        lows = np.flatnonzero(~high)
        inversions += int(lows.sum()) - len(lows) * (len(lows) - 1) // 2
        zeros, ones = counts[bit][2 * runs], counts[bit][2 * runs + 1]
        inversions -= int(zeros @ (np.cumsum(ones) - ones))
        values = np.concatenate([values.take(lows), values.compress(high)])
        runs = np.concatenate([2 * runs, 2 * runs + 1])
    return inversions
