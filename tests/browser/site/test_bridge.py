"""The line between the page and Python, tested on the small page in probe/."""

from pathlib import Path

import numpy as np
import pytest

import instruments
import limner
from browser.hosting import Host, Visitor

SET_SLIDER = "value => [...bokehDocument.all_models].find(model => model.title === 'Level').value = value"


@pytest.fixture(scope="module")
def session(browser, probe_folder):
    with Host({"/a/b/": probe_folder}) as host, Visitor(browser) as visitor:
        page = visitor.open(f"{host.origin}/a/b/#lesson")
        page.evaluate(f"() => {{ window.setSlider = {SET_SLIDER} }}")
        yield page, visitor, page.evaluate("python('result = log')")


@pytest.fixture
def page(session):
    session[0].evaluate("python('slider.value = 0; log.clear()')")
    return session[0]


def python(page, code):
    return page.evaluate("code => python(code)", code)


def test_start_comes_before_what_was_sent_during_loading(session):
    assert session[2] == [["start", {"hash": "#lesson", "restarted": False}], ["note", "early", 0]]


def test_each_root_replaces_the_contents_of_its_slot(page):
    assert page.locator("[data-slot=controls]").get_by_role("button", name="Press").is_visible()
    assert page.locator("[data-slot=plots] canvas").first.is_visible()
    assert "stand-in" not in page.inner_text("[data-slot=plots]")


def test_messages_to_a_busy_python_keep_their_order_and_never_overtake_a_slider(page):
    page.evaluate("""() => {
        python("sum(range(5_000_000))");
        for (const number of [1, 2, 3]) {
            for (let value = 1; value <= 10; value++) setSlider(10 * number + value);
            bridge.send("note", { number });
        }
    }""")
    log = python(page, "result = log")
    assert [entry for entry in log if entry[0] == "note"] == [["note", 1, 20], ["note", 2, 30], ["note", 3, 40]]
    assert len(log) < 20, "Superseded slider values should be dropped."


def test_a_click_sees_the_text_typed_before_it(page):
    page.get_by_label("Words").fill("hello")
    page.get_by_role("button", name="Press").click()
    assert python(page, "result = log") == [["press", "hello"]]


def test_bytes_cross_both_ways_at_any_depth(page):
    answer = page.evaluate("""async () => {
        const deep = [{ view: Uint8Array.of(1, 2, 3, 4).subarray(1, 3), whole: Uint8Array.of(9).buffer, none: null }];
        const code = "d = payload['deep'][0]; result = [repr(d), {'back': d['view'], 'empty': b''}, np.float32(2)]";
        const [seen, { back, empty }, number] = await python(code, { deep });
        return [seen, back.constructor.name, [...back], empty.length, number];
    }""")
    assert answer == [r"{'view': b'\x02\x03', 'whole': b'\t', 'none': None}", "Uint8Array", [2, 3], 0, 2]


def test_a_message_follows_the_changes_made_before_it_even_in_a_batch(page):
    seen = page.evaluate("""() => new Promise(resolve => {
        bridge.on("look", () => {
            const picture = bokehDocument.get_model_by_name("image").data.image[0];
            resolve([picture.shape, [...picture]]);
        });
        python(`with shell.batch():
            image.data = {"image": [np.arange(6, dtype=np.uint32).reshape(2, 3).T]}
            shell.send("look", {})`);
    })""")
    assert seen == [[3, 2], [0, 3, 1, 4, 2, 5]]


def test_a_batch_is_one_patch(page):
    code = """
kinds, post = [], shell._port.post
shell._port.post = lambda kind, *rest: (kinds.append(kind), post(kind, *rest))
with shell.batch():
    slider.value, note.object = 7, "Batched"
slider.value = 8
shell._port.post, result = post, kinds"""
    assert python(page, code) == ["$patch", "$patch"]
    page.get_by_text("Batched").wait_for()


