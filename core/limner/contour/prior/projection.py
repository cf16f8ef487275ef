"""The learned projection: one score a pixel, the evidence, over which the Enhanced contour takes its densities.

Two predictors of the mask are blended. One compares the objects' density of colours with the backgrounds'. The other
is a ridge regression on colours, saliency and the shared filter bank, and counts as far as it is the better one on
scenes that were held out.
"""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.contour.cells import SEARCH_SIDE, Cells, Grid
from limner.contour.densities import Bins
from limner.contour.energy import bhattacharyya
from limner.contour.evidence.saliency import saliency_maps
from limner.contour.evidence.texture import TEXTURE_SIDE, texture
from limner.contour.prior.eigen import FLOOR
from limner.contour.prior.examples import Example

# The constants were tuned on the images of `python build.py bench accuracy`.
SPACE = Bins(np.array([-1.0]), np.array([2.0]), (24,), ("evidence",), 1.5)
_THRESHOLD = 0.53  # On a scale from the backgrounds' mean score, 0, to the objects', 1.
_RIDGE, _RIDGE_OF_BANK = 4e-3, 0.5  # For one scene; they fall with the number of scenes.
_ODDS, _DISCOUNT = 3.0, 3.0  # See `weighted_background`.
_FOLDS = 8
_MARGIN = 0.3  # By how much the regression's correlation must lead with one scene; it falls with their number.
_SAME_SCENE = 0.995  # The Bhattacharyya coefficient above which two images show one scene.
_SALIENCY, _ENOUGH = 0.8, 10  # The weight of saliency with one scene, and how many more make it 0.


class Projection:
    """What `examples` teach, given their `objects`' and `backgrounds`' densities and sampled `colours` on `bins`."""

    def __init__(
        self, examples: Sequence[Example], colours: Array, bins: Bins, objects: Array, backgrounds: Array
    ) -> None:
        self._bins, areas = bins, np.array([example.area for example in examples])
        images = areas[:, None] * objects + (1 - areas[:, None]) * backgrounds
        self._everywhere = images.mean(0)
        # Frames of a film count as one scene, or position would seem to predict.
        likeness = np.einsum("ib,jb->ij", np.sqrt(images), np.sqrt(images))
        scenes = np.unique((likeness > _SAME_SCENE).argmax(1), return_inverse=True)[1]
        self._scenes = int(scenes.max()) + 1

        rows = [dict(zip(each.features, each.samples[min(each.channels, 3) :], strict=True)) for each in examples]
        kinds = ("bank", str(len(bins.shape))) if self._scenes > 1 else "bank"
        self._names = [name for name in rows[0] if name.startswith(kinds) and all(name in row for row in rows)]
        # The samples, as (examples, features, 2, samples): a constant, the colours, then the named features.
        x = np.array(
            [
                [np.ones_like(each[0]), *bins.shares(each), *map(row.__getitem__, self._names)]
                for each, row in zip(colours, rows, strict=True)
            ]
        )
        moments = np.einsum("efcs,egcs->ecfg", x, x) / x.shape[-1] * np.c_[areas, 1 - areas][..., None, None]
        in_bank = [False] * (1 + len(bins.shape)) + [name.startswith("bank") for name in self._names]
        ridge = np.where(in_bank, _RIDGE_OF_BANK, _RIDGE) / self._scenes

        def fitted(chosen: Array) -> tuple[Array, Array]:
            table = _colour_score(bins, objects[chosen].mean(0), backgrounds[chosen].mean(0))
            return table, _regression(moments[chosen].mean(0), ridge)

        self._table, self._weights = fitted(scenes >= 0)
        self._scores = np.zeros((2, *x[:, 0].shape))  # Each predictor's, on scenes that it was not fitted to.
        for fold in np.unique(scenes % _FOLDS):
            held = scenes % _FOLDS == fold
            table, weights = (self._table, self._weights) if held.all() else fitted(~held)
            by_colour = table.take(bins.index(colours[held].swapaxes(0, 1)))
            self._scores[:, held] = by_colour, np.einsum("f,efcs->ecs", weights, x[held])
        # With one scene, unmarked objects may lie in the background. With few, the regression must win by a margin.
        share, margin = 0.5 if self._scenes == 1 else float(areas.mean()), _MARGIN / self._scenes
        colour, regression = (_correlation(scores, share) for scores in self._scores)
        self.trust = float(np.clip((regression - colour - margin) / 0.1, 0, 1)) if regression > 0.3 else 0.0

    def shares_for(self, index: Array, grid: Grid) -> tuple[float, float]:
        """For an image with the bins `index`, the regression's share of the evidence, and the weight of saliency.

        Colours say little about an image unlike the examples'. Saliency replaces a regression on few scenes.
        """
        cells = Cells.of(index, self._bins, grid.with_side(SEARCH_SIDE))
        likeness = bhattacharyya(self._everywhere, cells.everywhere)[0]
        unlike = float(np.clip((0.8 - likeness) / 0.1, 0, 1))
        trust = max(self.trust, unlike)
        inexperience = max(1 - (self._scenes - 1) / _ENOUGH, 0)
        return trust, _SALIENCY * inexperience * (unlike if self._scenes == 1 else trust)

    def evidence(self, values: Array, index: Array, start: Array | None, grid: Grid, trust: float) -> Array:
        """Each pixel's evidence, positive for the object. `trust` is the regression's share."""
        weights = (trust * self._weights).astype(np.float32)
        total = ((1 - trust) * self._table + weights[0] - _THRESHOLD).astype(np.float32).take(index)
        if trust:
            coarse, fine = grid.with_side(SEARCH_SIDE), grid.with_side(TEXTURE_SIDE)
            named = dict(zip(self._names, weights[1 + len(values) :], strict=True))
            total += np.einsum("c,c...->...", weights[1 : 1 + len(values)], self._bins.shares(values))
            maps = saliency_maps(values, start, coarse).items()
            total += coarse.enlarge(np.sum([named.get(f"{len(values)} {name}", 0) * each for name, each in maps], 0), 1)
            names, bank = texture(values, fine)
            total += fine.enlarge(bank.combine(np.array([named.get(name, 0) for name in names])), 1)
        return total

    def densities(self, trust: float) -> tuple[Array, Array]:
        """Each example's object density over `SPACE`, and the backgrounds' mean density."""
        index = SPACE.index(((1 - trust) * self._scores[0] + trust * self._scores[1] - _THRESHOLD)[None])
        found = np.apply_along_axis(lambda row: SPACE.density(np.bincount(row, minlength=SPACE.size)), -1, index)
        return found[:, 0], found[:, 1].mean(0)


