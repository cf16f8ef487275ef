"""What every method in this package returns."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from limner.arrays import Array, describe_shape
from limner.grid.resample import enlarge
from limner.walker.image.lattice import Lattice
from limner.walker.image.picture import Picture
from limner.walker.seeding.seeds import Seeds
from limner.walker.solver.dirichlet import Stop


@dataclass(frozen=True, eq=False)
class WalkerResult:
    """A segmentation from seeds. Every map has the image's own size.

    Attributes
    ----------
    labels : integer array
        The most probable label, in the seeds' own numbers. 0 is outside the mask or out of every seed's reach.
    probabilities : (labels, ...) float32 array
        In the order of `label_values`. They sum to 1, except that all are 0 where the label is 0.
    label_values : array
        The seeds' numbers, ascending.
    iterations : int
        The most that any label took.
    stop : {"converged", "iteration limit", "running"}
        Why the solver stopped. "running" marks a preview.
    notices : tuple of str
        What the user should know, in plain sentences.
    reduction : tuple of int
        The factor by which each axis was reduced for solving.
    beta, smoothing : float
        The values used, whether given or chosen.
    """

    labels: Array
    probabilities: Array
    label_values: Array
    iterations: int
    stop: Stop
    notices: tuple[str, ...]
    reduction: tuple[int, ...]
    beta: float
    smoothing: float
    _weakest_edges: Array = field(repr=False)

    @property
    def reduced(self) -> bool:
        """Whether a reduced copy of the image was used."""
        return max(self.reduction) > 1

    def coverage(self, background: int = 2) -> Array:
        """The probability that each pixel has any label but `background`: a coverage for `limner.sdt`."""
        return np.clip(self.probabilities[self.label_values != background].sum(0), 0, 1)

    @cached_property
    def uncertainty(self) -> Array:
        """1 minus the lead of the best label over the second: high where the next stroke would help most."""
        best, second = np.zeros((2, *self.labels.shape), np.float32)
        for plane in self.probabilities:
            np.maximum(second, np.minimum(best, plane), out=second)
            np.maximum(best, plane, out=best)
        return np.clip(1 - best + second, 0, 1) * (self.labels != 0)

    @cached_property
    def edge_weights(self) -> Array:
        """Each pixel's lightest edge, from 0 (a wall) to 1."""
        whole = self._weakest_edges.shape == self.labels.shape
        return enlarge(self._weakest_edges, self.labels.shape, 1 if whole else self.reduction)


def most_probable(x: Array) -> Array:
    """``x.argmax(0)``, which NumPy computes slowly along a short first axis."""
    best, index = x[0], np.zeros(x.shape[1:], np.uint8 if len(x) < 256 else np.int32)
    for label, plane in enumerate(x[1:], 1):
        np.maximum(index, (plane > best) * index.dtype.type(label), out=index)
        best = np.maximum(best, plane)
    return index


@dataclass(frozen=True)
class Report:
    """Turns probabilities on `lattice`, which may be a reduced copy of `picture`, into results."""

    picture: Picture
    lattice: Lattice
    factors: tuple[int, ...]
    seeds: Seeds
    reached: Array  # For each pixel of the lattice.

    @classmethod
    def of(
        cls, picture: Picture, lattice: Lattice, factors: tuple[int, ...], seeds: Seeds, everywhere: bool = False
    ) -> "Report":
        """Unless labels are found `everywhere`, only pixels from which a walker can arrive at a seed get one."""
        reached = (
            lattice.picture.inside.ravel() if everywhere else lattice.reached(seeds.reduced(picture.shape, factors))
        )
        return cls(picture, lattice, factors, seeds, reached)

    def full_size(self, x: Array) -> Array:
        """A float32 copy of (labels, lattice's pixels) probabilities with one column for each pixel of the picture."""
        if max(self.factors) == 1:
            return x.astype(np.float32)
        small = (x * self.reached).astype(np.float32).reshape(-1, *self.lattice.picture.shape)
        large = enlarge(small, (len(x), *self.picture.shape), (1, *self.factors), 1).reshape(len(x), -1)
        if not self.reached.all():
            large /= np.maximum(large.sum(0), 1e-9)
        return large

    def result(self, x: Array, iterations: int = 0, stop: Stop = "running", *notices: str) -> WalkerResult:
        """The result for probabilities `x` on the lattice."""
        if max(self.factors) > 1:
            notices = (f"Solved on a reduced copy of {describe_shape(self.lattice.picture.shape)}.", *notices)
        return self.finish(self.full_size(x), iterations, stop, *notices)

    def finish(self, x: Array, iterations: int, stop: Stop, *notices: str) -> WalkerResult:
        """The result for full-size float32 probabilities `x`, which it takes over."""
        shape, seeds, lattice = self.picture.shape, self.seeds, self.lattice
        if stop == "iteration limit":
            notices += (f"The solver had not converged after {iterations} iterations; raise max_iterations.",)
        elif x.min() < 0 or x.max() > 1:  # In a converged answer, only by less than the tolerance.
            np.clip(x, 0, 1, out=x)
            x /= np.maximum(x.sum(0), 1e-9)
        seeds.impose(x)
        labels = seeds.values[most_probable(x)]
        if not (self.reached.all() and self.picture.inside.all()):
            inside = self.picture.inside.ravel()
            reached = enlarge(self.reached.reshape(lattice.picture.shape), shape, self.factors).ravel() & inside
            labels *= reached
            x *= reached
            if lost := np.count_nonzero(inside & ~reached):
                notices += (f"The mask cuts {lost} pixels off from every seed, so they have no label.",)
        smoothing = lattice.smoothing * min(lattice.picture.spacing) / min(self.picture.spacing)
        return WalkerResult(
            labels.reshape(shape),
            x.reshape(-1, *shape),
            seeds.values,
            iterations,
            stop,
            seeds.notices + notices,
            self.factors,
            lattice.weighting.beta,
            smoothing,
            lattice.weakest_edges,
        )
