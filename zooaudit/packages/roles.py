"""What a file's name says that it does for a model. Whether it has a model is decided later, by where it lies."""

import re

_TEXT = r"(\.(md|txt|rst))?"
_ROLES = {
    "card": rf"(readme|model[_-]?card){_TEXT}",
    "license": rf"(model[_-])?(licen[cs]e|copying)([_.-](model|weights|apache|mit|bsd)[\d.-]*)?{_TEXT}",
    "tokenizer": (
        r"(tokenizer(_config)?|special_tokens_map|added_tokens|vocab|tekken)\.json|(vocab|merges|tokens)\.txt"
        r"|(tokenizer|spiece|spm|sentencepiece(\.bpe)?)\.model|(source|target)\.spm|.+\.tiktoken"
    ),
    "chat_template": r"chat_template\.(jinja2?|json)",
    "labels": (
        r"(.+[_.-])?(labels?|label_?map|classes|class_names|synset(_words)?)\.(txt|json|pbtxt)|.+\.(names|labels)"
    ),
    "config": (
        r"((generation|preprocessor|processor|feature_extractor|video_preprocessor|adapter|quantize|quantization|ort"
        r"|genai|openvino|scheduler|sentence_bert|open_clip|model)_)?config\.(json|ya?ml)"
        r"|(config_sentence_transformers|modules|model_index|normalizer)\.json|config\.pbtxt"
        r"|.+\.(onnx|ort|tflite|gguf|safetensors|pt|pth|param)\.(json|ya?ml)"
    ),
}
_ANY = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()), re.I)


def role_of(name: str) -> str | None:
    found = None if name.startswith(".") else _ANY.fullmatch(name)
    return found.lastgroup if found else None
