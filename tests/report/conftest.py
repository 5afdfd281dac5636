import shutil
from dataclasses import dataclass, replace
from functools import cache
from unittest.mock import patch

import pytest
from playwright.sync_api import Frame, Page, sync_playwright

from cbm.report.html import write_report
from cbm.report.sections import sections_of
from cbm.task import Result
from tests.report.pages import daily_outlook, monthly_outlook, trained_by


@dataclass
class Opened:
    page: Page | Frame
    result: Result


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield launched.new_context(device_scale_factor=0.25)  # fewer pixels to paint


@pytest.fixture(scope="module")
def complaints(browser):
    """What any page has logged, thrown or fetched."""
    found = []

    def fetched(request):
        if not (request.is_navigation_request() and request.url.startswith(("file:", "blob:"))):
            found.append(request.url)

    browser.on("request", fetched)
    browser.on("console", lambda message: found.append(message.text))
    browser.on("weberror", lambda error: found.append(str(error.error)))
    return found


@pytest.fixture(scope="module")
def opened(browser, complaints, tmp_path_factory):
    """Each page is written and loaded once, since that is most of these tests' time."""
    results = {
        "daily forecast": daily_outlook,
        "daily backtest": lambda: trained_by("day")[0],
        "monthly forecast": lambda: monthly_outlook(tmp_path_factory.mktemp("budget")),
        "monthly backtest in a frame": lambda: trained_by("month")[0],
    }

    @cache
    def open_page(name):
        result, path = results[name](), tmp_path_factory.mktemp("report") / "report.html"
        with patch("cbm.report.html.sections_of", sections_of if name == "daily forecast" else without_figures):
            write_report("<u>title</u>", result, path.parent, simulated=True)
        page = browser.new_page()
        if name.endswith("in a frame"):
            page = framed(page, path)
        else:
            page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return Opened(page, result)

    return open_page


@pytest.fixture
def report(request, opened, complaints):
    """The page that the test names. Whatever the test does, it must log no error and fetch nothing."""
    complaints.clear()
    yield opened(request.param)
    assert not complaints


def without_figures(result):
    return [replace(section, figures={}) for section in sections_of(result)]


def framed(page, path):
    """As MLflow's artifact viewer shows it: a blob in a sandbox."""
    page.set_content("<input type=file><iframe sandbox=allow-scripts width=900 height=600></iframe>")
    page.set_input_files("input", path)
    with page.expect_event("framenavigated"):
        page.eval_on_selector("input", "input => { input.nextSibling.src = URL.createObjectURL(input.files[0]) }")
    return page.frames[1]
