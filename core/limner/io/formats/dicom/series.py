"""One DICOM file, a multi-frame file, or the files of a series in any order. No patient data is kept."""

import io
import warnings
from typing import Any

import numpy as np

from limner.arrays import InputError
from limner.io.formats.dicom.calibration import calibrate, slice_spacing
from limner.io.formats.dicom.frames import Frame, by_kind, by_place, time_points
from limner.io.formats.dicom.pixels import decode_frame, own_window, rescale_frames
from limner.io.image import Image, Selection, Stored
from limner.io.limits import check_index, check_shape
from limner.io.sources import File, explained
from limner.steps import Progress, Steps, part

_MOST_FRAMES = 2**16
_MOST_BLANKS = 64
_SAME_DIRECTION = 0.01  # The most that the direction cosines of one series' slices differ.


class _Stream(io.BytesIO):
    """Bytes that end at a stretch of zeros, in which pydicom would find an empty element every 8 bytes."""

    _blanks = 0

    def read(self, size: int | None = -1) -> bytes:
        block = super().read(size)
        if size == 8:
            self._blanks = 0 if block.strip(b"\0") else self._blanks + 1
        return block if self._blanks < _MOST_BLANKS else b""


def read_dicom(files: list[File], selection: Selection) -> Steps[Stored]:
    time, series = selection.time, selection.series
    stacks = yield from part(_sort_into_stacks(files), 0, 0.5)
    # Second and later echoes come after the first of every series.
    kinds = [(rank, kind) for stack in stacks for rank, kind in enumerate(by_kind(stack).items())]
    check_index("series", series, len(kinds))
    kind, frames = sorted(kinds, key=lambda ranked: ranked[0])[series][1]
    if kind and time >= len(time_points(frames)[0]):  # Saved projects may choose an echo as a time point.
        kind, frames = "", next(stack for stack in stacks if frames[0] in stack)
    first = frames[0]
    tiled = _tiling(first)
    if tiled and not selection.unjoined:
        raise InputError(tiled)
    if first.get("SegmentationType") in ("BINARY", "FRACTIONAL"):
        image = yield from part(_read_segments(frames), 0.5, 1)
    else:
        image = yield from part(_read_slices(frames, time), 0.5, 1)
    notice = kind and f"The series holds several kinds of image at each place. This one has {kind}."
    return Stored(
        image.noting(notice, tiled, series_count=len(kinds)), lossy=first.get("LossyImageCompression") == "01"
    )


def _tiling(frame: Frame) -> str:
    """A sentence on why `frame` is no plain slice, if it holds many, or is a part of one."""
    if "MOSAIC" in frame.get("ImageType", default=()):
        return "This DICOM image is a mosaic, with its slices side by side. Convert it to NIfTI to get its volume."
    if any(frame.get(f"TotalPixelMatrix{name}", default=0) > frame.get(name) for name in ("Rows", "Columns")):
        return "This DICOM image is a tiled slide, which Limner cannot join. Export it as OME-TIFF to get it whole."
    return ""


def series_uid(data: bytes) -> str | None:
    """The Series Instance UID in the bytes of a DICOM file, or None if it has none that can be read."""
    import pydicom

    try:
        with warnings.catch_warnings(action="ignore"):
            header = pydicom.dcmread(_Stream(data), force=True, specific_tags=["SeriesInstanceUID"])
            return str(header.SeriesInstanceUID) or None
    except Exception:  # Reading the file as an image will name the damage.
        return None


