"""Brute force over sets and fractions. It imports nothing from the package."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def subsets(items, sizes):
    return (frozenset(chosen) for size in sizes for chosen in combinations(items, size))


def count_all(baskets):
    """Count every subset of every basket, the empty set too."""
    counts = Counter()
    for basket, times in Counter(map(frozenset, baskets)).items():
        for subset in subsets(basket, range(len(basket) + 1)):
            counts[subset] += times
    return counts


def itemsets(baskets, min_count, kind="all", min_size=1, max_size=None):
    counts = count_all(baskets)
    items = {item for basket in baskets for item in basket}
    is_of_kind = {
        "all": lambda s: True,
        "closed": lambda s: all(counts[s | {i}] < counts[s] for i in items - s),
        "maximal": lambda s: all(counts[s | {i}] < min_count for i in items - s),
        "generators": lambda s: all(counts[s - {i}] > counts[s] for i in s),
    }[kind]
    return {
        found: count
        for found, count in counts.items()
        if count >= min_count and min_size <= len(found) <= (max_size or len(found))
        if is_of_kind(found)
    }


def rules(
    baskets,
    min_count,
    min_confidence=0,
    min_lift=None,
    min_size=2,
    max_size=None,
    max_antecedent=None,
    max_consequent=1,
    antecedent=(),
    consequent=(),
):
    """Map each (antecedent, consequent) to the counts of both, of the first and of the second."""
    counts, found = count_all(baskets), {}
    for whole, count in itemsets(baskets, min_count, "all", min_size, max_size).items():
        for right in subsets(whole, range(1, min(len(whole) - 1, max_consequent or 99) + 1)):
            left = whole - right
            confidence = Fraction(count, counts[left])
            if (
                len(left) <= (max_antecedent or 99)
                and confidence >= Fraction(str(min_confidence))
                and confidence * len(baskets) / counts[right] >= Fraction(str(min_lift or 0))
                and (not antecedent or left & set(antecedent))
                and (not consequent or right & set(consequent))
            ):
                found[left, right] = (count, counts[left], counts[right])
    return found


def itemsets_in(result):
    """Put a result in the form that `itemsets` gives."""
    found = {frozenset(items): count for items, count in result.table["items", "count"].rows()}
    assert len(found) == len(result)
    return found


def rules_in(result):
    """Put a result in the form that `rules` gives."""
    columns = ["antecedent", "consequent", "count", "antecedent_count", "consequent_count"]
    rows = result.table[columns].rows()
    found = {(frozenset(left), frozenset(right)): tuple(counts) for left, right, *counts in rows}
    assert len(found) == len(result)
    return found
