"""Each workspace, from an uploaded file to a result that equals Python's."""

import csv
import io

import imagecodecs
import numpy as np
import pytest
import skimage.data
import tifffile
from playwright.sync_api import expect

import limner
from browser.driver import App, assert_same_labels, spots, upload
from limner.edges import Basis
from limner.scenes.leaves import leaf_scene
from limner.scenes.masks import corrupt, discs
from limner.strokes import Stroke, paint


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def metrics(app):
    return next(csv.DictReader(io.StringIO(app.export("metrics.csv").decode("utf-8-sig"))))


def test_the_first_screen_has_a_sample_and_its_result(app):
    assert app.figure("Objects") > 0
    expect(app.page.locator("#poster")).to_have_count(0)
    app.menu("Export")
    app.button("A figure of this image").click()
    app.page.get_by_role("spinbutton", name="Width").fill("384")
    app.page.get_by_label("Tint inside them").check()
    view = limner.read_image(app.download(app.button("Save as PNG").click)).data.astype(int)
    assert view.shape[:2] == (303, 384)
    assert view[25, 335, 0] > view[25, 335, 2] + 50  # A coin under label 1 is orange.


def test_two_strokes_on_a_photograph_give_pythons_mask(app):
    jpeg = imagecodecs.jpeg8_encode(skimage.data.chelsea(), level=92)
    image = limner.read_image(jpeg).data
    app.open(upload("cat.jpg", jpeg))
    paths = {1: [(100, 150), (120, 175), (135, 200)], 2: [(30, 420), (150, 435), (280, 400)]}
    for label, path in paths.items():
        app.draw(image.shape, *path, label=label)
    seeds = paint(image.shape[:2], [Stroke(label, app.brush_size(), path) for label, path in paths.items()])
    labels = limner.read_labels(app.export("labels.png"))
    assert_same_labels(labels, limner.random_walker(image, seeds, channel_axis=-1))

    prior = app.slide("Prior", 0.5)
    expected = limner.random_walker(image, seeds, prior=prior, channel_axis=-1)
    assert (expected.labels != labels).any()
    assert_same_labels(limner.read_labels(app.export("labels.png")), expected)
    probability = tifffile.imread(io.BytesIO(app.export("probability_1.tiff")))
    np.testing.assert_allclose(probability, expected.probabilities[0], atol=2e-3)


def test_a_contour_grows_from_a_box_under_a_prior_trained_in_the_page(app):
    *examples, scene = (leaf_scene(seed, size=160, season=0.7) for seed in range(3))
    app.open(upload("leaf.png", scene.image))
    app.workspace("Contour")
    app.draw(scene.image.shape, (40, 40), (119, 119))
    files = [
        upload(f"{n}{end}.png", x) for n, e in enumerate(examples) for end, x in (("", e.image), ("_mask", e.mask))
    ]
    app.load("Add files…", *files)
    smoothness = app.slide("Smoothness", 0.3)
    app.load("Load a ground truth to score against…", upload("truth.png", 255 * scene.mask))

    prior = limner.train_prior([e.image for e in examples], [e.mask for e in examples], channel_axis=-1)
    start = limner.contour.box(scene.mask.shape)
    expected = limner.active_contour(scene.image, start, prior, smoothness=smoothness, channel_axis=-1).mask
    mask = limner.read_labels(app.export("mask.png")) > 0
    assert (mask != expected).mean() < 0.001  # Rounding differs in WebAssembly, and moves a few pixels of outline.
    dice = 2 * (mask & scene.mask).sum() / (mask.sum() + scene.mask.sum())
    assert float(metrics(app)["Dice"]) == pytest.approx(dice)
    assert app.figure("Dice") == pytest.approx(dice, abs=1e-3)
    assert dice > 0.95
    assert limner.contour.Prior.from_bytes(app.download(app.button("Save prior").click)).names == ("0", "1")


def test_a_double_click_adds_one_example(app):
    app.open(upload("leaf.png", leaf_scene(0, size=64).image))
    app.workspace("Contour")
    with app.settling():
        app.button("Add as example").dblclick(delay=100)
    names = limner.contour.Prior.from_bytes(app.download(app.button("Save prior").click)).names
    assert [name for name in names if name.startswith("leaf")] == ["leaf"]


def test_the_timeline_goes_back_to_the_start_and_plays_to_the_end(app):
    app.sample("autumn-leaf")
    pebble = app.screen((384, 384), np.argwhere(leaf_scene(3, size=384, season=0.8).distractor).mean(0))
    assert "inside" not in app.readout(pebble)
    with app.settling():
        app.slider("Step").press("Home")
    app.page.mouse.move(0, 0)
    assert "inside" in app.readout(pebble)
    app.button("Play").click()
    expect(app.button("Pause")).to_be_visible()
    expect(app.button("Play")).to_be_visible()
    app.wait()
    assert "inside" not in app.readout((pebble[0] + 9, pebble[1]))
    app.press("Back")
    with app.settling():
        app.slider("Step").press("End")
    assert app.reading("Step") == app.figure("Iterations")


