"""What a plan can be saved as. The page's Export menu and the work on every image both come here."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import limner
from limner.arrays import Array
from limner.steps import Steps
from limner.table import Table
from limner_app.state.display.looks import look_of
from limner_app.state.display.pictures import Look, Photo, Regions
from limner_app.state.display.sheets import Sheet, flatten
from limner_app.state.engine.graph import Node, Results, view
from limner_app.state.engine.grid import without
from limner_app.state.output import meshes
from limner_app.state.output.script import Script, safe_name, write_script
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.document import File
from limner_app.state.workspaces.declaration import Output

PREVIEW = "-preview.png"
_FOR_FOLDER = """\
# This is for one image. For a folder, with one table of all its objects, press Save, and run:
#     limner run PROJECT.limner FOLDER --out results

"""
_FOR_PROJECT = """\
# This is for the open image alone. For all {} images, with one table of their objects, press Save, and run:
#     limner run PROJECT.limner --out results
# Each keeps its strokes and corrections. Name a folder after the project to run its steps on other images.

"""
_FORMATS = {"png": "PNG", "tiff": "TIFF", "nifti": "NIfTI", "nrrd": "Slicer NRRD"}
_WRITERS = {"png": ("imagecodecs",), "tiff": ("tifffile", "imagecodecs"), "nifti": ("nibabel",)}
_WRITERS["nrrd"] = ("nibabel", "nrrd")


@dataclass(frozen=True)
class Export:
    """`title` saved as `format`, by `write`, which needs the `packages`."""

    title: str
    format: str
    write: Callable[[Results], Steps[tuple[File, ...]]]
    packages: tuple[str, ...] = ()


def exports(plan: Plan) -> dict[str, Export]:
    """Everything that `plan` offers, by a key such as "labels.png". Only a plan at full resolution is written."""
    offered = {}
    for name, output in plan.recipe.products.outputs.items():
        for format in _formats(plan, output):
            write = partial(_write_array, plan, name, format)
            offered[f"{name}.{format}"] = Export(output.title, _FORMATS[format], write, _WRITERS[format])
    if plan.objects:
        if plan.scene.ndim == 2:
            offered["objects.roi"] = Export("Objects", "ImageJ ROIs", partial(_write_outlines, plan), ("roifile",))
        else:
            for format, title in meshes.FORMATS.items():
                offered[f"surface.{format}"] = Export("Surface", title, partial(_write_meshes, plan, format))
        offered["table.csv"] = Export("Table of objects", "CSV", partial(_write_table, plan))
    if plan.recipe.readings.figures:
        offered["metrics.csv"] = Export("Metrics", "CSV", partial(_write_figures, plan))
    return offered


def figures(plan: Plan, results: Results, instead: tuple[Node, ...] = ()) -> Steps[dict[str, float]]:
    found: dict[str, float] = {}
    for node in instead or plan.recipe.readings.figures:
        found |= yield from results.steps(node)
    return found


def notices(plan: Plan, results: Results) -> Steps[tuple[str, ...]]:
    """Whatever the reader and the method have to say."""
    found = plan.scene.source.notices
    for node in plan.recipe.readings.notices:
        found += yield from results.steps(node)
    return found


def main_outputs(plan: Plan) -> dict[str, Output]:
    outputs = enumerate(plan.recipe.products.outputs.items())
    return {name: output for place, (name, output) in outputs if place == 0 or name == "objects" or output.main}


def main_formats(plan: Plan) -> dict[str, str]:
    """The format that suits each of the `main_outputs`. Only TIFF and NIfTI say where an image lies."""
    scene = plan.scene
    placed = "nifti" if scene.source.facts.geometry else "tiff"
    labels = "png" if scene.ndim == 2 and not scene.origin else placed
    return {name: labels if output.kind == "labels" else "tiff" for name, output in main_outputs(plan).items()}


def script(plan: Plan, images: int = 1) -> Script:
    """The Python that gives a plan's main result, its objects and their table, and saves them as `limner run` does.

    It begins by saying how to get those of all the project's `images`, or of a folder.
    """
    wanted = {name: output.node for name, output in main_outputs(plan).items()}
    saved = dict(array_file(plan, name, format) for name, format in main_formats(plan).items())
    if plan.table:
        wanted["table"] = plan.table
        saved[file_name(plan, "objects.csv")] = view(view(plan.table.dot("to_csv")).dot("encode"), "utf-8-sig")
    written = write_script(wanted, saved)
    return replace(written, text=(_FOR_PROJECT.format(images) if images > 1 else _FOR_FOLDER) + written.text)


def zipped(name: str, files: Iterable[File]) -> File:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for file in files:
            archive.writestr(zipfile.ZipInfo(file.name), file.data, zipfile.ZIP_DEFLATED, 1)
    return File(name, stream.getvalue())


def csv_file(name: str, table: Table) -> File:
    """The byte-order mark tells spreadsheets how to read µm². Bytes of a file's name that are not text are escaped."""
    return File(name, table.to_csv().encode("utf-8-sig", "backslashreplace"))


