import pytest

import basketry as bk
from tests.present.pages import as_held, embedded, held_rules

SALES = [["gin", "tonic"]] * 60 + [["gin", "tonic", "lime"]] * 30 + [["lime"], ["map"]] * 90


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rules: bk.write(rules, None), "name of a file"),
        (bk.read_rules, "name of a file"),
        (lambda rules: bk.report(SALES, rules), "name of a file"),
        (lambda _: bk.report(SALES, rules=bk.mine_itemsets(SALES)), "must be Rules"),
        (lambda _: bk.report(SALES, price="price"), "go to bk.read"),
        (lambda _: bk.recommend(SALES, "gin", n=3), "no option 'n'"),
        (lambda _: bk.backtest(SALES, n=3), "no option 'n'"),
        (lambda rules: bk.plot.lift_curve(rules, confidence="half"), "confidence must"),
        (lambda rules: bk.plot.heatmap(rules, items=["gn"]), "nearest"),
        (lambda _: bk.plot.heatmap(bk.mine_pairs(SALES), items=[1]), "no item"),
    ],
)
def test_a_wrong_guess_is_told_what_is_wrong(call, message):
    with pytest.raises(bk.BasketryError, match=message):
        call(bk.mine_rules(SALES))


def test_saved_rules_are_taken_wherever_rules_are():
    rules = bk.mine_rules(SALES)
    saved = bk.write(rules, "rules.parquet")
    for chart in (bk.plot.network, bk.plot.heatmap, bk.plot.confidence_baseline):
        assert chart(saved).to_json() == chart(rules).to_json()
    assert held_rules(bk.report(saved)) == as_held(rules.table)
    assert "2468</title>" in bk.report(SALES, rules=saved, title=2468).read_text(encoding="utf-8")


def test_the_report_names_the_shorter_rule_as_explain_does():
    rule = bk.explain(SALES, ["gin", "lime"], "tonic")
    data = embedded(bk.report(SALES))
    names, rules = data["items"]["name"], data["rules"]
    sides = [
        [names[n] for n in left + right]
        for left, right in zip(rules["left"], rules["right"], strict=True)
    ]
    row = sides.index([*rule.antecedent, "tonic"])
    assert [names[n] for n in rules["shorter_left"][row]] == rule.shorter_rule.antecedent == ["gin"]
    assert rules["shorter_confidence"][row] == rule.shorter_rule.confidence
