"""Fitting the gates of the default denoiser together, for the least loss after the last pass."""

from collections.abc import Callable

import numpy as np

from limner.arrays import Array
from limner.edges.basis import Basis
from limner.edges.cosines import cosines
from limner.edges.gates import Gate
from limner.edges.patches import SIZE, shares
from limner.edges.remake.losses import contrast_loss, error_slope
from limner.edges.remake.slopes import trace_passes
from limner.edges.remake.soap import Soap

# Each pass: a patch's side, the step, the grid's offset, and the numbers of codes and of features.
PLAN = ((6, 3, 1, 35, 16), (16, 8, 3, 35, 32), (8, 4, 2, 48, 24), (4, 2, 1, 15, 8))
_RATE, _FILTER_SHARE = 7e-3, 0.15  # The networks' highest rate, and the filters' share of it.
_CONTRAST = 170  # The weight of the contrast loss.


def fit_gates(basis: Basis, draw: Callable[[], Array], steps: int, rng: np.random.Generator) -> list[Gate]:
    """Gates that follow a first pass on `basis`. `draw` gives a clean float32 square, in units of σ, for each step.

    They are fitted to the squared error, and then briefly to contrast too: with both from the start, they end worse.
    """
    gates = [initial_gate(rng, *grid) for grid in PLAN]
    _descend(gates, basis, draw, rng, steps, _RATE, 0)
    _descend(gates, basis, draw, rng, steps // 30, _RATE / 5, _CONTRAST)
    return gates


def _descend(
    gates: list[Gate],
    basis: Basis,
    draw: Callable[[], Array],
    rng: np.random.Generator,
    steps: int,
    rate: float,
    contrast: float,
) -> None:
    optimisers = [{name: Soap(value) for name, value in gate.weights.items()} for gate in gates]
    for step in range(steps):
        clean = draw()
        estimate, backward = trace_passes(clean + rng.standard_normal(clean.shape, np.float32), basis, gates)
        slope = error_slope(estimate, clean)
        if contrast:
            slope += contrast * contrast_loss(estimate, clean)[1]
        pace = rate * min((step + 1) / 50, 1 - step / steps)
        for gate, slopes, directions in zip(gates, backward(slope), optimisers, strict=True):
            for name, direction in directions.items():
                share = _FILTER_SHARE * SIZE / gate.size if name in ("analysis", "synthesis") else 1
                gate.weights[name] -= pace * share * direction(slopes[name])
            gate.weights["analysis"] -= gate.weights["analysis"].mean(1, keepdims=True)  # Blind to brightness.


def initial_gate(rng: np.random.Generator, size: int, step: int, offset: int, codes: int, features: int) -> Gate:
    """Plain shrinkage on the lowest cosines."""
    frequency = np.hypot(*np.indices((size, size))).ravel()[1:]
    filters = cosines(size, size)[np.argsort(frequency, kind="stable")[:codes]]
    weights = {
        "feedback": np.array([0.4]),
        "analysis": filters * 0.5,
        "synthesis": filters.T * shares(step, size, tapered=True) * 2,
        "describe": rng.normal(0, codes**-0.5, (features, codes)),
        "describe_bias": np.zeros(features),
        "combine": rng.normal(0, 0.25 * features**-0.5, (features, 2 * features)),
        "combine_bias": np.zeros(features),
        "decide": rng.normal(0, 0.1 * features**-0.5, (codes, features)),
        "decide_bias": np.full(codes, 0.7),
    }
    return Gate(size, step, offset, {name: np.array(value, np.float32, order="C") for name, value in weights.items()})
