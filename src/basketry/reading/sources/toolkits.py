"""The file formats of data-mining toolkits: Weka's ARFF, Orange's .tab and .basket, and SPMF's."""

import io
import re
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import offsets_of
from basketry.reading.cleaning import trim
from basketry.reading.columns import Column, encode
from basketry.reading.sample import is_absent, is_flag
from basketry.reading.sources.frame import FrameSource, blame, split_lists
from basketry.reading.sources.histories import is_sequence_line, open_sequence_lines
from basketry.reading.sources.scan import Origin, Pool, PooledCells, TableSource, distinct_names

_COMMENTS = rb"(?:\xef\xbb\xbf)?(?:\s*+[%#][^\r\n]*+)*+\s*+"
_ARFF = re.compile(_COMMENTS + rb"@relation\s", re.IGNORECASE)
_UTILITIES = rb"\d++(?: \d++)++:[\d.]++:[\d.]++ \d|\d++:(\d++):\1\s++\d++ \d[\d ]*+:"
_SEQUENCE = rb"(?:[^\s,;]++[ \t]++)+?-1[ \t]++-2(?:\s|$)"
_SPMF = re.compile(_COMMENTS + rb"(?:@CONVERTED_FROM|@ITEM=|%s|%s)" % (_UTILITIES, _SEQUENCE))
_ORANGE_TYPE = r"(?:d|c|s|t|discrete|continuous|string|text|time|basket|[^\t\r\n]+ [^\t\r\n]+|)"
_ORANGE_FLAG = r"(?:(?:class|meta|ignore|weight|[cmiw]|-dc \S+|\w+=\S*) ?)*"
_ORANGE_HEADER = re.compile(
    rf"[^\r\n]*\r?\n(?=\s*\S){_ORANGE_TYPE}(?:\t{_ORANGE_TYPE})*+\r?\n"
    rf"{_ORANGE_FLAG}(?:\t{_ORANGE_FLAG})*+\r?\n".encode()
)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_VALUE = rf"{_QUOTED}|[^,\s][^,\t]*"
_ARFF_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)")
_MOSTLY = 0.9


def toolkit_of(suffix: str, start: bytes) -> str | None:
    """Return the toolkit format that a text's first bytes, or else its suffix, show."""
    if suffix == ".arff" or _ARFF.match(start):
        return "arff"
    if _SPMF.match(start):
        return "spmf"
    if suffix == ".tab" and _ORANGE_HEADER.match(start):
        return "tab"
    return "basket" if suffix == ".basket" else None


def open_toolkit_file(origin: Origin, kind: str, text: str) -> TableSource:
    """Open a text in one of the formats that `toolkit_of` names."""
    readers = {"arff": _open_arff, "tab": _open_tab, "basket": _open_basket, "spmf": _open_spmf}
    return readers[kind](origin, text)


def _data_lines(text: str, comment_marks: str) -> pl.Series:
    lines = trim(pl.Series("line", text.replace("\r", "\n").split("\n"))).drop_nulls()
    return lines.filter(~lines.str.head(1).is_in(list(comment_marks)))


def _open_spmf(origin: Origin, text: str) -> TableSource:
    """Read lines of item numbers, and give the items their declared names.

    Any utilities after a colon are ignored.
    """
    lines = _data_lines(text, "#%@")
    names = dict(re.findall(r"(?m)^@ITEM=(-?\d+)=([^\r\n]*)", text))
    if len(lines) and is_sequence_line(lines[0]):
        return open_sequence_lines(lines, names, origin)
    cells = split_lists(lines.str.replace(":.*", ""), Pool((), split=" "))
    named = cells.pooled.holding(trim(cells.pooled.values.replace(names)))
    return FrameSource(
        origin._replace(layout="lines"), pl.DataFrame(), cells._replace(pooled=named)
    )


def _open_basket(origin: Origin, text: str) -> TableSource:
    """Read lines such as `tea=2, jam`. A bar or a semicolon parts items as a comma does."""
    lines = _data_lines(text, "").str.replace_all("[|;]", ",")
    cells = split_lists(lines, Pool((), split=","))
    parts = cells.pooled.values.str.extract_groups(r"^(.*?)(?:=\s*(-?[0-9.]+))?$").struct.unnest()
    is_none = (parts["2"].cast(pl.Float64, strict=False) <= 0).fill_null(False)
    names = trim(parts["1"].str.strip_chars('" ')).set(is_none, None)
    cells = cells._replace(pooled=cells.pooled.holding(names))
    return FrameSource(origin._replace(layout="lines"), pl.DataFrame(), cells)


def _open_tab(origin: Origin, text: str) -> TableSource:
    """Read a table under three lines: the names, the types and the flags of its columns."""
    *header, body = text.split("\n", 3)
    labels, types, flags = ([cell.strip() for cell in line.split("\t")] for line in header)
    names = distinct_names(labels)
    kinds, marks = (dict(zip(names, each, strict=False)) for each in (types, flags))
    with blame(origin.name):
        schema = dict.fromkeys(names, pl.String)
        table = pl.read_csv(io.StringIO(body), separator="\t", has_header=False, schema=schema)
    if baskets := [name for name, kind in kinds.items() if kind == "basket"]:
        return _open_basket(origin, table[baskets[0]].str.replace_all(" +", ",").str.join("\n")[0])

    def flagged(*words: str) -> frozenset[str]:
        return frozenset(name for name, mark in marks.items() if set(mark.split()) & set(words))

    table = table.filter(pl.any_horizontal(pl.all().is_not_null())).drop(flagged("i", "ignore"))
    nominal = frozenset(n for n, kind in kinds.items() if kind in ("d", "discrete") or " " in kind)
    return FrameSource(origin._replace(nominal=nominal, metas=flagged("m", "meta")), table)


