"""The checks on files as such: damage, absence, and drift of their format."""

from samples.tuning import log, meta_record, meta_workload, old_record, record

LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
CSV = "model,device,metric,value,unit,measured_at\nnet,cpu,latency,5,ms,2031-03-01\n"


def audit(zoo, check):
    zoo.audit(mail=False, only=[check])
    return [(finding["path"], finding["severity"], finding["message"]) for finding in zoo.findings(check)]


def coverage(zoo, check):
    return zoo.rows("SELECT compared, subjects FROM checks WHERE check_name = ?", check)[0]


def test_damage_stands_until_it_is_mended(zoo):
    zoo.put_all({"a.log": record() + "oops\n{\n", "b.param": "", "c.onnx": LFS, "good.log": record()})
    found = audit(zoo, "file_damaged")
    assert [row[:2] for row in found] == [("a.log", "warning"), ("b.param", "error")]
    assert found[0][2].startswith("2 bad lines, the first: not JSON")
    assert zoo.column("SELECT title FROM incidents ORDER BY 1") == [
        "a.log was only partly read",
        "b.param cannot be read",
    ]
    zoo.put("a.log", record())
    assert len(audit(zoo, "file_damaged")) == 1
    assert zoo.column("SELECT state FROM incidents ORDER BY title") == ["resolved", "open"]


def test_a_file_that_vanishes_warns_and_one_that_moves_does_not(zoo):
    zoo.put_all({"a.log": record(1), "b.log": record(2), "c.log": record(3), "bad.param": LFS, "notes.txt": "hi"})
    assert audit(zoo, "file_vanished") == []
    for path in ("a.log", "b.log", "bad.param", "notes.txt"):
        zoo.remove(path)
    zoo.put_all({"moved/b.log": record(2), "c.log": "nothing like it"})
    assert audit(zoo, "file_vanished") == [
        ("a.log", "warning", "this autotvm file is gone"),
        ("b.log", "note", "gone from here; the same content is at moved/b.log"),
        ("c.log", "warning", "it was autotvm, and is now in no known format"),
    ]
    zoo.decide(zoo.one("SELECT incident_id FROM findings WHERE path = 'a.log'"), "accepted")
    zoo.put("c.log", record(3))
    assert [row[0] for row in audit(zoo, "file_vanished")] == ["b.log"]


def test_pruning_old_dated_folders_is_no_loss(zoo):
    zoo.configure(source="patterns = ['{date}/*']")
    zoo.put_all({"2031-01-01/r.csv": CSV, "2031-01-02/r.csv": CSV})
    audit(zoo, "file_vanished")
    zoo.remove("2031-01-01/r.csv")
    assert audit(zoo, "file_vanished") == []


def test_a_first_sight_is_no_drift_and_a_new_layout_stands_until_accepted(zoo):
    zoo.put("a.log", old_record())
    assert (audit(zoo, "format_drift"), coverage(zoo, "format_drift")) == ([], (0, 1))
    assert (audit(zoo, "format_drift"), coverage(zoo, "format_drift")) == ([], (1, 1))  # it equals its baseline
    zoo.put("a.log", old_record(0.5))
    assert (audit(zoo, "format_drift"), coverage(zoo, "format_drift")) == ([], (1, 1))
    for cost in (1, 2):
        zoo.put("a.log", record(cost))
        ((_, severity, message),) = audit(zoo, "format_drift")
        assert (severity, message.startswith("the layout is now 0.2, was 0.1")) == ("warning", True)
    zoo.decide(zoo.one("SELECT incident_id FROM incidents"), "accepted")
    zoo.put("a.log", record(3))
    assert audit(zoo, "format_drift") == []


