"""DICOM: one file, a multi-frame file, or the files of a series in any order. No patient data is kept."""

import io
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.io.appearance import resolve_colours
from limner.io.dicom_pixels import decode_frame
from limner.io.image import NO_PLANE_SPACING, Image, Stored
from limner.io.limits import check_index, check_shape
from limner.io.rescale import rescale
from limner.io.sources import File
from limner.steps import Progress, Steps

_SAME_PLACE = 0.01  # Millimetres.


@dataclass(frozen=True, eq=False)
class _Frame:
    dataset: Any
    index: int

    def get(self, group: str, name: str, default: Any = None) -> Any:
        """An attribute: from this frame's functional `group`, the one that all frames share, or the data set."""
        own = self.dataset.get("PerFrameFunctionalGroupsSequence", [])[self.index : self.index + 1]
        shared = self.dataset.get("SharedFunctionalGroupsSequence", [])
        holders = [item for groups in (*own, *shared) for item in groups.get(group, [])]
        values = (holder.get(name) for holder in (*holders, self.dataset))
        return next((value for value in values if value is not None and value != ""), default)

    def directions(self) -> Array:
        """Unit vectors along a row, down a column and through the slice, in LPS."""
        cosines = self.get("PlaneOrientationSequence", "ImageOrientationPatient", (1, 0, 0, 0, 1, 0))
        across, down = np.array(cosines, float).reshape(2, 3)
        return np.array([across, down, np.cross(across, down)])

    def position(self) -> Array | None:
        position = self.get("PlanePositionSequence", "ImagePositionPatient")
        if position is None:
            return None
        offsets = self.dataset.get("GridFrameOffsetVector") if self.index else None  # Dose grids.
        shift = float(offsets[self.index]) - float(offsets[0]) if offsets else 0.0
        return np.array(position, float) + shift * self.directions()[2]

    def order(self) -> tuple[int, int, int]:
        return (
            int(self.dataset.get("TemporalPositionIdentifier") or 0),
            int(self.dataset.get("InstanceNumber") or 0),
            self.index,
        )


def read_dicom(files: list[File], time: int, series: int) -> Steps[Stored]:
    groups: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for done, file in enumerate(files):
        if (dataset := _parse(file.read())) is not None:
            copies = groups.setdefault(_series_key(dataset), {})
            copies[dataset.get("SOPInstanceUID"), str(_Frame(dataset, 0).position()), _pixel_bytes(dataset)] = dataset
        yield Progress("Reading", 0.5 * done / len(files))
    if not groups:
        raise InputError("This DICOM file holds no image: it is a report, a plan or an index, or it is truncated.")
    check_index("series", series, len(groups))
    datasets = list(groups[sorted(groups, key=lambda key: (-len(groups[key]), key))[series]].values())
    first = datasets[0]
    check_shape((first.Rows, first.Columns), 1)
    for dataset in datasets:
        check_shape((_frame_count(dataset), 1), 2**14)  # Up to 65,536 frames, whatever their size.
    points = _time_points([_Frame(dataset, index) for dataset in datasets for index in range(_frame_count(dataset))])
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
    image = _place(replace(image, data=pixels if len(frames) > 1 else pixels[0]), frames)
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
            raise EOFError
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
    directions = tuple(_Frame(dataset, 0).directions().round(2).ravel().tolist())
    return str(dataset.get("SeriesInstanceUID")), dataset.Rows, dataset.Columns, directions


def _time_points(frames: list[_Frame]) -> list[list[_Frame]]:
    """The frames of each time point, in order along the slices' normal. Frames at one place are time points."""
    frames = sorted(frames, key=_Frame.order)
    positions = [position for frame in frames if (position := frame.position()) is not None]
    if len(positions) < len(frames):
        film = "FrameTime" in frames[0].dataset or "FrameTimeVector" in frames[0].dataset
        return [[frame] for frame in frames] if film else [frames]
    heights = np.array(positions) @ frames[0].directions()[2]
    rising = np.argsort(heights)
    places = np.split(rising, np.flatnonzero(np.diff(heights[rising]) > _SAME_PLACE) + 1)
    if len({len(place) for place in places}) > 1:
        raise InputError("Some slices of this DICOM series occur more often than others: files are missing or mixed.")
    return [[frames[at] for at in point] for point in np.sort(places, axis=1).T]


def _place(image: Image, frames: list[_Frame]) -> Image:
    """`image` with its spacing and geometry."""
    first, measures = frames[0], "PixelMeasuresSequence"
    pixel = first.get(measures, "PixelSpacing") or first.get(measures, "ImagerPixelSpacing")
    if pixel is None or not min(map(float, pixel)) > 0:
        return image
    height, width = map(float, pixel)
    across, down, normal = first.directions()
    stated = first.get(measures, "SpacingBetweenSlices") or first.get(measures, "SliceThickness")
    step = normal * abs(float(stated or width))
    positions = np.array([position for frame in frames if (position := frame.position()) is not None])
    if len(positions) == len(frames) > 1:
        gaps = np.diff(positions @ normal)
        if np.ptp(gaps) > 0.1 * gaps.mean() + 2 * _SAME_PLACE:
            notice = (
                f"The slices are unevenly spaced, from {gaps.min():.3g} to {gaps.max():.3g} mm: some may be missing. "
                f"Sizes are in pixels until you give a spacing; a pixel is {height:.4g} × {width:.4g} mm."
            )
            return replace(image, notices=(*image.notices, notice))
        step = (positions[-1] - positions[0]) / len(gaps)
    elif len(frames) > 1 and not stated:
        image = replace(image, notices=(*image.notices, NO_PLANE_SPACING))
    affine = np.eye(4)
    affine[:3] = np.column_stack([across * width, down * height, step, positions[0] if len(positions) else np.zeros(3)])
    affine[:2] *= -1  # From DICOM's LPS to NIfTI's RAS.
    shape = [first.dataset.Columns, first.dataset.Rows, len(frames)]
    geometry = {"affine": affine.tolist(), "shape": shape, "placed": True}
    spacing = (round(float(step @ normal), 6), height, width)
    return replace(image, spacing=spacing[len(frames) == 1 :], unit="mm", geometry=geometry)
