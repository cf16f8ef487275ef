"""Objects as annotations for other programs: COCO, YOLO polygons and QuPath's GeoJSON.

Each takes a label image and, optionally, its table. The table says which objects are written, and their classes.
"""

from __future__ import annotations

import io
import json
import math
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError
from limner.grid.labels import as_labels
from limner.grid.runs import Runs
from limner.measure.polygons import Part, trace_parts
from limner.measure.summaries import measurements
from limner.objects.naming import CLASS, UNCLASSIFIED
from limner.steps import Progress, Steps, stepwise
from limner.table import Table

Annotated = tuple[str, ArrayLike, Table | None]
_MOST_ANCHORS = 512  # The corners of a ring among which the nearest to another ring is sought.


@stepwise
def write_coco(images: Iterable[Annotated], *, classes: Sequence[str] = ()) -> Steps[bytes]:
    """Encode the objects of many images as a COCO file of instances.

    Parameters
    ----------
    images : iterable of (str, (rows, cols) array of int, Table or None)
        Each image's file name, its numbered objects, and their table. Only objects that have a row are written, under
        the table's "class". Without a table, all are written as "object".
    classes : sequence of str
        The categories, numbered from 1. Any other class is added after them.

    Returns
    -------
    bytes
        JSON. An object is one annotation, with a polygon for each part. Polygons cannot hold a hole, so an object that
        has one is run-length encoded. Either way it decodes to exactly its pixels.

    Examples
    --------
    >>> json.loads(write_coco([("a.png", [[0, 7]], None)]))["annotations"][0]["segmentation"]
    [[1, 0, 2, 0, 2, 1, 1, 1]]
    """
    categories, pictures, annotations = dict.fromkeys(classes), [], list[str]()
    for picture, (name, labels, table) in enumerate(images, 1):
        yield Progress("Outlining", 0)
        labels = _flat(labels)
        pictures.append({"id": picture, "file_name": name, "height": labels.shape[0], "width": labels.shape[1]})
        runs = Runs.of(labels.T)  # COCO's runs go down the columns.
        order = np.argsort(runs.owner, kind="stable")
        own = dict(zip(runs.labels.tolist(), np.split(order, np.cumsum(np.bincount(runs.owner))), strict=False))
        for label, parts, row in _objects(labels, table):
            start, length = runs.start[own[label]], runs.length[own[label]]
            corners = np.concatenate([rings[0] for rings in parts])
            shape: object = [rings[0].ravel().tolist() for rings in parts]
            if any(len(rings) > 1 for rings in parts):
                changes = np.setxor1d(start, start + length)  # A run that goes on in the next column does not end.
                counts = np.diff(changes, prepend=0, append=labels.size)
                shape = {"size": labels.shape, "counts": np.trim_zeros(counts, "b").tolist()}
            annotation = {
                "id": len(annotations) + 1,
                "image_id": picture,
                "category_id": _place(categories, row[CLASS]) + 1,
                "segmentation": shape,
                "area": int(length.sum()),
                "bbox": [*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist()],
                "iscrowd": 0,
            }
            annotations.append(_json(annotation))  # As text it takes a tenth of the memory.
    listed = [{"id": place, "name": name, "supercategory": ""} for place, name in enumerate(categories, 1)]
    head = _json({"info": {}, "licenses": [], "images": pictures, "categories": listed})
    return f'{head[:-1]},"annotations":[{",".join(annotations)}]}}'.encode()


@stepwise
def write_yolo(images: Iterable[Annotated], *, classes: Sequence[str] = ()) -> Steps[bytes]:
    """Encode the objects of many images as YOLO's polygons for segmentation.

    Parameters
    ----------
    images, classes
        As for `write_coco`, but classes are numbered from 0.

    Returns
    -------
    bytes
        A zip file with "labels/NAME.txt" for each image, "classes.txt" and "data.yaml". YOLO allows an object one
        polygon, so its holes and other parts are joined to it by lines of no width.

    Examples
    --------
    >>> zipfile.ZipFile(io.BytesIO(write_yolo([("a.png", [[0, 7]], None)]))).read("labels/a.txt")
    b'0 0.5 0 1 0 1 1 0.5 1\\n'
    """
    categories, files = dict.fromkeys(classes), dict[str, str]()
    for name, labels, table in images:
        yield Progress("Outlining", 0)
        labels, lines = _flat(labels), []
        folders = (part for part in PurePosixPath(name.replace("\\", "/")).parts if part.strip("./"))
        if (path := str(PurePosixPath("labels", *folders).with_suffix(".txt"))) in files:
            raise InputError(f"YOLO names each file of labels after its image, and two would be {path}. Rename one.")
        for _, parts, row in _objects(labels, table):
            shares = _joined(parts) / labels.shape[::-1]
            lines.append(
                f"{_place(categories, row[CLASS])} {' '.join(map('{:.7g}'.format, shares.ravel().tolist()))}\n"
            )
        files[path] = "".join(lines)
    files["classes.txt"] = "".join(f"{' '.join(name.splitlines())}\n" for name in categories)
    names = (f"  {place}: {json.dumps(name, ensure_ascii=False)}\n" for place, name in enumerate(categories))
    files["data.yaml"] = f"train: images\nval: images\nnames:\n{''.join(names)}"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED, 1)
    return stream.getvalue()


