"""Runs the readers without a warehouse."""

import hashlib
import io
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from zooaudit.core.arrow import UNSTORABLE, to_batch
from zooaudit.core.limits import Limits
from zooaudit.core.rows import Problem
from zooaudit.reading import batches
from zooaudit.reading.contract import Rejected
from zooaudit.reading.identify import identify
from zooaudit.subjects import readers


@dataclass
class Result:
    format: str | None
    status: str = "ok"
    rows: dict = field(default_factory=lambda: defaultdict(list))

    def __getitem__(self, row_type):
        return self.rows[row_type]

    @property
    def problems(self):
        return self.rows[Problem]


def read(content, name="file", siblings=None, limits=None, **settings):
    """Identify and read `content`; `siblings` maps the names of files beside it to their content."""
    files = {key: as_bytes(value) for key, value in {**(siblings or {}), name: content}.items()}
    data, limits = files[name], limits or Limits()
    identity = identify(io.BytesIO(data), len(data), name, settings, limits, readers().values())
    if identity.format is None:
        result = Result(None, "rejected" if identity.problem and identity.problem.severity != "note" else "skipped")
        result.problems.extend(filter(None, [identity.problem]))
        return result
    reader, result = readers()[identity.format], Result(identity.format)
    companions = {
        role: batches.companion(partial(io.BytesIO, body), len(body), hashlib.sha256(body).hexdigest(), limits)
        for role, other in (reader.companions(name) if reader.companions else {}).items()
        if other != name and (body := files.get(other)) is not None
    }
    opener = partial(io.BytesIO, data)
    opened = batches.open_input(opener, len(data), limits, binary=reader.binary, offset=identity.offset)
    try:
        for row_type, rows in batches.batches(reader, opened, companions, settings):
            try:
                result[row_type].extend(row_type(**row) for row in to_batch(row_type, rows).to_pylist())
            except UNSTORABLE as error:
                raise Rejected("unstorable_value", str(error)) from None
    except Rejected as rejection:
        result.status = "rejected"
        result.rows = defaultdict(list, {kind: result[kind] for kind in batches.KEPT_WHEN_REJECTED})
        result.problems.append(rejection.problem)
    else:
        result.status = "partial" if any(problem.partial for problem in result.problems) else "ok"
    return result


def read_files(files, **settings):
    """The same for {name: content}, lead file first."""
    name = next(iter(files))
    return read(files[name], name, files, **settings)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content
