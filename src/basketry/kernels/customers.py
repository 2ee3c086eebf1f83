"""A rule's baskets, added up customer by customer."""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Floats, Ids, Ints, Longs, Sets, Words
from basketry.kernels.bitsets import clear
from basketry.kernels.chance import Bands, chance_in_group, fill_rooms
from basketry.kernels.jit import kernel, routine, step
from basketry.kernels.machine import poll
from basketry.kernels.postings import Postings, find_places, is_marked, mark, set_at
from basketry.kernels.workspace import Records

#: The values of λ over which the customer test is averaged.
STAKES = np.array([0.999, *(2 ** (-k / 2) for k in range(1, 20))])
N_LARGEST = 3
#: The baskets with both sides that a customer has and is expected to have, and how many such
#: customers there are.
BUYER = np.dtype([("count", np.int64), ("expected", np.float64), ("n_alike", np.int64)])

_LOG_LOSSES = np.log1p(-STAKES)
# Products are turned into logarithms before they could leave the range of a float.
_WIDEST_PRODUCT = 1e150


class Labelled(NamedTuple):
    """The customer, band and group of each place. A customer's places are side by side."""

    #: Negative for a basket that is its own customer.
    customers: Ints
    bands: Bytes
    groups: Ints


class RuleQuery(NamedTuple):
    """Rules, in runs that share a consequent, with the chance of that consequent."""

    antecedents: Sets
    #: What each rule's chances are multiplied by in the customer test. With none, that test is not
    #: made, and of the sums only `expected` is filled in.
    boosts: Floats
    #: Each rule's row of the three fields below.
    consequent_rows: Longs
    consequents: Ids
    #: By band, and by group.
    shares: Floats
    factors: Floats


class RuleSums(NamedTuple):
    """What the baskets that hold each rule's antecedent add up to."""

    #: The sum of the consequent's chances, with no boost.
    expected: Floats
    #: log W(λ) for each of STAKES.
    log_wealth: Floats
    #: The customers who have a basket with both sides, and the most such baskets, falling.
    customers: Longs
    largest: Longs


class Scratch(NamedTuple):
    """One thread's memory."""

    found: Ids
    #: Two clear bitsets of places.
    marks: Words
    has_consequent: Words
    rooms: Floats
    products: Floats
    #: Room for a BUYER at each place.
    buyers: Records
    stop: Longs


@kernel
def count_by_group(postings: Postings, groups: Ints, item_ids: Ids, out: Longs) -> None:
    """Add each item's baskets to its row of `out`, given the group of each place."""
    for row in range(item_ids.size):
        for place in set_at(postings.places, item_ids[row]):
            weight = postings.weights[place] if postings.weights.size else 1
            out[row, np.uint32(groups[place])] += weight


@kernel
def sum_rules(
    postings: Postings,
    labelled: Labelled,
    bands: Bands,
    query: RuleQuery,
    span: tuple[int, int],
    scratch: Scratch,
    out: RuleSums,
) -> None:
    """Fill in a span of the rows of `out`, which come as zeros."""
    marked = -1
    for rule in range(span[0], span[1]):
        if poll(scratch.stop, 0):
            return
        row = query.consequent_rows[rule]
        if row != marked and query.boosts.size:
            marked = row
            clear(scratch.has_consequent)
            mark(scratch.has_consequent, set_at(postings.places, query.consequents[row]))
        item_ids = set_at(query.antecedents, rule)
        fill_rooms(bands, item_ids, query.shares[row], scratch.rooms)
        n_found = find_places(postings, item_ids, scratch.marks, scratch.found)
        places = scratch.found[:n_found]
        if query.boosts.size:
            _sum_rule(places, postings.weights, labelled, query, rule, scratch, out)
            continue
        total, shares, factors = 0.0, query.shares[row], query.factors[row]
        for place in places:
            chance = _chance_at(place, labelled, shares, factors, scratch.rooms)
            total += chance * (postings.weights[place] if postings.weights.size else 1)
        out.expected[rule] = total


@step
def _chance_at(
    place: int, labelled: Labelled, shares: Floats, factors: Floats, rooms: Floats
) -> float:
    band, group = labelled.bands[place], np.uint32(labelled.groups[place])
    return chance_in_group(shares[band], factors[group]) * float(rooms[band])


@step
def _sum_rule(
    places: Ids,
    weights: Longs,
    labelled: Labelled,
    query: RuleQuery,
    rule: int,
    scratch: Scratch,
    out: RuleSums,
) -> None:
    """Add up each customer's baskets, and then bet on those customers who bought both sides."""
    row = query.consequent_rows[rule]
    shares, factors = query.shares[row], query.factors[row]
    log_wealth, boost, buyers = out.log_wealth[rule], query.boosts[rule], scratch.buyers
    total = expected = 0.0
    count = n_misses = n_buyers = 0
    for i in range(places.size):
        place = places[i]
        customer = labelled.customers[place]
        chance = _chance_at(place, labelled, shares, factors, scratch.rooms)
        weight = weights[place] if weights.size else 1
        total += weight * chance
        # A weighted row with no customer is that many customers with a basket each.
        n_alike, n_baskets = (weight, 1) if customer < 0 else (1, weight)
        expected += n_baskets * min(1.0, chance * boost)
        count += n_baskets * is_marked(scratch.has_consequent, place)
        following = labelled.customers[places[np.uint64(min(i + 1, places.size - 1))]]
        is_last = (customer < 0) | (following != customer) | (i + 1 == places.size)
        # Every customer is written and only a buyer is kept, which spares mispredicted branches.
        buyer = buyers[np.uint64(n_buyers)]
        buyer.count, buyer.expected, buyer.n_alike = count, expected, n_alike
        n_buyers += is_last & (count > 0)
        n_misses += n_alike * (is_last & (count == 0) & (expected > 0))
        count, expected = count * (not is_last), expected * (not is_last)
    width = 1.0
    for buyer in buyers[:n_buyers]:
        out.customers[rule] += buyer.n_alike
        for _ in range(min(buyer.n_alike, N_LARGEST)):
            _keep_largest(out.largest[rule], buyer.count)
        if buyer.expected > 0:
            ratio = buyer.count / buyer.expected
            width = _bet(ratio, buyer.n_alike, width, scratch.products, log_wealth)
    _settle(scratch.products, 1.0, log_wealth)
    for k in range(STAKES.size):
        log_wealth[k] += n_misses * _LOG_LOSSES[k]
    out.expected[rule] = total


@step
def _bet(ratio: float, n_alike: int, width: float, products: Floats, log_wealth: Floats) -> float:
    """Multiply in a customer's factors. `width` bounds the products and their inverses."""
    width *= max(ratio, 1 / ratio)
    if width > _WIDEST_PRODUCT or n_alike > 1:
        _settle(products, 1.0, log_wealth)
        width = max(ratio, 1 / ratio)
    for k in range(STAKES.size):
        products[k] *= 1 + STAKES[k] * (ratio - 1)
    if n_alike > 1:
        _settle(products, float(n_alike), log_wealth)
    return width


@routine
def _settle(products: Floats, power: float, log_wealth: Floats) -> None:
    for k in range(products.size):
        log_wealth[k] += power * math.log(products[k])
        products[k] = 1.0


@step
def _keep_largest(largest: Longs, count: int) -> None:
    for rank in range(N_LARGEST):
        largest[rank], count = max(largest[rank], count), min(largest[rank], count)
