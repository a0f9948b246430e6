"""Reads and validates `zooaudit.toml`, and lets the command line's arguments override it."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.core.text import NOT_TEXT, to_text
from zooaudit.core.wording import nearest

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
    sources = _named(zoos, config.sources) if zoos else config.sources
    return replace(config, sources=sources, has_all_sources=config.has_all_sources and sources == config.sources)


def source_at(zoo: str) -> SourceConfig:
    """A folder or URL as a source with no settings."""
    return _settled(SourceConfig(url=zoo), Path.cwd())


def _parse(path: Path) -> dict[str, Any]:
    try:
        saved = to_text(path.read_bytes())
        if saved is None:
            raise UsageError(f"Cannot read {path}: {NOT_TEXT}; save it as UTF-8.")
        return tomllib.loads(saved.text)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}; `zooaudit init` writes a config.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None


def _build(document: dict[str, Any], file: Path) -> Config:
    from zooaudit.config.validation import validated

    config = Config(**vars(validated(document, file)), file=file, has_all_sources=True)
    sources = tuple(_settled(source, file.parent) for source in config.sources)
    config = replace(config, warehouse=file.parent / config.warehouse, sources=sources)
    if fault := next(_conflicts(config), None):
        raise UsageError(f"{file}: {fault}")
    return config


def _conflicts(config: Config) -> Iterator[str]:
    """Mistakes that involve more than one key."""
    names = [source.name for source in config.sources]
    yield from (f"two sources are named `{name}`; give each its own `name`." for name in names if names.count(name) > 1)
    named = {
        "an [[artifact]]": [block.get("source") for block in config.artifacts],
        "a [[results]] block": [block.get("source") for block in config.results],
    }
    for block, sources in named.items():
        for source in (source for source in sources if source and source not in names):
            yield f"{block} names the unknown source `{source}`{nearest(source, names)}"
    if config.mail.host and not (config.mail.to or config.owner_addresses):
        yield "[mail] has a `host` but nobody to write to; add `to`."


def _settled(source: SourceConfig, base: Path) -> SourceConfig:
    url = _located(source.url, base)
    return replace(source, url=url, name=source.name or _name(url))


def _named(zoos: Sequence[PathLike], configured: Sequence[SourceConfig]) -> tuple[SourceConfig, ...]:
    """The sources for zoos named on the command line. One that the config also has keeps its settings."""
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
    if not url.startswith(("s3://", "hf://", "git+")):
        raise UsageError(
            f"Cannot audit {without_secrets(url)}: give a folder, s3://bucket/prefix, hf://owner/model or a git+ URL."
        )
    return url


def _name(url: str) -> str:
    return without_secrets(url).rstrip("/").rpartition("/")[2].removesuffix(".git") or "zoo"
