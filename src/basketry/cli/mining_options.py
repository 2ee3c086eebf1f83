"""The flags that say what to search for."""

from typing import Annotated, Any

from basketry.cli.flags import Flags, flag
from basketry.measures.catalogue import MEASURES
from basketry.model.verdicts import VERDICTS

_NONE = "none"


def sort_keyword(sort: str | None) -> dict[str, str | None]:
    """Return the keyword for a `--sort` flag, where "none" is the library's None."""
    return {} if sort is None else {"sort": None if sort.lower() == _NONE else sort}


class Threshold(Flags):
    """How common a set of items must be."""

    min_support: Annotated[
        float | None,
        flag(
            "Search",
            "The least share of baskets: 0.01 is 1%. Default: chosen from the data.",
            "FRACTION",
        ),
    ] = None
    min_count: Annotated[
        int | None, flag("Search", "The least number of baskets, in place of a share.", "N")
    ] = None


class Limits(Threshold):
    """How many results there may be."""

    top: Annotated[int | None, flag("Search", "Keep only the best K.", "K")] = None
    max_results: Annotated[
        int | None,
        flag("Search", "Stop a runaway search past this many results. Default: 50 million.", "N"),
    ] = None


class MaxSize(Flags):
    """How long a result may be."""

    max_size: Annotated[int | None, flag("Search", "The most items in all.", "N")] = None


class Search(MaxSize, Limits):
    """The options that itemsets and rules share."""

    min_size: Annotated[int | None, flag("Search", "The fewest items in all.", "N")] = None
    algorithm: Annotated[
        str | None,
        flag(
            "Search",
            "auto (default), eclat, fpgrowth, apriori or brute. All give the same answer.",
            "NAME",
        ),
    ] = None


class Risk(Flags):
    """How strict a verdict is."""

    alpha: Annotated[
        float | None,
        flag(
            "Evidence", "The chance allowed of any false confirmation. Default: 0.05.", "FRACTION"
        ),
    ] = None


class Strength(Flags):
    """How good a rule or a pair must be."""

    min_confidence: Annotated[
        float | None, flag("Rules", "The least confidence: 0.5 is 50%.", "FRACTION")
    ] = None
    min_lift: Annotated[float | None, flag("Rules", "The least lift.", "NUMBER")] = None
    verdict: Annotated[
        list[str] | None,
        flag(
            "Evidence",
            f"Keep only this verdict. Repeat for several: {', '.join(VERDICTS)}.",
            "NAME",
        ),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the keywords, with lists that were joined by commas split."""
        keywords: dict[str, Any] = super().keywords()
        for name in keywords.keys() & {"verdict", "measures"}:
            keywords[name] = [each.strip() for each in ",".join(keywords[name]).split(",")]
        return keywords


class Scoring(Strength, Risk):
    """Which rules or pairs are kept, what they show and how they are ranked."""

    evidence: Annotated[
        bool | None,
        flag(
            "Evidence", "Give each rule a verdict. Default: on.", None, "--evidence/--no-evidence"
        ),
    ] = None
    sort: Annotated[
        str | None,
        flag("Evidence", "evidence (default), any measure, value (with --price), or none.", "NAME"),
    ] = None
    measures: Annotated[
        list[str] | None,
        flag("Evidence", f"Add a column. Repeat for several: {', '.join(MEASURES)}.", "NAME"),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the keywords for the library."""
        return super().keywords() | sort_keyword(self.sort)


class Sides(Flags):
    """Which items a rule must hold."""

    antecedent: Annotated[
        list[str] | None,
        flag(
            "Rules",
            "What this item pulls along. Repeat for any of several; `*` matches any text.",
            "ITEM",
            "--if",
        ),
    ] = None
    consequent: Annotated[
        list[str] | None,
        flag(
            "Rules",
            "What leads to this item. Repeat for any of several; `*` matches any text.",
            "ITEM",
            "--then",
        ),
    ] = None


class RuleChoice(Sides, Strength, MaxSize):
    """Which rules an analysis works on."""


class RuleSearch(Sides, Scoring, Search):
    """The options of `bk.mine_rules`."""

    max_antecedent: Annotated[int | None, flag("Rules", "The most items on the left.", "N")] = None
    max_consequent: Annotated[
        str | None,
        flag("Rules", "The most items on the right, or none for no limit. Default: 1.", "N"),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the keywords of `bk.mine_rules`."""
        keywords: dict[str, Any] = super().keywords()
        if self.max_consequent is not None:
            keywords["max_consequent"] = _parse_limit(self.max_consequent)
        return keywords


def _parse_limit(text: str) -> int | str | None:
    """Return a limit as the library takes it. Other text is passed on, to be refused there."""
    if text.lower() == _NONE:
        return None
    return int(text) if text.isdecimal() else text
