import pytest

from limner.steps import Progress, drain, stepwise
from limner_app.state.engine.graph import Partial, Results, call, view

CALLS = []


@stepwise
def count_to(limit):
    for number in range(limit):
        CALLS.append(number)
        yield Progress("Counting", number / limit, lambda number=number: number)
    return limit


@stepwise
def fail_once():
    CALLS.append("tried")
    yield Progress("Trying", 0)
    if len(CALLS) == 1:
        raise MemoryError
    return "worked"


@pytest.fixture(autouse=True)
def _forget_calls():
    CALLS.clear()


def test_equal_calls_are_computed_once():
    results = Results()
    assert results.value(view(max, call("a", count_to, 2), call("a", count_to, 2))) == 2
    assert results.value(call("a", count_to, 2)) == 2
    assert CALLS == [0, 1]


def test_an_interrupted_call_resumes_where_it_stopped():
    results, node = Results(), call("a", count_to, 4)
    steps = results.steps(node)
    next(steps), next(steps), steps.close()
    assert drain(results.steps(node)) == 4
    assert CALLS == [0, 1, 2, 3]


def test_a_preview_stands_in_for_its_node():
    results, doubled = Results(), view(pow, call("a", count_to, 9), 2)
    steps = results.steps(doubled)
    progress = [next(steps) for _ in range(4)][-1]
    partial = Partial(results.running, progress.preview())
    assert not results.is_ready(doubled)
    assert results.is_ready(doubled, partial)
    assert results.peek(doubled, partial) == 9


def test_only_what_is_needed_is_kept():
    results, first = Results(), call("a", count_to, 1)
    second, other = call("b", count_to, first), call("c", count_to, 2)
    results.value(second), results.value(other)
    results.keep([second])
    assert set(results.known) == {first, second}


def test_a_call_that_failed_starts_afresh():
    results, node = Results(), call("a", fail_once)
    with pytest.raises(MemoryError):
        results.value(node)
    assert results.value(node) == "worked"
