"""Files of microscopes and scanners that are too large, cut short or corrupt."""

from contextlib import suppress

import numpy as np
import pytest

from instruments import SAMPLES
from limner import InputError, read_image
from limner.io import limits


@pytest.mark.parametrize("name", SAMPLES)
def test_the_limit_applies(name, monkeypatch):
    data = SAMPLES[name]()
    monkeypatch.setattr(limits, "MAX_PIXELS", np.prod(read_image(data).shape) - 1)
    with pytest.raises(InputError, match="too large"):
        read_image(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_that_is_cut_short_is_refused_or_whole(name, rng):
    whole = read_image(data := SAMPLES[name]())
    refused = 0
    for length in (*rng.integers(1, len(data), 12), len(data) - 1):
        try:
            image = read_image(data[:length])
        except InputError as error:
            refused += "truncated" in str(error)
        else:
            assert np.array_equal(image.data, whole.data) and image.spacing == whole.spacing
    assert refused > 6


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_corrupt_file_raises_nothing_but_an_input_error(name, mutations):
    for data in mutations(SAMPLES[name](), 25):
        with suppress(InputError):
            assert read_image(data).data.size
