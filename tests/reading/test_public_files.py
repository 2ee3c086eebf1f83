import gzip

import polars as pl
import pytest

import basketry as bk
from basketry.errors import AmbiguousInputError
from tests.reading.views import bag, count, counts, sets

GROCERIES = (9_835, 169, 43_367)
EXPORT = (300, 10, 575)
RETAIL = {"basket": "InvoiceNo", "item": "StockCode"}


@pytest.mark.parametrize(
    ("name", "options", "layout", "expected"),
    [
        ("groceries.csv", {}, "lines", GROCERIES),
        ("groceries_padded.csv", {}, "lines", GROCERIES),
        ("groceries_in_one_cell.csv", {}, "lists", GROCERIES),
        ("groceries_onehot.csv.gz", {}, "onehot", GROCERIES),
        ("store_data.csv", {}, "lines", (7_501, 119, 29_358)),
        ("quoted_baskets.csv", {}, "lists", (20, 11, 66)),
        ("bakery.csv", {"exclude": "NONE"}, "long", (9_465, 94, 18_887)),
        ("bakery_in_one_cell.csv", {}, "lists", (9_465, 94, 18_887)),
        (
            "member_and_date.csv",
            {"basket": ["Member_number", "Date"]},
            "long",
            (14_963, 167, 38_006),
        ),
        ("bike_shop.tsv", {}, "long", (13_050, 37, 32_265)),
        ("true_false.csv", {}, "onehot", (999, 16, 6_446)),
        ("cosmetics.csv.gz", {}, "onehot", (1_000, 14, 4_386)),
        ("online_retail.csv.gz", RETAIL, "long", (20_728, 3_829, 520_748)),
        ("online_retail.csv.gz", {}, "long", (20_728, 3_829, 520_748)),
        ("journey.parquet", {}, "long", (78_383, 53_185, 738_201)),
        ("../exports/shopify.csv", {}, "long", EXPORT),
        ("../exports/woocommerce.csv", {}, "long", EXPORT),
        ("../exports/square.csv", {}, "long", EXPORT),
        ("../exports/german.csv", {}, "long", EXPORT),
        ("titanic.csv", {}, "table", (2_201, 10, 8_804)),
    ],
)
def test_each_file_has_its_published_counts(data, name, options, layout, expected):
    baskets = bk.read(data / "files" / name, **options)
    assert (len(baskets), len(baskets.items), baskets.n_entries) == expected
    assert baskets.audit.layout == layout


@pytest.mark.parametrize("name", ["chess", "mushroom", "retail", "BMS2"])
def test_a_benchmark_file_reads_as_python_splits_it(data, name):
    path = data / "fimi" / f"{name}.dat.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    assert sets(bk.read(path)) == [set(line.split()) for line in lines]


@pytest.mark.parametrize("name", ["_padded.csv", "_in_one_cell.csv", "_onehot.csv.gz"])
def test_groceries_is_the_same_in_every_layout(data, name):
    plain, other = (bk.read(data / "files" / f"groceries{end}") for end in (".csv", name))
    # The copies spell a few names in their own way.
    assert other.item_counts.tolist() == plain.item_counts.tolist()
    assert other.rows.sizes.tolist() == plain.rows.sizes.tolist()
    assert count(other, "whole milk", "yogurt") == count(plain, "whole milk", "yogurt") == 551


def test_every_line_of_online_retail_is_accounted_for(data):
    path = data / "files" / "online_retail.csv.gz"
    audit = bk.read(path, **RETAIL).audit
    lines = pl.read_csv(path, infer_schema=False)
    assert audit.n_rows == len(lines) == 541_909
    assert audit.returns == (lines["Quantity"].cast(int) <= 0).sum()
    assert "quantity: Quantity" in audit.statement


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        ("member_and_date.csv", {"basket": ["Member_number", "Date"], "item": "itemDescription"}),
    ],
)
def test_a_file_that_needs_options_offers_them(data, name, choice):
    with pytest.raises(AmbiguousInputError) as error:
        bk.read(data / "files" / name)
    assert error.value.choices[0] == choice


def test_titanic_has_the_counts_of_the_arules_rules(data):
    baskets = bk.read(data / "files" / "titanic.csv")
    for rule in pl.read_csv(data / "reference" / "titanic_rules.csv").iter_rows(named=True):
        assert count(baskets, *rule["LHS"].split("|"), rule["RHS"]) == rule["count"]


def test_bike_hire_days_give_their_derived_items(data):
    derive = ["busy: cnt >= 5000", "sunny: weathersit = 1", "weekend: weekday in (0, 6)"]
    baskets = bk.read(data / "files" / "bike_hire_days.csv", derive=derive)
    assert len(baskets) == 731
    assert [count(baskets, item) for item in ("busy", "sunny", "weekend")] == [286, 463, 210]
    assert (count(baskets, "sunny", "busy"), count(baskets, "weekend", "busy")) == (214, 83)
    assert set(baskets.audit.left_out) == {"instant", "dteday", "cnt", "weathersit", "weekday"}


def test_adult_has_binned_numbers_and_no_item_for_a_question_mark(data):
    baskets = bk.read(data / "files" / "adult.csv.gz")
    ages = pl.read_csv(data / "files" / "adult.csv.gz")["age"]
    assert len(baskets) == 32_561
    assert not [item for item in baskets.items if "?" in item]
    assert counts(baskets)["age=under 28"] == (ages < 28).sum()
    assert "capital.gain=0" in baskets.items


def test_groceries_can_be_read_by_category(data):
    catalog = data / "files" / "groceries_categories.csv"
    plain = bk.read(data / "files" / "groceries.csv", catalog=catalog)
    coarse = bk.read(data / "files" / "groceries.csv", catalog=catalog, level="level1")
    level = {row[0].strip(): row[2] for row in pl.read_csv(catalog).iter_rows()}
    assert bag(coarse) == bag([{level[item] for item in basket} for basket in sets(plain)])
    assert (plain.items[0], plain.categories[0]) == ("whole milk", "dairy produce")
    assert plain.paths[-1] == catalog


def test_online_retail_is_read_by_code_and_shown_by_name(data):
    path = data / "files" / "online_retail.csv.gz"
    labels = bk.read(path).labels
    assert (labels.names[0], labels.codes[0]) == ("WHITE HANGING HEART T-LIGHT HOLDER", "85123A")
    assert labels.index.find(["22697"]) == labels.index.find(["green regency teacup and saucer"])
    assert bk.read(path, item="StockCode").items[0] == "85123A"


def test_products_without_a_category_are_one_item(data):
    files = data / "files"
    catalog = files / "journey_products.parquet"
    baskets = bk.read(files / "journey.parquet", catalog=catalog, level="product_category")
    known = set(pl.read_parquet(catalog)["product_category"])
    assert set(baskets.items) - known == {"(uncategorised)"}
    assert "category from department" in baskets.audit.statement
