"""Fitting a `Perceptron` to examples: Adam on the cross-entropy."""

from itertools import pairwise

import numpy as np

from limner.arrays import Array
from limner.distance.perceptron import Perceptron

_BATCH, _RATE = 512, 5e-3


def fit_perceptron(
    rng: np.random.Generator,
    cues: Array,
    truth: Array,
    *,
    hidden: tuple[int, ...],
    steps: int,
    decay: float,
    known: Array | None = None,
) -> Perceptron:
    """A network with layers of the widths `hidden` that predicts `truth` from the columns of `cues`.

    Its output is added to the log odds `known`, if any. `decay` penalises the squares of its weights.
    """
    sample = cues[:, rng.integers(len(truth), size=100 * _BATCH)].astype(np.float32)
    mean, spread = sample.mean(1), sample.std(1) + 1e-3
    examples = np.ascontiguousarray(cues.T)
    layers = [
        np.pad(rng.normal(0, 0.5 * before**-0.5, (after, before)), [(0, 0), (0, 1)]).astype(np.float32)
        for before, after in pairwise((len(cues), *hidden, 1))
    ]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step in range(1, steps + 1):
        batch = rng.integers(len(truth), size=_BATCH)
        standard = ((examples[batch] - mean) / spread).T
        slopes = loss_slopes(layers, standard, truth[batch], 0 if known is None else known[batch])
        for layer, slope, (drift, square) in zip(layers, slopes, moments, strict=True):
            slope[:, :-1] += decay * layer[:, :-1]
            drift += 0.1 * (slope - drift)
            square += 0.01 * (slope**2 - square)
            layer -= _RATE * (1 - step / steps) * drift / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    layers[0][:, :-1] /= spread  # From here on, the first layer takes the cues as they come.
    layers[0][:, -1] -= layers[0][:, :-1] @ mean
    return Perceptron(tuple(layers))


def loss_slopes(layers: list[Array], cues: Array, truth: Array, known: Array | float) -> list[Array]:
    """The slope of the mean cross-entropy in each of `layers`."""
    inputs = [cues]
    for layer in layers:
        output = layer[:, :-1] @ inputs[-1] + layer[:, -1:]
        inputs.append(output + abs(output))
    error, slopes = (0.5 + np.tanh((output + known) / 2) / 2 - truth) / len(truth), []
    for layer, x in zip(layers[::-1], inputs[-2::-1], strict=True):
        slopes.append(np.column_stack([error @ x.T, error.sum(1)]))
        error = 2 * (layer[:, :-1].T @ error) * (x > 0)
    return slopes[::-1]
