"""The paper's experiments, scored against the clean image. ``python -m limner.edges.experiments FILE`` prints them."""

from __future__ import annotations

import argparse
import math
import time
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels
from limner.edges.canny import find_edges
from limner.edges.denoising.denoiser import remove_noise
from limner.edges.detection import BASELINES
from limner.edges.scoring import score
from limner.io import read_image
from limner.metrics.edges import edge_scores
from limner.options import Rng, as_generator, number, whole_number
from limner.scenes.shaded import shaded_discs
from limner.steps import Progress, Steps, part, stepwise
from limner.table import Table

PIPELINES = {**BASELINES, "Enhanced denoiser + Canny": ("adaptive", "canny")}
_THRESHOLD_FACTORS = tuple(1.12**power for power in range(-9, 4) if power)


@stepwise
def compare_methods(
    image: ArrayLike | None = None,
    *,
    noise: float = 0.71,
    size: int = 256,
    rng: Rng = 0,
    channel_axis: int | None = None,
) -> Steps[Table]:
    """Every denoiser and detector on one noisy image (sections 4.3 to 4.5).

    Parameters
    ----------
    image : (rows, cols[, channels]) array, optional
        A clean image. Without one a scene is drawn, in colour if `channel_axis` is given.
    noise : float
        The σ to add, over the image's standard deviation: the paper's "3 dB" is 0.71 or 1.41. The methods estimate it.
    size : int
        The side of the central square that is used.
    rng : Generator or int
        Draws the noise and the scene.
    channel_axis : int, optional
        The colour axis.

    Returns
    -------
    Table
        For each method: the figures of `score`, Pratt's figure at the best threshold, and the seconds to denoise.

    Examples
    --------
    >>> len(compare_methods(size=24)["PSNR"])
    7
    """
    return (
        yield from _run([({"method": name}, name, noise, None) for name in PIPELINES], image, size, rng, channel_axis)
    )


@stepwise
def sweep_step(
    image: ArrayLike | None = None,
    *,
    steps: Sequence[int] = (1, 2, 3, 4, 6, 8),
    noise: float = 0.71,
    size: int = 256,
    rng: Rng = 0,
    channel_axis: int | None = None,
) -> Steps[Table]:
    """The paper's method at each step between patches (figure 4).

    Parameters
    ----------
    steps : sequence of int
        Each from 1 to 8.
    image, noise, size, rng, channel_axis
        As in `compare_methods`.

    Returns
    -------
    Table
        A row like those of `compare_methods` for each step.

    Examples
    --------
    >>> sweep_step(steps=(4, 8), size=24)["step"].tolist()
    [4, 8]
    """
    trials = [({"step": step}, "The paper's ICA + Canny", noise, step) for step in steps]
    return (yield from _run(trials, image, size, rng, channel_axis))


@stepwise
def sweep_noise(
    image: ArrayLike | None = None,
    *,
    noises: Sequence[float] = (0.25, 0.5, 0.71, 1.41, 2.0),
    size: int = 256,
    rng: Rng = 0,
    channel_axis: int | None = None,
) -> Steps[Table]:
    """Non-local means, the paper's method and the default at each level of noise (figure 5), also given in dB.

    Parameters
    ----------
    noises : sequence of float
        Each σ, over the image's standard deviation.
    image, size, rng, channel_axis
        As in `compare_methods`.

    Returns
    -------
    Table
        A row like those of `compare_methods` for each level and method.

    Examples
    --------
    >>> sweep_noise(noises=(1,), size=24)["noise dB"].tolist()
    [0.0, 0.0, 0.0]
    """
    trials = [
        ({"noise": noise, "noise dB": 20 * math.log10(number(noise, "noise", 1e-6)), "method": name}, name, noise, None)
        for noise in noises
        for name in ("Non-local means + Canny", "The paper's ICA + Canny", "Enhanced denoiser + Canny")
    ]
    return (yield from _run(trials, image, size, rng, channel_axis))


def _run(
    trials: Sequence[tuple[dict[str, Any], str, float, int | None]],
    image: ArrayLike | None,
    size: int,
    rng: Rng,
    channel_axis: int | None,
) -> Steps[Table]:
    """A row for each (leading cells, pipeline, noise, step). All trials share one draw of noise."""
    size, rng = whole_number(size, "size", 16, 10_000), as_generator(rng)
    channels = (
        shaded_discs(size, 1 if channel_axis is None else 3, rng)
        if image is None
        else as_channels(image, channel_axis, (2,))
    )
    top, left = (max(length - size, 0) // 2 for length in channels.shape[1:])
    clean = channels[:, top : top + size, left : left + size].astype(float)
    draw = clean.std() * rng.standard_normal(clean.shape)
    ideal = (yield from part(find_edges.steps(clean, channel_axis=0), 0, 0)).edges
    rows = []
    for index, (cells, pipeline, noise, step) in enumerate(trials):
        trial = _trial(clean, clean + number(noise, "noise") * draw, ideal, *PIPELINES[pipeline], step)
        rows.append(cells | (yield from part(trial, index / len(trials), (index + 1) / len(trials))))
    return Table.from_rows(rows)


def _trial(
    clean: Array, noisy: Array, ideal: Array, method: str, detector: str, step: int | None
) -> Steps[dict[str, float]]:
    """The scores at the automatic thresholds, Pratt's figure at the best of several, and the time to denoise."""
    result, seconds = yield from _timed(
        part(remove_noise.steps(noisy, method=method, step=step, channel_axis=0), 0, 0.5)
    )
    options: dict[str, Any] = {"detector": detector, "removed_noise": result.sigma, "channel_axis": 0}
    found = yield from part(find_edges.steps(result.image, **options), 0.5, 0.55)
    scores = yield from part(score.steps(clean, result.image, found.edges, ideal=ideal, channel_axis=0), 0.55, 0.6)
    best = scores["Pratt"]
    for done, factor in enumerate(_THRESHOLD_FACTORS, 1):
        edges = find_edges(result.image, smoothing=found.smoothing, high=factor * found.high, **options).edges
        best = max(best, edge_scores(edges, ideal).pratt)
        yield Progress("Scoring", 0.6 + 0.4 * done / len(_THRESHOLD_FACTORS))
    return scores | {"best Pratt": best, "seconds": seconds}


def _timed(steps: Steps[Any]) -> Steps[tuple[Any, float]]:
    """The result of `steps` and the seconds spent inside it, which leaves out what its caller does between steps."""
    seconds = 0.0
    while True:
        start = time.perf_counter()
        try:
            now = next(steps)
        except StopIteration as finished:
            return finished.value, seconds + time.perf_counter() - start
        seconds += time.perf_counter() - start
        yield now


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print the tables of the ICA edge experiments for a clean image.")
    parser.add_argument("file")
    file = read_image(parser.parse_args().file)
    for experiment in (compare_methods, sweep_step, sweep_noise):
        print(experiment(file.data, size=512, channel_axis=file.channel_axis), end="\n\n")
