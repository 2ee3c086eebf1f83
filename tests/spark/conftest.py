import pytest

from basketry import BasketryError
from basketry.spark.session import open_session, require_java, require_pyspark
from tests.spark.cluster import MASTER


@pytest.fixture(scope="package")
def spark(tmp_path_factory):
    """Two executor processes on loopback, shared by every test here."""
    try:
        require_pyspark()
        require_java()
    except BasketryError as error:
        pytest.skip(str(error))
    settings = {
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # Every job here is short, so the JVM's second compiler would only cost time.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        # Small, so that the files of these tests are read in several splits.
        "spark.sql.files.openCostInBytes": "4096",
    }
    with open_session(MASTER, **settings) as session:
        yield session
