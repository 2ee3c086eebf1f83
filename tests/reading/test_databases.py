"""Reading from SQLite, DuckDB and a real PostgreSQL server on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from adbc_driver_postgresql import dbapi as postgresql

import basketry as bk
from basketry.errors import AmbiguousInputError
from tests.reading.views import sets

RIGHT = [{"fig", "oat"}, {"fig"}, {"fig", "oat", "rye"}]
SALES = [
    'create table "my sales" (order_id integer, item text, qty numeric(5, 2), sold_at timestamp)',
    'insert into "my sales" values '
    + ", ".join(
        f"({n}, '{item}', 1.5, '2024-01-0{n + 1} 10:00:00')"
        for n, basket in enumerate(RIGHT)
        for item in basket
    )
    + ", (0, 'rye', -1, '2024-01-01 10:00:00')",
]
PASSWORD = "s3cret-horse"
CONNECT = {"sqlite": sqlite3.connect, "duckdb": duckdb.connect}


def execute(connection, statements):
    with closing(connection), closing(connection.cursor()) as cursor:
        for statement in statements:
            cursor.execute(statement)
        connection.commit()


@pytest.fixture(params=CONNECT)
def database(request, tmp_path):
    path = tmp_path / f"shop #1.{request.param}"
    execute(CONNECT[request.param](path), SALES)
    return path


@pytest.fixture(scope="module")
def url():
    """Start a server of our own, as a user that PostgreSQL agrees to run as."""
    places = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not (initdb := next(filter(None, places), None)):
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, user = probe.getsockname()[1], "nobody" if os.geteuid() == 0 else None
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "--no-sync")
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start")
        try:
            address = f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
            execute(postgresql.connect(address), SALES)
            yield address
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


def test_a_file_with_one_table_needs_no_query(database):
    baskets = bk.read(database)
    assert (sets(baskets), baskets.paths, baskets.times[2].day) == (RIGHT, (database,), 3)
    assert sets(bk.read(database, query='select * from "my sales" where order_id = 1;')) == [
        {"fig"}
    ]


def test_results_written_beside_the_sales_are_passed_over(database):
    for mine in (bk.mine_itemsets, bk.mine_rules, bk.mine_itemsets):
        bk.write(mine(database, min_count=1), database)
    assert sets(bk.read(database)) == RIGHT
    assert len(bk.read(database, query="select items from itemsets", layout="lists")) > 0


def test_several_tables_are_offered_as_queries(database):
    execute(CONNECT[database.suffix[1:]](database), ["create table staff (name text)"])
    with pytest.raises(AmbiguousInputError) as error:
        bk.read(database)
    assert sets(bk.read(database, **error.value.choices[0])) == RIGHT


@pytest.mark.parametrize("query", ['delete from "my sales" returning *', 'drop table "my sales"'])
def test_no_query_changes_the_file(database, query):
    before = database.read_bytes()
    with pytest.raises(bk.BasketryError, match=r"read.?only"):
        bk.read(database, query=query)
    assert database.read_bytes() == before


def test_an_open_connection_is_read_and_left_open(database):
    with closing(CONNECT[database.suffix[1:]](database)) as connection:
        assert sets(bk.read(connection)) == RIGHT
        assert sets(bk.read(connection, query='select * from "my sales"')) == RIGHT


def test_a_column_of_sqlite_may_change_its_type_late():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table sales (order_id, item)")
        rows = [(n // 2, n % 2) for n in range(2_000)] + [(0, "41B")]
        connection.executemany("insert into sales values (?, ?)", rows)
        assert bk.read(connection).items == ["0", "1", "41B"]


def test_a_query_is_for_a_database(read_text):
    with pytest.raises(bk.BasketryError, match="for a database"):
        read_text("order,item\n1,fig\n", query="select 1")


def test_postgresql_is_read_by_url_and_by_connection(url):
    baskets = bk.read(url)
    assert (sets(baskets), baskets.audit.returns, baskets.times[2].day) == (RIGHT, 1, 3)
    assert baskets.audit.source == "the PostgreSQL database postgres"
    with closing(postgresql.connect(url)) as connection:
        assert sets(bk.read(connection, query='select * from "my sales"')) == RIGHT


@pytest.mark.parametrize(
    "query", ['delete from "my sales" returning *', 'commit; drop table "my sales"']
)
def test_no_query_changes_postgresql(url, query):
    with pytest.raises(bk.BasketryError, match="failed"):
        bk.read(url, query=query)
    assert sets(bk.read(url)) == RIGHT


@pytest.mark.parametrize("ending", ["-x", "%zz", " x"])
def test_a_password_reaches_no_message(url, ending):
    address = url.replace(PASSWORD, PASSWORD + ending)
    with pytest.raises(bk.BasketryError, match="Cannot open") as error:
        bk.read(address)
    assert "horse" not in "".join(traceback.format_exception(error.value))
    assert error.value.__context__ is None


def test_a_password_reaches_no_saved_file(url, tmp_path):
    rules = bk.mine_rules(url, min_count=1)
    bk.write(rules, tmp_path / "rules.parquet")
    bk.report(url, tmp_path / "report.html")
    for path in tmp_path.iterdir():
        assert PASSWORD.encode() not in path.read_bytes()


def test_the_command_line_takes_a_url_and_never_shows_its_password(url, cli, tmp_path):
    page, unclear = (
        tmp_path / "page.html",
        'select item, qty as qty_sold, qty, order_id from "my sales"',
    )
    runs = [cli("report", url, "-o", page), cli("rules", url, "--query", unclear)]
    assert [run.status for run in runs] == [0, 2]
    assert "ann:***@" in runs[1].err
    assert not any(
        PASSWORD in text for run in runs for text in (run.out, run.err, page.read_text())
    )


@pytest.mark.parametrize(
    "command",
    [
        "recount URL URL",
        "recommend URL --have fig",
        "compare URL --by nothing",
        "inspect URL --catalog URL",
        "inspect URL URL",
        "rules URL -o URL",
    ],
)
def test_no_command_shows_a_password(url, cli, command):
    done = cli(*command.replace("URL", url).split())
    assert PASSWORD not in done.out + done.err


@pytest.mark.parametrize(
    "columns",
    [
        "n // 3 as order_id, nullif('p' || n % 1009, 'p7') as item, 2 - n % 4 as qty",
        "'A' || n // 3 as order_id, 'p' || (n // 999 + n % 3) as item, 'x' as note, 'y' as note",
        "n as order_id, 'p' || n % 7 || '|q' || n % 5 as items",
        "n as order_id, ['p' || n % 7, 'tea'] as items",
        "'v' || n % 7 as colour, 'w' || n % 5 as size",
    ],
)
def test_a_result_of_many_batches_reads_as_its_frame_does(columns):
    query = f"select {columns} from range(300000) t(n)"
    with closing(duckdb.connect()) as connection:
        ours, theirs = bk.read(connection, query=query), bk.read(connection.sql(query).pl())
    assert (ours.items, ours.audit.rows) == (theirs.items, theirs.audit.rows)
    assert all((a == b).all() for a, b in zip(ours.rows, theirs.rows, strict=True))


def test_a_column_of_sqlite_may_change_its_type_far_down():
    rows = [(n, 7, None) for n in range(10_000)] + [(0, "fig", 0.5), (0, "oat", -1)]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table sales (order_id, item, qty)")
        connection.executemany("insert into sales values (?, ?, ?)", rows)
        assert sets(bk.read(connection, layout="long"))[:2] == [{"7", "fig"}, {"7"}]
        with pytest.raises(bk.BasketryError, match="no rows"):
            bk.read(connection, query="select * from sales where 0")
