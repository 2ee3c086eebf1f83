"""arules and Efficient-Apriori, from the file to rules."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import digests
from benchmarks.contenders.loading import loader
from benchmarks.plan import Answer, Data, Trial


def arules(data: Data, min_count: int, min_confidence: float) -> Trial:
    """Take R's own clock, which leaves out starting R and loading the package."""
    folder, script = Path(tempfile.mkdtemp()), Path(__file__).with_name("arules.R")
    job = (script, data.path, data.separator or " ", min_count, min_confidence, folder)

    def answer(_: object) -> Answer:
        names = ("sizes", "antecedents", "consequents", "counts")
        sizes, left, right, counts = (np.fromfile(folder / name, np.int32) for name in names)
        labels = (folder / "labels").read_text().splitlines()
        consequents = digests.sums_of_codes(np.ones_like(right), right, labels)
        return digests.of_rules(digests.sums_of_codes(sizes, left, labels), consequents, counts)

    return Trial(
        lambda: subprocess.check_output(["Rscript", *map(str, job)]), answer, seconds=float
    )


def efficient_apriori(data: Data, min_count: int, min_confidence: float) -> Trial:
    from efficient_apriori import apriori

    load = loader(data)

    def run() -> Any:
        baskets = load()
        return apriori(baskets, (min_count - 0.5) / len(baskets), min_confidence, max_length=99)

    def answer(result: Any) -> Answer:
        _, rules = result
        antecedents = digests.sums_of_sets(rule.lhs for rule in rules)
        consequents = digests.sums_of_sets(rule.rhs for rule in rules)
        return digests.of_rules(antecedents, consequents, [rule.count_full for rule in rules])

    return Trial(run, answer)
