"""The public API explains itself: real functions, explicit keywords, full numpydoc, and examples that run."""

import doctest
import inspect
import re
import sys
from importlib import import_module
from pkgutil import walk_packages

import pytest

import limner

MODULES = [module.name for module in walk_packages(limner.__path__, "limner.")]
PACKAGES = ("walker", "contour", "distance", "edges", "features", "io", "measure")
OFFERED = [(package, name) for package in PACKAGES for name in getattr(limner, package).__all__]
FUNCTIONS = {
    f"{at}.{name}": item for at, name in OFFERED if inspect.isroutine(item := getattr(getattr(limner, at), name))
}
WITH_EXAMPLES = [name for name in MODULES if ">>>" in inspect.getsource(import_module(name))]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(sys.modules[module])
    assert attempted and not failed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_each_parameter_its_result_and_an_example(name):
    function = FUNCTIONS[name]
    text, signature = inspect.getdoc(function), inspect.signature(function)
    listed = re.findall(r"\w+", " ".join(re.findall(r"^(\w+(?:, \w+)*)(?: : .*)?$", text, re.MULTILINE)))
    assert inspect.isfunction(function)
    assert not [each for each in signature.parameters.values() if each.kind == each.VAR_KEYWORD]
    assert not {*signature.parameters, "Examples"} - {*listed}
    assert "Returns" in listed or signature.return_annotation in (None, "None")


def test_packages_and_modules_resolve_as_attributes():
    assert limner.metrics.overlap.overlap_scores([[1]], [[1]]).dice == 1
    assert {"grid", "scenes", "walker", "denoise", "__version__"} <= set(dir(limner))
    assert not hasattr(limner, "nothing")
