"""Lesson files with mistakes, and the experiments that the workspaces offer."""

import io
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest

from limner import InputError
from limner.steps import drain
from limner_app.state.display.charts import chart_of
from limner_app.state.output.project_file import write_project
from limner_app.state.pipeline.planning import plan
from limner_app.state.project.document import File
from limner_app.state.teaching.lessons import lesson_files, read_lesson
from limner_app.state.workspaces import WORKSPACES


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("title = 'a'", "'step' is missing"),
        ("[[step]\n", "line 1"),
        ("[[step]]\nscene = { sample = 'nothing' }", "step 1: There is no sample"),
        ("[[step]]\ntxet = ''", "'txet' is not one of"),
        ("[[step]]\nscene = { sample = 'gap', parameters = { betta = 1 } }", "'betta'"),
        ("[[step]]\nscene = { sample = 'gap', parameters = { beta = -1 } }", "cannot be -1"),
        ("[[step]]\nscene = { sample = 'gap', layer = 3 }", "layer must be"),
        ("[[step]]\nscene = { sample = 'gap', strokes = [{ label = 1 }] }", "step 1"),
        ("version = 3\n[[step]]\nscene = { sample = 'gap' }", "a newer Limner"),
        ("[[step]]\nscene = { sample = 'gap' }\nchoices = ['a']\nanswer = 2", "one of the 1 choices"),
        ("[[step]]\nscene = { sample = 'gap' }\nchoices = 'a'", "choices must be a list"),
        ("[[step]]\nscene = { sample = 'gap' }\ncontrols = ['split']", "no control called 'split'"),
        ("[[step]]\nscene = { sample = 'gap' }\ngoal = { figure = 'Dice' }", "at least or at most"),
        ("[[step]]\nscene = { sample = 'gap' }\ngoal = { figure = 'Dice', at_least = '1' }", "must be numbers"),
        ("[[step]]\nscene = { sample = 'gap' }\ngoal = { figure = 'Dice', least = 1 }", "'least' is not one of"),
    ],
)
def test_a_mistake_is_named(desk, script, cause):
    with pytest.raises(InputError, match=cause):
        desk.do(read_lesson, (File("a.toml", script.encode()),), desk.bench.samples)


@pytest.mark.parametrize("key", ["seeds", "contour", "distance", "edges"])
def test_a_version_1_lesson_opens_whole(desk, tutor, begin, key):
    data = (Path(__file__).parents[1] / "fixtures" / "version-1-lessons" / f"{key}.toml").read_bytes()
    begin((File("old.toml", data),))
    for old, step in zip(tomllib.loads(data.decode())["step"], tutor.lesson.steps, strict=True):
        assert (step.title, step.text, step.task, step.notice) == (old["title"], old["text"], old["try"], old["notice"])
        assert step.own_controls
        for setting in (step.scene, step.solution):
            planned = plan(setting.document, desk.viewer.results.value)
            assert {setting.layer, setting.compare} <= {None, *planned.recipe.drawing.layers}
            assert setting.press in {None, *(action.label for action in planned.recipe.actions)}
    desk.do(tutor.solve)
    assert tutor.shows_notice
    assert desk.viewer.status.state == "done"


def test_a_lesson_can_begin_from_a_project(seeded, begin):
    labels, project = seeded.output(), write_project(seeded.session.document)
    seeded.sample("gap")
    script = File("a.toml", b"\xef\xbb\xbf[[step]]\r\nscene = { project = 'spots.limner', layer = 'Uncertainty' }")
    begin((project, script))
    np.testing.assert_array_equal(seeded.output(), labels)
    assert seeded.viewer.layer_name() == "Uncertainty"


def test_a_zip_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr("limner_app.state.teaching.lessons._MAX_UNPACKED_BYTES", 2**20)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.toml", bytes(2**21))
    with pytest.raises(InputError, match="may unpack to 1 MiB"):
        lesson_files((File("a.zip", stream.getvalue()),))


@pytest.mark.parametrize("experiment", [e for w in WORKSPACES.values() for e in w.experiments], ids=lambda e: e.title)
def test_every_experiment_gives_a_chart(experiment):
    chart = chart_of(drain(experiment.run()), "", experiment.x, experiment.y, experiment.by)
    assert sum(np.isfinite(curve.y).sum() for curve in chart.curves) >= 3
