"""The inference runtime of Limner's small neural networks, and their shipped weights.

A network is a mapping from names to arrays, in which the layer ``name`` has a matrix ``name`` and a vector
``name_bias``. The scripts in ``core/training`` make them.
"""

from limner.networks.layers import convolve, dense, transform
from limner.networks.storage import Weights, load_weights, save_weights

__all__ = ["Weights", "convolve", "dense", "load_weights", "save_weights", "transform"]
