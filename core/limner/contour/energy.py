"""The part of the energy that depends on densities, with its force on the contour and its step for the weights."""

from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner.contour.bins import Bins
from limner.contour.cells import Cells
from limner.contour.eigen import Family
from limner.contour.terms import Measure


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
    """separation(P, Q) + λ χ²(P, T(ω)) + ν C(ω). Without a `family` only the first term is left.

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
            p = (mass + self.shrinkage * p) / (share + self.shrinkage)
            q = np.maximum(q - mass, 0) / (1 - share)
        fit = Fit(p, q, share, np.zeros(0), None, {"separation": self.separation(p, q)[0]})
        if self.family is None:
            return fit
        return self._with_weights(fit, self.family, np.zeros(len(self.family.vectors)) if omega is None else omega)

    def force(self, fit: Fit) -> Array:
        """For each bin, N times the energy's change when one pixel of that bin moves inside; N is the pixel count."""
        _, in_p, in_q = self.separation(fit.inside, fit.outside)
        if fit.template is not None:
            in_p = in_p + self.prior_weight * self.chi2(fit.inside, fit.template)[1]
        gained = (in_p - (in_p * fit.inside).sum()) / (fit.share + self.shrinkage)
        lost = (in_q - (in_q * fit.outside).sum()) / (1 - fit.share)
        return self.bins.smooth(gained - lost, transpose=True)

    def weight_gradient(self, fit: Fit) -> Array:
        """The energy's gradient in ω."""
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
