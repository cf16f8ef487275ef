"""The answer that leads each result, and the table of a sweep."""

import numpy as np
import pytest

from limner.steps import drain
from limner_app.state.display.headlines import COVERED, headlines, in_brief
from limner_app.state.editing.sweeps import sweep


def said(figures, *noun):
    return [f"{each.text(figures[each.name])}{each.unit} {each.caption}" for each in headlines(figures, *noun)]


def test_a_figure_on_a_tile_says_what_it_is_unless_it_is_a_count():
    figures = {"Objects": 38, "Share of wound, %": 64.74, "Volume, mL": 255.2, "Noise σ": 2.081}
    assert [in_brief(*each) for each in figures.items()] == ["38", "64.7%", "255 mL", "Noise σ 2.08"]


def test_the_answer_comes_before_scores_and_leaves_out_diagnostics():
    counted = {"Iterations": 8, "Objects": 673, COVERED: 12.41}
    assert said(counted, "nuclei") == ["673 nuclei", "12.4% of the area"]
    assert said({"Dice": 0.9, "IoU": 0.8, "Volume, mL": 1206.3, "Objects": 1}) == [
        "1,206 mL volume",
        "1 object",
        "0.900 Dice",
    ]
    shares = {"Share of background, %": 70.0, "Share of wound, %": 30.0, "Objects": 2, "% positive": 50.0}
    assert said(shares) == ["30% is wound", "2 objects", "50% positive"]


def test_a_task_sets_figures_aside_and_a_class_with_a_share_does_not_name_its_pieces():
    figures = {"Share of wound, %": 30.0, "Objects": 97}
    assert said(figures, "wound") == ["30% is wound", "97 objects"]
    assert said(figures, "wound", ["Objects"]) == ["30% is wound"]


def test_a_method_with_figures_of_its_own_leads_with_the_first_two():
    assert said({"Sharpness": 0.5, "Passes": 3, "Energy": 1.0}) == ["0.500 Sharpness", "3 Passes"]
    assert said({}) == []


def test_the_area_is_that_of_the_objects(seeded):
    assert seeded.viewer.report.figures[COVERED] == pytest.approx(100 * np.mean(seeded.output("objects") > 0))


def test_the_noise_removed_is_the_difference_of_the_two_images(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="edges")
    removed = np.sqrt(np.mean((spots()[0] - desk.output("denoised")) ** 2))
    assert desk.viewer.report.figures["Noise removed, RMS"] == pytest.approx(removed, rel=1e-4)


def test_a_sweep_lists_its_values_and_names_its_axes(seeded):
    swept = drain(sweep(seeded.session.document, "beta", seeded.viewer.focus, seeded.bench.results()))
    table, chart = swept.listed(), swept.chart(COVERED, swept.values[2])
    assert table.first.tolist() == swept.values and [*table.columns][1:] == [*swept.table.columns]
    assert (chart.x_label, chart.y_label, chart.marker) == ("Edge sensitivity β", COVERED, 2)
    assert [*map(float, chart.names)] == swept.values
