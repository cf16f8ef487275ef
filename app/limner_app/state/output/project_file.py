"""The ``.limner`` project file: a project and every file that it holds.

The files are stored as they are, so that neither saving nor opening holds more than a piece of one in memory.
"""

import io
import json
import struct
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any

from limner import archive
from limner.arrays import InputError
from limner.steps import Progress, Steps, drain
from limner_app.state.pipeline.planning import check, upgraded, with_defaults
from limner_app.state.project.document import Document, from_json
from limner_app.state.project.files import File, stem
from limner_app.state.project.ownership import split
from limner_app.state.project.project import VERSION, Entry, Project, project_from_json, project_to_json

KIND = "project"
_PIECE = 2**23
_LOCAL_HEADER = struct.Struct("<26xHH")  # It ends in the lengths of a member's name and of its extra field.


def file_name(project: Project) -> str:
    return f"{stem(project.title) if len(project.images) == 1 else project.title}.limner"


def spelled_out(project: Project) -> Project:
    """`project` with every shared parameter, so that a later change of a default leaves it alone."""
    return replace(project, pipeline=split(with_defaults(project.pipeline))[0])


def write(project: Project, stream: IO[bytes]) -> Steps[None]:
    files = {file.digest: file for file in project.files()}
    with zipfile.ZipFile(stream, "w") as zipped:
        manifest = archive.manifest(KIND, VERSION, project_to_json(spelled_out(project)), ())
        zipped.writestr(zipfile.ZipInfo(archive.MANIFEST), manifest)
        for index, (digest, file) in enumerate(files.items()):
            with zipped.open(zipfile.ZipInfo(f"files/{digest}"), "w") as member:
                for start in range(0, file.size, _PIECE):
                    member.write(bytes(file.content[start : start + _PIECE]))
                    yield Progress("Saving", index / len(files))


def read(file: File) -> Steps[Project]:
    """The project in `file`, whose own files stay where they are. Each is checked against its checksum."""
    with archive.opened(file.open(), KIND, VERSION) as (zipped, manifest):
        if manifest["version"] == 1:
            contents = {digest: File("", a.tobytes()) for digest, a in archive.unpack(file.data, KIND, 1)[2].items()}
        else:
            contents, members = {}, [each for each in zipped.infolist() if each.filename.startswith("files/")]
            if sum(member.file_size for member in members) > file.size:
                raise ValueError("the files overlap, or are compressed")
            for index, member in enumerate(members):
                with zipped.open(member) as stream:
                    while stream.read(_PIECE):
                        yield Progress("Opening", index / len(members))
                digest = member.filename.removeprefix("files/")
                contents[digest] = File("", _stored(file, member), known=digest)
    return _project(manifest["version"], manifest["meta"], contents)


def _stored(file: File, member: zipfile.ZipInfo) -> Any:
    if member.compress_type != zipfile.ZIP_STORED:
        raise ValueError("a file is compressed")
    start = member.header_offset + _LOCAL_HEADER.size
    start += sum(_LOCAL_HEADER.unpack(bytes(file.content[member.header_offset : start])))
    return file.content[start : start + member.file_size]


def write_project(work: Project | Document) -> File:
    """The file of a project, or of one image's document, in memory."""
    project, stream = work if isinstance(work, Project) else Project.of(work), io.BytesIO()
    drain(write(project, stream))
    return File(file_name(project), stream.getvalue())


def read_project(data: bytes) -> Document:
    """The document of the image that was open when a project was saved."""
    return drain(read(File("", data))).document()


def recover(record: Mapping[str, Any], contents: Mapping[str, Any]) -> Project:
    """The project in an autosave's `record`, given by digest the contents of its files and the text of its entries."""
    if record["version"] > VERSION:
        raise InputError("This work was saved by a newer Limner. Update Limner to open it.")
    meta = json.loads(record["document"])
    if record["version"] > 1:
        meta["images"] = [json.loads(contents[digest]) for digest in meta["images"]]
    return _project(record["version"], meta, {name: File("", each, known=name) for name, each in contents.items()})


def _project(version: int, meta: Any, contents: Mapping[str, File]) -> Project:
    def find(named: Mapping[str, str]) -> File:
        return contents[named["digest"]]

    if version == 1:
        return Project.of(upgraded(from_json(meta, find)))
    project = project_from_json(meta, find)
    project = replace(project, pipeline=upgraded(project.pipeline))
    for entry in {_settings(entry): entry for entry in project.images}.values():
        check(project.document(entry))
    return project


def _settings(entry: Entry) -> str:
    """All that `check` looks at in an image's own work. Most of a project's images have the same."""
    return repr([(key, step.parameters, list(step.files)) for key, step in entry.own.steps.items()])
