"""The jobs that people come to do, such as counting. Each is declared in ``tasks.toml``, beside this file."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any

from limner.arrays import InputError
from limner.objects import Classes, ObjectClass
from limner_app.state.project.document import Document


@dataclass(frozen=True)
class Button:
    """It sends the message `send` with a `value`, or shows a part of the `dock`. `images` is as for a step."""

    label: str
    send: str | None = None
    value: str | None = None
    dock: str | None = None
    images: str | None = None


@dataclass(frozen=True)
class TaskStep:
    """One thing for the user to do.

    Attributes
    ----------
    done : what shows that it is done; `teaching.guide` has the words for that
    images : "several" if it is only for a project of more than one image
    pen : the number of the class that the pen takes up when the step's turn comes
    """

    title: str
    done: str
    text: str = ""
    buttons: tuple[Button, ...] = ()
    images: str | None = None
    pen: int | None = None


@dataclass(frozen=True)
class Task:
    """A set-up that suits any images of its kind, and the steps from there to an answer.

    Attributes
    ----------
    about, icon : a few words, and an SVG path, for the first screen
    sample : the key of the sample to try it on
    parameters, layer, compare : those of the `workspace`
    classes : for a project that has named none
    aside : the names of figures that would lead the result, but are not what this task is for
    tool : the one that is in hand at first
    dock : the part of the dock that opens, if the images have conditions to compare
    """

    key: str
    title: str
    about: str
    icon: str
    sample: str
    workspace: str
    steps: tuple[TaskStep, ...]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    layer: str | None = None
    compare: str | None = None
    classes: Classes = field(default_factory=Classes)
    aside: Sequence[str] = ()
    tool: str | None = None
    dock: str | None = None

    def applied(self, document: Document) -> Document:
        """`document`, set up for this task. Its strokes, and all else that the task does not set, stay."""
        classes = document.classes if document.classes.named else self.classes
        layers = {**document.display.layers, **({self.workspace: self.layer} if self.layer else {})}
        display = replace(document.display, layers=layers)
        document = replace(document, task=self.key, workspace=self.workspace, classes=classes, display=display)
        return document.with_entries(self.workspace, "parameters", self.parameters)


def _read() -> dict[str, Task]:
    """Those that set something up. An entry with a "dialog" only opens that, which the page does by itself."""

    def step(data: dict[str, Any]) -> TaskStep:
        return replace(TaskStep(**data), buttons=tuple(Button(**each) for each in data.get("buttons", ())))

    def task(key: str, data: dict[str, Any]) -> Task:
        classes = Classes(tuple(ObjectClass(**each) for each in data.get("classes", ())))
        return replace(Task(key, **data), steps=tuple(map(step, data["steps"])), classes=classes)

    entries = tomllib.loads(files(__package__).joinpath("tasks.toml").read_text("utf-8"))
    return {key: task(key, data) for key, data in entries.items() if "dialog" not in data}


TASKS = _read()


def task_called(key: str) -> Task:
    if key not in TASKS:
        raise InputError(f"There is no task called {key!r}.")
    return TASKS[key]
