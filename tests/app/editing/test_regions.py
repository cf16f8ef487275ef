"""Every workspace analyses the region alone, and gives its results in the whole image's frame."""

import runpy

import numpy as np
import pytest

import limner
from limner.regions import Region
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.engine import grid
from limner_app.state.output import exports
from limner_app.state.output.project_file import write_project
from limner_app.state.project.document import File

BOX = Stroke(1, 1, [(14, 42), (57, 86)], "box")
POLYGON = Stroke(1, 1, [(12, 44), (16, 88), (58, 84), (57, 50), (36, 38)], "polygon")
SEEDS = Stroke(1, 3, [(38, 60), (38, 68)]), Stroke(2, 3, [(18, 50), (20, 82)])


def confine(desk, stroke):
    desk.do(desk.viewer.corrector.confine, stroke)
    return desk.session.document.region


def results_in(desk, image, as_file, key, stroke, truth):
    desk.open(as_file("spots.png", image), workspace=key)
    desk.do(desk.bench.load, "truth", as_file("truth.png", truth))
    region = confine(desk, stroke)
    if stroke is POLYGON and key in ("distance", "cells"):  # The network alone sees a rim around a polygon.
        desk.set("distance", route="threshold")
    for each in SEEDS * (key == "seeds"):
        desk.do(desk.session.draw, each)
    outputs = {name: desk.output(name) for name in desk.viewer.plan.recipe.products.outputs}
    return region, outputs, desk.viewer.report


@pytest.mark.parametrize("stroke", [BOX, POLYGON], ids=["box", "polygon"])
@pytest.mark.parametrize("key", ["seeds", "contour", "distance", "cells", "edges"])
def test_nothing_outside_the_region_has_a_say(desk, as_file, spots, rng, key, stroke, tmp_path, monkeypatch):
    image, mask = spots()
    region, outputs, report = results_in(desk, image, as_file, key, stroke, mask)
    inside = region.place(np.ones(region.shape, bool), image.shape)
    spoiled = np.where(inside, image, rng.integers(0, 256, image.shape))
    _, again, other = results_in(desk, spoiled, as_file, key, stroke, mask | ~inside)
    np.testing.assert_equal(
        (again, dict(other.figures), dict(other.chosen)), (outputs, dict(report.figures), dict(report.chosen))
    )
    chief = next(iter(outputs.values()))
    assert chief.shape == image.shape and chief[inside].any() and not chief[~inside].any()
    if key == "edges":
        assert report.figures["Edge pixels, %"] == pytest.approx(100 * chief[inside].mean())
    else:
        assert report.figures["Objects"] == 1
        found, truth = chief > 0, mask & inside
        assert report.figures["Dice"] == pytest.approx(2 * (found & truth).sum() / (found.sum() + truth.sum()))
        assert (report.table["centroid_row"][0], report.table["centroid_col"][0]) == pytest.approx((38, 64), abs=1)

    script = exports.script(desk.bench.full_plan())
    for file in (*script.files, File("run.py", script.text.encode())):
        (tmp_path / file.name).write_bytes(file.data)
    monkeypatch.chdir(tmp_path)
    np.testing.assert_array_equal(runpy.run_path("run.py")[next(iter(outputs))], chief)


def test_the_network_counts_what_an_outline_cuts_as_it_does_in_the_whole_image(desk, as_file, rng):
    rows, cols = np.indices((150, 150))
    centres = [(26 + 27 * n, 135 - 27 * n) for n in range(5)] + [(30, 30), (70, 25)]  # Five reach just inside.
    discs = np.sqrt((1 - np.min([np.hypot(rows - row, cols - col) / 11 for row, col in centres], axis=0) ** 2).clip(0))
    image, outside = 40 + 40 * discs + rng.normal(0, 8, discs.shape), rows + cols > 149

    def objects(image):
        desk.open(as_file("discs.npy", image), workspace="distance")
        desk.set(min_size=4)
        confine(desk, Stroke(1, 1, [(0, 0), (0, 149), (149, 0)], "polygon"))
        return desk.output("objects")

    found, whole = objects(image), limner.find_objects(image) * ~outside
    assert found.max() == 7 and np.count_nonzero((found > 0) != (whole > 0)) < 50
    np.testing.assert_array_equal(objects(np.where(rows + cols > 170, rng.uniform(40, 80, discs.shape), image)), found)
    np.testing.assert_array_equal(objects(np.where(outside, 900, image)), objects(np.where(outside, -300, image)))