def weighted_background(density: Array, trust: float) -> Array:
    """What the template must exceed for a pixel to count as the object's, from the backgrounds' `density` over `SPACE`.

    Where colours alone decide, a background's pixels of positive evidence are mostly objects that were not marked, so
    they are discounted. Beside the template's own floor, the last term makes evidence that no example had count by its
    sign.
    """
    discount = np.exp(-_DISCOUNT * SPACE.centres[0])
    return density * _ODDS**trust * discount ** (2 * (1 - trust)) + discount * FLOOR / SPACE.size


def _colour_score(bins: Bins, inside: Array, outside: Array) -> Array:
    # Broad tails let a colour a little beyond the examples' go to the nearer side. One far from both is background.
    like, unlike = (density + bins.spread(density) / 2 for density in (inside, outside))
    chance = like / (like + unlike + 0.01 / bins.size)
    low, high = (chance * outside).sum(), (chance * inside).sum()
    return (chance - low) / max(high - low, 0.05)


def _correlation(scores: Array, share: float) -> float:
    """The correlation of (examples, 2, samples) `scores` with a mask that covers a `share` of the image."""
    (inside, outside), variances = scores.mean((0, 2)), scores.var((0, 2))
    between = (inside - outside) * (share * (1 - share)) ** 0.5
    return float(between / np.sqrt(between**2 + variances @ (share, 1 - share) + 1e-12))


def _regression(moments: Array, ridge: Array) -> Array:
    """Weights that predict the mask, from the mean products of the features over the objects and the backgrounds."""
    inside, outside = moments[:, 0]
    weights = np.linalg.solve(moments.sum(0) + np.diag([0, *ridge[1:]]), inside)
    low, high = weights @ outside / max(outside[0], 1e-6), weights @ inside / inside[0]
    weights[0] -= low
    return weights / max(high - low, 0.05)
