"""Reads and validates `zooaudit.toml`, and lets the command line's arguments override it."""

import codecs
import difflib
import os
import re
import tomllib
import zoneinfo
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson

from zooaudit.config.patterns import globs, pattern
from zooaudit.config.settings import Config, MailConfig, SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.core.limits import Limits
from zooaudit.core.units import parse_quantity

DEFAULT_FILE = "zooaudit.toml"
PathLike = str | os.PathLike[str]
_LOGIN = re.compile(
    r"""(?<=s3://)[^/\s:]*:\S*@                                 # a bucket has no port, so a colon starts a secret
      | (?<=://)[^/\s:@\[]*:(?!\d*\W)[^@\n]*@(?:[^/\s]*@)?      # a password, which may hold a slash or a space
      | (?<=://)[^/\s]*@""",
    re.VERBOSE,
)


def load(file: PathLike | None = None, zoos: Sequence[PathLike] = (), warehouse: PathLike | None = None) -> Config:
    """`file` defaults to `zooaudit.toml` in this folder, if there is one. `zoos` stand in for its sources."""
    path = Path(file or DEFAULT_FILE).absolute()
    config = _build(_parse(path), path) if file or path.exists() else Config(Path("warehouse").absolute())
    if warehouse:
        config = replace(config, warehouse=Path(warehouse).absolute())
    return replace(config, sources=_named(zoos, config.sources)) if zoos else config


def source_at(zoo: str) -> SourceConfig:
    """A folder or URL as a source with no settings."""
    url = _located(zoo, Path.cwd())
    return SourceConfig(_name(url), url)


