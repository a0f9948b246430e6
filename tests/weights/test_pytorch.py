import io
import json
import pickle
import sys
import zipfile

import pytest
from samples.weights import PYTORCH
from support.reading import read, read_files

from zooaudit.weights.readers.pytorch.imports import is_dangerous
from zooaudit.weights.readers.pytorch.pickles import Import
from zooaudit.weights.rows import Checkpoint, Tensor

LOADED = json.loads((PYTORCH / "loaded.json").read_text())
ZIP, OLDER = (PYTORCH / "zip.pt").read_bytes(), (PYTORCH / "older.pth").read_bytes()


def rezipped(changes, compression=zipfile.ZIP_STORED):
    """`zip.pt` with other content for some entries; None removes one."""
    with zipfile.ZipFile(io.BytesIO(ZIP)) as old, zipfile.ZipFile(data := io.BytesIO(), "w", compression) as new:
        entries = {name.partition("/")[2]: old.read(name) for name in old.namelist()} | changes
        for name, content in entries.items():
            if content is not None:
                new.writestr(f"any/{name}", content)
    return data.getvalue()


@pytest.mark.parametrize("name", LOADED)
def test_the_tensors_are_those_that_pytorch_loads(name):
    result = read((PYTORCH / name).read_bytes(), name)
    expected = {key: [*facts[:2], None, None] if key == "odd.gaps" else facts for key, facts in LOADED[name].items()}
    assert {each.name: [each.dtype, each.shape, each.nans, each.zeros] for each in result[Tensor]} == expected


def test_tied_weights_count_once_and_own_classes_are_a_note():
    result = read((PYTORCH / "module.pt").read_bytes())
    embedding, norm, bias = 6 * 4, 4 * 4 + 1, 6
    assert result[Checkpoint][0].parameters == embedding + norm + bias
    assert {each.name: each.bytes for each in result[Tensor] if each.elements == 24} == {
        "embed.weight": 96,
        "head.weight": 0,
    }
    assert [(each.severity, "__main__.Net" in each.message) for each in result.problems] == [("note", True)]
    assert read(ZIP).problems == read(OLDER).problems == []


def test_a_compressed_storage_is_listed_but_not_scanned():
    tensors = read(rezipped({}, zipfile.ZIP_DEFLATED))[Tensor]
    assert {each.name: each.nans for each in tensors} == dict.fromkeys(LOADED["zip.pt"])


def test_an_index_leads_its_shards():
    index = json.dumps({"weight_map": {"f8": "a.bin", "head.bias": "b.bin"}})
    result = read_files({"index": index, "a.bin": ZIP, "b.bin": (PYTORCH / "module.pt").read_bytes()})
    assert (result.format, len(result[Tensor])) == ("pytorch", len(LOADED["zip.pt"]) + len(LOADED["module.pt"]))


@pytest.mark.parametrize("protocol", range(6))
def test_nothing_in_a_pickle_is_run_or_imported(tmp_path, monkeypatch, protocol):
    proof = tmp_path / "proof"
    (tmp_path / "its_own_module.py").write_text(f"open({str(proof)!r}, 'w').close()\nclass Net: ...")
    monkeypatch.syspath_prepend(tmp_path)

    class WritesAFile:
        def __reduce__(self):
            return exec, (f"open({str(proof)!r}, 'w').close()",)

    payload = pickle.dumps({"w": WritesAFile()}, protocol)
    forms = {
        "zip": rezipped({"data.pkl": payload}),
        "another entry": rezipped({"constants.pkl": payload}),
        "broken after the call": rezipped({"data.pkl": payload[:-1] + b"\xff"}),
        "older form": OLDER[:15] + payload + OLDER[15:],
        "plain": payload,
    }
    for form, data in forms.items():
        first = read(data).problems[0]
        assert (first.code, first.severity, "builtins.exec" in first.message) == ("dangerous_import", "error", True), (
            form
        )
    assert read(rezipped({"data.pkl": b"cits_own_module\nNet\n)R."})).problems[0].code == "unverified_import"
    assert not proof.exists()
    assert "its_own_module" not in sys.modules
    pickle.loads(payload)  # the test would have noticed
    assert proof.exists()


@pytest.mark.parametrize(
    "opcodes",
    [
        b"\x80\x02\x82\x01.",
        b"\x80\x04K\x01K\x02\x93.",
        b"(ios\ngetcwd\n.",
        b"\x8c\x02os\x940\x8c\x01x0h\x00\x8c\x06getcwd\x93.",
    ],
    ids=["extension code", "name that is no text", "INST", "name from the memo"],
)
def test_every_way_to_name_code_is_seen(opcodes):
    assert read(rezipped({"data.pkl": opcodes})).problems[0].code == "dangerous_import"


def test_which_imports_are_dangerous():
    dangerous = """posix:system nt:system subprocess:Popen builtins:eval builtins:getattr runpy:_run_code socket:socket
        operator:attrgetter torch:load torch.hub:load torch.nn:os.getcwd numpy.testing._private.utils:runstring pip:main
        torch.storage:_load_from_bytes types:CodeType mine:Net.__init__"""
    others = """collections:OrderedDict torch:FloatStorage argparse:Namespace pathlib:PosixPath datetime:datetime
        numpy._core.multiarray:scalar models.yolo:Model torch.nn.functional:relu mine:Net.Block __main__:Net"""
    verdicts = {name: is_dangerous(Import(*name.split(":"))) for name in f"{dangerous} {others}".split()}
    assert [name for name, verdict in verdicts.items() if verdict] == dangerous.split()


def test_a_plain_pickle_of_data_is_no_artifact():
    assert read(pickle.dumps({"labels": ["cat"]}), "labels.pkl").status == "skipped"
    assert read("cos\nsin\ntan\n", "labels.txt").status == "skipped"


DAMAGED = {
    "no sound directory": ZIP[:-30],
    "before the end of the storage": OLDER[:-1],
    "model.embed.weight is missing": rezipped({"data/0": None}),
    "model.embed.weight is too short": rezipped({"data/0": b"1234"}),
    "not safe to load": rezipped({"data.pkl": b"\x80\x02}R."}),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_checkpoint_is_rejected_with_its_cause(cause):
    result = read(DAMAGED[cause], "x.pt")
    assert result.status == "rejected"
    assert cause in result.problems[-1].message
