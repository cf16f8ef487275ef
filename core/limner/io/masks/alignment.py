"""Bring a mask onto the grid of its image: by position where both files give one, and otherwise voxel for voxel."""

import itertools
from dataclasses import replace

import numpy as np

from limner.arrays import Array, InputError, describe_shape
from limner.io.geometry import Geometry, evenly_spaced, flipped_axes
from limner.io.image import Image
from limner.io.units import NANOMETRES

_SAME_PLACE = 0.25  # Voxels.


def require_same_size(mask: tuple[int, ...], image: tuple[int, ...]) -> None:
    """Refuse a `mask` of another shape than its `image`."""
    if mask != image:
        swapped = " Its rows and columns seem to be swapped." if mask[::-1] == image else ""
        raise InputError(
            f"The image is {describe_shape(image)} but this mask is {describe_shape(mask)}; "
            f"they must be the same size.{swapped}"
        )


def is_placed(image: Image) -> bool:
    """Whether the file says where `image` lies in the scanner."""
    return bool(image.geometry and image.geometry["placed"])


def match_voxels(mask: Image, like: Image, source_order: bool) -> Image:
    """`mask` on the grid of `like`, voxel for voxel: in the order of their two files, or else as both are shown."""
    if source_order:
        return replace(mask, data=np.flip(np.flip(mask.data, flipped_axes(mask.geometry)), flipped_axes(like.geometry)))
    notice = "The mask has no position, so it is laid on the image as shown, which is flipped from the image's file."
    return mask.noting(notice if flipped_axes(like.geometry) else "")


def resample(mask: Image, like: Image) -> Image:
    """Placed `mask` on the grid of `like`. Each voxel takes the label at its centre, or 0 outside the mask."""
    assert mask.geometry and like.geometry
    labels = evenly_spaced(mask.data.reshape(-1, *mask.shape[-2:]), mask.geometry)
    to_mask = np.linalg.solve(_in_millimetres(mask.geometry), _in_millimetres(like.geometry))[2::-1]
    cols, rows, planes = like.geometry["shape"]
    corners = np.array([*itertools.product((0, cols - 1), (0, rows - 1), (0, planes - 1), (1,))]).T
    whole = np.rint(to_mask)
    on_lattice = np.abs((to_mask - whole) @ corners).max() < _SAME_PLACE
    first, last = (whole @ corners).min(1), (whole @ corners).max(1)
    same_count = sorted(labels.shape) == sorted((planes, rows, cols))
    same_grid = same_count and on_lattice and not first.any() and tuple(last + 1) == labels.shape
    if same_count and not same_grid and "planes" not in like.geometry:
        raise InputError(
            "This mask has as many voxels as the image, but lies on another grid: its origin, direction or voxel size "
            "differs. Resample it to the image; or, if its header is wrong, copy the image's header to it."
        )

    result, to_mask = np.zeros((planes, rows, cols), labels.dtype), whole if on_lattice else to_mask
    across, down = np.arange(cols), np.arange(rows)[:, None]
    padded = np.pad(labels, 1)  # Whatever lies outside the mask is clipped onto this border of zeros.
    for plane, height in zip(result, like.geometry.get("planes", range(planes)), strict=True):
        # Leaving out zero terms keeps the indices one-dimensional unless the grids are oblique.
        places = ((a * across if a else 0) + (b * down if b else 0) + (c * height + d) for a, b, c, d in to_mask)
        indices = (
            np.floor(at + 1.5).clip(0, n + 1).astype(np.intp) for at, n in zip(places, labels.shape, strict=True)
        )
        plane[...] = padded[tuple(indices)]
    if labels.any() and not result.any():
        raise InputError("Nothing in this mask lies within the image: it belongs to another scan, or another place.")
    notice = "" if same_grid else "The mask lies on another grid, and was resampled to the image's."
    return mask.noting(
        notice, data=result.reshape(like.shape), spacing=like.spacing, unit=like.unit, geometry=like.geometry
    )


def _in_millimetres(geometry: Geometry) -> Array:
    scale = NANOMETRES[geometry.get("unit", "mm")] / NANOMETRES["mm"]
    return np.diag([scale, scale, scale, 1]) @ geometry["affine"]
