"""Every denoiser, by name: the paper's, Enhanced's, and the baselines."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels
from limner.edges.denoising.noise_model import Planes
from limner.edges.denoising.spectrum import pixel_deviation
from limner.edges.denoising.tiling import Denoiser, denoise_planes
from limner.edges.ica.basis import SIZE, Basis, dct_basis, shipped_basis
from limner.edges.ica.densities import DENSITIES
from limner.edges.planes import as_stack
from limner.options import optional_number, refuse_options, require_choice, whole_number
from limner.steps import Steps, part, stepwise

# Each denoiser, with the options that it takes.
DENOISERS = {
    "adaptive": ("sigma", "basis"),
    "paper": ("sigma", "step", "density", "basis"),
    "dct": ("sigma", "step", "density"),
    "nlm": ("sigma",),
    "none": (),
}
_TRACES = 1.4  # Correlated noise leaves stronger traces than white noise that is as strong at the coarsest scale.
_CORRELATED = "The noise is correlated between pixels, as after a camera's processing, compression or resampling. "
_ADAPTED, _IGNORED = "Each scale was shrunk by its own level.", "Only Enhanced allows for that."
_DOUBTFUL = "A strong, even grain covers the image, which could be texture or noise. "
_KEPT, _REMOVED = "It was kept; to remove it, set σ to {:.3g}.", "It was taken for noise; to keep it, lower σ."
_KEPT_TRACES = (0.45, 0.6), (0, 2.4)  # At each share of the contrast, how many times a kept grain counts.


@dataclass(frozen=True)
class Denoised:
    """The result of `remove_noise`.

    Attributes
    ----------
    image : array
        In the input's layout and units. float32 where that holds the input's values exactly, and otherwise float64.
    sigma : float
        The noise's standard deviation at a pixel, as given or as estimated.
    spectrum : (4,) array
        For each octave, the finest first, the σ of the white noise that is as strong there. They are all equal if the
        noise is white.
    step : int or None
        The step between patches, for the methods that take one.
    notices : tuple of str
        Sentences for the user on what was found and done.
    coarse_sigma : float
        What to give `find_edges` as ``removed_noise``: the σ of the white noise that leaves as strong traces.
    """

    image: Array
    sigma: float
    spectrum: Array
    step: int | None
    notices: tuple[str, ...]
    coarse_sigma: float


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
    noise_from: ArrayLike | None = None,
    channel_axis: int | None = None,
) -> Steps[Denoised]:
    """Remove the noise from an image, and report what was found. Previews are the image so far.

    Parameters
    ----------
    image : ([slices,] rows, cols[, channels]) array
        Enhanced denoises the slices of a volume four at a time, and the other methods one by one.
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
    noise_from : ([slices,] rows, cols[, channels]) array, optional
        The image or volume from which `image` was cut, which may show better what is noise and what is texture.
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
    channels = as_stack(image, channel_axis)
    method = choose_denoiser(published, method, sigma=sigma, step=step, density=density, basis=basis)
    require_choice(density, (None, *DENSITIES), "density")
    if "step" in DENOISERS[method]:
        step = 1 if step is None else whole_number(step, "step", 1, SIZE)
    if not isinstance(basis, Basis | None):
        raise InputError("basis must come from train_basis or Basis.load.")
    whole = None if noise_from is None else _as_whole(noise_from, image, channel_axis)[: len(channels)]
    planes = Planes(channels)
    yield from planes.model_noise(optional_number(sigma, "sigma"), method == "adaptive", whole)
    result, notices = np.array(image, np.result_type(channels.dtype, np.float32)), planes.notices
    changes = method != "none" and bool(planes.spectra.any() or notices)
    if changes:
        basis = dct_basis() if method == "dct" else basis or shipped_basis()
        denoiser = Denoiser(method, basis, step or 1, density or "strong")
        stack = as_stack(result, channel_axis)
        yield from part(denoise_planes(planes, denoiser, stack), 0, 1, lambda _: result)
    is_doubtful = planes.grain_share > 0 and sigma is None and method != "none"
    if method != "none" and not changes and not is_doubtful:
        notices.append("No noise was found, so the image is unchanged. If it has some, set σ by hand.")
    elif planes.is_correlated:
        notices.append(_CORRELATED + (_ADAPTED if method == "adaptive" else _IGNORED))
    if is_doubtful:
        grain = planes.span * pixel_deviation(planes.grain)
        notices.append(_DOUBTFUL + (_KEPT.format(grain) if 2 * planes.sigma < grain else _REMOVED))
    notes = tuple(dict.fromkeys(notices))
    return Denoised(result, planes.sigma, planes.span * planes.spectrum, step, notes, _coarse_sigma(planes))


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
    image : ([slices,] rows, cols[, channels]) array
        Enhanced denoises the slices of a volume four at a time, and the other methods one by one.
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


def _coarse_sigma(planes: Planes) -> float:
    """The σ of the white noise that leaves as strong traces. A grain that was kept counts if it is all there is."""
    first, _, third, last = planes.spectrum
    kept = max(planes.grain[2] - third, 0) * np.interp(planes.grain_share, *_KEPT_TRACES)
    return planes.span * math.hypot(last * min(last / first, _TRACES) if first else 0, kept)


def _as_whole(whole: ArrayLike, image: ArrayLike, channel_axis: int | None) -> Array:
    """`whole` as a stack, once `image` is known to fit in it. A volume that holds a 2-D image has its slices first."""
    axis = channel_axis if channel_axis is None or channel_axis < 0 else channel_axis - np.ndim(image)
    stack, piece = (as_channels(each, axis) for each in (whole, image))
    stack, piece = (each if each.ndim == 4 else each[:, None] for each in (stack, piece))
    if len(stack) != len(piece) or np.less(stack.shape, piece.shape).any():
        raise InputError(f"An image of shape {np.shape(image)} is no part of noise_from, which is {np.shape(whole)}.")
    return stack


def choose_denoiser(published: bool, method: str | None, **options: object) -> str:
    """The name of the denoiser to use, once it is known to take each of `options` that is not None."""
    require_choice(published, (False, True), "published")
    require_choice(method, (None, *DENOISERS), "method")
    if published and method == "adaptive":
        raise InputError('method="adaptive" is not the paper\'s; leave out either it or published=True.')
    method = method or ("paper" if published else "adaptive")
    unused = {name: value for name, value in options.items() if name not in DENOISERS[method]}
    refuse_options(f'on the denoiser "{method}"; leave it out, or use the paper\'s', **unused)
    return method
