"""The Cells workspace."""

import numpy as np

RADII = [np.hypot(*(np.indices((80, 120)) - np.c_[[40, col]][..., None])) for col in (30, 85)]
NEAREST = np.minimum(*RADII)
NOISE = np.random.default_rng(0).normal(0, 2, (2, 80, 120))
NUCLEI = 20 + 200 * (NEAREST < 9) + NOISE[0]
STAIN = np.select([RADII[0] < 9, RADII[1] < 9, NEAREST < 20], [200, 50, 100], 10) + NOISE[1]


def assert_ratios(desk):
    assert desk.viewer.report.notices == ()
    table = desk.viewer.report.table
    np.testing.assert_allclose(sorted(table["nucleus_to_cytoplasm"]), [40 / 90, 190 / 90], rtol=0.12)
    np.testing.assert_allclose(table["background"], 9.5, atol=0.3)  # The file rounds down.
    np.testing.assert_allclose(table["cell_area"], np.pi * 20**2, rtol=0.1)


def test_the_cytoplasm_may_be_another_channel_of_the_open_file(desk, as_file):
    desk.open(as_file("both.png", np.dstack([NUCLEI, 0 * NUCLEI, STAIN]).clip(0)), workspace="cells")
    desk.set("distance", channel="red")
    assert_ratios(desk)  # The empty green channel is passed over.
    assert desk.viewer.report.table["nucleus_mean_red"].min() > 180
    desk.set(channel="red")
    assert "own channel" in desk.viewer.report.notices[0]
    desk.set(channel="blue")
    assert_ratios(desk)


def test_the_cytoplasm_may_be_a_second_file_which_other_images_do_not_share(desk, as_file):
    desk.open(as_file("nuclei.png", NUCLEI), workspace="cells")
    assert "own channel" in desk.viewer.report.notices[0]
    desk.do(desk.bench.load, "marks", as_file("stain.png", STAIN))
    desk.do(desk.session.clear)
    assert_ratios(desk)
    files = {"a.png": NUCLEI[::-1], "a_cytoplasm.png": STAIN[::-1], "b.png": NUCLEI[:, ::-1]}
    desk.add(*(as_file(name, image) for name, image in files.items()))
    made = desk.export_all()
    assert "nucleus_to_cytoplasm" in made["objects.csv"].decode()
    assert "b_cytoplasm" in made["summary.csv"].decode()


def test_a_confluent_field_says_that_it_has_no_background_until_one_is_typed(desk, as_file):
    stain = np.select([NEAREST < 9, RADII[0] < RADII[1]], [200, 100], 120) + 8 * np.sin(NEAREST) + NOISE[1]
    desk.open(as_file("nuclei.png", NUCLEI), workspace="cells")
    desk.do(desk.bench.load, "marks", as_file("stain.png", stain))
    assert "No background" in desk.viewer.report.notices[0]
    desk.set(background=80)
    assert desk.viewer.report.notices == ()
    np.testing.assert_allclose(sorted(desk.viewer.report.table["nucleus_to_cytoplasm"]), [3, 6], rtol=0.15)
