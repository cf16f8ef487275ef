"""The object that a start is drawn round: what lies inside it, and differs from what lies just outside.

The constants were tuned on boxes round organs, nuclei, coins and objects in photographs, and on starts that only touch
an object. `python build.py bench accuracy` scores both kinds.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells, Grid
from limner.contour.densities import Bins, span, without_outliers
from limner.contour.energy import bhattacharyya
from limner.contour.evidence.saliency import blur_widths, frame_of, geodesic_distance, standardised
from limner.contour.solver.length import grow
from limner.grid.components import label_components
from limner.grid.filters import box_mean

_MARGIN = 0.25  # The neighbourhood reaches this share of the start's size beyond each of its sides.
_BAND = 3  # The surroundings are the cells within this many of the start.
_CORE = 0.4  # The share of the start, deepest inside it, that is its core.
_THRESHOLD = 0.45  # On a scale from the surroundings' mean score, 0, to the object's, 1.
_OPEN = 0.4  # What a place loses of its evidence if no edge parts it from the surroundings.
_NARROWING = 3.5  # A window of levels matters only if it is this many times narrower than their whole range.
_HOLE = 0.7  # If this share of the neighbourhood's frame is like what was found, that is a hole in the object.
_ONLY_NOISE = 4.0  # Nine tenths of pure noise lie within 3.3 standard deviations; an object and its ground, in more.
_FEWEST = 30  # Fewer cells than this may be noise.
_DISTINCT = 0.25  # Densities that overlap less are distinct.
_SHARP = 1.25  # An outline is sharp if the gradient on it is this many times that inside.
_SHADING = 0.15  # A window may show up mere shading, which changes by less than this share of it in a cell.
_EXTENT, _EXTENT_IF_DISTINCT = 0.5, 0.3  # The least share of each of the start's sides that an object spans.
# The share of an object's outline across which its colours may go on beyond the start. It is larger where the whole
# image would serve worse: for an object in the middle of a small start, and for one that is faint in the whole image.
_SPILL, _SPILL_IF_SMALL, _SPILL_IF_FAINT = 0.04, 0.2, 0.35
_SMALL, _CENTRED = 0.1, 0.75  # The start's share of the image, and the object's of the core.

Wanted = Literal["any", "small or faint", "faint"]
"""Which objects to look for. One is small if its start is, and faint if it has little of the whole image's contrast."""


@dataclass(frozen=True, eq=False)
class Enclosure:
    """A neighbourhood's components, clipped to the range that matters, with their bins and each pixel's evidence."""

    values: Array
    bins: Bins
    index: Array
    evidence: Array


def neighbourhood(region: Array) -> tuple[slice, ...]:
    """The box round `region`, with a margin."""
    slices = []
    for axis, length in enumerate(region.shape):
        used = np.flatnonzero(region.any(tuple(other for other in range(region.ndim) if other != axis))).tolist()
        margin = max(round(_MARGIN * (used[-1] + 1 - used[0])), _BAND)
        slices.append(slice(max(used[0] - margin, 0), min(used[-1] + 1 + margin, length)))
    return tuple(slices)


class _Zones:
    """The cells of a neighbourhood that are `drawn`, `within` the bounds, in the `core`, and in the `band` outside."""

    def __init__(self, start: Array, bounds: Array, grid: Grid) -> None:
        self.drawn, self.within, widths = grid.sample(start), grid.sample(bounds), blur_widths(start, grid, 3)
        self.band = grow(self.within, _BAND) & ~self.within
        self.depth = box_mean(box_mean(self.drawn & ~frame_of(self.drawn), widths), widths) + 1e-3
        self.core = self.drawn & (self.depth >= np.quantile(self.depth[self.drawn], 1 - _CORE))


