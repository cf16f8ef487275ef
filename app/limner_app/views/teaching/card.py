"""The card that shows a lesson's present step: its words, its question, its own controls and its figures."""

from collections.abc import Iterator

from markupsafe import Markup

from limner_app.state.display.pictures import figure
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.workbench import Workbench
from limner_app.state.teaching.coursework import Attempt
from limner_app.state.teaching.goals import added_strokes
from limner_app.state.teaching.lessons import MOST_FIGURES, LessonStep
from limner_app.state.teaching.tutor import Tutor
from limner_app.views.parts.charts import Charts
from limner_app.views.parts.markup import button, cross, join, pane, show, tag
from limner_app.views.teaching.controls import StepControls
from limner_app.views.teaching.prose import render


class LessonCard:
    """Each of its `parts` is drawn again only when it changes, so that none disturbs typing or dragging."""

    def __init__(self, bench: Workbench, display: Display, tutor: Tutor) -> None:
        self._bench, self._tutor = bench, tutor
        self._words, self._question, self._task, self._outcome, self._buttons = (pane() for _ in range(5))
        self._controls, self.plot = StepControls(bench.viewer, display), Charts(height=120)
        self.parts = [self._words, self._question, self._task, self._controls.layout, self._outcome, self._buttons]
        self._asked: object = None
        self._offered: object = None
        tutor.param.watch(self._update, ["lesson", "index", "attempts", "away"])
        bench.viewer.param.watch(self._update_plot, "charts")
        bench.param.watch(self._update_plot, "watched")
        self._update()

    def _update(self, *_: object) -> None:
        tutor = self._tutor
        self._controls.show(tutor.step if tutor.lesson and not tutor.away else None)
        self._update_plot()
        if not tutor.lesson:
            self._asked = self._offered = None
            for part in (self._words, self._question, self._task, self._outcome, self._buttons):
                show(part)
            return
        step, attempt, place = tutor.step, tutor.attempt, (id(tutor.lesson), tutor.index)
        show(self._words, _part(self._head(), tag("h2", step.title), render(step.text)))
        if (asked := (place, attempt.seen, attempt.revealed, step.choices and attempt.prediction)) != self._asked:
            self._asked = asked
            show(self._question, step.question and _part(*_question(step, attempt)))
        show(
            self._task, _part(_labelled("Try", step.task), step.goal and _labelled("Goal", str(step.goal), plain=True))
        )
        show(self._outcome, _part(*self._outcomes(), aria_live="polite"))
        if (offered := (place, tutor.shows_notice, tutor.away)) != self._offered:
            self._offered = offered
            show(self._buttons, _part(*self._ways_on()))

    def _update_plot(self, *_: object) -> None:
        bench, step = self._bench, self._tutor.lesson and self._tutor.step
        if not (step and step.plot):
            return self.plot.show([])
        named = [chart for chart in bench.viewer.charts if step.shows_plot(chart.title)]
        return self.plot.show([bench.watched] if bench.watched else named[:1])

    def _head(self) -> Markup:
        lesson, index = self._tutor.lesson, self._tutor.index
        return tag(
            "div",
            tag("span", lesson.title, title=lesson.title),
            tag("b", f"{index + 1} of {len(lesson.steps)}"),
            tag(
                "button", "Present", type="button", data_present="", class_="link", title="Large type, for a projector."
            ),
            button(
                "↺", "lesson-again", aria_label="Begin this step again", title="Begin this step again", class_="cross"
            ),
            cross("lesson-close", None, "Close the lesson"),
            class_="head",
        )

    def _outcomes(self) -> Iterator[Markup | None]:
        tutor, step, attempt = self._tutor, self._tutor.step, self._tutor.attempt
        if tutor.away:
            yield tag("p", "You have opened something else. The lesson waits here.", class_="verdict")
            return
        if tutor.shows_notice or not step.only_looks:
            yield _figures(step, attempt)
        if step.goal and step.goal.strokes and attempt.last:
            count = added_strokes(step.scene.document, attempt.last.document)
            yield tag("p", f"Strokes used: {count} of {step.goal.strokes}", class_="hint")
        if attempt.shortfall:
            kept = " Your report keeps the result that met the goal." * bool(attempt.met)
            yield tag("p", attempt.shortfall + kept, class_="verdict", data_checks=attempt.checks)
        elif attempt.met:
            yield tag("p", "✓ You have met the goal.", class_="verdict right", data_checks=attempt.checks)
        if tutor.shows_notice:
            yield _labelled("Notice", step.notice)

    def _ways_on(self) -> Iterator[Markup]:
        tutor, step, index = self._tutor, self._tutor.step, self._tutor.index
        last, waits = index == len(tutor.lesson.steps) - 1, not tutor.shows_notice
        lead = None if waits else "lead"
        if last and (step.goal or not waits) and any(each.question or each.goal for each in tutor.lesson.steps):
            named = {"placeholder": "Your name", "aria_label": "Your name, for the report", "value": tutor.student}
            name = tag("input", type="text", maxlength=100, data_type="lesson-name", **named)
            help = "One file to hand in, with your predictions, pictures and settings."
            yield tag("div", name, button("Save the report", "lesson-report", title=help), class_="buttons report")
        reveals = step.solution or (waits and not step.goal and (step.notice or step.answer))
        yield tag(
            "div",
            button("Previous", "lesson-step", index - 1, disabled="" if index == 0 else None),
            button("Return to the step", "lesson-step", index) if tutor.away else None,
            button("Show me" if step.solution else "Reveal", "lesson-solve") if reveals and not tutor.away else None,
            button("Check", "lesson-check", class_="lead" if waits else None) if step.goal and not tutor.away else None,
            button("Finish", "lesson-close", class_=lead)
            if last
            else button("Next", "lesson-step", index + 1, class_=lead),
            class_="buttons ways",
        )


