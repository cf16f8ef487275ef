"""The losses and the training loop of the denoiser's network. Pictures are in units of the noise's σ."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from limner.arrays import Array
from limner.edges.denoising.shrinkage import shrink_by_context
from limner.edges.ica.basis import Basis
from limner.grid.filters import box_mean, gaussian
from limner.steps import drain
from training.edges.model import Network

_BATCH = 2
_FILTER_RATE = 0.15  # The filters' share of the learning rate: their entries are smaller than the layers'.
_CONTRAST = 170  # The weight of the contrast loss.
_BLUR, _POOL = 1.55, 2  # In pixels: the scale of Canny's gradient, and that over which strengths are averaged.
_KNEE = 0.2  # The step height above which a change of strength counts ever less.


def fit(network: Network, basis: Basis, draw: Callable[[], tuple[Array, Array]], steps: int, rate: float) -> None:
    """Train `network` to follow a first pass on `basis`. `draw` gives a noisy square and its clean twin.

    The contrast loss joins for the last third of the steps only: from a fresh start it would lead to a worse minimum.
    """
    filters = [value for name, value in network.weights.items() if name.endswith(("analysis", "synthesis"))]
    layers = [value for name, value in network.weights.items() if not name.endswith(("analysis", "synthesis"))]
    groups: list[dict[str, Any]] = [{"params": layers}, {"params": filters, "lr": rate * _FILTER_RATE}]
    optimiser = torch.optim.Adam(groups, rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 200, 1 - step / steps))
    for step in range(steps):
        noisy, clean = map(np.stack, zip(*(draw() for _ in range(_BATCH)), strict=True))
        first = noisy.copy()
        for picture in first:
            drain(shrink_by_context(picture, np.ones(1), basis))
        estimate, truth = network(torch.from_numpy(first), torch.from_numpy(noisy)), torch.from_numpy(clean)
        loss = error_loss(estimate, truth)
        if 3 * step >= 2 * steps:
            loss = loss + _CONTRAST * contrast_loss(estimate, truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()


def error_loss(estimate: Tensor, clean: Tensor) -> Tensor:
    """The squared error relative to the error nearby. That is nearly logarithmic, so busy parts do not rule."""
    squares = (estimate - clean) ** 2
    return (squares / torch.from_numpy(box_mean(squares.detach().numpy(), (1, 32, 32)) + 0.1)).mean()


def contrast_loss(estimate: Tensor, clean: Tensor) -> Tensor:
    """The squared difference in local edge strength.

    The least squared error comes from fading whatever is uncertain, and so faint edges drop below any threshold.
    This term asks that each neighbourhood keep the strength that it had, flat ground included.
    """
    identity = np.eye(clean.shape[1], dtype=np.float32)
    blur, pool = (torch.from_numpy(gaussian(identity, (width, 0))) for width in (_BLUR, _POOL))
    change = 4 * torch.gradient(blur, dim=0)[0]  # A step of 1 gives a change of about 1.

    def saturated_strength(picture: Tensor) -> Tensor:
        strength = ((change @ picture @ blur.T) ** 2 + (blur @ picture @ change.T) ** 2 + 0.003).sqrt()
        return strength / (strength + _KNEE)

    return ((pool @ (saturated_strength(estimate) - saturated_strength(clean)) @ pool.T) ** 2).mean()
