"""One pipeline on many images: what each image gets, the background, and the zip of all results."""

import asyncio
import csv
import io
import pickle
import re
import runpy

import numpy as np
import pytest

import limner
from limner.io import write_map
from limner.objects import Correction
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.output import exports
from limner_app.state.project.document import IMAGE, File
from limner_app.state.study.jobs import Job
from limner_app.state.study.outcomes import TABLES


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def go_to(desk, name):
    desk.do(desk.bench.open_entry, next(entry.id for entry in desk.session.project.images if entry.name == name))


@pytest.fixture
def three(desk, as_file, spots):
    """The desk with three images to count in, and the names of those that the background has computed since."""
    desk.computed, execute = [], desk.bench.study.execute
    desk.bench.study.execute = lambda job: desk.computed.append(job.document.title) or execute(job)
    desk.open(*(as_file(f"{name}.png", spots(seed)[0]) for seed, name in enumerate("abc")), workspace="distance")
    desk.results()
    desk.computed.clear()
    return desk


def test_every_image_is_computed_and_exported_and_a_bad_one_is_reported(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    desk.set(min_size=450)
    files = (File("=bad.png", b"GIF89a" + bytes(30)), as_file("a.png", spots(1)[0]), as_file("a.npy", spots(2)[0]))
    desk.add(*files, as_file("a_truth.png", spots()[1]), File("notes.txt", b"Fixed on Monday"))
    assert desk.session.document.title == "a.png" and "notes.txt is left out" in desk.told[-1]
    results = desk.results()
    assert [result.state for result in results.values()] == ["done", "failed", "done", "done"] and not desk.saved
    made = desk.export_all()
    for name, seed in (("a", 1), ("2-a", 2)):
        expected = limner.find_objects(spots(seed)[0], min_size=450)
        np.testing.assert_array_equal(limner.read_labels(made[f"{name}-objects.png"]), expected)
    np.testing.assert_array_equal(results["2-a.npy"].labels(), expected)
    assert [row["image"] for row in rows(made["objects.csv"])] == ["spots.png", "a.png", "2-a.npy"]
    _, bad, first, _ = rows(made["summary.csv"])
    assert float(first["Precision"]) > 0.9
    assert (bad["image"], "GIF" in bad["error"]) == ("'=bad.png", True)
    assert desk.told[-1].startswith("3 of 4")


def test_only_what_an_edit_touches_is_computed_again(three):
    three.do(three.viewer.corrector.correct, "delete", Stroke(1, 1, [(20, 25)]), "distance")
    three.do(three.bench.images.mark, three.session.project.by_id, condition="drug", reviewed=True)
    three.set("edges", published=True)
    three.results()
    go_to(three, "b.png")
    assert [result.figures["Objects"] for result in three.results().values()] == [1, 2, 2] and not three.computed
    three.set(min_size=450)
    assert [result.figures["Objects"] for result in three.results().values()] == [1, 1, 1]
    assert three.computed == ["c.png", "a.png"]
    three.do(three.session.undo)
    assert three.results()["c.png"].figures["Objects"] == 2 and len(three.computed) == 2


def test_kept_results_are_taken_up_unless_the_settings_differ(three):
    before, study = three.results(), three.bench.study
    study.recall({key: File(key, data) for key, data in three.kept.values()})
    study._outcomes.clear()
    three.do(study.follow, three.session.project)
    assert three.results()["c.png"].table.to_csv() == before["c.png"].table.to_csv() and not three.computed
    three.set(min_size=450)
    assert len(three.results()["c.png"].table) == 1


def test_an_image_shows_its_kept_objects_at_once_and_undo_stores_its_result_again(three):
    shown, kept = [], dict(three.kept)
    three.viewer.param.watch(lambda event: event.new and shown.append(event.new), "result")
    go_to(three, "c.png")
    assert shown[0].origin is None and shown[-1].origin
    np.testing.assert_array_equal(shown[0].pictures[0].array, three.output("objects"))
    three.set(min_size=450)
    assert three.results() and three.kept != kept
    three.do(three.session.undo)
    assert three.results() and three.kept == kept


def test_the_background_waits_for_the_live_result_and_drops_stale_work(three):
    async def edit_twice():
        three.session.set("distance", min_size=450)
        while not three.computed:
            await asyncio.sleep(0)
        assert three.viewer.status.state == "done"
        three.session.set("distance", min_size=5000)

    three.do(edit_twice)
    assert [result.figures["Objects"] for result in three.results().values()] == [0, 0, 0]


def test_an_image_may_override_a_parameter(three):
    session = three.session
    session.only_here = True
    three.set(min_size=450)
    go_to(three, "b.png")
    assert not session.only_here
    three.set(min_size=5000)
    assert [result.figures["Objects"] for result in three.results().values()] == [1, 0, 0]
    go_to(three, "a.png")
    three.do(session.end_override, "distance", "min_size")
    assert three.viewer.report.figures["Objects"] == 0
    three.do(session.undo)
    three.do(session.reset)
    assert session.document.step("distance") == session.project.document().step("distance")
    three.do(session.undo)
    three.do(session.end_override, "distance", "min_size", share=True)
    assert [result.figures["Objects"] for result in three.results().values()] == [1, 1, 1]


def test_an_excluded_image_is_only_named_in_the_exports(three):
    three.do(three.bench.images.review, "excluded")
    made = three.export_all()
    assert {row["image"] for row in rows(made["objects.csv"])} == {"b.png", "c.png"} and "a-objects.png" not in made
    assert [row["excluded"] for row in rows(made["summary.csv"])] == ["yes", "", ""]
    assert "2 of 2 images done. 1 excluded" in three.told[-1]


def test_a_visit_gives_each_plan_and_a_job_can_be_sent_elsewhere(three):
    def count(result, plan, results):
        return result.name, int((yield from results.steps(plan.objects)).max())

    found, project = [], three.session.project
    three.do(three.bench.chores.add, "Counting", lambda: found.extend((yield from three.bench.snapshot().visit(count))))
    assert found == [("a.png", 2), ("b.png", 2), ("c.png", 2)]
    job = pickle.loads(pickle.dumps(Job.of(project, project.images[2], {})))
    assert job().table.to_csv() == three.results()["c.png"].table.to_csv()


def test_an_image_unlike_the_others_of_its_condition_is_flagged(desk, as_file, spots):
    def field(name, tiles):
        return as_file(f"{name}.png", np.tile(spots(len(name) + ord(name[-1]))[0], tiles))

    few, many = [field(f"few_{n}", (1, 1)) for n in range(3)], [field(f"many_{n}", (2, 2)) for n in range(3)]
    desk.open(*few, *many, field("few_9", (2, 2)), workspace="distance")
    flagged = {name: result.outlier for name, result in desk.results().items() if result.outlier}
    assert flagged == {"few_9.png": "Objects: 8, where 2 is usual."}


def test_seeds_come_from_a_file_or_from_the_strokes_on_another_image(seeded, as_file, spots):
    seeds = np.zeros((60, 90))
    seeds[36:40, 62:66], seeds[2:5], seeds[55:58] = 1, 2, 2
    seeded.add(as_file("a.png", spots(1)[0]), as_file("b.png", spots(2)[0]), as_file("b_seeds.png", seeds))
    results = seeded.results()
    assert results["a.png"].outcome.needs_marks and seeded.viewer.result is None
    assert results["b.png"].figures["Objects"] == 1
    seeded.do(seeded.session.correct, Correction("add", Stroke(1, 9, [(20, 25)])))
    assert seeded.results()["a.png"].figures["Objects"] == 1
    seeded.do(seeded.session.undo)
    seeded.set(unseeded=True)
    labels = seeded.results()["a.png"].labels("labels")
    assert ((labels == 1) != spots()[1]).mean() < 0.02
    np.testing.assert_array_equal(seeded.output(), labels)


def test_classes_are_taught_by_the_strokes_on_all_images(desk, as_file, spots):
    def field(seed):
        image, mask = spots(seed)
        return np.where(mask & (np.arange(90) > 45), image - 160.0, image) + 60

    desk.open(*(as_file(f"{seed}.npy", field(seed)) for seed in range(3)), as_file("colour.png", np.ones((60, 90, 3))))
    desk.set(unseeded=True)
    desk.do(desk.session.draw, Stroke(1, 5, [(16, 22), (24, 28)]))
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)]))
    go_to(desk, "1.npy")
    desk.do(desk.session.draw, Stroke(3, 5, [(32, 60), (44, 68)]))
    *grey, colour = desk.results().values()
    assert [(each.labels("labels")[20, 25], each.labels("labels")[38, 64]) for each in grey] == [(1, 3)] * 3
    np.testing.assert_array_equal(desk.output(), grey[1].labels("labels"))
    assert colour.outcome.needs_marks


