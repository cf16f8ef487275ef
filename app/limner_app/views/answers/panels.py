"""What the table and the plot share: each is built when it first shows, and drawn only while it shows."""

import asyncio
from typing import Any

import panel as pn

from limner_app.bridge import Shell
from limner_app.state.answers.findings import Answers, Findings
from limner_app.state.editing.viewing.display import Display

_SECONDS_TO_SETTLE = 0.15  # A dragged threshold, or images that finish one after another, are drawn in one go.


class DockPanel:
    def __init__(self, shell: Shell, answers: Answers, display: Display) -> None:
        self._shell, self._answers, self._display = shell, answers, display
        self.layout = pn.Column(margin=0, sizing_mode="stretch_both")
        self._folded, self._due = True, False
        self._finding: asyncio.Future[None] | None = None
        answers.param.watch(self._schedule, "changed")

    def fold(self, folded: bool) -> None:
        self._folded = folded
        self._refresh()

    def _build(self) -> list[Any]:
        raise NotImplementedError

    def _draw(self) -> None:
        raise NotImplementedError

    def _schedule(self, *_: object) -> None:
        if not (self._folded or self._due):
            self._due = True
            asyncio.get_running_loop().call_later(_SECONDS_TO_SETTLE, self._refresh)

    def _refresh(self) -> None:
        self._due = False
        if not self._folded:
            with self._shell.batch():
                if not self.layout.objects:
                    self.layout.objects = self._build()
                self._draw()

    def _find(self, image: str, number: int) -> None:
        """Open the image of this id, and once its result is there, select an object of it and bring that into view."""

        async def find() -> None:
            if await self._answers.open(image) and number and (pixel := self._display.select(number)):
                self._shell.send("reveal", {"pixel": pixel})

        if self._finding:
            self._finding.cancel()
        self._finding = asyncio.ensure_future(find())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def left_out(findings: Findings) -> str:
    """A sentence on the images that do not count, if there are any."""
    reasons = ", ".join(f"{count} {reason}" for reason, count in findings.left_out.items())
    return reasons and f" Left out: {reasons}."
