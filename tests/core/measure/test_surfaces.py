"""Meshes: closed, of the voxels' volume, where the scan is, and near scikit-image's. And their pictures."""

import numpy as np
import pytest

from limner import InputError
from limner.io import write_mesh
from limner.measure import surface_mesh
from limner.measure.surfaces.shading import MOST_VERTICES, Solid
from peers import skimage


def ball(radius, side):
    return np.linalg.norm(np.indices((side,) * 3).T - (side - 1) / 2, axis=-1) <= radius


def volume(corners):
    """By signed tetrahedra, from the (triangles, 3, 3) corners."""
    return np.linalg.det(corners - corners.mean((0, 1))).sum() / 6


def assert_watertight(corners):
    """Vertices are joined by position, as in a reader of STL. Each edge then runs once each way."""
    points, faces = np.unique(corners.reshape(-1, 3).astype(np.float32), axis=0, return_inverse=True)
    start = faces.reshape(-1, 3).astype(np.int64)
    end = np.roll(start, 1, 1)
    forwards, backwards = (np.sort(a * len(points) + b, None) for a, b in ((start, end), (end, start)))
    assert (np.diff(forwards) > 0).all()
    np.testing.assert_array_equal(forwards, backwards)


SHAPES = {
    "voxel": np.ones((1, 1, 1)),
    "line": np.ones((1, 1, 30)),
    "plate": np.ones((12, 1, 12)),
    "block": np.ones((3, 4, 5)),
    "small ball": ball(1.5, 5),
    "ball": ball(9, 21),
    "shell": ball(7, 17) & ~ball(6, 17),
    "cavity": ~ball(0, 3),
    "edges": np.eye(4)[None].repeat(3, 0),
    "corners": np.eye(4)[None] * np.eye(4)[:, None],
    "chequers": np.indices((5, 5, 5)).sum(0) % 2,
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_mesh_is_watertight_and_keeps_the_volume(name):
    mesh = surface_mesh(SHAPES[name], spacing=(5, 0.5, 0.8))
    assert_watertight(mesh.vertices[mesh.faces])
    assert volume(mesh.vertices[mesh.faces]) == pytest.approx(2 * SHAPES[name].sum(), rel=0.01)
    assert mesh.volume == pytest.approx(volume(mesh.vertices[mesh.faces]))


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_so_is_the_mesh_of_noise(share, rng):
    mask = rng.random((14, 15, 16)) < share
    mesh = surface_mesh(mask)
    assert_watertight(mesh.vertices[mesh.faces])
    assert mesh.volume == pytest.approx(mask.sum(), rel=0.01)


def test_a_speck_keeps_its_own_volume_beside_a_large_object():
    mask = ball(9, 21)
    mask[0, 0, 0] = True
    corners = (mesh := surface_mesh(mask)).vertices[mesh.faces]
    assert volume(corners[corners.max((1, 2)) < 1]) == pytest.approx(1, rel=0.01)


def test_each_vertex_lies_on_the_same_line_as_one_of_marching_cubes(reference):
    mask = ball(9, 23) & ~np.roll(ball(5, 23), 6, 2)
    theirs = reference(lambda: skimage.measure.marching_cubes(mask, 0.5, method="lorensen")[0])
    ours = surface_mesh(mask).vertices[:, ::-1]
    midpoints = (np.floor(ours) + np.ceil(ours)) / 2
    np.testing.assert_array_equal(np.unique(midpoints, axis=0), np.unique(theirs, axis=0))
    assert len(ours) == len(theirs)


def test_a_ball_is_rounder_than_its_voxels():
    radii = np.linalg.norm(surface_mesh(ball(12, 28)).vertices - 13.5, axis=1)
    assert radii.std() < 0.12  # The middles of the voxels' faces have 0.2.


@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize("space", ["RAS", "LPS"])
def test_a_mesh_lies_where_its_scan_does_and_faces_outwards(flip, space):
    affine = np.array([[0, 0, 3 * flip, 10], [1, 0.2, 0, -20], [0, 2, 0, 30], [0, 0, 0, 1]])
    mask = np.zeros((6, 7, 8), bool)
    mask[1:4, 2:5, 4:7] = True
    mesh = surface_mesh(mask, geometry={"shape": [8, 7, 6], "affine": affine.tolist()}, space=space)
    centre = (affine @ (5, 3, 2, 1))[:3] * ((1, 1, 1) if space == "RAS" else (-1, -1, 1))
    np.testing.assert_allclose(mesh.vertices.mean(0), centre, atol=1e-6)
    assert mesh.volume == pytest.approx(27 * 6, rel=0.01)
    assert (((mesh.vertices[mesh.faces].mean(1) - centre) * mesh.normals).sum(1) > 0).all()


def test_uneven_slices_keep_their_places():
    geometry = {"shape": [40, 40, 4], "affine": np.eye(4).tolist(), "planes": [0, 1, 2, 6]}
    heights = surface_mesh(np.ones((4, 40, 40)), geometry=geometry).vertices[:, 2]
    assert (heights.min(), heights.max()) == pytest.approx((-0.5, 8), abs=0.4)


def test_both_files_hold_the_mesh():
    mesh = surface_mesh(ball(3, 8), geometry={"shape": [8, 8, 8], "affine": np.eye(4).tolist(), "nifti": {}})
    stl, lines = write_mesh(mesh), write_mesh(mesh, format="obj").decode().splitlines()
    facets = np.frombuffer(stl[84:], [("vectors", "<f4", (4, 3)), ("spare", "<u2")])["vectors"]
    assert b"SPACE=RAS" in stl[:80] and "SPACE=RAS" in lines[0]
    assert int.from_bytes(stl[80:84], "little") == len(facets)
    np.testing.assert_allclose(facets[:, 1:], mesh.vertices[mesh.faces], atol=1e-5)
    np.testing.assert_allclose(facets[:, 0], mesh.normals, atol=1e-5)
    vertices, faces = (np.array([line.split()[1:] for line in lines if line[0] == key], float) for key in "vf")
    np.testing.assert_allclose(vertices[faces.astype(np.intp) - 1], mesh.vertices[mesh.faces], atol=1e-6)


def test_what_has_no_surface_is_refused():
    with pytest.raises(InputError, match="no objects"):
        write_mesh(surface_mesh(np.zeros((2, 2, 2))))
    with pytest.raises(InputError, match="geometry"):
        surface_mesh(np.ones((2, 2, 2)), space="RAS")


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_ball_is_drawn_as_a_full_disc_that_is_lit_from_the_upper_left(mirror):
    labels, brightness = Solid.of(3 * ball(12, 28), np.diag([1.0, 1, mirror])).draw(np.eye(3), (81, 101), 40)
    radii = np.hypot(*np.mgrid[-40:41, -50:51])
    assert (labels[radii < 38] == 3).all() and not labels[radii > 40.5].any()
    assert brightness[26, 38] > 245 and brightness[65, 72] < 130


def test_the_nearer_object_hides_the_further():
    labels = np.zeros((6, 6, 20), np.uint8)
    labels[..., :6], labels[..., -6:] = 1, 2
    solid = Solid.of(labels, np.eye(3))
    assert [solid.draw(np.diag([way, 1, way]), (21, 21), 10)[0][10, 10] for way in (1, -1)] == [1, 2]


def test_a_large_surface_is_reduced_for_drawing(rng):
    assert Solid.of(rng.random((50, 50, 50)) < 0.2, np.eye(3)).points.shape[1] < 1.5 * MOST_VERTICES
