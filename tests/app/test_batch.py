"""The same steps on many files, in the page's state and from the command line."""

import csv
import io
import zipfile

import numpy as np
import pydicom
import pytest

import limner
from limner_app.cli import main
from limner_app.state.output import batch
from limner_app.state.output.project_file import write_project
from limner_app.state.pipeline.opening import series_of
from limner_app.state.project.document import File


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


@pytest.fixture
def on_disk(desk, as_file, spots, tmp_path):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    (tmp_path / "in").mkdir()
    (tmp_path / "p.limner").write_bytes(write_project(desk.session.document).data)
    for seed in range(3):
        (tmp_path / "in" / f"{seed}.png").write_bytes(as_file("x.png", spots(seed)[0]).data)
    return lambda *more: main(["run", str(tmp_path / "p.limner"), *map(str, more), "--out", str(tmp_path / "out")])


def test_the_command_runs_a_folder_and_overwrites_only_when_asked(on_disk, tmp_path, spots, capsys):
    assert on_disk(tmp_path / "in", tmp_path / "missing.png") == 1
    assert "missing.png" in capsys.readouterr().err
    result = tmp_path / "out" / "1-objects.png"
    np.testing.assert_array_equal(limner.read_labels(result), limner.find_objects(spots(1)[0]))
    assert len(rows((tmp_path / "out" / "objects.csv").read_bytes())) == 6
    result.write_bytes(b"mine")
    assert on_disk(tmp_path / "in" / "1.*") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert result.read_bytes() == b"mine"
    assert on_disk(tmp_path / "in" / "1.*", "--overwrite") == 0
    assert limner.read_labels(result).max() == 2


def test_the_command_names_a_file_that_is_no_project(tmp_path, capsys):
    (tmp_path / "p.limner").write_text("hello")
    assert main(["run", str(tmp_path / "p.limner"), "a.png", "--out", str(tmp_path / "out")]) == 2
    assert "p.limner: This is not a Limner project" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_each_image_takes_the_truth_of_its_own_folder(on_disk, tmp_path, as_file, spots):
    image, mask = spots()
    for folder, turn in (("A", 1), ("B", -1)):
        (tmp_path / folder).mkdir()
        for name, array in (("cell.png", image), ("cell_truth.png", mask)):
            (tmp_path / folder / name).write_bytes(as_file(name, array[::turn]).data)
    assert on_disk(tmp_path / "A", tmp_path / "B") == 0
    summary = rows((tmp_path / "out" / "summary.csv").read_bytes())
    assert [(row["image"], row["source"]) for row in summary] == [
        (f"{folder}-cell.png", str(tmp_path / folder / "cell.png")) for folder in "AB"
    ]
    assert min(float(row["Dice"]) for row in summary) > 0.95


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
