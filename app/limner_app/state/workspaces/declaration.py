"""What a workspace declares. Its controls, layers, exports, project file and script all follow from this."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, ClassVar, Literal

import param

from limner.objects import Classes
from limner.steps import Steps
from limner.table import Table
from limner_app.state.display.charts import Chart, Tile
from limner_app.state.display.pictures import Picture, Regions
from limner_app.state.engine.channels import Choice, offered
from limner_app.state.engine.graph import Node, view
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import Settings, choice
from limner_app.state.engine.source import Source
from limner_app.state.project.document import File, Step

OBJECTS = "Objects"  # The layer that every workspace with objects gets.
OUTLINES = "Outlines"  # The layer that every workspace gets.
HEAP_BYTES = 3e9  # What results may take of WebAssembly's 4 GiB. The rest is for files, pictures and fragmentation.


class Layer:
    """Nodes that each give a `Picture`, drawn in order, and the opacity that suits them.

    If it `follows` a node, it can be drawn from that node's previews too, and so shows the work as it goes. A layer
    that shows a baseline, and not the workspace's result, has `figures` of its own.
    """

    def __init__(
        self, *pictures: Node, opacity: float = 0.4, follows: Node | None = None, figures: tuple[Node, ...] = ()
    ) -> None:
        self.node, self.opacity, self.follows, self.figures = view(_together, *pictures), opacity, follows, figures


def _together(*pictures: Picture) -> tuple[Picture, ...]:
    return pictures


@dataclass(frozen=True)
class Output:
    """An array that can be exported: integer "labels", a float "map", or an "image" with the input's channels.

    Scripts and `limner run` give a recipe's first output, its objects, and any other that is `main`.
    """

    title: str
    node: Node
    kind: Literal["labels", "map", "image"] = "labels"
    main: bool = False


@dataclass(frozen=True)
class Action:
    """A button that sets or removes the workspace's file of one `role`.

    Attributes
    ----------
    make : given the files that the user picked, a node that gives the new `File`; None removes the file
    picks : whether it asks for files first
    watch : turns a preview of the work into something to show meanwhile
    item : the listed thing that it removes; it then shows as a cross beside that name
    finishes : whether the file takes the place of the strokes and corrections
    """

    label: str
    help: str
    role: str
    make: Callable[[tuple[File, ...]], Node] | None = None
    picks: bool = False
    watch: Callable[[Any], Chart | Tile] | None = None
    item: str | None = None
    finishes: bool = False


@dataclass(frozen=True)
class Stored:
    """A file that a workspace can be given. `kind` is its `limner.archive` kind, or None for an image of labels."""

    title: str
    kind: str | None = None
    read: Callable[[bytes], Any] | None = None
    offered: bool = True


@dataclass(frozen=True)
class Experiment:
    """One of the paper's experiments at a size that suits the page. Its chart has a curve for each value of `by`."""

    title: str
    about: str
    function: str
    options: Mapping[str, Any]
    x: str
    y: str
    by: tuple[str, ...] = ()
    x_label: str = ""
    y_label: str = ""

    def run(self) -> Steps[Table]:
        """`function` is a dotted name, so that its module loads only now."""
        return resolve_name(self.function).steps(rng=0, **self.options)


@dataclass(frozen=True)
class Products:
    """What a method gives: to exports, to other workspaces, and to be scored and measured.

    Attributes
    ----------
    outputs : by their variable's name in a script; the first is the main result
    mask, image, coverage : what other workspaces can take. Objects, where there are any, are the mask
    found : the numbered objects, before corrections. Whatever else shows them must come from `Scene.corrected`
    classes : the class of each object as `found`, where the method tells classes apart
    background : the label of the seeds that stand for no object, where there are seeds
    truth : the scene's ground truth with its background at 0, where that needs saying
    table : the measurements of the objects, where they are not the usual ones
    """

    outputs: Mapping[str, Output] = field(default_factory=dict)
    mask: Node | None = None
    image: Node | None = None
    found: Node | None = None
    classes: Node | None = None
    truth: Node | None = None
    coverage: Node | None = None
    table: Node | None = None
    background: Node | None = None