def test_a_running_task_shows_its_changes_and_lets_input_in(page):
    code = """
async def work():
    note.object = "Working"
    while not log:
        await shell.pause()
    note.object = "Stopped"
task = asyncio.ensure_future(work())"""
    python(page, code)
    page.get_by_text("Working").wait_for()
    page.get_by_role("button", name="Press").click()
    page.get_by_text("Stopped").wait_for()


def test_widgets_added_later_work(page):
    python(page, "late = pn.widgets.Button(label='Late'); late.on_click(log.append); column.append(late)")
    page.get_by_role("button", name="Late").click()
    assert python(page, "column.remove(late); result = len(log)") == 1


def test_errors_are_reported_and_stall_nothing(page, session):
    page.get_by_role("button", name="Break").click()
    page.evaluate("bridge.send('note', {})")
    python(page, "async def fail(): int('x')\nasyncio.ensure_future(fail())\nawait asyncio.sleep(0.05)")
    page.evaluate("setSlider(5)")
    errors = ["ZeroDivisionError", "KeyError", "ValueError"]
    assert python(page, "result = log") == [*(["error", name] for name in errors), ["slider", 5]]
    assert all(name in "".join(session[1].problems) for name in errors)
    session[1].problems.clear()


def test_files_and_optional_packages_load_on_first_use(page):
    code = """
names = ["imagecodecs", "tifffile", "nibabel", "pydicom", "roifile", "markdown"]
await asyncio.gather(shell.require(*names), shell.require("imagecodecs"))
import imagecodecs, markdown_it, nibabel, pydicom, roifile, tifffile
picture = imagecodecs.png_decode(imagecodecs.png_encode(np.eye(2, dtype=np.uint8)))
result = [picture, markdown_it.MarkdownIt().render("*a*"), (await shell.fetch("samples/edition.txt")).decode()]"""
    assert python(page, code) == [[[1, 0], [0, 1]], "<p><em>a</em></p>\n", "A"]


def test_each_format_reads_as_it_does_natively(page):
    core = Path(limner.__file__).parent
    sources = {
        f"/core/{path.relative_to(core.parent).as_posix()}": path.read_text("utf-8") for path in core.rglob("*.py")
    }
    files = {name: make().hex() for name, make in instruments.SAMPLES.items()}
    facts = "repr([i.data.tolist(), i.data.dtype.str, i.spacing, i.unit, i.channel_names, i.notices])"
    code = f"""
import pathlib, sys, traceback
for name, text in payload["sources"].items():  # The probe has the page's libraries, but not the core.
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_text(text)
sys.path.append("/core")
result = {{}}
for name, data in payload["files"].items():
    try:
        import limner
        await shell.require(*limner.io.identify(bytes.fromhex(data)).packages)
        i = limner.read_image(bytes.fromhex(data))
        result[name] = {facts}
    except Exception:
        result[name] = traceback.format_exc()"""
    found = page.evaluate("([code, more]) => python(code, more)", [code, {"sources": sources, "files": files}])
    assert found == {name: eval(facts, {"i": limner.read_image(bytes.fromhex(data))}) for name, data in files.items()}


def test_every_numpy_extension_in_the_saved_memory_computes_as_it_does_natively(page):
    code = """
a = np.random.default_rng(0).random((12, 12))
m, linalg, random = a @ a.T + np.eye(12), np.linalg, np.random
result = [linalg.inv(m), linalg.solve(m, a), linalg.eigvalsh(m), linalg.cholesky(m), linalg.svd(a)[1], linalg.det(m)]
result += [linalg.lstsq(m, a)[0], abs(linalg.qr(a)[1]), np.fft.rfft2(a).real, np.sort(np.exp(a.astype("f4")))]
result += [random.RandomState(1).rand(3), random.default_rng(2).integers(9, size=4, dtype="i4")]
result += [random.Generator(kind(3)).normal(size=3) for kind in (random.MT19937, random.Philox, random.SFC64)]"""
    exec(code, native := {"np": np})
    for found, expected in zip(python(page, code), native["result"], strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9)
