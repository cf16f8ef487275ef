"""Segmentation from seeds: the random walker, and the methods that Grady's slides compare it with."""

from limner.walker.appearance import Appearance
from limner.walker.lattice import CONNECTIVITIES
from limner.walker.options import WEIGHTS, Options
from limner.walker.result import WalkerResult
from limner.walker.walker import Walker, learn_appearance, random_walker

__all__ = [
    "CONNECTIVITIES",
    "WEIGHTS",
    "Appearance",
    "Options",
    "Walker",
    "WalkerResult",
    "learn_appearance",
    "random_walker",
]
