"""Examines a set-up: config, sources, mail, outbox and disk here, the warehouse in `verify`. It sends no mail."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial

from zooaudit.alerts.channels import Undelivered
from zooaudit.alerts.channels.mail.smtp import Server
from zooaudit.alerts.outbox import Outbox
from zooaudit.audit import verify
from zooaudit.audit.diagnoses import Diagnosis
from zooaudit.checks import running, suites
from zooaudit.checks.definitions import Check, all_checks
from zooaudit.config.cron import require_schedule
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.core.limits import MIB
from zooaudit.core.times import now
from zooaudit.core.wording import counted
from zooaudit.ingest.workers import Workers
from zooaudit.operators.landing import require_runtimes
from zooaudit.sources import open_source
from zooaudit.sources.base import SourceError
from zooaudit.sources.git_program import NOT_INSTALLED
from zooaudit.store import schema
from zooaudit.store.check_settings import settings_by_path
from zooaudit.store.database import connect
from zooaudit.store.warehouse import NAME, reading

SPARE_BYTES = 100 * MIB


def diagnose(config: Config, *, deep: bool = False) -> Iterator[Diagnosis]:
    yield from _config(config)
    for settings in config.sources or verify.known_sources(config):
        yield from _source(config, settings, deep)
    yield _mail(config)
    yield from _chats(config)
    try:
        yield from _outbox(config)
        yield _disk(config)
        yield from verify.warehouse(config, deep)
    except OSError as error:
        message = f"{error.filename or config.warehouse} cannot be read: {error.strerror}"
        yield Diagnosis("warehouse", "fault", message, "Run `zooaudit doctor` as the user who runs the audit.")


def _config(config: Config) -> Iterator[Diagnosis]:
    try:
        require_runtimes(config)
        require_schedule(config)
        checks, built_in = all_checks(config), all_checks(Config(config.warehouse))
    except UsageError as error:
        yield bad_config(error)
        return
    own, broken = [check for check in checks if check not in built_in], {}
    with ExitStack() as stack:
        suite_pool = stack.enter_context(closing(Workers(1)))

        def try_out(check: Check) -> None:
            if check.suite:
                suite_pool.submit(suites.judge, check.suite, con.sql(check.query).to_arrow_table()).result()
            else:
                running.examine(con, check, variants(check.name, check.params), 0, now())

        if own:
            try:
                con = stack.enter_context(reading(config.warehouse))
            except ZooauditError:
                schema.create(con := stack.enter_context(connect()))
            variants = settings_by_path(con, config)
            broken = {
                check.name: running.why_broken(check, partial(try_out, check))
                for check in own
                if any(each.settings["enabled"] for each in variants(check.name, check.params))
            }
    for name, reason in broken.items():
        if reason:
            advice = f"Mend it, or set `enabled = false` under [checks.{name}]."
            yield Diagnosis("config", "fault", f"check {name} is broken: {reason}", advice)
    if not any(broken.values()):
        yield Diagnosis("config", "ok", f"{config.file or 'no config file'}; {counted(len(checks), 'check')}")


def bad_config(error: UsageError) -> Diagnosis:
    return Diagnosis("config", "fault", str(error), "Mend the config; no run can start until then.")


def _source(config: Config, settings: SourceConfig, deep: bool) -> Iterator[Diagnosis]:
    name = settings.name
    if settings.url.startswith("git+") and not shutil.which("git"):
        yield Diagnosis("source", "fault", f"{name}: {NOT_INSTALLED}", "Install git 2.31 or newer.")
        return
    try:
        source = open_source(settings, config.warehouse)
        entries = {entry.path: entry for entry in source.list()}
    except (SourceError, ZooauditError, OSError) as error:
        yield Diagnosis("source", "fault", f"{name}: {error}", "Check its mount, address and credentials.")
        return
    unreadable = [path for path, each in entries.items() if each.problem and each.problem.code.startswith("unreadable")]
    if unreadable:
        message = f"{name}: {counted(len(unreadable), 'path')} cannot be read, such as {min(unreadable)}"
        yield Diagnosis("source", "fault", message, "Give this user the right to read them, or `exclude` them.")
    elif not entries:
        yield Diagnosis("source", "fault", f"{name} is empty", "Check its mount, `url`, `include` and `exclude`.")
    else:
        yield Diagnosis("source", "ok", f"{name}: {counted(len(entries), 'file')}")
    if deep and entries:
        yield from verify.rehashed(config, name, source, entries)


def _mail(config: Config) -> Diagnosis:
    if not config.mail.host:
        return Diagnosis("mail", "ok", f"no mail.host, so mail is written to {Outbox(config.warehouse).folder}")
    with Server(config.mail) as server:
        try:
            server.greet()
        except Undelivered as error:
            return Diagnosis("mail", "fault", str(error), "Mend [mail] or the server, then run `zooaudit mail test`.")
    return Diagnosis("mail", "ok", f"{server.name} answers{' and takes the login' if config.mail.user else ''}")


def _chats(config: Config) -> Iterator[Diagnosis]:
    for variable in dict.fromkeys(config.chat_variables):
        if os.environ.get(variable):
            yield Diagnosis("chat", "ok", f"{variable} is set")
        else:
            advice = "Set it to the Apprise URL, then run `zooaudit mail test`."
            yield Diagnosis("chat", "fault", f"the variable {variable}, which url_env names, is not set", advice)


def _outbox(config: Config) -> Iterator[Diagnosis]:
    outbox = Outbox(config.warehouse)
    waiting, refused = len(outbox.pending()), len(list((outbox.folder / "refused").glob("[!.]*")))
    if waiting:
        yield Diagnosis("outbox", "fault", f"{counted(waiting, 'mail')} not yet sent", "Run `zooaudit mail flush`.")
    if refused:
        advice = f"Mend the address, then delete what is in {outbox.folder / 'refused'} or move it to pending/."
        yield Diagnosis("outbox", "fault", f"{counted(refused, 'mail')} refused by the server", advice)
    if not (waiting or refused):
        yield Diagnosis("outbox", "ok", "nothing waits")


def _disk(config: Config) -> Diagnosis:
    """A run writes one more published copy before it prunes, and its own database may double until it is compacted."""
    folder = next(each for each in (config.warehouse, *config.warehouse.parents) if each.exists())
    private = config.warehouse / "state" / NAME
    needed, free = SPARE_BYTES + 2 * (private.stat().st_size if private.exists() else 0), shutil.disk_usage(folder).free
    message = f"{free / MIB:,.0f} MiB free; a run may need {needed / MIB:,.0f}"
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        advice = "Run as the warehouse's owner, or choose another `warehouse`."
        return Diagnosis("disk", "fault", f"this user cannot write in {folder}", advice)
    if free < needed:
        return Diagnosis("disk", "fault", message, "Free some space, or lower `keep_generations`.")
    return Diagnosis("disk", "ok", message)
