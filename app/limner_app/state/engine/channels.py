"""Which channel a step works on.

Its parameter `channel` is a channel's name, or its position from 0, or `ALL`, or None for the default.
"""

from collections.abc import Callable
from typing import Any

from limner.arrays import InputError
from limner.io import Image, default_channel
from limner.io.display.channels import is_colour, is_dark
from limner_app.state.engine.graph import Node, call
from limner_app.state.project.document import ALL, Step

Choice = str | int | None


def nuclear_channel(read: Node, usual: str | None, know: Callable[[Node], Any]) -> int | None:
    """The default channel of an image of separate stains; None for a grey image or a photograph.

    It is the project's `usual` one wherever that can be, so that an empty or crowded well is no exception.
    """
    image: Image = know(read)
    if image.channel_axis is None:
        return None
    if usual in image.channel_names and (not is_colour(image) or know(call("dark", is_dark, read))):
        return image.channel_names.index(usual)
    return know(call("channel", default_channel, read))


def position_of(choice: Choice, names: tuple[str, ...], default: int | None) -> int | None:
    """Which of the channels `names` a `choice` means. None stands for all."""
    if choice is None or choice == ALL or not names:
        return default if choice is None else None
    if choice in names:
        return names.index(choice)
    if isinstance(choice, int) and choice in range(len(names)):
        return choice
    missing = choice + 1 if isinstance(choice, int) else f"called “{choice}”"
    raise InputError(f"This image has no channel {missing}. Choose one of its own: {', '.join(names)}.")


def offered(step: Step, names: tuple[str, ...], default: int | None, together: str | None) -> dict[str, Choice]:
    """The choices by name. All channels are one more, if they have a name `together`.

    Corrections lie under the choice that they were made with, so each channel is offered in the form that it has had.
    """
    present = step.parameters.get("channel")
    used = {word for frame in step.corrections for word in frame.split()}

    def form(position: int, name: str) -> Choice:
        if present == name or (present != position and f"channel={name}" in used):
            return name
        if present == position or f"channel={position}" in used:
            return None if position == default and present is None else position
        return None if position == default else name

    choices = {name: form(position, name) for position, name in enumerate(names)}
    if default is not None and present is None:
        choices[names[default]] = None
    if together:
        whole: dict[str, Choice] = {together: None if default is None and present != ALL else ALL}
        choices = whole | choices if default is None else choices | whole
    return choices if present in choices.values() else {"Not in this image": present, **choices}
