"""The small neural networks that this package ships: a few dense layers that turn cues into log odds."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from limner import archive
from limner.arrays import Array


@dataclass(frozen=True)
class Perceptron:
    """Layers x → r(Wx + b), with r(x) = x + |x| on all but the last. Each is the float32 matrix [W b]."""

    layers: tuple[Array, ...]

    def __call__(self, cues: Array) -> Array:
        """The log odds for each column of `cues`."""
        x = cues.astype(np.float32, copy=False)
        for done, layer in enumerate(self.layers):
            x = np.einsum("ij,jn->in", layer[:, :-1], x + abs(x) if done else x)  # Without BLAS, einsum beats @.
            x += layer[:, -1:]
        return x[0]

    def to_bytes(self) -> bytes:
        """The contents of a file in this package's data folder."""
        return archive.pack("perceptron", 1, {}, {str(index): layer for index, layer in enumerate(self.layers)})


@cache
def shipped(name: str) -> Perceptron:
    """A network that `limner.distance.remake` wrote."""
    data = (resources.files("limner.distance") / "data" / f"{name}.perceptron").read_bytes()
    return Perceptron(tuple(archive.unpack(data, "perceptron", 1)[2].values()))
