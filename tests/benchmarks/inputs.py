"""What the functions are timed on: synthetic scenes from a seed that nothing was tuned on, and hard shapes."""

from functools import cached_property

import numpy as np

import limner
from limner import distance, io, walker
from limner.grid.components import label_components
from limner.grid.edt import distance_to
from limner.scenes import nuclei, seeded

SHAPES = {"128²": (128, 128), "512²": (512, 512), "2048²": (2048, 2048), "96³": (96, 96, 96)}


class Inputs:
    """Each is made when a case first asks for it, so that a few cases can be run quickly."""

    def __init__(self, shape):
        self.shape = shape

    @property
    def rng(self):
        return np.random.default_rng(2027)

    @cached_property
    def nuclei(self):
        tile = tuple(min(n, 512) for n in self.shape)
        repeats = [n // t for n, t in zip(self.shape, tile, strict=True)]
        return [np.tile(each, repeats) for each in nuclei.nuclei(self.rng, tile, radius=10)]

    image = cached_property(lambda a: a.nuclei[0])
    rgb = cached_property(lambda a: np.stack([a.image, a.image[::-1], a.blob]).clip(0, 1))
    bytes8 = cached_property(lambda a: (255 * a.image.clip(0, 1)).astype(np.uint8))
    mask = cached_property(lambda a: a.nuclei[1] > 0)
    shifted = cached_property(lambda a: np.roll(a.mask, 2, 0))
    speckled = cached_property(lambda a: a.mask ^ (a.rng.random(a.shape) < 0.1))
    labels = cached_property(lambda a: label_components(a.mask)[0])
    measured = cached_property(lambda a: limner.measure.measure_objects(a.labels, a.image))
    study = cached_property(lambda a: dict.fromkeys("abcdefgh", a.measured))
    coverage = cached_property(lambda a: limner.estimate_coverage(a.speckled))
    soft = cached_property(lambda a: distance.kernel_coverage(a.speckled))
    height = cached_property(lambda a: -distance_to(~a.mask))
    markers = cached_property(lambda a: label_components(a.height < -5)[0])
    stroke = cached_property(
        lambda a: np.indices(a.shape, sparse=True)[-1] + np.zeros(a.shape, int) == a.shape[-1] // 2
    )
    centre = cached_property(lambda a: tuple(n // 2 for n in a.shape))
    points = cached_property(lambda a: a.rng.random((a.mask.size // 4, len(a.shape))) * 1000)

    scene = cached_property(lambda a: seeded.blob(a.shape, rng=a.rng))
    blob = cached_property(lambda a: a.scene.image)
    truth = cached_property(lambda a: a.scene.truth)
    inside = cached_property(lambda a: a.truth == 1)
    mesh = cached_property(lambda a: limner.measure.surface_mesh(a.inside.reshape(-1, *a.shape[-2:])))
    seeds = cached_property(lambda a: a.scene.seeds)
    prior = cached_property(lambda a: limner.train_prior([a.blob], [a.inside]))
    appearance = cached_property(lambda a: walker.learn_appearance(a.blob, a.seeds))

    tiff = cached_property(lambda a: io.write_map(a.image))
    png = cached_property(lambda a: io.write_picture(a.bytes8))
    label_file = cached_property(lambda a: io.write_labels(a.labels, format="tiff"))
    table = cached_property(
        lambda a: "\n".join(["x,y", *(f"{x:.2f},{y:.2f}" for x, y in a.points[:, :2].tolist())]).encode()
    )

    noise = cached_property(lambda a: a.rng.random(a.shape) < 0.55)  # Near the share at which one part spans the image.
    grain = cached_property(lambda a: a.rng.random(a.shape, np.float32))
    plateau = cached_property(lambda a: np.ones(a.shape, np.float32))

    @cached_property
    def point(self):
        point = np.zeros(self.shape, bool)
        point[self.centre] = True
        return point

    @cached_property
    def corners(self):
        markers = np.zeros(self.shape, np.int32)
        markers.flat[[0, -1]] = 1, 2
        return markers

    @cached_property
    def spiral(self):
        """One arm, four pixels wide, that winds from the centre to the frame."""
        rows, cols = (axis - middle for axis, middle in zip(np.indices(self.shape), self.centre, strict=True))
        return (np.hypot(rows, cols) / 8 + np.arctan2(rows, cols) / (2 * np.pi)) % 1 < 0.5
