"""Where to put items so that related ones lie together."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from basketry.kernels.arrays import Floats
from basketry.randomness import stream

_STEPS = 400


def cluster_order(similarity: Floats) -> list[int]:
    """Order items by average-linkage clustering, with the most alike side by side.

    >>> cluster_order(np.array([[0, 0, 9, 0], [0, 0, 1, 8], [9, 1, 0, 0], [0, 8, 0, 0.0]]))
    [0, 2, 1, 3]
    """
    if len(similarity) < 3:
        return list(range(len(similarity)))
    distances = similarity.max() - similarity[np.triu_indices(len(similarity), 1)]
    order: list[int] = leaves_list(linkage(distances, "average", optimal_ordering=True)).tolist()
    return order


def spread_nodes(linked: Floats) -> Floats:
    """Return a point for each node of a graph: linked nodes near, and all spaced out for labels.

    Links pull like springs, near nodes push apart, and walls keep them in the unit square.
    """
    n_nodes = len(linked)
    spacing = 1 / np.sqrt(n_nodes)
    # The nodes start on a zigzag through a grid, in cluster order, so that few links cross.
    n_columns = int(np.ceil(np.sqrt(n_nodes)))
    line, place = np.divmod(np.argsort(cluster_order(linked)), n_columns)
    points: Floats = (
        np.column_stack([np.where(line % 2, n_columns - 1 - place, place), line]) / n_columns
    )
    points += stream(0, "layout").uniform(0, spacing / 2, points.shape)
    degree = np.maximum(linked.sum(axis=1), 1)
    stiffness = linked / np.sqrt(np.minimum.outer(degree, degree))
    for step in range(_STEPS):
        gaps = points[:, None] - points[None]
        distance = np.maximum(np.hypot(gaps[..., 0], gaps[..., 1]) / spacing, 0.05)
        # The push grows with each step, so that at first the nodes can slip past each other.
        push = (0.1 + step / _STEPS) * np.maximum(1.45 - distance, 0) / distance**2
        force = ((push - 0.25 * stiffness * np.minimum(distance, 2))[..., None] * gaps).sum(axis=1)
        reach = spacing * 0.3 * (1 - step / _STEPS)
        points = np.clip(points + np.clip(0.3 * force, -reach, reach), 0, 1)
    return points


def clear_boxes(points: Floats, width: float, height: float) -> Floats:
    """Move points up until no two boxes of this size around them overlap.

    >>> clear_boxes(np.array([[0, 0], [5, 1], [20, 1.0]]), 10, 4).tolist()
    [[0.0, 0.0], [5.0, 4.0], [20.0, 1.0]]
    """
    points, order = points.copy(), np.argsort(points[:, 1], kind="stable")
    for turn, node in enumerate(order):
        placed = points[order[:turn]]
        in_column = placed[np.abs(placed[:, 0] - points[node, 0]) < width, 1]
        points[node, 1] = max(points[node, 1], in_column.max(initial=-np.inf) + height)
    return points
