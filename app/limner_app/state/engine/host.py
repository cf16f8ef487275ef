"""What the state needs from its surroundings: the page, or a test."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import IO, Protocol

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

    def saving(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """A stream for a file of any size, which the user gets if the block ends well."""

    def tell(self, text: str, *, error: bool = False) -> None:
        """Show the user a sentence."""

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """Offer `answers`, and call the one that the user chooses, if any."""

    def keep(self, image: str, key: str, data: bytes) -> None:
        """Keep the result of the image of this id, where it survives a reload, in the place of its earlier one."""
