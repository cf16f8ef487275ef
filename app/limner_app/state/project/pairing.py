"""Which picked file goes with which: an image with its mask, or with its seeds."""

import re
from collections.abc import Iterable

from limner.arrays import InputError
from limner_app.state.project.files import File, stem

MASK_WORDS = ("mask", "masks", "label", "labels", "truth", "gt", "seg", "objects")
_CLUTTER = ("thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store", ".localized", ".directory", "icon\r", "dicomdir")


def is_clutter(name: str) -> bool:
    """Whether a file is one that a file manager or a scanner leaves among the images."""
    return name.lower() in _CLUTTER or name.startswith("._")


def without_clutter(files: tuple[File, ...]) -> tuple[File, ...]:
    """A selection without its clutter, unless it holds nothing else."""
    return tuple(file for file in files if not is_clutter(file.name)) or files


def pair_name(name: str) -> str | None:
    """What a header and the file of its voxels share, if `name` is one such as "scan.hdr" or "scan.raw.gz"."""
    match = re.fullmatch(r"(.+)\.(?:(hdr|img)|nhdr|raw)(?:\.gz|\.bz2)?", name.lower())
    return match and f"{match[1]}.{'hdr' if match[2] else 'nhdr'}"


def companion_of(name: str, words: Iterable[str]) -> str | None:
    """The image's stem, in lower case, if `name` is one such as "cell_mask.png" or "mask-cell.png"."""
    word = "|".join(words)
    match = re.fullmatch(rf"(.+)[-_. ](?:{word})|(?:{word})[-_. ](.+)", stem(name).lower())
    return match and (match[1] or match[2])


def pair_with_masks(files: Iterable[File]) -> list[tuple[File, File]]:
    """Each image among `files` with its mask. A file without a partner is refused by name."""
    files = list(files)
    owners = {file.name: companion_of(file.name, MASK_WORDS) for file in files}
    masks = {owners[file.name]: file for file in files if owners[file.name]}
    pairs = [(file, masks.get(file.stem.lower())) for file in files if not owners[file.name]]
    paired = {file.name for pair in pairs if pair[1] for file in pair if file}
    if alone := [file.name for file in files if file.name not in paired]:
        raise InputError(
            f"{alone[0]} has no partner. Pick each image together with its mask, named like cell.png and cell_mask.png."
        )
    return [(image, mask) for image, mask in pairs if mask]
