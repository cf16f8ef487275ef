"""The shipped weights: one ``.npz`` file for each network, in the folder ``weights``."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from limner.arrays import Array

Weights = Mapping[str, Array]


@cache
def load_weights(network: str) -> Weights:
    """The float32 arrays of a shipped `network`, by name. All callers share them: never write to them."""
    with (resources.files("limner.networks.weights") / f"{network}.npz").open("rb") as file, np.load(file) as saved:
        return {name: saved[name].astype(np.float32) for name in saved.files}


def save_weights(network: str, weights: Mapping[str, Any]) -> None:
    """Replace the shipped weights of `network` in this checkout. The arrays keep their dtype; float16 is enough."""
    np.savez_compressed(Path(__file__).parent / "weights" / f"{network}.npz", **weights)
    load_weights.cache_clear()
