"""The manual stays true: generated pages are fresh, links lead somewhere, and its commands and configs work."""

import dataclasses
import importlib.util
import io
import re
import shlex
import shutil
from pathlib import Path

import click
import duckdb
import pytest

import zooaudit
from zooaudit.cli import invoke
from zooaudit.cli import zooaudit as program
from zooaudit.config.loading import load

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "warehouse/README.md", *sorted(ROOT.glob("docs/*.md"))]
ON_THE_DEMO = ("sql", "incidents", "explain", "impact", "report", "export", "inspect", "diff")

spec = importlib.util.spec_from_file_location("generate", ROOT / "docs/generate.py")
generate = importlib.util.module_from_spec(spec)
spec.loader.exec_module(generate)


def blocks(*languages):
    pattern = rf"^```(?:{'|'.join(languages)})\n(.*?)^```"
    return [block for page in PAGES for block in re.findall(pattern, page.read_text(), re.M | re.S)]


def commands():
    """The arguments of each `zooaudit` line in a shell block, and of each example in the commands' own help."""
    lines = [line for block in blocks("sh") for line in re.findall(r"(?:^|&& )zooaudit (.*)", block, re.M)]
    lines += [line for block in blocks("console") for line in re.findall(r"^\$ zooaudit (.*)", block, re.M)]
    lines += [line for block in blocks("text") for line in re.findall(r"^ {4}zooaudit (\S+(?: \S+)*)", block, re.M)]
    unredirected = (re.split(r" (?:>|&&|\|) (?![^\"]*\"[^\"]*$)", line)[0] for line in lines if line != "--help")
    return [shlex.split(line, comments=True) for line in dict.fromkeys(unredirected)]


@pytest.mark.parametrize("page", generate.PAGES)
def test_generated_pages_are_fresh(page):
    assert (ROOT / page).read_text() == generate.current(page), "run `make docs`"


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert set(PAGES[1:]) <= {ROOT / link for link in links[PAGES[0]]}


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    lost = [
        (page.name, file, anchor)
        for page in (*PAGES, ROOT / "CHANGELOG.md")
        for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]*)\)", page.read_text())
        if anchor not in anchors(page.parent / (file or page.name))
    ]
    assert lost == []


def test_there_are_twelve_pages_and_each_opens_with_a_command():
    assert len(PAGES) == 12
    assert [page.name for page in PAGES if "```console\n$ " not in page.read_text().partition("\n## ")[0]] == []


def test_every_documented_command_is_understood():
    assert len(commands()) > 40
    for arguments in commands():
        command, context = program, click.Context(program)
        while isinstance(command, click.Group):
            _, command, arguments = command.resolve_command(context, arguments)
        command.make_context(command.name, [word for word in arguments if word not in ("-v", "--verbose")])


def test_documented_questions_are_answered_on_the_demo(demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(demo.folder, tmp_path / "demo", symlinks=True))
    asked = [
        arguments
        for arguments in commands()
        if arguments[0] in ON_THE_DEMO
        and (arguments[0] not in ("inspect", "diff") or arguments[1].startswith(("zoo/", "ncnn ")))
        and not {"12", "--target", "--path", "meta-schedule"} & set(arguments)  # these name things in other zoos
        and not any(word.startswith(("/", "checks/")) for word in arguments)
    ]
    assert len(asked) > 12
    for arguments in asked:
        assert invoke(arguments) == 0, f"{arguments}: {capsys.readouterr().err}"


def test_every_documented_config_loads(tmp_path):
    assert len(blocks("toml")) > 8
    for text in blocks("toml"):
        (tmp_path / "zooaudit.toml").write_text(text)
        load(tmp_path / "zooaudit.toml")


def test_the_reference_has_every_public_name_and_every_field_of_the_summary():
    section = (ROOT / "docs/reference.md").read_text().partition("\n## Python\n")[2]
    fields = [field.name for field in dataclasses.fields(zooaudit.Summary)]
    assert sorted(re.findall(r"^\| `(\w+)", section, re.M)) == sorted([*zooaudit.__all__, "status", *fields])


def test_a_check_can_be_tried_with_the_sql_command(demo, monkeypatch, capsys):
    def tried(query):
        monkeypatch.setattr("sys.stdin", io.StringIO(query))
        assert invoke(["sql", "-", "--format", "csv", "--warehouse", str(demo.folder / "warehouse")]) == 0
        return capsys.readouterr().out

    [example] = [block for block in blocks("sql") if "too many parameters" in block]
    assert 'models/ncnn/resnet34.param,true,"it has 21,789,160 parameters"' in tried(example)
    assert invoke(["sql", "checks/gone.sql", "-p", "most=1", "--warehouse", str(demo.warehouse)]) == 2
    assert "There is no file checks/gone.sql." in capsys.readouterr().err
    assert tried("SELECT run_id FROM runs WHERE run_id = $run_id AND as_of = $as_of").split() == ["run_id", "3"]


def test_every_view_and_column_has_a_comment(empty_warehouse):
    with duckdb.connect(str(empty_warehouse / "state/zoo.duckdb"), read_only=True) as con:
        bare = con.execute(
            """SELECT schema_name, view_name, NULL FROM duckdb_views()
            WHERE NOT internal AND schema_name <> 'store' AND coalesce(comment, '') = ''
            UNION ALL SELECT schema_name, table_name, column_name FROM duckdb_columns()
            WHERE NOT internal AND schema_name <> 'store' AND comment IS NULL"""
        ).fetchall()
    assert bare == []