def file_name(plan: Plan, ending: str) -> str:
    parts = (re.sub(r"\W", "_", f"{name}{number}") for name, number in plan.whereabouts().items())
    return safe_name("-".join([plan.scene.source.name, *parts, ending]))


def _formats(plan: Plan, output: Output) -> tuple[str, ...]:
    flat = plan.scene.ndim == 2
    if output.kind != "labels":
        data = plan.scene.source.facts.data
        channels = 1 if plan.scene.channel_axis is None else data.shape[-1]
        is_picture = output.kind == "image" and flat and data.dtype == np.uint8 and channels in (1, 3)
        return ("png", "tiff") if is_picture else ("tiff",)
    return ("png", "tiff") if flat else ("nifti", "tiff", "nrrd")


def array_file(plan: Plan, name: str, format: str) -> tuple[str, Node]:
    """The name of an output's file, and the node that gives its bytes."""
    output, scene = plan.recipe.products.outputs[name], plan.scene
    path, source = file_name(plan, name + limner.io.SUFFIXES[format]), scene.source
    geometry = source.read.dot("geometry") if source.facts.geometry and scene.grid.plane is None else None
    placed = {"spacing": scene.spacing, "unit": source.unit, "origin": scene.origin, "geometry": geometry}
    if (output.kind, format) == ("image", "png"):
        return path, view(_as_picture, output.node)
    if output.kind != "labels":
        channel_axis = scene.channel_axis if output.kind == "image" else None
        return path, view(limner.io.write_map, output.node, channel_axis=channel_axis, **placed)
    if (name, format) == ("labels", "nrrd"):
        return path, view(limner.io.write_labels, output.node, format=format, classes=scene.classes, **placed)
    return path, view(limner.io.write_labels, output.node, format=format, **({} if format == "png" else placed))


def _as_picture(image: Array) -> bytes:
    return limner.io.write_picture(image.round().clip(0, 255).astype(np.uint8))


def _write_array(plan: Plan, name: str, format: str, results: Results) -> Steps[tuple[File, ...]]:
    path, content = array_file(plan, name, format)
    file = File(path, (yield from results.steps(content)))
    if format != "png" or plan.recipe.products.outputs[name].kind != "labels":
        return (file,)
    labels = results.peek(plan.recipe.products.outputs[name].node)
    image = yield from results.steps(plan.scene.grid.uncropped().cut(plan.scene.source.original, "original"))
    return file, File(file_name(plan, name + PREVIEW), _preview(plan, image, labels))


def _preview(plan: Plan, image: Array, labels: Array) -> bytes:
    """Labels look black in a picture viewer, so they come with a picture of themselves over the image."""
    photo = Sheet((Photo(image),), (1, 1))
    source = plan.scene.source
    contrast = look_of(source, plan.document.display)
    layers = ((photo, contrast), (Sheet((Regions(labels),), (1, 1)), Look(0.4)))
    shape = without(source.shape, plan.scene.grid.plane)
    return limner.io.write_picture(flatten(shape, photo.cell, [(s.render(look), s) for s, look in layers]))


def _write_outlines(plan: Plan, results: Results) -> Steps[tuple[File, ...]]:
    objects = yield from results.steps(plan.recipe.products.outputs["objects"].node)
    return (File(file_name(plan, "RoiSet.zip"), (yield from limner.io.write_outlines.steps(objects))),)


def _write_meshes(plan: Plan, format: str, results: Results) -> Steps[tuple[File, ...]]:
    """Several classes come as one zip, since browsers ask before they save many files."""
    assert plan.classes is not None
    labels = yield from results.steps(plan.classes)
    written = yield from meshes.mesh_files(labels, plan.scene, format)
    files = tuple(File(file_name(plan, ending), data) for ending, data in written.items())
    return (zipped(file_name(plan, f"surfaces-{format}.zip"), files),) if files[1:] else files


def _write_table(plan: Plan, results: Results) -> Steps[tuple[File, ...]]:
    assert plan.table is not None
    return (csv_file(file_name(plan, "objects.csv"), (yield from results.steps(plan.table))),)


def _write_figures(plan: Plan, results: Results) -> Steps[tuple[File, ...]]:
    row = {
        "image": plan.document.title,
        "method": plan.workspace.variant.heading,
        **plan.whereabouts(),
        **(yield from figures(plan, results)),
    }
    return (csv_file(file_name(plan, "metrics.csv"), Table.from_rows([row])),)
