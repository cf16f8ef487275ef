"""What the menus, the toolbar and the keys ask of the state, where no view has a part in it."""

from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.output import exports, sharing
from limner_app.state.output.script import Script
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.document import File
from limner_app.state.workspaces.seeds.accepted import ACCEPT
from limner_app.views.messages import Handler, Message, picked


def file_commands(shell: Shell, bench: Workbench) -> dict[str, Handler]:
    session = bench.session

    def save_script(plan: Plan, script: Script) -> None:
        files = (File("run.py", script.text.encode()), *script.files)
        bench.host.save(exports.zipped(exports.file_name(plan, "python.zip"), files))

    async def share(_: Message) -> None:
        fragment, left_out = await sharing.write_fragment(session.document, bench.samples)
        shell.send("link", {"fragment": fragment, "leftOut": left_out})

    return {
        "sample": lambda m: bench.open_sample(m["value"]),
        "load": lambda m: bench.load(m["value"], picked(m)[0]),
        "unload": lambda m: bench.unload(m["value"]),
        "save": lambda _: bench.save_project(),
        "save-stored": lambda m: bench.save_stored(session.document.step(session.key).files[m["value"]]),
        "export": lambda m: bench.export(m["value"]),
        "script": lambda _: bench.script(lambda _, script: shell.send("script", {"text": script.text})),
        "save-script": lambda _: bench.script(save_script),
        "share": share,
    }


def edit_commands(bench: Workbench) -> dict[str, Handler]:
    session = bench.session
    return {
        "act": lambda m: bench.act(m["value"], picked(m)),
        "accept": lambda _: bench.act(ACCEPT),
        "gesture": lambda _: session.history.end_gesture(),
        "undo": lambda _: session.undo(),
        "redo": lambda _: session.redo(),
        "clear": lambda _: session.clear(),
        "take-back": lambda m: session.take_back(int(m["value"])),
        "reset": lambda _: session.reset(),
        "feed": lambda m: session.feed(*m["value"].split(":")),
        "detach": lambda m: session.detach(m["value"]),
    }


def result_commands(bench: Workbench) -> dict[str, Handler]:
    viewer = bench.viewer
    return {
        "compare": lambda m: viewer.param.update(compare=m["value"]),
        "pin": lambda _: viewer.pin(),
        "unpin": lambda _: viewer.param.update(pinned=None, compare=None),
        "cancel": lambda _: bench.cancel(),
        "resume": lambda _: viewer.refresh(),
    }