def nearest(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name."""
    choices = sorted(known)
    near = difflib.get_close_matches(word, choices, 1, 0.5)
    return f"; did you mean `{near[0]}`?" if near else f"; choose from {', '.join(choices)}."


def _parse(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            text = data.decode("utf-16" if wide else "utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
        document = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}; `zooaudit init` writes a config.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    if fault := _violation(document):
        raise UsageError(f"{path}: {fault}")
    return document


def _violation(document: dict[str, Any]) -> str | None:
    import jsonschema_rs

    schema = orjson.loads(files("zooaudit.schemas").joinpath("config.json").read_bytes())
    plain = orjson.loads(orjson.dumps(document))  # TOML's dates become text
    if jsonschema_rs.is_valid(schema, plain):
        return None
    from jsonschema import Draft202012Validator

    error = min(Draft202012Validator(schema).iter_errors(plain), key=lambda e: e.validator != "additionalProperties")
    where = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)[1:]
    rule: Any = error.schema
    found: Any = error.instance
    if error.validator == "additionalProperties":
        key = next(key for key in found if key not in rule["properties"])
        return f"unknown key `{key}`{f' in {where}' if where else ''}{nearest(key, rule['properties'])}"
    if error.validator == "pattern":  # not quoted: a secret may have been put where its variable's name belongs
        return f"`{where}` must be {rule['x-expects']}."
    if error.validator == "type":
        kinds = rule["type"] if isinstance(rule["type"], list) else [rule["type"]]
        wanted = " or ".join({"array": "a list", "object": "a table"}.get(kind, f"of type {kind}") for kind in kinds)
        return f"`{where}` must be {wanted}."
    return f"`{where}`: {error.message}."


def _build(document: dict[str, Any], file: Path) -> Config:
    def local(text: str) -> Path:
        return Path(os.path.normpath(file.parent / Path(text).expanduser()))

    sources = tuple(_source(block, file.parent) for block in document.pop("source", ()))
    artifacts = tuple({**block, "match": _tuple(block["match"])} for block in document.pop("artifact", ()))
    mail = document.pop("mail", {})
    if "from" in mail:
        mail["sender"] = mail.pop("from")
    if "ca_file" in mail:
        mail["ca_file"] = local(mail["ca_file"])
    config = Config(
        local(document.pop("warehouse", "warehouse")),
        file,
        sources,
        artifacts,
        {field: _followed(names) for field, names in document.pop("aliases", {}).items()},
        tuple(document.pop("budget", ())),
        document.pop("checks", {}),
        tuple(map(local, document.pop("check_folders", ()))),
        tuple(map(local, document.pop("suite_folders", ()))),
        MailConfig(**{**mail, "to": _tuple(mail.get("to", ()))}),
        Limits(**document.pop("limits", {})),
        **document,
    )
    if fault := next(_faults(config), None):
        raise UsageError(f"{file}: {fault}")
    return config


def _faults(config: Config) -> Iterator[str]:
    """What a JSON Schema cannot say."""
    names = [source.name for source in config.sources]
    yield from (f"two sources are named `{name}`; give each its own `name`." for name in names if names.count(name) > 1)
    for source in config.sources:
        try:
            globs(source.exclude)
            list(map(pattern, source.patterns))
        except re.error as error:
            yield f"source `{source.name}` has a pattern that cannot be used: {error}."
    for block in config.artifacts:
        if block.get("source", "") not in ("", *names):
            yield f"an [[artifact]] names the unknown source `{block['source']}`{nearest(block['source'], names)}"
        try:
            globs(block["match"])
        except re.error as error:
            yield f"the match {block['match'][0]!r} cannot be used: {error}."
    zones = [block.get("timezone", "UTC") for block in (*config.artifacts, config.schedule)]
    for zone in {*zones, *(source.timezone for source in config.sources)} - {"UTC"}:
        if zone not in (known := zoneinfo.available_timezones()):
            yield f"unknown time zone `{zone}`{nearest(zone, known) if known else '.'}"
    for budget in config.budgets:
        try:
            [parse_quantity(str(budget[bound])) for bound in ("max", "min") if bound in budget]
        except ValueError as error:
            yield f"a [[budget]] cannot be read: {error}."
    if config.mail.host and not (config.mail.to or any(block.get("owners") for block in config.artifacts)):
        yield "[mail] has a `host` but nobody to write to; add `to`."


def _source(block: dict[str, Any], base: Path) -> SourceConfig:
    url = _located(block["url"], base)
    lists: dict[str, Any] = {key: _tuple(block.get(key, ())) for key in ("exclude", "patterns")}
    return SourceConfig(**{"name": _name(url), **block, "url": url, **lists})


def _named(zoos: Sequence[PathLike], configured: Sequence[SourceConfig]) -> tuple[SourceConfig, ...]:
    """A zoo that the config has too, by name or by place, keeps its settings."""
    known = {key: source for source in configured for key in (source.name, source.url)}
    sources: dict[str, SourceConfig] = {}
    for zoo in (os.fspath(each) for each in zoos):
        bare = source_at(zoo)
        source = known.get(bare.url) or known.get(zoo) or bare
        if (other := sources.get(source.name) or known.get(source.name)) and other.url != source.url:
            source = replace(source, name="/".join(Path(without_secrets(bare.url)).parts[-2:]))
        sources[source.name] = source
    return tuple(sources.values())


def without_secrets(text: str) -> str:
    """The text with the user and password of any URL in it left out."""
    return _LOGIN.sub("", text)


def split_login(url: str) -> tuple[str, str]:
    """The `user:password` of a URL as it is written, or nothing; and the URL without it."""
    found = _LOGIN.search(url)
    return found[0].removesuffix("@") if found else "", without_secrets(url)


def _located(url: str, base: Path) -> str:
    url = url.removeprefix("file://")
    if "://" not in url:
        return os.path.normpath(base / Path(url).expanduser())
    if not url.startswith(("s3://", "git+")):
        raise UsageError(f"Cannot audit {without_secrets(url)}: give a folder, s3://bucket/prefix or a git+ URL.")
    return url


def _name(url: str) -> str:
    return without_secrets(url).rstrip("/").rpartition("/")[2].removesuffix(".git") or "zoo"


def _tuple(value: str | Iterable[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _followed(names: dict[str, str]) -> dict[str, str]:
    """Each old name to the last of its chain of renames."""
    result = {}
    for old in names:
        seen, new = {old}, names[old]
        while new in names and new not in seen:
            seen.add(new)
            new = names[new]
        result[old] = new
    return result
