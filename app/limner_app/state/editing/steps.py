"""Adding, naming and removing the further steps of a method."""

from dataclasses import replace
from itertools import count

from limner.arrays import InputError
from limner_app.state.engine.source import Source
from limner_app.state.pipeline.planning import count_column, upstream
from limner_app.state.project.document import ALL, Document, Step
from limner_app.state.workspaces import WORKSPACES, step_keys, step_title, workspace_of

_LONGEST_NAME = 40


def steps_like(document: Document, key: str) -> list[str]:
    """The steps that apply the same method as `key`, itself among them."""
    return [other for other in step_keys(document) if workspace_of(other) is workspace_of(key)]


def with_added(document: Document, like: str, source: Source) -> Document:
    """With one more step of the method of `like`, which is showing. It begins on a stain that the others have left."""
    keys, workspace = steps_like(document, like), workspace_of(like)
    key = next(key for number in count(2) if (key := f"{workspace.key}-{number}") not in keys)
    parameters = {}
    if (default := workspace.default_channel(source)) is not None and not workspace.channel_from:
        names, chosen = source.facts.channel_names, [document.step(other).parameters.get("channel") for other in keys]
        used = {default if choice is None else choice for choice in chosen}
        if free := [names[at] for at in source.stains if not {at, names[at]} & used]:
            parameters["channel"] = free[0]
    return replace(document, workspace=key, steps={**document.steps, key: Step(parameters)})


def counting_within(document: Document, key: str, source: Source) -> Document:
    """With a step that counts what lies in the objects of `key`, and that is showing.

    It is the method's first step, unless that has a part in those objects or the user has worked in it.
    """
    method = next(workspace.key for workspace in WORKSPACES.values() if workspace.takes_within)
    first, usual = document.step(method), workspace_of(method).of({}).values()
    changed = {name for name, value in first.parameters.items() if value not in (usual[name], ALL)}
    if changed or replace(first, parameters={}) != Step() or method in upstream(document, key):
        document = with_added(document, method, source)
    else:
        document = replace(document, workspace=method)
    return document.with_entries(document.workspace, "sources", {"within": key})


def with_name(document: Document, key: str, name: str) -> Document:
    """With a step under another name. An empty one gives it the method's again."""
    renamed = document.with_entries(key, "parameters", {"step_name": " ".join(name.split())[:_LONGEST_NAME]})
    title = step_title(renamed, key)
    if any(step_title(document, other).casefold() == title.casefold() for other in {*step_keys(document)} - {key}):
        raise InputError(f"Another step is called “{title}” already.")
    if parent := document.step(key).sources.get("within"):  # Its gates go on acting on this step's count.
        new: dict[str | None, str] = {count_column(document, key): count_column(renamed, key)}
        gates = (
            replace(gate, measurement=new.get(gate.measurement, gate.measurement), over=new.get(gate.over, gate.over))
            for gate in document.step(parent).gates
        )
        renamed = renamed.with_step(parent, gates=tuple(gates))
    return renamed


def without_step(document: Document, key: str) -> Document:
    """Without a step that was added. Those that took their input from it are detached."""
    method = workspace_of(key).key
    if key == method:
        raise InputError("A method's first step stays. Reset it instead.")
    steps = {
        other: replace(step, sources={role: source for role, source in step.sources.items() if source != key})
        for other, step in document.steps.items()
        if other != key
    }
    return replace(document, steps=steps, workspace=method if document.workspace == key else document.workspace)
