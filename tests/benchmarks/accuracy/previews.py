"""How closely the page's preview of a large image agrees with the full result that replaces it."""

import io

import numpy as np

import limner
from limner.grid.resample import enlarge, resize
from limner.metrics.overlap import overlap_scores
from limner_app.state.engine.graph import Results
from limner_app.state.engine.scene import Focus
from limner_app.state.pipeline.planning import plan
from limner_app.state.project.document import Document, File

PIXELS, NOISE = 2_500_000, 4


def as_file(name, array):
    np.save(stream := io.BytesIO(), array)
    return File(name, stream.getvalue())


def enlarged(path, scribbles, rng):
    """A document of a photograph and its scribbles at about `PIXELS`, with a camera's noise."""
    image, seeds = limner.read_image(path).data, limner.read_labels(scribbles)
    factor = int(np.ceil((PIXELS / seeds.size) ** 0.5))
    shape = np.multiply(seeds.shape, factor).tolist()
    image = resize(image, (*shape, 3)) + NOISE * rng.standard_normal((*shape, 3), np.float32)
    document = Document((as_file("image.npy", image.clip(0, 255).astype(np.uint8)),), "seeds")
    return document.with_entries("seeds", "files", {"marks": as_file("seeds.npy", enlarge(seeds, shape, factor))})


def agreement(document):
    results = Results()
    preview, full = (plan(document, results.value, Focus(full)) for full in (False, True))
    rough, final = (results.value(each.objects) > 0 for each in (preview, full))
    return overlap_scores(enlarge(rough, final.shape, preview.scene.grid.factors), final).iou


def walker(data):
    """IoU of the preview with the full result, on GrabCut photographs enlarged to 2.5 megapixels or more."""
    paths = sorted((data / "grabcut/images").iterdir()) if data else []
    for name, chosen in (("Enhanced", paths[::2]), ("Published", paths[::8])) if paths else ():
        scores, rng = [], np.random.default_rng(0)
        for path in chosen:
            document = enlarged(path, data / "grabcut/sparse" / f"{path.stem}.png", rng)
            scores.append(agreement(document.with_entries("seeds", "parameters", {"published": name == "Published"})))
        yield {"walker": name, "images": len(scores), "mean": np.mean(scores), "least": min(scores)}


TABLES = (walker,)
