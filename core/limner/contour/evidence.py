"""What the examples say about single pixels, beyond the object's density.

Two predictors of the mask are blended. One compares the objects' mean density with the backgrounds'. The other is a
ridge regression on the cues, and counts only as far as it is the better one on images that it was not fitted to.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells, sample
from limner.contour.cues import cue_cell, measure_cues
from limner.grid.resample import enlarge

THRESHOLD = 0.55  # On a scale from the backgrounds' mean score, 0, to the objects', 1.
RIDGE = 3e-4
LIMIT = 0.5
SOFT = 0.05
_FEWEST_IMAGES = 4
_FOLDS = 8


@dataclass(frozen=True, eq=False)
class Evidence:
    """A score for each pixel of one image, positive for the object: `table` at its bin plus `layout` at its place."""

    table: Array
    layout: Array

    def on(self, cells: Cells, cell: int) -> Array:
        """The score of each of `cells`, which are `cell` pixels wide."""
        return self.at(cells.index, cell)

    def at(self, index: Array, cell: int) -> Array:
        return np.clip(self.table.take(index).mean(0) + sample(self.layout, cell), -LIMIT, LIMIT)


@dataclass(frozen=True, eq=False)
class Predictor:
    """The score as a `table` over bins plus `coefficients` of the cues; `trust` is the share that the cues have."""

    table: Array
    coefficients: Array
    trust: float

    @classmethod
    def fit(cls, objects: Array, backgrounds: Array, moments: Array) -> "Predictor":
        """Learn from each example's object density, background density and moments."""
        trust = _trust(objects, backgrounds, moments)
        table = (1 - trust) * _colour_score(objects.mean(0), backgrounds.mean(0)) - THRESHOLD
        return cls(table.astype(np.float32), (trust * _cue_score(moments.mean(0))).astype(np.float32), trust)

    def evidence(self, values: Array) -> Evidence:
        """The evidence in an image with the components `values`."""
        shape = values.shape[1:]
        if not self.trust:
            return Evidence(self.table, np.broadcast_to(np.float32(0), shape))
        layout = np.einsum("c,cij->ij", self.coefficients, measure_cues(values))
        return Evidence(self.table, enlarge(layout, shape, cue_cell(shape), order=1))


def _colour_score(inside: Array, outside: Array) -> Array:
    unseen = 0.02 / len(inside)  # A colour that no example shows leans to the background.
    chance = (inside + 0.3 * unseen) / (inside + outside + unseen)
    low, high = (chance * outside).sum(), (chance * inside).sum()
    return (chance - low) / max(high - low, 0.05)


def _cue_score(moments: Array) -> Array:
    products, with_mask = moments[:-1, :-1], moments[-1, :-1]
    ridge = np.diag([0] + [RIDGE] * (len(products) - 1))
    weights, area = np.linalg.solve(products + ridge, with_mask), with_mask[0]
    low, high = weights @ (products[0] - with_mask) / max(1 - area, 1e-6), weights @ with_mask / area
    weights[0] -= low
    return weights / max(high - low, 0.05)


def _trust(objects: Array, backgrounds: Array, moments: Array) -> float:
    """The cues' share, from each predictor's correlation with the masks of images that were held out."""
    # Examples from one image share their cues' moments. They are held out together, or position would seem to predict.
    seen: dict[bytes, int] = {}
    folds = np.array([seen.setdefault(each[0, :-1].tobytes(), len(seen)) for each in moments]) % _FOLDS
    if len(seen) < _FEWEST_IMAGES:
        return 0.0
    sums = np.zeros((2, 3))  # For each predictor s and the mask y: the means of s, s² and sy.
    for fold in np.unique(folds):
        held = folds == fold
        table = _colour_score(objects[~held].mean(0), backgrounds[~held].mean(0))
        weights, total, areas = _cue_score(moments[~held].mean(0)), moments[held].sum(0), moments[held, -1, 0]
        inside = areas @ objects[held]
        whole = inside + (1 - areas) @ backgrounds[held]
        sums[0] += table @ whole, table**2 @ whole, table @ inside
        sums[1] += weights @ total[0, :-1], weights @ total[:-1, :-1] @ weights, weights @ total[-1, :-1]
    (mean, square, product), area = sums.T / len(moments), moments[:, -1, 0].mean()
    colour, cues = (product - mean * area) / np.sqrt(np.maximum((square - mean**2) * area * (1 - area), 1e-12))
    return float(np.clip((cues - colour) / 0.1, 0, 1)) if cues > 0.3 else 0.0
