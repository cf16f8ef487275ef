"""Precomputation (slide 52): the walker, approximated in the span of a few eigenvectors that need no seeds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array
from limner.grid.resample import enlarge
from limner.options import whole_number
from limner.steps import Progress, Steps, Stepwise, part, stepwise
from limner.walker.aggregation import Merger
from limner.walker.options import Options
from limner.walker.result import WalkerResult
from limner.walker.seeds import Seeds
from limner.walker.spectrum import lowest_eigenvectors
from limner.walker.teaching import SmallCopy, small_copy

PIXELS = {2: 64**2, 3: 14**3}
MAX_PIXELS = 128**2
MAX_COUNT = 400


@dataclass(frozen=True)
class EigenResult:
    """The answer from `count` eigenvectors, the exact one on the same copy, and the share of labels that agree."""

    approximate: WalkerResult
    exact: WalkerResult
    agreement: float
    count: int


@dataclass(frozen=True, eq=False)
class Eigenbasis:
    """The lowest eigenvectors of an image's Laplacian, whose eigenvalues are `values`. It serves any seeds."""

    values: Array
    _vectors: Array = field(repr=False)
    _copy: SmallCopy = field(repr=False)
    _mergers: list[Merger] = field(repr=False)

    @property
    def count(self) -> int:
        return len(self.values)

    def vector(self, index: int) -> Array:
        """An eigenvector as an image of full size. Index 0 is the constant one."""
        index = whole_number(index, "The eigenvector's index", 0, self.count - 1)
        small = self._vectors[index].reshape(self._copy.network.picture.shape)
        return enlarge(small, self._copy.picture.shape, self._copy.factors, 1)

    @property
    def solve(self) -> Stepwise[..., EigenResult]:
        """``solve(seeds, count=None)`` uses the first `count` eigenvectors, or all that there are."""
        return stepwise(self._solve)

    def _solve(self, seeds: ArrayLike, count: int | None = None) -> Steps[EigenResult]:
        count = self.count if count is None else min(whole_number(count, "count", 1, MAX_COUNT), self.count)
        marks, report = self._copy.seeded(seeds)
        approximate = report.result(self._project(marks, self._vectors[:count]), 0, "converged")
        yield Progress("Solving", 0.5)
        _, exact = yield from part(self._copy.walk(self._mergers, marks, report), 0.5, 1)
        agreement = (approximate.labels == exact.labels)[exact.labels != 0].mean()
        return EigenResult(approximate, exact, float(agreement), count)

    def _project(self, marks: Seeds, vectors: Array) -> Array:
        """Solve (Q_Uᵀ L_U Q_U) y = −Q_Uᵀ B x_S, and clip Q_U y.

        Since QᵀLQ = Λ, only the rows at the seeds and their neighbours take any work.
        """
        graph, values = self._copy.network.graph, self.values[: len(vectors)]
        x = marks.indicators(graph.size).astype(float)
        free, degree = marks.free(np.ones(graph.size, bool)), graph.degree()
        at_seeds, weighted = vectors[:, marks.pixels], vectors[:, marks.pixels] * degree[marks.pixels]
        tails, heads, weights = graph.among(~free).edges()
        # With S the seeds' part of Q, Q_Uᵀ L_U Q_U = (Q − S)ᵀ L (Q − S) = Λ − ΛQᵀDS − SᵀDQΛ + SᵀLS.
        mass = np.einsum("ik,jk->ij", weighted, at_seeds)
        links = np.einsum("ik,jk->ij", vectors[:, tails] * weights, vectors[:, heads])
        matrix = np.diag(values + 1e-13) + mass * (1 - values - values[:, None]) - links - links.T
        sources = np.array([graph.add_neighbours(row, np.zeros(graph.size)) * free for row in x])
        y = np.linalg.solve(matrix, np.einsum("ik,jk->ij", vectors, sources))
        x = np.clip(np.einsum("il,ik->lk", y, vectors), 1e-9, 1)
        marks.impose(x)
        return x / x.sum(0)


@stepwise
def precompute_eigenvectors(image: ArrayLike, *, count: int = 100, **options: Any) -> Steps[Eigenbasis]:
    """The `count` lowest eigenvectors. More of them come closer to the exact walker, and take longer.

    It takes the options of `random_walker`, without the prior, and reduces an image of more than 64² pixels.
    """
    count, chosen = whole_number(count, "count", 1, MAX_COUNT), Options(**options)
    if (chosen.max_pixels or 0) > MAX_PIXELS:
        raise InputError(f"Eigenvectors allow max_pixels up to {MAX_PIXELS}; got {chosen.max_pixels}.")
    limit = PIXELS.get(as_array(image).ndim - (chosen.channel_axis is not None), MAX_PIXELS)
    copy = yield from part(small_copy(image, chosen, limit, 2), 0, 0.05)
    mergers = yield from part(copy.hierarchy(), 0.05, 0.06)
    values, vectors = yield from part(lowest_eigenvectors(copy.network.graph, count), 0.06, 1)
    return Eigenbasis(values, vectors, copy, mergers)
