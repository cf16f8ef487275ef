"""What holds for every public function: however its input is stored, it gives the right result or an `InputError`."""

import io
from dataclasses import astuple
from functools import cache

import numpy as np
import pytest

import limner
from limner import InputError, contour, distance, edges, walker
from limner.io import write_labels
from limner.measure import delete_objects, measure_objects
from limner.metrics import fidelity, objects, overlap, surface
from limner.metrics.edges import edge_scores
from limner.objects import connected_objects
from limner.scenes.masks import ball
from limner.scenes.noise import add_noise

SHAPE = (36, 44)
TRUTH = ball(SHAPE, (17, 20), 10.3)
SEEDS = np.select([ball(SHAPE, (17, 16), 3), ~ball(SHAPE, (17, 22), 21)], [3, 7]).astype(np.uint8)
NOISE = np.random.default_rng(0).normal(0, 5, (*SHAPE, 3))
RGB = (np.where(TRUTH[..., None], (105, 90, 60), (25, 35, 45)) + NOISE).round().astype(np.uint8)  # It fits in int8.
GREY = RGB[..., 0].copy()
SPECKLED = TRUTH ^ (NOISE[..., 1] > 9)


def walk(method, **fixed):
    return lambda image, seeds, **axis: method(image, seeds, **fixed, **axis).labels == 3


def by_appearance(image, seeds, **axis):
    learned = walker.Appearance.from_bytes(walker.learn_appearance(image, seeds, **axis).to_bytes())
    return limner.random_walker(image, None, appearance=learned, **axis).labels == 3


def by_eigenvectors(image, seeds, **axis):
    return walker.precompute_eigenvectors(image, count=8, **axis).solve(seeds).approximate.labels == 3


def by_contour(**fixed):
    return lambda image, seeds, **axis: limner.active_contour(image, **fixed, **axis).mask


def by_prior(image, seeds, **axis):
    prior = limner.train_prior([image], [TRUTH if seeds.shape == SHAPE else seeds == 3], **axis)
    return limner.active_contour(image, None, contour.Prior.from_bytes(prior.to_bytes()), **axis).mask


def by_edges(method):
    def inside(image, seeds, **axis):
        regions = connected_objects(~grown(method(image, **axis).edges))
        return grown(regions == regions[seeds == 3][0]) if regions.max() > 1 else regions < 0

    return inside


def grown(mask):
    return distance.rival_distance(mask) < 1.2


# Each takes an image and seeds, and finds the disc.
SEGMENTERS = {
    "random_walker": walk(limner.random_walker),
    "textbook walker": walk(limner.random_walker, weights="gaussian", beta=90, prior=0),
    "reduced walker": walk(limner.random_walker, max_pixels=500),
    "minimum_cut": walk(walker.minimum_cut),
    "shortest_paths": walk(walker.shortest_paths),
    "eigenvectors": by_eigenvectors,
    "appearance": by_appearance,
    "active_contour": by_contour(),
    "level set": by_contour(scheme="level set", max_iterations=20),
    "train_prior": by_prior,
    "find_objects": lambda image, seeds, **axis: limner.find_objects(image, **axis) > 0,
    "detect_edges": by_edges(limner.detect_edges),
    "find_edges": by_edges(edges.find_edges),
}
# Each takes an image, and gives values that rise and fall with its intensities: (function, whether an offset shows).
FILTERS = {
    "denoise": (limner.denoise, True),
    "paper's denoise": (lambda image, **axis: limner.denoise(image, method="paper", step=4, **axis), True),
    "estimate_noise": (edges.estimate_noise, False),
    "add_noise": (lambda image, **axis: add_noise(image), True),
    "rms_error": (lambda image, **axis: fidelity.rms_error(image, image[::-1]), False),
    "measure_objects": (lambda image, **axis: mean_intensities(image, **axis), True),
    "read_image": (lambda image, **axis: limner.read_image(as_npy(image)).data, True),
}
# Each takes a mask, and gives a map of its size or some numbers.
OF_MASKS = {
    "estimate_coverage": limner.estimate_coverage,
    "kernel_coverage": distance.kernel_coverage,
    "sdt": limner.sdt,
    "distance_maps": lambda mask: distance.distance_maps(distance.uniform_coverage(mask)).variance,
    "k-distance": lambda mask: distance.rival_distance(mask, method="k-distance"),
    "split_objects": lambda mask: limner.split_objects(mask) > 0,
    "filter_objects": lambda mask: distance.filter_objects(mask, keep_border=False),
    "connected_objects": lambda mask: connected_objects(mask, background=2).max(),
    "delete_objects": lambda mask: delete_objects(mask, np.zeros(mask.shape, bool)),
    "measure_objects": lambda mask: measure_objects(mask)["perimeter"],
    "read_labels": lambda mask: limner.read_labels(write_labels(mask)),
    "overlap_scores": lambda mask: astuple(overlap.overlap_scores(mask, np.ones(np.shape(mask)))),
    "object_scores": lambda mask: objects.object_f1(mask, mask),
    "edge_scores": lambda mask: astuple(edge_scores(mask, np.ones(np.shape(mask)))),
    "surface_distances": lambda mask: astuple(surface.surface_distances(mask, np.ones(mask.shape))),
}


