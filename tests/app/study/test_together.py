"""Features in combination: the screen, the kept results, the exports and the command give one answer."""

import csv
import io
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile

import instruments
import limner
from limner.objects import Classes, Correction
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.answers import exports
from limner_app.state.answers.findings import Answers
from limner_app.state.editing import slides, steps
from limner_app.state.editing.classes import ClassList
from limner_app.state.output import exports as outputs
from limner_app.state.output.project_file import write_project
from limner_app.state.project.document import IMAGE, File
from limner_app.state.project.gates import CLASSIFY, FILTER, Gate
from limner_app.state.study.jobs import Job

ROWS, COLS = np.indices((64, 96))
NUCLEI = ((18, 18), (18, 50), (44, 76))
COUNT = "count of Distance 2"


def discs(radius, *centres):
    inside = np.any([np.zeros_like(ROWS), *(np.hypot(ROWS - r, COLS - c) < radius for r, c in centres)], 0)
    return (np.random.default_rng(0).normal(12, 2, ROWS.shape) + 190 * inside).astype(np.uint8)


def tiff(name, data, **metadata):
    tifffile.imwrite(stream := io.BytesIO(), data, ome=True, photometric="minisblack", metadata=metadata)
    folder, _, name = name.rpartition("/")
    return File(name, stream.getvalue(), folder)


def field(name, nuclei, *spots):
    return tiff(name, np.stack([discs(12, *nuclei), discs(3, *spots)]), axes="CYX", Channel={"Name": ["DAPI", "FISH"]})


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def saved(desk, key):
    desk.do(exports.export, Answers(desk.bench), key)
    return desk.saved.popitem()[1]


def edit(desk, **changes):
    desk.do(desk.session.edit, replace(desk.session.document, **changes))


def gate(desk, *gates):
    desk.do(desk.session.edit, desk.session.document.with_step(desk.session.key, gates=gates))


def count_within(desk):
    source = desk.viewer.plan.scene.source
    desk.do(desk.session.edit, steps.counting_within(desk.session.document, desk.session.key, source))


@pytest.fixture
def foci(desk):
    """Three fields, the last of them empty, with a step that counts the spots within their nuclei."""
    first = field("ctrl/a.tif", NUCLEI, (13, 14), (23, 22), (18, 50), (52, 20))
    desk.open(first, field("drug/b.tif", NUCLEI[:2], (18, 18)), field("drug/c.tif", ()), workspace="distance")
    count_within(desk)
    return desk


def test_each_nucleus_has_its_count_of_spots_in_the_page_a_script_and_the_command(foci, tmp_path, monkeypatch):
    foci.do(foci.session.show, "distance")
    assert foci.viewer.report.table[COUNT].tolist() == [2, 1, 0]
    gate(foci, Gate(CLASSIFY, COUNT, threshold=1))
    images = rows(saved(foci, "images"))
    assert [(row["objects"], row[f"mean of {COUNT}"]) for row in images][:2] == [("3", "1.0"), ("2", "0.5")]
    assert images[2]["objects"] == "0" and float(images[1]["% positive"]) == 50

    monkeypatch.chdir(tmp_path)
    Path("a.tif").write_bytes(foci.session.document.image[0].data)
    exec(outputs.script(foci.bench.full_plan()).text, variables := {})
    assert variables["table"][COUNT].tolist() == [2, 1, 0]
    Path("a.limner").write_bytes(write_project(foci.session.project).data)
    assert main(["run", "a.limner", "a.tif", "--out", "out", "--jobs", "1"]) == 0
    assert [row[COUNT] for row in rows(Path("out/objects.csv").read_bytes())] == ["2", "1", "0"]


def test_the_counts_follow_the_spots_own_step_and_can_filter_what_comes_after(foci):
    foci.do(foci.session.correct, Correction("delete", Stroke(1, 1, [(13, 14)])))
    assert "mean of parent" not in rows(saved(foci, "images"))[0]
    foci.do(foci.session.show, "distance")
    assert foci.results()["a.tif"].table[COUNT].tolist() == [1, 1, 0]
    gate(foci, Gate(FILTER, COUNT, threshold=1))
    foci.do(foci.session.edit, steps.with_name(foci.session.document, "distance-2", "Spots"))
    foci.do(foci.session.show, "cells")
    assert [each.figures["Objects"] for each in foci.results().values()] == [2, 1, 0]
    foci.set("distance-2", min_size=500)
    assert [each.figures["Objects"] for each in foci.results().values()] == [0, 0, 0]


