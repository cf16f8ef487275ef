"""Texture, from the shared filter bank: for the examples, and for a region that colours do not set apart."""

import numpy as np

from limner.arrays import Array
from limner.contour.cells import SEARCH_SIDE, Grid
from limner.contour.solver.length import grow
from limner.contour.starts import thickness
from limner.features import FeatureBank, filter_bank
from limner.grid.components import components_touching
from limner.grid.filters import box_mean

TEXTURE_SIDE = 256  # The filter bank runs on about this many cells a side.
_ROUNDS = 3
_UNSURE = 3  # Cells this near to the outline mix both textures, and are not learned from.
_RIDGE, _RIDGE_OF_WIDE = 0.1, 10.0  # In mean variances. Wide filters blur the outline, and can learn any shape by rote.
_WIDE = 16
_LEAST_THICKNESS = 4  # Of the start, in the cells that are learned from.
_PREFERENCE = 0.38  # The region's share of the start must exceed its share of the rest by this much.
_SAME = 0.85  # Above this Dice score, texture only confirms what colours found, whose outline is the sharper.


def texture(values: Array, grid: Grid) -> tuple[list[str], FeatureBank]:
    """The shared filter bank of the brightness on the cells of `grid`, with a name for each of its features."""
    bank = filter_bank(grid.mean(values[0]), spacing=grid.sides)
    return [f"bank {each.kind} {each.scale} {each.pool}" for each in bank.features], bank


def start_texture(values: Array, start: Array, grid: Grid, by_colour: Array) -> Array | None:
    """Evidence for each pixel, positive where the texture is the start's, by Fisher's linear discriminant.

    It is fitted to the start, and then to the region that it gives. It is None if that region is not particular to the
    start, or is the one that was found `by_colour`.
    """
    fine, largest = grid.with_side(TEXTURE_SIDE), thickness(start, grid.steps) / _LEAST_THICKNESS
    if largest < fine.cell:
        return None
    grid = grid.sized(np.clip(largest, fine.cell, grid.with_side(SEARCH_SIDE).cell))
    drawn = region = grid.sample(start)
    bank = texture(values, fine)[1]
    features = bank.at(grid.regrid(np.arange(np.prod(bank.shape)).reshape(bank.shape), fine).ravel())
    ridge = np.diag([_RIDGE_OF_WIDE if max(each.pool, 2 * each.scale) >= _WIDE else _RIDGE for each in bank.features])
    for _ in range(_ROUNDS):
        inside, outside = (features[:, ~grow(other, _UNSURE).ravel()] for other in (~region, region))
        if min(inside.shape[1], outside.shape[1]) < len(features):
            return None
        scatter, difference = (np.cov(inside) + np.cov(outside)) / 2, inside.mean(1) - outside.mean(1)
        weights = np.linalg.solve(scatter + ridge * (scatter.diagonal().mean() + 1e-9), difference)
        weights /= weights @ difference + 1e-12
        middle = weights @ (outside.mean(1) + difference / 2)
        region = components_touching(box_mean((weights @ features - middle).reshape(drawn.shape), 5) > 0, drawn)
    before = grid.sample(by_colour)
    same = 2 * (region & before).sum() > _SAME * (region.sum() + before.sum())
    if same or region[drawn].mean() - region[~drawn].mean() < _PREFERENCE:
        return None
    return fine.enlarge(bank.combine(weights) - np.float32(middle), 1)
