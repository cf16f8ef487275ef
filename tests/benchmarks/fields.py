"""Fields that are hard to count, each as an image and its true labels. The tests and the accuracy tables share them."""

import numpy as np

from limner.grid.filters import gaussian


def scattered(rng, side, radii, reach=np.inf):
    """Labels of discs that do not touch, within `reach` of the middle. One that finds no room is left out."""
    labels, (rows, cols), placed = np.zeros((side, side), int), np.ogrid[:side, :side], []
    for radius in sorted(radii, reverse=True):
        for centre in rng.uniform(radius, side - radius, (100, 2)):
            free = all(np.hypot(*(centre - other)) > radius + size + 2 for other, size in placed)
            if free and np.hypot(*(centre - side / 2)) < reach - radius:
                placed.append((centre, radius))
                labels[np.hypot(rows - centre[0], cols - centre[1]) < radius] = len(placed)
                break
    return labels


def round_field(rng, count, span=0.9, side=260):
    """A few faint, dark cells in a pool of light that spans this share of the image."""
    radius, distance = span * side / 2, np.hypot(*(np.indices((side, side)) - side / 2))
    truth = scattered(rng, side, rng.uniform(5, 7, count), 0.9 * radius)
    light = gaussian(distance < radius, 1.5) * np.exp(-((distance / radius) ** 2) / 5)
    return 10 + 150 * light * (1 - 0.3 * gaussian(truth > 0, 1)) + rng.normal(0, 3, truth.shape), truth


def giants(rng, side=260):
    """Mottled discs, of which two are about five and eight times as wide as the rest."""
    truth = scattered(rng, side, [*rng.uniform(4.5, 6.5, 40), rng.uniform(24, 32), rng.uniform(40, 48)])
    mottling = 1 + 1.2 * gaussian(rng.normal(size=truth.shape), 2)
    return gaussian((truth > 0) * mottling, 1) + rng.normal(0, 0.05, truth.shape), truth


def overlapping(rng, radius, separation):
    """Four pairs of discs with no seam, whose centres are `separation` radii apart."""
    side = int(5 * radius)
    truth, (rows, cols) = np.zeros((2, side, 2, side), int), np.indices((side, side)) - side / 2
    for number, (down, across) in enumerate(np.ndindex(2, 2)):
        turn, offset = rng.uniform(0, np.pi), rng.random(2)
        step = separation * radius / 2 * np.array([np.sin(turn), np.cos(turn)])
        first, second = (np.hypot(rows - row, cols - col) for row, col in (offset + step, offset - step))
        truth[down, :, across] = (np.minimum(first, second) < radius) * (2 * number + 1 + (second < first))
    truth = truth.reshape(2 * side, 2 * side)
    return gaussian(truth > 0, 0.8) + rng.normal(0, 0.05, truth.shape), truth