def test_fields_that_appear_vanish_are_renamed_or_change_type(zoo):
    before = {"host_name": "a", "seed": 1, "dry": True}
    zoo.put("a.log", record(more=before))
    audit(zoo, "format_drift")
    zoo.put("a.log", record(more={"hostname": "a", "seed": "1", "gpu": [0]}))
    audit(zoo, "format_drift")
    assert zoo.rows("SELECT change, field, before, after FROM format_changes ORDER BY field") == [
        ("vanished", "dry", "boolean", None),
        ("appeared", "gpu", None, "array"),
        ("renamed", "hostname", "host_name", "hostname"),
        ("retyped", "seed", "number", "string"),
    ]
    zoo.put("a.log", record(2, more=before))
    assert audit(zoo, "format_drift") == []


def test_a_type_that_our_schema_refuses_is_still_named_as_drift(zoo):
    zoo.put("a.log", record())
    audit(zoo, "format_drift")
    zoo.put("a.log", record(more={"version": "0.2"}))
    assert "version is now string, was number" in audit(zoo, "format_drift")[0][2]
    assert zoo.one("SELECT status FROM artifacts") == "rejected"


def test_a_known_field_that_appears_is_a_note_and_its_going_then_warns(zoo):
    with_host = CSV.replace("\n", ",host\n", 1).replace("01\n", "01,h\n")
    severities = []
    for text in (CSV, with_host, with_host.replace(",5,", ",6,"), CSV, CSV.replace(",5,", ",7,")):
        zoo.put("r.csv", text)
        severities.append([severity for _, severity, _ in audit(zoo, "format_drift")])
    assert severities == [[], ["note"], [], ["warning"], ["warning"]]


def test_a_hundred_files_that_drift_alike_are_one_cause_and_the_field_is_reported_once(zoo):
    for more in (None, {"host": "h"}):
        zoo.put_all({f"{n}.log": record(n + 1, more=more) for n in range(100)})
        zoo.audit(mail=False, only=["format_drift", "unknown_field"])
    assert zoo.rows("SELECT title, findings FROM incidents") == [
        ("100 autotvm files written differently: host appeared", 100)
    ]
    assert [finding["message"] for finding in zoo.findings("unknown_field")] == [
        "host is kept but not understood, in 100 autotvm files"
    ]


def test_versioned_names_are_one_lineage_in_whatever_order_they_come(zoo):
    zoo.configure(source="patterns = ['{device}_v{version}.log']")
    for version, cost in (("0.10", 1.27), ("0.8", 1), ("0.9", 1.09)):
        zoo.put(f"cpu_v{version}.log", log({8: cost}))
        zoo.audit(mail=False, only=["tuning_slower"])
    assert zoo.rows("SELECT path, round(size, 2) FROM findings") == [("cpu_v0.10.log", 1.27)]


def test_a_task_whose_trials_all_failed(zoo):
    failed = record(1e9, error=4)
    zoo.put_all({"dead.log": failed * 3, "once.log": failed, "fine.log": failed + record()})
    assert [row[:2] for row in audit(zoo, "tuning_task_failed")] == [("dead.log", "warning"), ("once.log", "note")]


def test_an_old_log_warns_only_under_a_tvm_that_skips_it(zoo):
    zoo.put_all({f"{name}.log": old_record() for name in ("any", "new", "old")} | {"current.log": record()})
    runtimes = {"new": "tvm 0.12", "old": "tvm 0.6", "current": "tvm 0.12"}
    zoo.configure("".join(f"[[artifact]]\nmatch = '{n}.log'\nruntime = '{r}'\n" for n, r in runtimes.items()))
    assert [row[:2] for row in audit(zoo, "tuning_log_outdated")] == [("any.log", "note"), ("new.log", "warning")]


def test_one_workload_under_two_targets(zoo):
    records = meta_record(0) + meta_record(0, target={"kind": "cuda"}) + meta_record(1)
    zoo.put_all({"database_tuning_record.json": records, "database_workload.json": meta_workload(1) + meta_workload(2)})
    ((_, _, message),) = audit(zoo, "tuning_mixed_targets")
    assert message.startswith("workload 1 has records for cuda and llvm")
