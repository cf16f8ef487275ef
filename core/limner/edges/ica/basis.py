"""An orthogonal basis for 8 × 8 patches, with the statistics of its components, and its file."""

from __future__ import annotations

import copy
import functools
from dataclasses import dataclass
from importlib import resources

import numpy as np

from limner import archive
from limner.arrays import Array, InputError
from limner.edges.ica.densities import Densities
from limner.grid.noise import cosines

SIZE = 8  # The side of a patch.
COMPONENTS = SIZE**2 - 1  # A patch's mean is kept apart.
BIN_WIDTH, BINS = 0.1, 121  # Of the histograms, in standard deviations of their component.

_VERSION = 1
_SHAPES = {
    "filters": (COMPONENTS, SIZE, SIZE),
    "deviation": (COMPONENTS,),
    "mean_absolute": (COMPONENTS,),
    "kurtosis": (COMPONENTS,),
    "histograms": (COMPONENTS, BINS),
}


@dataclass(frozen=True, eq=False)
class Basis(archive.Saveable):
    """63 orthonormal filters of zero mean, by falling kurtosis. Responses are to images of unit standard deviation.

    Attributes
    ----------
    filters : (63, 8, 8) array
    deviation, mean_absolute, kurtosis : (63,) arrays
        √E s², E|s| and the excess kurtosis of each filter's response s.
    histograms : (63, 121) array
        The share of responses in each bin. Bins are a tenth of a deviation wide, and the middle one is centred on 0.
    converged : bool
        Whether FastICA had settled when it stopped. A basis that had not is still orthogonal, and usable.

    Examples
    --------
    >>> basis = Basis.from_bytes(shipped_basis().to_bytes())
    >>> basis.matrix.shape
    (63, 64)
    """

    filters: Array
    deviation: Array
    mean_absolute: Array
    kurtosis: Array
    histograms: Array
    converged: bool = True

    @property
    def matrix(self) -> Array:
        """The separation matrix W of eq. 3: one filter a row. Its transpose is the mixing matrix A of eq. 2."""
        return self.filters.reshape(COMPONENTS, -1)

    @property
    def peak(self) -> Array:
        """p(0) of each component."""
        return self.histograms[:, BINS // 2] / (BIN_WIDTH * self.deviation)

    def densities(self, density: str = "auto") -> Densities:
        """The fitted density of each component."""
        return Densities.fit(self.deviation, self.peak, self.mean_absolute, density)

    def to_bytes(self) -> bytes:
        """The contents of a basis file."""
        arrays = {name: getattr(self, name) for name in _SHAPES}
        return archive.pack("basis", _VERSION, {"converged": self.converged}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Basis:
        """The basis that `to_bytes` wrote. Raises `InputError` for anything else."""
        _, meta, arrays = archive.unpack(data, "basis", _VERSION)
        if all(_is_plausible(arrays.get(name), shape) for name, shape in _SHAPES.items()):
            basis = cls(
                **{name: arrays[name].astype(np.float32) for name in _SHAPES}, converged=bool(meta.get("converged"))
            )
            if _is_consistent(basis):
                return basis
        raise InputError("This basis file is damaged: it does not hold 63 orthogonal filters with their statistics.")


def shipped_basis() -> Basis:
    """Load the ICA basis that comes with Limner, learned from freely licensed photographs.

    Returns
    -------
    Basis

    Examples
    --------
    >>> shipped_basis().filters.shape
    (63, 8, 8)
    """
    return copy.deepcopy(_packaged("ica.basis"))


def dct_basis() -> Basis:
    """Load the cosine basis, the baseline against which a learned one is judged.

    Returns
    -------
    Basis
        In reading order of frequency. Its statistics are from the same photographs as those of `shipped_basis`.

    Examples
    --------
    >>> dct_basis().filters.shape
    (63, 8, 8)
    """
    return copy.deepcopy(_packaged("dct.basis"))


def cosine_filters(size: int = SIZE) -> Array:
    """The orthonormal DCT of a square patch, one filter a row in reading order of frequency, less the constant one."""
    return np.kron(cosines(size), cosines(size))[1:]


@functools.cache
def _packaged(name: str) -> Basis:
    """A basis that comes with Limner, unpacked and checked once. Callers share it, so hand out copies."""
    return Basis.from_bytes((resources.files("limner.edges.ica") / "data" / name).read_bytes())


def _is_plausible(array: Array | None, shape: tuple[int, ...]) -> bool:
    return array is not None and array.shape == shape and array.dtype.kind == "f" and bool((abs(array) < 1e9).all())


def _is_consistent(basis: Basis) -> bool:
    square = np.vstack([basis.matrix, np.full(SIZE**2, 1 / SIZE)])
    return (
        np.allclose(square @ square.T, np.eye(SIZE**2), atol=1e-4)
        and min(basis.deviation.min(), basis.mean_absolute.min()) > 1e-9
        and 0 <= basis.histograms.min() <= basis.histograms.max() <= 1
    )
