"""Results go to stdout and progress to stderr; colour and progress only to a terminal."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import click

from zooaudit.core.progress import Notice
from zooaudit.core.wording import safe

COLOURS = {"error": "red", "warning": "yellow", "good": "green"}


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def say(text: str = "", tone: str | None = None, *, err: bool = False) -> None:
    """One line. `tone` is `error`, `warning`, `good` or `bold`."""
    line = safe(text)
    if tone and is_terminal(sys.stderr if err else sys.stdout) and not os.environ.get("NO_COLOR"):
        line = click.style(line, fg=COLOURS.get(tone), bold=tone == "bold")
    click.echo(line, err=err)


def say_all(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def complain(sentence: str) -> None:
    say(f"zooaudit: {' '.join(sentence.splitlines())}", "error", err=True)


def say_json(value: Any) -> None:
    from zooaudit.cli._data import as_json

    click.echo(as_json(value))


@contextmanager
def shown_progress() -> Iterator[Callable[[str], None]]:
    """Shows each step on one line of a terminal. Without a terminal, it shows only notices."""
    live = is_terminal(sys.stderr)

    def progress(step: str) -> None:
        if live:
            click.echo(f"\r\x1b[K{safe(step)[:100]}…", nl=False, err=True)
        elif isinstance(step, Notice):
            say(step, err=True)

    try:
        yield progress
    finally:
        if live:
            click.echo("\r\x1b[K", nl=False, err=True)
