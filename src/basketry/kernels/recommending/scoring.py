"""The fitted score: the strengths of the links that a basket fires, added up for each item."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Flags, Floats, Ids, Ints, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.recommending.boosts import MAX_BOOSTS, Boosts
from basketry.kernels.recommending.shortlist import Shortlist, Singles, consider

#: The numbers that describe a link, and those that describe an item alone.
N_STRENGTHS, N_TRAITS = 8, 3
#: An item's sums are those of the strengths, then that of the boosts.
N_SUMS = N_STRENGTHS + 1
N_FEATURES = N_SUMS + N_TRAITS
#: A gain in confidence below which a boost says little.
_WEAK_GAIN = 0.1
#: In place of a slot: the basket has the item, or has one that is never bought with it.
_HELD, _RULED_OUT = -1, -2


class Links(NamedTuple):
    """Rules with one item a side, by their antecedent, and what is known of each item."""

    offsets: Longs
    targets: Ids
    #: N_STRENGTHS for each link, scaled so that 1 is weak. The shortlist goes by the first.
    strengths: Singles
    boosts: Boosts
    #: Whether each link has a lift above 1, so that it can be shown as a reason.
    is_reason: Flags
    #: N_TRAITS for each item. The first is the log of its share of the sales.
    traits: Singles
    #: What each item's sales add to its key for the shortlist, and the items sorted by that.
    head_starts: Singles
    best_sellers: Ids
    #: For each item, the items that are never bought with it, and so are not offered with it.
    never_with: Sets


class Limits(NamedTuple):
    """Which items may be offered."""

    is_allowed: Flags
    #: The group of each item. A basket is offered nothing from the group of one of its items.
    groups: Ids
    needs_reason: bool


class ScoreSpace(NamedTuple):
    """One thread's memory."""

    #: For each item, its row of `sums` plus 1, or else 0. All 0 between baskets.
    slots: Ints
    #: A flag for each group of `Limits.groups`, all false between baskets.
    is_group_held: Flags
    #: For each item that a link leads to: its id, N_SUMS and a flag for a reason.
    met: Ids
    sums: Singles
    has_reason: Flags
    shortlist: Shortlist
    #: N_FEATURES for each shortlisted item.
    features: Singles
    #: The weight of each feature for the present basket.
    weights: Floats


@kernel
def describe_candidates(
    links: Links, limits: Limits, baskets: Sets, space: ScoreSpace, item_ids: Ints, out: Singles
) -> None:
    """Write the shortlist of each basket, and the features of each item on it."""
    for row in range(len(item_ids)):
        basket = baskets.item_ids[baskets.offsets[row] : baskets.offsets[row + 1]]
        n_listed, n_met = _shortlist(links, limits, basket, space)
        for place in range(n_listed):
            item_ids[row, place] = space.shortlist.item_ids[place]
            for feature in range(N_FEATURES):
                out[row, feature, place] = space.features[place, feature]
        _clear(links, limits, basket, space, n_met)


@kernel
def score_baskets(
    links: Links,
    limits: Limits,
    weights: Floats,
    baskets: Sets,
    space: ScoreSpace,
    out: tuple[Ints, Floats],
) -> None:
    """Write each basket's best offers, each with its share of the shortlist's softmax.

    An offer is numbered by its main link or, with none, by its item after the last link. `weights`
    has a row that always applies, and one that is multiplied by the log of the basket's size.
    """
    listed, applied, (offers, scores) = space.shortlist, space.weights, out
    for row in range(len(offers)):
        basket = baskets.item_ids[baskets.offsets[row] : baskets.offsets[row + 1]]
        n_listed, n_met = _shortlist(links, limits, basket, space)
        for feature in range(N_FEATURES):
            if basket.size:
                applied[feature] = weights[0, feature] + weights[1, feature] * np.log(basket.size)
            else:
                # No weight was fitted to an empty basket. It gets the best-sellers.
                applied[feature] = feature == N_SUMS
        for place in range(n_listed):
            score = 0.0
            for feature in range(N_FEATURES):
                score += applied[feature] * space.features[place, feature]
            # This sorts the list in place, since an item moves only towards the front.
            consider(listed, place, listed.item_ids[place], np.float32(score))
        total = 0.0
        for place in range(n_listed):
            total += np.exp(listed.keys[place] - listed.keys[0])
        for place in range(min(n_listed, offers.shape[1])):
            offers[row, place] = _number_offer(links, basket, listed.item_ids[place], space)
            scores[row, place] = np.exp(listed.keys[place] - listed.keys[0]) / total
        _clear(links, limits, basket, space, n_met)


