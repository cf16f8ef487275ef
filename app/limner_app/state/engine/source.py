"""From the document's files to the image that the workspaces see: its time point, spacing and added noise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import param

import limner
from limner.io import Image
from limner.io.display.channels import stained_channels
from limner.io.image import NO_PLANE_SPACING
from limner.io.units import convert
from limner_app.state.engine import tables
from limner_app.state.engine.channels import nuclear_channel
from limner_app.state.engine.graph import Node, call
from limner_app.state.engine.grid import Plane, without
from limner_app.state.engine.settings import choice, field, slider, switch
from limner_app.state.project.document import IMAGE, Document
from limner_app.state.project.files import File, stem

_STEP = (1e-9, 1e9)


def _from_pixels(_: object, source: "Source") -> bool:
    return source.points is None


class ImageSettings(tables.TableSettings):
    time = slider(
        "Time point",
        0,
        (0, None),
        "The frame of the time series, counted from 0.",
        step=1,
        offer=lambda source: (0, source.facts.times - 1),
        strict=True,
        when=lambda _, source: source.facts.times > 1,
    )
    series = slider(
        "Series",
        0,
        (0, None),
        "Which of the file's separate images to use, counted from 0.",
        step=1,
        offer=lambda source: (0, source.facts.series_count - 1),
        strict=True,
        when=lambda _, source: source.facts.series_count > 1,
    )
    projection = switch(
        "Use the maximum projection",
        False,
        "Flatten the stack to each pixel's highest value. Every step then works on that, and measures it.",
        when=lambda settings, source: source.points is None and (source.plane or settings.projection),
    )
    noise = choice(
        "Add noise",
        {"None": None, "Gaussian": "gaussian", "Poisson": "poisson", "Salt and pepper": "salt-and-pepper"},
        "Spoil the image on purpose. The clean image becomes the reference for scores.",
    )
    level = slider(
        "Noise level",
        0.1,
        (0.01, 0.6),
        "Higher is noisier: the noise's standard deviation as a share of the range, or the share of pixels spoiled.",
        step=0.01,
        when=lambda settings, _: settings.noise,
    )
    seed = slider(
        "Noise seed", 0, (0, 99), "Another number draws other noise.", step=1, when=lambda settings, _: settings.noise
    )
    width = field("Pixel width", None, _STEP, "Leave it empty to use the file's own.", when=_from_pixels)
    height = field(
        "Pixel height", None, _STEP, "Leave it empty for the file's own, or square pixels.", when=_from_pixels
    )
    depth = field(
        "Slice spacing",
        None,
        _STEP,
        "The distance between slices. Leave it empty to use the file's own.",
        when=lambda _, source: source.plane is not None,
    )
    unit = choice(
        "Unit",
        {"From the file": None, "nm": "nm", "µm": "µm", "mm": "mm", "cm": "cm", "m": "m"},
        "The unit of the sizes typed above, of the scale bar and of the measurements. The file's own are converted.",
        when=_from_pixels,
    )
    axis = param.Integer(default=0, bounds=(0, 2), doc="The axis of a volume that the view looks along.")
    slice = param.Integer(default=None, bounds=(0, None), doc="The slice that is showing; None is the middle one.")
    unjoined = param.Boolean(default=False, doc="Whether a DICOM mosaic or tiled slide is taken as it is stored.")
    resolution = param.Integer(default=None, bounds=(0, None), doc="A pyramid's level; None is the finest that fits.")
    part = param.String(default=None, regex=r"^\d{1,9}(,\d{1,9}){3}$", doc="A slide's top,left,bottom,right to read.")
    usual_channel: Any = param.String(default=None, doc="The default channel of the project's fluorescence, by name.")

    def flattened(self, read: Node) -> Node:
        return call("flat", limner.io.max_projection, read) if self.projection else read

    def spoiled(self, image: Node) -> Node:
        if not self.noise:
            return image
        from limner.scenes.noise import add_noise

        return call("noisy", add_noise, image, kind=self.noise, level=self.level, rng=self.seed)

    @classmethod
    def upgraded(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Saved work spells out every setting, so without this one it dates from when tiles were taken as stored."""
        return {"unjoined": True, **values} if "series" in values else values


