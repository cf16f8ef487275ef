"""Files for other programs, read back by independent readers. None of these runs under Pyodide."""

import io
import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from limner import InputError
from limner.io import ColourBar, write_coco, write_figure, write_geojson, write_yolo
from limner.measure import Rule, apply_rules, measure_objects

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
NAME = 'µ "<b>": #1'


@pytest.fixture(params=range(4))
def labels(request):
    """Noise, which has every kind of hole and pinch; a ring with an island; two parts; and a plain box."""
    labels = np.zeros((31, 44), int)
    labels[:, :20] = np.random.default_rng(request.param).choice([0, 2, 2, 2, 2, 700], (31, 20))
    labels[2:12, 22:32], labels[4:10, 24:30], labels[6, 26] = 5, 0, 5
    labels[15:18, 22:25] = labels[28:, 41:] = 6
    labels[20:24, 30:36] = 9
    return labels


def classified(labels):
    return apply_rules(measure_objects(labels), [Rule("pixels", ">=", 20), Rule("solidity", ">=", 1, NAME)])


def test_coco(labels, tmp_path):
    table, path = classified(labels), tmp_path / "coco.json"
    path.write_bytes(
        write_coco([("a.png", labels, table), ("b", labels.T, None), ("c", 0 * labels, None)], classes=["x"])
    )
    coco = COCO(path)
    assert [category["name"] for category in coco.cats.values()] == ["x", f"not {NAME}", NAME, "object"]
    assert 6 not in table["label"] and not coco.getAnnIds(imgIds=[3])
    for image, own, numbers in ((1, labels, table["label"]), (2, labels.T, [2, 5, 6, 9, 700])):
        for annotation, number in zip(coco.imgToAnns[image], numbers, strict=True):
            np.testing.assert_array_equal(coco.annToMask(annotation), own == number)
            assert annotation["bbox"] == coco_mask.toBbox(coco.annToRLE(annotation)).tolist()
            assert annotation["area"] == (own == number).sum()
    assert [coco.cats[each["category_id"]]["name"] for each in coco.imgToAnns[1]] == table["class"].tolist()


def test_yolo(labels):
    files = zipfile.ZipFile(io.BytesIO(write_yolo([("../day/a.b.png", labels, None)], classes=[NAME])))
    assert files.read("classes.txt").decode().splitlines() == [NAME, "object"]
    assert json.loads(files.read("data.yaml").decode().splitlines()[3].removeprefix("  0: ")) == NAME
    rows, cols = np.indices(labels.shape) + 0.5
    for line, number in zip(files.read("labels/day/a.b.txt").splitlines(), [2, 5, 6, 9, 700], strict=True):
        kind, *shares = map(float, line.split())
        corners = (np.reshape(shares, (-1, 2)) * labels.shape[::-1]).round(3)
        assert kind == 1 and 0 <= min(shares) <= max(shares) <= 1
        # A line of no width may pass through a pixel's very centre.
        inside = shapely.contains_xy(shapely.Polygon(corners), cols + 1e-3, rows + np.pi * 1e-3)
        np.testing.assert_array_equal(inside, labels == number)
        assert shapely.Polygon(corners).area == pytest.approx(inside.sum())
    with pytest.raises(InputError, match="Rename"):
        write_yolo([("a.png", labels, None), ("a.jpg", labels, None)])


def test_geojson(labels):
    table = classified(labels)
    features = json.loads(write_geojson(labels, table, colours={NAME: "#ff0010"}))["features"]
    for feature, row in zip(features, table.rows(), strict=True):
        shape, properties = shapely.geometry.shape(feature["geometry"]), feature["properties"]
        pixels = shapely.union_all([shapely.box(x, y, x + 1, y + 1) for y, x in np.argwhere(labels == row["label"])])
        assert shape.is_valid and shape.equals(pixels)
        assert properties["measurements"]["area"] == shape.area and properties["classification"]["name"] == row["class"]
    assert features[2]["properties"]["classification"] == {"name": NAME, "color": [255, 0, 16]}
    with pytest.raises(InputError, match="volume"):
        write_geojson(labels[None])


def test_a_figure_has_its_size_its_outlines_and_a_true_scale_bar():
    labels = np.zeros((40, 100), int)
    labels[10:20, 50:70] = 2
    given = np.uint8(100) * (labels > 0), [(labels, ["#0000ff", "#ff0000"])]
    legend = {NAME: "#ff0000", "distance": ColourBar(["#000000", "#ffffff"], 0, 2)}
    options = {"width": 2000, "spacing": (1, 0.5), "unit": "µm", "legend": legend}
    svg = ElementTree.fromstring(write_figure(*given, **options))
    assert [text.text for text in svg.iterfind(".//{*}text")] == ["10 µm", NAME, "distance: 0 to 2"]
    pixels = np.array(Image.open(io.BytesIO(write_figure(*given, **options, format="png"))).convert("RGB"))
    assert pixels.shape == (1600, 2000, 3)
    assert pixels[600, [995, 1000, 1005, 1399]].tolist() == [[0, 0, 0], [255, 0, 0], [100, 100, 100], [255, 0, 0]]
    assert (pixels[1546] == 255).all(1).sum() == 2000 * 10 / 50
    with pytest.raises(InputError, match="width"):
        write_figure(*given, width=10**5)
