"""The U-Net in PyTorch, and its loss. `limner.networks.unet` is its twin in NumPy."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from limner.arrays import Array
from limner.networks.inputs import INPUTS
from limner.networks.unet import OUTPUTS

WIDTHS = 16, 32, 48, 64  # At a half, a quarter, an eighth and a sixteenth of the image's resolution.


class Layer(nn.Module):
    """A convolution with batch normalisation and a rectifier. Its kernel is kept as a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, size, size, inputs), stride
        self.matrix = nn.Parameter(torch.randn(outputs, size * size * inputs) / (size * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02)

    def forward(self, features: Tensor) -> Tensor:
        kernel, padding = self.matrix.view(self.shape).permute(0, 3, 1, 2), (self.shape[1] - self.stride) // 2
        return self.norm(functional.conv2d(features, kernel, None, self.stride, padding)).relu_()

    def folded(self) -> tuple[Tensor, Tensor]:
        """The kernel and bias that do the same without batch normalisation."""
        mean, variance = (self.norm.get_buffer(name) for name in ("running_mean", "running_var"))
        gain = self.norm.weight / (variance + self.norm.eps).sqrt()
        return (self.matrix * gain[:, None]).view(self.shape), self.norm.bias - gain * mean


class UNet(nn.Module):
    """Residual layers at four resolutions, whose last features give the `OUTPUTS` for 2 × 2 pixels each."""

    def __init__(self) -> None:
        super().__init__()
        layers = {"down0": Layer(INPUTS, WIDTHS[0], 4, 2)}
        for level, width in enumerate(WIDTHS):
            layers[f"encode{level}"], layers[f"decode{level}"] = Layer(width, width), Layer(width, width)
            if level:
                layers[f"down{level}"] = Layer(WIDTHS[level - 1], width, 2, 2)
                layers[f"up{level}"] = Layer(width, 4 * WIDTHS[level - 1], 1)
        self.layers = nn.ModuleDict(layers | {"refine1": Layer(WIDTHS[1], WIDTHS[1])})
        self.head = nn.Linear(WIDTHS[0], 4 * len(OUTPUTS))
        nn.init.zeros_(self.head.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        """(images, rows, cols, outputs) from (images, rows, cols, inputs)."""
        features, skips = inputs.permute(0, 3, 1, 2), []
        for level in range(len(WIDTHS)):
            features = self.layers[f"down{level}"](features)
            features = features + self.layers[f"encode{level}"](features)
            skips.append(features)
        for level in reversed(range(len(WIDTHS))):
            for name in (f"decode{level}", f"refine{level}"):
                if name in self.layers:
                    features = features + self.layers[name](features)
            if level:
                finer = _unfold(self.layers[f"up{level}"](features).permute(0, 2, 3, 1))
                features = skips[level - 1] + finer.permute(0, 3, 1, 2)
        return _unfold(self.head(features.permute(0, 2, 3, 1)))

    @torch.no_grad()
    def weights(self) -> dict[str, Array]:
        """The weights as `limner.networks` reads them."""
        layers = {name: layer.folded() for name, layer in self.layers.items() if isinstance(layer, Layer)}
        layers["head"] = self.head.weight[:, None, None], self.head.bias
        named = {
            name + end: part for name, pair in layers.items() for end, part in zip(("", "_bias"), pair, strict=True)
        }
        return {name: part.half().numpy() for name, part in named.items()}


def losses(outputs: Tensor, truth: Tensor) -> Tensor:
    """One loss for each of the `OUTPUTS`. `truth` holds their targets and, last, each pixel's weight."""
    inside, apart, depth, size, measurable = outputs.permute(3, 0, 1, 2).contiguous()
    is_inside, is_apart, true_depth, true_size, is_measurable, weight = truth.permute(3, 0, 1, 2).contiguous()
    entropy, within = functional.binary_cross_entropy_with_logits, weight * is_inside
    return torch.stack(
        [
            entropy(inside, is_inside, weight),
            entropy(apart, is_apart, within * (6 - 3 * is_apart)),  # Few pixels lie on a seam, and each matters.
            3 * (within * (depth - true_depth).abs()).mean(),
            0.7 * (within * is_measurable * (size - true_size).abs()).mean(),
            0.4 * entropy(measurable, is_measurable, (weight > 0).float()),
        ]
    )


def _unfold(features: Tensor) -> Tensor:
    """Twice the resolution, from a quarter of the channels for each of 2 × 2 pixels."""
    images, rows, cols, _ = features.shape
    return features.reshape(images, rows, cols, 2, -1).transpose(2, 3).reshape(images, 2 * rows, 2 * cols, -1)
