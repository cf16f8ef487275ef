"""Classes that are taught by the strokes on several images. Each image's share is learned once, and then pooled."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

import limner
from limner_app.state.project.document import File

_NAME = "seeds.limner-classes"


def classes_file(appearance: Any) -> File:
    return File(_NAME, appearance.to_bytes())


def blank_like(data: bytes) -> Any:
    """An appearance with no samples, to which an image adds its own at the scale of the one in `data`."""
    known = limner.walker.Appearance.from_bytes(data)
    return replace(known, samples=known.samples[:, :0], painted=known.painted[:0], contrast=np.inf, images=0)


def without_label(file: File, label: int) -> File | None:
    """A file of classes without what it knows of one `label`, or None if that leaves nothing to tell apart."""
    known = limner.walker.Appearance.from_bytes(file.data)
    if label not in known.painted:  # Nor has a file of version 1 any samples to take out.
        return file
    kept, labels = known.painted != label, known.labels[known.labels != label]
    rest = replace(known, labels=labels, samples=known.samples[:, kept], painted=known.painted[kept])
    return classes_file(rest) if len(labels) > 1 else None


@lru_cache(maxsize=4)
def pooled(files: tuple[File, ...], fewest: int) -> File | None:
    """What all `files` of classes teach together, unless that is fewer labels than the `fewest`."""
    from limner.walker.prior.appearance import MOST_SAMPLES

    parts = [limner.walker.Appearance.from_bytes(file.data) for file in files]
    parts = [part for part in parts if len(part.samples) == len(parts[0].samples)]
    if len(parts) < 2:
        return files[0] if parts and len(parts[0].labels) >= fewest else None
    samples, painted = np.hstack([part.samples for part in parts]), np.hstack([part.painted for part in parts])
    stride, labels = -(-len(painted) // MOST_SAMPLES), np.unique(painted[painted > 0])
    contrast, images = min(part.contrast for part in parts), sum(part.images for part in parts)
    whole = replace(parts[0], samples=samples[:, ::stride], painted=painted[::stride], contrast=contrast, images=images)
    return classes_file(whole) if len(labels) >= fewest else None
