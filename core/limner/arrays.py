"""Checks and conversions that every public function applies to its input."""

from collections.abc import Collection, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


class InputError(ValueError):
    """Input that Limner cannot use. The message is a plain sentence that names the cause, fit to show to a user."""


class ShearedSpacing(tuple[float, ...]):
    """The spacing of a grid whose axes are not at right angles, such as CT with a tilted gantry.

    Its items are the perpendicular steps, whose product is a voxel's volume. It also keeps each step as a vector, in
    `edges`, so that whatever measures shapes can allow for the shear.
    """

    edges: tuple[tuple[float, ...], ...]


def describe_shape(shape: Sequence[int]) -> str:
    """A shape as people write it: ``512 × 640``."""
    return " × ".join(map(str, shape)) or "a single number"


def as_array(array: ArrayLike, name: str = "image") -> Array:
    """`array` in its own dtype and this machine's byte order, once it is known to hold real numbers."""
    if isinstance(array, str | PathLike):
        raise InputError(f"The {name} must be numbers, not text. To use a file, pass limner.read_image(path).data.")
    if hasattr(array, "channel_axis"):
        raise InputError(f"The {name} must be an array. Of an Image, pass its .data, with its .channel_axis.")
    try:
        array = np.asarray(array)
    except ValueError:
        raise InputError(f"The {name} must be an array, with rows of equal length.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {name} must hold real numbers, not {array.dtype}.")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def as_real(array: ArrayLike, name: str = "image", ndims: Collection[int] | None = (2, 3)) -> Array:
    """`array` in its own dtype, once it is known to be real, finite, not empty and of an allowed dimension."""
    array = as_array(array, name)
    if ndims is not None and array.ndim not in ndims:
        allowed = " or ".join(f"{n}-D" for n in ndims)
        raise InputError(f"The {name} must be {allowed}, but its shape is {describe_shape(array.shape)}.")
    if array.size == 0:
        raise InputError(f"The {name} is empty: its shape is {describe_shape(array.shape)}.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        count = np.count_nonzero(~np.isfinite(array))
        raise InputError(f"The {name} holds {count} NaN or infinite values; replace them with numbers first.")
    return array


def as_channels(
    image: ArrayLike, channel_axis: int | None, ndims: Collection[int] = (2, 3), dtype: DTypeLike | None = None
) -> Array:
    """`image` with a channel axis first, even if it is grey. It may share memory with `image`: never write to it.

    `ndims` are the allowed numbers of spatial axes. With a `dtype` the result is contiguous too.
    """
    image = as_real(image, ndims=None)
    if channel_axis is not None and not (
        isinstance(channel_axis, int | np.integer) and -image.ndim <= channel_axis < image.ndim
    ):
        raise InputError(f"channel_axis={channel_axis!r} is not an axis of a {describe_shape(image.shape)} image.")
    channels = image[None] if channel_axis is None else np.moveaxis(image, channel_axis, 0)
    if channels.ndim - 1 not in ndims:
        allowed = " or ".join(f"{n}-D" for n in ndims)
        hint = " For a colour image, pass channel_axis=-1." if channel_axis is None and image.ndim == 3 else ""
        raise InputError(f"The image must be {allowed}, but its shape is {describe_shape(image.shape)}.{hint}")
    return channels if dtype is None else np.ascontiguousarray(channels, dtype)


def without_alpha(channels: Array) -> Array:
    """`channels` without a second or fourth one that is opaque alpha, so that RGBA gives the same result as RGB."""
    alpha = channels[-1]
    opaque = len(channels) in (2, 4) and float(alpha.flat[0]) in (1, 255, 65535) and alpha.min() == alpha.max()
    return channels[:-1] if opaque else channels


def as_image(image: ArrayLike, channel_axis: int | None) -> Array:
    """`as_channels` without alpha. What looks like a colour image is refused, and not taken for a thin volume."""
    channels = without_alpha(as_channels(image, channel_axis))
    *plane, last = channels.shape[1:]
    if channel_axis is None and len(plane) == 2 and last in (3, 4) and last < min(plane):
        raise InputError("The image looks like colour, not a volume; pass channel_axis=-1.")
    return channels


def as_mask(mask: ArrayLike, name: str = "mask", ndims: Collection[int] = (2, 3)) -> NDArray[np.bool_]:
    """`mask` as booleans, true where it is not zero. It may share memory with `mask`: never write to it."""
    return as_real(mask, name, ndims).astype(bool, copy=False)


def as_spacing(spacing: ArrayLike | None, ndim: int, name: str = "spacing") -> tuple[float, ...]:
    """One positive step for each of `ndim` axes, from None (all ones), one number or a sequence."""
    steps = np.atleast_1d(as_real(1 if spacing is None else spacing, name, None)).astype(float)
    if steps.shape not in ((1,), (ndim,)) or steps.min() <= 0:
        raise InputError(f"The {name} must be one positive number, or one for each of {ndim} axes; got {spacing!r}.")
    return tuple(np.broadcast_to(steps, ndim).tolist())


def as_edges(spacing: ArrayLike | None, ndim: int) -> Array:
    """The step along each axis as a vector: the rows of a lower triangular matrix, whose diagonal is the spacing."""
    if isinstance(spacing, ShearedSpacing):
        spacing = spacing.edges
    if spacing is None or (given := as_real(spacing, "spacing", None)).ndim < 2:
        return np.diag(as_spacing(spacing, ndim))
    if given.ndim > 2 or len(given) != ndim or np.linalg.matrix_rank(given := given.astype(float)) < ndim:
        raise InputError(f"A spacing of vectors must have {ndim} of them, in independent directions; got {spacing!r}.")
    triangle = np.linalg.qr(given[::-1].T).R  # The same shape of pixel, turned to lie along the axes.
    return (triangle.T * np.sign(np.diag(triangle)))[::-1, ::-1]


def perpendicular_steps(affine: Array) -> Array:
    """The distances between the columns, rows and planes of a scan. Their product is a voxel's volume."""
    return np.abs(np.diag(np.linalg.qr(affine[:3, :3], mode="r")))


def as_origin(origin: ArrayLike, ndim: int) -> Array:
    """The position of the first pixel's outer corner, with one coordinate for each of `ndim` axes."""
    corner = as_real(origin, "origin", (1,)).astype(float)
    if len(corner) != ndim:
        raise InputError(f"The origin must have one coordinate for each of {ndim} axes; got {origin!r}.")
    return corner


def require_shape(array: Array, shape: Sequence[int], name: str, other: str = "image") -> None:
    """Refuse an `array` whose shape is not `shape`, the shape of `other`."""
    if array.shape != tuple(shape):
        hint = " For a colour image, pass channel_axis=-1." if array.shape == tuple(shape[:-1]) else ""
        raise InputError(
            f"The {other} is {describe_shape(shape)} and the {name} {describe_shape(array.shape)}; "
            f"they must be the same size.{hint}"
        )


def require_float32_span(span: float) -> None:
    """Refuse an image whose range of values, `span`, is too small or too large for results in float32."""
    if span and not 1e-30 <= span <= 1e33:
        raise InputError(f"The image's values span {span:g}; multiply it so that they span between 1e-30 and 1e33.")
