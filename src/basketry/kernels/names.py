"""A hash table that numbers the distinct names in a text."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Ids, Words
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import (
    choose,
    common_start,
    copy_block,
    hash_block,
    lowest_bit,
    prefetch,
)
from basketry.kernels.text import PADDING, Spans, short_key, signed, span_at

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(1 << 63)
_BATCH = 256
_BLOCK = 64
_CACHED_SLOTS = 2**17


class NameTable(NamedTuple):
    """Name `code` is `text[offsets[code] : offsets[code + 1]]`. Code 0 is the empty name."""

    #: A code, or 0 where free. Their number is a power of two.
    slots: Ids
    #: A short name itself, or the hash of a long one.
    keys: Words
    offsets: Ids
    text: Bytes
    #: Working space for `_BATCH` keys, and for the places of those that were not found at once.
    batch: Words
    missed: Ids


def empty_table(n_names: int, n_bytes: int) -> NameTable:
    """Return a table with room for `n_names`, which is a power of two."""
    return NameTable(
        np.zeros(4 * n_names, np.uint32),
        np.zeros(n_names, np.uint64),
        np.zeros(n_names + 1, np.uint32),
        np.empty(n_bytes + PADDING, np.uint8),
        np.empty(_BATCH, np.uint64),
        np.empty(_BATCH, np.uint32),
    )


@step
def _mix(word: np.uint64) -> np.uint64:
    word *= _MIXER
    return word ^ (word >> np.uint64(29))


@step
def _write_keys(text: Bytes, names: Spans, out: Words) -> bool:
    """Write the key of each name, and say whether any name is too long to be its own key."""
    longest = 0
    for i in range(out.size):
        start, size = span_at(names, i)
        out[i], longest = short_key(text, start, size & 7), longest | size
    for i in range(out.size if longest > 7 else 0):
        start, size = span_at(names, i)
        key, done = np.uint64(size), 0
        while True:
            key = _mix(key ^ hash_block(text, start + done, min(size - done, _BLOCK)))
            done += _BLOCK
            if done >= size:
                break
        out[i] = choose(size > 7, key | _LONG, out[i])
    return longest > 7


@step
def _is_named(table: NameTable, code: int, text: Bytes, start: int, size: int) -> bool:
    """Compare some bytes with a name in the table."""
    place, done = signed(table.offsets[code]), 0
    n_same = common_start(text, start, table.text, place)
    while n_same == _BLOCK and done + _BLOCK < size:
        done += _BLOCK
        n_same = common_start(text, start + done, table.text, place + done)
    return bool((done + n_same >= size) & (table.offsets[code + 1] == place + size))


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
    slots, keys, offsets, _, batch, missed = table
    shift = np.uint64(64 - lowest_bit(slots.size))
    for first in range(0, out.size, _BATCH):
        some, codes = Spans(names.starts[first:], names.stops[first:]), out[first : first + _BATCH]
        has_long = _write_keys(text, some, batch[: codes.size])
        if slots.size > _CACHED_SLOTS:
            _fetch(table, batch[: codes.size], shift)
        # Most names are in the first slot that is tried, and finding those takes no branch.
        n_missed = np.uint64(0)
        for i in range(codes.size):
            codes[i] = code = slots[batch[i] * _MIXER >> shift]
            start, size = span_at(some, i)
            is_found = (
                _is_named(table, code, text, start, size) if has_long else keys[code] == batch[i]
            )
            missed[n_missed] = i
            n_missed += np.uint64(not is_found)
        for i in missed[:n_missed]:
            key, (start, size) = batch[i], span_at(some, signed(i))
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
                    return first + signed(i), n_known
                for at in range(0, size, 16):
                    copy_block(text, start + at, table.text, place + at)
                code = slots[slot] = np.uint32(n_known)
                keys[code], offsets[n_known + 1] = key, place + size
                n_known += 1
            codes[i] = code
    return out.size, n_known
