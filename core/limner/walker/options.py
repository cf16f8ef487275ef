"""The options of this package's methods, checked and gathered. `random_walker` documents them."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from limner.arrays import InputError
from limner.options import number, optional_number, require_choice, whole_number

WEIGHTS = ("adaptive", "gaussian", "reciprocal")
CONNECTIVITIES = {2: (4, 8), 3: (6, 10, 26)}
PUBLISHED_BETA = 90.0  # The slides give no β. This is the customary one, for intensities from 0 to 1.


@dataclass(frozen=True, eq=False)
class Options:
    """How an image becomes a graph, and how the graph's system is solved. The defaults are the plain walker's."""

    channel_axis: int | None = None
    spacing: ArrayLike | None = None
    mask: ArrayLike | None = None
    weights: str = "adaptive"
    beta: float | None = None
    connectivity: int | None = None
    smoothing: float | None = None
    max_pixels: int | None = None
    prior: float = 0.0
    unseeded: bool = False
    published: bool = False
    tolerance: float = 1e-3
    max_iterations: int = 200

    def __post_init__(self) -> None:
        require_choice(self.weights, WEIGHTS, "weights")
        for name, low in {"beta": 0, "smoothing": 0, "max_pixels": 16}.items():
            optional_number(getattr(self, name), name, low)
        for name, least in {"prior": 0, "tolerance": 1e-12}.items():
            number(getattr(self, name), name, least)
        whole_number(self.max_iterations, "max_iterations", 1)
        if self.unseeded and self.published:
            raise InputError("With published=True, a prior above 0 finds objects with no seed; leave out unseeded.")
        if self.unseeded and not self.prior:
            raise InputError("Only the prior can find objects that have no seed; set prior above 0.")
