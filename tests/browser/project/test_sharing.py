"""Each end of a share link is told what it cannot carry."""

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.driver import App, upload


def test_the_single_file_shares_no_address_and_each_end_hears_what_is_left_out(visitor, site_folder):
    single = site_folder / "limner.html"
    if not single.exists():
        pytest.skip("LIMNER_SITE was built with --quick")
    app = App(page := visitor.open(single.as_uri()))
    app.sample("regions")
    app.load("Load mask…", upload("mine.png", np.full((256, 256), 255)))
    app.menu("More")
    app.button("Share a link…").click()
    expect(page.locator("#text")).to_contain_text("no address to share")
    expect(page.locator("#text")).to_contain_text("leaves out mine.png")
    fragment = page.locator("#text textarea").input_value()
    assert fragment.startswith("#share=")
    page.keyboard.press("Escape")
    with app.telling() as told:
        page.goto(single.as_uri() + fragment)
    assert "lacks the sender's mask" in told[0]
