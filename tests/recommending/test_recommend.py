import gc
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.analysis.recommending import recommend as recommending

BAKING = [["flour", "yeast", "salt"]] * 2 + [["flour", "salt"], ["milk"]]


@pytest.fixture(scope="module")
def rules():
    return bk.mine_rules(BAKING, min_count=2)


@pytest.fixture(scope="module")
def shop():
    return bk.datasets.shop(5_000).lines.select("order", "product")


def items_of(result):
    return result.table["item"].to_list()


def test_an_item_comes_once_and_best_sellers_are_marked(rules):
    result = bk.recommend(rules, have=["flour", "salt"])
    assert result.table["rank", "item", "source", "confidence"].rows() == [
        (1, "yeast", "rule", 2 / 3),
        (2, "milk", "best_seller", None),
    ]
    assert "best-sellers are offered: 1 of 2" in repr(result)
    assert items_of(bk.recommend(rules, ["flour", "salt"], fallback=False)) == ["yeast"]


def test_the_default_score_is_the_lower_end_of_the_interval(rules):
    from statsmodels.stats.proportion import proportion_confint

    score = bk.recommend(rules, "flour").table.filter(item="yeast")["score"].item()
    assert score == pytest.approx(proportion_confint(2, 3, method="wilson")[0])


def check_against_a_scan(sales, carts, top, **options):
    rules = bk.mine_rules(sales, evidence=False, **options)
    table = bk.recommend(rules, baskets=carts, top=top, score="confidence").table
    sold = Counter(item for basket in sales for item in basket)
    listed = rules.filter(pl.col("lift") > 1).table["antecedent", "consequent", "confidence"].rows()
    for number, cart in enumerate(carts, 1):
        best = {item: count / len(sales) for item, count in sold.items()}
        for antecedent, consequent, confidence in listed:
            for item in consequent if set(antecedent) <= set(cart) else ():
                best[item] = max(best[item], confidence)
        offered = table.filter(basket=number).drop("basket")
        wanted = sorted((score for item, score in best.items() if item not in cart), reverse=True)
        assert offered["score"].to_list() == wanted[:top]
        assert [best[item] for item in offered["item"]] == wanted[:top]
        assert len(set(offered["item"]) - set(cart)) == offered.height
        assert all(set(held or ()) <= set(cart) for held in offered["antecedent"].to_list())
        assert bk.recommend(rules, cart, top=top, score="confidence").table.equals(offered)


def baskets_of(n_items):
    basket = st.lists(st.integers(0, n_items), min_size=1, max_size=5, unique=True)
    return st.lists(basket, min_size=1, max_size=12)


@given(baskets_of(7), baskets_of(9), st.integers(1, 9), st.integers(1, 2))
def test_offers_agree_with_a_scan_of_every_rule(sales, carts, top, max_consequent):
    check_against_a_scan(sales, carts, top, min_count=1, max_consequent=max_consequent)


def test_offers_agree_with_a_scan_in_a_wide_shop(shop):
    baskets = shop.group_by("order", maintain_order=True).agg("product")["product"].to_list()
    check_against_a_scan(baskets[:2000], baskets[-30:], 5, min_count=15)


@pytest.mark.parametrize(
    "have", ["flour", " FLOUR", ("flour", "flour"), {"flour"}, np.array(["flour"])]
)
def test_one_basket_in_any_form(rules, have):
    assert items_of(bk.recommend(rules, have, top=2)) == ["salt", "yeast"]


def test_unknown_items_are_named_and_an_empty_basket_gets_best_sellers(rules):
    assert "1 unknown item" in repr(bk.recommend(rules, ["flour", "flower"]))
    assert "flower" in repr(bk.recommend(rules, [["flour"], ["flower"]]))
    assert items_of(bk.recommend(rules, [], top=2)) == ["flour", "salt"]
    assert len(bk.recommend(rules, ["flour", "salt", "yeast", "milk"])) == 0


def test_a_named_consequent_limits_the_best_sellers_too():
    assert items_of(bk.recommend(BAKING, "milk", consequent="y*")) == ["yeast"]


def test_baskets_keep_their_ids(rules):
    carts = pl.DataFrame({"order": ["A7", "B2"], "item": ["Yeast", "salt"]})
    table = bk.recommend(rules, carts, top=1).table
    assert table["basket"].to_list() == ["A7", "B2"]


