"""Counting and distances: Published beside Enhanced, and the default with each stage taken out."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import limner
from benchmarks import fields
from limner import distance
from limner.distance.coverage.images import learned
from limner.distance.coverage.masks import detail
from limner.distance.objects import depth, splitting
from limner.grid.edt import distance_to
from limner.grid.morphology import dilate
from limner.metrics.objects import object_f1
from limner.metrics.overlap import overlap_scores
from limner.scenes import masks
from limner.scenes.nuclei import nuclei

SAMPLES = Path(__file__).resolve().parents[3] / "static" / "samples"


@cache
def image_sets(shared):
    """Lists of (image, options, truth), by the title of their column."""

    def read(image, truth):
        image = limner.read_image(image)
        return image.data, {"channel_axis": image.channel_axis}, limner.read_labels(truth)

    rng = np.random.default_rng(0)
    scenes = [nuclei(rng, (160, 160), radius=radius) for radius in (3, 5, 10, 20)]
    sets = {"Synthetic": [(image, {}, truth) for image, truth in scenes]}
    sets["Samples"] = [read(SAMPLES / f"{name}.png", SAMPLES / f"{name}-truth.png") for name in ("nuclei", "tissue")]
    for name in ("nuclei", "fibroblasts", "tissue") if shared else ():
        paths = sorted((shared / name / "images").iterdir())
        sets[name.capitalize()] = [read(path, shared / name / "masks" / f"{path.stem}.png") for path in paths]
    return sets


def score(title, labels, truth):
    return overlap_scores(labels, truth).dice if title in ("Tissue", "Giants") else object_f1(labels, truth)


def finished(value):
    """A generator that only returns `value`, to stand in for a stage."""
    yield from ()
    return value


def exact_depth(coverage, diameter, steps):
    return finished(np.minimum(distance_to(coverage <= 0.5) / diameter, 4).astype(np.float32) + 0.01 * coverage)


def counting(shared):
    """Object F1 at an IoU of 0.5 from raw images; for Tissue, whose truth is a mask, Dice."""
    sets = image_sets(shared)
    seen = {title: [distance.learned_coverage(image, **axis) for image, axis, _ in sets[title]] for title in sets}

    def row(name, find):
        cases = {title: zip(sets[title], seen[title], strict=True) for title in sets}
        scores = {t: [score(t, find(*case[:2], each), case[2]) for case, each in cases[t]] for t in sets}
        return {"Method": name} | {title: round(np.mean(values), 3) for title, values in scores.items()}

    def enhanced(image, axis, each):
        return distance.filter_objects(distance.split_coverage(each))

    yield row("Published", lambda image, axis, _: limner.find_objects(image, published=True, **axis))
    yield row("Enhanced, threshold route", lambda image, axis, _: limner.find_objects(image, route="threshold", **axis))
    yield row("Enhanced", enhanced)
    yield row("without size finding", lambda image, axis, _: limner.find_objects(image, diameter=16, **axis))
    yield row("without the network's seams", lambda *case: enhanced(*case[:2], replace(case[2], apart=np.float32(1))))
    with patch.object(splitting, "learned_depth", exact_depth):
        yield row("exact distance in place of the SDT", enhanced)
    with patch.object(splitting, "flood", lambda heights, mask, *_: depth.flood(heights, mask, None)):
        yield row("without joining hills", enhanced)
    with patch.object(splitting, "_SURE", 0):
        yield row("without dropping doubtful objects", enhanced)
    yield row("without dropping specks", lambda image, axis, each: distance.split_coverage(each))


def hard_fields(shared):
    """Object F1 on 12 synthetic fields of each kind, and for giants Dice, with each stage taken out; and on nuclei."""
    rng = np.random.default_rng(1)
    sets = {
        "Round fields": [fields.round_field(rng, n, span) for n in (2, 4, 8, 16) for span in (0.6, 0.9, 1.15)],
        "Giants": [fields.giants(rng) for _ in range(12)],
        "Deep overlaps": [fields.overlapping(rng, r, apart) for r in (6, 9, 14, 24) for apart in (0.8, 1, 1.2)],
    }
    sets = {title: [(image, {}, truth) for image, truth in cases] for title, cases in sets.items()}
    sets["Nuclei"] = image_sets(shared)["Nuclei" if shared else "Samples"]

    def row(name):
        scores = {t: [score(t, limner.find_objects(i, **axis), truth) for i, axis, truth in sets[t]] for t in sets}
        return {"Method": name} | {title: round(np.mean(values), 3) for title, values in scores.items()}

    yield row("Enhanced")
    for name, stage, nothing in (
        ("round fields", "find_pool", lambda grey: None),
        ("giants", "with_giants", lambda maps, *_: maps),
        ("waists", "waists", lambda inside, _: np.zeros(inside.shape, bool)),
    ):
        with patch.object(learned, stage, nothing):
            yield row(f"without {name}")


def few_photons(shared):
    """Object F1 on the grey nuclei, with three photons a pixel in a typical nucleus above a background of two."""
    rng, cases = np.random.default_rng(0), []
    for image, _, truth in image_sets(shared)["Nuclei" if shared else "Synthetic"]:
        if image.ndim == 2:
            ground, typical = np.median(image[truth == 0]), np.median(image[truth > 0])
            light = 3 * (image - ground).clip(0) / (typical - ground) + 2
            cases += [(rng.poisson(light), truth) for _ in range(2)]
    for name, measure in {"Enhanced": learned.relative_noise, "without allowing for noise": lambda *_: 0}.items():
        with patch.object(learned, "relative_noise", measure):
            scores = [object_f1(limner.find_objects(photons), truth) for photons, truth in cases]
        yield {"Method": name, "F1": round(np.mean(scores), 3)}


def splitting_masks(shared):
    """Object F1 from the true masks of nuclei: clean, and with 5% salt and 15% pepper."""
    rng, truths = np.random.default_rng(0), [case[2] for case in image_sets(shared)["Nuclei" if shared else "Samples"]]
    sets = {"Clean": truths, "Noisy": [masks.corrupt(rng, truth > 0, 0.05, 0.15) for truth in truths]}

    def without_network(mask):
        inside = limner.estimate_coverage(mask) > 0.5
        return limner.split_objects(inside, coverage=inside, depth=distance.kernel_depth(inside), split=0.85)

    methods = {"Published": lambda mask: limner.split_objects(mask, published=True), "Enhanced": limner.split_objects}
    for name, split in (methods | {"without the network": without_network}).items():
        scores = {title: [*map(object_f1, map(split, given), truths)] for title, given in sets.items()}
        yield {"Method": name} | {title: round(np.mean(values), 3) for title, values in scores.items()}


def distances(shared):
    """Mean error of the distance map in pixels, on 60 masks of each kind; and wrong pixels in 10 crowds."""
    rng = np.random.default_rng(0)
    sets = {title: [scene(rng) for _ in range(60)] for title, scene in (("Discs", masks.discs), ("Lines", masks.lines))}
    sets = {title: [(masks.corrupt(rng, mask), mask) for mask in clean] for title, clean in sets.items()}
    thin = [masks.lines(rng, radius=0) for _ in range(60)]
    sets["Thin lines, 0.5% salt"] = [(masks.corrupt(rng, mask, 0.005, 0), mask) for mask in thin]
    crowds = [nuclei(rng, (128, 128), radius=7)[1] > 0 for _ in range(10)]
    crowds = [(masks.corrupt(rng, mask, 0.05, 0.15), mask) for mask in crowds]

    def row(name, **options):
        def error(noisy, clean):
            return abs(limner.sdt(limner.estimate_coverage(noisy, **options)) - distance_to(clean)).mean()

        wrong = np.mean(
            [np.sum((limner.estimate_coverage(noisy, **options) > 0.5) != clean) for noisy, clean in crowds]
        )
        errors = {title: round(np.mean([error(*case) for case in sets[title]]), 2) for title in sets}
        return {"Method": name} | errors | {"Wrong pixels": round(wrong)}

    yield row("Published", published=True)
    yield row("Enhanced")
    for name, stage, nothing in (
        ("redrawing outlines", "redraw_outline", lambda p, _: finished(p)),
        ("chains", "_long_chains", lambda stray, *_: np.zeros_like(stray)),
        ("faint lines", "_faint_lines", lambda mask, *_: finished(np.zeros_like(mask))),
    ):
        with patch.object(detail, stage, nothing):
            yield row(f"without {name}")


def ovals(_):
    """The share of 300 single ellipses that stay whole. They have the sizes and noise of the paper's disc pairs."""
    rng = np.random.default_rng(0)

    def oval(separation, noise):
        radius, turn = rng.uniform(np.pi, 2 * np.pi), np.exp(1j * rng.uniform(0, np.pi))
        rows, cols = np.indices((28, 28)) - 14 + rng.random((2, 1, 1))
        places = (cols + 1j * rows) * turn
        mask = np.hypot(places.real / (radius + separation / 2), places.imag / radius) < 1
        return mask ^ (dilate(mask) & dilate(~mask) & (rng.random(mask.shape) < noise))

    for noise in (0, 0.1, 0.3):
        cases = [oval(separation, noise) for separation in np.linspace(3, 9.9, 300)]
        yield {"noise": noise} | {
            name: np.mean([limner.split_objects(mask, published=published, min_size=6).max() == 1 for mask in cases])
            for name, published in (("Published", True), ("Enhanced", False))
        }


TABLES = counting, hard_fields, few_photons, splitting_masks, ovals, distances
