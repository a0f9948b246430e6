import pytest

from zooaudit.records.ids import digest
from zooaudit.records.limits import Limits


def test_an_id_never_depends_on_how_an_object_prints():
    assert digest({"a": 1, "b": (2,)}) == digest({"b": [2], "a": 1})
    with pytest.raises(TypeError):
        digest(Limits())
