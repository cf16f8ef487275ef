"""Random actions, without waiting between them. LIMNER_STRESS sets how many; 500 is the long run."""

import os

import numpy as np

import limner
from browser.driver import App, assert_same_labels, spots, upload
from browser.hosting import machine, wait_until_started
from browser.memory import peak_megabytes, retained
from limner.strokes import paint

SHAPE = (120, 180)
ACTIONS = int(os.environ.get("LIMNER_STRESS", "60"))


def test_random_actions_end_in_a_fresh_result(browser, visitor, site_url):
    visitor.context.add_init_script(machine(cores=2, gigabytes=1))  # A pool that started midway would pass for a leak.
    page = visitor.open(site_url)
    app, rng = App(page), np.random.default_rng(7)
    app.open(upload("0.png", spots()[0]))

    def stroke():
        page.keyboard.press("f")  # Where there is no brush, a drag moves the image.
        page.keyboard.press(str(rng.choice(list("1100eb"))))
        app.drag(SHAPE, *rng.integers(5, 115, (3, 2)).tolist())

    def switch():
        page.locator("[data-slot=tabs] button").nth(int(rng.choice([0, 0, 0, 1, 2, 4]))).click()

    def nudge():
        page.locator("[data-slot=controls] .noUi-handle:visible").first.press(
            str(rng.choice(["ArrowLeft", "ArrowRight"]))
        )

    def open_another():
        seed = int(rng.integers(9))
        app.pick("New project…", upload(f"{seed}.png", spots(seed)[0]))

    def reload():
        page.reload()
        assert wait_until_started(page) == "ready"
        app.wait()

    weights = {
        stroke: 40,
        switch: 14,
        nudge: 12,
        lambda: page.keyboard.press("Control+z"): 10,
        lambda: page.keyboard.press("Control+y"): 5,
        lambda: page.locator("[data-send=cancel]").dispatch_event("click"): 6,
        lambda: page.wait_for_timeout(300): 8,
        open_another: 4,
    }
    chosen = rng.choice(list(weights), ACTIONS, p=np.divide(list(weights.values()), sum(weights.values())))
    peaks, kept = [], []
    for quarter, actions in enumerate(np.array_split(chosen, 4)):
        for action in actions:
            action()
        peaks.append(peak_megabytes(browser))
        app.wait()
        kept.append(retained(browser, page))
        if quarter == 0:
            reload()

    with app.settling():
        page.locator("[data-send=resume]").dispatch_event("click")
    app.workspace("Seeds")
    page.keyboard.press("f")
    app.draw(SHAPE, (40, 50), label=1)
    app.draw(SHAPE, (112, 8), (112, 170), label=2)
    assert page.locator("#messages .error").count() == 0
    document = app.project()
    image, step = limner.read_image(document.image[0].data).data, document.step("seeds")
    expected = limner.random_walker(image, paint(SHAPE, step.strokes), prior=step.parameters["prior"])
    assert_same_labels(limner.read_labels(app.export("labels.png")), expected)
    print("After each quarter, the peak megabytes:", peaks, "and what is retained:", kept)
    assert not peaks[3] > 1.1 * peaks[2]
    assert not np.greater(kept[3], np.multiply(kept[2], (1.1, 1.25, 1.5))).any()
