"""The id of a customer reaches no output, unless it is asked for."""

import polars as pl
import pytest

import basketry as bk
from tests.present.pages import everything

SECRET = "@example.org"


@pytest.fixture(scope="module")
def lines():
    """A shop whose customers are emails, with one giant basket."""
    shop = bk.datasets.shop(600, n_products=70, mean_size=3)
    sales = shop.lines.select("customer", "date", pl.col("product").cast(pl.String))
    giant = sales.head(1).drop("product").join(shop.catalog.select("product"), how="cross")
    return pl.concat([sales, giant]).with_columns(
        pl.format("c{}" + SECRET, "customer").alias("customer")
    )


@pytest.fixture(params=["customer and date", "customer", "a row each", "named otherwise"])
def reading(request, lines, tmp_path):
    """The file and the flags of baskets whose ids hold those of their customers."""
    table, flags = lines, ["--basket", "customer"]
    if request.param == "customer and date":
        flags += ["--basket", "date"]
    elif request.param == "a row each":
        lists = lines.group_by("customer", maintain_order=True).agg(items="product")
        table, flags = lists.with_columns(pl.col("items").list.unique()), []
    elif request.param == "named otherwise":
        table, flags = lines.rename({"customer": "who"}), ["--basket", "who", "--customer", "who"]
    table.write_parquet(tmp_path / "sales.parquet")
    return [tmp_path / "sales.parquet", *flags]


def test_no_command_shows_a_customer_in_the_name_of_a_basket(cli, reading, tmp_path):
    offers = ["--baskets", reading[0]]
    for name, *flags in (
        ["inspect", "--json"],
        ["explain", "--if", "diapers", "--then", "beer", "--json"],
        ["recommend", *offers],
        ["recommend", *offers, "-o", tmp_path / "offers.csv"],
    ):
        ran = cli(name, *reading, *flags)
        assert ran.status == 0
        assert "basket" in ran.out + ran.err
        assert SECRET not in ran.out + ran.err
    assert SECRET not in (tmp_path / "offers.csv").read_text()
    assert "--customer-ids" in ran.err
    assert SECRET in cli("recommend", *reading, *offers, "--customer-ids").out


def test_a_refusal_numbers_the_giant_baskets_of_a_customer(cli, reading):
    ran = cli("itemsets", *reading, "--min-count", 1, "--max-results", 1_000_000)
    assert "(counting from 1) has 70 items" in ran.err
    assert SECRET not in ran.err


def test_numbered_offers_join_back_to_their_baskets(lines):
    baskets = bk.read(lines, basket=["customer", "date"], customer=False)
    numbered = bk.recommend(baskets, baskets=baskets)
    named = bk.recommend(baskets, baskets=baskets, customer_ids=True)
    assert baskets.ids.gather(numbered.table["basket"] - 1).to_list() == list(named.table["basket"])
    assert numbered.table.drop("basket").equals(named.table.drop("basket"))
    assert SECRET not in str(numbered.flat().rows())
    assert not named.notes


@pytest.mark.parametrize("flags", [["--no-evidence"], ["--customer", "none"], ["--customer", "n"]])
def test_a_report_hides_a_condition_on_a_customer_column_that_was_not_read(cli, tmp_path, flags):
    sales = bk.datasets.shop(300).lines.rename({"customer": "n"})
    sales.with_columns(pl.format("c{}" + SECRET, "n").alias("Billing email")).write_csv(
        tmp_path / "s.csv"
    )
    where = ["--where", f"\"Billing email\" != 'c1{SECRET}'", "--max-size", 2]
    assert cli("report", tmp_path / "s.csv", *where, *flags, "-o", tmp_path / "r.html").status == 0
    assert SECRET not in everything(tmp_path / "r.html")


def test_compare_refuses_a_second_id_for_the_customer_and_takes_a_kind_of_customer():
    sales = bk.datasets.shop(600).lines.rename({"customer": "customer_id"})
    email, kind = pl.format("c{}" + SECRET, "customer_id"), pl.col("customer_id") % 2
    sales = sales.with_columns(email=email, customer=kind)
    with pytest.raises(bk.BasketryError, match="names the customers"):
        bk.compare(sales, "email")
    assert len(bk.compare(sales, "customer", max_size=2).groups) == 2
