"""What goes wrong between the specimen and the file. `contrast` is how far the objects stand from their ground."""

import imagecodecs
import numpy as np

from limner.arrays import Array
from training.coverage.shapes import Objects
from training.coverage.textures import SIDE, Rng, blur, chance, log_uniform, texture

_ROWS, _COLS = np.indices((SIDE, SIDE), np.float32)


def photograph(rng: Rng, image: Array, objects: Objects, diameter: float, contrast: float, harshness: float) -> Array:
    """`image` with faults, each as likely as `harshness` allows. What they hide is taken out of `objects`."""

    def happens(probability: float) -> bool:
        return chance(rng, probability * harshness)

    if happens(0.12):
        image = _dish(rng, image, objects, contrast)
    if happens(0.2):
        image = _debris(rng, image, objects, diameter, contrast)
    if happens(0.85):
        image = blur(image, log_uniform(rng, 0.35, max(0.11 * diameter, 0.9)))
    if happens(0.45):
        image = image * np.exp(rng.uniform(0, 0.3) * texture(rng, log_uniform(rng, 40, 64)))
        image += contrast * rng.uniform(0, 0.35) * texture(rng, max(diameter * log_uniform(rng, 1.5, 4), 20))
    if happens(0.93):
        image = _noise(rng, image, contrast * log_uniform(rng, 0.01, np.clip(diameter / 20, 0.15, 0.8)))
    if happens(0.1):
        image = np.minimum(image, np.median(image) + contrast * rng.uniform(0.7, 1.5))
    if happens(0.22):
        image = _margins(rng, image, objects, contrast)
    if happens(0.08):
        image = _scale_bar(rng, image, objects)
    if happens(0.3):
        low, step = image.min(), max(np.ptp(image) / 255, contrast / log_uniform(rng, 8, 200)) or 1
        pixels = np.ascontiguousarray(np.moveaxis(np.rint((image - low) / step), 0, -1).squeeze(), np.uint8)
        if chance(rng, 0.6):
            pixels = imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(pixels, int(rng.integers(35, 95))))
        image = np.moveaxis(np.atleast_3d(pixels), -1, 0) * step + low
    return image


def _distance(row: float, col: float) -> Array:
    return np.sqrt((_ROWS - row) ** 2 + (_COLS - col) ** 2)


def _dish(rng: Rng, image: Array, objects: Objects, contrast: float) -> Array:
    """The wall of a dish or well, with its reflections, and the table beyond it."""
    radius, turn = log_uniform(rng, 45, 600), rng.uniform(0, 2 * np.pi)
    centre = SIDE / 2 + max(radius - rng.uniform(0, 90), 0) * np.array([np.sin(turn), np.cos(turn)])
    beyond, wall = _distance(*centre) - radius, radius * rng.uniform(0.01, 0.1)
    ground = np.median(image[:, ::4, ::4], axis=(1, 2), keepdims=True)
    table = ground * log_uniform(rng, 0.1, 2) + contrast * rng.uniform(0, 0.25) * texture(rng, log_uniform(rng, 0.5, 3))
    image = np.where(beyond < 0, image, np.where(beyond < wall, ground, table))
    for _ in range(rng.integers(1, 5)):
        ring = np.exp(-np.minimum(((beyond - rng.uniform(0, wall)) / rng.uniform(0.7, 1 + wall / 5)) ** 2, 30))
        image = image + contrast * rng.uniform(-0.7, 2) * ring * (
            1 + rng.uniform(0, 0.5) * texture(rng, log_uniform(rng, 3, 40))
        )
    objects.labels[beyond >= 0] = 0
    return image


def _debris(rng: Rng, image: Array, objects: Objects, diameter: float, contrast: float) -> Array:
    """A glaring speck, which may or may not be an object; dust; or hairs and scratches."""
    if chance(rng, 0.4):
        radius, distance = rng.uniform(2, 15), _distance(*rng.uniform(0, SIDE, 2))
        objects.known &= distance > 1.3 * radius + 4
        return image + contrast * log_uniform(rng, 3, 40) * blur(
            (distance < radius).astype(np.float32), rng.uniform(0.7, 3)
        )
    if diameter > 12 and objects.labels.any() and chance(rng, 0.5):
        marks = texture(rng, rng.uniform(0.5, diameter / 16)) > rng.uniform(2.8, 3.6)
    else:
        marks = (abs(texture(rng, 45)) < rng.uniform(0.008, 0.025)) & (texture(rng, 32) > 0.3)
    return image + contrast * rng.uniform(-1, 2) * marks


def _noise(rng: Rng, image: Array, sigma: float) -> Array:
    """White, correlated or photon noise, and sometimes hot pixels."""
    if chance(rng, 0.25) and sigma > 0:
        floor = np.quantile(image[:, ::4, ::4], 0.02)
        quantum = max(sigma**2 / max(np.ptp(image[:, ::4, ::4]) / 2, sigma), sigma / 30)
        return floor + quantum * rng.poisson(np.maximum(image - floor, 0) / quantum + log_uniform(rng, 0.2, 10))
    grain = rng.uniform(0.5, 1.3) if chance(rng, 0.3) else 0
    image = image + sigma / (1 + grain) * np.array([texture(rng, grain) for _ in image])
    return image + 15 * sigma * (texture(rng, 0) > 3.2) if chance(rng, 0.08) else image


def _margins(rng: Rng, image: Array, objects: Objects, contrast: float) -> Array:
    """A frame, missing tiles, or the corners that turning an image leaves."""
    turn = rng.uniform(0, np.pi / 2) * chance(rng, 0.5)
    rows, cols = _ROWS - SIDE / 2, _COLS - SIDE / 2
    outside = np.zeros((SIDE, SIDE), bool)
    for along in (rows * np.cos(turn) + cols * np.sin(turn), cols * np.cos(turn) - rows * np.sin(turn)):
        outside |= (along > rng.uniform(25, 110)) | (along < -rng.uniform(25, 110))
    if not turn and chance(rng, 0.5):
        outside = np.maximum(abs(rows + 0.5), abs(cols + 0.5)) > SIDE / 2 - rng.integers(1, 8)
    objects.labels[outside] = 0
    if chance(rng, 0.35):
        return np.where(outside, image.max(), image)
    return np.where(outside, 0, image + (contrast * log_uniform(rng, 0.5, 30) if len(image) == 1 else 0))


def _scale_bar(rng: Rng, image: Array, objects: Objects) -> Array:
    """A bar, with a caption of letters that are each a few strokes of a seven-segment display."""
    ink = np.zeros((SIDE + 100, SIDE + 100), bool)
    top, left, height, pen = *rng.integers(0, SIDE - 40, 2), rng.integers(3, 9), rng.integers(1, 3)
    ink[top + 2 * height + 6 :][: rng.integers(2, 7), left : left + rng.integers(30, 100)] = True
    for start in left + (height + pen + 2) * np.arange(rng.integers(3, 7)):
        for row in top + height * np.arange(3):
            ink[row : row + pen, start : start + height + pen] |= chance(rng, 0.65)
        for row, col in np.array([top, start]) + height * np.argwhere(rng.random((2, 2)) < 0.7):
            ink[row : row + height + pen, col : col + pen] = True
    ink = ink[:SIDE, :SIDE]
    objects.known &= ~(ink & (objects.labels > 0))
    return np.where(ink, image.max() + rng.random() * np.ptp(image) if chance(rng, 0.7) else 0, image)
