"""Uses the page as a person does: with the pointer, the keys and the file dialog."""

import io
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from limner.io import write_picture
from limner_app.state.output.project_file import read_project

TIMEOUT = 120_000
_MARGIN = 14  # Around an image that is fitted to the stage.


def upload(name, content):
    """A file to pick, from bytes, or from an array as a PNG or a .npy file."""
    if isinstance(content, np.ndarray) and name.endswith(".npy"):
        stream = io.BytesIO()
        np.save(stream, content)
        content = stream.getvalue()
    elif isinstance(content, np.ndarray):
        content = write_picture(content.astype(np.uint8))
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def spots(seed=0):
    """A noisy 120 × 180 image of two bright discs, at (40, 50) and (76, 128), and their mask."""
    rows, cols = np.indices((120, 180))
    mask = (np.hypot(rows - 40, cols - 50) < 22) | (np.hypot(rows - 76, cols - 128) < 28)
    return (60 + 120 * mask + np.random.default_rng(seed).normal(0, 10, mask.shape)).clip(0, 255).astype(np.uint8), mask


def assert_same_labels(labels, expected):
    """`labels` are the walker's `expected` result with 2 as 0, but where its two best probabilities all but tie."""
    second, best = np.sort(expected.probabilities, axis=0)[-2:]
    assert (best - second)[labels != expected.labels * (expected.labels != 2)].max(initial=0) <= 2e-3


def _is_folder(path):
    return isinstance(path, Path) and path.is_dir()


