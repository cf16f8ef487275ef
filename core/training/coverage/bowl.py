"""Fields cut from the 2018 Data Science Bowl's nuclei (BBBC038, Caicedo et al. 2019, CC0)."""

from pathlib import Path

import numpy as np
from scipy import ndimage

import limner
from limner.arrays import Array
from limner.grid.morphology import on_frame
from limner.grid.resample import shrink
from training.coverage.shapes import Objects
from training.coverage.textures import SIDE, Rng, chance


class Specimen:
    """One labelled image, with its values from 0 to 1 and its channels first."""

    def __init__(self, path: Path) -> None:
        pixels = limner.read_image(path).data
        self.image = np.moveaxis(np.atleast_3d(pixels), -1, 0) / np.float32(255)
        self.labels = limner.read_labels(path.parent.parent / "masks" / path.name)
        areas = np.bincount(self.labels.ravel())
        self.diameters = 2 * np.sqrt(np.maximum(areas, 1) / np.pi)
        self.diameter = float(np.median(self.diameters[1:][areas[1:] > 0]))
        grey = self.image.mean(0)
        self.ground = float(np.median(grey[self.labels == 0]))
        self.contrast = float(np.median(grey[self.labels > 0]) - self.ground) or 1 / 255

    def cut(self, rng: Rng, diameter: float, as_mask: bool = False) -> tuple[Array, Objects]:
        """A field of the image, or of its mask, turned and scaled so that its nuclei have about this `diameter`."""
        step = self.diameter / diameter
        centre = np.array(
            [rng.integers(min(64, side // 2), max(side - 64, side // 2 + 1)) for side in self.labels.shape]
        )
        matrix = np.eye(2)
        if 0.7 < step < 1.4 and chance(rng, 0.6):  # The pixels as they are, with their own noise and sharpness.
            step = 1
        else:
            turn, stretch = rng.uniform(0, 2 * np.pi) * chance(rng, 0.6), np.exp(rng.normal(0, 0.08))
            matrix = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) * [stretch, 1 / stretch]
        at = np.tensordot(step * matrix, np.indices((SIDE, SIDE)) - SIDE // 2, 1) + centre[:, None, None]
        labels = ndimage.map_coordinates(self.labels, at, order=0, mode="reflect").astype(np.intp)
        factor = max(round(step), 1)
        source = shrink(self.labels[None] > 0 if as_mask else self.image, (1, factor, factor))
        image = [ndimage.map_coordinates(plane, (at + 0.5) / factor - 0.5, order=1, mode="reflect") for plane in source]
        # Beyond its frame the image is mirrored, which gives the nuclei on the frame false shapes.
        mirrored = ((at < 0) | (at >= np.reshape(self.labels.shape, (2, 1, 1)))).any(0)
        false = np.intersect1d(on_frame(self.labels), labels[mirrored])
        return np.array(image), Objects(labels, self.diameters / step, ~np.isin(labels, false[false > 0]))


class Bowl:
    """The images in a folder that has ``images`` and ``masks``."""

    def __init__(self, folder: Path) -> None:
        self._specimens = [Specimen(path) for path in sorted((folder / "images").iterdir())]
        # Crowded images have more to teach, and stained ones are few.
        odds = np.sqrt([min(len(each.diameters), 100) * len(each.image) for each in self._specimens])
        self._probabilities = odds / odds.sum()

    def draw(self, rng: Rng) -> Specimen:
        """An image at random."""
        return self._specimens[rng.choice(len(self._specimens), p=self._probabilities)]
