"""Where lessons begin: the Learn menu's entries, and the list that says what each teaches and how far one has come."""

from collections.abc import Iterator

from markupsafe import Markup

from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.teaching.lessons import EXERCISES, Outline, outlines
from limner_app.state.workspaces import WORKSPACES
from limner_app.views.messages import Message, listen
from limner_app.views.parts.markup import button, join, manual_link, pane, show, tag
from limner_app.views.teaching.keeper import Keeper


def teaching_entries() -> Markup:
    lessons = (button(each.method, "lesson", key) for key, each in WORKSPACES.items())
    return join(
        (
            tag("button", "All lessons, and your progress…", type="button", data_dialog="lessons"),
            tag("h3", "Lessons"),
            *lessons,
            tag("h3", "Exercises"),
            *(button(title, "lesson", key) for key, title in EXERCISES.items()),
            tag("h3", "For lecturers"),
            button(
                "Record a lesson", "record", title="Make steps of what you do in the page, and save them as one file."
            ),
            tag("button", "Present", type="button", data_present="", title="Large type, for a projector. Esc leaves."),
            manual_link("How lessons work", "tutorials/learn"),
        )
    )


class Catalogue:
    """It is drawn each time that its dialog opens."""

    def __init__(self, shell: Shell, bench: Workbench, keeper: Keeper) -> None:
        self._bench, self._keeper, self.layout = bench, keeper, pane()
        listen(shell, {"lessons": self._list})

    async def _list(self, _: Message) -> None:
        begun = {record["lesson"]: record for record in await self._keeper.newest() if record["worth"]}
        rows = [_bundled(each, begun.pop(each.title, None)) for each in await outlines(self._bench.host)]
        show(self.layout, tag("ul", *rows, *map(_other, begun.values()), class_="lessons"))


def _bundled(lesson: Outline, record: Message | None) -> Markup:
    length = f"{lesson.steps} steps, about {lesson.minutes} minutes"
    ways = [_way("Continue" if record else "Begin", lesson.title, data_send="lesson", data_value=lesson.key)]
    afresh = button("Begin afresh", "lesson-afresh", lesson.key, aria_label=f"Begin afresh: {lesson.title}")
    return _row(lesson.title, length, lesson.about, record, ways + [afresh] * bool(record))


def _other(record: Message) -> Markup:
    """A lesson that came by a link or in a file."""
    way = _way("Continue", record["lesson"], data_record=record["work"])
    return _row(record["lesson"], f"{record['steps']} step{'s' * (record['steps'] > 1)}", "", record, [way])


def _way(label: str, title: str, **attributes: str) -> Markup:
    return tag("button", label, type="button", aria_label=f"{label}: {title}", class_="lead", **attributes)


def _row(title: str, length: str, about: str, record: Message | None, ways: list[Markup]) -> Markup:
    words = tag(
        "div", tag("h3", tag("span", title), " ", tag("small", length)), about and tag("p", about), *_progress(record)
    )
    return tag("li", words, tag("div", *ways, class_="ways"))


def _progress(record: Message | None) -> Iterator[Markup]:
    if record:
        done, steps = record["done"], record["steps"]
        bar = tag("progress", max=steps, value=done, aria_hidden="true")
        state = "✓ Finished" if done == steps else f"{done} of {steps} done"
        words = " · ".join(filter(None, (state, record["student"].strip(), record["when"])))
        yield tag("p", bar, words, class_="progress")
