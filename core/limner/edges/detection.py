"""The edge-detection phase from end to end (figure 3b): denoise, then find edges."""

from __future__ import annotations

from dataclasses import dataclass

from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.edges.boundaries import boundary_weights
from limner.edges.canny import Edges, check_options, find_edges
from limner.edges.denoising.denoiser import remove_noise
from limner.edges.ica.basis import Basis
from limner.steps import Steps, part, stepwise

# What the method is compared with: each one's denoiser and detector.
BASELINES = {
    "Canny alone": ("none", "canny"),
    "Sobel alone": ("none", "sobel"),
    "Prewitt alone": ("none", "prewitt"),
    "Non-local means + Canny": ("nlm", "canny"),
    "DCT shrinkage + Canny": ("dct", "canny"),
    "The paper's ICA + Canny": ("paper", "canny"),
}


@dataclass(frozen=True)
class Detection(Edges):
    """The result of `detect_edges`: the attributes of `Edges`, and these.

    Attributes
    ----------
    denoised : array
        The image without its noise, in the input's layout and units.
    sigma, step, notices
        As in `Denoised`.
    """

    denoised: Array
    sigma: float
    step: int | None
    notices: tuple[str, ...]


@stepwise
def detect_edges(
    image: ArrayLike,
    *,
    published: bool = False,
    method: str | None = None,
    sigma: float | None = None,
    step: int | None = None,
    density: str | None = None,
    basis: Basis | None = None,
    detector: str | None = None,
    smoothing: float | None = None,
    low: float | None = None,
    high: float | None = None,
    channel_axis: int | None = None,
) -> Steps[Detection]:
    """Find the edges of a noisy image: shrink its noise away, then run Canny's detector.

    Previews are the denoised image so far. To try several thresholds without denoising again, call
    `limner.edges.remove_noise` and `limner.edges.find_edges` yourself.

    Parameters
    ----------
    image : ([slices,] rows, cols[, channels]) array
        The edges of a volume are found slice by slice, with one pair of thresholds for all.
    published : bool
        Use the paper's method. Otherwise the noise's spectrum is measured, a small network sets how much each code is
        shrunk, and changes of texture and colour count towards an edge.
    method : {"adaptive", "paper", "dct", "nlm", "none"}, optional
        Another denoiser in place of the one that `published` selects; see `limner.edges.remove_noise`.
    sigma : float, optional
        The noise's standard deviation in the image's units, estimated if left out. Higher smooths more.
    step : int, optional
        With `published`: the pixels between patches, from 1, as in the paper, to 8. Higher is faster and blockier.
    density : {"strong", "mild", "auto"}, optional
        With `published`: the model of sparseness, by default the paper's "strong". "auto" chooses for each code.
    basis : Basis, optional
        One from `limner.edges.train_basis`, in place of the shipped one.
    detector : {"canny", "sobel", "prewitt"}, optional
        A plain detector. If left out it is Canny's, weighted by `limner.edges.boundary_weights` unless `published`.
    smoothing : float, optional
        The Gaussian blur's standard deviation, up to 50 pixels. Higher ignores finer detail.
    low, high : float, optional
        Heights of a step, in the image's units. An edge starts where its strength reaches `high`, and goes on while it
        reaches `low`. Lower finds more. Both are chosen from the image if left out.
    channel_axis : int, optional
        The colour axis.

    Returns
    -------
    Detection
        ``.edges`` is a boolean map, and ``.denoised`` the image in which they were found.

    References
    ----------
    .. [1] K. Mendhurwar et al., "Edge-Detection in Noisy Images Using Independent Component Analysis", 2011.

    Examples
    --------
    >>> import numpy as np
    >>> radius = np.hypot(*np.mgrid[-32:32, -32:32])
    >>> found = detect_edges((radius < 20) + np.random.default_rng(0).normal(0, 0.3, radius.shape))
    >>> round(float(radius[found.edges].mean()))
    20
    """
    check_options("canny" if detector is None else detector, smoothing, low, high)
    denoising = remove_noise.steps(
        image,
        published=published,
        method=method,
        sigma=sigma,
        step=step,
        density=density,
        basis=basis,
        channel_axis=channel_axis,
    )
    clean = yield from part(denoising, 0, 0.8, lambda picture: picture)
    weighing = boundary_weights.steps(clean.image, channel_axis=channel_axis)
    weights = None if published or detector else (yield from part(weighing, 0.8, 0.9))
    finding = find_edges.steps(
        clean.image,
        detector=detector or "canny",
        smoothing=smoothing,
        low=low,
        high=high,
        weights=weights,
        removed_noise=clean.coarse_sigma,
        channel_axis=channel_axis,
    )
    found = yield from part(finding, 0.9, 1)
    return Detection(**vars(found), denoised=clean.image, sigma=clean.sigma, step=clean.step, notices=clean.notices)
