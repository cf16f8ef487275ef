"""The stochastic distance transform: the expected distance to a random set, which stray pixels barely move.

The stages are image → `find_foreground` → mask → `estimate_coverage` → coverage → `sdt` or `split_objects`.
After Öfverstedt, Lindblad and Sladoje, *Stochastic Distance Transform: Theory, Algorithms and Applications*, 2020.
"""

from limner.distance.coverage import CoverageFit, estimate_coverage, fit_coverage
from limner.distance.density import KERNELS, kernel_coverage, kernel_density, soft_threshold, uniform_coverage
from limner.distance.filtering import filter_objects, speck_size
from limner.distance.foreground import POLARITIES, Foreground, find_foreground
from limner.distance.objects import find_objects
from limner.distance.points import Raster, rasterise
from limner.distance.rivals import RIVALS, rival_distance
from limner.distance.sampling import MonteCarlo, monte_carlo, realisation
from limner.distance.splitting import split_objects
from limner.distance.transform import DistanceDistribution, DistanceMaps, distance_distribution, distance_maps, sdt

__all__ = [
    "KERNELS",
    "POLARITIES",
    "RIVALS",
    "CoverageFit",
    "DistanceDistribution",
    "DistanceMaps",
    "Foreground",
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
    "monte_carlo",
    "rasterise",
    "realisation",
    "rival_distance",
    "sdt",
    "soft_threshold",
    "speck_size",
    "split_objects",
    "uniform_coverage",
]
