"""No export, table or script holds a result that an edit has outdated, or mixes two versions of the project."""

import asyncio
import io
import zipfile

import numpy as np
import pytest

import limner
from limner.steps import Progress
from limner.strokes import Stroke
from limner_app.state.answers import exports
from limner_app.state.answers.findings import Answers
from limner_app.state.project.gates import Gate


@pytest.fixture
def taught(desk, as_file, spots):
    """Two images of a bright disc and a dark one, and classes that know only the bright one so far."""

    def field(seed):
        image, mask = spots(seed)
        return np.where(mask & (np.arange(90) > 45), image - 160.0, image) + 60

    desk.open(as_file("a.npy", field(0)), as_file("b.npy", field(1)))
    desk.set(unseeded=True)
    desk.do(desk.session.draw, Stroke(1, 5, [(16, 22), (24, 28)]))
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)]))
    desk.results()
    return desk


def right_after_a_stroke_elsewhere(desk, ask):
    """Teach the dark disc on the second image, go back to the first, and `ask` before anything has been learned."""
    first, second = desk.session.project.by_id

    def hurry():
        desk.session.turn_to(second)
        desk.session.draw(Stroke(3, 5, [(32, 60), (44, 68)]))
        desk.session.turn_to(first)
        ask()

    desk.do(hurry)


def test_an_export_knows_a_stroke_that_was_just_drawn_on_another_image(taught):
    right_after_a_stroke_elsewhere(taught, lambda: taught.bench.export("labels.tiff"))
    assert limner.read_labels(taught.saved["a-labels.tif"])[38, 64] == 3


def test_so_do_the_classes_that_are_kept(taught):
    right_after_a_stroke_elsewhere(taught, lambda: taught.bench.act("Keep classes for other images"))
    assert 3 in limner.walker.Appearance.from_bytes(taught.session.document.step("seeds").files["colours"].data).labels


def test_so_does_the_script(taught):
    files = []
    right_after_a_stroke_elsewhere(taught, lambda: taught.bench.script(lambda _, script: files.extend(script.files)))
    assert 3 in limner.walker.Appearance.from_bytes(files[-1].data).labels


def test_so_does_a_task_that_reads_the_screen_even_after_cancel(taught):
    def read():
        yield from taught.bench.settling()
        seen.append(taught.output()[38, 64])

    seen = []
    right_after_a_stroke_elsewhere(taught, lambda: (taught.viewer.runner.cancel(), taught.bench.chores.add("", read)))
    taught.do(lambda: (taught.viewer.refresh(), taught.viewer.runner.cancel(), taught.bench.chores.add("", read)))
    assert seen == [3, 3]


@pytest.fixture
def counted(desk, as_file, spots):
    desk.open(*(as_file(f"{name}.png", spots(seed)[0]) for seed, name in enumerate("ab")), workspace="distance")
    desk.do(desk.session.edit, desk.session.document.with_step("distance", gates=(Gate("filter", "pixels"),)))
    desk.results()
    return desk


def test_the_exports_of_a_project_are_of_it_as_it_was_when_they_were_asked_for(counted):
    def ask_and_edit():
        counted.bench.export_all()
        exports.export(Answers(counted.bench), "objects")
        counted.session.set("distance", min_size=450)

    counted.do(ask_and_edit)
    with zipfile.ZipFile(io.BytesIO(counted.saved["limner-results.zip"])) as archive:
        tables = archive.read("objects.csv"), counted.saved["objects.csv"]
    assert [len(table.splitlines()) for table in tables] == [1 + 4, 1 + 4]


def test_the_table_drops_outdated_results_while_a_long_export_runs(counted):
    answers, ended = Answers(counted.bench), asyncio.Event()

    def exporting():
        while not ended.is_set():
            yield Progress("Exporting", 0)

    async def edit():
        counted.bench.chores.add("Exporting", exporting)
        counted.bench.study.param.watch(lambda _: ended.set(), "results")
        counted.session.set("distance", min_size=450)
        try:
            await asyncio.wait_for(ended.wait(), 30)
        finally:
            ended.set()
        return answers.findings()

    findings = counted.do(edit)
    assert [len(table) for table in findings.tables.values()] == [1] and findings.left_out == {"not yet computed": 1}


def test_a_result_of_one_slice_follows_the_slice(desk, as_file, spots):
    stack = np.stack([np.full((60, 90), 60), spots()[0], spots(1)[0]])
    desk.open(as_file("a.npy", stack), as_file("b.npy", stack[::-1]), workspace="edges")
    assert desk.results()["a.npy"].outcome.whereabouts["plane"] == 1
    desk.do(desk.session.go_to, slice=2)
    assert "a-plane2-edges.png" in desk.export_all()
