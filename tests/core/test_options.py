"""Every option of every public function refuses nonsense by name."""

import inspect
from functools import partial, update_wrapper
from itertools import product

import numpy as np
import pytest

import limner
from limner import InputError, contour, distance, edges, walker
from limner.metrics import fidelity, objects, overlap, surface
from limner.metrics.edges import edge_scores
from limner.scenes.noise import add_noise
from limner.scenes.seeded import noisy_regions

SCENE = noisy_regions(20, 0.05, 0)
IMAGE, SEEDS, MASK = SCENE.image, SCENE.seeds, SCENE.truth == 1
PRIOR = contour.Prior().add(IMAGE, MASK)
fuzzy_distance = update_wrapper(partial(distance.rival_distance, method="fuzzy"), distance.rival_distance)
CALLS = {
    limner.random_walker: (IMAGE, SEEDS),
    limner.grow_objects: (SEEDS, IMAGE),
    walker.learn_appearance: (IMAGE, SEEDS),
    walker.release_walkers: (IMAGE, SEEDS, (3, 3)),
    walker.precompute_eigenvectors: (IMAGE,),
    limner.active_contour: (IMAGE, None, PRIOR),
    limner.find_objects: (IMAGE,),
    limner.estimate_coverage: (MASK,),
    limner.split_objects: (MASK,),
    limner.sdt: (MASK,),
    distance.kernel_coverage: (MASK,),
    distance.uniform_coverage: (MASK,),
    distance.monte_carlo: (MASK,),
    distance.realisation: (MASK,),
    fuzzy_distance: (MASK,),
    distance.rasterise: (np.argwhere(MASK),),
    limner.detect_edges: (IMAGE,),
    edges.find_edges: (IMAGE,),
    edges.boundary_weights: (IMAGE,),
    edges.train_basis: ([IMAGE],),
    edges.describe_component: (edges.shipped_basis(), 0),
    add_noise: (IMAGE,),
    fidelity.ssim: (IMAGE, IMAGE),
    overlap.overlap_scores: (MASK, MASK),
    objects.object_scores: (MASK, MASK),
    surface.surface_distances: (MASK, MASK),
    edge_scores: (MASK, MASK),
}
QUICK = {edges.train_basis: {"patches": 100, "iterations": 1}, walker.release_walkers: {"max_steps": 5}}
SIGNED = {"channel_axis", "threshold"}  # The options that may be negative.


def options(function):
    """The names and defaults of a function's options, less those that are only true or false."""
    parameters = inspect.signature(function).parameters.values()
    found = {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}
    return {name: default for name, default in found.items() if not isinstance(default, bool) and name != "template"}


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
@pytest.mark.parametrize("value", ["many", np.nan, -np.inf, {"a": 1}, 1j], ids=str)
def test_nonsense_is_refused_by_name(function, value):
    for name in options(function):
        with pytest.raises(InputError, match=f"(?i){name}|ignored"):
            function(*CALLS[function], **{name: value})


def call(function, **given):
    return function(*CALLS[function], **QUICK.get(function, {}) | given)


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_a_negative_number_is_refused_by_name(function):
    for name in options(function).keys() - SIGNED:
        with pytest.raises(InputError, match=f"(?i){name}|ignored"):
            call(function, **{name: -1})


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_numpy_numbers_are_used(function):
    usual = {name: np.array(value)[()] for name, value in options(function).items() if isinstance(value, int | float)}
    assert function(*CALLS[function], **usual | QUICK.get(function, {})) is not None


ZERO, FRACTION, TWO = 0, 1.5, np.float32(2)
# Which of the three each option takes. One that is not named takes no number. A function's own entry comes first.
TAKEN = {
    (ZERO, FRACTION, TWO): """beta constraint_weight distance evidence_weight flatten high level low max_size min_size
        noise prior prior_weight removed_noise sigma smoothing smoothness width
        edge_scores.tolerance find_objects.threshold rival_distance.radius""",
    (FRACTION, TWO): "beta_squared d_max data_range min_count pixel_size radius spacing steepness tolerance",
    (TWO,): "count diameter iterations k levels max_iterations samples stride",
    (ZERO, TWO): "max_steps active_contour.k",
    (ZERO,): "adaptive colour crossover edge_weight p_min pepper rho rng salt sensitivity slice_axis split",
}
TAKEN_BY = {name: values for values, names in TAKEN.items() for name in names.split()}


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_each_option_takes_the_numbers_in_its_range_and_refuses_the_others_by_name(function):
    for name, value in product(options(function).keys() - {"channel_axis"}, (ZERO, FRACTION, TWO)):
        if value in TAKEN_BY.get(f"{function.__name__}.{name}", TAKEN_BY.get(name, ())):
            assert call(function, **{name: value}) is not None
        else:
            with pytest.raises(InputError, match=f"(?i){name}"):
                call(function, **{name: value})
