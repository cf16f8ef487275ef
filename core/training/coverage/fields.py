"""Training fields: the mixture of scenes and sizes, the targets, and batches of crops."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from limner.arrays import Array
from limner.networks.inputs import INPUTS, network_input
from training.coverage import appearance
from training.coverage.bowl import Bowl
from training.coverage.camera import photograph
from training.coverage.shapes import KINDS, Objects, no_objects, scatter
from training.coverage.textures import SIDE, Rng, chance, log_uniform, texture

# The share of fields with each source of objects and each appearance, in each of the four mixtures.
FIRST, MIXED, MASKS, IMAGES = range(4)
SCENES = {
    ("bowl", "own"): (0.31, 0.36, 0, 0.53),
    ("bowl", "stained"): (0.08, 0.02, 0, 0.02),
    ("bowl", "painted"): (0.02, 0.01, 0, 0.01),
    ("bowl", "mask"): (0.10, 0.12, 0, 0),
    ("shapes", "grey"): (0.21, 0.19, 0, 0.2),
    ("shapes", "stained"): (0.09, 0.03, 0, 0.03),
    ("shapes", "painted"): (0.08, 0.06, 0, 0.06),
    ("shapes", "mask"): (0.04, 0.04, 0, 0),
    ("empty", "grey"): (0.05, 0.05, 0, 0.04),
    ("empty", "painted"): (0.01, 0.005, 0, 0.005),
    ("empty", "stained"): (0.01, 0.005, 0, 0.005),
    ("bowl", "tumour"): (0, 0.04, 0, 0.04),
    ("shapes", "tumour"): (0, 0.07, 0, 0.06),
    ("bowl", "cleaned"): (0, 0, 0.8, 0),
    ("shapes", "cleaned"): (0, 0, 0.2, 0),
}
# The share of fields in each range of diameters. The first and last teach the network that a scale is wrong.
DIAMETERS = {(1.5, 3): 0.03, (3.5, 9): 0.11, (9, 13): 0.17, (13, 24): 0.52, (24, 40): 0.10, (45, 160): 0.07}
CROP, BATCH = 112, 16
_POOL = 400  # Crops come from this many fields, of which one or two are replaced at each step.


def draw_image(rng: Rng, bowl: Bowl, mixture: int) -> tuple[Array, Objects, float]:
    """An image with its channels first, its objects, and their typical diameter."""
    source, look = list(SCENES)[rng.choice(len(SCENES), p=[shares[mixture] for shares in SCENES.values()])]
    is_tissue, is_mask = look in ("stained", "tumour"), look in ("mask", "cleaned")
    diameter = log_uniform(rng, *list(DIAMETERS)[rng.choice(len(DIAMETERS), p=list(DIAMETERS.values()))])
    if is_tissue and 3.5 < diameter < 7:  # So small, a nucleus cannot be told from the stroma's mottling.
        diameter *= 2
    if source == "bowl":
        specimen = bowl.draw(rng)
        image, objects = specimen.cut(rng, diameter, is_mask)
        signal = (image.mean(0) - specimen.ground) / specimen.contrast
        if look == "own" and len(image) == 3 and chance(rng, 0.7):
            image = appearance.recoloured(rng, image)
    elif source == "shapes":
        kind = "nuclei" if is_tissue else str(rng.choice(list(KINDS), p=list(KINDS.values())))
        objects = scatter(rng, diameter, "discs" if is_mask and kind == "sheet" else kind)
        signal, image = appearance.shade(rng, objects, diameter, kind), (objects.labels[None] > 0).astype(np.float32)
    else:
        objects, signal = no_objects(), chance(rng, 0.4) * 0.2 * texture(rng, log_uniform(rng, 0.7, 3))
    if is_mask:
        return (appearance.speckled if look == "mask" else appearance.cleaned)(rng, image), objects, diameter
    if look != "own":
        image = getattr(appearance, look)(rng, signal, objects, diameter)
    if len(image) == 3 and look != "painted" and chance(rng, 0.12):
        image = image.mean(0, keepdims=True)
    harshness = rng.choice([0, 0.5, 1]) if look == "own" else 0.8 if is_tissue else 1
    contrast = _contrast(image, objects) * (0.4 if is_tissue else 1)
    return photograph(rng, image.astype(np.float32), objects, diameter, contrast, harshness), objects, diameter


def draw_field(rng: Rng, bowl: Bowl, mixture: int) -> Array:
    """A field as (rows, cols, values): the network's inputs, its five targets, and where the truth is known."""
    image, objects, diameter = draw_image(rng, bowl, mixture)
    inside = objects.labels > 0
    # An empty field may be the empty part of an image that has objects elsewhere.
    spread = log_uniform(rng, 0.6, 2) * (log_uniform(rng, 1, 30) if not inside.any() and chance(rng, 0.3) else 1)
    inputs = network_input(image.astype(np.float32)[:, None], spread)[0]
    diameters = objects.diameters[objects.labels]
    measurable = inside * np.interp(objects.diameters, [2.5, 3.5, 36, 52], [0, 1, 1, 0])[objects.labels]
    apart = ~_near_another(objects.labels, np.clip(diameter / 9, 1, 3))
    targets = inside, apart, objects.depths()[1], np.log2(diameters / 16), measurable
    weight = objects.known * (1 if 3 < diameter < 45 else 0.25)
    return np.dstack([inputs, *targets, weight]).astype(np.float32)


