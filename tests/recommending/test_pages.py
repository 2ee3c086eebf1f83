"""The offers on each product's own page."""

import random

import polars as pl
import pytest

import basketry as bk


@pytest.fixture(scope="module")
def shop():
    return bk.datasets.shop(12_000, n_customers=800, n_habits=3)


@pytest.fixture(scope="module")
def pages(shop):
    return bk.recommend(shop.lines, each_item=True)


@pytest.fixture(scope="module")
def kitchen():
    """Pasta goes with sauce, but the truffle pasta sold once, and alone."""
    draw, orders = random.Random(0), []
    for _ in range(1500):
        order = [f"other {draw.randrange(40)}" for _ in range(2)]
        if draw.random() < 0.2:
            order = [draw.choice(["penne", "fusilli"]), draw.choice(["passata"] * 3 + ["pesto"])]
        orders.append(order)
    orders.append(["truffle pasta"])
    kinds = dict.fromkeys(["penne", "fusilli", "truffle pasta"], "pasta")
    kinds |= dict.fromkeys(["passata", "pesto"], "sauce")
    rows = [
        (number, item, kinds.get(item, item), 9.0 if item in kinds else 1.0)
        for number, order in enumerate(orders)
        for item in set(order)
    ]
    return pl.DataFrame(rows, ["order", "product", "category", "price"], orient="row")


def priced(lines):
    return bk.read(lines, category="category", price="price")


def offered(pages):
    return set(pages.table["for_item", "item"].rows())


def test_pages_hold_the_planted_links_and_no_best_sellers(shop, pages):
    table = pages.table
    assert table.columns[:5] == ["for_item", "rank", "item", "score", "source"]
    assert "best_seller" not in table["source"]
    assert {(first, second) for first, second, *_ in shop.bundles} <= offered(pages)
    assert len(offered(pages)) == table.height
    assert not table.filter(pl.col("for_item") == pl.col("item")).height
    for ranks in table.group_by("for_item").agg("rank")["rank"].to_list():
        assert ranks == [1, 2, 3, 4, 5][: len(ranks)]


def test_believed_links_come_first_with_the_figures_that_mining_gives(shop, pages):
    figures = ["count", "confidence", "lift", "adjusted_lift", "verdict"]
    mined = bk.mine_rules(shop.lines, min_count=3, max_size=2).table
    known = {
        (x, y): rest for (x,), (y,), *rest in mined["antecedent", "consequent", *figures].rows()
    }
    own = pages.table.filter(source="rule")
    for page, item, *shown in own["for_item", "item", *figures].rows():
        assert shown == pytest.approx(known[page, item])
    assert set(own["verdict"]) <= {"confirmed", "likely", "unproven"}
    for verdicts in pages.table.group_by("for_item").agg("verdict")["verdict"].to_list():
        assert verdicts == sorted(verdicts, key="unproven".__eq__)
    believed = {pair for pair, rest in known.items() if rest[-1] in ("confirmed", "likely")}
    assert believed <= offered(bk.recommend(shop.lines, each_item=True, top=100))


def test_one_households_habit_is_never_offered(shop):
    habits = {pair[::way] for pair in map(tuple, shop.habits.values()) for way in (1, -1)}
    blind = bk.read(shop.lines, customer=False)
    assert habits <= offered(bk.recommend(blind, each_item=True, top=50))
    for source in (shop.lines, bk.mine_rules(shop.lines, max_size=2), bk.mine_pairs(shop.lines)):
        assert not habits & offered(
            bk.recommend(source, each_item=True, top=50).filter(source="rule")
        )


def test_a_rare_product_gets_the_links_of_its_category(kitchen):
    table = bk.recommend(priced(kitchen), each_item=True).table.filter(for_item="truffle pasta")
    shown = table[
        "item", "source", "for_item_category", "item_category", "confidence", "verdict"
    ].rows()
    n_pasta = kitchen.filter(category="pasta").height
    assert shown == [("passata", "category", "pasta", "sauce", 1 - 1 / n_pasta, "confirmed")]


def test_coverage_counts_links_and_not_filler(kitchen):
    plain = bk.recommend(priced(kitchen), each_item=True)
    covered = kitchen.filter(pl.col("product").is_in(plain.table["for_item"].to_list()))
    assert plain.product_coverage == covered["product"].n_unique() / 45 < 1
    assert plain.revenue_coverage == pytest.approx(covered["price"].sum() / kitchen["price"].sum())
    assert "of the revenue" in repr(plain)
    filled = bk.recommend(priced(kitchen), each_item=True, fallback=True)
    assert filled.table.height == 45 * 5
    assert filled.product_coverage == plain.product_coverage
    assert filled.table.filter(pl.col("source") != "best_seller").equals(plain.table)
    assert bk.recommend(kitchen["order", "product"], each_item=True).revenue_coverage is None


def test_added_categories_do_not_count_as_products(kitchen):
    both = bk.read(kitchen, category="category", price="price", level=["item", "category"])
    pages = bk.recommend(both, each_item=True)
    covered = kitchen.filter(pl.col("product").is_in(pages.table["for_item"].to_list()))
    assert pages.product_coverage == covered["product"].n_unique() / 45 > 0
    assert pages.revenue_coverage == pytest.approx(covered["price"].sum() / kitchen["price"].sum())
    with pytest.raises(bk.BasketryError, match="at one level"):
        bk.backtest(both)


def test_across_leaves_out_a_products_own_category(shop):
    table = bk.recommend(priced(shop.lines), each_item=True, across="category", fallback=True).table
    assert table.height == 5 * shop.lines["product"].n_unique()
    assert (table["for_item_category"] != table["item_category"]).all()


def test_sales_with_no_link_give_empty_pages():
    pages = bk.recommend([["tea"], ["jam"]], each_item=True)
    assert (len(pages), pages.product_coverage) == (0, 0)
    assert "no offer for 2 products" in repr(pages)


def test_the_command_writes_the_table(kitchen, cli, tmp_path):
    kitchen.write_csv(tmp_path / "sales.csv")
    run = cli("recommend", tmp_path / "sales.csv", "--each-item", "--top", 1, "-o", "-")
    assert ("penne", 1, "passata") in pl.read_csv(run.out.encode())[:, :3].rows()
    assert "Links cover" in run.err


def test_a_value_of_a_table_is_not_offered_another_value_of_its_column():
    table = bk.read(bk.datasets.attribute_table(500, n_columns=3), layout="table")
    pages = bk.recommend(table, each_item=True, fallback=True).table
    assert pages.height
    assert all(
        one.split("=")[0] != other.split("=")[0] for one, other in pages["for_item", "item"].rows()
    )
