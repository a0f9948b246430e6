"""Tells from the paths of one source which files are one model, what it is called, and which files are its package."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from zooaudit.inventory import precisions

_ENDING = re.compile(
    r"(-symbol|-\d+-of-\d+|\.(json|index|gz|onnx|ort|tflite|gguf|safetensors|bin|pt[h2e]?|ckpt|tar|param|ncnn|pnnx|xml"
    r"|pb|h5|keras|caffemodel|mlmodel|mnn|rknn|dlc|engine|model(?=$)))+$",
    re.I,
)
_UNSAID = frozenset({"model", "pytorch", "openvino", "diffusion", "ggml"})
_NO_NAME = _UNSAID | {
    *("models", "weights", "net", "network", "graph", "checkpoint", "ckpt", "torch", "tf", "flax", "adapter", "mmproj"),
    *("consolidated", "best", "last", "latest", "final", "export", "exported", "saved", "frozen", "deploy"),
    *("inference", "symbol"),
}
_PARTS = {"encoder", "decoder", "joiner", "text", "vision", "audio", "embed", "tokens", "merged", "with", "past"}
_TREATMENTS = {
    *("o1", "o2", "o3", "o4", "opt", "optimized", "optimised", "sim", "simplified", "static", "dynamic"),
    *("avx2", "avx512", "vnni", "arm64", "ema", "non"),
}
_FORMAT_FOLDER = re.compile(
    r"onnx|ort|openvino|ov|tflite|litert|gguf|ncnn|pnnx|mxnet|pytorch|torch|safetensors|coreml|tensorrt|original|model"
    r"|export(ed)?|snapshots|[0-9a-f]{40}|v?\d+(\.\d+)*|checkpoint-\d+|\d+_[A-Z][A-Za-z]+|latest|",
    re.I,
)
_SHELF_FOLDER = re.compile(r"models|weights|checkpoints|pretrained|assets|files|data|zoo", re.I)
_SHARED_ROLES = ("tokenizer", "labels")
_LISTS_OF_PARTS = ("modules.json", "model_index.json")


class Placed(NamedTuple):
    """Where a model's file belongs."""

    model: str
    label: str | None
    """What its name says besides the model's, such as `q4f16` or `decoder_merged`."""
    package: list[str]
    """The paths of its package files, the nearest first."""


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return _ENDING.sub("", name_of(path)) or name_of(path)


def folders_above(path: str) -> Iterator[str]:
    """The nearest first. The source's own folder is the empty text."""
    while path:
        path = folder_of(path)
        yield path


def place(models: Mapping[str, str | None], roles: Mapping[str, str], root_name: str) -> dict[str, Placed]:
    """Both are by path: `models` has the name that the config gives a model's file, and `roles` the package files."""
    homes: dict[str, dict[str, str | None]] = defaultdict(dict)
    for path, stated in models.items():
        homes[_home(path)][path] = stated
    tree = _Tree(roles, {folder for path in models for folder in folders_above(path)})
    return {path: placed for home, paths in homes.items() for path, placed in _in_home(home, paths, tree, root_name)}


class _Tree:
    def __init__(self, roles: Mapping[str, str], with_models: Collection[str]) -> None:
        self.roles = roles
        self.files: dict[str, list[str]] = defaultdict(list)
        self.named_after: dict[str, list[str]] = defaultdict(list)
        """By the path of a model's file, with or without its ending."""
        self.in_subfolders: dict[str, list[str]] = defaultdict(list)
        """By folder, the files one level down, in subfolders that hold no model."""
        for path in sorted(roles):
            self.files[folder := folder_of(path)].append(path)
            if roles[path] == "labels" or _is_sidecar(path):
                self.named_after[re.sub(r"([_.-](labels?|classes))?\.\w+$", "", path)].append(path)
            if folder and folder not in with_models:
                self.in_subfolders[folder_of(folder)].append(path)

    def lists_parts(self, folder: str) -> bool:
        return any(name_of(path) in _LISTS_OF_PARTS for path in self.files[folder])

    def own(self, model_path: str) -> list[str]:
        """`NAME.onnx.json`, `NAME.names` and `NAME_labels.txt` are named after their model."""
        start, stem = model_path.removesuffix(name_of(model_path)), stem_of(model_path)
        return [
            path for key in (model_path, start + stem, start + _bare(stem)) for path in self.named_after.get(key, ())
        ]

    def shared(self, folder: str) -> list[str]:
        """The files that a package in this folder has for all its variants."""
        has_parts = self.lists_parts(folder)
        below = [path for path in self.in_subfolders[folder] if has_parts or name_of(folder_of(path)) == "tokenizer"]
        return [path for path in self.files[folder] if not _is_sidecar(path)] + below


