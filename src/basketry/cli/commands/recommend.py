"""`basketry recommend`."""

from typing import Any, ClassVar

import basketry as bk
from basketry.cli import console
from basketry.cli.output import Output
from basketry.cli.source import Files, paths_of, read_files
from basketry.errors import BasketryError
from basketry.messages import Message, mention, omit
from basketry.options.declaring import Options, option
from basketry.options.reading import ReadOptions
from basketry.options.recommending import RecommendOptions, ScoreOptions
from basketry.options.running import RunOptions
from basketry.present.destination import check_destination


class Saving(Options):
    """The flag that keeps a recommender for later."""

    topic: ClassVar[str] = "Output"

    save: str | None = option(
        "Save the recommender as a .parquet file, which can then stand in for the sales.",
        default=None,
        metavar="FILE",
    )


def recommend(
    files: Files, offering: RecommendOptions, output: Output, saving: Saving, reading: ReadOptions
) -> None:
    """Say what to offer next.

    FILE is sales, saved rules or a saved recommender. After a saved file, any further files are the
    baskets to make offers for.
    """
    from basketry.model.saved import is_saved

    first, *others = files
    asked = [str(offering.baskets)] if offering.baskets else []
    inputs = [*paths_of(files, reading), *asked]
    output.check(inputs)
    asked += others if is_saved(first) else []
    if is_saved(first) and not asked:
        _refuse_reading(reading)
    offering = offering.but(baskets=asked or None)
    only_saves = saving.save and not (offering.have or asked or output.output)
    if saving.save:
        _refuse_other_tasks(offering)
        check_destination(saving.save, (".parquet",), [*inputs, output.output or first])
    if not only_saves:
        offering.check_one_task()
    source: Any = first if is_saved(first) else read_files(files, reading)
    options = offering.given()
    if saving.save:
        made_with = ScoreOptions.sharing(offering, top=None).given()
        source = bk.Recommender(source, **made_with)
        bk.write(source, saving.save)
        console.note(f"{source}, is saved in {saving.save!r}.")
        options = {name: options[name] for name in options.keys() - made_with.keys()}
        options |= {"threads": offering.threads, "progress": offering.progress}
    if not only_saves:
        options["baskets"] = read_files(asked, reading) if asked else None
        output.deliver(bk.recommend(source, **options))


def _refuse_reading(reading: ReadOptions) -> None:
    if given := sorted(reading.given().keys() - RunOptions.declared().keys()):
        fact = Message("No baskets are read here, so ", mention(*given), " does not apply.")
        raise BasketryError(fact, "Leave out ", omit(*given), ", or give the sales.")


def _refuse_other_tasks(offering: RecommendOptions) -> None:
    for name in offering.given().keys() & {"backtest", "each_item"}:
        fact = Message(mention(name), " makes no recommender to save.")
        raise BasketryError(fact, "Leave out ", omit("save"), ".")
