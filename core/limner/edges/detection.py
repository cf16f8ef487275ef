"""The whole pipeline: denoise, then find edges."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.edges.basis import Basis
from limner.edges.denoising import remove_noise
from limner.edges.finding import Edges, check_options, find_edges
from limner.steps import Steps, part, stepwise


@dataclass(frozen=True)
class Detection(Edges):
    """The fields of `Edges`, with the `denoised` image and the `sigma`, `step` and `notices` of `Denoised`."""

    denoised: Array
    sigma: float
    step: int | None
    notices: tuple[str, ...]


@stepwise
def detect_edges(
    image: ArrayLike,
    *,
    method: str = "adaptive",
    sigma: float | None = None,
    step: int | None = None,
    density: str = "auto",
    basis: Basis | None = None,
    detector: str = "canny",
    smoothing: float | None = None,
    low: float | None = None,
    high: float | None = None,
    channel_axis: int | None = None,
) -> Steps[Detection]:
    """The edges of a noisy 2-D image: `remove_noise`, then `find_edges`, which describe the options.

    Previews are the denoised image so far. To try several thresholds, call the two stages yourself.
    """
    check_options(detector, smoothing, low, high)
    denoising = remove_noise.steps(
        image, method=method, sigma=sigma, step=step, density=density, basis=basis, channel_axis=channel_axis
    )
    clean = yield from part(denoising, 0, 0.9, lambda picture: picture)
    finding = find_edges.steps(
        clean.image,
        detector=detector,
        smoothing=smoothing,
        low=low,
        high=high,
        removed_noise=clean.sigma,
        channel_axis=channel_axis,
    )
    found = yield from part(finding, 0.9, 1)
    return Detection(**vars(found), denoised=clean.image, sigma=clean.sigma, step=clean.step, notices=clean.notices)
