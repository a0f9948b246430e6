"""Ids made from what they stand for, so that any order of arrival gives the same ones."""

import hashlib
import json


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def number(*parts: object) -> int:
    """63 bits of `digest`, for a BIGINT key."""
    return int(digest(*parts)[:16], 16) >> 1
