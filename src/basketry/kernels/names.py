"""A hash table that numbers the distinct names in a text."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Ids, Words
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import copy_block, load_word, lowest_bit, prefetch
from basketry.kernels.text import PADDING, Spans, short_key, signed

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(1 << 63)
_BATCH = 256
_CACHED_SLOTS = 2**17


class NameTable(NamedTuple):
    """Name `code` is `text[offsets[code] : offsets[code + 1]]`. Code 0 is the empty name."""

    #: A code, or 0 where free. Their number is a power of two.
    slots: Ids
    #: A short name itself, or the hash of a long one.
    keys: Words
    offsets: Ids
    text: Bytes
    #: Working space for `_BATCH` keys.
    batch: Words


def empty_table(n_names: int, n_bytes: int) -> NameTable:
    """Return a table with room for `n_names`, which is a power of two."""
    return NameTable(
        np.zeros(4 * n_names, np.uint32),
        np.zeros(n_names, np.uint64),
        np.zeros(n_names + 1, np.uint32),
        np.empty(n_bytes + PADDING, np.uint8),
        np.empty(_BATCH, np.uint64),
    )


@step
def _mix(word: np.uint64) -> np.uint64:
    word *= _MIXER
    return word ^ (word >> np.uint64(29))


@step
def _word(text: Bytes, start: int, size: int, at: int) -> np.uint64:
    """Read the word at `at` in a name of eight bytes or more, or its last word if that is sooner.

    Reading four words of every name, whatever its size, spares a mispredicted branch.
    """
    return np.uint64(load_word(text, start + min(at, size - 8)))


@step
def _key(text: Bytes, start: int, size: int) -> np.uint64:
    if size < 8:
        return short_key(text, start, size)
    key, block = np.uint64(size), 0
    while block < size:
        for at in range(0, 32, 8):
            key = _mix(key ^ _word(text, start, size, block + at))
        block += 32
    return key | _LONG


@step
def _is_named(table: NameTable, code: int, text: Bytes, start: int, size: int) -> bool:
    """Compare eight bytes or more with a name in the table."""
    place = signed(table.offsets[code])
    if table.offsets[code + 1] != place + size:
        return False
    odd, block = np.uint64(0), 0
    while block < size and not odd:
        for at in range(0, 32, 8):
            odd |= _word(text, start, size, block + at) ^ _word(table.text, place, size, block + at)
        block += 32
    return not odd


@step
def _fetch(table: NameTable, keys: Words, shift: np.uint64) -> None:
    """Load what looking up `keys` will read, many misses at a time, for millions of names."""
    for key in keys:
        prefetch(table.slots, key * _MIXER >> shift)
    for key in keys:
        code = table.slots[key * _MIXER >> shift]
        prefetch(table.keys, code)
        prefetch(table.offsets, code)
    for key in keys:
        if key & _LONG:
            prefetch(table.text, table.offsets[table.slots[key * _MIXER >> shift]])


@kernel
def intern(text: Bytes, names: Spans, table: NameTable, n_known: int, out: Ids) -> tuple[int, int]:
    """Write the code of each name to `out`, giving a new name the next code.

    Stop when the table is full. Return the number of names done and the number now known.
    """
    slots, keys, offsets, _, batch = table
    shift = np.uint64(64 - lowest_bit(slots.size))
    for first in range(0, out.size, _BATCH):
        starts, stops, codes = names.starts[first:], names.stops[first:], out[first:]
        n_names = min(_BATCH, codes.size)
        for i in range(n_names):
            batch[i] = _key(text, signed(starts[i]), signed(stops[i]) - signed(starts[i]))
        if slots.size > _CACHED_SLOTS:
            _fetch(table, batch[:n_names], shift)
        for i in range(n_names):
            key, start = batch[i], signed(starts[i])
            size = signed(stops[i]) - start
            slot = key * _MIXER >> shift
            code = slots[slot]
            while code and not (
                keys[code] == key and (size < 8 or _is_named(table, code, text, start, size))
            ):
                slot = (slot + np.uint64(1)) & np.uint64(slots.size - 1)
                code = slots[slot]
            if size and not code:
                place = offsets[n_known]
                if n_known == keys.size or place + size + PADDING > table.text.size:
                    return first + i, n_known
                for at in range(0, size, 16):
                    copy_block(text, start + at, table.text, place + at)
                code = slots[slot] = np.uint32(n_known)
                keys[code], offsets[n_known + 1] = key, place + size
                n_known += 1
            codes[i] = code
    return out.size, n_known
