"""Gives each column of a table its role: by the mapping where it says so, else by the header and the first cells."""

import re
from typing import Any

from zooaudit.core.units import split_unit
from zooaudit.core.vocabulary import is_one_of, kind_of_name, mentions, vocabulary
from zooaudit.reading.header import column_name
from zooaudit.results.documents.table import HEADING, HEADINGS, NUMBER, Table
from zooaudit.results.mapping import Mapping, is_pattern, key, pattern
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.headers import Words, label_name, read_header, spellings
from zooaudit.results.measuring.plans import Draft, Plan, Value
from zooaudit.results.measuring.wide import infer_values

CORE = frozenset({"model", "device", "metric", "unit", "measured_at"})
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def bind(table: Table, mapping: Mapping, words: Words) -> Plan:
    return _Binder(table, mapping, words).bind()


class _Binder(Draft):
    def bind(self) -> Plan:
        plan, mapping = self.plan, self.mapping
        for ours, theirs in mapping.columns.items():
            if column := self._named(theirs):
                self.take(ours, column)
                plan.exact.add(ours)
        for name in self.table.keys:
            self.take(name, name)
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
                self.take(column_name(column).strip("()"), column, is_label=True)
        self._date_column()
        if not plan.is_long:
            self._by_content()
        if plan.is_long:
            column = plan.roles.pop("value")
            plan.values = [Value(column, unit=split_unit(column)[1])]
        elif not mapping.values:
            infer_values(self)
        if not plan.values and plan.roles.keys() & {"status", "error"}:
            plan.values = [
                self._value(None, name, rule) for name, rule in mapping.values.items() if not is_pattern(name)
            ]
        self._tell_values_apart()
        plan.context = [*kept, *(name for name in self.free if name not in self.table.inner)]
        plan.candidates = self._candidates()
        return plan

    def _named(self, name: str) -> str | None:
        """A name that ends in `?` may be missing."""
        column = name if name in self.table.columns else self.by_key.get(key(name.removesuffix("?")))
        if column is None and not name.endswith("?"):
            self.plan.missing.append(name)
        return column

    def _matching(self, name: str) -> list[str]:
        if (column := name if name in self.table.columns else self.by_key.get(key(name))) or not is_pattern(name):
            return [column] if column else []
        return [each for each in self.free if pattern(name).fullmatch(each) and not self.is_structure(each)]

    def _stated_values(self) -> None:
        for name, rule in self.mapping.values.items():
            for column in self._matching(name):
                found = pattern(name).fullmatch(column)
                self.plan.values.append(self._value(column, column, rule, found.groupdict() if found else {}))
                self.free.pop(column, None)

    def _value(self, column: str | None, name: str, rule: dict[str, Any], captured: Any = None) -> Value:
        labels = {**(captured or {}), **rule.get("labels", {})}
        metric, unit = rule.get("metric") or labels.pop("metric", None), rule.get("unit") or labels.pop("unit", None)
        header = self.header(name)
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
                    self.take(ours, column)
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
        if self.is_structure(name):
            return ours == "error"
        if ours == "status":
            return key(name) != "status" or any(map(cells.is_verdict, sample))
        if ours == "measured_at":
            return self.table.kind == "text" or cells.are_times(sample)  # a date that cannot be read is reported
        if ours == "model" and self.table.kind == "page" and cells.are_links(sample):
            return False
        if ours in ("model", "device", "runtime", "metric", "error"):
            return not cells.are_numbers(sample) or (
                key(name) == ours and ours != "error" and not cells.has_fraction(sample)
            )
        return not (ours == "precision" and cells.has_fraction(sample))

    def _by_content(self) -> None:
        """A column of nothing but the names of precisions, runtimes or devices, under any header."""
        for name in [name for name in list(self.free)[1:] if name not in self.table.inner]:
            sample = self.table.sample(name)[:20]
            is_listed = mentions(name, f"{vocabulary()['words']['context']} train(ing)? primary")
            for kind, names in () if is_listed or not sample else vocabulary()["names"].items():
                is_open = kind not in {*self.plan.roles, *self.plan.identity, *self.mapping.labels}
                if is_open and name in self.free and all(is_one_of(cell, names) for cell in sample):
                    self.take(kind, name)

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
                return self.take("measured_at", name)
        return None

    def _tell_values_apart(self) -> None:
        """Two columns never feed one series."""
        values = self.plan.values
        series = [(value.metric, tuple(value.labels.items())) for value in values]
        for place, value in enumerate(values):
            if series.count(series[place]) > 1 and value.column:
                kind = kind_of_name(value.column)
                is_whole = kind == "device" or (kind and is_one_of(value.column, vocabulary()["names"][kind]))
                is_open = kind not in {*self.plan.roles, *self.plan.identity, *self.mapping.labels, *value.labels}
                name = kind if kind and is_whole and is_open else "column"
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
