"""The adaptive passes backwards: how a loss depends on each weight."""

from collections.abc import Callable

import numpy as np

from limner.arrays import Array
from limner.edges.adaptive import first_pass, gated_pass
from limner.edges.basis import Basis
from limner.edges.gates import CENTRE, Gate, neighbours
from limner.edges.patches import cut, margins, paste
from limner.edges.products import outer_sum, transform
from limner.steps import drain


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
