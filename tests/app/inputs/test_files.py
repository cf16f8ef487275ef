"""What a file's maker meant reaches the display, the table and the exports; and errors name the right file."""

import gzip
import io

import nibabel
import numpy as np
import pytest
import tifffile

import limner
from limner.io import write_picture
from limner_app.state.output.project_file import write_project
from limner_app.state.project.document import File
from scans import dicom, tilted_ball


def tiff(name, array, **options):
    tifffile.imwrite(stream := io.BytesIO(), array, **options)
    return File(name, stream.getvalue())


def table(desk):
    return desk.viewer.results.value(desk.viewer.plan.table)


def test_a_bare_dpi_is_offered_and_can_be_typed(desk, spots):
    desk.open(tiff("scan.tif", spots()[0], resolution=(200, 200), resolutionunit="inch"), workspace="distance")
    desk.open(write_project(desk.session.document.with_entries("image", "parameters", {"unit": "mm"})))
    assert "area" in table(desk).columns
    assert "pixel width of 0.127 mm" in " ".join(desk.viewer.report.notices)
    desk.set("image", width=0.127)
    assert "dpi" not in " ".join(desk.viewer.report.notices)
    np.testing.assert_allclose(table(desk)["area (mm²)"], table(desk)["pixels"] * 0.127**2)


def test_an_inverting_table_turns_the_preview_and_not_the_measurements(desk, spots):
    seen = []
    for photometric in ("minisblack", "miniswhite"):
        desk.open(tiff("spots.tif", spots()[0], photometric=photometric), workspace="distance")
        desk.export("objects.png")
        seen.append((table(desk)["mean"].tolist(), limner.read_image(desk.saved["spots-objects-preview.png"]).data[0]))
    assert seen[0][0] == seen[1][0] and min(seen[0][0]) > 150
    np.testing.assert_array_equal(seen[0][1], ~seen[1][1])


def test_a_tilted_scan_is_measured_and_exported_in_its_place(desk):
    desk.open(*(File(f"{at}.dcm", data) for at, data in enumerate(tilted_ball()[0])), workspace="distance")
    assert [table(desk)[f"{name}_axis (mm)"][0] for name in ("major", "minor")] == pytest.approx([30, 30], rel=0.02)
    mask = nibabel.Nifti1Image.from_bytes(gzip.decompress(desk.export("objects.nifti")))
    places = nibabel.affines.apply_affine(mask.affine, np.argwhere(mask.dataobj))
    assert 14 < np.linalg.norm(places, axis=1).max() < 16


def test_the_cut_slice_is_blamed(desk):
    slices = [dicom(np.ones((6, 7), np.int16), height) for height in range(3)]
    desk.open(
        File("a.txt", b"notes"), File("b.dcm", slices[0]), File("c.dcm", slices[1][:-9]), File("d.dcm", slices[2])
    )
    assert desk.bench.edits.status.text.startswith("c.dcm: This DICOM file is")
    desk.open(File("a.txt", b"notes"), File("b.dcm", slices[0]), File("c.dcm", slices[1]))
    assert (desk.viewer.plan.scene.source.name, desk.viewer.plan.scene.source.shape) == ("b", (2, 6, 7))


def test_in_a_mixed_selection_each_file_keeps_its_name(desk, as_file, spots):
    image, mask = spots()
    desk.open(as_file("spots.png", image), workspace="distance")
    cut = File("cell_mask.png", write_picture(mask.astype(np.uint8))[:-20])
    desk.open(as_file("a.png", image), as_file("cell.png", image), cut, File("ct.dcm", dicom(image.astype(np.int16))))
    made = desk.export_all()
    assert {"a-objects.png", "ct-objects.png"} <= set(made)
    assert "cell_mask.png: This PNG file is truncated" in made["summary.csv"].decode()
