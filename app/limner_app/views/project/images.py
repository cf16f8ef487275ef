"""The list of images, the preview of merged channels, and the settings that hold for one image alone."""

import asyncio
from collections import Counter
from typing import Any

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.display.headlines import in_brief
from limner_app.state.display.pictures import number
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.graph import Results
from limner_app.state.pipeline.opening import decoders
from limner_app.state.pipeline.planning import settings_class
from limner_app.state.project.document import IMAGE
from limner_app.state.project.ownership import overrides
from limner_app.state.study.outcomes import ImageResult
from limner_app.state.study.outliers import main_figure
from limner_app.state.study.thumbnails import thumbnail
from limner_app.state.workspaces import is_step, step_title
from limner_app.views.messages import Message, listen, picked
from limner_app.views.parts.markup import button, cross, pane, show, tag

_FIELDS_IN_PREVIEW = 200


class ImageList:
    """The page draws the list, from the rows that have changed, and asks for the thumbnails that are in sight."""

    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._shell, self._bench, images = shell, bench, bench.images
        self._rows: dict[str, dict[str, Any]] = {}
        self._asked: list[str] = []
        self._drawing: asyncio.Task[None] | None = None
        bench.study.param.watch(self._update, "results")
        images.param.watch(self._propose, "pairing")
        listen(
            shell,
            {
                "stack": lambda m: images.add_stack(picked(m)),
                "image": lambda m: images.open(m["value"]),
                "next-image": lambda m: images.step(int(m["value"])),
                "mark-images": self._mark,
                "review": lambda m: images.review(m["value"]),
                "remove-images": lambda m: images.remove(m["ids"]),
                "pairing": lambda m: images.settle({"merge": True, "separate": False}.get(m["value"])),
                "thumbnails": self._want,
                "export-all": lambda m: bench.export_all(everything=m["value"] == "everything"),
            },
        )

    def _mark(self, message: Message) -> None:
        changes = {name: message[name] for name in ("condition", "reviewed", "excluded") if name in message}
        self._bench.images.mark(message["ids"], **changes)

    def _update(self, *_: object) -> None:
        results, session = self._bench.study.results, self._bench.session
        said = Counter(notice for result in results for notice in set(result.notices))
        usual = {notice for notice, count in said.items() if count > max(len(results) / 2, 2)}
        rows = {result.id: _row(result, usual) for result in results}
        changed = [row for name, row in rows.items() if row != self._rows.get(name)]
        order = list(rows) if list(rows) != list(self._rows) else None
        self._rows = rows
        self._shell.send("images", {"order": order, "rows": changed, "current": session.project.current})

    def _propose(self, *_: object) -> None:
        if pairing := self._bench.images.pairing:
            project, fields = pairing.fields, [entry for entry in pairing.fields.images if entry.own.channels]
            names = list(dict.fromkeys(name for entry in fields for name in entry.own.channels))
            fields.sort(key=lambda entry: not project.lacking(entry))
            files = [dict(zip(e.own.channels, (f.name for f in e.own.image), strict=True)) for e in fields]
            rows = [[e.name, *map(own.get, names)] for e, own in zip(fields[:_FIELDS_IN_PREVIEW], files, strict=False)]
            counts = {"files": sum(map(len, files)), "fields": len(fields), "others": len(project.images) - len(fields)}
            self._shell.send("pairing", {"channels": names, "rows": rows, **counts})

    def _want(self, message: Message) -> None:
        self._asked = message["ids"]
        if self._drawing is None or self._drawing.done():
            self._drawing = asyncio.ensure_future(self._draw())

    async def _draw(self) -> None:
        bench = self._bench
        while self._asked:
            project, picture = bench.session.project, dict[str, Any]()
            if entry := project.by_id.get(self._asked.pop(0)):
                results = bench.results() if entry.id == project.current else Results()
                try:
                    steps = thumbnail(project.document(entry), results)
                    pixels = await bench.study.in_background(steps, decoders(entry.own.image), first=True)
                    picture = {"width": pixels.shape[1], "pixels": pixels.tobytes()}
                except (InputError, MemoryError):  # The image's result says why.
                    pass
                self._asked = [each for each in self._asked if each != entry.id]
                self._shell.send("thumbnail", {"id": entry.id, **picture})


def _row(result: ImageResult, usual: set[str]) -> dict[str, Any]:
    """A notice that most images have is `usual`, and so no reason to look at this one."""
    figure, waits = main_figure(result.figures), bool(result.outcome and result.outcome.needs_marks)
    flags = {
        "failed": "" if waits else result.error,
        "outlier": result.outlier,
        "notice": next((notice for notice in result.notices if notice not in usual), ""),
        "own": "It has settings of its own." if overrides(result.entry.own) else "",
    }
    return {
        "id": result.id,
        "name": result.name,
        "source": result.source,
        "condition": result.condition,
        "reviewed": result.reviewed,
        "excluded": result.excluded,
        "state": "unmarked" if waits else result.state,
        "figure": figure and [figure[0], in_brief(*figure)],
        "flags": {kind: text for kind, text in flags.items() if text},
        "hint": result.error if waits else "",
    }


class Scope:
    """Whether settings change for all images or for the open one, and which of them that one has of its own."""

    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._session = session = bench.session
        self.layout = pane()
        session.param.watch(self._update, ["project", "only_here"])
        listen(
            shell,
            {
                "scope": lambda m: session.param.update(only_here=m["value"] == "image"),
                "drop-override": lambda m: session.end_override(*m["value"].split(":")),
                "share-override": lambda m: session.end_override(*m["value"].split(":"), share=True),
            },
        )

    def _update(self, *_: object) -> None:
        session, items = self._session, []
        own = overrides(session.project.entry.own)
        if len(session.project.images) == 1 and not own:
            return show(self.layout)
        for (key, name), value in own.items():
            declared, place = settings_class(key).declared()[name], f"{key}:{name}"
            step = f"{step_title(session.document, key)}, " if is_step(key) and key not in (session.key, IMAGE) else ""
            said = f"{step}{declared.label}: {_in_words(declared, value)}"
            share = button("For all", "share-override", place, class_="link", title="Give every image this value")
            drop = cross("drop-override", place, f"Use the shared {declared.label} again")
            items.append(tag("li", tag("span", said, title=said), share, drop))
        choices = (
            button(label, "scope", value, aria_pressed=str(session.only_here == (value == "image")).lower())
            for label, value in (("All images", "project"), ("This image", "image"))
        )
        listed = tag("div", tag("h3", "For this image only"), tag("ul", *items), class_="overrides") if items else None
        either = tag("div", *choices, class_="either", role="group", aria_label="Settings for")
        return show(self.layout, tag("div", tag("span", "Settings for"), either, class_="scope"), listed)


def _in_words(declared: Any, value: Any) -> str:
    names = [name for name, each in getattr(declared, "names", {}).items() if each == value]
    if names or isinstance(value, str):
        return names[0] if names else value
    return "automatic" if value is None else ("off", "on")[value] if isinstance(value, bool) else number(value)
