"""The report in real Chromium, on the demo and on a zoo of 2,000 series."""

import io
import json
import re
import shlex
import shutil
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support.large_zoo import CHINESE, LONG, MARKUP

from zooaudit import sql
from zooaudit.cli import invoke

pytestmark = pytest.mark.usefixtures("demo")  # so they all run in one process, and share its browser

# The labels that stick out of their chart's card, and the headings of columns that take two lines.
CUT_OR_BROKEN = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const cut = shown('.chart text').filter((text) => {
    const [own, frame] = [text, text.closest('figure')].map((each) => each.getBoundingClientRect());
    return own.left < frame.left - 1 || own.right > frame.right + 1;
  });
  const broken = shown('.incident th:not(:first-child)').filter((th) => {
    const range = new Range();
    range.selectNodeContents(th);
    return range.getClientRects().length > 1;
  });
  return [...cut, ...broken].map((each) => each.textContent);
}"""


@pytest.fixture(params=["demo", "large"])
def either(request):
    return request.getfixturevalue(request.param)


def ask(zoo, capsys, *arguments):
    assert invoke([*arguments, "--json", "--warehouse", str(zoo.warehouse)]) == 0
    return json.loads(capsys.readouterr().out)


def column(page, label, number=1):
    return page.get_by_role("region", name=label).locator(f"tbody tr > :nth-child({number})").all_inner_texts()


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    return page.get_by_role("status").inner_text()


def test_the_worst_comes_first_and_the_header_counts_it(either, visit, capsys):
    page, listed = visit(either), ask(either, capsys, "incidents")
    cards = page.locator(".incident").evaluate_all("cards => cards.map((card) => [card.id, card.open])")
    assert [name for name, _ in cards] == [f"incident-{each['incident_id']}" for each in listed]
    errors = [each for each in listed if each["severity"] == "error"]
    assert all(is_open for (_, is_open), each in zip(cards, errors, strict=False) if each["state"] == "open")
    expect(page.locator(".tile").first).to_have_text(re.compile(rf"{len(errors)} errors?"))
    expect(page.locator("h1")).to_have_class("error" if errors else "warning")
    assert not re.search(r"\de\+\d|\b1 of 1 \w+s\b", visit(either, "#all").locator("body").inner_text())


def test_every_row_is_printed_and_what_was_not_compared_is_named(either, visit, capsys):
    (counts,) = ask(
        either,
        capsys,
        "sql",
        """SELECT (SELECT count(*) FROM series) AS series, (SELECT count(*) FROM artifacts) AS files,
                  sum(subjects - compared)::INTEGER AS unchecked
           FROM run_coverage WHERE check_name IS NOT NULL""",
    )
    page = visit(either, "#all")
    assert page.locator("#results td[data-label]").count() < 500
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator("#results .figure", has_not_text="–").count() == counts["series"]
    assert page.locator("#files .live tbody tr").count() == counts["files"]
    assert page.locator("#unchecked tbody tr").count() == counts["unchecked"]
    hidden = "frames => frames.filter((it) => it.scrollHeight > it.clientHeight + 1).length"
    assert page.locator(".scroll").evaluate_all(hidden) == 0


def test_every_query_works_from_another_folder(demo, visit, tmp_path, monkeypatch):
    page = visit(demo, "#all")
    page.evaluate("document.querySelectorAll('details, #model').forEach((it) => { it.open = true; it.hidden = false })")
    pastes = page.locator(".paste").all_inner_texts()
    assert len(pastes) == len(sql.folder("report"))
    monkeypatch.chdir(tmp_path)
    for paste in pastes:
        line, query = re.fullmatch(r"zooaudit (.*) <<'SQL'\n(.*)\nSQL", paste, re.S).groups()
        assert "store." not in query
        monkeypatch.setattr("sys.stdin", io.StringIO(query))
        assert invoke([*shlex.split(line), "--format", "csv"]) == 0, query
    assert invoke(["sql", query, *shlex.split(line)[2:]]) == 0


def test_every_command_works_from_another_folder(large, visit, tmp_path, monkeypatch, capsys):
    """They go to a copy of the zoo. Those that differ only in their number run as one, which is much cheaper."""
    commands = visit(large).locator("code").all_text_contents()
    monkeypatch.chdir(tmp_path)
    home, copy = large.home, tmp_path / "it's a copy"
    shutil.copytree(home, copy, symlinks=True)
    decisions = {}
    for _, name, subject, *options in map(shlex.split, commands):
        assert options[-2:] == ["--config", str(home / "zooaudit.toml")]
        decisions.setdefault((name, *options[:-1], str(copy / "zooaudit.toml")), []).append(subject)
    for (name, *options), subjects in decisions.items():
        for some in [subjects] if name in ("ack", "accept") else [[each] for each in subjects]:
            assert invoke([name, *some, *options]) == 0
        if name == "ack":
            page = visit(SimpleNamespace(warehouse=copy / "warehouse"))
            expect(page.locator("h1:not(.good)")).to_contain_text("acknowledged or muted")
    capsys.readouterr()
    decided = ask(
        SimpleNamespace(warehouse=copy / "warehouse"), capsys, "sql", "FROM incidents WHERE state <> 'resolved'"
    )
    assert {each["state"] for each in decided} == {"accepted"}
    assert "intended" in {each["reason"] for each in decided}


def test_every_part_fits_a_phone_and_has_a_dark_side(either, visit):
    light = visit(either).evaluate("getComputedStyle(document.body).backgroundColor")
    page = visit(either, "#all", width=390, scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true })")
    links = page.locator("#models tbody a").evaluate_all("links => links.slice(0, 9).map((link) => link.hash)")
    for link in ["#all", *links]:
        page.evaluate("link => { location.hash = link }", link)
        expect(page.locator("#incidents" if link == "#all" else "#model")).to_be_visible()
        assert (page.evaluate("document.documentElement.scrollWidth"), page.evaluate(CUT_OR_BROKEN)) == (390, []), link


def test_one_search_finds_models_devices_and_files_by_several_words(large, visit):
    page = visit(large)
    page.keyboard.press("/")
    page.keyboard.type("NET293")
    expect(page.get_by_role("status")).to_have_text("Models: 1 · Results: 6")
    assert "Results: 1" in search(page, "边缘 zebra")
    expect(page.locator("#results td")).to_contain_text(re.compile(r"▲ [45]\.\d+× #\d"))
    for words, name in (("语音", CHINESE), ("РЕЧИ", "распознавание речи"), ("long-name v2", LONG)):
        search(page, words)
        assert column(page, "Models") == [name]
    search(page, "wrecked")
    assert (column(page, "Models", 2), column(page, "Files", 2)) == (["cannot be read"], ["rejected"])
    assert search(page, "zebra wrecked") == "Nothing holds all of these words."
    page.go_back()
    expect(page.locator(".incident").first).to_be_visible()


def test_a_long_table_grows_as_it_scrolls_keeps_its_headings_and_sorts_by_keyboard(large, visit):
    page = visit(large, "#results/peak%20memory")
    rows, frame = page.locator("#results tbody tr"), page.get_by_role("region", name="Results")
    assert rows.count() < 299
    frame.evaluate("frame => { frame.scrollTop = frame.scrollHeight }")
    expect(rows.nth(298)).to_be_attached()
    heading = frame.get_by_role("button", name="box0")
    expect(heading).to_be_in_viewport()
    heading.press("Enter")
    heading.press("Enter")
    largest = large.column("SELECT model FROM series WHERE unit = 'bytes' ORDER BY last_value DESC LIMIT 3")
    assert rows.locator("th a").all_inner_texts()[:3] == largest
    assert re.fullmatch(r"[\d.]+ GB", rows.first.locator(".figure").inner_text())


def test_the_counts_link_to_reasons_and_the_cells_are_marked(large, visit):
    page = visit(large)
    page.get_by_role("link", name="no new value arrived").click()
    expect(page.locator("#unchecked tbody tr")).to_contain_text(["net20 on box8"])
    visit(large).get_by_role("link", name="2 skipped").click()
    expect(page.locator("#files .live tbody tr")).to_contain_text(["package file: card", "in no format"])
    for words, remark in (
        ("net20 box8", "not compared: expected, but no new value arrived"),
        ("net30 box5", "failed on 2031-03-14: crashed"),
        ("newcomer", "failed on 2031-03-14: timeout"),
        ("encoder int8 accuracy", "stale"),
    ):
        search(page, words)
        expect(page.locator("#results td.doubtful")).to_contain_text(remark)
    search(page, "not compared")
    expect(page.locator("#results .figure")).to_have_count(3)
    expect(page.locator("#results")).not_to_contain_text("no result")
    first = visit(large, "#results").locator("#results tbody tr").first
    expect(first.locator("th")).to_contain_text("zebra")
    assert first.locator("td", has_text="no result").count() == 14 - 4


def test_a_model_has_a_page_with_its_own_link(large, visit):
    page = visit(large, "#model/encoder")
    expect(page.locator(".heading")).to_have_text("encoder2 incidents")
    expect(page.locator(".facts dd")).to_contain_text(["fp32, int8", "kB", "mit", "nlp@example.org", "5 on 2 devices"])
    assert column(page, "Variants", 2) == ["fp32", "int8"]
    assert set(column(page, "Interface", 2)) == {"ids", "h2", "h3"}
    assert "h2 is now called h3" in column(page, "Edits", 2)[0]
    assert column(page, "Package", 2) == ["card"]
    slow = page.locator(".result").first
    assert (page.locator(".result").count(), slow.locator("circle").count(), slow.locator(".bad").count()) == (5, 14, 4)
    page.get_by_role("region", name="Incidents").get_by_role("link").last.click()
    expect(page.locator(".target ins").first).to_be_in_viewport()
    page.locator(".target").get_by_role("link", name="encoder").click()
    expect(page.locator("#model h2")).to_be_focused()
    assert column(visit(large, "#model/halved"), "Edits", 2)[0].startswith("new weights; fp32 to fp16; 16.")
    expect(visit(large, "#model/gone%").locator("#model")).to_contain_text("no model of that name")


def test_speed_against_accuracy_joins_what_nothing_beats(large, visit):
    page = visit(large, "#tradeoffs")
    unbeaten = large.column(
        """WITH pairs AS (
            SELECT model, max(value) FILTER (metric = 'latency') AS s, max(value) FILTER (metric = 'accuracy') AS score
            FROM scorecard WHERE device = 'box0' GROUP BY model, precision HAVING bool_or(stale) IS NOT true)
        SELECT model FROM pairs a WHERE NOT EXISTS (FROM pairs b WHERE b.s < a.s AND b.score >= a.score) ORDER BY s"""
    )
    assert page.locator("#tradeoffs tr:has-text('unbeaten') a").all_inner_texts() == unbeaten
    dots = [page.locator(f".scatter circle{kind}").count() for kind in ("", ".best", ".doubtful")]
    assert dots == [301, len(unbeaten), 1]
    page.get_by_label("Device").select_option("box7")
    assert page.locator(".scatter circle").count() == large.one("SELECT count(*) FROM series WHERE device = 'box7'")


def test_each_upgrade_labels_its_own_line_below_the_dots(large, visit):
    number = large.one("SELECT incident_id FROM incidents WHERE title LIKE 'zebra%'")
    card = visit(large, f"#incident-{number}", width=390).locator(".target")
    expect(card.locator(".chart")).to_be_in_viewport()
    expect(card.locator(".upgrades li")).to_have_text(["Mar 10: runtime 1.0 → 1.1", "Mar 13: runtime 1.1 → 1.2"])
    assert card.locator("text.change").first.get_attribute("x") == card.locator("line.onset").get_attribute("x1")
    lowest = card.locator("circle").evaluate_all("dots => Math.max(...dots.map((it) => it.getBoundingClientRect().y))")
    assert all(label.bounding_box()["y"] > lowest for label in card.locator("text.change").all())


def test_markup_in_a_name_shows_as_text(large, visit):
    page = visit(large, "#all")
    for place in ("#incidents", "#models", "#results", "#files"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    page.locator(".chips").get_by_role("link", name="alert(1)").click()
    expect(page.locator("#model h2")).to_have_text(MARKUP)
    assert page.url.endswith(quote(MARKUP, safe=""))


def test_the_verdict_and_the_incidents_need_no_script(large, browser):
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(large.config.report.as_uri())
        text = page.inner_text("body")
    assert all(words in text for words in ("new or worse", "cannot be read", "Problems inside", "needs scripts"))
