"""Large images: an answer from a reduced copy, solved again at full resolution where its labels meet."""

from dataclasses import replace
from itertools import product

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.grid.morphology import boundary
from limner.grid.resample import enlarge
from limner.steps import Progress, Steps, drain
from limner.walker.image.intensities import Scale
from limner.walker.image.lattice import Lattice
from limner.walker.image.picture import Picture
from limner.walker.result import Report, most_probable
from limner.walker.solver.dirichlet import solve_dirichlet

TILE = {2: 128, 3: 32}
MARGIN = {2: 8, 3: 3}  # Solved with a tile and thrown away, so that the tiles' edges do not show.
# The pull towards the coarse answer, for a reduction of 1. It keeps thin parts, which lie all in the band.
ANCHOR = 0.05
TOLERANCE, ITERATIONS = 0.02, 60


def refine(report: Report, coarse: Array) -> Steps[Array]:
    """Full-size probabilities from the `coarse` ones, a tile at a time so that memory stays small."""
    picture, seeds, factors, shape = report.picture, report.seeds, report.factors, report.picture.shape
    small = report.lattice.picture.shape
    x = report.full_size(coarse)
    yield Progress("Refining", 0.0)
    changes = boundary(most_probable(coarse).reshape(small) + 1)
    # A seed that lost its block to another label needs room too.
    lost = np.unravel_index(seeds.pixels[x[seeds.labels, seeds.pixels] <= 0.5], shape)
    changes[tuple(at // factor for at, factor in zip(lost, factors, strict=True))] = True
    band = enlarge((gaussian(changes, 1, 1) > 0) & report.reached.reshape(small), shape, factors) & picture.inside
    band.ravel()[seeds.pixels] = False
    seeds.impose(x)
    x = x.reshape(-1, *shape)
    scale = report.lattice.picture.scale or Scale.of(picture.channels, picture.options.weights == "adaptive")
    channels = picture.channels[: len(report.lattice.features)]
    options = replace(picture.options, beta=report.lattice.weighting.beta)
    side, margin = TILE[len(shape)], MARGIN[len(shape)]
    corners = list(product(*(range(0, n, side) for n in shape)))
    for done, corner in enumerate(corners):
        where = np.nonzero(band[tuple(slice(c, c + side) for c in corner)])
        if len(where[0]) == 0:
            continue
        core = [slice(c + at.min(), c + at.max() + 1) for c, at in zip(corner, where, strict=True)]
        window = tuple(slice(max(s.start - margin, 0), s.stop + margin) for s in core)
        tile = Picture(channels[:, *window], picture.inside[window], picture.spacing, options, scale)
        solved = _solve_tile(tile, x[:, *window], band[window], ANCHOR / max(factors) ** 2)
        inner = (slice(s.start - w.start, s.stop - w.start) for s, w in zip(core, window, strict=True))
        x[:, *core] = solved[:, *inner]
        yield Progress("Refining", done / len(corners))
    return x.reshape(len(x), -1)


def _solve_tile(tile: Picture, guess: Array, free: Array, anchor: float) -> Array:
    graph, x = drain(Lattice.of(tile)).graph, guess.reshape(len(guess), -1).astype(float)
    drain(solve_dirichlet(graph, [], x, free.ravel(), anchor * x, TOLERANCE, ITERATIONS))
    return x.reshape(guess.shape)