@dataclass(frozen=True)
class Drawing:
    """What can be drawn over the image.

    Attributes
    ----------
    layers : by name; the first is shown at first
    beside : a layer to compare with, until the user chooses otherwise
    interim : shown meanwhile, where the chosen layer cannot be drawn from a preview
    frames : gives the number of frames, if the layers can be played through `Focus.frame`
    """

    layers: Mapping[str, Layer] = field(default_factory=dict)
    beside: str = ""
    interim: Layer | None = None
    frames: Node | None = None


@dataclass(frozen=True)
class Readings:
    """What stands beside the image.

    Attributes
    ----------
    figures : nodes that each give {name: number}
    charts : nodes that each give a `Chart` or a `Tile`
    notices : nodes that each give sentences for the user
    chosen : for each automatic parameter, a node that gives the value that was chosen
    """

    figures: tuple[Node, ...] = ()
    charts: tuple[Node, ...] = ()
    notices: tuple[Node, ...] = ()
    chosen: Mapping[str, Node] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    """What a workspace makes of a scene. Nothing is computed until something asks for a node.

    Attributes
    ----------
    hint : one sentence on what to do next
    actions : buttons, under the workspace's `actions_title`
    ahead : work that the next edit will need, to do while the user thinks
    """

    hint: str
    products: Products = field(default_factory=Products)
    drawing: Drawing = field(default_factory=Drawing)
    readings: Readings = field(default_factory=Readings)
    actions: tuple[Action, ...] = ()
    ahead: Node | None = None


@dataclass(frozen=True)
class Variant:
    """The `heading` of a method, Published or Enhanced, and one line `about` whose it is or what it adds."""

    heading: str
    about: str


def _channels(scene: Scene) -> dict[str, Choice]:
    return offered(
        scene.step,
        scene.channels,
        scene.default_channel,
        "All colours" if scene.source.nuclear is None else "All channels",
    )


