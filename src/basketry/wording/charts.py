"""The words on and around the charts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from basketry.wording.text import format_amount, format_number, format_share
from basketry.wording.verdicts import PHRASES


class Caption(NamedTuple):
    """The words that go above a chart."""

    title: str
    text: str
    #: What stands in for the text where there is nothing to draw.
    if_empty: str = "There are no rules to show."


BASELINE = Caption(
    "Confidence against baseline",
    "A rule below the dashed line (lift 1) misleads: its right side is more common without it.",
)
SUPPORT = Caption(
    "Support against confidence",
    "Rules to the right are common, and higher ones are more often right. Colour is lift.",
)
OBSERVED = Caption(
    "Observed against expected",
    "How often both sides are together, and how often they would be if unrelated.",
)
FREQUENCY = Caption(
    "The commonest items",
    "A rule that ends in one of these starts with a high confidence for free.",
    "There are no items to show.",
)
HEATMAP = Caption(
    "Together and apart",
    "Blue pairs meet more often than chance (lift above 1), and orange pairs less often. "
    "A blank pair cannot occur, or was not counted.",
    "There are no pairs to show.",
)


def curve_caption(confidence: float) -> Caption:
    """Return the words for the curve of one confidence."""
    return Caption(
        "One confidence, any lift",
        f"A confidence of {format_share(confidence)} means much for a rare right side, and nothing "
        "for a common one. The marks are rules of yours near that confidence.",
    )


def network_caption(n_pairs: int) -> Caption:
    """Return the words for a network of that many pairs."""
    return Caption(
        "The network of confirmed pairs",
        f"The best confirmed pairs ({n_pairs:,} shown). A thicker line is a higher lift.",
        "No pair is confirmed.",
    )


def describe_marks(n_marks: int, n_rules: int) -> str:
    """Say which rules a scatter plot marks, or nothing if it marks them all."""
    said = f"{n_marks:,} of {n_rules:,} rules are marked: the best, and some of each verdict."
    return said if n_marks < n_rules else ""


def describe_mark(rule: Mapping[str, Any]) -> list[str]:
    """Return the lines that a rule shows under the pointer."""
    verdict = f", {PHRASES[rule['verdict']]}" if rule.get("verdict") else ""
    return [
        f"count {rule['count']:,}, expected {format_amount(rule['expected'])}",
        f"confidence {format_share(rule['confidence'])}, baseline {format_share(rule['baseline'])}",
        f"lift {format_number(rule['lift'])}{verdict}",
    ]


def describe_cell(count: float, expected: float) -> str:
    """Return the line that a pair shows under the pointer."""
    lift = format_number(count / expected)
    return f"count {count:,.0f}, expected {format_amount(expected)}, lift {lift}"
