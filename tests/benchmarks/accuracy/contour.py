"""The active contour, from the central box with the other half of a set's prior, and from drawn boxes with none."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import permutations
from unittest.mock import patch

import numpy as np
import skimage.data

import limner
from limner.contour import Prior, box, ellipse, problem
from limner.contour.solver import cuts
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.metrics.overlap import overlap_scores
from limner.scenes.leaves import leaf_scene

# What to leave out: options, then `features` whose names pass a test, or `constants` to set.
STAGES = {
    "nothing": {},
    "the whole prior term, λ = 0": {"prior_weight": 0},
    "its classification term": {"evidence_weight": 0},
    "its χ²": {"constants": patch.object(problem, "PRIOR", 1e-9)},
    "eigen-distributions, k = 0": {"k": 0},
    "the constraint, ν = 0": {"constraint_weight": 0},
    "the saliency maps": {"features": lambda name: not name.startswith("bank")},
    "the filter bank": {"features": lambda name: name.startswith("bank")},
    "colour": {"colour": False},
    "the pull of edges": {"edge_weight": 0},
    "dropping minor parts": {"constants": patch.multiple(cuts, _MINOR=0, _SPECK=0)},
}


def two_textures(seed):
    """An ellipse of fine black and white grain on coarse grain, with one channel."""
    rng = np.random.default_rng(seed)
    mask = ellipse((96, 96), rng.uniform((10, 10, 60, 60), (36, 36, 86, 86)))
    fine, coarse = (np.sign(gaussian(rng.normal(size=mask.shape), width)) for width in (0, 3))
    return np.where(mask, fine, coarse)[..., None], mask


@cache
def data_sets(shared):
    """By name, a list of (image, mask) and the example that each makes."""
    leaves = [leaf_scene(seed, size=96) for seed in range(16)]
    found = {"leaves": [(leaf.image, leaf.mask) for leaf in leaves], "textures": list(map(two_textures, range(8)))}
    for name in ("aeroplanes", "lesions") if shared else ():
        found[name] = [
            (limner.read_image(path).data, limner.read_image(shared / name / "masks" / f"{path.stem}.png").data > 127)
            for path in sorted((shared / name / "images").iterdir())
        ]
    return {
        name: (pairs, limner.train_prior(*zip(*pairs, strict=True), channel_axis=-1).examples)
        for name, pairs in found.items()
    }


def f_measure(data, split, taught=True, features=lambda _: False, constants=None, **options):
    """The mean F-measure, β² = 0.3. Split 0 halves the files alternately, and any other at random."""
    pairs, examples = data
    # A feature is left out by giving it another name in each example.
    examples = [replace(e, features=[name + e.name * features(name) for name in e.features]) for e in examples]
    order, scores = np.random.default_rng(split).permutation(len(pairs)) if split else range(len(pairs)), []
    for first in (0, 1):
        prior = Prior(tuple(examples[index] for index in order[first::2])) if taught else None
        for image, truth in (pairs[index] for index in order[1 - first :: 2]):
            with constants or nullcontext():
                mask = limner.active_contour(image, box(truth.shape), prior, channel_axis=-1, **options).mask
            scores.append(overlap_scores(mask, truth, beta_squared=0.3).f_measure)
    return float(np.mean(scores))


def scores(shared):
    """F-measure on the first split. Typical, lowest and highest are of Enhanced over five splits."""
    for name, data in data_sets(shared).items():
        splits = [f_measure(data, split) for split in range(5)]
        yield {
            "data": name,
            "Published": f_measure(data, 0, published=True),
            "Enhanced": splits[0],
            "typical": np.mean(splits),
            "lowest": min(splits),
            "highest": max(splits),
            "Enhanced, no prior": f_measure(data, 0, taught=False),
        }


def ablation(shared):
    """F-measure of Enhanced without one stage, as the mean of the first two splits."""
    sets = {name: data for name, data in data_sets(shared).items() if name != "lesions"}
    for stage, change in STAGES.items():
        means = {name: np.mean([f_measure(data, split, **change) for split in (0, 1)]) for name, data in sets.items()}
        yield {"without": stage} | means


def box_round(truth, rng):
    """The object's bounding box, with each side moved out by 2% to 20% of its size."""
    places = np.argwhere(truth)
    ends = np.array([places.min(0), places.max(0) + 1])
    return box(truth.shape, (ends + [[-1], [1]] * rng.uniform(0.02, 0.2, ends.shape) * (ends[1] - ends[0])).ravel())


