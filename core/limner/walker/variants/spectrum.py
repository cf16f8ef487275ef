"""The lowest eigenvectors of a small lattice's Laplacian, by subspace iteration with an exact banded solver."""

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.solver.graph import Graph

SHIFT = 1e-6  # Makes the Laplacian invertible, and lies below the eigenvalues that matter.
ROUNDS = 4
ROWS = 1024  # Of a tall matrix product, between two yields.


def lowest_eigenvectors(graph: Graph, count: int) -> Steps[tuple[Array, Array]]:
    """Up to `count` solutions of L q = λ D q, where D is the degree: ascending λ, and (count, nodes) vectors.

    With D on the right, a pixel that is nearly cut off does not claim an eigenvector of its own.
    """
    degree = graph.degree()
    scale = 1 / np.sqrt(np.where(degree > 0, degree, np.inf))
    unit = graph.reweighted(weight * scale[tail] * scale[head] for tail, head, weight in graph.bundles)
    inverses, couplings = yield from _factorise(unit)
    width = min(count + max(count // 3, 8), int(np.count_nonzero(degree)))
    if width == 0:
        return np.zeros(0), np.zeros((0, graph.size))
    vectors = np.random.default_rng(0).standard_normal((width, graph.size)) * (degree > 0)
    values = np.ones(width)
    for done in range(ROUNDS):
        # One solve spreads the vectors' lengths by 1e6 at most, which their Gram matrix can bear. Once they are near
        # eigenvectors, and stay so, a second solve is safe too.
        progress = Progress("Finding eigenvectors", 0.1 + 0.9 * done / ROUNDS)
        for _ in range(1 if done == 0 else 2):
            before = vectors * (values[:, None] + SHIFT)
            vectors = yield from _solve(inverses, couplings, before, progress)
        # Rayleigh and Ritz. The shifted matrix times `vectors` is `before`.
        gram = yield from _product(vectors, vectors.T, progress)
        energy = yield from _product(vectors, before.T, progress)
        lengths = np.sqrt(gram.diagonal())
        sizes, axes = np.linalg.eigh(gram / lengths / lengths[:, None])
        whiten = axes / np.sqrt(np.maximum(sizes, 1e-15)) / lengths[:, None]
        yield progress
        values, turn = np.linalg.eigh(whiten.T @ energy @ whiten)
        vectors = yield from _product((whiten @ turn).T, vectors, progress)
        values = np.maximum(values - SHIFT, 0)
    return values[:count], vectors[:count] * scale


def _factorise(graph: Graph) -> Steps[tuple[Array, Array]]:
    """Block elimination of (1 + SHIFT) I − W: each block's inverse, and the weights from each block to the next."""
    tails, heads, weights = graph.edges()
    side = int((heads - tails).max(initial=min(graph.size, 32)))
    blocks = np.zeros((2, -(-graph.size // side), side, side))
    blocks[heads // side - tails // side, tails // side, tails % side, heads % side] = weights
    inverses, couplings = blocks
    for index, block in enumerate(inverses):
        pivot = (1 + SHIFT) * np.eye(side) - block - block.T
        if index:
            pivot -= couplings[index - 1].T @ inverses[index - 1] @ couplings[index - 1]
        block[...] = np.linalg.inv(pivot)
        yield Progress("Finding eigenvectors", 0.1 * index / len(inverses))
    return inverses, couplings


def _solve(inverses: Array, couplings: Array, rows: Array, progress: Progress) -> Steps[Array]:
    """Solve for each of `rows`: a sweep down the blocks, and one back up."""
    count, side, _ = inverses.shape
    x = np.zeros((count * side, len(rows)))
    x[: rows.shape[1]] = rows.T
    blocks = x.reshape(count, side, -1)
    for index in range(count):
        blocks[index] = inverses[index] @ (blocks[index] + (couplings[index - 1].T @ blocks[index - 1] if index else 0))
        if index * side % ROWS < side:
            yield progress
    for index in reversed(range(count - 1)):
        blocks[index] += inverses[index] @ (couplings[index] @ blocks[index + 1])
        if index * side % ROWS < side:
            yield progress
    return x[: rows.shape[1]].T.copy()


def _product(left: Array, right: Array, progress: Progress) -> Steps[Array]:
    """``left @ right``, some rows at a time. Without BLAS, `einsum` over rows is several times faster than ``@``."""
    columns, pieces = np.ascontiguousarray(right.T), []
    for start in range(0, len(left), 64):
        pieces.append(np.einsum("ik,jk->ij", np.ascontiguousarray(left[start : start + 64]), columns))
        yield progress
    return np.concatenate(pieces)
