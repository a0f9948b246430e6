"""`zooaudit inspect`."""

from typing import Any

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_json

MOST_ITEMS = 10


@click.command("inspect", short_help="Describe one artifact, or a model's folder; no warehouse.")
@click.argument("path", type=click.Path())
@_options.input_shapes
@_options.config
@_options.as_json
def command(path: str, input_shapes: dict[str, list[int]], config: str | None, as_json: bool) -> None:
    """Read the artifact at PATH, with its companions, and describe it. For a folder, describe each model in it: its
    variants, its licence, its package and what is wrong. Exits 0 whatever state it is in.

    \b
    Examples:
      zooaudit inspect tuning/cuda.log
      zooaudit inspect models/minilm
      zooaudit inspect net-symbol.json --input-shape data=1x3x224x224 --json
    """
    from zooaudit import api

    found = api.inspect(path, input_shapes=input_shapes, config=config)
    if as_json:
        say_json(found)
        return
    if any(isinstance(model, dict) for model in found.get("models") or ()):  # a file of results has only their names
        for model in found.pop("models"):
            _say_model(model)
    if "status" in found:
        _say_artifact(found)


def _say_model(model: dict[str, Any]) -> None:
    from zooaudit.cli._terminal import table
    from zooaudit.core.wording import counted, quantity

    variants = model["variants"]
    say(f"{model['model']}: {counted(len(variants), 'variant')}", "bold")
    rows = [
        (
            *(each["path"], each["precision"] or "?", quantity(each["bytes"], "bytes") if each["bytes"] else "?"),
            "?" if each["parameters"] is None else f"{each['parameters']:,}",
            "Git LFS pointer" if each["status"] == "pointer" else {True: "yes", False: "no"}.get(each["loads"], "?"),
            (each["sha256"] or "?")[:12],
        )
        for each in variants
    ]
    for line in table(("file", "precision", "size", "parameters", "loads", "SHA-256"), rows):
        say(f"  {line}")
    licenses = (f"{v['license']} ({v['license_origin']})" if v["license"] else "none is stated" for v in variants)
    about = {
        "licence": licenses,
        "owners": (owner for each in variants for owner in each["owners"]),
        "package": (f"{each['path']} ({each['role'].replace('_', ' ')})" for each in model["package"]),
        "findings": (f"{each['path']}: {each['message']}" for each in model["findings"]),
    }
    for name, lines in about.items():
        for number, line in enumerate(dict.fromkeys(lines)):
            say(f"  {'' if number else name:<10}{line}")


def _say_artifact(found: dict[str, Any]) -> None:
    status, problems = found.pop("status"), found.pop("problems")
    what = found.pop("format") or "in no format that zooaudit knows"
    say(f"{found.pop('path')}: {what}, {status}", {"rejected": "error", "partial": "warning"}.get(status, "bold"))
    found["problems"] = [f"line {p['line']}: {p['message']}" if p["line"] else p["message"] for p in problems]
    if "faults" in found:
        found["inputs"] = [f"{each['name']} {each['shape'] or ''}".strip() for each in found["inputs"]]
        found["faults"] = [f"{each['severity']}: {each['message']}" for each in found["faults"]]
    for name, value in found.items():
        for number, line in enumerate(_lines(name, value)):
            say(f"  {'' if number else name.removesuffix('_s').replace('_', ' '):<19}{line}")


def _lines(name: str, value: Any) -> list[str]:
    from zooaudit.cli._terminal import cell
    from zooaudit.core.wording import duration

    if isinstance(value, dict):
        value = [f"{key} {_lines(name, member)[0]}" for key, member in value.items()]
    if isinstance(value, list):
        items = [cell(item) for item in value[:MOST_ITEMS]]
        items += [f"and {len(value) - MOST_ITEMS:,} more"] * (len(value) > MOST_ITEMS)
        return [", ".join(items)] if 0 < len(", ".join(items)) < 90 and name not in ("problems", "faults") else items
    if value is None:
        return []
    return [duration(value) if name.endswith("_s") else f"{value:,}" if type(value) is int else cell(value)]
