"""`zooaudit sql`."""

import click

from zooaudit.cli import _options

FORMATS = ("table", "csv", "json", "parquet")


@click.command("sql", short_help="Ask the warehouse, in SQL or by a cookbook query's name.")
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
    """Run QUERY on the published warehouse: SQL, the name of a cookbook query or view, or - for standard input.
    With none, list the views and queries and show how to connect.

    \b
    Examples:
      zooaudit sql "SELECT path, macs FROM models ORDER BY macs DESC"
      zooaudit sql models_using -p op_type=Softmax --format csv
    """
    from zooaudit import api
    from zooaudit.cli import _queries

    with api.connect(warehouse, config=config) as con:
        if query is None:
            _queries.overview(con, as_json or form == "json")
        else:
            text, values = _queries.resolve(con, query, params)
            _queries.deliver(con, text, values, "json" if as_json else form, output)
