import shutil

import pytest

import basketry as bk


@pytest.fixture(scope="session")
def shop_baskets():
    lines = bk.datasets.shop(8_000, n_products=60).lines
    return bk.read(lines, basket="order", item="product", category="category")


@pytest.fixture(scope="session")
def shop_rules(shop_baskets):
    return bk.mine_rules(shop_baskets, min_count=20)


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Open a report. The test fails if the page logs an error or asks for anything but itself."""
    context = browser.new_context(offline=True)
    faults = []

    def visit(path, width=1366):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 850})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    context.close()
    assert not faults
