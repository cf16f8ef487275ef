"""Walkers that really walk (slide 14), to set beside the probabilities that are solved for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, describe_shape
from limner.options import Rng, as_generator, whole_number
from limner.steps import Progress, Steps, part, stepwise
from limner.walker.options import Options
from limner.walker.variants.small_copy import small_copy

PIXELS = 96**2  # A walk's length grows with the number of pixels.
MAX_COUNT = 100_000


@dataclass(frozen=True)
class Walk:
    """Walkers after some steps.

    Attributes
    ----------
    positions : (walkers, axes) float array
        In pixels of the image. On a reduced copy they are the centres of its blocks.
    arrived : (walkers,) array
        The label that each has reached, or 0 while it walks.
    label_values, expected : (labels,) arrays
        The seeds' numbers, ascending, and the solved probability of reaching each first.
    steps : int
        How many steps have been taken.
    notices : tuple of str
        What the user should know, in plain sentences.
    """

    positions: Array
    arrived: Array
    label_values: Array
    expected: Array
    steps: int
    notices: tuple[str, ...]

    @property
    def tally(self) -> Array:
        """How many have reached each label."""
        return np.count_nonzero(self.arrived == self.label_values[:, None], axis=1)

    @property
    def shares(self) -> Array:
        """Each label's share of the arrivals. Near labels lead at first; it nears `expected` as the last arrive."""
        return self.tally / max(self.tally.sum(), 1)


@stepwise
def release_walkers(
    image: ArrayLike,
    seeds: ArrayLike,
    start: Sequence[int],
    *,
    count: int = 200,
    max_steps: int = 200_000,
    stride: int | None = None,
    rng: Rng = None,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    weights: str = "adaptive",
    beta: float | None = None,
    connectivity: int | None = None,
    smoothing: float | None = None,
    max_pixels: int | None = None,
) -> Steps[Walk]:
    """Let walkers go from one pixel. Each follows edges in proportion to their weights until it meets a seed.

    Parameters
    ----------
    image, seeds : array
        As for `random_walker`.
    start : sequence of int
        The position that they set out from.
    count : int
        The number of walkers. With more, their tally comes closer to the solved probability.
    max_steps : int
        They stop here at the latest, and the result says so.
    stride : int, optional
        The number of steps between two previews. None starts with every step and speeds up.
    rng : Generator or int, optional
        The source of their choices, or its seed.
    channel_axis, spacing, mask, weights, beta, connectivity, smoothing
        As for `random_walker`. There is no prior.
    max_pixels : int, optional
        A larger image is reduced to this many pixels. None is 96².

    Returns
    -------
    Walk

    References
    ----------
    Grady, "General Purpose Image Segmentation with Random Walks", slide 14.

    Examples
    --------
    >>> walk = release_walkers(np.zeros((1, 5)), [[1, 0, 0, 0, 2]], (0, 1), count=2000, rng=0)
    >>> walk.expected.round(2).tolist(), bool(abs(walk.shares - walk.expected).max() < 0.05)
    ([0.75, 0.25], True)
    """
    count, max_steps = whole_number(count, "count", 1, MAX_COUNT), whole_number(max_steps, "max_steps")
    stride = None if stride is None else whole_number(stride, "stride", 1)
    options = Options(channel_axis, spacing, mask, weights, beta, connectivity, smoothing, max_pixels)
    copy = yield from part(small_copy(image, options, PIXELS, 2), 0, 0.02)
    marks, report = copy.seeded(seeds)
    shape, small, factors = copy.picture.shape, copy.lattice.picture.shape, np.array(copy.factors)
    if len(start) != len(shape) or not all(0 <= at < n for at, n in zip(start, shape, strict=True)):
        raise InputError(f"The start {tuple(start)} is not a pixel of the {describe_shape(shape)} image.")
    origin = np.ravel_multi_index(tuple(np.array(start, np.intp) // factors), small)
    if not report.reached[origin]:
        raise InputError("No seed can be reached from the start; choose a pixel inside the mask.")
    mergers = yield from part(copy.hierarchy(), 0.02, 0.03)
    x, solved = yield from part(copy.walk(mergers, marks, report), 0.03, 0.05)

    table = copy.lattice.graph.table()
    label = np.zeros(len(table.nodes), marks.values.dtype)
    label[marks.pixels] = marks.values[marks.labels]
    table.nodes[marks.pixels] = marks.pixels[:, None]  # A walker that has arrived stays put.
    total = table.weights.cumsum(1)
    bounds = total / np.maximum(total[:, -1:], 1e-300)
    bounds[:, -1] = 1
    generator, nodes, steps = as_generator(rng), np.full(count, origin), 0

    def now(*notices: str) -> Walk:
        centres = np.column_stack(np.unravel_index(nodes, small)) * factors + (factors - 1) / 2
        positions, expected = np.minimum(centres, np.array(shape) - 1), np.clip(x[:, origin], 0, 1)
        return Walk(positions, label[nodes], marks.values, expected, steps, solved.notices + notices)

    while len(walking := np.flatnonzero(label[nodes] == 0)) and steps < max_steps:
        yield Progress("Walking", 1 - 0.95 * len(walking) / count, now)
        burst = min(stride or min(1 + steps // 16, 1 + 400_000 // (len(walking) + 200)), max_steps - steps)
        here = nodes[walking]
        for _ in range(burst):
            here = table.nodes[here, (bounds.take(here, 0) > generator.random((len(here), 1))).argmax(1)]
        nodes[walking], steps = here, steps + burst
    return now(f"{len(walking)} walkers had not arrived after {steps} steps.") if len(walking) else now()
