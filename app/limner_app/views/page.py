"""Puts the page together: the state, a view for each slot of the HTML shell, and the messages between them."""

import asyncio
from functools import partial
from typing import Any

import limner
from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.answers.findings import Answers
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.jobs import explain
from limner_app.state.output import sharing
from limner_app.state.pipeline.opening import naming
from limner_app.state.project.document import IMAGE
from limner_app.state.project.project import Project
from limner_app.state.teaching.lessons import lesson_files
from limner_app.views.answers.gates import GatePanel
from limner_app.views.answers.plots import SummaryPlot
from limner_app.views.answers.results import ResultPanel
from limner_app.views.answers.saving import saving_commands
from limner_app.views.answers.studies import ExperimentPanel, SweepPanel
from limner_app.views.answers.table import ObjectTable
from limner_app.views.commands import edit_commands, file_commands, result_commands
from limner_app.views.host import PageHost, StatusLine
from limner_app.views.messages import Message, listen, picked
from limner_app.views.parts.sliders import listen_to_sliders
from limner_app.views.project.autosave import Autosave
from limner_app.views.project.images import ImageList, Scope
from limner_app.views.project.menus import Menus
from limner_app.views.sidebar.controls import Controls
from limner_app.views.sidebar.method import ImageFacts, Sidebar
from limner_app.views.sidebar.steps import StepList
from limner_app.views.sidebar.task import DockWatcher, TaskCard
from limner_app.views.stage.bar import LayerBar
from limner_app.views.stage.canvas import Canvas
from limner_app.views.stage.channels import ChannelBar
from limner_app.views.stage.classes import ClassBar
from limner_app.views.stage.planes import Planes
from limner_app.views.stage.pointer import Stage
from limner_app.views.stage.slides import SlidePanel
from limner_app.views.stage.surface import SurfacePane
from limner_app.views.stage.timeline import Timeline
from limner_app.views.teaching import classroom

_SECONDS_BETWEEN_IMPORTS = 0.2


def build(shell: Shell) -> dict[str, Any]:
    """The Panel object for each slot."""
    return Page(shell).slots


class Page:
    def __init__(self, shell: Shell) -> None:
        host = PageHost(shell)
        self.shell, self.bench = shell, Workbench(host)
        host.work = lambda: self.bench.session.work
        bench, viewer = self.bench, self.bench.viewer
        self.display, answers = Display(viewer), Answers(bench)
        self.canvas, self.table = Canvas(viewer, self.display), ObjectTable(shell, answers, self.display)
        plot = SummaryPlot(shell, answers, self.display)
        self.stage = Stage(shell, bench, self.display)
        sidebar, results, menus = Sidebar(shell, bench), ResultPanel(shell, bench), Menus(bench)
        bar = LayerBar(viewer, self.display)
        advanced, image = Controls(viewer, advanced=True, folded=True), Controls(viewer, key=IMAGE, folded=True)
        facts, task = ImageFacts(bench), TaskCard(shell, bench)
        self.classroom = classroom.Classroom(shell, bench, self.display)
        self.sweep, self.experiment = SweepPanel(shell, bench), ExperimentPanel(shell, bench)
        self.foldable: dict[str, Any] = {
            "advanced": [advanced],
            "image": [facts, image],
            "details": [results],
            "sweep": [self.sweep],
            "contrast": [ChannelBar(shell, viewer, self.display.contrast)],
            "images": [],
            "table": [self.table],
            "plots": [plot, DockWatcher(task.guide, "plots")],
        }
        self.slots = {
            "learn": menus.learn,
            **self.classroom.slots,
            "sweep": self.sweep.layout,
            "experiment": self.experiment.layout,
            "task": task.layout,
            "samples": menus.samples,
            "exports": menus.exports,
            "tabs": sidebar.tabs,
            "steps": StepList(shell, bench).layout,
            "variant": sidebar.variant,
            "hint": sidebar.hint,
            "scope": Scope(shell, bench).layout,
            "controls": Controls(viewer).layout,
            "files": sidebar.files,
            "slide": SlidePanel(shell, bench).layout,
            "advanced": advanced.layout,
            "facts": facts.layout,
            "image": image.layout,
            **self.canvas.slots,
            "legend": bar.legend,
            "layers": bar.layout,
            "timeline": Timeline(viewer).layout,
            "answer": results.answer,
            "figures": results.figures,
            "references": results.references,
            "corrections": results.corrections,
            "charts": results.charts,
            "gates": GatePanel(shell, answers).layout,
            "table": self.table.layout,
            "table-bar": self.table.bar,
            "table-columns": self.table.chooser,
            "plots": plot.layout,
            "next": results.next,
        }
        StatusLine(shell, bench)
        listen_to_sliders(shell)
        ImageList(shell, bench)
        SurfacePane(shell, viewer)
        Planes(shell, viewer, self.display.crosshair)
        ClassBar(shell, viewer)
        self.autosave = Autosave(shell, bench, self.stage)
        shell.on_error(lambda error: bench.host.tell(explain(error), error=True))
        listen(shell, saving_commands(shell, answers, self.display))
        listen(shell, file_commands(shell, bench) | edit_commands(bench) | result_commands(bench))
        listen(
            shell,
            {
                "begin": self._begin,
                "open": self._open,
                "follow": lambda m: self.follow(m["value"]),
                "fold": lambda m: [part.fold(m["folded"]) for part in self.foldable[m["value"]]],
            },
        )

    async def _open(self, message: Message) -> None:
        files = picked(message)
        with naming(files[0].name):
            lesson = lesson_files(files)
        if lesson:
            await self.classroom.open(lesson)
        else:
            self.bench.open(files, new=message.get("value") == "new")

    async def follow(self, fragment: str) -> None:
        """Open what the fragment of a link names."""
        if fragment.startswith(classroom.PREFIX):
            await self.classroom.follow(fragment.removeprefix(classroom.PREFIX))
        elif fragment.startswith(sharing.PREFIX):
            document, lacks = await sharing.read_fragment(fragment, self.bench.samples)
            tell = partial(self.bench.host.tell, lacks, error=True) if lacks else None
            self.bench.replacing_examples(lambda: self.bench.open_document(document, then=tell))

    async def _begin(self, message: Message) -> None:
        """Follow a link, or else the work that this tab had open, or else the first sample."""
        bench = self.bench
        await bench.samples.load()
        try:
            if message["hash"].startswith(sharing.PREFIX):
                await self.follow(message["hash"])
            elif message.get("saved"):
                self.autosave.restore(message["saved"])
        except InputError as error:
            bench.host.tell(str(error), error=True)
        await bench.tasks_finished()
        if not bench.session.document.image:
            first = await bench.samples.document(next(iter(bench.samples.entries)))
            self.autosave.open(Project.of(first), message.get("work"), message["strokes"])
            await bench.tasks_finished()
        self._warming = asyncio.ensure_future(self._import_methods())
        if message["hash"].startswith(classroom.PREFIX):  # It comes last, so that closing it returns to the work.
            await self.follow(message["hash"])
            await bench.tasks_finished()

    async def _import_methods(self) -> None:
        """Import each method while nothing is running, so that a first visit to its workspace is quick."""
        for name in limner.__all__:
            await asyncio.sleep(_SECONDS_BETWEEN_IMPORTS)
            await self.bench.viewer.runner.finished()
            getattr(limner, name)
