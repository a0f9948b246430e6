"""`zooaudit impact`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_json
from zooaudit.core.wording import counted


@click.command("impact", short_help="List the models that would break or change on a runtime.")
@click.option(
    "--runtime", required=True, metavar="NAME", help="A built-in runtime; `zooaudit sql runtimes` lists them."
)
@_options.warehouse
@_options.as_json
def command(runtime: str, config: str | None, warehouse: str | None, as_json: bool) -> None:
    """List the models that would not load on a runtime, or would behave differently there, with every cause. It reads
    the view runtime_impact of the published warehouse, and exits 0 whatever it finds.

    \b
    Examples:
      zooaudit impact --runtime "ncnn 20210720"
      zooaudit impact --runtime "mxnet 2.0.0b1" --json
    """
    from zooaudit import api
    from zooaudit.graphs.impact import impact

    with api.connect(warehouse, config=config) as con:
        found = impact(con, runtime)
    if as_json:
        say_json(found)
        return
    models = found["models"]
    already = sum(model["effect"] == "breaks" and model["loads_now"] is False for model in models)
    examined = counted(found["examined"], f"{found['framework']} model")
    say(
        f"Of {examined}, {found['breaks']:,} would not load on {runtime}"
        + (f" ({already:,} of them {'does' if already == 1 else 'do'} not load now either)" if already else "")
        + f" and {found['changes']:,} would change"
        + (f"; {found['unknown']:,} cannot be judged." if found["unknown"] else "."),
        "bold",
    )
    several_sources = len({model["source"] for model in models}) > 1
    for model in models:
        path = f"{model['source']}/{model['path']}" if several_sources else model["path"]
        now = f", and does not load on {model['judged_by']}" if model["loads_now"] is False else ""
        tone = "error" if model["effect"] == "breaks" else "warning"
        say(f"{path}: {model['effect']}{now if model['judged_by'] != runtime else ''}", tone)
        for cause in model["causes"]:
            say(f"  {cause['message']}")
