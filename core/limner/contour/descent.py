"""The default scheme: descent by convex cuts, from coarse cells to single pixels."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells, cell_size, sample
from limner.contour.energy import Energy, Fit
from limner.contour.evidence import Evidence
from limner.contour.length import Length, grow, near_outline
from limner.contour.result import Recorder
from limner.grid.resample import enlarge, shrink
from limner.steps import Progress, Steps

SIDE = 96  # The search runs on about this many cells a side.
REACH = 4  # Cells that the outline may advance in one iteration of the search.
CLIP = 3.0
DAMP = 0.05
TOL = 2e-4
FINE = 3
RATIO = 2


@dataclass(frozen=True, eq=False)
class Problem:
    """The whole energy: `energy` + `length_cost` × weighted length in pixels − `evidence_gain` × evidence inside."""

    values: Array
    energy: Energy
    length_cost: float
    edge_weight: float
    evidence: Evidence | None
    evidence_gain: float


@dataclass(frozen=True, eq=False)
class _Region:
    mask: Array
    histogram: Array
    fit: Fit
    terms: dict[str, float]

    @property
    def total(self) -> float:
        return self.fit.total + sum(self.terms.values())


class _Level:
    """The problem on cells of one size."""

    def __init__(self, problem: Problem, cell: int) -> None:
        self.energy, self.cells = problem.energy, Cells.of(problem.values, problem.energy.bins, cell)
        self.length = Length(shrink(problem.values, (1, cell, cell)), problem.edge_weight)
        self.length_cost = problem.length_cost * cell
        self.count = self.cells.index[0].size
        self.gain = problem.evidence_gain * problem.values[0].size
        self.evidence = None if problem.evidence is None else problem.evidence.on(self.cells, cell).ravel()

    def region(self, mask: Array, omega: Array | None, before: _Region | None = None) -> _Region:
        histogram = self.cells.histogram(np.flatnonzero(mask))
        terms = {"length": self.length_cost * self.length.of(mask)}
        if self.evidence is not None:
            terms["evidence"] = -self.gain * float(self.evidence[mask.ravel()].sum(dtype=float)) / self.count
        return _Region(mask, histogram, self.energy.fit(histogram, self.cells.everywhere, omega), terms)

    def improve(self, now: _Region, free: Array) -> _Region:
        """A region of lower energy that differs from `now` only at `free` cells, or `now` if none is found.

        The cut sees the density terms only to first order, so a cut that raises the true energy is tried again with a
        price on every change.
        """
        scale = 1 / min(now.fit.share, 1 - now.fit.share)
        cost = self.cells.look_up(np.clip(self.energy.force(now.fit), -CLIP * scale, CLIP * scale), free)
        if self.evidence is not None:
            cost -= self.gain * self.evidence.take(free)
        stay = 1 - 2 * now.mask.ravel().take(free).astype(np.float32)
        for price in (0, DAMP, 4 * DAMP, 16 * DAMP):
            mask = self.length.cut(
                now.mask, free, (cost + price * scale * stay) / (self.length_cost * self.count + 1e-9)
            )
            if np.array_equal(mask, now.mask):
                break
            trial = self.region(mask, now.fit.omega)
            if trial.total < now.total:
                return trial
        return now


def descend(problem: Problem, start: Array, coarsest: int, limit: int, record: Recorder) -> Steps[str]:
    """Lower the energy from `start`, recording each iteration, and return the reason for stopping."""
    sizes = [coarsest]
    while sizes[-1] > 1:
        sizes.append(max(sizes[-1] // RATIO, 1))
    mask, omega, stopped = start, None, "stationary"
    for stage, cell in enumerate(sizes):
        level = _Level(problem, cell)
        if stage:
            mask = sample(enlarge(mask, start.shape, sizes[stage - 1]), cell)
        else:
            mask = sample(start, cell)
        now = level.region(mask, omega)
        frame = record.add(now.mask, cell, now.fit, now.terms)
        for done in range(FINE if stage else limit):
            fraction = (stage + done / (done + 8)) / len(sizes)
            yield Progress("Refining" if stage else "Evolving", fraction, lambda frame=frame: frame)  # type: ignore[misc]
            if now.mask.all() or not now.mask.any():
                break
            free = near_outline(now.mask, 2) if stage else grow(now.mask, REACH)
            before, now = now, level.improve(now, np.flatnonzero(free))
            now = _Region(now.mask, now.histogram, problem.energy.adapt(now.fit), now.terms)
            frame = record.add(now.mask, cell, now.fit, now.terms)
            if before.total - now.total < TOL:
                break
        else:
            stopped = stopped if stage else "iteration limit"
        mask, omega = now.mask, now.fit.omega
    return stopped
