"""Joins the newest result of each series to the file that it measured, and says whether that has changed since."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple

from zooaudit.core.wording import counted
from zooaudit.inventory import layout, precisions
from zooaudit.inventory.rows import SeriesFile, Variant
from zooaudit.inventory.variants import Histories, Version

_RUNS = {
    r"onnx(runtime)?|ort": ("onnx",),
    r"tflite|litert|tensorflow_lite": ("tflite",),
    r"ncnn": ("ncnn",),
    r"mxnet": ("mxnet",),
    r"llama_?cpp|ggml|gguf|ollama": ("gguf",),
    r"(py)?torch|transformers|vllm": ("safetensors", "pytorch"),
}
"""The frameworks whose files a runtime loads. Any other runtime may have converted any file."""
_PRECISION_KEYS = ("precision", "quantization", "dtype", "variant")


class Result(NamedTuple):
    """As `newest_results.sql` gives it."""

    series_id: str
    model: str | None
    runtime: str | None
    variant: str | None
    source: str
    path: str
    measured_at: datetime
    run_id: int
    commit: str | None
    sha256: str | None


class _Choice(NamedTuple):
    model: str | None
    precision: str | None
    fitting: Sequence[Variant]
    note: str | None = None


def join(results: Sequence[Result], variants: Sequence[Variant], pasts: Histories) -> Iterator[SeriesFile]:
    files = _Files(variants, pasts, results)
    for result in results:
        model, precision, fitting, note = files.choose(result)
        if len(fitting) != 1:
            yield SeriesFile(result.series_id, model, precision, None, None, None, note)
            continue
        [file] = fitting
        note = _why_stale(result, file, pasts[file.source, file.lineage])
        precision = precision or file.precision
        yield SeriesFile(result.series_id, file.model, precision, file.source, file.path, note is not None, note)


class _Files:
    def __init__(self, variants: Sequence[Variant], pasts: Histories, results: Iterable[Result]) -> None:
        self.by_model: dict[str, list[Variant]] = defaultdict(list)
        self.by_file_name: dict[str, list[Variant]] = defaultdict(list)
        self.by_hash: dict[str, list[tuple[str, Variant]]] = defaultdict(list)
        self.in_folder: dict[tuple[str, str], list[Variant]] = defaultdict(list)
        """At any depth."""
        for file in variants:
            had = {each.sha256 for each in pasts[file.source, file.lineage]} if file.is_newest else set()
            for sha256 in filter(None, had | {file.sha256}):
                self.by_hash[sha256[:7]].append((sha256, file))
            if file.is_newest:
                for folder in layout.folders_above(file.path):
                    self.in_folder[file.source, folder].append(file)
                for name in {_key(file.model), _key(_bare(file.model))}:
                    self.by_model[name].append(file)
                self.by_file_name[_key(_bare(layout.stem_of(file.path)))].append(file)
        self.names = {_key(result.model or "") for result in results}
        self.words: dict[str, set[str]] = defaultdict(set)
        """By model, the words with which its results tell its variants apart."""
        for result in results if variants else ():
            self.words[_key(_bare(result.model or ""))].add(_key(_stated_word(result) or ""))

    def choose(self, result: Result) -> _Choice:
        word = _stated_word(result)
        precision = word and (precisions.precision_of(word) or precisions.precision_in(word))
        named = self._of_model(result)
        if result.sha256 and (same := self._with_hash(result.sha256)):
            same = [file for file in same if file in named] or same
            return _Choice(same[0].model, precision, _nearest(same, result)[:1])
        if not named:
            bare = _bare(result.model or "")
            model = bare if bare and (result.model or "").startswith(bare) else result.model
            return _Choice(model, precision, [], "no file is known")
        fitting = _nearest(self._fitting(_for_runtime(named, result.runtime), result, word, precision), result)
        if fitting:
            note = f"{counted(len(fitting), 'file')} fit: {', '.join(file.path for file in fitting[:4])}"
        else:
            note = f"no file of the model fits {' on '.join(filter(None, (precision, result.runtime)))}"
        return _Choice(named[0].model, precision, fitting, note)

    def _with_hash(self, start: str) -> list[Variant]:
        """The files that have this hash, or else those that once had it."""
        files = [file for sha256, file in self.by_hash.get(start[:7], ()) if sha256.startswith(start)]
        return [file for file in files if (file.sha256 or "").startswith(start)] or files

    def _of_model(self, result: Result) -> list[Variant]:
        """A result may name its model as the Hub does, with an owner before it, or by its file, or not at all."""
        name, folder = result.model or "", layout.folder_of(result.path)
        beside = self.in_folder.get((result.source, folder), [])
        if name == result.path:
            return beside if folder and len({file.model for file in beside}) == 1 else []
        file_name = next((word for word in name.split() if layout.stem_of(word) != layout.name_of(word)), None)
        short = layout.stem_of(file_name or name)
        files = self.by_file_name.get(_key(_bare(short)), [])
        files = [file for file in files if file.path.startswith(f"{folder}/")] or files
        if exact := [file for file in files if f"/{file.path}".endswith(f"/{file_name}")]:
            files = exact
        else:
            for key in map(_key, (name, _bare(name), short, _bare(short))):
                if key in self.by_model:
                    return self.by_model[key]
        is_telling = exact or _key(_bare(short)) != "model"
        return files if is_telling and len({file.model for file in files}) == 1 else []

    def _fitting(self, files: list[Variant], result: Result, word: str | None, precision: str | None) -> list[Variant]:
        labels = {_key(value) for value in _labels(result.variant).values()} | {_key(word or "")}
        labelled = [file for file in files if file.label and _key(file.label) in labels]
        if not precision:
            # `mobilenet` beside `mobilenet_int8`, among the results as among the files, is the file of that name.
            plain = [file for file in files if _key(layout.stem_of(file.path)) == _key(result.model or "")]
            others = {_key(layout.stem_of(file.path)) for file in files if file not in plain}
            return labelled or (plain if plain and others <= self.names else files)
        same = [file for file in files if file.precision == precision]
        # Among several int8 files, `int8` means model_int8.onnx only if the results also name another of them.
        others = {_key(file.label or "") for file in same if file not in labelled}
        is_specific = any(_key(file.label or "") != _key(precision) for file in labelled)
        if labelled and (is_specific or others & self.words[_key(_bare(result.model or ""))] - {""}):
            return [file for file in labelled if _key(file.label or "") != _key(precision)] or labelled
        named_so = [file for file in files if precisions.precision_in(file.label or "") == precision]
        # model_q4.onnx may keep most of its elements in fp32, and is still not what `fp32` means.
        meant = [file for file in same if precisions.precision_in(file.label or "") in (None, precision)]
        return meant or same or named_so or [file for file in files if file.precision is None]


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def _bare(name: str) -> str:
    return precisions.split(name)[0]


def _labels(variant: str | None) -> dict[str, str]:
    return dict(label.partition("=")[::2] for label in (variant or "").split(",") if label)


def _stated_word(result: Result) -> str | None:
    """The precision as the result writes it: in a label, or in the name of its model or its runtime."""
    labels = _labels(result.variant)
    for value in (labels[key] for key in _PRECISION_KEYS if key in labels):
        if precisions.precision_in(value):
            return value
    texts = (*labels.values(), result.model, result.runtime)
    return next(filter(None, (precisions.split(text)[1] for text in texts if text)), None)


def _for_runtime(files: list[Variant], runtime: str | None) -> list[Variant]:
    name = _key(runtime or "")
    if own := [file for file in files if file.framework and file.framework in name.split("_")[-1:]]:
        return own
    for words, frameworks in _RUNS.items():
        if re.search(rf"(?<![a-z])({words})(?![a-z])", name):
            return [file for file in files if file.framework in frameworks]
    return files


def _nearest(files: list[Variant], result: Result) -> list[Variant]:
    """Two sources may each have a model of one name."""
    return [file for file in files if file.source == result.source] or files


def _why_stale(result: Result, file: Variant, past: Sequence[Version]) -> str | None:
    if result.sha256:
        is_same = (file.sha256 or "").startswith(result.sha256)
        return (
            None if is_same else f"it states SHA-256 {result.sha256[:12]}, and the file has {(file.sha256 or '')[:12]}"
        )
    past = past[: 1 + max(at for at, each in enumerate(past) if each.sha256 == file.sha256)]
    measured = next((each for each in reversed(past[1:]) if not _came_after(each, result)), past[0])
    return None if measured.is_like(past[-1]) else f"the file changed on {file.changed_at:%Y-%m-%d}"


def _came_after(version: Version, result: Result) -> bool:
    """A result that has only a date may be from any hour of it, and one in the file's own commit is about that file."""
    if version.run_id is not None and result.run_id < version.run_id:
        return True
    if version.commit is not None and version.commit == result.commit:
        return False
    if result.measured_at.time() == time.min:
        return result.measured_at.date() < version.not_before.date()
    return result.measured_at < version.not_before
