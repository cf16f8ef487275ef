"""Lessons as data: a TOML file of steps, each with its words and a prepared scene. docs/lessons.md gives the format."""

import re
import tomllib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from limner.arrays import InputError
from limner.strokes import Stroke
from limner_app.state.output.project_file import read_project
from limner_app.state.pipeline.channels import with_step_channels
from limner_app.state.pipeline.planning import check, settings_class
from limner_app.state.project.document import IMAGE, Document, File
from limner_app.state.project.samples import Samples

_MAX_TEXT_BYTES, _MAX_UNPACKED_BYTES = 2**20, 2**29
_CHANGES = {"workspace", "parameters", "image_settings", "strokes", "add_strokes", "without"}
_VIEW = {"layer": str, "compare": str, "probe": list, "frame": int, "pin": bool, "press": str}
_ORIGINS = {"sample", "project", "image", "truth", "clean"}


@dataclass(frozen=True)
class Setting:
    """A document and how to look at it. With `pin` the result before it is pinned; `press` names a button."""

    document: Document
    layer: str | None = None
    compare: str | None = None
    probe: tuple[int, ...] | None = None
    frame: int | None = None
    pin: bool = False
    press: str | None = None


@dataclass(frozen=True)
class LessonStep:
    """`text`, `task` and `notice` are Markdown. `solution` is the `scene` once the task is done."""

    title: str
    text: str
    task: str
    notice: str
    scene: Setting
    solution: Setting | None


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]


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
    script = next(file for file in files if _is_script(file.name))
    where = script.name
    try:
        if len(script.data) > _MAX_TEXT_BYTES:
            raise InputError("A lesson's text may be 1 MiB at most.")
        data, steps = tomllib.loads(script.data.decode("utf-8-sig")), []
        for number, step in enumerate(data["step"], 1):
            where = f"{script.name}, step {number}"
            _only(step, {"title", "text", "try", "notice", "scene", "solution"})
            origin = await _origin(step["scene"], {file.name: file for file in files}, samples)
            scene = _setting(origin, {key: value for key, value in step["scene"].items() if key not in _ORIGINS})
            solution = _setting(scene.document, step["solution"], scene) if "solution" in step else None
            words = (str(step.get(key, "")) for key in ("title", "text", "try", "notice"))
            steps.append(LessonStep(*words, scene, solution))  # type: ignore[call-arg, arg-type]
        if not steps:
            raise KeyError("step")
        return Lesson(str(data.get("title", script.stem)), tuple(steps))
    except KeyError as error:
        raise InputError(f"{where}: {error} is missing.") from error
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{where}: {error}") from error


def _is_script(name: str) -> bool:
    return name.lower().endswith(".toml") and not name.startswith(".")


def _only(table: Mapping[str, Any], allowed: set[str]) -> None:
    if unknown := table.keys() - allowed:
        raise InputError(f"{min(unknown)!r} is not one of {', '.join(sorted(allowed))}.")


async def _origin(scene: Mapping[str, Any], files: Mapping[str, File], samples: Samples) -> Document:
    if "sample" in scene:
        document = await samples.document(scene["sample"])
    elif "project" in scene:
        document = read_project(files[scene["project"]].data)
    else:
        document = Document((files[scene["image"]],), scene["workspace"])
    references: dict[str, Any] = {role: files[scene[role]] for role in ("truth", "clean") if role in scene}
    return replace(document, **references)


def _setting(document: Document, changes: Mapping[str, Any], before: Setting | None = None) -> Setting:
    _only(changes, _CHANGES | _VIEW.keys())
    key = changes.get("workspace", document.workspace)
    drawn = (
        tuple(Stroke(**stroke) for stroke in changes["strokes"]) if "strokes" in changes else document.step(key).strokes
    )
    added = (Stroke(**stroke) for stroke in changes.get("add_strokes", ()))
    document = replace(document, workspace=key).with_step(key, strokes=(*drawn, *added))
    document = document.with_entries(key, "parameters", settings_class(key).upgraded(changes.get("parameters", {})))
    document = with_step_channels(document.with_entries(IMAGE, "parameters", changes.get("image_settings", {})))
    document = document.with_entries(key, "files", dict.fromkeys(changes.get("without", ())))
    check(document)
    view = {name: changes[name] for name in _VIEW if name in changes}
    if wrong := [name for name, value in view.items() if not isinstance(value, _VIEW[name])]:
        raise InputError(f"{wrong[0]} must be a {_VIEW[wrong[0]].__name__}.")
    for name in view.keys() & {"layer", "compare"}:  # The first lessons named a probability map by its seeds' label.
        if old := re.fullmatch(r"Probability of label (\d+)", view[name]):
            view[name] = f"Probability of {document.classes[document.classes.number(int(old[1]))].name}"
    if "probe" in view:
        view["probe"] = tuple(map(int, view["probe"]))
    return replace(before or Setting(document), document=document, **view)
