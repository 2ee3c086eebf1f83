"""Freed arrays are used again, but never while anything still looks at them."""

import numpy as np
import polars as pl
import pytest

from basketry.host import memory
from basketry.host.memory import allocate

LENGTH = 300_000


@pytest.mark.parametrize("keep", [lambda a: a[5:].view(np.uint32), pl.Series, memoryview])
def test_an_array_is_not_used_again_while_a_view_of_it_lives(keep):
    array = allocate(LENGTH, np.int32)
    array[:] = 7
    kept = keep(array)
    del array
    for other in [allocate(LENGTH, np.int32) for _ in range(40)]:
        other[:] = 0
    assert (np.asarray(kept) == 7).all()


def test_a_freed_array_is_used_again(monkeypatch):
    monkeypatch.setattr(memory, "_free", {size: [] for size in memory._free})
    allocate(LENGTH, np.int32).fill(7)
    assert allocate(LENGTH - 1, np.uint32)[0] == 7


def test_only_so_much_is_kept():
    arrays = [allocate(1 << 20, np.float64) for _ in range(20)]
    del arrays
    assert (
        0
        < sum(len(block) for blocks in memory._free.values() for block in blocks)
        <= memory.KEPT_BYTES
    )


def test_large_blocks_give_way_to_small_ones(monkeypatch):
    monkeypatch.setattr(memory, "_free", {size: [] for size in memory._free})
    large = [allocate(1 << 24, np.uint8) for _ in range(5)]
    del large
    allocate(1 << 18, np.uint8)
    assert {size: len(blocks) for size, blocks in memory._free.items() if blocks} == {
        1 << 18: 1,
        1 << 24: 3,
    }


def test_zeros_are_zero_in_a_block_that_was_used():
    allocate(LENGTH, np.int64).fill(7)
    assert not memory.zeros((LENGTH // 3, 3), np.int64).any()
