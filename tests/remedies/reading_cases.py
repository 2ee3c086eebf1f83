"""Inputs that can be read in several ways, or not as they were asked to be."""

import sqlite3
from contextlib import closing

import xlsxwriter

from tests.remedies.case import Case

_LINES = "order,item,qty\n1,fig,1\n1,oat,2\n2,fig,1\n"
_PAIRS = "1,fig\n1,oat\n2,fig\n"
_ILLS = ["chills", "fever", "rash"]
_NESTED = '[{"order":1,"a":[{"x":"fig"},{"x":"oat"}],"b":[{"y":"tea"},{"y":"jam"}]}]'


def _write_sheets(path):
    with xlsxwriter.Workbook(path) as book:
        for name in ("May", "June"):
            sheet = book.add_worksheet(name)
            for number, line in enumerate(_LINES.split()):
                sheet.write_row(number, 0, line.split(","))


def _write_tables(path):
    with closing(sqlite3.connect(path)) as connection:
        for name in ("may", "june"):
            connection.execute(f"create table {name} as select 1 as cart, 'fig' as item")


def _inspect(content, flags="", name="a.csv", **values):
    return Case(f"inspect {name} {flags}".strip(), {name: content}, values)


def _rows(template, n_rows):
    return "".join(f"{template(n)}\n" for n in range(n_rows))


CASES = [
    # Questions.
    _inspect("shirt,shoes\nred,blue\nblue,red\nred,red\n"),
    _inspect("member,date,item\n1,2024-01-01,fig\n1,2024-01-02,oat\n"),
    _inspect("order,item,qty ordered,qty shipped\n1,fig,1,0\n1,oat,1,1\n"),
    _inspect("1,39\n1,48\n2,39\n3,48\n3,39\n"),
    _inspect("1,39,48\n2,39\n3,48,50\n4,39\n"),
    _inspect("id,items\n1,milk bread\n2,milk\n"),
    _inspect("id,items,products\n1,a|b,c|d\n2,a,d\n"),
    _inspect("who,what\nal,fig\nal,oat\nbo,fig\nbo,rye\ncy,fig\ncy,oat\ncy,rye\n"),
    _inspect("k,what,m\n" + _rows(lambda n: f"{10_000 + n * 7 % 40},p{n % 3}x,{n % 2}a", 120)),
    _inspect("whole milk\nrye bread\n"),
    _inspect("Baskets for March 2024\n\nfig,oat\nfig\n"),
    _inspect("age,fig,oat,rye\n31,1,0,1\n45,0,0,1\n31,1,1,0\n"),
    _inspect("class,sex,Freq\n1st,f,10\n1st,m,20\n2nd,f,30\n2nd,m,5\n"),
    _inspect("order,product,region\n" + _rows(lambda n: f"{n},p{n % 3},r{n % 2}", 9)),
    _inspect("store,receipt,item\nA,1,fig\nA,1,oat\nB,1,fig\n"),
    _inspect("id,a1,b1,a2,b2\n" + _rows(lambda n: f"{n},{_ILLS[n % 3]},2.5,pain,2.5", 30)),
    _inspect(
        "a,b,c\n" + _rows(lambda n: ",".join(_ILLS[(n + k) % 3] for k in range(3)), 30), "--header"
    ),
    _inspect(
        "id,items\n" + _rows(lambda n: f"{n % 250},{_ILLS[n // 250]}", 750), "--item-separator bar"
    ),
    _inspect(_NESTED, name="a.json"),
    _inspect("[[1,0,1],[0,0,1]]", name="a.json"),
    _inspect('[["tea,jam"],["tea"]]', name="b.json"),
    _inspect(_write_sheets, name="a.xlsx"),
    _inspect(_write_tables, name="a.sqlite"),
    # Refusals.
    _inspect(_write_sheets, "--sheet July", name="a.xlsx"),
    _inspect(_LINES, "--sheet May"),
    _inspect(_LINES, "--bins 1"),
    _inspect(_LINES, "--weight qty"),
    _inspect(_LINES, "--basket item --item item", basket="order", item="item"),
    _inspect(_LINES + "2,oat,some\n"),
    _inspect(_LINES + "2,5.01235E+12,1\n"),
    _inspect("fig,oat\nfig\n", "--quantity column_1"),
    _inspect("items\nfig\noat\n", "--layout long"),
    _inspect("order,item\n" + _PAIRS * 100 + "2,fig,oat\n"),
    _inspect("sex,deck\nm,a\nf,b\n", "--layout onehot"),
    _inspect("fig,oat,rye\n" + "1,0,1\n" * 300 + "0,some,1\n"),
    _inspect("a,b\n" + _rows(lambda n: f"x{n}y,z{n}y", 20), "--layout table", columns="a"),
    _inspect(
        "Order,Product,Count\norder,item,qty\n" + "1,fig,1\n1,oat,2\n2,fig,1\n3,oat,1\n",
        "--skip-rows 0",
    ),
    _inspect("order,item\n1,crème\n".encode("cp1252")),
    _inspect("order,item\n1,crème\n".encode("utf-16")),
    Case(
        "inspect a.csv --price column_1",
        {"a.csv": "fig,oat\nfig\n", "b.csv": "item,column_1\nfig,2\noat,3\n"},
        {"catalog": "b.csv"},
    ),
    Case(
        "inspect a.csv --customers b.csv",
        {"a.csv": "order,item,who\n1,fig,7\n1,oat,7\n", "b.csv": "who,age\n7,30\n"},
        {"customer": "who"},
    ),
    # Notes.
    Case(
        "rules a.csv --then income=*",
        {"a.csv": "job,income\n" + "boss,high\nboss,?\nclerk,low\n" * 9},
    ),
    _inspect("order,item,date\n1,fig,01/02/2025\n1,oat,01/02/2025\n"),
    _inspect("order,item\n1,fig\n1,NULL\n"),
    _inspect("order,items\n1,fig|oat\n2,fig\n1,oat|rye\n"),
    _inspect("items,count\nfig|oat,3\nfig,2\n"),
    _inspect(
        "order,item,qty,paid\n" + _rows(lambda n: f"{n // 2},fig,{n + 1},{2 * n + 2}", 5),
        "--price paid",
    ),
]

NEVER_PRINTED = [
    "reading/sources/databases.py:open_connection",
    "reading/sources/matrices.py:is_matrix",
]
