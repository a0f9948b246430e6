"""The names of precisions, as file names and tables of results write them."""

import re
from functools import lru_cache

_SPELLINGS = {
    r"(fp?|float)(32|64|16)": r"fp\2",
    r"bf(loat|p)?16": "bf16",
    r"(fp|float)(8|4|6)(_e\d\w*)?": r"fp\2",
    r"q?u?int(2|4|8|16)": r"int\1",
    r"w(4|8)a(4|8|16)": r"int\1",
    r"[iu](8)": r"int\1",
    r"q(4|8)(f16)?": r"int\1",
    r"(4|8)-?bits?": r"int\1",
    "bnb4|nf4": "nf4",
    r"float(?=\W*$)": "fp32",  # ordinary words count only at the end of a name
    r"half(?=\W*$)": "fp16",
    "quantized|quantised|quant|qdq": "int8",
}
_GGUF = r"[it]?q\d_(k(_(xl|[sml]))?|[01]|xxs|xs|nl|[sm])"
_WORD = re.compile(rf"(?:^|[-_. (\[]+)(?P<word>{_GGUF}|{'|'.join(_SPELLINGS)})(?![a-z0-9])[)\]]?", re.I)


@lru_cache(maxsize=1024)
def precision_of(word: str) -> str | None:
    """`uint8` and `W8A8` are `int8`, and `q4_k_m` is `Q4_K_M`. None if the word is no precision."""
    if re.fullmatch(_GGUF, word, re.I):
        return word.upper()
    found = ((re.fullmatch(spelling, word.lower()), name) for spelling, name in _SPELLINGS.items())
    return next((match.expand(name) for match, name in found if match), None)


@lru_cache(maxsize=4096)
def split(name: str) -> tuple[str, str | None]:
    """A name less its precision, and the last word in it that is one."""
    words = [found["word"] for found in _WORD.finditer(name)]
    return (_WORD.sub("", name).strip("-_. "), words[-1]) if words else (name, None)


def precision_in(name: str) -> str | None:
    return precision_of(split(name)[1] or "")
