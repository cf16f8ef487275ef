"""The kinds of thing that a layer can show, and how each becomes pixels, a legend and a read-out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from limner.arrays import Array
from limner.io.display.channels import WHITE
from limner.io.display.composite import blend, shade
from limner.io.display.contrast import Limits
from limner_app.state.display import colours

_BOLD_FROM = 256
_BLACK, _CASING = colours.rgb("#000000"), 0.55
_SCREEN = 1000  # About how many pixels of a screen an image gets across.


@dataclass(frozen=True)
class Look:
    """What the user has set: the opacity of results, and how each of the image's channels shows.

    Attributes
    ----------
    limits : for each channel, the intensities that show as black and as its full colour
    colours : for each channel, a "#rrggbb", or None if it is hidden
    inverted : whether the lowest values show as white, as the image's file may ask
    """

    opacity: float = 1
    limits: tuple[Limits, ...] = ((0, 1),)
    colours: tuple[str | None, ...] = (WHITE,)
    inverted: bool = False


@dataclass(frozen=True)
class Legend:
    """A colour bar through `ramp` between `limits`, or `keys`: a colour for each name."""

    title: str = ""
    ramp: tuple[str, ...] = ()
    limits: Limits = (0, 1)
    keys: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Picture:
    """An array on the image's grid, 2-D or 3-D. `name` begins its read-out; without one it has none."""

    array: Array
    name: str = ""

    def paint(self, canvas: Array, look: Look) -> None:
        """Draw a 2-D picture over `canvas`, which holds packed RGBA."""
        raise NotImplementedError

    def legend(self) -> Legend | None:
        return None

    def read(self, pixel: tuple[int, ...]) -> str:
        return f"{self.name} {number(self.array[pixel])}" if self.name else ""

    def cut(self, index: tuple[int | slice, ...]) -> Self:
        """The same picture of a part of the array."""
        return replace(self, array=self.array[index])


@dataclass(frozen=True, eq=False)
class Photo(Picture):
    """Intensities under the user's contrast: the image's channels on the last axis, or in grey just one `channel`."""

    channel: int | None = None

    def paint(self, canvas: Array, look: Look) -> None:
        if self.channel is None:
            channels = np.moveaxis(np.atleast_3d(self.array), -1, 0)[: len(look.limits)]
            blended = blend(list(channels), look.limits, look.colours, inverted=look.inverted)
        else:
            blended = blend([self.array], [look.limits[self.channel]], [WHITE], inverted=look.inverted)
        np.bitwise_or(blended, colours.pack(_BLACK, look.opacity), out=canvas)


@dataclass(frozen=True, eq=False)
class Projection(Photo):
    """A volume, every slice of which shows the highest values along the line of sight."""

    _along: dict[int, Array] = field(default_factory=dict)

    def cut(self, index: tuple[int | slice, ...]) -> Self:
        if isinstance(index[-1], slice):
            return super().cut(index)
        if (axis := len(index) - 1) not in self._along:
            self._along[axis] = self.array.max(axis)
        return replace(self, array=self._along[axis], _along={})


@dataclass(frozen=True, eq=False)
class Map(Picture):
    """Numbers through a colour map, by default over their whole range, with about `isolines` contour lines."""

    colours: str = "viridis"
    limits: Limits | None = None
    unit: str = ""
    isolines: int = 0

    def __post_init__(self) -> None:
        if self.limits is None:
            finite = self.array[np.isfinite(self.array)]
            low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 1)
            reach = max(-low, high)
            object.__setattr__(self, "limits", (-reach, reach) if self.colours == "diverging" else (low, high))

    @property
    def quantity(self) -> tuple[str, ...]:
        return self.name, self.unit, self.colours

    def paint(self, canvas: Array, look: Look) -> None:
        assert self.limits is not None
        shades = colours.pack(colours.ramp(self.colours), look.opacity)
        canvas[:] = shade(self.array, self.limits, shades)
        if self.isolines and (span := self.limits[1] - self.limits[0]) > 0:
            bands = np.floor(np.clip(self.array, *self.limits) / _round_step(span / self.isolines))
            lines = _changes(bands, both_sides=False)
            paler = (colours.unpack(canvas[lines])[:, :3] >> 1) + np.uint8(128)
            canvas[lines] = colours.pack(paler, look.opacity)

    def legend(self) -> Legend:
        assert self.limits is not None
        return Legend(f"{self.name}, {self.unit}" if self.unit else self.name, colours.MAPS[self.colours], self.limits)

    def read(self, pixel: tuple[int, ...]) -> str:
        return f"{super().read(pixel)} {self.unit}".strip()


