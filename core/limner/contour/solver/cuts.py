"""The Enhanced solver: descent by convex cuts, from coarse cells to single pixels."""

from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Cells, regrid, sample
from limner.contour.energy import Fit
from limner.contour.problem import Problem
from limner.contour.result import Outcome, Recorder
from limner.contour.solver.length import Length, grow, near_outline
from limner.grid.components import components_touching
from limner.grid.resample import shrink
from limner.steps import Steps

_TOLERANCE = 1e-3  # An iteration that lowers the energy by less ends the work on one size of cell.
_CLIP = 2.0  # Rare colours give huge forces, which hold only for the first few pixels that move.
_DAMPINGS = (0, 0.05, 0.2, 0.8)  # Costs of changing a cell, tried in turn like a shrinking trust region.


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
    """The problem on cells of one size. On the first, the outline may travel; on the others it is only refined."""

    def __init__(self, problem: Problem, cells: Cells) -> None:
        self.problem, self.cells, self.first = problem, cells, cells.size == problem.cell
        values = problem.values if cells.size == 1 else shrink(problem.values, (1, cells.size, cells.size))
        self.length = Length(values, problem.options.edge_weight)
        self.length_cost = problem.length_cost * cells.size
        self.evidence = None if problem.evidence is None else problem.evidence.on(cells)
        self.proposal: _Region | None = None
        # From a start far smaller than the object, small steps would only shrink it onto its commonest colour.
        self.tiny_start = (
            self.first and problem.evidence is not None and problem.evidence.area > 8 * problem.start.mean()
        )

    def begin(self, mask: Array, omega: Array | None) -> _Region:
        """The region `mask`, with its energy."""
        inside = np.flatnonzero(mask)
        return self._region(mask, self.cells.histogram(inside), self._evidence(inside), omega)

    def iterate(self, now: _Region) -> tuple[_Region, bool]:
        """Move the outline, then the weights. Also says whether the outline has settled."""
        tolerance = _TOLERANCE * max(1, abs(now.total))
        reach = max(2, round(now.mask.size**0.5 / 18)) if self.first else 2
        moved = self._jump(now) if self.tiny_start else now
        self.tiny_start = False
        moved = self._improve(now, near_outline(now.mask, reach)) if moved is now else moved
        if self.first and now.total - moved.total < tolerance and moved.fit.split:
            moved = self._improve(moved, grow(moved.mask, 2 * reach))  # Holes may open.
            moved = self._jump(moved)
        return replace(moved, fit=self.problem.energy.adapt(moved.fit)), now.total - moved.total < tolerance

    def _jump(self, now: _Region) -> _Region:
        """The region that the evidence alone would give around the start, if its energy is lower; or else `now`."""
        if self.evidence is None:
            return now
        if self.proposal is None:
            cost = self.evidence.ravel() * (-self.problem.gain / (self.length_cost * self.evidence.size + 1e-9))
            mask = self.length.cut(self.evidence > 0, np.arange(cost.size), cost)
            self.proposal = self.begin(_touching(mask, sample(self.problem.start, self.cells.size)), now.fit.omega)
        return self.proposal if self.proposal.fit.split and self.proposal.total < now.total else now

    def _improve(self, now: _Region, band: Array) -> _Region:
        """A region of lower energy that differs from `now` only in `band`, or `now` if none is found.

        The cut sees the density terms only to first order, so one that raises the true energy is tried again with a
        cost on every change. An empty or full region, from which there is no way back, is the last resort.
        """
        free, scale, fallback = np.flatnonzero(band), 1 / min(now.fit.share, 1 - now.fit.share), now
        cost = self.cells.look_up(np.clip(self.problem.energy.force(now.fit), -_CLIP * scale, _CLIP * scale), free)
        if self.evidence is not None:
            cost -= self.problem.gain * self.evidence.take(free)
        stay, unit = np.where(now.mask.take(free), np.float32(-scale), np.float32(scale)), self.length_cost * band.size
        for damping in _DAMPINGS if self.first else _DAMPINGS[::2]:
            mask = self.length.cut(now.mask, free, (cost + damping * stay) / (unit + 1e-9))
            if self.first:
                mask = _touching(mask, now.mask)
            changed = free[mask.take(free) != now.mask.take(free)]
            if not len(changed):
                break
            joined, left = changed[mask.take(changed)], changed[now.mask.take(changed)]
            histogram = now.histogram + self.cells.histogram(joined) - self.cells.histogram(left)
            evidence = now.terms.get("evidence", 0) + self._evidence(joined) - self._evidence(left)
            trial = self._region(mask, histogram, evidence, now.fit.omega)
            if trial.total < now.total:
                if trial.fit.split:
                    return trial
                fallback = trial
        return fallback

    def _evidence(self, where: Array) -> float:
        if self.evidence is None:
            return 0
        return -self.problem.gain * float(self.evidence.take(where).sum(dtype=float)) / self.evidence.size

    def _region(self, mask: Array, histogram: Array, evidence: float, omega: Array | None) -> _Region:
        terms = {"length": self.length_cost * self.length.of(mask)}
        if self.evidence is not None:
            terms["evidence"] = evidence
        return _Region(mask, histogram, self.problem.energy.fit(histogram, self.cells, omega), terms)


def descend(problem: Problem, record: Recorder) -> Steps[Outcome]:
    """Lower the energy from the problem's start, recording each iteration."""
    sizes = [problem.cell >> halvings for halvings in range(problem.cell.bit_length())]
    mask, omega, all_settled = sample(problem.start, problem.cell), None, True
    for stage, cell in enumerate(sizes):
        name = "Refining" if stage else "Evolving"
        cells = Cells.of(problem.values, problem.energy.bins, cell)
        if stage:
            yield record.progress(name, stage / len(sizes))
            mask = regrid(mask, sizes[stage - 1], cell, problem.start.shape)
        level = _Level(problem, cells)
        now, settled = level.begin(mask, omega), False
        for done in range(problem.options.max_iterations + 1):
            record.add(now.mask, cell, now.fit, now.terms)
            yield record.progress(name, (stage + done / (done + 4)) / len(sizes))
            if settled or not now.fit.split or done == problem.options.max_iterations:
                break
            now, settled = level.iterate(now)
        mask, omega, all_settled = now.mask, now.fit.omega, all_settled and settled
    return Outcome(all_settled, evidence=level.evidence)


def _touching(mask: Array, before: Array) -> Array:
    """The parts of `mask` that overlap `before`: an outline moves, splits and merges, but none is born afar."""
    return components_touching(mask, before, connectivity=2)
