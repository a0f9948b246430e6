import pytest
from support.s3 import DUMMY_KEY, DUMMY_SECRET
from support.sources import FILE_CHECKS, point_at, results, statuses

from zooaudit.audit.doctor import diagnose
from zooaudit.config.loading import without_secrets
from zooaudit.config.settings import SourceConfig
from zooaudit.sources import open_source
from zooaudit.sources.base import Replaced, SourceError

TABLE = results(tinynet=12.5)
PAGE = """<ListBucketResult><IsTruncated>true</IsTruncated>{}
<Contents><Key>zoo/a.csv</Key><ETag>"1"</ETag><Size>3</Size></Contents></ListBucketResult>"""


def source(tmp_path, url="s3://models/zoo", **settings):
    return open_source(SourceConfig(name="zoo", url=url, **settings), tmp_path)


def refusal(status, code):
    body = f"<Error><Code>{code}</Code><Message>signed by {DUMMY_KEY} with {DUMMY_SECRET}</Message></Error>"
    return f"{status} No", [], body.encode()


@pytest.mark.parametrize("url", ["s3://models/zoo", "s3://models/zoo/"])
def test_only_the_files_under_the_prefix_are_listed(bucket, tmp_path, url):
    for key in ("zoo", "zoo/", "zoo/sub/", "zoo/sub_$folder$", "zoo-old/a.csv", "zoo/scratch/a.csv", "zoo/.git/HEAD"):
        bucket.put(key, "")
    for key in ("zoo/sub/a b+ü%41.csv", "zoo/empty"):
        bucket.put(key, key.removeprefix("zoo/empty"))
    s3 = source(tmp_path, url, exclude=("scratch",))
    found = {}
    for entry in s3.list():
        with s3.open(entry) as raw:
            found[entry.path] = raw.read().decode()
    assert found == {"empty": "", "sub/a b+ü%41.csv": "zoo/sub/a b+ü%41.csv"}


def test_only_what_changed_is_downloaded(bucket, zoo):
    for name in "abc":
        bucket.put(f"zoo/{name}.csv", results(**{name: 1}))
    point_at(zoo, "s3://models/zoo").audit(only=FILE_CHECKS)
    bucket.downloads.clear()
    bucket.put("zoo/a.csv", results(a=1))
    bucket.put("zoo/b.csv", results(b=2))
    bucket.remove("zoo/c.csv")
    zoo.audit(only=FILE_CHECKS)
    assert bucket.downloads == ["zoo/b.csv"]
    assert zoo.column("SELECT value FROM measurements WHERE model = 'b' ORDER BY measured_at") == [0.001, 0.002]
    assert statuses(zoo) == {"a.csv": "ok", "b.csv": "ok"}
    assert not list(zoo.warehouse.rglob("fetched"))


def test_an_object_replaced_after_the_listing_is_read_next_time(bucket, zoo):
    bucket.put("zoo/a.csv", results(a=1))
    bucket.spoil = lambda _: bucket.put("zoo/a.csv", results(a=2)) if bucket.downloads else None
    point_at(zoo, "s3://models/zoo").audit(only=FILE_CHECKS)
    assert zoo.column("SELECT code FROM problems") == ["being_written"]
    zoo.audit(only=FILE_CHECKS)
    assert zoo.column("SELECT value FROM measurements") == [0.002]


def test_a_server_that_ignores_the_condition_is_caught(bucket, tmp_path):
    bucket.put("zoo/a.csv", "old")
    s3 = source(tmp_path)
    (entry,) = s3.list()
    bucket.spoil = lambda _: ("200 OK", [("ETag", '"other"')], b"new")
    with pytest.raises(Replaced):
        s3.open(entry)


