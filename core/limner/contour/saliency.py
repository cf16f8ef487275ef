"""Evidence for each pixel by itself, and the saliency that supplies it when there are no examples."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins, Cells, sample
from limner.contour.prior.cues import cell_colours, colour_steps, frame_depth, squash
from limner.contour.starts import thickness
from limner.grid.filters import box_mean
from limner.grid.resample import shrink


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

    def blended(self, scores: Array, share: float) -> "Evidence":
        """This evidence with a `share` of other `scores`, one for each pixel."""
        layout = share * scores if self.layout is None else share * scores + (1 - share) * self.layout
        return Evidence((1 - share) * self.table, layout, self.area)


_THRESHOLD = 0.28  # On a scale from the score far from the start, 0, to that of the most salient places, 1.
_OPEN = 0.05  # What a place counts for if nothing parts it from the frame.


def salient_colours(values: Array, bins: Bins, start: Array, cell: int) -> Evidence:
    """Score each bin by how much its pixels gather at places that are near `start` and cut off from the frame.

    The score depends on colour alone, so it neither holds the outline to the start nor keeps it from the frame.
    """
    cells, width = Cells.of(values, bins, cell), max(int(1.6 * thickness(start) / cell) | 1, 5)
    index = cells.index

    def by_bin(cue: Array) -> Array:
        sums = np.bincount(index.ravel(), np.tile(cue.ravel(), len(index)), bins.size)
        return bins.smooth(sums) / (cells.everywhere * index.size + 0.05)

    near = box_mean(box_mean(shrink(start, cell), width), width)
    enclosed = squash(frame_depth(*colour_steps(cell_colours(values, cell)))) + _OPEN
    salient = np.maximum(enclosed * by_bin(enclosed).take(index).mean(0) * near, 0)
    table = by_bin(box_mean(salient, width) + 2 * salient)
    score, far = table.take(index).mean(0), near < 0.3 * near.max()
    high, low = np.average(score, weights=salient**2), score[far].mean() if far.any() else score.min()
    table = (table - low) / max(high - low, 0.1 * high) - _THRESHOLD
    area = max(float((table.take(index).mean(0) > 0).mean()), min(float(start.mean()), 0.01))
    return Evidence(table.astype(np.float32), None, area)
