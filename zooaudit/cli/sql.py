"""`zooaudit sql`."""

import re

import click

from zooaudit.cli import _options

FORMATS = ("table", "csv", "json", "markdown", "parquet")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A query that starts with a comment would be taken for an option. No option has a space in its name."""
        queries = [arg for arg in args if re.match(r"--[^=\s]*\s", arg)]
        if queries and "--" not in args:
            args = [*(arg for arg in args if arg not in queries), "--", *queries]
        return super().parse_args(ctx, args)


@click.command("sql", cls=_Command, short_help="Ask the warehouse, in SQL or by a cookbook query's name.")
@click.argument("query", required=False)
@_options.warehouse
@click.option("--format", "form", type=click.Choice(FORMATS), help="By default a table, or what --output's name says.")
@click.option("-p", "--param", "params", metavar="NAME=VALUE", multiple=True, help="A value for $NAME in the query.")
@click.option("-o", "--output", type=click.Path(dir_okay=False), metavar="FILE", help="Write to a file.")
@_options.as_json
def command(
    query: str | None,
    config: str | None,
    warehouse: str | None,
    form: str | None,
    params: tuple[str, ...],
    output: str | None,
    as_json: bool,
) -> None:
    """Run QUERY on the published warehouse: SQL, a .sql file, the name of a cookbook query or view, or - for standard
    input. $as_of and $run_id are those of the last run, so a check runs as it is. With no QUERY, list the views and
    queries and show how to connect.

    \b
    Examples:
      zooaudit sql "SELECT path, macs FROM models ORDER BY macs DESC"
      zooaudit sql models_using -p op_type=Softmax --format csv
      zooaudit sql checks/short_log.sql -p least=5
    """
    from zooaudit import api
    from zooaudit.cli import _queries

    with api.connect(warehouse, config=config) as con:
        if query is None:
            _queries.overview(con, as_json or form == "json")
        else:
            text, values = _queries.resolve(con, query, params)
            _queries.deliver(con, text, values, "json" if as_json else form, output)
