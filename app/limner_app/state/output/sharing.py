"""Share links. They name a bundled sample and carry parameters and strokes; they never carry a file."""

import base64
import json
import zlib
from collections.abc import Iterator
from dataclasses import replace

from limner.arrays import InputError
from limner_app.state.pipeline.planning import upgraded
from limner_app.state.project.document import IMAGE, Document, File, from_json, to_json
from limner_app.state.project.samples import Samples
from limner_app.state.workspaces import WORKSPACES, workspace_of

PREFIX = "#share="
_MAX_BYTES = 2**20
_TITLES = {(IMAGE, "truth"): "ground truth", (IMAGE, "clean"): "clean image"} | {
    (key, role): each.title.lower() for key, workspace in WORKSPACES.items() for role, each in workspace.stored.items()
}


async def write_fragment(document: Document, samples: Samples) -> tuple[str, list[str]]:
    """The fragment of a link to `document`, and the names of the user's own files, which it leaves out."""
    if document.sample is None:
        raise InputError("A link never carries your own image, so only work on a sample can be shared as one. "
                         "Save a project file and send that instead.")  # fmt: skip
    bundled = set((await samples.project(document.sample)).files())
    left_out = [file.name for file in document.files() if file not in bundled]
    lacks = sorted({role for role, file in _roles(document) if file not in bundled})  # A name is the user's own too.
    for key, step in document.steps.items():
        document = document.with_step(key, files={role: file for role, file in step.files.items() if file in bundled})
    truth, clean = (file if file in bundled else None for file in (document.truth, document.clean))
    text = json.dumps(to_json(replace(document, truth=truth, clean=clean)) | {"lacks": lacks}, separators=(",", ":"))
    return PREFIX + base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("="), left_out


async def read_fragment(fragment: str, samples: Samples) -> tuple[Document, str]:
    """The work in a link, and a sentence on what the link left out of it, if anything."""
    try:
        packed = base64.urlsafe_b64decode(fragment.removeprefix(PREFIX) + "==")
        data = json.loads(zlib.decompressobj().decompress(packed, _MAX_BYTES))
        contents = {file.name: file for file in (await samples.project(data["sample"])).files()}
        document = upgraded(from_json(data, lambda named: contents[named["name"]]))
        lacks = {what for what in _TITLES.values() if what in data.get("lacks", ())}
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError, zlib.error) as error:
        raise InputError("This share link is damaged or cut short. Ask for it again.") from error
    said = f"A link carries no files, so this one lacks the sender's {' and '.join(sorted(lacks))}."
    return document, f"{said} Your result can differ from theirs." if lacks else ""


def _roles(document: Document) -> Iterator[tuple[str, File]]:
    """Each file but the image, under the word for what it is."""
    steps = document.steps.items()
    files = [((workspace_of(key).key, role), file) for key, step in steps for role, file in step.files.items()]
    references = {(IMAGE, "truth"): document.truth, (IMAGE, "clean"): document.clean}
    return ((_TITLES[place], file) for place, file in (*files, *references.items()) if file)
