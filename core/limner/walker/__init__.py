"""Segmentation from seeds: the random walker, and the methods that Grady's slides compare it with."""

from limner.walker.appearance import Appearance
from limner.walker.eigenbasis import Eigenbasis, EigenResult, precompute_eigenvectors
from limner.walker.family import minimum_cut, shortest_paths
from limner.walker.lattice import CONNECTIVITIES
from limner.walker.options import WEIGHTS, Options
from limner.walker.result import WalkerResult
from limner.walker.simulation import Walk, release_walkers
from limner.walker.walker import Walker, learn_appearance, random_walker

__all__ = [
    "CONNECTIVITIES",
    "WEIGHTS",
    "Appearance",
    "EigenResult",
    "Eigenbasis",
    "Options",
    "Walk",
    "Walker",
    "WalkerResult",
    "learn_appearance",
    "minimum_cut",
    "precompute_eigenvectors",
    "random_walker",
    "release_walkers",
    "shortest_paths",
]
