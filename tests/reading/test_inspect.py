import io
import json
import shlex

from basketry.cli import run


def test_json_has_the_three_counts_and_every_row(write, capsys):
    path = write("order,item,price\n1,fig,2\n1,fig,2\n1,oat,1\n2,fig,2\n2,bag,1\n")
    assert run(["inspect", str(path), "--json", "--exclude", "bag"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert [facts[key] for key in ("baskets", "items", "entries")] == [2, 2, 3]
    assert facts["rows"] == {"total": 5, "kept": 3, "excluded": 1, "repeats": 1}
    assert facts["could_use"] == {"price": "price"}


def test_giant_baskets_are_named_from_standard_input(monkeypatch, capsys):
    lines = [f"{n},fig\n" for n in range(9)] + [f"BIG,item {n}\n" for n in range(40)]
    monkeypatch.setattr("sys.stdin", io.StringIO("order,item\n" + "".join(lines)))
    assert run(["inspect", "-"]) == 0
    assert "BIG" in capsys.readouterr().out.partition("Giant baskets: 1 ")[2]


def test_each_choice_is_a_command_that_runs(write, capsys):
    path = write("member,date,Item Name\n1,2024-01-01,fig\n1,2024-01-02,oat\n", "my sales.csv")
    assert run(["inspect", str(path), "--json"]) == 2
    commands = [shlex.split(line) for line in capsys.readouterr().err.splitlines()[2:]]
    for command, n_baskets in zip(commands, [2, 1], strict=True):
        assert (command[0], run(command[1:])) == ("basketry", 0)
        assert json.loads(capsys.readouterr().out)["baskets"] == n_baskets
