"""Small files as people write them, read with no options."""

import pytest

import basketry as bk
from basketry.errors import AmbiguousInputError
from tests.reading.views import bag, count, counts, sets

RIGHT = [{"fig", "oat"}, {"fig"}, {"fig", "oat", "rye"}]
ORDER_LINES = "1,fig\n1,oat\n2,fig\n3,fig\n3,oat\n3,rye\n"


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("lines", "fig,oat\nfig\nfig,oat,rye\n"),
        ("lines", "fig,oat,\nfig,,\n,,\n\noat,fig,rye"),
        ("lines", "fig;oat\rfig\rfig;oat;rye\r"),
        ("lines", "fig\toat\r\nfig\r\n  \r\nfig\toat\trye\r\n"),
        ("lines", 'fig, "oat"\n FIG \nfig,oat,rye\n'),
        ("lines", "fig,oat,NA\nfig,NA,NA\nfig,oat,rye\n"),
        ("lines", "1,fig,oat\n2,fig\n3,fig,oat,rye\n"),
        ("lines", "T100,fig,oat\nT200,fig\nT300,fig,oat,rye\n"),
        ("lines", "2,fig,oat\n1,fig\n3,fig,oat,rye\n"),
        ("lines", "2024-01-01,fig,oat\n2024-01-01,fig\n2024-01-02,fig,oat,rye\n"),
        ("lines", "items\nfig,oat\nfig\nfig,oat,rye\n"),
        ("lines", "tid,items\n1,fig,oat\n2,fig\n3,fig,oat,rye\n"),
        ("lines", "Item 1,Item 2,Item 3\nfig,oat\nfig\nfig,oat,rye\n"),
        ("lines", "order,item1,item2,item3\n1,fig,oat,\n2,fig,,\n3,fig,oat,rye\n"),
        ("lines", "0,1,2\nfig,oat,\nfig,,\nfig,oat,rye\n"),
        ("lines", ",0,1,2\n0,fig,oat,\n1,fig,,\n2,fig,oat,rye\n"),
        ("lines", "id,0,1,2\n1,fig,oat,\n2,fig,,\n3,fig,oat,rye\n"),
        ("lines", "2024-01-01,fig,oat\n2024-01-01,fig\n2024-01-01,fig,oat,rye\n"),
        ("lines", "```csv\nfig,oat\nfig\nfig,oat,rye\n```\n"),
        ("long", "order,item\n" + ORDER_LINES),
        ("long", "\ufeffOrder ID , Product Name\n" + ORDER_LINES),
        ("long", "kassabon,tuote\n" + ORDER_LINES),
        ("long", "user_id,item\n" + ORDER_LINES),
        ("long", "Transaction,Items\n" + ORDER_LINES),
        ("long", ORDER_LINES),
        ("long", "Sales report\n\norder,item\n" + ORDER_LINES + "Total,\n"),
        ("long", "Shop,North\nMade,today\norder,item\n" + ORDER_LINES),
        ("long", "sep=;\norder;item\n" + ORDER_LINES.replace(",", ";")),
        ("long", "order,item\n1,fig\n1,oat\norder,item\n2,fig\n3,fig\n3,oat\n3,rye\n"),
        (
            "long",
            "item;qty;order\nfig;0,5;1\noat;1;1\nfig;1;2\nrye;-1,5;2\nfig;1;3\noat;1;3\nrye;2;3",
        ),
        ("lists", '"fig,oat"\nfig\n"fig,oat,rye"\n'),
        ("lists", 'id,items\n1,"fig, oat"\n2,fig\n3,"fig, oat, rye"\n'),
        ("lists", 'id,basket\n1,"fig,oat"\n2,fig\n3,"fig,oat,rye"\n'),
        ("lists", "order,product\n1,fig|oat\n2,fig\n3,fig|oat|rye\n"),
        ("lists", "day,bought\nMon,fig;oat\nMon,fig\nTue,fig;oat;rye\n"),
        ("lists", "1\tfig,oat\n2\tfig\n3\tfig,oat,rye\n"),
        ("lists", "['fig', 'oat']\n['fig', None]\n['fig', 'oat', 'rye']\n"),
        ("lists", 'items,id\n"{fig,oat}",1\n{fig},2\n"{fig,oat,rye}",3\n'),
        ("onehot", "fig,oat,rye\n1,1,0\n1,0,0\n,,\n1,1,1\n"),
        ("onehot", "fig,oat,rye\nx,x,\nx,,\nx,x,x\n"),
        ("onehot", "fig,oat,rye\nyes,Yes,no\nyes,no,no\nyes,yes,YES\n"),
        ("onehot", "fig,oat,rye\nt,t,?\nt,?,?\nt,t,t\n"),
        ("onehot", ",fig,oat,rye\n0,True,True,False\n1,True,False,False\n2,True,True,True\n"),
        ("onehot", '"fig","oat","rye"\n"1",1,1,0\n"2",1,0,0\n"3",1,1,1\n'),
        (
            "onehot",
            "who,fig,oat,rye\nAl,1.0,1.0,0.0\nBo,1.0,0.0,0.0\nCy,1.0,1.0,1.0\nTotal,3,2,1\n",
        ),
        ("onehot", "invoice,fig,oat,rye\n501,2,1,0\n502,6,0,0\n507,1,3,1\n"),
    ],
)
def test_the_layout_is_told_from_the_text(read_text, layout, text):
    baskets = read_text(text)
    assert (baskets.audit.layout, sets(baskets)) == (layout, RIGHT)


