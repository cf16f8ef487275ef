"""ICA edge detection: Published and Enhanced, and what each stage of Enhanced adds."""

from contextlib import nullcontext
from functools import cache
from itertools import product
from pathlib import Path
from unittest.mock import patch

import imagecodecs
import numpy as np
import scipy.ndimage as ndi
import skimage.data
import skimage.feature

import limner
from limner.edges import boundaries, boundary_weights, dct_basis, find_edges, remove_noise, train_basis
from limner.edges.denoising import adaptive, noise_model, spectrum
from limner.grid.noise import white_level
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
    real = getattr(adaptive, stage)
    return patch.object(adaptive, stage, lambda *arguments: iter(()) if when(*arguments) else real(*arguments))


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
    for number in range(len(adaptive.GRIDS)):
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
            "own, FastICA alone": train_basis([seen], patches=20_000, refine=False),
            "own, refined": train_basis([seen], patches=20_000),
            "refined on the noisy half": train_basis([pairs[0][1]], patches=20_000),
        }
        for variant, published in (("Published", True), ("Enhanced", False)):
            gains = {key: mean_psnr(pairs, published=published, basis=basis) for key, basis in choices.items()}
            cosines = mean_psnr(pairs, published=published, basis=dct_basis())
            yield {"image": name, "variant": variant} | {key: round(gain - cosines, 2) for key, gain in gains.items()}


def gain(pairs, **options):
    """The mean dB by which denoising lowers the error."""
    gains = []
    for clean, noisy in pairs:
        result = limner.denoise(noisy, channel_axis=-1 if clean.shape[-1] == 3 else None, **options)
        gains.append(psnr(result, clean, data_range=1) - psnr(noisy, clean, data_range=1))
    return round(np.mean(gains), 2)


def real_noises(shared):
    """Pairs of a clean and a noisy image, for each kind of noise."""
    rng, images = np.random.default_rng(0), photographs(shared)[::2]
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.fftfreq(SIDE))
    ramp = np.sqrt(frequency) * np.exp(-((frequency / 0.3) ** 2))  # As filtered back-projection leaves it.

    def filtered(gain):
        noise = np.fft.ifft2(np.fft.fft2(rng.normal(size=gain.shape)) * gain).real
        return 0.05 * noise / noise.std()

    def jpeg(image):
        return imagecodecs.jpeg_decode(imagecodecs.jpeg_encode(np.uint8(255 * image.clip(0, 1)), 50)) / 255

    if shared:
        both = (read(shared / "camera-noise" / part) for part in ("clean", "images"))
        yield (
            "cameras at high ISO",
            [(middle(clean) / 255, middle(noisy) / 255) for clean, noisy in zip(*both, strict=True)],
        )
    yield "JPEG of quality 50", [(clean, jpeg(noisy)) for clean, noisy in with_noise(images, 0.06)]
    yield "enlarged twice", [[ndi.zoom(x[64:192, 64:192], 2) for x in pair] for pair in with_noise(images, 0.06)]
    yield "CT's spectrum", [(clean, clean + filtered(ramp)) for clean in images]
    yield (
        "blurred by 1.5 px",
        [(clean, clean + filtered(np.exp(-2 * (1.5 * np.pi * frequency) ** 2))) for clean in images],
    )
    for peak in (30, 1):
        yield f"photons, {peak} at white", [(clean, rng.poisson(peak * clean) / peak) for clean in images]


def real_noise(shared):
    """The dB gained on noise that is not white, by each variant and by Enhanced without one of its stages."""
    changes = {
        "Enhanced": nullcontext(),
        "no spectrum": patch.object(spectrum, "white_level", lambda blocks: (white_level(blocks)[0], True)),
        "one level for all codes": patch.object(adaptive, "_OWN_LEVEL", 0),
        "one scale": patch.object(adaptive, "_REDUCTIONS", ()),
        "no Anscombe": patch.object(noise_model, "_variance_line", lambda stack: None),
    }
    for kind, pairs in real_noises(shared):
        row = {"noise": kind, "Published": gain(pairs, published=True)}
        for name, change in changes.items():
            with change:
                row[name] = gain(pairs)
        yield row