def write_geojson(
    labels: ArrayLike,
    table: Table | None = None,
    *,
    colours: Mapping[str, str] | None = None,
    box: Sequence[int] | None = None,
) -> bytes:
    """Encode the objects of one image as GeoJSON, which QuPath imports.

    Parameters
    ----------
    labels : (rows, cols) array of int
        Numbered objects.
    table : Table, optional
        Only objects that have a row are written, with its "class" and its measurements.
    colours : mapping of str to str, optional
        Each class's colour, as "#rrggbb".
    box : (top, left, bottom, right), optional
        What the labels cover of a slide, in its pixels at full resolution, if they are of a coarser level or of a part.

    Returns
    -------
    bytes
        A FeatureCollection in pixels. Each feature is a valid Polygon or MultiPolygon that covers exactly its object.

    Examples
    --------
    >>> json.loads(write_geojson([[0, 7]]))["features"][0]["geometry"]
    {'type': 'Polygon', 'coordinates': [[[1, 0], [2, 0], [2, 1], [1, 1], [1, 0]]]}
    """
    features, measured = [], [] if table is None else measurements(table)
    labels = _flat(labels)
    for label, parts, row in _objects(labels, table):
        polygons = [[_closed(ring, labels.shape, box) for ring in rings] for rings in parts]
        kind, coordinates = ("MultiPolygon", polygons) if len(parts) > 1 else ("Polygon", polygons[0])
        colour = (colours or {}).get(row[CLASS])
        properties = {
            "objectType": "annotation",
            "name": str(label),
            "classification": {"name": row[CLASS]} | ({"color": list(bytes.fromhex(colour[1:]))} if colour else {}),
            "measurements": {name: row[name] for name in measured if math.isfinite(row[name])},
        }
        geometry = {"type": kind, "coordinates": coordinates}
        features.append(_json({"type": "Feature", "geometry": geometry, "properties": properties}))
    return f'{{"type":"FeatureCollection","features":[{",".join(features)}]}}'.encode()


def _closed(ring: Array, shape: tuple[int, ...], box: Sequence[int] | None) -> list[list[float]]:
    """The (x, y) corners of a `ring` with the first again at the end, placed in the `box` if there is one."""
    if box is not None:
        top, left, bottom, right = box
        ring = (ring * [(right - left) / shape[1], (bottom - top) / shape[0]] + [left, top]).round(3)
    return [*ring.tolist(), ring[0].tolist()]


def _flat(labels: ArrayLike) -> Array:
    if (labels := as_labels(labels)).ndim != 2:
        raise InputError("COCO, YOLO and GeoJSON hold flat outlines, and these labels are a volume. Give one slice.")
    return labels


def _objects(labels: Array, table: Table | None) -> Iterator[tuple[int, list[Part], dict[str, Any]]]:
    """Each object's number, its parts and its row."""
    parts = trace_parts(labels)
    table = Table({"label": np.array(sorted(parts))}) if table is None else table
    for label, row in zip(table.first.tolist(), table.rows(), strict=True):
        if label not in parts:
            raise InputError(f"The table has a row for object {label}, which is not in the label image.")
        yield label, parts[label], {CLASS: UNCLASSIFIED} | row


def _place(categories: dict[str, None], name: str) -> int:
    categories.setdefault(name)
    return list(categories).index(name)


def _joined(parts: list[Part]) -> Array:
    return _with_detours([_with_detours(rings) for rings in parts])


def _with_detours(rings: list[Array]) -> Array:
    """The first ring, with a detour round each of the others, out and back between corners that lie close."""
    main, detours = rings[0], []
    stride = -(-len(main) // _MOST_ANCHORS)
    for ring in rings[1:]:
        own = -(-len(ring) // _MOST_ANCHORS)
        gaps = abs(main[::stride, None] - ring[::own]).sum(-1)
        here, there = np.unravel_index(gaps.argmin(), gaps.shape)
        turned = np.roll(ring, -there * own, 0)
        detours.append((here * stride, np.vstack([main[here * stride], turned, turned[0]])))
    if not detours:
        return main
    places = np.concatenate([np.full(len(detour), place) for place, detour in detours])
    return np.insert(main, places, np.concatenate([detour for _, detour in detours]), axis=0)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
