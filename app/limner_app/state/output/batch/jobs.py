"""Which of a batch's files are images, and which go with one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from limner_app.state.output.exports import PREVIEW
from limner_app.state.output.script import safe_name
from limner_app.state.pipeline.planning import upstream
from limner_app.state.project.document import Document, File, stem
from limner_app.state.project.pairing import MASK_WORDS, companion_of
from limner_app.state.workspaces import workspace_of

TRUTH = "truth"
F = TypeVar("F", File, Path)


@dataclass(frozen=True)
class Job(Generic[F]):
    """An image under a `name` that no other job has, with its marks by workspace key, and its "truth"."""

    name: str
    image: tuple[F, ...]
    companions: Mapping[str, F] = field(default_factory=dict)

    @property
    def source(self) -> str:
        first = self.image[0]
        more = f" and {len(self.image) - 1} more of its series" if len(self.image) > 1 else ""
        return f"{first if isinstance(first, Path) else first.name}{more}"


def pair(files: Sequence[F], document: Document, series_of: Callable[[F], str | None]) -> list[Job[F]]:
    """A job for each image among `files`.

    The slices of a DICOM series, which `series_of` names, are one image. Files such as cell_seeds.png and
    cell_truth.png go with the cell.png of their own folder. Results of an earlier batch are passed over.
    """
    files = _without_results(files)
    words = {key: (workspace_of(key).marks,) for key in upstream(document, document.workspace)} | {TRUTH: MASK_WORDS}
    places = {(_folder(file), stem(file.name).lower()) for file in files}
    companions: dict[tuple[Path, str | None], dict[str, F]] = {}
    images: dict[object, list[F]] = {}
    for index, file in enumerate(files):
        owners = {(_folder(file), companion_of(file.name, endings)): role for role, endings in words.items()}
        if owner := next((place for place in owners if place in places), None):
            companions.setdefault(owner, {})[owners[owner]] = file
        else:
            images.setdefault((_folder(file), series_of(file) or index), []).append(file)
    counts = Counter(stem(image[0].name).lower() for image in images.values())
    jobs, taken = [], set()
    for image in images.values():
        folder, own = _folder(image[0]), stem(image[0].name).lower()
        wanted = safe_name(f"{folder.name}-{image[0].name}" if folder.name and counts[own] > 1 else image[0].name)
        candidates = (f"{number}-{wanted}" if number > 1 else wanted for number in count(1))
        name = next(name for name in candidates if stem(name).lower() not in taken)
        taken.add(stem(name).lower())
        jobs.append(Job(name, tuple(image), companions.get((folder, own), {})))
    return jobs


def _without_results(files: Sequence[F]) -> list[F]:
    """Exported labels would pass for their image's truth. They are known by the preview that comes with them."""
    stems, results = {(_folder(file), stem(file.name).lower()) for file in files}, set()
    for file in files:
        folder, labels = _folder(file), f"{file.name.removesuffix(PREVIEW)}.png"
        if file.name.endswith(PREVIEW) and (folder, companion_of(labels, MASK_WORDS)) in stems:
            results |= {(folder, labels), (folder, file.name)}
    return [file for file in files if (_folder(file), file.name) not in results]


def _folder(file: File | Path) -> Path:
    return file.parent if isinstance(file, Path) else Path()
