"""Lessons as data: a TOML file of steps, each with its words and its scene. docs/guide/lessons.md gives the format."""

import asyncio
import json
import re
import tomllib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from limner.arrays import InputError
from limner.strokes import Stroke
from limner_app.state.engine.host import Host
from limner_app.state.output.project_file import read_project
from limner_app.state.pipeline.channels import with_step_channels
from limner_app.state.pipeline.planning import check, settings_class, upgraded
from limner_app.state.project.document import IMAGE, Document, File, from_json
from limner_app.state.project.samples import Samples
from limner_app.state.teaching.goals import Goal
from limner_app.state.teaching.scenes import GESTURES, Setting, changes, declared
from limner_app.state.workspaces import WORKSPACES, workspace_of

VERSION = 2
MOST_FIGURES = 3  # In a step's card.
EXERCISES = {"exercise": "Tune by eye"}  # The titles of the bundled ones, by key.
_BUNDLED = (*WORKSPACES, *EXERCISES)
_MAX_TEXT_BYTES, _MAX_UNPACKED_BYTES = 2**20, 2**29
_CHANGES = {"workspace", "parameters", "image_settings", "strokes", "add_strokes", "without", "document"}
_VIEW = {"layer": str, "compare": str, "probe": list, "frame": int, "pin": bool, "press": str}
_ORIGINS = {"sample", "project", "image", "truth", "clean"}
_WORDS = {"title": "title", "text": "text", "question": "question", "try": "task", "notice": "notice", "plot": "plot"}
_LISTS = ("choices", "controls", "figures")


@dataclass(frozen=True)
class LessonStep:
    """
    Attributes
    ----------
    solution : the `scene` once the `task` is done
    text, question, task, notice : Markdown
    choices : the predictions to choose from, if the student is not to write one
    answer : which of those is right, counted from 1
    controls, figures : those for the card, if not the ones that the solution changes and that the words speak of
    plot : how the title begins of a plot that belongs with the step
    """

    scene: Setting
    solution: Setting | None = None
    title: str = ""
    text: str = ""
    question: str = ""
    task: str = ""
    notice: str = ""
    plot: str = ""
    choices: tuple[str, ...] = ()
    answer: int | None = None
    controls: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    goal: Goal | None = None

    def __post_init__(self) -> None:
        if self.answer is not None and not (type(self.answer) is int and 1 <= self.answer <= len(self.choices)):
            raise InputError(f"answer must be the number of one of the {len(self.choices)} choices.")
        known = {*GESTURES, *declared((self.solution or self.scene).document.workspace)}
        if unknown := {*self.controls} - known:
            raise InputError(f"There is no control called {min(unknown)!r}.")

    @property
    def asks(self) -> bool:
        """Whether there is anything for the student to do."""
        return bool(self.task or self.question or self.goal or self.solution)

    @property
    def only_looks(self) -> bool:
        """Whether its task only turns to a result that is there already, whose figures would give the answer away."""
        return bool(self.solution and not self.goal and self.solution.document == self.scene.document)

    @cached_property
    def own_controls(self) -> tuple[str, ...]:
        """A task that names none and has no solution gets its workspace's main ones."""
        if self.controls or self.solution:
            return self.controls or changes(self.scene, self.solution or self.scene)
        key = self.scene.document.workspace
        workspace = workspace_of(key).of(self.scene.document.step(key).parameters)
        main = [name for name in workspace.controls() if not workspace.is_advanced(name)]
        draws = not (self.goal and self.goal.strokes == 0)
        return (*main, *["drawing"] * draws) if self.task or self.goal else ()

    def speaks_of(self, figure: str) -> bool:
        if self.figures:
            return figure in self.figures
        name = re.sub(r", \S+$", "", figure)  # Without its unit.
        return bool(re.search(rf"\b{re.escape(name)}\b", f"{self.task} {self.notice}", re.IGNORECASE))

    def shows_plot(self, title: str) -> bool:
        """Numbers in a title are passed over, since they can change with the result."""
        return bool(self.plot) and re.sub(r"\d+", "", title).startswith(re.sub(r"\d+", "", self.plot))


