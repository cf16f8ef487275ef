"""Makes a lesson of what a lecturer does in the page, and writes it as one zip file."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import param

from limner.arrays import InputError
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.settings import typed_number
from limner_app.state.output.exports import zipped
from limner_app.state.pipeline.planning import with_defaults
from limner_app.state.project.document import Document, File, to_json
from limner_app.state.teaching.goals import Goal
from limner_app.state.teaching.lessons import VERSION, Lesson, LessonStep
from limner_app.state.teaching.scenes import Setting, changes, offered_controls

RIGHT = "*"  # Begins the line of the right choice.
_WORDS = ("title", "text", "question", "try", "notice", "plot")
LIMITS = {"at_least": "At least", "at_most": "At most", "strokes": "Most strokes"}


@dataclass(frozen=True)
class Draft:
    """A step that is being written.

    Attributes
    ----------
    fields : text as it was typed, which is checked when it is used
    card : the "controls" and the "figures" that were chosen for the step's card
    figures, plots, controls : those of its scene and its solution, to choose from
    """

    scene: Setting
    solution: Setting | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    card: Mapping[str, list[str]] = field(default_factory=dict)
    figures: Mapping[str, float] = field(default_factory=dict)
    plots: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, step: LessonStep) -> "Draft":
        choices = (f"{RIGHT} " * (number == step.answer) + text for number, text in enumerate(step.choices, 1))
        fields = {name: getattr(step, "task" if name == "try" else name) for name in _WORDS}
        goal = {name: str(value) for name, value in vars(step.goal).items() if value is not None} if step.goal else {}
        card = {"controls": [*step.controls], "figures": [*step.figures]}
        return cls(step.scene, step.solution, fields | goal | {"choices": "\n".join(choices)}, card)

    @property
    def key(self) -> str:
        """Of the workspace that its controls are of."""
        return (self.solution or self.scene).document.workspace

    def in_card(self, part: str) -> list[str]:
        """The "controls" or "figures" of its card, as far as they are known before its words are."""
        used = changes(self.scene, self.solution) if self.solution and part == "controls" else ()
        return self.card.get(part) or [*used]

    def table(self) -> dict[str, Any]:
        """Its part of a lesson's file, but for the scene and the solution."""
        lines = [line.strip() for line in self.fields.get("choices", "").splitlines() if line.strip()]
        right = [number for number, line in enumerate(lines, 1) if line.startswith(f"{RIGHT} ")]
        if len(right) > 1:
            raise InputError(f"Only one choice can begin with {RIGHT}.")
        table: dict[str, Any] = {name: self.fields.get(name, "").strip() for name in _WORDS}
        table |= {"choices": [line.removeprefix(f"{RIGHT} ") for line in lines], "answer": sum(right), **self.card}
        if figure := self.fields.get("figure"):
            limits: dict[str, Any] = {k: typed_number(self.fields.get(k, ""), label) for k, label in LIMITS.items()}
            if limits["strokes"] is not None and limits["strokes"].is_integer():
                limits["strokes"] = int(limits["strokes"])
            table["goal"] = vars(Goal(figure, **limits))
        return {name: value for name, value in table.items() if value}


@dataclass(frozen=True)
class Recording:
    """All of a `Recorder`'s state."""

    title: str = ""
    drafts: tuple[Draft, ...] = ()
    index: int = 0
    unsaved: bool = False

    @classmethod
    def of(cls, lesson: Lesson) -> "Recording":
        return cls(lesson.title, tuple(map(Draft.of, lesson.steps)))


