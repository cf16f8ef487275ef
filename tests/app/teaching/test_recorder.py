"""Recording a lesson, and opening what was saved."""

import numpy as np
import pytest

from limner import InputError
from limner_app.state.project.document import File
from limner_app.state.teaching.goals import Goal
from limner_app.state.teaching.lessons import lesson_files
from limner_app.state.teaching.recorder import Recorder, Recording
from limner_app.state.teaching.records import recover_recording, store_recording

AWKWARD = 'Say "μ" \\beta \'\'\' """\n[[step]]\t\x7f 🧫'


@pytest.fixture
def recorder(seeded, as_file, spots):
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", 255 * spots()[1]))
    seeded.set(published=True)
    recorder = Recorder(seeded.bench)
    recorder.begin(Recording())
    recorder.add()
    return recorder


def saved(desk, recorder):
    recorder.save()
    return lesson_files((File(*desk.saved.popitem()),))


def test_a_recorded_lesson_opens_as_it_was_made(seeded, tutor, begin, recorder):
    given = seeded.output()
    for name, text in {"lesson": "Week 1", "text": AWKWARD, "question": "Which?", "choices": "*a*\n\n* b"}.items():
        recorder.write(name, text)
    seeded.set(published_beta=1)
    seeded.do(seeded.viewer.param.update, layer="Uncertainty")
    recorder.take_solution()
    solved = seeded.output()
    recorder.add()
    for name, text in {"title": "First", "figure": "Dice", "at_least": "0,5", "strokes": "2"}.items():
        recorder.write(name, text)
    recorder.move(-1)
    files = saved(seeded, recorder)
    assert len(files) == 1 + 3 + 2  # The text, the documents, and once each the image and its truth.

    seeded.sample("gap")
    begin(files)
    first, second = tutor.lesson.steps
    assert (tutor.lesson.title, first.title, first.goal) == ("Week 1", "First", Goal("Dice", 0.5, None, 2))
    assert (second.text, second.choices, second.answer) == (AWKWARD, ("*a*", "b"), 2)
    assert second.own_controls == ("published_beta", "layer")
    seeded.do(tutor.go, 1)
    np.testing.assert_array_equal(seeded.output(), given)
    assert seeded.session.document.truth is None
    seeded.do(tutor.solve)
    np.testing.assert_array_equal(seeded.output(), solved)
    assert seeded.viewer.layer_name() == "Uncertainty"

    recorder.begin(Recording.of(seeded.do(tutor.read, files)))
    assert seeded.do(tutor.read, saved(seeded, recorder)) == seeded.do(tutor.read, files)


def test_a_steps_controls_figures_and_plot_are_chosen_from_its_results(seeded, tutor, recorder):
    seeded.set(walkers=20, published_beta=1)
    seeded.do(lambda: (seeded.viewer.look(probe=(22, 26)), recorder.take_solution()))  # Its result is not there yet.
    draft = recorder.drafts[0]
    assert draft.in_card("controls") == ["published_beta", "walkers", "probe"]
    assert {"published", "published_beta", "layer", "image.noise"} <= {*draft.controls}
    assert "beta" not in draft.controls
    assert "Solved probability" in draft.figures
    recorder.write("plot", next(title for title in draft.plots if "walkers" in title))
    for part, name in (("controls", "layer"), ("controls", "probe"), ("figures", "Dice"), ("figures", "Objects")):
        recorder.toggle(part, name)
    (step,) = seeded.do(tutor.read, saved(seeded, recorder)).steps
    assert (step.own_controls, step.figures) == (("published_beta", "walkers", "layer"), ("Dice", "Objects"))
    assert step.shows_plot("7 of 400 walkers have arrived")
    assert not step.shows_plot("Confidence")


def test_a_stored_recording_comes_back_with_its_mistakes_and_saves_the_same_lesson(seeded, recorder):
    seeded.set(published_beta=1)
    recorder.take_solution()
    recorder.toggle("figures", "Dice")
    for name, text in {"lesson": "Week 1", "text": AWKWARD, "figure": "Dice", "at_least": "high"}.items():
        recorder.write(name, text)
    later = Recorder(seeded.bench)
    later.begin(recover_recording(store_recording(recorder.recording)))
    assert (later.unsaved, later.drafts[0].fields) == (True, recorder.drafts[0].fields)
    for each in (recorder, later):
        each.write("at_least", "0.9")
    assert later.files() == recorder.files()


def test_mistakes_are_named_and_lose_nothing(seeded, recorder):
    with pytest.raises(InputError, match="Nothing differs"):
        recorder.take_solution()
    recorder.write("figure", "Dice")
    recorder.write("at_least", "high")
    with pytest.raises(InputError, match="Step 1: At least takes a number"):
        recorder.save()
    seeded.sample("gap")
    with pytest.raises(InputError, match="same image"):
        recorder.take_solution()
    assert recorder.unsaved
    assert recorder.drafts[0].fields == {"figure": "Dice", "at_least": "high"}