class Workspace(Settings):
    """A method: its parameters, declared with `limner_app.state.engine.settings`, and its `recipe`.

    Attributes
    ----------
    key, title, method : its name in files, on its tab, and in full
    purpose : two or three words for its tab, on what it is for
    variants : the Published method and the Enhanced one, between which `published` switches, if it has both
    tools : what the pointer can draw here, the usual one first; "labels" offers more than one label
    marks : what the strokes are called in a script, and in the name of a file that stands in for them on another image
    volumes : whether it runs on a whole volume rather than on the current slice
    previewed : whether a large image gets a first result on a reduced copy, even if its full result `fits` in memory
    tiled : whether the previews of its work are finished tiles
    bytes_per_pixel : about the most memory that it takes for a large image
    takes_mask : what another workspace's mask is to it, if it can take one
    takes_points : whether a table of localisations opens here
    takes_coverage : whether it can take the probability that each pixel belongs to an object
    takes_within : whether it can count only what lies in another step's objects
    blends : whether it would make one image of several stains. If not, it takes them all unless one is chosen
    channel_from : the role of the input whose channel the scene is in, if its own `channel` is of something else
    generalising : the parameters under which strokes teach other images; `limner run` sets them for new files
    usual_sources : by role, the workspace that feeds it until another is chosen
    gives : which of "mask", "within", "image" and "coverage" other workspaces can take from it
    stored : its files by role; the role "marks" lies under the strokes, or with no `tools` is the image's second file
    reference : whether its scores need a "truth" of labels or the "clean" image
    """

    key: ClassVar[str]
    title: ClassVar[str]
    method: ClassVar[str]
    purpose: ClassVar[str] = ""
    variants: ClassVar[tuple[Variant, Variant] | None] = None
    actions_title: ClassVar[str] = ""
    tools: ClassVar[tuple[str, ...]] = ()
    marks: ClassVar[str] = "marks"
    volumes: ClassVar[bool] = False
    previewed: ClassVar[bool] = True
    tiled: ClassVar[bool] = False
    bytes_per_pixel: ClassVar[int] = 64
    takes_mask: ClassVar[str | None] = None
    takes_points: ClassVar[bool] = False
    takes_coverage: ClassVar[bool] = False
    takes_within: ClassVar[bool] = False
    blends: ClassVar[bool] = True
    channel_from: ClassVar[str | None] = None
    generalising: ClassVar[Mapping[str, Any]] = {}
    usual_sources: ClassVar[Mapping[str, str]] = {}
    gives: ClassVar[tuple[str, ...]] = ("mask", "within")
    stored: ClassVar[Mapping[str, Stored]] = {}
    reference: ClassVar[Literal["truth", "clean"]] = "truth"
    experiments: ClassVar[tuple[Experiment, ...]] = ()

    published: Any = param.Boolean(default=False, label="Published", doc="Whether to run the paper's own method.")
    step_name: Any = param.String(default="", label="Name", doc="What the user calls this step, if not by its method.")
    channel = choice(
        "Channel",
        {"Default": None},
        "What this step works on, whatever is showing. Objects are measured in every channel.",
        offer=_channels,
        when=lambda workspace, scene: scene.channels and workspace.reads_image(scene),
    )

    @property
    def variant(self) -> Variant:
        return self.variants[not self.published] if self.variants else Variant(self.method, "")

    @classmethod
    def fits(cls, pixels: int) -> bool:
        """Whether the page has the memory for its result on so many pixels."""
        return pixels * cls.bytes_per_pixel <= HEAP_BYTES

    @classmethod
    def input_name(cls, role: str) -> str | None:
        """What another workspace's result in this `role` is to it, if it can take one."""
        coverage, within = "coverage" if cls.takes_coverage else None, "area to count in" if cls.takes_within else None
        return {"image": "image", "mask": cls.takes_mask, "coverage": coverage, "within": within}.get(role)

    @classmethod
    def default_channel(cls, source: Source) -> int | None:
        return source.nuclear if cls.blends else None

    def reads_image(self, scene: Scene) -> bool:
        """Whether its result depends on the image, and not on its inputs alone."""
        return True

    def options(self, scene: Scene, *names: str, **renamed: str) -> dict[str, Any]:
        """Keyword arguments from those of the named parameters that apply. ``keyword="name"`` renames one."""
        wanted = {**dict(zip(names, names, strict=True)), **renamed}
        return {key: self._on_grid(name, scene) for key, name in wanted.items() if self.applies(name, scene)}

    def grid_scale(self, name: str, scene: Scene) -> float:
        """How many of this parameter's units in the full image make one on the scene's grid."""
        factors, unit = scene.grid.factors, self.controls()[name].unit
        return {"px": math.prod(factors) ** (1 / len(factors)), "px²": math.prod(factors)}.get(unit, 1)

    def _on_grid(self, name: str, scene: Scene) -> Any:
        value, scale = getattr(self, name), self.grid_scale(name, scene)
        if value is None or scale == 1:
            return value
        return math.ceil(value / scale) if isinstance(self.param[name], param.Integer) else value / scale

    @classmethod
    def draws_on_mask(cls) -> bool:
        """Whether another workspace's mask is the same thing to it as its strokes, so that they paint over it."""
        return cls.takes_mask == cls.marks

    def recipe(self, scene: Scene) -> Recipe:
        raise NotImplementedError

    def regions(self, scene: Scene) -> tuple[Node, ...]:
        """Nodes that each give a `Region` or None, if a volume is so large that only their box should be computed."""
        return ()

    def train(self, scene: Scene, like: File | None) -> Node | None:
        """A node that gives a `File` of what the strokes here teach, if anything, on the terms of a `like` one."""
        return None

    def loaded_marks(self, scene: Scene, file: File) -> Node:
        """The labels in a file of marks, in the whole image's frame."""
        return scene.source.labels(f"loaded_{self.marks}", file)

    def picture_of_marks(self, marks: Node, scene: Scene) -> Node:
        """A node that gives the `Picture` of what was drawn."""
        return view(Regions, marks, outline=0)

    def classes_in_use(self, scene: Scene) -> tuple[Classes, tuple[int, ...]]:
        """The classes as this workspace's strokes name them, and the numbers of those that it is using."""
        return scene.classes, ()

    def instead_of_strokes(self, scene: Scene, models: tuple[File, ...]) -> Mapping[str, File] | None:
        """The files, by role, with which an image needs no strokes, given other images' `models`; or else None."""
        return None

    @classmethod
    def learns_everywhere(cls, step: Step) -> bool:
        """Whether an image, with strokes or without, draws on the models of the others."""
        return False
