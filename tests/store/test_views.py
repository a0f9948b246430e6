"""Every public view answers as a plain table with the same rows does, whatever DuckDB's optimizer makes of it."""

import duckdb
from support.series import night, rows, table

VIEWS = """SELECT schema_name || '.' || view_name, list(column_name ORDER BY column_index)
FROM duckdb_views() v JOIN (SELECT table_oid, column_name, column_index FROM duckdb_columns()) ON table_oid = view_oid
WHERE NOT v.internal AND schema_name <> 'store' GROUP BY ALL ORDER BY ALL"""
QUESTIONS = (
    "SELECT count(*) FROM (FROM {view} LIMIT 2)",
    "SELECT count(*) FROM (FROM {view} OFFSET 1)",
    "SELECT EXISTS (FROM {view})",
    "SELECT {column} FROM {view} ORDER BY 1 DESC LIMIT 2",
    "SELECT count(*) FROM reference r WHERE EXISTS (FROM {view} v WHERE v.{column} = r.{column})",
)


def wrong_answers(file, only=None):
    wrong = []
    with duckdb.connect(str(file), read_only=True, config={"threads": 1}) as con:
        views = [(view, columns[0]) for view, columns in con.execute(VIEWS).fetchall() if not only or view in only]
        assert len(views) >= (len(only) if only else 50)
        for view, column in views:
            con.execute(f"PRAGMA disable_optimizer; CREATE OR REPLACE TEMP TABLE reference AS FROM {view}")
            con.execute("PRAGMA enable_optimizer")
            for question in QUESTIONS:
                asked, plain = (question.format(view=name, column=f'"{column}"') for name in (view, "reference"))
                if con.execute(asked).fetchall() != con.execute(plain).fetchall():
                    wrong.append(asked)
    return wrong


def test_every_view_of_the_demo(demo):
    assert wrong_answers(demo.warehouse / "zoo.duckdb") == []


def test_results_with_an_alias_for_only_one_field(zoo):
    zoo.configure("[aliases.model]\nold = 'new'")
    zoo.put("r.csv", table(rows("old", "a", [10] * 5), rows("bad", "a", [10] * 5, status="crashed")))
    zoo.audit(night(4), mail=False, only=["series_jump"])
    assert zoo.column("SELECT model FROM measurements LIMIT 3") == ["new"] * 3
    assert not wrong_answers(zoo.warehouse / "zoo.duckdb", {"main.measurements", "main.failed_measurements"})
