"""The card that shows a lesson's present step."""

from limner_app.bridge import Shell
from limner_app.state.editing.viewer import Viewer
from limner_app.state.teaching.tutor import Tutor
from limner_app.views.markup import button, cross, pane, show, tag
from limner_app.views.messages import listen
from limner_app.views.results import figure_list


class LessonCard:
    def __init__(self, shell: Shell, tutor: Tutor, viewer: Viewer) -> None:
        self._tutor, self._viewer, self.layout = tutor, viewer, pane()
        viewer.param.watch(self._update, "report")
        tutor.param.watch(self._update, ["lesson", "index"])
        tutor.param.watch(lambda *_: shell.send("lesson", {"open": bool(tutor.lesson)}), ["lesson", "index"])
        listen(
            shell,
            {
                "lesson": lambda m: tutor.begin_bundled(m["value"]),
                "lesson-step": lambda m: tutor.go(int(m["value"])),
                "lesson-solve": lambda _: tutor.solve(),
                "lesson-close": lambda _: tutor.close(),
            },
        )

    def _update(self, *_: object) -> None:
        lesson, index = self._tutor.lesson, self._tutor.index
        if lesson is None:
            return show(self.layout)
        from limner_app.views.prose import render  # Its packages load with the first lesson.

        step, last = lesson.steps[index], index == len(lesson.steps) - 1
        head = tag("span", f"{lesson.title} · {index + 1} of {len(lesson.steps)}")
        asides = (
            tag("div", tag("b", name), render(text), class_="aside")
            for name, text in (("Try", step.task), ("Notice", step.notice))
            if text
        )
        buttons = (
            button("Back", "lesson-step", index - 1, disabled="" if index == 0 else None),
            step.solution and button("Show me", "lesson-solve"),
            button("Finish", "lesson-close", class_="lead")
            if last
            else button("Next", "lesson-step", index + 1, class_="lead"),
        )
        card = tag(
            "section",
            tag("div", head, cross("lesson-close", None, "Close the lesson"), class_="head"),
            tag("h2", step.title),
            render(step.text),
            *asides,
            tag(
                "div", figure_list(self._viewer, f"{step.task} {step.notice}"), class_="narrow"
            ),  # A phone's are out of sight.
            tag("div", *buttons, class_="buttons"),
            class_="lesson",
            aria_label="Lesson",
        )
        return show(self.layout, card)
