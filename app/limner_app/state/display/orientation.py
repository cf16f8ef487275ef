"""How the planes of a volume lie on the screen: as radiologists read them, or else as XY, YZ and XZ."""

from dataclasses import dataclass

from limner.arrays import Array
from limner.io import Image
from limner.io.geometry import patient_axes
from limner_app.state.engine.grid import Plane, within

_ENDS = ("RL", "AP", "SI")  # Of the RAS axes, the positive end first. It is shown at the left, or at the top.
_ANATOMICAL = {"Axial": (1, 0), "Sagittal": (2, 1), "Coronal": (2, 0)}  # The RAS axes that run down and across.
_PLAIN = {"XY": (1, 2), "YZ": (1, 0), "XZ": (0, 2)}  # The array's axes, likewise.


@dataclass(frozen=True)
class Orientation:
    """
    Attributes
    ----------
    axis : the axis of the volume that the view looks along, or None for a flat image
    axes : the axes of the array that run down the screen and across it
    flips : whether each of those runs backwards
    marks : the sides of the patient that lie at the top, bottom, left and right, if they are known
    """

    name: str = ""
    axis: int | None = None
    axes: tuple[int, int] = (0, 1)
    flips: tuple[bool, bool] = (False, False)
    marks: str = ""

    @property
    def order(self) -> slice:
        """Turns a pair for the rows and columns of a slice into one for down and across the screen."""
        return slice(None, None, 1 if self.axes[0] < self.axes[1] else -1)

    def turn(self, pixels: Array) -> Array:
        """A view of the `pixels` of a slice as they lie on the screen."""
        down, across = (-1 if flip else 1 for flip in self.flips)
        return pixels.swapaxes(0, int(self.axes[0] > self.axes[1]))[::down, ::across]


def orientations(image: Image) -> tuple[Orientation, ...]:
    """The one view of a flat image, or the three of a volume in the order in which they are laid out."""
    if len(image.shape) == 2:
        return (Orientation(),)
    if not (patient := patient_axes(image.geometry)):
        return tuple(Orientation(name, 3 - sum(axes), axes) for name, axes in _PLAIN.items())
    views = []
    for name, (down, across) in _ANATOMICAL.items():
        axes, flips = (patient[down][0], patient[across][0]), (patient[down][1], patient[across][1])
        views.append(Orientation(name, 3 - sum(axes), axes, flips, _ENDS[down] + _ENDS[across]))
    return tuple(views)


def share_across(image: Image, plane: Plane | None, pixel: tuple[int, int]) -> float:
    """How far a `pixel` of a `plane` lies from the image's left edge on the screen, as a share of its width."""
    view = next(view for view in orientations(image) if view.axis == (plane and plane[0]))
    share = (within(pixel, plane)[view.axes[1]] + 0.5) / image.shape[view.axes[1]]
    return 1 - share if view.flips[1] else share
