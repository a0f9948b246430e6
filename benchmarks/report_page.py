"""Times the report in Chromium."""

import shutil
import time
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright


class Opening(NamedTuple):
    usable_s: float
    """From the request until the page has loaded, and has drawn its grid and then the answer to a search."""
    other_requests: int


def openings(files: list[Path], repeats: int = 5) -> list[Opening]:
    """The least time of each. They take turns, so that a busy moment does not fall on one alone."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):

        def once(file: Path) -> Opening:
            with browser.new_page(offline=True) as page:
                asked: list[str] = []
                page.on("request", lambda request: asked.append(request.url))
                started = time.perf_counter()
                page.goto(f"{file.as_uri()}#results")
                page.locator("#results td").first.wait_for()
                page.locator("#search").fill("latency 1")
                page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
                return Opening(time.perf_counter() - started, len(asked) - 1)

        rounds = [[once(file) for file in files] for _ in range(repeats)]
    return [
        Opening(min(each.usable_s for each in own), max(each.other_requests for each in own))
        for own in zip(*rounds, strict=True)
    ]
