"""`basketry recommend`."""

from typing import Any

import basketry as bk
from basketry.cli.output import Output
from basketry.cli.source import Files, paths_of, read_files
from basketry.options.reading import ReadOptions
from basketry.options.recommending import RecommendOptions


def recommend(
    files: Files, offering: RecommendOptions, output: Output, reading: ReadOptions
) -> None:
    """Say what to offer next. FILE is sales, or saved rules that a file of baskets may follow."""
    from basketry.model.saved import is_saved

    asked = [str(offering.baskets)] if offering.baskets else []
    output.check([*paths_of(files, reading), *asked])
    first, *others = files
    rules: Any
    if is_saved(first):
        rules, asked = bk.read_rules(first), asked + others
    else:
        rules = read_files(files, reading)
    options = offering.given()
    options["baskets"] = read_files(asked, reading) if asked else None
    if len(options.get("have", ())) == 1:
        # Alone, it may also name a file of baskets.
        options["have"] = options["have"][0]
    output.deliver(bk.recommend(rules, **options))
