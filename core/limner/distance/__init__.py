"""The stochastic distance transform: the expected distance to a random set, which stray pixels barely move.

A *coverage* gives each pixel's probability of belonging to the set. The sub-package `coverage` makes one from an image,
a mask or localisations; `transform` and `sampling` turn it into distances; and `objects` counts by their watershed.
After Öfverstedt, Lindblad and Sladoje, *Stochastic Distance Transform: Theory, Algorithms and Applications*, 2020.
"""

from limner.distance.baselines import RIVALS, rival_distance
from limner.distance.coverage.images.learned import LearnedCoverage, learned_coverage
from limner.distance.coverage.images.threshold import POLARITIES, Foreground, find_foreground
from limner.distance.coverage.kernel import KERNELS, kernel_coverage, kernel_density, soft_threshold, uniform_coverage
from limner.distance.coverage.masks.estimation import CoverageFit, estimate_coverage, fit_coverage
from limner.distance.coverage.points import Raster, point_coverage, rasterise
from limner.distance.objects.depth import kernel_depth
from limner.distance.objects.filtering import filter_objects, speck_size
from limner.distance.objects.finding import find_objects
from limner.distance.objects.splitting import split_coverage, split_objects
from limner.distance.sampling import MonteCarlo, monte_carlo, realisation
from limner.distance.transform import DistanceDistribution, DistanceMaps, distance_distribution, distance_maps, sdt

__all__ = [
    "KERNELS",
    "POLARITIES",
    "RIVALS",
    "CoverageFit",
    "DistanceDistribution",
    "DistanceMaps",
    "Foreground",
    "LearnedCoverage",
    "MonteCarlo",
    "Raster",
    "distance_distribution",
    "distance_maps",
    "estimate_coverage",
    "filter_objects",
    "find_foreground",
    "find_objects",
    "fit_coverage",
    "kernel_coverage",
    "kernel_density",
    "kernel_depth",
    "learned_coverage",
    "monte_carlo",
    "point_coverage",
    "rasterise",
    "realisation",
    "rival_distance",
    "sdt",
    "soft_threshold",
    "speck_size",
    "split_coverage",
    "split_objects",
    "uniform_coverage",
]
