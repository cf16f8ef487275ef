"""Following a lesson: predictions, notices, goals, and the user's own project."""

from dataclasses import replace

import pytest

from limner.regions import Region
from limner.strokes import Stroke
from limner_app.state.output.exports import exports
from limner_app.state.project.document import IMAGE, File
from limner_app.state.teaching.goals import NOT_YET

EXERCISE = b"""
[[step]]
scene = { sample = "gap" }
[[step]]
notice = "There."
goal = { figure = "Dice", at_least = 0.9, strokes = 1 }
scene = { sample = "gap", parameters = { published = true, algorithm = "cut" } }
"""


@pytest.fixture
def exercise(desk, tutor, begin):
    begin((File("a.toml", EXERCISE),))
    desk.do(tutor.go, 1)
    return tutor


def test_the_notice_waits_for_the_steps_own_task_and_then_fixes_the_prediction(desk, tutor, begin):
    begin("seeds")
    desk.do(tutor.go, 4)
    desk.do(tutor.predict, 1)
    for idle in ({"connectivity": 8}, {"published_beta": 2}, {"published_beta": 30}):
        desk.set(**idle)
        assert not tutor.shows_notice
    desk.do(tutor.predict, 2)
    desk.set(published_beta=700)
    desk.do(tutor.predict, 1)
    assert (tutor.shows_notice, tutor.attempt.prediction, tutor.attempt.helped) == (True, 2, False)
    assert tutor.attempt.first.figures["Dice"] < tutor.attempt.last.figures["Dice"]


def test_a_clicker_goes_through_each_task_and_back(desk, tutor, begin):
    begin("seeds")
    trail = []
    for turn in (tutor.forward,) * 3 + (tutor.backward,) * 3:
        desk.do(turn)
        trail.append((tutor.index, tutor.shows_notice, desk.viewer.layer_name()))
    solved, given = (0, True, "Walkers"), (1, False, "Labels")
    assert trail == [solved, given, (1, True, "Voltage, or heat"), given, solved, (0, False, "Labels")]


def test_a_step_keeps_its_work_and_its_undo_to_itself(desk, tutor, begin):
    begin("seeds")
    desk.do(desk.session.draw, Stroke(1, 3, [(5, 5)]))
    desk.do(tutor.go, 1)
    assert not desk.session.history.past
    desk.do(tutor.go, 0)
    assert len(desk.session.document.step("seeds").strokes) == 3
    desk.do(desk.session.undo)
    assert len(desk.session.document.step("seeds").strokes) == 2


def test_closing_returns_to_the_users_project_and_its_undo(seeded, tutor, begin, as_file, spots):
    seeded.add(as_file("more.png", spots(1)[0]))
    session = seeded.session
    project, work, past = session.project, session.work, [*session.history.past]
    begin("seeds")
    seeded.do(tutor.solve)
    begin("contour")
    seeded.do(lambda: (tutor.go(1), tutor.go(2), tutor.close()))
    assert (session.project, session.work, session.history.past) == (project, work, past)
    assert seeded.viewer.plan.document.title == "more.png"


def test_what_is_opened_during_a_lesson_is_the_users_too(seeded, tutor, begin, as_file, spots):
    begin("seeds")
    seeded.add(as_file("during.png", spots(1)[0]))
    assert tutor.away
    assert not seeded.session.history.present.is_lesson_step
    seeded.do(tutor.go, 1)
    assert not tutor.away
    assert not tutor.hides_truth
    assert seeded.session.history.present.is_lesson_step
    seeded.do(tutor.close)
    assert seeded.session.document.title == "during.png"
    seeded.do(seeded.session.undo)
    assert len(seeded.session.document.step("seeds").strokes) == 2
    assert seeded.session.document.title == "spots.png"


def test_the_truth_is_in_no_step_layer_figure_or_file(desk, exercise):
    desk.set(algorithm="walker")
    desk.do(exercise.check)
    assert exercise.attempt.met
    for index in (1, 0):
        desk.do(exercise.go, index)
        assert exercise.hides_truth
        assert [file.name for file in desk.session.project.files()] == ["gap.png"]
        assert not {"Errors", "Ground truth"} & desk.viewer.plan.recipe.drawing.layers.keys()
        assert "Dice" not in desk.viewer.report.figures | exercise.attempts[1].met.figures
        assert b"Dice" not in b"".join(desk.export(key) for key in exports(desk.viewer.plan) if key.endswith("csv"))


def test_only_meeting_the_goal_reveals_its_notice_and_that_result_is_kept(desk, exercise):
    desk.do(exercise.check)
    desk.do(exercise.solve)
    assert (exercise.attempt.shortfall, exercise.shows_notice) == (NOT_YET, False)
    desk.do(lambda: (desk.session.set("seeds", algorithm="walker"), exercise.check()))
    met = desk.session.document
    desk.set(algorithm="cut")
    desk.do(exercise.check)
    assert (exercise.attempt.met.document, exercise.attempt.checks, exercise.shows_notice) == (met, 3, True)


@pytest.mark.parametrize(
    ("easier", "reason"),
    [
        (lambda work: work.with_entries("seeds", "parameters", {"published": False}), "for the Published method"),
        (lambda work: work.with_entries(IMAGE, "parameters", {"noise": "gaussian"}), "as it was given"),
        (lambda work: replace(work, region=Region((30, 10), (60, 90))), "as it was given"),
        (lambda work: replace(work, workspace="contour"), "is for Seeds"),
        (lambda work: work.with_step("seeds", strokes=(Stroke(1, 1, [(5, 5)]), Stroke(2, 1, [(5, 90)]))), "drawn 2"),
    ],
)
def test_an_easier_problem_does_not_meet_the_goal(desk, exercise, easier, reason):
    desk.set(algorithm="walker")
    desk.do(desk.session.edit, easier(desk.session.document))
    desk.do(exercise.check)
    assert reason in exercise.attempt.shortfall
    assert not exercise.attempt.met
