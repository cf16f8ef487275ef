import pytest

from limner_app.state.teaching.coursework import Coursework
from limner_app.state.teaching.lessons import bundled
from limner_app.state.teaching.tutor import Tutor


@pytest.fixture
def tutor(desk):
    return Tutor(desk.bench)


@pytest.fixture
def begin(desk, tutor):
    """``begin(key)`` opens a bundled lesson, and ``begin(files)`` another."""

    def begin(lesson):
        files = desk.do(bundled, lesson, desk) if isinstance(lesson, str) else lesson
        desk.do(tutor.start, Coursework.blank(desk.do(tutor.read, files)))

    return begin
