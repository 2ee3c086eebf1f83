"""The commands that write a report."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import basketry as bk
from basketry.cli import console
from basketry.cli.output import show_grid, show_result
from basketry.cli.source import Files, paths_of, read_files
from basketry.messages import Dialect, Placeholder
from basketry.options.mining import RuleOptions
from basketry.options.output import Commands, ReportOptions
from basketry.options.reading import ReadOptions
from basketry.options.running import RunOptions
from basketry.options.urls import is_url
from basketry.present.destination import PAGE_SUFFIXES, check_destination

if TYPE_CHECKING:
    from basketry.model.audit import Audit

_DEMO_ROWS = 10
_DEMO_READING: dict[str, Any] = {
    "basket": "order",
    "item": "product",
    "category": "category",
    "revenue": "line_total",
}
_DEMO_EXPORT = (
    "shop = bk.datasets.shop(**bk.datasets.EVERYTHING); "
    f"baskets = bk.read(shop.lines, {Dialect().spell(_DEMO_READING)}); "
    "bk.write(bk.mine_rules(baskets), 'rules.parquet')"
)


def report(files: Files, page: ReportOptions, reading: ReadOptions) -> None:
    """Write one offline page of findings, charts and rules. FILE is sales or saved rules."""
    from basketry.analysis.given_rules import rules_of
    from basketry.jobs import start_job
    from basketry.model.saved import is_saved

    check_destination(page.path, PAGE_SUFFIXES, paths_of(files, reading))
    first, *others = files
    has_baskets = bool(others) or not is_saved(first)
    source = read_files(files, reading) if has_baskets else first
    with start_job(page.threads, page.progress) as job:
        rules = rules_of(source, page, job)
    recipe = _recipe(files, page, reading, rules.audit, has_baskets=has_baskets)
    running = RunOptions.sharing(page).given()
    bk.report(source, page.path, rules=rules, title=page.title, recipe=recipe, **running)
    for line in [*rules.view.summary(), *rules.view.remarks()]:
        console.note(line)
    console.note(f"Wrote the report to {page.path!r}.")


def _recipe(
    files: list[str],
    page: ReportOptions,
    reading: ReadOptions,
    audit: "Audit",
    *,
    has_baskets: bool,
) -> Commands:
    """Return the commands as they were typed, without paths, queries or customer ids."""
    dialect, names = console.dialect(), list(map(_public_name, files))
    typed = reading.given() | RuleOptions.sharing(page).given()
    shown = {
        name: _public_value(name, value, audit)
        for name, value in typed.items()
        if name not in RunOptions.declared()
    }
    arguments = f"{shlex.join(names)} {dialect.spell(shown)}".rstrip()
    titled = f" {dialect.spell({'title': page.title})}" if page.title else ""
    export = f"basketry rules {arguments} -o rules.parquet"
    return Commands(
        repeat=f"basketry report {arguments}{titled} -o report.html",
        export=export if has_baskets else f"bk.read_rules({names[0]!r})",
        dialect=dialect,
    )


def _public_name(file: str) -> str:
    """Return a file's name without its folder, or a stand-in for the address of a database."""
    return "URL" if is_url(file) else Path(os.path.abspath(file)).name  # noqa: PTH100


def _public_value(name: str, value: object, audit: "Audit") -> object:
    """Return an option's value, or a stand-in where it may hold a path or a customer's id."""
    from basketry.reading.privacy import mentions_customers

    if name in ("catalog", "customers"):
        return _public_name(str(value))
    if name == "query" or (name in ("where", "derive") and mentions_customers(str(value), audit)):
        return Placeholder(name.upper())
    return value


class DemoOptions(RunOptions):
    """The flags of the demo."""

    topic: ClassVar[str] = "Output"

    path: str = ReportOptions.like("path", default="basketry-demo.html")


def demo(options: DemoOptions) -> None:
    """Run the main job on a generated shop, and write its report. Nothing is downloaded."""
    from basketry.wording.results import sample_verdicts

    check_destination(options.path, PAGE_SUFFIXES)
    running = RunOptions.sharing(options).given()
    shop = bk.datasets.shop(**bk.datasets.EVERYTHING)
    console.say(
        f"A generated shop with {len(shop.bundles)} planted bundles and {len(shop.substitutes)} "
        "pairs of substitutes, among seasons, local ranges and habits that only look like links."
    )
    baskets = bk.read(shop.lines, **_DEMO_READING, **running)
    rules = bk.mine_rules(baskets, **running)
    show_result(rules, _DEMO_ROWS, advice="")
    console.say("\nThe first rule with each of the other verdicts:\n")
    show_grid(sample_verdicts(rules.table))
    recipe = Commands(repeat="basketry demo", export=_DEMO_EXPORT, dialect=console.dialect())
    page = bk.report(
        baskets, options.path, rules=rules, title="A generated shop", recipe=recipe, **running
    )
    console.say(f"\nThe report is at {Path(page).absolute()}")
    console.note("Next, try your own sales: basketry rules FILE")
