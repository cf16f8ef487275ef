"""Training, editing, plotting and storing a prior."""

from pathlib import Path

import numpy as np
import pytest

import limner
from limner import archive
from limner.contour import Prior, box
from limner.grid.colour import to_grey


def grey(image):
    return to_grey(np.moveaxis(image, -1, 0)).round().astype(np.uint8)


def test_examples_are_added_named_merged_and_removed(leaves, leaf_prior):
    first = Prior().add(leaves[0].image, leaves[0].mask, channel_axis=-1, name="=<green>")
    merged = first.add(leaves[0].image[::2], leaves[0].mask[::2], channel_axis=-1, name="=<green>")
    merged = merged.merge(leaf_prior)
    assert merged.names[:3] == ("=<green>", "=<green> (2)", "example 2")
    assert (len(first), len(merged), merged.only(-1).names) == (1, 9, ("example 8",))
    np.testing.assert_array_equal(
        merged.remove("=<green> (2)").distributions().eigen[1], leaf_prior.distributions().eigen[1]
    )
    with pytest.raises(limner.InputError, match="no example 'red'"):
        merged.remove("red")
    with pytest.raises(limner.InputError, match="no examples"):
        first.remove(0).distributions()


def test_the_same_image_and_outline_count_once(leaves, leaf_prior):
    again = leaf_prior.add(leaves[2].image, leaves[2].mask, channel_axis=-1, name="again")
    assert again.to_bytes() == leaf_prior.to_bytes()
    assert len(leaf_prior.add(leaves[2].image, leaves[2].distractor, channel_axis=-1)) == len(leaf_prior) + 1


def test_distributions_describe_the_examples(leaves, leaf_prior):
    curves = leaf_prior.distributions(k=3)
    assert [eigen.shape for eigen in curves.eigen] == [(3, len(axis)) for axis in curves.values]
    assert (np.diff(curves.explained) < 0).all()
    assert leaf_prior.distributions(k=7).explained.sum() == pytest.approx(1)
    plain = leaf_prior.distributions(colour=False)
    expected = [grey(leaf.image)[leaf.mask].mean() for leaf in leaves]
    np.testing.assert_allclose(plain.examples[0] @ plain.values[0], expected, atol=1)


@pytest.mark.parametrize(("copies", "k"), [((6,), 0), ((6, 6, 6), 0), ((5, 5, 7, 7), 1), ((5, 6, 7), 2)])
def test_duplicates_and_a_k_above_the_examples(leaves, autumn, iou, copies, k):
    prior = limner.train_prior([leaves[n].image for n in copies], [leaves[n].mask for n in copies], channel_axis=-1)
    result = limner.active_contour(autumn.image, None, prior, channel_axis=-1, k=9)
    assert iou(result.mask, autumn.mask) > 0.95
    assert result.k == len(prior.distributions(k=9, projected=True).explained) <= k
    assert len(prior.distributions(k=9).explained) == k
    assert len(set(copies)) == 1 or f"k is {result.k}" in result.notices[0]


def test_grey_meets_colour(leaves, leaf_prior, autumn):
    grey_prior = limner.train_prior([grey(leaf.image) for leaf in leaves], [leaf.mask for leaf in leaves])
    expected = limner.active_contour(grey(autumn.image), None, grey_prior).mask
    for result in (
        limner.active_contour(autumn.image, None, grey_prior, channel_axis=-1),
        limner.active_contour(grey(autumn.image), None, leaf_prior),
        limner.active_contour(autumn.image, None, leaf_prior.merge(grey_prior), channel_axis=-1),
    ):
        assert (result.mask == expected).mean() > 0.98
        assert "only brightness" in result.notices[0]


def test_bins_mean_the_same_at_every_depth(leaves, leaf_prior, autumn, iou):
    for image in (autumn.image.astype(np.uint16) * 257, autumn.image / 255):
        result = limner.active_contour(image, None, leaf_prior, channel_axis=-1)
        assert iou(result.mask, autumn.mask) > 0.96
        assert "bit depth" in result.notices[0]
    mixed = leaf_prior.add(leaves[0].image.astype(np.uint16) * 257, leaves[0].mask, channel_axis=-1).distributions()
    np.testing.assert_allclose(mixed.examples[0][-1], mixed.examples[0][0], atol=0.01)


@pytest.mark.parametrize("count", [1, 6])
def test_an_offset_and_hot_pixels_change_nothing(disc, iou, rng, count):
    masks = [disc(rng.uniform(15, 25), *rng.uniform(42, 54, 2)) for _ in range(count + 1)]
    images = [rng.uniform(100, 200) - rng.uniform(40, 80) * mask + rng.normal(0, 15, mask.shape) for mask in masks]
    hot = [
        np.where(rng.random(mask.shape) < 4e-4, 65535, image + 1000) for image, mask in zip(images, masks, strict=True)
    ]
    plain, spoiled = (
        limner.active_contour(each[0], box((96, 96)), limner.train_prior(each[1:], masks[1:])).mask
        for each in (images, hot)
    )
    assert min(iou(plain, masks[0]), iou(spoiled, plain)) > 0.96