@step
def _shortlist(links: Links, limits: Limits, basket: Ids, space: ScoreSpace) -> tuple[int, int]:
    """Fill the shortlist and its features. Return its length and the number of items met."""
    n_met, n_listed, listed = _add_links(links, limits, basket, space), 0, space.shortlist
    for slot in range(n_met):
        item_id = space.met[slot]
        if _is_open(limits, item_id, space) and (space.has_reason[slot] or not limits.needs_reason):
            key = space.sums[slot, 0] + links.head_starts[item_id]
            n_listed = consider(listed, n_listed, item_id, key)
    for item_id in links.best_sellers:
        key = links.head_starts[item_id]
        if limits.needs_reason or (n_listed == listed.keys.size and key <= listed.keys[-1]):
            break
        if not space.slots[item_id] and _is_open(limits, item_id, space):
            n_listed = consider(listed, n_listed, item_id, key)
    for place in range(n_listed):
        item_id = listed.item_ids[place]
        slot = space.slots[item_id] - 1
        for kind in range(N_SUMS):
            space.features[place, kind] = _damp(space.sums[slot, kind]) if slot >= 0 else 0
        for kind in range(N_TRAITS):
            space.features[place, N_SUMS + kind] = links.traits[item_id, kind]
    return n_listed, n_met


@step
def _add_links(links: Links, limits: Limits, basket: Ids, space: ScoreSpace) -> int:
    """Sum the strengths of the basket's links for each item that it lacks, and count the items."""
    n_met = 0
    _mark_never_with(links, basket, space.slots, _RULED_OUT)
    for source in basket:
        space.slots[source], space.is_group_held[limits.groups[source]] = _HELD, True
    for source in basket:
        first, end = np.uint64(links.offsets[source]), np.uint64(links.offsets[source + 1])
        for link in range(first, end):
            target = links.targets[link]
            if not space.slots[target]:
                space.met[n_met], space.has_reason[n_met] = target, False
                for kind in range(N_SUMS):
                    space.sums[n_met, kind] = 0
                n_met += 1
                space.slots[target] = n_met
            slot = space.slots[target] - 1
            if slot >= 0:
                space.has_reason[slot] |= links.is_reason[link]
                for kind in range(N_STRENGTHS):
                    space.sums[slot, kind] += links.strengths[link, kind]
        for link in range(first, end):
            if space.slots[links.targets[link]] == _HELD:
                for boost in range(MAX_BOOSTS):
                    slot = space.slots[links.targets[first + links.boosts.places[link, boost]]] - 1
                    if slot >= 0:
                        space.sums[slot, N_STRENGTHS] += _boost_strength(links, link, boost)
    return n_met


@step
def _boost_strength(links: Links, link: int, boost: int) -> float:
    """Cube the gain, so that the largest boost dominates a sum."""
    gain = float(links.boosts.gains[link, boost]) / _WEAK_GAIN
    return gain * gain * gain


@step
def _boosts_of(links: Links, source: int, boosted: int, space: ScoreSpace) -> float:
    """Return the sum of the boosts that the basket gives to one link."""
    first, total = links.offsets[source], 0.0
    for link in range(first, links.offsets[source + 1]):
        if space.slots[links.targets[link]] == _HELD:
            for boost in range(MAX_BOOSTS):
                if first + links.boosts.places[link, boost] == boosted:
                    total += _boost_strength(links, link, boost)
    return total


@step
def _is_open(limits: Limits, item_id: np.uint32, space: ScoreSpace) -> bool:
    return bool(limits.is_allowed[item_id] and not space.is_group_held[limits.groups[item_id]])


@step
def _damp(total: np.float32) -> np.float32:
    return np.float32(np.log(np.float32(1) + max(total, np.float32(0))))


@step
def _number_offer(links: Links, basket: Ids, item_id: np.uint32, space: ScoreSpace) -> int:
    """Find the link with a lift above 1 that has the largest part in the item's score.

    The term of each sum is shared among the links in proportion to their strengths.
    """
    slot, main, most = space.slots[item_id] - 1, links.targets.size + np.int64(item_id), -np.inf
    if slot < 0 or not space.has_reason[slot]:
        return int(main)
    rates = space.features[0]
    for kind in range(N_SUMS):
        total = space.sums[slot, kind]
        rates[kind] = space.weights[kind] * _damp(total) / total if total > 0 else 0
    for source in basket:
        for link in range(links.offsets[source], links.offsets[source + 1]):
            if links.targets[link] == item_id and links.is_reason[link]:
                part = rates[N_STRENGTHS] * _boosts_of(links, source, link, space)
                for kind in range(N_STRENGTHS):
                    part += rates[kind] * links.strengths[link, kind]
                if part > most:
                    main, most = np.int64(link), part
    return int(main)


@step
def _mark_never_with(links: Links, basket: Ids, slots: Ints, mark: int) -> None:
    offsets, item_ids = links.never_with
    for source in basket:
        for item_id in item_ids[offsets[source] : offsets[source + 1]]:
            slots[item_id] = mark


@step
def _clear(links: Links, limits: Limits, basket: Ids, space: ScoreSpace, n_met: int) -> None:
    _mark_never_with(links, basket, space.slots, 0)
    for item_id in space.met[:n_met]:
        space.slots[item_id] = 0
    for source in basket:
        space.slots[source], space.is_group_held[limits.groups[source]] = 0, False
