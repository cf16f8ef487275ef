"""What a run of the contour gives back."""

from dataclasses import dataclass, field

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Grid
from limner.contour.densities import Bins
from limner.contour.energy import Fit
from limner.steps import Progress


@dataclass(frozen=True, eq=False)
class Frame:
    """One iteration, kept small.

    Attributes
    ----------
    iteration : int
        0 for the start.
    cell : int
        The side in pixels of the cells on which it ran. Energies compare exactly between frames of one cell size.
    energy : dict
        Each weighted term by name, and "total".
    weights : (k,) array
        ω, the weights of the eigen-distributions.
    components : tuple of str
        What each curve below is drawn against: one name for grey, three for colour. For the Enhanced contour with a
        prior, "evidence" comes before them.
    values, inside, outside : tuple of arrays
        For each component, the bin centres and the marginal densities.
    prior : tuple of arrays, or None without a prior
        The template's marginal densities: for "evidence" alone if that is a component, and otherwise for all.
    """

    iteration: int
    cell: int
    energy: dict[str, float]
    weights: Array
    components: tuple[str, ...]
    values: tuple[Array, ...] = field(repr=False)
    inside: tuple[Array, ...] = field(repr=False)
    outside: tuple[Array, ...] = field(repr=False)
    prior: tuple[Array, ...] | None = field(repr=False)
    _bits: Array = field(repr=False)
    _grid: Grid = field(repr=False)
    _margins: tuple[tuple[int, int], ...] = field(repr=False)

    @property
    def mask(self) -> Array:
        """The region, as booleans of the image's size. It is unpacked anew on each use."""
        count = -(-self._grid.shape[-1] // self._grid.factors[-1])
        return np.pad(self._grid.enlarge(np.unpackbits(self._bits, axis=-1, count=count).view(bool)), self._margins)


@dataclass(eq=False)
class Recorder:
    """Collects the frames of a run on the part of an image that lies within `margins`."""

    spaces: tuple[Bins, ...]
    margins: tuple[tuple[int, int], ...]
    frames: list[Frame] = field(default_factory=list)

    def add(self, mask: Array, grid: Grid, fit: Fit, terms: dict[str, float]) -> None:
        """Record a region of cells, with its `fit` and the `terms` that depend on its shape."""
        energy, spaces = fit.terms | terms, self.spaces
        energy["total"] = sum(energy.values())
        names, centres = sum((bins.names for bins in spaces), ()), sum((bins.centres for bins in spaces), ())
        inside, outside = (sum(map(Bins.marginals, spaces, side), ()) for side in (fit.inside, fit.outside))
        prior = None if fit.template is None else spaces[0].marginals(fit.template)
        frame = Frame(
            len(self.frames), grid.cell, energy, fit.omega, names, centres, inside, outside, prior,
            np.packbits(mask, axis=-1), grid, self.margins,
        )  # fmt: skip
        self.frames.append(frame)

    def progress(self, stage: str, fraction: float) -> Progress:
        """Progress whose preview is the latest frame."""
        return Progress(stage, fraction, lambda: self.frames[-1])


@dataclass(frozen=True, eq=False)
class ContourResult:
    """The outcome of `active_contour`.

    Attributes
    ----------
    mask : ([planes,] rows, cols) bool array
        The region inside the final contour.
    start : ([planes,] rows, cols) bool array
        The region that it began from, given or chosen.
    history : tuple of Frame
        Every iteration, the start first.
    stopped : str
        "stationary", "iteration limit", "vanished" (nothing is inside) or "filled" (nothing is outside).
    k : int
        The number of eigen-distributions in use.
    phi : ([planes,] rows, cols) float32 array or None
        The level set's signed distance in pixels, negative inside. None for the other scheme.
    evidence : ([planes,] rows, cols) float32 array or None
        What each pixel says by itself, from −0.5 (background) to 0.5 (object). None where none is used.
    notices : tuple of str
        Sentences for the user.
    """

    mask: Array = field(repr=False)
    start: Array = field(repr=False)
    history: tuple[Frame, ...] = field(repr=False)
    stopped: str
    k: int
    phi: Array | None = field(repr=False)
    evidence: Array | None = field(repr=False)
    notices: tuple[str, ...]

    @property
    def energies(self) -> dict[str, Array]:
        """Each term of the energy, and "total", against iteration."""
        return {name: np.array([frame.energy[name] for frame in self.history]) for name in self.history[0].energy}
