"""A result as an Excel workbook."""

from dataclasses import asdict
from itertools import islice
from typing import BinaryIO

import polars as pl

from basketry.analysis.findings import choose_findings, pairs_apart
from basketry.analysis.given_rules import check_mined_from
from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.messages import Message, use
from basketry.model.results import Result, Rules
from basketry.present.xlsx import MAX_ROWS, USE_PARQUET, Sheet, write_sheets
from basketry.reading import as_baskets
from basketry.wording.audit import FATES
from basketry.wording.findings import apart_heading, tell_apart, tell_trap, title_of
from basketry.wording.text import format_count
from basketry.wording.verdicts import describe_rule

_SPELLINGS_LISTED = 1_000
_PAIRS_APART = 20


def write_workbook(result: Result, baskets: object, file: BinaryIO, job: Job) -> None:
    """Write the findings, the table and the audit, a sheet each."""
    if len(result) > MAX_ROWS:
        raise BasketryError(
            f"An Excel sheet holds {MAX_ROWS:,} rows, and there are "
            f"{format_count(len(result), result.view.noun)}.",
            *(USE_PARQUET, Message(", or keep the best with ", use(top=MAX_ROWS)), "."),
        )
    sheets = [
        Sheet("Findings", _findings(result, baskets, job), wraps=True),
        Sheet(f"{result.view.noun.capitalize()}s", result.table, result.view.formats),
        Sheet("Audit", _audit(result), wraps=True),
    ]
    write_sheets(sheets, file, job)


def _findings(result: Result, baskets: object, job: Job) -> pl.DataFrame:
    rows: list[tuple[str, str | None, str]] = [("Summary", None, s) for s in result.view.summary()]
    rows += [("Note", None, remark) for remark in result.view.remarks()]
    if isinstance(result, Rules):
        findings, terms = choose_findings(result), result.view.terms
        is_confirmed = findings.best_verdict == "confirmed"
        best = "Link to act on" if is_confirmed else "Best there is, not confirmed"
        traps = [f"Misleading: {tell_trap(trap).tag.lower()}" for trap in findings.misleading]
        topics = [best] * len(findings.links) + traps
        for topic, finding in zip(topics, (*findings.links, *findings.misleading), strict=True):
            rows.append((topic, title_of(finding), " ".join(describe_rule(finding.facts))))
        if baskets is not None and result.settings.evidence:
            baskets = as_baskets(baskets, job)
            check_mined_from(result, baskets)
            apart, kind = pairs_apart(baskets, result.settings.alpha, job), apart_heading(terms)
            pairs = (tell_apart(pair, terms) for pair in apart.table.head(_PAIRS_APART).to_dicts())
            rows += [(pair.tag or kind, pair.title, pair.text) for pair in pairs]
            rows.append((kind, None, f"{format_count(len(apart), 'pair')} in all."))
    return pl.DataFrame(rows, dict.fromkeys(("topic", "rule", "finding"), pl.String), orient="row")


def _audit(result: Result) -> pl.DataFrame:
    audit = result.audit
    rows: list[tuple[str, str, int | None]] = [("Input", audit.statement, None)] * bool(
        audit.source
    )
    for topic, fates in (("Input rows", audit.rows), ("Items in those rows", audit.entries)):
        rows += [(topic, FATES[fate], count) for fate, count in fates.items() if count]
    rows += [("Read", result.view.terms.units, result.n_baskets), ("Read", "items", result.n_items)]
    rows += [("Column left out", f"{name}: {why}", None) for name, why in audit.left_out.items()]
    rows += [("Note", note, None) for note in audit.notes]
    settings = asdict(result.settings).items()
    rows += [("Setting", f"{name} = {v}", None) for name, v in settings if v not in (None, ())]
    if audit.spellings:
        rows.append(("Spellings", "merged into another", len(audit.spellings)))
    merged = islice(audit.spellings.items(), _SPELLINGS_LISTED)
    rows += [("Spellings", f"{spelling!r} into {kept!r}", None) for spelling, kept in merged]
    schema = {"topic": pl.String, "detail": pl.String, "count": pl.Int64}
    # A file's name need not be valid Unicode.
    valid = [(topic, detail.encode(errors="replace").decode(), n) for topic, detail, n in rows]
    return pl.DataFrame(valid, schema, orient="row")
