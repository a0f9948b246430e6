"""Gives each column of a table its role: by the mapping where it says so, else by the header and the first cells."""

import re
from typing import Any

from zooaudit.core.units import split_unit
from zooaudit.core.vocabulary import is_one_of, kind_of_name, mentions, vocabulary
from zooaudit.reading.header import column_name
from zooaudit.results.documents.table import HEADING, HEADINGS, NUMBER, Table
from zooaudit.results.mapping import Mapping, is_pattern, key, pattern
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.headers import MEASURED, Header, Words, label_name, read_header, spellings
from zooaudit.results.measuring.plans import Plan, Value

CORE = frozenset({"model", "device", "metric", "unit", "measured_at"})
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def bind(table: Table, mapping: Mapping, words: Words) -> Plan:
    return _Binder(table, mapping, words).bind()


class _Binder:
    def __init__(self, table: Table, mapping: Mapping, words: Words) -> None:
        self.table, self.mapping, self.words, self.plan = table, mapping, words, Plan(mapping)
        self.by_key = {key(name): name for name in reversed(table.columns)}
        self.free = {name: None for name in table.columns if not self._is_ignored(name)}

    def bind(self) -> Plan:
        plan, mapping = self.plan, self.mapping
        for ours, theirs in mapping.columns.items():
            if column := self._named(theirs):
                self._take(ours, column)
                plan.exact.add(ours)
        for name in self.table.keys:
            self._take(name, name)
        for name in ("where", "failed_if"):
            rules = {self._named(column): rule for column, rule in getattr(mapping, name).items()}
            setattr(plan, name, {column: rule for column, rule in rules.items() if column})
        self._stated_values()
        kept = [column for name in mapping.context for column in self._matching(name)]
        for column in kept:
            self.free.pop(column, None)
        self._by_spelling()
        for column in filter(None, map(self._named, mapping.identity)):
            if column in self.free:
                self._take(column_name(column).strip("()"), column, is_label=True)
        self._date_column()
        if plan.is_long:
            column = plan.roles.pop("value")
            plan.values = [Value(column, unit=split_unit(column)[1])]
        elif not mapping.values:
            self._inferred_values()
        if not plan.values and plan.roles.keys() & {"status", "error"}:
            plan.values = [
                self._value(None, name, rule) for name, rule in mapping.values.items() if not is_pattern(name)
            ]
        self._tell_values_apart()
        plan.context = [*kept, *(name for name in self.free if name not in self.table.inner)]
        plan.candidates = self._candidates()
        return plan

    def _is_ignored(self, name: str) -> bool:
        return any(key(rule) == key(name) or pattern(rule).fullmatch(name) for rule in self.mapping.ignore)

    def _named(self, name: str) -> str | None:
        """A name that ends in `?` may be missing."""
        column = name if name in self.table.columns else self.by_key.get(key(name.removesuffix("?")))
        if column is None and not name.endswith("?"):
            self.plan.missing.append(name)
        return column

    def _matching(self, name: str) -> list[str]:
        if (column := name if name in self.table.columns else self.by_key.get(key(name))) or not is_pattern(name):
            return [column] if column else []
        return [each for each in self.free if pattern(name).fullmatch(each) and not self._is_structure(each)]

    def _take(self, ours: str, column: str, *, is_label: bool = False) -> None:
        is_role = ours in vocabulary()["roles"] and not is_label
        (self.plan.roles if is_role else self.plan.identity)[ours] = column
        self.free.pop(column, None)

    def _is_structure(self, name: str) -> bool:
        is_nested = self.table.kind == "records" and isinstance(self.table.columns[name][0], dict | list)
        return is_nested or name in (HEADING, HEADINGS, NUMBER)

    def _stated_values(self) -> None:
        for name, rule in self.mapping.values.items():
            for column in self._matching(name):
                found = pattern(name).fullmatch(column)
                self.plan.values.append(self._value(column, column, rule, found.groupdict() if found else {}))
                self.free.pop(column, None)

    def _value(self, column: str | None, name: str, rule: dict[str, Any], captured: Any = None) -> Value:
        labels = {**(captured or {}), **rule.get("labels", {})}
        metric, unit = rule.get("metric") or labels.pop("metric", None), rule.get("unit") or labels.pop("unit", None)
        header = self._header(name)
        if not metric and not labels:
            labels = header.labels
        elif not metric and captured:  # the header is a device's name or the like, and no metric
            metric = known.dimension if (known := self.words.unit(unit or header.unit)) else header.metric
        metric = metric or (None if self._names_metrics() or key(name) == "value" else header.metric)
        return Value(column, metric, unit or header.unit, rule.get("higher_is_better"), labels, bool(unit))

    def _names_metrics(self) -> bool:
        """A column names the metric of each row."""
        return "metric" in self.plan.roles or any(
            self.by_key.get(each) in self.free for each in ("metric", "metricname")
        )

    def _header(self, name: str) -> Header:
        sample = self.table.sample(name) if name in self.table.columns else []
        return read_header(name, self.words, cells.usual_unit(sample))

    def _by_spelling(self) -> None:
        plan = self.plan
        keys: dict[str, list[str]] = {}
        may_be_long = self.table.kind != "page" or sum(key(ours) in self.by_key for ours in CORE) >= 3
        for name in self.free:
            if name not in self.table.inner:
                is_value = key(split_unit(name)[0]) == "value" and may_be_long
                keys.setdefault("value" if is_value else key(name), []).append(name)
        plan.is_long = not self.mapping.values and ("value" in plan.roles or (may_be_long and "value" in keys))
        tables = ("roles", "labels") if plan.is_long else ("roles", "more_roles", "labels", "more_labels")
        written = [key(name) for name in self.table.written]
        for ours, others in spellings(*tables).items():
            if ours in plan.roles or ours in plan.identity or (ours == "value" and not plan.is_long):
                continue
            if not plan.is_long and ours in vocabulary()["more_labels"]:  # as in infer_batch_size
                others = [
                    *others,
                    *(
                        each
                        for each in keys
                        if each.endswith(("batchsize", "imgsize")) and any(map(each.endswith, others))
                    ),
                ]
            found = (name for each in others for name in keys.get(each, ()) if name in self.free)
            if column := next((name for name in found if plan.is_long or self._suits(ours, name)), None):
                if ours not in self.mapping.labels:
                    self._take(ours, column)
                if key(column) == key(ours) or ours == "value":
                    plan.exact.add(ours)
                if (
                    plan.is_long
                    and max(len(keys["value" if ours == "value" else key(column)]), written.count(key(column))) > 1
                ):
                    plan.ambiguity = f"more than one column is named {ours}; rename one, or choose with `columns`"

    def _suits(self, ours: str, name: str) -> bool:
        """In a wide table, `precision` may be a score, `GPU` a time and `status` a word such as "beta"."""
        sample = self.table.sample(name)
        if self._is_structure(name):
            return ours == "error"
        if ours == "status":
            return key(name) != "status" or any(map(cells.is_verdict, sample))
        if ours == "measured_at":
            return cells.are_times(sample)
        if ours in ("model", "device", "runtime", "metric", "error"):
            return not cells.are_numbers(sample) or (
                key(name) == ours and ours != "error" and not cells.has_fraction(sample)
            )
        return not (ours == "precision" and cells.has_fraction(sample))

    def _date_column(self) -> None:
        """Dates under any header, unless it says that they are not those of the results."""
        for name in () if "measured_at" in self.plan.roles else self.free:
            if name in self.table.inner or mentions(name, "release released publish(ed)? expir(y|es) due birth"):
                continue
            sample = self.table.sample(name)
            is_named = (
                mentions(name, "date day datetime timestamp time ts when night at 日期") and not split_unit(name)[1]
            )
            if (
                sample
                and (is_named or all(map(_ISO_DAY.match, sample)))
                and cells.are_times(sample, mentions(name, "time"))
            ):
                return self._take("measured_at", name)
        return None

    def _inferred_values(self) -> None:
        plan, table = self.plan, self.table
        self._first_column()
        by_row = "metric" in plan.roles
        if by_row and not self.mapping.is_stated:
            named = {name: read_header(name, self.words) for name in table.sample(plan.roles["metric"])}
            known = [name for name, header in named.items() if header.is_known and not header.no_result]
            plan.where[plan.roles["metric"]], plan.is_plain = known, bool(known)
        for name in [name for name in self.free if self._may_hold_results(name, by_row)]:
            sample = table.sample(name)
            header = self._header(name)
            if reason := self._no_result(header, name, sample, by_row):
                if sample:
                    plan.left_out[name] = reason
                continue
            metric = None if by_row and not header.is_known else header.metric
            plan.values.append(Value(name, metric, header.unit, header.higher_is_better, header.labels))
            # Settings in JSON have names like those of results, such as "fps": 30.
            is_figure = (
                table.kind != "records" or cells.has_fraction(sample) or (header.unit and self.words.meaning(name).kind)
            )
            plan.is_plain |= (
                header.is_known and bool(is_figure) and (any(map(cells.is_number, sample)) or "status" in plan.roles)
            )
            del self.free[name]
        if not plan.values and {"status", "model"} <= plan.roles.keys():
            verdicts = table.sample(plan.roles["status"])
            plan.is_plain = any(cell.lower().startswith(("pass", "fail")) for cell in verdicts)
            plan.values = [Value(None, cells.PASSED)] * plan.is_plain
        names = {"model", "metric", "device", "runtime"} if table.kind == "page" else {"model", "device"}
        plan.is_plain &= bool(plan.values) and bool(plan.roles.keys() & names or self._is_dated_log())

    def _may_hold_results(self, name: str, by_row: bool) -> bool:
        if self._is_structure(name):
            return False
        parent = name.rpartition(".")[0]
        if name in self.table.inner and not (
            mentions(parent, vocabulary()["words"]["wrapper"]) or read_header(parent, self.words).is_known
        ):
            return False
        sample = self.table.sample(name)
        return (
            any(map(cells.is_number, sample))
            if by_row
            else cells.are_numbers(sample) or all(map(cells.FAILED.match, sample))
        )

    def _is_dated_log(self) -> bool:
        """Such as `date,latency_ms`, where the path names the model."""
        has_unit = any(
            self.words.unit(value.unit) and self.words.meaning(value.metric or "").kind for value in self.plan.values
        )
        return "measured_at" in self.plan.roles and has_unit

    def _no_result(self, header: Header, name: str, sample: list[str], by_row: bool) -> str | None:
        unit = self.words.unit(header.unit or cells.usual_unit(sample))
        if header.no_result or by_row:
            return header.no_result
        if header.is_known and (unit or not is_one_of(header.metric, "size")):
            return None
        is_share = unit and unit.dimension not in MEASURED and unit.name == "%"
        if is_share or (cells.has_fraction(sample) and not is_one_of(name, "size")):
            return None
        return "whole numbers under a header that names no metric"

    def _first_column(self) -> None:
        """People put what a row is about first, under any header."""
        plan, first = self.plan, next(iter(self.table.columns), "")
        if self.table.kind not in ("page", "sheet") or "metric" in plan.roles or "model" in plan.exact:
            return
        sample = self.table.sample(first)
        is_open = first in self.free or first in (plan.identity.get("backbone"), plan.roles.get("model"))
        if not sample or not is_open or cells.are_numbers(sample):
            return
        headers = [read_header(name, self.words) for name in sample[:20]]
        kinds = [kind_of_name(name) for name in sample[:20]]
        has_metrics = any(self._header(name).is_known for name in self.free if name != first)
        if not has_metrics and 2 * sum(each.is_known and not each.no_result for each in headers) >= len(headers):
            role = "metric"
        elif first not in self.free and "model" in plan.roles:
            return
        elif kinds[0] and kinds.count(kinds[0]) == len(kinds):
            role = kinds[0]
        elif not mentions(first, vocabulary()["words"]["not_a_model"]):
            role = "model"
        else:
            return
        if role not in plan.roles:
            plan.identity.pop("backbone", None) if plan.identity.get("backbone") == first else None
            plan.roles.pop("model", None) if plan.roles.get("model") == first else None
            self._take(role, first)

    def _tell_values_apart(self) -> None:
        """Two columns never feed one series."""
        values = self.plan.values
        series = [(value.metric, tuple(value.labels.items())) for value in values]
        for place, value in enumerate(values):
            if series.count(series[place]) > 1 and value.column:
                name = (
                    "device" if kind_of_name(value.column) == "device" and "device" not in self.plan.roles else "column"
                )
                values[place] = value._replace(labels={**value.labels, name: value.column})
        if not any(value.column for value in values):
            self.plan.values = list(dict(zip(series, values, strict=True)).values())

    def _candidates(self) -> list[str]:
        """Headings first, then names, then numbers. A figure that varies between repeats is none."""
        words, ranked = vocabulary()["words"], []
        for name in self.free:
            is_object = self.table.kind == "records" and isinstance(self.table.columns[name][0], dict)
            if is_object or mentions(name, words["context"]) or mentions(name, words["repeat"]):
                continue
            sample = self.table.sample(name)
            if not cells.are_numbers(sample) and not any(cell.startswith("[") for cell in sample[:1]):
                ranked.append(({HEADING: 0, HEADINGS: 3, NUMBER: 4}.get(name, 1), name))
                continue
            header = read_header(name, self.words)
            is_setting = header.no_result in ("a setting", "an id, a version or a year") or label_name(
                name
            ) in spellings("more_labels")
            is_figure = header.is_known or cells.has_fraction(sample) or sample[0].startswith("[")
            if name == NUMBER or is_setting or (not is_figure and header.no_result in (None, "a count")):
                ranked.append((4 if name == NUMBER else 2, name))
        return [name for _, name in sorted(ranked, key=lambda pair: pair[0])]