def test_spaces_part_items_where_there_are_no_commas(write):
    assert sets(bk.read(write("fig oat \nfig\nfig  oat rye\n", "data.txt"))) == RIGHT


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kale,leek,yam\n" + "1,0,0\n" * 3 + "1,1,0\n", {"kale": 4, "leek": 1}),
        ("ham,bun\n0.4,2\n3,0\n0,1\n-1,1\n", {"bun": 3, "ham": 2}),
        ("fig,oat,rye\nfig,,\noat,fig,\n", {"fig": 3, "oat": 2, "rye": 1}),
        ("007,7\n7\n", {"7": 2, "007": 1}),
        ("order,item\n1,crème\n1,茶\n2,cre\u0300me\n", {"crème": 2, "茶": 1}),
        ("order,item\n1,NA\n1,null\n2,NA\n", {"NA": 2, "null": 1}),
        ("101,102,103\n1,0,1\n0,0,1\n", {"103": 2, "101": 1}),
        ("item1,item2\nitem2\nitem1,item3\n", {"item1": 2, "item2": 2, "item3": 1}),
        ("kite,string\n" * 7, {"kite": 7, "string": 7}),
        ("item1,item2,item3\n" * 2 + "tea\n", {"item1": 2, "item2": 2, "item3": 2, "tea": 1}),
        ("a,b\n" * 9 + "a,c\n" * 9 + "b,c\n" * 9, {"a": 18, "b": 18, "c": 18}),
        ("saw,blade\n" + "map,pen\n" * 9, {"map": 9, "pen": 9, "saw": 1, "blade": 1}),
        ("1 2 3\n1 2 4\n2 3 4\n2 3 4\n", {"1": 2, "2": 4, "3": 3, "4": 3}),
        ("order,item,sales\n1,fig,2.5\n1,oat,3\n", {"fig": 1, "oat": 1}),
        ("order,item\n1,fig\n2,oat\nitem,oat\n", {"oat": 2, "fig": 1}),
        ("ash\nelm\noak\n", {"ash": 1, "elm": 1, "oak": 1}),
        ("ash,elm,oak\n", {"ash": 1, "elm": 1, "oak": 1}),
        ("ticket,map\nmap\nticket\n", {"map": 2, "ticket": 2}),
        ('order,item\n1,"nuts, salted"\n1,nuts\n2,nuts\n', {"nuts": 2, "nuts, salted": 1}),
        ('7" tablet,case\n7" tablet\n', {'7" tablet': 2, "case": 1}),
        ('id,items\n1,"tea, red|fig"\n2,"tea, red"\n', {"tea, red": 2, "fig": 1}),
        ("id,ash,elm,oak,yew,stock\n1,1,0,0,0,1\n2,1,0,0,0,0\n", {"ash": 2, "stock": 1}),
        ("id,items\n1,39 48\n2,39\n", {"39": 2, "48": 1}),
    ],
)
def test_items_are_counted_rightly(read_text, text, expected):
    assert counts(read_text(text)) == expected


