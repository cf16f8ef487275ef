"""The panel in which a lecturer records a lesson."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from markupsafe import Markup

from limner_app.bridge import Shell
from limner_app.state.display.pictures import figure
from limner_app.state.editing.workbench import Workbench
from limner_app.state.teaching import records
from limner_app.state.teaching.lessons import MOST_FIGURES
from limner_app.state.teaching.recorder import LIMITS, RIGHT, Draft, Recorder, Recording, file_stem
from limner_app.state.teaching.scenes import control_label
from limner_app.views.messages import Message, listen
from limner_app.views.parts.markup import button, chip, cross, join, pane, picker, show, tag
from limner_app.views.teaching.keeper import Keeper, stored_in

_FIELDS = {
    "title": ("Step's title", 0, ""),
    "text": ("Text", 3, "Markdown, with LaTeX between $ signs."),
    "question": ("Question", 2, "What is the student to predict?"),
    "choices": (
        "Choices",
        3,
        f"One to a line. Begin the right one with {RIGHT} and a space. With none, students write.",
    ),
    "try": ("Try", 2, "What is the student to do?"),
    "notice": ("Notice", 2, "It shows once the student has tried."),
}
_LISTS = {"controls": ("Controls", "The method's main ones"), "figures": ("Figures", "Those that Try and Notice name")}
"""Each list's label, and what a card holds while the list is empty."""


class RecorderPanel:
    """It is not drawn again for what is typed into it. Each change goes to the browser's storage."""

    def __init__(self, shell: Shell, bench: Workbench, recorder: Recorder) -> None:
        self._shell, self._bench, self._recorder, self.layout = shell, bench, recorder, pane()
        self._keeper, self._kept = Keeper(shell, records.RECORDING), Recording()
        self._typing = self.storage_fails = False
        recorder.param.watch(self._update, ["drafts", "index"])
        recorder.param.watch(self._keep, ["title", "drafts", "index", "unsaved"])
        listen(
            shell,
            {
                "record-add": lambda _: recorder.add(),
                "record-select": lambda m: recorder.param.update(index=int(m["value"])),
                "record-write": self._write,
                "record-move": lambda m: recorder.move(int(m["value"])),
                "record-remove": lambda _: self._confirming(
                    "Remove this step and its text?", "Remove", recorder.remove
                ),
                "record-scene": lambda _: recorder.take_scene(),
                "record-open-scene": lambda _: recorder.open_scene(),
                "record-solution": lambda _: recorder.take_solution(),
                "record-no-solution": lambda _: recorder.drop_solution(),
                "record-save": self._save,
                "record-toggle": lambda m: recorder.toggle(*m["value"].split(":", 1)),
                "record-afresh": lambda _: self._leaving(lambda: self.begin(Recording())),
                "record-close": lambda _: self._leaving(self._close),
            },
        )

    async def show(self) -> None:
        """Go on with the last recording if no file holds it, or else begin one."""
        if self._recorder.drafts is not None:
            return
        saved = await self._keeper.find()
        try:
            if saved and saved["record"]["worth"] and saved["record"]["unsaved"]:
                self.reopen(saved)
                self._shell.send("resumed", {"text": "Going on with your last recording.", "afresh": "record-afresh"})
        finally:  # One that cannot be read must not stand in the way of a new one.
            if self._recorder.drafts is None:
                self.begin(Recording())

    def begin(self, recording: Recording, work: str | None = None) -> None:
        self._keeper.begin(work)
        self._kept = recording
        self._recorder.begin(recording)
        self._keep()

    def reopen(self, saved: Message) -> None:
        self.begin(records.recover_recording(stored_in(saved)), saved["work"])

    def _keep(self, *_: object) -> None:
        before, now = self._kept, self._recorder.recording
        self._kept, edited = now, now.unsaved and (now.title, now.drafts) != (before.title, before.drafts)
        self._keeper.note(partial(records.store_recording, now), edited=edited, urgent=True)

    def _write(self, message: Message) -> None:
        name, text = message["value"], message["text"]
        if name in _LISTS:
            return self._recorder.toggle(name, text) if text else None
        self._typing = name != "figure"
        try:
            return self._recorder.write(name, text)
        finally:
            self._typing = False

    def _confirming(self, question: str, answer: str, go_on: Callable[[], object]) -> None:
        """The answer counts only for the steps as they were when it was asked."""
        recorder, asked = self._recorder, (self._recorder.drafts, self._recorder.index)
        self._bench.host.ask(
            question, {answer: lambda: go_on() if asked == (recorder.drafts, recorder.index) else None}
        )

    def _leaving(self, go_on: Callable[[], None]) -> None:
        if not (self._recorder.unsaved and self._recorder.drafts):
            return go_on()
        if self.storage_fails:
            return self._confirming("This lesson is not saved, and this browser cannot keep it.", "Discard it", go_on)
        go_on()
        return self._bench.host.tell("The recording stays under Recent.")

    def _close(self) -> None:
        self._keeper.end()
        self._recorder.close()

    def _save(self, _: Message) -> None:
        self._recorder.save()
        name = f"{file_stem(self._recorder.title)}.zip"
        self._bench.host.tell(
            f"Students open it with Open. Or put it beside Limner's index.html, and link to #lesson={name}"
        )

    def _update(self, *_: object) -> None:
        recorder = self._recorder
        if self._typing:
            return None
        if recorder.drafts is None:
            return show(self.layout)
        head = tag(
            "div", tag("h2", "Record a lesson"), cross("record-close", None, "Close the recorder"), class_="head"
        )
        adding = button("Add this state as a step", "record-add", class_=None if recorder.drafts else "lead")
        if recorder.drafts:
            preview = button("Preview", "record-preview", title="See it as a student does, from this step.")
            rest = [
                tag("ol", *self._steps()),
                tag("div", adding, preview, button("Save the lesson", "record-save", class_="lead"), class_="buttons"),
                *_form(recorder.drafts[recorder.index]),
            ]
        else:
            about = "Set up the image, strokes and settings that students are to begin from. Then add them as a step."
            more = picker("Edit a saved lesson…", "record-open", many=True)
            rest = [tag("p", about, class_="hint"), tag("div", more, adding, class_="buttons")]
        title = _field("lesson", "Lesson's title", recorder.title)
        return show(self.layout, tag("section", head, title, *rest, class_="recorder", aria_label="Recorder"))

    def _steps(self) -> Iterator[Markup]:
        drafts, index = self._recorder.drafts, self._recorder.index
        for at, draft in enumerate(drafts):
            name = tag("span", draft.fields.get("title", ""), data_echo="title" if at == index else None)
            row = [
                button(join((f"{at + 1}.", name)), "record-select", at, aria_current="step" if at == index else None)
            ]
            if at == index:
                for sign, by, label in (("↑", -1, "Move the step up"), ("↓", 1, "Move the step down")):
                    end = "" if at + by not in range(len(drafts)) else None
                    row.append(
                        button(sign, "record-move", by, aria_label=label, title=label, class_="cross", disabled=end)
                    )
                row.append(cross("record-remove", None, "Remove the step"))
            yield tag("li", *row)


