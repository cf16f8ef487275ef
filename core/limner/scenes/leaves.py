"""A leaf beside a pebble on sand: an object whose colours vary from scene to scene, and a distractor."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.grid.resample import enlarge
from limner.options import Rng, as_generator, optional_number, whole_number

# A leaf's colours from summer to late autumn.
_SEASONS = np.array([(44, 104, 44), (96, 146, 48), (206, 172, 44), (220, 112, 30), (164, 38, 34)])
_SAND, _SLATE = np.array([214, 200, 176]), np.array([66, 82, 112])


@dataclass(frozen=True, eq=False)
class LeafScene:
    """An RGB uint8 `image`, with the `mask` of its leaf and that of the `distractor`, the pebble."""

    image: Array
    mask: Array
    distractor: Array
    season: float


def leaf_scene(rng: Rng = None, *, size: int = 256, season: float | None = None) -> LeafScene:
    """Draw a leaf beside a pebble on sand. Both reach into the central box.

    Parameters
    ----------
    rng : Generator or int, optional
        A random generator, or a seed for one.
    size : int
        The side of the square image. One seed gives the same scene at every size.
    season : float, optional
        From 0, a green leaf, to 1, a red one; by default it is drawn at random. A leaf turns from its margin inwards,
        so an autumn leaf keeps some green along its midrib.

    Returns
    -------
    LeafScene
        The image, with the masks of the leaf and of the pebble.

    Examples
    --------
    >>> scene = leaf_scene(0, size=32, season=1)
    >>> scene.image.shape, scene.mask.shape
    ((32, 32, 3), (32, 32))
    """
    size, season = whole_number(size, "size", 16), optional_number(season, "season", 0, 1)
    rng = as_generator(rng)
    drawn, heading, length, bend, radius = rng.uniform((0, 0, 0.3, -0.25, 0.125), (1, 2 * np.pi, 0.35, 0.25, 0.15))
    season = float(drawn if season is None else season)
    axis = (np.arange(size, dtype=np.float32) + 0.5) / size - 0.5
    rows, cols = axis[:, None] - float(rng.uniform(-0.03, 0.03)), axis[None] - float(rng.uniform(-0.03, 0.03))
    cos, sin = float(np.cos(heading)), float(np.sin(heading))
    along, across = cos * cols + sin * rows, cos * rows - sin * cols
    blotches, ripples, speckles, grain = (_noise(rng, size, waves) for waves in (9, 4, 48, 128))

    # The leaf. Its "depth" is the distance inside its outline, as a share of the image's side.
    t = along / float(length)  # From -1 at the stalk to 1 at the tip.
    side = across + 0.11 - float(bend * length) * (t * t - 0.4)
    vein = t - 3.2 * abs(side)
    width = 0.15 * (1 - t * t) * (1 - 0.3 * t) * (1 + 0.07 * (vein * 9 % 1 - 0.5))
    leaf_depth = np.maximum(width - abs(side), np.minimum(0.008 - abs(side), (0.2 - abs(t + 1)) * float(length)))
    margin = np.clip(abs(side) / np.maximum(width, 0.02), 0, 1)
    turned = season * (0.15 + 1.05 * np.minimum(1.6 * margin, 1)) + 0.07 * blotches
    leaf = np.stack([np.interp(turned, np.linspace(0, 1, len(_SEASONS)), channel) for channel in _SEASONS.T], -1)
    veins = np.maximum(np.exp(-((side / 0.005) ** 2)), 0.6 * np.exp(-(((vein * 4 % 1 - 0.5) / 0.05) ** 2)))
    leaf *= (0.95 + 0.05 * np.sign(side) + 0.035 * speckles + 0.25 * veins)[..., None]

    # The pebble: a lumpy ellipse, lit from the top left.
    x, y = (along - float(rng.uniform(-0.1, 0.1))) / float(1.25 * radius), (across - 0.165) / float(radius)
    reach = np.hypot(x, y) * (1 + 0.05 * ripples)
    light = np.sqrt(np.maximum(1 - reach**2, 0)) - 0.35 * (x * (cos + sin) + y * (cos - sin))
    pebble = _SLATE * (0.8 + 0.35 * light + 0.06 * grain + 0.04 * speckles)[..., None]
    pebble_depth = (1 - reach) * float(radius)

    image = _SAND * (1 + 0.012 * ripples + 0.015 * speckles + 0.03 * grain)[..., None]
    for depth, colours in ((pebble_depth, pebble), (leaf_depth, leaf)):
        cover = np.clip(depth * size + 0.5, 0, 1)
        shadow = np.roll(gaussian(cover, size / 100), (size // 100, size // 100), (0, 1))
        image *= 1 - 0.16 * shadow[..., None]
        image += cover[..., None] * (colours - image)
    mask = leaf_depth > 0
    return LeafScene(np.clip(image, 0, 255).round().astype(np.uint8), mask, (pebble_depth > 0) & ~mask, season)


def _noise(rng: np.random.Generator, size: int, waves: int) -> Array:
    """Smooth noise of about unit strength, with `waves` features across the scene."""
    field = enlarge(rng.standard_normal((waves, waves), np.float32), (waves * 8,) * 2, 8, order=1)
    at = ((np.arange(size) + 0.5) * len(field) / size).astype(np.intp)
    return 1.5 * field[np.ix_(at, at)]
