"""Pictures and curves of a basis."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.edges.ica.basis import BIN_WIDTH, BINS, COMPONENTS, SIZE, Basis
from limner.edges.ica.densities import DENSITIES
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
    """Draw the filters of a basis side by side.

    Parameters
    ----------
    basis : Basis

    Returns
    -------
    (73, 73) array
        From 0 to 1. The filters are in reading order, each at full contrast with 0 as mid-grey.

    Examples
    --------
    >>> from limner.edges import shipped_basis
    >>> mosaic(shipped_basis()).shape
    (73, 73)
    """
    cells = np.ones((SIZE**2, SIZE + 1, SIZE + 1), np.float32)
    cells[:COMPONENTS, :-1, :-1] = 0.5 + 0.5 * basis.filters / np.abs(basis.filters).max((1, 2), keepdims=True)
    picture = cells.reshape(SIZE, SIZE, SIZE + 1, SIZE + 1).swapaxes(1, 2).reshape(SIZE * (SIZE + 1), -1)
    return np.pad(picture, (1, 0), constant_values=1)


def describe_component(basis: Basis, index: int, *, noise: float = 0.5, density: str = "strong") -> Component:
    """Tabulate one component's histogram, its fitted density and the paper's shrinkage function.

    Parameters
    ----------
    basis : Basis
    index : int
        The component, from 0 to 62.
    noise : float
        The noise's σ over the clean image's standard deviation. Higher widens the range that is shrunk to 0.
    density : {"strong", "mild", "auto"}
        The model of sparseness, as in `remove_noise`.

    Returns
    -------
    Component

    Examples
    --------
    >>> from limner.edges import shipped_basis
    >>> curves = describe_component(shipped_basis(), 0)
    >>> bool((abs(curves.shrunk) <= abs(curves.values)).all())
    True
    """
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
