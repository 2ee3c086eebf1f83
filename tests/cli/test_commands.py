import csv
import inspect
import io
import re
import shlex

import pytest

import basketry as bk
from basketry.cli import COMMANDS, console
from basketry.jobs import COMPILING
from tests import awkward


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["tea,honey"] * 100 + ["tea,coffee"] * 100 + ["honey"] * 20 + ["coffee,milk,bun"] * 780
    (tmp_path / "shop.csv").write_text("\n".join(lines))
    return tmp_path


def test_rules_open_with_what_was_read_and_the_funnel(cli):
    done = cli("rules", "shop.csv", "--min-support", "0.05", "--min-confidence", "0.5")
    read, funnel, _, headings, *rows = done.out.split("\n")
    assert read.startswith("1,000 baskets, 5 items; count ≥ 50")
    assert "confidence ≥ 0.5" in read
    assert re.match(r"12 rules: \d+ confirmed", funnel)
    assert headings.split()[:2] == ["rule", "count"]
    assert any(re.match(r"(tea ↔ honey|honey ↔ tea) .* 4\.17 .*confirmed", row) for row in rows)


def test_when_nothing_is_confirmed_the_best_is_shown_with_the_reason(cli, folder):
    (folder / "few.csv").write_text("fig,oat\nfig,oat\nrye\n")
    done = cli("rules", "few.csv")
    assert re.search("fig.*unproven", done.out)
    assert "3 baskets are too few" in done.err


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--verdict no_lift,confirmed", {"verdict": ["no_lift", "confirmed"]}),
        ("--if tea --if bun --then 'co*'", {"antecedent": ["tea", "bun"], "consequent": "co*"}),
        ("--no-evidence --sort none", {"evidence": False, "sort": None}),
        ("--top 3 --sort lift --measures phi", {"top": 3, "sort": "lift", "measures": ["phi"]}),
        ("--max-consequent none --algorithm brute", {"max_consequent": None, "algorithm": "brute"}),
        ("--max-consequent 2 --max-antecedent 1", {"max_consequent": 2, "max_antecedent": 1}),
    ],
)
def test_flags_mean_the_keywords_of_the_same_name(cli, flags, keywords):
    done = cli("rules", "shop.csv", *shlex.split(flags), "-o", "rules.parquet")
    assert (done.status, done.out) == (0, "")
    assert bk.read_rules("rules.parquet") == bk.mine_rules("shop.csv", **keywords)


@pytest.mark.parametrize("name", ["rules", "itemsets"])
def test_every_keyword_has_a_flag(cli, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "200")
    keywords = set(inspect.signature(getattr(bk, f"mine_{name}")).parameters)
    keywords -= {"baskets", "progress", "antecedent", "consequent"}
    flags = set(re.findall(r"--([\w-]+)", cli(name, "--help").out))
    assert {keyword.replace("_", "-") for keyword in keywords} <= flags


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    done = cli(name, "--help")
    assert done.status == 0
    assert f"basketry {name}" in done.out


def test_the_version_is_the_librarys(cli):
    assert cli("--version").out == f"basketry {bk.__version__}\n"


def test_a_terminal_gets_lines_that_fit(cli, monkeypatch):
    monkeypatch.setattr(console, "width", lambda: 60)
    lines = cli("rules", "shop.csv").out.split("\n")
    assert max(map(len, lines)) <= 60
    assert any("confirmed" in line and "↔" in line for line in lines)


def test_a_dash_is_csv_on_standard_output(cli):
    done = cli("itemsets", "shop.csv", "--kind", "maximal", "-o", "-")
    found = {row["items"]: row["count"] for row in csv.DictReader(io.StringIO(done.out))}
    assert sorted(found.values()) == ["100", "100", "780"]


