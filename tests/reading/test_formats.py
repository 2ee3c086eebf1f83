"""Archives, toolkits' formats, nested orders, and files with something odd in them."""

import bz2
import gzip
import io
import json
import lzma
import uuid
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import basketry as bk
from basketry.errors import AmbiguousInputError
from basketry.reading.sources.chunks import CHUNK_BYTES
from tests.reading.views import counts, sets

RIGHT = [{"fig", "oat"}, {"fig"}, {"fig", "oat", "rye bread"}]
LINES = pl.DataFrame({"order": [1, 1, 2, 3, 3, 3], "item": [i for b in RIGHT for i in sorted(b)]})
CSV = LINES.write_csv().encode()
ORDERS = [
    {
        "id": 500 + n,
        "customer": {"id": 7 + n % 2, "name": "Ann"},
        "tax_lines": [{"title": "VAT"}],
        "line_items": [{"id": 10 * n + k, "name": item} for k, item in enumerate(sorted(basket))],
    }
    for n, basket in enumerate(RIGHT)
]
ARFF = """% shop
@RELATION shop
@attribute fig {0}
@attribute oat {0}
@attribute 'rye bread' {0}
@data
"""
NAMES = "@ITEM=1=fig\n@ITEM=2=oat\n@ITEM=3=rye bread\n"


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def parquet(frame=LINES):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


def workbook(add=lambda book, sheet: None):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("order", "item", "note"), *LINES.rows()]):
            sheet.write_row(number, 0, row)
        add(book, sheet)
    return content.getvalue()


FILES = {
    "a.zip": zipped(**{"sales/a.csv": CSV, "__MACOSX/._a.csv": "x", "README.txt": "x"}),
    "book.zip": zipped(**{"a.xlsx": workbook()}),
    "a.csv.bz2": bz2.compress(CSV),
    "a.csv.xz": lzma.compress(CSV),
    "a.parquet.gzip": parquet(),
    "a.parquet.gz": gzip.compress(parquet()),
    "book.csv": workbook(),
    "dense.arff": ARFF.format("{t}") + "t,t,?\nt,?,?\n% late\nt, t, 't'\n",
    "sparse.arff": ARFF.format("{0, 1}") + "{0 1, 1 1}\n{0 1,2 0}\n{0 1, 1 1, 2 1}\n",
    "counts.txt": ARFF.format("numeric") + "{0 2, 1 1}\r\n{0 1}\r\n{0 1, 1 5, 2 1}\r\n",
    "a.basket": "fig=2,oat=1\nfig, oat=0\nfig,oat,rye bread=3\n",
    "a.tab": "fig\toat\trye bread\tx\nd\td\td\tc\n\t\t\tignore\n1\t1\t?\t5\n1\t\t\t6\n1\t1\t1\t7\n",
    "plain.tab": LINES.write_csv(separator="\t"),
    "spmf.txt": f"@CONVERTED_FROM_TEXT\n{NAMES}1 2\n1\n1 2 3\n",
    "utility.txt": f"{NAMES}1 2:30:10 20\n1:5:5\n1 2 3:9:4 3 2\n",
    "a.json": json.dumps(ORDERS),
    "reply.json": json.dumps({"orders": ORDERS, "page": 1}, indent=1),
    "a.jsonl": "\n".join(map(json.dumps, ORDERS)),
    "nested.parquet": parquet(pl.DataFrame(ORDERS)),
}


@pytest.mark.parametrize("name", FILES)
def test_any_format_reads_alike(write, name):
    path = write(FILES[name], name)
    assert sets(bk.read(path)) == RIGHT
    if path.suffix not in (".basket", ".tab"):
        with path.open("rb") as file:
            assert sets(bk.read(file)) == RIGHT


def test_utilities_are_no_items(write):
    assert sets(bk.read(write("1 2 3:60:10 20 30\n2:5:5\n", "a.txt"))) == [{"1", "2", "3"}, {"2"}]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.arff",
            "@relation r\n@attribute vote {n,y}\n@attribute party {'a, b',c}\n"
            "@data\ny,'a, b'\nn,c\n?,c\n",
        ),
        (
            "a.arff",
            "@relation r\n@attribute vote {n,y}\n@attribute party {'a, b',c}\n"
            "@data\n{0 y}\n{1 c}\n{0 ?, 1 c}\n",
        ),
        ("a.tab", "vote\tparty\twho\nd\td\ts\n\tclass\tmeta\ny\ta, b\tAl\nn\tc\tAl\n?\tc\tBo\n"),
    ],
)
def test_a_toolkits_table_has_its_attributes(write, name, text):
    expected = [{"vote=y", "party=a, b"}, {"vote=n", "party=c"}, {"party=c"}]
    assert sets(bk.read(write(text, name))) == expected


