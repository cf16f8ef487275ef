"""Share links. They name a bundled sample and carry parameters and strokes; they never carry a file."""

import base64
import json
import zlib
from dataclasses import replace

from limner.arrays import InputError
from limner_app.state.pipeline.planning import upgraded
from limner_app.state.project.document import Document, from_json, to_json
from limner_app.state.project.samples import Samples

PREFIX = "#share="
_MAX_BYTES = 2**20


async def write_fragment(document: Document, samples: Samples) -> tuple[str, list[str]]:
    """The fragment of a link to `document`, and the names of the user's own files, which it leaves out."""
    if document.sample is None:
        raise InputError("A link never carries your own image, so only work on a sample can be shared as one. "
                         "Save a project file and send that instead.")  # fmt: skip
    bundled = set((await samples.document(document.sample)).files())
    left_out = [file.name for file in document.files() if file not in bundled]
    for key, step in document.steps.items():
        document = document.with_step(key, files={role: file for role, file in step.files.items() if file in bundled})
    truth, clean = (file if file in bundled else None for file in (document.truth, document.clean))
    text = json.dumps(to_json(replace(document, truth=truth, clean=clean)), separators=(",", ":"))
    return PREFIX + base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("="), left_out


async def read_fragment(fragment: str, samples: Samples) -> Document:
    try:
        packed = base64.urlsafe_b64decode(fragment.removeprefix(PREFIX) + "==")
        data = json.loads(zlib.decompressobj().decompress(packed, _MAX_BYTES))
        contents = {file.name: file.data for file in (await samples.document(data["sample"])).files()}
        document = upgraded(from_json(data, lambda named: contents[named["name"]]))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError, zlib.error) as error:
        raise InputError("This share link is damaged or cut short. Ask for it again.") from error
    return document
