"""Plays the story through the product: three audits, a release and a gate. It gives the lines to print."""

import email
import email.policy
import textwrap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from zooaudit import api
from zooaudit.audit.pipeline import audit
from zooaudit.audit.releases.naming import Refused
from zooaudit.audit.run import opened
from zooaudit.checks import suites
from zooaudit.config.loading import load
from zooaudit.config.settings import Config
from zooaudit.core.progress import Progress
from zooaudit.core.summary import Summary
from zooaudit.core.times import now
from zooaudit.demo import story
from zooaudit.ingest.pools import worker_pools

WIDTH = 116
Working = Callable[[], AbstractContextManager[Progress]]
"""Shows progress while its block runs."""


class Line(NamedTuple):
    text: str = ""
    tone: str | None = None


class Demo:
    last_run: Summary

    def __init__(self, folder: Path, working: Working) -> None:
        self._zoo, self._working = story.Story(folder, now()), working
        self._config = load(self._zoo.config)

    def lines(self) -> Iterator[Line]:
        yield from self._nights()
        yield from self._gate()
        yield from self._last_mail()

    def _nights(self) -> Iterator[Line]:
        with worker_pools(self._config) as pools:
            pools.warm_up(suites.warm_up)
            for stretch in self._zoo.stretches():
                yield Line()
                yield from (Line(f"  Night {night:>2}  {event}") for night, event in stretch.events)
                with self._working() as pools.progress:
                    self.last_run = run = _audit(self._config, stretch.as_of, as_flow=stretch.night == story.LAST)
                found = f"compared {run.compared} of {run.subjects}; {'one mail' if run.news else 'nothing to mail'}"
                yield Line(f"  Audit of night {stretch.night}: {found}.", "bold")
                yield from (Line(f"    {news}") for news in run.news)
                if name := story.RELEASES.get(stretch.night):
                    yield from self._release(name)

    def _release(self, name: str) -> Iterator[Line]:
        try:
            api.release(name, config=self._config.file)
        except Refused as refusal:
            yield Line(f"  Release {name}: refused.", "bold")
            yield from (Line(f"    {obstacle}") for obstacle in refusal.stood)
        else:
            yield Line(f"  Release {name}: recorded.", "bold")

    def _gate(self) -> Iterator[Line]:
        yield from (Line(), Line(f"  Next day  {story.PROPOSED}"))
        with self._working() as progress:
            verdict = api.gate(self._zoo.propose(), config=self._config.file, progress=progress)
        yield Line(f"  Gate: {verdict['status']}. It leaves out what was wrong before the change.", "bold")
        yield from (Line(f"    {cause['title']}") for cause in verdict["causes"])

    def _last_mail(self) -> Iterator[Line]:
        for file in sorted(self._config.warehouse.glob("outbox/*.eml"))[-1:]:
            mail = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
            body = mail.get_body(("plain",))
            yield from (Line(), Line("The last mail, from warehouse/outbox:", "bold"))
            for line in (f"Subject: {mail['Subject']}", "", *(body.get_content().splitlines() if body else [])):
                yield from (Line(f"  | {part}".rstrip()) for part in _wrapped(line))


def _audit(config: Config, as_of: datetime, *, as_flow: bool) -> Summary:
    """The stages are the same either way; the flow adds Prefect's record of them."""
    if as_flow:
        return api.run(config=config.file, as_of=as_of)
    with opened(config, as_of=as_of) as run:
        return audit(run)


def _wrapped(line: str) -> list[str]:
    """As a mail program would show it. A command or link stays whole, so that it can be pasted."""
    if len(line) <= WIDTH or "zooaudit " in line or "report.html" in line:
        return [line]
    return textwrap.wrap(line, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
