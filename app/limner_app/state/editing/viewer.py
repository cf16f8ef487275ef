"""Keeps the result in step with the document: plans, computes what is being looked at, and publishes it."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import param

from limner.arrays import InputError
from limner.steps import Steps, drain
from limner.table import Table
from limner_app.state.display.pictures import Photo
from limner_app.state.display.sheets import Sheet
from limner_app.state.editing.corrections import Corrector, problems
from limner_app.state.editing.session import Session
from limner_app.state.engine.graph import Node, Partial, Results, ancestry, view
from limner_app.state.engine.grid import Grid
from limner_app.state.engine.host import Host
from limner_app.state.engine.jobs import Runner, Status
from limner_app.state.engine.scene import Focus
from limner_app.state.engine.source import reading
from limner_app.state.output.exports import figures, notices
from limner_app.state.pipeline.planning import Plan, plan, upstream
from limner_app.state.project.document import IMAGE, Document
from limner_app.state.workspaces.declaration import OBJECTS, Layer

PLAIN, PINNED, OTHER = "Image", "Pinned", "Other variant"
_SECONDS_BETWEEN_PREVIEWS = 0.08


@dataclass(frozen=True)
class Report:
    """What stands beside the image.

    Attributes
    ----------
    pinned : the figures of the result that is compared: the other variant's, or else the pinned one's
    problems : for each correction on this slice, by its place, why it is set aside; empty if it acts
    """

    figures: Mapping[str, float] = field(default_factory=dict)
    pinned: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)
    frames: int = 0
    table: Table | None = None
    problems: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Pin:
    """A result that is kept for comparing."""

    document: Document
    layer: str | None
    focus: Focus = field(default_factory=Focus)


class Viewer(param.Parameterized):
    """Set `focus`, `layer` and `compare`; watch the rest."""

    focus: Any = param.Parameter(Focus())
    layer: Any = param.String(None, doc="The chosen layer; None is the workspace's first.")
    compare: Any = param.String(
        None, doc="What shows left of the swipe: a layer, `PLAIN`, `PINNED` or `OTHER`; empty for nothing."
    )
    pinned: Any = param.Parameter(None, doc="A `Pin`.")

    plan: Any = param.Parameter(None)
    limits: Any = param.Parameter(None, doc="The image's automatic contrast.")
    base: Any = param.Parameter(None, doc="The sheet of the image itself.")
    marks: Any = param.Parameter(None, doc="The sheet of what was drawn.")
    result: Any = param.Parameter(None, doc="The sheet of the chosen layer, or of a preview of it.")
    comparing: Any = param.String("", doc="What does show there: `compare` if it can, or the recipe's own choice.")
    compared: Any = param.Parameter(None)
    charts: Any = param.Parameter(())
    report: Any = param.Parameter(Report())
    status: Any = param.Parameter(Status())

    def __init__(self, session: Session, host: Host) -> None:
        super().__init__()
        self.session, self.results = session, Results()
        self.runner = Runner(host, lambda status: self.param.update(status=status))
        self._needed: dict[str, list[Node]] = {}
        self._seen: Document = session.document
        self.corrector = Corrector(session)
        session.param.watch(self._follow, "document")
        self.param.watch(self.refresh, ["focus", "layer", "compare", "pinned"])

    def refresh(self, *_: object) -> None:
        if self.session.document.image:
            self.runner.start(self._update(), "Updating")

    def look(self, **changes: Any) -> None:
        """Change fields of `focus`."""
        if replace(self.focus, **changes) != self.focus:
            self.focus = replace(self.focus, **changes)

    def pin(self, document: Document | None = None, layer: str | None = None) -> None:
        """Keep the present result, or a `layer` of another `document` of this image, to compare with."""
        kept = (
            Pin(document, layer) if document else Pin(self.session.document, self.layer_name(), Focus(self.focus.full))
        )
        self.param.update(pinned=kept, compare=PINNED)

    def show_correction(self, kind: str) -> None:
        """Turn to a layer that shows a correction, unless the one that is showing does. The first shows deletions."""
        shows = self.layer_name() in (OBJECTS, "Errors") or (kind == "delete" and self.layer is None)
        if self.plan and self.plan.objects and not shows:
            self.layer = OBJECTS

    def make_room(self) -> None:
        """Forget the other workspaces' results, before a large image is computed at full resolution."""
        self._needed = {key: nodes for key, nodes in self._needed.items() if key in (self.session.key, PINNED)}
        self._forget_unneeded()

    def layer_name(self) -> str | None:
        layers = self.plan.recipe.drawing.layers if self.plan else {}
        return self.layer if self.layer in layers else next(iter(layers), None)

    def _follow(self, _: object) -> None:
        before, now = self._seen, self.session.document
        self._seen = now
        changes: dict[str, Any] = {}
        if now.image != before.image:
            self._needed.clear()
            changes = {"focus": Focus(), "pinned": None, "compare": None, "layer": None}
        elif now.workspace != before.workspace:
            changes = {
                "focus": Focus(),
                "layer": None,
                "compare": self.compare if self.compare in (PINNED, OTHER) else None,
            }
        elif now.step(now.workspace) != before.step(now.workspace):
            corrected = now.step(now.workspace).corrections != before.step(now.workspace).corrections
            changes = {"focus": Focus(self.focus.full and corrected, self.focus.probe)}
        self.param.update(**changes)
        self.refresh()

    def _update(self) -> Steps[None]:
        document = self.session.document
        if self.plan and (self.plan.document.image, self.plan.key) != (document.image, document.workspace):
            self._show_nothing()
        try:
            with suppress(InputError, MemoryError):  # The plan meets it again, and can still offer the settings.
                yield from self.results.steps(reading(document))
            current, pinned = self._prepare(document)
            yield from self._show(current, pinned)
        except Exception:
            self._show_nothing()
            raise
        if not current.scene.grid.reduced:
            self.corrector.anchor(current, self.results)
        elif any(document.corrections(key) for key in upstream(document, document.workspace)):
            self.look(
                full=True
            )  # Objects can differ on a reduced copy, and what is corrected must be what is exported.

    def _show_nothing(self) -> None:
        self.param.update(result=None, compared=None, charts=(), report=Report())

    def _prepare(self, document: Document) -> tuple[Plan, Plan | None]:
        """Plan, forget the results that no workspace needs any more, and publish the image and the strokes.

        A large image's results at full resolution are too big to keep beside any others.
        """
        current = plan(document, self.results.value, self.focus)
        source, pinned = current.scene.source, self._pinned_plan(current)
        if self.focus.full or (self.plan and self.plan.scene.focus.full):
            self._needed.clear()
        self._needed[document.workspace] = [*current.nodes(), source.extremes, source.limits, source.channel_limits]
        self._needed[PINNED] = pinned.nodes() if pinned else []
        self._forget_unneeded()

        whole = Grid(source.shape, None, (1,) * len(source.shape))
        photo = Layer(view(Photo, source.image, "value", channels=source.channel_axis is not None))
        self.results.value(photo.node)
        sheets = {"base": self._sheet(photo, whole, current), "marks": None}
        if self.plan and (_plane(self.plan), self.plan.scene.source.shape) != (source.plane, source.shape):
            sheets |= {"result": None, "compared": None}  # Another slice's result must not lie over this one.
        if current.drawn and not (current.scene.mask and current.workspace.draws_on_mask()):
            sheets["marks"] = drain(self._marks(current))
        if current.unread:
            sheets["base"] = None
        offered = (
            PLAIN,
            *current.recipe.drawing.layers,
            *([OTHER if self.compare == OTHER else PINNED] if pinned else []),
        )
        wanted = current.recipe.drawing.beside if self.compare is None else self.compare
        comparing = wanted if wanted in offered else ""
        self._publish(plan=current, limits=self.results.value(source.limits), comparing=comparing, **sheets)
        if current.problem:
            raise current.problem
        return current, pinned

    def _forget_unneeded(self) -> None:
        self.results.keep(node for nodes in self._needed.values() for node in nodes)

    def _pinned_plan(self, current: Plan) -> Plan | None:
        """The other variant if that is compared, or else the pinned result, if it still lies on the same pixels."""
        workspace = current.workspace
        if self.compare == OTHER and workspace.variants:
            other = current.document.with_entries(current.key, "parameters", {"published": not workspace.published})
            return plan(other, self.results.value, replace(self.focus, frame=None))
        if self.pinned is None:
            return None
        pinned = plan(_at_slice_of(current.document, self.pinned.document), self.results.value, self.pinned.focus)
        return pinned if pinned.scene.source.shape == current.scene.source.shape else None

    def _marks(self, current: Plan) -> Steps[Sheet]:
        assert current.drawn
        node, grid = current.drawn
        layer = Layer(view(current.workspace.picture_of_marks, node))
        yield from self.results.steps(layer.node)
        return self._sheet(layer, grid, current)

    def _show(self, current: Plan, pinned: Plan | None) -> Steps[None]:
        drawing, readings, grid = current.recipe.drawing, current.recipe.readings, current.scene.grid
        if current.drawn:  # Over another workspace's result they can take a while.
            self._publish(marks=(yield from self._marks(current)))
        layer = drawing.layers.get(self.layer_name() or "")
        if layer:
            yield from self._previewing(layer, current)
        self._publish(result=layer and self._sheet(layer, grid, current))
        yield from self.corrector.watch(current, self.results)

        other = drawing.layers.get(self.comparing)
        if self.comparing in (PINNED, OTHER) and pinned:
            layers, grid = pinned.recipe.drawing.layers, pinned.scene.grid
            name = self.pinned.layer if self.comparing == PINNED else self.layer_name()
            other = layers.get(name or "") or next(iter(layers.values()), None)
        if other:
            yield from self.results.steps(other.node)
        self._publish(compared=other and self._sheet(other, grid, current).on_scale_of(self.result))

        for node in current.report():
            yield from self.results.steps(node)
        peek, own = self.results.peek, layer.figures if layer else ()
        whose = f"These figures are of the baseline “{self.layer_name()}”. Exports hold the workspace's own result."
        report = Report(
            (yield from figures(current, self.results, own)),
            (yield from figures(pinned, self.results)) if pinned else {},
            (whose,) if own else (yield from notices(current, self.results)),
            {name: peek(node) for name, node in readings.chosen.items()},
            peek(drawing.frames) or 0,
            peek(current.table),
            problems(current, self.results),
        )
        self.param.update(charts=tuple(filter(None, peek(readings.charts))), report=report)

    def _previewing(self, layer: Layer, current: Plan) -> Steps[None]:
        """Compute `layer`, and meanwhile show the previews that it follows, as often as that stays cheap."""
        live = {each.follows: each for each in (current.recipe.drawing.interim, layer) if each}
        due = 0.0
        for progress in self.results.steps(layer.node):
            node = self.results.running
            if progress.preview and node and node in live and (started := time.perf_counter()) >= due:
                self._show_partial(Partial(node, progress.preview()), live[node], current)
                now = time.perf_counter()
                due = now + max(_SECONDS_BETWEEN_PREVIEWS, 4 * (now - started))
            yield progress

    def _show_partial(self, partial: Partial, layer: Layer, current: Plan) -> None:
        charts = current.recipe.readings.charts
        if self.results.is_ready(layer.node, partial):  # A corrected layer waits for the finished objects.
            self.result = Sheet.cut(self.results.peek(layer.node, partial), current.scene.grid, _plane(current))
        if partial.node in ancestry(charts) and all(self.results.is_ready(node, partial) for node in charts):
            self.charts = tuple(filter(None, self.results.peek(charts, partial)))

    def _sheet(self, layer: Layer, grid: Grid, current: Plan) -> Sheet:
        return Sheet.cut(self.results.peek(layer.node), grid, _plane(current), (layer.node, _plane(current)))

    def _publish(self, **values: Any) -> None:
        """Set parameters, but for sheets that show what is showing already."""

        def is_new(name: str, value: Any) -> bool:
            old = getattr(self, name)
            return not (isinstance(value, Sheet) and isinstance(old, Sheet) and value.origin == old.origin)

        self.param.update(**{name: value for name, value in values.items() if is_new(name, value)})


def _plane(planned: Plan) -> tuple[int, int] | None:
    return planned.scene.source.plane


def _at_slice_of(current: Document, pinned: Document) -> Document:
    shown = current.step(IMAGE).parameters
    return pinned.with_entries(IMAGE, "parameters", {"axis": shown.get("axis", 0), "slice": shown.get("slice")})
