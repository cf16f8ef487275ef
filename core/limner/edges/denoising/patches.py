"""Overlapping patches: cutting them out, and averaging corrections to them back in, a tile at a time."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.edges.ica.basis import SIZE
from limner.edges.planes import tiles
from limner.steps import Progress, Steps

CENTRE = np.s_[:, 1:-1, 1:-1]  # A grid of patches without its outer ring.
_TILE = 68  # Patches along a side.


def cut(plane: Array, step: int, size: int = SIZE) -> Array:
    """The patches that start at multiples of `step`, as an array (size², rows, cols) of its own."""
    view = sliding_window_view(plane, (size, size))[::step, ::step].transpose(2, 3, 0, 1)
    return view.copy().reshape(size**2, *view.shape[2:])


def paste(patches: Array, plane: Array, step: int, size: int = SIZE) -> None:
    """Add `patches` to `plane` where `cut` would take them from."""
    _, rows, cols = patches.shape
    squares, more = patches.reshape(size, size, rows, cols), (size - 1) // step
    # Pixels that are `step` apart are summed densely first: strided arithmetic is slow.
    phases = np.zeros((step, step, rows + more, cols + more), plane.dtype)
    for down, across in product(range(more + 1), repeat=2):
        piece = squares[down * step :, across * step :][:step, :step]
        phases[: piece.shape[0], : piece.shape[1], down : down + rows, across : across + cols] += piece
    for col in range(step):
        target = plane[:, col::step]
        target += phases[:, col].swapaxes(0, 1).reshape(-1, cols + more)[: target.shape[0], : target.shape[1]]


def shares(step: int, size: int = SIZE, *, tapered: bool = False) -> Array:
    """A column of weights for a patch's pixels that sum to 1 over the patches covering any pixel.

    They are equal, or `tapered` towards the patch's border, where its estimate is worst.
    """
    position = np.arange(size)
    along = np.sin(np.pi * (position + 0.5) / size) if tapered else np.ones(size)
    along /= np.bincount(position % step, along)[position % step]
    return np.outer(along, along).astype(np.float32).reshape(-1, 1)


def subtract_patchwise(
    plane: Array, correction: Callable[[Array], Array], step: int, *, size: int = SIZE, offset: int = 0, halo: int = 0
) -> Steps[None]:
    """Subtract from `plane`, in place, the sum of ``correction(patches)`` over all its patches. Borders are mirrored.

    `offset` moves the grid of patches up and left. `correction` is given `halo` more patches on every side than it
    returns, for context.
    """
    # With these margins, patches cover a border pixel as often as any other.
    before = size - step + offset + halo * step
    margins = [(before, size - 1 - (before + length - 1) % step + halo * step) for length in plane.shape]
    padded = np.pad(plane, margins, "symmetric")
    windows = tiles(tuple((length - size) // step + 1 - 2 * halo for length in padded.shape), _TILE)
    for done, window in enumerate(windows, 1):
        source = padded[tuple(slice(s.start * step, (s.stop + 2 * halo - 1) * step + size) for s in window)]
        total = np.zeros([length - 2 * halo * step for length in source.shape], plane.dtype)
        paste(correction(cut(source, step, size)), total, step, size)
        row, col = ((s.start + halo) * step - before for s in window)
        total = total[max(-row, 0) :, max(-col, 0) :]
        target = plane[max(row, 0) :, max(col, 0) :][: total.shape[0], : total.shape[1]]
        target -= total[: target.shape[0], : target.shape[1]]
        yield Progress("Denoising", done / len(windows))
