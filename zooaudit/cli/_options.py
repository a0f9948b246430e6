"""Options that several commands share."""

import os
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

import click

from zooaudit.core.times import utc

Command = TypeVar("Command", bound=Callable[..., Any])

config = click.option(
    "--config", type=click.Path(), metavar="FILE", help="The config; by default ./zooaudit.toml, if there is one."
)
dask = click.option("--dask", metavar="ADDRESS", help="Read on this Dask cluster; by default the config's, if any.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def warehouse(command: Command) -> Command:
    """Adds --config and --warehouse."""
    text = "The warehouse folder; by default the config's, or ./warehouse."
    return config(click.option("--warehouse", type=click.Path(), metavar="DIR", help=text)(command))


def time(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    """A callback for options that take a date or a time."""
    try:
        return utc(datetime.fromisoformat(text)) if text else None
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not like 2031-03-14 or 2031-03-14T02:00.") from None


def _shapes(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[int]]:
    shapes = {}
    for text in texts:
        if not (found := re.fullmatch(r"(.+)=[\[(]?([1-9]\d{0,8}(?:[x, ]+[1-9]\d{0,8})*)[\])]?", text)):
            raise click.BadParameter(f"{text!r} is not like data=1x3x224x224.")
        shapes[found[1]] = [int(size) for size in re.findall(r"\d+", found[2])]
    return shapes


input_shapes = click.option(
    "--input-shape",
    "input_shapes",
    metavar="NAME=DIMS",
    multiple=True,
    callback=_shapes,
    help="The shape of a graph's input, such as data=1x3x224x224; may be repeated.",
)


def _quiet_prefect(_: click.Context, __: click.Parameter, verbose: bool) -> None:
    if not verbose:
        for name in ("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "PREFECT_SERVER_LOGGING_LEVEL"):
            os.environ.setdefault(name, "CRITICAL")


verbose = click.option(
    "-v", "--verbose", is_flag=True, expose_value=False, callback=_quiet_prefect, help="Show Prefect's own logs."
)
