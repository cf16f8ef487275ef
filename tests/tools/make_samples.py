"""Writes the files in static/samples, and the poster that shows while Python loads.

Run it in the test environment: ``python tests/tools/make_samples.py [NAME...]``, where a name is one of `MAKERS`.
The photographs are scikit-image's. The images of the 2018 Data Science Bowl are copied from ../shared/data/nuclei,
and are left as they are if that is absent.
"""

import json
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import skimage.data
from scipy import ndimage

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "core"), str(ROOT / "app")]

import limner  # noqa: E402
from limner.io import write_labels, write_picture  # noqa: E402
from limner.scenes import leaves, localisations, masks, nuclei, seeded  # noqa: E402
from limner.table import Table  # noqa: E402
from limner_app.state.display.pictures import Look, Photo, Regions  # noqa: E402
from limner_app.state.display.sheets import Sheet, flatten  # noqa: E402
from limner_app.state.engine.graph import Results  # noqa: E402
from limner_app.state.pipeline.planning import plan  # noqa: E402
from limner_app.state.project.document import from_json  # noqa: E402

FOLDER = ROOT / "static" / "samples"
BOWL = ROOT.parent / "shared" / "data" / "nuclei"


def as_bytes(image):
    return (255 * (image - image.min()) / np.ptp(image)).round().astype(np.uint8)


def photographs():
    np.save(FOLDER / "coins.npy", skimage.data.coins())  # The first screen needs no decoder.
    for name in ("coffee", "camera", "chelsea"):
        yield f"{name}.png", imagecodecs.png_encode(getattr(skimage.data, name)(), level=9)


def for_tasks():
    for name, image in (("astronaut", skimage.data.astronaut()), ("glands", skimage.data.immunohistochemistry())):
        yield f"{name}.jpg", imagecodecs.jpeg8_encode(image, level=92, subsampling="444")
    for seed, (condition, ratio) in enumerate([("nuclear", 1.9)] * 3 + [("cytoplasmic", 0.6)] * 3):
        for channel, image in zip(("nuclei", "marker"), assay_field(np.random.default_rng(seed), ratio), strict=True):
            yield f"{condition}-{seed % 3 + 1}-{channel}.png", write_picture(image)


def assay_field(rng, ratio, shape=(240, 320)):
    """Two channels: nuclei, and a marker that is about `ratio` times as bright in them as in the cytoplasm."""

    def texture(scale):
        noise = ndimage.gaussian_filter(rng.normal(size=shape), scale)
        return noise / noise.std()

    def exposed(light):
        return (8 + ndimage.gaussian_filter(light, 1) + rng.normal(0, 1.5, shape)).clip(0, 255).round().astype(np.uint8)

    labels = nuclei.nuclei(rng, shape, count=int(rng.integers(22, 30)), radius=9)[1]
    distance, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
    cell, count = labels[tuple(nearest)], labels.max() + 1
    body = 1 / (1 + np.exp(np.minimum(distance - 13 - 3.5 * texture(8), 50)))
    seams = ndimage.gaussian_filter(1.0 * (ndimage.morphological_gradient(cell, 3) > 0), 1.2)
    amounts, ratios = rng.uniform(60, 95, count), ratio * np.exp(rng.normal(0, 0.08) + rng.normal(0, 0.15, count))
    marker = amounts[cell] * np.where(labels, ratios[cell], body * (1 - 0.7 * seams)) * (1 + 0.07 * texture(1.5))
    return exposed((labels > 0) * rng.uniform(130, 200, count)[cell] * (1 + 0.08 * texture(1.5))), exposed(marker)


def bowl():
    if not BOWL.is_dir():
        print(f"{BOWL} is absent, so the images of the Data Science Bowl are left as they are.")
        return
    for name, origin in (("nuclei", "u2os_4ee5850b"), ("tissue", "histo_0e21d7b3")):
        yield f"{name}.png", (BOWL / "images" / f"{origin}.png").read_bytes()
        yield f"{name}-truth.png", (BOWL / "masks" / f"{origin}.png").read_bytes()
    fields = {"crowded": ("04acab76", "1f9e429c", "094afe36"), "sparse": ("1b6044e4", "10328b82", "05a8f65e")}
    for condition, origins in fields.items():
        for number, origin in enumerate(origins, 1):
            yield f"{condition}-{number}.png", (BOWL / "images" / f"fluo_{origin}.png").read_bytes()