def test_with_no_prior_an_image_without_seeds_is_refused_by_name(seeded, as_file, spots):
    seeded.set(prior=0)
    seeded.add(as_file("a.png", spots(1)[0]))
    assert "a_seeds.png" in seeded.results()["a.png"].error


def test_notices_reach_the_summary(desk, as_file, spots):
    holed = np.where(np.eye(60, 90), np.nan, spots()[0])
    desk.open(as_file("a.npy", holed), as_file("b.png", spots()[0]), workspace="distance")
    assert ["NaN" in row["notices"] for row in rows(desk.export_all()["summary.csv"])] == [True, False]
    assert "1 had notices" in desk.told[-1]


def test_a_files_own_calibration_holds_and_a_typed_one_fills_in(desk, as_file, spots):
    desk.open(File("own.tif", write_map(spots()[0], spacing=(3, 3), unit="µm")), workspace="distance")
    desk.set(IMAGE, width=0.5, unit="µm")
    desk.add(as_file("c.png", spots(2)[0]), File("b.tif", write_map(spots(1)[0], spacing=(2000, 2000), unit="nm")))
    assert desk.viewer.plan.scene.spacing == (0.5, 0.5)
    made = desk.export_all()
    areas = {row["image"]: float(row["area (µm²)"]) / int(row["pixels"]) for row in rows(made["objects.csv"])}
    assert areas == pytest.approx({"own.tif": 0.25, "b.tif": 4, "c.png": 0.25})
    notices = [row["notices"] for row in rows(made["summary.csv"])]
    assert "pixel size" not in notices[0] and "width 0.5" in notices[1] and "Its own" in notices[2]


