import pytest

from zooaudit.core.wording import counted, quantity
from zooaudit.store import schema
from zooaudit.store.database import connect


@pytest.mark.parametrize(
    ("word", "arguments", "expected"),
    [
        (counted, (1, "row"), "1 row"),
        (counted, (1200, "row"), "1,200 rows"),
        (quantity, (0.00412, "s"), "4.12 ms"),
        (quantity, (0.0009996, "s"), "1 ms"),
        (quantity, (120.4, "s"), "120 s"),
        (quantity, (1234.6, "fps"), "1235 fps"),
        (quantity, (0.71526, None), "0.7153"),
    ],
)
def test_python_and_sql_word_a_figure_alike(word, arguments, expected):
    """A mail looks for its own figures in a check's message, so as not to say them twice."""
    query = f"SELECT {word.__name__}(?, ?)"
    with connect() as con:
        schema.create(con, only_for=[query])
        assert con.execute(query, arguments).fetchone()[0] == word(*arguments) == expected
