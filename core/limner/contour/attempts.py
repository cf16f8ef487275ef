"""Solving a problem, and what to try next when saliency in the whole image gives an outline that is probably wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Grid
from limner.contour.evidence.texture import start_texture
from limner.contour.level_set import evolve
from limner.contour.problem import Problem, begun_at, typical_area, within
from limner.contour.result import Frame, Recorder
from limner.contour.solver.cuts import descend
from limner.contour.solver.length import grow
from limner.contour.starts import box, outline_length
from limner.grid.filters import box_mean
from limner.grid.labels import bounding_box
from limner.steps import Progress, Steps, part

LEAK = 5  # An outline that holds this many times its start may have leaked.
# These were chosen on starts inside organs in CT, and inside large objects with grain, shading or texture.
ROUND_START, ROUND_OUTLINE = 1.3 ** np.arange(1, 13), 1.2 ** np.arange(1, 4)  # The boxes' sides, over what they hold.
LARGEST_BOX = 0.5  # Of the image.
STANDS_OUT = 6  # An object differs from its surroundings by this many times its own deviation. Grain seldom does.
FILLED, RAGGED, STRAYING, OVERLAPPING = 0.8, 1.6, 0.2, 0.55  # See `by_texture`.


@dataclass(frozen=True, eq=False)
class Attempt:
    """A `problem`, the `frames` of its run, and whether its outline `settled`."""

    problem: Problem
    frames: tuple[Frame, ...]
    settled: bool

    @cached_property
    def mask(self) -> Array:
        return self.frames[-1].mask

    @property
    def separation(self) -> float:
        return self.frames[-1].energy["separation"]


def solve(problem: Problem) -> Steps[Attempt]:
    record = Recorder(problem.energy.spaces, problem.margins)
    settled = yield from (descend if problem.options.cuts else evolve)(problem, record)
    return Attempt(problem, tuple(record.frames), settled)


def in_a_box(first: Attempt, channels: Array, start: Array, pixels: Grid) -> Steps[Attempt | None]:
    """An attempt within a box round the faint object that `start` lies in, if the `first` has flooded that."""
    problem = first.problem
    if not (_is_by_saliency(problem) and problem.one_object) or first.mask.mean() < LEAK * problem.start.mean():
        return None

    def attempt(region: Array, factors: Array) -> Steps[Attempt | None]:
        """Of the boxes that find the object, the middle one. Smaller ones cut it, and larger ones take neighbours."""
        found = []
        for drawn in _boxes(region, factors, pixels):
            yield Progress("Preparing", 0)
            local = within(drawn, channels, pixels, problem.options, "faint")
            if local and local.evidence is not None and local.evidence[start[local.part]].mean() > 0:
                found.append(local)
        return (yield from solve(begun_at(problem.start, found[(len(found) - 1) // 2]))) if found else None

    if not (rough := (yield from part(attempt(start, ROUND_START), 0, 0.5))):
        return None
    # The start is seldom in the object's middle, so the box is drawn again.
    boxed = (yield from part(attempt(rough.mask | problem.start, ROUND_OUTLINE), 0.5, 1)) or rough
    return boxed if _stands_out(boxed, first) else None


def by_texture(first: Attempt) -> Problem | None:
    """The `first` problem with texture for its evidence, if saliency gave a doubtful mask and texture gives another.

    A mask is doubtful if its densities overlap much, or it is ragged and strays from the start, unless it fills the
    start and not the image.
    """
    problem, mask = first.problem, first.mask
    if not _is_by_saliency(problem):
        return None
    start, grid = problem.start, problem.grid
    found, drawn = grid.sample(mask), grid.sample(start)
    ragged = outline_length(found & drawn, grid.sides) > RAGGED * outline_length(drawn, grid.sides)
    ragged &= bool((found & ~drawn).sum() > STRAYING * found.sum())
    if found[drawn].mean() > FILLED > found.mean() or not (ragged or first.separation > OVERLAPPING):
        return None
    evidence = start_texture(problem.values, start, grid, mask)
    if evidence is None:
        return None
    area = typical_area(evidence, start, grid)
    return replace(problem, evidence=evidence, area=area, gain=problem.gain * problem.area / area)


def _is_by_saliency(problem: Problem) -> bool:
    return bool(problem.gain) and len(problem.indices) == 1 and not problem.enclosed


def _stands_out(boxed: Attempt, flood: Attempt) -> bool:
    """Whether the `boxed` object differs from the `flood` around it by far more than it varies in itself."""
    grid, window = boxed.problem.grid, boxed.problem.part
    grey, begun = box_mean(grid.mean(flood.problem.values[0][window]), 3), grid.sample(boxed.problem.start)
    found = grid.sample(boxed.mask[window]) | begun
    reach = max(int(np.count_nonzero(found) ** (1 / found.ndim) / 4), 2)
    around = grow(found, reach + 1) & ~grow(found, 1) & grid.sample(flood.mask[window])
    inner = begun | ~grow(~found, 1)
    apart = abs(grey - np.median(grey[inner]))
    return bool(around.any() and np.median(apart[around]) > STANDS_OUT * np.median(apart[inner]))


def _boxes(region: Array, factors: Array, pixels: Grid) -> Iterator[Array]:
    """Boxes round a `region`, whose shortest side grows by `factors`. They stay on its slice, if it has only one."""
    low, high = np.transpose([(side.start, side.stop) for side in bounding_box(region)])
    widens = (high - low > 1) | (region.ndim == 2)
    side = min(((high - low) * pixels.steps)[widens], default=0)
    for factor in factors:
        margins = widens * (factor - 1) / 2 * side / np.array(pixels.steps)
        drawn = box(region.shape, [*(low - margins), *(high + margins)])
        if drawn.mean() > LARGEST_BOX:
            return
        yield drawn
