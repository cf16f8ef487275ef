"""How objects look. A signal is about 1 on objects and 0 between them; an image has its channels first."""

import numpy as np

from limner import estimate_coverage
from limner.arrays import Array
from limner.scenes.masks import corrupt
from training.coverage.shapes import Objects, scatter
from training.coverage.textures import Rng, blur, chance, log_uniform, texture

# Optical densities in red, green and blue, after Ruifrok and Johnston 2001.
HAEMATOXYLIN, EOSIN, DAB = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])


def shade(rng: Rng, objects: Objects, diameter: float, kind: str) -> Array:
    """The signal of synthetic objects: flat, domed or ringed, and plain, mottled or speckled."""
    depth, share = objects.depths()
    signal = np.exp(rng.uniform(0, 0.5) * rng.normal(size=len(objects.diameters)).clip(-2, 2.5))[objects.labels]
    rim = np.exp(-(((depth - 0.5) / max(diameter * rng.uniform(0.03, 0.12), 0.7)) ** 2))
    profile = rng.choice(
        ["flat", "dome", "dark rim", "ring"], p=[0, 0.25, 0.6, 0.15] if kind == "sheet" else [0.4, 0.3, 0.15, 0.15]
    )
    if profile == "dome":
        signal *= 1.2 - rng.uniform(0.3, 0.9) * (1 - share) ** 2
    elif profile == "dark rim":
        signal *= 1 - rng.uniform(0.25, 0.9 if kind == "sheet" else 0.6) * rim
    elif profile == "ring" and diameter > 8:
        signal *= 1 - rng.uniform(0.2, 0.7 if kind == "nuclei" else 1) * (1 - rim)
    if chance(rng, 0.85 if kind == "nuclei" else 0.35):
        signal *= np.exp(rng.uniform(0, 0.25) * texture(rng, diameter * log_uniform(rng, 0.015, 0.1)))
        signal *= np.exp(rng.uniform(0, 0.2) * texture(rng, diameter * 0.3))
    if diameter > 10 and chance(rng, 0.55 if kind == "nuclei" else 0.1):  # Chromocentres or nucleoli.
        spots = np.clip(2 * (texture(rng, diameter * rng.uniform(0.025, 0.08)) - rng.uniform(1, 2)), 0, 1)
        signal *= 1 + rng.choice([-0.6, 1.5]) * rng.uniform(0.3, 1) * spots * (share > 0.2)
    return (signal * (objects.labels > 0)).astype(np.float32)


def cytoplasm(rng: Rng, objects: Objects, diameter: float) -> Array:
    """A ragged haze from 0 to about 1 around the objects."""
    near = blur((objects.labels > 0).astype(np.float32), diameter * rng.uniform(0.25, 0.6))
    body = np.clip(near * np.exp(0.5 * texture(rng, diameter / 3)) * rng.uniform(3, 12) - 0.3, 0, 1)
    return body * np.exp(rng.uniform(0, 0.3) * texture(rng, diameter * log_uniform(rng, 0.04, 0.2), chance(rng, 0.4)))


def grey(rng: Rng, signal: Array, objects: Objects, diameter: float) -> Array:
    """Fluorescence, or with a halo or relief as in phase contrast and side light."""
    if chance(rng, 0.25):
        signal = signal + rng.uniform(0.05, 0.4) * cytoplasm(rng, objects, diameter)
    if chance(rng, 0.1):
        signal = signal - rng.uniform(0.4, 1) * blur(signal, diameter * rng.uniform(0.1, 0.3))
    elif chance(rng, 0.08):
        relief = np.gradient(blur(signal, diameter / 14), axis=rng.integers(2))
        signal = rng.uniform(0.2, 1) * signal + diameter * rng.uniform(0.1, 0.3) * relief
    if chance(rng, 0.4):
        signal = signal + rng.uniform(0, 0.1) * texture(rng, log_uniform(rng, 0.7, 12), chance(rng, 0.3))
    return signal[None] + log_uniform(rng, 0.03, 4)


def painted(rng: Rng, signal: Array, objects: Objects, diameter: float) -> Array:
    """Coloured objects on a coloured ground, or fluorescent ones in a composite with their cytoplasm."""
    if chance(rng, 0.3):
        colours = rng.permutation(3)[:2] if chance(rng, 0.5) else np.array([2, rng.integers(2)])
        own, other = np.eye(3)[colours][..., None, None]
        haze = (
            rng.uniform(0, 1.2) * chance(rng, 0.6) * cytoplasm(rng, objects, diameter) * (1 - 0.6 * signal.clip(0, 1))
        )
        return (own + rng.uniform(0, 0.4, (3, 1, 1))) * signal + other * haze + rng.uniform(0.01, 0.15)
    ground = np.clip(rng.uniform(0.1, 0.9) + rng.normal(0, 0.1, 3), 0.03, 1)
    lighter = chance(rng, 1.1 - ground.mean())
    change = ((1.1 - ground) if lighter else -ground) * rng.uniform(0.2, 0.8) + rng.normal(0, 0.12, 3)
    changes = change[:, None] + rng.normal(0, rng.uniform(0, 0.09), (3, len(objects.diameters)))
    mottling = rng.uniform(0, 0.02) * texture(rng, log_uniform(rng, 0.7, 12), chance(rng, 0.3))
    return np.maximum(ground[:, None, None] + changes[:, objects.labels] * signal + mottling, 0)


