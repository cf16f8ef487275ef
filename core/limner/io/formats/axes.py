"""What the readers share: from a file's axes to one image's planes, rows, columns and channels, with their spacing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from limner.arrays import Array
from limner.io.image import NO_PLANE_SPACING, Image
from limner.io.limits import check_index, check_shape


@dataclass(frozen=True)
class Axes:
    """The `lengths` of a file's axes, and their `roles`: T time, R series, Z planes, Y rows, X columns, C channels."""

    roles: str
    lengths: Sequence[int]

    def count(self, role: str) -> int:
        return math.prod(int(n) for n, own in zip(self.lengths, self.roles, strict=True) if own == role)

    @property
    def shape(self) -> tuple[int, ...]:
        """``[planes,] rows, cols``."""
        return tuple(map(self.count, "ZYX"))[self.count("Z") == 1 :]

    def resized(self, rows: int, cols: int) -> "Axes":
        lengths = [{"Y": rows, "X": cols}.get(role, n) for role, n in zip(self.roles, self.lengths, strict=True)]
        return Axes(self.roles, lengths)

    def index(self, time: int, series: int, dtype: DTypeLike) -> tuple[Any, ...]:
        """The index of one image among the axes, once it is known to be there and within the limits."""
        if np.dtype(dtype).kind not in "biuf":
            raise NotImplementedError("complex or unusual samples")
        check_shape(self.shape, self.count("C") * np.dtype(dtype).itemsize)
        check_index("time", time, self.count("T"))
        check_index("series", series, self.count("R"))
        index: list[Any] = [slice(None)] * len(self.roles)
        left = {"T": time, "R": series}
        for at, role in reversed(list(enumerate(self.roles))):
            if role in left:
                left[role], index[at] = divmod(left[role], int(self.lengths[at]))
        return tuple(index)

    def image(self, indexed: Array) -> Image:
        """The image, with a last axis of samples, of an array that `index` has been applied to."""
        kept = [role for role in self.roles if role not in "TR"]
        data = indexed.transpose(sorted(range(len(kept)), key=lambda at: "ZYXC".index(kept[at])))
        return Image(data.reshape(*self.shape, self.count("C")), times=self.count("T"), series_count=self.count("R"))

    def take(self, whole: Array, time: int, series: int) -> Image:
        """One image out of an array that holds them all."""
        return self.image(whole.reshape(self.lengths)[self.index(time, series, whole.dtype)])

    def gather(self, outer: int, frame: Callable[[int], Array], dtype: DTypeLike, time: int, series: int) -> Image:
        """One image from a file whose first `outer` axes run over frames. Only its own are read, by their number."""
        index, numbers = self.index(time, series, dtype), np.zeros((), np.int64)
        for at, length in zip(index[:outer], self.lengths, strict=False):
            numbers = np.add.outer(numbers * length, np.arange(length) if isinstance(at, slice) else at)
        within = [n for n, at in zip(self.lengths[outer:], index[outer:], strict=True) if isinstance(at, slice)]
        pixels = np.empty((numbers.size, *within), dtype)
        for at, number in enumerate(numbers.ravel().tolist()):
            pixels[at] = frame(number).reshape(self.lengths[outer:])[index[outer:]]
        return self.image(pixels.reshape(*numbers.shape, *within))


def locate(series: int, parts: Sequence[Axes]) -> tuple[int, int, int]:
    """Which of a file's `parts` holds a `series`, its number within that part, and how many series all hold."""
    counts = [part.count("R") for part in parts]
    check_index("series", series, sum(counts))
    number = next(at for at in range(len(counts)) if series < sum(counts[: at + 1]))
    return number, series - sum(counts[:number]), sum(counts)


def not_understood(names: Sequence[str]) -> str:
    """A notice that the axes with these `names` were made series, or "" if there are none."""
    listed = " and ".join(f"“{name}”" for name in names)
    return listed and f"Limner has no meaning for the file's axis {listed}, so each step along it is a series."


def with_spacing(image: Image, depth: float | None, height: float | None, width: float | None, unit: Any) -> Image:
    """`image` with the size of its voxels, unless their height or width is missing."""
    depth, height, width = (step if step and 0 < step < math.inf else 0 for step in (depth, height, width))
    if not (height and width):
        return image
    spacing = tuple(float(f"{step:.12g}") for step in (depth or width, height, width))
    if image.data.ndim == 3:
        return image.noting(spacing=spacing[1:], unit=unit)
    return image.noting("" if depth else NO_PLANE_SPACING, spacing=spacing, unit=unit)
