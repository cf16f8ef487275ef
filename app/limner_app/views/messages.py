"""What each message from the page's buttons, keys and pointer asks of the state."""

from collections.abc import Callable
from typing import Any

import limner
from limner.steps import Progress, Steps
from limner_app.state.output import exports, sharing
from limner_app.state.output.batch import in_page
from limner_app.state.pipeline.opening import naming
from limner_app.state.project.document import IMAGE, File
from limner_app.state.project.pairing import without_clutter
from limner_app.state.teaching.lessons import lesson_files

Message = dict[str, Any]


def handlers(page: Any) -> dict[str, Callable[[Message], object]]:
    """The handlers of a `Page`. A button's message holds its "value", and the "files" that it asked for."""
    bench, shell = page.bench, page.shell
    session, viewer = bench.session, bench.viewer

    def select(message: Message) -> None:
        if pixel := page.display.select(int(message["value"])):
            shell.send("reveal", {"pixel": pixel})

    def hover(message: Message) -> None:
        shell.send("readout", {"pixel": message["pixel"], "text": page.display.read(*message["pixel"])})

    def export_view(_: Message) -> None:
        name, picture = exports.file_name(viewer.plan, "view.png"), page.canvas.picture()

        def steps() -> Steps[None]:
            yield Progress("Exporting", 0)
            bench.host.save(File(name, limner.io.write_picture(picture)))

        bench.chores.add("Exporting", steps, ["imagecodecs"])

    def save_script(_: Message) -> None:
        plan = bench.full_plan()
        script = exports.script(plan)
        files = (File("run.py", script.text.encode()), *script.files)
        bench.host.save(exports.zipped(exports.file_name(plan, "python.zip"), files))

    async def share(_: Message) -> None:
        fragment, left_out = await sharing.write_fragment(session.document, bench.samples)
        shell.send("link", {"fragment": fragment, "leftOut": left_out})

    async def open_files(message: Message) -> None:
        files = _files(message)
        with naming(files[0].name):
            lesson = lesson_files(files)
        if lesson:
            await page.tutor.begin(lesson)
        else:
            bench.open(files)

    def run_experiment(message: Message) -> None:
        key, index = message["value"].split(":")
        page.experiment.run(key, int(index))

    def nudge_slice(message: Message) -> None:
        if viewer.plan and (plane := viewer.plan.scene.source.plane):
            last = viewer.plan.scene.source.shape[plane[0]] - 1
            asked = session.document.step(IMAGE).parameters.get("slice")  # It can be ahead of what is showing.
            session.go_to(slice=min(max((plane[1] if asked is None else asked) + message["value"], 0), last))

    return {
        "open": open_files,
        "stack": lambda m: bench.open_image(_files(m)),
        "batch": lambda m: bench.run_batch(_files(m)),
        "batch-kept": lambda m: in_page.save_kept(m["kept"], bench.host),
        "sample": lambda m: bench.open_sample(m["value"]),
        "reopen": page.autosave.restore,
        "follow": lambda m: page.follow(m["value"]),
        "lesson": lambda m: page.tutor.begin_bundled(m["value"]),
        "lesson-step": lambda m: page.tutor.go(int(m["value"])),
        "lesson-solve": lambda _: page.tutor.solve(),
        "lesson-close": lambda _: page.tutor.close(),
        "experiment": run_experiment,
        "save-experiment": lambda _: page.experiment.save(),
        "sweep": lambda _: page.sweep.run(),
        "load": lambda m: bench.load(m["value"], _files(m)[0]),
        "unload": lambda m: bench.unload(m["value"]),
        "act": lambda m: bench.act(m["value"], _files(m)),
        "save": lambda _: bench.save_project(),
        "save-stored": lambda m: bench.save_stored(session.document.step(session.key).files[m["value"]]),
        "export": lambda m: bench.export(m["value"]),
        "export-view": export_view,
        "script": lambda _: shell.send("script", {"text": exports.script(bench.full_plan()).text}),
        "save-script": save_script,
        "share": share,
        "stroke": page.stage.receive,
        "gesture": lambda _: session.history.end_gesture(),
        "answer": lambda m: bench.host.answer(m["value"]),
        "undo": lambda _: session.undo(),
        "redo": lambda _: session.redo(),
        "clear": lambda _: session.clear(),
        "take-back": lambda m: session.take_back(int(m["value"])),
        "compare": lambda m: viewer.param.update(compare=m["value"]),
        "reset": lambda _: session.reset(),
        "feed": lambda m: session.feed(*m["value"].split(":")),
        "detach": lambda m: session.detach(m["value"]),
        "slice": nudge_slice,
        "hover": hover,
        "click": lambda m: page.display.click(*m["pixel"]),
        "swipe": lambda m: page.display.param.update(swipe=m["value"]),
        "window": lambda m: page.display.look_at(*m["visible"]),
        "select": select,
        "sort": lambda m: page.table.sort(m["value"]),
        "page": lambda m: page.table.turn(int(m["value"])),
        "pin": lambda _: viewer.pin(),
        "unpin": lambda _: viewer.param.update(pinned=None, compare=None),
        "full": lambda _: viewer.look(full=True),
        "cancel": lambda _: bench.cancel(),
        "resume": lambda _: viewer.refresh(),
        "fold": lambda m: [part.fold(m["folded"]) for part in page.foldable[m["value"]]],
    }


def _files(message: Message) -> tuple[File, ...]:
    return without_clutter(tuple(File(file["name"], file["data"]) for file in message.get("files", ())))
