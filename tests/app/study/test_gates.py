"""Filters, classifications and ratios: the screen, the exports and the script agree, and nothing is segmented again."""

import csv
import io
import runpy

import numpy as np
import pytest

import limner
from limner.strokes import Stroke
from limner_app.state.output import exports
from limner_app.state.project.document import File
from limner_app.state.project.gates import CLASSIFY, FILTER, Gate

GATES = (Gate(FILTER, "area", threshold=100), Gate(CLASSIFY, "mean", "area", "<", 0.6, "=dim"))


def discs():
    """Three discs of falling size, the last of which the filter drops."""
    rows, cols = np.indices((60, 110))
    inside = [np.hypot(rows - 30, cols - col) < radius for col, radius in ((22, 14), (60, 8), (92, 4.5))]
    return (30 + 160 * np.any(inside, 0) + np.random.default_rng(0).normal(0, 4, rows.shape)).astype(np.uint8)


def set_gates(desk, gates):
    desk.do(desk.session.edit, desk.session.document.with_step(desk.session.key, gates=gates))


@pytest.fixture
def gated(desk, as_file):
    desk.open(as_file("discs.png", discs()), workspace="distance")
    assert desk.viewer.report.figures["Objects"] == 3
    set_gates(desk, GATES)
    return desk


def test_the_screen_the_exports_and_the_script_agree(gated, tmp_path, monkeypatch):
    viewer = gated.viewer
    assert [viewer.report.figures[name] for name in ("Objects", "% =dim", "Objects, =dim")] == [2, 50, 1]
    assert [viewer.result.read(30, col) for col in (22, 60, 92)] == [["=dim #1"], ["not =dim #2"], []]
    objects, table = limner.read_labels(gated.export("objects.png")), gated.export("table.csv")
    assert objects[30, [22, 60, 92]].tolist() == [1, 2, 0]
    rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    assert [row["class"] for row in rows] == ["'=dim", "not =dim"] and "mean / area" in rows[0]
    script = exports.script(gated.bench.full_plan())
    monkeypatch.chdir(tmp_path)
    for name, data in (*((file.name, file.data) for file in script.files), ("run.py", script.text.encode())):
        (tmp_path / name).write_bytes(data)
    np.testing.assert_array_equal(runpy.run_path("run.py")["objects"], objects)
    assert (tmp_path / "limner-results/discs-objects.csv").read_bytes() == table


def test_gates_are_stored_and_undone_and_measure_nothing_again(gated):
    measured = gated.viewer.results.peek(gated.viewer.plan.measured)
    set_gates(gated, (Gate(FILTER, "area", threshold=300),))
    assert gated.viewer.report.figures["Objects"] == 1
    gated.do(gated.session.undo)
    assert gated.viewer.report.figures["Objects"] == 2
    assert gated.viewer.results.peek(gated.viewer.plan.measured) is measured
    gated.do(gated.bench.save_project)
    set_gates(gated, ())
    gated.open(File(*gated.saved.popitem()))
    assert gated.session.document.step("distance").gates == GATES


@pytest.mark.parametrize("key", ["seeds", "contour", "distance", "cells"])
def test_what_a_filter_drops_leaves_the_overlay_and_the_labels(seeded, key):
    seeded.do(seeded.session.draw, Stroke(1, 3, [(38, 64)]))
    seeded.do(seeded.session.show, key)
    for col in (25, 64) if key == "contour" else ():
        seeded.do(seeded.session.draw, Stroke(1, 1, [(8, col - 16), (54, col + 16)], "ellipse"))
    assert seeded.viewer.result.read(20, 25)
    set_gates(seeded, (Gate(FILTER, "centroid_col", threshold=45),))
    assert [bool(seeded.viewer.result.read(*pixel)) for pixel in ((20, 25), (38, 64))] == [False, True]
    assert (seeded.output()[[20, 38], [25, 64]] > 0).tolist() == [False, True]


def test_a_filter_decides_what_the_next_step_is_given(gated):
    gated.do(gated.session.show, "cells")
    assert gated.viewer.report.figures["Objects"] == 2


def test_a_measurement_that_is_gone_gives_no_result(gated):
    set_gates(gated, (Gate(FILTER, "area (µm²)"),))
    assert gated.viewer.status.state == "failed" and "“area (µm²)”" in gated.viewer.status.text
