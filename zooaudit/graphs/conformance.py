"""Judges graphs by the built-in runtimes, with `sql/graphs/derive/conformance.sql`."""

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.operators import runtimes


def judge(con: DuckDBPyConnection, *, anew: bool = False) -> None:
    """Judges the graphs that have not been judged yet; or all, when the tables or the rules have changed."""
    if anew:
        con.execute("DELETE FROM store.judged; DELETE FROM store.causes")
    if con.execute("FROM store.model_rows ANTI JOIN store.judged USING (part_id) LIMIT 1").fetchall():
        con.execute(sql.folder("derive")["conformance"])


def runtimes_for(con: DuckDBPyConnection) -> list[str]:
    """The runtimes of the frameworks that the warehouse has graphs of."""
    frameworks = {framework for (framework,) in con.execute("SELECT framework FROM store.model_rows").fetchall()}
    return [name for name in runtimes.names() if name.split()[0] in frameworks]
