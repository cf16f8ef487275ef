"""The Edges workspace's pictures, figures and charts, made from the method's results."""

from typing import Any

import numpy as np

import limner
from limner.arrays import Array
from limner.metrics.fidelity import peak, psnr, rms_error, snr
from limner_app.state.display.charts import Chart, Curve, Tile
from limner_app.state.display.pictures import Map, Photo


def photo(cleaned: Any, channel: int | None) -> Photo:
    """The denoised image. While it is being made, `cleaned` is the image so far."""
    image = cleaned if isinstance(cleaned, np.ndarray) else cleaned.image
    return Photo(image, "denoised", channel)


def removed_noise(noisy: Array, denoised: Array, channel_axis: int | None) -> Map:
    removed = noisy - denoised
    removed = removed if channel_axis is None else removed.mean(-1)
    reach = 3 * float(removed.std()) or 1
    return Map(removed, "removed", "grey", (-reach, reach))


def figures(edges: Array, noisy: Array, cleaned: Any, to_full_size: float, inside: Array | None) -> dict[str, float]:
    images = (each if inside is None else each[inside][None] for each in (noisy, cleaned.image))
    return {
        "Noise σ": cleaned.sigma * to_full_size,
        "Noise removed, RMS": rms_error(*images) * to_full_size,
        "Edge pixels, %": 100 * float(edges.mean(where=True if inside is None else inside)),
    }


def scores(
    denoised: Array,
    edges: Array,
    clean: Array | None,
    ideal: Array,
    axis: int | None,
    reach: float,
    inside: Array | None,
) -> dict[str, float]:
    reference = denoised if clean is None else clean
    scores = limner.edges.score(reference, denoised, edges, tolerance=reach, ideal=ideal, channel_axis=axis)
    names = {"Pratt": "Pratt's figure", "precision": "Edge precision", "recall": "Edge recall"}
    if clean is not None:
        if inside is not None:  # SSIM compares windows, so it cannot be narrowed to single pixels like these.
            denoised, clean = denoised[inside][None], clean[inside][None]
            scores |= {"eRMS": rms_error(denoised, clean), "SNR": snr(denoised, clean), "PSNR": psnr(denoised, clean)}
        scores["peak"] = peak(clean)
        names = {"PSNR": "PSNR, dB", **names, "SSIM": "SSIM", "SNR": "SNR, dB", "eRMS": "eRMS", "peak": "PSNR's peak"}
    return {title: scores[key] for key, title in names.items()}


def spectrum_chart(cleaned: Any) -> Chart | None:
    """The noise in each octave. While the image is being made, `cleaned` is the image so far."""
    if isinstance(cleaned, np.ndarray):
        return None
    levels = Curve("σ", range(len(cleaned.spectrum)), cleaned.spectrum, "bars")
    return Chart("The noise at each scale", "scale", "noise σ", (levels,), names=("1 px", "2 px", "4 px", "8 px"))


def plotted_component(basis: Any, index: int, image: Array, cleaned: Any, density: str) -> Any:
    noise = cleaned.sigma / (float(image.std()) or 1)
    return limner.edges.describe_component(basis, index, noise=noise, density=density)


def basis_tile(basis: Any, title: str) -> Tile:
    return Tile(title, limner.edges.mosaic(basis))


def forming_tile(basis: Any) -> Tile:
    return Tile("The filters, forming", limner.edges.mosaic(basis))


def histogram_chart(component: Any) -> Chart:
    def logarithm(density: Array) -> Array:
        return np.log10(np.where(density > 1e-4, density, np.nan))

    curves = (
        Curve("measured", component.values, logarithm(component.histogram), "dots"),
        Curve("model", component.values, logarithm(component.density)),
        Curve("Gaussian", component.values, logarithm(component.gaussian), "dashed"),
    )
    return Chart("One component's density", "response", "log₁₀ density", curves)


def shrinkage_chart(component: Any) -> Chart:
    x = component.values
    curves = (Curve("kept", x, component.shrunk), Curve("unchanged", x, x, "dashed"))
    return Chart("Its shrinkage", "noisy response", "kept response", curves)