@dataclass(frozen=True)
class Lesson:
    """`files` are those that it was read from."""

    title: str
    steps: tuple[LessonStep, ...]
    files: tuple[File, ...] = field(default=(), compare=False)

    def for_students(self) -> "Lesson":
        """Without what its goals are checked against, in any step."""
        checked = [step.scene.document for step in self.steps if step.goal]
        hidden = {file.digest for each in checked for file in (each.truth, each.clean) if file}

        def shown(setting: Setting) -> Setting:
            files = {role: getattr(setting.document, role) for role in ("truth", "clean")}
            removed: dict[str, Any] = {role: None for role, file in files.items() if file and file.digest in hidden}
            return replace(setting, document=replace(setting.document, **removed))

        steps = (replace(s, scene=shown(s.scene), solution=s.solution and shown(s.solution)) for s in self.steps)
        return Lesson(self.title, tuple(steps))


class Outline(NamedTuple):
    """What a bundled lesson teaches, and its length."""

    key: str
    title: str
    about: str
    steps: int
    minutes: int


async def bundled(key: str, host: Host) -> tuple[File, ...]:
    """The file of a bundled exercise, or of a workspace's lesson, which has the workspace's key."""
    if key not in _BUNDLED:
        raise InputError(f"There is no lesson called {key!r}.")
    return (File(f"{key}.toml", await host.fetch(f"lessons/{key}.toml")),)


async def outlines(host: Host) -> list[Outline]:
    async def outline(key: str) -> Outline:
        data = tomllib.loads(script_of(await bundled(key, host)).data.decode())
        return Outline(key, data["title"], data["about"], len(data["step"]), data["minutes"])

    return await asyncio.gather(*map(outline, _BUNDLED))


def lesson_files(files: tuple[File, ...]) -> tuple[File, ...] | None:
    """The files of a lesson, if `files` are one, loose or in a zip."""
    if any(_is_script(file.name) for file in files):
        return files
    if len(files) > 1 or files[0].head[:2] != b"PK":
        return None
    try:
        with zipfile.ZipFile(files[0].open()) as archive:
            entries = {entry: PurePosixPath(entry.filename).name for entry in archive.infolist() if not entry.is_dir()}
            if not any(map(_is_script, entries.values())):
                return None
            if sum(entry.file_size for entry in entries) > _MAX_UNPACKED_BYTES:
                raise InputError(f"A lesson may unpack to {_MAX_UNPACKED_BYTES >> 20} MiB, and this one holds more.")
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise InputError("This zip file is compressed in an unusual way. Make it again with Deflate.")
            return tuple(File(name, archive.open(entry).read(entry.file_size)) for entry, name in entries.items())
    except InputError:
        raise
    except Exception as error:  # zipfile and zlib raise many types between them.
        raise InputError("This zip file is damaged or incomplete; try another copy of it.") from error


async def read_lesson(files: tuple[File, ...], samples: Samples) -> Lesson:
    """The lesson in the one .toml among `files`. Its scenes name the other files, or bundled samples."""
    script = script_of(files)
    where = script.name
    try:
        if len(script.data) > _MAX_TEXT_BYTES:
            raise InputError("A lesson's text may be 1 MiB at most.")
        data, steps = tomllib.loads(script.data.decode("utf-8-sig")), []
        if data.get("version", 1) not in range(1, VERSION + 1):
            raise InputError("This lesson was made for a newer Limner. Update Limner to open it.")
        for number, step in enumerate(data["step"], 1):
            where = f"{script.name}, step {number}"
            steps.append(await _step(step, {file.name: file for file in files}, samples))
        if not steps:
            raise KeyError("step")
        return Lesson(str(data.get("title", script.stem)), tuple(steps), files)
    except KeyError as error:
        raise InputError(f"{where}: {error} is missing.") from error
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{where}: {error}") from error


