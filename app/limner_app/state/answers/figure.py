"""The open image as a figure. Its pixels come from the same sheets and looks as the stage's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import limner
from limner.arrays import Array, InputError
from limner.io import ColourBar
from limner_app.state.display.classes import ClassRegions
from limner_app.state.display.orientation import orientations
from limner_app.state.display.pictures import Legend, Picture, Regions
from limner_app.state.display.sheets import Sheet, flatten, sampled
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.grid import without
from limner_app.state.output.exports import file_name
from limner_app.state.project.files import File

_STROKES = 0.9  # Their opacity.


@dataclass(frozen=True)
class FigureOptions:
    """`width` is in pixels. `fill` tints the objects as on the stage; a map or a mask with no outline always shows."""

    width: int = 1600
    outlines: bool = True
    fill: bool = False
    scale_bar: bool = True
    legend: bool = True
    strokes: bool = False


def figure(viewer: Viewer, display: Display, options: FigureOptions) -> File:
    """The image, or the main plane of a volume as it is shown, and the layer that is showing, as SVG."""
    if viewer.plan is None or viewer.base is None:
        raise InputError("There is no image to export.")
    source, crosshair = viewer.plan.scene.source, display.crosshair
    view = next(view for view in orientations(source.facts) if view.axis in (None, crosshair.axis))
    plane = crosshair.plane(view.axis)
    base, result, marks = (each and each.across(plane) for each in (viewer.base, viewer.result, viewer.marks))
    shape, cell = without(source.shape, plane), base.cell
    layers, outlines = [(base.render(display.look(1)), base)], []
    if result:
        flat = tuple(_without_outline(picture, options.fill) for picture in result.pictures)
        layers.append((replace(result, pictures=flat).render(display.look(display.opacity)), result))
        outlines = [*_outlines(result, shape, cell)] if options.outlines else []
    if options.strokes and marks:
        layers.append((marks.render(display.look(_STROKES)), marks))
    shows = result and (options.outlines or options.fill or not all(map(_is_outlined, result.pictures)))
    channels = [each for each in display.contrast.channels if each.index is not None and not each.hidden]
    legend = {each.name: each.colour for each in channels if each.colour} | _entries(result.legend() if shows else None)
    data = limner.io.write_figure(
        view.turn(flatten(shape, cell, layers)),
        [(view.turn(labels), palette) for labels, palette in outlines],
        width=options.width,
        spacing=np.multiply(without(source.steps, plane), cell)[view.order],
        unit=viewer.plan.scene.unit if options.scale_bar else None,
        legend=legend if options.legend else None,
    )
    return File(file_name(viewer.plan, "figure.svg"), data)


def _without_outline(picture: Picture, filled: bool) -> Picture:
    """Outlines are drawn as lines, so that they are sharp at any size."""
    if isinstance(picture, Regions) and _is_outlined(picture):
        return replace(picture, outline=0, fill=picture.fill * filled)
    return picture


def _is_outlined(picture: object) -> bool:
    """On the stage, a small image's classes have no outlines, which would cover too much of them."""
    return isinstance(picture, ClassRegions) or (isinstance(picture, Regions) and picture.outline > 0)


def _outlines(sheet: Sheet, shape: tuple[int, ...], cell: tuple[int, ...]) -> Iterator[tuple[Array, tuple[str, ...]]]:
    for picture in sheet.pictures:
        if isinstance(picture, Regions) and _is_outlined(picture):
            labels = picture.array[:: sheet.stride, :: sheet.stride].astype(np.int32)
            yield sampled(labels * (labels != picture.background), sheet, shape, cell), picture.palette


def _entries(legend: Legend | None) -> dict[str, str | ColourBar]:
    legend = legend or Legend()
    return {legend.title: ColourBar(legend.ramp, *legend.limits)} if legend.ramp else dict(legend.keys)
