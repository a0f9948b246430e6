"""The report in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium or google-chrome on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page then asks for anything else, or logs or raises anything."""
    pages, complaints = [], []

    def visit(file, anchor="", **options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or complaints.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: complaints.append(str(message)))
        page.goto(file.as_uri() + anchor)
        return page

    yield visit
    for page in pages:
        page.close()
    assert complaints == []


def shown(page, section, column=1):
    return page.locator(f"#{section} tbody tr:visible > :nth-child({column})").all_inner_texts()


def test_it_opens_on_the_verdict_and_tells_the_lost_fusion(demo, visit):
    page = visit(demo.report)
    expect(page.locator("h1")).to_have_text("3 incidents are new or worse")
    expect(page.locator(".coverage")).to_contain_text("4 not compared")
    incident = page.locator(".incident", has_text="slower on server")
    chart = incident.locator(".chart").first
    assert chart.locator("circle").count() == 30
    assert chart.locator("circle.bad").count() == 3
    for part in (".band", ".baseline", "line.onset"):
        assert chart.locator(part).count() == 1
    expect(incident).to_contain_text("runtime 1.0 → 1.1")
    expect(incident.locator(".culprits")).to_contain_text("Add")


def test_a_table_filters_and_sorts_by_keyboard(demo, visit):
    page = visit(demo.report)
    assert len(shown(page, "models")) == 11
    page.get_by_label("Filter Models").press_sequentially("ONNX net")
    macs = page.locator("#models").get_by_role("button", name="MACs")
    macs.press("Enter")
    assert shown(page, "models", 5) == ["349 M", "569 M", "1.81 G", "3.66 G"]
    macs.press("Enter")
    assert shown(page, "models")[0] == "models/onnx/resnet34.onnx"
    expect(page.locator("#models [role=status]")).to_have_text("4 of 11 rows")


def test_a_long_table_is_folded_and_its_filter_still_sees_every_row(demo, visit):
    page = visit(demo.report)
    table = page.get_by_role("region", name="Checks")
    last = table.locator("tbody tr").last
    expect(last).to_be_hidden()
    page.get_by_label("Filter Checks").fill(last.locator(".path").text_content())
    expect(last).to_be_visible()
    page.get_by_label("Filter Checks").fill("")
    page.locator("#checks .more").first.click()
    assert table.locator("tbody tr:visible").count() == table.locator("tbody tr").count()


def test_a_link_opens_its_incident(demo, visit):
    page = visit(demo.report)
    incident = page.locator(".incident", has_text="temp_celsius")
    expect(incident.locator("ins")).to_be_hidden()
    page.locator("#drift tr", has_text="temp_celsius").get_by_role("link").click()
    expect(incident.locator("ins")).to_be_in_viewport()
    from_mail = visit(demo.report, f"#{incident.get_attribute('id')}")
    expect(from_mail.locator(":target ins")).to_have_text("temp_celsius")
    expect(from_mail.locator(":target ins")).to_be_in_viewport()


def test_it_fits_a_phone_and_has_a_dark_side(demo, visit):
    colours = set()
    for scheme in ("light", "dark"):
        page = visit(demo.report, viewport={"width": 360, "height": 740}, color_scheme=scheme)
        page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true })")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_markup_in_a_name_shows_as_text(zoo, visit):
    name = "<script>alert(1)</script>'><img src=x onerror=alert(2)>"
    rows = [f"{name},{name},latency,{10 + day % 2 / 10 + 5 * (day > 20)},ms,2031-03-{day:02}\n" for day in range(1, 26)]
    zoo.put("<b>.csv", "model,device,metric,value,unit,measured_at\n" + "".join(rows) + f"m,d,latency,{name},ms,\n")
    page = visit(zoo.audit(as_of=zoo.night.replace(month=3, day=25), report=True).report)
    for place in ("#speed tbody th", "#speed thead", "figcaption", "#files tbody"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("script").count() == 1
    assert page.locator("img").count() == 0
