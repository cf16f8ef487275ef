"""Image segmentation in NumPy: the random walker, an active contour, the stochastic distance transform, ICA edges.

Arrays come first and options are keyword-only. Positions are (row, column). A grey image has ``channel_axis=None``,
and square pixels have ``spacing=None``. Each method runs as its paper gives it with ``published=True``, and its package
holds more than the names gathered here.
"""

from pkgutil import iter_modules
from typing import TYPE_CHECKING

from limner.arrays import InputError
from limner.lazy import on_demand

if TYPE_CHECKING:
    from limner.contour import active_contour, train_prior
    from limner.distance import estimate_coverage, find_objects, sdt, split_objects
    from limner.edges import denoise, detect_edges
    from limner.io import read_image, read_labels
    from limner.parallel import use_cores
    from limner.walker import grow_objects, random_walker

__version__ = "0.3.0"
__all__ = [
    "InputError",
    "active_contour",
    "denoise",
    "detect_edges",
    "estimate_coverage",
    "find_objects",
    "grow_objects",
    "random_walker",
    "read_image",
    "read_labels",
    "sdt",
    "split_objects",
    "train_prior",
    "use_cores",
]

_NAMES = {
    "contour": ("active_contour", "train_prior"),
    "distance": ("estimate_coverage", "find_objects", "sdt", "split_objects"),
    "edges": ("denoise", "detect_edges"),
    "io": ("read_image", "read_labels"),
    "parallel": ("use_cores",),
    "walker": ("grow_objects", "random_walker"),
}
__getattr__ = on_demand(__name__, {name: package for package, names in _NAMES.items() for name in names})


def __dir__() -> list[str]:
    return [*__all__, "__version__", *(module.name for module in iter_modules(__path__))]
