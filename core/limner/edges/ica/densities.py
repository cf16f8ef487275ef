"""Hyvärinen's two models of a sparse density, and the shrinkage that each implies under Gaussian noise."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array

DENSITIES = ("strong", "mild", "auto")


@dataclass(frozen=True)
class Densities:
    """One density a component: ``p(s) ∝ exp(−A s²/2) (1 + h|s|)^(−B/h)``, which at h = 0 ends in ``exp(−B|s|)``.

    The strongly sparse model has A = 0 and the mildly sparse one h = 0; they meet at the Laplace density.
    Each field is a column, so that it broadcasts over codes of shape (components, n).
    """

    quadratic: Array  # A
    slope: Array  # B
    tail: Array  # h
    strong: Array

    @classmethod
    def fit(cls, deviation: Array, peak: Array, mean_absolute: Array, density: str = "auto") -> "Densities":
        """From each component's d = √E s², p(0) and E|s|. "auto" takes the strong model where k ≥ ½."""
        d, peak, mean_absolute = (np.asarray(x, float).reshape(-1, 1) for x in (deviation, peak, mean_absolute))
        k = (d * peak) ** 2  # Eq. 8.
        strong = k >= 0.5 if density == "auto" else np.full(k.shape, density == "strong")
        t = np.maximum(2 * k - 1, 0) / (2 - k + np.sqrt(k * (k + 4)))  # 1/α of eq. 7, with no pole at k = ½.
        c = np.sqrt(2 / (1 + t)) / d  # α/(ad), with the a of eq. 11.
        spread = np.maximum(d**2 - mean_absolute**2, 1e-6 * d**2)
        b = np.clip((2 * peak * d**2 - mean_absolute) / spread, 0, 1 / mean_absolute)
        a = np.maximum(1 - b * mean_absolute, 0) / d**2
        return cls(np.where(strong, 0, a), np.where(strong, (1 + 3 * t) * c, b), np.where(strong, t * c, 0), strong)

    def log_density(self, values: Array) -> Array:
        """log p(s) − log p(0), which for the strong model is that of eq. 6."""
        size, tail = np.abs(values), np.maximum(self.tail, 1e-12)
        return -self.quadratic * size**2 / 2 - self.slope * np.log1p(tail * size) / tail

    def shrink(self, codes: Array, sigma: float) -> Array:
        """The most probable clean codes, given `codes` with noise of deviation `sigma` (the shrinkage function g)."""
        pull, gain = (x.astype(codes.dtype) for x in (sigma**2 * self.slope, 1 / (1 + sigma**2 * self.quadratic)))
        size, tail = np.abs(codes), self.tail.astype(codes.dtype)
        base = 1 + tail * size
        discriminant = base * base - 4 * tail * pull
        size -= 2 * pull / (base + np.sqrt(np.abs(discriminant)))  # Eq. 10, rearranged to hold at h = 0 too.
        size *= (discriminant >= 0) & (size > 0)
        return np.copysign(size * gain, codes)  # Eq. 9.
