import pytest

from limner_app.state.teaching.tutor import Tutor


@pytest.fixture
def tutor(desk):
    return Tutor(desk.bench)


@pytest.fixture
def begin(desk, tutor):
    """``begin(key)`` opens a bundled lesson."""
    return lambda key: desk.do(tutor.begin, desk.do(tutor.bundled, key))
