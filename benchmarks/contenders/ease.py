"""EASE (Steck, 2019): one ridge regression of every item on all the others."""

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from basketry.kernels.arrays import Sets

PENALTIES = (10, 30, 100, 300, 1000, 3000)
_BLOCK = 1000


def as_matrix(rows: Sets, n_items: int) -> csr_array:
    """Return the baskets by the `n_items` commonest items."""
    rows = rows.keep(rows.item_ids < n_items)
    parts = np.ones(len(rows.item_ids), np.float32), rows.item_ids.astype(np.int32), rows.offsets
    return csr_array(parts, shape=(rows.n_sets, n_items))


def gram(rows: Sets, n_items: int) -> np.ndarray:
    matrix = as_matrix(rows, n_items)
    return (matrix.T @ matrix).toarray()


def fit(pair_counts: np.ndarray, penalty: float) -> np.ndarray:
    """Return the weights, by the quickest exact way: Cholesky's, in single precision."""
    matrix = pair_counts.copy(order="F")
    matrix[np.diag_indices(len(matrix))] += penalty
    factor, _ = lapack.spotrf(matrix, overwrite_a=True, clean=True)
    upper, _ = lapack.spotri(factor, overwrite_c=True)
    weights = np.ascontiguousarray(upper + upper.T)
    weights /= -np.diag(upper)
    np.fill_diagonal(weights, 0)
    return weights


def fit_plainly(rows: Sets, n_items: int, penalty: float) -> np.ndarray:
    """Return the same weights by a general inverse in double precision."""
    inverse = np.linalg.inv(gram(rows, n_items) + penalty * np.eye(n_items))
    weights = inverse / -np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return weights


def hits(weights: np.ndarray, shown: Sets, hidden: np.ndarray, top: int) -> np.ndarray:
    """Flag the baskets whose hidden item is among the `top` that they lack."""
    matrix, found = as_matrix(shown, len(weights)), []
    for start in range(0, len(hidden), _BLOCK):
        held = matrix[start : start + _BLOCK]
        # Ties, as in a basket of unknown items, go to the best-sellers.
        scores = held @ weights - np.arange(len(weights), dtype=np.float32) * 1e-12
        scores[held.nonzero()] = -np.inf
        offered = np.argpartition(-scores, top, axis=1)[:, :top]
        found.append((offered == hidden[start : start + _BLOCK, None]).any(axis=1))
    return np.concatenate(found)
