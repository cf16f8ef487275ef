"""ICA edge detection: Published and Enhanced, and what each stage of Enhanced adds."""

from contextlib import nullcontext
from functools import cache
from unittest.mock import patch

import numpy as np
import skimage.data
import skimage.feature

import limner
from limner.edges import dct_basis, train_basis
from limner.edges.denoising import denoiser
from limner.metrics.edges import edge_scores
from limner.metrics.fidelity import psnr

SIDE = 256
THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.85, 1)  # Canny's, as shares of those that give the ideal edges.


def middle(image):
    top, left = ((length - SIDE) // 2 for length in image.shape[:2])
    return image[max(top, 0) :, max(left, 0) :][:SIDE, :SIDE]


def read(folder):
    return [limner.read_image(path).data for path in sorted(folder.iterdir())]


@cache
def photographs(shared):
    """Clean grey images from 0 to 1 that no shipped weights have seen."""
    images = [skimage.data.camera(), skimage.data.coins(), skimage.data.astronaut().mean(-1)]
    return [middle(image) / 255 for image in (read(shared / "photographs/images") if shared else images)]


def with_noise(images, sigma):
    rng = np.random.default_rng(0)
    return [(clean, clean + rng.normal(0, sigma, clean.shape)) for clean in images]


def mean_psnr(pairs, **options):
    return np.mean([psnr(limner.denoise(noisy, **options), clean, data_range=1) for clean, noisy in pairs])


def skipping(stage, when=lambda *arguments: True):
    """A context in which the denoiser leaves out a stage."""
    real = getattr(denoiser, stage)
    return patch.object(denoiser, stage, lambda *arguments: iter(()) if when(*arguments) else real(*arguments))


def white_noise(shared):
    """PSNR in dB, and Pratt's figure at the best threshold, on photographs with Gaussian noise of unknown σ."""
    for name, options in {
        "Published": {"published": True},
        "Enhanced": {},
        "non-local means": {"method": "nlm"},
    }.items():
        row = {"method": name}
        for sigma in (0.1, 0.2):
            errors, merits = [], []
            for clean, noisy in with_noise(photographs(shared), sigma):
                result, ideal = limner.denoise(noisy, **options), skimage.feature.canny(clean, 1.4, 0.1, 0.2)
                errors.append(psnr(result, clean, data_range=1))
                found = (skimage.feature.canny(result, 1.4, 0.1 * share, 0.2 * share) for share in THRESHOLDS)
                merits.append([edge_scores(edges, ideal).pratt for edges in found])
            row |= {f"PSNR, σ = {sigma}": round(np.mean(errors), 2), f"Pratt, σ = {sigma}": np.mean(merits, 0).max()}
        yield row


def passes(shared):
    """PSNR in dB at σ = 0.1 when a pass of Enhanced is left out, with no retraining."""
    pairs = with_noise(photographs(shared), 0.1)
    changes = {"nothing": nullcontext(), "the first pass, on the basis": skipping("shrink_by_context")}
    for number in range(len(denoiser.GRIDS)):
        changes[f"network pass {number + 1}"] = skipping("network_pass", lambda *given, n=number: given[-1] == n)
    for name, change in (changes | {"all network passes": skipping("network_pass")}).items():
        with change:
            yield {"left out": name, "PSNR": round(mean_psnr(pairs), 2)}


def bases(shared):
    """The dB that a basis gains over cosines at σ = 0.1. One half of each image trains, and the other is denoised."""
    images = {name: getattr(skimage.data, name)() / 255 for name in ("camera", "coins", "page", "brick")}
    for name, image in images.items():
        seen, unseen = np.array_split(image, 2, axis=1)
        pairs = with_noise([middle(unseen)], 0.1)
        choices = {
            "shipped ICA": None,
            "own, clean": train_basis([seen], patches=20_000),
            "own, noisy": train_basis([pairs[0][1]], patches=20_000),
        }
        for variant, published in (("Published", True), ("Enhanced", False)):
            gains = {key: mean_psnr(pairs, published=published, basis=basis) for key, basis in choices.items()}
            cosines = mean_psnr(pairs, published=published, basis=dct_basis())
            yield {"image": name, "variant": variant} | {key: round(gain - cosines, 2) for key, gain in gains.items()}


TABLES = (white_noise, passes, bases)
