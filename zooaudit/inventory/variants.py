"""Puts the variants and packages of the zoo's models together from what has landed."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.settings import Config
from zooaudit.inventory import layout, licensing, precisions
from zooaudit.inventory.rows import PackageVersion, Variant
from zooaudit.packages import licenses
from zooaudit.packages.rows import PackageFile
from zooaudit.reading.survey import Survey
from zooaudit.store.database import as_dicts

PACKAGE_FILES = """FROM store.files WHERE starts_with(survey, '{"PackageFile"')"""
UNREADABLE_FILES = """
SELECT DISTINCT source, path, v.sha256, v.bytes, role, problem, unread, settings, entries
FROM store.package_versions v JOIN store.files f USING (source, path) WHERE until_run IS NULL AND f.sha256 IS NULL
"""
_FRAMEWORKS = {
    "onnx": r"\.(onnx|ort)",
    "tflite": r"\.tflite",
    "gguf": r"\.gguf",
    "safetensors": r"\.safetensors(\.index(\.\w+)?\.json)?",
    "pytorch": r"\.(pt[h2e]?|ckpt)|pytorch_model[\w.-]*\.bin(\.index\.json)?",
    "pnnx": r"\.pnnx\.param",
    "ncnn": r"\.param(\.bin)?",
    "mxnet": r"-symbol\.json",
    "openvino": r"openvino_\w+\.xml",
}
_TRAINING_STATE = re.compile(r"(optimizer|scheduler|scaler|rng_state|training_args)[\d_]*", re.I)
_LATER_SHARD = re.compile(r"-0*(?!0*1-)\d+-of-\d+\.\w+$")


class Version(NamedTuple):
    """A state of a model's file, as `model_versions.sql` gives it."""

    seq: int
    sha256: str | None
    weights_sha256: str | None
    version_at: datetime
    not_before: datetime
    run_id: int | None
    commit: str | None

    def is_like(self, other: "Version") -> bool:
        """A new `config.json` makes a new version of a checkpoint, and leaves the model the same."""
        weights = {self.weights_sha256, other.weights_sha256} - {None}
        return self.sha256 == other.sha256 and len(weights) <= 1


Histories = Mapping[tuple[str, str], Sequence[Version]]


class Described(NamedTuple):
    sha256: str | None
    size: int
    file: PackageFile


def histories(con: DuckDBPyConnection) -> Histories:
    """By source and lineage."""
    found: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for source, lineage, *version in con.execute(sql.folder("derive")["model_versions"]).fetchall():
        found[source, lineage].append(Version(*version))
    return found


def gather(con: DuckDBPyConnection, config: Config, pasts: Histories) -> tuple[list[Variant], list[PackageVersion]]:
    by_source: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in _models(as_dicts(con.execute(sql.folder("derive")["model_files"]))):
        by_source[row["source"]].append(row)
    urls = dict(con.execute("SELECT source, url FROM store.sources").fetchall())
    described = _described(con) if by_source else {}
    variants: list[Variant] = []
    packages: list[PackageVersion] = []
    for source, rows in by_source.items():
        files = described.get(source, {})
        roles = {path: each.file.role for path, each in files.items()}
        places = layout.place(
            {row["path"]: row["model"] for row in rows}, roles, _root_name(urls.get(source) or source)
        )
        statements = licensing.Statements({path: each.file for path, each in files.items()})
        newest = {row["lineage"]: row["seq"] for row in sorted(rows, key=lambda row: row["seq"])}
        served: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in rows:
            placed = places[row["path"]]
            name = config.renames.get("model", {}).get(placed.model, placed.model)
            stated = statements.of(row["path"], placed.package, row["license_keys"] or {})
            past = [each for each in pasts[source, row["lineage"]] if each.seq <= row["seq"]]
            variants.append(
                Variant(
                    **{field: row[field] for field in _AS_LANDED},
                    model=name,
                    label=placed.label,
                    precision=_precision(row, placed.label, [files[path].file for path in placed.package]),
                    changed_at=_last_change(past),
                    is_newest=row["seq"] == newest[row["lineage"]],
                    **_license_fields(stated, config.policy.licenses),
                )
            )
            for path in placed.package:
                served[path, name].append(row["path"])
        packages += (_package_version(source, *key, files[key[0]], paths) for key, paths in served.items())
    return variants, packages


_AS_LANDED = (
    *("source", "path", "lineage", "version_id", "framework", "status"),
    *("sha256", "bytes", "parameters", "macs", "loads"),
)


def _models(rows: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A file that could not be read is a model if its name says so, and if it is not a part of another."""
    parts = {(row["source"], path) for row in rows for path in row["companions"]}
    for row in rows:
        path = row["path"]
        if _TRAINING_STATE.fullmatch(layout.stem_of(path)):
            continue
        if not row["framework"]:
            named = (name for name, end in _FRAMEWORKS.items() if re.search(rf"({end})(\.gz)?$", path, re.I))
            row["framework"] = next(named, None)
            is_part = (row["source"], path) in parts or _LATER_SHARD.search(path)
            if not row["kind"] and (is_part or not row["framework"]):
                continue
        yield row


def _described(con: DuckDBPyConnection) -> dict[str, dict[str, Described]]:
    """By source and path. A file that cannot be read tonight stays as it was."""
    found: dict[str, dict[str, Described]] = defaultdict(dict)
    for source, path, sha256, size, role, problem, unread, settings, entries in con.execute(
        UNREADABLE_FILES
    ).fetchall():
        found[source][path] = Described(sha256, size, PackageFile(role, problem, unread, json.loads(settings), entries))
    for source, path, sha256, size, survey in con.execute(
        f"SELECT source, path, sha256, size, survey {PACKAGE_FILES}"
    ).fetchall():
        [file] = Survey(survey).rows(PackageFile)
        found[source][path] = Described(file.sha256 or sha256, size, file)
    return found


def _root_name(url: str) -> str:
    return re.sub(r"(\.git)?([@#][^/]*)?$", "", url.partition("#")[0].rstrip("/").rpartition("/")[2]) or url


def _precision(row: Mapping[str, Any], label: str | None, package: Sequence[PackageFile]) -> str | None:
    if row["precision"] == "packed":
        stated = (file.settings.get(key) for file in package for key in ("quantization_config.bits", "bits"))
        return next((f"int{bits}" for bits in stated if bits), None)
    return row["precision"] or precisions.precision_in(label or "")


def _last_change(past: Sequence[Version]) -> datetime:
    first = len(past) - 1
    while first and past[first - 1].is_like(past[-1]):
        first -= 1
    return past[first].version_at


def _license_fields(stated: Sequence[licensing.Statement], allowed: Collection[str] | None) -> dict[str, Any]:
    first = stated[0] if stated else None
    return {
        "license": first and first.license,
        "license_id": licenses.spdx(first.license) if first and not first.text else None,
        "license_origin": first and first.origin,
        "license_statements": list(map(str, stated)),
        "license_keys": sorted({each.key for each in stated}),
        "refused_licenses": None if allowed is None else licensing.refused(stated, allowed),
    }


def _package_version(source: str, path: str, model: str, described: Described, serves: list[str]) -> PackageVersion:
    sha256, size, file = described
    settings = json.dumps(file.settings, sort_keys=True, ensure_ascii=False)
    return PackageVersion(
        source, path, model, file.role, sha256, size, file.problem, file.unread, settings, file.entries, serves
    )
