import warnings

import pytest


@pytest.fixture(autouse=True)
def no_notice_of_change():
    """In the page, a warning that NumPy will change reaches the console as an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", FutureWarning)
        warnings.filterwarnings("error", category=DeprecationWarning, module="limner")
        yield
