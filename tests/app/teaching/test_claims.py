"""Walks every bundled lesson, and holds each step's answer and notice against what is computed and drawn."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import limner
from limner.edges import Basis
from limner.strokes import Stroke
from limner_app.state.teaching.scenes import GESTURES, value_of
from limner_app.state.teaching.snapshots import Snapshot

SAMPLES = Path(__file__).parents[3] / "static" / "samples"


@dataclass
class Seen:
    """What the page shows: `drawn` is the array under the layer, and `left` the one left of the line."""

    figures: dict
    drawn: np.ndarray
    left: np.ndarray | None
    charts: dict
    picture: bytes

    @classmethod
    def on(cls, viewer):
        assert viewer.status.state == "done", viewer.status.text
        drawn, left = (sheet and sheet.pictures[0].array for sheet in (viewer.result, viewer.compared))
        charts = {chart.title: chart for chart in viewer.charts}
        return cls(viewer.report.figures, drawn, left, charts, Snapshot.of(viewer).picture().data)

    def __getitem__(self, name):
        return self.figures[name]


def truth(name):
    return limner.read_labels(SAMPLES / f"{name}-truth.png")


def seeds(desk):
    _, after = yield
    assert after["Walkers at object"] == pytest.approx(after["Solved probability"], abs=0.08)
    assert 0.4 < after["Solved probability"] < 0.6
    _, after = yield
    voltage = after.drawn[48, 20:77]
    assert (voltage[0], voltage[-1]) == (1, 0)
    assert (np.diff(voltage) <= 0).all()
    assert after.drawn[15, 46] - after.drawn[15, 50] > 0.3 > 0.1 > after.drawn[48, 46] - after.drawn[48, 50]
    walker, cut = yield
    assert walker["Dice"] > 0.95 > 0.1 > cut["Dice"]
    assert np.count_nonzero(cut.drawn == 1) < 30
    walker, paths = yield
    assert paths["Precision"] < walker["Precision"] - 0.05
    low, high = yield
    assert high["Dice"] > low["Dice"] + 0.1
    for label in (1, 3):  # The disc and the square.
        wrong = [np.count_nonzero((each.drawn == label) != (truth("regions") == label)) for each in (low, high)]
        assert wrong[1] < wrong[0] / 4
    few, many = yield
    assert many["Agreement with exact"] > 0.95 > 0.85 > few["Agreement with exact"]
    assert (many.drawn == many.left).mean() > 0.95
    one, every = yield
    assert one["Objects"] == 1 < 16 < every["Objects"]
    assert every["Recall"] > 0.99
    published, enhanced = yield
    assert enhanced["Dice"] > 0.95 > 0.75 > published["Dice"]
    assert enhanced["Object F1"] == 1


def contour(desk):
    start, end = yield

    def overlap(seen):
        inside, outside = (np.divide(curve.y, np.sum(curve.y)) for curve in seen.charts["Densities"].curves)
        return np.sqrt(inside * outside).sum()

    assert overlap(end) < overlap(start) - 0.1
    assert end["Recall"] > 0.95 > 0.8 > end["Precision"]
    rough, smooth = yield
    assert smooth["Objects"] < 40 < 200 < rough["Objects"]
    assert smooth["Recall"] > 0.95 > 0.8 > smooth["Precision"]  # The leaf and the pebble stay.
    green, rust = yield
    assert green["Recall"] < 0.5 < 0.9 < rust["Recall"]
    assert "rust" in dict(Snapshot.of(desk.viewer).settings)["Template"]
    _, learned = yield
    assert learned["Dice"] > 0.95
    published, enhanced = yield
    assert published["Recall"] > 0.99
    assert enhanced["Precision"] > 0.95 > 0.8 > published["Precision"]


def distance(desk):
    plain, stochastic = yield
    assert plain.drawn[104, 132] == 0 < 70 < stochastic.drawn[104, 132]
    assert (stochastic.drawn - plain.drawn > 2).mean() > 0.25
    assert stochastic["SDT maximum error, px"] < 1.5
    mask, coverage = yield
    mask, discs = mask.drawn > 0, truth("discs") > 0
    assert coverage.drawn[mask & ~discs].mean() < 0.1 < 0.5 < coverage.drawn[discs & ~mask].mean()
    desk.do(desk.viewer.param.update, layer="One realisation")
    assert ((Seen.on(desk.viewer).drawn > 0) != discs).mean() < (mask != discs).mean() / 3
    few, many = yield
    assert 4 < abs(few.drawn - few.left).mean() / abs(many.drawn - many.left).mean() < 16
    loose, exact = yield
    assert abs(exact.drawn - exact.left).mean() < 0.5
    assert abs(loose.drawn - exact.drawn).mean() > 3 * abs(loose.left - exact.left).mean()
    _, objects = yield
    nuclei = len(np.unique(truth("nuclei"))) - 1
    assert 45 <= nuclei <= 55
    assert 1.7 < objects["Objects"] / nuclei < 2.3
    published, enhanced = yield
    assert abs(enhanced["Dice"] - published["Dice"]) < 0.02
    assert 1.8 < enhanced["Object F1"] / published["Object F1"] < 2.6


def edges(desk):
    noisy, denoised = yield
    assert denoised["Pratt's figure"] > 2 * noisy["Pratt's figure"]
    false = [each["Edge pixels, %"] * (1 - each["Edge precision"]) for each in (noisy, denoised)]
    assert false[1] < false[0] / 4
    assert denoised["Edge recall"] < noisy["Edge recall"] + 0.05
    yield
    filters = Basis.from_bytes(desk.session.document.step("edges").files["basis"].data).filters
    spectra = np.sort(abs(np.fft.fft2(filters)).reshape(63, 64) ** 2) / 64
    assert (spectra[:, -16:].sum(1) > 0.75).mean() > 0.85  # Each has few frequencies: for speckle this share is 0.6.
    right, too_high = yield
    clean = limner.read_image(SAMPLES / "camera.png").data.astype(float)
    likeness = [
        np.corrcoef(abs(each.drawn).ravel(), np.hypot(*np.gradient(clean)).ravel())[0, 1] for each in (right, too_high)
    ]
    assert likeness[1] > likeness[0] + 0.1
    flat = [np.count_nonzero(each.charts["Its shrinkage"].curves[0].y == 0) for each in (right, too_high)]
    assert flat[1] > flat[0]
    assert too_high["PSNR, dB"] < right["PSNR, dB"] - 1
    coarse, finer = yield
    desk.set(step=1)
    gain = finer["PSNR, dB"] - coarse["PSNR, dB"]
    assert gain > 1
    assert 0 < desk.viewer.report.figures["PSNR, dB"] - finer["PSNR, dB"] < gain / 4
    published, enhanced = yield
    assert 0.7 < enhanced["PSNR, dB"] - published["PSNR, dB"] < 1.5
    for part in (np.s_[:50, 300:], np.s_[300:480, 230:380]):  # The sky and the tripod.
        assert abs(enhanced.drawn - clean)[part].mean() < abs(published.drawn - clean)[part].mean()


@pytest.mark.parametrize("claims", [seeds, contour, distance, edges], ids=lambda claims: claims.__name__)
def test_each_step_does_what_it_claims(desk, tutor, begin, claims):
    key, judge = claims.__name__, claims(desk)
    begin(key)
    next(judge)
    for step in tutor.lesson.steps:
        last = step is tutor.lesson.steps[-1]
        assert step.question
        assert step.answer
        assert step.own_controls
        assert value_of(step.scene.document, key, "published")
        assert value_of(step.solution.document, key, "published") != last
        for name in {*step.own_controls} - {*GESTURES, "published"}:
            assert desk.viewer.plan.workspace.applies(name, desk.viewer.plan.scene)
        before = Seen.on(desk.viewer)
        assert not tutor.shows_notice
        desk.do(tutor.forward)
        after = Seen.on(desk.viewer)
        assert after.picture != before.picture
        assert {*step.figures} <= after.figures.keys()
        assert any(map(step.shows_plot, after.charts)) or not step.plot
        if last:
            with pytest.raises(StopIteration):
                judge.send((before, after))
        else:
            judge.send((before, after))
            desk.do(tutor.forward)


def test_the_lesson_on_cells_does_what_it_claims(desk, tutor, begin):
    def tried():
        """The ratio and the cells, before the step's task and after it."""
        seen = []
        for _ in range(2):
            seen += [desk.viewer.report.figures[tutor.step.figures[0]], desk.output("objects") > 0]
            desk.do(tutor.forward)
        return seen

    marker = limner.read_image(SAMPLES / "nuclear-1-marker.png").data
    begin("cells")
    nuclei = desk.output("nuclei") > 0
    of_ring, ring, of_whole, whole = tried()
    assert of_whole > 1.1 * of_ring
    assert marker[ring & ~nuclei].mean() > 1.1 * marker[whole & ~ring].mean()
    of_loose, loose, of_whole, whole = tried()
    assert of_loose > 1.05 * of_whole
    assert np.median(marker[loose & ~whole]) < np.median(marker[whole & ~nuclei]) / 4
    with_background, before, without, after = tried()
    assert 1 < with_background < without - 0.05
    np.testing.assert_array_equal(before, after)
    desk.set(background=None)
    assert desk.viewer.report.table["background"][0] == pytest.approx(8, abs=0.5)


def test_the_exercises_goals_need_work_and_can_be_met(desk, tutor, begin):
    def met():
        desk.do(tutor.check)
        return bool(tutor.attempt.met)

    begin("exercise")
    assert not met()
    desk.set(published_beta=900)
    assert not met()
    desk.do(desk.session.draw, Stroke(4, 3, [(215, 5), (222, 35), (190, 100), (222, 165), (190, 235)]))
    desk.do(
        desk.session.draw, Stroke(2, 3, [(175, 5), (195, 35), (160, 100), (195, 165), (160, 235), (20, 245), (10, 10)])
    )
    assert met()
    desk.do(tutor.forward)
    assert not met()
    joined = desk.viewer.report.figures["Objects"]
    desk.set(split=0.5)
    assert met()
    assert desk.viewer.report.figures["Objects"] > joined + 5
