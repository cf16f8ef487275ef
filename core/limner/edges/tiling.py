"""Windows that cover an image, so that work fits in the cache and can yield between them."""

from collections.abc import Iterator
from itertools import pairwise, product


def tiles(shape: tuple[int, ...], side: int) -> list[tuple[slice, ...]]:
    """Windows of about equal size, and at most `side` along each axis, that cover `shape`."""

    def spans(length: int) -> Iterator[slice]:
        count = -(-length // side)
        return (slice(*ends) for ends in pairwise(length * index // count for index in range(count + 1)))

    return list(product(*map(spans, shape)))
