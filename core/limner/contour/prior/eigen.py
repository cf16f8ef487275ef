"""Eigen-distributions (§2.2) and the constraint on their weights (§2.3)."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array

FLOOR = 0.06  # No bin of a template falls far below this share of a uniform density.


@dataclass(frozen=True, eq=False)
class Family:
    """Templates T(ω), made positive from m + Rω.

    Attributes
    ----------
    mean : (bins,) array
        m, the examples' mean density.
    vectors : (k, bins) array
        R, the orthonormal eigen-distributions, strongest first.
    weights : (examples, k) array
        η, each example's own weights.
    variance : float
        s², the mean squared distance from an η to its nearest distinct neighbour (eq. 6).
    """

    mean: Array
    vectors: Array
    weights: Array
    variance: float

    @classmethod
    def fit(cls, densities: Array, k: int) -> "Family":
        """Principal components of `densities`, one to a row. Fewer than `k` are kept if they vary in fewer ways."""
        mean = densities.mean(0)
        centred = densities - mean
        strengths, mixes = np.linalg.eigh(np.einsum("ib,jb->ij", centred, centred))
        noise = 1e-10 * (densities**2).sum()
        kept = np.flatnonzero(strengths > noise)[::-1][:k]
        vectors = (mixes[:, kept] / np.sqrt(strengths[kept])).T @ centred
        vectors *= np.sign(vectors[np.arange(len(kept)), abs(vectors).argmax(1)])[:, None]
        weights = np.einsum("ib,kb->ik", centred, vectors)
        gaps = ((weights[:, None] - weights) ** 2).sum(2)
        nearest = np.where(gaps > noise / len(densities), gaps, np.inf).min(1)  # Duplicates would make s² zero.
        return cls(mean, vectors, weights, float(nearest.mean()) if np.isfinite(nearest).all() else 1.0)

    def template(self, omega: Array) -> Array:
        """T(ω) of eq. 4, as a density with no empty bin."""
        v, _ = self._positive(omega)
        return v / v.sum()

    def tangents(self, omega: Array) -> Array:
        """∂T/∂ω, one row to a weight."""
        v, root = self._positive(omega)
        total = v.sum()
        rises = self.vectors * (v / (root * total))
        return rises - rises.sum(1, keepdims=True) * (v / total)

    def constraint(self, omega: Array) -> tuple[float, Array]:
        """C(ω) of eq. 5: −log of a kernel density around the examples' weights, and its gradient."""
        offsets = omega - self.weights
        logs = (offsets**2).sum(1) / (-2 * self.variance)
        kernels = np.exp(logs - logs.max())
        return float(-logs.max() - np.log(kernels.mean())), kernels @ offsets / (kernels.sum() * self.variance)

    def _positive(self, omega: Array) -> tuple[Array, Array]:
        u = self.mean + np.einsum("k,kb->b", omega, self.vectors)
        root = np.sqrt(u * u + (2 * FLOOR / len(u)) ** 2)
        return (u + root) / 2, root
