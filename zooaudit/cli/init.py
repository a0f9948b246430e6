"""`zooaudit init`."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zooaudit.cli._output import say, say_all
from zooaudit.cli._terminal import paragraph
from zooaudit.core.errors import UsageError
from zooaudit.core.wording import counted

if TYPE_CHECKING:
    from zooaudit.audit.init import Survey

SHOWN = 8


@click.command("init", short_help="Write a commented zooaudit.toml from what is in a zoo.")
@click.argument("zoo", default=".", type=click.Path())
@click.option("--config", default="zooaudit.toml", type=click.Path(), metavar="FILE", help="Where to write it.")
@click.option("--force", is_flag=True, help="Replace a config that is there.")
def command(zoo: str, config: str, force: bool) -> None:
    """Look at ZOO, by default this folder, and write a config with path patterns and mappings for its results.

    \b
    Example:
      zooaudit init /srv/zoo && zooaudit run --dry-run
    """
    from zooaudit.audit.config_file import config_file
    from zooaudit.audit.init import survey
    from zooaudit.config.loading import source_at, without_secrets

    file, source = Path(config), source_at(zoo)
    if file.exists() and not force:
        raise UsageError(f"{file} exists already; add --force to replace it.")
    with tempfile.TemporaryDirectory() as scratch:
        found = survey(source, Path(scratch))
    is_absolute = "://" in source.url or Path(zoo).expanduser().is_absolute()
    url = without_secrets(source.url) if is_absolute else os.path.relpath(source.url, file.absolute().parent)
    try:
        file.write_text(config_file(source.name, url, found), encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}.") from None
    artifacts, patterns = counted(sum(found.formats.values()), "artifact"), counted(len(found.patterns), "path pattern")
    mappings = counted(len(found.blocks), "mapping")
    say(f"Wrote {file}: {artifacts} among {counted(found.files, 'file')}, {patterns}, {mappings}.")
    say_all(_what_lands(found))
    flag = "" if file == Path("zooaudit.toml") else f" --config {file}"
    say(f"Read it, then see what it does with `zooaudit run --dry-run{flag}`.")


def _what_lands(found: "Survey") -> Iterator[str]:
    for each in found.previews[:SHOWN]:
        yield from ("", *paragraph(f"{each.glob}: {counted(each.files, 'file')}"))
        metrics = [name for name, count in each.metrics.most_common() if count]
        given = [f"{counted(each.metrics.total(), 'value')} of {_some(metrics)}"] * bool(metrics)
        given += [counted(each.failures, "failure")] * bool(each.failures)
        lead = "Will land" if each.read == each.files else f"Will land, from the first {each.read}"
        for text in (f"{lead}: {'; '.join(given) or 'nothing'}.", *list(each.remarks)[:3]):
            yield from paragraph(text, indent=2)
    if len(found.previews) > SHOWN:
        yield from ("", f"And {counted(sum(each.files for each in found.previews[SHOWN:]), 'more file')} of results.")
    if found.unread:
        yield from ("", f"Left out, as not understood: {counted(len(found.unread), 'file')} with numbers.")
    by_reason: dict[str, list[str]] = {}
    for path, reason in found.unread.items():
        by_reason.setdefault(reason, []).append(path)
    for reason, (path, *more) in list(by_reason.items())[:SHOWN]:
        yield from paragraph(f"{path}{f' and {len(more):,} more' if more else ''}: {reason}", indent=2)
    yield from [""] * bool(found.previews or found.unread)


def _some(names: list[str]) -> str:
    return ", ".join(names[:SHOWN]) + f" and {len(names) - SHOWN} more" * (len(names) > SHOWN)
