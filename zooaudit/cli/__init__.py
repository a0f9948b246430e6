"""The command line. Each module here that has `command` is a command, and imports what it needs only when it runs."""

import importlib
import os
import pkgutil
import signal
import sys

import click

from zooaudit.core.errors import ZooauditError
from zooaudit.core.garbage import collect_seldom


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not args[0].startswith("-") and not ctx.resilient_parsing:
            from zooaudit.core.wording import nearest

            raise click.UsageError(f"There is no command `{args[0]}`{nearest(args[0], known)}")
        return super().resolve_command(ctx, args)


@click.group(
    "zooaudit", cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="zooaudit", message="zooaudit %(version)s")
def zooaudit() -> None:
    """The nightly auditor for a model zoo: what changed, what broke, what got slower, and why.

    \b
    Examples:
      zooaudit demo                  see what it does, on a simulated zoo
      zooaudit run /srv/zoo          audit a folder
      zooaudit sql "FROM findings"   ask the warehouse

    Exit status: 0 finished, 1 a finding reached --fail-on, 2 wrong usage or config, 3 incomplete.
    """
    if click.get_current_context().invoked_subcommand != "sql":  # which is quicker without pyarrow
        from zooaudit.core.arrow import spare_pandas

        spare_pandas()


def main() -> None:
    collect_seldom()
    # Turn SIGTERM into an exit, so that cleanup runs and stops the workers and Prefect's embedded server.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: list[str]) -> int:
    """Runs a command and returns its exit status. A user's mistake is one sentence; only our bugs show a traceback."""
    from zooaudit.cli._output import complain

    try:
        status = zooaudit.main(arguments, prog_name="zooaudit", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        complain(error.format_message() + (f" See `{error.ctx.command_path} --help`." if error.ctx else ""))
        return 2
    except ZooauditError as error:
        complain(str(error))
        return error.exit_status
    except click.Abort:
        complain("Interrupted.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception:
        import traceback

        traceback.print_exc()
        return 3
    return status if isinstance(status, int) else 0
