import copy
import json
from datetime import datetime

from samples.benchmarks import PYTEST
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.results.rows import Measurement


def test_each_test_gives_its_median():
    first, second = read(json.dumps(PYTEST, sort_keys=True))[Measurement]
    assert (first.model, first.value, second.value) == ("bench.py::test_infer[1]", 0.25, 1.5)
    assert (first.device, first.variant, first.host, first.runtime_version) == (None, None, "runner-7", None)
    assert json.loads(first.extra)["version"] == "5.1.0"
    assert first.measured_at == datetime(2026, 3, 4, 1, 30)
    assert json.loads(first.extra)["stats"] == {"min": 0.125, "mean": 2.0, "median": 0.25, "rounds": 3}


def test_a_changed_type_costs_its_entry_and_shows_as_a_field():
    report = copy.deepcopy(PYTEST)
    report["benchmarks"][0]["stats"]["median"] = "0.25"
    result = read(json.dumps(report))
    assert (len(result[Measurement]), result.problems[0].pointer) == (1, "/benchmarks/0/stats/median")
    assert Field("benchmarks[].stats.median", "string") in result[Field]


def test_results_land_without_a_readable_time():
    result = read(json.dumps(PYTEST | {"datetime": "last night"}))
    assert (result.status, [row.measured_at for row in result[Measurement]]) == ("partial", [None, None])


def test_an_empty_report_says_so():
    result = read(json.dumps(PYTEST | {"benchmarks": []}))
    assert (result.status, result.problems[0].code) == ("ok", "no_results")
