"""Pictures and curves of a basis."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.edges.basis import BIN_WIDTH, BINS, COMPONENTS, Basis
from limner.edges.densities import DENSITIES
from limner.edges.patches import SIZE
from limner.options import number, require_choice, whole_number


@dataclass(frozen=True)
class Component:
    """One component of a basis, ready to plot.

    Attributes
    ----------
    filter : (8, 8) array
    values : array
        Responses, in standard deviations of the image: the x axis of the next four.
    histogram, density, gaussian : arrays
        Probability densities: as measured, as fitted, and of a Gaussian with the same variance.
    shrunk : array
        What shrinkage makes of each of `values`.
    kurtosis : float
    model : {"strong", "mild"}
    """

    filter: Array
    values: Array
    histogram: Array
    density: Array
    gaussian: Array
    shrunk: Array
    kurtosis: float
    model: str


def mosaic(basis: Basis) -> Array:
    """A 73 × 73 picture from 0 to 1 of the filters, in reading order, each at full contrast with 0 as mid-grey."""
    cells = np.ones((SIZE**2, SIZE + 1, SIZE + 1), np.float32)
    cells[:COMPONENTS, :-1, :-1] = 0.5 + 0.5 * basis.filters / np.abs(basis.filters).max((1, 2), keepdims=True)
    picture = cells.reshape(SIZE, SIZE, SIZE + 1, SIZE + 1).swapaxes(1, 2).reshape(SIZE * (SIZE + 1), -1)
    return np.pad(picture, (1, 0), constant_values=1)


def describe_component(basis: Basis, index: int, *, noise: float = 0.5, density: str = "auto") -> Component:
    """The curves of component `index` (0 to 62), shrunk for a `noise` of σ over the image's standard deviation."""
    index, noise = whole_number(index, "index", 0, COMPONENTS - 1), number(noise, "noise")
    require_choice(density, DENSITIES, "density")
    densities, deviation = basis.densities(density), float(basis.deviation[index])
    width = BIN_WIDTH * deviation
    values = width * (np.arange(BINS) - BINS // 2)
    wide = 100 * deviation * np.linspace(0, 1, 400) ** 3
    area = 2 * np.trapezoid(np.exp(densities.log_density(wide)[index]), wide)
    return Component(
        filter=basis.filters[index],
        values=values,
        histogram=basis.histograms[index] / width,
        density=np.exp(densities.log_density(values)[index]) / area,
        gaussian=np.exp(-0.5 * (values / deviation) ** 2) / (deviation * np.sqrt(2 * np.pi)),
        shrunk=densities.shrink(np.tile(values, (COMPONENTS, 1)), noise)[index],
        kurtosis=float(basis.kurtosis[index]),
        model="strong" if densities.strong[index, 0] else "mild",
    )
