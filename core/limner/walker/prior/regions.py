"""The image as a few thousand regions that respect its edges: one of multigrid's own levels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.image.lattice import Lattice
from limner.walker.image.weights import squared_differences
from limner.walker.prior.palette import Palette, mean_colours
from limner.walker.solver.aggregation import Merger
from limner.walker.solver.graph import Graph, Neighbours

MAX_REGIONS = 6500  # Or one for every hundred pixels, if that is more.
CONTRAST = 5.0  # β of the extra weight on the difference between two regions' mean colours.
FLOOR = 1e-3  # Of that weight.
FLAT = 0.3  # The length of a step between equal colours, where a typical step has 1.
SAMPLES = 8  # Pixels a region, on average, that stand for its colours.


@dataclass(frozen=True)
class Regions:
    """The region of each pixel, the regions' areas, and their graph with the rest of the hierarchy."""

    of_pixel: Array
    areas: Array
    graph: Graph
    mergers: Sequence[Merger]

    @classmethod
    def of(cls, lattice: Lattice, mergers: Sequence[Merger]) -> "Regions":
        depth = sum(len(merger.nodes) > max(MAX_REGIONS, lattice.graph.size // 100) for merger in mergers)
        graph = mergers[depth - 1].graph if depth else lattice.graph
        of_pixel = np.arange(graph.size, dtype=np.int32)
        for merger in reversed(mergers[:depth]):
            of_pixel = of_pixel[merger.nodes]
        return cls(of_pixel, np.bincount(of_pixel, lattice.picture.inside.ravel(), graph.size), graph, mergers[depth:])


@dataclass(frozen=True)
class Survey:
    """Regions with what the prior needs to know of them."""

    regions: Regions
    palette: Palette
    ndim: int
    paths: Neighbours  # For geodesic distance: an edge's length is the difference in colour across it.
    # A sample of pixels, as the region and the colour code of each and the number of pixels that it stands for.
    sample_regions: Array
    sample_codes: Array
    sample_areas: Array

    def histograms(self, membership: Array) -> Array:
        """(labels, codes) counts, from each region's (labels, regions) membership."""
        weights = (row[self.sample_regions] * self.sample_areas for row in membership)
        return np.array([np.bincount(self.sample_codes, row, len(self.palette.shares)) for row in weights])

    def means(self, values: Array) -> Array:
        """(labels, regions) means of (labels, codes) values."""
        weights, areas = (row[self.sample_codes] * self.sample_areas for row in values), self.regions.areas
        return np.array([np.bincount(self.sample_regions, row, len(areas)) for row in weights]) / np.maximum(areas, 1)


def survey(lattice: Lattice, regions: Regions, palette: Palette) -> Steps[Survey]:
    """Measure the regions' colours. Their means see through noise and texture, so they sharpen the weights."""
    inside, size = lattice.picture.inside.ravel(), regions.graph.size
    colours = mean_colours(lattice.features, regions.of_pixel, inside, size)
    yield Progress("Preparing", 0.3)
    bundles = regions.graph.bundles
    steps = [np.sqrt(squared_differences(colours, tail, head)) * (weight > 0) for tail, head, weight in bundles]
    count = max(sum(np.count_nonzero(bundle.weight) for bundle in bundles), 1)
    rms = max(sum(step @ step for step in steps) / count, 1e-12) ** 0.5
    weights = [b.weight * (np.exp(-CONTRAST / rms * step) + FLOOR) for b, step in zip(bundles, steps, strict=True)]
    mean = max(sum(weight.sum() for weight in weights) / count, 1e-30)
    graph = regions.graph.reweighted(weight / mean for weight in weights)
    paths = graph.reweighted((w > 0) / (step / rms + FLAT) for w, step in zip(weights, steps, strict=True)).table()
    yield Progress("Preparing", 0.7)
    chosen = np.zeros(len(inside), bool)
    chosen[:: len(inside) // (SAMPLES * size) | 1] = True
    missed = np.bincount(regions.of_pixel, chosen & inside, size) == 0
    pixels = np.flatnonzero((chosen | missed[regions.of_pixel]) & inside)
    owners, codes = regions.of_pixel[pixels].astype(np.intp), palette.codes[pixels].astype(np.intp)
    areas = (regions.areas / np.maximum(np.bincount(owners, minlength=size), 1))[owners]
    ndim = len(lattice.picture.shape)
    return Survey(replace(regions, graph=graph), palette, ndim, paths, owners, codes, areas)
