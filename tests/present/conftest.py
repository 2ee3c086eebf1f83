import pytest

import basketry as bk
from tests.present import browsers


@pytest.fixture(scope="session")
def shop_baskets():
    lines = bk.datasets.shop(8_000, n_products=60).lines
    return bk.read(lines, basket="order", item="product", category="category")


@pytest.fixture(scope="session")
def shop_rules(shop_baskets):
    return bk.mine_rules(shop_baskets, min_count=20)


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=browsers.PROGRAMS)
def browser(request, downloads):
    with browsers.start(request.param, downloads) as driver:
        yield driver


@pytest.fixture
def page(browser):
    """A page to open reports in. The test fails if one raises an error or asks for anything."""
    page = browsers.Page(browser)
    yield page
    faults = page.faults()
    browser.get("about:blank")
    assert not faults
