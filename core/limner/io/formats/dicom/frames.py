"""The frames of a DICOM series, and their order in space and time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.io.sources import File

SAME_PLACE = 0.01  # Millimetres.

# Why frames may share a place, other than time: what to call it, the attribute, and its functional group.
_KINDS = (
    ("echo", "EchoNumbers", ""),
    ("echo time", "EchoTime", ""),
    ("echo time", "EffectiveEchoTime", "MREchoSequence"),
    ("b-value", "DiffusionBValue", "MRDiffusionSequence"),
    ("image type", "ImageType", ""),
    ("component", "ComplexImageComponent", "MRImageFrameTypeSequence"),
    ("energy window", "EnergyWindowVector", ""),
    ("detector", "DetectorVector", ""),
)
_FILM = ("FrameTime", "FrameTimeVector", "TimeSliceVector", "TimeSlotVector", "AngularViewVector")
_CLOCKS = ("TemporalPositionIdentifier", "TriggerTime", "AcquisitionTime", "FrameReferenceTime", "TimeSlotVector")


@dataclass(frozen=True, eq=False)
class Frame:
    """One slice: frame `index` of the pydicom `dataset` that was read from `file`."""

    file: File
    dataset: Any
    index: int

    def get(self, name: str, group: str = "", default: Any = None) -> Any:
        """An attribute: from this frame's functional `group`, the one that all frames share, or the data set."""
        own = self.dataset.get("PerFrameFunctionalGroupsSequence", [])[self.index : self.index + 1]
        shared = self.dataset.get("SharedFunctionalGroupsSequence", [])
        holders = [item for groups in (*own, *shared) for item in groups.get(group, [])]
        # Nuclear medicine keeps positions with its detectors, and gives each frame an entry in a "vector".
        values = (
            one.get(name) for one in (*holders, self.dataset, *self.dataset.get("DetectorInformationSequence", []))
        )
        value = next((value for value in values if value is not None and value != ""), None)
        return default if value is None else np.ravel(value)[self.index] if name.endswith("Vector") else value

    @cached_property
    def directions(self) -> Array:
        """Unit vectors along a row, down a column and through the slice, in LPS."""
        cosines = np.array(self.get("ImageOrientationPatient", "PlaneOrientationSequence", [0] * 6), float).reshape(
            2, 3
        )
        vectors = np.array([*cosines, np.cross(*cosines)])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True) if vectors[2].any() else np.eye(3)

    @cached_property
    def position(self) -> Array | None:
        """The centre of the first pixel, in LPS, if the file gives it."""
        position, shift = self.get("ImagePositionPatient", "PlanePositionSequence"), 0.0
        if "GridFrameOffsetVector" in self.dataset and self.index:  # A dose grid.
            shift = float(self.get("GridFrameOffsetVector")) - float(self.dataset.GridFrameOffsetVector[0])
        elif "DetectorInformationSequence" in self.dataset:  # SPECT. A negative step runs against the normal.
            if (step := self.get("SpacingBetweenSlices")) is None:
                return None
            shift = float(step) * (self.get("SliceVector", default=self.index + 1) - 1)
        return None if position is None else np.array(position, float) + shift * self.directions[2]

    def order(self) -> tuple[int, ...]:
        time = self.get("TemporalPositionIdentifier") or self.get("TemporalPositionIndex", "FrameContentSequence")
        return int(time or 0), int(self.get("InstanceNumber") or 0), self.index


def by_place(frames: list[Frame]) -> list[list[Frame]]:
    """The `frames` at each place, rising along their normal and otherwise in order. Empty if any has no position."""
    if any(frame.position is None for frame in frames):
        return []
    heights = np.array([frame.position for frame in frames]) @ frames[0].directions[2]
    rising = np.argsort(heights)
    places = np.split(rising, np.flatnonzero(np.diff(heights[rising]) > SAME_PLACE) + 1)
    return [[frames[at] for at in sorted(place)] for place in places]


def by_kind(frames: list[Frame]) -> dict[str, list[Frame]]:
    """Frames that repeat a place, parted into echoes and the like under a description. It is "" if they are alike."""
    if len(by_place(frames)) == len(frames):
        return {"": frames}
    rows = [[f"{noun} {frame.get(name, group)}" for noun, name, group in _KINDS] for frame in frames]
    varying = [len(set(column)) > 1 for column in zip(*rows, strict=True)]
    kinds: dict[str, list[Frame]] = {}
    for frame, row in zip(frames, rows, strict=True):
        kinds.setdefault(", ".join(text for text, varies in zip(row, varying, strict=True) if varies), []).append(frame)
    return kinds


def time_points(frames: list[Frame]) -> tuple[list[list[Frame]], str]:
    """The slices of each time point; and a notice, if frames were taken for time points without the file saying so."""
    first, places = frames[0], by_place(frames)
    if not places:
        places = [frames] if any(name in first.dataset for name in _FILM) else [[frame] for frame in frames]
    if len({len(place) for place in places}) > 1:
        raise InputError("Some slices of this DICOM series occur more often than others: files are missing or mixed.")
    repeats, notice = places[0], ""
    timed = any(len({str(frame.get(name)) for frame in repeats}) > 1 for name in _CLOCKS)
    if "AngularViewVector" in first.dataset:
        notice = "The frames are projections from different angles, not slices. Choose one as the time point."
    elif len(repeats) > 1 and not (timed or repeats[-1].order()[0] or any(name in first.dataset for name in _FILM)):
        notice = "Several frames lie at each place, for a reason that was not understood. Choose one as the time point."
    return [list(point) for point in zip(*places, strict=True)], notice
