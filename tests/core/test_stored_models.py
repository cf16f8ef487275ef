"""Priors, bases and appearances from sound archives with wrong contents are refused, or else work."""

from pathlib import Path

import numpy as np
import pytest

import limner
from limner import InputError, archive, edges, walker
from limner.scenes.seeded import noisy_regions

SCENE = noisy_regions(20, 0.05, 0)
IMAGE, MASK = np.dstack([SCENE.image, SCENE.image**2, 1 - SCENE.image]), SCENE.truth == 1
VERSION_1 = Path(__file__).parent / "walker" / "prior" / "version-1.appearance"
VALUES = [None, True, "text", "", -1, 0, 7, 10**400, 0.0, -1.0, 1e-320, 1e308, -1e308, np.nan, [], [1], {}, {"a": 1}]


def a_prior():
    return limner.train_prior([IMAGE, IMAGE[::-1] / 2], [MASK, MASK[::-1]], channel_axis=-1)


def use_prior(prior):
    result = limner.active_contour(IMAGE, None, prior, channel_axis=-1, max_iterations=1)
    return np.concatenate([result.energies["total"], *(prior.distributions().mean if prior else ())])


def use_basis(basis):
    curves = edges.describe_component(basis, 0)
    return np.concatenate([limner.denoise(SCENE.image, method="paper", step=8, basis=basis)[0], curves.density])


def use_appearance(appearance):
    image = SCENE.image[..., None] if appearance.colours else IMAGE
    return limner.random_walker(image, None, appearance=appearance, channel_axis=-1).probabilities


KINDS = {
    "prior": (a_prior, use_prior),
    "basis": (edges.shipped_basis, use_basis),
    "appearance model": (lambda: walker.learn_appearance(IMAGE, SCENE.seeds, channel_axis=-1), use_appearance),
    "appearance model, version 1": (lambda: walker.Appearance.load(VERSION_1), use_appearance),
}


def wrong_data(data):
    """`data` from JSON, with one entry changed or missing, in every way."""
    yield from VALUES
    if isinstance(data, list):
        yield from ([wrong, *data[1:]] for wrong in wrong_data(data[0]))
    for key in data if isinstance(data, dict) else ():
        yield {name: value for name, value in data.items() if name != key}
        yield from (data | {key: wrong} for wrong in wrong_data(data[key]))


def wrong_arrays(array, rng):
    yield from (array[:0], array[:1], array[..., :-1], array[None], array.flat[0], array.T, array[::-1], 0 * array)
    yield from (array.astype(dtype) for dtype in (bool, "U3", complex, array.dtype.newbyteorder()))
    yield rng.permutation(array.ravel()).reshape(array.shape)
    limits = np.finfo(array.dtype) if array.dtype.kind == "f" else np.iinfo(array.dtype)
    for value in (
        limits.min,
        limits.max,
        1,
        *((np.nan, -1, min(1e8, float(limits.max)), limits.tiny) if array.dtype.kind == "f" else ()),
    ):
        for where in (slice(None), 1, -1):
            changed = array.copy()
            changed.flat[where] = value
            yield changed


@pytest.mark.parametrize("kind", KINDS)
def test_wrong_contents_are_refused_or_harmless(kind, rng):
    make, use = KINDS[kind]
    model = make()
    kind = kind.partition(",")[0]
    version, meta, arrays = archive.unpack(model.to_bytes(), kind, 99)
    files = [(wrong, arrays) for wrong in wrong_data(meta) if isinstance(wrong, dict)]
    for name in list(arrays)[:5]:
        files.append((meta, {other: array for other, array in arrays.items() if other != name}))
        files += [(meta, arrays | {name: wrong}) for wrong in wrong_arrays(arrays[name], rng)]
    refused = 0
    for contents in files:
        try:
            result = use(model.from_bytes(archive.pack(kind, version, *contents)))
        except InputError:
            refused += 1
        else:
            assert np.isfinite(result).all()
    assert len(files) / 2 < refused < len(files)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_file_loads(kind, tmp_path):
    model = KINDS[kind][0]()
    model.save(tmp_path / "model")
    assert model.load(tmp_path / "model").to_bytes() == model.to_bytes()
