"""The paper's scheme: gradient flow of a signed-distance level set, φ < 0 inside (§2.4)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells
from limner.contour.problem import Problem
from limner.contour.result import Recorder
from limner.contour.starts import outline_length
from limner.grid.edt import distance_to
from limner.grid.morphology import boundary
from limner.steps import Steps

_WIDTH = 4.0  # δ(φ) is a raised cosine that ends this many cells from the outline.
_ROUND = 8  # Steps between two restorations of φ to a signed distance.
_STILL = 0.05  # Stationary: in two rounds, the outline has moved by less than this many cells on average.


def evolve(problem: Problem, record: Recorder) -> Steps[bool]:
    """Step ω and φ in turn, recording each iteration. Returns whether the outline settled."""
    energy, grid, sides = problem.energy, problem.grid, problem.grid.sides
    cells, mask = Cells.of(problem.indices[0], energy.spaces[0], grid), grid.sample(problem.start).copy()
    length_cost = problem.length_cost * grid.cell ** (mask.ndim - 1)
    histogram, mu = cells.histogram(np.flatnonzero(mask)), length_cost * mask.size * float(np.prod(sides))
    phi, checked, omega, settled = signed_distance(mask, sides), ~mask, None, False
    for step in range(problem.options.max_iterations + 1):
        fit, length = energy.adapt(energy.fit([histogram], [cells], omega)), outline_length(mask, sides)
        omega = fit.omega
        record.add(mask, grid, fit, {"length": length_cost * length})
        yield record.progress("Evolving", step / (step + 150))
        if step and step % (2 * _ROUND) == 0:
            settled, checked = bool(np.count_nonzero(mask != checked) <= _STILL * length), mask.copy()
        if settled or not fit.split or step == problem.options.max_iterations:
            break
        if step % _ROUND == 0:
            # Cells beside the outline keep their values, or a slow front would never move.
            distance = signed_distance(mask, sides) if step else phi
            phi = np.where(abs(distance) < 0.75, np.clip(phi, -1, 1), distance)
            band = np.flatnonzero(abs(phi) < _WIDTH)
        # The speed is in units that keep the explicit step stable, and clipped: rare colours give huge forces.
        speed = (cells.look_up(energy.forces(fit)[0], band) + mu * curvature(phi, band, sides)) / max(mu, 0.1)
        before = phi.take(band)
        delta = (1 + np.cos(np.pi / _WIDTH * np.minimum(abs(before), _WIDTH))) / 2
        after = before + problem.options.time_step * delta * np.clip(speed, -1, 1)  # Eq. 15
        phi.put(band, after)
        joined, left = band[(after < 0) & (before >= 0)], band[(after >= 0) & (before < 0)]
        mask.put(joined, True)
        mask.put(left, False)
        histogram = histogram + cells.histogram(joined) - cells.histogram(left)
    return settled


def signed_distance(mask: Array, sides: Sequence[float]) -> Array:
    """The distance to the outline of `mask`, which runs between pixels; negative inside, and at most the diagonal."""
    diagonal = np.linalg.norm(np.multiply(mask.shape, sides))
    distance = np.minimum(distance_to(boundary(mask) | boundary(~mask), spacing=sides) + 0.5, diagonal)
    return np.ascontiguousarray(np.where(mask, -distance, distance), np.float32)


def curvature(phi: Array, where: Array, sides: Sequence[float]) -> Array:
    """κ = div(∇φ/|∇φ|) by central differences at the flat positions `where`, limited to what the grid can hold."""
    axes = zip(np.unravel_index(where, phi.shape), phi.shape, np.array(phi.strides) // phi.itemsize, strict=True)
    # For each axis, the flat offsets of the neighbours ahead and behind; 0 at the frame.
    moves = [((place < length - 1) * stride, (place > 0) * -stride) for place, length, stride in axes]
    here, pairs = phi.take(where), [(phi.take(where + ahead), phi.take(where + behind)) for ahead, behind in moves]
    first = [(ahead - behind) / (2 * side) for (ahead, behind), side in zip(pairs, sides, strict=True)]
    second = [(ahead + behind - 2 * here) / side**2 for (ahead, behind), side in zip(pairs, sides, strict=True)]
    squared, laplacian = sum(each * each for each in first), sum(second)
    bend = squared * laplacian - sum(each * each * bent for each, bent in zip(first, second, strict=True))
    for i, j in combinations(range(phi.ndim), 2):
        both, i_only, j_only, neither = (phi.take(where + one + other) for one in moves[i] for other in moves[j])
        bend -= (both + neither - i_only - j_only) * first[i] * first[j] / (2 * sides[i] * sides[j])
    # At a peak or a pit the gradient vanishes, and the Laplacian gives the sign.
    return np.clip((bend + 1e-2 * laplacian) / (squared * np.sqrt(squared) + 1e-2), -2, 2)