def test_added_noise_stays_with_its_image(three, spots):
    three.set(IMAGE, noise="gaussian", level=0.5)
    np.testing.assert_array_equal(three.results()["b.png"].labels(), limner.find_objects(spots(1)[0]))
    assert not three.computed


def test_results_beside_their_images_are_neither_truth_nor_images(three):
    made, files = three.export_all(everything=True), [entry.own.image[0] for entry in three.session.project.images]
    three.open(*files, *(File(name, data) for name, data in made.items() if name.endswith(".png")))
    assert three.export_all(everything=True) == made


@pytest.mark.parametrize("sample", ["nuclei", "filaments"])
def test_the_script_saves_what_the_zip_holds(desk, sample, tmp_path, monkeypatch):
    desk.sample(sample)
    script = exports.script(desk.bench.full_plan())
    for file in (*script.files, File("run.py", script.text.encode())):
        (tmp_path / file.name).write_bytes(file.data)
    monkeypatch.chdir(tmp_path)
    runpy.run_path("run.py")
    written = {path.name: path.read_bytes() for path in (tmp_path / "limner-results").iterdir()}
    assert written.pop(f"{sample}-objects.csv") == desk.export("table.csv")
    made = desk.export_all(everything=True)
    assert written == {name: data for name, data in made.items() if name not in TABLES and "preview" not in name}


def test_the_command_that_a_script_names_gives_the_table_of_all_the_images(three, tmp_path, monkeypatch):
    three.do(three.viewer.corrector.correct, "delete", Stroke(1, 1, [(20, 25)]), "distance")
    scripts = []
    three.do(three.bench.script, lambda _, script: scripts.append(script.text))
    three.do(three.bench.save_project)
    (tmp_path / "PROJECT.limner").write_bytes(*three.saved.values())
    monkeypatch.chdir(tmp_path)
    assert "For all 3 images" in scripts[0]
    main([*re.search(r"^# +limner (run .*)", scripts[0], re.MULTILINE)[1].split(), "--jobs", "1"])
    assert (tmp_path / "results/objects.csv").read_bytes() == three.export_all()["objects.csv"]