def _sort_into_stacks(files: list[File]) -> Steps[list[list[Frame]]]:
    """The frames of each series, in order and without copies; the series of most files comes first.

    Frames stack if they share a series, a size and a direction. A scout view differs from its series in direction.
    """
    stacks: dict[tuple[Any, ...], dict[Any, list[Frame]]] = {}
    for done, file in enumerate(files):
        yield Progress("Reading", done / len(files))
        with explained("DICOM", file):
            if (dataset := _parse(file.read())) is None:
                continue
            if (count := int(dataset.get("NumberOfFrames") or 1)) > _MOST_FRAMES:
                raise InputError(f"The image is too large: it has {count:,} frames, and the limit is {_MOST_FRAMES:,}.")
            frames = [Frame(file, dataset, index) for index in range(count)]
            key = str(dataset.get("SeriesInstanceUID")), dataset.Rows, dataset.Columns, *frames[0].directions.ravel()
            alike = (k for k in stacks if k[:3] == key[:3] and np.allclose(k[3:], key[3:], 0, _SAME_DIRECTION))
            identity = dataset.get("SOPInstanceUID"), str(frames[0].position), _pixel_bytes(dataset)
            stacks.setdefault(next(alike, key), {})[identity] = frames
    if not stacks:
        raise InputError("This DICOM file holds no image: it is a report, a plan or an index, or it is truncated.")
    ranked = (stacks[key].values() for key in sorted(stacks, key=lambda key: (-len(stacks[key]), key)))
    return [sorted((frame for frames in stack for frame in frames), key=Frame.order) for stack in ranked]


def _read_slices(frames: list[Frame], time: int) -> Steps[Image]:
    points, notice = time_points(frames)
    check_index("time", time, len(points))
    frames, first = points[time], points[time][0]
    check_shape((len(frames), first.get("Rows"), first.get("Columns")), first.get("SamplesPerPixel", default=1) * 4)
    planes = []
    for done, frame in enumerate(frames):
        planes.append(decode_frame(frame))
        yield Progress("Reading", done / len(frames))
    values = rescale_frames(np.stack(planes), frames)
    inverted = first.get("PhotometricInterpretation") == "MONOCHROME1" or first.get("PresentationLUTShape") == "INVERSE"
    image = Image(values if len(frames) > 1 else values[0], rgb=values.shape[-1] == 3, inverted=inverted)
    image = image.noting(windows=own_window(frames[len(frames) // 2]), modality=str(first.get("Modality", default="")))
    if first.get("RealWorldValueMappingSequence") or first.get("RealWorldValueSlope", "RealWorldValueMappingSequence"):
        image = image.noting("The file's mapping to real-world values was not applied.")
    positions = [frame.position for frame in frames if frame.position is not None]
    return calibrate(image.noting(notice, times=len(points)), first, positions if len(positions) == len(frames) else [])


def _read_segments(frames: list[Frame]) -> Steps[Image]:
    """A segmentation (SEG) as labels. It has a frame for each segment and slice, and may leave out the empty ones."""
    first, places = frames[0], by_place(frames)
    if not places:
        raise InputError("This DICOM segmentation (SEG) does not say where its frames lie. Export it as NIfTI first.")
    corners = np.array([place[0].position for place in places])
    heights = (corners - corners[0]) @ first.directions[2]
    steps = (slice_spacing(first), np.diff(heights).min(initial=heights[-1]) or 1)
    step = next((step for step in steps if step and np.allclose(heights / step, np.rint(heights / step), 0, 0.1)), None)
    if step is None:
        raise InputError("The frames of this DICOM segmentation (SEG) are unevenly spaced. Export it as NIfTI first.")
    shape = (round(heights[-1] / step) + 1, first.get("Rows"), first.get("Columns"))
    check_shape(shape, 2)
    labels, overlap = np.zeros((*shape, 1), np.uint16), False
    for done, (place, height) in enumerate(zip(places, heights, strict=True)):
        plane = labels[round(height / step)]
        for frame in place:
            inside = decode_frame(frame) > first.get("MaximumFractionalValue", default=1) / 2
            segment = frame.get("ReferencedSegmentNumber", "SegmentIdentificationSequence", 1)
            overlap |= plane[inside].any()
            plane[inside] = np.maximum(plane[inside], segment)
        yield Progress("Reading", done / len(places))
    notice = "Segments overlap; such voxels took the highest of their numbers." if overlap else ""
    image = Image(labels if len(labels) > 1 else labels[0]).noting(notice)
    return calibrate(image, first, list(np.linspace(corners[0], corners[-1], len(labels))))


def _parse(data: bytes) -> Any:
    """The data set, or None if it is not an image."""
    import pydicom

    with warnings.catch_warnings(action="ignore"):  # Of departures from the standard, which most scanners make.
        dataset = pydicom.dcmread(_Stream(data), force=True)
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
