"""The data for the page's script: a study as compressed JSON, stored by column."""

import base64
import json
import sys
from collections.abc import Mapping
from typing import Any

import polars as pl
from isal import igzip

from basketry.analysis.holdings import tally_verdicts
from basketry.analysis.study import Study
from basketry.kernels.arrays import offsets_of
from basketry.mining.rules.table import STANDARD_MEASURES
from basketry.model.categories import UNCATEGORISED
from basketry.model.entries import entries_of
from basketry.model.explanation import RuleFacts, ShorterRule
from basketry.model.labels import list_column
from basketry.options.mining import APART, LARGEST_SHARE
from basketry.present.charts.style import Chart
from basketry.present.lines import FORMULA
from basketry.wording.columns import ESTIMATE, MONEY, SHARE
from basketry.wording.report import SENTENCE_CASES, describe_verdicts, script_words
from basketry.wording.text import BLURS, escape_controls
from basketry.wording.verdicts import rule_templates

_NOT_SHOWN = ("antecedent_count", "consequent_count")
#: These are shown only once a rule is opened.
_DETAILS = ("revenue", LARGEST_SHARE)
#: Significant digits to store. More would take much room and change no figure that is shown.
_DIGITS = 11
_FORMAT_NAMES = {SHARE: "share", ESTIMATE: "estimate", MONEY: "money"}
_SIDE_NAMES = {
    "antecedent": "left",
    "consequent": "right",
    "shorter_antecedent": "shorter_left",
    "shorter_consequent": "shorter_right",
}
_MAY_NEED_ESCAPES = r"[\p{C}\p{Zl}\p{Zp}]"
#: A name that a spreadsheet would change, by reading it as a date, a truth value or a number.
#: Whole numbers that it would show as they are need no guard.
_NOT_TEXT = (
    r"^(?![1-9]\d{0,10}$|0$)[\d($.][-\d\s.,:/%)$e+]*([ap]m)?$|^(true|false)$|^\d+\W*{0}\W*\d*$|^{0}\W*\d+$"
).replace("{0}", "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}")


def pack(content: bytes) -> str:
    """Compress bytes into text that is safe inside a script element."""
    return base64.b64encode(igzip.compress(content, compresslevel=3, mtime=0)).decode()


def make_payload(study: Study, charts: Mapping[str, Chart]) -> str:
    """Return everything that the script shows."""
    rules, held = study.rules, study.held
    sentences, cases = _sentences(study)
    names = study.panels.items["label"].cast(pl.String)
    odd = names.str.contains(_MAY_NEED_ESCAPES).arg_true()
    totals = tally_verdicts(rules.table)
    verdicts = {
        verdict: words | {"held": held.tally.get(verdict, 0), "total": totals.get(verdict, 0)}
        for verdict, words in describe_verdicts(rules.view.terms).items()
    }
    figures = _figures(study)
    small = {
        "nBaskets": rules.n_baskets,
        "minCount": study.links.settings.min_count,
        "nListed": len(held.rows),
        "wholeFromCount": held.whole_from_count,
        "tally": {"held": len(held.rows), "total": len(rules)},
        "verdicts": verdicts,
        "figures": figures,
        "words": script_words(study),
        "sentences": sentences,
        "blurs": BLURS,
        "uncategorised": UNCATEGORISED,
        "escaped": {position: escape_controls(names[position]) for position in odd},
        "csv": {
            "columns": rules.table.columns,
            "needsQuotes": "|".join((BLURS, FORMULA, _NOT_TEXT)),
        },
        "charts": {
            name: {"data": chart.data, "layout": chart.layout, "items": chart.items}
            for name, chart in charts.items()
        },
    }
    tables = {
        "items": study.panels.items.drop("label").with_columns(
            pl.col("^(code|category)$").cast(pl.String), name=names
        ),
        "rules": _rule_columns(study).with_columns(sentences=cases),
        "switches": study.panels.switches,
        "followUps": study.panels.follow_ups,
    }
    members = {name: json.dumps(value, allow_nan=False) for name, value in small.items()}
    members |= {name: _by_column(table) for name, table in tables.items()}
    text = ",".join(f'"{name}":{value}' for name, value in members.items())
    return pack(f"{{{text}}}".encode())


def _figures(study: Study) -> list[dict[str, object]]:
    """Describe the columns of numbers that the table shows."""
    formats = study.rules.view.formats
    return [
        {
            "name": column.name,
            "heading": column.name.replace("_", " "),
            "isDetail": column.name in _DETAILS,
            "format": _FORMAT_NAMES.get(
                formats.get(column.name),  # type: ignore[arg-type]
                "count" if column.dtype.is_integer() else "number",
            ),
        }
        for column in study.held.table
        if column.dtype.is_numeric() and column.name not in _NOT_SHOWN
        if column.count() or not len(column)
    ]


def _rule_columns(study: Study) -> pl.DataFrame:
    """Return the rules with each side as positions among the page's items."""
    carried = study.carried

    def as_positions(side: str) -> pl.Series:
        offsets = offsets_of(carried[side].list.len().fill_null(0).to_numpy())
        positions = study.panels.positions(entries_of(carried[side]))
        return list_column(offsets, positions).alias(_SIDE_NAMES[side])

    sides = [as_positions(side) for side in _SIDE_NAMES if side in carried]
    # The script works out the standard measures from the counts.
    plain = [c for c in carried if not c.dtype.is_nested() and c.name not in STANDARD_MEASURES]
    return pl.DataFrame([*sides, *plain])


def _sentences(study: Study) -> tuple[list[str], pl.Series]:
    """Return the distinct templates that describe the rules, and each rule's template number."""
    cases = study.carried.select(SENTENCE_CASES).with_row_index("row")
    firsts = cases.select(pl.col("row").first().over(cases.columns[1:])).to_series()
    shared = {"n_baskets": study.rules.n_baskets, "is_table": study.rules.audit.is_table}

    def template(row: dict[str, Any]) -> str:
        # The templates ask only whether there is a shorter rule.
        shorter = row.get("shorter_confidence") is not None and _ANY_SHORTER_RULE
        is_apart = row.get("verdict") == APART
        facts = RuleFacts.from_row(row, shorter_rule=shorter or None, apart=is_apart, **shared)
        return " ".join(rule_templates(facts))

    examples = study.carried[firsts.unique().sort()]
    return list(map(template, examples.iter_rows(named=True))), firsts.rank("dense") - 1


_ANY_SHORTER_RULE = ShorterRule(
    antecedent=[], consequent=[], count=0, antecedent_count=0, confidence=0
)


def _by_column(table: pl.DataFrame) -> str:
    """Write a table as an object of columns. The largest float stands for infinity."""
    finite = (
        pl.col(pl.Float64).round_sig_figs(_DIGITS).clip(-sys.float_info.max, sys.float_info.max)
    )
    return table.with_columns(finite).select(pl.all().implode()).write_ndjson()
