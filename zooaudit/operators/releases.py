"""The operator tables of real runtimes, in `tables/runtimes/FRAMEWORK-VERSION.json`."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import orjson

_FOLDER = files("zooaudit.operators").joinpath("tables/runtimes")


@cache
def releases(framework: str) -> tuple[str, ...]:
    """Names such as "ncnn 20221128", oldest first."""
    stems = [file.name.removesuffix(".json") for file in _FOLDER.iterdir() if file.name.startswith(f"{framework}-")]
    return tuple(sorted(stem.replace("-", " ", 1) for stem in stems))


def fingerprint() -> list[tuple[str, str]]:
    return sorted((file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in _FOLDER.iterdir())


@cache
def table(release: str) -> dict[str, Any]:
    document: dict[str, Any] = orjson.loads(_FOLDER.joinpath(f"{release.replace(' ', '-', 1)}.json").read_bytes())
    return document


@cache
def mxnet_names() -> dict[str, str]:
    """Map each name of an MXNet operator to its main name in the oldest release that has it."""
    return {
        alias: name
        for release in reversed(releases("mxnet"))
        for name, entry in table(release)["operators"].items()
        for alias in (name, *entry["aliases"])
    }