def enclosed_object(
    values: Array, start: Array, bounds: Array, grid: Grid, *, share: float, contrast: float, wanted: Wanted
) -> Enclosure | None:
    """Evidence for the object within `bounds`, or None if there seems to be none, or it goes on beyond them.

    `values` are the components in the `neighbourhood`, and are clipped in place. `bounds` is the start, or more slices
    of it. The start covers `share` of the whole image, whose brightness has the range `contrast`. An object that
    is not of the kind `wanted` gives None too.
    """
    zones, (low, high) = _Zones(start, bounds, grid), span(values)
    if zones.within.mean() > 0.9:
        return None
    values = without_outliers(values, low, high)
    grey = grid.mean(values[0])
    window = _window(grey, zones, high[0] - low[0]) if len(values) == 1 else None
    if window:
        low, high = np.maximum(low, window[0]), np.minimum(high, window[1])
        values.clip(*window, out=values)
    small, faint = share < _SMALL, _NARROWING * (high - low).max() < contrast
    if not {"any": True, "small or faint": small or faint, "faint": faint}[wanted]:
        return None
    if faint and np.ptp(np.quantile(grey[grow(zones.within, 1)], (0.05, 0.95))) < _ONLY_NOISE * _noise(grey, zones):
        return None
    bins = Bins.covering(low, high)
    index, colours = bins.index(values), standardised(grid.mean(values))
    cells = Cells.of(index, bins, grid)
    around = bins.density(cells.sums(zones.band))
    by_colour, by_place = _evidence(colours, cells, bins, around, zones)

    score = cells.means(by_colour)
    parts, count = label_components(zones.within & (box_mean(score + by_place * zones.within, 3) > 0))
    if not count or (not (small or faint) and (score[frame_of(score)] > 0).mean() > _HOLE):
        return None
    found = parts == np.bincount(parts[parts > 0], zones.depth[parts > 0]).argmax()
    distinct = bhattacharyya(bins.density(cells.sums(found)), around)[0] < _DISTINCT
    fills = (_extent(found) >= (_EXTENT_IF_DISTINCT if distinct else _EXTENT) * _extent(zones.drawn)).all()
    centred = small and found[zones.core].mean() > _CENTRED
    spill = (~zones.within & (score > 0))[grow(found, 1) & ~found].mean()
    held = spill < (_SPILL_IF_FAINT if faint else _SPILL_IF_SMALL if centred else _SPILL)
    if not (fills and held) or found.sum() < _FEWEST:
        return None
    outline, interior = _gradients(found, colours)
    sharp = np.median(outline) > _SHARP * np.median(interior)
    shading = window and np.median(outline) * grid.mean(values).std() < _SHADING * (window[1] - window[0])
    if shading or not (distinct or sharp):
        return None
    return Enclosure(values, bins, index, by_colour.take(index) + grid.enlarge(by_place, 1))


def _evidence(colours: Array, cells: Cells, bins: Bins, around: Array, zones: _Zones) -> tuple[Array, Array]:
    """What each bin says for the object, and what each cell's place says against it.

    The object's colours are those of central places behind edges, and count as far as the density `around` lacks them.
    """
    distance = geodesic_distance(colours, frame_of(zones.within) | ~zones.within, zones.within)
    closed = distance / (distance + distance[zones.within].mean() + 1e-6)
    weights = zones.within * zones.depth**2 * (closed + 0.05)
    inside = bins.density(cells.sums(weights))
    chance = inside / (inside + around + 1e-9)
    likeness = (chance - (chance * around).sum()) / max((chance * (inside - around)).sum(), 0.1)
    typical = np.average(closed, weights=weights * (cells.means(likeness.clip(0, 1)) + 1e-6))
    by_place = np.where(zones.within, _OPEN * np.minimum(closed / (typical + 1e-9) - 1, 0), -1)
    return (likeness - _THRESHOLD).clip(-0.5, 0.5).astype(np.float32), by_place.astype(np.float32)


def _window(grey: Array, zones: _Zones, whole: float) -> tuple[float, float] | None:
    """The grey levels near the object's, as a radiologist would window them, if the `whole` range is far wider.

    The centre is the median of the levels that are commoner in the start's core than in its surroundings.
    """
    levels = np.quantile(grey[zones.within], np.linspace(0, 1, 17))
    ranks = np.searchsorted(levels[1:-1], grey)
    in_core, in_band = (np.bincount(ranks[zone], minlength=16) / zone.sum() for zone in (zones.core, zones.band))
    excess = np.cumsum(np.maximum(in_core - in_band, 0))
    centre = float(levels[np.searchsorted(excess, excess[-1] / 2) :][:2].mean())
    # The window holds the object's own variation, the noise, and half the step to the nearest other levels around.
    apart = abs(grey - centre)
    width = float(max(5 * np.quantile(apart[zones.core], 0.3), 2 * _noise(grey, zones)))
    if len(others := apart[(zones.within | zones.band) & (apart > width)]):
        width = max(width, float(np.quantile(others, 0.25)) / 2)
    return (centre - width, centre + width) if 0 < 2 * width < whole / _NARROWING else None


def _noise(grey: Array, zones: _Zones) -> float:
    """The standard deviation of noise, smooth or not, from the lowest decile of differences three cells apart."""
    return float(np.quantile(abs(grey - np.roll(grey, 3, -1))[zones.within], 0.1)) / 0.178


def _extent(region: Array) -> Array:
    return np.ptp(np.nonzero(region), axis=1) + 1


def _gradients(region: Array, colours: Array) -> tuple[Array, Array]:
    """The gradient's magnitudes on the outline of `region`, and inside it; or everywhere, if it is all outline."""
    axes = [axis for axis in range(1, colours.ndim) if colours.shape[axis] > 1]
    gradient = np.sqrt(np.square([np.gradient(colours, axis=axis) for axis in axes]).sum((0, 1))) + 0.01
    interior = ~grow(~region, 1)
    return gradient[grow(region, 1) & ~interior], gradient[interior] if interior.any() else gradient
