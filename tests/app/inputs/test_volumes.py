"""Volumes: how their planes lie, stepping through them, and their millilitres and meshes."""

import gzip
import io
import zipfile
from itertools import permutations

import nibabel
import numpy as np
import pytest

import limner
from limner.steps import drain
from limner.strokes import Stroke
from limner.walker.large import seeded_region
from limner_app.cli import main
from limner_app.state.display.orientation import orientations
from limner_app.state.display.surface import Surface
from limner_app.state.editing.sweeps import sweep
from limner_app.state.editing.viewing.display import Display
from limner_app.state.engine import grid
from limner_app.state.output import exports
from limner_app.state.pipeline import memory
from limner_app.state.project.document import IMAGE, File
from scans import dicom, tilted_ball

RAMPS = {"R": (1, 0, 0), "L": (-1, 0, 0), "A": (0, 1, 0), "P": (0, -1, 0), "S": (0, 0, 1), "I": (0, 0, -1)}


def nifti(voxels, affine):
    return gzip.compress(nibabel.Nifti1Image(voxels, affine).to_bytes())


def assert_shown_as_radiologists_do(read):
    """`read(direction)` gives a scan whose values rise that way in RAS."""
    for place, name, marks in ((0, "Axial", "APRL"), (1, "Sagittal", "SIAP"), (2, "Coronal", "SIRL")):
        for side, mark in enumerate(marks[::2]):
            scan = read(RAMPS[mark])
            view = orientations(scan)[place]
            assert (view.name, view.marks) == (name, marks)
            assert (np.diff(view.turn(scan.data.take(1, view.axis)).astype(float), axis=side) < 0).all()


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("signs", [(1, 1, 1), (-1, 1, -1), (1, -1, -1)])
def test_a_nifti_scan_is_shown_the_same_way_however_it_is_stored(order, signs):
    affine, tilt = np.eye(4), np.array([[1, 0, 0], [0, 0.94, -0.34], [0, 0.34, 0.94]])
    affine[:3, :3] = tilt @ np.eye(3)[:, order] * signs * (1, 2, 5)
    places = np.moveaxis(np.indices((4, 5, 6)), 0, -1) @ affine[:3, :3].T
    assert_shown_as_radiologists_do(lambda way: limner.read_image(nifti(places @ way, affine)))


@pytest.mark.parametrize(
    "cosines", [(1, 0, 0, 0, 1, 0), (-1, 0, 0, 0, -1, 0), (0, 1, 0, 0, 0, -1), (1, 0, 0, 0, 0, -1)]
)
def test_so_is_a_dicom_series(cosines):
    across, down = np.reshape(cosines, (2, 3))
    places = np.moveaxis(np.indices((3, 4, 5)), 0, -1) @ [np.cross(across, down), down, across]

    def read(way):
        voxels, tags = (places * (-1, -1, 1) @ way + 9).astype(np.uint16), {"ImageOrientationPatient": list(cosines)}
        corners = places[:, 0, 0].tolist()
        return limner.read_image([dicom(voxels[n], ImagePositionPatient=corners[n], **tags) for n in (2, 0, 1)])

    assert_shown_as_radiologists_do(read)


def test_a_stack_with_no_geometry_has_plain_names(as_file):
    views = orientations(limner.read_image(as_file("stack.npy", np.zeros((6, 7, 8))).data))
    assert [(view.name, view.axis, view.marks) for view in views] == [("XY", 0, ""), ("YZ", 2, ""), ("XZ", 1, "")]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
def test_the_surface_is_first_seen_from_the_front(order):
    labels, affine = np.zeros((9, 9, 9), np.uint8), np.eye(4)
    labels[1:8, 1:4, 1:8], labels[5:8, 5:8, 5:8] = 1, 2  # A wall at the back, and a block at the upper right front.
    affine[:3, :3] = np.eye(3)[:, order]
    scan = limner.read_image(nifti(labels.transpose(order), affine))
    pixels = Surface(scan.data, ("#ff0000", "#00ff00"), None, orientations(scan)).render((0, 0), (60, 60))
    green = np.argwhere(pixels & 0xFF00)
    assert len(green) > 100 and (green.mean(0) < 25).all()


