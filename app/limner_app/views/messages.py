"""Messages from the page's buttons, keys and pointer. Each view listens for its own."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.project.document import File
from limner_app.state.project.pairing import without_clutter

Message = dict[str, Any]
"""A button's message holds its "value", and the "files" that it asked for."""

Handler = Callable[[Message], object]


def listen(shell: Shell, handlers: Mapping[str, Handler]) -> None:
    """Handle messages by their kind. What a handler changes shows at one time, and what it refuses is told."""

    async def handle(handler: Handler, message: Message) -> None:
        try:
            with shell.batch():
                outcome = handler(message)
            if inspect.isawaitable(outcome):
                await outcome
        except InputError as error:
            tell(shell, str(error), error=True)

    for kind, handler in handlers.items():
        shell.on(kind, partial(handle, handler))


def tell(shell: Shell, text: str, *, error: bool = False, answers: Iterable[str] = ()) -> None:
    """Show the user a sentence, with a button for each of its `answers`."""
    shell.send("tell", {"text": text, "error": error, "answers": list(answers)})


def picked(message: Message) -> tuple[File, ...]:
    files = (File(each["name"], each["data"], each["folder"], each["digest"]) for each in message.get("files", ()))
    return without_clutter(tuple(files))
