"""The Cells workspace: the step after counting nuclei, in which the random walker grows each into its cell."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import limner
from limner.arrays import require_shape
from limner.table import Table
from limner_app.state.display.charts import Chart, histogram
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.channels import Choice, offered, position_of
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, field, slider
from limner_app.state.workspaces.declaration import (
    Drawing,
    Layer,
    Output,
    Products,
    Readings,
    Recipe,
    Stored,
    Workspace,
)

_SAME = "Cells are grown and measured in the nuclei's own channel. Choose or load the channel of the cytoplasm."

_CONFLUENT = (
    "No background shows between the cells, so none is subtracted, and the ratios lie too near 1. "
    "Type the value of an empty field under Advanced ▸ Background."
)


def _read_image(data: bytes) -> Any:
    return limner.read_image(data)


def _stain_file(scene: Scene) -> Node:
    """The reading of the file that holds the cytoplasm: a second one if it was loaded, and else the open one."""
    file = scene.files.get("marks")
    return scene.source.companion("second", file) if file else scene.source.read


def _names(scene: Scene) -> tuple[str, ...]:
    return scene.know(_stain_file(scene)).channel_names if scene.source.points is None else ()


def _default_channel(scene: Scene) -> int:
    """The first stain that is not the nuclei's."""
    source = scene.source
    return 0 if "marks" in scene.files else next((n for n in source.stains if n != source.channel), source.channel or 0)


def _channels(scene: Scene) -> dict[str, Choice]:
    return offered(scene.step, _names(scene), _default_channel(scene), None)


class Cells(Workspace):
    key, title, method = "cells", "Cells", "Cells from nuclei"
    purpose = "measure cells"
    volumes, bytes_per_pixel = True, 260
    marks, takes_mask, gives = "cytoplasm", "nuclei", ("within",)
    channel_from = "mask"
    usual_sources: ClassVar = {"mask": "distance"}
    stored: ClassVar = {"marks": Stored("Cytoplasm", read=_read_image)}

    channel = choice(
        "Channel of the cytoplasm",
        {"Default": None},
        "The channel that cells are grown through and measured in.",
        offer=_channels,
        when=lambda _, scene: _names(scene),
    )
    level = slider(
        "Cell threshold",
        0.3,
        (0, 1),
        "From the background's intensity to that around the nuclei. Lower gives larger cells, and 0 turns it off.",
        step=0.05,
    )
    reach = slider(
        "Greatest reach",
        30.0,
        (1, 1000),
        "No cell extends further than this from a nucleus. A few pixels give a ring around each.",
        unit="px",
        log=True,
        offer=lambda _: (1, 300),
    )
    smoothing = slider(
        "Smoothing",
        1.0,
        (0, 6),
        "Blur before the edges between cells are weighed. Raise it for noisy images.",
        step=0.1,
        unit="px",
        advanced=True,
    )
    background = field(
        "Background",
        None,
        (-1e12, 1e12),
        "The intensity where there is no cell, which is subtracted. Leave it empty to measure it between the cells.",
        advanced=True,
    )

    def recipe(self, scene: Scene) -> Recipe:
        assert scene.mask
        (stain, channel), nuclei, options = self._stain(scene), scene.mask, self.options(scene, "reach", "smoothing")
        is_own = "marks" not in scene.files and (channel is None or channel == scene.source.channel)
        area = call("area", limner.measure.stained_area, nuclei, stain, level=self.level) if self.level else None
        distance = options.pop("reach") * min(scene.spacing or (1,))
        found = call(
            "cells", limner.grow_objects, nuclei, stain, mask=area, distance=distance, spacing=scene.spacing, **options
        )
        cells = scene.corrected(found)
        kept = call("nuclei", np.multiply, cells, view(np.greater, nuclei, 0))
        measures = {"spacing": scene.spacing, "unit": scene.source.unit, **_other_channels(scene, channel)}
        table = call("table", limner.measure.measure_cells, kept, cells, stain, background=self.background, **measures)
        outlines = view(Regions, cells, "cell", fill=0), view(Regions, kept, fill=0.3, outline=0)
        shown = view(Map, stain, "cytoplasm", "grey", call("limits", limner.io.contrast_limits, stain))
        outputs = {"objects": Output("Objects", cells), "nuclei": Output("Nuclei", kept, main=True)}
        measured = () if scene.grid.reduced else (scene.table or table,)
        layers = {"Cells": Layer(*outlines, opacity=1), "Cells on cytoplasm": Layer(shown, *outlines, opacity=1)}
        if "marks" in scene.files:  # The image itself does not show the cytoplasm.
            layers = dict(reversed(layers.items()))
        return Recipe(
            "The random walker grows each nucleus through the cytoplasm. Set the threshold so that the outlines fit.",
            Products(outputs, found=found, table=table),
            Drawing(layers),
            Readings(
                tuple(view(_typical_ratio, each) for each in measured),
                tuple(view(_ratio_chart, each) for each in measured),
                (view(tuple, (_SAME,) * is_own), *(view(_lacks_background, each) for each in measured)),
            ),
        )

    def _stain(self, scene: Scene) -> tuple[Node, int | None]:
        """The cytoplasm's channel on the scene's grid, and its place if it is one of the open image's channels."""
        source, second = scene.source, "marks" in scene.files
        if not second and source.facts.channel_axis is None:
            return scene.image, None
        facts, stain = scene.know(read := _stain_file(scene)), read.dot("data")
        require_shape(np.broadcast_to(0, facts.shape), source.shape, "file of the cytoplasm")
        if facts.channel_axis is None:
            return scene.grid.image(stain, "stain"), None
        channel = position_of(self.channel, facts.channel_names, _default_channel(scene)) or 0
        return scene.grid.image(stain.at(..., channel), "stain"), None if second else channel


def _other_channels(scene: Scene, stain: int | None) -> dict[str, Any]:
    """The options with which the image's channels are measured, but for that of the cytoplasm."""
    source = scene.source
    others = {place: name for place, name in enumerate(source.facts.channel_names) if place != stain}
    if source.facts.channel_axis is None or not others:
        return {}
    channels = call("channels", np.take, scene.grid.cut(source.original, "original"), tuple(others), axis=-1)
    return {"channels": channels, "channel_names": tuple(others.values())}


def _ratios(table: Table) -> Any:
    return table["nucleus_to_cytoplasm"][np.isfinite(table["nucleus_to_cytoplasm"])]


def _typical_ratio(table: Table) -> Mapping[str, float]:
    return {"Median nucleus to cytoplasm": float(np.median(ratios)) if len(ratios := _ratios(table)) else np.nan}


def _lacks_background(table: Table) -> tuple[str, ...]:
    return (_CONFLUENT,) * bool(np.isnan(table["background"]).any())


def _ratio_chart(table: Table) -> Chart | None:
    if not len(ratios := _ratios(table)):
        return None
    low, high = np.quantile(ratios, [0.005, 0.995]).tolist()
    counts = histogram("cells", ratios, 30, (low, max(high, low + 0.01)))
    return Chart("Where the marker lies", "nucleus ÷ cytoplasm, net", "cells", (counts,), wanted=True)
