"""A prior's examples brought onto common bins, and what is fitted to them there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins
from limner.contour.prior.eigen import Family
from limner.contour.prior.examples import Example
from limner.contour.prior.regression import Predictor
from limner.options import whole_number

# Ratios between the usual full scales: 1, 255 and 65535.
_DEPTH_RATIOS = np.array([1, 255, 257, 65535, 1 / 255, 1 / 257, 1 / 65535])


@dataclass(frozen=True, eq=False)
class Distributions:
    """A prior as curves. Each tuple has one entry a component: one for grey, three for colour.

    Attributes
    ----------
    components : tuple of str
        What each component measures.
    values, mean, background : tuple of (bins,) arrays
        Bin centres, and the mean marginal density of the objects and of their backgrounds.
    eigen : tuple of (k, bins) arrays
        The eigen-distributions, each scaled to one standard deviation of its weight.
    examples : tuple of (examples, bins) arrays
        Each object's density.
    explained : (k,) array
        The share of the examples' variance along each eigen-distribution.
    """

    components: tuple[str, ...]
    values: tuple[Array, ...]
    mean: tuple[Array, ...]
    background: tuple[Array, ...]
    eigen: tuple[Array, ...]
    examples: tuple[Array, ...]
    explained: Array


class Model:
    """The examples' densities over bins that cover them all, on the intensity scale of the first."""

    def __init__(self, examples: Sequence[Example], components: int) -> None:
        self.examples, self._families = examples, dict[int, Family]()
        factors = [self.depth_factor(example.dtype, example.span) for example in examples]
        spans = np.array(
            [factor * each.span[:, :components] for factor, each in zip(factors, examples, strict=True)], float
        )
        self.bins = bins = Bins.covering(spans[:, 0].min(0), spans[:, 1].max(0))
        densities = []
        for factor, example in zip(factors, examples, strict=True):
            index = bins.index(factor * example.palette()[:components])
            densities.append([bins.density(np.bincount(index, counts, bins.size)) for counts in example.counts])
        self.objects, self.backgrounds = np.swapaxes(densities, 0, 1)
        self.area = float(np.mean([example.area for example in examples]))
        self.length = float(np.mean([example.length for example in examples]))

    def depth_factor(self, dtype: str, span: Array) -> float:
        """What to multiply an image by to reach the examples' scale, given its dtype and the `span` of its values.

        Images of one dtype are on one scale. Between dtypes, the ratio of full scales that fits best is taken.
        """
        first = self.examples[0]
        ours, theirs = abs(first.span[:, 0]).max(), abs(span[:, 0]).max()
        if dtype == first.dtype or not ours or not theirs:
            return 1.0
        ratios = _DEPTH_RATIOS[[0, 2, 5] if {dtype, first.dtype} == {"uint8", "uint16"} else [0, 1, 3, 4, 6]]
        return float(ratios[abs(np.log(ratios * theirs / ours)).argmin()])

    def family(self, k: int) -> Family:
        """The mean density with up to `k` eigen-distributions."""
        k = whole_number(k, "k")
        if k not in self._families:
            self._families[k] = Family.fit(self.objects, k)
        return self._families[k]

    @cached_property
    def predictor(self) -> Predictor:
        moments = np.array([example.moments[-1 if len(self.bins.shape) > 1 else 0] for example in self.examples], float)
        return Predictor.fit(self.bins, self.objects, self.backgrounds, moments)

    def distributions(self, k: int) -> Distributions:
        family, bins = self.family(k), self.bins
        deviations = family.weights.std(0)
        eigen, examples = bins.marginals(family.vectors * deviations[:, None]), bins.marginals(self.objects)
        means = bins.marginals(family.mean), bins.marginals(self.backgrounds.mean(0))
        return Distributions(
            bins.names, bins.centres, *means, eigen, examples, deviations**2 / self.objects.var(0).sum()
        )