class App:
    """Each action waits until the page has settled after it."""

    def __init__(self, page):
        self.page = page
        page.set_default_timeout(TIMEOUT)
        self.wait()

    def wait(self, settled=0):
        self.page.wait_for_function(
            """(before) => {
                const { dataset } = document.documentElement;
                return Number(dataset.settled) > before && !("busy" in dataset || "pending" in dataset);
            }""",
            arg=settled,
        )

    @contextmanager
    def settling(self):
        """For a block that starts a computation."""
        before = int(self.page.get_attribute("html", "data-settled"))
        yield
        self.wait(before)

    @contextmanager
    def telling(self):
        """For a block that ends in a message. Gives a list, which then holds its text."""
        told, before = [], self.page.get_attribute("html", "data-told")
        yield told
        self.page.wait_for_function(
            "(before) => (document.documentElement.dataset.told ?? null) !== before", arg=before
        )
        told.append(self.page.inner_text("#messages span"))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        with self.settling():
            self.button(name).click()

    def menu(self, name):
        self.page.locator(".menu > summary", has_text=name).click()

    def unfold(self, name):
        section = self.page.locator(f"[data-fold={name}]")
        if section.get_attribute("open") is None:
            section.locator("> summary").click()

    def pick(self, name, *paths):
        """Press a button that asks for files, and choose them. This alone does not wait."""
        if "to score against" in name:
            self.unfold("details")
        with self.page.expect_file_chooser() as chooser:
            self.button(name).click()
        chooser.value.set_files(list(paths))

    def load(self, name, *paths):
        with self.settling():
            self.pick(name, *paths)

    def open(self, *paths):
        """Begin a new project."""
        self.load("New project…", *paths)

    def add(self, *paths):
        self.load("Open", *paths)

    def computed(self, count):
        """Wait until the list has `count` images, each with its result, and give their tiles."""
        self.page.locator(f'html[data-images="{count}"][data-waiting="0"]').wait_for(state="attached")
        return self.page.locator("#tiles .tile")

    def sample(self, key):
        self.menu("Samples")
        with self.settling():
            self.page.locator(f"[data-send=sample][data-value={key}]").click()

    def task(self, key, *paths, on=None):
        """Begin a task of tasks.toml: on its sample, on files, on one folder, or with ``on="here"`` on what is open."""
        page = self.page
        if not page.locator("#task-chooser").is_visible():
            self.button("Tasks").click()
        on = on or ("sample" if not paths else "folder" if _is_folder(paths[0]) else "many")
        page.locator(f"[name=task-source][value={on}]").check()
        with self.settling():
            if paths:
                with page.expect_file_chooser() as chooser:
                    page.locator(f"[data-begin={key}]").click()
                chooser.value.set_files(list(paths))
            else:
                page.locator(f"[data-begin={key}]").click()
        return page.locator(f".task[data-task={key}]")

    def steps_done(self, count):
        """Wait until so many of the task's steps are ticked off."""
        expect(self.page.locator(".task li[data-done]")).to_have_count(count, timeout=TIMEOUT)

    def workspace(self, title):
        tab = self.page.locator("[data-slot=tabs]").get_by_role("button", name=re.compile(f"^{title}"))
        if tab.get_attribute("aria-pressed") != "true":
            with self.settling():
                tab.click()

    def choose(self, label, option):
        with self.settling():
            self.page.get_by_label(label, exact=True).filter(visible=True).select_option(label=option)

    def tick(self, label):
        with self.settling():
            self.page.get_by_role("checkbox", name=label).click()

    def type(self, label, value):
        field = self.page.get_by_role("textbox", name=label)
        field.fill(str(value))
        with self.settling():
            field.press("Enter")

    def slider(self, label):
        return self.page.locator(f'.noUi-handle[aria-label^="{label}"]:visible').first

    def slide(self, label, share):
        """Click a slider's track at a share of its length, and return the number that it then shows."""
        track = self.slider(label).locator("xpath=../..")
        track.scroll_into_view_if_needed()
        self.page.locator(".noUi-state-tap").first.wait_for(state="detached")  # While it glides it ignores clicks.
        box = track.bounding_box()
        with self.settling():
            self.page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        return self.reading(label)

    def reading(self, label):
        return float(self.slider(label).get_attribute("aria-label").rpartition(": ")[2].split()[0])

    def screen(self, shape, pixel):
        """Where the centre of a pixel is, while an image of `shape` with square pixels is fitted to the stage."""
        box = self.page.locator("#stage").bounding_box()
        zoom = min((box["height"] - 2 * _MARGIN) / shape[0], (box["width"] - 2 * _MARGIN) / shape[1])
        row, col = (zoom * (x + 0.5 - n / 2) for x, n in zip(pixel, shape, strict=False))
        return box["x"] + box["width"] / 2 + col, box["y"] + box["height"] / 2 + row

    def drag(self, shape, *pixels):
        """Drag the mouse through pixels of the image. This does not wait."""
        first, *rest = (self.screen(shape, pixel) for pixel in pixels)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def tool(self, name):
        """Press an entry in one of the tool bar's menus. This does not wait."""
        entry = self.page.locator("#tools .menu button", has_text=re.compile(f"^{name}"))
        if not entry.is_visible():
            entry.locator("xpath=ancestor::details/summary").click()
        entry.click()

    def choose_label(self, label):
        """Choose the class whose seeds have this label, adding classes until there is one. 2 is the background's."""
        chip = self.page.locator(f'[data-class][data-label="{label}"]')
        while not chip.count():
            self.add_class()
        if chip.get_attribute("aria-pressed") != "true":
            chip.click()

    def add_class(self, name=None):
        self.press("Add a class")
        self.name_class(name)

    def name_class(self, name):
        """Fill in the open form of a class, and close it."""
        field = self.page.get_by_label("Name of the class")
        if name is None:
            return field.press("Enter")
        field.press_sequentially(name)  # The old name is selected.
        with self.settling():
            return field.press("Enter")

    def draw(self, shape, *pixels, label=None):
        if label:
            self.choose_label(label)
        with self.settling():
            self.drag(shape, *pixels)

    def brush_size(self):
        return int(self.page.inner_text("#size-shown"))

    def figure(self, name):
        """A figure, whether it leads or is folded away."""
        return float(self.page.locator(f'[data-figure="{name}"] b').text_content().replace(",", ""))

    def download(self, click, name=lambda name: True):
        """The bytes of the file that `click()` saves."""
        with self.page.expect_download(lambda download: name(download.suggested_filename)) as download:
            click()
        return download.value.path().read_bytes()

    def export(self, key):
        """The file under a key of the Export menu, such as "labels.png"."""
        self.menu("Export")
        entry = self.page.locator(f'[data-send=export][data-value="{key}"]')
        entry.wait_for(state="attached")
        if not entry.is_visible():
            self.page.get_by_text("Maps and metrics").click()
        with self.settling():
            return self.download(entry.click, lambda name: "preview" not in name)

    def project(self):
        """The document, as Save writes it."""
        return read_project(self.download(self.button("Save").click))

    def readout(self, point):
        self.page.mouse.move(*point)
        return self.page.locator("#readout[aria-busy=false]", has_text=":").inner_text()

    def script(self):
        self.button("Copy as Python").click()
        text = self.page.locator("#text[open] textarea").input_value()
        self.page.keyboard.press("Escape")
        return text
