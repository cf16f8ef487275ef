"""Evidence from examples.

Two predictors of the mask are blended. One compares the objects' mean density with the backgrounds'. The other is a
ridge regression on the cues, and counts only as far as it is the better one on images that it was not fitted to.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins, Cells
from limner.contour.energy import bhattacharyya
from limner.contour.prior.cues import cue_cell, measure_cues
from limner.contour.saliency import Evidence
from limner.grid.resample import enlarge

_THRESHOLD = 0.53  # On a scale from the backgrounds' mean score, 0, to the objects', 1.
_RIDGE = 4e-3  # For one example; it falls with their number.
_FOLDS = 8
_SALIENCY_WEIGHT, _ENOUGH = 0.8, 10  # With one scene; it falls to 0 with this many more.
_SAME_SCENE = 0.007  # The root-mean-square difference of cue moments below which two images show one scene.


@dataclass(frozen=True, eq=False)
class Predictor:
    """Two scores: a `table` over the bins, and `coefficients` of the cues.

    `trust` is the cues' share in the blend, for an image like `everywhere`, the density of the examples' images.
    `saliency_weight` is the weight of the saliency map, which replaces the regression when there are few examples.
    """

    bins: Bins
    table: Array
    coefficients: Array
    trust: float
    saliency_weight: float
    everywhere: Array
    area: float

    @classmethod
    def fit(cls, bins: Bins, objects: Array, backgrounds: Array, moments: Array) -> "Predictor":
        """Learn from each example's object density, background density and moments."""
        inside, outside, area = objects.mean(0), backgrounds.mean(0), float(moments[:, -1, 0].mean())
        scenes = _scenes(moments)
        return cls(
            bins,
            _colour_score(bins, inside, outside),
            _cue_score(moments),
            _trust(bins, objects, backgrounds, moments, scenes % _FOLDS),
            _SALIENCY_WEIGHT * max(1 - int(scenes.max()) / _ENOUGH, 0),
            area * inside + (1 - area) * outside,
            area,
        )

    def trust_in(self, values: Array) -> float:
        """The cues' share for an image with the components `values`. Colours say little about an unlike image."""
        cells = Cells.of(values, self.bins, cue_cell(values.shape))
        likeness = bhattacharyya(self.everywhere, cells.everywhere)[0]
        return max(self.trust, float(np.clip((0.8 - likeness) / 0.1, 0, 1)))

    def evidence(self, values: Array, trust: float) -> Evidence:
        """The evidence in an image with the components `values`, where `trust` is the cues' share."""
        shape = values.shape[1:]
        table = (1 - trust) * self.table - _THRESHOLD
        if not trust:
            return Evidence(table, None, self.area)
        layout = np.einsum("c,cij->ij", (trust * self.coefficients).astype(np.float32), measure_cues(values))
        return Evidence(table, enlarge(layout, shape, cue_cell(shape), order=1), self.area)


def _colour_score(bins: Bins, inside: Array, outside: Array) -> Array:
    # Broad tails let a colour a little beyond the examples' go to the nearer side. One far from both is background.
    like, unlike = (density + bins.spread(density) / 2 for density in (inside, outside))
    chance = like / (like + unlike + 0.01 / bins.size)
    low, high = (chance * outside).sum(), (chance * inside).sum()
    return (chance - low) / max(high - low, 0.05)


def _cue_score(moments: Array) -> Array:
    mean = moments.mean(0)
    products, with_mask = mean[:-1, :-1], mean[-1, :-1]
    ridge = np.diag([0] + [_RIDGE / len(moments)] * (len(products) - 1))
    weights, area = np.linalg.solve(products + ridge, with_mask), with_mask[0]
    low, high = weights @ (products[0] - with_mask) / max(1 - area, 1e-6), weights @ with_mask / area
    weights[0] -= low
    return weights / max(high - low, 0.05)


def _scenes(moments: Array) -> Array:
    """A number from 0 for each example's scene. Frames of a film are one scene, or position would seem to predict."""
    own = moments[:, :-1, :-1]
    firsts = [int((((own - each) ** 2).mean((1, 2)) < _SAME_SCENE**2).argmax()) for each in own]
    return np.unique(firsts, return_inverse=True)[1]


def _trust(bins: Bins, objects: Array, backgrounds: Array, moments: Array, folds: Array) -> float:
    """The cues' share, from each predictor's correlation with the masks of images that were held out."""
    if not folds.any():
        return 0.0
    sums = np.zeros((2, 3))  # For each predictor s and the mask y: the means of s, s² and sy.
    for fold in np.unique(folds):
        held = folds == fold
        table = _colour_score(bins, objects[~held].mean(0), backgrounds[~held].mean(0))
        weights, total, areas = _cue_score(moments[~held]), moments[held].sum(0), moments[held, -1, 0]
        inside = areas @ objects[held]
        whole = inside + (1 - areas) @ backgrounds[held]
        sums[0] += table @ whole, table**2 @ whole, table @ inside
        sums[1] += weights @ total[0, :-1], weights @ total[:-1, :-1] @ weights, weights @ total[-1, :-1]
    (mean, square, product), area = sums.T / len(moments), moments[:, -1, 0].mean()
    colour, cues = (product - mean * area) / np.sqrt(np.maximum((square - mean**2) * area * (1 - area), 1e-12))
    return float(np.clip((cues - colour) / 0.1, 0, 1)) if cues > 0.3 else 0.0
