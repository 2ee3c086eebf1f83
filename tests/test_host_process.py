"""Importing and calling the library leaves its host process as it was."""

import subprocess
import sys

# The libraries that basketry stands on are loaded first, so that only its own effects count.
SCRIPT = """
import csv, ctypes, gc, os, signal, sys, threading, warnings
import numba, numpy, pandas, plotly.graph_objects, polars, scipy.cluster.hierarchy, scipy.sparse


class MallocInfo(ctypes.Structure):
    _fields_ = [("before", ctypes.c_size_t * 3), ("n_mapped", ctypes.c_size_t),
                ("after", ctypes.c_size_t * 6)]


def maps_large_blocks():
    \"\"\"Say whether glibc still gives a large block its own mapping, as it does until tuned.\"\"\"
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if not hasattr(libc, "mallinfo2"):
        return None
    libc.mallinfo2.restype = MallocInfo
    before = libc.mallinfo2().n_mapped
    libc.malloc(24 << 20)  # Never freed, since freeing it would raise the threshold.
    return libc.mallinfo2().n_mapped > before


def state():
    return {
        "environment": dict(os.environ),
        "allocator": maps_large_blocks(),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "signals": [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)],
        "numpy": numpy.geterr(),
        "folder": os.getcwd(),
    }


def refuse(*arguments):
    assert not arguments, "the csv module's limit was changed, if only for a moment"
    return limit


limit, csv.field_size_limit = csv.field_size_limit(), refuse
before = state()

import basketry as bk
from basketry.compat import mlxtend

bk.datasets.shop(500, n_products=30).lines.write_csv("orders.csv")
rules = bk.mine_rules("orders.csv", min_count=9)
bk.explain("orders.csv", "beer", "diapers")
bk.recommend(rules, have=["beer"])
bk.write(rules, "rules.xlsx")
bk.report("orders.csv", min_count=9)
mlxtend.association_rules(mlxtend.apriori(pandas.DataFrame({"a": [True], "b": [True]})))

after = state()
assert before == after, [name for name in before if before[name] != after[name]]
"""


def test_the_environment_the_allocator_the_collector_and_csv_are_left_alone(tmp_path):
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
