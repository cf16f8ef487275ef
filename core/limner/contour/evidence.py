"""The evidence: a score for each pixel by itself, which the energy sums over the inside."""

from dataclasses import dataclass

from limner.arrays import Array
from limner.contour.cells import Cells, sample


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