def crops(shared):
    """The dB gained on a crop's correlated noise, measured in the crop alone, and in the image that it was cut from."""
    for kind, pairs in real_noises(shared):
        if kind.startswith("photons"):
            continue
        row = {"noise": kind}
        for side in (48, 96):
            gains = []
            for (clean, noisy), corner in product(pairs, (20, 140)):
                window = np.s_[corner : corner + side, corner : corner + side]
                options = {"channel_axis": -1 if clean.ndim == 3 else None}
                results = [remove_noise(noisy[window], noise_from=whole, **options).image for whole in (None, noisy)]
                before, *after = (psnr(each, clean[window], data_range=1) for each in (noisy[window], *results))
                gains.append(np.subtract(after, before))
            row |= dict(
                zip((f"{side} px, alone", f"{side} px, from the whole"), np.mean(gains, 0).round(2), strict=True)
            )
        yield row


def volumes(shared):
    """The dB gained on 16 slices with white noise of 0.6 times their deviation, alone and four at a time."""
    paths = [
        Path(__file__).parents[3] / "static/samples/organ.nii.gz",
        *([shared / "volumes/MR_Gd.nii.gz"] if shared else []),
    ]
    for path in paths:
        data = limner.read_image(path).data * 1.0
        clean = data[
            tuple(np.s_[n // 2 - side : n // 2 + side] for n, side in zip(data.shape, (8, 32, 32), strict=True))
        ]
        pairs, row = with_noise([clean], 0.6 * clean.std()), {"volume": path.name}
        for name, size in (("slice by slice", 1), ("Enhanced", 4)):
            with patch.object(noise_model, "_GROUP", size):
                row[name] = gain(pairs)
        yield row


def outline_f(edges, people):
    """F within 3 pixels. A find is right if anyone drew there, and recall is averaged over the people."""
    disc = np.hypot(*np.mgrid[-3:4, -3:4]) <= 3
    near, drawn = ndi.binary_dilation(edges, disc), (people >> bit & 1 > 0 for bit in range(8))
    precision = ndi.binary_dilation(people > 0, disc)[edges].mean() if edges.any() else 0
    recall = np.mean([near[each].mean() for each in drawn if each.any()])
    return 2 * precision * recall / max(precision + recall, 1e-9)


def outlines(shared):
    """F against people's outlines in 15 photographs, and without each of Enhanced's cues. Published has a step of 2."""
    if not shared:
        yield {"data": "This needs the research-only photographs."}
        return
    images, drawings = (
        [limner.read_image(path).data for path in sorted((shared / "boundaries" / part).iterdir())]
        for part in ("images", "people")
    )
    cues = {"Enhanced": nullcontext()} | {
        f"no {cue.lower()}": patch.object(boundaries, f"_{cue}", 0) for cue in ("TEXTURE", "COLOUR", "CLUTTER")
    }
    cues["no quiet"] = patch.object(boundaries, "_QUIET", 1)
    for sigma in (0, 0.15):
        scores = {name: [] for name in ("Published", "Enhanced, plain Canny", *cues)}
        for (_, noisy), people in zip(with_noise([image / 255 for image in images], sigma), drawings, strict=True):
            scores["Published"].append(
                outline_f(limner.detect_edges(noisy, published=True, step=2, channel_axis=-1).edges, people)
            )
            clean = remove_noise(noisy, channel_axis=-1)
            weights = {"Enhanced, plain Canny": None}
            for name, change in cues.items():
                with change:
                    weights[name] = boundary_weights(clean.image, channel_axis=-1)
            for name, each in weights.items():
                found = find_edges(clean.image, weights=each, removed_noise=clean.coarse_sigma, channel_axis=-1)
                scores[name].append(outline_f(found.edges, people))
        yield {"σ": sigma} | {name: round(np.mean(each), 3) for name, each in scores.items()}


TABLES = (white_noise, passes, real_noise, crops, volumes, bases, outlines)
