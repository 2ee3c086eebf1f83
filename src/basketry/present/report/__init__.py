"""The report: one HTML file that makes no network request."""

from dataclasses import fields
from functools import partial
from pathlib import Path

from basketry.analysis.given_rules import check_mined_from, refuse_search, rules_of
from basketry.analysis.study import STAGE, make_study
from basketry.errors import BasketryError
from basketry.jobs import start_job
from basketry.model.results import Result
from basketry.model.saved import as_rules, is_rules
from basketry.model.settings import Settings
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike, RulesLike
from basketry.options.mining import RuleOptions
from basketry.options.output import Commands, ReportOptions
from basketry.present.destination import PAGE_SUFFIXES, check_destination, replacing
from basketry.present.report.page import render_page
from basketry.reading import as_baskets


@takes(ReportOptions)
def report(source: BasketsLike | RulesLike, options: ReportOptions) -> Path:
    """Write a page with the findings, charts and a table of rules, and return its path.

    `source` is usually baskets, which are mined with the options of `mine_rules` unless `rules` is
    given. It may also be rules alone. The page then leaves out the parts that need the baskets.
    """
    given, has_baskets = (source, False) if is_rules(source) else (options.rules, True)
    if has_baskets and (isinstance(source, Result) or source is None):
        raise BasketryError(f"report takes baskets or Rules, got {type(source).__name__}.")
    rules = None if given is None else as_rules(given, both_ways=True)
    if rules is not None:
        refuse_search(options)
    check_destination(options.path, PAGE_SUFFIXES)
    with start_job(options.threads, options.progress) as job:
        baskets = as_baskets(source, job) if has_baskets else None
        inputs = [*(baskets.paths if baskets else ()), *(() if rules is None else rules.paths)]
        target = check_destination(options.path, PAGE_SUFFIXES, inputs)
        if rules is None:
            rules = rules_of(baskets or source, options, job)
        elif baskets and rules.provenance is not baskets.provenance:
            job.run(partial(check_mined_from, rules, baskets), STAGE)
        study = make_study(rules, baskets, job)
        recipe = options.recipe or _python_recipe(rules.settings)
        page = job.run(lambda: render_page(study, recipe, options.title), STAGE)
    with replacing(target) as draft:
        draft.write_bytes(page.encode(errors="backslashreplace"))
    return target


def _python_recipe(settings: Settings) -> Commands:
    """Return the calls that repeat a search, naming each option that is not at its default."""
    defaults = {name: option.default for name, option in RuleOptions.declared().items()}
    applied = {each.name: getattr(settings, each.name) for each in fields(settings)}
    del applied["algorithm"], applied["min_count" if settings.min_support else "min_support"]
    options = ", ".join(
        f"{name}={value!r}"
        for name, value in applied.items()
        if name in defaults and value not in (defaults[name], ())
    )
    mining = f"rules = bk.mine_rules(baskets, {options})"
    return Commands(
        repeat=f'{mining}\nbk.report(baskets, "report.html", rules=rules)',
        export='bk.write(rules, "rules.parquet")',
    )
