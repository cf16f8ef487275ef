"""The first stage: every denoiser, by name."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, without_alpha
from limner.edges.adaptive import adaptive_passes
from limner.edges.basis import Basis, dct_basis, shipped_basis
from limner.edges.densities import DENSITIES
from limner.edges.gates import shipped_gates
from limner.edges.noise_level import root_mean_square
from limner.edges.nonlocal_means import nonlocal_means
from limner.edges.patches import SIZE
from limner.edges.preparation import prepare
from limner.edges.shrinkage import shrink_codes
from limner.options import optional_number, require_choice, whole_number
from limner.steps import Progress, Steps, part, stepwise

DENOISERS = ("adaptive", "paper", "dct", "nlm", "none")

_STEP = 2


@dataclass(frozen=True)
class Denoised:
    """The result of `remove_noise`.

    Attributes
    ----------
    image : array
        In the input's layout and units. float32 where that holds the input's values exactly, and otherwise float64.
    sigma : float
        The noise's standard deviation, as given or as estimated.
    step : int or None
        The step between patches, for the methods that take one.
    notices : tuple of str
    """

    image: Array
    sigma: float
    step: int | None
    notices: tuple[str, ...]


@stepwise
def remove_noise(
    image: ArrayLike,
    *,
    method: str = "adaptive",
    sigma: float | None = None,
    step: int | None = None,
    density: str = "auto",
    basis: Basis | None = None,
    channel_axis: int | None = None,
) -> Steps[Denoised]:
    """Remove white Gaussian noise from a 2-D image. Previews are the image so far.

    Parameters
    ----------
    image : array
    method : {"adaptive", "paper", "dct", "nlm", "none"}
        Shrinkage that adapts to each patch's surroundings; the paper's fixed shrinkage of ICA codes; the same on
        cosines; non-local means; or the image as it is.
    sigma : float, optional
        The noise's standard deviation in the image's units, estimated if left out. Higher smooths more.
        When it is left out, "adaptive" also recognises photon noise and salt and pepper.
    step : int, optional
        For "paper" and "dct": the pixels between patches, from 1 to 8, and 2 if left out. Lower is better and slower.
    density : {"auto", "strong", "mild"}
        For "paper" and "dct": the model of sparseness. "auto" chooses for each component.
    basis : Basis, optional
        For "adaptive" and "paper": one from `train_basis`, in place of the shipped one.
    channel_axis : int, optional
        The colour axis. "adaptive" decorrelates the channels, "nlm" compares all at once, the others take each apart.
    """
    given = as_channels(image, channel_axis, (2,))
    channels = without_alpha(given)
    require_choice(method, DENOISERS, "method")
    require_choice(density, DENSITIES, "density")
    step = _STEP if step is None else whole_number(step, "step", 1, SIZE)
    if not isinstance(basis, Basis | None):
        raise InputError("basis must come from train_basis or Basis.load.")
    prepared = yield from prepare(channels, optional_number(sigma, "sigma"), method == "adaptive")
    planes, sigma, levels = prepared.planes, prepared.sigma, prepared.levels
    dtype = np.result_type(channels.dtype, np.float32)

    def so_far() -> Array:
        result = np.empty(np.shape(image), dtype)
        view = result[None] if channel_axis is None else np.moveaxis(result, channel_axis, 0)
        planes.write(view[: len(channels)])
        view[len(channels) :] = given[len(channels) :]
        return result

    # A patch holds the pixels of a thinner image several times over, mirrored, and so their noise adds up in its codes.
    repeats = math.prod(max(SIZE / length, 1) for length in channels.shape[1:])
    noisy = [(plane, level * math.sqrt(repeats)) for plane, level in zip(planes.values, levels, strict=True) if level]
    used_step = step if method in ("paper", "dct") else None
    if method == "none" or not (noisy or prepared.notices):
        notices = ("No noise was found, so the image is unchanged.",) if method != "none" else ()
        return Denoised(np.array(image, dtype), sigma, used_step, notices)

    basis = dct_basis() if method == "dct" else basis or shipped_basis()
    if method == "adaptive":
        jobs = adaptive_passes(noisy, basis, shipped_gates())
    elif method == "nlm":
        jobs = [nonlocal_means(planes.values, root_mean_square(levels))]
    else:
        jobs = [shrink_codes(plane, level, basis, step, density) for plane, level in noisy]
    for index, job in enumerate(jobs):
        for now in part(job, index / len(jobs), (index + 1) / len(jobs)):
            # Half an adaptive pass looks worse than the whole one before it; the other methods fill in tile by tile.
            yield Progress(now.stage, now.fraction, None if method == "adaptive" else so_far)
        yield Progress("Denoising", (index + 1) / len(jobs), so_far)
    return Denoised(so_far(), sigma, used_step, prepared.notices)


@stepwise
def denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    method: str = "adaptive",
    step: int | None = None,
    density: str = "auto",
    basis: Basis | None = None,
    channel_axis: int | None = None,
) -> Steps[Array]:
    """`image` without its noise, as floats on its own scale. `remove_noise` describes the options, and reports σ."""
    result = yield from remove_noise.steps(
        image, method=method, sigma=sigma, step=step, density=density, basis=basis, channel_axis=channel_axis
    )
    return result.image
