"""Bring two volumes of one patient into the same axis order."""

from dataclasses import replace

import numpy as np

from limner.io.image import Image


def reorient(image: Image, like: Image) -> Image:
    """One-channel `image`, transposed and flipped to run the way that `like` does, if both know where they lie."""
    if image.geometry is None or like.geometry is None or not (image.geometry["placed"] and like.geometry["placed"]):
        return image
    own, wanted = (np.array(one.geometry["affine"])[:3, 2::-1] for one in (image, like) if one.geometry)
    lengths = np.outer(np.linalg.norm(wanted, axis=0), np.linalg.norm(own, axis=0))
    cosines = wanted.T @ own / np.where(lengths > 0, lengths, 1)
    order = np.abs(cosines).argmax(axis=1)
    if len(set(order.tolist())) < 3:
        return image
    data = image.data.reshape(-1, *image.shape[-2:]).transpose(order)
    data = np.flip(data, tuple(np.flatnonzero(cosines[range(3), order] < 0).tolist()))
    if len(like.shape) == 2 and len(data) == 1:
        data = data[0]
    return replace(image, data=data, spacing=like.spacing, unit=like.unit, geometry=like.geometry)
