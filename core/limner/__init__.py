"""Image segmentation in NumPy: the random walker, an active contour, the stochastic distance transform, ICA edges.

Arrays come first and options are keyword-only. Positions are (row, column). A grey image has ``channel_axis=None``,
and square pixels have ``spacing=None``. Each method's package holds more than the names gathered here.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from limner.arrays import InputError

if TYPE_CHECKING:
    from limner.contour import active_contour, train_prior
    from limner.distance import estimate_coverage, find_objects, sdt, split_objects
    from limner.edges import denoise, detect_edges
    from limner.io import read_image, read_labels
    from limner.walker import random_walker

__all__ = [
    "InputError",
    "active_contour",
    "denoise",
    "detect_edges",
    "estimate_coverage",
    "find_objects",
    "random_walker",
    "read_image",
    "read_labels",
    "sdt",
    "split_objects",
    "train_prior",
]

# Packages load on first use, so that the page starts with only the one that it shows.
_NAMES = {
    "contour": ("active_contour", "train_prior"),
    "distance": ("estimate_coverage", "find_objects", "sdt", "split_objects"),
    "edges": ("denoise", "detect_edges"),
    "io": ("read_image", "read_labels"),
    "walker": ("random_walker",),
    **dict.fromkeys(("archive", "features", "measure", "objects", "steps", "strokes"), ()),
}


def __getattr__(name: str) -> Any:
    for package, names in _NAMES.items():
        if name == package:
            return import_module(f"limner.{package}")
        if name in names:
            return getattr(import_module(f"limner.{package}"), name)
    raise AttributeError(f"module 'limner' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_NAMES]
