"""Proposes `[[results]]` blocks for files that are not read without one, and tells such files by their first bytes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from zooaudit.core.vocabulary import is_one_of, kind_of_name, mentions, vocabulary, words_of
from zooaudit.results.documents.table import Table, as_text
from zooaudit.results.mapping import Mapping, key
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.headers import Words, read_header, spellings
from zooaudit.results.measuring.roles import bind

Block = dict[str, Any]
MOST_KEYS = 2000  # an object with more is a vocabulary or an index
_KEY_AND_NUMBER = re.compile(
    r"""([^\s"'{,:-][^\n"'{:]{0,60})["']?[ \t]*:[ \t\xa0]*["']?(-?\d[\d.]*(?: ?[%a-z/]{1,8})?)"""
)
_KEY_AND_MORE = re.compile(r"""([^\s"'{,:-][^\n"'{:]{0,60})["']?[ \t]*:\s*[-\[{\s]*["']?[\w.-]+["']?: ?(\d+\.\d+)""")


def is_result(name: str, cell: Any, words: Words) -> bool:
    """Settings have names like those of results, so a whole number also needs a metric and a unit."""
    if isinstance(cell, bool | dict | list) or not cells.is_number(text := as_text(cell)):
        return False
    header = read_header(name, words, cells.usual_unit([text]))
    if not header.is_known or header.no_result:
        return False
    return cells.has_fraction([text]) or bool(header.unit and words.meaning(words_of(name)).kind)


def result_keys(text: str, words: Words) -> list[str]:
    """The keys of results near the start of a JSON or YAML document, found without parsing it."""
    pairs = {name.strip(): number for rule in (_KEY_AND_NUMBER, _KEY_AND_MORE) for name, number in rule.findall(text)}
    if len(pairs) > MOST_KEYS // 4:
        return []
    found = [name for name, number in pairs.items() if is_result(name, number, words)]
    has_rows = "value" in pairs and re.search(r"""\b(unit|metric)["']?[ \t]*:""", text)
    return found or (["value"] if has_rows else [])


def for_tables(tables: Iterable[Table], words: Words) -> list[Block]:
    """For tables of models whose headers name no metric. Their numbers land as written."""
    values: dict[str, Block] = {}
    for table in tables:
        plan = bind(table, Mapping(), words)
        if "model" in plan.roles and key(plan.roles["model"]) in spellings("roles", "more_roles")["model"]:
            values |= {value.column: {} for value in plan.values if value.column}
    return [{"values": values}] if values else []


class Site(NamedTuple):
    """An object of a document that holds results."""

    steps: tuple[str | None, ...]
    """The keys that lead to it; None is an item of a list."""
    fields: dict[str, Any]
    values: dict[str, str]
    """Each field with a result, and the header that says what it is. That is empty if the row itself says so."""
    above: tuple[tuple[int, dict[str, Any]], ...]
    """The objects on the way to it, each with the number of its steps."""
    document: int = 0


def sites(node: Any, words: Words, steps: tuple[str | None, ...] = (), above: tuple[Any, ...] = ()) -> Iterator[Site]:
    if isinstance(node, list):
        for item in node:
            if isinstance(item, dict | list):
                yield from sites(item, words, (*steps, None), above)
    if not isinstance(node, dict) or len(node) > MOST_KEYS:
        return
    own_key = next((step for step in reversed(steps) if step is not None), "")
    if cells.is_number(as_text(node.get("value"))):
        if _names_a_metric(own_key, words):
            yield Site(steps, node, {"value": own_key}, above)
        elif words.unit(as_text(node.get("unit"))) or _metric_field(node, words):
            yield Site(steps, node, {"value": ""}, above)
        return
    values = {name: name for name, cell in node.items() if is_result(name, cell, words)}
    for name, child in node.items():
        if not isinstance(child, dict | list):
            continue
        inner = {each: f"{name}.{each}" for each in child} if isinstance(child, dict) and "value" not in child else {}
        is_metrics = is_one_of(name, "metrics")  # under that key, a score may be a whole number
        inner = {
            each: path
            for each, path in inner.items()
            if is_result(path, child[each], words)
            or (is_metrics and _names_a_metric(each, words) and _is_figure(each, child[each], words))
        }
        is_part = [
            is_one_of(each, vocabulary()["words"]["statistic"]) or _names_a_metric(each, words) for each in inner
        ]
        if inner and _names_a_metric(name, words) and not any(is_part):  # as in latency_ms: {resnet: 1.5, vgg: 4.2}
            for each in inner:
                yield Site((*steps, name, each), {}, {"value": name}, (*above, (len(steps), node)))
        elif inner and (_names_a_metric(name, words) or mentions(name, vocabulary()["words"]["wrapper"])):
            is_wrapper = not _names_a_metric(name, words)
            others = [each for each in child if is_wrapper and _is_figure(each, child[each], words)]
            paths = [*inner.values(), *(f"{name}.{each}" for each in others if not read_header(each, words).no_result)]
            values |= {path: path for path in paths}
        else:
            yield from sites(child, words, (*steps, name), (*above, (len(steps), node)))
    if values:
        yield Site(steps, node, values, above)


def _names_a_metric(name: str, words: Words) -> bool:
    header = read_header(name, words)
    return header.is_known and not header.no_result and not is_one_of(name, vocabulary()["words"]["wrapper"])


def _is_figure(name: str, cell: Any, words: Words) -> bool:
    text = as_text(cell)
    return cells.has_fraction([text]) or (cells.is_number(text) and words.meaning(name).unitless)


def _metric_field(fields: dict[str, Any], words: Words) -> str | None:
    names = (name for name in ("metric", "name", "type") if isinstance(fields.get(name), str))
    return next((name for name in names if name == "metric" or _names_a_metric(fields[name], words)), None)


def for_documents(documents: Sequence[Any], words: Words) -> list[Block]:
    """For JSON or YAML documents of one layout: a block for each place at which they keep results."""
    groups: list[tuple[tuple[bool, ...], set[str], list[Site]]] = []
    for number, document in enumerate(documents):
        for site in sites(document, words):
            shape, names = tuple(step is None for step in site.steps), set(site.values.values())
            group = next((group for group in groups if group[0] == shape and group[1] & names), None)
            if group is None:
                groups.append(group := (shape, set(), []))
            group[1].update(names)
            group[2].append(site._replace(document=number))
    blocks: dict[tuple[str, str], Block] = {}
    for members in _with_siblings([members for _, _, members in groups]):
        block = _block(members, words)
        merged = blocks.setdefault((block["rows"], str(block["columns"])), block)
        merged["values"] |= block["values"]
    return [{name: part for name, part in _without_extremes(block).items() if part} for block in blocks.values()]


def _with_siblings(groups: list[list[Site]]) -> Iterator[list[Site]]:
    """Where a group's keys are names, its `rows` also lead to the sites of other groups. Those must join it."""
    rest = sorted(groups, key=lambda members: -len({site.steps for site in members}))
    joined = []
    while rest:
        first, *rest = rest
        places = [set(keys) for keys in zip(*(site.steps for site in first), strict=True)]
        taken = [members for members in rest if all(_leads_to(places, site) for site in members)]
        rest = [members for members in rest if not any(members is each for each in taken)]
        joined.append((groups.index(first), [site for members in (first, *taken) for site in members]))
    return (members for _, members in sorted(joined, key=lambda pair: pair[0]))


def _leads_to(places: list[set[str | None]], site: Site) -> bool:
    return len(places) == len(site.steps) and all(
        step in keys or (len(keys) > 1 and step is not None) for keys, step in zip(places, site.steps, strict=True)
    )


def _block(members: list[Site], words: Words) -> Block:
    first = members[0]
    varies = [len({site.steps[place] for site in members}) > 1 for place in range(len(first.steps))]
    steps: list[str] = []
    for place, step in enumerate(first.steps):
        steps.append("*" if step is None else _step(members, place, steps, varies[place]))
    columns = _columns(members, steps, words)
    own = {key(name) for name in first.fields if name != columns.get("metric")}
    has_model = "model" in columns or own & set(spellings("roles", "more_roles")["model"]) or "{model}" in steps
    for place, step in enumerate(steps):
        if step == "{}":
            by_document = Counter(name for name, _ in {(site.steps[place], site.document) for site in members})
            is_model = not has_model and max(by_document.values()) == 1  # a key in many files is no model's name
            steps[place] = next(
                f"{{{n}}}" for n in ["model"] * is_model + ["case", "group", f"key{place}"] if f"{{{n}}}" not in steps
            )
    values: dict[str, Block] = {}
    for site in members:
        for name, header in site.values.items():
            if key(name) not in map(key, values):  # a name also fits its other spellings
                values[name] = _value(header, words)
    return {"rows": ".".join(steps), "columns": columns, "values": values}


def _step(members: list[Site], place: int, earlier: list[str], varies: bool) -> str:
    """A key as it is, or a capture where keys are names. `{}` is a capture that has no name yet."""
    names = {str(site.steps[place]) for site in members}
    kind, votes = Counter(map(kind_of_name, names)).most_common(1)[0]
    parent = words_of(earlier[-1]) if earlier and earlier[-1][0] not in "{*" else ""
    wrappers = vocabulary()["words"]["wrapper"]
    is_plural = bool(re.fullmatch(r"[a-z_]+[^su]s", parent)) and not mentions(parent, wrappers)
    guesses = [kind if 2 * votes >= len(names) else None, parent[:-1] if is_plural else None]
    if not varies and (mentions(min(names), wrappers) or min(names) in members[0].values.values()):
        guesses = []
    guess = next((f"{{{name}}}" for name in guesses if name and f"{{{name}}}" not in earlier), None)
    return guess or ("{}" if varies else re.sub(r"[.*?\[\]{}]", "?", min(names)))


def _columns(members: list[Site], steps: list[str], words: Words) -> dict[str, str]:
    """The fields above the rows that say which model, device and so on they are about."""
    common: dict[str, str] | None = None
    for site in members:
        found = {}
        if "" in site.values.values() and (field := _metric_field(site.fields, words)):
            found["metric"] = field
        for depth, node in site.above:
            path = "".join(f"{site.steps[at]}." for at in range(depth) if steps[at][0] not in "{*")
            for role, name in _roles_in(node):
                if role != "model" or "model" not in found:  # the outermost name is the model's
                    found[role] = path + name
        own = {role for role, name in _roles_in(site.fields) if name != found.get("metric") and "." not in name}
        found |= {role: name for role, name in _roles_in(site.fields) if "." in name and role not in own}
        found = {role: name for role, name in found.items() if role not in own and f"{{{role}}}" not in steps}
        common = found if common is None else {role: name for role, name in common.items() if found.get(role) == name}
    return common or {}


def _roles_in(node: dict[str, Any]) -> Iterator[tuple[str, str]]:
    known = spellings("roles", "more_roles", "labels", "more_labels")
    roles = {each: role for role, keys in known.items() for each in keys if role not in ("value", "metric", "unit")}
    for name, cell in node.items():
        role = roles.get(key(name))
        if isinstance(cell, dict) and isinstance(cell.get("name"), str):  # as in device_info: {name: ...}
            role = next((each for each in ("device", "model", "runtime", "dataset") if mentions(name, each)), None)
            yield from [(role, f"{name}.name")] if role else ()
        elif role == "measured_at":
            yield from [(role, name)] if cells.are_times([as_text(cell)]) else ()
        elif role and role not in ("status", "error") and isinstance(cell, str | int) and "://" not in str(cell):
            yield role, name


def _value(name: str, words: Words) -> Block:
    header = read_header(name, words)
    rule = {"metric": header.metric, "unit": header.unit, "labels": header.labels}
    return {part: text for part, text in rule.items() if text and name}


def _without_extremes(block: Block) -> Block:
    """A minimum is left to the context where there is any other figure, and a maximum where there is a middle."""
    values = block["values"]

    def is_extreme(name: str) -> bool:
        others = (words_of(other) for other in values if other != name)
        middles = {re.sub(r"mean|avg|average|median|p50", "max", other) for other in others}
        return mentions(name, "min") or (mentions(name, "max") and words_of(name) in middles)

    return block | {"values": {name: rule for name, rule in values.items() if not is_extreme(name)} or values}
