"""The links, the regressions and the weights of the fitted score."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import logsumexp

import basketry as bk
from basketry.analysis.recommending import fitting, links
from basketry.jobs import Job
from basketry.kernels.recommending.links import MAX_LINKS
from basketry.kernels.recommending.scoring import N_FEATURES


def links_of(baskets, min_count=2):
    """Return the count and the strengths of each link, by its two items."""
    found = links.LinkFinder(baskets, min_count, Job()).find(baskets.copies)
    sources = [baskets.items[item_id] for item_id in found.sources]
    targets = [baskets.items[item_id] for item_id in found.targets.item_ids]
    details = zip(found.counts, found.strengths, strict=True)
    return dict(zip(zip(sources, targets, strict=True), details, strict=True))


def random_baskets(seed, n_baskets, n_items, largest):
    draw = random.Random(seed)
    odds = [1 / (3 + item) for item in range(n_items)]
    sizes = (draw.randint(1, largest) for _ in range(n_baskets))
    return [sorted({*draw.choices(range(n_items), odds, k=size)}) for size in sizes]


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.integers(0, 9), min_size=1, unique=True), min_size=1, max_size=20),
    st.integers(1, 3),
)
def test_in_a_small_shop_every_pair_with_the_count_is_a_link(sales, min_count):
    pairs = Counter(pair for basket in sales for pair in permutations(basket, 2))
    found = {pair: count for pair, (count, _) in links_of(bk.read(sales), min_count).items()}
    assert found == {pair: count for pair, count in pairs.items() if count >= min_count}


def test_in_a_wide_shop_each_item_keeps_its_strongest_links():
    sales = random_baskets(0, 1500, 400, 12)
    counts, weights, totals = Counter(), Counter(), Counter()
    for basket in (basket for basket in sales if len(basket) > 1):
        weight = (len(basket) - 1) ** -0.5
        counts.update(permutations(basket, 2))
        weights.update(dict.fromkeys(permutations(basket, 2), weight))
        totals.update(dict.fromkeys([*basket, None], weight))
    unit = totals[None] / sum(len(basket) > 1 for basket in sales)
    found = links_of(bk.read(sales))
    assert all(count == counts[pair] for pair, (count, _) in found.items())
    for item in (0, 5, 40, 150):
        keys = {
            y: weights[x, y] / (totals[y] / unit + 4) ** 0.25
            for (x, y), count in counts.items()
            if x == item and count >= 2
        }
        kept = sorted((keys[y] for x, y in found if x == item), reverse=True)
        assert kept == pytest.approx(sorted(keys.values(), reverse=True)[:MAX_LINKS], rel=1e-3)


def test_a_link_sets_off_the_rules_that_gain_most_by_it():
    baskets = bk.read(random_baskets(3, 800, 15, 6))
    sales = [set(basket) for basket in baskets.labels.lists(baskets.rows) if len(basket) > 1]
    found = links.LinkFinder(baskets, 2, Job()).find(baskets.copies)
    (offsets, targets), items = found.targets, baskets.items

    def count(*item_ids):
        return sum({items[item_id] for item_id in item_ids} <= basket for basket in sales)

    for link in range(0, len(targets), 7):
        x, z = found.sources[link], targets[link]
        gains = {
            y: count(x, z, y) / (count(x, z) + 4) - count(x, y) / (count(x) + 4)
            for y in targets[offsets[x] : offsets[x + 1]]
            if y != z and count(x, z, y) >= 3
        }
        places, kept = (each[link][found.boosts.gains[link] > 1e-6] for each in found.boosts)
        best = sorted((gain for gain in gains.values() if gain > 1e-6), reverse=True)[:4]
        assert kept == pytest.approx(best, abs=1e-6)
        assert [gains[targets[offsets[x] + int(p)]] for p in places] == pytest.approx(
            best, abs=1e-6
        )


def test_where_every_item_is_linked_the_coefficients_are_those_of_ease():
    baskets = random_baskets(1, 3000, 12, 4)
    sales = [basket for basket in baskets if len(basket) > 1]
    held = np.array([[item in basket for item in range(12)] for basket in sales], float)
    weights = (held.sum(axis=1) - 1) ** -0.5
    gram = held.T @ (held * (weights / weights.mean())[:, None])
    inverse = np.linalg.inv(gram + 5 * np.eye(12))
    for (x, y), (_, strengths) in links_of(bk.read(baskets)).items():
        assert 0.03 * strengths[3] == pytest.approx(-inverse[x, y] / inverse[y, y], abs=0.002)


def test_the_weights_are_the_optimum_that_scipy_finds():
    draw = np.random.default_rng(0)
    features = draw.normal(size=(300, N_FEATURES, 6)).astype(np.float32)
    features[:, :3, 0] += 1
    features -= features[:, :, :1].copy()
    padding = np.zeros((300, 6), np.float32)
    padding[::2, -1] = -np.inf
    log_sizes = np.log(draw.integers(1, 20, 300))

    def loss(flat):
        weights = flat.reshape(2, -1)
        by_basket = weights[0] + log_sizes[:, None] * weights[1]
        scores = np.einsum("bf,bfp->bp", by_basket, features) + padding
        prior = fitting._PRIOR_PRECISION * ((weights - fitting._PRIOR) ** 2).sum() / 2
        return logsumexp(scores, axis=1).sum() + prior

    halves = (slice(0, 100), slice(100, 300))
    examples = [fitting.Examples(features[s], padding[s], log_sizes[s]) for s in halves]
    fitted = fitting.fit_weights(examples, Job())
    assert loss(fitted.ravel()) == pytest.approx(minimize(loss, np.zeros(fitted.size)).fun, abs=0.1)


def test_the_fit_depends_neither_on_the_order_of_the_rows_nor_on_the_threads():
    sales = random_baskets(2, 12_000, 200, 12)
    first, first_weights = fitting.fit_score(bk.read(sales), 2, Job(1))
    second, second_weights = fitting.fit_score(bk.read(sales[::-1]), 2, Job(3))
    assert np.array_equal(first_weights, second_weights)
    np.testing.assert_equal(first, second)
