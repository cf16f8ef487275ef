"""One pass of learned shrinkage, which judges each code by the codes of its patch and of those around."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from limner import archive
from limner.arrays import Array
from limner.edges.basis import packaged
from limner.edges.products import transform

CENTRE = np.s_[:, 1:-1, 1:-1]
_AROUND = [np.s_[r : r - 2 or None, c : c - 2 or None] for r, c in product(range(3), repeat=2) if (r, c) != (1, 1)]


@dataclass(frozen=True)
class Gate:
    """A pass: its grid of patches, and its weights, which are for noise of deviation 1.

    With c = analysis · patch, and r(x) = x + |x|::

        own    = r(describe · c²/(1 + c²) + describe_bias)
        joint  = own + r(combine · [own, own of the eight patches around] + combine_bias)
        noise  = synthesis · ((decide · joint + decide_bias) c/(1 + c²))

    So small codes are taken away in a proportion that their context decides, and large ones are left. Before the pass,
    the share `feedback` of what earlier passes removed is put back, so that lost detail can return.
    """

    size: int
    step: int
    offset: int
    weights: dict[str, Array]

    def noise(self, patches: Array, sigma: float, trace: dict[str, Array] | None = None) -> Array:
        """The noise in `patches`, less those on their outer ring. A `trace` is filled with the values on the way."""
        w = self.weights
        small = transform(w["analysis"] / np.float32(sigma), patches)
        activity = np.square(small)
        activity += 1
        np.reciprocal(activity, out=activity)
        small *= activity
        np.subtract(1, activity, out=activity)
        own = self._layer("describe", activity)
        own += np.abs(own)
        context = np.empty((2, *own[CENTRE].shape), own.dtype)
        context[0] = own[CENTRE]
        for window in neighbours(len(own)):
            context[1, window[0]] = own[window]
        context = context.reshape(-1, *context.shape[2:])
        joint = self._layer("combine", context)
        joint += np.abs(joint)
        joint += context[: len(own)]
        removed = self._layer("decide", joint)
        if trace is not None:
            trace.update(patches=patches, small=small, activity=activity, own=own, context=context)
            trace.update(joint=joint, share=removed.copy(), removed=removed)
        del activity, own, context, joint  # The next product reuses their memory while it is in the cache.
        removed *= small[CENTRE]
        return transform(w["synthesis"] * np.float32(sigma), removed)

    def _layer(self, name: str, values: Array) -> Array:
        result = transform(self.weights[name], values)
        result += self.weights[f"{name}_bias"][:, None, None]
        return result


def neighbours(features: int) -> list[tuple[slice, ...]]:
    """Windows by which each eighth of the `features` is read from another of the eight patches around."""
    width = features // len(_AROUND)
    return [(slice(index * width, (index + 1) * width), *window) for index, window in enumerate(_AROUND)]


def pack_gates(gates: list[Gate]) -> bytes:
    """The contents of the package's data file."""
    arrays = {
        f"{i}/{name}": value.astype(np.float32) for i, gate in enumerate(gates) for name, value in gate.weights.items()
    }
    return archive.pack("gates", 1, {"grids": [[gate.size, gate.step, gate.offset] for gate in gates]}, arrays)


def shipped_gates() -> list[Gate]:
    """The passes that come with Limner, fitted to the same photographs as the shipped basis."""
    _, meta, arrays = archive.unpack(packaged("adaptive.gates"), "gates", 1)
    gates = [Gate(size, step, offset, {}) for size, step, offset in meta["grids"]]
    for key, value in arrays.items():
        index, name = key.split("/")
        gates[int(index)].weights[name] = value
    return gates