def test_nested_orders_keep_their_customers():
    assert bk.read(ORDERS).customers.tolist() == [0, 1, 0]
    assert sets(bk.read([{"order": 1, "lines": [{"product": 11}, {"product": 42}]}])) == [{11, 42}]


def test_a_workbook_object_is_read():
    assert sets(bk.read(openpyxl.load_workbook(io.BytesIO(workbook())))) == RIGHT


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(**{"a.csv": CSV, "b.csv": CSV}), "holds 2: a.csv, b.csv"),
        (zipped(**{"a.csv": CSV})[:-30], "cannot be unzipped"),
        (bz2.compress(CSV)[:-9], "damaged bzip2"),
        (b"%PDF-1.7\n\xe2\xe3", "is a PDF file"),
        (ARFF.format("{t}") + "t,t\n", "declares 3 attributes"),
        (ARFF.format("{t}") + "{7 t}\n", "declares 3 attributes"),
        (workbook(lambda _, sheet: sheet.write("XFD1048576", "x")), "reaches XFD1048576"),
        (
            workbook(
                lambda book, s: s.write(1, 2, -1e15, book.add_format({"num_format": "d/m/y"}))
            ),
            "cannot be read",
        ),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_named(write, content, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.read(write(content, "data"))


def test_a_new_kind_of_error_in_an_unused_cell_is_passed_over(write):
    book = workbook(lambda _, sheet: sheet.write_formula(1, 2, "=A1:A3", None, "#N/A"))
    with zipfile.ZipFile(io.BytesIO(book)) as old:
        members = {name: old.read(name).replace(b"#N/A", b"#SPILL!") for name in old.namelist()}
    assert sets(bk.read(write(zipped(**members), "a.xlsx"))) == RIGHT


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary()])
def test_order_ids_may_be_bytes(tmp_path, kind):
    ids = pa.array([uuid.UUID(int=2**127 + order).bytes for order in LINES["order"]], kind)
    pq.write_table(
        pa.table({"order": ids, "item": LINES["item"].to_list()}), tmp_path / "a.parquet"
    )
    assert sets(bk.read(tmp_path / "a.parquet")) == RIGHT


def test_a_decimal_too_wide_for_polars_is_refused(tmp_path):
    table = LINES.to_arrow().append_column("x", pa.array([Decimal(1)] * 6, pa.decimal256(50, 2)))
    pq.write_table(table, tmp_path / "a.parquet")
    for source in (table, tmp_path / "a.parquet"):
        with pytest.raises(bk.BasketryError, match="cannot be read"):
            bk.read(source)


def test_a_partitioned_folder_has_its_column_and_asks_about_restarting_numbers(tmp_path):
    stores = [LINES.with_columns(store=pl.lit(name)) for name in ("north", "south")]
    pl.concat(stores).to_pandas().to_parquet(tmp_path / "sales", partition_cols=["store"])
    for source in (tmp_path / "sales", tmp_path / "sales" / "*" / "*.parquet"):
        with pytest.raises(AmbiguousInputError) as error:
            bk.read(source)
        baskets = bk.read(source, **error.value.choices[0])
        assert (sets(baskets), baskets.stores.tolist()) == (RIGHT * 2, [0, 0, 0, 1, 1, 1])


def test_the_index_of_a_filtered_frame_is_no_item(tmp_path):
    flags = pd.DataFrame({"fig": [1, 0, 1, 1, 0], "oat": [1, 0, 0, 1, 1]})
    flags.iloc[[0, 2, 3]].to_parquet(tmp_path / "a.parquet")
    assert counts(bk.read(tmp_path / "a.parquet")) == {"fig": 3, "oat": 2}


@pytest.mark.parametrize("shift", [-16, -8, 0, 8, 16])
@pytest.mark.parametrize("footer", ["Total,9\n", "Total,9\nSource: till 4\n"])
def test_a_total_is_passed_over_wherever_a_chunk_ends(read_text, shift, footer):
    n_rows = (CHUNK_BYTES + shift) // 8
    baskets = read_text("fig,oat\n" + "1.0,0.0\n" * n_rows + footer)
    assert len(baskets) == n_rows


def test_a_cell_with_many_spaces_is_read(read_text):
    name = "a" + " " * 400_000 + "b"
    assert read_text(f"order,item\n1,fig\n1,{name}\n{' ' * 400_000}2,{name}\n").items == [
        name,
        "fig",
    ]


def test_a_fault_elsewhere_is_not_put_down_to_the_file(write, monkeypatch):
    def fail(*_):
        raise EOFError("the kernel cache is cut short")

    monkeypatch.setattr("basketry.reading.sources.dictionary.intern", fail)
    with pytest.raises(EOFError):
        bk.read(write(gzip.compress(CSV), "a.csv.gz"))
