"""Undo and redo. Documents are immutable and share what an edit leaves alone, so a step costs only its difference."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import takewhile

from limner_app.state.project.document import Document
from limner_app.state.project.project import Project

MAX_BYTES = 2**28
_BYTES_A_STEP = 2**14


@dataclass(frozen=True)
class Version:
    """A project, the document of its open image, and the name under which the browser stores this piece of work."""

    project: Project
    document: Document
    work: str

    @property
    def is_lesson_step(self) -> bool:
        """A step's work has the name of its only image. It becomes the user's own once other images are added."""
        return len(self.project.images) == 1 and self.project.current == self.work


class History:
    def __init__(self, first: Version, max_bytes: int = MAX_BYTES) -> None:
        self.present = first
        self.past: list[Version] = []
        self.future: list[Version] = []
        self._max_bytes = max_bytes
        self._gesture: Hashable = None

    def push(self, version: Version, gesture: Hashable = None) -> None:
        """Make `version` the present. Edits in a row with one `gesture`, such as a slider's drag, are one step."""
        if gesture is None or gesture != self._gesture:
            self.past.append(self.present)
        self.present, self.future, self._gesture = version, [], gesture
        self._forget_oldest()

    def end_gesture(self) -> None:
        """Let the next edit be a step of its own."""
        self._gesture = None

    def ahead(self, way: str) -> list[Version]:
        """The versions of the present work that "undo" or "redo" leads to, the nearest first."""
        versions = reversed(self.past if way == "undo" else self.future)
        return [*takewhile(lambda version: version.work == self.present.work, versions)]

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: list[Version], target: list[Version]) -> None:
        if source:
            target.append(self.present)
            self.present, self._gesture = source.pop(), None

    def _forget_oldest(self) -> None:
        counted, total = {id(file) for file in self.present.document.files()}, 0
        for age, version in enumerate(reversed(self.past)):
            held = (file for file in version.document.files() if isinstance(file.content, bytes))
            files = {id(file): file.size for file in held if id(file) not in counted}
            counted |= files.keys()
            total += _BYTES_A_STEP + sum(files.values())
            if total > self._max_bytes and age > 0:  # The last edit can be undone whatever it costs.
                del self.past[:-age]
                return