def test_piped_output_cuts_no_name_and_says_what_is_left_out(cli, folder):
    with (folder / "odd.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((n, name) for n, basket in enumerate(awkward.baskets()) for name in basket)
        csv.writer(file).writerows([("order", "item"), *rows])
    done = cli("rules", "odd.csv", "--basket", "order", "--item", "item", "--show", "4")
    assert all(name in done.out for name in ("W" * 200, "[bold red]markup[/]", r"\x1b[2J"))
    assert "\x1b" not in done.out + done.err
    assert "Showing 8 of 10 rules" in done.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules missing.csv", "missing.csv"),
        ("rules shop.csv --min-support 5", "--min-count 5"),
        ("rules shop.csv --min-confidence 80", "--min-confidence must"),
        ("rules shop.csv --threads 0", "--threads must"),
        ("rules shop.csv --max-consequent two", "--max-consequent must"),
        ("rules shop.csv --then min_count", "'min_count'"),
        ("rules shop.csv --sort interest", "added_value"),
        ("rules shop.csv --min-count many", "--min-count"),
        ("rules missing.csv -o rules.txt", ".parquet"),
        ("itemsets missing.csv -o nowhere/sets.csv", "does not exist"),
        ("rules shop.csv -o ./shop.csv", "is an input"),
        ("report missing.csv -o report.pdf", ".html"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(cli, arguments, message):
    done = cli(*arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_hint_in_a_note_names_flags(cli):
    done = cli("rules", "shop.csv", "--min-count", "900")
    assert done.status == 0
    assert "--min-count 780" in done.err


def test_compiling_is_announced_once_with_no_bar_off_a_terminal(capsys):
    with console.session([]):
        for stage in ("Reading", COMPILING, "Mining", COMPILING):
            console.progress(stage, None)
    assert capsys.readouterr() == ("", f"{COMPILING} (once for each feature)...\n")


def test_the_command_in_a_report_reproduces_it(cli, folder):
    cli("report", "shop.csv", "--then", "tea", "--threads", "1", "-o", "first.html")
    page = (folder / "first.html").read_text(encoding="utf-8")
    program, *arguments = shlex.split(re.search('id="command">([^<]*)', page)[1])
    assert (program, cli(*arguments).status) == ("basketry", 0)
    assert (folder / "report.html").read_text(encoding="utf-8") == page


def test_the_demo_finds_a_planted_bundle_and_prints_the_path_of_its_report(cli, folder):
    done = cli("demo")
    assert "generated" in done.out
    assert re.search("salsa.*confirmed", done.out)
    for verdict in ("likely", "season", "store", "few_customers"):
        assert re.search(f"→.* {verdict}", done.out)
    assert str(folder / "basketry-demo.html") in done.out
    assert "Likely substitutes" in (folder / "basketry-demo.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [[], ["explain"], ["recount"], ["compare"]])
def test_the_help_shows_no_python_types(cli, command):
    shown = cli(*command, "--help").out
    assert "--help" in shown
    assert not any(name in shown for name in ("<bool>", "<str>", "<list"))


def test_a_report_takes_saved_rules_and_a_title(cli, folder):
    cli("rules", "shop.csv", "-o", "saved.parquet")
    cli("report", "saved.parquet", "--title", "Spring range", "-o", "saved.html")
    assert "Spring range</title>" in (folder / "saved.html").read_text(encoding="utf-8")
    assert "already mined" in cli("report", "saved.parquet", "--min-count", "9").err


def test_a_note_from_both_the_reading_and_the_result_is_printed_once(cli, folder):
    (folder / "lines.csv").write_text("order,item,till\n1,tea,a\n1,jam,b\n2,tea,a\n2,jam,a\n")
    done = cli("compare", "lines.csv", "--basket", "order", "--item", "item", "--by", "till")
    assert done.err.count("till varies within 1 basket") == 1


def test_a_count_above_the_number_of_baskets_is_not_given_as_a_support(cli):
    done = cli("rules", "shop.csv", "--min-count", "2000")
    assert "count ≥ 2,000 (more than there are)" in done.out


@pytest.mark.parametrize("flag", ["--then", "--exclude", "--where", "--item"])
def test_bytes_that_are_no_text_are_refused_by_their_flag(cli, flag):
    done = cli("rules", "shop.csv", flag, b"caf\xe9".decode(errors="surrogateescape"))
    assert (done.status, f"{flag} must be text" in done.err) == (2, True)
