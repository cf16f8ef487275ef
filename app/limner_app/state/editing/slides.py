"""Choosing a slide's level, or a part of it. What was drawn stays on the same tissue."""

from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.io import Image
from limner.regions import Region
from limner.steps import Steps
from limner.strokes import MAX_SIZE, Stroke
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.source import reading
from limner_app.state.pipeline.opening import decoders
from limner_app.state.project.document import IMAGE, MARKS, Document


def choose(bench: Workbench, **choice: Any) -> None:
    """Read the image at another "resolution", or another "part" of it. Nothing changes unless that succeeds."""
    plan = bench.viewer.plan

    def steps() -> Steps[None]:
        results, now = bench.results(), bench.session.document
        old = None if plan.unread else (yield from results.steps(reading(now)))
        new = yield from results.steps(reading(now.with_entries(IMAGE, "parameters", choice)))
        document = bench.session.document.with_entries(IMAGE, "parameters", choice)
        document = (
            _moved(document, old, new) if old and (old.level, old.region) != (new.level, new.region) else document
        )
        bench.viewer.results.known |= results.known
        bench.session.edit(document)

    bench.edits.add("Opening", steps, decoders(bench.session.document.image))


def take_visible(bench: Workbench, visible: list[list[float]]) -> None:
    """Read the `visible` rows and columns, at the finest level at which they fit."""
    corner, step = (each[-2:, None] for each in _placement(bench.viewer.plan.scene.source.facts))
    full = np.array(bench.viewer.plan.scene.source.facts.levels[0][-2:])[:, None]
    box = np.rint(corner + step * np.array(visible)).clip(0, full).astype(int)
    choose(bench, resolution=None, part=",".join(map(str, box.T.ravel())))


def _placement(image: Image) -> tuple[Array, Array]:
    """The corner of `image` in the slide, and the size of its pixels, both in pixels at full resolution."""
    corner, end = np.zeros(len(image.shape)), np.array(image.levels[0][-len(image.shape) :], float)
    if image.region:
        corner[-2:], end[-2:] = image.region[:2], image.region[2:]
    return corner, (end - corner) / image.shape


def _moved(document: Document, old: Image, new: Image) -> Document:
    """`document`, whose strokes, region and typed pixel size were made on `old`, with them on `new`."""
    if (
        document.truth
        or document.clean
        or any(role in step.files for step in document.steps.values() for role in MARKS)
    ):
        raise InputError(
            "Locked objects, loaded seeds and a ground truth fit only this level and part. Save the project to keep "
            "them, and remove them first."
        )
    (old_corner, old_step), (new_corner, new_step) = _placement(old), _placement(new)
    scale, shift = old_step / new_step, (old_corner - new_corner) / new_step

    def pixels(points: Any, axes: list[int]) -> Any:
        return np.floor((np.reshape(points, (-1, len(axes))) + 0.5) * scale[axes] + shift[axes]).astype(int).tolist()

    def across(axis: int | None) -> list[int]:
        return [at for at in range(len(scale)) if len(scale) == 2 or at != axis]

    def stroke(one: Stroke) -> Stroke:
        plane = one.plane and (one.plane[0], pixels(one.plane[1], [one.plane[0]])[0][0])
        size = int(np.clip(round(one.size * scale[-1]), 1, MAX_SIZE))
        return replace(one, points=pixels(one.points, across(plane and plane[0])), size=size, plane=plane)

    for key, step in document.steps.items():
        document = document.with_step(key, strokes=tuple(map(stroke, step.strokes)))
    if region := document.region:
        start, stop = np.rint(np.array([region.start, region.stop]) * scale + shift).clip(0, new.shape)
        outline = pixels(region.outline, across(region.axis))
        document = replace(document, region=Region(start, stop, outline, region.axis) if (stop > start).all() else None)
    typed = document.step(IMAGE).parameters
    sizes = zip(("width", "height", "depth"), scale[::-1].tolist(), strict=False)
    return document.with_entries(IMAGE, "parameters", {name: typed[name] / by for name, by in sizes if typed.get(name)})
