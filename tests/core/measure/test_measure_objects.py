import numpy as np
import pytest

from limner import InputError, read_image
from limner.grid.filters import gaussian
from limner.io import Image, write_map
from limner.measure import intensities, measure_cells, measure_objects, summarise_images
from peers import scipy, skimage


def blobs(rng, shape):
    """Ragged objects with holes, that touch each other and the frame."""
    regions = np.indices(shape).sum(axis=0) // 9 * 100 + np.indices(shape)[-1] // 13 + 1
    return np.where(gaussian(rng.normal(size=shape), 1) > -0.1, regions, 0)


@pytest.mark.parametrize(("shape", "spacing"), [((50, 61), (1, 1)), ((50, 61), (0.5, 3)), ((9, 14, 20), (2.5, 1, 0.7))])
def test_against_regionprops(rng, reference, monkeypatch, shape, spacing):
    monkeypatch.setattr(intensities, "_BLOCK", 100)
    labels, image, axes = blobs(rng, shape), rng.normal(1e6, 1, shape), ("plane", "row", "col")[-len(shape) :]
    table = measure_objects(labels, image, spacing=spacing)
    pairs = {
        "label": ["label"],
        "num_pixels": ["pixels"],
        "area": ["area" if len(shape) == 2 else "volume"],
        "centroid": [f"centroid_{axis}" for axis in axes],
        "bbox": [f"{end}_{axis}" for end in ("min", "max") for axis in axes],
        "axis_major_length": ["major_axis"],
        "axis_minor_length": ["minor_axis"],
    }
    pairs |= {f"intensity_{name}": [name] for name in ("mean", "std", "min", "max")}
    pairs |= {"eccentricity": ["eccentricity"], "solidity": ["solidity"]} if len(shape) == 2 else {}
    pairs |= {"perimeter_crofton": ["perimeter"]} if spacing == (1, 1) else {}

    def peer(name):
        return [np.ravel(region[name]) for region in skimage.measure.regionprops(labels, image, spacing=spacing)]

    for name, columns in pairs.items():
        ours = np.column_stack([table[column] for column in columns])
        np.testing.assert_allclose(ours, reference(lambda name=name: peer(name)), 1e-9, 1e-6, err_msg=name)
    if len(shape) == 2:
        turn = table["orientation"] - reference(lambda: peer("orientation"))[:, 0]
        assert np.abs(np.sin(turn)[table["eccentricity"] > 0.1]).max() < 1e-6


@pytest.mark.parametrize("edges", [[[1, 0], [0, 1]], [[0.5, 0], [0, 3]], [[2, 0.7], [0, 1]]])
def test_feret_diameters_against_every_pair_of_points(rng, reference, edges):
    labels = np.vstack([blobs(rng, (24, 30)), 1000 + rng.integers(0, 150, (12, 30)), np.full((1, 30), 2000)])
    table, midpoints = measure_objects(labels, spacing=edges), [(-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)]

    def brute_force(label):
        points = (np.argwhere(labels == label)[:, None] + midpoints).reshape(-1, 2) @ edges
        normals = scipy.spatial.ConvexHull(points).equations[:, :2]
        return scipy.spatial.distance.pdist(points).max(), np.ptp(points @ normals.T, axis=0).min()

    expected = reference(lambda: [brute_force(label) for label in table["label"]])
    np.testing.assert_allclose(np.column_stack([table["feret_max"], table["feret_min"]]), expected)
    solidity = reference(lambda: [region.solidity for region in skimage.measure.regionprops(labels)])
    np.testing.assert_allclose(table["solidity"], solidity)


def test_roundness_of_known_shapes():
    rows, cols = np.mgrid[-40:41, -90:91]
    disc, ellipse = (measure_objects(np.hypot(rows, cols / stretch) < 30.3) for stretch in (1, 2))
    assert [disc[name][0] for name in ("circularity", "solidity")] == pytest.approx([1, 1], abs=0.02)
    assert ellipse["circularity"] == pytest.approx([0.841], abs=0.02)
    assert [ellipse["feret_max"][0], ellipse["feret_min"][0]] == pytest.approx([121.2, 60.6], abs=1)
    assert measure_objects(np.linalg.norm(np.mgrid[-15:16, -15:16, -15:16], axis=0) < 12)["sphericity"] > 0.98


def test_cells_are_measured_in_further_channels():
    nuclei, cells, stain = [[0, 5, 0, 0]], [[5, 5, 5, 0]], np.array([[2, 9, 4, 0]])
    channels = np.dstack([stain * 0 + 7, [[4, 2, 4, 0]]])
    table = measure_cells(nuclei, cells, stain, channels=channels, channel_names=["DNA", "GFP"])
    assert [table[f"nucleus_to_cytoplasm{name}"][0] for name in ("", "_DNA", "_GFP")] == [3, 1, 0.5]
    assert (table["cell_sum_GFP"][0], table["cell_feret_max"][0], table["nucleus_feret_max"][0]) == (10, 3, 1)


@pytest.mark.parametrize("spacing", [(1, 1), (0.5, 1), (1, 1, 1), (2, 0.7, 1)])
def test_borders_of_discs_and_balls(spacing):
    squares = sum(
        np.square(axis) for axis in np.meshgrid(*(np.arange(-23, 23, step) for step in spacing), indexing="ij")
    )
    table = measure_objects(squares < 20**2, spacing=spacing, unit="mm")
    if len(spacing) == 2:
        assert table["perimeter (mm)"] == pytest.approx([2 * np.pi * 20], rel=0.02)
    else:
        assert table["surface (mm²)"] == pytest.approx([4 * np.pi * 20**2], rel=0.01)


