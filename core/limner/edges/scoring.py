"""Every score of a result against the clean image."""

from __future__ import annotations

from numpy.typing import ArrayLike

from limner.edges.canny import find_edges
from limner.metrics.edges import edge_scores
from limner.metrics.fidelity import psnr, rms_error, snr, ssim
from limner.steps import Progress, Steps, part, stepwise


@stepwise
def score(
    clean: ArrayLike,
    denoised: ArrayLike,
    edges: ArrayLike,
    *,
    tolerance: float = 2.0,
    ideal: ArrayLike | None = None,
    channel_axis: int | None = None,
) -> Steps[dict[str, float]]:
    """Score a denoised image and its edges against the clean image (eqs. 12 to 15).

    Parameters
    ----------
    clean, denoised : ([slices,] rows, cols[, channels]) arrays
        On the same scale.
    edges : ([slices,] rows, cols) bool array
    tolerance : float
        How many pixels from an ideal edge still count as a hit.
    ideal : ([slices,] rows, cols) bool array, optional
        The true edges. By default, those that plain Canny finds in `clean`.
    channel_axis : int, optional
        The colour axis.

    Returns
    -------
    dict
        "eRMS" in the image's units, "SNR" and "PSNR" in dB, and "SSIM" of `denoised`; "Pratt", "precision" and "recall"
        of `edges`, from 0 to 1. The peak is that of `limner.metrics.fidelity.peak`.

    Examples
    --------
    >>> import numpy as np
    >>> clean = np.tri(32)
    >>> scores = score(clean, clean + 0.1, find_edges(clean).edges)
    >>> round(scores["PSNR"]), scores["Pratt"]
    (20, 1.0)
    """
    scores = {"eRMS": rms_error(denoised, clean), "SNR": snr(denoised, clean), "PSNR": psnr(denoised, clean)}
    yield Progress("Scoring", 0.1)
    scores["SSIM"] = ssim(denoised, clean, channel_axis=channel_axis)
    yield Progress("Scoring", 0.4)
    if ideal is None:
        ideal = (yield from part(find_edges.steps(clean, channel_axis=channel_axis), 0.4, 0.7)).edges
        yield Progress("Scoring", 0.7)
    match = edge_scores(edges, ideal, tolerance=tolerance)
    return scores | {"Pratt": match.pratt, "precision": match.precision, "recall": match.recall}
