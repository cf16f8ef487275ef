"""The Edges workspace: its switch, its baselines, and work that version 1 stored."""

from pathlib import Path

import numpy as np
import pytest

import limner
from limner.grid.filters import gaussian
from limner_app.state.output.sharing import read_fragment
from limner_app.state.project.document import File
from limner_app.state.teaching.lessons import read_lesson
from limner_app.state.workspaces import WORKSPACES

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERSION_1_LINK = (
    "#share=eNqdj8FywyAMRP9FZ08ntUlc8yuZHFSQXSYYGAlPDx7_e-S46aW3nmB3WT2xwnfmuxR0BBbITyTQgOBc4m44nIlRnTDjpMZ1haTWb_J"
    "W0qSpD9qr6namHUbTduf-Y7z0nx0NbU8n77szDu_GXGC7NVB5qV9g0xJjAy4SppeQSkXAri_cCgVZQZX4aaccZIdPuIgE7W17h_Ndt7ZXHe0yM"
    "7kactrfazqGSD9XyQu7Q6g6vvqH4OnJYIUULHoeS4E1_0Vt2wN_QngF"
)


@pytest.fixture
def noisy(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="edges")
    desk.do(desk.bench.load, "clean", as_file("clean.png", 60 + 120 * spots()[1]))
    return desk


def shown(desk):
    """The main controls, and the number of charts."""
    workspace, scene = desk.viewer.plan.workspace, desk.viewer.plan.scene
    main = [name for name in workspace.controls() if workspace.applies(name, scene) and not workspace.is_advanced(name)]
    return main, desk.viewer.charts


def test_results_controls_and_charts_follow_the_switch(noisy, spots):
    assert "network" in noisy.viewer.plan.workspace.variant.about
    controls, charts = shown(noisy)
    assert "step" not in controls
    assert not any("shrinkage" in chart.title for chart in charts)
    noisy.set(published=True)
    controls, charts = shown(noisy)
    assert "step" in controls
    assert any("shrinkage" in chart.title for chart in charts)
    np.testing.assert_array_equal(noisy.output(), limner.detect_edges(spots()[0], published=True).edges)
    noisy.set(denoiser="nlm")
    assert "ICA" not in noisy.viewer.plan.workspace.variant.heading
    assert not (noisy.viewer.charts or noisy.viewer.plan.recipe.actions)


def test_a_baseline_layer_has_its_own_scores_and_says_what_is_exported(noisy):
    ours = noisy.viewer.report.figures
    noisy.do(noisy.viewer.param.update, layer="Sobel alone")
    theirs = noisy.viewer.report
    assert "“Sobel alone”. Exports hold" in theirs.notices[0]
    noisy.do(noisy.viewer.param.update, layer=None)
    noisy.set(denoiser="none", detector="sobel")
    assert theirs.figures == noisy.viewer.report.figures != ours


def test_the_peak_of_the_psnr_is_shown(noisy):
    figures = noisy.viewer.report.figures
    assert figures["PSNR's peak"] == 255
    assert figures["PSNR, dB"] == pytest.approx(20 * np.log10(255 / figures["eRMS"]))


def test_a_version_1_project_with_a_basis_gives_its_result_under_published(desk):
    desk.open(File("old.limner", (FIXTURES / "version-1-edges.limner").read_bytes()))
    assert (desk.viewer.plan.workspace.published, desk.viewer.plan.workspace.step) == (True, 4)
    np.testing.assert_allclose(desk.output("denoised")[20, 17:23], [155.8, 164.2, 158.6, 147.8, 65.5, 59.3], atol=1)


def test_a_version_1_link_and_lesson_set_the_switch(desk):
    def published(document):
        return WORKSPACES["edges"].of(document.step("edges").parameters).published

    assert published(desk.do(read_fragment, VERSION_1_LINK, desk.bench.samples)[0])
    script = File("old.toml", (FIXTURES / "version-1-lessons" / "edges.toml").read_bytes())
    steps = desk.do(read_lesson, (script,), desk.bench.samples).steps
    assert [published(step.solution.document) for step in steps] == [False, True, True, True]
    assert steps[0].solution.document.step("edges").parameters["denoiser"] == "own"


def test_plain_canny_is_a_layer_and_a_detector(noisy, spots):
    assert "Plain Canny" in noisy.viewer.plan.recipe.drawing.layers
    noisy.set(detector="canny")
    np.testing.assert_array_equal(noisy.output(), limner.detect_edges(spots()[0], detector="canny").edges)


def test_every_slice_gives_the_edges_of_the_whole_volume(desk, as_file, spots):
    volume = np.stack([spots(seed)[0] for seed in range(6)])
    desk.open(as_file("stack.npy", volume), workspace="edges")
    assert desk.output().shape == volume.shape[1:]
    desk.set(every_slice=True)
    np.testing.assert_array_equal(desk.output(), limner.detect_edges(volume).edges)
    np.testing.assert_array_equal(limner.read_image(desk.export("denoised.tiff")).data, limner.denoise(volume))
    desk.set("image", noise="gaussian")
    for layer in ("Removed noise", "Edge strength", "Plain Canny", "Non-local means + Canny"):
        desk.do(desk.viewer.param.update, layer=layer)
        assert desk.viewer.report.figures["Pratt's figure"] > 0.8, desk.viewer.status.text


@pytest.mark.parametrize("axis", [0, 2])
def test_a_slice_with_nothing_on_it_takes_its_noise_from_the_volume(desk, as_file, axis):
    noise = gaussian(np.random.default_rng(0).normal(size=(12, 64, 64)), (0, 1, 1))
    volume = 5 * noise / noise.std()
    volume[2:, 20:44, 20:44] += 100
    desk.open(as_file("scan.npy", np.moveaxis(volume, 0, axis)), workspace="edges")
    desk.set("image", axis=axis, slice=0)
    assert limner.denoise(volume[0]).std() > 4
    assert desk.output("denoised").std() < 2
