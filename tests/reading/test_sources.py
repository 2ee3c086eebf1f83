import gzip
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from scipy import sparse

import basketry as bk
from basketry.errors import AmbiguousInputError
from tests.reading.views import counts, sets

LISTS = [["fig", "oat"], ["fig"], ["fig", "oat", "rye"]]
PADDED = [[*row, None, None][:3] for row in LISTS]
RIGHT = list(map(set, LISTS))
LINES = pl.DataFrame({"order": [1, 1, 2, 3, 3, 3], "item": [i for row in LISTS for i in row]})
FLAGS = pd.DataFrame({"fig": [1, 1, 1], "oat": [1, 0, 1], "rye": [0, 0, 1]})


@pytest.mark.parametrize(
    "make",
    [
        lambda: LISTS,
        lambda: (iter(row) for row in LISTS),
        lambda: tuple(map(frozenset, LISTS)),
        lambda: [["fig", "oat", None], ["fig", float("nan"), ""], ["fig", "oat", "rye"]],
        lambda: ["fig,oat", "fig", "fig,oat,rye"],
        lambda: dict(zip("abc", LISTS, strict=True)),
        lambda: LINES,
        LINES.lazy,
        LINES.to_arrow,
        lambda: LINES.to_arrow().to_reader(),
        LINES.to_pandas,
        LINES.to_dicts,
        lambda: LINES.to_dict(as_series=False),
        lambda: LINES.cast({"item": pl.Categorical, "order": pl.Float64}),
        lambda: LINES.with_columns(pl.col("order") * 10**15),
        lambda: LINES.to_pandas().astype(object).set_index("order"),
        lambda: LINES.to_pandas().astype({"item": "category", "order": "Int64"}),
        lambda: LINES.to_pandas().groupby("order")["item"].apply(list),
        lambda: LINES.group_by("order", maintain_order=True).agg("item"),
        lambda: pa.array(LISTS),
        lambda: pd.DataFrame(PADDED),
        lambda: pd.DataFrame(PADDED).to_numpy(),
        lambda: pd.crosstab(LINES["order"].to_pandas(), LINES["item"].to_pandas()),
        lambda: FLAGS,
        lambda: FLAGS.astype(bool),
        lambda: FLAGS.replace(0, np.nan),
        lambda: FLAGS.astype(pd.SparseDtype(bool, False)),
        lambda: FLAGS.astype({"rye": pd.SparseDtype(int, 0)}).assign(order_id=[7, 8, 9]),
        lambda: io.StringIO(LINES.write_csv()),
        lambda: io.BytesIO(gzip.compress(LINES.write_ndjson().encode())),
    ],
)
def test_any_object_reads_alike(make):
    assert sets(bk.read(make())) == RIGHT


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_a_matrix_has_numbered_or_named_columns(kind):
    matrix = kind(FLAGS.to_numpy())
    assert sets(bk.read(matrix)) == [{0, 1}, {0}, {0, 1, 2}]
    assert sets(bk.read(matrix, columns=["fig", "oat", "rye"])) == RIGHT


def test_an_array_of_other_numbers_is_asked_about():
    array = np.array([[5, 7], [7, 0]])
    with pytest.raises(AmbiguousInputError):
        bk.read(array)
    assert sets(bk.read(array, layout="lines")) == [{5, 7}, {7, 0}]
    assert sets(bk.read(array, layout="onehot")) == [{0, 1}, {0}]


def test_integers_stay_integers_unless_mixed_with_text():
    assert counts(bk.read([[41, np.int32(7)], [41.0, None], []])) == {41: 2, 7: 1}
    assert counts(bk.read([[41, "41B"], [41, "41B"], [41]])) == {"41": 3, "41B": 2}
    assert bk.read(pd.DataFrame([[41, 7], [41, None]])).items == [41, 7]
    assert bk.read([[2**70, 1]]).items == ["1", str(2**70)]


def test_pairs_can_be_order_lines():
    with pytest.raises(AmbiguousInputError):
        bk.read(LINES.rows())
    assert sets(bk.read(LINES.rows(), layout="long")) == RIGHT


def test_a_generated_shop_reads_with_its_own_types():
    lines = bk.datasets.shop(300).lines
    baskets = bk.read(lines, price="price", category="category", context=["store", "date"])
    orders = lines.group_by("order", maintain_order=True).agg("product", pl.first("date"))
    assert sets(baskets) == list(map(set, orders["product"].to_list()))
    assert baskets.context["date"].equals(orders["date"])
    assert baskets.audit.columns["quantity"] == ("quantity",)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.CSV.GZ", gzip.compress(LINES.write_csv().encode())),
        ("a[1].tsv", LINES.write_csv(separator="\t")),
        ("a.jsonl", LINES.write_ndjson()),
        ("a.jsonl", "\n".join(map(json.dumps, LISTS))),
        ("a.ndjson", "\n".join(json.dumps({"items": [f" {i}" for i in row]}) for row in LISTS)),
        ("a.json", json.dumps(LISTS, indent=1)),
        ("a.json", LINES.write_json()),
        ("a.json", LINES.write_ndjson()),
    ],
)
def test_any_file_reads_alike(write, name, content):
    path = write(content, name)
    baskets = bk.read(str(path))
    assert (sets(baskets), baskets.paths) == (RIGHT, (path,))


def test_several_files_may_differ_in_separator_and_column_order(write, tmp_path):
    first = write(LINES[:4].write_csv(), "a.csv")
    second = write(LINES[4:].select(ITEM="item", order="order").write_csv(separator=";"), "b.csv")
    LINES[:4].write_parquet(tmp_path / "a.parquet")
    LINES[4:].write_parquet(tmp_path / "b.parquet")
    for source in ([first, str(second)], tmp_path / "*.csv", tmp_path / "*.parquet"):
        baskets = bk.read(source)
        assert (sets(baskets), len(baskets.paths)) == (RIGHT, 2)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(write, encoding):
    path = write("order,item\n1,crème\n".encode(encoding))
    with pytest.raises(bk.BasketryError, match="encoding="):
        bk.read(path)
    assert bk.read(path, encoding=encoding).items == ["crème"]


def test_a_workbook_gives_one_sheet_or_all(tmp_path):
    path = tmp_path / "sales.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        for name, rows in {"May": [(1, "007"), (1, 7)], "June": [(2, "Fig "), (3, "fig")]}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate([("Sales",), (), ("Order", "Item"), *rows]):
                sheet.write_row(number, 1, row)
    with pytest.raises(AmbiguousInputError) as error:
        bk.read(path)
    assert [choice["sheet"] for choice in error.value.choices] == ["May", "June", "all"]
    assert sets(bk.read(path, sheet="may")) == sets(bk.read(path, sheet=2)) == [{"007", "7"}]
    assert sets(bk.read(path, sheet="all")) == [{"007", "7"}, {"Fig"}, {"Fig"}]