class Recorder(param.Parameterized):
    """`drafts` is None unless a lesson is being recorded. `index` is of the step that is being written."""

    title: Any = param.String("")
    drafts: Any = param.Parameter(None)
    index: Any = param.Integer(0)
    unsaved: Any = param.Boolean(False, doc="Whether it has changed since it was saved as a file.")

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        bench.viewer.param.watch(self._survey, "status")

    @property
    def recording(self) -> Recording:
        return Recording(self.title, self.drafts, self.index, self.unsaved)

    def begin(self, recording: Recording) -> None:
        self.param.update(**vars(recording))

    def close(self) -> None:
        self.param.update(drafts=None, unsaved=False)

    def add(self) -> None:
        """Add the present state as a step, after the one that is being written."""
        at = min(self.index + 1, len(self.drafts))
        self._change((*self.drafts[:at], Draft(self._present()), *self.drafts[at:]), at)
        self._survey()

    def take_scene(self) -> None:
        scene, solution = self._present(), self.drafts[self.index].solution
        fits = solution and solution.document.image == scene.document.image
        self._retake(scene=scene, solution=solution if fits else None, figures={}, plots=[])

    def take_solution(self) -> None:
        scene, solution = self.drafts[self.index].scene, self._present()
        if solution.document.image != scene.document.image:
            raise InputError("A step's solution must be of the same image as its scene. Open the scene first.")
        if not changes(scene, solution) and scene.compare == solution.compare:
            raise InputError("Nothing differs from this step's scene. Do what the student is to do, and press again.")
        self._retake(solution=solution)

    def drop_solution(self) -> None:
        self._retake(solution=None)

    def toggle(self, part: str, name: str) -> None:
        """Put one of the "controls" or "figures" into the step's card, or take it out."""
        draft = self.drafts[self.index]
        before = draft.in_card(part)
        chosen = [each for each in before if each != name] if name in before else [*before, name]
        self._amend(card={**draft.card, part: chosen})

    def open_scene(self) -> None:
        scene = self.drafts[self.index].scene
        self._bench.open_document(scene.document, lambda: scene.arrange(self._bench, scene))

    def write(self, name: str, text: str) -> None:
        """Take what was typed into a field of the step, or for the name "lesson" the lesson's title."""
        if name == "lesson":
            self.param.update(title=text, unsaved=True)
        else:
            self._amend(fields={**self.drafts[self.index].fields, name: text})

    def move(self, by: int) -> None:
        drafts, to = list(self.drafts), self.index + by
        if 0 <= to < len(drafts):
            drafts.insert(to, drafts.pop(self.index))
            self._change(tuple(drafts), to)

    def remove(self) -> None:
        self._change(self.drafts[: self.index] + self.drafts[self.index + 1 :], max(self.index - 1, 0))

    def files(self) -> tuple[File, ...]:
        """The lesson's text, a document for each scene and solution, and once each the files that those name."""
        if not self.drafts:
            raise InputError("Add a step first.")
        lines, files = [f"version = {VERSION}", f"title = {_toml(self.title.strip() or 'Lesson')}"], {}
        for number, draft in enumerate(self.drafts, 1):
            try:
                table = draft.table()
            except InputError as error:
                raise InputError(f"Step {number}: {error}") from error
            for part, setting in (("scene", draft.scene), ("solution", draft.solution)):
                if setting:
                    name = f"step-{number}-{part}.json"
                    table[part] = vars(setting) | {"document": name, "pin": setting.pin or None}
                    files[name] = File(name, json.dumps(to_json(with_defaults(setting.document))).encode())
                    files |= {file.digest: replace(file, name=file.digest) for file in setting.document.files()}
            lines += ["", "[[step]]", *(f"{name} = {_toml(value)}" for name, value in table.items())]
        return File("lesson.toml", "\n".join([*lines, ""]).encode(errors="replace")), *files.values()

    def save(self) -> None:
        self._bench.host.save(zipped(f"{file_stem(self.title)}.zip", self.files()))
        self.unsaved = False

    def _present(self) -> Setting:
        viewer = self._bench.viewer
        if viewer.session.document.lent.models.get(viewer.session.key):
            raise InputError(
                "This result draws on the strokes of other images, and a step holds one image. "
                "Press “Keep classes for other images” first, or record an image that has its own strokes."
            )
        document = replace(viewer.session.document, task=Document.task)  # A task would give hints of its own.
        return replace(Setting.showing(viewer), document=document, layer=viewer.layer_name())

    def _survey(self, *_: object) -> None:
        """Note what a finished result of the step's scene or solution has to choose from."""
        viewer = self._bench.viewer
        if not (self.drafts and viewer.plan and viewer.status.state == "done"):
            return
        draft, shown = self.drafts[self.index], replace(viewer.plan.document, task=Document.task)
        if shown not in (draft.scene.document, draft.solution and draft.solution.document):
            return
        figures = {name: float(value) for name, value in viewer.report.figures.items() if not isinstance(value, str)}
        plots = [*dict.fromkeys((*draft.plots, *(chart.title for chart in viewer.charts)))]
        controls = offered_controls(viewer) if shown.workspace == draft.key else draft.controls
        if figures.keys() - draft.figures.keys() or (plots, controls) != (draft.plots, draft.controls):
            known = replace(draft, figures={**draft.figures, **figures}, plots=plots, controls=controls)
            self.drafts = (*self.drafts[: self.index], known, *self.drafts[self.index + 1 :])

    def _retake(self, **news: Any) -> None:
        """With another scene or solution, the card's controls are again those that lead from one to the other."""
        self._amend(**news, card={**self.drafts[self.index].card, "controls": []}, controls=[])
        self._survey()

    def _amend(self, **news: Any) -> None:
        drafts = list(self.drafts)
        drafts[self.index] = replace(drafts[self.index], **news)
        self._change(tuple(drafts), self.index)

    def _change(self, drafts: tuple[Draft, ...], index: int) -> None:
        self.param.update(drafts=drafts, index=index, unsaved=True)


def file_stem(title: str) -> str:
    """A name that suits any file system, and a link."""
    return "-".join(re.findall(r"\w+", title.lower()))[:60] or "lesson"


def _toml(value: Any) -> str:
    """JSON's strings, numbers and lists are TOML's too, but for the character DEL."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{name} = {_toml(each)}' for name, each in value.items() if each is not None)} }}"
    return json.dumps(value, ensure_ascii=False, default=int).replace("\x7f", r"\u007f")
