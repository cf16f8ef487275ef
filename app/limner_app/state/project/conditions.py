"""The experimental condition of each image, as far as the names of its folder and file give it away."""

import re
from collections.abc import Sequence
from functools import lru_cache

from limner_app.state.project.files import stem

# A word that only counts fields, sites, repeats or photographs.
_COUNTER = re.compile(
    r"(?:[fnprsz]|xy|fov|field|site|pos|position|tile|rep|replicate|im|img|image|dsc|slice|series)?\d*", re.IGNORECASE
)
_WORD = re.compile(r"\d+[.,]\d+[^\s_\-./()]*|[^\s_\-./()]+")


@lru_cache(maxsize=2)
def guess_conditions(places: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    """A condition for each (folder, file name), or empty text for all if the names suggest none.

    Folders come first. File names count only if, without their counters, they fall into groups.
    """
    folders = [folder.split("/") for folder, _ in places]
    if len({folder for folder, _ in places}) > 1:
        named = _distinctive([[part for part in parts if not _is_repeat(part)] for parts in folders], "/")
        return named if len(set(named)) > 1 else _distinctive(folders, "/")
    words = [[word for word in _WORD.findall(stem(name)) if not _COUNTER.fullmatch(word)] for _, name in places]
    for each in (words, [[word.rstrip("0123456789") for word in name] for name in words]):
        guesses = _distinctive(each, " ")
        if 1 < len(set(guesses)) <= len(places) / 2:
            return guesses
    return ("",) * len(places)


def _is_repeat(folder: str) -> bool:
    return all(map(_COUNTER.fullmatch, _WORD.findall(folder)))


def _distinctive(names: Sequence[Sequence[str]], separator: str) -> tuple[str, ...]:
    """Each name without the words that all have, or its last word if that leaves none."""
    common = set.intersection(*map(set, names)) if names else set()
    return tuple(separator.join([word for word in name if word not in common] or name[-1:]) for name in names)
