"""The report: one HTML file that makes no network request."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from basketry.analysis.rule_source import check_mined_from, check_mining
from basketry.errors import BasketryError
from basketry.jobs import start_job
from basketry.mining.rules import mine_rules
from basketry.model.results import Result, Rules
from basketry.model.saved import as_rules, is_rules
from basketry.model.settings import Settings
from basketry.present.destination import PAGE_SUFFIXES, PathLike, check_destination, replacing
from basketry.present.report.page import Recipe, render_page
from basketry.present.report.study import make_study
from basketry.progress import Progress
from basketry.reading import as_baskets

__all__ = ["Recipe", "report"]


def report(
    source: object,
    path: PathLike = "report.html",
    *,
    rules: Rules | PathLike | None = None,
    title: str | None = None,
    recipe: Recipe | None = None,
    threads: int | None = None,
    progress: Progress | bool | None = None,
    **options: Any,
) -> Path:
    """Write a page with the findings, charts and a table of rules, and return its path.

    `source` is baskets, which are mined with the `options` of `mine_rules` unless their `rules`
    are given. It may also be rules alone: the page then lacks what only the baskets can tell.
    """
    if is_rules(source):
        source, rules = None, as_rules(source)
    elif isinstance(source, Result) or source is None:
        raise BasketryError(f"report takes baskets or Rules, got {type(source).__name__}.")
    rules = None if rules is None else as_rules(rules)
    check_mining(options, is_mined=rules is not None)
    check_destination(path, PAGE_SUFFIXES)
    with start_job(threads, progress) as job:
        baskets = None if source is None else as_baskets(source, job)
        inputs = [*(baskets.paths if baskets else ()), *(() if rules is None else rules.paths)]
        target = check_destination(path, PAGE_SUFFIXES, inputs)
        if rules is None:
            rules = mine_rules(baskets, threads=threads, progress=job.progress, **options)
        elif baskets:
            check_mined_from(rules, baskets)
        study = make_study(rules, baskets, job)
        page = render_page(study, recipe or _python_recipe(rules.settings), title)
    with replacing(target) as draft:
        draft.write_bytes(page.encode(errors="backslashreplace"))
    return target


def _python_recipe(settings: Settings) -> Recipe:
    """Return the calls that repeat a search, naming each option that is not at its default."""
    defaults = mine_rules.__kwdefaults__ or {}
    applied = {each.name: getattr(settings, each.name) for each in fields(settings)}
    del applied["algorithm"], applied["min_count" if settings.min_support else "min_support"]
    options = ", ".join(
        f"{name}={value!r}"
        for name, value in applied.items()
        if name in defaults and value not in (defaults[name], ())
    )
    mining = f"rules = bk.mine_rules(baskets, {options})"
    return Recipe(
        repeat=f'{mining}\nbk.report(baskets, "report.html", rules=rules)',
        export='bk.write(rules, "rules.parquet")',
    )
