"""A student's work is stored, and comes back: whole, in a later release, and in another edition of its lesson."""

import json
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import pytest

from limner import InputError
from limner.strokes import Stroke
from limner_app.state.project.document import File
from limner_app.state.teaching.goals import NOT_YET
from limner_app.state.teaching.records import Stored, recover_coursework, recover_recording, store_coursework

FIXTURES = Path(__file__).parents[1] / "fixtures"
PREDICT = """
[[step]]
text = "A tpyo."
question = "Which?"
choices = ["This", "That"]
answer = 2
scene = { sample = "gap", parameters = { published = true } }
solution = { layer = "Voltage, or heat" }
"""
MEND = """
[[step]]
question = "Why?"
goal = { figure = "Dice", at_least = 0.9, strokes = 1 }
scene = { sample = "gap", parameters = { published = true, algorithm = "cut" } }
"""
READ = '[[step]]\nscene = { sample = "stray" }\n'


def script(*steps):
    return (File("week.toml", "".join(steps).encode()),)


@pytest.fixture
def work(desk, tutor, begin):
    """The first step is done. In the second, a check has failed, one has met the goal, and a third has failed."""
    begin(script(PREDICT, MEND))
    desk.do(tutor.predict, 1)
    desk.do(tutor.solve)
    desk.do(tutor.go, 1)
    desk.do(tutor.predict, "It is too short.")
    desk.do(desk.session.draw, Stroke(1, 1, [(48, 22)]))
    for algorithm in ("cut", "walker", "cut"):
        desk.set(algorithm=algorithm)
        desk.do(tutor.check)
    tutor.student = "A student"
    return tutor.coursework


def for_the_report(work):
    def shown(shot):
        return shot and (shot.layer, shot.figures, [*map(tuple, shot.settings)], shot.aspect, shot.picture().data)

    return work.answers, [(each.helped, *map(shown, (each.first, each.last, each.met))) for each in work.attempts]


def test_stored_work_has_all_that_the_report_needs_and_goes_on_where_it_was_left(desk, tutor, work):
    stored = store_coursework(work)
    assert stored.record.items() >= {"title": "week (lesson, A student)", "worth": True, "done": 2, "steps": 2}.items()
    desk.do(tutor.close)
    recovered = desk.do(recover_coursework, stored, desk.bench.samples)
    assert for_the_report(recovered) == for_the_report(work)
    desk.do(tutor.start, recovered)
    assert (tutor.index, tutor.attempt.shortfall, tutor.shows_notice) == (1, NOT_YET, True)
    assert len(desk.session.document.step("seeds").strokes) == 3
    assert desk.session.document.truth is None
    desk.set(algorithm="walker")
    desk.do(tutor.check)
    assert (tutor.attempt.checks, tutor.attempt.shortfall) == (4, "")
    desk.do(tutor.go, 0)
    assert desk.viewer.layer_name() == "Voltage, or heat"


def test_a_lesson_that_is_only_looked_at_is_not_begun_and_an_edit_counts_before_its_result(desk, tutor, begin):
    begin(script(PREDICT))
    assert not tutor.coursework.is_begun
    assert desk.do(lambda: (desk.session.set("seeds", published_beta=5), tutor.coursework.is_begun)[1])


def test_another_edition_keeps_the_answers_to_the_steps_that_set_the_same_problem(desk, tutor, work):
    earlier = desk.do(recover_coursework, store_coursework(work), desk.bench.samples)

    def carried(*steps):
        later = earlier.carried_to(desk.do(tutor.read, script(*steps)))
        return later and (later.index, [attempt.prediction for attempt in later.attempts])

    assert carried(READ, MEND, PREDICT.replace("tpyo", "typo"), MEND) == (1, ["", "It is too short.", 1, ""])
    assert carried(PREDICT, MEND.replace("0.9", "0.99")) == (1, [1, ""])
    assert carried(PREDICT.replace('"This", "That"', '"That", "This"'), MEND) == (1, ["", "It is too short."])
    assert carried(PREDICT) == (0, [1])
    assert carried(READ, MEND.replace('"cut"', '"paths"')) is None


def test_work_of_a_newer_release_and_damaged_work_are_refused(desk, work):
    stored = store_coursework(work)
    for wrong, cause in (({"record": {**stored.record, "version": 2}}, "newer Limner"), ({"files": {}}, "damaged")):
        with pytest.raises(InputError, match=cause):
            desk.do(recover_coursework, replace(stored, **wrong), desk.bench.samples)


def test_coursework_and_a_recording_of_version_1_open_whole(desk, tutor):
    fixture = json.loads((FIXTURES / "version-1-teaching.json").read_text("utf-8"))
    files = {digest: b64decode(text) for digest, text in fixture["files"].items()}
    desk.do(tutor.start, desk.do(recover_coursework, Stored(fixture["lesson"], files), desk.bench.samples))
    assert tutor.coursework.answers == ("A student", (1, True, 0), ("It is too short.", True, 3))
    assert tutor.attempt.met.picture().data.startswith(b"\x89PNG")
    assert (desk.viewer.status.state, len(desk.session.document.step("seeds").strokes)) == ("done", 3)
    recording = recover_recording(Stored(fixture["recording"], files))
    assert [draft.table().get("goal", {}).get("figure") for draft in recording.drafts] == [None, "Dice"]
    assert recording.drafts[0].solution.layer == "Voltage, or heat"
