"""A prior's examples brought onto common bins, and what is fitted to them there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins
from limner.contour.prior.eigen import Family
from limner.contour.prior.examples import Example
from limner.contour.prior.projection import SPACE, Projection
from limner.options import whole_number

# Ratios between the usual full scales: 1, 255 and 65535.
_DEPTH_RATIOS = np.array([1, 255, 257, 65535, 1 / 255, 1 / 257, 1 / 65535])


@dataclass(frozen=True, eq=False)
class Distributions:
    """A prior as curves. Each tuple has one entry a component: one for grey, three for colour, one if projected.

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
        self.examples = examples
        self._factors = factors = [self.depth_factor(example.dtype, example.span) for example in examples]
        spans = np.c_[factors][..., None] * [each.span[:, :components] for each in examples]
        self.bins = bins = Bins.covering(spans[:, 0].min(0), spans[:, 1].max(0))
        densities = []
        for factor, example in zip(factors, examples, strict=True):
            index = bins.index(factor * example.levels(example.colours[:components] / 255))
            densities.append([bins.density(np.bincount(index, counts, bins.size)) for counts in example.counts])
        self.objects, self.backgrounds = np.swapaxes(densities, 0, 1)

    def typical_size(self, ndim: int) -> tuple[float, float]:
        """The objects' mean size and outline's size, in a square or cube of side 1. A disc stands for a ball."""
        sizes = [
            (each.area ** (ndim / each.ndim), np.pi * (each.length / np.pi) ** ((ndim - 1) / (each.ndim - 1)))
            for each in self.examples
        ]
        area, length = np.mean(sizes, 0).tolist()
        return max(area, 1e-12), length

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

    @cached_property
    def projection(self) -> Projection:
        count, scaled = len(self.bins.shape), zip(self._factors, self.examples, strict=True)
        colours = np.array([factor * each.levels(each.samples[:count].reshape(count, -1)) for factor, each in scaled])
        colours = colours.reshape(len(colours), count, 2, -1)
        return Projection(self.examples, colours, self.bins, self.objects, self.backgrounds)

    def distributions(self, k: int, projected: bool) -> Distributions:
        bins, objects, background = self.bins, self.objects, self.backgrounds.mean(0)
        if projected:
            bins, (objects, background) = SPACE, self.projection.densities(self.projection.trust)
        family = Family.fit(objects, whole_number(k, "k"))
        deviations = family.weights.std(0)
        eigen, examples = bins.marginals(family.vectors * deviations[:, None]), bins.marginals(objects)
        means = bins.marginals(family.mean), bins.marginals(background)
        return Distributions(bins.names, bins.centres, *means, eigen, examples, deviations**2 / objects.var(0).sum())