def box_within(truth, rng):
    """A square of a quarter of the object's width, centred on one of its pixels."""
    centre, reach = rng.choice(np.argwhere(truth)), truth.sum() ** 0.5 / 8
    return box(truth.shape, (*(centre - reach), *(centre + reach)))


def dab_inside(truth, rng):
    """A disc or a ball wholly inside the object, centred in the deeper half of it."""
    depth = distance_to(~truth)
    centre = rng.choice(np.argwhere(depth >= depth.max() / 2))
    reach = max(depth[*centre] * rng.uniform(0.5, 0.9), 1.5)
    return ellipse(truth.shape, (*(centre + 0.5 - reach), *(centre + 0.5 + reach)))


def drawn_boxes(shared):
    """By name, a list of (image, mask, start)."""
    rng, found = np.random.default_rng(1), {}

    def add(name, image, truth, draw=box_round):
        if not (start := draw(truth, rng)).all():
            found.setdefault(name, []).append((image.reshape(*truth.shape, -1), truth, start))

    def pairs(name):
        for path in sorted((shared / name / "images").iterdir()) if shared else ():
            (mask,) = (shared / name / "masks").glob(path.name.split(".")[0] + ".*")
            yield limner.read_image(path).data, limner.read_image(mask).data

    def on_middle_slice(truth, rng):
        start, middle = np.zeros_like(truth), int(np.median(np.nonzero(truth)[0]))
        start[middle] = box_round(truth[middle], rng)
        return start

    for scan, labels in pairs("organs"):
        for organ in (labels == number for number in (1, 2, 3, 5)):
            areas = organ.sum((1, 2))
            for plane in np.flatnonzero(areas > 0.4 * areas.max())[1::2]:
                add("organs in CT, slices", scan[plane], organ[plane])
            for _ in range(2):
                add("organs in CT, volumes", scan, organ)
                add("organs in CT, volumes from one slice", scan, organ, on_middle_slice)
    for image, labels in (*pairs("nuclei"), *pairs("fibroblasts")):
        add("one nucleus among many", image, labels == rng.choice(labels[labels > 0]))
    for image, mask in pairs("grabcut"):
        add("objects in photographs", image, mask.reshape(*image.shape[:2], -1)[..., 0] > 127)
    for image, mask in pairs("lesions"):
        add("lesions", image, mask > 127)
        add("lesions, from a small box inside", image, mask > 127, box_within)
    textures = [each()[-256:, -256:] for each in (skimage.data.grass, skimage.data.gravel, skimage.data.brick)]
    for inside, outside in 2 * list(permutations([(each - each.mean()) / each.std() for each in textures], 2)):
        truth = ellipse((256, 256), rng.uniform((30, 30, 160, 160), (96, 96, 226, 226)))
        add("grass, gravel and brick", np.where(truth, inside, outside), truth)
    for name in ("organs in CT, slices", "organs in CT, volumes"):
        for image, truth, _ in found.get(name, ()):
            add(f"{name}, from a dab inside", image, truth, dab_inside)
    return found


def dice_from_boxes(cases):
    masks = [limner.active_contour(image, start, channel_axis=-1).mask for image, _, start in cases]
    return [overlap_scores(mask, truth).dice for mask, (_, truth, _) in zip(masks, cases, strict=True)]


def boxes(shared):
    """Dice of Enhanced with no prior, from round the object or inside it. The textures have one mean and variance."""
    for name, cases in drawn_boxes(shared).items():
        dice = dice_from_boxes(cases)
        yield {"data": name, "boxes": len(dice), "mean": np.mean(dice), "median": np.median(dice), "lowest": min(dice)}


TABLES = (scores, ablation, boxes)
