"""The manual lists every problem code. Codes are found in the source, so one that no test provokes counts too."""

import ast
import tomllib
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "zooaudit"
MAKERS = {"Problem": 0, "Rejected": 0}  # what makes a problem, and the position of its argument `code`


def nodes(tree, *types):
    return [node for node in ast.walk(tree) if isinstance(node, types)]


def name_of(call):
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def helpers(tree):
    """The functions that take a `code` and make a problem, with its position."""
    found = {}
    for function in nodes(tree, ast.FunctionDef):
        names = [each.arg for each in (*function.args.args, *function.args.kwonlyargs) if each.arg != "self"]
        if "code" in names and any(name_of(call) in MAKERS for call in nodes(function, ast.Call)):
            found[function.name] = names.index("code")
    return found


def texts(value, tree):
    """The texts that an expression can give: its own, those of both branches, or those assigned to its name."""
    if isinstance(value, ast.Constant):
        return {value.value}
    if isinstance(value, ast.IfExp):
        return texts(value.body, tree) | texts(value.orelse, tree)
    if isinstance(value, ast.Name):
        assigned = [each.value for each in nodes(tree, ast.Assign) if ast.unparse(each.targets[0]) == value.id]
        return {text for each in assigned if not isinstance(each, ast.Name) for text in texts(each, tree)}
    return {ast.unparse(value)} if isinstance(value, ast.JoinedStr) else set()  # a built code can never be listed


def codes_in(trees):
    shared = {name: place for tree in trees for name, place in helpers(tree).items() if not name.startswith("_")}
    found = set()
    for tree in trees:
        makers = MAKERS | shared | helpers(tree)
        for call in nodes(tree, ast.Call):
            name = name_of(call)
            values = [call.args[makers[name]]] if name in makers and len(call.args) > makers[name] else []
            if name in makers or name == "_replace":
                values += [keyword.value for keyword in call.keywords if keyword.arg == "code"]
            found.update(*(texts(value, tree) for value in values))
    return found


def test_codes_are_found_however_they_are_passed():
    source = """
def refuse(path, code): return Problem(code, path)
kept = "named" if late else "other"
Problem("plain", "no code"); Rejected(code="keyword"); Problem(kept, ""); refuse("a/path", "helped")
problem._replace(code="replaced"); Fault("no_problem")
"""
    assert codes_in([ast.parse(source)]) == {"plain", "keyword", "named", "other", "helped", "replaced"}


def test_the_lists_have_every_code_once_and_no_other():
    trees = [ast.parse(file.read_text()) for file in PACKAGE.rglob("*.py")]
    listed = [code for file in PACKAGE.glob("*/problems.toml") for code in tomllib.loads(file.read_text())]
    assert codes_in(trees) - set(listed) == set(), "add a line to zooaudit/SUBJECT/problems.toml, and run `make docs`"
    written = {node.value for tree in trees for node in nodes(tree, ast.Constant)}
    assert set(listed) - written == set(), "nothing uses these codes any more"
    assert len(listed) == len(set(listed))
