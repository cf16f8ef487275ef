"""Synthetic objects: nuclei, colonies and droplets, grains, rods, and confluent sheets."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from limner.arrays import Array
from training.coverage.textures import SIDE, Rng, chance, log_uniform, texture

KINDS = {"nuclei": 0.4, "discs": 0.27, "grains": 0.1, "rods": 0.1, "sheet": 0.13}
_MOST = 900  # Objects tried in a field.


@dataclass
class Objects:
    """The `labels` of a field, each label's diameter in pixels, and the pixels whose truth is `known`."""

    labels: Array
    diameters: Array
    known: Array

    def depths(self) -> tuple[Array, Array]:
        """Each pixel's distance from its object's outline, in pixels and as a share of the object's greatest."""
        padded = np.pad(self.labels, 1, "edge")
        interior = self.labels > 0
        for beside in (padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]):
            interior &= beside == self.labels
        depth = (ndimage.distance_transform_edt(interior) + 0.5 * (self.labels > 0)).astype(np.float32)
        deepest = np.full(len(self.diameters), 0.5, np.float32)
        np.maximum.at(deepest, self.labels.ravel(), depth.ravel())
        return depth, depth / deepest[self.labels]


def no_objects() -> Objects:
    """An empty field."""
    return Objects(np.zeros((SIDE, SIDE), np.intp), np.ones(1), np.ones((SIDE, SIDE), bool))


def scatter(rng: Rng, diameter: float, kind: str) -> Objects:
    """Objects of one of the `KINDS` and about this `diameter`, some in clumps."""
    density = rng.uniform(1.5, 3) if kind == "sheet" else log_uniform(rng, 0.03, 1.8)
    count = int(np.clip(density * (SIDE / diameter) ** 2, 1, _MOST))
    variation = rng.uniform(0, 0.5 if kind == "discs" else 0.28)
    radii = np.maximum(diameter / 2 * np.exp(variation * rng.normal(size=count).clip(-2, 1.7)), 0.7)
    centres = rng.uniform(0, SIDE, (count, 2))
    for index in np.flatnonzero(rng.random(count - 1) < rng.uniform(0, 0.7)) + 1:  # These cling to an earlier one.
        other, turn = rng.integers(index), rng.uniform(0, 2 * np.pi)
        gap = (radii[index] + radii[other]) * rng.uniform(0.55, 1.15)
        centres[index] = (centres[other] + gap * np.array([np.sin(turn), np.cos(turn)])) % SIDE
    norms = _norms(rng, kind, radii, centres % 1)
    labels = _place(rng, norms, centres.astype(int), 0.01 if kind == "sheet" else 0.15 if kind == "rods" else 0.35)
    areas = np.append(1, (norms < 1).sum((1, 2)))
    if kind == "sheet":
        distance, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
        labels = labels[tuple(nearest)] * (distance < diameter * rng.uniform(0.2, 1.2))
        areas = np.maximum(areas, np.bincount(labels.ravel(), minlength=len(areas)))
    return Objects(labels, 2 * np.sqrt(np.maximum(areas, 1) / np.pi), np.ones(labels.shape, bool))


def _norms(rng: Rng, kind: str, radii: Array, offsets: Array) -> Array:
    """A square window for each object, of a norm that is 0 at its centre and 1 on its outline."""
    count = len(radii)

    def each(values: Array) -> Array:
        return values.astype(np.float32)[:, None, None]

    longest = {"discs": 1.1, "rods": rng.uniform(3, 7)}.get(kind, rng.uniform(1.2, 2.8))
    stretch = np.sqrt(rng.uniform(longest / 2 if kind == "rods" else 1, longest, count))
    reach = min(int(1.15 * (radii * stretch).max()) + 2, SIDE)
    grid = np.arange(-reach, reach + 1, dtype=np.float32)
    rows, cols = grid[:, None] - each(offsets[:, 0]), grid - each(offsets[:, 1])
    turn = each(rng.normal(rng.uniform(0, np.pi), rng.choice([0.3, 3]), count))
    along = (rows * np.cos(turn) + cols * np.sin(turn)) / each(radii * stretch)
    across = (cols * np.cos(turn) - rows * np.sin(turn)) / each(radii / stretch)
    if kind == "rods":
        along = np.maximum((abs(along) - 1) * each(stretch**2) + 1, 0)
    elif kind == "nuclei":
        across += each(rng.normal(0, 0.15, count)) * along**2  # Bent like a bean.
    norms = np.sqrt(along**2 + across**2)
    if kind == "grains":
        for facet in range(5):
            normal = each(1.257 * facet + rng.normal(0, 0.35, count))
            norms = np.maximum(norms, (along * np.cos(normal) + across * np.sin(normal)) * rng.uniform(1.1, 1.45))
    return norms


def _place(rng: Rng, norms: Array, centres: Array, most_overlap: float) -> Array:
    """Lay the objects down in turn, leaving out those that overlap too much. The lower norm owns a shared pixel."""
    width = norms.shape[1]
    lumps = 1 + texture(rng, width / 14) * (rng.uniform(0, 0.09) if chance(rng, 0.6) else 0)
    lumps = np.pad(lumps, width // 2, "edge")
    labels, lowest = np.zeros(lumps.shape, np.intp), np.ones(lumps.shape, np.float32)
    tolerance, stacked = rng.uniform(0, most_overlap), chance(rng, 0.25)
    for label, (norm, (top, left)) in enumerate(zip(norms, centres, strict=True), 1):
        window = np.s_[top : top + width, left : left + width]
        norm = norm * lumps[window]
        inside = norm < 1
        shared = lowest[window][inside]
        if len(shared) and np.count_nonzero(shared < 1) <= tolerance * len(shared) and shared.min() > 0.3:
            owned = inside if stacked else norm < lowest[window]
            labels[window][owned], lowest[window][owned] = label, norm[owned]
    return labels[width // 2 :, width // 2 :][:SIDE, :SIDE].copy()