@pytest.fixture
def scanned(desk):
    """The desk, with a scan of two balls, and a stroke in each and round them."""
    affine = np.array([[0, 0, -3, 50], [2, 0, 0, -70], [0, 2, 0, 10], [0, 0, 0, 1.0]])
    places = np.moveaxis(np.indices((36, 20, 16)), 0, -1)
    near = [np.linalg.norm((places - centre) * (2, 2, 3), axis=-1) < 11 for centre in ((9, 10, 8), (26, 10, 8))]
    desk.open(File("ct.nii.gz", nifti(np.select(near, (100, 200)).astype(np.int16), affine)), workspace="seeds")
    desk.balls = [np.argwhere(ball) @ affine[:3, :3].T + affine[:3, 3] for ball in near]
    data = desk.viewer.plan.scene.source.facts.data
    for label, value in ((1, 100), (3, 200)):
        plane, *pixel = np.argwhere(data == value).mean(0).round().astype(int)
        desk.do(desk.session.draw, Stroke(label, 3, [pixel], plane=(0, plane)))
    desk.do(desk.session.draw, Stroke(2, 1, [(1, 1), (1, 34), (18, 34), (18, 1)], plane=(0, plane)))
    return desk


def test_millilitres_lead_the_figures(scanned):
    figures = list(scanned.viewer.report.figures.items())
    expected = [12 * len(ball) / 1000 for ball in scanned.balls]
    assert figures[0] == ("Volume, mL", pytest.approx(sum(expected)))
    assert [value for _, value in figures[1:3]] == pytest.approx(expected)
    scanned.set(IMAGE, unit="cm")
    assert scanned.viewer.report.figures["Volume, mL"] == pytest.approx(sum(expected))


def corners(stl):
    return np.frombuffer(stl[84:], [("vectors", "<f4", (4, 3)), ("spare", "<u2")])["vectors"][:, 1:].astype(float)


@pytest.mark.parametrize("unit", [None, "cm"])
def test_each_class_has_a_mesh_in_the_files_own_coordinates(scanned, unit):
    scanned.set(IMAGE, unit=unit)
    archive = zipfile.ZipFile(io.BytesIO(scanned.export("surface.stl")))
    for name, ball in zip(archive.namelist(), scanned.balls, strict=True):
        triangles = corners(archive.read(name))
        np.testing.assert_allclose(triangles.mean((0, 1)), ball.mean(0), atol=0.1)
        assert np.linalg.det(triangles).sum() / 6 == pytest.approx(12 * len(ball), rel=0.01)


def test_a_ball_that_was_scanned_at_a_tilt_is_round_in_lps(desk):
    desk.do(desk.bench.open, tuple(File(f"{n}.dcm", data) for n, data in enumerate(tilted_ball()[0])))
    desk.do(desk.session.show, "seeds")
    desk.do(desk.session.draw, Stroke(1, 5, [(18, 18)], plane=(0, 20)))
    desk.do(desk.session.draw, Stroke(2, 1, [(0, 0), (0, 35)], plane=(0, 20)))
    stl = desk.export("surface.stl")
    assert b"SPACE=LPS" in stl[:80]
    np.testing.assert_allclose(np.linalg.norm(corners(stl), axis=-1), 15, atol=0.6)


def test_a_step_plans_nothing_and_is_stored(scanned):
    display = Display(scanned.viewer)
    scanned.do(scanned.viewer.refresh)
    plan, result = scanned.viewer.plan, scanned.viewer.result
    scanned.do(display.crosshair.move, {0: 99, 2: 9})
    scanned.do(display.crosshair.step, -2)
    assert display.crosshair.position == (13, 10, 9)
    assert scanned.viewer.plan is plan and scanned.viewer.result is result
    assert scanned.session.document.step(IMAGE).parameters["slice"] == 13
    np.testing.assert_array_equal(result.across((2, 9)).pictures[0].array == 3, scanned.output("labels")[..., 9] == 3)


def test_a_workspace_on_one_slice_follows_the_main_plane(scanned):
    display = Display(scanned.viewer)
    scanned.do(scanned.viewer.refresh)
    scanned.do(display.crosshair.move, {1: 4})
    scanned.do(display.crosshair.choose, 1)
    scanned.do(scanned.session.show, "edges")
    assert scanned.viewer.plan.scene.grid.plane == (1, 4)
    scanned.do(display.crosshair.move, {1: 5})
    assert scanned.viewer.plan.scene.grid.plane == (1, 5)
    assert scanned.viewer.result.across((1, 5)) and not scanned.viewer.result.across((1, 4))


