"""Time points, slices, spacing and reduced copies: each result belongs to the right pixels."""

import io

import numpy as np
import pytest
import tifffile

from limner.io import write_labels
from limner.objects import Correction
from limner.strokes import Stroke
from limner_app.state.project.document import File


def film(name, frames):
    stream = io.BytesIO()
    tifffile.imwrite(stream, np.array(frames, np.uint8), imagej=True, metadata={"axes": "TYX"})
    return File(name, stream.getvalue())


@pytest.fixture
def filmed(desk, spots):
    desk.open(film("film.tif", [spots(0)[0], spots(1)[0][::-1]]), workspace="distance")
    return desk


def test_a_truth_with_time_points_follows_the_image(filmed, spots):
    filmed.do(filmed.bench.load, "truth", film("truth.tif", [spots()[1], spots()[1][::-1]]))
    for time in (0, 1):
        filmed.set("image", time=time)
        assert filmed.viewer.report.figures["Dice"] > 0.95
    assert b"time" in filmed.export("metrics.csv")
    assert list(filmed.saved) == ["film-time1-metrics.csv"]


def test_a_correction_stays_on_its_time_point(filmed):
    filmed.do(filmed.session.correct, Correction("delete", Stroke(1, 1, [(30, 64)])))
    for time, count in ((1, 2), (0, 1)):
        filmed.set("image", time=time)
        assert filmed.viewer.report.figures["Objects"] == count


@pytest.mark.parametrize(
    ("own", "typed", "spacing"),
    [
        ((2, 0.5, 0.5), {"unit": "nm"}, (2000, 500, 500)),
        ((2, 0.5, 0.5), {"unit": "nm", "width": 400}, (2000, 400, 400)),
        ((3, 2, 1), {"width": 1.5}, (3, 2, 1.5)),
        (None, {"height": 0.5}, (0.5, 0.5, 0.5)),
        (None, {"width": 0.5, "height": 1, "depth": 4}, (4, 1, 0.5)),
    ],
)
def test_typed_spacing_joins_the_files_own(desk, own, typed, spacing):
    desk.open(File("a.tif", write_labels(np.ones((5, 6, 7), int), format="tiff", spacing=own, unit=own and "µm")))
    desk.set("image", **typed)
    assert desk.viewer.plan.scene.spacing == pytest.approx(spacing)


def test_a_pin_on_other_pixels_and_a_layer_that_has_gone_are_not_compared(desk):
    desk.open(File("storm.csv", b"x [nm],y [nm]\n0,0\n900,400\n300,800\n"))
    desk.set("image", pixel_size=20.0)
    desk.do(desk.viewer.pin)
    assert desk.viewer.comparing
    desk.set("image", pixel_size=10.0)
    assert (desk.viewer.comparing, desk.viewer.compared) == ("", None)
    desk.do(desk.viewer.param.update, compare="Plain EDT")
    assert desk.viewer.comparing
    desk.set(rival="opening")
    assert not desk.viewer.comparing
