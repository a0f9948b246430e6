"""One browser and one large zoo, for all the tests that look at the report."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import large_zoo
from support.series import shared_zoo

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium or google-chrome on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    """A page, and all that it logged, raised or asked for."""
    page, complaints = browser.new_page(offline=True), []
    page.on("request", lambda request: "/report.html" in request.url or complaints.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: complaints.append(str(message)))
    return page, complaints


@pytest.fixture
def visit(tab):
    """Opens a zoo's report afresh. The test fails if the page asks for anything else, logs or raises."""
    page, complaints = tab

    def visit(zoo, anchor="", width=1280, scheme="light"):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media="screen", color_scheme=scheme)
        page.goto((zoo.warehouse / "report.html").as_uri() + anchor)
        return page

    complaints.clear()
    yield visit
    assert complaints == []


@pytest.fixture(scope="module")
def large(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    assert large_zoo.audit(zoo).reasons == []
    assert zoo.rows("SELECT count(DISTINCT model), count(*) FROM scorecard") == [(300, 2000)]
    return zoo
