"""Files that each hold one channel of a field: finding them by their names, and reading them as one image."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from limner.arrays import InputError, describe_shape
from limner.io.image import Image
from limner.io.limits import check_shape
from limner.io.reader import read_image
from limner.io.sources import File, FileError, OneSource, explained, natural
from limner.steps import Steps, part, stepwise

P = TypeVar("P", bound=str | os.PathLike[str])
_NUCLEAR = r"dapi|hoechst\d*|draq5|h2b|dna|nuclei|nucleus|nuclear|nuc"
_OTHERS = (
    r"e?[bcgry]fp|fitc|tritc|cy\d|mcherry|tdtomato|dsred|txred|texas ?red|(?:alexa|af|atto) ?\d{3}|phalloidin|actin"
    r"|tubulin|mito|cytoplasm|cyto|membrane|brightfield|bf|dic|phase|trans|red|green|blue|405|488|555|561|594|640|647"
)
_STAIN = rf"(?<![a-z0-9])(?:{_NUCLEAR}|{_OTHERS})(?![a-z0-9])"
_DYE = re.compile(r"dapi|hoechst\d*|draq5", re.IGNORECASE)  # Unlike GFP, these never name a condition.
# How instruments name a channel, the least ambiguous first.
_TAGS = (
    r"(?<![a-z])(?:channel|chan|ch)[ _-]?\d+",  # Leica, Opera, Keyence, InCell
    r"(?<![a-z])w\d(?:(?=[0-9a-f]{8}-[0-9a-f]{4}-)|[a-z][a-z0-9]*|(?!\d))",  # MetaMorph, ImageXpress
    _STAIN,
    r"(?<![a-z])c\d(?!\d)",  # ImageJ's Split Channels, ZEN. With two digits it is more likely a well.
    r"(?<![a-z])d\d$",  # Cellomics, EVOS
)
_UNIQUE_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)  # ImageXpress adds one.
_MOST_CHANNELS = 8  # More values than this number wells or days.
_SEPARATORS = " _-."


def group_channels(paths: Iterable[P]) -> dict[str, dict[str, P]]:
    """Find the files that are channels of one field, by their names alone.

    Names of one folder belong together if they differ only in a tag such as ``_w1``, ``_ch00``, ``Channel 1-``,
    ``C1-``, ``d0``, or a stain such as ``_DAPI``. Check the answer: ``c1`` or ``d0`` can mean something else.

    Parameters
    ----------
    paths : iterable of path
        The files, which are not opened.

    Returns
    -------
    dict
        For each field, under its path without the tag, its files by channel name. A nuclear stain comes first, and
        the others follow in the order of their names. A field may lack some channels. Other files are left out.

    Examples
    --------
    >>> group_channels(["A01_GFP.tif", "A01_DAPI.tif", "plate.tif"])
    {'A01.tif': {'DAPI': 'A01_DAPI.tif', 'GFP': 'A01_GFP.tif'}}
    """
    left, found = list(paths), dict[str, dict[str, P]]()
    stains = {channel for each in _grouped(left, _STAIN, -1).values() for channel in each}
    for tag in (_STAIN, *_TAGS) if any(map(_DYE.fullmatch, stains)) else _TAGS:  # In "w1_DAPI", w1 is then a well.
        options = [_grouped(left, tag, place) for place in (-1, 0)]
        fields = max(options, key=lambda option: sum(len(each) for each in option.values() if len(each) > 1))
        fields = {name: channels for name, channels in fields.items() if name not in found}
        taken = {path for channels in fields.values() for path in channels.values()}
        left, found = [path for path in left if path not in taken], found | fields
    return found


def _grouped(paths: Sequence[P], tag: str, place: int) -> dict[str, dict[str, P]]:
    """The fields that follow from taking the first or the last match of `tag` in each name for its channel."""
    fields: dict[str, dict[str, P]] = {}
    for name, channel, path in _tagged(paths, tag, place):
        fields.setdefault(name, {}).setdefault(channel, path)
    shared = {channel for channels in fields.values() if len(channels) > 1 for channel in channels}
    if max(map(len, fields.values()), default=0) > _MOST_CHANNELS:
        return {}
    order = sorted(shared, key=lambda name: (not re.fullmatch(_NUCLEAR, name, re.IGNORECASE), natural(name)))
    kept = {name: {each: channels[each] for each in order if each in channels} for name, channels in fields.items()}
    return {name: channels for name, channels in kept.items() if channels}


def _tagged(paths: Sequence[P], tag: str, place: int) -> Iterator[tuple[str, str, P]]:
    for path in paths:
        whole = PurePath(path)
        stem = re.sub(r"(\.ome|\.nii)?\.\w+$", "", whole.name)
        suffix = whole.name[len(stem) :]
        if matches := list(re.finditer(tag, stem, re.IGNORECASE)):
            match = matches[place]
            before, after = stem[: match.start()].rstrip(_SEPARATORS), _UNIQUE_ID.sub("", stem[match.end() :])
            name = (before + after).strip(_SEPARATORS) or whole.parent.name or "field"
            yield (whole.parent / (name + suffix)).as_posix(), match[0], path


@stepwise
def read_channels(
    sources: Sequence[OneSource], *, names: Sequence[str] | None = None, time: int = 0, series: int = 0
) -> Steps[Image]:
    """Read files that each hold one channel of the same field as one image.

    Parameters
    ----------
    sources : sequence of path or bytes
        A file for each channel, all of one size. Of a tinted colour picture, each pixel's brightest value is taken.
    names : sequence of str, optional
        The name of each channel. By default they are numbered.
    time, series : int
        As for `read_image`.

    Returns
    -------
    Image
        The channels lie along the last axis, in a dtype that holds them all. The calibration is the first file's.

    Raises
    ------
    InputError
        If a file cannot be read, has several channels itself, or differs from the first in size.

    Examples
    --------
    >>> from limner.io import write_map
    >>> image = read_channels([write_map([[1, 2]]), write_map([[3, 4]])], names=["DAPI", "GFP"])
    >>> image.data.shape, image.channel_names
    ((1, 2, 2), ('DAPI', 'GFP'))
    """
    names = tuple(f"channel {n + 1}" for n in range(len(sources))) if names is None else tuple(names)
    if not sources or len(set(names)) != len(names) or len(names) != len(sources):
        raise InputError("Give at least one file, and a distinct name for each.")
    images: list[Image] = []
    for index, source in enumerate(sources):
        file = File.of(source, index)
        try:
            with explained("image"):
                reading = read_image.steps(source, time=time, series=series)
                images.append(_grey((yield from part(reading, index / len(names), (index + 1) / len(names)))))
                if images[-1].shape != images[0].shape:
                    sizes = " and ".join(describe_shape(image.shape) for image in (images[-1], images[0]))
                    raise InputError(f"This file and the first differ in size ({sizes}), so they are not one field.")
                check_shape(images[0].shape, len(names) * images[-1].data.itemsize)
        except InputError as error:
            raise FileError(file.name, getattr(error, "reason", str(error)), index) from error
    return _merged(images, names)


def _grey(image: Image) -> Image:
    if image.channel_axis is None:
        return image
    if not image.rgb:
        raise InputError("This file has several channels itself, so it is not one channel of a field.")
    said = "A channel was saved in colour, so each pixel's brightest value is used."
    return image.noting(said, data=image.data.max(-1), channel_axis=None, rgb=False, windows=(), channel_colours=())


def _merged(images: Sequence[Image], names: tuple[str, ...]) -> Image:
    masks = [image.missing for image in images if image.missing is not None]
    windows = tuple(window for image in images for window in image.windows)
    colours = tuple(colour for image in images for colour in image.channel_colours)
    return replace(
        images[0],
        data=np.stack([image.data for image in images], -1),
        channel_axis=-1,
        channel_names=names,
        missing=np.any(masks, 0) if masks else None,
        notices=tuple(dict.fromkeys(notice for image in images for notice in image.notices)),
        inverted=False,
        windows=windows if len(windows) == len(names) else (),
        channel_colours=colours if len(colours) == len(names) else (),
    )
