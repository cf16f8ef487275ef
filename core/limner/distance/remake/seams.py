"""Fitting the network of `distance.seams` to labelled images and to synthetic crowds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from limner.arrays import Array
from limner.distance.coverage import estimate_coverage
from limner.distance.foreground import find_foreground
from limner.distance.merging import merge_pieces
from limner.distance.perceptron import Perceptron
from limner.distance.pieces import Columns, Pieces, cut_pieces
from limner.distance.remake.crowds import blob, crowd, picture
from limner.distance.remake.fitting import fit_perceptron
from limner.distance.seams import belonging
from limner.grid.resample import shrink
from limner.scenes.masks import corrupt
from limner.steps import drain


class Case(NamedTuple):
    """A scene's pieces, and a column (piece, true object, number of pixels) for each overlap of the two."""

    pieces: Pieces
    overlaps: Array


def fit_seams(rng: np.random.Generator, cases: Sequence[Case], steps: int) -> Perceptron:
    """The log odds that a seam lies within one object, from the seams met by the formula and then by a first fit."""
    network, examples = None, []
    for _ in range(2):
        examples += [example for case in cases for example in _seams_met(case, network)]
        cues, truth = map(np.hstack, zip(*examples, strict=True))
        network = fit_perceptron(rng, cues, truth, hidden=(32, 16), steps=steps, decay=1e-3)
    assert network is not None
    return network


def labelled_cases(rng: np.random.Generator, image: Array, truth: Array) -> Iterator[Case]:
    """A grey 2-D `image` and its labels as masks and as foregrounds, and its objects laid out in new crowds."""
    for factor in (1, 2) if (truth > 0).sum() > 200 * truth.max() else (1,):
        labels = truth[::factor, ::factor]
        yield from _mask_cases(rng, labels, draws=3)
        for smoothing in (None, 1, 1.5):
            yield _image_case(shrink(image, factor), labels, smoothing)
    boxes = [truth[np.ix_(*(np.unique(at) for at in np.nonzero(truth == n)))] == n for n in np.unique(truth)[1:]]
    width = np.mean([box.sum() ** 0.5 for box in boxes])
    for _ in range(4):
        objects = [np.rot90(np.pad(boxes[n], 1), int(rng.integers(4))) for n in rng.integers(len(boxes), size=60)]
        yield from _mask_cases(rng, crowd(rng, objects, int(18 * width), touching=0.25))


def synthetic_cases(rng: np.random.Generator) -> Iterator[Case]:
    """One crowd of few or many blobs with a giant and a rod, in 2-D or 3-D: as masks, and at times as an image."""
    ndim = 3 if rng.random() < 0.2 else 2
    radius = np.exp(rng.uniform(np.log(3.5), np.log(18 if ndim == 2 else 7)))
    count = int(rng.choice([4, 12, 30, 60])) if ndim == 2 else 14
    radii = radius * np.exp(rng.normal(0, rng.uniform(0, 0.35), count))
    objects = [blob(rng, np.full(ndim, each)) for each in radii]
    longest = 5 if ndim == 2 else 3
    objects[0] = blob(rng, np.full(ndim, radius * rng.uniform(1, longest / 2)))
    objects[1] = blob(rng, radius * rng.uniform(0.4, 1) * np.array([rng.uniform(2, longest + 1), 1, 1][:ndim]), 0.6)
    labels = crowd(rng, objects, int(4 * radius * count ** (1 / ndim)), touching=0.25)
    thick = int(rng.integers(1, 4)) if ndim == 3 else 1
    yield from _mask_cases(rng, labels[::thick], spacing=np.array([thick, 1, 1][:ndim]))
    if rng.random() < 0.5:
        yield _image_case(picture(rng, labels), labels, None)


def _mask_cases(rng: np.random.Generator, truth: Array, draws: int = 1, spacing: Array | None = None) -> Iterator[Case]:
    yield _case(truth, truth > 0, None, spacing)
    for _ in range(draws):
        yield _case(truth, corrupt(rng, truth > 0, rng.uniform(0.01, 0.1), rng.uniform(0.03, 0.3)), None, spacing)


def _image_case(image: Array, truth: Array, smoothing: float | None) -> Case:
    found = find_foreground(image, smoothing=smoothing)
    return _case(truth, found.mask, found.flattened, None)


def _case(truth: Array, mask: Array, image: Array | None, spacing: Array | None) -> Case:
    spacing = np.ones(mask.ndim) if spacing is None else spacing
    labels, pieces = drain(cut_pieces(estimate_coverage(mask, spacing=spacing) > 0.5, mask, image, None, spacing))
    both, shape = (labels > 0) & (truth > 0), (len(pieces.root), int(truth.max()) + 1)
    pairs, pixels = np.unique(np.ravel_multi_index((labels[both], truth[both]), shape), return_counts=True)
    return Case(pieces, np.array([*np.unravel_index(pairs, shape), pixels]))


def _seams_met(case: Case, network: Perceptron | None) -> list[tuple[Array, Array]]:
    """The cues of the seams that come up in merging, once each, and whether both pieces lie in the same object."""
    (piece, true, pixels), examples, seen = case.overlaps, [], set()

    def judge(pieces: Pieces, cues: Columns) -> Array:
        overlap = np.zeros((len(pieces.root), true.max(initial=0) + 1), np.float32)
        np.add.at(overlap, (pieces.root[piece], true), pixels)
        owner, pure = overlap.argmax(1)[pieces.ends], (2 * overlap.max(1) > overlap.sum(1))[pieces.ends].all(0)
        keys = list(zip(*pieces.ends, *pieces.regions.sums["size"][pieces.ends], strict=True))
        wanted = pure & [key not in seen for key in keys]
        seen.update(keys)
        examples.append((np.array(list(cues.values()), np.float32)[:, wanted], (owner[0] == owner[1])[wanted]))
        return belonging(cues, network)

    drain(merge_pieces(case.pieces, judge, 0.35))
    return examples
