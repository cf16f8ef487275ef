"""Every denoiser, by name: the paper's, Enhanced's, and the baselines."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, without_alpha
from limner.edges.denoising.network import GRIDS, network_pass
from limner.edges.denoising.nonlocal_means import nonlocal_means
from limner.edges.denoising.preparation import prepare, root_mean_square
from limner.edges.denoising.shrinkage import shrink_by_context, shrink_codes
from limner.edges.ica.basis import SIZE, Basis, dct_basis, shipped_basis
from limner.edges.ica.densities import DENSITIES
from limner.options import optional_number, require_choice, whole_number
from limner.steps import Progress, Steps, part, stepwise

# Each denoiser, with the options that it takes.
DENOISERS = {
    "adaptive": ("sigma", "basis"),
    "paper": ("sigma", "step", "density", "basis"),
    "dct": ("sigma", "step", "density"),
    "nlm": ("sigma",),
    "none": (),
}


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
        Sentences for the user on what was found and done.
    """

    image: Array
    sigma: float
    step: int | None
    notices: tuple[str, ...]


@stepwise
def remove_noise(
    image: ArrayLike,
    *,
    published: bool = False,
    method: str | None = None,
    sigma: float | None = None,
    step: int | None = None,
    density: str | None = None,
    basis: Basis | None = None,
    channel_axis: int | None = None,
) -> Steps[Denoised]:
    """Remove the noise from an image, and report what was found. Previews are the image so far.

    Parameters
    ----------
    image : (rows, cols[, channels]) array
    published : bool
        Use the paper's denoiser. Otherwise a small network sets how much each code is shrunk, which is more accurate.
    method : {"adaptive", "paper", "dct", "nlm", "none"}, optional
        Another denoiser in place of the one that `published` selects: Enhanced's, the paper's, the paper's on cosines,
        non-local means, or none. An option that the method does not take is refused.
    sigma : float, optional
        The noise's standard deviation in the image's units, estimated if left out. Higher smooths more.
    step : int, optional
        For "paper" and "dct": the pixels between patches, from 1, as in the paper, to 8. Higher is faster and blockier.
    density : {"strong", "mild", "auto"}, optional
        For "paper" and "dct": the model of sparseness, by default the paper's "strong". "auto" chooses for each code.
    basis : Basis, optional
        For "adaptive" and "paper": one from `train_basis`, in place of the shipped one.
    channel_axis : int, optional
        The colour axis. "adaptive" decorrelates the channels, "nlm" compares all at once, the others take each apart.

    Returns
    -------
    Denoised

    References
    ----------
    .. [1] K. Mendhurwar et al., "Edge-Detection in Noisy Images Using Independent Component Analysis", 2011.

    Examples
    --------
    >>> noisy = np.tri(64) + np.random.default_rng(0).normal(0, 0.2, (64, 64))
    >>> round(remove_noise(noisy).sigma, 1)
    0.2
    """
    given = as_channels(image, channel_axis, (2,))
    channels = without_alpha(given)
    method = choose_denoiser(published, method, sigma=sigma, step=step, density=density, basis=basis)
    require_choice(density, (None, *DENSITIES), "density")
    if "step" in DENOISERS[method]:
        step = 1 if step is None else whole_number(step, "step", 1, SIZE)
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
    if method == "none" or not (noisy or prepared.notices):
        notices = ("No noise was found, so the image is unchanged.",) if method != "none" else ()
        return Denoised(np.array(image, dtype), sigma, step, notices)

    basis = dct_basis() if method == "dct" else basis or shipped_basis()
    if method == "adaptive":  # The planes advance together, pass by pass, so that each preview is even.
        kept = [(plane, plane.copy(), level) for plane, level in noisy]
        jobs = [shrink_by_context(plane, level, basis) for plane, level in noisy]
        jobs += [network_pass(*each, index) for index in range(len(GRIDS)) for each in kept]
    elif method == "nlm":
        jobs = [nonlocal_means(planes.values, root_mean_square(levels))]
    else:
        jobs = [shrink_codes(plane, level, basis, step or 1, density or "strong") for plane, level in noisy]
    for index, job in enumerate(jobs):
        for now in part(job, index / len(jobs), (index + 1) / len(jobs)):
            # Half an adaptive pass looks worse than the whole one before it; the other methods fill in tile by tile.
            yield Progress(now.stage, now.fraction, None if method == "adaptive" else so_far)
        yield Progress("Denoising", (index + 1) / len(jobs), so_far)
    return Denoised(so_far(), sigma, step, prepared.notices)


@stepwise
def denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    published: bool = False,
    method: str | None = None,
    step: int | None = None,
    density: str | None = None,
    basis: Basis | None = None,
    channel_axis: int | None = None,
) -> Steps[Array]:
    """Remove the noise from an image by shrinking its sparse codes.

    Parameters
    ----------
    image : (rows, cols[, channels]) array
    sigma : float, optional
        The noise's standard deviation in the image's units, estimated if left out. Higher smooths more.
    published : bool
        Use the paper's denoiser. Otherwise a small network sets how much each code is shrunk, which is more accurate.
    method : {"adaptive", "paper", "dct", "nlm", "none"}, optional
        Another denoiser in place of the one that `published` selects; see `limner.edges.remove_noise`.
    step : int, optional
        With `published`: the pixels between patches, from 1, as in the paper, to 8. Higher is faster and blockier.
    density : {"strong", "mild", "auto"}, optional
        With `published`: the model of sparseness, by default the paper's "strong". "auto" chooses for each code.
    basis : Basis, optional
        One from `limner.edges.train_basis`, in place of the shipped one.
    channel_axis : int, optional
        The colour axis.

    Returns
    -------
    array
        Floats in the image's layout and units. `limner.edges.remove_noise` also reports σ.

    References
    ----------
    .. [1] K. Mendhurwar et al., "Edge-Detection in Noisy Images Using Independent Component Analysis", 2011.

    Examples
    --------
    >>> clean = np.tri(64)
    >>> noisy = clean + np.random.default_rng(0).normal(0, 0.2, clean.shape)
    >>> bool((denoise(noisy) - clean).std() < 0.05)
    True
    """
    result = yield from remove_noise.steps(
        image,
        published=published,
        method=method,
        sigma=sigma,
        step=step,
        density=density,
        basis=basis,
        channel_axis=channel_axis,
    )
    return result.image


def choose_denoiser(published: bool, method: str | None, **options: object) -> str:
    """The name of the denoiser to use, once it is known to take each of `options` that is not None."""
    require_choice(published, (False, True), "published")
    require_choice(method, (None, *DENOISERS), "method")
    if published and method == "adaptive":
        raise InputError('method="adaptive" is not the paper\'s; leave out either it or published=True.')
    method = method or ("paper" if published else "adaptive")
    for name, value in options.items():
        if value is not None and name not in DENOISERS[method]:
            raise InputError(f'{name} has no effect on the denoiser "{method}"; leave it out, or use the paper\'s.')
    return method