def mean_intensities(image, channel_axis=None):
    labels = np.ones(image.shape if channel_axis is None else np.delete(image.shape, channel_axis), int)
    table = measure_objects(labels, image, channel_axis=channel_axis)
    return np.array([column for name, column in table.columns.items() if name.startswith("mean")])


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def stored(array, dtype, gain=1, offset=0):
    """`array` in another dtype and scale, as a view that has gaps, runs backwards and cannot be written to."""
    view = np.empty((*array.shape[::-1], 2), dtype).T[0, ::-1]
    view[...] = array * float(gain) + offset
    view.flags.writeable = False
    return view


def iou(mask, other):
    return overlap.overlap_scores(mask, other).iou


@cache
def usual(name, colour=False):
    found = SEGMENTERS[name](RGB, SEEDS, channel_axis=-1) if colour else SEGMENTERS[name](GREY, SEEDS)
    assert iou(found, TRUTH) > 0.8
    return found


DTYPES = ["?", "i1", ">u2", "u8", "f2", ">f8"]
SCALES = [("i1", 2, -127), ("u8", 1, 2**40), (">i4", 1, -(10**9)), ("f2", 512, 0), ("f4", 1e-6, 0), ("f4", 1e6, 0)]
SCALES += [(">f8", 1e-3, 1e6), ("f8", 1e-30, 0), ("f4", 1e30, 0)]
COLOUR_SCALES = [("f8", 1 / 255, 0), ("f4", 1, 0), (">u2", 257, 0), ("f8", 1, 1e6), ("i2", 1, -1000)]
TINY = [(1, 1), (1, 2), (1, 40), (40, 1), (2, 2)]
segmenters, filters, of_masks = (pytest.mark.parametrize("name", table) for table in (SEGMENTERS, FILTERS, OF_MASKS))


@segmenters
@pytest.mark.parametrize("form", SCALES, ids=str)
def test_dtype_scale_and_layout_change_no_segmentation(name, form):
    assert iou(SEGMENTERS[name](stored(GREY, *form), stored(SEEDS, form[0])), usual(name)) > 0.99


@segmenters
@pytest.mark.parametrize("form", COLOUR_SCALES, ids=str)
def test_colour_on_any_scale_agrees_with_uint8(name, form):
    found = SEGMENTERS[name](stored(np.moveaxis(RGB, -1, 0), *form), SEEDS, channel_axis=0)
    assert iou(found, usual(name, colour=True)) > 0.99


@pytest.mark.parametrize("options", [{}, {"unseeded": True}, {"max_pixels": 500}], ids=str)
@pytest.mark.parametrize("colour", [False, True])
def test_a_pedestal_changes_no_probability(options, colour):
    image, axis = (RGB - RGB.min(), -1) if colour else (GREY, None)
    plain, raised = (
        limner.random_walker(each, SEEDS, channel_axis=axis, **options) for each in (image, stored(image, "i4", 1, 1e9))
    )
    np.testing.assert_allclose(raised.probabilities, plain.probabilities, atol=0.01)


@segmenters
@pytest.mark.parametrize("gain", [1e-200, 1e200])
def test_an_extreme_scale_is_right_or_refused(name, gain):
    if name in ("find_objects", "detect_edges", "find_edges"):  # Their maps are float32, in the image's units.
        with pytest.raises(InputError, match="multiply it"):
            SEGMENTERS[name](GREY * gain, SEEDS)
    else:
        assert iou(SEGMENTERS[name](GREY * gain, SEEDS), usual(name)) > 0.99


@segmenters
@pytest.mark.parametrize("count", [1, 2, 4, 5])
def test_any_number_of_channels_is_segmented(name, count):
    assert iou(SEGMENTERS[name](RGB[..., np.arange(count) % 3], SEEDS, channel_axis=2), TRUTH) > 0.8


@segmenters
@pytest.mark.parametrize("colour", [False, True])
def test_opaque_alpha_changes_no_segmentation(name, colour):
    image = np.dstack([RGB if colour else GREY, np.full(SHAPE, 255, np.uint8)])
    np.testing.assert_array_equal(SEGMENTERS[name](image, SEEDS, channel_axis=-1), usual(name, colour))


@segmenters
def test_a_boolean_image_is_segmented(name):
    assert iou(SEGMENTERS[name](stored(TRUTH, bool), SEEDS), TRUTH) > 0.8


@pytest.mark.parametrize("name", sorted(SEGMENTERS.keys() - {"train_prior"}))
@pytest.mark.parametrize("turn", [np.flipud, np.transpose])
def test_a_segmentation_turns_with_its_image(name, turn):
    assert iou(turn(SEGMENTERS[name](turn(GREY), turn(SEEDS))), usual(name)) > 0.97


