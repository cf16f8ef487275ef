"""The bundled samples. ``static/samples/samples.json`` lists them, beside their files."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from limner.arrays import InputError
from limner_app.state.project.document import Document, File, from_json
from limner_app.state.project.ownership import split
from limner_app.state.project.project import Entry, Project


class Samples:
    """`entries` holds each sample's "title", "credit" and "document" by its key; the first is the first screen.

    A sample of several "images" lists what each adds to the document, with the "folder" that names its condition.
    A "note" stands under the steps of a task.
    """

    def __init__(self, fetch: Callable[[str], Awaitable[bytes]]) -> None:
        self.entries: dict[str, dict[str, Any]] = {}
        self._fetch = fetch
        self._contents: dict[str, bytes] = {}

    async def load(self) -> None:
        self.entries = json.loads(await self._fetch("samples/samples.json"))

    def files(self) -> list[File]:
        """The files of the samples that have been opened."""
        return [File(name, data) for name, data in self._contents.items()]

    async def document(self, key: str) -> Document:
        """The sample, with its first image."""
        return await self._read(key, self._images(key)[0])

    async def project(self, key: str) -> Project:
        documents = await asyncio.gather(*(self._read(key, own) for own in self._images(key)))
        folders = (own.get("folder", "") for own in self._images(key))
        entries = tuple(Entry(split(each)[1], folder) for each, folder in zip(documents, folders, strict=True))
        return Project(split(documents[0])[0], entries, entries[0].id)

    def _images(self, key: str) -> list[dict[str, Any]]:
        if not isinstance(key, str) or key not in self.entries:
            raise InputError(f"There is no sample called {key!r}.")
        return self.entries[key].get("images", [{}])

    async def _read(self, key: str, own: dict[str, Any]) -> Document:
        data = self.entries[key]["document"] | own | {"sample": key}
        for name in set(_file_names(data)) - self._contents.keys():
            self._contents[name] = await self._fetch(f"samples/{name}")
        return from_json(data, lambda named: File(named["name"], self._contents[named["name"]]))


def _file_names(data: dict[str, Any]) -> Iterator[str]:
    stored = (named for step in data.get("steps", {}).values() for named in step.get("files", {}).values())
    return (named["name"] for named in (*data["image"], data.get("truth"), data.get("clean"), *stored) if named)
