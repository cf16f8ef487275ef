"""The terms of the energy that depend on densities, their force on the outline, and their step for the weights.

Section and equation numbers are those of Dai, Zhou and Guo (2020).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins, Cells
from limner.contour.prior.eigen import Family

Measure = Callable[[Array, Array], tuple[float, Array, Array]]

_TINY = 1e-12


def bhattacharyya(p: Array, q: Array) -> tuple[float, Array, Array]:
    """The Bhattacharyya coefficient Σ √(PQ) of eq. 3: 1 for equal densities and 0 for disjoint ones."""
    ratio = np.sqrt((q + _TINY) / (p + _TINY))
    return float(((p + _TINY) * ratio).sum()), ratio / 2, 0.5 / ratio


def misclassification(p: Array, q: Array) -> tuple[float, Array, Array]:
    """Twice the average misclassification probability Σ PQ/(P + Q), so that it too runs from 0 to 1."""
    share = q / (p + q + _TINY)
    return 2 * float((p * share).sum()), 2 * share**2, 2 * (1 - share) ** 2


def pearson(p: Array, t: Array) -> tuple[float, Array, Array]:
    """Pearson's χ² of eq. 3, Σ (P − T)²/T, for a T that is positive everywhere."""
    excess = p / t - 1
    return float((excess**2 * t).sum()), 2 * excess, -excess * (excess + 2)


def symmetric_chi2(p: Array, t: Array) -> tuple[float, Array, Array]:
    """Σ (P − T)²/(P + T), for a T that is positive everywhere. Unlike Pearson's form it is at most 2."""
    excess = (p - t) / (p + t)
    return float((excess * (p - t)).sum()), excess * (2 - excess), -excess * (2 + excess)


@dataclass(frozen=True, eq=False)
class Fit:
    """The densities of one region, the template that it is held to, and the weighted terms that they give."""

    inside: Array
    outside: Array
    share: float  # of the pixels that lie inside
    omega: Array
    template: Array | None
    terms: dict[str, float]

    @property
    def split(self) -> bool:
        """Whether there is both an inside and an outside."""
        return 0 < self.share < 1

    @property
    def total(self) -> float:
        return sum(self.terms.values())


@dataclass(frozen=True, eq=False)
class Energy:
    """separation(P, Q) + λ χ²(P, T(ω)) + ν C(ω), which is eq. 7 less its length.

    Without a `family` only the first term is left.
    P is mixed with the whole image's density, as if from a share `shrinkage` more of the pixels. Otherwise a speck of
    a rare colour would be the best separated region of all.
    """

    bins: Bins
    separation: Measure
    chi2: Measure
    family: Family | None
    prior_weight: float
    constraint_weight: float
    shrinkage: float = 0

    def fit(self, histogram: Array, cells: Cells, omega: Array | None = None) -> Fit:
        """The fit of the region that has this `histogram` among `cells`. ω starts at 0, the mean density."""
        share, p, q = float(histogram.sum()) / cells.index.size, cells.everywhere, cells.everywhere
        if 0 < share < 1:
            mass = self.bins.smooth(histogram / cells.index.size)
            p = (mass + self.shrinkage * p) / (share + self.shrinkage)  # Eq. 10
            q = np.maximum(q - mass, 0) / (1 - share)
        fit = Fit(p, q, share, np.zeros(0), None, {"separation": self.separation(p, q)[0]})
        if self.family is None:
            return fit
        return self._with_weights(fit, self.family, np.zeros(len(self.family.vectors)) if omega is None else omega)

    def force(self, fit: Fit) -> Array:
        """The density terms' part of the flow of φ (§2.4), one value a bin.

        It is N times the energy's change when one pixel of that bin moves inside, where N is the pixel count.
        """
        _, in_p, in_q = self.separation(fit.inside, fit.outside)
        if fit.template is not None:
            in_p = in_p + self.prior_weight * self.chi2(fit.inside, fit.template)[1]
        gained = (in_p - (in_p * fit.inside).sum()) / (fit.share + self.shrinkage)
        lost = (in_q - (in_q * fit.outside).sum()) / (1 - fit.share)
        return self.bins.smooth(gained - lost, transpose=True)

    def weight_gradient(self, fit: Fit) -> Array:
        """The energy's gradient in ω, whose negative is the flow of ω (§2.4)."""
        if self.family is None or fit.template is None:
            return fit.omega
        pulled = np.einsum("kb,b->k", self.family.tangents(fit.omega), self.chi2(fit.inside, fit.template)[2])
        return self.prior_weight * pulled + self.constraint_weight * self.family.constraint(fit.omega)[1]

    def adapt(self, fit: Fit) -> Fit:
        """One step of ω down the energy. The problem is stiff, so it is a Gauss-Newton step, halved as needed."""
        if self.family is None or fit.template is None or not fit.omega.size:
            return fit
        vectors = self.family.tangents(fit.omega)
        hessian = 2 * self.prior_weight * np.einsum("kb,lb->kl", vectors / (fit.inside + fit.template), vectors)
        hessian += np.eye(len(vectors)) * (self.constraint_weight / self.family.variance + 1e-9)
        step = np.linalg.solve(hessian, self.weight_gradient(fit))
        for halvings in range(6):
            trial = self._with_weights(fit, self.family, fit.omega - step / 2**halvings)
            if trial.total <= fit.total:
                return trial
        return fit

    def _with_weights(self, fit: Fit, family: Family, omega: Array) -> Fit:
        template = family.template(omega)
        terms = {
            "prior": self.prior_weight * self.chi2(fit.inside, template)[0],
            "constraint": self.constraint_weight * family.constraint(omega)[0],
        }
        return replace(fit, omega=omega, template=template, terms=fit.terms | terms)
