"""The random walker, published and enhanced, and what each stage of the enhanced one adds."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

import limner
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.labels import bounding_box
from limner.grid.morphology import dilate
from limner.metrics.overlap import overlap_scores
from limner.scenes.seeded import blob, noisy_regions, scattered_cells
from limner.strokes import Stroke, paint
from limner.walker import learn_appearance
from peers import cv2

SKETCH = "limner.walker.prior.sketch."
# Each is the keywords of the call, and the names in the package that are replaced meanwhile.
OUTLINING = {
    "Published": ({"published": True}, {}),
    "Enhanced": ({}, {}),
    "no prior": ({"prior": 0}, {}),
    "no window": ({}, {"limner.walker.walker.Walker._takes_window": lambda _: False}),
    "no pull from the frame": ({}, {SKETCH + "FRAME_PULL": 0}),
    "one round": ({}, {SKETCH + "ROUNDS": ((0.9, 0.1),)}),
    "no geodesic term": ({}, {SKETCH + "ROUNDS": ((0, 0.1), (0, 0.05), (0, 0.03))}),
    "no limit by confusion": ({}, {SKETCH + "CONFUSION": {2: np.inf, 3: np.inf}}),
    "no limit by the plain walker": ({}, {SKETCH + "LIKELY": 1e-9}),
    "specks kept": ({}, {"limner.walker.walker.drop_strays": lambda *_: None}),
}
TEACHING = {
    "Enhanced": {},
    "no texture energy": {"limner.features.bank.POOLS": dict.fromkeys((1, 2, 4, 8), ())},
    "intensity and colour alone": {"limner.features.bank.POOLS": {}},
    "no stains": {"limner.features.bank.separate_stains": lambda rgb, white: rgb},
    "ridge penalty": {"limner.features.classifier.SPARSE_AFTER": 99},
    "no walker": {"limner.walker.prior.evidence.CLASS_GAMMA": 1e3},
}


def replaced(names):
    stack = ExitStack()
    for name, value in names.items():
        stack.enter_context(patch(name, value))
    return stack


def cases(root, *folders, step=1):
    for path in sorted((root / "images").iterdir())[::step]:
        yield limner.read_image(path).data, *(root / folder / f"{path.stem}.png" for folder in folders)


def photographs(data, strokes, step):
    for image, mask, marks in cases(data / "grabcut", "masks", strokes, step=step):
        truth = limner.read_image(mask).data
        yield image, limner.read_labels(marks), truth == 255, truth != 128, {"channel_axis": -1}


def organs(data):
    """A core and a ring on each of three slices through an organ, in a crop around it."""
    scan = limner.read_image(data / "organs" / "images" / "ct.nii.gz")
    labels = limner.read_labels(data / "organs" / "masks" / "ct.nii.gz", like=scan)
    for number in (1, 2, 3, 5):
        box = bounding_box(dilate(labels == number, 12))
        truth = labels[box] == number
        inside, outside, shown = distance_to(~truth), distance_to(truth), np.zeros(truth.shape, bool)
        for axis, index in enumerate(np.unravel_index(inside.argmax(), truth.shape)):
            np.moveaxis(shown, axis, 0)[index] = True
        seeds = shown * np.select([inside > 0.6 * inside.max(), abs(outside - 5.6) < 0.6], [1, 2])
        yield scan.data[box], seeds, truth, True, {}


def synthetic():
    scenes = (make(seed) for seed in range(3) for make in (lambda n: noisy_regions(96, 0.25, n), lambda n: blob(rng=n)))
    return [(scene.image, scene.seeds, scene.truth == 1, True, {}) for scene in scenes]


def mean_iou(problems, **options):
    found = ((limner.random_walker(i, s, **o, **options).labels == 1, t, known) for i, s, t, known, o in problems)
    return np.mean([overlap_scores(mask & known, truth).iou for mask, truth, known in found])


def outlining(data):
    """IoU from strokes: on 6 synthetic scenes, every fourth GrabCut photograph with sparse scribbles, and 4 organs."""
    sets = {"synthetic": synthetic()}
    if data:
        sets |= {"photographs": list(photographs(data, "sparse", 4)), "CT": list(organs(data))}
    for name, (options, names) in OUTLINING.items():
        with replaced(names):
            yield {"walker": name} | {title: mean_iou(each, **options) for title, each in sets.items()}


def scribbles(data):
    """IoU on all 25 GrabCut photographs, from people's scribbles."""
    for strokes in ("sparse", "full") if data else ():
        problems = list(photographs(data, strokes, 1))
        yield {"scribbles": strokes, "Published": mean_iou(problems, published=True), "Enhanced": mean_iou(problems)}


