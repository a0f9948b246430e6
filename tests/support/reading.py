"""Runs the readers without a warehouse."""

import hashlib
import io
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

from zooaudit.core.arrow import UNSTORABLE, to_batch
from zooaudit.core.limits import Limits
from zooaudit.core.rows import Problem
from zooaudit.ingest.pairing import named_paths
from zooaudit.reading import batches
from zooaudit.reading.contract import Rejected
from zooaudit.reading.identify import identify
from zooaudit.reading.input import Absence
from zooaudit.reading.survey import Survey
from zooaudit.reading.surveying import survey_file, with_survey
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
    return read_stream(partial(io.BytesIO, files[name]), len(files[name]), name, files, limits, **settings)


def read_stream(opener, size, name, files=None, limits=None, **settings):
    limits = limits or Limits()
    identity, survey = surveyed(opener, size, name, settings, limits)
    if identity.format is None:
        result = Result(None, "rejected" if identity.problem and identity.problem.severity != "note" else "skipped")
        result.problems.extend(filter(None, [identity.problem]))
        return result
    reader, result = readers()[identity.format], Result(identity.format)
    named = reader.named(name, survey) if reader.named else ()
    wanted = (reader.companions(name) if reader.companions else {}) | {other: other for other in named}
    companions = {}
    for role, other in wanted.items():
        if other != name and (body := (files or {}).get(other)) is not None:
            companion = batches.companion(
                partial(io.BytesIO, body), len(body), hashlib.sha256(body).hexdigest(), limits
            )
            its, its_survey = surveyed(companion.raw, len(body), other, {}, limits)
            companions[role] = replace(companion, survey=its_survey) if its.format == identity.format else companion
    inside = named_paths(name, named)
    absent = {
        other: Absence.MISSING if other in inside else Absence.OUTSIDE for other in named if other not in companions
    }
    opened = batches.open_input(
        opener, size, limits, binary=reader.binary, offset=identity.offset, encoding=settings.get("encoding")
    )
    opened = with_survey(reader, opened, survey, absent)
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


def surveyed(opener, size, name, settings, limits):
    with opener() as raw:
        identity = identify(raw, size, name, settings, limits, readers().values())
        reader = readers().get(identity.format)
        return identity, survey_file(reader, raw, size, limits).survey if reader and reader.survey else Survey()


def read_files(files, **settings):
    """The same for {name: content}, lead file first."""
    name = next(iter(files))
    return read(files[name], name, files, **settings)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content
