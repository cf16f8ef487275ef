"""From a document to the graph of calls behind one workspace, through the chain of workspaces that feed it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from limner.arrays import InputError
from limner.measure import add_counts
from limner.strokes import paint
from limner_app.state.engine.graph import Node, call
from limner_app.state.engine.grid import Grid
from limner_app.state.engine.scene import Focus, Scene
from limner_app.state.engine.settings import Settings
from limner_app.state.engine.source import ImageSettings, Source, open_source
from limner_app.state.pipeline.channels import channel_of, offering_channels, saying_blend, with_step_channels
from limner_app.state.pipeline.gates import gated_node, with_classifications
from limner_app.state.pipeline.lending import borrowing, calibrated_source
from limner_app.state.pipeline.regions import found_region
from limner_app.state.pipeline.scoring import object_table, with_objects, with_outlines
from limner_app.state.project.document import IMAGE, Document
from limner_app.state.project.gates import check_gates
from limner_app.state.workspaces import is_step, step_keys, step_title, workspace_of
from limner_app.state.workspaces.declaration import Recipe, Workspace


@dataclass(frozen=True)
class Plan:
    """A workspace applied to a document.

    Attributes
    ----------
    key : the step that it is of. `workspace.key` names only the method, which several steps may share
    measured : the table of its objects before any gate, unless the grid is reduced
    drawn : its marks as they are shown, and the grid that they lie on
    problem : why it has an empty recipe. The controls can still be shown
    unread : whether that problem is with the image's own settings, so that the scene is not of the frame they name
    feeds : by role, the plans of the steps that it takes its inputs from
    """

    document: Document
    key: str
    workspace: Workspace
    scene: Scene
    recipe: Recipe
    measured: Node | None = None
    drawn: tuple[Node, Grid] | None = None
    problem: Exception | None = None
    unread: bool = False
    feeds: Mapping[str, "Plan"] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return step_title(self.document, self.key)

    @property
    def table(self) -> Node | None:
        """The table of its objects, after its gates."""
        return self.scene.table or self.measured

    @property
    def objects(self) -> Node | None:
        """The corrected objects, on the scene's grid. The recipe's outputs are in the whole image's frame."""
        products = self.recipe.products
        return products.found and self.scene.corrected(products.found, products.classes)

    @property
    def classes(self) -> Node | None:
        """The `objects`, each under the number of its class, which `scene.classes` names."""
        products = self.recipe.products
        return products.found and self.scene.classified(products.found, products.classes)

    def whereabouts(self) -> dict[str, int | str]:
        """Which part of the file this is about, where the file has several."""
        source, plane = self.scene.source, self.scene.grid.plane
        named = self.document.step(IMAGE).parameters.get("table_channel") if source.points else None
        parts = {
            "step": None if self.title == self.workspace.title else self.title,
            "series": source.facts.series if source.facts.series_count > 1 else None,
            "time": source.facts.time if source.facts.times > 1 else None,
            "level": source.facts.level or None,
            "part": "_".join(map(str, source.facts.region or ())) or None,
            "channel": named if source.channel is None else source.channel + 1,
            **({("plane", "row", "column")[plane[0]]: plane[1]} if plane else {}),
        }
        return {name: number for name, number in parts.items() if number is not None}

    def report(self) -> list[Node]:
        """The nodes behind everything that is shown beside the image."""
        recipe, readings = self.recipe, self.recipe.readings
        single = filter(None, (recipe.drawing.frames, self.table, self.objects, recipe.ahead))
        return [*readings.notices, *readings.chosen.values(), *readings.figures, *readings.charts, *single]

    def nodes(self) -> list[Node]:
        layers, outputs = self.recipe.drawing.layers, self.recipe.products.outputs
        shown = (*(layer.node for layer in layers.values()), *(output.node for output in outputs.values()))
        return [self.scene.image, *filter(None, [self.scene.marks]), *shown, *self.report()]


def plan(document: Document, know: Callable[[Node], Any], focus: Focus | None = None) -> Plan:
    """The plan of the workspace that is showing. `know` computes the file's reading and other cheap nodes."""
    try:
        source = calibrated_source(document, know)
    except (InputError, MemoryError) as error:
        return _unread(document, know, error)
    return _plan(document, document.workspace, source, know, focus or Focus())


def _unread(document: Document, know: Callable[[Node], Any], error: Exception) -> Plan:
    """A plan for an image that cannot be read as it is set. Its first frame serves to offer the settings."""
    source, step = open_source(document.first_frame(), know), document.step(document.workspace)
    grid = Grid.choose(source.shape, source.steps, source.plane, full=False)
    scene = Scene(source, grid, step, Focus(), know, grid.image(source.image))
    workspace = workspace_of(document.workspace).of(step.parameters)
    return Plan(document, document.workspace, workspace, scene, Recipe(""), problem=error, unread=True)


