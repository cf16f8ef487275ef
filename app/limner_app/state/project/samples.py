"""The bundled samples. Each is a document in ``static/samples/samples.json``, beside its files."""

import json
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from limner.arrays import InputError
from limner_app.state.project.document import Document, File, from_json


class Samples:
    """`entries` holds each sample's "title", "credit" and "document" by its key; the first is the first screen."""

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
        if not isinstance(key, str) or key not in self.entries:
            raise InputError(f"There is no sample called {key!r}.")
        data = self.entries[key]["document"] | {"sample": key}
        for name in set(_file_names(data)) - self._contents.keys():
            self._contents[name] = await self._fetch(f"samples/{name}")
        return from_json(data, lambda named: File(named["name"], self._contents[named["name"]]))


def _file_names(data: dict[str, Any]) -> Iterator[str]:
    stored = (named for step in data.get("steps", {}).values() for named in step.get("files", {}).values())
    return (named["name"] for named in (*data["image"], data.get("truth"), data.get("clean"), *stored) if named)
