import pytest

from basketry.cli.wording import as_flags

KEYWORDS = [
    "min_count",
    "max_size",
    "item",
    "basket",
    "kind",
    "evidence",
    "keep_case",
    "consequent",
]


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Try min_count=5.", "Try --min-count 5."),
        ("Raise it (min_count) or set max_size.", "Raise it (--min-count) or set --max-size."),
        ('Use kind="closed".', "Use --kind closed."),
        ("Pass keep_case=True, evidence=False", "Pass --keep-case, --no-evidence"),
        ("Give basket=['Day', 'Till no']", "Give --basket Day --basket 'Till no'"),
        ("with consequent=['max_size']", "with --then max_size"),
        ("Name it with item=COLUMN.", "Name it with --item COLUMN."),
        ("kind must be one of these", "--kind must be one of these"),
        ("A basket's min_count isn't met", "A basket's --min-count isn't met"),
    ],
)
def test_keywords_become_flags(message, reworded):
    assert as_flags(message, KEYWORDS) == reworded


@pytest.mark.parametrize(
    "message",
    [
        "No item is in a basket of that kind.",
        "No column 'min_count' or \"max_size=3\".",
        "Cannot read data/min_count.csv or max_size.csv or my_max_size.",
        "The nearest are kind=fruit and item=007.",
        "The verdict is basket_size.",
    ],
)
def test_other_text_is_left_alone(message):
    assert as_flags(message, KEYWORDS) == message


def test_what_the_user_typed_is_left_alone():
    assert as_flags("Cannot read max_size", KEYWORDS, ["max_size"]) == "Cannot read max_size"
