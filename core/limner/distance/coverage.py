"""Coverage with no tuning: the noise is measured, and the smoothing and the threshold follow from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_mask, as_spacing
from limner.distance.checks import require_range
from limner.distance.density import soft_threshold
from limner.distance.evidence import dense_parts, thin_parts
from limner.distance.noise import P, Noise, is_clean, measure_noise
from limner.grid.filters import gaussian
from limner.grid.morphology import dilate
from limner.grid.threshold import otsu
from limner.steps import Progress, Steps, stepwise


@dataclass(frozen=True)
class CoverageFit:
    """A coverage with the values that gave it. Those that vary across the image are reported as their means.

    Attributes
    ----------
    coverage : array
        The probability that each pixel belongs to an object.
    salt, pepper : float
        The share of background pixels that are set, and of object pixels that are cleared.
    smoothing : float
        The Gaussian's sigma in pixels; 0 if the mask passed through unchanged.
    crossover, width : float
        The `soft_threshold` of the smoothed mask, at a steepness of 1.
    notices : tuple of str
    """

    coverage: Array
    salt: float = 0.0
    pepper: float = 0.0
    smoothing: float = 0.0
    crossover: float = 0.5
    width: float = 0.0
    notices: tuple[str, ...] = ()


@stepwise
def estimate_coverage(
    mask: ArrayLike,
    *,
    salt: float | None = None,
    pepper: float | None = None,
    smoothing: float | None = None,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """The probability that each pixel belongs to an object, from a noisy `mask`. A clean mask comes back unchanged.

    Options that are left out are estimated from the mask, and may then vary across it; `fit_coverage` reports them.

    Parameters
    ----------
    salt : float, optional
        The share of background pixels that are set. Raise it if false objects remain.
    pepper : float, optional
        The share of object pixels that are cleared. Raise it if faint objects are lost.
    smoothing : float, optional
        A Gaussian's sigma, in pixels. Raise it for rounder outlines, lower it for detail.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis, so that smoothing is the same in every direction.
    """
    fit = yield from fit_coverage.steps(mask, salt=salt, pepper=pepper, smoothing=smoothing, spacing=spacing)
    return fit.coverage


@stepwise
def fit_coverage(
    mask: ArrayLike,
    *,
    salt: float | None = None,
    pepper: float | None = None,
    smoothing: float | None = None,
    spacing: ArrayLike | None = None,
) -> Steps[CoverageFit]:
    """`estimate_coverage`, with the values that it chose."""
    mask = np.ascontiguousarray(as_mask(mask))
    require_range(salt, "salt", 0, 0.8)
    require_range(pepper, "pepper", 0, 0.99)
    require_range(smoothing, "smoothing", 0, 50)
    if (salt or 0) + (pepper or 0) >= 1:
        raise InputError("With salt + pepper of 1 or more, objects are no denser than the background; lower one.")
    steps = np.array(as_spacing(spacing, mask.ndim))
    if not (salt or pepper or smoothing) and (salt == pepper == 0 or is_clean(mask)):
        return CoverageFit(mask.astype(float))
    blurs = _Blurs(mask, np.exp(np.log(steps).mean()) / steps)
    density = blurs.at(2.0 ** (2 / mask.ndim))
    yield Progress("Measuring noise", 0.1)
    objects = density > otsu(density[(slice(None, None, 2),) * mask.ndim])
    rounds = int(P["rounds"])
    for done in range(rounds):
        noise = measure_noise(mask, objects, salt, pepper)
        sigma, crossover, width = _choose(noise, smoothing, done == 0)
        yield Progress("Measuring noise", 0.15 + 0.2 * done)
        density = blurs.blend(sigma, noise)
        a, b, level = (noise.at_pixels(field) for field in (noise.salt, noise.fill, crossover))
        yield Progress("Measuring noise", 0.25 + 0.2 * done)
        objects = dense_parts(density > level, mask, a, b)
    yield Progress("Coverage", 0.8)
    p = soft_threshold(0.5 + (density - level) / noise.at_pixels(width), crossover=0.5, width=1, steepness=1)
    p *= dilate(objects, 1.5)
    if P["ref"]:
        odds = np.where(mask, np.log(b / a), np.log((1 - b) / (1 - a)))
        for _ in range(2):
            vote = gaussian(p.astype(np.float32), P["ref"], 2.5)
            p = np.clip(0.5 + 0.25 * (odds + P["beta"] * (2 * vote - 1)), 0, 1) * (vote > 0.15)
            p[vote > 0.85] = 1
    yield Progress("Coverage", 0.9)
    objects = p > 0.5
    p[thin_parts(mask & ~objects, a)] = 1
    p[thin_parts(objects & ~mask, 1 - b)] = 0
    p[p < 0.05] = 0
    if not (p > 0.5).any():
        notice = "Nothing in the mask is denser than its surroundings, so every pixel was kept."
        return CoverageFit(mask.astype(float), notices=(notice,))
    means = (float(field.mean()) for field in (noise.salt, 1 - noise.fill, sigma, crossover, width))
    return CoverageFit(p.astype(float), *means)


def _choose(noise: Noise, smoothing: float | None, first: bool) -> tuple[Array, Array, Array]:
    """For each block: the least smoothing that tells object from background, and the soft threshold's place and width."""
    a, b, ndim = noise.salt, noise.fill, len(noise.shape)
    information = -np.log(np.sqrt(a * b) + np.sqrt((1 - a) * (1 - b)))  # Bhattacharyya's distance, for one pixel.
    root = 2 * np.sqrt(np.pi)  # A Gaussian averages (root · sigma)ⁿ pixels.
    sigma = np.clip((P["z"] / np.maximum(information, 1e-4)) ** (1 / ndim) / root, P["lo"], P["top"] ** (2 / ndim))
    if smoothing is not None:
        sigma[:] = smoothing
    pixels = np.maximum(root * sigma, 1) ** ndim
    middle = a + P["mid"] * (b - a)
    # Faint objects are sought just above what salt can reach, which is even on the arcsine scale.
    reach = np.sin(np.minimum(np.arcsin(np.sqrt(a)) + P["zt"] / (2 * np.sqrt(pixels)), np.pi / 2)) ** 2
    crossover = np.minimum(middle, reach)
    return sigma, crossover, P["soft"] * (crossover - a)


class _Blurs:
    """The mask blurred by a ladder of Gaussians, each made when first needed."""

    def __init__(self, mask: Array, stretch: Array) -> None:
        self._mask, self._stretch = mask, stretch
        self._made: dict[float, Array] = {}

    def at(self, sigma: float) -> Array:
        if sigma not in self._made:
            self._made[sigma] = gaussian(self._mask, sigma * self._stretch, 3)
        return self._made[sigma]

    def blend(self, sigma: Array, noise: Noise) -> Array:
        """The blur whose width follows `sigma`, one value a block, mixed from the two nearest rungs."""
        if sigma.min() == sigma.max():
            return self.at(float(sigma.max()))
        rung = 2 * np.log2(sigma)
        low, high = int(np.floor(rung.min())), int(np.ceil(rung.max()))
        rung, result = noise.at_pixels(rung), self.at(2 ** (low / 2)).copy()
        for k in range(low, high):
            result += np.clip(rung - k, 0, 1) * (self.at(2 ** ((k + 1) / 2)) - self.at(2 ** (k / 2)))
        return result
