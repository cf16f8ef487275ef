"""What an image's channels are: a photograph's colours or separate stains, which holds the nuclei, and their tints."""

import math
import re
from dataclasses import replace
from itertools import combinations

import numpy as np

from limner.arrays import Array, as_real, without_alpha
from limner.grid.components import label_components
from limner.grid.morphology import dilate
from limner.grid.resample import shrink
from limner.grid.threshold import otsu
from limner.io.image import Image

WHITE, BLUE = "#ffffff", "#2d6bff"  # Pure blue is hard to see on black.
PRIMARIES = ("#ff0000", "#00ff00", "#0000ff")
_GREEN, _RED, _MAGENTA = "#00ff00", "#ff0000", "#ff00ff"
_SPARE = (_GREEN, _MAGENTA, "#ffff00", "#00ffff", _RED, "#ff8000")  # The first two are colour-blind-safe.
_NUCLEAR = r"dapi|hoechst|nucle[iau]|\bnucs?\b|\bdna\b|draq|to-?pro|h2b|histone"
_TRANSMITTED = r"bright|\b(bf|dic|ph|tl|td|esid)\b|phase|trans(\b|mi)|t-?pmt"
# Words in a channel's name, by the colour that it is usually shown in. The numbers are dyes' and lasers' wavelengths.
_USUAL_COLOURS = {
    WHITE: _TRANSMITTED,
    _MAGENTA: r"cy5|cy7|far.?red|magenta|draq|to-?pro|633|640|647",
    BLUE: r"dapi|hoechst|bfp|blue|405",
    _GREEN: r"gfp|fitc|green|488",
    "#00ffff": r"cfp|cyan",
    "#ffff00": r"yfp|yellow|514",
    _RED: r"rfp|cherry|tomato|tritc|cy3|rhod|red\b|555|561|568|594",
}
_SIDE = 256  # About how many blocks across a picture is judged on. Blocks average away noise and JPEG's artefacts.
_DARK = 0.2  # The most that a background is of the brightest level.
_EMPTY = 0.1  # The most detail that an unused colour has, as a share of the richest one's.
# In a photograph, any two colours have their edges in the same places. They correlate more than the first figure in
# one that is mostly dark, and more than the second in any.
_ALIKE = (0.8, 0.6)
_FIELD = 1024  # The side of the middle part in which nuclei are looked for.
_SPECK = 12  # An object of this many blocks of 2 × 2 pixels counts half.
_STRICTNESS = 12  # With this power, two discs that touch count about a fifth as much as an ellipse.
_BLUE_ODDS = 1.5  # By convention the nuclear stain is shown in blue.
_CLOSE = 0.5  # A channel with this share of the best likeness to nuclei may be the nuclei of the best one's cells.
_WITHIN = 0.9  # The least share of the nuclei that lies in such cells.
_LEAST_NUCLEUS = 0.2  # The least share of a cell's area that its nucleus has. Foci have less of a nucleus.
# How bright a marker is around the nuclei, as a share of its level in them. Blur alone gives less. A nuclear stain
# around nucleoli gives more.
_AROUND = (0.2, 0.9)


