"""Ids are hashes of what they identify, so they do not depend on the order in which files arrive."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Raises TypeError for what is not JSON: the text form of an object can change when its class does."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def number(*parts: object) -> int:
    """63 bits of `digest`, for a BIGINT key."""
    return int(digest(*parts)[:16], 16) >> 1
