"""The site and the single file in Firefox and WebKit: they resume the saved memory, and all four methods run."""

import pytest

from browser import engines
from browser.hosting import Host, find_firefox, find_webkit

GREY_SAMPLES = ("one-coin", "camera", "nuclei")  # Of Contour, Edges and Distance. The first screen is of Seeds.
COLOURED_PIXELS = """var plot = Bokeh.documents.at(-1).get_model_by_name("canvas");
var { ctx } = Bokeh.index.find_one(plot).canvas_view.primary;
var rgba = ctx.getImageData(0, 0, ctx.canvas.width, ctx.canvas.height).data, count = 0;
for (var i = 0; i < rgba.length; i += 4) count += Math.hypot(rgba[i] - rgba[i + 1], rgba[i] - rgba[i + 2]) > 50;
count"""


@pytest.fixture(params=["firefox", "webkit"])
def engine(request, tmp_path):
    programs = [find_firefox()] if request.param == "firefox" else find_webkit()
    if not all(programs):
        pytest.skip(f"{request.param} is not on PATH, and could not be installed")
    with getattr(engines, request.param)(*programs, tmp_path) as engine:
        yield engine


def assert_a_result_shows(engine):
    assert engine.evaluate("data.live") == "done", engine.evaluate("find('#failure').textContent")
    assert engine.evaluate("Boolean(find('[data-figure]'))")
    engine.wait(f"eval(`{COLOURED_PIXELS}`) > 500")


def use_all_four_methods(engine):
    assert engine.evaluate("data.start") == "resumed"
    assert_a_result_shows(engine)
    for key in GREY_SAMPLES:
        engine.sample(key)
        assert_a_result_shows(engine)
    assert engine.evaluate("find('#messages .error')?.textContent ?? ''") == ""
    assert engine.errors == []


def test_the_site_keeps_a_stroke_and_works_offline(engine, site_folder):
    with Host({"/course/": site_folder}) as host:
        engine.open(f"{host.origin}/course/")
        engine.drag_on_image()
        engine.wait("data.offline === 'ready'")
    engine.open(f"{host.origin}/course/?again")
    engine.evaluate("find('#recent').open = true")
    engine.wait("Boolean(find('#stored .formats'))")
    use_all_four_methods(engine)


def test_the_single_file_works_and_has_a_pool(engine, site_folder):
    if not (site_folder / "limner.html").exists():
        pytest.skip("LIMNER_SITE was built with --quick")
    engine.open((site_folder / "limner.html").as_uri())
    use_all_four_methods(engine)
    engine.evaluate("find('[data-fold=sweep]').open = true")
    engine.wait("data.pool > 0 && Boolean(find('select', find('[data-slot=sweep]')))")
    with engine.settling():
        engine.evaluate("find('[data-send=sweep]').click()")
    assert engine.evaluate("data.pooled > 1") and engine.errors == []
