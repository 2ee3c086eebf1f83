"""A call that starts its own Spark, in a process of its own, before the shared cluster is up."""

import os
import subprocess
import sys

SCRIPT = """
import gc, os, signal, warnings
import numba, pandas, psutil, pyarrow, scipy.special
import basketry as bk

def state():
    collector = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    return dict(os.environ), collector, list(warnings.filters), signal.getsignal(signal.SIGINT)

local = bk.mine_itemsets("sales.csv", min_count=1)
before = state()
import basketry.spark as bks
assert bks.mine_itemsets("sales.csv", master="local[1]", min_count=1) == local
for now, then in zip(state(), before):
    assert now == then, (now, then)
(java,) = (each for each in psutil.Process().children() if each.name() == "java")
print(*java.cmdline())

# A context without a session is the user's too, and goes on running.
import pyspark
context = pyspark.SparkContext("local[1]")
with bks.session.open_session(None):
    pass
assert context.emptyRDD().getNumPartitions() == 0
"""


def test_the_process_and_the_drivers_memory_are_left_as_the_user_has_them(connect_port, tmp_path):
    (tmp_path / "sales.csv").write_text("order,item\n1,tea\n1,jam\n2,tea\n")
    settings = "spark.driver.memory 777m\nspark.driver.extraJavaOptions -XX:TieredStopAtLevel=1\n"
    (tmp_path / "spark-defaults.conf").write_text(settings)
    environment = os.environ | {"SPARK_CONF_DIR": str(tmp_path)}
    command = [sys.executable, "-c", SCRIPT]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "-Xmx777m" in ran.stdout.split()
    assert "Warning" not in ran.stderr