@dataclass(frozen=True, eq=False)
class Regions(Picture):
    """Integer labels or a mask, with 0 clear.

    Attributes
    ----------
    palette : the colours of labels 1, 2, ..., which repeat
    fill, outline : the opacity of each, as a multiple of the user's
    keys : what labels 1, 2, ... mean, for the legend and the read-out
    background : one more label that is left clear
    bold : whether the outline of a mask is three pixels wide, not one, where pixels are small enough for that
    cased : whether the outline has a dark edge on both sides, with which it shows on any stain
    """

    palette: tuple[str, ...] = colours.LABELS
    fill: float = 1
    outline: float = 3
    keys: tuple[str, ...] = ()
    background: int = 0
    bold: bool = False
    cased: bool = False

    def paint(self, canvas: Array, look: Look) -> None:
        labels = self.array.astype(np.intp)
        shades = colours.rgb(*self.palette)[(np.arange(labels.max() + 1) - 1) % len(self.palette)]
        shown = (labels > 0) & (labels != self.background)
        if self.fill:
            fills = colours.pack(shades, self.fill * look.opacity)
            np.copyto(canvas, fills.take(labels, mode="clip"), where=shown)
        if self.outline:
            strength = self.outline * look.opacity
            shown &= _changes(labels, both_sides=True)
            if self.bold and max(canvas.shape) >= _BOLD_FROM:
                shown = _changes(shown, both_sides=True)
            if self.cased:
                if max(canvas.shape) > _SCREEN:  # Or it would break up when the image is fitted to the screen.
                    shown |= _changes(shown, both_sides=True) & (labels > 0) & (labels != self.background)
                canvas[_changes(shown, both_sides=True)] = colours.pack(_BLACK, _CASING * min(strength, 1))
            canvas[shown] = colours.pack(shades, strength).take(labels[shown])

    def legend(self) -> Legend | None:
        return Legend(keys=dict(zip(self.keys, self.palette, strict=False))) if self.keys else None

    def read(self, pixel: tuple[int, ...]) -> str:
        label = int(self.array[pixel])
        if not (label and self.name):
            return ""
        if self.keys:
            return self.keys[label - 1]
        return self.name if self.array.dtype == bool else f"{self.name} {label}"


@dataclass(frozen=True, eq=False)
class Stencil(Picture):
    """Clears what the pictures before it drew, wherever this mask is false."""

    def paint(self, canvas: Array, look: Look) -> None:
        canvas *= self.array


def number(value: object) -> str:
    """A value, or the channels of one, to a length that people read."""
    array = np.asarray(value)
    if array.ndim:
        return ", ".join(map(number, array))
    if array.dtype.kind != "f":
        return str(array.item() if array.dtype != bool else int(array))
    if not np.isfinite(array):
        return "–" if np.isnan(array) else "∞"
    return f"{array:.0f}" if abs(array) >= 999.5 else f"{array:.3g}"


def figure(value: float) -> str:
    """As `number`, but with its trailing zeros, so that a column of scores lines up."""
    keeps_zeros = isinstance(value, float | np.floating) and 0.1 <= abs(value) < 99.95
    return number(value) if not keeps_zeros else f"{value:.3f}" if abs(value) <= 1 else f"{value:#.3g}"


def _changes(array: Array, both_sides: bool) -> Array:
    """Where a pixel differs from the next one, down or across."""
    changes = np.zeros(array.shape, bool)
    for marks, values in ((changes, array), (changes.T, array.T)):
        differs = values[1:] != values[:-1]
        marks[1:] |= differs
        if both_sides:
            marks[:-1] |= differs
    return changes


def _round_step(step: float) -> float:
    power = 10 ** np.floor(np.log10(step))
    return float(next(power * m for m in (1, 2, 5, 10) if power * m >= step))
