"""The names and colours of classes, inside a file of what they look like, so that another project can take them up."""

import sys
from dataclasses import replace

from limner import archive
from limner.arrays import InputError
from limner.objects import Classes, ObjectClass
from limner_app.state.project.files import File

KIND = "appearance model"
_ANY_VERSION = sys.maxsize  # The model's own reader refuses one that is too new.


def with_names(file: File, classes: Classes) -> File:
    """`file` with the named `classes`, if it is of the `KIND`."""
    if not classes.named or archive.kind_of(file.open()) != KIND:
        return file
    version, meta, arrays = archive.unpack(file.data, KIND, _ANY_VERSION)
    named = meta | {"classes": [*map(vars, classes.named)]}
    return replace(file, content=archive.pack(KIND, version, named, arrays), known="")


def names_in(file: File) -> Classes:
    try:
        named = archive.unpack(file.data, KIND, _ANY_VERSION)[1].get("classes", ())
        return Classes(tuple(ObjectClass(**each) for each in named))
    except TypeError as error:
        raise InputError("The names of its classes are damaged.") from error
