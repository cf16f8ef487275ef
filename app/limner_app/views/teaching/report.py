"""A student's report: one HTML file that needs nothing else, and runs no script."""

from base64 import b64encode
from collections.abc import Iterator
from datetime import date

from markupsafe import Markup

import limner
from limner_app.state.display.pictures import figure
from limner_app.state.project.document import File
from limner_app.state.teaching.coursework import Attempt, Coursework
from limner_app.state.teaching.goals import added_strokes
from limner_app.state.teaching.lessons import LessonStep
from limner_app.state.teaching.recorder import file_stem
from limner_app.state.teaching.snapshots import Snapshot
from limner_app.views.parts.markup import join, tag
from limner_app.views.teaching.card import outcome_of_prediction
from limner_app.views.teaching.prose import render

_HEAD = Markup("""<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { max-width: 820px; margin: 32px auto; padding: 0 16px; font: 15px/1.5 system-ui, sans-serif; color: #1f2328; }
h1 { margin-bottom: 0; } h2 { font-size: 1.2em; } h3 { margin: 12px 0 0; font-size: 1em; color: #0b63ab; }
p { margin: 2px 0 6px; overflow-wrap: anywhere; } section { margin-top: 20px; border-top: 1px solid #d9dbde; }
.verdict { white-space: pre-wrap; } .verdict span { display: block; } .right { color: #17663a; }
.results { display: grid; grid-template-columns: repeat(auto-fit, minmax(260px, 398px)); gap: 24px; margin-top: 14px; }
figure { margin: 0; break-inside: avoid; } figcaption { font-weight: 600; }
img { display: block; width: 100%; margin: 4px 0; image-rendering: pixelated; }
table { width: 100%; border-collapse: collapse; font-size: 0.9em; }
th { text-align: left; font-weight: 400; color: #5b636d; }
td { text-align: right; } tr { border-bottom: 1px solid #eceded; }
</style>""")


def report(work: Coursework) -> File:
    lesson, student = work.lesson, work.student
    steps = list(zip(lesson.steps, work.attempts, strict=True))
    goals = [bool(attempt.met) for step, attempt in steps if step.goal]
    right = [attempt.seen and attempt.prediction == step.answer for step, attempt in steps if step.answer]
    totals = [
        f"{name}: {sum(each)} of {len(each)}"
        for name, each in (("Goals met", goals), ("Predictions right", right))
        if each
    ]
    body = tag(
        "body",
        tag("h1", lesson.title),
        tag("p", " · ".join(filter(None, (student.strip(), date.today().isoformat(), f"Limner {limner.__version__}")))),
        tag("p", tag("b", " · ".join(totals))),
        *(
            tag("section", tag("h2", f"{n}. {step.title}"), *_step(step, each))
            for n, (step, each) in enumerate(steps, 1)
        ),
    )
    page = tag("html", tag("head", _HEAD, tag("title", lesson.title)), body, lang="en")
    return File(
        f"{file_stem(f'{lesson.title} {student}')}-report.html", f"<!doctype html>{page}".encode(errors="replace")
    )


def _step(step: LessonStep, attempt: Attempt) -> Iterator[Markup]:
    if step.question:
        none = None if attempt.prediction else tag("p", "No prediction was made.")
        yield join((tag("h3", "Predict"), render(step.question), none, outcome_of_prediction(step, attempt)))
    if step.task:
        yield join(
            (
                tag("h3", "Try"),
                render(step.task),
                tag("p", "“Show me” was used.") if attempt.helped and step.solution else None,
            )
        )
    if step.goal:
        verdict = f"{'✓ Met' if attempt.met else 'Not met'}. Checks made: {attempt.checks}."
        yield join(
            (tag("h3", "Goal"), tag("p", step.goal), tag("p", tag("b", verdict), class_=attempt.met and "right"))
        )
    if not (last := attempt.met or attempt.last):
        yield tag("p", "This step has no finished result.")
        return
    first = attempt.first
    differs = first and (first.document, first.layer, first.figures) != (last.document, last.layer, last.figures)
    shown = {"As given": first, "Result": last} if differs else {"Result": last}
    yield tag("div", *(_result(name, each, step) for name, each in shown.items() if each), class_="results")


def _result(name: str, snapshot: Snapshot, step: LessonStep) -> Markup:
    rows = [*snapshot.settings]
    if count := added_strokes(step.scene.document, snapshot.document):
        rows.append(("Strokes and corrections added", str(count)))
    rows += [(title, figure(value)) for title, value in snapshot.figures.items() if step.speaks_of(title)]
    caption = ": ".join(filter(None, (name, snapshot.layer)))
    source = f"data:image/png;base64,{b64encode(snapshot.picture().data).decode()}"
    return tag(
        "figure",
        tag("figcaption", caption),
        tag("img", src=source, alt=caption, style=f"aspect-ratio:{snapshot.aspect:.4f}"),
        tag("table", *(tag("tr", tag("th", label), tag("td", value)) for label, value in rows)),
    )
