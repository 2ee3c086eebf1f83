"""The policy for compiling kernels."""

import multiprocessing
import os

import numpy as np
import pytest

import basketry as bk
from basketry.jobs import Job
from basketry.kernels.jit import KERNELS
from basketry.mining.database import Database
from basketry.mining.guard import Guard
from basketry.mining.search import Search
from basketry.mining.search.depth_first import search_eclat
from tests.mining.samples import ALGORITHMS, KINDS, skewed_baskets


def test_no_kernel_is_compiled_for_two_signatures():
    for lists in (skewed_baskets(0, 400, 14, 5), [["a", "b"], ["a"]], [[]]):
        for algorithm in ALGORITHMS:
            bk.mine_rules(lists, algorithm=algorithm, max_consequent=2, min_lift=1.1, top=9)
        for kind in KINDS:
            bk.mine_itemsets(lists, kind=kind, min_count=3)
    assert [kernel.__name__ for kernel in KERNELS if len(kernel.signatures) > 1] == []


@pytest.mark.filterwarnings("ignore:.*fork")
def test_kernels_run_in_a_forked_child():
    database = Database.of(bk.read([list(range(10))]))
    in_parent = search_eclat(database, Search(1, 99, Guard(), Job()))

    def search_again():
        in_child = search_eclat(database, Search(1, 99, Guard(), Job()))
        os._exit(0 if np.array_equal(in_child, in_parent) else 1)

    child = multiprocessing.get_context("fork").Process(target=search_again)
    child.start()
    child.join(60)
    assert child.exitcode == 0
