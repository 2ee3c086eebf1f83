"""How a rule's 2x2 table is spread over customers.

Each customer has a table of their own: `c` baskets with both sides, `a` with the antecedent, `b`
with the consequent and `n` in all.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets, Words
from basketry.kernels.bitsets import clear
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import poll
from basketry.kernels.postings import Postings, find_places, is_marked, mark, set_at

C, A, B, N = range(4)


class Moments(NamedTuple):
    """Sums over the customers, for each rule. C, A, B and N index the later axes."""

    #: The sum of each product of two of the four counts; only the upper triangle is filled.
    products: Floats
    #: The largest of each count.
    largest: Floats
    #: The customers who have a basket with both sides.
    customers: Longs


class Customers(NamedTuple):
    """The customer at each place, negative for a basket that is its own, and their baskets."""

    at_place: Ints
    #: By customer, with a 1 at the end for those negative codes.
    baskets: Floats


class Workspace(NamedTuple):
    """One thread's memory."""

    found: Ids
    with_consequent: Ids
    #: Two clear bitsets of places.
    marks: Words
    has_consequent: Words
    #: Each customer's `b`, which comes as zeros.
    tally: Floats
    stop: Longs


@kernel
def sum_moments(
    postings: Postings,
    customers: Customers,
    sides: tuple[Sets, Sets],
    consequent_rows: Longs,
    rules: Longs,
    work: Workspace,
    out: Moments,
) -> None:
    """Fill in all but N's own entries for `rules`, in which equal consequents adjoin.

    `sides` has an antecedent for each rule, and the distinct consequents. `out` comes as zeros.
    """
    marked, n_marked, own = -1, 0, (0.0, 0.0, 0.0)
    for rule in rules:
        if poll(work.stop, 0):
            return
        if consequent_rows[rule] != marked:
            for place in work.with_consequent[:n_marked]:
                work.tally[customers.at_place[place]] = 0
            marked = consequent_rows[rule]
            item_ids = set_at(sides[1], marked)
            n_marked = find_places(postings, item_ids, work.marks, work.with_consequent)
            own = _tally(work.with_consequent[:n_marked], postings.weights, customers, work)
        out.products[rule, B, B], out.products[rule, B, N], out.largest[rule, B] = own
        n_found = find_places(postings, set_at(sides[0], rule), work.marks, work.found)
        _sum_rule(work.found[:n_found], postings.weights, customers, work, rule, out)


@step
def _split_weight(weights: Longs, place: int, customer: int) -> tuple[float, float]:
    """Return how many customers a row stands for, and how many baskets of each."""
    weight = float(weights[place]) if weights.size else 1.0
    return (weight, 1.0) if customer < 0 else (1.0, weight)


@step
def _tally(
    places: Ids, weights: Longs, customers: Customers, work: Workspace
) -> tuple[float, float, float]:
    """Mark and tally the consequent's baskets. Return the sums of b·b and b·n, and the most b."""
    clear(work.has_consequent)
    mark(work.has_consequent, places)
    bb = bn = most = 0.0
    for place in places:
        customer = customers.at_place[place]
        n_alike, added = _split_weight(weights, place, customer)
        before = work.tally[customer] if customer >= 0 else 0.0
        work.tally[customer] = before + added
        bb += n_alike * added * (2 * before + added)
        bn += n_alike * added * customers.baskets[customer]
        most = max(most, before + added)
    return bb, bn, most


@step
def _sum_rule(
    places: Ids, weights: Longs, customers: Customers, work: Workspace, rule: int, out: Moments
) -> None:
    """Add what each basket with the antecedent adds to its customer's products."""
    cc = ca = cb = cn = aa = ab = an = a = c = most_a = most_c = n_buyers = 0.0
    previous = -1
    for place in places:
        customer = customers.at_place[place]
        n_alike, added = _split_weight(weights, place, customer)
        is_same = (customer == previous) & (customer >= 0)
        a, c, previous = a * is_same, c * is_same, customer
        hit = added * is_marked(work.has_consequent, place)
        b, n = work.tally[customer] if customer >= 0 else hit, customers.baskets[customer]
        n_buyers += n_alike * ((c == 0) & (hit > 0))
        cc += n_alike * hit * (2 * c + hit)
        ca += n_alike * (hit * (a + added) + added * c)
        aa += n_alike * added * (2 * a + added)
        cb, cn = cb + n_alike * hit * b, cn + n_alike * hit * n
        ab, an = ab + n_alike * added * b, an + n_alike * added * n
        a, c = a + added, c + hit
        most_a, most_c = max(most_a, a), max(most_c, c)
    products = out.products[rule]
    products[C, C], products[C, A], products[C, B], products[C, N] = cc, ca, cb, cn
    products[A, A], products[A, B], products[A, N] = aa, ab, an
    out.largest[rule, C], out.largest[rule, A], out.customers[rule] = (
        most_c,
        most_a,
        np.int64(n_buyers),
    )
