"""Segmentation from seeds: the random walker, and the methods that Grady's slides compare it with."""

from limner.walker.large.seeded_region import SeededRegion, find_region
from limner.walker.options import CONNECTIVITIES, WEIGHTS
from limner.walker.prior.appearance import Appearance
from limner.walker.result import WalkerResult
from limner.walker.segmentation import learn_appearance, random_walker
from limner.walker.variants.eigenvectors import Eigenbasis, EigenResult, precompute_eigenvectors
from limner.walker.variants.family import minimum_cut, shortest_paths
from limner.walker.variants.growing import grow_objects
from limner.walker.variants.simulation import Walk, release_walkers
from limner.walker.walker import Walker

__all__ = [
    "CONNECTIVITIES",
    "WEIGHTS",
    "Appearance",
    "EigenResult",
    "Eigenbasis",
    "SeededRegion",
    "Walk",
    "Walker",
    "WalkerResult",
    "find_region",
    "grow_objects",
    "learn_appearance",
    "minimum_cut",
    "precompute_eigenvectors",
    "random_walker",
    "release_walkers",
    "shortest_paths",
]