def _plan(
    document: Document,
    key: str,
    source: Source,
    know: Callable[[Node], Any],
    focus: Focus,
    *,
    boxed: bool = True,
    fed: tuple[str, ...] = (),
) -> Plan:
    """Unless it may be `boxed`, it finds no region of its own, and so lies on the same grid as a step that it feeds.

    `fed` are the steps that wait for this one. It cannot count their objects, nor use a gate on such a count.
    """
    step, counters = document.step(key), _counters(document, key)
    waiting = {name for name, other in counters.items() if {*upstream(document, other)} & {*fed}}
    step = replace(step, gates=tuple(gate for gate in step.gates if not {gate.measurement, gate.over} & waiting))
    workspace = workspace_of(key).of(step.parameters)
    if not workspace.previewed and workspace.fits(math.prod((document.region or source).shape)):
        focus = replace(focus, full=True)
    feeds = {
        role: _plan(document, other, source, know, Focus(focus.full), boxed=role == "mask", fed=(*fed, key))
        for role, other in _sources(document, key).items()
    }
    whole = workspace.volumes and all(feed.scene.grid.plane is None for feed in feeds.values())
    choose = partial(Grid.choose, source.shape, source.steps, None if whole else source.plane, focus.full)
    grid = choose()
    bare = Scene(source, grid, step, focus, know, grid.image(source.image), classes=document.classes)
    try:
        grid = choose(document.region)
        feed = feeds[role].scene if (role := workspace.channel_from or "image") in feeds else None
        bare = offering_channels(replace(bare, grid=grid), workspace, feed)
        source = source.for_step(channel_of(bare, workspace, feed), document.frame_of(key))
        bare = replace(bare, source=source, image=grid.image(source.image))
        bare = borrowing(bare, workspace, document.lent.models.get(key))
        scene, drawn = _with_marks(_with_inputs(bare, document, feeds), workspace)
        if boxed and not (document.region or feeds) and (region := found_region(workspace, scene)):
            grid = choose(region)
            within = replace(bare, grid=grid, image=grid.image(source.image), whole=scene)
            scene, _ = _with_marks(_with_inputs(within, document, feeds), workspace)
        recipe = workspace.recipe(scene)
        measured = object_table(recipe.products, scene)
        for name, other in counters.items():
            wanted = not fed or any(name in (gate.measurement, gate.over) for gate in step.gates)
            if wanted and measured and recipe.products.found:
                ungated = document.with_step(key, gates=())  # So that no gate here changes what was measured.
                counted = _plan(ungated, other, source, know, Focus(focus.full), fed=fed)
                if objects := counted.recipe.products.mask:
                    parents = scene.corrected(recipe.products.found, recipe.products.classes)
                    objects = grid.labels_from(counted.scene.grid, objects)
                    measured = call("table", add_counts, measured, parents, objects, name=name)
        if measured and step.gates:
            scene = replace(scene, table=gated_node(measured, step.gates))
            recipe = workspace.recipe(scene)  # Again, so that all that it draws and gives follows the filters.
        recipe = saying_blend(with_outlines(with_classifications(with_objects(recipe, scene), scene)), scene, workspace)
    except InputError as error:
        return Plan(document, key, workspace, bare, Recipe(""), problem=error, feeds=feeds)
    return Plan(document, key, workspace, scene, _in_frame(recipe, grid), measured, drawn, feeds=feeds)


def _in_frame(recipe: Recipe, grid: Grid) -> Recipe:
    """`recipe` with its outputs in the whole image's frame. Outside the region, a map is NaN and all else 0."""
    if grid.reduced or not grid.region:
        return recipe
    outputs = {
        name: replace(output, node=grid.placed(output.node, name, math.nan if output.kind == "map" else 0))
        for name, output in recipe.products.outputs.items()
    }
    return replace(recipe, products=replace(recipe.products, outputs=outputs))


def _with_inputs(scene: Scene, document: Document, feeds: dict[str, Plan]) -> Scene:
    source, grid = scene.source, scene.grid
    if feed := feeds.get("image"):
        image, several = _taken(feed, feed.recipe.products.image), feed.scene.channel_axis is not None
        scene = replace(scene, image=image.at(..., source.channel) if several and source.channel is not None else image)
    if feed := feeds.get("mask"):
        scene = replace(scene, mask=grid.labels_from(feed.scene.grid, _taken(feed, feed.recipe.products.mask)))
    if feed := feeds.get("within"):
        scene = replace(scene, within=grid.labels_from(feed.scene.grid, _taken(feed, feed.recipe.products.mask)))
    if feed := feeds.get("coverage"):
        scene = replace(scene, coverage=_taken(feed, feed.recipe.products.coverage))
    feed = next((feeds[role] for role in ("within", "mask", "coverage") if role in feeds), None)
    if feed and feed.classes and len(document.classes.numbers) > 1:
        scene = replace(scene, inherited=grid.labels_from(feed.scene.grid, feed.classes))
    if grid.reduced:
        return scene
    clean = _clean(document, source)
    truth = grid.labels(source.labels("truth", document.truth), "truth") if document.truth else None
    return replace(scene, truth=truth, clean=clean and grid.image(clean, "clean"))


