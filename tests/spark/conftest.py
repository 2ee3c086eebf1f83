import socket

import pytest

from basketry import BasketryError
from basketry.spark.session import open_session, release_of, require_java, require_pyspark
from tests.spark.cluster import MASTER


@pytest.fixture(scope="package")
def connect_port():
    """A free port for the Connect server, or None before Spark 4, whose wheel has no server."""
    try:
        require_pyspark()
        require_java()
    except BasketryError as error:
        pytest.skip(str(error))
    import pyspark

    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1] if release_of(pyspark.__version__) >= (4, 0) else None


@pytest.fixture(scope="package")
def spark(connect_port, tmp_path_factory):
    """Two executor processes on loopback, shared by every test here."""
    settings = {
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # Every job here is short, so the JVM's second compiler would only cost time.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        # Small, so that the files of these tests are read in several splits.
        "spark.sql.files.openCostInBytes": "4096",
    }
    if connect_port:
        settings["spark.plugins"] = "org.apache.spark.sql.connect.SparkConnectPlugin"
        settings["spark.connect.grpc.binding.address"] = "127.0.0.1"
        settings["spark.connect.grpc.binding.port"] = str(connect_port)
    with open_session(MASTER, **settings) as session:
        yield session