def test_a_box_gives_what_the_cropped_image_gives_and_at_full_resolution(desk, as_file, spots, monkeypatch):
    monkeypatch.setattr(grid, "LARGEST_UNREDUCED", 3000)
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    region = confine(desk, BOX)
    assert grid.Grid.choose((60, 90), (1, 1), None, False, region).shape == (44, 45)
    expected = region.place(limner.find_objects(spots()[0][14:58, 42:87]), (60, 90))
    np.testing.assert_array_equal(limner.read_labels(desk.export("objects.png")), expected)
    assert (desk.viewer.result.read(38, 64), desk.viewer.result.read(20, 25)) == (["object 1"], [])
    desk.saved.clear()
    desk.do(desk.bench.save_project)
    desk.open(*(File(*saved) for saved in desk.saved.items()))
    assert desk.session.document.region == region
    assert confine(desk, Stroke(1, 1, [(-5, -5), (99, 99)], "box")) is None
    with pytest.raises(limner.InputError, match="larger"):
        confine(desk, Stroke(1, 1, [(5, 5), (7, 50)], "box"))


def test_the_command_gives_each_image_its_own_region(desk, as_file, spots, tmp_path):
    files = [as_file(f"{name}.png", spots(seed)[0]) for seed, name in enumerate(("first", "second"))]
    desk.open(files[0], workspace="distance")
    confine(desk, POLYGON)
    for file in (*files, File("p.limner", write_project(desk.session.project).data)):
        (tmp_path / file.name).write_bytes(file.data)
    paths = [str(tmp_path / name) for name in ("p.limner", "first.png", "second.png")]
    main(["run", *paths, "--out", str(tmp_path / "out"), "--jobs", "1"])
    first, second = (limner.read_labels(next(tmp_path.rglob(f"{file.stem}-objects.png"))) for file in files)
    np.testing.assert_array_equal(first, desk.output("objects"))
    assert (first.max(), second.max()) == (1, 2)


def test_objects_that_a_polygon_cuts_count_as_on_the_border(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    confine(desk, Stroke(1, 1, [(0, 0), (0, 89), (59, 89), (59, 50), (20, 25), (0, 5)], "polygon"))
    assert desk.viewer.report.figures["Objects"] == 2
    desk.set(keep_border=False)
    assert desk.viewer.report.figures["Objects"] == 1


def test_work_outside_a_region_waits_there_even_through_accepting(desk, as_file, spots):
    corrector = desk.viewer.corrector
    desk.open(as_file("spots.png", spots()[0]))
    desk.do(corrector.draw, Stroke(1, 3, [(20, 25)]), "seeds")
    desk.do(desk.bench.act, "Accept object")
    desk.do(corrector.correct, "add", Stroke(1, 5, [(52, 8)]), "seeds")
    before = desk.output("objects")
    confine(desk, BOX)
    with pytest.raises(limner.InputError, match="outside the region"):
        desk.do(corrector.draw, Stroke(1, 3, [(20, 25)]), "seeds")
    desk.do(corrector.draw, SEEDS[0], "seeds")
    desk.do(desk.bench.act, "Accept object")
    assert (desk.viewer.report.figures["Objects"], desk.viewer.report.notices) == (1, ())
    inside = desk.output("objects") > 0
    confine(desk, Stroke(1, 1, [(0, 0), (59, 89)], "box"))
    np.testing.assert_array_equal(desk.output("objects") > 0, (before > 0) | inside)
    assert desk.viewer.report.figures["Objects"] == 3


def test_a_box_in_a_volume_keeps_strokes_corrections_and_exports_in_place(desk, as_file, rng):
    ball = np.linalg.norm(np.indices((24, 30, 40)).T - (14, 15, 26), axis=-1).T < 5
    desk.open(as_file("ball.npy", 100.0 * (ball | ball[::-1, :, ::-1]) + rng.normal(0, 1, ball.shape)))
    confine(desk, Stroke(1, 1, [(6, 19), (24, 36)], "box", (0, 14)))
    assert confine(desk, Stroke(1, 1, [(6, 19), (21, 36)], "box", (1, 15))) == Region((6, 6, 19), (22, 25, 37))
    desk.do(desk.session.draw, Stroke(1, 1, [(15, 24), (15, 28)], plane=(0, 14)))
    desk.do(desk.session.draw, Stroke(2, 1, [(7, 7), (7, 23), (20, 23)], plane=(2, 26)))
    desk.do(desk.viewer.corrector.correct, "erase", Stroke(0, 1, [(14, 26)], plane=(1, 15)), "seeds")
    ball[14, 15, 26] = False
    np.testing.assert_array_equal(limner.read_labels(desk.export("labels.tiff")), ball)
    assert [desk.viewer.result.across((0, at)).read(15, 27) for at in (2, 14)] == [[], ["object #1"]]
    desk.do(desk.session.show, "edges")
    desk.do(desk.session.go_to, slice=2)
    assert "outside the region" in desk.viewer.status.text
