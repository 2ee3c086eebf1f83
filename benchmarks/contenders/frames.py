"""The libraries with mlxtend's interface: mlxtend, rusket and our layer."""

from importlib import import_module
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import digests
from benchmarks.contenders.loading import Lists, loader
from benchmarks.plan import Answer, Data, Trial

_MODULES = {
    "basketry": "basketry.compat.mlxtend",
    "mlxtend": "mlxtend.frequent_patterns",
    "rusket": "rusket",
}
# Without this the peers lose some of the rules that lie exactly on the threshold.
_SLACK = 1e-10


def onehot(baskets: Lists) -> pd.DataFrame:
    columns, names = pd.factorize(np.fromiter(chain.from_iterable(baskets), object))
    cells = np.zeros((len(baskets), len(names)), bool)
    cells[np.repeat(np.arange(len(baskets)), list(map(len, baskets))), columns] = True
    return pd.DataFrame(cells, columns=names, copy=False)


def mine(library: str, miner: str, frame: pd.DataFrame, min_count: int) -> pd.DataFrame:
    find = getattr(import_module(_MODULES[library]), miner)
    return find(frame, min_support=(min_count - 0.5) / len(frame), use_colnames=True)


def split(library: str, found: pd.DataFrame, n_baskets: int, min_confidence: float) -> pd.DataFrame:
    form_rules = import_module(_MODULES[library]).association_rules
    return form_rules(found, n_baskets, min_threshold=min_confidence - _SLACK)


def itemsets(library: str, miner: str, data: Data, min_count: int) -> Trial:
    """Time from the one-hot frame."""
    import_module(_MODULES[library])
    frame = onehot(loader(data)())

    def answer(found: pd.DataFrame) -> Answer:
        counts = (found["support"] * len(frame)).round()
        return digests.of_itemsets(digests.sums_of_sets(found["itemsets"]), counts, len(frame))

    return Trial(lambda: mine(library, miner, frame, min_count), answer, library == "basketry")


def rules(library: str, miner: str, data: Data, min_count: int, min_confidence: float) -> Trial:
    """Time from the frame of itemsets."""
    frame = onehot(loader(data)())
    found = mine(library, miner, frame, min_count)
    return Trial(
        lambda: split(library, found, len(frame), min_confidence),
        lambda result: _rule_answer(result, len(frame)),
        warms_up=library == "basketry",
    )


def both(
    library: str,
    miner: str,
    data: Data,
    min_count: int,
    min_confidence: float,
    from_file: bool = False,
) -> Trial:
    """Time to the rules, from the one-hot frame or from the file."""
    import_module(_MODULES[library])
    load = loader(data)
    ready = None if from_file else onehot(load())

    def run() -> tuple[pd.DataFrame, int]:
        frame = onehot(load()) if from_file else ready
        found = mine(library, miner, frame, min_count)
        return split(library, found, len(frame), min_confidence), len(frame)

    return Trial(run, lambda result: _rule_answer(*result), warms_up=library == "basketry")


def _rule_answer(found: Any, n_baskets: int) -> Answer:
    sides = (digests.sums_of_sets(found[name]) for name in ("antecedents", "consequents"))
    return digests.of_rules(*sides, (found["support"] * n_baskets).round())