def _in_home(home: str, paths: Mapping[str, str | None], tree: _Tree, root_name: str) -> Iterator[tuple[str, Placed]]:
    """A folder is a package if it describes one model. With several names in it, it only stores models."""
    nameless = {path for path in paths if _says_nothing(path)}
    names = {
        (stated,) if stated else _own_words(path) for path, stated in paths.items() if stated or path not in nameless
    }
    is_one_model = len(names) <= 1 or all(set(words) <= _PARTS for words in names)
    is_shelf = not home or bool(_SHELF_FOLDER.fullmatch(name_of(home)))
    own = {path: tree.own(path) for path in paths}
    owned = {file for files in own.values() for file in files}
    near = {
        folder_of(path): [each for folder in _up_to(home, path) for each in tree.shared(folder) if each not in owned]
        for path in {folder_of(path): path for path in paths}.values()
    }
    roles = {tree.roles[each] for files in near.values() for each in files}
    is_package = is_one_model and bool(roles - {"license"})
    folder_name = _folder_name(home, tree, root_name)
    for path in paths:
        stem = stem_of(path)
        own_name = precisions.split(stem)[0]
        # In `en_US/amy/medium/en_US-amy-medium.onnx` the folder is only the end of the name.
        ends_in_folder = _words(own_name)[1:][-len(_words(folder_name)) :] == _words(folder_name)
        takes_folder = path in nameless or (is_package and not ends_in_folder and (bool(nameless) or not is_shelf))
        # Models that share a folder share its tokenizer and labels, but not its README or its config.
        has_all = is_package or (path in nameless and not is_shelf)
        package = own[path] + [each for each in near[folder_of(path)] if has_all or tree.roles[each] in _SHARED_ROLES]
        label = _label(stem) if path in nameless else stem if set(_own_words(path)) <= _PARTS and takes_folder else None
        label = label or precisions.split(stem)[1] or _label_of_folders(home, path)
        yield (
            path,
            Placed(paths[path] or (folder_name if takes_folder else own_name), label, list(dict.fromkeys(package))),
        )


def _home(path: str) -> str:
    """The model's folder: the nearest that is not named after a format, a precision or a version."""
    named = (folder for folder in folders_above(path) if not _FORMAT_FOLDER.fullmatch(_bare(name_of(folder))))
    return next(named, "")


def _bare(name: str) -> str:
    return precisions.split(name)[0]


def _up_to(home: str, path: str) -> list[str]:
    return [folder for folder in folders_above(path) if len(folder) >= len(home)]


def _folder_name(home: str, tree: _Tree, root_name: str) -> str:
    folders = (each for each in (home, *folders_above(home)) if each and not _SHELF_FOLDER.fullmatch(name_of(each)))
    name = re.sub(r"^models--.+?--", "", name_of(next(folders, root_name)))  # as in the Hub's cache
    if home and tree.lists_parts(folder_of(home)):  # `unet` alone would be the same model in every pipeline
        return f"{name_of(folder_of(home)) or root_name}/{name}"
    return name


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold()))


def _own_words(path: str) -> tuple[str, ...]:
    return tuple(word for word in _words(_bare(stem_of(path))) if not (word in _NO_NAME or word in _TREATMENTS))


def _says_nothing(path: str) -> bool:
    """`decoder_model.onnx` says nothing, and `decoder.onnx` may be a model of that name."""
    own, words = set(_own_words(path)), set(_words(stem_of(path)))
    return not own or (own <= _PARTS and bool(words & _NO_NAME))


def _label(stem: str) -> str | None:
    return "_".join(word for word in re.findall(r"[^\W_]+", stem) if word.casefold() not in _UNSAID) or None


def _label_of_folders(home: str, path: str) -> str | None:
    return next(filter(None, (precisions.split(name_of(folder))[1] for folder in _up_to(home, path))), None)


def _is_sidecar(path: str) -> bool:
    return bool(re.search(r"\.(onnx|ort|tflite|gguf|safetensors|pt|pth|param)\.(json|ya?ml)$", path, re.I))
