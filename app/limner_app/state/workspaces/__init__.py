"""The methods, in the order of their tabs. A new one is a module or a package here, and a name in this list.

A step of the pipeline applies one method. Each method has a step under its own key, such as "distance", and the user
can add more: "distance-2", "distance-3" and so on.
"""

import re

from limner.arrays import InputError
from limner_app.state.project.document import Document
from limner_app.state.workspaces.cells import Cells
from limner_app.state.workspaces.contour.workspace import Contour
from limner_app.state.workspaces.declaration import Workspace
from limner_app.state.workspaces.distance.workspace import Distance
from limner_app.state.workspaces.edges.workspace import Edges
from limner_app.state.workspaces.seeds.workspace import Seeds

WORKSPACES: dict[str, type[Workspace]] = {
    workspace.key: workspace for workspace in (Seeds, Contour, Distance, Cells, Edges)
}
_ADDED = re.compile(r"(\w+)-([2-9]|[1-9][0-9])")


def is_step(key: str) -> bool:
    """Whether `key` can name a step of one of the methods."""
    return _parts(key)[0] in WORKSPACES


def workspace_of(key: str) -> type[Workspace]:
    """The method that the step `key` applies."""
    if not is_step(key):
        raise InputError(f"There is no workspace called {key!r}.")
    return WORKSPACES[_parts(key)[0]]


def step_keys(document: Document) -> list[str]:
    """The steps of `document`, in the order of the tabs: each method's own, followed by those that were added."""
    keys = {*WORKSPACES, *filter(is_step, document.steps)}
    return sorted(keys, key=lambda key: ([*WORKSPACES].index(_parts(key)[0]), _parts(key)[1]))


def step_title(document: Document, key: str) -> str:
    """What the user calls a step. It may be their own text."""
    title, number = workspace_of(key).title, _parts(key)[1]
    return document.step(key).parameters.get("step_name") or (title if number == 1 else f"{title} {number}")


def step_called(document: Document, name: str) -> str:
    """The key of the step that has this `name`, in any case, or this key."""
    titles = {key: step_title(document, key) for key in step_keys(document)}
    keys = {key: key for key in titles} | {title.casefold(): key for key, title in titles.items()}
    if name.casefold() not in keys:
        raise InputError(f"The project has no step called “{name}”. It has {', '.join(titles.values())}.")
    return keys[name.casefold()]


def _parts(key: str) -> tuple[str, int]:
    added = _ADDED.fullmatch(key)
    return (added[1], int(added[2])) if added else (key, 1)
