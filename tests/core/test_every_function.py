"""The benchmarks hold a call of every public function. Here each of those calls meets awkward input."""

import dataclasses
import inspect
from importlib import import_module

import numpy as np
import pytest

from benchmarks.cases import ANY_DIMENSION, FLAT, KERNELS
from benchmarks.inputs import Inputs
from limner import InputError

CHECKED = {name: case[0] if isinstance(case, tuple) else case for name, case in (ANY_DIMENSION | FLAT).items()}
EVERY = CHECKED | {name: ours for name, (ours, _) in KERNELS.items()}
PLAIN, VOLUME = Inputs((48, 56)), Inputs((24, 28, 26))


class Altered:
    """`PLAIN` with each array changed by `change`. `used` tells whether a call met an array that differs."""

    def __init__(self, change, shape=PLAIN.shape):
        self._change, self.shape, self.centre, self.used = change, shape, tuple(n // 2 for n in shape), False

    def __getattr__(self, name):
        value = getattr(PLAIN, name)
        changed = self._change(value) if isinstance(value, np.ndarray) and name != "points" else value
        self.used |= changed is not value
        return changed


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


def result_or_refusal(name, arrays):
    try:
        return numbers(CHECKED[name](arrays))
    except InputError as error:
        assert str(error).endswith(".")
        return None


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


@pytest.mark.parametrize("name", CHECKED)
@pytest.mark.parametrize("dtype", [">f8", "f2", ">i2", "u8", "?"])
def test_any_dtype_gives_a_result_or_a_refusal(name, dtype):
    found = result_or_refusal(name, Altered(lambda array: abs(array * 1.0).astype(dtype)))
    assert found is None or not any(np.isnan(array).all() for array in found if array.size > 1)


@pytest.mark.parametrize("name", CHECKED)
@pytest.mark.parametrize("shape", [(1, 1), (1, 56), (48, 1)], ids=str)
def test_a_single_pixel_or_line_gives_a_result_or_a_refusal(name, shape):
    cut = tuple(slice(n // 2, n // 2 + 1) if m == 1 else slice(n) for n, m in zip(PLAIN.shape, shape, strict=True))
    found = result_or_refusal(name, Altered(lambda array: array[(..., *cut)], shape))
    assert found is None or not any(np.isnan(array).any() for array in found if array.shape == shape)


@pytest.mark.parametrize("name", CHECKED)
@pytest.mark.parametrize("value", [0, 1])
def test_constant_input_gives_a_result_or_a_refusal(name, value):
    found = result_or_refusal(name, Altered(lambda array: np.full_like(array, value)))
    assert found is None or not any(np.isnan(array).any() for array in found if array.shape == PLAIN.shape)


@pytest.mark.parametrize("name", sorted(CHECKED.keys() - {"write_map", "contrast_limits"}))  # To these it is a gap.
def test_nan_is_refused(name):
    arrays = Altered(lambda array: np.where(np.arange(array.size).reshape(array.shape) == 99, np.nan, array))
    assert result_or_refusal(name, arrays) is None or not arrays.used


@pytest.mark.parametrize("name", [*ANY_DIMENSION, *KERNELS])
def test_a_volume_gives_no_map_of_nan(name):
    assert not any(np.isnan(array).any() for array in numbers(EVERY[name](VOLUME)) if array.ndim >= 3)
