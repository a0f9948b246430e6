"""Mappings in a whole audit."""

from datetime import datetime

from samples.benchmarks import PAGE

MAPPING = "[[results]]\nmatch = '*.yaml'\nrows = '{model}'\nvalues.t = { metric = 'latency', unit = 'UNIT' }"
LOG = "model,mode,value_ms,date\n"


def test_a_file_is_named_until_it_is_mapped_and_read_again_when_its_mapping_changes(zoo):
    zoo.put_all(
        {"perf.yaml": "net:\n  t: 1.5\n  top1: 70.5\n", "README.md": PAGE, "r.csv": "model,top1,odd\na,1.5,2.5\n"}
    )
    summary = zoo.audit(mail=False, only=["numbers_not_understood", "file_damaged"])
    assert (summary.compared, summary.not_compared) == (0, ["1 of the files of numbers: not understood"])
    assert zoo.rows("SELECT path, severity FROM findings") == [("perf.yaml", "note")]
    assert zoo.rows("SELECT value, unit, higher_is_better FROM measurements WHERE metric = 'odd'") == [
        (2.5, None, None)
    ]
    for unit, seconds in (("ms", 0.0015), ("s", 1.5)):
        zoo.configure(MAPPING.replace("UNIT", unit))
        zoo.audit(mail=False, only=["numbers_not_understood"])
        assert zoo.rows("SELECT model, value FROM measurements WHERE path = 'perf.yaml'") == [("net", seconds)]
    assert zoo.rows("FROM findings") == []


def test_a_mapping_matches_an_extension_in_capitals(zoo):
    zoo.configure(MAPPING.replace("UNIT", "ms"))
    zoo.put("perf.YAML", "net:\n  t: 1.5\n")
    zoo.audit(mail=False, only=["file_damaged"])
    assert zoo.rows("SELECT model, value FROM measurements") == [("net", 0.0015)]


def test_a_log_that_grows_ends_with_the_series_of_one_that_is_read_whole(zoo):
    text = LOG
    for day, modes in enumerate([["boost"], ["boost", "eco"], ["boost"]], 1):
        text += "".join(f"net,{mode},{len(mode)},2026-03-0{day}\n" for mode in modes)
        zoo.put("log.csv", text)
        zoo.audit(datetime(2026, 3, day, 12), mail=False, only=["file_damaged"])
    assert zoo.rows("SELECT variant, count(*) FROM points GROUP BY ALL ORDER BY ALL") == [
        ("mode=boost", 3),
        ("mode=eco", 1),
    ]
