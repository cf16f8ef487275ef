"""Precomputation (slide 52): the walker, approximated in the span of a few eigenvectors that need no seeds."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array
from limner.grid.resample import enlarge
from limner.options import whole_number
from limner.steps import Progress, Steps, Stepwise, part, stepwise
from limner.walker.options import Options
from limner.walker.result import WalkerResult
from limner.walker.seeding.seeds import Seeds
from limner.walker.solver.aggregation import Merger
from limner.walker.variants.small_copy import SmallCopy, small_copy
from limner.walker.variants.spectrum import lowest_eigenvectors

PIXELS = {2: 64**2, 3: 14**3}
MAX_PIXELS = 128**2
MAX_COUNT = 400


@dataclass(frozen=True)
class EigenResult:
    """An answer from eigenvectors, beside the exact one.

    Attributes
    ----------
    approximate, exact : WalkerResult
        Both are solved on the same copy of the image.
    agreement : float
        The share of pixels that they give the same label.
    count : int
        The number of eigenvectors used.
    """

    approximate: WalkerResult
    exact: WalkerResult
    agreement: float
    count: int


@dataclass(frozen=True, eq=False)
class Eigenbasis:
    """The lowest eigenvectors of an image's Laplacian, from `precompute_eigenvectors`. It serves any seeds.

    Attributes
    ----------
    values : array
        The eigenvalues, ascending.
    count : int
        Their number.
    """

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
        small = self._vectors[index].reshape(self._copy.lattice.picture.shape)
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
        graph, values = self._copy.lattice.graph, self.values[: len(vectors)]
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
def precompute_eigenvectors(
    image: ArrayLike,
    *,
    count: int = 100,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    weights: str = "adaptive",
    beta: float | None = None,
    connectivity: int | None = None,
    smoothing: float | None = None,
    max_pixels: int | None = None,
) -> Steps[Eigenbasis]:
    """Find the lowest eigenvectors of an image's Laplacian, from which any seeds get an approximate answer at once.

    Parameters
    ----------
    image : array
        As for `random_walker`.
    count : int
        The number of eigenvectors, up to 400. More come closer to the exact walker, and take longer.
    channel_axis, spacing, mask, weights, beta, connectivity, smoothing
        As for `random_walker`. There is no prior.
    max_pixels : int, optional
        A larger image is reduced to this many pixels. None is 64², or 14³ in a volume, and the most is 128².

    Returns
    -------
    Eigenbasis

    References
    ----------
    Grady, "General Purpose Image Segmentation with Random Walks", slide 52.

    Examples
    --------
    >>> basis = precompute_eigenvectors([[0, 0, 0, 9, 9, 9]], count=3)
    >>> basis.solve([[1, 0, 0, 0, 0, 2]]).approximate.labels.tolist()
    [[1, 1, 1, 2, 2, 2]]
    """
    count = whole_number(count, "count", 1, MAX_COUNT)
    options = Options(channel_axis, spacing, mask, weights, beta, connectivity, smoothing, max_pixels)
    if (max_pixels or 0) > MAX_PIXELS:
        raise InputError(f"Eigenvectors allow max_pixels up to {MAX_PIXELS}; got {max_pixels}.")
    limit = PIXELS.get(as_array(image).ndim - (channel_axis is not None), MAX_PIXELS)
    copy = yield from part(small_copy(image, options, limit, 2), 0, 0.05)
    mergers = yield from part(copy.hierarchy(), 0.05, 0.06)
    values, vectors = yield from part(lowest_eigenvectors(copy.lattice.graph, count), 0.06, 1)
    return Eigenbasis(values, vectors, copy, mergers)
