"""Fitting the gates of the default denoiser: Adam on the squared error of the whole chain of passes."""

from collections.abc import Callable

import numpy as np

from limner.arrays import Array
from limner.edges.adaptive import first_pass, gated_pass
from limner.edges.basis import Basis
from limner.edges.gates import CENTRE, Gate, neighbours
from limner.edges.patches import SIZE, cosines, cut, margins, paste, shares
from limner.edges.products import outer_sum, transform
from limner.grid.filters import box_mean
from limner.steps import Progress, Steps, drain

# Each pass: a patch's side, the step, the grid's offset, and the numbers of codes and of features.
PLAN = ((6, 3, 1, 35, 24), (16, 8, 3, 35, 24), (8, 4, 2, 63, 32), (4, 2, 1, 15, 8))
_RATE, _FILTER_RATE = 5e-3, 8e-4


def fit_gates(basis: Basis, draw: Callable[[], Array], steps: int, rng: np.random.Generator) -> Steps[list[Gate]]:
    """Gates that follow a first pass on `basis`. `draw` gives a clean float32 picture, in units of σ, for each step."""
    gates = [initial_gate(basis, rng, *grid) for grid in PLAN]
    moments = [
        {name: np.zeros((2, *value.shape), np.float32) for name, value in gate.weights.items()} for gate in gates
    ]
    for step in range(1, steps + 1):
        clean = draw()
        estimate, backward = trace_passes(clean + rng.standard_normal(clean.shape, np.float32), basis, gates)
        error = estimate - clean
        # Dividing by the local error makes the loss nearly logarithmic, like PSNR, so busy parts do not rule.
        slopes = backward(error / (box_mean(error * error, 32) + 0.1))
        pace = min(step / 50, 1, 1.2 * (1 - (step - 1) / steps))
        for gate, slope, moment in zip(gates, slopes, moments, strict=True):
            for name, (mean, square) in moment.items():
                mean += 0.1 * (slope[name] - mean)
                square += 0.01 * (slope[name] ** 2 - square)
                rate = pace * (_FILTER_RATE * SIZE / gate.size if name in ("analysis", "synthesis") else _RATE)
                gate.weights[name] -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            gate.weights["analysis"] -= gate.weights["analysis"].mean(1, keepdims=True)  # Blind to brightness.
        yield Progress("Fitting gates", step / steps, lambda: gates)
    return gates


def initial_gate(
    basis: Basis, rng: np.random.Generator, size: int, step: int, offset: int, codes: int, features: int
) -> Gate:
    """Plain shrinkage on `basis`, or on the lowest cosines where the patch has another size."""
    frequency = np.hypot(*np.indices((size, size))).ravel()[1:]
    filters = basis.matrix if size == SIZE else cosines(size, size)[np.argsort(frequency, kind="stable")[:codes]]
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


def trace_passes(
    noisy: Array, basis: Basis, gates: list[Gate]
) -> tuple[Array, Callable[[Array], list[dict[str, Array]]]]:
    """The denoised picture, and the function from a loss's slope in it to the slopes in each gate's weights.

    `noisy` has noise of deviation 1, and is small enough for every pass to take it as one tile.
    """
    estimate, traces = noisy.copy(), []
    drain(first_pass(estimate, 1, basis))
    for gate in gates:
        traces.append({"lost": noisy - estimate})
        drain(gated_pass(estimate, noisy, 1, gate, traces[-1]))

    def backward(slope: Array) -> list[dict[str, Array]]:
        slopes = []
        for gate, trace in zip(gates[::-1], traces[::-1], strict=True):
            inner, outer = (margins(noisy.shape, gate.step, gate.size, gate.offset, halo) for halo in (0, 1))
            found, in_patches = _gate_slopes(gate, trace, cut(np.pad(-slope, inner), gate.step, gate.size))
            sources = np.pad(np.arange(noisy.size).reshape(noisy.shape), outer, "symmetric")
            padded = np.zeros(sources.shape, noisy.dtype)
            paste(in_patches, padded, gate.step, gate.size)
            slope = slope + np.bincount(sources.ravel(), padded.ravel()).reshape(noisy.shape).astype(noisy.dtype)
            slopes.append(found | {"feedback": (slope * trace["lost"]).sum()[None]})
            slope *= 1 - gate.weights["feedback"]
        return slopes[::-1]

    return estimate, backward


def _gate_slopes(gate: Gate, trace: dict[str, Array], in_noise: Array) -> tuple[dict[str, Array], Array]:
    """`Gate.noise` backwards: from the slope in its result to those in its weights and in its patches."""
    slopes = {}

    def through(name: str, source: str, slope: Array) -> Array:
        slopes[name] = outer_sum(slope, trace[source])
        if f"{name}_bias" in gate.weights:
            slopes[f"{name}_bias"] = slope.sum((1, 2))
        return transform(gate.weights[name].T, slope)

    in_removed = through("synthesis", "removed", in_noise)
    in_joint = through("decide", "joint", in_removed * trace["small"][CENTRE])
    in_own, features = np.zeros_like(trace["own"]), len(in_joint)
    in_context = through("combine", "context", 2 * in_joint * (trace["joint"] > trace["context"][:features]))
    in_own[CENTRE] = in_joint + in_context[:features]
    for window in neighbours(features):
        in_own[window] += in_context[features:][window[0]]
    in_codes = through("describe", "activity", 2 * in_own * (trace["own"] > 0))
    damping = 1 - trace["activity"]
    in_codes *= 2 * trace["small"] * damping
    in_codes[CENTRE] += in_removed * trace["share"] * (damping * (2 * damping - 1))[CENTRE]
    in_patches = through("analysis", "patches", in_codes)
    slopes["analysis"] -= slopes["analysis"].mean(1, keepdims=True)
    return slopes, in_patches