def for_seeds():
    scenes = {
        "regions": seeded.noisy_regions(256, rng=0),
        "cells": seeded.scattered_cells(256, rng=0),
        "gap": seeded.weak_boundary(),
    }
    for name, scene in scenes.items():
        yield f"{name}.png", write_picture(as_bytes(scene.image))
        yield f"{name}-truth.png", write_labels(scene.truth)
        if name != "gap":
            yield f"{name}-seeds.png", write_labels(scene.seeds)
    scene = seeded.blob((48, 96, 96), 0.12, rng=1)
    scale = {"format": "nifti", "spacing": (2, 1, 1), "unit": "mm"}
    yield "organ.nii.gz", write_labels(as_bytes(scene.image), **scale)
    yield "organ-truth.nii.gz", write_labels(scene.truth == 1, **scale)


def for_contour():
    examples = [leaves.leaf_scene(seed, season=season) for seed, season in enumerate(np.linspace(0, 1, 8), 100)]
    names = ["green", "pale green", "lime", "yellow", "amber", "orange", "rust", "red"]
    prior = limner.train_prior([x.image for x in examples], [x.mask for x in examples], channel_axis=-1, names=names)
    yield "leaves.limner-prior", prior.to_bytes()
    for name, seed, season in (("autumn-leaf", 3, 0.8), ("summer-leaf", 5, 0.1)):
        scene = leaves.leaf_scene(seed, size=384, season=season)
        yield f"{name}.png", write_picture(scene.image)
        pieces = ndimage.label(scene.mask)[0]  # The tips of some teeth touch the leaf only at a corner.
        yield f"{name}-truth.png", write_labels(pieces == np.bincount(pieces[scene.mask]).argmax())


def for_distance():
    rng = np.random.default_rng(4)
    discs = masks.discs(rng, (256, 256), 36)
    yield "discs.png", write_picture(masks.corrupt(rng, discs).astype(np.uint8) * 255)
    yield "discs-truth.png", write_labels(discs)
    rows, cols = np.indices((128, 160))
    disc = np.hypot(rows - 45, cols - 50) < 24
    yield "stray.png", write_picture(as_bytes(1.0 * (disc | (rows == 104) & (cols == 132))))
    yield "stray-truth.png", write_labels(disc)
    yield "points.png", write_picture(as_bytes(1.0 * (rng.random((96, 120)) < 0.01)))
    y, x = localisations.filaments(np.random.default_rng(2)).points.round().astype(int).T
    yield "filaments.csv", Table({"x [nm]": x, "y [nm]": y}).to_csv().replace("\r", "").encode()
    image, truth = nuclei.nuclei(np.random.default_rng(1), (40, 96, 96), radius=9)
    scale = {"format": "nifti", "spacing": (0.5, 0.5, 0.5), "unit": "µm"}
    yield "nuclei-volume.nii.gz", write_labels(as_bytes(image), **scale)
    yield "nuclei-volume-truth.nii.gz", write_labels(truth, **scale)


def poster():
    first = next(iter(json.loads((FOLDER / "samples.json").read_text("utf-8")).values()))
    results = Results()
    planned = plan(from_json(first["document"], lambda named: (FOLDER / named["name"]).read_bytes()), results.value)
    image, layer = results.value(planned.scene.image), next(iter(planned.recipe.drawing.layers.values()))
    sheets = (
        ((Photo(image),), Look(1, (limner.io.contrast_limits(image),))),
        (results.value(layer.node), Look(layer.opacity)),
        ((Regions(results.value(planned.scene.marks), outline=0),), Look(0.9)),
    )
    flat = flatten(image.shape[:2], (1, 1), [(Sheet(shown, (1, 1)).render(look), (1, 1)) for shown, look in sheets])
    yield "poster.jpg", imagecodecs.jpeg8_encode(flat, level=85)


MAKERS = {make.__name__: make for make in (photographs, for_tasks, bowl, for_seeds, for_contour, for_distance, poster)}

if __name__ == "__main__":
    for maker in sys.argv[1:] or MAKERS:
        for name, data in MAKERS[maker]():
            (FOLDER / name).write_bytes(data)