def test_a_wide_catalogue_is_not_taken_for_order_lines(read_text):
    baskets = read_text("".join(f"bag,sku_{n}\n" for n in range(500)))
    assert (len(baskets), count(baskets, "bag")) == (500, 500)


def test_an_all_zero_row_is_a_basket_and_a_row_of_separators_is_not(read_text):
    baskets = read_text("fig,oat\n1,0\n0,0\n,\n\n")
    assert sets(baskets) == [{"fig"}, set()]
    assert baskets.audit.rows == {"kept": 2, "blank": 2}


@pytest.mark.parametrize(
    "text",
    [
        "shirt,shoes\nred,blue\nblue,red\nred,red\n",
        "member,date,item\n1,2024-01-01,fig\n1,2024-01-02,oat\n",
        "order,item,qty ordered,qty shipped\n1,fig,1,0\n1,oat,1,1\n",
        "1,39\n1,48\n2,39\n3,48\n3,39\n",
        "1,39,48\n2,39\n3,48,50\n4,39\n",
        "al,fig\nal,oat\nbo,fig\ncy,oat\ncy,fig\n",
        "1,fig,2\n1,oat,1\n2,fig,1\n3,oat,1\n",
        "id,items\n1,milk bread\n2,milk\n",
        "order,item,item\n1,fig,oat\n2,fig,rye\n",
        "who,what\nal,fig\nal,oat\nbo,fig\nbo,rye\ncy,fig\ncy,oat\ncy,rye\n",
        "k,what,m\n" + "".join(f"{10_000 + n * 7 % 40},p{n % 3}x,{n % 2}a\n" for n in range(120)),
        "red,oak,big\nred,elm,big\nblue,oak,wee\nblue,elm,big\nred,oak,wee\nblue,oak,big\n",
        "age,fig,oat,rye\n31,1,,1\n45,,,1\n31,1,1,\n52,,1,\n",
        "whole milk\nrye bread\n",
        "Baskets for March 2024\n\nfig,oat\nfig\n",
        "age,fig,oat,rye\n31,1,0,1\n45,0,0,1\n31,1,1,0\n",
        "class,sex,Freq\n1st,f,10\n1st,m,20\n2nd,f,30\n2nd,m,5\n",
        "order,product,region\n" + "".join(f"{n},p{n % 3},r{n % 2}\n" for n in range(9)),
    ],
)
def test_open_questions_are_asked_and_every_answer_reads(read_text, text):
    def reads(choice):
        try:
            return len(read_text(text, **choice)) > 0
        except AmbiguousInputError as further:
            return all(len(read_text(text, **choice | more)) for more in further.choices[:2])

    with pytest.raises(AmbiguousInputError) as error:
        read_text(text)
    assert len(error.value.choices) > 1
    assert "bk.read(..., " in str(error.value)
    assert all(map(reads, error.value.choices))


def test_a_key_of_two_columns_does_not_run_them_together(read_text):
    baskets = read_text("a,b,item\n1,12,fig\n11,2,oat\n1,12,rye\n", basket=["a", "B"])
    assert sets(baskets) == [{"fig", "rye"}, {"oat"}]
    assert baskets.ids.to_list() == ["1 / 12", "11 / 2"]


def test_rows_of_lists_join_only_when_the_basket_is_given(read_text):
    text = "customer,items\n1,fig|oat\n2,fig\n1,oat|rye\n"
    assert len(read_text(text)) == 3
    assert bag(read_text(text, basket="customer")) == bag([{"fig", "oat", "rye"}, {"fig"}])


@pytest.mark.parametrize(
    "text",
    [
        "items,n\nfig|oat,3\nfig,2\nrye,0\n",
        "fig,oat,rye,n\n1,1,0,3\n1,0,0,2\n0,0,1,0\n",
        "order,item,n\n1,fig,3\n1,oat,3\n2,fig,2\n3,rye,0\n",
        "n,item1,item2\n3,fig,oat\n2,fig,\n0,rye,\n",
    ],
)
def test_a_weight_says_how_many_baskets_a_row_stands_for(read_text, text):
    baskets = read_text(text, weight="n")
    assert (len(baskets), counts(baskets)) == (5, {"fig": 5, "oat": 3})
