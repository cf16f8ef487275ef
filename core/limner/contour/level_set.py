"""The paper's scheme: gradient flow of a signed-distance level set, φ < 0 inside (§2.4)."""

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells, sample
from limner.contour.energy import Energy
from limner.contour.result import Recorder
from limner.contour.starts import outline_length
from limner.grid.edt import distance_to
from limner.grid.resample import enlarge
from limner.steps import Progress, Steps

_WIDTH = 3.0  # δ(φ) is a raised cosine that ends this many cells from the outline.
_REDISTANCE = 8  # Steps between two restorations of φ to a signed distance.


def evolve(
    values: Array,
    energy: Energy,
    length_cost: float,
    start: Array,
    cell: int,
    time_step: float,
    limit: int,
    record: Recorder,
) -> Steps[tuple[str, Array]]:
    """Step φ and ω in turn, recording each iteration. Returns the reason for stopping, and φ in pixels."""
    cells, mask = Cells.of(values, energy.bins, cell), sample(start, cell)
    phi, checked, omega, stopped = signed_distance(mask), mask, None, "iteration limit"
    mu = length_cost * cell * mask.size
    for step in range(limit + 1):
        mask = phi < 0
        fit = energy.adapt(energy.fit(cells.histogram(np.flatnonzero(mask)), cells.everywhere, omega))
        length, omega = outline_length(mask), fit.omega
        frame = record.add(mask, cell, fit, {"length": length_cost * cell * length})
        yield Progress("Evolving", step / (step + 150), lambda frame=frame: frame)  # type: ignore[misc]
        if not length:
            break
        if step and step % _REDISTANCE == 0:
            if step % (2 * _REDISTANCE) == 0:
                if np.count_nonzero(mask != checked) <= 0.03 * length:
                    stopped = "stationary"
                    break
                checked = mask
            phi = _restored(phi)
        band = np.flatnonzero(abs(phi) < _WIDTH)
        # The speed is in units that keep the explicit step stable, and clipped: rare colours give huge forces.
        speed = (cells.look_up(energy.force(fit), band) + mu * curvature(phi, band)) / max(mu, 1e-3)
        delta = (1 + np.cos(np.pi / _WIDTH * phi.ravel()[band])) / 2
        phi.ravel()[band] += time_step * delta * np.clip(speed, -1, 1)
    distance = abs(enlarge(signed_distance(mask), start.shape, cell, order=1)) * cell + np.float32(1e-3) * (cell > 1)
    return stopped, np.where(enlarge(mask, start.shape, cell), -distance, distance)


def signed_distance(mask: Array) -> Array:
    """The distance to the outline of `mask`, which runs between pixels; negative inside, and at most the diagonal."""
    distance = np.minimum(np.where(mask, distance_to(~mask), distance_to(mask)), np.hypot(*mask.shape)) - 0.5
    return np.ascontiguousarray(np.where(mask, -distance, distance), np.float32)


def curvature(phi: Array, where: Array) -> Array:
    """κ = div(∇φ/|∇φ|) by central differences at the flat positions `where`, limited to what the grid can hold."""
    padded, width = np.pad(phi, 1, "edge").ravel(), phi.shape[1] + 2
    centre = where + 2 * (where // phi.shape[1]) + width + 1
    (nw, n, ne), (w, here, e), (sw, s, se) = (
        [padded.take(centre + down * width + right) for right in (-1, 0, 1)] for down in (-1, 0, 1)
    )
    x, y = (e - w) / 2, (s - n) / 2
    bend = (e + w - 2 * here) * y * y + (s + n - 2 * here) * x * x - (se + nw - ne - sw) * x * y / 2
    squared = x * x + y * y
    # At a peak or a pit the gradient vanishes, and the Laplacian gives the sign.
    return np.clip((bend + 1e-2 * (e + w + s + n - 4 * here)) / (squared * np.sqrt(squared) + 1e-2), -2, 2)


def _restored(phi: Array) -> Array:
    """φ as a signed distance again. Cells beside the outline keep their values, or a slow front would never move."""
    distance = signed_distance(phi < 0)
    return np.where(abs(distance) < 0.75, np.clip(phi, -1, 1), distance)