def batches(rng: Rng, bowl: Bowl, mixture: int, annealing: bool) -> Iterator[Array]:
    """Endless batches of crops, each turned or mirrored at random; a third of the grey images are inverted.

    While `annealing`, fields are replaced half as fast, and every other crop is the one of two that has more seams.
    """
    pool = deque((draw_field(rng, bowl, mixture) for _ in range(_POOL)), _POOL)

    def window() -> Array:
        top, left = rng.integers(-12, SIDE - CROP + 12, 2).clip(0, SIDE - CROP)  # Often against the frame.
        return pool[rng.integers(_POOL)][top : top + CROP, left : left + CROP]

    while True:
        pool.extend(draw_field(rng, bowl, mixture) for _ in range(1 if annealing else 2))
        batch = np.empty((BATCH, CROP, CROP, pool[0].shape[-1]), np.float32)
        for index, crop in enumerate(batch):
            choices = [window() for _ in range(2 if annealing and index % 2 else 1)]
            chosen = min(choices, key=lambda each: each[::3, ::3, INPUTS + 1].sum())
            crop[...] = np.rot90(chosen[:: rng.choice([-1, 1])], int(rng.integers(4)))
            if mixture != MASKS and chance(rng, 0.3) and not crop[::8, ::8, 3:INPUTS].any():
                crop[..., :3] *= -1
        yield batch


def _contrast(image: Array, objects: Objects) -> float:
    """How far the objects stand from their ground, or their own variation where they leave no ground."""
    values, inside = image[:, ::2, ::2], objects.labels[::2, ::2] > 0
    if not inside.any():
        return float(values.mean()) / 2
    if inside.mean() > 0.8:
        return 2 * float(values.std((1, 2)).mean()) + 1e-4
    return float(abs(values[:, inside].mean(1) - values[:, ~inside].mean(1)).mean()) + 1e-4


def _near_another(labels: Array, reach: float) -> Array:
    """Where an object's pixel is within `reach` of another object."""
    padded, near = np.pad(labels.astype(np.int16), 3), np.zeros(labels.shape, bool)
    own = padded[3:-3, 3:-3]
    for row, col in np.argwhere(np.hypot(*np.mgrid[-3:4, -3:4]) <= reach):
        beside = padded[row : row + SIDE, col : col + SIDE]
        near |= (beside != own) & (beside > 0)
    return near & (own > 0)
