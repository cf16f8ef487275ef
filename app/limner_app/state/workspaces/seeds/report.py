"""The Seeds workspace's pictures, figures and charts, made from the method's results."""

from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.objects import Classes, ObjectClass, background_label
from limner_app.state.display.charts import Chart, Curve, histogram
from limner_app.state.display.pictures import Map, Regions

MOST_LABELS_SHOWN = 12
Pairs = tuple[tuple[int, ObjectClass], ...]  # Each label of a result, with its class.


def probability_of(result: Any, label: int) -> Array:
    """A label whose seeds all lie outside the mask has no map of its own, and is nowhere."""
    places = np.flatnonzero(result.label_values == label)
    return result.probabilities[places[0]] if len(places) else np.zeros(result.labels.shape, np.float32)


def objects_only(truth: Array, seeds: Array | None, background: int) -> Array:
    """A truth with no zero has its background where the background's seeds are, or else on its frame."""
    if not (background and truth.all()):
        return truth
    seeded = truth[:0] if seeds is None else truth[seeds == background]
    return truth * (truth != (np.bincount(seeded).argmax() if seeded.size else background_label(truth)))


def class_sizes(
    classes: Array, labels: Array, shown: tuple[ObjectClass, ...], spacing: tuple[float, ...] | None, unit: str
) -> dict[str, float]:
    """Each class's area or volume, and its share of the pixels that have a class or one of the walker's `labels`."""
    counts, figures = np.bincount(classes.ravel(), minlength=max(each.number for each in shown) + 1), {}
    counts[0] = np.count_nonzero(labels[classes == 0])
    size, unit = ("Area", f"{unit}²") if labels.ndim == 2 else ("Volume", f"{unit}³")
    for each in sorted(shown[:MOST_LABELS_SHOWN], key=lambda each: each.is_background):
        figures[f"Share of {each.name}, %"] = 100 * float(counts[each.number] / max(counts.sum(), 1))
        figures[f"{size} of {each.name}, {unit}"] = float(counts[each.number] * np.prod(spacing or 1))
    return figures


def without_mask(notices: tuple[str, ...]) -> tuple[str, ...]:
    """Accepted objects are masked out of the solve, which the user need not hear of."""
    return tuple(notice for notice in notices if " mask " not in notice)


def say_background(label: int, classes: Classes) -> tuple[str, ...]:
    return (
        f"The background has no seeds, so “{classes[label].name}”, which holds most of the frame, is taken for it.",
    )


def effort(result: Any) -> dict[str, float]:
    return {"Iterations": result.iterations}


def agreement(both: Any) -> dict[str, float]:
    return {"Agreement with exact": both.agreement}


def eigenvector(basis: Any, both: Any) -> Map:
    return Map(basis.vector(both.count - 1), "eigenvector", "diverging")


def walkers(walk: Any, shape: tuple[int, ...], pairs: Pairs) -> Regions:
    """A dot for each walker: in its class's colour once it has arrived."""
    dots = np.zeros(shape, np.intp)
    dots[tuple(walk.positions.astype(np.intp).T)] = 1 + np.searchsorted([0, *dict(pairs)], walk.arrived)
    return Regions(dots, palette=("#e4007c", *(each.colour for _, each in pairs)), outline=0)


def tally(walk: Any, pairs: Pairs) -> dict[str, float]:
    first = dict(pairs)[walk.label_values[0]]
    return {f"Walkers at {first.name}": float(walk.shares[0]), "Solved probability": float(walk.expected[0])}


def tally_chart(walk: Any, pairs: Pairs) -> Chart:
    places, names = range(len(walk.tally)), tuple(dict(pairs)[label].name for label in walk.label_values)
    curves = (Curve("share of arrivals", places, walk.shares, "bars"), Curve("solved", places, walk.expected, "dots"))
    title = f"{sum(walk.tally)} of {len(walk.arrived)} walkers have arrived"
    return Chart(title, "", "share", curves, names=names, wanted=True)


def probability_chart(result: Any, pairs: Pairs) -> Chart:
    """How sure each class is of its own pixels, from a sample of them."""
    stride = 1 + result.labels.size // 20_000
    labels = result.labels.ravel()[::stride]
    curves = []
    for label, probability in zip(result.label_values[:MOST_LABELS_SHOWN], result.probabilities, strict=False):
        own = dict(pairs)[label]
        counts = histogram(own.name, probability.ravel()[::stride][labels == label], 20, (0, 1))
        shares = 100 * np.asarray(counts.y) / max(1, np.count_nonzero(labels == label))
        curves.append(replace(counts, y=shares, style="line", colour=own.colour))
    return Chart("Confidence in each class's own pixels", "probability", "pixels, %", tuple(curves))