def script_of(files: tuple[File, ...]) -> File:
    return next(file for file in files if _is_script(file.name))


def _is_script(name: str) -> bool:
    return name.lower().endswith(".toml") and not name.startswith(".")


def _only(table: Mapping[str, Any], allowed: set[str]) -> None:
    if unknown := table.keys() - allowed:
        raise InputError(f"{min(unknown)!r} is not one of {', '.join(sorted(allowed))}.")


async def _step(step: Mapping[str, Any], files: Mapping[str, File], samples: Samples) -> LessonStep:
    _only(step, {*_WORDS, *_LISTS, "answer", "goal", "scene", "solution"})
    origin = await _origin(step["scene"], files, samples)
    scene = _setting(origin, {key: value for key, value in step["scene"].items() if key not in _ORIGINS})
    parts: dict[str, Any] = {name: str(step.get(key, "")) for key, name in _WORDS.items()}
    for name in _LISTS:
        if not isinstance(step.get(name, []), list):
            raise InputError(f"{name} must be a list.")
        parts[name] = tuple(map(str, step.get(name, ())))
    if "solution" in step:
        solved = step["solution"]
        origin = _recorded(files[solved["document"]], files) if "document" in solved else scene.document
        parts["solution"] = _setting(origin, solved, None if "document" in solved else scene)
    if "goal" in step:
        _only(step["goal"], {"figure", "at_least", "at_most", "strokes"})
        parts["goal"] = Goal(step["goal"]["figure"], *map(step["goal"].get, ("at_least", "at_most", "strokes")))
    return LessonStep(scene, answer=step.get("answer"), **parts)


def _recorded(description: File, files: Mapping[str, File]) -> Document:
    """A document as JSON. Its files go by their digests, so steps share them."""
    return upgraded(from_json(json.loads(description.data), lambda named: files[named["digest"]]))


async def _origin(scene: Mapping[str, Any], files: Mapping[str, File], samples: Samples) -> Document:
    if "sample" in scene:
        document = await samples.document(scene["sample"])
    elif "document" in scene:
        document = _recorded(files[scene["document"]], files)
    elif "project" in scene:
        document = read_project(files[scene["project"]].data)
    else:
        document = Document((files[scene["image"]],), scene["workspace"])
    references: dict[str, Any] = {role: files[scene[role]] for role in ("truth", "clean") if role in scene}
    return replace(document, **references)


def _setting(document: Document, given: Mapping[str, Any], before: Setting | None = None) -> Setting:
    _only(given, _CHANGES | _VIEW.keys())
    key = given.get("workspace", document.workspace)
    drawn = tuple(Stroke(**stroke) for stroke in given["strokes"]) if "strokes" in given else document.step(key).strokes
    added = (Stroke(**stroke) for stroke in given.get("add_strokes", ()))
    document = replace(document, workspace=key).with_step(key, strokes=(*drawn, *added))
    document = document.with_entries(key, "parameters", settings_class(key).upgraded(given.get("parameters", {})))
    document = with_step_channels(document.with_entries(IMAGE, "parameters", given.get("image_settings", {})))
    document = document.with_entries(key, "files", dict.fromkeys(given.get("without", ())))
    check(document)
    view = {name: given[name] for name in _VIEW if name in given}
    if wrong := [name for name, value in view.items() if not isinstance(value, _VIEW[name])]:
        raise InputError(f"{wrong[0]} must be a {_VIEW[wrong[0]].__name__}.")
    for name in view.keys() & {"layer", "compare"}:  # The first lessons named a probability map by its seeds' label.
        if old := re.fullmatch(r"Probability of label (\d+)", view[name]):
            view[name] = f"Probability of {document.classes[document.classes.number(int(old[1]))].name}"
    if "probe" in view:
        view["probe"] = tuple(map(int, view["probe"]))
    return replace(before or Setting(document), document=document, **view)
