"""An over-segmentation as a graph of pieces and seams, held as sums and maxima so that merging revisits no pixel."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from limner.arrays import Array
from limner.distance.blurs import quick_blur
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.morphology import erode, on_frame
from limner.grid.watershed import basins, borders
from limner.steps import Progress, Steps

Columns = dict[str, Array]


@dataclass(frozen=True)
class Tally:
    """Named quantities, with one entry for each piece or seam."""

    sums: Columns
    maxima: Columns

    def grouped(self, group: Array, count: int, chosen: Array | slice = slice(None)) -> "Tally":
        """The tally of `count` groups, given the `group` of each of the `chosen` entries."""
        return Tally(
            {name: np.bincount(group, values[chosen], count) for name, values in self.sums.items()},
            {name: max_by(group, values[chosen], count) for name, values in self.maxima.items()},
        )


@dataclass(frozen=True)
class Pieces:
    """`root` is the piece that each of the first ones now belongs to, and `ends` the two pieces of each seam."""

    regions: Tally
    seams: Tally
    ends: Array
    root: Array
    spacing: Array

    def joined(self, root: Array) -> "Pieces":
        """The same, once each piece has become part of its `root`."""
        count, ends = len(root), root[self.ends]
        apart = np.flatnonzero(ends[0] != ends[1])
        pairs, seam = np.unique(ends.min(0)[apart].astype(np.int64) * count + ends.max(0)[apart], return_inverse=True)
        regions, seams = self.regions.grouped(root, count), self.seams.grouped(seam, len(pairs), apart)
        return Pieces(regions, seams, np.array(np.divmod(pairs, count), np.intp), root[self.root], self.spacing)


def cut_pieces(
    inside: Array, mask: Array, image: Array | None, depth: Array | None, spacing: Array
) -> Steps[tuple[Array, Pieces]]:
    """The labels and the graph of a watershed of `depth` within `inside`, which was cleaned from `mask`."""
    if depth is None:
        depth = np.minimum(distance_to(~inside, spacing=spacing), np.dot(mask.shape, spacing)).astype(np.float32)
        yield Progress("Splitting", 0.25)
        depth = gaussian(depth, (0.7 / spacing).tolist(), 3)
        # Sharpened, the depth has a pass between two notches even where the shape only tapers and has no neck.
        landscape = depth - 0.4 * quick_blur(depth, 3 / spacing)
    else:
        landscape = depth
    yield Progress("Splitting", 0.4)
    labels, count = basins(-landscape, mask=inside, connectivity=mask.ndim)
    yield Progress("Splitting", 0.6)
    rim = inside & ~erode(inside)
    # A blurred mask is ½ on a straight outline, and higher in a notch.
    notches = {"fine notch": quick_blur(inside, 1.5 / spacing), "broad notch": quick_blur(inside, 3 / spacing)}
    light = np.zeros(mask.shape, np.float32) if image is None else image
    yield Progress("Splitting", 0.75)
    regions = _tally_regions(labels, count + 1, rim, notches, mask, light, depth, spacing)
    yield Progress("Splitting", 0.9)
    pairs = np.array(borders(labels, connectivity=mask.ndim))
    on_rim, lights, depths = rim.take(pairs).any(0), light.take(pairs), depth.take(pairs).min(0)
    notches = {name: on_rim * blurred.take(pairs).mean(0) for name, blurred in notches.items()}
    sums = {"size": np.ones(pairs.shape[1]), "rim": on_rim, "set": mask.take(pairs).mean(0), "depth": depths}
    sums |= {"light": lights.min(0), "step": abs(lights[0] - lights[1])}
    seams, root = Tally(sums | notches, {"depth": depths} | notches), np.arange(count + 1)
    return labels, Pieces(regions, seams, labels.take(pairs), root, spacing).joined(root)


def max_by(group: Array, values: Array, count: int) -> Array:
    """The greatest of `values` in each of `count` groups, or 0 if that is greater."""
    result = np.zeros(count, values.dtype)
    np.maximum.at(result, group, values)
    return result


def _tally_regions(
    labels: Array, count: int, rim: Array, notches: Columns, mask: Array, light: Array, depth: Array, spacing: Array
) -> Tally:
    at, outline = np.flatnonzero(labels > 0), np.flatnonzero(rim)
    label, owner = labels.take(at).astype(np.intp), labels.take(outline)
    sums = {"size": np.bincount(label, minlength=count), "rim": np.bincount(owner, minlength=count)}
    sums["frame"] = np.bincount(on_frame(labels), minlength=count)
    for name, values in (("set", mask), ("light", light), ("depth", depth)):
        sums[name] = np.bincount(label, values.take(at), count)
    on_a_straight_rim = 0.66, 0.56  # What the two blurs give half a pixel inside the outline.
    for (name, blurred), straight in zip(notches.items(), on_a_straight_rim, strict=True):
        sums[name] = np.bincount(owner, np.maximum(blurred.take(outline) - straight, 0), count)
    axes = [axis * step for axis, step in zip(np.unravel_index(at, labels.shape), spacing, strict=True)]
    for i, axis in enumerate(axes):
        sums[f"x{i}"] = np.bincount(label, axis, count)
    for i, j in combinations_with_replacement(range(labels.ndim), 2):
        sums[f"x{i}x{j}"] = np.bincount(label, axes[i] * axes[j], count)
    return Tally(sums, {"depth": max_by(label, depth.take(at), count)})
