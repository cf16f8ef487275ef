"""Tiles' lists of candidate points: stored end to end, and worked on in batches of like length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array

_BATCH = 1 << 17  # Pairs of a point and a tile that are handled in one go.
_SPREAD = 1.4  # The ratio of the longest list in a batch to the shortest.
_VALUE, _CODE, _COORDINATES = range(3)  # A point is a record of float32, which NumPy moves as one item.


@dataclass(frozen=True)
class Lists:
    """Tiles of one size: their `position` in tiles (ndim, tiles), their lists' lengths, and the lists end to end."""

    position: Array
    counts: Array
    points: Array

    @classmethod
    def whole(cls, values: Array, codes: Array, coordinates: Sequence[Array]) -> "Lists":
        """One tile that holds every point."""
        fields = np.stack([values, codes, *coordinates], 1, dtype=np.float32)
        points = fields.view(f"V{fields[0].nbytes}")[:, 0]
        return cls(np.zeros((len(coordinates), 1), np.intp), np.array([len(points)]), points)


@dataclass(frozen=True)
class Batch:
    """Like `Lists`, but `points` is (tile, point), and a list runs on into other tiles' points to fill its row.

    The fields come out as (point, tile). A `padding` overwrites those surplus points, so that they do nothing.
    """

    position: Array
    counts: Array
    points: Array

    def __len__(self) -> int:
        return len(self.points)

    @property
    def length(self) -> int:
        return self.points.shape[1]

    def values(self, padding: float) -> Array:
        return self._field(_VALUE, padding)

    def codes(self) -> Array:
        return self._field(_CODE).astype(np.int32)

    def coordinates(self, padding: float | None = None) -> list[Array]:
        """One array an axis; only the first is padded."""
        return [self._field(_COORDINATES + axis, None if axis else padding) for axis in range(len(self.position))]

    def _field(self, index: int, padding: float | None = None) -> Array:
        # The longer axis runs along memory, as NumPy is slow on short rows.
        field = self.points[..., None].view(np.float32).T[index].copy("F" if self.length > 2 * len(self) else "C")
        if padding is not None:
            shortest = self.counts.min()
            surplus = np.arange(shortest, self.length)[:, None] >= self.counts
            np.copyto(field[shortest:], np.float32(padding), where=surplus)
        return field


def batches(groups: list[Lists], children: int) -> Iterator[Batch]:
    """The tiles of `groups`, which is emptied to free its memory. Each tile will be split into `children`."""
    position, counts = np.hstack([g.position for g in groups]), np.concatenate([g.counts for g in groups])
    points = np.concatenate([*(g.points for g in groups), np.zeros(counts.max(), groups[0].points.dtype)])
    groups.clear()
    starts = np.cumsum(counts) - counts
    order = np.argsort(np.minimum(counts, 65535).astype(np.uint16), kind="stable")
    lengths, done = counts[order], 0
    while done < len(order):
        shortest = int(lengths[done])
        alike = int(np.searchsorted(lengths, int(shortest * _SPREAD), "right")) - done
        fitting = _BATCH // (shortest * children) + 1
        tiles = order[done : done + min(max(alike, fitting // 16, 1), fitting)]
        yield Batch(position.take(tiles, 1), counts[tiles], _rows(points, starts[tiles], int(counts[tiles].max())))
        done += len(tiles)


def _rows(points: Array, starts: Array, length: int) -> Array:
    """The `length` points from each of `starts`."""
    if length * points.nbytes >= 1 << 31:  # The nominal size of the view below would overflow 32 bits.
        return points[starts[:, None] + np.arange(length)]
    # Seen as one item, a row is copied at once. These items overlap: one starts at every point.
    rows = np.ndarray(len(points) - length + 1, f"V{length * points.itemsize}", points, 0, points.strides)
    return rows[starts].view(points.dtype).reshape(-1, length)
