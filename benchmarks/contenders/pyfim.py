"""pyfim, Christian Borgelt's miners in C. It has one thread."""

from typing import Any

import fim

from benchmarks import digests
from benchmarks.contenders.loading import loader
from benchmarks.plan import Answer, Data, Trial


def rules(
    data: Data, algorithm: str, min_count: int, min_confidence: float, consequent: str = ""
) -> Trial:
    load, mine = loader(data), getattr(fim, algorithm)
    # Mode "o" makes a rule's support that of both sides. It reports the count and three measures.
    options = {"supp": -min_count, "conf": 100 * min_confidence, "mode": "o", "report": "ascl"}
    if consequent:
        options["appear"] = {None: "in", consequent: "out"}

    def answer(result: Any) -> Answer:
        _, found = result
        antecedents = digests.sums_of_sets(rule[1] for rule in found)
        consequents = digests.sums_of_sets(rule[:1] for rule in found)
        return digests.of_rules(antecedents, consequents, [rule[2] for rule in found])

    return Trial(lambda: (baskets := load(), mine(baskets, "r", zmin=2, **options)), answer)


def itemsets(data: Data, algorithm: str, min_count: int, kind: str = "all", **sizes: int) -> Trial:
    load, mine = loader(data), getattr(fim, algorithm)
    options = {"target": kind[0], "supp": -min_count, "report": "as", **sizes}
    return Trial(lambda: (baskets := load(), mine(baskets, **options)), itemset_answer)


def itemset_answer(result: Any) -> Answer:
    baskets, found = result
    sums = digests.sums_of_sets(row[0] for row in found)
    return digests.of_itemsets(sums, [row[1] for row in found], len(baskets))
