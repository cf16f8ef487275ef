"""Keeps the result in step with the document: plans, computes what is being looked at, and publishes it."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import param

from limner.arrays import Array, InputError
from limner.parallel import ATTENTION
from limner.steps import Progress, Steps, drain, part
from limner.table import Table
from limner_app.state.display.looks import picture_of
from limner_app.state.display.pictures import Regions
from limner_app.state.display.sheets import Sheet
from limner_app.state.editing.corrections import Corrector, problems
from limner_app.state.editing.session import Session
from limner_app.state.editing.viewing.comparison import OTHER, PINNED, Comparison, Pin, compare
from limner_app.state.editing.viewing.planner import Planner, layer_of
from limner_app.state.engine.graph import Partial, Results, ancestry
from limner_app.state.engine.grid import Grid
from limner_app.state.engine.host import Host
from limner_app.state.engine.jobs import Runner, Status
from limner_app.state.engine.scene import Focus
from limner_app.state.engine.source import reading, with_usual_channel
from limner_app.state.output.exports import figures, notices
from limner_app.state.pipeline.memory import TOO_LARGE, shortage
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.document import IMAGE, Document
from limner_app.state.workspaces.declaration import OBJECTS, OUTLINES, Layer

_SECONDS_BETWEEN_PREVIEWS = 0.08
_FULL = "Full resolution"
_ZOOMED_IN = 0.25  # With less than this share of the image on the screen, a reduced copy looks coarse.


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


class Viewer(param.Parameterized):
    """Set `focus`, `layer`, `compare` and `visible`; watch the rest.

    The `plan` of a large image is first of a reduced copy, and then of the image itself. One job does both.
    """

    focus: Any = param.Parameter(Focus())
    layer: Any = param.String(None, doc="The chosen layer; None is the workspace's first.")
    compare: Any = param.String(
        None, doc="What shows left of the swipe: a layer, `PLAIN`, `PINNED` or `OTHER`; empty for nothing."
    )
    pinned: Any = param.Parameter(None, doc="A `Pin`.")
    visible: Any = param.Parameter(((0, 1), (0, 1)), doc="The rows and columns on the screen, in shares of them all.")

    plan: Any = param.Parameter(None)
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
        self.runner = Runner(host, lambda status: self.param.update(status=status), live=True)
        self._planner = Planner(self.results)
        self._ran_out: set[tuple[str, Grid]] = set()  # The steps and previews whose full result did not fit in memory.
        self._seen: Document = session.document
        self.kept_objects: Callable[[], Array | None] = lambda: None
        self.corrector = Corrector(session, self.results.value)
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
        kept = Pin(document, layer) if document else Pin(self.session.document, self.layer_name())
        self.param.update(pinned=kept, compare=PINNED)

    def show_correction(self, kind: str) -> None:
        """Turn to a layer that shows a correction, unless the one that is showing does. The first shows the mask."""
        classed = self.plan and self.plan.recipe.products.classes
        first_shows = kind not in ("merge", "split") and (classed or kind not in ("classify", "add"))
        shows = self.layer_name() in (OBJECTS, OUTLINES, "Errors") or (first_shows and self._wanted is None)
        if self.plan and self.plan.objects and not shows:
            self.layer = OBJECTS

    def layer_name(self) -> str | None:
        return self.plan and self._layer_name(self.plan)

    def _layer_name(self, planned: Plan) -> str | None:
        layers = planned.recipe.drawing.layers
        return self._wanted if self._wanted in layers else next(iter(layers), None)

    @property
    def _wanted(self) -> str | None:
        """The `layer`, or else the one that the user last chose in this step."""
        return self.layer or self.session.document.display.layers.get(self.session.key)

    def _follow(self, _: object) -> None:
        before, now = self._seen, self.session.document
        self._seen = now
        if self._only_steps(before, now) or _only_restyles(before, now):
            return
        changes: dict[str, Any] = {}
        if now.image != before.image:
            self._planner.release()
            self._ran_out.clear()
            changes = {"focus": Focus(), "pinned": None, "compare": None, "layer": None}
        elif now.workspace != before.workspace:
            changes = {
                "focus": Focus(),
                "layer": None,
                "compare": self.compare if self.compare in (PINNED, OTHER) else None,
            }
        elif now.step(now.workspace) != before.step(now.workspace):
            changes = {"focus": Focus(probe=self.focus.probe)}
        self.param.update(**changes)
        self.refresh()

    def _only_steps(self, before: Document, now: Document) -> bool:
        """Whether `now` differs only in the slice that is showing, which changes no result of a whole volume."""
        whole = self.plan and self.plan.key == now.workspace and self.plan.scene.ndim == 3
        stepped = before.with_entries(IMAGE, "parameters", {"slice": now.step(IMAGE).parameters.get("slice")})
        return bool(whole) and now == stepped != before

    def _update(self) -> Steps[None]:
        document = self.session.document
        if self.plan and (self.plan.document.image, self.plan.key) != (document.image, document.workspace):
            self._show_nothing()
        try:
            with suppress(InputError, MemoryError):  # The plan meets it again, and can still offer the settings.
                yield from self.results.steps(reading(document))
                if (settled := with_usual_channel(document, self.results.value)) is not document:
                    return self.session.amend(settled)  # That begins the next job.
            current = self._planner.first(document.workspace, document, self.focus, self._wanted)
            yield from self._show(current)
            if current.scene.grid.reduced:
                current = yield from self._replace_preview(current)
        except Exception:
            self._show_nothing()
            raise
        if not current.scene.grid.reduced:
            self.corrector.anchor(current, self.results)

    def _replace_preview(self, preview: Plan) -> Steps[Plan]:
        """Compute the full result behind the `preview`, and show it. Returns the plan that then shows."""
        key, grid, why = preview.key, preview.scene.grid, TOO_LARGE
        if (key, grid) not in self._ran_out:
            try:
                yield Progress(_FULL, 0)
                full = yield from part(self._planner.full_in_steps(key, preview.document, self.focus), 0, 0)
                if not (why := shortage(full)):
                    self._planner.forget((key, PINNED))
                    if layer := layer_of(full, self._wanted):
                        yield from part(self._previewing(layer, full, behind=True), 0, 1, stage=_FULL)
                    yield from part(self._show(full), 1, 1, stage=_FULL)
                    return full
            except MemoryError:
                why = TOO_LARGE
                self._ran_out.add((key, grid))
            self._planner.release(previews=False)
            yield from self._show(preview)
        notice = f"This is only a preview, on a reduced copy, since {why}"
        self.report = replace(self.report, notices=(notice, *self.report.notices))
        return preview

    def _show_nothing(self) -> None:
        self.param.update(result=None, compared=None, charts=(), report=Report())

    def _prepare(self, current: Plan) -> Comparison:
        """Forget the results that are not needed any more, and publish the image and the strokes."""
        source, name = current.scene.source, self._layer_name(current)
        comparison = compare(current, name, self.compare, self.pinned, self.focus, self._planner)
        self._planner.forget((current.key, PINNED))

        whole = Grid(source.shape, None, (1,) * len(source.shape))
        photo = Layer(picture_of(source, current.document.display))
        self.results.value(photo.node)
        sheets = {"base": self._sheet(photo, whole, current), "marks": None}
        if self.plan and self.plan.scene.source.shape != source.shape:
            sheets |= {"result": None, "compared": None}  # Another image's result must not lie over this one.
        if current.drawn and not (current.scene.mask and current.workspace.draws_on_mask()):
            sheets["marks"] = drain(self._marks(current))
        if current.unread:
            sheets["base"] = None
        self._publish(plan=current, comparing=comparison.name, **sheets)
        if current.problem:
            raise current.problem
        return comparison

    def _marks(self, current: Plan) -> Steps[Sheet]:
        assert current.drawn
        node, grid = current.drawn
        layer = Layer(current.workspace.picture_of_marks(node, current.scene))
        yield from self.results.steps(layer.node)
        return self._sheet(layer, grid, current)

    def _show(self, current: Plan) -> Steps[None]:
        other = self._prepare(current)
        drawing, readings, grid = current.recipe.drawing, current.recipe.readings, current.scene.grid
        if current.drawn:  # Over another workspace's result they can take a while.
            self._publish(marks=(yield from self._marks(current)))
        layer = drawing.layers.get(self.layer_name() or "")
        if layer:
            yield from self.results.steps(layer.node) if self._show_kept(current) else self._previewing(layer, current)
        self._publish(result=layer and self._sheet(layer, grid, current))
        yield from self.corrector.watch(current, self.results)

        if other.layer:
            yield from self.results.steps(other.layer.node)
        self._publish(compared=other.layer and self._sheet(other.layer, other.grid, current).on_scale_of(self.result))

        for node in current.report():
            yield from self.results.steps(node)
        peek, own = self.results.peek, layer.figures if layer else ()
        whose = f"These figures are of the baseline “{self.layer_name()}”. Exports hold the workspace's own result."
        report = Report(
            (yield from figures(current, self.results, own)),
            (yield from figures(other.second, self.results)) if other.second else {},
            (whose,) if own else (yield from notices(current, self.results)),
            {name: peek(node) for name, node in readings.chosen.items()},
            peek(drawing.frames) or 0,
            peek(current.table),
            problems(current, self.results),
        )
        self.param.update(charts=tuple(filter(None, peek(readings.charts))), report=report)

    def _show_kept(self, current: Plan) -> bool:
        """Show the objects that the background found in an image, while all else about it is computed again."""
        objects = self.kept_objects() if self.result is None else None
        if objects is None or objects.shape != current.scene.source.shape:
            return False
        whole = Grid(objects.shape, None, (1,) * objects.ndim)
        self.result = Sheet.cut((Regions(objects, "object"),), whole, current.scene.source.plane)
        return True

    def _previewing(self, layer: Layer, current: Plan, *, behind: bool = False) -> Steps[None]:
        """Compute `layer`, and meanwhile show the previews that it follows, as often as that stays cheap.

        `behind` the result on a reduced copy, only finished tiles are better, and only to one who has zoomed in.
        """
        live = {each.follows: each for each in (current.recipe.drawing.interim, layer) if each}
        due = 0.0
        for progress in self.results.steps(layer.node):
            ATTENTION.set(tuple(sum(ends) / 2 for ends in self.visible))
            behind &= not (current.workspace.tiled and math.prod(b - a for a, b in self.visible) < _ZOOMED_IN)
            node = None if behind else self.results.running
            if progress.preview and node and node in live and (started := time.perf_counter()) >= due:
                self._show_partial(Partial(node, progress.preview()), live[node], current)
                now = time.perf_counter()
                due = now + max(_SECONDS_BETWEEN_PREVIEWS, 4 * (now - started))
            yield progress

    def _show_partial(self, partial: Partial, layer: Layer, current: Plan) -> None:
        charts, scene = current.recipe.readings.charts, current.scene
        if self.results.is_ready(layer.node, partial):  # A corrected layer waits for the finished objects.
            self.result = Sheet.cut(self.results.peek(layer.node, partial), scene.grid, scene.source.plane)
        if partial.node in ancestry(charts) and all(self.results.is_ready(node, partial) for node in charts):
            self.charts = tuple(filter(None, self.results.peek(charts, partial)))

    def _sheet(self, layer: Layer, grid: Grid, current: Plan) -> Sheet:
        plane = current.scene.source.plane
        return Sheet.cut(self.results.peek(layer.node), grid, plane, (layer.node, plane))

    def _publish(self, **values: Any) -> None:
        """Set parameters, but for sheets that show what is showing already."""

        def is_new(name: str, value: Any) -> bool:
            old = getattr(self, name)
            return not (isinstance(value, Sheet) and isinstance(old, Sheet) and value.origin == old.origin)

        self.param.update(**{name: value for name, value in values.items() if is_new(name, value)})


def _only_restyles(before: Document, now: Document) -> bool:
    """Whether `now` differs only in display settings under which the sheets stay the same."""
    restyled = now.display != before.display and now.display.projected == before.display.projected
    return restyled and replace(before, display=now.display) == now
