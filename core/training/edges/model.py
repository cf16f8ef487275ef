"""The PyTorch twin of `limner.edges.denoising.network`, for pictures whose noise has a deviation of 1."""

import numpy as np
import torch
from torch import Tensor, nn

from limner.edges.denoising.network import GRIDS, NEIGHBOURS
from limner.edges.denoising.patches import shares
from limner.edges.ica.basis import cosine_filters

WIDTHS = ((35, 16), (35, 32), (48, 24), (15, 8))  # Each pass's numbers of codes and of features.


def initial_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Weights that do plain shrinkage on the lowest cosines."""
    weights: dict[str, np.ndarray] = {}
    for index, ((size, _), (codes, features)) in enumerate(zip(GRIDS, WIDTHS, strict=True)):
        frequency = np.hypot(*np.indices((size, size))).ravel()[1:]
        filters = cosine_filters(size)[np.argsort(frequency, kind="stable")[:codes]]
        layers = {
            "feedback": np.array([0.4]),
            "analysis": filters * 0.5,
            "synthesis": filters.T * shares(size // 2, size, tapered=True) * 2,
            "describe": rng.normal(0, codes**-0.5, (features, codes)),
            "describe_bias": np.zeros(features),
            "combine": rng.normal(0, 0.25 * features**-0.5, (features, 2 * features)),
            "combine_bias": np.zeros(features),
            "decide": rng.normal(0, 0.1 * features**-0.5, (codes, features)),
            "decide_bias": np.full(codes, 0.7),
        }
        weights |= {f"{index}/{name}": value for name, value in layers.items()}
    return weights


class Network(nn.Module):
    """The four passes. Pictures wrap round, so their sides must be multiples of every pass's step."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        super().__init__()
        tensors = {name: torch.tensor(value, dtype=torch.float32) for name, value in weights.items()}
        self.weights = nn.ParameterDict(tensors)

    def forward(self, estimate: Tensor, noisy: Tensor) -> Tensor:
        """Improve the first pass's `estimate` of `noisy`. Both are (pictures, rows, cols)."""
        for index, (size, offset) in enumerate(GRIDS):
            estimate = torch.lerp(estimate, noisy, self.weights[f"{index}/feedback"])
            patches = _cut(estimate.roll((offset, offset), (1, 2)), size // 2)
            estimate = estimate - _paste(self._noise(index, patches), size // 2).roll((-offset, -offset), (1, 2))
        return estimate

    def export(self) -> dict[str, np.ndarray]:
        """The weights as the NumPy runtime takes them."""
        weights = {name: _centred(value) if "analysis" in name else value for name, value in self.weights.items()}
        return {name: value.detach().numpy().copy() for name, value in weights.items()}

    def _noise(self, index: int, patches: Tensor) -> Tensor:
        def layer(name: str, values: Tensor) -> Tensor:
            return nn.functional.linear(values, self.weights[f"{index}/{name}"], self.weights[f"{index}/{name}_bias"])

        codes = patches @ _centred(self.weights[f"{index}/analysis"]).T
        damping = (1 + codes * codes).reciprocal()
        own = 2 * layer("describe", 1 - damping).relu()
        parts = zip(own.chunk(len(NEIGHBOURS), -1), NEIGHBOURS, strict=True)
        around = [part.roll((-down, -across), (1, 2)) for part, (down, across) in parts]
        joint = own + 2 * layer("combine", torch.cat([own, *around], -1)).relu()
        return (layer("decide", joint) * codes * damping) @ self.weights[f"{index}/synthesis"].T


def _centred(filters: Tensor) -> Tensor:
    """Filters of zero mean, which are blind to brightness."""
    return filters - filters.mean(1, keepdim=True)


def _cut(pictures: Tensor, step: int) -> Tensor:
    """The patches of twice `step` that start at its multiples, as (pictures, rows, cols, pixels)."""
    blocks = pictures.unflatten(2, (-1, step)).unflatten(1, (-1, step)).transpose(2, 3)
    wide = torch.cat([blocks, blocks.roll(-1, 2)], 4)
    return torch.cat([wide, wide.roll(-1, 1)], 3).flatten(3)


def _paste(patches: Tensor, step: int) -> Tensor:
    """The sum of `patches`, each where `_cut` would take it from."""
    upper, lower = patches.unflatten(3, (2 * step, 2 * step)).chunk(2, 3)
    left, right = (upper + lower.roll(1, 1)).chunk(2, 4)
    return (left + right.roll(1, 2)).transpose(2, 3).flatten(3).flatten(1, 2)
