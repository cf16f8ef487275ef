"""The same steps on many files, in the page's state."""

import asyncio
import csv
import io
import runpy
import zipfile

import numpy as np
import pydicom
import pytest

import limner
from limner.io import write_map
from limner.strokes import Stroke
from limner_app.state.output import batch, exports
from limner_app.state.output.batch import in_page
from limner_app.state.pipeline.opening import series_of
from limner_app.state.project.document import IMAGE, File


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def run_batch(desk, *files):
    desk.open(*files)
    with zipfile.ZipFile(io.BytesIO(desk.saved["limner-results.zip"])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_many_files_give_one_zip_and_a_bad_one_is_reported(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    desk.set(min_size=450)
    before = desk.session.document
    files = (as_file("a.png", spots(1)[0]), File("=bad.png", b"GIF89a" + bytes(30)), as_file("a.npy", spots(2)[0]))
    made = run_batch(desk, *files, as_file("a_truth.png", spots()[1]))
    for name, seed in (("a", 1), ("2-a", 2)):
        expected = limner.find_objects(spots(seed)[0], min_size=450)
        np.testing.assert_array_equal(limner.read_labels(made[f"{name}-objects.png"]), expected)
    assert [row["image"] for row in rows(made["objects.csv"])] == ["a.png", "2-a.npy"]
    first, bad, _ = rows(made["summary.csv"])
    assert float(first["Precision"]) > 0.9
    assert (bad["image"], "GIF" in bad["error"]) == ("'=bad.png", True)
    assert desk.told[-1].startswith("2 of 3")
    assert desk.session.document is before


def test_seeds_come_from_a_file_or_from_the_projects_colours(seeded, as_file, spots):
    seeds = np.zeros((60, 90))
    seeds[36:40, 62:66], seeds[2:5], seeds[55:58] = 3, 2, 2
    made = run_batch(
        seeded, as_file("a.png", spots(1)[0]), as_file("b.png", spots(2)[0]), as_file("b_seeds.png", seeds)
    )
    assert ((limner.read_labels(made["a-labels.png"]) == 1) != spots()[1]).mean() < 0.02
    assert np.unique(limner.read_labels(made["b-labels.png"])).tolist() == [0, 3]


def test_with_no_prior_an_image_without_seeds_is_refused_by_name(seeded, as_file, spots):
    seeded.set(prior=0)
    made = run_batch(seeded, as_file("a.png", spots(1)[0]), as_file("b.png", spots(2)[0]))
    assert "a_seeds.png" in rows(made["summary.csv"])[0]["error"]


def test_dicom_files_are_grouped_by_series(desk, as_file, spots):
    def slice_of(series, position):
        data = pydicom.Dataset()
        data.set_pixel_data(spots()[0], "MONOCHROME2", 8)
        data.SOPClassUID, data.SeriesInstanceUID = pydicom.uid.SecondaryCaptureImageStorage, f"1.2.{series}"
        data.ImagePositionPatient, data.ImageOrientationPatient = [0, 0, position], [1, 0, 0, 0, 1, 0]
        stream = io.BytesIO()
        data.save_as(stream, enforce_file_format=True)
        return File(f"{series}-{position}.dcm", stream.getvalue())

    files = (slice_of(1, 0), slice_of(2, 0), slice_of(1, 1), slice_of(1, 2), as_file("a.png", spots()[0]))
    jobs = batch.pair(files, desk.session.document, series_of)
    assert [len(job.image) for job in jobs] == [3, 1, 1]
    desk.open(*jobs[0].image)
    assert desk.viewer.plan.scene.source.shape == (3, 60, 90)

    desk.open(File("notes.txt", b"Contrast at 10:15"), *files[:4])
    desk.do(desk.session.draw, Stroke(1, 3, [(20, 25)], plane=(0, 1)))
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (4, 85)], plane=(0, 1)))
    made = run_batch(desk, *files[::-1])
    assert [row["own work"] == "yes" for row in rows(made["summary.csv"])] == [False, True, False]


