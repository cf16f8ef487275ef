"""The Seeds workspace's pictures, figures and charts, made from the method's results."""

from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.objects import background_label
from limner_app.state.display.charts import Chart, Curve, histogram
from limner_app.state.display.colours import LABELS, label_colour
from limner_app.state.display.pictures import Map, Regions

MOST_LABELS_SHOWN = 12


def labels_in(seeds: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.bincount(seeds[seeds > 0])).tolist())


def probability_of(result: Any, label: int) -> Array:
    """A label whose seeds all lie outside the mask has no map of its own, and is nowhere."""
    places = np.flatnonzero(result.label_values == label)
    return result.probabilities[places[0]] if len(places) else np.zeros(result.labels.shape, np.float32)


def with_background(classes: Array, labels: Array, background: int) -> Array:
    """The corrected `classes`, with the background wherever the walker reached and there is no object."""
    return np.where((classes == 0) & (labels != 0), background, classes)


def objects_only(truth: Array, seeds: Array | None, background: int) -> Array:
    """A truth with no zero has its background where the background's seeds are, or else on its frame."""
    if not (background and truth.all()):
        return truth
    seeded = truth[:0] if seeds is None else truth[seeds == background]
    return truth * (truth != (np.bincount(seeded).argmax() if seeded.size else background_label(truth)))


def class_sizes(
    labels: Array, present: tuple[int, ...], spacing: tuple[float, ...] | None, unit: str
) -> dict[str, float]:
    """Each class's share of the labelled pixels, and its area or volume."""
    counts, figures = np.bincount(labels.ravel(), minlength=max(present) + 1), {}
    size, unit = ("Area", f"{unit}²") if labels.ndim == 2 else ("Volume", f"{unit}³")
    for label in present[:MOST_LABELS_SHOWN]:
        figures[f"Share of label {label}, %"] = 100 * float(counts[label] / max(counts[1:].sum(), 1))
        figures[f"{size} of label {label}, {unit}"] = float(counts[label] * np.prod(spacing or 1))
    return figures


def without_mask(notices: tuple[str, ...]) -> tuple[str, ...]:
    """Accepted objects are masked out of the solve, which the user need not hear of."""
    return tuple(notice for notice in notices if " mask " not in notice)


def say_background(label: int) -> tuple[str, ...]:
    return (f"No seeds have label 2, so label {label}, which holds most of the frame, is taken for the background.",)


def effort(result: Any) -> dict[str, float]:
    return {"Iterations": result.iterations}


def agreement(both: Any) -> dict[str, float]:
    return {"Agreement with exact": both.agreement}


def eigenvector(basis: Any, both: Any) -> Map:
    return Map(basis.vector(both.count - 1), "eigenvector", "diverging")


def walkers(walk: Any, shape: tuple[int, ...]) -> Regions:
    """A dot for each walker: in its label's colour once it has arrived."""
    dots = np.zeros(shape, np.intp)
    dots[tuple(walk.positions.astype(np.intp).T)] = np.where(walk.arrived > 0, (walk.arrived - 1) % len(LABELS) + 2, 1)
    return Regions(dots, palette=("#e4007c", *LABELS), outline=0)


def tally(walk: Any) -> dict[str, float]:
    first = walk.label_values[0]
    return {f"Walkers at label {first}": float(walk.shares[0]), "Solved probability": float(walk.expected[0])}


def tally_chart(walk: Any) -> Chart:
    places, names = range(len(walk.tally)), tuple(f"label {label}" for label in walk.label_values)
    curves = (Curve("share of arrivals", places, walk.shares, "bars"), Curve("solved", places, walk.expected, "dots"))
    return Chart(f"{sum(walk.tally)} of {len(walk.arrived)} walkers have arrived", "", curves, names=names)


def probability_chart(result: Any) -> Chart:
    """How sure each label is of its own pixels, from a sample of them."""
    stride = 1 + result.labels.size // 20_000
    labels = result.labels.ravel()[::stride]
    curves = []
    for label, probability in zip(result.label_values[:MOST_LABELS_SHOWN], result.probabilities, strict=False):
        counts = histogram(f"label {label}", probability.ravel()[::stride][labels == label], 20, (0, 1))
        shares = 100 * np.asarray(counts.y) / max(1, np.count_nonzero(labels == label))
        curves.append(replace(counts, y=shares, style="line", colour=label_colour(int(label))))
    return Chart("Confidence, % of each label's pixels", "probability", tuple(curves))
