"""`zooaudit init`."""

import os
import tempfile
from pathlib import Path

import click

from zooaudit.cli._output import say
from zooaudit.core.errors import UsageError


@click.command("init", short_help="Write a commented zooaudit.toml from what is in a zoo.")
@click.argument("zoo", default=".", type=click.Path())
@click.option("--config", default="zooaudit.toml", type=click.Path(), metavar="FILE", help="Where to write it.")
@click.option("--force", is_flag=True, help="Replace a config that is there.")
def command(zoo: str, config: str, force: bool) -> None:
    """Look at ZOO, by default this folder, and write a config with path patterns for its dates and versions.

    \b
    Example:
      zooaudit init /srv/zoo && zooaudit run --dry-run
    """
    from zooaudit.audit.config_file import config_file
    from zooaudit.audit.init import survey
    from zooaudit.config.loading import source_at, without_secrets
    from zooaudit.core.wording import counted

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
    say(f"Wrote {file}: {artifacts} among {counted(found.files, 'file')}, {patterns}.")
    flag = "" if file == Path("zooaudit.toml") else f" --config {file}"
    say(f"Read it, then see what it does with `zooaudit run --dry-run{flag}`.")
