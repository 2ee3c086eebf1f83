import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The first example of a test may compile kernels, so no example has a deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the project cannot carry."""
    folder = Path(os.environ.get("BASKETRY_DATA", "missing"))
    if not folder.is_dir():
        pytest.skip("BASKETRY_DATA does not name the folder of public data")
    return folder.resolve()
