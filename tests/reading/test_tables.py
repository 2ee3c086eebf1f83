import polars as pl
import pytest

import basketry as bk
from tests.reading.views import counts, sets

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
HIRES = pl.DataFrame(
    {
        "id": range(28),
        "day": DAYS * 4,
        "sky": ["sunny", "rain"] * 14,
        "hires": range(100, 660, 20),
        "note": [f"remark number {n}" for n in range(28)],
    }
)


@pytest.fixture(params=["frame", "file"])
def hires(request, write):
    return HIRES if request.param == "frame" else write(HIRES.write_csv())


def of_column(baskets, name):
    return {item: n for item, n in counts(baskets).items() if item.startswith(f"{name}=")}


def test_a_value_belongs_to_its_column(read_text):
    baskets = read_text("shirt,shoes\nred,blue\nblue,red\nred,red\n", layout="table")
    assert counts(baskets) == {"shirt=red": 2, "shoes=red": 2, "shirt=blue": 1, "shoes=blue": 1}
    assert baskets.is_table


def test_ids_and_free_text_are_left_out_and_named(hires):
    baskets = bk.read(hires)
    assert set(baskets.audit.left_out) == {"id", "note"}
    assert "left out: id, note" in baskets.audit.statement


@pytest.mark.parametrize(
    ("bins", "expected"),
    [
        (None, {"under 240": 7, "240 to 379": 7, "380 to 519": 7, "520 or more": 7}),
        (2, {"under 380": 14, "380 or more": 14}),
        ("hires=2", {"under 380": 14, "380 or more": 14}),
        ("hires=300", {"under 300": 10, "300 or more": 18}),
        ({"hires": [120, 300.5]}, {"under 120": 1, "120 to under 300.5": 10, "300.5 or more": 17}),
    ],
)
def test_numbers_are_binned(hires, bins, expected):
    found = of_column(bk.read(hires, bins=bins), "hires")
    assert found == {f"hires={label}": n for label, n in expected.items()}


def test_a_derived_item_replaces_its_column_unless_that_is_asked_for(hires):
    derive = ["busy: hires >= 300", "weekend: day in ('Sat','Sun')"]
    expected = {"busy": 18, "sky=rain": 14, "sky=sunny": 14, "weekend": 8}
    assert counts(bk.read(hires, derive=derive)) == expected
    assert len(of_column(bk.read(hires, derive=derive, columns="day,sky"), "day")) == 7


def test_a_formula_may_give_values_or_use_another(hires):
    derive = {"load": "case when hires < 300 then 'low' else 'high' end", "calm": "load = 'low'"}
    baskets = bk.read(hires, derive=derive, columns="sky", where="sky = 'rain'")
    assert counts(baskets) == {"sky=rain": 14, "load=high": 9, "calm": 5, "load=low": 5}


def test_a_missing_cell_is_no_item(read_text):
    baskets = read_text("sex,age\nf,30\n?,\nF,NA\nf,30.0\n", layout="table")
    assert sets(baskets) == [{"sex=f", "age=30"}, set(), {"sex=f"}, {"sex=f", "age=30"}]


def test_codes_keep_their_zeros_and_odd_cells_their_words(read_text):
    text = "zip,size\n" + "007,1\n7,2\n" * 5 + "7,huge\n"
    assert set(read_text(text).items) == {"zip=007", "zip=7", "size=1", "size=2", "size=huge"}


def test_weights_count_towards_the_quantiles():
    table = pl.DataFrame({"x": [0.5, 1.5, 2.5, 3.5], "n": [3, 1, 1, 1]})
    assert counts(bk.read(table, weight="n", bins=2)) == {"x=0.5": 3, "x=1.5 or more": 3}


def test_a_generated_table_reads_as_a_table(write):
    table = bk.datasets.attribute_table(300, n_columns=6)
    expected = [{f"{k}={v}" for k, v in row.items()} for row in table.iter_rows(named=True)]
    assert sets(bk.read(table)) == sets(bk.read(write(table.write_csv()))) == expected


def test_a_survey_gets_short_labels():
    question = "Which type of pie is typically served at your dinner? Please select all that apply."
    survey = pl.DataFrame(
        {
            f"{question} - Pumpkin": ["Pumpkin", None, "Pumpkin"],
            f"{question} - Other": [None, "Other", None],
            "Which sides? - Other": ["Other", None, None],
            "Age": ["young", "old", "old"],
        }
    )
    baskets = bk.read(survey, layout="table")
    assert counts(baskets) == {
        "Pumpkin": 2,
        "Q1 Which type of pie is...=Other": 1,
        "Which sides?=Other": 1,
        "Age=old": 2,
        "Age=young": 1,
    }
    assert len(baskets.labels.index.find([f"{question} - Pumpkin=Pumpkin"])) == 1


def test_rows_without_the_outcome_are_counted_and_can_be_left_out(read_text):
    text = "job,income\n" + "boss,high\nboss,high\nboss,?\nclerk,low\nclerk,low\nclerk,\n" * 10

    def mine(**options):
        return bk.mine_rules(read_text(text, **options), consequent="income=*", min_count=1)

    (note,) = [note for note in mine().notes if "20 rows have no income" in note]
    assert mine(**note.remedies[0]).table["confidence"].to_list() == [1, 1]


def test_a_few_customers_give_no_items_but_kinds_of_customer_do():
    table = pl.DataFrame(
        {
            "customer_id": ["c1", "c2", "c3"] * 8,
            "Billing Email": ["a@example.org", "b@example.org"] * 12,
            "Email": ["yes", "no"] * 12,
            "Customer": ["new", "new", "regular"] * 8,
        }
    )
    expected = {"Email=yes": 12, "Email=no": 12, "Customer=new": 16, "Customer=regular": 8}
    assert counts(bk.read(table)) == expected
    assert len(bk.read(table, columns="customer_id").items) == 3
