"""The shaded surface of the objects in a volume, from any side."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.measure.surfaces.shading import Solid
from limner_app.state.display import colours
from limner_app.state.display.orientation import Orientation

_FILL = 0.46  # The radius of the ball that holds the surface, as a share of the picture's shorter side.


class Surface:
    """Unturned, it shows a patient from the front, and any other volume as its XY plane does."""

    def __init__(
        self, labels: Array, palette: Sequence[str], spacing: Sequence[float] | None, views: Sequence[Orientation]
    ) -> None:
        self._labels, self._palette, first = labels, colours.rgb(*palette), views[0]
        front = views[2] if first.marks else first
        # Away from the viewer is towards the patient's back, which is down the axial plane.
        flips = (*front.flips[::-1], first.flips[0] and bool(first.marks))
        self._edges = np.zeros((3, 3))
        for direction, (axis, flip) in enumerate(zip((*front.axes[::-1], front.axis or 0), flips, strict=True)):
            self._edges[direction, axis] = (spacing[axis] if spacing else 1) * (-1 if flip else 1)
        self._compass = {"L": 1, "S": -1, "A": -1} if first.marks else dict.fromkeys("XYZ", 1)

    @cached_property
    def _solid(self) -> Solid | None:
        return Solid.of(self._labels, self._edges)

    def render(self, turn: Sequence[float], shape: tuple[int, int]) -> Array:
        """Packed RGBA, turned by two angles in radians: about the upright axis, and then towards the viewer."""
        if self._solid is None:
            return np.zeros(shape, np.uint32)
        labels, brightness = self._solid.draw(_rotation(*turn), shape, _FILL * min(shape))
        own = self._palette[(np.arange(labels.max() + np.intp(1)) - 1) % len(self._palette)]
        shades = colours.pack((own[:, None] * np.linspace(0, 1, 256)[:, None]).astype(np.uint8), 1)
        shades[0] = 0
        return shades.take(labels.astype(np.intp) << 8 | brightness, mode="clip")

    def compass(self, turn: Sequence[float]) -> dict[str, list[float]]:
        """For a name of each axis, how far it points to the right and downwards."""
        axes = zip(self._compass.items(), _rotation(*turn)[:2].T, strict=True)
        return {name: (sign * direction).tolist() for (name, sign), direction in axes}


def _rotation(azimuth: float, elevation: float) -> Array:
    (a, b), (c, d) = ((math.cos(angle), math.sin(angle)) for angle in (azimuth, elevation))
    return np.array([[1, 0, 0], [0, c, -d], [0, d, c]]) @ np.array([[a, 0, -b], [0, 1, 0], [b, 0, a]])
