"""The terms of the energy that depend on densities, their force on the outline, and their step for the weights.

Section and equation numbers are those of Dai, Zhou and Guo (2020).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells
from limner.contour.densities import Bins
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
    """The densities of one region in each space, the template that it is held to, and the weighted terms."""

    inside: tuple[Array, ...]
    outside: tuple[Array, ...]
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

    Without a `family` only the first term is left. The template T lives in the first of the `spaces`, and the
    separation is measured in the last. In the paper they are one.

    There are two additions. χ² is blind to the region's size, so given the backgrounds' density B, each pixel inside
    also costs `gain` × (B/(T + B) − ½) / N, which is negative where T explains it better. And P is mixed with the whole
    image's density, as if from a share `shrinkage` more of the pixels; otherwise a speck of a rare colour would be the
    best separated region of all.
    """

    spaces: tuple[Bins, ...]
    separation: Measure
    chi2: Measure
    family: Family | None
    prior_weight: float
    constraint_weight: float
    shrinkage: float = 0
    background: Array | None = None
    gain: float = 0

    def fit(self, histograms: Sequence[Array], cells: Sequence[Cells], omega: Array | None = None) -> Fit:
        """The fit of the region that has these `histograms` among `cells`. ω starts at 0, the mean density."""
        share, pairs = float(histograms[0].sum()) / cells[0].index.size, []
        for bins, histogram, each in zip(self.spaces, histograms, cells, strict=True):
            p = q = each.everywhere
            if 0 < share < 1:
                mass = bins.smooth(histogram / each.index.size)
                p = (mass + self.shrinkage * p) / (share + self.shrinkage)  # Eq. 10
                q = np.maximum(q - mass, 0) / (1 - share)
            pairs.append((p, q))
        inside, outside = zip(*pairs, strict=True)
        fit = Fit(inside, outside, share, np.zeros(0), None, {"separation": self.separation(p, q)[0]})
        if self.family is None:
            return fit
        return self._with_weights(fit, self.family, np.zeros(len(self.family.vectors)) if omega is None else omega)

    def forces(self, fit: Fit) -> list[Array]:
        """The density terms' part of the flow of φ (§2.4): for each space, one value a bin.

        Their sum at a pixel's bins is N times the energy's change when it moves inside, where N is the pixel count.
        """

        def of_joining(gradient: Array, density: Array, share: float) -> Array:
            return (gradient - (gradient * density).sum()) / share

        (_, in_p, in_q), share = self.separation(fit.inside[-1], fit.outside[-1]), fit.share + self.shrinkage
        forces = [np.zeros(bins.size) for bins in self.spaces]
        forces[-1] += of_joining(in_p, fit.inside[-1], share) - of_joining(in_q, fit.outside[-1], 1 - fit.share)
        if fit.template is not None:
            forces[0] += self.prior_weight * of_joining(self.chi2(fit.inside[0], fit.template)[1], fit.inside[0], share)
            forces[0] += self._classification(fit.template)[0]
        return [bins.smooth(force, transpose=True) for bins, force in zip(self.spaces, forces, strict=True)]

    def weight_gradient(self, fit: Fit) -> Array:
        """The energy's gradient in ω, whose negative is the flow of ω (§2.4)."""
        if self.family is None or fit.template is None:
            return fit.omega
        in_t = self.prior_weight * self.chi2(fit.inside[0], fit.template)[2]
        in_t += (fit.share + self.shrinkage) * fit.inside[0] * self._classification(fit.template)[1]
        pulled = np.einsum("kb,b->k", self.family.tangents(fit.omega), in_t)
        return pulled + self.constraint_weight * self.family.constraint(fit.omega)[1]

    def adapt(self, fit: Fit) -> Fit:
        """One step of ω down the energy. The problem is stiff, so it is a Gauss-Newton step, halved as needed."""
        if self.family is None or fit.template is None or not fit.omega.size:
            return fit
        vectors, stiffness = self.family.tangents(fit.omega), 2 * self.prior_weight / (fit.inside[0] + fit.template)
        hessian = np.einsum("kb,lb->kl", vectors * stiffness, vectors)
        hessian += np.eye(len(vectors)) * (self.constraint_weight / self.family.variance + 1e-9)
        step = np.linalg.solve(hessian, self.weight_gradient(fit))
        for halvings in range(6):
            trial = self._with_weights(fit, self.family, fit.omega - step / 2**halvings)
            if trial.total <= fit.total:
                return trial
        return fit

    def _classification(self, template: Array) -> tuple[Array | float, Array | float]:
        """What a pixel of each bin costs inside, and the derivative of that in T."""
        if self.background is None:
            return 0, 0
        chance = self.background / (template + self.background)
        return self.gain * (chance - 0.5), -self.gain * chance / (template + self.background)

    def _with_weights(self, fit: Fit, family: Family, omega: Array) -> Fit:
        template, inside = family.template(omega), fit.inside[0]
        terms = {
            "prior": self.prior_weight * self.chi2(inside, template)[0],
            "constraint": self.constraint_weight * family.constraint(omega)[0],
        }
        if self.background is not None:
            terms["classification"] = (fit.share + self.shrinkage) * float(
                (inside * self._classification(template)[0]).sum()
            )
        return replace(fit, omega=omega, template=template, terms=fit.terms | terms)