class _ArffAttribute(NamedTuple):
    name: str
    #: The values that a nominal attribute may have.
    values: list[str]
    is_numeric: bool

    @property
    def is_item(self) -> bool:
        """Whether the attribute is an item, so that a sparse row without it means "not bought"."""
        is_flags = bool(self.values) and all(map(is_flag, self.values))
        return self.is_numeric or (
            is_flags and (len(self.values) == 1 or is_absent(self.values[0]))
        )


def _open_arff(origin: Origin, text: str) -> TableSource:
    header, *body = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    declared = _ARFF_ATTRIBUTE.findall(header)
    lines = _data_lines("".join(body), "%")
    if not declared or lines.is_empty():
        raise BasketryError(
            f"An ARFF file needs @attribute lines and @data, and {origin.name} lacks them."
        )
    labels, kinds = (pl.Series(each) for each in zip(*declared, strict=True))
    listed = kinds.str.extract(r"^\{(.*)\}$").str.extract_all(_ARFF_VALUE).fill_null([])
    attributes = list(
        map(
            _ArffAttribute,
            distinct_names(_unquote(labels).fill_null("").to_list()),
            listed.list.eval(pl.element().str.strip_chars(" '\"")).to_list(),
            kinds.str.to_lowercase().is_in(["numeric", "real", "integer"]),
        )
    )
    origin = origin._replace(nominal=frozenset(each.name for each in attributes if each.values))
    if lines[0].startswith("{"):
        return _open_sparse_arff(origin, attributes, lines)
    rows = lines.str.extract_all(_ARFF_VALUE)
    if (is_odd := rows.list.len() != len(attributes)).any():
        raise _misfit(origin, attributes, lines.filter(is_odd)[0])
    cells = encode(rows.explode(empty_as_null=False))
    values, width = _unquote(cells.values), len(attributes)
    table = {each.name: values.gather(cells.codes[n::width]) for n, each in enumerate(attributes)}
    return FrameSource(origin, pl.DataFrame(table))


def _open_sparse_arff(
    origin: Origin, attributes: list[_ArffAttribute], lines: pl.Series
) -> TableSource:
    """Read rows such as `{0 t, 7 2}`. An attribute that a row leaves out has its first value."""
    rows = lines.str.strip_chars("{}").str.extract_all(rf"[0-9]+\s+(?:{_ARFF_VALUE})")
    offsets = offsets_of(rows.list.len().to_numpy())
    pairs = encode(rows.explode(empty_as_null=False))
    parts = pairs.values.str.extract_groups(r"(?s)^([0-9]+)\s+(.*)$").struct.unnest()
    places, values = parts["1"].cast(pl.UInt32, strict=False), _unquote(parts["2"])
    if (is_odd := (places >= len(attributes)).fill_null(parts["1"].is_not_null())).any():
        line = np.searchsorted(offsets, pairs.flags(is_odd).argmax(), "right") - 1
        raise _misfit(origin, attributes, lines[int(line)])
    items = pl.Series([each.name if each.is_item else None for each in attributes], dtype=pl.String)
    is_onehot = items.count() >= _MOSTLY * len(attributes)
    row_of, table = np.repeat(np.arange(len(lines)), np.diff(offsets)), {}
    for place, each in enumerate(attributes):
        if not (is_onehot and each.is_item):
            usual = "0" if each.is_numeric else each.values[0] if each.values[1:] else None
            given = pairs.flags(places == place)
            cells = pl.Series([usual], dtype=pl.String).new_from_index(0, len(lines))
            table[each.name] = cells.scatter(row_of[given], values.gather(pairs.codes[given]))
    if not is_onehot:
        return FrameSource(origin, pl.DataFrame(table))
    is_bought = pl.Series([not (is_absent(value or "") or value[0] == "-") for value in values])
    bought = Column(pairs.codes, items.gather(places).set(~is_bought, None))
    pooled = PooledCells(offsets, bought).keep(bought.flags(bought.values.is_not_null()))
    return FrameSource(origin._replace(layout="onehot"), pl.DataFrame(table), pooled)


def _unquote(values: pl.Series) -> pl.Series:
    """Take the quotes off ARFF values. A bare question mark is a missing one."""
    values = values.str.strip_chars().replace("?", None)
    inner = values.str.extract(r"""(?s)^['"](.*)['"]$""").str.replace_all(r"""\\(['"\\%])""", "$1")
    return inner.fill_null(values)


def _misfit(origin: Origin, attributes: list[_ArffAttribute], line: str) -> BasketryError:
    return BasketryError(
        f"{origin.name} declares {len(attributes):,} attributes, which {line[:80]!r} does not fit."
    )
