"""From a selection of files to a project's images: which are images, which are channels, and which go with one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePosixPath

import limner
from limner_app.state.engine.source import is_table
from limner_app.state.output.exports import PREVIEW
from limner_app.state.output.script import safe_name
from limner_app.state.pipeline.opening import series_of
from limner_app.state.pipeline.planning import upstream
from limner_app.state.project.document import Document, Step
from limner_app.state.project.files import File, stem
from limner_app.state.project.pairing import MASK_WORDS, companion_of, pair_name
from limner_app.state.project.project import Entry
from limner_app.state.workspaces import WORKSPACES, workspace_of

_TRUTH = "truth"
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".heic", ".dcm", ".npy", ".nii")


@dataclass
class _Found:
    """An image, with the files that go with it under a step's key or "truth"."""

    name: str
    files: list[File]
    channels: tuple[str, ...] = ()
    companions: dict[str, File] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return self.files[0].folder


def list_images(
    files: Sequence[File], pipeline: Document, *, merge: bool = False, taken: Iterable[str] = ()
) -> list[Entry]:
    """An entry for each image among `files`, under a name that is not `taken`.

    The slices of a DICOM series are one image, and with `merge` so are the channels of a field. Files such as
    cell_seeds.png and cell_truth.png go with the cell.png of their own folder, and masks/cell.png with
    images/cell.png. Exported labels are passed over.
    """
    images: dict[object, _Found] = {}
    for index, file in enumerate(_without_results(files)):
        images.setdefault((file.folder, series_of(file) or index), _Found(file.name, [])).files.append(file)
    for image in images.values():  # A header stands for its voxels.
        image.files.sort(key=is_table)
        image.name = image.files[0].name
    found = _with_companions(list(images.values()), pipeline)
    if merge:
        found = _with_companions(_merged(found), pipeline)
    counts = Counter(stem(image.name).lower() for image in found)
    used, entries = {_as_exported(name) for name in taken}, []
    for image in found:
        folder, own = PurePosixPath(image.folder).name, stem(image.name).lower()
        clashes = counts[own] > 1 or _as_exported(image.name) in used
        name = _free_name(f"{folder}-{image.name}" if folder and clashes else image.name, used)
        used.add(_as_exported(name))
        truth = image.companions.pop(_TRUTH, None)
        steps = {key: Step(files={"marks": file}) for key, file in image.companions.items()}
        name = "" if name == image.files[0].name else name
        own_work = Document(tuple(image.files), "", truth, steps=steps, name=name, channels=image.channels)
        entries.append(Entry(own_work, image.folder))
    return entries


def stack_entry(files: Sequence[File], taken: Iterable[str]) -> Entry:
    """The entry of one volume with a slice in each of `files`. A note that came with them must not stand for it."""
    image = tuple(sorted(files, key=is_table))
    name = _free_name(image[0].name, {_as_exported(name) for name in taken})
    return Entry(Document(image, "", name="" if name == image[0].name else name), image[0].folder)


def _free_name(wanted: str, used: set[str]) -> str:
    """`wanted`, behind a number if its exports would have the names of an image's in `used`."""
    wanted = re.sub("[\ud800-\udfff]", "_", wanted)  # Bytes of a name on disk that are not text.
    candidates = (f"{number}-{wanted}" if number > 1 else wanted for number in count(1))
    return next(name for name in candidates if _as_exported(name) not in used)


def without_notes(files: Sequence[File]) -> tuple[File, ...]:
    """A selection that holds images, without the notes, tables and settings that lie among them."""
    if not any(file.format for file in files):
        return tuple(files)
    return tuple(
        file for file in files if file.format or pair_name(file.name) or file.name.lower().endswith(_IMAGE_ENDINGS)
    )


def _as_exported(name: str) -> str:
    return safe_name(stem(name)).lower()


def _with_companions(found: list[_Found], pipeline: Document) -> list[_Found]:
    """`found` without the files that go with another of them, which gains them."""
    keys = (*upstream(pipeline, pipeline.workspace), *WORKSPACES)
    roles = {workspace_of(key).marks: key for key in reversed(keys) if "marks" in workspace_of(key).stored}
    words: Mapping[str, Iterable[str]] = {key: (word,) for word, key in roles.items()} | {_TRUTH: MASK_WORDS}
    places = {(image.folder, stem(image.name).lower()): image for image in reversed(found)}
    cousins: dict[tuple[PurePosixPath, str], list[_Found]] = {}
    for (folder, name), image in places.items():
        if PurePosixPath(folder).name.lower() not in MASK_WORDS:
            cousins.setdefault((PurePosixPath(folder).parent, name), []).append(image)
    kept = []
    for image in found:
        owners = [(places.get((image.folder, companion_of(image.name, words[role]) or "")), role) for role in words]
        if (path := PurePosixPath(image.folder)).name.lower() in MASK_WORDS:
            name = companion_of(image.name, MASK_WORDS) or stem(image.name).lower()
            owners += [(each[0], _TRUTH) for each in [cousins.get((path.parent, name), [])] if len(each) == 1]
        owner, role = next((pair for pair in owners if pair[0]), (None, ""))
        if owner and len(image.files) == 1:
            owner.companions[role] = image.files[0]
        else:
            kept.append(image)
    return kept


def _merged(found: list[_Found]) -> list[_Found]:
    """`found` with each field in the place of the first of its channels."""
    single = {str(PurePosixPath(image.folder, image.name)): image for image in found if len(image.files) == 1}
    fields: dict[int, _Found] = {}
    for path, channels in limner.io.group_channels(single).items():
        parts = [single[each] for each in channels.values()]
        companions = {role: file for part in reversed(parts) for role, file in part.companions.items()}
        merged = _Found(PurePosixPath(path).name, [part.files[0] for part in parts], tuple(channels), companions)
        fields |= dict.fromkeys(map(id, parts), merged)
    return list({id(each): each for each in (fields.get(id(image), image) for image in found)}.values())


def _without_results(files: Sequence[File]) -> list[File]:
    """Exported labels would pass for their image's truth. They are known by the preview that comes with them."""
    stems, results = {(file.folder, file.stem.lower()) for file in files}, set()
    for file in files:
        labels = f"{file.name.removesuffix(PREVIEW)}.png"
        if file.name.endswith(PREVIEW) and (file.folder, companion_of(labels, MASK_WORDS)) in stems:
            results |= {(file.folder, labels), (file.folder, file.name)}
    return [file for file in files if (file.folder, file.name) not in results]
