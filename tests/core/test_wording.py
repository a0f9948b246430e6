import pytest

from zooaudit.core.wording import change, counted, quantity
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
        (quantity, (1234.6, "fps"), "1,235 fps"),
        (quantity, (2089300000, "bytes"), "2,089 MB"),
        (quantity, (23.04e6, "bytes"), "23 MB"),
        (quantity, (16.1e9, "bytes/s"), "16.1 GB/s"),
        (quantity, (512, "bytes"), "512 bytes"),
        (quantity, (2.5e12, "flop/s"), "2,500 GFLOP/s"),
        (quantity, (76.13, "%"), "76.13%"),
        (quantity, (0.5, "score"), "0.5"),
        (change, (100, 60, "fps"), "-40%"),
        (change, (0.01, 0.0104, "s"), "+4.0%"),
        (change, (0.01, 0.052, "s"), "5.2×"),
        (change, (1, 1010, "s"), "1,010×"),
        (change, (500, 1, "fps"), "-99.8%"),
        (change, (-4, -5, None), "-25%"),
        (change, (76.1, 74.3, "%"), "-1.8 points"),
        (change, (0, 3, "count"), None),
        (quantity, (0.71526, None), "0.7153"),
    ],
)
def test_python_and_sql_word_a_figure_alike(word, arguments, expected):
    """A mail looks for its own figures in a check's message, so as not to say them twice."""
    query = f"SELECT {word.__name__}({', '.join('?' * len(arguments))})"
    with connect() as con:
        schema.create(con, only_for=[query])
        assert con.execute(query, arguments).fetchone()[0] == word(*arguments) == expected
