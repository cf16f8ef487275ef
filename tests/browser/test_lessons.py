"""Walks every bundled lesson and checks what each step claims; then an instructor's own, and the experiments."""

import io
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect

import limner
from browser.driver import App, spots, upload
from limner.edges import Basis
from limner_app.state.workspaces import WORKSPACES

LESSONS = Path(__file__).parents[2] / "static" / "lessons"
POINTS = (96, 120)
PLACES = [(row, col) for row in (15, 48, 80) for col in (70, 90, 110)]  # Right of the swipe.


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def value(app, shape, pixel):
    """The number that the layer on top has at a pixel."""
    app.page.mouse.move(0, 0)
    return float(app.readout(app.screen(shape, pixel)).removesuffix(" px").split()[-1])


def solved(app, *names):
    """Figures before Show me and after it."""
    before = [app.figure(name) for name in names]
    app.press("Show me")
    return *before, *(app.figure(name) for name in names)


def gap_to_the_sdt(app, layer):
    values = [value(app, POINTS, pixel) for pixel in PLACES]
    app.choose("Layer", "Distance")
    gap = np.abs(np.subtract(values, [value(app, POINTS, pixel) for pixel in PLACES])).mean()
    app.choose("Layer", layer)
    return gap


def seeds(app):
    app.press("Show me")
    assert app.figure("Walkers at object") == pytest.approx(app.figure("Solved probability"), abs=0.08)
    yield
    app.press("Show me")
    falling = [value(app, (96, 96), (48, col)) for col in (20, 40, 56, 76)]
    assert (falling[0], falling[-1]) == (1, 0)
    assert falling == sorted(falling, reverse=True)
    yield
    walker, cut = solved(app, "Dice")
    assert walker > 0.95 > 0.1 > cut
    yield
    walker, paths = solved(app, "Precision")
    assert paths < walker - 0.05
    yield
    assert solved(app, "Dice")[1] > 0.9
    yield
    assert solved(app, "Objects") == (1, 16)
    yield
    few, many = solved(app, "Agreement with exact")
    assert many > 0.95 > few
    yield


def distance(app):
    assert value(app, (128, 160), (104, 132)) == 0
    app.press("Show me")
    assert value(app, (128, 160), (104, 132)) > 70
    assert app.figure("SDT maximum error, px") < 1.5
    yield
    app.press("Show me")
    mask, truth = (limner.read_labels(LESSONS.parent / "samples" / f"discs{end}.png") > 0 for end in ("", "-truth"))
    coverage = tifffile.imread(io.BytesIO(app.export("coverage.tiff")))
    assert coverage[mask & ~truth].mean() < 0.1
    assert coverage[truth & ~mask].mean() > 0.5
    yield
    before = gap_to_the_sdt(app, "Monte Carlo mean")
    app.press("Show me")
    assert gap_to_the_sdt(app, "Monte Carlo mean") < before / 3
    yield
    before = gap_to_the_sdt(app, "Upper bound")
    app.press("Show me")
    assert gap_to_the_sdt(app, "Upper bound") < 0.5 < 20 < before
    yield
    published, enhanced = solved(app, "Object F1")
    assert enhanced > published + 0.03
    yield
    count, match, more, better = solved(app, "Objects", "Object F1")
    assert more > count
    assert better > match + 0.05
    yield


def contour(app):
    assert app.reading("Step") == 0
    app.press("Show me")
    assert app.reading("Step") > 3
    assert app.figure("Recall") > 0.95 > 0.8 > app.figure("Precision")
    yield
    green, rust = solved(app, "Recall")
    assert green < 0.5 < 0.9 < rust
    yield
    assert solved(app, "Dice")[1] > 0.95
    yield
    rough, smooth = solved(app, "Objects")
    assert smooth < 6 < 200 < rough
    yield


def edges(app):
    noisy, denoised = solved(app, "Pratt's figure")
    assert denoised > 2 * noisy
    yield
    app.press("Show me")
    filters = Basis.from_bytes(app.download(app.button("Save basis").click)).filters
    spectra = np.sort(abs(np.fft.fft2(filters)).reshape(63, 64) ** 2) / 64
    assert (spectra[:, -16:].sum(1) > 0.75).mean() > 0.85  # Each has few frequencies: for speckle this share is 0.6.
    yield
    right, too_high = solved(app, "PSNR, dB")
    assert too_high < right - 1
    yield
    coarse, fine = solved(app, "PSNR, dB")
    assert fine > coarse + 1
    with app.settling():
        app.slider("Step").press("ArrowRight")
    assert app.figure("PSNR, dB") > (coarse + fine) / 2
    yield
    published, enhanced = solved(app, "PSNR, dB")
    assert enhanced > published + 0.8
    yield


@pytest.mark.parametrize("claims", [seeds, distance, contour, edges], ids=lambda claims: claims.__name__)
def test_each_step_does_what_it_claims(app, claims):
    key = claims.__name__
    steps = tomllib.loads((LESSONS / f"{key}.toml").read_text("utf-8"))["step"]
    app.menu("Learn")
    app.press(WORKSPACES[key].method)
    card, formulas = app.page.locator(".lesson"), 0
    for step, _ in zip(steps, claims(app), strict=True):
        expect(card.locator("h2")).to_have_text(step["title"])
        assert "$" not in card.inner_text()
        assert card.locator("code").count() == 0  # A formula that could not be read.
        formulas += card.locator("math").count()
        if step is not steps[-1]:
            app.press("Next")
    assert formulas
    app.button("Finish").click()
    expect(card).to_have_count(0)


def test_an_instructors_lesson_opens_from_a_zip_and_its_text_stays_text(app):
    script = r"""
        [[step]]
        title = "<i>Ours</i>"
        text = '**Bold** <img src=x onerror=alert(1)> ![a](b.png) [a](javascript:alert(1)) $\href{javascript:a}{x^2}$'
        scene = { image = "cells.png", workspace = "distance", parameters = { min_size = 2000 } }
        solution = { parameters = { min_size = 10 } }
    """
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("course/lesson.toml", script)
        archive.writestr("course/cells.png", upload("a.png", spots()[0])["buffer"])
    app.open(upload("lesson.zip", stream.getvalue()))
    assert solved(app, "Objects") == (1, 2)
    card = app.page.locator(".lesson")
    expect(card.locator("h2")).to_have_text("<i>Ours</i>")
    expect(card.locator("strong, msup")).to_have_count(2)
    expect(card.locator("img, i, [href^=javascript]")).to_have_count(0)
    with app.telling() as told:
        app.pick("Open", upload("lesson.toml", script.encode()))
    assert told == ["lesson.toml, step 1: 'cells.png' is missing."]


@pytest.mark.parametrize("key", [key for key, workspace in WORKSPACES.items() if workspace.experiments])
def test_an_experiment_ends_in_a_table_and_a_plot(app, key):
    app.menu("Learn")
    app.press(f"{WORKSPACES[key].title}: {WORKSPACES[key].experiments[0].title}")
    dialog = app.page.locator("#experiment")
    expect(dialog.locator("canvas").first).to_be_visible()
    saved = app.download(app.button("Save as CSV").click)
    assert dialog.locator("tr").count() == len(saved.splitlines()) > 3
    app.page.keyboard.press("Escape")
