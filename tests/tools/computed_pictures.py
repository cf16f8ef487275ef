"""The manual's pictures that need no page: the idea of each method, and what the Python tutorial saves."""

import io
import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import resvg_py
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import limner
from limner.scenes import leaves, masks, seeded
from limner.scenes.noise import add_noise
from limner_app.state.display.colours import ramp

ROOT = Path(__file__).resolve().parents[2]
WIDTH, GAP, CAPTION = 1200, 12, 44
ORANGE, BLUE = (230, 159, 0), (86, 180, 233)


def coloured(values, name="grey", low=0, high=1):
    return ramp(name)[np.rint(255 * np.clip((values - low) / (high - low), 0, 1)).astype(int)]


def tinted(picture, mask, colour, opacity=1.0):
    return np.where(mask[..., None], picture + opacity * np.subtract(colour, picture), picture).astype(np.uint8)


def outlined(picture, mask):
    return tinted(picture, mask ^ ndimage.binary_erosion(mask, iterations=2), (0, 213, 255))


def strip(panels):
    """Square pictures side by side, each over its caption."""
    side = (WIDTH - GAP * (len(panels) + 1)) // len(panels)
    sheet = Image.new("RGB", (WIDTH, GAP + side + CAPTION), "white")
    for place, (caption, pixels) in enumerate(panels.items()):
        left = GAP + place * (side + GAP)
        sheet.paste(Image.fromarray(pixels).resize((side, side), Image.Resampling.BOX), (left, GAP))
        middle = (left + side / 2, GAP + side + CAPTION / 2)
        ImageDraw.Draw(sheet).text(middle, caption, "#222222", ImageFont.load_default(22), anchor="mm")
    return sheet


def walker():
    scene = seeded.weak_boundary(128)
    result, grey = limner.random_walker(scene.image, scene.seeds, published=True), coloured(scene.image, high=1.1)
    return {
        "Two seeds, and a line with a gap": tinted(tinted(grey, scene.seeds == 1, ORANGE), scene.seeds == 2, BLUE),
        "The chance of reaching the left seed": coloured(result.probabilities[0], "magma"),
        "The likelier seed": tinted(tinted(grey, result.labels == 1, ORANGE, 0.6), result.labels == 2, BLUE, 0.6),
    }


def contour():
    examples = [leaves.leaf_scene(seed, season=seed / 5) for seed in range(6)]
    prior = limner.train_prior([each.image for each in examples], [each.mask for each in examples], channel_axis=-1)
    scene = leaves.leaf_scene(10, season=0.8)
    start = limner.contour.ellipse(scene.mask.shape)
    plain, taught = (limner.active_contour(scene.image, start, each, channel_axis=-1).mask for each in (None, prior))
    panels = {"The start": start, "Without examples": plain, "With six other leaves as examples": taught}
    return {caption: outlined(scene.image, mask) for caption, mask in panels.items()}


def distance():
    rng = np.random.default_rng(3)
    noisy = masks.corrupt(rng, masks.discs(rng, count=6), salt=0.01, pepper=0.25)
    coverage = limner.estimate_coverage(noisy, published=True)
    return {
        "A noisy mask": coloured(noisy),
        "Its ordinary distance map": coloured(ndimage.distance_transform_edt(~noisy), "viridis", high=45),
        "Its coverage": coloured(coverage),
        "Its SDT": coloured(limner.sdt(coverage), "viridis", high=45),
    }


def edges():
    clean = limner.read_image(ROOT / "static/samples/camera.png").data[50:338, 110:398] / 255
    noisy = add_noise(clean, level=0.1, rng=0)
    found = limner.detect_edges(noisy, published=True)
    return {
        "A noisy image": coloured(noisy),
        "The 63 learned patterns": coloured(limner.edges.mosaic(limner.edges.shipped_basis())),
        "After shrinkage": coloured(found.denoised),
        "Its edges": coloured(~found.edges),
    }


def pictures():
    """Yields each picture with its name."""
    for idea in (walker, contour, distance, edges):
        yield f"{idea.__name__}-idea", strip(idea())
    tutorial = (ROOT / "docs/tutorials/python.md").read_text("utf-8")
    with TemporaryDirectory() as folder, chdir(folder):
        exec("".join(re.findall(r"^```python\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE)), {})
        saved = {name: Path(f"{name}.svg").read_text("utf-8") for name in ("field", "plot")}
    for name, svg in saved.items():
        png = resvg_py.svg_to_bytes(svg_string=svg, width=640)
        yield f"python-{name}", Image.open(io.BytesIO(bytes(png))).convert("RGB")
