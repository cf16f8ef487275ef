"""What a file holds: first as its decoder gives it, then as users see it."""

from dataclasses import dataclass
from typing import Any, Literal

from limner.arrays import Array

NO_PLANE_SPACING = "No distance between planes is recorded, so the pixel width is assumed."


@dataclass(frozen=True, eq=False)
class Image:
    """An upright image or volume, with what its file says about it.

    Attributes
    ----------
    data : ndarray
        ``[planes,] rows, cols[, channels]``, in the file's own dtype unless a rescale slope needs another.
    channel_axis : int or None
        -1, or None for a single channel.
    spacing : tuple of float, or None
        The step along each spatial axis, in `unit`. None if the file has no calibration.
    unit : str or None
        Such as "µm" or "mm". It is the file's own text, so escape it for display.
    rgb : bool
        Whether the channels are red, green and blue.
    channel_names : tuple of str
        One distinct name a channel, and none for a single channel. These too may be the file's own text.
    geometry : dict or None
        Where the voxels of a NIfTI or DICOM file lie in the scanner, as JSON data for `write_labels`.
    missing : ndarray of bool, or None
        The pixels that were NaN or infinite. `data` holds the nearest end of its finite range there.
    time, times : int
        The time point that was read, and how many there are.
    series, series_count : int
        Likewise for separate images in one source: stage positions, DICOM series, unlike pages.
    format : str
        The name that `identify` gives.
    notices : tuple of str
        Sentences on whatever was changed, assumed or left out.
    """

    data: Array
    channel_axis: int | None = None
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    rgb: bool = False
    channel_names: tuple[str, ...] = ()
    geometry: dict[str, Any] | None = None
    missing: Array | None = None
    time: int = 0
    times: int = 1
    series: int = 0
    series_count: int = 1
    format: str = ""
    notices: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        """The spatial shape, which a mask of this image has."""
        return self.data.shape if self.channel_axis is None else self.data.shape[:-1]


@dataclass(frozen=True, eq=False)
class Stored:
    """Upright samples whose colours are not yet interpreted, since pictures and masks read them differently.

    Attributes
    ----------
    image : Image
        Its `data` always ends in an axis of samples.
    model : str
        "plain" (grey, RGB or any channels), "inverted" (the lowest value is white) or "cmyk" (0 is no ink).
    palette : ndarray or None
        The 8-bit RGB or RGBA colour of each value.
    alpha : str or None
        How the last sample holds opacity, if it does.
    bits : int or None
        The depth of a sample, where that is less than its dtype's.
    lossy : bool
        Whether compression has changed the values.
    display_only : bool
        Whether the palette or inversion is an ImageJ look-up table over values that have a meaning of their own.
    """

    image: Image
    model: Literal["plain", "inverted", "cmyk"] = "plain"
    palette: Array | None = None
    alpha: Literal["straight", "premultiplied"] | None = None
    bits: int | None = None
    lossy: bool = False
    display_only: bool = False

    @property
    def peak(self) -> int:
        """The value of a sample at full intensity."""
        dtype = self.image.data.dtype
        return 2 ** ((self.bits or 8 * dtype.itemsize) - (dtype.kind == "i")) - 1 if dtype.kind in "iu" else 1
