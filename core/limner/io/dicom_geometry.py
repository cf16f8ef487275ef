"""Where the frames of a DICOM series lie, in space and in time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.io.image import NO_PLANE_SPACING, Image

_SAME_PLACE = 0.01  # Millimetres.


@dataclass(frozen=True, eq=False)
class Frame:
    """One slice: frame `index` of a pydicom data set."""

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


def time_points(frames: list[Frame]) -> list[list[Frame]]:
    """The frames of each time point, in order along the slices' normal. Frames at one place are time points."""
    frames = sorted(frames, key=Frame.order)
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


def place(image: Image, frames: list[Frame]) -> Image:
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
