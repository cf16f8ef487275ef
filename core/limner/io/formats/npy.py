"""NumPy's own files, which do not say what their axes mean."""

from limner.archive import from_npy
from limner.arrays import InputError, describe_shape
from limner.io.image import Image, Stored
from limner.io.limits import check_shape

_MAX_CHANNELS = 4


def read_npy(data: bytes) -> Stored:
    """A last axis of up to four, or a fourth axis, holds channels. Three channels are RGB."""
    array = from_npy(data)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The array must hold real numbers, not {array.dtype}.")
    if array.ndim not in (2, 3, 4):
        raise InputError(f"The array must have 2, 3 or 4 axes, but its shape is {describe_shape(array.shape)}.")
    if array.ndim == 2 or (array.ndim == 3 and array.shape[-1] > _MAX_CHANNELS):
        array = array[..., None]
    check_shape(array.shape[:-1] if array.size else array.shape, array.shape[-1] * array.itemsize)
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    return Stored(Image(array, rgb=array.shape[-1] == 3))
