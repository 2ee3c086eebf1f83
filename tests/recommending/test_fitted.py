"""The default score: all the rules that a basket fires, with fitted weights."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import basketry as bk


@pytest.fixture(scope="module")
def lines():
    return bk.datasets.shop(6_000).lines


@pytest.fixture(scope="module")
def shop(lines):
    return bk.read(lines, category="category")


@pytest.fixture(scope="module")
def carts(shop):
    return shop.labels.lists(shop.rows.take(np.arange(60))).to_list()


@pytest.fixture(scope="module")
def recommender(shop):
    return bk.Recommender(shop)


def test_two_weak_rules_beat_one_stronger_rule():
    # Each of two items makes wine likely. One of them makes beer a little likelier still.
    sales = [["brie", "wine"]] * 30 + [["figs", "wine"]] * 30 + [["brie", "figs", "wine"]] * 30
    sales += [["brie", "beer"]] * 90 + [["figs", "nuts"]] * 50 + [["soap"], ["mop"]] * 200
    asked = {"have": ["brie", "figs"], "top": 1, "max_size": 2}
    assert bk.recommend(sales, **asked).table["item"].item() == "wine"
    assert bk.recommend(sales, score="confidence", **asked).table["item"].item() == "beer"
    assert bk.recommend(sales, ["brie"], top=1).table["item"].item() == "beer"


def test_an_item_is_not_offered_with_one_that_it_never_meets(tmp_path):
    table = bk.datasets.attribute_table(3_000, n_columns=12, n_values=3, noise=0.6)
    rows = [[f"{name} {value}" for name, value in row.items()] for row in table.to_dicts()]
    counts = Counter(item for row in rows for item in row)
    met = {(one, other) for row in rows for one in row for other in row}
    recommender = bk.Recommender(rows)
    saved = bk.Recommender(bk.write(recommender, tmp_path / "recommender.parquet"))
    for row in rows[:20]:
        ruled_out = {
            item
            for item in counts
            for held in row[1:]
            if (held, item) not in met and counts[held] * counts[item] >= 20 * len(rows)
        }
        assert len(ruled_out) > 5
        for each in (recommender, saved):
            offered = each.for_basket(row[1:], top=len(counts)).table["item"]
            assert set(offered) == counts.keys() - ruled_out - set(row[1:])


def test_two_items_say_what_neither_says_alone():
    trios = [["a", "b", "x"], ["a", "c", "y"], ["d", "b", "y"], ["d", "c", "x"]]
    offers = bk.recommend(trios * 50, baskets=[trio[:2] for trio in trios], top=1).table
    assert offers["item"].to_list() == ["x", "y", "y", "x"]


def test_every_offer_shows_a_true_rule_with_the_verdict_that_mining_gives(shop, carts, recommender):
    mined = bk.mine_rules(shop, min_count=2, max_size=2).table
    figures = ["count", "confidence", "baseline", "lift", "verdict"]
    known = {
        (x, y): rest for (x,), (y,), *rest in mined["antecedent", "consequent", *figures].rows()
    }
    offers = recommender.for_baskets(carts).table
    by_rule = offers.filter(source="rule")
    assert by_rule.height > 100
    assert by_rule["lift"].min() > 1
    for basket, item, (held,), *shown in by_rule["basket", "item", "antecedent", *figures].rows():
        assert held in carts[basket - 1]
        assert shown == pytest.approx(known[held, item])
    assert not any(item in carts[basket - 1] for basket, item in offers["basket", "item"].rows())
    assert Counter(offers["basket"]) == dict.fromkeys(range(1, 61), 5)


def test_the_reason_is_the_rule_that_counts_most(recommender, shop):
    for first, second, *_ in bk.datasets.shop(6_000).bundles[:3]:
        offers = recommender.for_basket([first, *shop.items[:2]], top=10).table
        (reason,) = offers.filter(item=second)["antecedent"].to_list() or [[first]]
        assert reason == [first]


def test_scores_and_ranks_follow_the_formula(recommender, shop, carts):
    index = recommender._index
    links, n_items = index.links, len(shop.items)
    for cart in carts[:20]:
        held = [shop.items.index(item) for item in cart]
        sums, is_fired = np.zeros((n_items, 8)), np.isin(links.sources, held)
        np.add.at(sums, links.targets.item_ids[is_fired], links.strengths[is_fired])
        boosts, (offsets, targets) = np.zeros((n_items, 1)), links.targets
        for link in np.flatnonzero(is_fired & np.isin(targets, held)):
            boosted = targets[offsets[links.sources[link]] + links.boosts.places[link].astype(int)]
            np.add.at(boosts[:, 0], boosted, (10 * links.boosts.gains[link]) ** 3)
        features = np.hstack([np.log1p(sums.clip(0)), np.log1p(boosts), links.traits])
        odds = np.exp(features @ (index.weights[0] + index.weights[1] * np.log(len(held))))
        odds[held] = 0
        table = recommender.for_basket(cart, top=n_items).table
        wanted = (odds / odds.sum())[[shop.items.index(item) for item in table["item"]]]
        assert table["score"].to_list() == pytest.approx(wanted, rel=1e-3)
        assert table.height == n_items - len(held)
        assert table["score"].is_sorted(descending=True)


def test_one_basket_many_baskets_and_many_threads_agree(shop, carts, recommender):
    table = recommender.for_baskets(carts).table
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(recommender.for_basket, carts * 5))
    for number, answer in enumerate(answers):
        assert answer.table.equals(table.filter(basket=number % 60 + 1).drop("basket"))
    assert bk.recommend(shop, carts[0]) == bk.recommend(recommender, carts[0]) == answers[0]


def test_a_basket_of_unknown_items_gets_the_best_sellers(shop, recommender):
    assert set(recommender.for_basket(["moon rock"], top=2).table["item"]) == set(shop.items[:2])


def test_options_limit_the_offers(shop, carts):
    assert set(bk.recommend(shop, baskets=carts, fallback=False).table["source"]) == {"rule"}
    assert bk.recommend(shop, baskets=carts, min_count=40).table["count"].min() >= 40
    wanted = bk.recommend(shop, baskets=carts, consequent="*e").table["item"].cast(pl.String)
    assert wanted.str.ends_with("e").all()
    assert "verdict" not in bk.recommend(shop, carts[0], evidence=False).table.columns


def test_across_offers_nothing_from_a_category_in_the_basket(lines, shop, carts):
    category = dict(lines["product", "category"].rows())
    offers = bk.recommend(shop, baskets=carts, across="category").table
    assert offers.height > 200
    for basket, item in offers["basket", "item"].rows():
        assert category[item] not in {category[held] for held in carts[basket - 1]}


def test_an_option_that_chooses_among_rules_gets_the_best_rule(shop, carts):
    result = bk.recommend(shop, carts[0], min_confidence=0.1)
    assert result.score == "sure_confidence"
    assert "For the fitted score, leave out min_confidence" in repr(result)
    with pytest.raises(bk.BasketryError, match="takes no min_confidence"):
        bk.recommend(shop, carts[0], min_confidence=0.1, score="fitted")


def test_adjusted_lift_is_a_score(shop, carts):
    table = bk.recommend(shop, baskets=carts, score="adjusted_lift").table.filter(source="rule")
    mined = bk.mine_rules(shop, max_size=3).table.select(
        "antecedent", "adjusted_lift", item=pl.col("consequent").list.first()
    )
    lifts = {(*held, item): lift for held, lift, item in mined.rows()}
    assert table.height > 100
    for held, item, score in table["antecedent", "item", "score"].rows():
        assert score == lifts[*held, item]


@pytest.mark.parametrize("sales", [[["a"]], [["a"], ["b"]], [["a", "b"]], [["a", "b"]] * 7])
def test_the_smallest_sales(sales):
    offered = bk.recommend(sales, "a").table["item"].to_list()
    assert offered == sorted({item for basket in sales for item in basket} - {"a"})


@pytest.mark.parametrize("score", ["fitted", "confidence"])
def test_a_saved_recommender_answers_alike(shop, carts, score, tmp_path):
    made = bk.Recommender(shop, score=score, fallback=False, across="category")
    path = bk.write(made, tmp_path / "model.parquet")
    assert bk.Recommender(path).for_baskets(carts) == made.for_baskets(carts)
    assert bk.recommend(path, carts[0]) == made.for_basket(carts[0])
    assert bk.backtest(path, carts) == bk.backtest(made, carts)
    with pytest.raises(bk.BasketryError, match="already made"):
        bk.recommend(path, carts[0], score="lift")
    with pytest.raises(bk.BasketryError, match="holds 'recommender'"):
        bk.read_rules(path)


def test_a_damaged_recommender_is_refused(recommender, tmp_path):
    path = bk.write(recommender, tmp_path / "model.parquet")
    whole = path.read_bytes()
    for place in range(5, len(whole), len(whole) // 40):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with pytest.raises(bk.BasketryError, match="damaged"):
            bk.Recommender(path)


def test_a_saved_recommender_holds_no_customer_or_path(lines, tmp_path):
    sales = tmp_path / "private-folder" / "sales.csv"
    sales.parent.mkdir()
    lines.with_columns(customer=pl.format("secret-{}", "customer")).write_csv(sales)
    made = bk.Recommender(sales)
    path = bk.write(made, tmp_path / "model.parquet")
    contents = f"{pl.read_parquet_metadata(path)}{pl.read_parquet(path).write_json()}"
    assert "customers" in pl.read_parquet_schema(path)
    assert "secret" not in contents
    assert "private-folder" not in contents
    with pytest.raises(bk.BasketryError, match=r"\.parquet"):
        bk.write(made, tmp_path / "model.csv")


def test_the_command_saves_and_loads(lines, carts, cli, tmp_path):
    sales, model = tmp_path / "sales.csv", tmp_path / "model.parquet"
    lines.write_csv(sales)
    assert "is saved in" in cli("recommend", sales, "--save", model).err
    asked = ("--have", carts[0][0], "-o", "-")
    assert cli("recommend", model, *asked).out == cli("recommend", sales, *asked).out
    assert cli("recommend", sales, "--save", model, "--min-count", 9, *asked).status == 0
    assert cli("recommend", model, "--save", model).status == 2
    assert "Give the sales" in cli("recommend", model, "--each-item").err
