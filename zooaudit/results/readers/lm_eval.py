"""The results file of EleutherAI's lm-evaluation-harness."""

import re
from collections.abc import Iterator
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.core.units import SCORE
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.validation import schema
from zooaudit.results.measuring.headers import Words
from zooaudit.results.measuring.times import Clock
from zooaudit.results.readers._harness import is_mapped, key_paths, no_results, read_time, variant, without_nan
from zooaudit.results.rows import Measurement

# The results of many tasks can fill the whole head, so their first keys must do as a sign.
_START = re.compile(rb'\{\s*"results":\s*\{.*?_stderr,[\w-]+":', re.S)
_SIGNS = ({"results", "configs", "n-shot"}, {"results", "versions", "config.num_fewshot"})
_NO_SCORES = ("alias", "name", "samples", "sample_len", "sample_count", " ")
_NAMES = ("pretrained", "model", "model_version", "model_name", "model_id", "path", "engine")
_ARGUMENTS = ("dtype", "peft", "delta", "gguf_file", "quantization", "load_in_8bit", "load_in_4bit")
"""Those that make another model of it. No others are kept, since they may hold a token or a key."""


def matches(head: Opening) -> bool:
    if b'"results"' not in head.data or is_mapped(head):
        return False
    has_keys = b'"versions"' in head.data or b'"n-shot"' in head.data
    return bool(_START.match(head.data)) or (has_keys and any(map(key_paths(head).issuperset, _SIGNS)))


def read(source: Input) -> Rows:
    document, rules = source.document(), schema("lm-eval")
    fields = Fields(rules)
    fields.observe(document)
    yield from fields.fields()
    if violation := rules.violation(without_nan(document)):
        raise Rejected.because(violation)
    measured_at, problems = read_time(Clock(), str(document.get("date") or ""), "/date")
    yield from problems
    rows = list(_scores(document, Words(source.settings), measured_at))
    yield from rows or [no_results("it lists no scores")]


def _scores(document: dict[str, Any], words: Words, measured_at: int | None) -> Iterator[Measurement | Problem]:
    config = document.get("config", {})
    arguments = config.get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(pair.strip().partition("=")[::2] for pair in arguments.split(","))
    # The file's own `model_name` is the adapter's where there is one, and early releases lack it.
    model = next(filter(None, map(arguments.get, _NAMES)), None)
    model = model or (None if "model_args" in config else document.get("model_name"))
    labels = {name: arguments.get(name) for name in _ARGUMENTS if str(arguments.get(name)) not in ("auto", "False")}
    labels["precision"] = str(labels.pop("dtype", None) or "").removeprefix("torch.")
    labels |= {"limit": config.get("limit"), "chat_template": "on" if document.get("chat_template") else None}
    about_run = {key: document[key] for key in ("lm_eval_version", "git_hash") if document.get(key)}
    for task, scores in document["results"].items():
        shots = document.get("n-shot", {}).get(task, config.get("num_fewshot"))
        for key, number in scores.items():
            metric, comma, chosen = key.partition(",")
            if key in _NO_SCORES or metric.endswith("_stderr") or not metric:
                continue
            if isinstance(number, list | dict):
                pointer = f"/results/{task}/{key}"
                yield Problem("bad_line", f"at {pointer}: the score is not a number", pointer=pointer)
                continue
            # The user's word, then the file's, then the vocabulary's.
            directions = (
                words.stated(metric).higher_is_better,
                (document.get("higher_is_better", {}).get(task) or {}).get(metric),
                words.meaning(metric).higher_is_better,
            )
            is_number = isinstance(number, int | float) and abs(number) < 1e300
            own = {"task": task, "shots": shots, "filter": None if chosen == "none" else chosen}
            about_score = {
                "stderr": scores.get(f"{metric}_stderr{comma}{chosen}"),
                "task_version": document.get("versions", {}).get(task),
            }
            yield Measurement(
                line=None,
                model=str(model) if model else None,
                device=None,
                runtime=None,
                variant=variant(labels | own),
                metric=metric,
                value=float(number) if is_number else None,
                unit=SCORE.name,
                higher_is_better=next((each for each in directions if each is not None), None),
                measured_at=measured_at,
                failure=None if is_number else f"the score is {number}"[:80],
                extra=to_json(about_run | about_score),
            )


READER = Reader(
    format="lm-eval",
    kind="benchmark",
    title="a results file of lm-eval",
    notes=(
        "Each score of each task, in the direction that the file states. The task, filter, shots, `limit`, chat "
        "template, type and adapter tell series apart. Other model arguments are not kept, since they may hold a key."
    ),
    schemas=("lm-eval",),
    matches=matches,
    read=read,
    settings=("metrics", "higher_is_better"),
)