@pytest.mark.parametrize("name", sorted(SEGMENTERS.keys() - {"appearance"}))
@pytest.mark.parametrize("shape", TINY, ids=str)
def test_tiny_images_are_segmented(name, shape):
    seeds = np.zeros(shape, int)
    seeds.flat[-1], seeds.flat[0] = 7, 3
    found = SEGMENTERS[name](seeds, seeds)
    assert found.shape == shape
    assert found.flat[0] or "walker" not in name


@pytest.mark.parametrize("name", ["active_contour", "find_objects", "detect_edges", "find_edges"])
@pytest.mark.parametrize("value", [0, -7.5])
def test_a_constant_image_holds_nothing(name, value):
    assert not SEGMENTERS[name](np.full(SHAPE, value), SEEDS).any()


@segmenters
def test_a_constant_colour_image_gives_no_warning(name):
    assert SEGMENTERS[name](np.zeros_like(RGB), SEEDS, channel_axis=-1).shape == SHAPE


@filters
@pytest.mark.parametrize("form", [*SCALES, *((*form, "colour") for form in COLOUR_SCALES)], ids=str)
def test_values_follow_the_scale_of_the_image(name, form):
    (function, shifts), (dtype, gain, offset, *colour) = FILTERS[name], form
    image, axis = (RGB, -1) if colour else (GREY, None)
    result = np.asarray(function(stored(image, dtype, gain, offset), channel_axis=axis), float)
    np.testing.assert_allclose((result - offset * shifts) / gain, function(image, channel_axis=axis), atol=0.05)


@filters
@pytest.mark.parametrize("shape", [*TINY, SHAPE], ids=str)
def test_constant_and_tiny_images_give_finite_values(name, shape):
    for image in (np.full(shape, 3.5), GREY.ravel()[: np.prod(shape)].reshape(shape) > 25):
        assert np.isfinite(FILTERS[name][0](image)).all()


def test_denoising_keeps_the_layout_and_leaves_opaque_alpha_alone():
    expected, image = edges.remove_noise(RGB, channel_axis=-1), np.dstack([RGB, np.full(SHAPE, 255, np.uint8)])
    result = edges.remove_noise(np.moveaxis(image, -1, 0), channel_axis=0)
    np.testing.assert_allclose(np.moveaxis(result.image[:3], 0, -1), expected.image, atol=1e-3)
    assert (result.image[3] == 255).all()
    assert result.sigma == expected.sigma == edges.estimate_noise(image, channel_axis=-1)


@of_masks
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_mask_may_have_any_dtype_and_layout(name, dtype):
    np.testing.assert_array_equal(OF_MASKS[name](stored(SPECKLED, dtype)), OF_MASKS[name](SPECKLED.astype(np.uint8)))


@of_masks
@pytest.mark.parametrize("turn", [np.flipud, np.transpose])
def test_maps_turn_with_their_mask(name, turn):
    expected, result = (np.asarray(OF_MASKS[name](mask), float) for mask in (SPECKLED, turn(SPECKLED)))
    error = abs((turn(result) if result.ndim == 2 else result) - expected)
    assert error.mean() < 0.002 if name == "estimate_coverage" else error.max() < 1e-5  # Its blocks start at a corner.


@of_masks
@pytest.mark.parametrize("shape", [*TINY, SHAPE], ids=str)
def test_empty_full_and_tiny_masks_give_no_nan(name, shape):
    for mask in (np.zeros(shape), np.ones(shape), SPECKLED.ravel()[-np.prod(shape) :].reshape(shape)):
        result = np.asarray(OF_MASKS[name](mask), float)
        assert not np.isnan(result).any()
        assert result.ndim < 2 or result.shape == shape


EVERYTHING = {name: lambda image, f=f: f(image, SEEDS) for name, f in SEGMENTERS.items()} | {
    name: OF_MASKS.get(name) or FILTERS[name][0]
    for name in [*OF_MASKS, *FILTERS]
    if name not in ("read_image", "delete_objects", "surface_distances", "edge_scores", "overlap_scores")
}


@pytest.mark.parametrize("name", EVERYTHING)
@pytest.mark.parametrize(
    ("spoilt", "message"),
    [
        (np.where(SEEDS == 3, np.nan, TRUTH), "NaN or infinite"),
        (np.where(SEEDS == 3, -np.inf, TRUTH).astype("f2"), "NaN or infinite"),
        (TRUTH * 1j, "real numbers"),
        (np.zeros((0, 5)), "empty"),
        ([[0, 1], [1]], "rows of equal length"),
        ("cells.png", "read_image"),
    ],
    ids=["NaN", "infinity", "complex", "empty", "ragged", "path"],
)
def test_what_is_no_image_is_refused(name, spoilt, message):
    with pytest.raises(InputError, match=message):
        EVERYTHING[name](spoilt)
