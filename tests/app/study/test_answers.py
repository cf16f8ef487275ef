"""A study from its folders to its answers: the table, the summaries and every export follow the gates."""

import csv
import io
import json
import zipfile
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import limner
from limner import InputError
from limner.objects import Classes
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.answers import exports
from limner_app.state.answers.figure import FigureOptions, figure
from limner_app.state.answers.findings import Answers
from limner_app.state.answers.gating import Gating
from limner_app.state.answers.listing import Listing, offered_columns
from limner_app.state.editing.viewing.display import Display
from limner_app.state.project.gates import CLASSIFY, FILTER, RATIO

BRIGHT = {"control/a.png": 0, "control/b.png": 1, "=drug/c.png": 2, "=drug/d.png": 3}


def field(bright):
    """Three discs, so many of them `bright`, and then a speck."""
    rows, cols = np.indices((48, 128))
    image = np.random.default_rng(bright).normal(20, 3, rows.shape)
    for place, radius in enumerate((10, 10, 10, 5)):
        image[np.hypot(rows - 22 - 2 * place, cols - 18 - 30 * place) < radius] += 200 if place < bright else 120
    return image


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.fixture
def answers(desk, as_file):
    files = (replace(as_file(path[-5:], field(bright)), folder=f"day/{path[:-6]}") for path, bright in BRIGHT.items())
    desk.open(*files, workspace="distance")
    desk.results()
    return Answers(desk.bench)


@pytest.fixture
def gating(desk, answers):
    gating = Gating(answers)
    desk.do(gating.add, FILTER)
    desk.do(gating.change, 0, threshold=150)
    desk.do(gating.add, CLASSIFY)
    return gating


def saved(desk, answers, key):
    desk.do(exports.export, answers, key)
    return desk.saved.popitem()[1]


def test_a_threshold_reaches_every_image_and_segments_none_again(desk, answers, gating, monkeypatch):
    before = {name: result.outcome for name, result in desk.results().items()}
    assert {name: result.figures["% positive"] * 0.03 for name, result in desk.results().items()} == pytest.approx(
        {path[-5:]: bright for path, bright in BRIGHT.items()}
    )
    assert len(gating.histogram(1, gating.gates[1]).values) == 12
    for threshold in (100, 50, 10):
        desk.do(gating.change, 0, threshold=threshold, dragged=True)
    assert all(
        result.outcome is before[name] and result.figures["Objects"] == 4 for name, result in desk.results().items()
    )
    desk.do(desk.session.undo)  # One drag is one step.
    assert [len(table) for table in answers.findings().tables.values()] == [3] * 4
    monkeypatch.setattr(limner.distance.learned_coverage, "steps", None)
    labels = limner.read_labels(desk.export_all()["c-objects.png"])
    assert len(np.unique(labels)) == 4 and not labels[28, 108]


def test_summaries_count_images_and_leave_out_the_excluded(desk, answers, gating):
    def percentages():
        found = rows(saved(desk, answers, "conditions"))
        return {
            r["condition"]: (int(r["images"]), round(float(r["mean"])))
            for r in found
            if r["measurement"] == "% positive"
        }

    assert percentages() == {"control": (2, 17), "'=drug": (2, 83)}
    desk.do(desk.bench.images.mark, [answers.findings().id_of("d.png")], excluded=True)
    assert percentages() == {"control": (2, 17), "'=drug": (1, 67)}
    assert answers.findings().left_out == {"excluded": 1} and len(rows(saved(desk, answers, "objects"))) == 9
    assert [row["objects: positive"] for row in rows(saved(desk, answers, "images"))] == ["0", "1", "2"]
    assert len(ElementTree.fromstring(saved(desk, answers, "plot")).findall(".//{*}circle")) == 3


def test_the_command_gives_the_tables_and_labels_of_the_page(desk, answers, gating, tmp_path):
    desk.do(desk.bench.save_project)
    (tmp_path / "study.limner").write_bytes(desk.saved.popitem()[1])
    assert not main(["run", str(tmp_path / "study.limner"), "--out", str(tmp_path / "out"), "--jobs", "1"])
    zipped = desk.export_all()
    assert zipped == {name: (tmp_path / "out" / name).read_bytes() for name in zipped}
    assert [zipped["objects.csv"], zipped["by-condition.csv"]] == [
        saved(desk, answers, k) for k in ("objects", "conditions")
    ]