def _form(draft: Draft) -> Iterator[Markup]:
    document = draft.scene.document
    replace = button("Replace", "record-scene", title="Let the step begin from the present state.")
    yield _row("Scene", document.title, button("Open", "record-open-scene", aria_label="Open the scene"), replace)
    help = "Do the student's task, then press this. The controls that you used appear in the step's card."
    take = button("Take this state", "record-solution", title=help)
    drop = cross("record-no-solution", None, "Remove the solution") if draft.solution else None
    yield _row("Solution", "recorded" if draft.solution else "none", take, drop)
    for name, (label, rows, hint) in _FIELDS.items():
        yield _field(name, label, draft.fields.get(name, ""), rows, hint)
    yield tag("h3", "In the student's card")
    labels = {name: control_label(draft.key, name) for name in (*draft.in_card("controls"), *draft.controls)}
    yield _list("controls", draft.in_card("controls"), labels, len(labels))
    yield _list("figures", draft.in_card("figures"), {name: name for name in draft.figures}, MOST_FIGURES)
    yield _choice("plot", "Plot", draft.fields.get("plot", ""), {title: title for title in draft.plots})
    chosen = draft.fields.get("figure", "")
    yield _choice("figure", "Goal", chosen, {n: f"{n} (was {figure(v)})" for n, v in draft.figures.items()})
    if not draft.figures:
        yield tag("p", "Open the scene, to choose from its controls, figures and plots.", class_="hint")
    if chosen:
        yield tag(
            "div", *(_field(name, label, draft.fields.get(name, "")) for name, label in LIMITS.items()), class_="limits"
        )
        hides = "The scene's ground truth or clean image is hidden from students, in every step."
        lacks = (
            "This scene has no ground truth, so students see this figure. Load one under More, and replace the scene."
        )
        yield tag("p", hides if document.truth or document.clean else lacks, class_="hint")


def _select(name: str, label: str, options: Mapping[str, str], chosen: str = "") -> Markup:
    entries = (tag("option", text, value=k, selected="" if k == chosen else None) for k, text in options.items())
    return tag("select", *entries, data_type="record-write", data_value=name, aria_label=label)


def _choice(name: str, label: str, chosen: str, options: Mapping[str, str]) -> Markup:
    offered = {"": "None", chosen: chosen or "None", **options}
    return tag("label", tag("span", label), _select(name, label, offered, chosen), class_="choice")


def _list(part: str, chosen: list[str], labels: Mapping[str, str], most: int) -> Markup:
    """A chip for each that is `chosen`, and a list that adds one of the others."""
    (label, usual), others = _LISTS[part], {name: text for name, text in labels.items() if name not in chosen}
    named = ((name, labels.get(name, name)) for name in chosen)
    chips = (chip(text, cross("record-toggle", f"{part}:{name}", f"Remove {text}")) for name, text in named)
    adding = (
        _select(part, label, {"": "Add…" if chosen else usual, **others}) if len(chosen) < most or not chosen else None
    )
    held = tag("div", tag("ul", *chips, class_="chips") if chosen else None, adding)
    return tag("div", tag("span", label), held, class_="choice")


def _row(label: str, state: str, *buttons: Markup | None) -> Markup:
    return tag("div", tag("b", label), tag("span", state, title=state), *buttons, class_="row")


def _field(name: str, label: str, text: str, rows: int = 0, hint: str = "") -> Markup:
    common = {"data_type": "record-write", "data_value": name, "placeholder": hint or None, "aria_label": label}
    box = tag("textarea", text, rows=rows, **common) if rows else tag("input", type="text", value=text, **common)
    return tag("label", label, box)