@pytest.fixture
def large(desk, as_file, monkeypatch):
    """The desk, with a volume that counts as large and a stroke in one of its two balls; and both balls."""
    monkeypatch.setattr(seeded_region, "LARGEST_WHOLE", 50_000)
    monkeypatch.setattr(grid, "LARGEST_UNREDUCED", 50_000)
    for module in (seeded_region, grid):
        monkeypatch.setattr(module, "REDUCED_PIXELS", 20_000)
    places = np.moveaxis(np.indices((36, 40, 90)), 0, -1)
    balls = [np.linalg.norm(places - (18, 20, col), axis=-1) < 10 for col in (68, 18)]
    desk.open(as_file("large.npy", np.select(balls, (100, 200)).astype(np.int16)), workspace="seeds")
    desk.do(desk.session.draw, Stroke(1, 3, [(20, 66), (20, 70)], plane=(0, 18)))
    return desk, *balls


def test_a_large_volume_is_solved_in_the_region_that_its_seeds_find(large):
    desk, first, _ = large
    scene = desk.viewer.plan.scene
    assert not scene.grid.reduced and scene.grid.shape[2] < 40
    np.testing.assert_array_equal(limner.read_labels(desk.export("labels.tiff")), first)
    triangles = corners(desk.export("surface.stl"))
    np.testing.assert_allclose(triangles.mean((0, 1)), (68, 20, 18), atol=0.05)


def test_its_script_gives_the_same_labels(large, tmp_path, monkeypatch):
    desk, first, _ = large
    script, variables = exports.script(desk.viewer.plan), {}
    monkeypatch.chdir(tmp_path)
    for file in (*script.files, *desk.session.document.image):
        (tmp_path / file.name).write_bytes(file.data)
    exec(script.text, variables)
    np.testing.assert_array_equal(variables["labels"], first)


def test_that_region_leaves_out_no_accepted_object(large):
    desk, first, second = large
    desk.do(desk.bench.act, "Accept object")
    np.testing.assert_array_equal(desk.output("objects"), first)
    desk.do(desk.session.draw, Stroke(1, 3, [(20, 16), (20, 20)], plane=(0, 18)))
    np.testing.assert_array_equal(desk.output("objects"), first + 2 * second)


def test_nor_any_true_object(large, as_file):
    desk, first, second = large
    desk.do(desk.bench.load, "truth", as_file("truth.npy", (first | second).astype(np.uint8)))
    assert desk.viewer.report.figures["Recall"] == pytest.approx(0.5)


@pytest.fixture
def too_wide(large, monkeypatch):
    desk, first, _ = large
    monkeypatch.setattr(memory, "_MOST_FOUND", 1000)
    desk.do(desk.session.draw, Stroke(1, 3, [(18, 68)], plane=(0, 18)))
    return desk, first


def test_a_region_that_is_too_wide_stays_a_preview_and_whatever_needs_it_whole_is_refused(too_wide):
    desk, _ = too_wide
    before = desk.session.document
    assert desk.viewer.plan.scene.grid.reduced and "background seeds" in desk.viewer.report.notices[0]
    with pytest.raises(limner.InputError, match="too much of the volume"):
        desk.export("labels.tiff")
    with pytest.raises(limner.InputError, match="too much of the volume"):
        drain(sweep(before, "smoothing", desk.viewer.focus, desk.bench.results()))
    for ask in (lambda: desk.bench.act("Accept object"), desk.bench.export_all):
        desk.told.clear()
        desk.do(ask)
        assert "too much of the volume" in desk.told[-1]
    assert desk.session.document is before
    desk.do(desk.session.feed, "distance", "mask")
    with pytest.raises(limner.InputError, match="too much of the volume"):
        desk.export("objects.tiff")


def test_the_command_computes_what_is_too_wide_for_the_page(too_wide, tmp_path):
    desk, first = too_wide
    desk.do(desk.bench.save_project)
    (tmp_path / "large.limner").write_bytes(desk.saved["large.limner"])
    assert main(["run", str(tmp_path / "large.limner"), "--out", str(tmp_path), "--jobs", "1"]) == 0
    np.testing.assert_array_equal(limner.read_labels(tmp_path / "large-labels.tif"), first)
