"""Apriori's candidates (Agrawal and Srikant): join siblings, then prune by their subsets."""

from basketry.kernels.arrays import Ints, Longs
from basketry.kernels.jit import kernel
from basketry.kernels.machine import poll
from basketry.kernels.tree import ITEM, MISSING, TO_CHILDREN, find_child


@kernel
def join_siblings(nodes: Ints, start: int, links: Ints, stop: Longs, out: Ints) -> int:
    """Count the candidates that extend the nodes from `start` on; write those that fit in `out`.

    A row of `links` holds the nodes for a set less each of its items, its parent first. A row of
    `out` is a candidate's new item, then its links. The last row of `out` is scratch.
    """
    n_candidates = 0
    for row in range(len(links)):
        if poll(stop, 0):
            break
        node, parent = start + row, links[row, 0]
        for sibling in range(parent + nodes[parent, TO_CHILDREN], node):
            candidate = out[min(n_candidates, len(out) - 1)]
            candidate[0], candidate[1], candidate[2] = nodes[sibling, ITEM], node, sibling
            for i in range(1, links.shape[1]):
                candidate[i + 2] = find_child(nodes, links[row, i], candidate[0])
                if candidate[i + 2] == MISSING:
                    break
            else:
                n_candidates += 1
    return n_candidates
