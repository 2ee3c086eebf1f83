"""The rules that the page carries, with every word and figure that it may show for them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap
from typing import Any, TypeVar

import polars as pl

from basketry.analysis.explain import find_shorter_rules
from basketry.jobs import Job
from basketry.model.baskets import Baskets
from basketry.present.findings import Findings
from basketry.present.selection import representative_rows
from basketry.wording.columns import STANDARD_FORMATS, format_cell
from basketry.wording.results import fold_mirrors
from basketry.wording.text import escape_controls, format_rule
from basketry.wording.verdicts import describe_rule, two_by_two

Entry = TypeVar("Entry")

MAX_RULES = 2_000
#: Long names make long entries, so the page is bounded by bytes too.
_MAX_BYTES = 2_000_000
_NOT_FIGURES = {"antecedent", "consequent", "antecedent_count", "consequent_count", "verdict"}


@dataclass(frozen=True)
class Explorer:
    """The embedded rules, most wanted first."""

    #: With each rule's `row` in the whole table.
    table: pl.DataFrame
    #: The numeric columns, in the order of each entry's `values` and `cells`.
    figures: list[str]
    entries: list[dict[str, Any]]


def make_explorer(
    findings: Findings, first_rows: list[int], baskets: Baskets | None, job: Job
) -> Explorer:
    """Choose the rules to embed, starting with `first_rows`, and put each into words."""
    whole = findings.rules.table
    wanted = pl.Series("row", first_rows, dtype=pl.UInt32)
    rows = wanted.append(representative_rows(whole, MAX_RULES)).unique(maintain_order=True)
    table = whole[rows.head(MAX_RULES)].with_columns(row=rows.head(MAX_RULES))
    figures = [
        n for n, dtype in whole.schema.items() if dtype.is_numeric() and n not in _NOT_FIGURES
    ]
    folded = fold_mirrors(table, table.height).drop_nulls("mirror")
    mirrors = dict(zip(folded["row"], table["row"].gather(folded["mirror"]), strict=True))
    mirrors |= {second: first for first, second in mirrors.items()}
    shorter = {} if baskets is None else find_shorter_rules(table, baskets, job)

    def describe(position: int, row: dict[str, Any]) -> dict[str, Any]:
        facts = findings.facts(row, shorter.get(position))
        entry = {
            "row": row["row"],
            "title": format_rule(facts.antecedent, facts.consequent),
            "left": [str(item) for item in facts.antecedent],
            "right": [str(item) for item in facts.consequent],
            "verdict": facts.verdict,
            "values": [_comparable(row[name]) for name in figures],
            "cells": [format_cell(row[name], STANDARD_FORMATS.get(name)) for name in figures],
            "words": escape_controls(" ".join(describe_rule(facts))),
            "counts": [list(map(escape_controls, line)) for line in two_by_two(facts)],
        }
        if row["row"] in mirrors:
            entry["mirror"] = mirrors[row["row"]]
            entry["foldedTitle"] = format_rule(facts.antecedent, facts.consequent, both_ways=True)
        return entry

    described = starmap(describe, enumerate(table.iter_rows(named=True)))
    entries = within_budget(described, _MAX_BYTES, len(first_rows))
    return Explorer(table.head(len(entries)), figures, entries)


def within_budget(entries: Iterable[Entry], n_bytes: int, at_least: int = 0) -> list[Entry]:
    """Return the first entries, as many as fit into `n_bytes` of the page."""
    kept: list[Entry] = []
    for entry in entries:
        n_bytes -= len(to_json(entry).encode(errors="backslashreplace"))
        if n_bytes < 0 and len(kept) >= at_least:
            break
        kept.append(entry)
    return kept


def to_json(value: object) -> str:
    r"""Return JSON that is safe inside a script element.

    >>> print(to_json(["</script>"]))
    ["\u003c/script>"]
    """
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.replace("<", r"\u003c")


def _comparable(value: float | None) -> float | None:
    """Return a number that sorts as `value` does, and that JSON can hold."""
    return None if value is None or value != value else max(-1e308, min(value, 1e308))
