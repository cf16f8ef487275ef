"""The active contour, from the central box. Each half of a set is segmented with the other half's prior."""

from functools import cache

import numpy as np

import limner
from limner.contour import box
from limner.metrics.overlap import overlap_scores
from limner.scenes.leaves import leaf_scene

STAGES = {
    "Enhanced": {},
    "no prior term, λ = 0": {"prior_weight": 0},
    "no eigen-distributions, k = 0": {"k": 0},
    "no constraint, ν = 0": {"constraint_weight": 0},
    "no evidence": {"evidence_weight": 0},
    "no colour": {"colour": False},
    "no pull of edges": {"edge_weight": 0},
}


@cache
def data_sets(shared):
    """Lists of (RGB image, mask), by name."""
    leaves = [leaf_scene(seed, size=96) for seed in range(16)]
    found = {"leaves": [(leaf.image, leaf.mask) for leaf in leaves]}
    for name in ("aeroplanes", "lesions") if shared else ():
        found[name] = [
            (limner.read_image(path).data, limner.read_image(shared / name / "masks" / f"{path.stem}.png").data > 127)
            for path in sorted((shared / name / "images").iterdir())
        ]
    return found


def f_measure(pairs, split, taught=True, **options):
    """The mean F-measure, β² = 0.3. Split 0 halves the files alternately, and any other at random."""
    order = np.random.default_rng(split).permutation(len(pairs)) if split else range(len(pairs))
    halves, scores = [[pairs[index] for index in order[first::2]] for first in (0, 1)], []
    for train, test in (halves, halves[::-1]):
        prior = limner.train_prior(*zip(*train, strict=True), channel_axis=-1) if taught else None
        for image, truth in test:
            mask = limner.active_contour(image, box(truth.shape), prior, channel_axis=-1, **options).mask
            scores.append(overlap_scores(mask, truth, beta_squared=0.3).f_measure)
    return float(np.mean(scores))


def scores(shared):
    """F-measure. Typical is the mean of five splits; Published, which is far slower, has the first alone."""
    for name, pairs in data_sets(shared).items():
        splits = [f_measure(pairs, split) for split in range(5)]
        yield {
            "data": name,
            "Published": f_measure(pairs, 0, published=True),
            "Enhanced": splits[0],
            "typical": np.mean(splits),
            "lowest": min(splits),
            "highest": max(splits),
            "Enhanced, no prior": f_measure(pairs, 0, taught=False),
        }


def ablation(shared):
    """F-measure of Enhanced with one stage removed, on the first split."""
    for stage, options in STAGES.items():
        yield {"stage": stage} | {name: f_measure(pairs, 0, **options) for name, pairs in data_sets(shared).items()}


TABLES = (scores, ablation)
