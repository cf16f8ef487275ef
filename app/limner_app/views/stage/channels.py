"""The channels under the image, and the popover with their contrast. `page/stage/channels.js` shows this markup."""

from collections.abc import Iterator

from markupsafe import Markup

from limner.io.display.contrast import CT_WINDOWS, window
from limner_app.bridge import Shell
from limner_app.state.display.looks import Channel
from limner_app.state.display.pictures import number
from limner_app.state.editing.viewing.contrast import DEFAULT, FULL, STRETCH, Contrast
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.settings import typed_number
from limner_app.views.messages import Message, listen
from limner_app.views.parts.markup import button, join, tag

_MOST_NAMED, _MOST_IN_BAR = 3, 6  # More channels than these show in the bar as dots, or only in the popover.
_HELP = {
    DEFAULT: "The file's own window, or what suits the image.",
    STRETCH: "Lets the brightest and the darkest 0.5% of the pixels saturate.",
    FULL: "From the lowest value to the highest.",
    **{name: f"Window {width}, level {level}." for name, (width, level) in CT_WINDOWS.items()},
}


class ChannelBar:
    def __init__(self, shell: Shell, viewer: Viewer, contrast: Contrast) -> None:
        self._shell, self._viewer, self._contrast = shell, viewer, contrast
        self._folded, self._sent = True, dict[str, str]()
        viewer.param.watch(self._update, "plan")
        contrast.param.watch(self._update, "settings")
        listen(
            shell,
            {
                "adjust": self._adjust,
                "toggle-channel": lambda m: contrast.toggle(m["value"], alone=m["alone"]),
                "preset": lambda m: contrast.preset(m["value"]),
            },
        )

    def fold(self, folded: bool) -> None:
        self._folded = folded
        self._update()

    def _adjust(self, message: Message) -> None:
        """The page sends the next change once this one is answered, and the answer holds the values that stand."""
        contrast, key, name, value = self._contrast, message.get("key", ""), message["name"], message["value"]
        try:
            if self._viewer.plan is None:
                return
            if message["how"] == "drag":
                contrast.drag(*value, lasting=message["lasting"])
            elif message["how"] == "range":
                contrast.slide(key, name, float(value), lasting=message["lasting"])
            elif message["how"] == "color":
                contrast.change(key, colour=value, lasting=message["lasting"])
            elif message["how"] == "checkbox":
                contrast.project(value)
            elif (typed := typed_number(value.replace("−", "-"), name.capitalize())) is not None:
                contrast.type(key, name, typed)
        finally:
            self._shell.send("adjusted", {})

    def _update(self, *_: object) -> None:
        if self._viewer.plan is None:
            return
        channels = self._contrast.channels
        parts = {"bar": str(join(self._bar(channels)))}
        if not self._folded:
            parts["popover"] = str(join([*map(self._row, channels), *self._foot(channels)]))
        if parts != self._sent:
            self._sent = parts
            self._shell.send("channels", parts)

    def _bar(self, channels: tuple[Channel, ...]) -> Iterator[Markup]:
        if self._contrast.is_scan:
            low, high = channels[0].limits
            yield tag("output", f"W {number(high - low)}  L {number((low + high) / 2)}", title="Window and level")
        elif 1 < len(channels) <= _MOST_IN_BAR:
            yield from (_switch(channel, named=len(channels) <= _MOST_NAMED) for channel in channels)

    def _row(self, channel: Channel) -> Markup:
        (least, most), heights = self._contrast.histogram(channel)
        low, high = channel.limits
        whose = "" if channel.index is None else f" of {channel.name}"

        def control(kind: str, name: str, value: object, label: str, **more: object) -> Markup:
            return tag("input", type=kind, name=name, value=value, aria_label=label + whose, **more)

        typed = {"black": low, "white": high}
        if self._contrast.is_scan:
            typed = {"window": high - low, "level": (low + high) / 2, **typed}
        fields = (
            tag("label", name.capitalize(), control("text", name, _short(value, high - low), name.capitalize()))
            for name, value in typed.items()
        )
        shares = [min(max((limit - least) / (most - least), 0), 1) for limit in channel.limits]
        handles = (
            control("range", name, f"{share:.3f}", f"{name.capitalize()} point", min=0, max=1, step=0.002)
            for name, share in zip(("black", "white"), shares, strict=True)
        )
        outline = "".join(f"V{1 - height:.2f}h1" for height in heights)
        bars = tag(
            "svg", tag("path", d=f"M0 1{outline}V1"), viewBox=f"0 0 {len(heights)} 1", preserveAspectRatio="none"
        )
        span = f"--black:{shares[0]:.1%};--white:{shares[1]:.1%};--colour:{channel.colour or '#ffffff'}"
        head = (
            _switch(channel, named=True) if channel.index is not None else tag("b", "Contrast"),
            channel.colour and control("color", "colour", channel.colour, "Colour", title="Colour"),
        )
        return tag(
            "section",
            tag("div", *head, class_="head"),
            tag("div", bars, *handles, class_="histogram", style=span),
            tag("div", *fields, class_="fields"),
            data_key=channel.key,
        )

    def _foot(self, channels: tuple[Channel, ...]) -> Iterator[Markup]:
        def holds(name: str) -> str | None:
            return str(channels[0].limits == window(*CT_WINDOWS[name])).lower() if name in CT_WINDOWS else None

        presets = (
            button(name, "preset", name, title=_HELP[name], aria_pressed=holds(name)) for name in self._contrast.presets
        )
        yield tag("div", *presets, class_="buttons")
        if self._viewer.plan.scene.source.plane:
            box = tag(
                "input", type="checkbox", name="projected", checked="" if self._contrast.settings.projected else None
            )
            help = "For display only. To segment the projection, tick “Use the maximum projection” under Image."
            yield tag("label", box, "Show the maximum projection", title=help, class_="tick")


def _switch(channel: Channel, *, named: bool) -> Markup:
    return tag(
        "button",
        tag("i", style=f"--colour:{channel.colour}"),
        tag("span", channel.name) if named else None,
        type="button",
        class_="channel",
        data_channel=channel.key,
        aria_pressed=str(not channel.hidden).lower(),
        aria_label=f"Show {channel.name}",
        title=f"Show or hide {channel.name}. With Shift, show it alone.",
    )


def _short(value: float, width: float) -> str:
    """A limit to about a thousandth of the window."""
    decimals = max(2 - int(f"{width:e}".partition("e")[2]), 0)
    return f"{round(value, decimals) + 0.0:.12g}"