def test_a_noisy_mask_gives_pythons_distances_and_objects(app):
    rng = np.random.default_rng(3)
    clean = discs(rng, (128, 160), 14)
    noisy = corrupt(rng, clean)
    stream = io.BytesIO()
    tifffile.imwrite(stream, noisy * np.uint16(40_000), compression="lzw")
    app.open(upload("mask.tif", stream.getvalue()))
    app.workspace("Distance")
    split = app.slide("Split", 0.8)
    app.load("Load a ground truth to score against…", upload("clean.png", 255 * clean))
    np.testing.assert_array_equal(
        limner.read_labels(app.export("objects.png")), limner.split_objects(noisy, split=split)
    )
    distance = tifffile.imread(io.BytesIO(app.export("distance.tiff")))
    np.testing.assert_allclose(distance, limner.sdt(limner.estimate_coverage(noisy)), atol=0.01)
    assert app.figure("SDT mean error, px") < app.figure("Plain EDT mean error, px") / 3

    app.choose("Layer", "Distance")
    app.choose("Compare with", "Plain EDT")
    left, right = (app.readout(app.screen(noisy.shape, pixel)) for pixel in (np.argwhere(noisy[:, :60])[0], (5, 150)))
    assert left.endswith("distance 0 px")
    assert float(right.split()[-2]) == pytest.approx(distance[5, 150], rel=0.01)
    app.draw(noisy.shape, (64, 30))
    expect(app.page.get_by_text("Distance from the clicked pixel")).to_be_visible()


def test_a_noisy_photograph_gives_pythons_edges(app):
    clean = skimage.data.camera()[64:256, 128:384].astype(np.uint16) * 100 + 15_000
    noisy = (clean + np.random.default_rng(0).normal(0, 2500, clean.shape)).astype(np.uint16)
    app.open(upload("noisy.png", imagecodecs.png_encode(noisy)))
    app.workspace("Edges")
    app.load("Load a clean image to score against…", upload("clean.png", imagecodecs.png_encode(clean)))
    assert app.figure("Pratt's figure") > 0.85
    smoothing = app.slide("Edge scale", 0.3)
    expected = limner.detect_edges(noisy, smoothing=smoothing)
    assert (limner.read_labels(app.export("edges.png")) != expected.edges).sum() < 0.01 * expected.edges.sum()
    denoised = tifffile.imread(io.BytesIO(app.export("denoised.tiff")))
    assert (denoised - expected.denoised).std() < 25  # A hundredth of the noise.
    assert float(metrics(app)["eRMS"]) == pytest.approx(np.sqrt(((denoised - clean) ** 2.0).mean()), rel=1e-3)
    assert app.figure("Pratt's figure") > 0.6


def test_a_basis_is_trained_in_the_page_and_used(app):
    app.open(upload("grass.png", skimage.data.grass()[:128, :128]))
    app.workspace("Edges")
    app.press("Published")
    sigma = app.slide("Noise σ", 0.7)
    with app.settling():
        app.button("Train on this image").click()
        expect(app.page.get_by_text("The filters, forming")).to_be_visible()
    basis = Basis.from_bytes(app.download(app.button("Save basis").click))
    assert not np.allclose(basis.filters, limner.edges.shipped_basis().filters, atol=0.01)
    expected = limner.denoise(skimage.data.grass()[:128, :128], sigma, published=True, basis=basis)
    assert (tifffile.imread(io.BytesIO(app.export("denoised.tiff"))) - expected).std() < 0.05


def test_a_result_feeds_another_workspace_and_its_script_says_so(app):
    image, _ = spots()
    app.open(upload("spots.png", image))
    app.workspace("Seeds")
    app.draw(image.shape, (38, 45), (42, 55), label=1)
    app.draw(image.shape, (110, 8), (100, 85), (8, 95), label=2)
    app.press("Mask for Distance")
    assert app.figure("Objects") == 1
    assert "limner.walker.Walker(" in app.script()
    app.press("Detach this input")
    assert app.figure("Objects") == 2


def test_a_pinned_result_shows_its_scores_and_a_sweep_draws_a_chart(app):
    app.sample("discs")
    dice = app.figure("Dice")
    app.press("Pin")
    app.press("Published")
    assert app.figure("Dice") < dice
    expect(app.page.locator('[data-figure="Dice"]')).to_contain_text(f"pinned {dice:.3f}")
    app.press("Enhanced")
    assert app.figure("Dice") == dice
    app.unfold("sweep")
    expect(app.page.get_by_label("Parameter", exact=True)).to_be_visible()
    app.press("Run the sweep")
    expect(app.page.locator("[data-slot=sweep] th")).to_have_text(["Split", "Dice"])
