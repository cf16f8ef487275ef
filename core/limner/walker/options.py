"""The options that every method in this package takes."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from limner.arrays import InputError
from limner.options import number, optional_number, require_choice

WEIGHTS = ("adaptive", "gaussian", "reciprocal")


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """How an image becomes a graph, and how closely the graph's system is solved.

    Attributes
    ----------
    channel_axis : int, optional
        The axis of colours or channels. None for grey.
    spacing : float or sequence, optional
        The size of a pixel along each axis. Only the ratios matter.
    mask : array, optional
        Where it is zero, pixels are left out and get label 0. The image may hold NaN there.
    weights : {"adaptive", "gaussian", "reciprocal"}
        "adaptive" is exp(−β d / rms d), with d measured in Lab for three channels, after any smoothing. The others are
        slide 49's exp(−β d²) and 1 / (1 + β d²), on the image scaled to [0, 1] by its own range.
    beta : float, optional
        Raise it to make edges harder to cross. None chooses it from the image.
    connectivity : int, optional
        4 or 8 in 2-D, and 6, 10 or 26 in 3-D. None is 4 or 6.
    smoothing : float, optional
        Gaussian blur in pixels before anything is measured. None follows the noise for adaptive weights, and is 0 for
        the others.
    prior : float
        How strongly pixels are drawn to the label whose seeds they resemble. 0 is the plain walker.
    unseeded : bool
        Also find objects that resemble a label's seeds and hold none (slide 48).
    tolerance : float
        The largest error allowed in a probability.
    max_iterations : int
        The solver stops here at the latest, and the result says so.
    max_pixels : int, optional
        A larger image is solved on a reduced copy. None is each method's own limit.
    """

    channel_axis: int | None = None
    spacing: ArrayLike | None = None
    mask: ArrayLike | None = None
    weights: str = "adaptive"
    beta: float | None = None
    connectivity: int | None = None
    smoothing: float | None = None
    prior: float = 1.0
    unseeded: bool = False
    tolerance: float = 1e-3
    max_iterations: int = 200
    max_pixels: int | None = None

    def __post_init__(self) -> None:
        require_choice(self.weights, WEIGHTS, "weights")
        for name, low in {"beta": 0, "smoothing": 0, "max_pixels": 16}.items():
            optional_number(getattr(self, name), name, low)
        for name, least in {"prior": 0, "tolerance": 1e-12, "max_iterations": 1}.items():
            number(getattr(self, name), name, least)
        if self.unseeded and not self.prior:
            raise InputError("Only the prior can find objects that have no seed; set prior above 0.")