def test_cells_and_what_is_counted_within_take_the_class_of_their_nucleus(foci):
    edit(foci, classes=Classes().added("tumour").added("stroma"), workspace="distance")
    foci.do(foci.viewer.corrector.correct, "classify", Stroke(2, 1, [NUCLEI[1]]), "distance")
    for step, expected in (("distance-2", ["tumour", "stroma", "tumour"]), ("cells", ["tumour", "stroma", "tumour"])):
        foci.do(foci.session.show, step)
        assert foci.viewer.report.table["class"].tolist() == expected
    foci.do(foci.viewer.corrector.correct, "classify", Stroke(1, 1, [NUCLEI[1]]), "cells")
    assert foci.viewer.report.table["class"].tolist() == ["tumour"] * 3


def test_an_override_that_is_the_default_is_a_result_of_its_own(desk):
    movies = (tiff(f"{n}.tif", np.stack([discs(9, *NUCLEI[:n]), discs(9, *NUCLEI)]), axes="TYX") for n in (1, 2))
    desk.open(*movies, workspace="distance")
    desk.set(IMAGE, time=1)
    assert [each.figures["Objects"] for each in desk.results().values()] == [3, 3]
    desk.session.only_here = True
    desk.set(IMAGE, time=0)
    assert [each.figures["Objects"] for each in desk.results().values()] == [1, 3]


def test_annotations_of_a_slides_level_or_part_lie_on_the_slide(desk):
    desk.open(File("slide.tif", instruments.slide(np.kron(discs(9, NUCLEI[2]), np.ones((2, 2), np.uint8)))))
    desk.do(desk.session.show, "distance")
    for choice in ({"resolution": 1}, {"resolution": None, "part": "32,80,128,192"}, {"resolution": 1}):
        desk.do(slides.choose, desk.bench, **choice)
        (ring,) = json.loads(saved(desk, "geojson"))["features"][0]["geometry"]["coordinates"]
        assert (np.min(ring, 0) + np.max(ring, 0)) / 2 == pytest.approx((153, 89), abs=2)
    assert json.loads(saved(desk, "coco"))["images"][0]["file_name"] == "slide-level1-part32_80_128_192.png"


def test_an_image_in_another_unit_is_known_to_lack_a_measurement(desk):
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    desk.open(tiff("a.tif", discs(9, *NUCLEI), **sizes), tiff("b.tif", discs(8, *NUCLEI)), workspace="distance")
    desk.results()
    findings = Answers(desk.bench).findings()
    assert [findings.lacking(name) for name in ("area (µm²)", "area", "mean")] == [1, 1, 0]


def test_an_image_of_another_bit_depth_is_flagged(desk):
    image = discs(9, *NUCLEI)
    desk.open(*(tiff(f"{n}.tif", image * np.uint16(n)) for n in (200, 201)), tiff("a.tif", image), workspace="distance")
    assert ["uint8" in each.outlier for each in desk.results().values()] == [False, False, True]


