"""What the state needs from its surroundings: the page, or a test."""

from asyncio import Future
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from limner_app.state.engine.pool import WorkerPool
from limner_app.state.project.document import File


class Host(Protocol):
    pool: WorkerPool

    async def fetch(self, path: str) -> bytes:
        """A bundled sample or lesson."""

    async def require(self, *packages: str) -> None:
        """Make decoders importable."""

    async def pause(self) -> None:
        """Let waiting events in."""

    def together(self) -> AbstractContextManager[None]:
        """A block whose changes reach the screen at one time."""

    def save(self, file: File) -> None:
        """Hand a file to the user."""

    def tell(self, text: str, *, error: bool = False) -> None:
        """Show the user a sentence."""

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """Offer `answers`, and call the one that the user chooses, if any."""

    def keep(self, key: str, data: bytes, batch: str, total: int) -> None:
        """Keep one finished image of a `batch` of `total`, where it survives a reload."""

    def recall(self, keys: Sequence[str]) -> Future[dict[str, bytes]]:
        """What is kept under any of `keys`."""

    def forget(self, batch: str) -> None:
        """Remove what is kept of a batch."""
