"""Which pixels are neighbours (slides 26 and 50)."""

from dataclasses import dataclass
from itertools import product
from math import hypot, prod

import numpy as np

from limner.arrays import Array
from limner.options import require_choice

CONNECTIVITIES = {2: (4, 8), 3: (6, 10, 26)}


@dataclass(frozen=True)
class Direction:
    """All edges of one direction. In the flattened image, they join each pixel to the one `offset` further on."""

    step: tuple[int, ...]
    offset: int
    length: float  # In pixels.
    stretch: float  # Its physical length over that, where the finest axis has 1.

    def exists(self, shape: tuple[int, ...]) -> Array:
        """For each flattened pixel, whether the step from it stays inside the image."""
        inside = np.zeros(shape, bool)
        inside[tuple(slice(max(-s, 0), n - max(s, 0)) for s, n in zip(self.step, shape, strict=True))] = True
        return inside.ravel()


def directions(shape: tuple[int, ...], connectivity: int | None, spacing: tuple[float, ...]) -> list[Direction]:
    """One of each opposite pair of neighbours. 10-connected is eight within a plane and two along the first axis."""
    allowed = CONNECTIVITIES[len(shape)]
    connectivity = allowed[0] if connectivity is None else connectivity
    require_choice(connectivity, allowed, f"connectivity in {len(shape)}-D")
    found = []
    for step in product((-1, 0, 1), repeat=len(shape)):
        moves = sum(map(abs, step))
        wanted = moves == 1 or connectivity == allowed[-1] or (connectivity == 10 and step[0] == 0)
        if wanted and step > (0,) * len(shape) and all(abs(s) < n for s, n in zip(step, shape, strict=True)):
            offset = sum(s * prod(shape[axis + 1 :]) for axis, s in enumerate(step))
            physical = hypot(*(s * h for s, h in zip(step, spacing, strict=True))) / min(spacing)
            found.append(Direction(step, offset, hypot(*step), physical / hypot(*step)))
    return found
