"""The Distance workspace's pictures, figures and charts, made from the method's results."""

from typing import Any

import numpy as np

import limner
from limner.arrays import Array
from limner.metrics.distance import maximum_error, mean_absolute_error
from limner_app.state.display.charts import Chart, Curve
from limner_app.state.display.pictures import Map


def distance_map(sdt: Array, distances: Array, unit: str) -> Map:
    """Every distance map has the SDT's scale, so that they compare by eye."""
    return Map(distances, "distance", limits=(0, float(sdt.max())), unit=unit, isolines=8)


def errors(
    sdt: Array, rival: Array, exact: Array, rival_name: str, unit: str, inside: Array | None
) -> dict[str, float]:
    if inside is not None:
        sdt, rival, exact = (each[inside][None] for each in (sdt, rival, exact))
    return {
        f"SDT mean error, {unit}": mean_absolute_error(sdt, exact),
        f"SDT maximum error, {unit}": maximum_error(sdt, exact),
        f"{rival_name} mean error, {unit}": mean_absolute_error(rival, exact),
        f"{rival_name} maximum error, {unit}": maximum_error(rival, exact),
    }


def spread_chart(spread: Any, unit: str) -> Chart:
    shown = np.cumsum(spread.probabilities) - spread.probabilities < 0.999
    curve = Curve("probability", spread.distances[shown], spread.probabilities[shown], "bars")
    title = "Distance from the clicked pixel, with its mean"
    return Chart(title, f"distance, {unit}", "probability", (curve,), spread.mean, wanted=True)


def threshold_chart(crossover: float, width: float, steepness: float) -> Chart:
    density = np.linspace(0, 1, 201)
    coverage = limner.distance.soft_threshold(density, crossover=crossover, width=width, steepness=steepness)
    return Chart("Soft threshold", "share of pixels set nearby", "coverage", (Curve("coverage", density, coverage),))
