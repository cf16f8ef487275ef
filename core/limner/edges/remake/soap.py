"""SOAP (Vyas et al., 2024): Adam along the principal axes of a matrix's slopes, which settles in far fewer steps."""

import numpy as np

from limner.arrays import Array

_MOMENTUM, _MEMORY = 0.9, 0.99
_REFRESH = 50  # Steps between new axes.


class Soap:
    """Calling it with each new slope of one matrix or vector gives a direction to move against, of size about 1."""

    def __init__(self, weights: Array) -> None:
        shape = np.atleast_2d(weights).shape
        self._mean, self._square = np.zeros((2, *shape), np.float32)
        self._spreads = [np.zeros((length, length), np.float32) for length in shape]
        self._axes = [np.eye(length, dtype=np.float32) for length in shape]
        self._count = 0

    def __call__(self, slope: Array) -> Array:
        matrix = np.atleast_2d(slope)
        for spread, side in zip(self._spreads, (matrix, matrix.T), strict=True):
            spread += (1 - _MEMORY) * (side @ side.T - spread)
        if self._count % _REFRESH == 0 and slope.ndim == 2:
            self._turn_axes()
        self._count += 1
        left, right = self._axes
        self._mean += (1 - _MOMENTUM) * (matrix - self._mean)
        self._square += (1 - _MEMORY) * ((left.T @ matrix @ right) ** 2 - self._square)
        size = np.sqrt(self._square / (1 - _MEMORY**self._count)) + 1e-8
        return (left @ (left.T @ self._mean @ right / size) @ right.T).reshape(slope.shape)

    def _turn_axes(self) -> None:
        (left, right), self._axes = self._axes, [np.linalg.eigh(spread)[1] for spread in self._spreads]
        self._square = (self._axes[0].T @ left) ** 2 @ self._square @ (right.T @ self._axes[1]) ** 2
