"""The benchmarks leave no public function out, and each of their calls runs."""

import inspect
from importlib import import_module

import pytest

from benchmarks.cases import cases
from benchmarks.inputs import Inputs

FLAT, VOLUME = Inputs((64, 64)), Inputs((32, 32, 32))


@pytest.mark.parametrize("package", ["walker", "contour", "distance", "edges", "io", "measure"])
def test_every_public_function_is_timed(package):
    module = import_module(f"limner.{package}")
    public = {name for name in module.__all__ if inspect.isfunction(inspect.unwrap(getattr(module, name)))}
    assert public
    assert not public - {name.partition(",")[0] for name in cases(2)}


@pytest.mark.parametrize("name", cases(2))
def test_each_case_runs(name):
    for arrays in (FLAT, VOLUME) if name in cases(3) else (FLAT,):
        assert cases(2)[name][0](arrays) is not False
