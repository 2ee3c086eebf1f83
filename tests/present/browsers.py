"""Chromium and Firefox, driven through WebDriver, on files of this machine only."""

import os
import shutil

import pytest

#: The names that each browser goes by, and its driver.
PROGRAMS = {
    "chromium": (["chromium", "chromium-browser"], "chromedriver"),
    "firefox": (["firefox-esr", "firefox"], "geckodriver"),
}
DESKTOP, PHONE = (1366, 850), (390, 800)

# Runs before the page does. A request that the page's own policy blocks counts as a fault too.
_WATCH = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
  window.alert = (text) => faults.push(text);
}"""


def start(name, downloads):
    """Return a driver for a browser that saves files in `downloads`."""
    webdriver = pytest.importorskip("selenium.webdriver")
    names, driver_name = PROGRAMS[name]
    program, driver = next(filter(None, map(shutil.which, names)), None), shutil.which(driver_name)
    if not (program and driver):
        pytest.skip(f"{names[0]} or {driver_name} is not on the PATH")
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        kind, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    else:
        options = webdriver.ChromeOptions()
        options.add_argument("--headless")
        if os.geteuid() == 0:  # Chromium refuses to start its sandbox as root.
            options.add_argument("--no-sandbox")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        kind, service = webdriver.Chrome, webdriver.ChromeService(driver)
    options.binary_location, options.enable_bidi = program, True
    browser = kind(options=options, service=service)
    browser.script.pin(_WATCH)
    browser.get("about:blank")
    return browser


class Page:
    """A report in a browser. Elements are named by CSS selectors."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, path, address="", size=DESKTOP, charts=False):
        """Open a file afresh, and wait until it can be searched, or until its charts are drawn."""
        assert self.faults() == [], self.faults()
        self.browser.get("about:blank")
        self.browser.browsing_context.set_viewport(
            context=self.browser.current_window_handle,
            viewport={"width": size[0], "height": size[1]},
        )
        self.browser.get(path.as_uri() + address)
        ready = "document.body.dataset.ready" + " === 'all'" * charts
        self.wait(f"{ready} || faults.length")
        assert self.faults() == [], self.faults()
        return self

    def faults(self):
        """Return the errors that the page has raised, and whatever it has asked for."""
        asked = "performance.getEntriesByType('resource').map((entry) => entry.name)"
        return self.value(f"[...(window.faults ?? []), ...{asked}]")

    def value(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def wait(self, expression):
        return self.until(lambda: self.value(expression))

    def texts(self, selector):
        return self.value(
            "[...document.querySelectorAll(arguments[0])].map((node) => node.textContent.trim())",
            selector,
        )

    def text(self, selector):
        return self.texts(selector)[0]

    def find(self, selector, text=""):
        """Return the first element that holds `text`."""
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.value(
            f"{found}.find((n) => n.textContent.includes(arguments[1]))", selector, text
        )

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def click_at(self, element, x=0, y=0):
        """Click with the pointer, this far from the middle of an element."""
        from selenium.webdriver import ActionChains

        self.value("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        moved = ActionChains(self.browser, 0).move_to_element_with_offset(element, x, y)
        moved.pause(0.15).click().perform()

    def press(self, key):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser).send_keys(getattr(Keys, key)).perform()

    def fill(self, name, value):
        """Put a value into a field at once, as pasting does."""
        self.browser.execute_script(
            "arguments[0].value = arguments[1];"
            "arguments[0].dispatchEvent(new Event('input', {bubbles: true}))",
            self.find(f"#filters [name={name}]"),
            value,
        )

    def boxes(self, selector):
        return self.value(
            "[...document.querySelectorAll(arguments[0])]"
            ".map((node) => node.getBoundingClientRect().toJSON())",
            selector,
        )

    def is_in_sight(self, selector):
        box, (width, height) = self.boxes(selector)[0], self.value("[innerWidth, innerHeight]")
        return box["width"] > 0 and -1 <= box["top"] < height and box["right"] <= width

    def overflows(self):
        return self.value("document.documentElement.scrollWidth > innerWidth")

    def column(self, name):
        """Return the cells of one column of the table of rules."""
        place = self.value("arguments[0].cellIndex", self.find(f"th[data-column={name}]"))
        return self.texts(f"#rule-table td:nth-child({place + 1})")

    def n_matches(self):
        return int(self.text("#status").split()[0].replace(",", "").replace("No", "0"))
