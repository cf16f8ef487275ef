"""Every score of a result against the clean image."""

from numpy.typing import ArrayLike

from limner.edges.finding import find_edges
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
    """The "eRMS", "SNR", "PSNR" and "SSIM" of `denoised`, and "Pratt", "precision" and "recall" of `edges`.

    eRMS is in the image's units, and SNR and PSNR in dB; the peak is the range of `clean`. The `ideal` edges default
    to those that `find_edges` finds in `clean`, and `tolerance` is in pixels.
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