def default_channel(image: Image) -> int | None:
    """Choose the channel to segment, if the channels are separate stains that should not be blended.

    It is the one that is named as a nuclear stain, such as DAPI or Hoechst, or else the one that is most made of solid,
    rounded objects on a dark background, unless those are whole cells around another channel's. An RGB picture is
    taken for fluorescence if its background is dark and its colours show different things.

    Parameters
    ----------
    image : Image
        From `read_image`.

    Returns
    -------
    int or None
        An index into the last axis of ``image.data``. None for a grey image, a photograph or stained tissue, which are
        used as they are.

    Examples
    --------
    >>> default_channel(Image(np.zeros((8, 8, 2)), channel_axis=-1, channel_names=("GFP", "DAPI")))
    1
    """
    if image.channel_axis is None or (is_colour(image) and not _shows_stains(image)):
        return None
    named = [n for n, name in enumerate(image.channel_names) if _says(name, _NUCLEAR)]
    if named:
        return named[0]
    plane = _middle_plane(image)
    middle = plane[tuple(slice(max(n - _FIELD, 0) // 2, (n + _FIELD) // 2) for n in plane.shape[:2])]
    scores = np.array([_likeness_to_nuclei(channel) for channel in np.moveaxis(middle, -1, 0)])
    if is_colour(image):
        scores = scores[:3] * _in_use(_details(plane))
    for n, colour in enumerate(_given_colours(image)[: len(scores)]):
        scores[n] *= {BLUE: _BLUE_ODDS, PRIMARIES[2]: _BLUE_ODDS}.get(colour, 1)
    best, *rivals = np.argsort(-scores, kind="stable").tolist()
    close = (n for n in rivals if scores[n] > _CLOSE * scores[best])
    return next((n for n in close if _surrounds(middle[..., best], middle[..., n])), best)


def channel_colours(image: Image, nuclear: int | None) -> tuple[str, ...]:
    """A "#rrggbb" for each channel: the file's own, or the usual one for its name, or else one that is still free."""
    colours = _given_colours(image)
    if nuclear is not None and not colours[nuclear] and BLUE not in colours:
        colours[nuclear] = BLUE
    spare = [colour for colour in _SPARE if colour not in colours] + [*_SPARE] * len(colours)
    return tuple(colour or spare.pop(0) for colour in colours)


def stained_channels(image: Image) -> tuple[int, ...]:
    """The channels that hold a stain: not transmitted light, and not an unused colour of an RGB picture."""
    if is_colour(image):
        return tuple(np.flatnonzero(_in_use(_details(_middle_plane(image)))).tolist())
    return tuple(n for n, name in enumerate(image.channel_names) if not _says(name, _TRANSMITTED))


def is_colour(image: Image) -> bool:
    """Whether the channels are red, green and blue. An array saved from a picture can have opaque alpha after them."""
    if image.rgb or image.channel_axis is None or image.data.shape[-1] != 4:
        return image.rgb
    return len(without_alpha(np.moveaxis(image.data, -1, 0))) == 3


def is_dark(image: Image, share: float = 0.25) -> bool:
    """Whether each colour of an RGB picture is dark over a `share` of it, as stains are."""
    blocks = _blocks(_middle_plane(image))
    full_scale = 255 if image.data.dtype == np.uint8 else 0  # A field with nothing in it has no bright level.
    brightest = max(blocks.max(), full_scale)
    middle = blocks[tuple(slice(side // 3, side - side // 3) for side in blocks.shape[:2])]
    if np.quantile(middle.min(-1), 0.25) > _DARK * brightest:  # Lit in every colour, as a slide through an eyepiece is.
        return False
    return bool(np.quantile(blocks, share, axis=(0, 1)).max() <= _DARK * brightest)


def max_projection(image: Image) -> Image:
    """Flatten a stack to the highest value that each pixel has in any plane, in each channel.

    Parameters
    ----------
    image : Image
        From `read_image`. One with a single plane is returned as it is.

    Returns
    -------
    Image
        With the stack's channels and the spacing of its rows and columns. It has no place in a scanner's coordinates.

    Examples
    --------
    >>> max_projection(Image(np.arange(8).reshape(2, 2, 2))).data.tolist()
    [[4, 5], [6, 7]]
    """
    stack = as_real(image.data, ndims=None)
    if len(image.shape) == 2:
        return image
    data, missing = stack.max(0), None if image.missing is None else image.missing.max(0)
    spacing = image.spacing and image.spacing[1:]
    return replace(image, data=data, spacing=spacing, missing=missing, geometry=None)


def _says(name: str, words: str) -> bool:
    return bool(re.search(words, name.lower().replace("_", " ")))


def _given_colours(image: Image) -> list[str]:
    """The colours that the file or the names give, and "" for the rest. One colour for every channel is no choice."""
    count = 1 if image.channel_axis is None else image.data.shape[-1]
    if is_colour(image):
        return [*PRIMARIES, "#000000"][:count]
    if count == 1 or len(set(image.channel_colours)) > 1:
        return list(image.channel_colours or (WHITE,))
    names = image.channel_names or ("",) * count
    return [next((colour for colour, words in _USUAL_COLOURS.items() if _says(name, words)), "") for name in names]


def _middle_plane(image: Image) -> Array:
    return as_real(image.data if len(image.shape) == 2 else image.data[len(image.data) // 2], ndims=None)


def _blocks(plane: Array) -> Array:
    """A small copy of an RGB plane."""
    stride = max(math.isqrt(plane.shape[0] * plane.shape[1]) // (2 * _SIDE), 1)
    return shrink(plane[::stride, ::stride, :3], (2, 2, 1))


def _details(plane: Array) -> Array:
    """For each colour of an RGB plane, a row of the steps between neighbouring blocks."""
    colours = np.moveaxis(_blocks(plane), -1, 0)
    return np.hstack([np.diff(colours, axis=axis, append=colours.take([-1], axis)).reshape(3, -1) for axis in (1, 2)])


def _in_use(details: Array) -> Array:
    strengths = details.std(1)
    return strengths >= _EMPTY * strengths.max()


def _shows_stains(image: Image) -> bool:
    """Whether an RGB picture is a merge of fluorescence channels."""
    if not is_dark(image):
        return False
    details = _details(_middle_plane(image))
    if not _in_use(details).all():
        return True
    strengths = np.sqrt((details * details).mean(1))
    pairs, alike = combinations(range(3), 2), _ALIKE[not is_dark(image, 0.5)]
    return any((details[a] * details[b]).mean() < alike * strengths[a] * strengths[b] for a, b in pairs)


def _likeness_to_nuclei(channel: Array) -> float:
    """How much of a channel is solid ellipses, at four thresholds, so that objects that touch come apart at some.

    Cytoplasm has holes and runs together, fibres are thin, and spots and noise are small.
    """
    values = shrink(channel, 2)
    floor, ceiling = np.quantile(values, [0.05, 0.998])
    values = np.sqrt(np.clip(values, floor, ceiling) - floor)  # So that dim objects count beside bright ones.
    thresholds = np.quantile(values[values >= otsu(values)], [0, 0.25, 0.5, 0.75])
    return sum(_roundness(values > threshold) for threshold in thresholds)


def _surrounds(marker: Array, nuclei: Array) -> bool:
    """Whether a channel is bright in the objects of another, and dimmer but still lit around them.

    A protein that has gone into the nuclei is so, and its objects can be as round as the nuclei themselves.
    """
    outer, inner = (values - np.quantile(values, 0.05) for values in (shrink(marker, 2), shrink(nuclei, 2)))
    cells, inside = outer > otsu(outer), inner > otsu(inner)
    around = dilate(inside, 3) & ~dilate(inside, 1.5)
    if not around.any() or cells[inside].mean() < _WITHIN or inside[cells].mean() < _LEAST_NUCLEUS:
        return False
    low, high = np.multiply(_AROUND, np.median(outer[inside]))
    return bool(low < np.median(outer[around]) < high)


def _roundness(mask: Array) -> float:
    """The share of a mask that is in solid ellipses, weighted up a little where these are many."""
    labels, count = label_components(mask)
    if not count:
        return 0
    rows, cols = np.nonzero(labels)
    owners = labels[rows, cols].astype(np.intp) - 1
    areas = np.bincount(owners).astype(float)
    down, across = (x - (np.bincount(owners, x) / areas)[owners] for x in (rows, cols))
    rr, cc, rc = (np.bincount(owners, x) / areas for x in (down * down, across * across, down * across))
    rr, cc = rr + 1 / 12, cc + 1 / 12  # A pixel's own variance.
    # Of all shapes of one area, an ellipse has the least inertia: `filled` is 1 for it alone, and `stout` for a disc.
    root = np.sqrt(rr * cc - rc * rc)
    filled, stout = np.minimum(areas / (4 * np.pi * root), 1), 2 * root / (rr + cc)
    weights = filled**_STRICTNESS * stout * areas**2 / (areas**2 + _SPECK**2)
    return float((weights * areas).sum() / areas.sum() * np.log1p(weights.sum()))
