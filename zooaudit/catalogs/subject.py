"""What the warehouse keeps of operator catalogs."""

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.catalogs.drift import pair_catalogs
from zooaudit.config.settings import Config
from zooaudit.operators.rows import Catalog, CatalogAttr, CatalogOp
from zooaudit.store.subject import State, Subject
from zooaudit.store.timeline import changed

TABLES: dict[type, str] = {Catalog: "catalog_rows", CatalogOp: "catalog_op_rows", CatalogAttr: "catalog_attr_rows"}


def derive(con: DuckDBPyConnection, config: Config, state: State) -> None:
    """Compares each catalog with its baseline."""
    if "catalog" in state and changed(con, "catalog_pairs", state["catalog"], state["rules"]):
        rules = sql.folder("derive")["catalog_differences"], sql.folder("views")["catalog_changes"]
        pair_catalogs(con, anew=changed(con, "catalog_differences", *rules))


SUBJECT = Subject("catalogs", "catalog", TABLES, derive)
