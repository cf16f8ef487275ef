"""Saving the project's answers, the plot and the figure. Python draws them as SVG, of which the page makes PNG."""

from dataclasses import fields

from limner.steps import Steps
from limner_app.bridge import Shell
from limner_app.state.answers import exports
from limner_app.state.answers.figure import FigureOptions, figure
from limner_app.state.answers.findings import Answers
from limner_app.state.editing.viewing.display import Display
from limner_app.state.project.files import File
from limner_app.views.messages import Handler, Message


def saving_commands(shell: Shell, answers: Answers, display: Display) -> dict[str, Handler]:
    bench = answers.bench

    def as_png(file: File) -> None:
        shell.send("rasterise", {"name": f"{file.stem}.png", "data": file.data})

    def save_answer(message: Message) -> None:
        key, _, format = message["value"].partition(".")
        exports.export(answers, key, as_png if format == "png" else None)

    def save_figure(form: Message) -> None:
        ticks = {each.name: each.name in form for each in fields(FigureOptions) if each.type is bool}
        options = FigureOptions(int(float(form["width"])), **ticks)

        def steps() -> Steps[None]:
            yield from bench.settling()
            (as_png if form["format"] == "png" else bench.host.save)(figure(bench.viewer, display, options))

        bench.chores.add("Exporting", steps, ["imagecodecs"])

    return {
        "export-project": save_answer,
        "ask-figure": lambda _: shell.send("ask-figure", {}),
        "save-figure": save_figure,
    }
