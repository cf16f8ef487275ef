"""The ``.limner`` project file: a document and every file that it holds."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from limner import archive
from limner.arrays import InputError
from limner_app.state.pipeline.planning import upgraded, with_defaults
from limner_app.state.project.document import VERSION, Document, File, from_json, to_json

KIND = "project"


def write_project(document: Document) -> File:
    arrays = {file.digest: np.frombuffer(file.data, np.uint8) for file in document.files()}
    return File(
        f"{document.image[0].stem}.limner", archive.pack(KIND, VERSION, to_json(with_defaults(document)), arrays)
    )


def read_project(data: bytes) -> Document:
    _, meta, arrays = archive.unpack(data, KIND, VERSION)
    return _checked(meta, {digest: array.tobytes() for digest, array in arrays.items()})


def recover(record: Mapping[str, Any], contents: Mapping[str, bytes]) -> Document:
    """The document in an autosave's `record`, given the bytes of its files by digest."""
    if record["version"] > VERSION:
        raise InputError("This work was saved by a newer Limner. Update Limner to open it.")
    return _checked(json.loads(record["document"]), contents)


def _checked(meta: object, contents: Mapping[str, bytes]) -> Document:
    return upgraded(from_json(meta, lambda named: contents[named["digest"]]))
