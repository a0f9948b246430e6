import gzip
import json
import shutil
import subprocess
import sys

import duckdb
import pytest
from samples.tuning import log
from store.stored import FOLDER, answers
from support.series import night
from support.zoo import Zoo

from zooaudit.cli import invoke
from zooaudit.store import integrity, schema
from zooaudit.store.warehouse import writing
from zooaudit.subjects import PART_TABLES

TABLES = """SELECT table_name, column_name, data_type FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
            ORDER BY ALL"""


@pytest.mark.parametrize("version", [int(file.stem) for file in sorted(FOLDER.glob("*.json"))])
def test_a_stored_warehouse_of_each_format_upgrades_and_goes_on(version, tmp_path, empty_warehouse):
    zoo = Zoo(tmp_path)
    (zoo.warehouse / "state").mkdir(parents=True)
    (zoo.warehouse / "state/zoo.duckdb").write_bytes(gzip.decompress((FOLDER / f"{version:03}.duckdb.gz").read_bytes()))
    golden = json.loads((FOLDER / f"{version:03}.json").read_text())
    with (
        writing(zoo.warehouse) as old,
        duckdb.connect(shutil.copy(empty_warehouse / "state/zoo.duckdb", tmp_path)) as new,
    ):
        assert old.con.execute(TABLES).fetchall() == new.execute(TABLES).fetchall(), "see CONTRIBUTING.md"
        assert answers(old.con, golden) == golden
        assert list(integrity.defects(old.con, PART_TABLES)) == []
    zoo.put("best.log", log({16: 0.001}))
    assert zoo.audit(night(30)).run_id == 3
    assert zoo.one("SELECT count(*) FROM history.artifacts WHERE path = 'best.log'") == 3


def test_migrations_are_numbered_from_two_without_a_gap():
    assert sorted(schema.migrations()) == list(range(2, schema.format_version() + 1))


def test_migrations_apply_in_order_once_and_all_or_nothing(zoo, monkeypatch):
    now, real = schema.format_version(), schema.migrations()
    with writing(zoo.warehouse) as writer:
        writer.con.execute("INSERT INTO store.aliases VALUES ('model', 'old', 'new')")
    later = {
        now + 2: "ALTER TABLE store.aliases RENAME rank TO place; UPDATE store.aliases SET place = place + 1",
        now + 1: "ALTER TABLE store.aliases ADD rank INTEGER DEFAULT 6",
        now + 3: "SELECT no_such_thing",
    }
    monkeypatch.setattr(schema, "migrations", lambda: real | later)
    with pytest.raises(duckdb.BinderException), writing(zoo.warehouse) as writer:
        writer.con.execute("SELECT 1")
    with duckdb.connect(str(writer.file), read_only=True) as con:
        assert schema.stored_version(con) == now
        assert con.execute("FROM store.aliases").fetchall() == [("model", "old", "new")]
        assert con.execute("FROM artifacts").fetchall() == []
    del later[now + 3]
    for _ in range(2):
        with writing(zoo.warehouse) as writer:
            assert schema.stored_version(writer.con) == now + 2
            assert writer.con.execute("SELECT old_name, place FROM store.aliases").fetchall() == [("old", 7)]


def test_a_newer_format_is_refused_with_the_same_bytes(zoo, capsys):
    from zooaudit import ZooauditError

    with writing(zoo.warehouse) as writer:
        schema.set_meta(writer.con, "format_version", "999")
        writer.publish(3)
    died = "import duckdb, os, sys; c = duckdb.connect(sys.argv[1]); c.execute('CREATE TABLE t (x INT)'); os._exit(0)"
    subprocess.run([sys.executable, "-c", died, writer.file], check=True)
    before = {file: file.read_bytes() for file in zoo.warehouse.rglob("zoo.duckdb*")}
    assert zoo.warehouse / "state/zoo.duckdb.wal" in before
    with pytest.raises(ZooauditError, match="format 999, from a newer zooaudit"):
        zoo.audit()
    for command in (["sql", "FROM runs"], ["doctor"], ["ack", "1"]):
        assert invoke([*command, "--config", str(zoo.config_file)]) == 3
        assert "format 999" in "".join(capsys.readouterr())
    assert {file: file.read_bytes() for file in zoo.warehouse.rglob("zoo.duckdb*")} == before
