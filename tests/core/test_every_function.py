"""The benchmarks hold a call of every public function. Here each of those calls meets awkward input."""

import dataclasses
import inspect
import operator
from importlib import import_module

import numpy as np
import pytest

from benchmarks.cases import ANY_DIMENSION, FLAT, KERNELS
from benchmarks.inputs import Inputs
from limner import InputError

CHECKED = {name: case[0] if isinstance(case, tuple) else case for name, case in (ANY_DIMENSION | FLAT).items()}
EVERY = CHECKED | {name: ours for name, (ours, _) in KERNELS.items()}
PLAIN, VOLUME = Inputs((48, 56)), Inputs((24, 28, 26))


def part(shape):
    """The middle pixel, row or column of an array."""
    cut = (slice(n // 2, n // 2 + 1) if m == 1 else slice(n) for n, m in zip(PLAIN.shape, shape, strict=True))
    return operator.itemgetter((..., *cut)), shape


DTYPES = (">f8", "f2", ">i2", "u8", "bool")
AWKWARD = {
    **{dtype: (lambda array, dtype=dtype: abs(array * 1.0).astype(dtype), PLAIN.shape) for dtype in DTYPES},
    "zeros": (np.zeros_like, PLAIN.shape),
    "ones": (np.ones_like, PLAIN.shape),
    "pixel": part((1, 1)),
    "row": part((1, PLAIN.shape[1])),
    "column": part((PLAIN.shape[0], 1)),
}


def taking(inputs):
    """The calls that name any of these `inputs`."""
    return [name for name, case in CHECKED.items() if inputs & {*case.__code__.co_names}]


def of(*functions):
    return [name for name in CHECKED if name.partition(",")[0] in functions]


WITH_ARRAYS = taking(
    vars(Inputs).keys() - {"tiff", "png", "label_file", "mesh", "table", "measured", "study", "points", "rng"}
)
SEEDED = {*taking({"seeds"})} - {"label_scores"}
# Every call gives a result in every awkward case, except these: the calls, the cases, and words of the reason.
REFUSED = [
    (SEEDED - {"random_walker", "find_region", "learn_appearance"}, ["bool"], "Only label 1 has seeds"),
    (SEEDED, ["zeros"], "no seeds"),
    (of("train_prior"), ["zeros"], "mask is empty"),
    (of("train_basis"), ["pixel", "row", "column"], "needs 8 × 8 pixels"),
    (of("score"), ["pixel"], "unlike scales"),
    (of("delete_objects", "merge_objects", "split_objects_along"), [">f8", "f2", ">i2", "u8"], "Give a boolean mask"),
    (of("write_picture", "write_figure"), DTYPES, "must be uint8"),
    (of("write_figure"), ["column"], "Make it narrower"),
    (of("write_outlines"), ["zeros", "pixel"], "no objects"),
]


class Altered:
    """`PLAIN` with each array changed by `change`."""

    def __init__(self, change, shape=PLAIN.shape):
        self._change, self.shape, self.centre = change, shape, tuple(n // 2 for n in shape)

    def __getattr__(self, name):
        value = getattr(PLAIN, name)
        return self._change(value) if isinstance(value, np.ndarray) and name != "points" else value


def numbers(result):
    """Every array and number in a result."""
    if dataclasses.is_dataclass(result):
        result = [getattr(result, field.name) for field in dataclasses.fields(result) if field.name[0] != "_"]
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [array for item in result for array in numbers(item)]
    if isinstance(result, bytes):
        return [np.frombuffer(result, np.uint8)]
    return [np.asarray(result, float)] if np.asarray(result).dtype.kind in "biuf" else []


@pytest.mark.parametrize("package", ["walker", "contour", "distance", "edges", "io", "measure"])
def test_no_public_function_is_left_out(package):
    module = import_module(f"limner.{package}")
    public = {name for name in module.__all__ if inspect.isfunction(inspect.unwrap(getattr(module, name)))}
    assert public
    assert not public - {name.partition(",")[0] for name in CHECKED}


@pytest.mark.parametrize("name", EVERY)
def test_a_read_only_view_with_gaps_gives_the_same_result(name):
    def awkward(array):
        view = np.empty((*array.shape[::-1], 2), array.dtype).T[0, ::-1]
        view[...] = array
        view.flags.writeable = False
        return view

    for found, expected in zip(numbers(EVERY[name](Altered(awkward))), numbers(EVERY[name](PLAIN)), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", WITH_ARRAYS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_gives_a_result_unless_it_is_listed_as_refused(name, case):
    arrays = Altered(*AWKWARD[case])
    reasons = [reason for names, cases, reason in REFUSED if name in names and case in cases]
    if reasons:
        with pytest.raises(InputError, match=rf"{reasons[0]}.*\.$"):
            CHECKED[name](arrays)
    else:
        for array in numbers(CHECKED[name](arrays)):
            assert not (array.shape == arrays.shape and np.isnan(array).any())
            assert not (array.size > 1 and case in DTYPES and np.isnan(array).all())


@pytest.mark.parametrize("name", sorted({*WITH_ARRAYS} - {"write_map", "contrast_limits"}))  # To these it is a gap.
def test_nan_is_refused(name):
    arrays = Altered(lambda array: np.where(np.arange(array.size).reshape(array.shape) == 99, np.nan, array))
    with pytest.raises(InputError, match=r"NaN|uint8"):
        CHECKED[name](arrays)


@pytest.mark.parametrize("name", [*ANY_DIMENSION, *KERNELS])
def test_a_volume_gives_no_map_of_nan(name):
    assert not any(np.isnan(array).any() for array in numbers(EVERY[name](VOLUME)) if array.ndim >= 3)
