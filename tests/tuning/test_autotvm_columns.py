"""Reading a column at a time gives what reading line by line gives, and the verdicts of jsonschema."""

import json
import random

import pytest
from samples.tuning import old_record, record
from support.reading import read

from zooaudit.reading import input as reading_input
from zooaudit.reading.validation import schema
from zooaudit.tuning.readers import autotvm
from zooaudit.tuning.readers._autotvm_columns import NEW, OLD, read_columns
from zooaudit.tuning.rows import Task, Tuning

LAYOUTS = [pytest.param(OLD, id="0.1"), pytest.param(NEW, id="0.2")]
NUMBERS = [-2, -1, 0, 3, 2.0, 0.5, 1001, 1e9, 2**62, 2**63]
VALUES = [*NUMBERS, None, True, "", "sp", 'a], ["µ', [], [1], [["a"], ["b"]], {}, {"k": 1}]
SPLINTERS = ['"x"', "null", "]", "}", "[", ",", " ", "-1", "0", "", "NaN", '], ["', ', "input": 1, "i": 2', ', "z": 0']


def trial(rng, layout):
    line = json.loads((record if layout is NEW else old_record)(channels=rng.choice((4, 8))))
    config = layout.config(line)
    config[layout.config_index] = rng.randrange(100)
    config[layout.knobs] = [
        ["tile", "sp", [-1, rng.choice((2, 4))]],
        ["marks", "an", ["none", "vec"]],
        ["u", "ot", 0.5],
    ]
    costs = [rng.choice((0.25, 0.5, 1, 1e9, rng.random())) for _ in range(rng.randrange(4))]
    line[layout.result] = [costs, rng.choice((0, 0, 0, 4)), rng.random(), rng.choice((0, 1.9e9 + rng.random()))]
    return line


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@pytest.fixture
def both_ways(monkeypatch):
    """Reads a log both ways, and requires the same rows. Also tells whether the columns were used."""

    def rows(text, fewest):
        monkeypatch.setattr(autotvm, "FEWEST_LINES_FOR_COLUMNS", fewest)
        return read(text)

    def compare(text):
        used = []
        monkeypatch.setattr(autotvm, "read_columns", lambda *given: (read_columns(*given), used.append(True))[0])
        by_column, by_line = rows(text, 1), rows(text, 10**9)
        assert by_column == by_line, text
        return by_column, bool(used)

    return compare


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_changed_value_gets_the_verdict_of_jsonschema(layout, both_ways):
    rng, outcomes = random.Random(1), set()
    for _ in range(300):
        lines = [trial(rng, layout) for _ in range(4)]
        holder, key = rng.choice(list(places(lines[2])))
        if rng.random() < 0.15:
            del holder[key]
        else:
            holder[key] = rng.choice(VALUES)
        result, used = both_ways("".join(json.dumps(line) + "\n" for line in lines))
        is_valid = schema(layout.schema).reference.is_valid(lines[2])
        assert [row.line for row in result[Tuning]] == ([1, 2, 3, 4] if is_valid else [1, 2, 4]), lines[2]
        outcomes.add((is_valid, used))
    assert outcomes == {(True, True), (True, False), (False, False)}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_damaged_text_is_read_as_it_is_line_by_line(layout, both_ways):
    rng, statuses = random.Random(2), set()
    for _ in range(300):
        lines = [json.dumps(trial(rng, layout)) for _ in range(4)]
        for number in rng.sample(range(1, 4), rng.choice((1, 1, 2))):
            text, start = lines[number], rng.randrange(len(lines[number]) + 1)
            lines[number] = text[:start] + rng.choice(SPLINTERS) + text[start + rng.choice((0, 1, 3)) :]
        result, used = both_ways("\n".join(lines) + "\n")
        statuses.add((result.status, used))
    assert statuses == {("ok", True), ("ok", False), ("partial", False)}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_task_keeps_its_counts_and_first_best_trial_across_blocks(layout, line_end, both_ways, monkeypatch):
    monkeypatch.setattr(reading_input, "BLOCK_BYTES", 3000)
    write = record if layout is NEW else old_record
    costs = [0.5] * 20 + [1e9, 0.25] * 10 + [0.5] * 20
    result, used = both_ways("".join(write(cost) for cost in costs).replace("\n", line_end))
    [task] = result[Task]
    assert used
    assert (task.trials, task.failed_trials, task.best_cost_s, task.best_line) == (60, 10, 0.25, 22)
    assert task.best_record == write(0.25).strip().encode()


def test_unknown_fields_and_keyword_arguments_are_kept(both_ways):
    plain = record(more={"host": "a"})
    result, used = both_ways(plain + plain.replace("{}", '{"fast": true}'))
    assert used
    assert [row.extra for row in result[Tuning]] == ['{"host":"a"}', '{"host":"a","kwargs":{"fast":true}}']


def test_a_line_in_windows_1252_is_read(both_ways):
    result, _ = both_ways(record().encode() + record().replace("tile_ow", "größe").encode("cp1252"))
    assert result[Tuning][1].config == '[["größe","sp",[-1,4]]]'


def test_keys_in_another_order_do_not_swap_values(both_ways):
    result, used = both_ways((json.dumps(json.loads(record(0.5)), sort_keys=True) + "\n") * 2)
    assert not used
    assert [(row.cost_s, row.config_index) for row in result[Tuning]] == [(0.5, 7)] * 2


def test_a_record_that_is_refused_for_its_depth_leaves_no_task(both_ways):
    deep = record(channels=8).replace("[-1, 4]", "[" * 300 + "]" * 300)
    result, _ = both_ways(record() + deep)
    assert [task.trials for task in result[Task]] == [1]
    assert "nested more deeply" in result.problems[0].message
