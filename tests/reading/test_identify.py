import gzip
import io
import json

import pytest
from samples.benchmarks import GOOGLE, SAMPLES, TABLE
from support.reading import read

from zooaudit.core.limits import Limits
from zooaudit.reading.identify import Identity, identify
from zooaudit.subjects import readers

PROMISING = "mlperf_log_summary.txt"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"


def identity(content, name="file"):
    data = content.encode() if isinstance(content, str) else content
    return identify(io.BytesIO(data), len(data), name, {}, Limits(), readers().values())


@pytest.mark.parametrize("format_id", SAMPLES)
def test_content_decides_whatever_the_name(format_id):
    (content,) = SAMPLES[format_id].values()
    assert {identity(content, name).format for name in ("file", "model.onnx", PROMISING)} == {format_id}


@pytest.mark.parametrize("title", ["", "\n\n", "Nightly results\n\n", "sep=,\n", "Exported,today\nBy,ci\n,\n"])
def test_the_content_starts_below_a_title(title):
    assert identity(title + TABLE) == Identity("measurements", len(title), plain=True)


def test_json_may_follow_a_long_log_but_a_table_may_not():
    log = "starting up\n" * 100
    assert identity(log + json.dumps(GOOGLE)) == Identity("google-benchmark", len(log), plain=True)
    assert identity(log + TABLE) == Identity()


def test_an_example_in_a_readme_is_no_artifact():
    assert identity(f"# Results\nThey look like this:\n```\n{TABLE}```\n") == Identity()


def test_an_example_in_source_code_is_no_artifact():
    assert identity(f'ROWS = """\n{TABLE}"""\n') == Identity()
    assert identity(f"import json\nreport = (\n{json.dumps(GOOGLE)}\n)\n") == Identity()
    assert identity(f"Warning in\n  import json\n{json.dumps(GOOGLE)}").format == "google-benchmark"


def test_only_unpacked_utf8_is_read_in_place():
    forms = [TABLE.encode("utf-8-sig"), TABLE.encode("utf-16"), gzip.compress(TABLE.encode())]
    assert [identity(content).plain for content in forms] == [True, False, False]


@pytest.mark.parametrize("content", [POINTER, POINTER.replace("\n", "\r\n")])
def test_an_lfs_pointer_is_rejected_under_any_name(content):
    assert identity(content).problem.code == "lfs_pointer"


def test_a_pointer_with_a_merge_conflict_is_damage():
    assert "merge conflict" in identity(f"<<<<<<< HEAD\n{POINTER}").problem.message


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (f"<!DOCTYPE html>\n<html><pre>\n{TABLE}</pre></html>", "html_page"),
        ('<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>', "html_page"),
        ("", "empty_file"),
        (" \r\n", "empty_file"),
        (gzip.compress(b""), "empty_file"),
        (bytes(100_000), "being_written"),
        ("some notes\n", "unrecognised"),
    ],
    ids=["page", "bucket error", "empty", "blank", "empty gzip", "zeros", "notes"],
)
def test_what_is_no_artifact_is_rejected_only_where_the_name_promises_one(content, code):
    assert read(content, "notes").status == "skipped"
    assert identity(content, PROMISING).problem.code == identity(content, f"{PROMISING}.gz").problem.code == code


def test_a_cut_archive_is_no_concern_of_ours():
    cut = gzip.compress(TABLE.encode())[:-12]
    assert (identity(cut, "results.gz").problem.code, identity(cut, "backup.tar.gz")) == ("cut_short", Identity())