@dataclass(frozen=True)
class Source:
    """
    Attributes
    ----------
    facts : the file as it was read
    original : every channel, with no added noise
    unspoiled : the chosen channel, with no added noise
    image : what the workspaces segment, with its `channel_axis`
    channel : the one channel that the step works on, if any
    nuclear : the default channel, if the channels are separate stains
    points : the `Localisations`, if the file is a table of them
    origin : the position of the first pixel's outer corner, if the file has coordinates of its own
    plane : the slice that is showing, if the image is a volume
    """

    name: str
    facts: Image
    original: Node
    unspoiled: Node
    image: Node
    channel: int | None
    nuclear: int | None
    settings: ImageSettings
    channel_axis: int | None
    spacing: tuple[float, ...] | None
    unit: str | None
    points: Node | None
    origin: tuple[float, ...] | None
    plane: Plane | None
    read: Node
    frame: str
    know: Callable[[Node], Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.facts.shape

    @property
    def shown_shape(self) -> tuple[int, ...]:
        """The rows and columns of the image, or of the slice that is showing."""
        return without(self.shape, self.plane)

    @property
    def steps(self) -> tuple[float, ...]:
        return self.spacing or (1.0,) * len(self.shape)

    @property
    def voxel_edges(self) -> tuple[tuple[float, ...], ...] | None:
        """The `Image.voxel_edges` of a sheared volume, scaled to the spacing in use."""
        edges, own = self.facts.voxel_edges, self.facts.spacing or ()
        return edges and tuple(
            tuple(x / a * b for x, a, b in zip(edge, own, self.steps, strict=True)) for edge in edges
        )

    @property
    def notices(self) -> tuple[str, ...]:
        """What the reader had to say, but for its doubts about sizes that have since been typed."""
        across, deep = bool(self.settings.width or self.settings.height), bool(self.settings.depth)
        settled = dict.fromkeys(("give a pixel width", "from the resolution tags", "differ in pixel size"), across)
        settled |= {NO_PLANE_SPACING: deep, "until you give a spacing": across and deep}
        moot = [words for words, typed in settled.items() if typed]
        return tuple(notice for notice in self.facts.notices if not any(words in notice for words in moot))

    @property
    def limits(self) -> Node:
        """The range of the intensities, without stray ones."""
        return call("limits", limner.io.contrast_limits, self.unspoiled)

    @property
    def stains(self) -> tuple[int, ...]:
        """The channels that hold a stain."""
        return self.know(call("stains", stained_channels, self.read))

    def for_step(self, channel: int | None, frame: str) -> "Source":
        """As a step sees it: in one `channel`, or in all."""
        unspoiled = self.original if channel is None else self.original.at(..., channel)
        axis = self.facts.channel_axis if channel is None else None
        image = self.settings.spoiled(unspoiled)
        return replace(self, unspoiled=unspoiled, image=image, channel=channel, channel_axis=axis, frame=frame)

    def companion(self, name: str, file: File) -> Node:
        """The reading of another image of the same field, such as a second stain."""
        return self.settings.flattened(call(name, limner.read_image, file, **self.matching(file)))

    def coordinates(self, position: tuple[int, ...]) -> tuple[str, ...]:
        """The centre of a pixel, in words, if the file has coordinates of its own."""
        if self.origin is None:
            return ()
        axes = zip(self.origin, position, self.steps, strict=True)
        centre = [corner + (index + 0.5) * step for corner, index, step in axes]
        return (f"{', '.join(f'{axis} {at:.8g}' for axis, at in zip('xyz', centre[::-1], strict=False))} {self.unit}",)

    def labels(self, name: str, file: File) -> Node:
        """A file of labels that go with this image."""
        return call(name, limner.read_labels, file, like=None if self.points else self.read, **self.matching(file))

    def matching(self, file: File) -> dict[str, int]:
        """The time point and series to read of a file that goes with this image. One with a single frame serves all."""
        if not (self.facts.time or self.facts.series):
            return {}
        other = self.know(call("other", limner.read_image, file))
        return {"time": self.facts.time * (other.times > 1), "series": self.facts.series * (other.series_count > 1)}


def is_table(file: File) -> bool:
    """Whether `file`, which has been opened before, is a table of localisations rather than an image."""
    return file.format is None


def reading(document: Document) -> Node:
    """The node that reads the document's image, or counts its localisations on a grid."""
    settings, first = ImageSettings.of(document.step(IMAGE).parameters), document.image[0]
    if is_table(first):
        return settings.raster(first)
    if document.channels:
        chosen = {"names": document.channels, "time": settings.time, "series": settings.series}
        return call("file", limner.io.read_channels, document.image, **chosen)
    unjoined = {"unjoined": True} if settings.unjoined else {}
    files = first if len(document.image) == 1 else document.image
    cut = {"level": settings.resolution, "region": settings.part and tuple(map(int, settings.part.split(",")))}
    return call("file", limner.read_image, files, time=settings.time, series=settings.series, **cut, **unjoined)


def open_source(document: Document, know: Callable[[Node], Any]) -> Source:
    """The image with all its channels. `Source.for_step` picks one."""
    settings, read = ImageSettings.of(document.step(IMAGE).parameters), reading(document)
    points = tables.localisations(document.image[0]) if is_table(document.image[0]) else None
    read = read if points else settings.flattened(read)
    facts: Image = settings.as_image(know(points), know(read)) if points else know(read)
    original = read.dot("counts" if points else "data")
    plane = None
    if len(facts.shape) == 3:
        length = facts.shape[settings.axis]
        plane = settings.axis, length // 2 if settings.slice is None else min(settings.slice, length - 1)
    spacing = facts.spacing if points else _spacing(settings, facts)  # A table is in nm, as its origin is.
    return Source(
        name=stem(document.title),
        facts=facts,
        original=original,
        unspoiled=original,
        image=settings.spoiled(original),
        channel=None,
        nuclear=None if points else nuclear_channel(read, settings.usual_channel, know),
        settings=settings,
        channel_axis=facts.channel_axis,
        spacing=spacing,
        unit=facts.unit if points else (settings.unit or facts.unit) if spacing else None,
        points=points,
        origin=know(read).origin if points else None,
        plane=plane,
        read=read,
        frame=document.frame_of(IMAGE),
        know=know,
    )


def with_usual_channel(document: Document, know: Callable[[Node], Any]) -> Document:
    """`document` with its image's default channel noted for the project's other images, unless one is noted already."""
    if document.step(IMAGE).parameters.get("usual_channel") or (source := open_source(document, know)).nuclear is None:
        return document
    return document.with_entries(IMAGE, "parameters", {"usual_channel": source.facts.channel_names[source.nuclear]})


def _spacing(settings: ImageSettings, facts: Image) -> tuple[float, ...] | None:
    """What was typed, and for the rest the file's own steps in the chosen unit. Square pixels stay square."""
    scale = convert(1, facts.unit, settings.unit or facts.unit) or 1
    own = facts.spacing and tuple(scale * step for step in facts.spacing)
    side = (settings.width or settings.height) if not own or own[-1] == own[-2] else None
    typed = (settings.depth, settings.height or side, settings.width or side)[-len(facts.shape) :]
    if not any(typed):
        return own
    return tuple(float(step or known) for step, known in zip(typed, own or (side or 1,) * len(typed), strict=True))
