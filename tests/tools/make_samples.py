"""Writes the photographs and synthetic scenes in static/samples, and the poster that shows while Python loads.

Run it in the test environment: ``python tests/tools/make_samples.py``. The nuclei and tissue images are not remade:
they come unchanged from the 2018 Data Science Bowl.
"""

import json
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import skimage.data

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


def as_bytes(image):
    return (255 * (image - image.min()) / np.ptp(image)).round().astype(np.uint8)


def photographs():
    np.save(FOLDER / "coins.npy", skimage.data.coins())  # The first screen needs no decoder.
    for name in ("coffee", "camera", "chelsea"):
        yield f"{name}.png", imagecodecs.png_encode(getattr(skimage.data, name)(), level=9)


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
        yield f"{name}-truth.png", write_labels(scene.mask)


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


if __name__ == "__main__":
    for make in (photographs, for_seeds, for_contour, for_distance, poster):
        for name, data in make():
            (FOLDER / name).write_bytes(data)
