"""Columns are chosen by what the rows show, whatever the header calls them."""

import io
import random

import polars as pl
import pytest

import basketry as bk
from basketry.errors import AmbiguousInputError
from tests.reading.views import bag, counts, sets

NAMES = ["Chai", "Mocha", "Cookie", "Scone", "Bagel", "Latte", "Muffin", "Toast", "Juice", "Soup"]
_draw = random.Random(3)
BASKETS = [_draw.sample(NAMES, _draw.randint(1, 4)) for _ in range(400)]
LINES = [(n, line, name) for n, basket in enumerate(BASKETS) for line, name in enumerate(basket, 1)]
COLUMNS = {
    "order": lambda n, line, name: 7000 + n,
    "hash": lambda n, line, name: f"#{1001 + n}",
    "token": lambda n, line, name: f"tx{n * 7919:x}Q1",
    "till": lambda n, line, name: f"1-{n}" if n % 3 == 0 and line == 1 else "",
    "early till": lambda n, line, name: f"1-{n}" if n < 300 else "",
    "line": lambda n, line, name: line,
    "tens": lambda n, line, name: 10 * line,
    "row": lambda n, line, name: 90_000 + 7 * n + line,
    "name": lambda n, line, name: name,
    "code": lambda n, line, name: f"A{NAMES.index(name)}",
    "late gaps": lambda n, line, name: f"A{NAMES.index(name)}" * (n < 300 or name != "Soup"),
    "group": lambda n, line, name: ["Food", "Drink"][NAMES.index(name) % 2],
    "letters": lambda n, line, name: "".join(random.Random(n).choices("ABCDEFGH", k=9)),
    "tags": lambda n, line, name: ["new|sale", "sale", "new"][n % 3],
    "no notes": lambda n, line, name: "[]",
    "empty": lambda n, line, name: "",
    "qty": lambda n, line, name: 1 + (n + line) % 7 // 5,
    "price": lambda n, line, name: f"{len(name)}.50",
    "whole price": lambda n, line, name: 11 + NAMES.index(name),
    "day": lambda n, line, name: f"2025-03-{1 + n // 20:02}",
    "buyer": lambda n, line, name: f"c{n * 7 % 45}@example.org",
    "cashier": lambda n, line, name: ["Ann", "Bo", "Cy"][n % 3],
}
EXPORTS = [
    "Name=hash,Email=buyer,Lineitem name=name,Lineitem sku=empty,Receipt Number=till",
    "Name=hash,Lineitem name=name,Receipt Number=early till",
    "Order Number=order,Item #=line,Name=name,Quantity=qty,Item Cost=whole price",
    "Order ID=order,SKU=code,Name=name,Category=group",
    "Order ID=order,SKU=late gaps,Product=name",
    "Transaction ID=row,Order ID=order,Item Name=name",
    "Order ID=order,Invoice No=hash,Item ID=row,Product=name",
    "Date=day,Item=name,SKU=empty,Transaction ID=token,Payment ID=hash",
    "Sales Document=order,Item=tens,Material=name",
    "Datum=day,Bonnummer=order,Pos=line,Artikel=name,Menge=qty",
    "N° de commande=order,Ligne=line,Réf. article=code,Désignation=name,Qté=qty",
    "Número do pedido=order,Item=line,Nome do produto=name,Preço=price",
    "Номер заказа=order,Товар=name,Цена=price",
    "注文番号=order,商品コード=code,商品名=name",
    "Pvm=day,Kuitti=order,Rivi=line,Tuote=name,Ryhmä=group,Kpl=qty,Hinta=price,Myyjä=cashier",
    "a=letters,b=cashier,c=name",
    "a=token,b=cashier,c=name,d=whole price",
]


def export(spec, lines=LINES):
    header, kinds = zip(*(column.split("=") for column in spec.split(",")), strict=True)
    rows = [[str(COLUMNS[kind](*line)) for kind in kinds] for line in lines]
    return "".join(",".join(row) + "\n" for row in [header, *rows])


def choices(read, *source):
    with pytest.raises(AmbiguousInputError) as error:
        read(*source)
    return error.value.choices


