"""`zooaudit diff`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_json

MOST_LINES = 40


@click.command("diff", short_help="Compare two graphs, checkpoints, catalogs, tuning logs or profiles.")
@click.argument("old", type=click.Path())
@click.argument("new", type=click.Path())
@_options.input_shapes
@_options.config
@click.option("--all", "everything", is_flag=True, help=f"List every difference, not only the first {MOST_LINES}.")
@_options.as_json
def command(
    old: str, new: str, input_shapes: dict[str, list[int]], config: str | None, everything: bool, as_json: bool
) -> None:
    """Compare OLD with NEW by the nightly's own SQL. A side may name a built-in runtime. Exits 0 whatever it finds.

    \b
    Examples:
      zooaudit diff cuda_v1.log cuda_v2.log
      zooaudit diff net-symbol.json net.param --input-shape data=1x3x224x224
      zooaudit diff "ncnn 20221128" "ncnn 20260526"
    """
    from zooaudit import api

    found = api.diff(old, new, input_shapes=input_shapes, config=config)
    if as_json:
        say_json(found)
        return
    say(found["summary"], "warning" if found.get("regression") else "bold")
    shown = found["lines"] if everything else found["lines"][:MOST_LINES]
    for line in shown:
        say(f"  {line}")
    if rest := len(found["lines"]) - len(shown):
        say(f"  and {rest:,} more; --all lists them")
    if found["format_drift"]:
        say(f"Format drift: {found['format_drift']}.")
