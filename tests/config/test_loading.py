import pytest

from zooaudit.checks.definitions import all_checks
from zooaudit.config.loading import load
from zooaudit.core.errors import UsageError


def written(folder, text, encoding="utf-8"):
    (folder / "zooaudit.toml").write_bytes(text.encode(encoding))
    return folder / "zooaudit.toml"


def test_no_config_is_needed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = load(zoos=["a/models", "b/models"])
    assert config.warehouse == tmp_path / "warehouse"
    assert [(source.name, source.url) for source in config.sources] == [
        ("models", f"{tmp_path}/a/models"),
        ("b/models", f"{tmp_path}/b/models"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_relative_paths_start_at_the_file_however_it_was_saved(tmp_path, encoding):
    config = load(written(tmp_path, "warehouse = 'w'\r\n[[source]]\r\nurl = '../modèles'\r\n", encoding))
    assert (config.warehouse, config.sources[0].url) == (tmp_path / "w", str(tmp_path.parent / "modèles"))


def test_a_zoo_on_the_command_line_keeps_its_settings_from_the_config(tmp_path):
    file = written(tmp_path, "[[source]]\nname = 'main'\nurl = 'z'\nexclude = 'tmp'\n[[source]]\nurl = 'other'")
    assert [(source.name, source.exclude) for source in load(file, [tmp_path / "z"]).sources] == [("main", ("tmp",))]


def test_aliases_follow_a_chain_of_renames(tmp_path):
    assert load(written(tmp_path, "aliases.model = {a = 'b', b = 'c'}")).aliases == {"model": {"a": "c", "b": "c"}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("warehous = 'w'", "unknown key `warehous`; did you mean `warehouse`?"),
        ("[[source]]\nurl = 'a'\n[[source]]\nulr = 'b'", "unknown key `ulr` in source[2]; did you mean `url`?"),
        ("[mail]\nport = '25'", "`mail.port` must be of type integer."),
        ("[mail]\nsecurity = 'ssl'", "`mail.security` must be 'starttls', 'tls' or 'none'."),
        ("[mail]\nhost = 'h'", "nobody to write to"),
        ('[mail]\nto = ["a@b.c\\nBcc: d@e.f"]', "`mail.to[1]` must be one mail address."),
        ("[[source]]\nurl = 'a/z'\n[[source]]\nurl = 'b/z'", "two sources are named `z`"),
        ("[[source]]\nurl = 'z'\npatterns = ['re:(']", "`source[1].patterns[1]` cannot be used"),
        ("[[source]]\nurl = 'z'\ntimezone = 'Europe/Berln'", "did you mean `Europe/Berlin`?"),
        ("[[source]]\nurl = 'ftp://me:hunter2@host/z'", "Cannot audit ftp://host/z"),
        ("[[budget]]\nmax = '20 furlongs'", "`budget[1].max` cannot be used"),
        ("[[budget]]\nmodel = 'a'", "`budget[1]` needs a `max`, a `min` or a `within`."),
        ("[[budget]]\nmax = 20", "`budget[1]` cannot be used: '20' is not a number with a unit"),
        ("[[budget]]\nmetric = 'parameters'\nmax = '7 MB'", "needs a limit such as '25M' for parameters."),
        ("[[budget]]\nwithin = '1%'", "`budget[1]` needs both `within` and `of`"),
        ("[[budget]]\nwithin = '1'\nof = { precision = 'fp32' }", "must be a share such as '1%'."),
        ("[[source]]\nname = 'a'", "`source[1]` needs the key `url`."),
        ("[[artifact]]\nmatch = 'a'\nownrs = []", "unknown key `ownrs` in artifact[1]; did you mean `owners`?"),
        ("[source]\nurl = 'a'", "`source` must be a list."),
        ("file = 'a'", "unknown key `file`"),
        ("[checks.tuning_slower]\nseverity = 'fatal'", "must be one of error, warning, note"),
        ("[checks.tuning_slowr]\nenabled = false", "did you mean `tuning_slower`?"),
        ("[[artifact]]\nmatch = 'a'\nchecks.tuning_slower.treshold = 1", "did you mean `threshold`?"),
        ("[checks.tuning_slower]\nthreshold = '10%'", "must be a number"),
        ("check_folders = ['nowhere']", "does not exist"),
        ("warehouse = \n", "line 1"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, expected):
    with pytest.raises(UsageError) as raised:
        all_checks(load(written(tmp_path, text)))
    assert expected in str(raised.value)


def test_a_password_put_in_the_config_is_not_repeated(tmp_path):
    for text in ("[mail]\npassword_env = 'hunter 2!'", "[mail]\npassword = 'hunter 2!'"):
        with pytest.raises(UsageError, match="password_env") as raised:
            load(written(tmp_path, text))
        assert "hunter" not in str(raised.value)
