import pytest

import basketry as bk


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def read_text(write):
    return lambda text, **options: bk.read(write(text), **options)
