import pytest

from zooaudit.core.ids import digest
from zooaudit.core.limits import Limits


def test_an_id_never_depends_on_how_an_object_prints():
    assert digest({"a": 1, "b": (2,)}) == digest({"b": [2], "a": 1})
    with pytest.raises(TypeError):
        digest(Limits())