@pytest.mark.parametrize("spec", EXPORTS)
def test_an_export_gives_its_baskets_with_no_options(read_text, spec):
    assert bag(read_text(export(spec))) == bag(BASKETS)


@pytest.mark.parametrize("spec", EXPORTS)
def test_a_stream_and_a_frame_read_as_the_file_does(spec):
    for source in (io.StringIO(export(spec)), pl.read_csv(export(spec).encode())):
        assert bag(bk.read(source)) == bag(BASKETS)


@pytest.mark.parametrize("spec", EXPORTS[2:14])
def test_lines_sorted_by_item_read_alike(read_text, spec):
    by_item = sorted(LINES, key=lambda line: line[2])
    assert bag(read_text(export(spec, by_item))) == bag(BASKETS)


def test_a_code_and_its_description_are_one_item(read_text):
    text = "order,sku,description\n1,17,fig\n1,18,oat\n2,17,fig\n2,19,oat\n3,17,damaged\n4,20,\n"
    baskets = read_text(text + "".join(f"{n},17,Fig\n" for n in range(5, 35)))
    assert baskets.items == ["Fig", "20", "oat (18)", "oat (19)"]
    assert baskets.labels.codes.to_list() == ["17", "20", "18", "19"]
    assert counts(read_text(text, item="sku")) == {"17": 3, "18": 1, "19": 1, "20": 1}


def test_a_code_or_a_name_can_be_excluded_and_asked_for(read_text):
    text = export("order=order,sku=code,product=name")
    assert bag(read_text(text, exclude="A0")) == bag(read_text(text, exclude="chai"))
    by_code, by_name = (
        bk.mine_rules(read_text(text), antecedent=name, min_count=1, min_confidence=0, max_size=2)
        for name in ("A0", "Chai")
    )
    assert len(by_code.table) == 9
    assert by_code.table.equals(by_name.table)


def test_a_name_is_built_from_several_columns(read_text):
    text = "order,sku,kind,size\n1,17,tea,small\n1,18,tea,\n"
    catalog = pl.DataFrame({"sku": [17, 18], "kind": "tea", "size": ["small", None]})
    here = read_text(text, item="sku", name=["kind", "size"])
    there = bk.read([[17, 18]], catalog=catalog, name=["kind", "size"])
    assert here.items == there.items == ["tea", "tea small"]


