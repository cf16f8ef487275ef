"""DICOM: one file, a multi-frame file, or the files of a series in any order. No patient data is kept."""

import io
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import InputError
from limner.io.appearance import resolve_colours
from limner.io.dicom_geometry import Frame, place, time_points
from limner.io.dicom_pixels import decode_frame
from limner.io.image import Image, Stored
from limner.io.limits import check_index, check_shape
from limner.io.rescale import rescale
from limner.io.sources import File
from limner.steps import Progress, Steps


def read_dicom(files: list[File], time: int, series: int) -> Steps[Stored]:
    groups: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for done, file in enumerate(files):
        if (dataset := _parse(file.read())) is not None:
            copies = groups.setdefault(_series_key(dataset), {})
            copies[dataset.get("SOPInstanceUID"), str(Frame(dataset, 0).position()), _pixel_bytes(dataset)] = dataset
        yield Progress("Reading", 0.5 * done / len(files))
    if not groups:
        raise InputError("This DICOM file holds no image: it is a report, a plan or an index, or it is truncated.")
    check_index("series", series, len(groups))
    datasets = list(groups[sorted(groups, key=lambda key: (-len(groups[key]), key))[series]].values())
    first = datasets[0]
    check_shape((first.Rows, first.Columns), 1)
    for dataset in datasets:
        check_shape((_frame_count(dataset), 1), 2**14)  # Up to 65,536 frames, whatever their size.
    points = time_points([Frame(dataset, index) for dataset in datasets for index in range(_frame_count(dataset))])
    check_index("time", time, len(points))
    frames = points[time]
    check_shape((len(frames), first.Rows, first.Columns), first.get("SamplesPerPixel", 1) * 4)

    planes = []
    for done, frame in enumerate(frames):
        planes.append(decode_frame(frame.dataset, frame.index))
        yield Progress("Reading", 0.5 + 0.5 * done / len(frames))
    slopes, intercepts = (
        np.reshape([float(f.get("PixelValueTransformationSequence", name, usual)) for f in frames], (-1, 1, 1, 1))
        for name, usual in (("RescaleSlope", 1), ("RescaleIntercept", 0))
    )
    image = Image(np.stack(planes), rgb=planes[0].shape[-1] == 3, times=len(points), series_count=len(groups))
    if first.PhotometricInterpretation == "MONOCHROME1":
        image = resolve_colours(Stored(image, "inverted", bits=first.get("BitsStored"))).image
    pixels = rescale(image.data, slopes, intercepts)
    image = place(replace(image, data=pixels if len(frames) > 1 else pixels[0]), frames)
    return Stored(image, lossy=first.get("LossyImageCompression") == "01")


def _parse(data: bytes) -> Any:
    """The data set, or None if it is not an image."""
    import pydicom

    with warnings.catch_warnings(action="ignore"):  # Of departures from the standard, which most scanners make.
        dataset = pydicom.dcmread(io.BytesIO(data), force=True)
    if _pixel_bytes(dataset) is None:
        if "Rows" in dataset or "Image Storage" in getattr(
            dataset.file_meta.get("MediaStorageSOPClassUID"), "name", ""
        ):
            raise InputError("This DICOM image has no pixels: it is truncated, or only a header. Copy it again.")
        return None
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit = dataset.original_encoding[0]
        syntax = pydicom.uid.ImplicitVRLittleEndian if implicit else pydicom.uid.ExplicitVRLittleEndian
        dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def _pixel_bytes(dataset: Any) -> bytes | None:
    return dataset.get("PixelData") or dataset.get("FloatPixelData") or dataset.get("DoubleFloatPixelData")


def _frame_count(dataset: Any) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def _series_key(dataset: Any) -> tuple[Any, ...]:
    """Equal for slices that stack. A scout view shares its series' identifier, but not its direction."""
    directions = tuple(Frame(dataset, 0).directions().round(2).ravel().tolist())
    return str(dataset.get("SeriesInstanceUID")), dataset.Rows, dataset.Columns, directions