def test_annotations_hold_the_gated_objects_under_their_classes(desk, answers, gating):
    coco = json.loads(saved(desk, answers, "coco"))
    assert [image["file_name"] for image in coco["images"]] == [*BRIGHT]
    assert [each["name"] for each in coco["categories"]] == ["positive", "negative"]
    assert sorted(each["category_id"] for each in coco["annotations"]) == [1] * 6 + [2] * 6
    yolo = zipfile.ZipFile(io.BytesIO(saved(desk, answers, "yolo")))
    assert sorted(line[:1] for line in yolo.read("labels/control/b.txt").splitlines()) == [b"0", b"1", b"1"]
    features = json.loads(zipfile.ZipFile(io.BytesIO(saved(desk, answers, "geojson"))).read("d.geojson"))["features"]
    assert [each["properties"]["classification"] for each in features] == [
        {"name": "positive", "color": [230, 159, 0]}
    ] * 3


def test_named_classes_are_the_categories_and_a_filter_keeps_them(desk, as_file, spots):
    desk.open(*(as_file(f"{seed}.png", spots(seed)[0]) for seed in range(2)))
    classes = Classes().with_class(1, name="cat").with_class(3, name="dog").with_class(4, name="unused")
    desk.do(desk.session.edit, replace(desk.session.document, classes=classes))
    for entry, labels in zip(desk.session.project.images, ((1, 3), (3, 3)), strict=True):
        desk.do(desk.bench.open_entry, entry.id)
        for label, points in zip(
            (*labels, 2), ([(20, 25)], [(38, 64)], [(54, 4), (50, 42), (4, 46), (4, 85)]), strict=True
        ):
            desk.do(desk.session.draw, Stroke(label, 3, points))
    answers = Answers(desk.bench)

    def annotated():
        coco = json.loads(saved(desk, answers, "coco"))
        assert [each["name"] for each in coco["categories"]] == ["cat", "dog", "unused"]
        return [(each["image_id"], each["category_id"]) for each in coco["annotations"]]

    assert annotated() == [(1, 1), (1, 2), (2, 2), (2, 2)]
    desk.do(Gating(answers).add, FILTER)
    desk.do(Gating(answers).change, 0, threshold=500)
    assert annotated() == [(1, 2), (2, 2)]
    assert np.unique(limner.read_labels(desk.export_all()["0-labels.png"])).tolist() == [0, 3]


def test_a_row_and_its_object_find_each_other_in_any_order(desk, answers, gating):
    desk.do(gating.add, RATIO)
    findings = answers.findings()
    offered = offered_columns(findings, {"area": False})
    assert offered["mean / area"] and not (offered["area"] or offered["min_row"])
    listing = Listing.of(findings, ["mean"]).sorted("mean", falling=True)
    assert [listing.words["class"][code] for code in listing.table["class"]] == ["positive"] * 6 + ["negative"] * 6
    assert all(listing.rows_of(*listing.object_at(row)) == [row] for row in range(12))
    with pytest.raises(InputError, match="already"):
        gating.change(1, name="area")


def test_a_figure_of_a_volume_has_its_true_aspect_and_one_of_channels_names_them(desk, as_file):
    def drawn():
        return ElementTree.fromstring(figure(desk.viewer, display, FigureOptions(640)).data)

    display = Display(desk.viewer)
    desk.open(as_file("stack.npy", np.stack([field(1)] * 6)))
    desk.set("image", width=1, height=2, depth=4)
    assert drawn().get("height") == "480"
    desk.open(as_file("stains.png", np.dstack([field(1), field(2), field(3)])[::-1] * [1, 0, 1]), workspace="distance")
    keys = {rect.get("fill") for rect in drawn().findall("{*}rect")}
    assert {"red", "blue"} <= {text.text for text in drawn().findall("{*}text")}
    assert {each.colour for each in display.contrast.channels if not each.hidden} <= keys


def test_a_figure_has_strokes_and_a_tint_only_if_asked(seeded, spots):
    display = Display(seeded.viewer)
    seeded.do(seeded.session.draw, Stroke(1, 3, [(20, 25)]))

    def drawn(**options):
        svg = ElementTree.fromstring(figure(seeded.viewer, display, FigureOptions(900, **options)).data)
        address = svg.find("{*}image").get("{http://www.w3.org/1999/xlink}href")
        coloured = np.ptp(limner.read_image(b64decode(address.partition(",")[2])).data, axis=-1) > 0
        return svg.get("height"), len(svg.findall("{*}path")), bool(coloured[20, 25]), bool(coloured[26, 25])

    assert drawn() == ("600", 1, False, False)
    assert drawn(strokes=True, outlines=False) == ("600", 0, True, False)
    assert drawn(fill=True) == ("600", 1, True, True)