def _with_marks(scene: Scene, workspace: Workspace) -> tuple[Scene, tuple[Node, Grid] | None]:
    """`scene` with its marks, and the marks to show, with their grid.

    A volume's are painted at full resolution and then reduced, so that each stroke stays on its own slice.
    """
    grid = scene.grid.unreduced() if scene.ndim == 3 else scene.grid
    strokes, file = tuple(filter(None, map(grid.stroke, scene.step.strokes))), scene.files.get("marks")
    if not (workspace.tools and (strokes or file)):
        return scene, None
    name, over = workspace.marks, scene.mask if workspace.draws_on_mask() else None
    if file:
        over = grid.labels(workspace.loaded_marks(scene, file), f"loaded_{name}")
    painted = call(name, paint, grid.shape, strokes, over=over)
    if file:
        scene.know(painted)  # So that a file that no longer fits is this plan's problem.
    return replace(scene, marks=painted if grid == scene.grid else scene.grid.reduce(painted, name)), (painted, grid)


def _taken(feed: Plan, node: Node | None) -> Node:
    if node is None:
        title = feed.title
        raise InputError(f"The input comes from {title}, which has no result yet. Go to {title}, or detach the input.")
    return node


def _clean(document: Document, source: Source) -> Node | None:
    if document.clean is None:
        return None if source.image is source.unspoiled else source.unspoiled
    clean = source.companion("clean", document.clean).dot("data")
    return clean if source.channel is None else clean.at(..., source.channel)


def settings_class(key: str) -> type[Settings]:
    return ImageSettings if key == IMAGE else workspace_of(key)


def _sources(document: Document, key: str) -> dict[str, str]:
    return {**(workspace_of(key).usual_sources if is_step(key) else {}), **document.step(key).sources}


def _counters(document: Document, key: str) -> dict[str, str]:
    """The steps that count within the objects of `key`, by the name of the column that each adds to its table."""
    within = (other for other in step_keys(document) if document.step(other).sources.get("within") == key)
    return {count_column(document, other): other for other in within}


def count_column(document: Document, key: str) -> str:
    return f"count of {step_title(document, key)}"


def involved(document: Document, key: str) -> list[str]:
    """All the steps that have a part in the result of `key`, each before those that feed it."""
    keys = [*upstream(document, key)]
    for each in keys:  # It grows on the way.
        for other in _counters(document, each).values():
            keys += () if other in keys else upstream(document, other)
    feeds_first = (feed for each in keys for feed in reversed([*upstream(document, each)]))
    return [*dict.fromkeys(feeds_first)][::-1]


def upstream(document: Document, key: str, _path: tuple[str, ...] = ()) -> Iterator[str]:
    """`key` and each workspace that feeds it."""
    if key in _path:
        raise InputError("The chain of workspaces runs in a circle.")
    yield key
    for source in _sources(document, key).values():
        yield from upstream(document, source, (*_path, key))


def check(document: Document) -> None:
    """Refuse a document that names what does not exist, or holds a value that its parameter does not allow."""
    workspace_of(document.workspace)
    for key, step in document.steps.items():
        settings_class(key).of(step.parameters)
        check_gates(step.gates)
        taker = workspace_of(key) if is_step(key) else None
        for role, source in step.sources.items():
            takes = taker is not None and taker.input_name(role)
            if not (takes and source in step_keys(document) and role in workspace_of(source).gives):
                raise InputError(f"The workspace {key!r} cannot take its {role} from {source!r}.")
        if unknown := step.files.keys() - (taker.stored if taker else ()):
            raise InputError(f"The workspace {key!r} has no use for a file of {min(unknown)!r}.")
        list(upstream(document, key))


def upgraded(document: Document) -> Document:
    """A stored `document`, with the parameters of earlier releases in their present form, and checked."""
    document = with_step_channels(document)
    for key, step in document.steps.items():
        document = document.with_step(key, parameters=settings_class(key).upgraded(step.parameters))
    check(document)
    return document


def with_defaults(document: Document) -> Document:
    """`document` with every parameter spelled out, so that a later change of a default leaves it alone."""
    for key in (IMAGE, *step_keys(document)):
        document = document.with_step(key, parameters=settings_class(key).of(document.step(key).parameters).values())
    return document
