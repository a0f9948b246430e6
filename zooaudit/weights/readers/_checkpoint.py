"""Puts a checkpoint's rows together from the surveys of its files. Only `config.json` is opened here."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from zooaudit.core.rows import Field, Problem, Wrapper
from zooaudit.core.wording import counted
from zooaudit.reading.contract import Batch, Rejected, Rows
from zooaudit.reading.input import Companion, Input
from zooaudit.reading.survey import Survey
from zooaudit.weights.readers._shards import Listed
from zooaudit.weights.rows import Checkpoint, Metadata, Tensor
from zooaudit.weights.scan import weights_digest

MOST_TENSORS = 200_000
MOST_ITEMS = 64
CONFIG = "config"
_CONFIG_KEYS = ("architectures", "model_type", "dtype", "torch_dtype")


class Shared(NamedTuple):
    """Elements that several tensors of a file have in common, and that are parameters only once."""

    elements: int


class Contents(NamedTuple):
    tensors: list[Tensor]
    metadata: dict[str, Metadata]
    parameters: int


def read(source: Input, framework: str) -> Rows:
    contents = yield from gather(source)
    yield from rows(contents, framework)
    if CONFIG in source.companions:
        yield from _config(source.companions[CONFIG])


def gather(source: Input) -> Generator[tuple[Any, ...], None, Contents]:
    """Yields the problems and fields of all files first, since those are kept even if one file is rejected."""
    shards = {role: each for role, each in source.companions.items() if role != CONFIG}
    surveys: dict[str | None, Survey] = {None: source.survey, **{role: each.survey for role, each in shards.items()}}
    yield from source.survey.rows(Wrapper)
    yield from dict.fromkeys(field for survey in surveys.values() for field in survey.rows(Field))
    for role, survey in surveys.items():
        yield from (problem._replace(companion=role) for problem in survey.rows(Problem))
    if source.survey.rejection:
        raise Rejected.because(source.survey.rejection)
    _require_shards(source, shards)
    _require_listed_tensors(source.survey, shards)
    tensors = [tensor for survey in surveys.values() for tensor in survey.rows(Tensor)]
    if len(surveys) > 1 and (repeated := [name for name, n in Counter(t.name for t in tensors).items() if n > 1]):
        message = f"more than one shard holds the tensor {repeated[0]}{_and_more(len(repeated))}"
        yield Problem("repeated_tensor", message, partial=False)
    metadata = {row.key: row for survey in reversed(surveys.values()) for row in survey.rows(Metadata)}
    shared = sum(row.elements for survey in surveys.values() for row in survey.rows(Shared))
    return Contents(tensors, metadata, sum(tensor.elements for tensor in tensors) - shared)


def rows(contents: Contents, framework: str, file_type: str | None = None) -> Rows:
    """A file with no tensor, such as a vocabulary or saved training settings, is no model."""
    tensors, metadata, parameters = contents
    yield from metadata.values()
    if tensors:
        sizes = [tensor.bytes for tensor in tensors]
        size = None if None in sizes else sum(filter(None, sizes))
        yield Batch(Tensor, tensors)
        yield Checkpoint(framework, parameters, weights_digest(tensors), size, file_type)


def metadata_row(key: str, value: Any) -> Metadata:
    if isinstance(value, list):
        return Metadata(key, json.dumps(value, ensure_ascii=False) if len(value) <= MOST_ITEMS else None, len(value))
    return Metadata(key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def require_few_tensors(count: int) -> None:
    if count > MOST_TENSORS:
        raise Rejected("over_limit", f"it lists {count:,} tensors, which is over the limit of {MOST_TENSORS:,}")


def _require_shards(source: Input, shards: dict[str, Companion]) -> None:
    for name, cause in source.absent.items():
        raise Rejected("missing_shard", f"its shard {name} {cause}{_and_more(len(source.absent))}")
    for name, shard in shards.items():
        if problem := shard.survey.rejection:
            raise Rejected(problem.code, f"in its shard {name}: {problem.message}")
        if shard.survey.text is None and shard.is_lfs_pointer():
            raise Rejected("lfs_pointer", f"its shard {name} is a Git LFS pointer: run `git lfs pull`")
        if shard.survey.text is None:
            raise Rejected("missing_shard", f"its shard {name} is not in the format of this checkpoint")


def _require_listed_tensors(index: Survey, shards: dict[str, Companion]) -> None:
    for shard, expected in index.rows(Listed):
        found = {tensor.name for tensor in shards[shard].survey.rows(Tensor)} if shard in shards else set()
        if missing := [name for name in expected if name not in found]:
            message = f"the index lists the tensor {missing[0]} in {shard}, which lacks it{_and_more(len(missing))}"
            raise Rejected("missing_tensor", message)


def _and_more(count: int) -> str:
    return f" (and {counted(count - 1, 'other')})" * (count > 1)


def _config(file: Companion) -> Iterator[Metadata | Problem]:
    try:
        with file.text() as text:
            config = text.document()
    except Rejected as error:
        yield error.problem._replace(severity="warning", partial=False, companion=CONFIG)
        return
    if isinstance(config, dict):
        yield from (metadata_row(f"config.{key}", config[key]) for key in _CONFIG_KEYS if config.get(key))