def tumour(rng: Rng, signal: Array, objects: Objects, diameter: float) -> Array:
    """A thick section in which both stains reach everywhere, and large nuclei are pale."""
    paleness = rng.uniform(0, 0.35) * rng.normal(size=len(objects.diameters)).clip(-2, 1.5)
    paleness += rng.uniform(0, 0.9) * np.log(objects.diameters / diameter).clip(-0.5, 0.7)
    signal = blur(signal.clip(0, 2) * np.exp(-paleness)[objects.labels] * (objects.labels > 0), rng.uniform(0.3, 1))
    image = stained(rng, rng.uniform(0.55, 1.1) * signal, objects, diameter, uptake=(0.15, 0.55))
    near = rng.uniform(0, 0.35) * cytoplasm(rng, objects, diameter)
    eosin = rng.uniform(0.1, 0.7) * np.sqrt(signal) + near
    return image * np.exp(-(EOSIN + rng.uniform(0.1, 0.35))[:, None, None] * eosin)


def stained(
    rng: Rng, signal: Array, objects: Objects, diameter: float, uptake: tuple[float, float] = (0.04, 0.45)
) -> Array:
    """Nuclei in a section with stroma, clear gaps and red cells, under haematoxylin and eosin or DAB (Beer's law).

    `uptake` is the range of the stroma's haematoxylin, as a share of that of a nucleus with a signal of 1.
    """
    nuclei = blur((objects.labels > 0).astype(np.float32), 0.6)

    def mottled(strength: float) -> Array:
        fine = texture(rng, diameter * log_uniform(rng, 0.03, 0.12), chance(rng, 0.6))
        coarse = texture(rng, diameter * log_uniform(rng, 0.15, 1.5), chance(rng, 0.4))
        return np.exp(strength * (rng.uniform(0.3, 1) * fine + rng.uniform(0.3, 1) * coarse))

    tissue = mottled(rng.uniform(0.1, 0.4))
    for low, high in ((0.06, 0.25), (0.25, 1.5)):  # Clefts and vacuoles, then lumens and fat.
        gaps = texture(rng, diameter * log_uniform(rng, low, high), chance(rng, 0.4)) + 0.25 * texture(
            rng, diameter / 12
        )
        tissue *= np.clip((rng.uniform(0.2, 2.2) - gaps) * log_uniform(rng, 0.8, 5), 0.04, 1)
    if chance(rng, 0.3):  # Cytoplasm that is denser, or clearer, beside the nuclei.
        tissue *= 1 + rng.uniform(-0.7, 0.7) * cytoplasm(rng, objects, diameter).clip(0, 1)
    strength = log_uniform(rng, 0.7, 2.6)
    beneath = strength * rng.uniform(*uptake) * tissue * mottled(0.15)
    nuclear = strength * np.maximum(signal, 0) ** rng.uniform(0.6, 1) + beneath * (1 - 0.6 * nuclei)
    counter = log_uniform(rng, 0.12, 1.2) * tissue * (1 - rng.uniform(0.2, 0.9) * nuclei)
    if diameter > 8 and chance(rng, 0.2):
        red_cells = (scatter(rng, diameter * rng.uniform(0.5, 0.9), "nuclei").labels > 0) & (texture(rng, 20) > 0.5)
        counter += rng.uniform(0.5, 1.5) * blur(red_cells * (1 - nuclei), 0.7)
    first = abs(HAEMATOXYLIN + rng.normal(0, 0.07, 3) + [0, 0.08, 0.06])
    second = abs(EOSIN + rng.uniform(0, [0.25, 0, 0.4]))
    density = first[:, None, None] * nuclear + second[:, None, None] * counter
    if chance(rng, 0.15):
        positive = (rng.random(len(objects.diameters)) < rng.random())[objects.labels] * nuclei
        density = (first[:, None, None] * (1 - positive) + DAB[:, None, None] * positive) * nuclear
        density += DAB[:, None, None] * counter * rng.uniform(0, 0.4)
    return np.exp(-density) * rng.uniform(0.88, 1, (3, 1, 1))


def recoloured(rng: Rng, image: Array) -> Array:
    """A photograph of a stain, as another laboratory's would look."""
    density = -np.log(np.maximum(image, 0.01))
    density -= rng.random() * np.quantile(density[:, ::4, ::4], 0.03, axis=(1, 2), keepdims=True)
    return np.exp(-np.tensordot(np.eye(3) + rng.normal(0, 0.1, (3, 3)), density, 1) * log_uniform(rng, 0.6, 1.7))


def speckled(rng: Rng, mask: Array) -> Array:
    """A mask as it is, or with salt and pepper, or with those cleaned away again."""
    if chance(rng, 0.5):
        return mask
    noisy = (rng.random(mask.shape) < np.where(mask > 0.5, rng.uniform(0.72, 1), rng.uniform(0, 0.1))).astype(
        np.float32
    )
    return noisy if chance(rng, 0.7) else np.clip((blur(noisy, rng.uniform(0.6, 1.2)) - 0.45) * 8 + 0.5, 0, 1)


def cleaned(rng: Rng, mask: Array) -> Array:
    """A mask as `split_objects` shows it to the network: clean, or with salt and pepper that were cleaned away."""
    if chance(rng, 0.6):
        return mask
    noisy = corrupt(rng, mask[0] > 0.5, log_uniform(rng, 0.01, 0.12), rng.uniform(0.03, 0.35))
    return (estimate_coverage(noisy) > 0.5)[None].astype(np.float32)