@pytest.fixture
def tissues(desk, as_file):
    """Two images of two bright discs of "tumour" and a dim one of "stroma, loose", which strokes on the first teach."""
    images = (discs(6, NUCLEI[1]) // 2 + discs(12, NUCLEI[0]) // 2 + discs(r, NUCLEI[2]) // 5 for r in (12, 14))
    desk.open(*(as_file(f"{n}.png", image) for n, image in enumerate(images)))
    edit(desk, classes=(classes := Classes().added("tumour").added("stroma, loose")))
    desk.set(unseeded=True)
    for number, points in enumerate(([(50, 5), (40, 50)], [(14, 18), (22, 18)], [(40, 76), (48, 76)])):
        desk.do(desk.session.draw, Stroke(classes.label(number), 5, points))
    return desk


def test_shares_by_image_follow_a_filter_as_those_on_the_screen_do(tissues):
    before = tissues.viewer.report.figures["Share of tumour, %"]
    gate(tissues, Gate(FILTER, "area", threshold=200))
    shown, first = tissues.viewer.report.figures, rows(saved(tissues, "images"))[0]
    assert 0 < shown["Share of tumour, %"] < before
    for name in ("Share of tumour, %", "Share of stroma, loose, %"):
        assert float(first[name]) == pytest.approx(shown[name])


def test_a_file_of_classes_brings_their_names_to_another_project_and_forgets_a_removed_one(tissues):
    desk, document = tissues, tissues.session.document
    desk.do(desk.bench.act, "Keep classes for other images")
    desk.do(desk.bench.save_stored, desk.session.document.step("seeds").files["colours"])
    desk.open(*desk.session.project.images[1].own.image)
    desk.add(File(*desk.saved.popitem()))
    assert desk.session.document.classes == document.classes
    assert {*desk.viewer.report.table["class"].tolist()} == {"tumour", "stroma, loose"}
    desk.do(ClassList(desk.viewer).remove, 2)
    assert {*desk.viewer.report.table["class"].tolist()} == {"tumour"}


def test_a_new_class_takes_no_seeds_from_class_255():
    classes = Classes().with_class(1).with_class(255).added("new")
    assert [classes.number(classes.label(number)) for number in classes.numbers] == [1, 3, 255]


def test_pages_that_a_tiff_does_not_name_are_said_to_be_planes_and_time_points():
    tifffile.imwrite(stream := io.BytesIO(), np.zeros((2, 5, 8, 8), np.uint8), photometric="minisblack")
    assert "taken as 2 time points of 5 planes" in limner.read_image(stream.getvalue()).notices[0]


def assert_one_answer(desk):
    """The screen, the kept results, the zip, COCO and a computation from nothing hold the same objects."""
    kept, project, zipped = desk.results(), desk.session.project, desk.export_all()
    desk.do(lambda: None)  # The screen may have been lent something meanwhile.
    counted = [entry for entry in project.images if not entry.excluded]
    pooled, summary = (rows(zipped.get(name, b"")) for name in ("objects.csv", "summary.csv"))
    for entry in counted:
        fresh = Job.of(project, entry, desk.session._models)()
        assert bool(fresh.error) == bool(kept[entry.name].error), (fresh.error, kept[entry.name].error)
        if fresh.error:
            continue
        assert kept[entry.name].table.to_csv() == fresh.table.to_csv()
        assert len([row for row in pooled if row["image"] == entry.name]) == len(fresh.table)
        row = next(row for row in summary if row["image"] == entry.name)
        figures = {name: value for name, value in fresh.figures.items() if not name.startswith("Iterations")}
        assert {name: float(row[name] or "nan") for name in figures} == pytest.approx(figures, nan_ok=True)
        for file in fresh.files:
            np.testing.assert_array_equal(limner.read_labels(zipped[file.name]), limner.read_labels(file.data))
        objects = kept[entry.name].labels()
        assert np.unique(objects[objects > 0]).tolist() == fresh.table.first.tolist()
        if entry.id == project.current:
            assert desk.viewer.report.table.to_csv() == fresh.table.to_csv()
            np.testing.assert_array_equal(desk.output("objects"), objects)
        if "centroid_row" in fresh.table.columns:
            centres = [np.argwhere(objects == number)[:, 0].mean() for number in fresh.table.first]
            assert fresh.table["centroid_row"].tolist() == pytest.approx(centres)
    if pooled:
        assert len(json.loads(saved(desk, "coco"))["annotations"]) == len(pooled)


@pytest.mark.parametrize("seed", range(2))
def test_after_random_work_on_a_project_every_answer_agrees(foci, seed):
    desk, session, corrector, rng = foci, foci.session, foci.viewer.corrector, np.random.default_rng(seed)
    edit(desk, classes=Classes().added("=1+1").added("<b>"))

    def pick(choices):
        return choices[rng.integers(len(choices))]

    def correct():
        row, col = pick(NUCLEI)
        kind = pick(["delete", "classify", "paint", "erase", "add"])
        stroke = Stroke(pick([1, 2]), 5, [(row, col), (row + 14, col)][: 1 + (kind in ("paint", "add"))])
        desk.do(corrector.correct, kind, stroke, session.key)

    def paint():
        desk.do(session.show, "seeds")
        desk.set(unseeded=pick([False, True, True]))
        for stroke in (Stroke(pick([1, 255]), 5, [(14, 18), (22, 18)]), Stroke(2, 3, [(36, 8), (34, 56)])):
            desk.do(corrector.draw, stroke, "seeds")

    def confine():
        corners = [(2, 3), (pick([40, 62]), 4), (60, 66), (3, pick([50, 92]))]
        desk.do(
            corrector.confine,
            Stroke(1, 1, corners, tool="polygon") if pick([0, 1]) else Stroke(1, 1, corners[::2], tool="box"),
        )

    def slide():
        session.only_here = pick([False, True])
        desk.set(*pick([("distance",), ("distance-2",)]), min_size=pick([None, 10, 430]))

    def gates():
        size = "cell_area" if session.key == "cells" else "area"
        gate(
            desk, *pick([(), (Gate(FILTER, size, threshold=pick([26, 440])),), (Gate(CLASSIFY, size, threshold=440),)])
        )

    def reopen():
        before = {name: each.table and each.table.to_csv() for name, each in desk.results().items()}
        desk.add(write_project(session.project))
        assert {name: each.table and each.table.to_csv() for name, each in desk.results().items()} == before

    actions = (
        *(correct, correct, paint, confine, slide, gates, reopen),
        lambda: desk.do(session.show, pick(["distance", "distance-2", "cells"])),
        lambda: desk.do(desk.bench.open_entry, pick(session.project.images).id),
        lambda: desk.do(desk.bench.images.mark, [pick(session.project.images[1:]).id], excluded=pick([False, True])),
        lambda: desk.do(pick([session.undo, session.redo])),
    )
    for _ in range(24):
        with suppress(limner.InputError):  # Such as a correction that would change nothing.
            pick(actions)()
        assert_one_answer(desk)
