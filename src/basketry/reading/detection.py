"""The layout of an input, detected from its header and its first rows."""

from basketry.errors import AmbiguousInputError
from basketry.options.reading import ReadOptions
from basketry.reading.layouts import lines, lists, long, onehot
from basketry.reading.sample import FEWEST_ROWS, Profile, Sample, repeat_in_rows, share_values
from basketry.reading.sources.scan import Origin


def find_layout(sample: Sample, options: ReadOptions, origin: Origin) -> str:
    """Return the layout that was asked for or that the data shows, or else list the choices."""
    if options.layout:
        return options.layout
    is_for_items = not set(dict(options.derive)).issubset(options.context)
    is_sales = options.item or (sample.with_role("basket") and sample.with_role("item"))
    if options.bins is not None or (is_for_items and not is_sales):
        return "table"
    if options.item:
        return "lists" if lists.matches_layout(sample, options) else "long"
    if not sample.has_header:
        return _without_header(sample, options, origin)
    if lists.matches_layout(sample, options) and not options.columns:
        return "lists"
    if lines.runs_on(sample):
        return "lines"
    if (
        long.header_matches(sample, options)
        and not lines.header_matches(sample)
        and not options.columns
    ):
        return "long"
    if onehot.matches_layout(sample, options, origin):
        return "onehot"
    if not (lines.header_matches(sample) or options.columns):
        lines.ask_about_series(sample, origin)
    if lines.matches_layout(sample, options):
        return "lines"
    if long.matches_layout(sample, options) and not options.columns:
        return "long"
    columns = sample.apart_from(options.roles)
    if _pairs_two_kinds(sample) and _seldom_repeat(sample) and not options.columns:
        raise AmbiguousInputError(
            f"The two columns of {origin.name} may be a basket and an item, or attributes.",
            [{"basket": sample.names[0], "item": sample.names[1]}, {"layout": "table"}],
        )
    is_words = len(columns) > 2 and all(column.is_words for column in columns)
    if (
        is_words
        and len(sample.rows) >= 20
        and share_values(columns)
        and not repeat_in_rows(columns)
    ):
        raise AmbiguousInputError(
            f"The columns of {origin.name} share their values. They may be items, or attributes.",
            [{"layout": "lines"}, {"layout": "table"}],
        )
    return "table"


def _without_header(sample: Sample, options: ReadOptions, origin: Origin) -> str:
    if len(sample.names) == 1:
        return "lists" if lists.matches_layout(sample, options) else "lines"
    if not sample.is_rectangular or len(sample.rows) < 2:
        return "lines"
    if len(sample.names) > 2 and all(cell in ("0", "1", "") for row in sample.rows for cell in row):
        return "onehot"
    columns = sample.apart_from(options.roles)
    if options.basket:
        return "long" if len({c.is_words for c in columns if c.distinct}) > 1 else "lines"
    if sample.separator == " " and len(sample.names) > 2:
        return "lines"
    if len(columns) < 2 or any(len(c.filled) < 0.8 * len(c.cells) for c in columns if c.distinct):
        return "lines"
    columns = [column for column in columns if column.distinct]
    first = columns[0]
    if (
        len(columns) == 2
        and first.is_unique
        and first.serial_prefix is not None
        and lists.matches_layout(sample, options)
    ):
        return "lists"
    is_key = first.serial_prefix is not None and not first.is_unique and len(first.distinct) > 1
    if len(columns) == 2 and is_key and columns[1].is_words and columns[1].serial_prefix is None:
        return "long"
    if _columns_differ(sample, columns, is_key):
        as_lines: dict[str, object] = {
            "layout": "long",
            "basket": first.name,
            "item": columns[1].name,
        }
        ways: list[dict[str, object]] = [{"layout": "lines"}, {"layout": "table"}]
        if repeat_in_rows(columns) and not is_key:
            ways.reverse()
        elif not first.is_unique or first.serial_prefix is not None:
            ways.insert(0, as_lines)
        raise AmbiguousInputError(
            f"{origin.name} has no header. It may be order lines, baskets or attributes.",
            [way | {"header": False} for way in ways],
        )
    return "lines"


def _columns_differ(sample: Sample, columns: list[Profile], has_key: bool) -> bool:
    """Say whether full rows of equal length show signs that each column has its own meaning."""
    first = columns[0]
    rest = columns[first.is_unique and not first.is_words :]
    kinds = {(column.is_numbers, column.is_dates) for column in rest}
    is_mixed = len(sample.rows) > 3 and (
        len(kinds) > 1 or any("." in "".join(c.distinct) for c in rest if c.is_numbers)
    )
    is_long_enough = len(sample.rows) > (10 if share_values(columns) else 3)
    is_numbered = has_key and first.counts_up and is_long_enough
    is_survey = (
        repeat_in_rows(columns, 0.3 if len(sample.rows) > 10 else 0.8) and len(sample.rows) > 3
    )
    return is_mixed or is_survey or is_numbered or _pairs_two_kinds(sample) or _are_codes(columns)


def _are_codes(columns: list[Profile]) -> bool:
    """Say whether a few columns of numbers each keep to their own, as shuffled order lines do."""
    if len(columns) > 3 or not all(column.is_numbers for column in columns):
        return False
    fewer, more = sorted(len(column.distinct) for column in columns[:2])
    return fewer > 1 and more >= FEWEST_ROWS and not share_values(columns)


def _seldom_repeat(sample: Sample) -> bool:
    """Say whether nearly all rows differ, and their last cell is a word."""
    n_distinct = len(set(zip(*(column.cells for column in sample.profiles), strict=True)))
    return sample.profiles[-1].is_words and n_distinct > 0.9 * len(sample.rows)


def _pairs_two_kinds(sample: Sample) -> bool:
    """Say whether two columns have no value in common, yet each value goes with several others."""
    if len(sample.names) != 2 or len(sample.rows) < 5:
        return False
    left, right = sample.profiles
    n_pairs = len(set(zip(left.cells, right.cells, strict=True)))
    sizes = sorted([len(left.distinct), len(right.distinct)])
    return not left.distinct & right.distinct and sizes[0] > 1 and sizes[1] < n_pairs
