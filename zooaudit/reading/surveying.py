"""Takes the survey of a file while it is hashed, and later hands it to the reader."""

import io
import json
import traceback
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, BinaryIO, NamedTuple

from zooaudit.core.limits import Limits
from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Reader, Rejected, rejection_for
from zooaudit.reading.input import Absence, Input, Opening
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.survey import Survey
from zooaudit.reading.unwrap import unwrapped


class Surveyed(NamedTuple):
    sha256: str
    survey: Survey


def survey_file(reader: Reader, raw: BinaryIO, size: int, limits: Limits) -> Surveyed:
    """Only a gzip file is read twice: once for its hash, and once to unpack it."""
    assert reader.survey
    rows: dict[str, list[Any]] = defaultdict(list)
    file = OnePass(raw, size, hashed=True)
    try:
        with unwrapped(raw, size, limits, binary=True) as (stream, _, end, wrappers):
            rows["Wrapper"] += wrappers
            for row in reader.survey(OnePass(stream, end) if wrappers else file):
                rows[type(row).__name__].append(row)
    except OSError:
        raise
    except (Rejected, RecursionError, MemoryError) as error:
        rows[Rejected.__name__].append(rejection_for(error).problem)
    except Exception as error:
        message = f"a bug in zooaudit's {reader.format} reader: {error!r}"
        problem = Problem("reader_crashed", message, text=traceback.format_exc(), severity="error")
        rows[Rejected.__name__].append(problem)
    return Surveyed(file.sha256(), Survey(json.dumps(rows, separators=(",", ":"))))


@contextmanager
def with_survey(
    reader: Reader, opened: AbstractContextManager[Input], survey: Survey, absent: Mapping[str, Absence]
) -> Iterator[Input]:
    """The file is not opened for a reader that needs only surveys: on a remote source that would fetch it again."""
    with nullcontext(Input(io.BytesIO(), 0, 0, Opening(b""))) if reader.reads_only_surveys else opened as source:
        source.survey, source.absent = survey, absent
        yield source