def test_a_user_with_many_ratings_is_still_the_basket(read_text):
    rows = [(1, movie) for movie in range(250)] + [(2 + n // 20, n * 7 % 250) for n in range(600)]
    text = "userId,movieId,rating\n" + "".join(f"{u},{m},{m % 5}.5\n" for u, m in rows)
    assert choices(read_text, text)[0] == {"basket": "userId", "item": "movieId"}


def test_sessions_without_a_header_are_no_table(read_text):
    text = "s1;doc_7 s2;doc_a s2;doc_b s3;doc_e s3;doc_c s4;doc_f s4;doc_g s5;doc_h s5;doc_i"
    assert len(read_text(text.replace(" ", "\n"))) == 5


def test_answers_without_a_header_are_no_baskets(read_text):
    text = "red,n,y,n,y\nblue,y,y,n,?\nred,n,n,y,y\nblue,y,n,n,n\nred,n,y,y,y\n"
    assert choices(read_text, text)[0] == {"layout": "table", "header": False}


def test_numbered_columns_of_two_kinds_are_asked_about(read_text):
    ills = ["chills", "fever", "rash", "nausea", "pain"]
    text = "REPORT_ID,SYMPTOM1,VERSION1,SYMPTOM2,VERSION2\n" + "".join(
        f"{1000 + n - n // 5},{ills[n % 5]},22.1,{ills[(n + 1) % 5]},22.1\n" for n in range(100)
    )
    baskets = read_text(text, **choices(read_text, text)[0])
    assert (len(baskets), set(baskets.items)) == (81, set(ills))


@pytest.mark.parametrize("name", ["data.txt", "data.csv"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# baskets, one per line\ntea jam bun\noat fig bun\ntea oat fig\n",
            ["tea jam bun", "oat fig bun", "tea oat fig"],
        ),
        ("transactions\nP Q R S\nP Q\nQ R\nP S T\n", ["P Q R S", "P Q", "Q R", "P S T"]),
        ("id  code\n1   21\n1   33\n2   21\n", ["21 33", "21"]),
        ("  id code\n   9   21\n   9  133\n  10   21\n", ["21 133", "21"]),
    ],
)
def test_spaces_part_the_cells_or_are_the_first_choice(write, name, text, expected):
    try:
        baskets = bk.read(write(text, name))
    except AmbiguousInputError as error:
        baskets = bk.read(write(text, name), **error.choices[0])
    assert sets(baskets) == [set(line.split()) for line in expected]


def test_lists_that_were_never_split_are_asked_about():
    lists = [["tea,jam"], ["tea"], ["tea,jam,bun"]]
    assert counts(bk.read(lists, **choices(bk.read, lists)[0])) == {"tea": 3, "jam": 2, "bun": 1}
    assert bk.read([["nuts, salted"], ["tea"]]).items == ["nuts, salted", "tea"]


def test_padding_with_the_text_nan_is_noted():
    lists = [["tea", "jam"], ["tea", "nan"]]
    (remedy,) = bk.read(lists).audit.notes[0].remedies
    assert bk.read(lists, **remedy).items == ["tea", "jam"]


@pytest.mark.parametrize("scope", ["store", "Created at"])
def test_two_files_whose_numbers_both_start_at_one_are_asked_about(write, scope):
    paths = [
        write(
            f"order,item,{scope}\n" + "".join(f"{n},{item},{day}\n" for n in range(1, size)),
            f"{item}.csv",
        )
        for item, day, size in [("fig", "2024-01-01", 1000), ("oat", "2024-02-01", 30)]
    ]
    assert counts(bk.read(paths, **choices(bk.read, paths)[0])) == {"fig": 999, "oat": 29}
    assert len(bk.read(paths, **choices(bk.read, paths)[0])) == 999 + 29


def test_customers_with_dates_under_an_unknown_name_are_asked_about(read_text):
    text = export("t_dat=day,customer_id=buyer,article_id=code")
    assert choices(read_text, text)[0] == {"basket": ["customer_id", "t_dat"], "item": "article_id"}


TAGGED = [
    "Name=hash,Created at=day,Lineitem name=name,Tags=tags,Note Attributes=no notes",
    "Numer=order,Nimi=name,Tagit=tags,Hinta=price",
    "Order Reference=hash,Order Lines/Product=name,Tags=tags",
]


@pytest.mark.parametrize("spec", TAGGED)
def test_a_column_of_tags_does_not_hide_order_lines(read_text, spec):
    assert bag(read_text(export(spec))) == bag(BASKETS)


@pytest.mark.parametrize("key", ["hash", "token", "letters"])
def test_shuffled_lines_under_unknown_names_are_no_table(read_text, key):
    draw = random.Random(1)
    goods = [f"{size} {name}" for name in NAMES for size in ("small", "large")]
    baskets = [draw.sample(goods, draw.randint(1, 4)) for _ in range(200)]
    lines = [(n, 0, name) for n, basket in enumerate(baskets) for name in basket]
    draw.shuffle(lines)
    text = export(f"a={key},b=name,c=cashier", lines)
    assert bag(read_text(text, **choices(read_text, text)[0])) == bag(baskets)


def test_the_code_of_a_product_is_no_basket_in_lines_sorted_by_product(read_text):
    lines = [(n, 0, name) for name in NAMES for n in range(len(name), 12 + len(name))]
    text = export("a=order,SKU=code,b=whole price,c=buyer", lines)
    assert choices(read_text, text)[0]["basket"] != "b"


def test_a_header_may_start_like_a_comment(read_text):
    assert bag(read_text(export("# de venta=order,Producto=name"))) == bag(BASKETS)
    assert counts(read_text("# fig,oat and so on\nfig,oat\nfig\n")) == {"fig": 2, "oat": 1}


def test_a_time_of_day_is_no_order_number(read_text):
    text = "Tid,Kvittonummer,Produkt\n10:15,1,fig\n10:15,1,oat\n10:15,2,fig\n10:16,3,oat\n"
    assert sets(read_text(text)) == [{"fig", "oat"}, {"fig"}, {"oat"}]