def test_a_busy_server_and_a_broken_body_are_tried_again(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    bucket.put("zoo/a.csv", TABLE)
    s3 = source(tmp_path)
    (entry,) = s3.list()
    answers = [refusal(503, "SlowDown"), ("200 OK", [("Content-Length", str(len(TABLE)))], b"mod")]
    bucket.spoil = lambda _: answers.pop(0) if answers else None
    with s3.open(entry) as raw:
        assert raw.read().decode() == TABLE
    assert len(bucket.downloads) == 3


@pytest.mark.parametrize(
    "answer",
    [
        lambda query: (
            refusal(403, "ExpiredToken")
            if "continuation" in query
            else ("200 OK", [], PAGE.format("<NextContinuationToken>2</NextContinuationToken>").encode())
        ),
        lambda _: ("200 OK", [], PAGE.format("").encode()),
        lambda _: ("200 OK", [], PAGE.encode()[:90]),
        lambda _: ("200 OK", [], b"<html><body>Please sign in</body></html>"),
    ],
    ids=["second page refused", "no way to the next page", "page cut short", "not a listing"],
)
def test_a_listing_that_breaks_off_is_an_error_without_secrets(bucket, tmp_path, answer):
    bucket.spoil = lambda environ: answer(environ["QUERY_STRING"])
    with pytest.raises(SourceError, match="cannot list s3://models/zoo") as caught:
        list(source(tmp_path).list())
    assert "dummy" not in str(caught.value).lower()


def test_credentials_in_the_url_are_refused_and_never_repeated(bucket, tmp_path):
    url = f"s3://{DUMMY_KEY}:{DUMMY_SECRET}@models/zoo"
    with pytest.raises(SourceError, match="takes no credentials") as caught:
        list(source(tmp_path, url).list())
    assert "dummy" not in str(caught.value).lower()
    assert without_secrets(url) == "s3://models/zoo"


def test_a_refused_object_costs_that_object(bucket, zoo):
    bucket.put("zoo/a.csv", TABLE)
    bucket.put("zoo/b.csv", TABLE)
    bucket.spoil = lambda environ: refusal(403, "AccessDenied") if environ["PATH_INFO"].endswith("b.csv") else None
    point_at(zoo, "s3://models/zoo").audit(only=FILE_CHECKS)
    assert statuses(zoo) == {"a.csv": "ok", "b.csv": "rejected"}
    assert zoo.column("SELECT message FROM problems") == ["it cannot be read: the server answered AccessDenied"]


def test_an_archived_object_is_not_read_and_keeps_what_landed(bucket, zoo):
    def audit():
        summary = zoo.audit(only=[*FILE_CHECKS, "file_archived", "model_drift", "series_slower"])
        assert (summary.status, summary.open_incidents) == ("complete", 0)
        archived = [reason for reason in summary.not_compared if "archived" in reason]
        return [finding["path"] for finding in zoo.findings("file_archived")], len(archived)

    bucket.put("zoo/old.csv", results(old=1))
    bucket.put("zoo/net.param", "7767517\n2 2\nInput data 0 1 data\nBias bias 1 1 data out 0=1\n")
    bucket.put("zoo/net.bin", bytes(4))
    point_at(zoo, "s3://models/zoo")
    assert audit() == ([], 0)
    landed = statuses(zoo)

    bucket.put("zoo/old.csv", results(old=2), storage="GLACIER")
    bucket.put("zoo/new.csv", results(new=3), storage="DEEP_ARCHIVE")
    bucket.put("zoo/net.bin", bytes(4), storage="GLACIER")
    point_at(zoo, "s3://models/zoo", "[[artifact]]\nmatch = '*.param'\ninput_shapes = { data = [1, 1, 4, 4] }")
    assert audit() == audit() == (["net.bin", "new.csv", "old.csv"], 3)
    assert statuses(zoo) == landed | {"new.csv": "skipped"}
    assert zoo.column("SELECT value FROM measurements") == [0.001]
    assert [each for each in diagnose(zoo.config, deep=True) if each[:2] == ("source", "fault")] == []

    bucket.put("zoo/old.csv", results(old=2))
    assert audit() == (["net.bin", "new.csv"], 2)
    assert zoo.column("SELECT value FROM measurements ORDER BY value") == [0.001, 0.002]


def test_a_server_that_goes_away_after_the_listing_changes_nothing(bucket, zoo):
    bucket.put("zoo/a.csv", TABLE)
    bucket.spoil = lambda _: bucket.stop() and None
    summary = point_at(zoo, "s3://models/zoo").audit(only=FILE_CHECKS)
    assert summary.status == "incomplete" and "does not answer" in summary.reasons[0]
    assert statuses(zoo) == {}
