"""Fixtures for every test folder."""

import os
import sys
from hashlib import sha256
from itertools import count
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def reference(request):
    """``reference(compute)`` gives the array from ``compute()``, a function that may use SciPy or scikit-image.

    Pyodide has neither, so the native run saves each array and the Pyodide run loads it.
    """
    folder, calls = Path(os.environ.get("LIMNER_REFERENCES", ROOT / ".build" / "references")), count()

    def answer(compute):
        path = folder / f"{sha256(request.node.nodeid.encode()).hexdigest()[:24]}-{next(calls)}.npy"
        if sys.platform != "emscripten":
            folder.mkdir(parents=True, exist_ok=True)
            np.save(path, compute(), allow_pickle=False)
        return np.load(path)

    return answer


@pytest.fixture(scope="session")
def shared_data():
    """The folder of research-only test data beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the optional folder ../shared/data is absent")
    return folder
