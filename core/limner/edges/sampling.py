"""Random patches of clean images, and how a set of filters responds to them."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array, as_channels, describe_shape, without_alpha
from limner.edges.basis import BIN_WIDTH, BINS, COMPONENTS, Basis
from limner.edges.patches import SIZE
from limner.edges.planes import to_unit_range
from limner.edges.products import transform
from limner.grid.colour import to_grey
from limner.options import whole_number
from limner.steps import Progress, Steps

_BLOCK = 2500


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
        kurtosis=(sums[2] / count / deviation**4 - 3).astype(np.float32),
        histograms=(counts.reshape(COMPONENTS, -1)[:, 1:-1] / count).astype(np.float32),
    )
