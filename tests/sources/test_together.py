import subprocess
import sys
from functools import partialmethod

from botocore.paginate import Paginator
from support.sources import FILE_CHECKS, landed_rows, point_at, results, sample_files, statuses, twin


def test_a_folder_a_bucket_and_a_repository_give_the_same_rows(zoo, bucket, repository, monkeypatch):
    small_pages = partialmethod(Paginator.paginate, PaginationConfig={"PageSize": 10})
    monkeypatch.setattr(Paginator, "paginate", small_pages)
    files = sample_files() | {f"many/{n:04}.csv": results(net=n + 1) for n in range(11)}
    zoo.put_all(files)
    repository.commit(files)
    for path, content in files.items():
        bucket.put(f"zoo/{path}", content)
    from_s3, from_git = point_at(twin(zoo, "s3"), "s3://models/zoo"), point_at(twin(zoo, "git"), repository.url)
    for each in (zoo, from_s3, from_git):
        assert each.audit(only=FILE_CHECKS).status == "complete"

    assert statuses(zoo).keys() == files.keys() and set(statuses(zoo).values()) == {"ok", "companion"}
    assert landed_rows(from_s3) == landed_rows(zoo) == landed_rows(from_git)
    assert sorted(bucket.downloads) == sorted(f"zoo/{path}" for path in files)
    bucket.downloads.clear()
    assert from_s3.audit(only=FILE_CHECKS).files_seen == len(files)
    assert bucket.downloads == []


def test_every_kind_of_source_takes_what_is_included_and_not_excluded(zoo, bucket, repository):
    taken = ["a/deep/r.csv", "b/one/r.csv", "top.csv"]
    files = dict.fromkeys([*taken, "a/old/r.csv", "ab/r.csv", "b/one/other.csv", "b/r.csv", "c/top.csv"], results(a=1))
    zoo.put_all(files)
    (zoo.files / "c/broken").symlink_to("nowhere")
    repository.commit(files)
    for path, content in files.items():
        bucket.put(path, content)
    choice = "include = ['./a/', 'b/*/r.csv', '*.csv']\nexclude = '**/old'"
    urls = {"s3": "s3://models", "git": repository.url}
    others = "".join(f"\n[[source]]\nname = '{name}'\nurl = '{url}'\n{choice}" for name, url in urls.items())
    point_at(zoo, "zoo", choice + others).audit(only=FILE_CHECKS)
    listed = zoo.rows("SELECT source, list(path ORDER BY path) FROM artifacts GROUP BY source")
    assert dict(listed) == {"zoo": taken, "s3": taken, "git": taken}


def test_a_source_that_fails_stops_no_other_and_loses_nothing(zoo, bucket, repository):
    bucket.put("a.csv", results(a=1))
    repository.commit({"b.csv": results(b=1)})
    others = f"[[source]]\nname = 'repo'\nurl = '{repository.url}'\n[[source]]\nname = 'disk'\nurl = 'zoo'"
    point_at(zoo, "s3://models", others).audit(only=FILE_CHECKS)

    bucket.stop()
    repository.folder.rename(zoo.home / "moved")
    zoo.put("c.csv", results(c=1))
    summary = zoo.audit(only=FILE_CHECKS)

    assert [reason.partition(":")[0] for reason in summary.reasons] == ["source zoo", "source repo"]
    assert statuses(zoo) == {"a.csv": "ok", "b.csv": "ok", "c.csv": "ok"}
    assert zoo.rows("SELECT check_name, source FROM findings ORDER BY source") == [
        ("source_unavailable", "repo"),
        ("source_unavailable", "zoo"),
    ]


def test_a_folder_needs_none_of_the_other_sources_libraries():
    script = "import sys, zooaudit.audit.backfill; print({'boto3', 'distributed'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True) == "set()\n"
