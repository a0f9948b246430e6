"""What must hold for every reader, tried on each one's sample."""

import copy
import gzip
import json
import random

import pytest
from jsonschema import Draft202012Validator
from samples import all_samples
from samples.tuning import ansor_record, meta_record, old_record, record
from support.reading import read, read_files

from zooaudit.core.rows import Field, Problem, Wrapper
from zooaudit.profiles.rows import Profile
from zooaudit.reading.validation import schema, schema_files
from zooaudit.subjects import readers

SAMPLES = all_samples()
TEXT = [name for name in SAMPLES if not readers()[name].binary]
SPLINTERS = [b"\0", b"\xff\xfe", b'"', b"-1", b"1e999", b"NaN", b"9" * 30, b"[", b"{", b"}", b"\n", b",", b"null", b" "]


def facts(result, *ignored):
    """The data rows, without the fields that may differ."""
    return {
        row_type.__name__: [{k: v for k, v in row._asdict().items() if k not in ignored} for row in rows]
        for row_type, rows in result.rows.items()
        if rows and row_type not in (Wrapper, Problem, Field)
    }


def corrupted(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice((0, 1, 1, 4, 30))
        data[start:end] = rng.choice((*SPLINTERS, b"", rng.randbytes(2), bytes(data[start:end]) * 2))
    return bytes(data)


def test_every_title_fits_into_a_sentence():
    assert [reader.title for reader in readers().values() if not reader.title.startswith(("a ", "an "))] == []


def test_every_format_has_a_sample_and_every_schema_is_used_and_sound():
    assert set(SAMPLES) == set(readers()) - {"measurements-document"}  # it is only read under a mapping
    names = set(schema_files())
    assert names == {name for reader in readers().values() for name in reader.schemas}
    for name in names:
        Draft202012Validator.check_schema(schema(name).document)
        assert not schema(name).is_valid(1.5), f"{name} takes anything"


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_is_clean(name):
    result = read_files(SAMPLES[name])
    assert (result.format, result.status) == (name, "ok")
    assert facts(result)


@pytest.mark.parametrize("name", SAMPLES)
def test_cut_and_corrupt_files_get_a_status_and_a_cause(name):
    rng = random.Random(name)
    for attempt in range(150):
        target = rng.choice(list(SAMPLES[name]))
        data = SAMPLES[name][target]
        damaged = data[: rng.randrange(len(data) + 1)] if attempt % 3 == 0 else corrupted(data, rng)
        result = read_files({**SAMPLES[name], target: damaged})
        assert result.status in ("ok", "skipped") or result.problems, f"attempt {attempt}"


@pytest.mark.parametrize("name", [name for name in SAMPLES if readers()[name].kind == "profile"])
def test_a_profile_that_is_cut_inside_a_line_is_never_a_speed_up(name):
    lead, data = next(iter(SAMPLES[name].items()))
    whole = read_files(SAMPLES[name])[Profile][0].iteration_s
    rng = random.Random(name)
    for size in rng.sample(range(1, len(data)), 120):
        result = read_files({**SAMPLES[name], lead: data[:size]})
        last_line_is_whole = b"," not in data[size:].split(b"\n")[0]  # a table cut there shows no sign of it
        if result.status == "ok" and not last_line_is_whole:
            assert result[Profile][0].iteration_s == pytest.approx(whole), f"cut at {size}"


@pytest.mark.parametrize("name", SAMPLES)
def test_a_name_without_extension_changes_no_fact(name):
    lead, data = next(iter(SAMPLES[name].items()))
    assert facts(read(data, "blob")) == facts(read(data, lead))
    assert read(data, "blob").format == name


@pytest.mark.parametrize("name", TEXT)
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda data: b"\xef\xbb\xbf" + data, id="bom"),
        pytest.param(lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"), id="powershell"),
        pytest.param(gzip.compress, id="gzip"),
        pytest.param(lambda data: "Résultats de la nuit\n\n".encode("cp1252") + data + b"\n\n", id="title"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(name, save):
    lead, data = next(iter(SAMPLES[name].items()))
    clean, saved = read_files(SAMPLES[name]), read_files({**SAMPLES[name], lead: save(data)})
    assert saved.status == "ok"
    assert facts(saved, "line", "best_line") == facts(clean, "line", "best_line")


def mutated(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.8:
        value = copy.copy(value)
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if rng.random() < 0.15:
            del value[key]
        else:
            value[key] = mutated(value[key], rng)
        return value
    return rng.choice([None, True, 0, -1, 1.0, 0.1, 2**62 + 1, 1e300, "", "sp", "µ", [], [1], {}, {"a": 1}, value])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("autotvm-0.1", old_record()),
        ("autotvm-0.2", record()),
        ("ansor", ansor_record()),
        ("meta-schedule", meta_record()),
        ("mxnet-symbol", next(iter(SAMPLES["mxnet-symbol"].values()))),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_both_validators_give_the_same_verdict(name, text):
    rng, rules, verdicts = random.Random(name), schema(name), []
    for attempt in range(250):
        candidate = mutated(json.loads(text), rng)
        verdicts.append(rules.is_valid(candidate))
        assert verdicts[-1] == rules.reference.is_valid(candidate), f"attempt {attempt}: {candidate}"
    assert 10 < sum(verdicts) < 240