def test_notices_reach_the_summary(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    holed = np.where(np.eye(60, 90), np.nan, spots()[0])
    made = run_batch(desk, as_file("a.npy", holed), as_file("b.png", spots()[0]))
    assert ["NaN" in row["notices"] for row in rows(made["summary.csv"])] == [True, False]
    assert "1 had notices" in desk.told[-1]


def test_an_image_opens_during_a_batch_and_the_batch_keeps_its_own_steps(desk, as_file, spots, monkeypatch):
    monkeypatch.setattr("limner_app.state.engine.jobs._SECONDS_BETWEEN_PAUSES", 0)
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    desk.set(min_size=450)

    async def open_meanwhile():
        desk.bench.open(tuple(as_file(f"{seed}.png", spots(seed)[0]) for seed in range(4)))
        desk.bench.open((as_file("next.png", spots(9)[0]),))
        await desk.bench.edits.finished()
        return desk.session.document.image[0].name, bool(desk.saved), desk.bench.status.state

    assert desk.do(open_meanwhile) == ("next.png", False, "running")
    with zipfile.ZipFile(io.BytesIO(desk.saved["limner-results.zip"])) as archive:
        assert [row["Objects"] for row in rows(archive.read("summary.csv"))] == ["1"] * 4


@pytest.mark.parametrize("workspace", ["seeds", "distance"])
def test_the_projects_image_keeps_its_work_under_any_name_and_a_namesake_gets_none(seeded, as_file, spots, workspace):
    seeded.set(prior=0)
    seeded.do(seeded.session.draw, Stroke(1, 3, [(36, 60), (40, 68)]))
    seeded.do(seeded.session.show, workspace)
    seeded.do(seeded.bench.load, "truth", as_file("t.png", spots()[1]))
    seeded.do(seeded.viewer.corrector.correct, "delete", Stroke(1, 1, [(20, 25)]), workspace)
    shown, own = seeded.output("objects"), seeded.session.document.image[0]
    assert shown[38, 64] and not shown[20, 25]
    made = run_batch(seeded, File("renamed.png", own.data), as_file(own.name, spots(1)[0]))
    np.testing.assert_array_equal(limner.read_labels(made["renamed-objects.png"]), shown)
    renamed, namesake = rows(made["summary.csv"])
    assert (renamed["own work"], renamed["truth"]) == ("yes", "t.png")
    assert "spots_seeds.png" in namesake["error"] if workspace == "seeds" else float(namesake["Objects"]) == 2


def test_a_files_own_calibration_holds_and_a_typed_one_fills_in(desk, as_file, spots):
    own = File("own.tif", write_map(spots()[0], spacing=(3, 3), unit="µm"))
    desk.open(own, workspace="distance")
    desk.set(IMAGE, width=0.5, unit="µm")
    calibrated = File("b.tif", write_map(spots(1)[0], spacing=(2000, 2000), unit="nm"))
    made = run_batch(desk, own, calibrated, as_file("c.png", spots(2)[0]))
    areas = {row["image"]: float(row["area (µm²)"]) / int(row["pixels"]) for row in rows(made["objects.csv"])}
    assert areas == pytest.approx({"own.tif": 0.25, "b.tif": 4, "c.png": 0.25})
    notices = [row["notices"] for row in rows(made["summary.csv"])]
    assert "pixel size" not in notices[0] and "Its own" in notices[1] and "width 0.5" in notices[2]


def test_added_noise_never_reaches_a_batch(desk, as_file, spots):
    desk.sample("camera")
    desk.do(desk.session.show, "distance")
    made = run_batch(desk, as_file("a.png", spots(1)[0]), as_file("b.png", spots(2)[0]))
    np.testing.assert_array_equal(limner.read_labels(made["a-objects.png"]), limner.find_objects(spots(1)[0]))
    assert "Dice" not in rows(made["summary.csv"])[0] and "noise was left out" in desk.told[-1]


def test_results_beside_their_images_are_neither_truth_nor_images(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    files = as_file("a.png", spots(1)[0]), as_file("b.png", spots(2)[0])
    made = run_batch(desk, *files)
    assert run_batch(desk, *files, *(File(name, data) for name, data in made.items() if name.endswith(".png"))) == made


def test_cancel_saves_what_is_finished_and_a_rerun_goes_on_from_there(desk, as_file, spots, monkeypatch):
    monkeypatch.setattr("limner_app.state.engine.jobs._SECONDS_BETWEEN_PAUSES", 0)
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    files = tuple(as_file(f"{seed}.png", spots(seed)[0]) for seed in range(4))
    whole = run_batch(desk, *files)

    async def cancel_after_two():
        desk.bench.open(files)
        while len(desk.kept) < 2:
            await asyncio.sleep(0)
        desk.bench.cancel()

    def saved():
        with zipfile.ZipFile(io.BytesIO(desk.saved.pop("limner-results.zip"))) as archive:
            assert archive.read("1-objects.png") == whole["1-objects.png"]
            return [row["error"] for row in rows(archive.read("summary.csv"))]

    desk.do(cancel_after_two)
    assert saved() == ["", "", batch.STOPPED, batch.STOPPED] and "2 of 4" in desk.told[-1]
    in_page.save_kept([data for _, data in desk.kept.values()], desk)
    assert saved() == ["", ""]
    desk.set(min_size=450)
    assert run_batch(desk, *files) != whole and "earlier run" not in desk.told[-1]
    desk.do(desk.session.undo)
    assert run_batch(desk, *files) == whole and "2 by an earlier run" in desk.told[-1]
    assert not desk.kept


@pytest.mark.parametrize("sample", ["nuclei", "filaments"])
def test_the_script_saves_what_the_batch_does(desk, sample, tmp_path, monkeypatch):
    desk.sample(sample)
    script = exports.script(desk.bench.full_plan())
    for file in (*script.files, File("run.py", script.text.encode())):
        (tmp_path / file.name).write_bytes(file.data)
    monkeypatch.chdir(tmp_path)
    runpy.run_path("run.py")
    written = {path.name: path.read_bytes() for path in (tmp_path / "limner-results").iterdir()}
    assert written.pop(f"{sample}-objects.csv") == desk.export("table.csv")
    made = run_batch(desk, *desk.session.document.image, File("bad.png", b""))
    assert written == {name: data for name, data in made.items() if name not in batch.TABLES and "preview" not in name}