@pytest.mark.parametrize("radius", [2, 3, 4, 5])
def test_perimeters_of_small_discs(rng, radius):
    centres = 8 + rng.random((50, 2))
    discs = [np.hypot(*(np.indices((16, 16)) - centre[:, None, None])) <= radius for centre in centres]
    table = measure_objects(np.hstack([number * disc for number, disc in enumerate(discs, 1)]))
    assert table["perimeter"].mean() == pytest.approx(2 * np.pi * radius, rel=0.03)
    assert (4 * np.pi * table["area"] / table["perimeter"] ** 2).mean() == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("angle", [0, 0.2, 0.5, np.pi / 4])
def test_perimeters_of_turned_squares_count_holes_and_shared_borders(angle):
    turned = np.exp(1j * angle) * np.tensordot((1, 1j), np.mgrid[-49.5:50, -49.5:50], 1)
    labels = np.digitize(np.maximum(abs(turned.real), abs(turned.imag)), (30, 15))
    assert measure_objects(labels)["perimeter"] == pytest.approx(
        [360, 120], rel=0.07 if angle in (0, np.pi / 4) else 0.03
    )


def test_a_sheared_grid_in_any_frame():
    edges = np.array([[0.9, 0.5, 0.3], [0, 0, -0.8]])  # A plane within a volume.
    places = np.moveaxis(np.mgrid[-40:40, -40:40], 0, -1) @ edges
    table = measure_objects(np.linalg.norm(places, axis=-1) < 20, spacing=edges)
    measured = [table[name][0] for name in ("area", "perimeter", "major_axis", "minor_axis")]
    assert measured == pytest.approx([400 * np.pi, 40 * np.pi, 40, 40], rel=0.01)
    with pytest.raises(InputError, match="independent"):
        measure_objects([[1]], spacing=[[1, 0], [2, 0]])


def test_channels_and_missing_pixels():
    labels, image = [[1, 1, 1, 2]], np.array([[[250, 1], [254, 3], [0, 0], [9, 9]]], np.uint8)
    table = measure_objects(labels, image, channel_axis=-1, channel_names=["a", "row"], missing=[[0, 0, 1, 1]])
    np.testing.assert_array_equal([table["sum_a"], table["std_channel_row"]], [[504, np.nan], [1, np.nan]])
    assert table["pixels"].tolist() == [3, 1] and table["min_row"].tolist() == [0, 0]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.uint64, np.float16, np.float32, ">u2"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (7, 1), (1, 1, 1), (4, 5)])
def test_any_dtype_and_size(dtype, shape):
    ones = np.broadcast_to(np.ones((), dtype), shape)
    table = measure_objects(ones, ones)
    assert (table["pixels"].tolist(), table["mean"].tolist(), table["std"].tolist()) == ([ones.size], [1], [0])
    empty = measure_objects(np.zeros(shape, dtype), ones)
    assert len(empty) == 0 and list(empty.columns) == list(table.columns)


def test_transposing_and_renumbering_change_nothing(rng):
    labels = blobs(rng, (30, 41))
    table, other = measure_objects(labels, spacing=(1, 2)), measure_objects(labels.T * 10**6, spacing=(2, 1))
    for name in ("area", "perimeter", "major_axis"):
        np.testing.assert_allclose(table[name], other[name])


def test_bad_input():
    with pytest.raises(InputError, match="channel_axis"):
        measure_objects(np.ones((4, 5)), np.ones((4, 5, 3)))
    with pytest.raises(InputError, match="NaN"):
        measure_objects([[1]], [[np.nan]])


def test_an_image_supplies_what_its_file_says():
    image = read_image(write_map([[1, np.nan, 5]], spacing=0.5, unit="µm"))
    table = measure_objects([[1, 1, 1]], image)
    assert (table["area (µm²)"][0], table["mean"][0]) == (0.75, 3)
    assert measure_objects([[1, 1, 1]], image, spacing=2, unit="mm")["area (mm²)"][0] == 12
    with pytest.raises(InputError, match="not calibrated in mm"):
        measure_objects([[1, 1, 1]], image, unit="mm")
    with pytest.raises(InputError, match=r"pass its \.data"):
        measure_objects(image)
    with pytest.raises(KeyError, match="mean “area \\(µm²"):
        table["area"]


def test_a_volume_has_no_column_of_a_flat_object():
    flat, volume = ({*measure_objects(np.ones((3,) * ndim))} for ndim in (2, 3))
    assert flat - volume == {"area", "perimeter", "orientation", "circularity", "solidity", "feret_max", "feret_min"}


def test_summaries_average_every_channel_and_no_position_or_angle():
    image = Image(np.ones((2, 2, 2)), channel_axis=-1, channel_names=("collagen", "col 4"))
    summary = summarise_images({"a": measure_objects(np.eye(2), image)})
    assert {"mean of max_collagen", "mean of max_channel_col 4"} <= {*summary}
    assert not {"mean of max_col", "mean of centroid_row", "mean of orientation"} & {*summary}


def test_a_saved_table_is_marked_as_utf_8(tmp_path):
    measure_objects([[1]], spacing=1, unit="µm").save(tmp_path / "a.csv")
    saved = (tmp_path / "a.csv").read_bytes()
    assert saved.startswith("\ufefflabel,pixels,area (µm²)".encode()) and saved.count(b"\r") == 2
