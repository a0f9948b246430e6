"""Finds the columns of results in a wide table for which no mapping names them."""

from zooaudit.core.vocabulary import is_one_of, kind_of_name, mentions, vocabulary
from zooaudit.results.documents.table import HEADING
from zooaudit.results.mapping import key
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.headers import Header, read_header
from zooaudit.results.measuring.plans import Draft, Value


def infer_values(draft: Draft) -> None:
    """Fills the plan's `values`, `left_out` and `is_plain`."""
    plan, table = draft.plan, draft.table
    if table.kind in ("page", "sheet") and "metric" not in plan.roles and "model" not in plan.exact:
        _first_column(draft)
    by_row = "metric" in plan.roles
    if by_row and not draft.mapping.is_stated:
        known = [name for name in table.sample(plan.roles["metric"]) if _is_metric(read_header(name, draft.words))]
        plan.where[plan.roles["metric"]], plan.is_plain = known, bool(known)
    headers = {name: draft.header(name) for name in draft.free if _may_hold_results(draft, name, by_row)}
    caption = None if by_row or any(map(_is_metric, headers.values())) else _caption(draft)
    for name, header in headers.items():
        sample = table.sample(name)
        if reason := header.no_result or (None if by_row or caption else _why_no_result(draft, name, header)):
            plan.left_out |= {name: reason} if sample else {}
            continue
        if caption:
            header = caption._replace(labels={kind_of_name(name) or "column": name})
        metric = None if by_row and not header.is_known else header.metric
        plan.values.append(Value(name, metric, header.unit, header.higher_is_better, header.labels))
        plan.is_plain |= header.is_known and _shows_results(draft, name, header)
        del draft.free[name]
    if not plan.values and {"status", "model"} <= plan.roles.keys():
        plan.is_plain = any(cell.lower().startswith(("pass", "fail")) for cell in table.sample(plan.roles["status"]))
        plan.values = [Value(None, cells.PASSED)] * plan.is_plain
    names = {"model", "metric", "device", "runtime"} if table.kind == "page" else {"model", "device"}
    plan.is_plain &= bool(plan.values) and bool(plan.roles.keys() & names or _is_dated_log(draft))


def _is_metric(header: Header) -> bool:
    return header.is_known and not header.no_result


def _caption(draft: Draft) -> Header | None:
    """A heading such as `Latency (ms)`, above a column for each device or data set."""
    if HEADING not in draft.table.columns or not (headings := draft.table.sample(HEADING)):
        return None
    header = read_header(headings[0], draft.words)
    is_whole = draft.words.unit(header.unit) or (
        draft.words.meaning(header.metric).unitless and "_" not in header.metric
    )
    return header if _is_metric(header) and is_whole else None


def _may_hold_results(draft: Draft, name: str, by_row: bool) -> bool:
    if draft.is_structure(name):
        return False
    if name in draft.table.inner:
        parent = name.rpartition(".")[0]
        if not (mentions(parent, vocabulary()["words"]["wrapper"]) or read_header(parent, draft.words).is_known):
            return False
    sample = draft.table.sample(name)
    if by_row:
        return any(map(cells.is_number, sample))
    return cells.are_numbers(sample) or all(map(cells.FAILED.match, sample))


def _why_no_result(draft: Draft, name: str, header: Header) -> str | None:
    sample = draft.table.sample(name)
    unit = draft.words.unit(header.unit or cells.usual_unit(sample))
    is_size = is_one_of(header.metric, "size") and not unit
    if not is_size and (header.is_known or cells.has_fraction(sample) or (unit and unit.name == "%")):
        return None
    return "whole numbers under a header that names no metric"


def _shows_results(draft: Draft, name: str, header: Header) -> bool:
    sample = draft.table.sample(name)
    # Settings in JSON have names like those of results, such as "fps": 30.
    if draft.table.kind == "records" and not cells.has_fraction(sample):
        return bool(header.unit and draft.words.meaning(name).kind)
    return any(map(cells.is_number, sample)) or "status" in draft.plan.roles


def _is_dated_log(draft: Draft) -> bool:
    """Such as `date,latency_ms`, where the path names the model."""
    words = draft.words
    has_unit = any(words.unit(value.unit) and words.meaning(value.metric or "").kind for value in draft.plan.values)
    return "measured_at" in draft.plan.roles and has_unit


def _first_column(draft: Draft) -> None:
    """People put what a row is about first, under any header."""
    plan, first = draft.plan, next(iter(draft.table.columns), "")
    sample = draft.table.sample(first)[:20] if first else []
    backbone, model = plan.identity.get("backbone"), plan.roles.get("model")
    are_names = 2 * sum(name[0].isalpha() for name in sample) > len(sample)
    if backbone and (first == backbone or not are_names) and (not model or key(model).startswith("arch")):
        for column in filter(None, (model, backbone)):
            draft.release(column)
        draft.take("model", backbone)
        return
    if not sample or not (first in draft.free or first == model) or cells.are_numbers(sample):
        return
    kinds = set(map(kind_of_name, sample))
    has_metrics = any(draft.header(name).is_known for name in draft.free if name != first)
    role: str | None
    if not has_metrics and 2 * sum(_is_metric(read_header(name, draft.words)) for name in sample) >= len(sample):
        role = "metric"
    elif first == model:
        role = None
    elif len(kinds) == 1 and None not in kinds:
        role = kinds.pop()
    else:
        role = None if mentions(first, vocabulary()["words"]["not_a_model"]) else "model"
    if role and role not in plan.roles:
        draft.release(first)
        draft.take(role, first)
