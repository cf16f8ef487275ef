"""The panel in which a lecturer records a lesson."""

from collections.abc import Callable, Iterator

from markupsafe import Markup

from limner_app.bridge import Shell
from limner_app.state.display.pictures import figure
from limner_app.state.editing.workbench import Workbench
from limner_app.state.teaching.recorder import LIMITS, RIGHT, Draft, Recorder, file_stem
from limner_app.views.messages import Message, listen
from limner_app.views.parts.markup import button, cross, join, pane, picker, show, tag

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


class RecorderPanel:
    """It is not drawn again for what is typed into it."""

    def __init__(self, shell: Shell, bench: Workbench, recorder: Recorder) -> None:
        self._bench, self._recorder, self.layout = bench, recorder, pane()
        self._typing = False
        recorder.param.watch(self._update, ["drafts", "index"])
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
                "record-close": self._close,
            },
        )

    def _write(self, message: Message) -> None:
        self._typing = message["value"] != "figure"
        try:
            self._recorder.write(message["value"], message["text"])
        finally:
            self._typing = False

    def _confirming(self, question: str, answer: str, go_on: Callable[[], object]) -> None:
        """The answer counts only for the steps as they were when it was asked."""
        recorder, asked = self._recorder, (self._recorder.drafts, self._recorder.index)
        self._bench.host.ask(
            question, {answer: lambda: go_on() if asked == (recorder.drafts, recorder.index) else None}
        )

    def _close(self, _: Message) -> None:
        if self._recorder.unsaved and self._recorder.drafts:
            return self._confirming("This lesson is not saved.", "Discard it", self._recorder.close)
        return self._recorder.close()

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
    chosen = draft.fields.get("figure", "")
    labels = {"": "None", chosen: chosen or "None"} | {n: f"{n} (was {figure(v)})" for n, v in draft.figures.items()}
    options = (
        tag("option", text, value=name, selected="" if name == chosen else None) for name, text in labels.items()
    )
    yield tag(
        "label", "Goal", tag("select", *options, data_type="record-write", data_value="figure", aria_label="Goal")
    )
    if chosen:
        yield tag(
            "div", *(_field(name, label, draft.fields.get(name, "")) for name, label in LIMITS.items()), class_="limits"
        )
        hides = "The scene's ground truth or clean image is hidden from students, in every step."
        lacks = (
            "This scene has no ground truth, so students see this figure. Load one under More, and replace the scene."
        )
        yield tag("p", hides if document.truth or document.clean else lacks, class_="hint")


def _row(label: str, state: str, *buttons: Markup | None) -> Markup:
    return tag("div", tag("b", label), tag("span", state, title=state), *buttons, class_="row")


def _field(name: str, label: str, text: str, rows: int = 0, hint: str = "") -> Markup:
    common = {"data_type": "record-write", "data_value": name, "placeholder": hint or None, "aria_label": label}
    box = tag("textarea", text, rows=rows, **common) if rows else tag("input", type="text", value=text, **common)
    return tag("label", label, box)
