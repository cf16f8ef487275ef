"""A table of localisations as an image: what the table may leave open, and the grid that its points are counted on."""

from collections.abc import Callable
from typing import Any, Protocol

import limner
from limner.io import Image, Localisations
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.settings import Settings, When, choice, field, switch
from limner_app.state.project.document import File


class _Opened(Protocol):
    """What these settings need of a `Source`."""

    points: Node | None
    know: Callable[[Node], Any]


def localisations(file: File) -> Node:
    return call("localisations", limner.io.read_localisation_table, file)


def _when(asks: When) -> When:
    """A setting applies to a table for which ``asks(settings, table)`` holds."""
    return lambda settings, source: source.points and asks(settings, source.know(source.points))


def _channels(source: _Opened) -> dict[str, str | None]:
    assert source.points
    return {"All, merged": None} | {name or "No name": name for name in source.know(source.points).channels}


class TableSettings(Settings):
    decimal = choice(
        "Decimal mark",
        {"Not chosen": None, "Point: 1.234 is about 1": ".", "Comma: 1,234 is about 1": ","},
        "Every position in this table could be read with either. The other one then marks thousands.",
        when=_when(lambda _, table: len(table.readings) > 1),
    )
    table_unit = choice(
        "Unit of the positions",
        {"Automatic": None, "nm": "nm", "µm": "µm", "Camera pixels": "px"},
        "For the columns whose header names no unit.",
        when=_when(lambda _, table: not all(table.units)),
    )
    camera_pixel = field(
        "Camera pixel",
        None,
        (0.1, 1e6),
        "The side of one camera pixel in the sample, often 100 to 160 nm. This table counts in those pixels.",
        unit="nm",
        when=_when(lambda settings, table: "px" in table.units_with(settings.table_unit)),
    )
    table_channel = choice(
        "Channel",
        {"All, merged": None},
        "The channel whose localisations are counted. Every channel lies on the same grid.",
        offer=_channels,
        when=_when(lambda settings, table: len(table.channels) > 1 or settings.table_channel is not None),
    )
    pixel_size = field(
        "Pixel size",
        None,
        (0.1, 1e6),
        "The grid that the localisations are counted on; empty is automatic. Smaller is finer and slower.",
        unit="nm",
        when=_when(lambda *_: True),
    )
    use_z = switch(
        "Use the z column",
        False,
        "Count the localisations in a volume, rather than seen from above.",
        when=_when(lambda settings, table: len(table.units) == 3 or settings.use_z),
    )

    def raster(self, file: File) -> Node:
        """The node that counts the table's points on a grid."""
        table, axes = localisations(file), "zyx" if self.use_z else "yx"
        given = {"unit": self.table_unit, "pixel_size": self.camera_pixel, "decimal": self.decimal, "axes": axes}
        points = call("points", table.dot("positions"), **{name: value for name, value in given.items() if value})
        chosen = None if self.table_channel is None else view(table.dot("in_channel"), self.table_channel)
        return call("raster", limner.distance.rasterise, points, pixel_size=self.pixel_size, where=chosen)

    def as_image(self, table: Localisations, raster: Any) -> Image:
        """The counts of a `raster`, with sentences on whatever was chosen or assumed on the way to it."""
        notices = list(table.notices)
        used = list(zip("yxz", table.units, table.usual_units, strict=False))[: raster.counts.ndim]
        if not self.table_unit and (assumed := sorted(f"{axis} in {usual}" for axis, own, usual in used if not own)):
            notices.append(f"Where the header names no unit, it is assumed: {', '.join(assumed)}.")
        if len(table.channels) > 1:
            shown = "They are merged" if self.table_channel is None else f"This is {self.table_channel!r}"
            notices.append(f"The table has the channels {table.describe_channels()}. {shown}.")
        return Image(raster.counts, spacing=raster.spacing, unit="nm", notices=tuple(notices))