def _part(*children: object, **attributes: object) -> Markup:
    return tag("div", *children, class_="lesson", **attributes)


def _labelled(label: str, text: str, *, plain: bool = False) -> Markup | None:
    words = tag("p", text) if plain else render(text)
    return tag("div", tag("b", label), words, class_="aside", data_part=label) if text else None


def _question(step: LessonStep, attempt: Attempt) -> Iterator[Markup | None]:
    yield _labelled("Predict", step.question)
    if attempt.revealed or (attempt.seen and not step.choices):
        yield outcome_of_prediction(step, attempt)
    elif step.choices:
        options = (
            button(
                tag("span", render(text, inline=True)),
                "lesson-choose",
                number,
                aria_pressed=str(attempt.prediction == number).lower(),
                disabled="" if attempt.seen else None,
            )
            for number, text in enumerate(step.choices, 1)
        )
        yield tag("div", *options, class_="choices", role="group", aria_label="Your prediction")
    else:
        named = {"aria_label": "Your prediction", "placeholder": "Write what you expect, before you try."}
        yield tag("textarea", attempt.prediction, rows=2, maxlength=2000, data_type="lesson-write", **named)


def outcome_of_prediction(step: LessonStep, attempt: Attempt) -> Markup | None:
    """What was predicted and, once the notice has shown, whether that was right."""
    said, answer = attempt.prediction, step.answer if attempt.revealed or attempt.met or not step.goal else None
    answer = answer if attempt.seen else None
    words = render(step.choices[said - 1], inline=True) if isinstance(said, int) else said
    if said == answer:
        return tag("p", "✓ As you predicted: ", tag("b", words), class_="verdict right")
    parts = [join(("You predicted: ", tag("i", words))) if said else None]
    parts += [join(("Answer: ", tag("b", render(step.choices[answer - 1], inline=True))))] if answer else []
    return tag("p", *(tag("span", part) for part in parts if part), class_="verdict") if any(parts) else None


def _figures(step: LessonStep, attempt: Attempt) -> Markup | None:
    """The figures that the step speaks of, each after what it was in the scene as given."""
    now, before = (each.figures if each else {} for each in (attempt.last, attempt.first))
    cells = []
    for name in [name for name in now if step.speaks_of(name)][:MOST_FIGURES]:
        was = figure(before.get(name, now[name]))
        earlier = tag("small", f"{was} → ") if was != figure(now[name]) else None
        cells.append(tag("div", tag("dt", name), tag("dd", earlier, figure(now[name]))))
    return tag("dl", *cells) if cells else None
