"""Measures between two densities. Each returns its value and its gradients in the first and the second density."""

from collections.abc import Callable

import numpy as np

from limner.arrays import Array

Measure = Callable[[Array, Array], tuple[float, Array, Array]]

_TINY = 1e-12


def bhattacharyya(p: Array, q: Array) -> tuple[float, Array, Array]:
    """Σ √(PQ): 1 for equal densities and 0 for disjoint ones."""
    ratio = np.sqrt((q + _TINY) / (p + _TINY))
    return float(((p + _TINY) * ratio).sum()), ratio / 2, 0.5 / ratio


def misclassification(p: Array, q: Array) -> tuple[float, Array, Array]:
    """Twice the average misclassification probability Σ PQ/(P + Q), so that it too runs from 0 to 1."""
    share = q / (p + q + _TINY)
    return 2 * float((p * share).sum()), 2 * share**2, 2 * (1 - share) ** 2


def pearson(p: Array, t: Array) -> tuple[float, Array, Array]:
    """Pearson's χ², Σ (P − T)²/T, for a T that is positive everywhere."""
    excess = p / t - 1
    return float((excess**2 * t).sum()), 2 * excess, -excess * (excess + 2)


def symmetric_chi2(p: Array, t: Array) -> tuple[float, Array, Array]:
    """Σ (P − T)²/(P + T), for a T that is positive everywhere. Unlike Pearson's form it is at most 2."""
    excess = (p - t) / (p + t)
    return float((excess * (p - t)).sum()), excess * (2 - excess), -excess * (2 + excess)
