import re
import shlex
import shutil
from datetime import datetime

import pytest

from zooaudit import api
from zooaudit.cli import invoke
from zooaudit.core.errors import UsageError
from zooaudit.demo import story
from zooaudit.demo.folder import LABEL, clear


def rows(demo, query):
    with api.connect(demo.warehouse) as con:
        return con.execute(query).fetchall()


def test_each_planted_event_is_one_incident_and_nothing_else_is_above_a_note(demo):
    assert demo.status == 0
    found = rows(
        demo,
        """SELECT opened_run, list_sort(list(DISTINCT f.check_name)),
                  list_sort(list(DISTINCT regexp_replace(f.path, '^nightly/[^/]+/', '')))
        FROM history.findings f LEFT JOIN incidents USING (incident_id)
        WHERE f.severity <> 'note' GROUP BY incident_id, opened_run ORDER BY ALL""",
    )
    assert found == [
        (2, ["file_damaged"], ["models/mxnet/resnet34-symbol.json"]),
        (2, ["format_drift"], ["phone/ncnn/results.csv"]),
        (2, ["series_overdue"], ["kiosk/ncnn/results.csv"]),
        (2, ["series_slower"], ["board/tvm/results.csv", "phone/ncnn/results.csv", "server/onnxruntime/results.csv"]),
        (3, ["catalog_drift", "catalog_impact"], ["catalogs/ncnn.json", "models/ncnn/squeezenet.param"]),
        (
            3,
            ["profile_slower", "series_slower"],
            ["server/onnxruntime/resnet18.profile.json", "server/onnxruntime/results.csv"],
        ),
        (3, ["series_slower"], ["eval.yaml"]),
        (3, ["tuning_slower"], ["tuning/board.log"]),
    ]
    assert rows(demo, "SELECT state FROM incidents") == [("open",)] * 8
    delays = "SELECT model, count(DISTINCT device), max(detected_at::DATE - first_bad_at::DATE) FROM regressions"
    assert rows(demo, f"{delays} GROUP BY ALL ORDER BY ALL") == [
        ("minibert", 1, 0),
        ("resnet18", 1, 2),
        ("resnet34", 1, 2),
        ("squeezenet", 3, 1),
    ]


def test_the_transformer_is_a_package_whose_results_are_joined_to_its_variants(demo):
    assert rows(
        demo,
        """SELECT i.precision, parse_filename(path), license, loads, value, stale
        FROM inventory i JOIN scorecard ON model_path = path WHERE metric = 'accuracy' ORDER BY ALL""",
    ) == [("fp32", "model.onnx", "mit", True, 91.4, False), ("int8", "model_int8.onnx", "mit", True, 86.2, False)]
    roles = rows(demo, "SELECT role FROM package_files WHERE model = 'minibert' ORDER BY ALL")
    assert roles == [("card",), ("config",), ("license",), ("tokenizer",)]


def test_the_hot_night_was_in_an_audit_that_mailed_nothing(demo):
    spikes = rows(
        demo,
        """SELECT max(value) / median(value) > 1.3,
                  arg_max(measured_at, value)::DATE = (SELECT min(as_of)::DATE - 1 FROM runs)
        FROM points WHERE device = 'phone' AND model <> 'squeezenet' GROUP BY series_id""",
    )
    assert spikes == [(True, True)] * 3
    assert rows(demo, "SELECT compared >= 16 FROM runs WHERE run_id = 1") == [(True,)]
    assert len(list(demo.warehouse.glob("outbox/*.eml"))) == 2


def test_the_architectures_are_the_real_ones_in_every_framework(demo):
    models = rows(
        demo,
        """SELECT regexp_extract(path, '/(\\w+)[^/]*$', 1), count(DISTINCT framework), list(DISTINCT macs),
                  bool_and(loads)
        FROM history.models WHERE path NOT LIKE '%minibert%' GROUP BY ALL ORDER BY ALL""",
    )
    assert [(name, n, [round(m / 1e6) for m in macs], loads) for name, n, macs, loads in models] == [
        ("mobilenet_v1", 3, [569], True),
        ("resnet18", 3, [1814], True),
        ("resnet34", 3, [3664], True),
        ("squeezenet", 3, [349], True),
    ]


def test_it_ends_with_the_last_mail_and_says_everywhere_that_it_is_simulated(demo):
    mail = demo.printed.partition("Subject: ")[2].replace("\n  |     ", " ")
    assert mail.startswith("[simulated zoo]")
    for cause in ("Add", "Dropout", "squeezenet.param", "tuning/board.log", "mobilenet_v1", "90.9% -> 86.2%"):
        assert cause in mail
    assert mail.count("Add +") == 1
    assert "could not judge" not in mail
    assert demo.report.as_uri() in mail
    assert "simulated" in demo.printed.splitlines()[0]
    assert "simulated" in (demo.folder / LABEL).read_text()
    assert "simulated" in re.search("<title>(.*)</title>", demo.report.read_text())[1]


def test_the_quiet_night_is_released_and_the_gate_names_only_the_two_planted_faults(demo):
    assert rows(demo, "SELECT name, run_id FROM releases") == [("v1", 1)]
    assert "Release v2: refused." in demo.printed
    verdict, *causes = demo.printed.partition("Gate: ")[2].partition("\n\n")[0].splitlines()
    assert verdict.startswith("failed")
    assert sorted(("breaking" in cause, "cc-by-nc-4.0" in cause) for cause in causes) == [(False, True), (True, False)]


def test_the_commands_to_try_next_work(demo, monkeypatch, capsys):
    (_, folder), *commands = map(shlex.split, demo.printed.partition("Try next:\n")[2].splitlines())
    monkeypatch.chdir(folder)
    answers = ("kiosk", "tokenizer.json", "model_int8.onnx", "squeezenet", "int32")
    for (_, *arguments), expected in zip(commands, answers, strict=True):
        assert invoke(arguments) == (1 if arguments[0] == "gate" else 0)
        assert expected in capsys.readouterr().out


def test_the_zoo_is_the_same_every_time(tmp_path):
    contents = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        clear(folder)
        list(story.Story(folder, datetime(2031, 3, 30, 9)).stretches())
        contents.append({file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()})
    assert contents[0] == contents[1]
    assert sorted(night.name for night in folder.glob("zoo/nightly/*")) == [f"2031-03-{n:02}" for n in range(1, 31)]


def test_an_earlier_demo_is_replaced(demo, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "demo", symlinks=True)
    clear(folder)
    assert not any(folder.iterdir())


@pytest.mark.parametrize("mine", ["notes.txt", "zoo/models/mine.param", "proposal/mine.param", "warehouse/mine.sql"])
def test_an_earlier_demo_with_a_file_of_the_users_is_left_alone(demo, tmp_path, mine):
    folder = shutil.copytree(demo.folder, tmp_path / "demo", symlinks=True)
    (folder / mine).write_text("mine")
    before = sorted(folder.rglob("*"))
    with pytest.raises(UsageError, match=mine):
        clear(folder)
    assert sorted(folder.rglob("*")) == before


def test_a_real_zoo_is_never_taken_for_a_demo(zoo, capsys):
    zoo.put("model.param", "mine")
    assert invoke(["demo", "--dir", str(zoo.home)]) == 2
    assert "--dir" in capsys.readouterr().err
    assert (zoo.files / "model.param").read_text() == "mine"