def test_the_index_is_built_once_and_goes_with_its_rules():
    rules = bk.mine_rules(BAKING)
    bk.recommend(rules, "salt")
    key, kept = id(rules), list(recommending._kept[id(rules)].values())
    bk.recommend(rules, "flour")
    assert list(recommending._kept[key].values()) == kept
    del rules
    gc.collect()
    assert key not in recommending._kept


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "no basket to recommend for"),
        ({"have": "salt", "baskets": BAKING}, "not both"),
        ({"have": "salt", "top": 0}, "top must be"),
        ({"have": "salt", "score": "fisher_p"}, "higher is better"),
        ({"have": "salt", "min_count": 3}, "already mined"),
        ({"backtest": True}, "were not mined from"),
        ({"backtest": True, "baskets": [["salt"]]}, "No held-out basket has two items"),
        ({"backtest": True, "holdout": 20}, "holdout must be"),
    ],
)
def test_mistakes(rules, options, said):
    with pytest.raises(bk.BasketryError, match=said):
        bk.recommend(rules, **options)


def test_a_backtest_counts_hits_beside_those_of_best_sellers():
    sales = [["gin", "tonic"]] * 20 + [["map", "tent"]] * 80
    later = [["gin", "tonic"]] * 5 + [["map", "tent"]] * 3 + [["new", "newer"]] * 2 + [["gin"]]
    result = bk.recommend(bk.mine_rules(sales), baskets=later, backtest=True, top=1)
    assert result.table["method", "n_baskets", "hit_count"].rows() == [
        ("sure_confidence", 10, 8),
        ("best_sellers", 10, 3),
    ]
    assert "Hit rate 80.0%, against 30.0% for best-sellers" in repr(result)


def test_held_out_baskets_do_not_leak_into_the_rules():
    result = bk.backtest([[2 * n, 2 * n + 1] for n in range(200)], min_count=1)
    assert result.hit_rate == 0
    assert result.n_baskets + result.table["n_baskets"][0] == 200
    assert "not shown to do better" in repr(result)


def test_a_backtest_finds_planted_links_whatever_the_order_of_the_rows(shop):
    result = bk.backtest(shop)
    assert result.hit_rate > result.best_seller_hit_rate
    renumbered = shop.with_columns(pl.col("order").hash()).sample(fraction=1, shuffle=True, seed=1)
    assert bk.backtest(renumbered, threads=1) == result
    assert bk.backtest(shop, seed=1) != result


def test_a_backtest_splits_the_weight_of_a_row():
    rows = pl.DataFrame({"items": [["gin", "tonic"], ["map", "tent"]], "times": [300, 700]})
    result = bk.backtest(bk.read(rows, weight="times"), top=1)
    assert (result.hit_rate, result.n_baskets + result.table["n_baskets"][0]) == (1, 1000)


def test_the_command_takes_sales_or_saved_rules(rules, cli, tmp_path):
    sales, carts, saved = tmp_path / "sales.csv", tmp_path / "carts.csv", tmp_path / "r.parquet"
    sales.write_text("\n".join(map(",".join, BAKING)))
    carts.write_text("flour,salt\nyeast,salt\nsalt\n")
    bk.write(rules, saved)
    for source in (sales, saved):
        one = cli("recommend", source, "--have", "flour", "--have", "salt", "-o", "-").out
        assert pl.read_csv(one.encode())["item"].to_list() == ["yeast", "milk"]
        many = cli("recommend", source, "--baskets", carts, "--top", 1, "-o", "-").out
        assert pl.read_csv(many.encode())["item"].to_list() == ["yeast", "flour", "flour"]
    assert cli("recommend", saved, carts, "-o", tmp_path / "out.xlsx").status == 0
    assert cli("recommend", saved, carts, "-o", carts).status == 2
    assert "Hit rate" in cli("recommend", saved, carts, "--backtest").out
    assert "--have ITEM" in cli("recommend", sales).err
    assert "1 unknown item" in cli("recommend", saved, "--have", carts).err


def test_an_item_is_never_a_path(rules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "carts.csv").write_text("flour,secret\nyeast,salt\n")
    for have in ("carts.csv", ["carts.csv"]):
        result = bk.recommend(rules, have=have)
        assert set(result.table["source"]) == {"best_seller"}
        assert "secret" not in repr(result)
    with pytest.raises(bk.BasketryError, match="baskets=") as raised:
        bk.recommend(rules, have=tmp_path / "carts.csv")
    assert raised.value.remedies


@pytest.mark.parametrize("score", ["fitted", "sure_confidence"])
def test_a_row_of_a_table_is_not_offered_another_value_of_its_own_column(score):
    table = pl.DataFrame({"sex": ["male"] * 30 + ["female"] * 10, "deck": ["low", "top"] * 20})
    offers = bk.recommend(bk.read(table, layout="table"), have="sex=female", score=score)
    assert set(offers.table["item"]) == {"deck=low", "deck=top"}
