"""What the examples say about single pixels, beyond the object's density.

Two predictors of the mask are blended. One compares the objects' mean density with the backgrounds'. The other is a
ridge regression on the cues, and counts only as far as it is the better one on images that it was not fitted to.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.bins import Bins
from limner.contour.cells import Cells, sample
from limner.contour.cues import cue_cell, measure_cues
from limner.grid.resample import enlarge

_THRESHOLD = 0.53  # On a scale from the backgrounds' mean score, 0, to the objects', 1.
_RIDGE = 1e-4
_FEWEST_IMAGES = 4
_FOLDS = 8


@dataclass(frozen=True, eq=False)
class Evidence:
    """A score for each pixel of one image, positive for the object: `table` at its bin plus `layout` at its place.

    `area` is the share of the image that the object is expected to cover.
    """

    table: Array
    layout: Array | None
    area: float

    def on(self, cells: Cells) -> Array:
        """The score of each cell, from −0.5 to 0.5."""
        score = cells.look_up(self.table)
        if self.layout is not None:
            score += sample(self.layout, cells.size)
        return score.clip(-0.5, 0.5, out=score)


@dataclass(frozen=True, eq=False)
class Predictor:
    """The score as a `table` over bins plus `coefficients` of the cues; `trust` is the share that the cues have."""

    table: Array
    coefficients: Array
    trust: float
    area: float

    @classmethod
    def fit(cls, bins: Bins, objects: Array, backgrounds: Array, moments: Array) -> "Predictor":
        """Learn from each example's object density, background density and moments."""
        trust, mean = _trust(bins, objects, backgrounds, moments), moments.mean(0)
        table = (1 - trust) * _colour_score(bins, objects.mean(0), backgrounds.mean(0)) - _THRESHOLD
        coefficients = trust * _cue_score(mean) if trust else np.zeros(0)
        return cls(table.astype(np.float32), coefficients.astype(np.float32), trust, float(mean[-1, 0]))

    def evidence(self, values: Array) -> Evidence:
        """The evidence in an image with the components `values`."""
        if not self.trust:
            return Evidence(self.table, None, self.area)
        layout, shape = np.einsum("c,cij->ij", self.coefficients, measure_cues(values)), values.shape[1:]
        return Evidence(self.table, enlarge(layout, shape, cue_cell(shape), order=1), self.area)


def _colour_score(bins: Bins, inside: Array, outside: Array) -> Array:
    # Broad tails let a colour a little beyond the examples' go to the nearer side. One far from both is background.
    like, unlike = (density + bins.spread(density) / 2 for density in (inside, outside))
    chance = like / (like + unlike + 0.01 / bins.size)
    low, high = (chance * outside).sum(), (chance * inside).sum()
    return (chance - low) / max(high - low, 0.05)


def _cue_score(moments: Array) -> Array:
    products, with_mask = moments[:-1, :-1], moments[-1, :-1]
    ridge = np.diag([0] + [_RIDGE] * (len(products) - 1))
    weights, area = np.linalg.solve(products + ridge, with_mask), with_mask[0]
    low, high = weights @ (products[0] - with_mask) / max(1 - area, 1e-6), weights @ with_mask / area
    weights[0] -= low
    return weights / max(high - low, 0.05)


def _trust(bins: Bins, objects: Array, backgrounds: Array, moments: Array) -> float:
    """The cues' share, from each predictor's correlation with the masks of images that were held out."""
    # Examples from one image share their cues' moments. They are held out together, or position would seem to predict.
    seen: dict[bytes, int] = {}
    folds = np.array([seen.setdefault(each[0, :-1].tobytes(), len(seen)) for each in moments]) % _FOLDS
    if len(seen) < _FEWEST_IMAGES:
        return 0.0
    sums = np.zeros((2, 3))  # For each predictor s and the mask y: the means of s, s² and sy.
    for fold in np.unique(folds):
        held = folds == fold
        table = _colour_score(bins, objects[~held].mean(0), backgrounds[~held].mean(0))
        weights, total, areas = _cue_score(moments[~held].mean(0)), moments[held].sum(0), moments[held, -1, 0]
        inside = areas @ objects[held]
        whole = inside + (1 - areas) @ backgrounds[held]
        sums[0] += table @ whole, table**2 @ whole, table @ inside
        sums[1] += weights @ total[0, :-1], weights @ total[:-1, :-1] @ weights, weights @ total[-1, :-1]
    (mean, square, product), area = sums.T / len(moments), moments[:, -1, 0].mean()
    colour, cues = (product - mean * area) / np.sqrt(np.maximum((square - mean**2) * area * (1 - area), 1e-12))
    return float(np.clip((cues - colour) / 0.1, 0, 1)) if cues > 0.3 else 0.0