def test_16_bit_levels_are_absolute_not_stretched(disc, iou, rng):
    left, right, noise = disc(14, 48, 25), disc(14, 48, 70), rng.normal(0, 12, (96, 96))
    prior = Prior().add((1000 + 200 * right + 400 * left + noise).astype("u2"), right)
    assert iou(limner.active_contour((1000 + 200 * left + noise).astype("u2"), None, prior).mask, left) > 0.97
    assert "outside the prior's range" in limner.active_contour((9000 + noise).astype("u2"), None, prior).notices[0]


@pytest.mark.parametrize(
    ("images", "masks", "message"),
    [
        ([], [], "no examples"),
        ([np.eye(4)] * 2, [np.eye(4)], "2 images and 1 masks"),
        ([np.eye(4)] * 2, [np.eye(4), np.zeros((4, 4))], "example 2: The mask is empty"),
        ([np.eye(4)], [np.eye(5)], "same size"),
    ],
)
def test_bad_examples_are_named(images, masks, message):
    with pytest.raises(limner.InputError, match=message):
        limner.train_prior(images, masks)


def test_a_saved_prior_gives_the_same_result(leaf_prior, autumn, tmp_path):
    leaf_prior.save(tmp_path / "leaves.limner-prior")
    loaded = Prior.load(tmp_path / "leaves.limner-prior")
    assert loaded.to_bytes() == leaf_prior.to_bytes()
    assert len(loaded.to_bytes()) < 125_000 * len(loaded)
    one, other = (limner.active_contour(autumn.image, None, prior, channel_axis=-1) for prior in (leaf_prior, loaded))
    assert one.history[-1].energy == other.history[-1].energy
    assert not Prior.from_bytes(Prior().to_bytes())


def test_a_version_1_file_opens_and_its_maps_keep_their_meaning(leaves, autumn, iou):
    prior = Prior.load(Path(__file__).with_name("version-1.limner-prior"))
    assert prior.names == ("green", "red")
    assert iou(limner.active_contour(autumn.image, None, prior, channel_axis=-1).mask, autumn.mask) > 0.9
    assert Prior.from_bytes(prior.to_bytes()).to_bytes() == prior.to_bytes()
    old, fresh = prior.examples[0], Prior().add(leaves[0].image, leaves[0].mask, channel_axis=-1).examples[0]
    rows = [0, 1, 2, *(3 + fresh.features.index(name) for name in old.features)]
    np.testing.assert_allclose(old.samples.mean(2, float), fresh.samples[rows].mean(2, float), atol=0.08)


def test_a_damaged_version_1_file_is_refused():
    _, meta, arrays = archive.unpack(Path(__file__).with_name("version-1.limner-prior").read_bytes(), "prior", 1)
    moments, counts = arrays["0/moments"], arrays["0/counts"]
    changes = [{"0/moments": wrong} for wrong in (-moments, 0 * moments, moments * np.nan, moments[:, :9], moments[0])]
    for change in (*changes, {"0/counts": 0 * counts}, {"0/counts": counts[:1]}, {"0/colours": arrays["0/colours"].T}):
        with pytest.raises(limner.InputError, match="damaged"):
            Prior.from_bytes(archive.pack("prior", 1, meta, arrays | change))


def test_damaged_and_newer_files_are_refused(leaf_prior):
    data = leaf_prior.only(0).to_bytes()
    _, meta, arrays = archive.unpack(data, "prior", 2)
    facts = meta["examples"][0]
    metas = [{}, {"examples": 3}, {"examples": [facts, facts]}]
    metas += [{"examples": [facts | change]} for change in ({"channels": 1}, {"name": 3}, {"area": 0.0})]
    changes = [{name: array[1:]} for name, array in arrays.items()]
    changes += [
        {"0/span": arrays["0/span"] * np.nan},
        {"0/counts": arrays["0/counts"] * 0},
        {"0/samples": arrays["0/samples"] * np.float16("nan")},
    ]
    files = [archive.pack("prior", 2, each, arrays) for each in metas]
    for file in [data[:-9], *files, *(archive.pack("prior", 2, meta, arrays | change) for change in changes)]:
        with pytest.raises(limner.InputError, match="damaged"):
            Prior.from_bytes(file)
    with pytest.raises(limner.InputError, match="newer"):
        Prior.from_bytes(archive.pack("prior", 3, meta, arrays))


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_few_examples_from_unlike_images_do_no_harm(count, rng, iou):
    rows, cols = np.indices((96, 96))

    def spot(ground, colour, radius, shift):
        mask = np.hypot(rows - 48 - shift, cols - 48 + shift) < radius
        return np.where(mask[..., None], colour, ground) + rng.normal(0, 6, (96, 96, 3)), mask

    examples = [spot((230, 190, 170), (140, 90, 60), 10 + 4 * n, 14 - 9 * n) for n in range(count)]
    prior = limner.train_prior(*zip(*examples, strict=True), channel_axis=-1)
    image, truth = spot((150, 100, 70), (50, 50, 90), 34, 0)  # Its ground has the colour of the examples' objects.
    assert iou(limner.active_contour(image, box(truth.shape), prior, channel_axis=-1).mask, truth) > 0.95