def box_around(truth, margin):
    """The corners of a box that leaves 3 pixels and a `margin`, as a share of the object's size, within the image."""
    low, high = (end(np.argwhere(truth), 0) for end in (np.min, np.max))
    room = 3 + margin * (high - low)
    return np.clip([low - room, high + room], 0, np.array(truth.shape) - 1).astype(int).ravel().tolist()


def walked_in_box(image, top, left, bottom, right):
    """The box is the line of background that the page draws."""
    line = Stroke(2, 3, [(top, left), (top, right), (bottom, right), (bottom, left), (top, left)])
    return limner.random_walker(image, paint(image.shape[:2], [line]), channel_axis=-1).labels == 1


def cut_in_box(image, top, left, bottom, right):
    cv2.setRNGSeed(0)
    box = left + 1, top + 1, right - left - 1, bottom - top - 1
    return cv2.grabCut(image, None, box, None, None, 5, cv2.GC_INIT_WITH_RECT)[0] % 2 == 1


def boxes(data, methods=(("Enhanced", walked_in_box), ("OpenCV's GrabCut", cut_in_box))):
    """IoU from one box: a tight one, and one with a tenth of the object's size to spare on each side."""
    for name in ("grabcut", "aeroplanes", "lesions") if data else ():
        pairs = [(image, limner.read_image(mask).data) for image, mask in cases(data / name, "masks")]
        for kind, margin in {"tight": 0, "loose": 0.1}.items():
            row = {"images": name, "box": kind}
            for title, method in methods:
                found = ((method(image, *box_around(truth == 255, margin)), truth) for image, truth in pairs)
                row[title] = np.mean([overlap_scores(mask & (truth != 128), truth == 255).iou for mask, truth in found])
            yield row


def dabs(truth, rng):
    """Twelve dabs of each class, clear of the outline."""
    seeds = np.zeros(truth.shape, np.uint8)
    for label, region in enumerate((truth, ~truth), 1):
        safe, centres = distance_to(~region) >= 2, np.zeros(truth.shape, bool)
        centres.flat[rng.choice(np.flatnonzero(safe), 12)] = True
        seeds[dilate(centres, 7) & safe] = label
    return seeds


def grains(rng):
    truth = gaussian(rng.normal(size=(256, 256)), 25) > 0
    fine, coarse = (gaussian(rng.normal(size=truth.shape), sigma) for sigma in (1, 1.6))
    return np.where(truth, fine / fine.std(), coarse / coarse.std()), truth


def teaching(data):
    """Dice on 3 other images, taught by 12 dabs a class on one; the median of 3 draws. Images are cut to 256²."""
    rng, cells = np.random.default_rng(0), (scattered_cells(noise=0.5, rng=seed) for seed in range(4))
    sets = {"cells": [(scene.image, scene.truth == 1) for scene in cells], "grains": [grains(rng) for _ in range(4)]}
    for name, step in {"membranes": 1, "tissue": 1, "fibroblasts": 3}.items() if data else ():
        cut = np.s_[: 256 * step : step, : 256 * step : step]
        sets[name] = [(image[cut], limner.read_labels(mask)[cut] > 0) for image, mask in cases(data / name, "masks")][
            :4
        ]
    draws = {name: [dabs(pairs[0][1], rng) for _ in range(3)] for name, pairs in sets.items()}

    def dice(pairs, seeds):
        axis = {"channel_axis": -1 if pairs[0][0].ndim == 3 else None}
        taught = learn_appearance(pairs[0][0], seeds, **axis)
        found = ((limner.random_walker(i, None, appearance=taught, tolerance=0.05, **axis), t) for i, t in pairs[1:])
        return np.mean([overlap_scores(result.labels == 1, truth).dice for result, truth in found])

    for name, names in TEACHING.items():
        with replaced(names):
            yield {"classes": name} | {n: np.median([dice(sets[n], seeds) for seeds in draws[n]]) for n in sets}


TABLES = (scribbles, boxes, outlining, teaching)
