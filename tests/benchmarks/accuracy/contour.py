"""The active contour, from the central box. Each half of a set is segmented with the other half's prior."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

import limner
from limner.contour import Prior, box, ellipse, problem
from limner.contour.solver import cuts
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


TABLES = (scores, ablation)
