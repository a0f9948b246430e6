import numpy as np
import pytest
from samples.weights import matrix, safetensors
from support.zoo import Zoo

from zooaudit import api

CHECKS = ["weights_not_finite", "weights_wiped", "checkpoint_drift", "pickle_unsafe", "file_damaged", "model_refused"]
BASE = {"w": matrix(0), "v": matrix(1), "b": np.zeros(4, "float32"), "step": np.array(5)}
ZEROS = np.zeros((4, 8), "float32")
SECOND_NIGHT = {
    "same": dict(reversed(BASE.items())),
    "retrained": {**BASE, "w": matrix(2), "step": np.array(0)},
    "wiped": {**BASE, "w": ZEROS},
    "renamed and wiped": {"w2": ZEROS, **{name: BASE[name] for name in ("v", "b", "step")}},
    "edited": {"w": matrix(0, dtype="float16"), "v": matrix(1, (2, 8)), "b": matrix(3, 4), "new": matrix(2, 3)},
    "nan": {**BASE, "b": np.float32([1, 2, np.nan, np.inf])},
    "overflow": {**BASE, "b": np.float32([1, 2, 3, -np.inf])},
    "causal": {**BASE, "b": np.float32([0, 0, -np.inf, -np.inf])},
}


def found(zoo, path):
    return zoo.rows("SELECT check_name, severity FROM findings WHERE path = ? ORDER BY ALL", path)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    zoo = Zoo(tmp_path_factory.mktemp("weights"))
    zoo.put_all(dict.fromkeys(SECOND_NIGHT, safetensors(BASE)))
    zoo.audit(only=CHECKS, mail=False)
    assert zoo.rows("FROM findings") == []
    zoo.put_all({name: safetensors(tensors) for name, tensors in SECOND_NIGHT.items()})
    zoo.put("unsafe.pt", b"cos\ngetcwd\n)R.")
    zoo.audit(only=CHECKS)
    return zoo


@pytest.mark.parametrize(
    ("path", "expected"),
    {
        "same": [],
        "retrained": [("checkpoint_drift", "note")],
        "wiped": [("checkpoint_drift", "note"), ("weights_wiped", "warning")],
        "renamed and wiped": [("checkpoint_drift", "warning"), ("weights_wiped", "warning")],
        "edited": [("checkpoint_drift", "warning")],
        "nan": [("checkpoint_drift", "note"), ("weights_not_finite", "error")],
        "overflow": [("checkpoint_drift", "note"), ("weights_not_finite", "warning")],
        "causal": [("checkpoint_drift", "note")],
        "unsafe.pt": [("pickle_unsafe", "error")],
    }.items(),
)
def test_each_change_has_its_finding(audited, path, expected):
    assert found(audited, path) == expected


def test_the_findings_name_the_tensor_or_the_import(audited):
    messages = dict(audited.rows("SELECT path, message FROM findings WHERE severity <> 'note'"))
    assert messages["wiped"] == "1 tensor became all zeros: w"
    assert messages["nan"] == "NaN or infinite values in 1 tensor: b (2 of 4)"
    assert messages["unsafe.pt"].endswith("imports os.getcwd")


def test_a_checkpoint_is_a_model_that_no_runtime_judges(audited):
    query = "SELECT framework, ops, parameters, macs, loads, weights_bytes FROM models WHERE path = 'same'"
    assert audited.rows(query) == [("safetensors", None, 69, None, None, 280)]


def test_diff_and_the_nightly_list_the_same_changes(audited):
    expected = [("step", "removed"), ("new", "added"), ("v", "shape"), ("w", "dtype"), ("b", "values")]
    result = api.diff(str(audited.files / "same"), str(audited.files / "edited"))
    assert [(each["name"], each["change"]) for each in result["changes"]] == expected
    assert audited.rows("SELECT name, change FROM tensor_changes WHERE path = 'edited' ORDER BY 1") == sorted(expected)
    assert "w is now float16 [4, 8], was float32 [4, 8]" in result["lines"]
    assert api.diff(*[str(audited.files / "same")] * 2)["same"] is True


def test_inspect(audited):
    result = api.inspect(str(audited.files / "nan"))
    assert (result["tensors"], result["not_finite"], result["elements_by_type"]) == (
        4,
        ["b"],
        {"float32": 68, "int64": 1},
    )


def test_wiped_weights_stand_through_further_training_until_they_are_accepted(zoo):
    for tensors in (BASE, {**BASE, "w": ZEROS}, {**BASE, "w": ZEROS, "v": matrix(5)}):
        zoo.put("m", safetensors(tensors))
        zoo.audit(only=["weights_wiped"], mail=False)
    zoo.decide(zoo.one("SELECT incident_id FROM findings"), "accepted")
    zoo.put("m", safetensors({**BASE, "w": ZEROS, "v": matrix(6)}))
    zoo.audit(only=["weights_wiped"], mail=False)
    assert found(zoo, "m") == []
