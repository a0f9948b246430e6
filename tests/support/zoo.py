"""A zoo in a temporary folder, audited through the stages without Prefect."""

import shutil
import uuid
from datetime import datetime, timedelta
from functools import cache

import duckdb
from attrs import evolve

from zooaudit.alerts import incidents
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened
from zooaudit.config.loading import load
from zooaudit.store import runs
from zooaudit.store.database import transaction
from zooaudit.store.warehouse import writing

FIRST_NIGHT = datetime(2031, 3, 1, 2)


def narrowed(run, only=None, *, suites=False, report=False):
    checks = [check for check in run.checks if (suites or not check.suite) and (not only or check.name in only)]
    return evolve(run, checks=checks, writes_report=report)


@cache
def _reader():
    """Starting DuckDB takes longer than attaching a file to it."""
    return duckdb.connect(config={"threads": 1})


class Zoo:
    _attached = None

    def __init__(self, home):
        self.home = home
        self.files = home / "zoo"
        self.files.mkdir(exist_ok=True)
        self.warehouse = home / "warehouse"
        self.config_file = home / "zooaudit.toml"
        self.night = FIRST_NIGHT - timedelta(days=1)
        self.configure()

    def configure(self, tables="", source="", top="workers = 0"):
        """TOML for further tables, for the [[source]] table, and for the top level."""
        self.config_file.write_text(f"{top}\n[[source]]\nname = 'zoo'\nurl = 'zoo'\n{source}\n{tables}\n")

    @property
    def config(self):
        return load(self.config_file)

    def put(self, path, content):
        file = self.files / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def put_all(self, files, under=""):
        for name, content in files.items():
            self.put(f"{under}{name}", content)

    def remove(self, path):
        (self.files / path).unlink()

    def audit(self, as_of=None, *, mail=True, suites=False, report=False, only=None):
        """Audits the next night. For speed, suites and the report must be asked for, and `only` can name checks."""
        self.night = as_of or self.night + timedelta(days=1)
        with opened(self.config, as_of=self.night, mail=mail) as run:
            return audit(narrowed(run, only, suites=suites, report=report))

    def decide(self, incident_id, decision, **details):
        with writing(self.warehouse) as writer:
            with transaction(writer.con):
                incidents.decide(writer.con, incident_id, decision, runs.clock(writer.con), **details)
            writer.publish(3)

    @property
    def con(self):
        """On a copy of the published file, which is opened once and holds no lock that a test could meet."""
        published = self.warehouse / "zoo.duckdb"
        stamp = published.resolve(), published.stat().st_ctime_ns
        if Zoo._attached != stamp:
            copy = shutil.copyfile(published, self.home / f"copy-{uuid.uuid4().hex}.duckdb")
            _reader().execute(f"USE memory; DETACH DATABASE IF EXISTS zoo; ATTACH '{copy}' AS zoo (READ_ONLY); USE zoo")
            Zoo._attached = stamp
            copy.unlink()
        return _reader()

    def rows(self, query, *values):
        return self.con.execute(query, values).fetchall()

    def column(self, query, *values):
        return [row[0] for row in self.rows(query, *values)]

    def one(self, query, *values):
        (value,) = self.column(query, *values)
        return value

    def findings(self, check_name):
        """The standing findings of a check, as dicts."""
        return self.column("SELECT f FROM findings f WHERE check_name = ? ORDER BY path, subject", check_name)
