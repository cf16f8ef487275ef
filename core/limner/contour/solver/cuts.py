"""The Enhanced solver: descent by convex cuts, from coarse cells to single pixels."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells, Grid
from limner.contour.energy import Fit
from limner.contour.problem import Problem
from limner.contour.result import Recorder
from limner.contour.solver.length import Length, grow, near_outline
from limner.grid.components import components_touching, label_components
from limner.steps import Steps

_TOLERANCE = 1e-3  # An iteration that lowers the energy by less ends the work on one size of cell.
_CLIP = 2.0  # Rare colours give huge forces, which hold only for the first few pixels that move.
_MINOR, _STRONG, _SPECK = 0.3, 0.9, 0.03  # See `_Level.main_parts`.


@dataclass(frozen=True, eq=False)
class _Region:
    mask: Array
    histograms: list[Array]
    fit: Fit
    terms: dict[str, float]

    @property
    def total(self) -> float:
        return self.fit.total + sum(self.terms.values())


class _Level:
    """The problem on cells of one size. On the first, the outline may travel; on the others it is only refined."""

    def __init__(self, problem: Problem, grid: Grid) -> None:
        self.problem, self.grid, self.first = problem, grid, grid == problem.grid
        self.cells = [Cells.of(*space, grid) for space in zip(problem.indices, problem.energy.spaces, strict=True)]
        self.length = Length(grid.mean(problem.values), grid.sides, problem.options.edge_weight)
        self.length_cost = problem.length_cost * grid.cell ** (len(grid.shape) - 1)
        self.evidence = None if problem.evidence is None else grid.mean(problem.evidence).clip(-0.5, 0.5)
        self.proposal: _Region | None = None
        # From a start far smaller than the object, small steps would only shrink it onto its commonest colour.
        self.tiny_start = self.first and problem.area > 8 * problem.start.mean()

    def begin(self, mask: Array, omega: Array | None) -> _Region:
        """The region `mask`, with its energy."""
        inside = np.flatnonzero(mask)
        return self._region(mask, [cells.histogram(inside) for cells in self.cells], self._evidence(inside), omega)

    def iterate(self, now: _Region) -> tuple[_Region, bool]:
        """Move the outline, then the weights. Also says whether the outline has settled."""
        tolerance = _TOLERANCE * max(1, abs(now.total))
        reach = max(2, round(now.mask.size ** (1 / now.mask.ndim) / 18)) if self.first else 2
        moved = self._jump(now) if self.tiny_start else now
        self.tiny_start = False
        moved = self._improve(now, near_outline(now.mask, reach)) if moved is now else moved
        if self.first and now.total - moved.total < tolerance and moved.fit.split:
            moved = self._improve(moved, grow(moved.mask, 2 * reach))  # Holes may open.
            moved = self._jump(moved)
        return replace(moved, fit=self.problem.energy.adapt(moved.fit)), now.total - moved.total < tolerance

    def main_parts(self, mask: Array) -> Array:
        """`mask` without its minor parts, where one object is expected.

        A part stays if it has a fair share of the evidence of the main one, or is no speck and nearly as sure.
        """
        if self.evidence is None or not self.problem.one_object:
            return mask
        labels, count = label_components(mask, connectivity=mask.ndim)
        if count < 2:
            return mask
        parts, strictness = labels[mask] - 1, min(self.problem.options.smoothness, 1)
        totals = np.bincount(parts, np.maximum(self.evidence[mask], 1e-6))
        shares, means = totals / totals.max(), totals / np.bincount(parts)
        least = np.where(means >= _STRONG * means[totals.argmax()], _SPECK, _MINOR)
        return np.append(False, shares >= strictness * least)[labels]

    def parts_at_start(self, mask: Array) -> Array:
        """`mask` without the parts that a passing flood has left far from the start, unless it has no others."""
        near = _touching(mask, self.grid.sample(self.problem.start))
        return near if near.any() else mask

    def _jump(self, now: _Region) -> _Region:
        """The region that the evidence alone would give around the start, if its energy is lower; or else `now`."""
        if self.evidence is None:
            return now
        if self.proposal is None:
            gain = self.problem.gain + self.problem.energy.gain
            cost = self.evidence.ravel() * (-gain / (self.length_cost * now.mask.size + 1e-9))
            mask = self.length.cut(self.evidence > 0, np.arange(cost.size), cost)
            self.proposal = self.begin(_touching(mask, self.grid.sample(self.problem.start)), now.fit.omega)
        return self.proposal if self.proposal.fit.split and self.proposal.total < now.total else now

    def _improve(self, now: _Region, band: Array) -> _Region:
        """The cut within `band`, if it lowers the true energy, of which it sees only the first order; or else `now`."""
        free, scale = np.flatnonzero(band), 1 / min(now.fit.share, 1 - now.fit.share)
        *forces, of_colours = self.problem.energy.forces(now.fit)
        forces.append(np.clip(of_colours, -_CLIP * scale, _CLIP * scale))
        cost = reduce(np.add, (cells.look_up(force, free) for cells, force in zip(self.cells, forces, strict=True)))
        if self.evidence is not None and self.problem.gain:
            cost -= self.problem.gain * self.evidence.take(free)
        mask = self.length.cut(now.mask, free, cost / (self.length_cost * band.size + 1e-9))
        if self.first:
            mask = _touching(mask, now.mask)
        changed = free[mask.take(free) != now.mask.take(free)]
        if not len(changed):
            return now
        joined, left = changed[mask.take(changed)], changed[now.mask.take(changed)]
        spaces = zip(now.histograms, self.cells, strict=True)
        histograms = [before + cells.histogram(joined) - cells.histogram(left) for before, cells in spaces]
        evidence = now.terms.get("evidence", 0) + self._evidence(joined) - self._evidence(left)
        trial = self._region(mask, histograms, evidence, now.fit.omega)
        return trial if trial.total < now.total else now

    def _evidence(self, where: Array) -> float:
        if self.evidence is None or not self.problem.gain:
            return 0
        return -self.problem.gain * float(self.evidence.take(where).sum(dtype=float)) / self.evidence.size

    def _region(self, mask: Array, histograms: list[Array], evidence: float, omega: Array | None) -> _Region:
        terms = {"length": self.length_cost * self.length.of(mask)}
        if self.problem.gain:
            terms["evidence"] = evidence
        return _Region(mask, histograms, self.problem.energy.fit(histograms, self.cells, omega), terms)


def descend(problem: Problem, record: Recorder) -> Steps[bool]:
    """Lower the energy from the problem's start, recording each iteration. Returns whether the outline settled."""
    first = problem.grid
    grids = [first.sized(first.cell >> halvings) for halvings in range(first.cell.bit_length())]
    mask, omega, all_settled = first.sample(problem.start), None, True
    for stage, grid in enumerate(grids):
        name = "Refining" if stage else "Evolving"
        if stage:
            yield record.progress(name, stage / len(grids))
            mask = grid.regrid(mask, grids[stage - 1])
        level = _Level(problem, grid)
        now, settled = level.begin(mask, omega), False
        for done in range(problem.options.max_iterations + 1):
            record.add(now.mask, grid, now.fit, now.terms)
            yield record.progress(name, (stage + done / (done + 4)) / len(grids))
            if settled or not now.fit.split or done == problem.options.max_iterations:
                break
            now, settled = level.iterate(now)
        mask = (
            level.parts_at_start(now.mask) if level.first and problem.gain and not problem.energy.family else now.mask
        )
        mask, omega, all_settled = level.main_parts(mask), now.fit.omega, all_settled and settled
    if not np.array_equal(mask, now.mask):
        now = level.begin(mask, omega)
        record.add(mask, grid, now.fit, now.terms)
        yield record.progress(name, 1)
    return all_settled


def _touching(mask: Array, before: Array) -> Array:
    """The parts of `mask` that overlap `before`: an outline moves, splits and merges, but none is born afar."""
    return components_touching(mask, before, connectivity=mask.ndim)
