import io

from zooaudit.cli._data import write_csv

ROWS = [["red\x1b[31m", ["\x9b2J"], b"\x1b]0;title\x07", -1.5]]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_control_characters_spelt_out():
    write_csv(out := Terminal(), ["a\x1b", "b", "c", "d"], ROWS)
    assert out.getvalue() == 'a\\x1b,b,c,d\nred\\x1b[31m,"[""\\x9b2J""]",\\x1b]0;title\\x07,-1.5\n'


def test_a_file_gets_the_text_unchanged():
    write_csv(out := io.StringIO(), ["a", "b", "c", "d"], ROWS)
    assert "red\x1b[31m," in out.getvalue()
