"""Learning a basis from clean images: sample, whiten, FastICA, orthogonalise, measure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.edges.basis import COMPONENTS, Basis
from limner.edges.cosines import cosines
from limner.edges.fastica import fixed_point_step, turn, whitening_matrix
from limner.edges.products import nearest_orthogonal, outer_sum, transform
from limner.edges.sampling import measure_basis, sample_patches
from limner.options import Rng, as_generator, whole_number
from limner.steps import Progress, Steps, drain, part, stepwise

_SETTLED = 1e-3
_FAINT = 0.1  # In image deviations. Patches of more contrast than this count alike, so that a few edges do not rule.


@stepwise
def train_basis(
    images: Iterable[ArrayLike],
    *,
    patches: int = 50_000,
    iterations: int = 70,
    rng: Rng = 0,
    channel_axis: int | None = None,
) -> Steps[Basis]:
    """Learn an orthogonal ICA basis from random 8 × 8 patches of clean `images`. Previews are the basis so far.

    Parameters
    ----------
    images : list of arrays
        Each gives an equal share of the patches. Colour is turned to grey.
    patches : int
        From 100 to 1,000,000. More give cleaner filters, and take longer.
    iterations : int
        The most FastICA steps. The first half use a quarter of the patches.
    rng : Generator or seed
    channel_axis : int, optional
        The colour axis of those images that have three axes.
    """
    patches = whole_number(patches, "patches", 100, 1_000_000)
    iterations = whole_number(iterations, "iterations", 1, 10_000)
    rng = as_generator(rng)
    samples = yield from part(sample_patches(images, patches, rng, channel_axis), 0, 0.02)
    white, whitening = yield from part(_whiten(samples), 0.02, 0.05)

    def filters(unmixing: Array) -> Array:
        return nearest_orthogonal(unmixing @ whitening) @ cosines()

    def sketch(unmixing: Array) -> Basis:
        return drain(measure_basis(filters(unmixing), samples[:1]))

    unmixing, settled = nearest_orthogonal(rng.standard_normal((COMPONENTS, COMPONENTS))), False
    quarter = max(len(white) // 4, min(len(white), 4))
    schedule = [quarter] * (iterations // 2) + [len(white)] * (iterations - iterations // 2)
    marks = (0.05 + 0.92 * np.cumsum([0, *schedule]) / sum(schedule)).tolist()
    for blocks, start, stop in zip(schedule, marks, marks[1:], strict=False):
        before = unmixing
        unmixing = yield from part(fixed_point_step(unmixing, white[:blocks]), start, stop)
        yield Progress("Learning filters", stop, partial(sketch, unmixing))
        settled = turn(before, unmixing) < _SETTLED
        if blocks == len(white) and turn(before, unmixing) < _SETTLED / 100:
            break
    basis = yield from part(measure_basis(filters(unmixing), samples), 0.97, 1)
    order = np.argsort(-basis.kurtosis, kind="stable")
    ordered = {name: value[order] for name, value in vars(basis).items() if name != "converged"}
    return replace(basis, **ordered, converged=settled)


def _whiten(samples: Sequence[Array]) -> Steps[tuple[list[Array], Array]]:
    """White samples, and the matrix that makes them from cosine coefficients, which leave out each patch's mean."""
    blocks, covariance = [], np.zeros((COMPONENTS, COMPONENTS))
    for block in samples:
        codes = transform(cosines(), block)
        blocks.append(codes / np.sqrt((codes * codes).mean(0) + _FAINT**2))
        covariance += outer_sum(blocks[-1], blocks[-1])
        yield Progress("Whitening", 0.7 * len(blocks) / len(samples))
    whitening = whitening_matrix(covariance / sum(block.shape[1] for block in blocks))
    for index, block in enumerate(blocks):
        blocks[index] = transform(whitening.astype(np.float32), block)
        yield Progress("Whitening", 0.7 + 0.3 * (index + 1) / len(blocks))
    return blocks, whitening
