"""A zoo of Git LFS pointers is normal, and its models are followed by their hashes."""

import hashlib

from samples.ncnn import TEXT

CHECKS = ["lfs_pointers", "pointer_changed", "file_damaged", "source_not_understood", "model_drift"]
FINDINGS = "SELECT check_name, path, severity FROM findings ORDER BY ALL"
NOTE = ("lfs_pointers", None, "note")


def pointer(content):
    sha256 = hashlib.sha256(content.encode()).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256}\nsize {len(content)}\n"


def test_pointers_are_one_note_and_a_changed_one_is_a_changed_model(zoo):
    paths = ["a.onnx", "b.safetensors", "c.onnx", "photo.png"]
    zoo.put_all({path: pointer(path) for path in paths} | {"notes.txt": "Our models.\n"})
    summary = zoo.audit(mail=False, only=CHECKS)
    assert (zoo.rows(FINDINGS), zoo.rows("FROM models")) == ([NOTE], [])
    assert (summary.compared, summary.subjects) == (0, 4)

    zoo.put_all({path: pointer("retrained") for path in paths if path != "c.onnx"})
    for _ in range(2):
        assert zoo.audit(mail=False, only=CHECKS).compared == 0
    changed = {finding["path"]: finding["severity"] for finding in zoo.findings("pointer_changed")}
    assert changed == {"a.onnx": "warning", "b.safetensors": "warning", "photo.png": "note"}
    assert zoo.column("SELECT title FROM incidents") == ["2 model files in Git LFS changed in zoo"]

    zoo.decide(1, "accepted")
    zoo.put_all({"a.onnx": pointer("a.onnx"), "photo.png": pointer("photo.png").replace("\n", "\r\n")})
    zoo.audit(mail=False, only=CHECKS)
    assert zoo.rows(FINDINGS) == [NOTE, ("pointer_changed", "a.onnx", "warning")]


def test_a_file_that_becomes_a_pointer_warns_until_it_is_back(zoo):
    for content, findings in (
        (TEXT, []),
        (pointer(TEXT), [NOTE, ("pointer_changed", "net.param", "warning")]),
        (TEXT, []),
    ):
        zoo.put("net.param", content)
        zoo.audit(mail=False, only=CHECKS)
        assert zoo.rows(FINDINGS) == findings


def test_weights_that_are_a_pointer_get_no_verdict_and_pulling_them_is_no_change(zoo):
    zoo.put_all({"net.param": TEXT, "net.bin": pointer("cut"), "other.param": pointer(TEXT)})
    for _ in range(2):
        zoo.audit(mail=False, only=[*CHECKS, "model_refused"])
        assert (zoo.rows(FINDINGS), zoo.rows("SELECT loads, weights_bytes FROM models")) == ([NOTE], [(None, 3)])
        zoo.put("notes.txt", "Another file of the folder changes.\n")
    zoo.put_all({"net.bin": "cut", "other.param": TEXT})
    summary = zoo.audit(mail=False, only=CHECKS)
    assert (zoo.rows(FINDINGS), summary.subjects) == ([], 2)
    assert zoo.rows("SELECT path, loads FROM models ORDER BY path") == [("net.param", False), ("other.param", True)]
