"""A forked worker works or is refused at once. It never hangs."""

import multiprocessing
import subprocess
import sys

import pandas as pd
import pytest

import basketry as bk
from basketry.compat import mlxtend

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]

ONEHOT = pd.DataFrame({"tea": [1, 1, 1, 0], "jam": [1, 1, 0, 1], "bun": [0, 1, 1, 0]})
CALLS = {
    "read": lambda x: bk.read(x.lines),
    "read_rules": lambda x: bk.read_rules(x.saved),
    "write": lambda x: bk.write(x.rules, x.saved.with_suffix(".csv")),
    "mine_itemsets": lambda x: bk.mine_itemsets(x.baskets),
    "mine_rules": lambda x: bk.mine_rules(x.baskets),
    "mine_pairs": lambda x: bk.mine_pairs(x.baskets),
    "mine_later": lambda x: bk.mine_later(x.baskets),
    "mine_sequences": lambda x: bk.mine_sequences(x.baskets),
    "explain": lambda x: bk.explain(x.baskets, "beer", "diapers"),
    "impact": lambda x: bk.impact(x.baskets, "beer"),
    "themes": lambda x: bk.themes(x.baskets),
    "compare": lambda x: bk.compare(x.baskets, "store"),
    "recount": lambda x: bk.recount(x.saved, x.baskets),
    "recommend": lambda x: bk.recommend(x.rules, have="beer"),
    "backtest": lambda x: bk.backtest(x.baskets),
    "report": lambda x: bk.report(x.baskets, x.saved.with_suffix(".html")),
    "Recommender": lambda x: bk.Recommender(x.rules),
    "a misspelt item": lambda x: x.recommender.for_basket(["BEER", "no such thing"]),
    "shop": lambda x: bk.datasets.shop(99),
    "attribute_table": lambda x: bk.datasets.attribute_table(99),
    "repr": lambda x: repr(x.rules),
    "repr of baskets": lambda x: repr(x.baskets),
    "filter": lambda x: x.rules.filter(consequent="beer"),
    "flat": lambda x: x.rules.flat(),
    "matches": lambda x: x.rules.matches(x.baskets),
    "as_rules": lambda x: x.pairs.as_rules(),
    "to_pandas": lambda x: x.rules.to_pandas(),
    "==": lambda x: x.rules == x.rules.head(10**6),
    "a chart of rules": lambda x: bk.plot.confidence_baseline(x.rules),
    "a chart of baskets": lambda x: bk.plot.heatmap(x.baskets),
}


class Parent:
    """What a process has made before it forks."""

    def __init__(self, folder):
        self.lines = bk.datasets.shop(600, n_products=40).lines
        self.baskets = bk.read(self.lines, context="store")
        self.rules, self.pairs = bk.mine_rules(self.baskets), bk.mine_pairs(self.baskets)
        self.saved = bk.write(self.rules, folder / "rules.parquet")
        self.recommender = bk.Recommender(self.rules)


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    return Parent(tmp_path_factory.mktemp("forks"))


def in_a_fork(work):
    """Return what `work` gives in a forked process, or the message of its refusal."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run():
        try:
            sender.send(work())
        except bk.BasketryError as error:
            sender.send(str(error))

    child = context.Process(target=run)
    child.start()
    sender.close()
    try:
        assert receiver.poll(60), "it hangs"
        return receiver.recv()
    finally:
        child.kill()
        child.join()


@pytest.mark.parametrize("name", CALLS)
def test_a_call_works_or_names_spawn(parent, name):
    outcome = in_a_fork(lambda: (CALLS[name](parent), "worked")[1])
    assert outcome == "worked" or "spawn" in outcome


def test_a_web_server_that_forks_can_still_score_a_basket(parent):
    def offers():
        return parent.recommender.for_basket(["diapers"]).table["item"].to_list()

    expected = offers()
    assert in_a_fork(offers) == expected


def test_every_public_call_is_tried():
    assert {name for name in bk.__all__ if name.islower()} - {"datasets", "plot"} <= set(CALLS)


def through_the_layer():
    found = [miner(ONEHOT, 0.25) for miner in (mlxtend.apriori, mlxtend.fpmax)]
    found.append(mlxtend.fpgrowth(ONEHOT.mask(ONEHOT.cumsum() == 3), 0.25, null_values=True))
    found.append(mlxtend.association_rules(found[0], min_threshold=0.5))
    found.append(mlxtend.association_rules(found[1], min_threshold=0.1, support_only=True))
    return [frame.fillna(-1).to_numpy().tolist() for frame in found]


def test_the_mlxtend_layer_works(parent):
    expected = through_the_layer()
    assert in_a_fork(through_the_layer) == expected


@pytest.mark.parametrize(
    ("before", "method", "outcome"),
    [
        ("from basketry import mine_rules", "fork", "2"),
        ("import basketry; basketry.mine_rules([[1, 2]])", "spawn", "2"),
        ("import polars as pl; pl.LazyFrame({'a': [1]}).unique().collect()", "fork", "spawn"),
    ],
    ids=["only imported", "the advice", "the user's own Polars"],
)
def test_a_pool_is_refused_only_where_it_would_hang(tmp_path, before, method, outcome):
    (script := tmp_path / "script.py").write_text(f"""
import multiprocessing
def count(baskets):
    import basketry as bk
    return len(bk.mine_rules(baskets))
if __name__ == "__main__":
    {before}
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        print(pool.apply_async(count, [[[1, 2]] * 2]).get(200))
""")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert outcome in (done.stdout or done.stderr.splitlines()[-1])
