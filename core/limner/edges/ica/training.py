"""Learning a basis from clean images (section 3.1): sample patches, whiten, FastICA, orthogonalise, measure.

Samples are columns, held in blocks that are small enough to yield between.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array, as_channels, describe_shape, without_alpha
from limner.edges.ica.basis import BIN_WIDTH, BINS, COMPONENTS, SIZE, Basis, cosine_filters
from limner.edges.ica.fastica import fixed_point_step, nearest_orthogonal, sparsify_step, whiten
from limner.edges.planes import to_unit_range
from limner.grid.colour import to_grey
from limner.networks import transform
from limner.options import Rng, as_generator, whole_number
from limner.steps import Progress, Steps, drain, part, stepwise

_REFINEMENTS, _LARGE = 30, 1.0  # Steps, and the least code that they count as large, in image deviations.
_BLOCK = 2500  # Patches in a block.
_SETTLED = 1e-3  # FastICA has converged when a step turns the filters by less: the mean of 1 − |cos|.
_FAINT = 0.1  # In image deviations. Patches of more contrast than this count alike, so that a few edges do not rule.


@stepwise
def train_basis(
    images: Iterable[ArrayLike],
    *,
    patches: int = 50_000,
    iterations: int = 70,
    refine: bool = True,
    rng: Rng = 0,
    channel_axis: int | None = None,
) -> Steps[Basis]:
    """Learn an orthogonal ICA basis from random 8 × 8 patches of `images`. Previews are the basis so far.

    Parameters
    ----------
    images : list of (rows, cols[, channels]) arrays
        Each gives an equal share of the patches. Colour is turned to grey.
    patches : int
        From 100 to 1,000,000. More give cleaner filters, and take longer.
    iterations : int
        The most FastICA steps. The first half use a quarter of the patches.
    refine : bool
        Then turn the filters so that few large codes hold each patch, which the paper does not do. They denoise better
        for it, and can be learned from noisy images too.
    rng : Generator or int
        Draws the patches and the starting filters.
    channel_axis : int, optional
        The colour axis of those images that have three axes.

    Returns
    -------
    Basis
        Pass it to `denoise` or `detect_edges`, or store it with its ``save`` method.

    References
    ----------
    .. [1] A. Hyvärinen, "Fast and robust fixed-point algorithms for independent component analysis", 1999.

    Examples
    --------
    >>> disc = np.hypot(*np.mgrid[-24:24, -24:24]) < 15
    >>> train_basis([disc], patches=500, iterations=2).filters.shape
    (63, 8, 8)
    """
    patches = whole_number(patches, "patches", 100, 1_000_000)
    iterations = whole_number(iterations, "iterations", 1, 10_000)
    rng = as_generator(rng)
    samples = yield from part(sample_patches(images, patches, rng, channel_axis), 0, 0.02)
    cosines = cosine_filters()  # Patches are described by these, which leaves out their means.
    codes = (transform(cosines, block) for block in samples)
    evened = (block / np.sqrt((block * block).mean(0) + _FAINT**2) for block in codes)
    white, whitening = yield from part(whiten(evened, len(samples)), 0.02, 0.05)

    def sketch(unmixing: Array) -> Basis:
        return drain(measure_basis(nearest_orthogonal(unmixing @ whitening) @ cosines, samples[:1]))

    unmixing = nearest_orthogonal(rng.standard_normal((COMPONENTS, COMPONENTS)))
    quarter = max(len(white) // 4, min(len(white), 4))
    schedule = [quarter] * (iterations // 2) + [len(white)] * (iterations - iterations // 2)
    marks = (0.05 + 0.75 * np.cumsum([0, *schedule]) / sum(schedule)).tolist()
    for blocks, start, stop in zip(schedule, marks, marks[1:], strict=False):
        before = unmixing
        unmixing = yield from part(fixed_point_step(unmixing, white[:blocks]), start, stop)
        yield Progress("Learning filters", stop, partial(sketch, unmixing))
        turn = float(1 - np.abs((before * unmixing).sum(1)).mean())
        if blocks == len(white) and turn < _SETTLED / 100:
            break
    filters = nearest_orthogonal(unmixing @ whitening)
    if refine:
        some = [transform(cosines, block) for block in samples[:8]]
        noise = np.median(np.abs(some[0][-1])) / 0.6745  # The finest cosine holds little else.
        for start, stop in pairwise(np.linspace(0.8, 0.97, _REFINEMENTS + 1).tolist()):
            filters = yield from part(sparsify_step(filters, some, max(_LARGE, 4 * noise)), start, stop)
    basis = yield from part(measure_basis(filters @ cosines, samples), 0.97, 1)
    order = np.argsort(-basis.kurtosis, kind="stable")
    ordered = {name: value[order] for name, value in vars(basis).items() if name != "converged"}
    return replace(basis, **ordered, converged=turn < _SETTLED)


def sample_patches(
    images: Iterable[ArrayLike], count: int, rng: np.random.Generator, channel_axis: int | None = None
) -> Steps[list[Array]]:
    """Random patches as (64, n) blocks. Each image is scaled to unit deviation, and has a share in every block."""
    if isinstance(images, np.ndarray) and images.ndim == (2 if channel_axis is None else 3):
        images = [images]
    images = list(images)
    if channel_axis is not None:
        whole_number(channel_axis, "channel_axis", -3, 2)
    if not images:
        raise InputError("Training needs at least one image.")
    samples = np.empty((count, SIZE, SIZE), np.float32)
    for index, image in enumerate(images):
        channels = without_alpha(as_channels(image, channel_axis if as_array(image).ndim == 3 else None, (2,)))
        if min(channels.shape[1:]) < SIZE:
            raise InputError(
                f"Training image {index + 1} is {describe_shape(channels.shape[1:])}; it needs 8 × 8 pixels."
            )
        grey = to_grey(to_unit_range(channels)[0])
        share, within = samples[index :: len(images)], np.add.outer(np.arange(SIZE) * grey.shape[1], np.arange(SIZE))
        rows, cols = (rng.integers(length - SIZE + 1, size=len(share), dtype=np.int32) for length in grey.shape)
        share[...] = grey.take(np.add.outer(rows * grey.shape[1] + cols, within)) / (grey.std() or 1)
        yield Progress("Sampling patches", (index + 1) / len(images))
    return [block.reshape(len(block), -1).T.copy() for block in np.array_split(samples, -(-count // _BLOCK))]


def measure_basis(filters: Array, samples: Sequence[Array]) -> Steps[Basis]:
    """`filters`, one a row and in their given order, with the statistics of their responses to `samples`."""
    filters, count = filters.astype(np.float32), sum(block.shape[1] for block in samples)
    codes, sums = [], np.zeros((3, COMPONENTS))
    for block in samples:
        codes.append(transform(filters, block))
        squares = codes[-1] ** 2
        sums += np.abs(codes[-1]).sum(1), squares.sum(1), (squares * squares).sum(1)
        yield Progress("Fitting densities", 0.5 * len(codes) / len(samples))
    mean_absolute, deviation = np.maximum([sums[0] / count, np.sqrt(sums[1] / count)], 1e-4).astype(np.float32)
    counts, starts = np.zeros(COMPONENTS * (BINS + 2)), (BINS + 2) * np.arange(COMPONENTS)[:, None]
    for done, block in enumerate(codes, 1):
        bins = np.clip(block / (BIN_WIDTH * deviation[:, None]) + (BINS / 2 + 1), 0, BINS + 1).astype(np.intp)
        counts += np.bincount((bins + starts).ravel(), minlength=len(counts))
        yield Progress("Fitting densities", 0.5 + 0.5 * done / len(codes))
    return Basis(
        filters=filters.reshape(-1, SIZE, SIZE),
        deviation=deviation,
        mean_absolute=mean_absolute,
        kurtosis=(sums[2] / count / deviation**4 - 3).astype(np.float32),  # Eq. 4, of the responses.
        histograms=(counts.reshape(COMPONENTS, -1)[:, 1:-1] / count).astype(np.float32),
    )
