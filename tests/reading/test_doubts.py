"""A file under unknown names is read rightly, or else a question offers the right reading."""

import json
import random

import pytest

from basketry.errors import AmbiguousInputError
from tests.reading.views import bag

NAMES = ["Chai", "Mocha", "Cookie", "Scone", "Bagel", "Latte", "Muffin", "Toast", "Juice", "Soup"]
_draw = random.Random(8)
BASKETS = [_draw.sample(NAMES, _draw.randint(1, 4)) for _ in range(300)]
FEW = BASKETS[:9]
PAIRS = [basket for basket in BASKETS if len(basket) == 2]


def text_of(header, rows):
    return "\n".join([*header.splitlines(), *(",".join(map(str, row)) for row in rows)]) + "\n"


def order_lines(baskets, key):
    lines = [(key.format(n), name, "Ann") for n, basket in enumerate(baskets) for name in basket]
    return random.Random(1).sample(lines, len(lines))


def with_years(basket):
    return [20 + len("".join(basket)), *("x" * (name in basket) for name in NAMES)]


def answers(read_text, text):
    """Every reading that the choices of the question lead to."""
    with pytest.raises(AmbiguousInputError) as error:
        read_text(text)
    return [read_text(text, **choice) for choice in error.value.choices]


@pytest.mark.parametrize(
    "text",
    [
        text_of("V1,V2,V3,V4", BASKETS),
        text_of("0,1,2,3", BASKETS),
        text_of("Ostokset", [['"' + json.dumps(b).replace('"', '""') + '"'] for b in BASKETS]),
    ],
    ids=["V1", "numbers", "lists"],
)
def test_a_header_over_short_rows_is_no_basket(read_text, text):
    assert bag(read_text(text)) == bag(BASKETS)


@pytest.mark.parametrize(
    ("text", "baskets"),
    [
        (text_of("eka,toka,kolmas,viimeinen", BASKETS), BASKETS),
        (text_of("Ostokset", [['"' + ",".join(b) + '"'] for b in BASKETS]), BASKETS),
        (text_of("Nota,Tuote,Myyja", order_lines(BASKETS, "INV-24-{:04}")), BASKETS),
        (text_of("Nota,Tuote,Myyja", order_lines(FEW, "T{}")), FEW),
        (text_of("", [(name, f"T{n}") for n, b in enumerate(BASKETS) for name in b]), BASKETS),
        (text_of("Kasvi,Nota", [(x, 100 + n) for n, b in enumerate(BASKETS) for x in b]), BASKETS),
        (text_of(",".join(["vuodet", *NAMES]), map(with_years, BASKETS)), BASKETS),
        (text_of("pick_1,pick_2", PAIRS), PAIRS),
    ],
    ids=["words", "one word", "shuffled", "few orders", "item first", "key last", "ticks", "pairs"],
)
def test_a_question_offers_the_right_reading(read_text, text, baskets):
    assert bag(baskets) in map(bag, answers(read_text, text))


def test_a_first_basket_with_one_rare_item_is_a_basket(read_text):
    baskets = [["Chai", "Mocha", "Scone", "Saffron"], *BASKETS]
    assert bag(read_text(text_of("", baskets))) == bag(baskets)


def test_two_columns_whose_pairs_repeat_are_no_order_lines(read_text):
    rows = [(10115 + 900 * (n % 4), NAMES[n % 3]) for n in range(200)]
    assert read_text(text_of("zip,favourite", rows)).audit.layout == "table"
    found = answers(read_text, text_of("zip,product", rows))
    assert "table" in [each.audit.layout for each in found]


def test_a_table_whose_last_column_is_often_empty_is_not_taken_for_baskets(read_text):
    rows = [(["agree", "disagree"][n % 2], ["basic", "pro", ""][n % 3]) for n in range(60)]
    assert "table" in [each.audit.layout for each in answers(read_text, text_of("", rows))]


def test_a_first_row_of_flags_that_starts_with_a_blank_is_no_header(read_text):
    assert len(read_text(",1,1,,1\n1,,1,,\n,,,1,\n1,1,,,1\n")) == 4
