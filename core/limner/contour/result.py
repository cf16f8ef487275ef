"""What a run of the contour gives back."""

from dataclasses import dataclass, field

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins
from limner.contour.energy import Fit
from limner.grid.resample import enlarge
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
        What each curve below is drawn against: one name for grey, three for colour.
    values, inside, outside, prior : tuple of arrays
        For each component, the bin centres and the marginal densities. `prior` is None without a prior.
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
    _shape: tuple[int, ...] = field(repr=False)

    @property
    def mask(self) -> Array:
        """The region, as booleans of the image's size. It is unpacked anew on each use."""
        cells = np.unpackbits(self._bits, axis=1, count=-(-self._shape[1] // self.cell)).view(bool)
        return enlarge(cells, self._shape, self.cell)


@dataclass(eq=False)
class Recorder:
    """Collects the frames of a run on an image of `shape`."""

    bins: Bins
    shape: tuple[int, ...]
    frames: list[Frame] = field(default_factory=list)

    def add(self, mask: Array, cell: int, fit: Fit, terms: dict[str, float]) -> None:
        """Record a region of cells, with its `fit` and the `terms` that depend on its shape."""
        energy, bins = fit.terms | terms, self.bins
        curves = bins.marginals(fit.inside), bins.marginals(fit.outside)
        prior = None if fit.template is None else bins.marginals(fit.template)
        energy["total"] = sum(energy.values())
        frame = Frame(
            len(self.frames), cell, energy, fit.omega, bins.names, bins.centres, *curves, prior,
            np.packbits(mask, axis=1), self.shape,
        )  # fmt: skip
        self.frames.append(frame)

    def progress(self, stage: str, fraction: float) -> Progress:
        """Progress whose preview is the latest frame."""
        return Progress(stage, fraction, lambda: self.frames[-1])


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a scheme knows beyond its frames."""

    settled: bool
    phi: Array | None = None
    evidence: Array | None = None


@dataclass(frozen=True, eq=False)
class ContourResult:
    """The outcome of `active_contour`.

    Attributes
    ----------
    mask : (rows, cols) bool array
        The region inside the final contour.
    start : (rows, cols) bool array
        The region that it began from, given or chosen.
    history : tuple of Frame
        Every iteration, the start first.
    stopped : str
        "stationary", "iteration limit", "vanished" (nothing is inside) or "filled" (nothing is outside).
    k : int
        The number of eigen-distributions in use.
    phi : (rows, cols) float32 array or None
        The level set's signed distance in pixels, negative inside. None for the other scheme.
    evidence : (rows, cols) float32 array or None
        What each pixel says by itself, from −0.5 (background) to 0.5 (object). None where the energy has no such term.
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
