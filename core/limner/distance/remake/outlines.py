"""Fitting the networks of `redrawing` to synthetic scenes under every level of noise."""

import numpy as np

from limner.arrays import Array
from limner.distance.detection import smooth_coverage
from limner.distance.perceptron import Perceptron
from limner.distance.redrawing import Outline
from limner.distance.remake.crowds import blob, crowd
from limner.distance.remake.fitting import fit_perceptron
from limner.scenes.masks import corrupt, lines
from limner.steps import drain


def fit_outline(rng: np.random.Generator, ndim: int, scenes: int, steps: int) -> Perceptron:
    """The prior log odds that a pixel near an outline is inside it, in `ndim` dimensions."""
    cues, truth, known = zip(*(_examples(rng, ndim) for _ in range(scenes)), strict=True)
    return fit_perceptron(
        rng, np.hstack(cues), np.hstack(truth), known=np.hstack(known), hidden=(32, 16), steps=steps, decay=1e-5
    )


def _examples(rng: np.random.Generator, ndim: int) -> tuple[Array, Array, Array]:
    size, largest = (192, 18) if ndim == 2 else (36, 8)
    radius = np.exp(rng.uniform(np.log(3), np.log(largest)))
    count = int(np.clip(0.07 * (size / radius) ** ndim, 6, 90))
    clean = crowd(rng, [blob(rng, np.full(ndim, radius)) for _ in range(count)], size, touching=0.4) > 0
    if rng.random() < 0.3:  # Lines and drawings, with a few objects or none.
        clean = clean & (rng.random() < 0.3) | lines(rng, clean.shape, 8, radius=rng.uniform(0, 2.5))
    noisy = corrupt(rng, clean, np.exp(rng.uniform(np.log(0.003), np.log(0.25))), rng.uniform(0, 0.8) ** 2)
    p, noise, _ = drain(smooth_coverage(noisy, (1,) * ndim, None, None, None))
    evidence = noise.evidence(noisy, noise.salt, noise.fill)
    outline = Outline(p, evidence)
    at = rng.permutation(outline.at)[:3000]
    return outline.cues(at).astype(np.float16), clean.take(at), evidence.take(at)
