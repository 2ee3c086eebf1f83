"""The commands that write a report."""

import shlex
from pathlib import Path
from typing import ClassVar

import basketry as bk
from basketry.cli import console
from basketry.cli.output import show_result
from basketry.cli.source import Files, paths_of, read_files
from basketry.options.mining import RuleOptions
from basketry.options.output import Recipe, ReportOptions
from basketry.options.reading import ReadOptions
from basketry.options.running import RunOptions
from basketry.present.destination import PAGE_SUFFIXES, check_destination

_DEMO_ROWS = 15
_DEMO_EXPORT = (
    "shop = bk.datasets.shop(); "
    'bk.write(bk.mine_rules(bk.read(shop.lines, basket="order", item="product")), "rules.parquet")'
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
    dialect = console.dialect()
    typed = reading.given() | RuleOptions.sharing(page).given()
    flags = dialect.spell(
        {name: typed[name] for name in typed if name not in RunOptions.declared()}
    )
    arguments = f"{shlex.join(files)} {flags}".rstrip()
    titled = f" {dialect.spell({'title': page.title})}" if page.title else ""
    export = f"basketry rules {arguments} -o rules.parquet"
    recipe = Recipe(
        repeat=f"basketry report {arguments}{titled} -o report.html",
        export=export if has_baskets else f"bk.read_rules({first!r})",
        dialect=dialect,
    )
    running = RunOptions.sharing(page).given()
    bk.report(source, page.path, rules=rules, title=page.title, recipe=recipe, **running)
    for line in [*rules.view.summary(), *rules.view.remarks()]:
        console.note(line)
    console.note(f"Wrote the report to {page.path!r}.")


class DemoOptions(RunOptions):
    """The flags of the demo."""

    topic: ClassVar[str] = "Output"

    path: str = ReportOptions.like("path", default="basketry-demo.html")


def demo(options: DemoOptions) -> None:
    """Run the main job on a generated shop, and write its report. Nothing is downloaded."""
    check_destination(options.path, PAGE_SUFFIXES)
    running = RunOptions.sharing(options).given()
    shop = bk.datasets.shop()
    console.say(
        f"A generated shop with {len(shop.bundles)} planted bundles "
        f"and {len(shop.substitutes)} pairs of substitutes."
    )
    baskets = bk.read(shop.lines, basket="order", item="product", category="category", **running)
    rules = bk.mine_rules(baskets, **running)
    show_result(rules, _DEMO_ROWS, advice="")
    recipe = Recipe(repeat="basketry demo", export=_DEMO_EXPORT, dialect=console.dialect())
    page = bk.report(
        baskets, options.path, rules=rules, title="A generated shop", recipe=recipe, **running
    )
    console.say(f"\nThe report is at {Path(page).absolute()}")
    console.note("Next, try your own sales: basketry rules FILE")
