"""The paper's scheme: gradient flow of a signed-distance level set, φ < 0 inside (§2.4)."""

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Cells, sample
from limner.contour.problem import Problem
from limner.contour.result import Outcome, Recorder
from limner.contour.starts import outline_length
from limner.grid.edt import distance_to
from limner.grid.morphology import boundary
from limner.grid.resample import enlarge
from limner.steps import Steps

_WIDTH = 4.0  # δ(φ) is a raised cosine that ends this many cells from the outline.
_ROUND = 8  # Steps between two restorations of φ to a signed distance.
_STILL = 0.05  # Stationary: in two rounds, the outline has moved by less than this many cells on average.


def evolve(problem: Problem, record: Recorder) -> Steps[Outcome]:
    """Step ω and φ in turn, recording each iteration."""
    energy, cell, shape = problem.energy, problem.cell, problem.start.shape
    cells, mask = Cells.of(problem.values, energy.bins, cell), sample(problem.start, cell).copy()
    histogram, mu = cells.histogram(np.flatnonzero(mask)), problem.length_cost * cell * mask.size
    phi, checked, omega, settled = signed_distance(mask), ~mask, None, False
    for step in range(problem.options.max_iterations + 1):
        fit, length = energy.adapt(energy.fit(histogram, cells, omega)), outline_length(mask)
        omega = fit.omega
        record.add(mask, cell, fit, {"length": problem.length_cost * cell * length})
        yield record.progress("Evolving", step / (step + 150))
        if step and step % (2 * _ROUND) == 0:
            settled, checked = bool(np.count_nonzero(mask != checked) <= _STILL * length), mask.copy()
        if settled or not fit.split or step == problem.options.max_iterations:
            break
        if step % _ROUND == 0:
            # Cells beside the outline keep their values, or a slow front would never move.
            distance = signed_distance(mask) if step else phi
            phi = np.where(abs(distance) < 0.75, np.clip(phi, -1, 1), distance)
            band = np.flatnonzero(abs(phi) < _WIDTH)
        # The speed is in units that keep the explicit step stable, and clipped: rare colours give huge forces.
        speed = (cells.look_up(energy.force(fit), band) + mu * curvature(phi, band)) / max(mu, 0.1)
        before = phi.take(band)
        delta = (1 + np.cos(np.pi / _WIDTH * np.minimum(abs(before), _WIDTH))) / 2
        after = before + problem.options.time_step * delta * np.clip(speed, -1, 1)  # Eq. 15
        phi.put(band, after)
        joined, left = band[(after < 0) & (before >= 0)], band[(after >= 0) & (before < 0)]
        mask.put(joined, True)
        mask.put(left, False)
        histogram = histogram + cells.histogram(joined) - cells.histogram(left)
    return Outcome(settled, phi=signed_distance(enlarge(mask, shape, cell)))


def signed_distance(mask: Array) -> Array:
    """The distance to the outline of `mask`, which runs between pixels; negative inside, and at most the diagonal."""
    distance = np.minimum(distance_to(boundary(mask) | boundary(~mask)) + 0.5, np.hypot(*mask.shape))
    return np.ascontiguousarray(np.where(mask, -distance, distance), np.float32)


def curvature(phi: Array, where: Array) -> Array:
    """κ = div(∇φ/|∇φ|) by central differences at the flat positions `where`, limited to what the grid can hold."""
    height, width = phi.shape
    row, col = np.divmod(where, width)
    rows = np.maximum(row - 1, 0) * width, row * width, np.minimum(row + 1, height - 1) * width
    cols = np.maximum(col - 1, 0), col, np.minimum(col + 1, width - 1)
    (nw, n, ne), (w, here, e), (sw, s, se) = ([phi.take(down + right) for right in cols] for down in rows)
    x, y = (e - w) / 2, (s - n) / 2
    bend = (e + w - 2 * here) * y * y + (s + n - 2 * here) * x * x - (se + nw - ne - sw) * x * y / 2
    squared = x * x + y * y
    # At a peak or a pit the gradient vanishes, and the Laplacian gives the sign.
    return np.clip((bend + 1e-2 * (e + w + s + n - 4 * here)) / (squared * np.sqrt(squared) + 1e-2), -2, 2)
