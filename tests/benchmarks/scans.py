"""Times an organ in a synthetic CT of 512 × 512 × 300 in the page, from the input event."""

from pathlib import Path

import nibabel
import numpy as np

from benchmarks.page import STOPWATCH
from browser.driver import App
from browser.memory import peak_megabytes

SHAPE, SPACING = (300, 512, 512), (1, 0.75, 0.75)
CENTRE, RADII = np.array([150, 256, 180]), np.array([65, 110, 100])  # Of the organ, in voxels: 1.7 litres.
PLANES = {"Axial": (1, 2), "Sagittal": (0, 1), "Coronal": (0, 2)}

# From a key to the next frame that shows another slice.
STEP = """async (name) => {
    const [pane, start] = [document.querySelector(`[data-plane=${name}]`), performance.now()];
    const before = pane.dataset.slice;
    dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
    while (pane.dataset.slice === before) await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""


def write_scan(path):
    """An organ of 60 HU in fat, within a wall of muscle, with noise of 15 HU."""
    rng, (rows, cols) = np.random.default_rng(2027), np.indices(SHAPE[1:])
    body = np.hypot((rows - 256) / 180, (cols - 256) / 235)
    around = np.select([body < 0.9, body < 1], [-90, 45], -1000)
    organ = ((rows - CENTRE[1]) / RADII[1]) ** 2 + ((cols - CENTRE[2]) / RADII[2]) ** 2
    voxels = np.empty(SHAPE, np.int16)
    for plane, height in enumerate((np.arange(SHAPE[0]) - CENTRE[0]) / RADII[0]):
        voxels[plane] = np.where(organ + height**2 < 1, 60, around) + 15 * rng.standard_normal(SHAPE[1:], np.float32)
    nibabel.save(nibabel.Nifti1Image(voxels.T, np.diag([-SPACING[2], -SPACING[1], SPACING[0], 1])), path)


def actions(page, folder):
    app, rows, path = App(page), [], Path(folder) / "scan.nii"
    write_scan(path)
    page.evaluate(STOPWATCH)

    def note(action):
        times = page.evaluate("times")
        first, done = (((times[name] or np.nan) - times["input"]) / 1000 for name in ("shown", "settled"))
        peak = peak_megabytes(page.context.browser)
        rows.append({"action": action, "first overlay s": first, "done s": done, "peak MB": peak})

    def ring(name, share):
        """Drag round the organ's centre in a plane, at a `share` of its radii."""
        box, axes = page.locator(f"[data-plane={name}]").bounding_box(), [*PLANES[name]]
        zoom = (min(box["height"], box["width"]) - 28) / (SHAPE[1] * SPACING[1])
        for angle in np.linspace(0, 2 * np.pi, 17):
            voxel = CENTRE[axes] + share * RADII[axes] * (np.sin(angle), np.cos(angle))
            down, across = zoom * ((voxel - np.take(SHAPE, axes) / 2) * np.take(SPACING, axes))
            page.mouse.move(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down)
            if not angle:
                page.mouse.down()
        with app.settling():
            page.mouse.up()

    app.open(path)
    note("open")
    ring("Axial", 0.2)
    note("a stroke inside")
    app.choose_label(2)
    ring("Axial", 1.15)
    note("a ring of background")
    rows[-1]["volume / true"] = app.figure("Volume, mL") / (4 / 3 * np.pi * np.prod(RADII * SPACING) / 1000)
    for name in PLANES:
        page.locator(f"[data-plane={name}]").hover(force=True)
        rows.append(
            {"action": f"{name} step, median of 9", "done s": np.median([page.evaluate(STEP, name) for _ in range(9)])}
        )
    app.download(app.button("Save STL").click)
    note("save an STL file")
    return rows
