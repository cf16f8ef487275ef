"""What is asked of a file (`Selection`), what its decoder gives (`Stored`), and what users get (`Image`)."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from limner.arrays import Array, ShearedSpacing
from limner.objects.classes import Classes

NO_PLANE_SPACING = "No distance between planes is recorded, so the pixel width is assumed."


@dataclass(frozen=True)
class Selection:
    """Which image of a file to read. `read_image` describes the attributes."""

    time: int = 0
    series: int = 0
    level: int | None = None
    region: tuple[int, ...] | None = None
    unjoined: bool = False


@dataclass(frozen=True, eq=False)
class Image:
    """An upright image or volume, with what its file says about it.

    Attributes
    ----------
    data : ndarray
        ``[planes,] rows, cols[, channels]``, in the file's own dtype unless its value scale needs another.
    channel_axis : int or None
        -1, or None for a single channel.
    spacing : tuple of float, or None
        The step along each spatial axis, in `unit`. None if the file has no calibration. If the grid is sheared, as by
        a tilted gantry, these are the perpendicular steps, and the tuple carries the shear to `limner.measure`.
    unit : str or None
        Such as "µm" or "mm". It is the file's own text, so escape it for display.
    inverted : bool
        Whether the file asks for its lowest value to be shown as white. `data` is not affected.
    rgb : bool
        Whether the channels are red, green and blue.
    channel_names : tuple of str
        One distinct name a channel, and none for a single channel. These too may be the file's own text.
    channel_colours : tuple of str
        The colour in which the file shows each channel, as "#rrggbb". Empty unless it gives one for every channel.
    windows : tuple of (float, float)
        The values that the file shows as black and at full brightness, for each channel. Empty likewise.
    modality : str
        DICOM's code, such as "CT" or "MR". Empty if the file does not say.
    geometry : dict or None
        Where the voxels of a medical scan lie in the scanner, as JSON data for `write_labels`.
    missing : ndarray of bool, or None
        The pixels that were NaN or infinite. `data` holds the nearest end of its finite range there.
    time, times : int
        The time point that was read, and how many there are.
    series, series_count : int
        Likewise for separate images in one source: stage positions, DICOM series and echoes, pages of other sizes.
    level : int
        The level of a pyramid that was read. 0 is the full resolution.
    levels : tuple of tuple of int
        The whole shape of each level. Empty unless the format can be read in parts, as TIFF and CZI can.
    region : tuple of int, or None
        The top, left, bottom and right of the part that was read, in pixels at full resolution.
    classes : Classes
        The names and colours of the labels, if the file is a segmentation of 3D Slicer.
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
    inverted: bool = False
    channel_colours: tuple[str, ...] = ()
    windows: tuple[tuple[float, float], ...] = ()
    modality: str = ""
    level: int = 0
    levels: tuple[tuple[int, ...], ...] = ()
    region: tuple[int, ...] | None = None
    classes: Classes = field(default_factory=Classes)

    @property
    def shape(self) -> tuple[int, ...]:
        """The spatial shape, which a mask of this image has."""
        return self.data.shape if self.channel_axis is None else self.data.shape[:-1]

    @property
    def voxel_edges(self) -> tuple[tuple[float, ...], ...] | None:
        """For a sheared grid, the step along each axis as a vector, in `unit`; else None. Its diagonal is `spacing`."""
        return self.spacing.edges if isinstance(self.spacing, ShearedSpacing) else None

    def noting(self, *notices: str, **changes: Any) -> Self:
        """A copy with these `changes` to its attributes, and with more `notices`. Empty ones are left out."""
        return replace(self, notices=(*self.notices, *filter(None, notices)), **changes)


@dataclass(frozen=True, eq=False)
class Stored:
    """Upright samples whose colours are not yet interpreted, since pictures and masks read them differently.

    Attributes
    ----------
    image : Image
        Its `data` always ends in an axis of samples.
    cmyk : bool
        Whether the samples are inks, with 0 for no ink.
    palette : ndarray or None
        The 8-bit RGB or RGBA colour of each value.
    alpha : str or None
        How the last sample holds opacity, if it does. "doubtful" is straight alpha, or else one more channel.
    bits : int or None
        The depth of a sample, where that is less than its dtype's.
    lossy : bool
        Whether compression has changed the values.
    rounding : float
        The largest error that the writer made in storing the values as scaled integers.
    imagej : bool
        Whether ImageJ wrote the file. It measures the values under a palette, never their colours.
    source_order : bool
        Whether the voxels are in the order of the file that this is a mask of, not in the order that Limner shows.
    """

    image: Image
    cmyk: bool = False
    palette: Array | None = None
    alpha: Literal["straight", "premultiplied", "doubtful"] | None = None
    bits: int | None = None
    lossy: bool = False
    rounding: float = 0
    imagej: bool = False
    source_order: bool = False

    @property
    def peak(self) -> int:
        """The value of a sample at full intensity."""
        dtype = self.image.data.dtype
        return 2 ** ((self.bits or 8 * dtype.itemsize) - (dtype.kind == "i")) - 1 if dtype.kind in "iu" else 1
