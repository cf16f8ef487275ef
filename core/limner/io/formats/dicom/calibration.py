"""The size of a DICOM image's voxels, and where they lie in the scanner."""

import numpy as np

from limner.arrays import Array
from limner.io.formats.dicom.frames import SAME_PLACE, Frame
from limner.io.geometry import Geometry, with_shear
from limner.io.image import NO_PLANE_SPACING, Image

_MEASURES = "PixelMeasuresSequence"
_CENTIMETRES, _TISSUE_PLANE = 3, 1  # The codes of an ultrasound region's unit and format.
_EVEN = 0.1  # The share by which the gaps between evenly spaced slices may differ.
_MOST_PLANES = 4  # For each of a series of uneven slices, in the even grid of a NIfTI export.


def slice_spacing(frame: Frame) -> float:
    """The distance between slices that the file states, or 0. Their positions outrank it."""
    return abs(float(frame.get("SpacingBetweenSlices", _MEASURES) or frame.get("SliceThickness", _MEASURES) or 0))


def calibrate(image: Image, first: Frame, positions: list[Array]) -> Image:
    """`image` with its spacing and geometry. `positions` has one entry a plane, or none if they are unknown."""
    (height, width), notice = _pixel_size(first)
    image, planes = image.noting(notice), len(image.data) if image.data.ndim == 4 else 1
    if not min(height, width) > 0:
        return image
    across, down, normal = first.directions
    step = normal * (slice_spacing(first) or width)
    geometry: Geometry = {"shape": [first.dataset.Columns, first.dataset.Rows, planes], "placed": bool(positions)}
    if len(positions) > 1:
        heights = (np.array(positions) - positions[0]) @ normal
        gaps, step = np.diff(heights), (positions[-1] - positions[0]) / (planes - 1)
        if np.ptp(gaps) > _EVEN * gaps.mean() + 2 * SAME_PLACE:
            finest = max(gaps.min(), gaps.mean() / _MOST_PLANES)
            step, geometry["planes"] = step * finest / gaps.mean(), (heights / finest).tolist()
            image = image.noting(
                f"The slices are unevenly spaced, from {gaps.min():.3g} to {gaps.max():.3g} mm: some may be missing. "
                f"Sizes are in pixels until you give a spacing; a pixel is {height:.4g} × {width:.4g} mm."
            )
    elif planes > 1 and not slice_spacing(first):
        image = image.noting(NO_PLANE_SPACING)
    affine = np.eye(4)
    affine[:3] = np.column_stack([across * width, down * height, step, positions[0] if positions else np.zeros(3)])
    affine[:2] *= -1  # From DICOM's LPS to NIfTI's RAS.
    image = image.noting(geometry=geometry | {"affine": affine.tolist()})
    if "planes" in geometry:
        return image
    spacing = (round(float(step @ normal), 6), height, width)
    return with_shear(image.noting(spacing=spacing[planes == 1 :], unit="mm"), affine)


def _pixel_size(frame: Frame) -> tuple[tuple[float, ...], str]:
    """The height and width of a pixel within the patient, in millimetres, or zeros; and a notice."""
    own = tuple(map(float, frame.get("PixelSpacing", _MEASURES, ())))
    detector = tuple(map(float, frame.get("ImagerPixelSpacing", "FramePixelDataPropertiesSequence", ())))
    if own and (own != detector or frame.get("PixelSpacingCalibrationType")):
        return own, ""
    if detector:  # A radiograph is a shadow, which is larger than what casts it.
        far, near = (float(frame.get(f"DistanceSourceTo{name}") or 0) for name in ("Detector", "Patient"))
        factor = float(frame.get("EstimatedRadiographicMagnificationFactor") or (near and far / near))
        if not factor > 0:
            return detector, "Sizes are those on the detector: the file does not say how much the anatomy is magnified."
        notice = f"Sizes allow for the file's estimated magnification of {factor:.3g}."
        return tuple(step / factor for step in detector), notice
    regions = frame.get("SequenceOfUltrasoundRegions", default=())
    sizes = [
        (round(10 * abs(region.PhysicalDeltaY), 9), round(10 * abs(region.PhysicalDeltaX), 9))
        for region in regions
        if region.get("RegionSpatialFormat") == _TISSUE_PLANE
        and region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
        and region.get("RegionLocationMaxX1", 0) <= frame.get("Columns")  # Or else the image has been resized.
    ]
    if len(set(sizes)) == 1:
        has_traces = len(sizes) < len(regions)
        return sizes[0], "Sizes hold for the picture of tissue, not for the traces." if has_traces else ""
    return (0, 0), "No one pixel size fits the ultrasound regions, so sizes are in pixels." if regions else ""
