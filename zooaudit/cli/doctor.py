"""`zooaudit doctor`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_json
from zooaudit.core.errors import UsageError

TONES = {"ok": None, "note": "warning", "fault": "error"}


@click.command("doctor", short_help="Check the config, the sources, mail and the warehouse.")
@_options.warehouse
@click.option("--deep", is_flag=True, help="Also read the whole warehouse, and hash every file of the sources again.")
@_options.as_json
def command(config: str | None, warehouse: str | None, deep: bool, as_json: bool) -> int:
    """Check the set-up, and say what to do about each fault. It logs in to the mail server but sends nothing.

    Exits 0 if nothing is wrong, 2 if the config is, and 3 for any other fault.

    \b
    Examples:
      zooaudit doctor
      zooaudit doctor --deep --json
    """
    from zooaudit.audit.doctor import bad_config, diagnose
    from zooaudit.config.loading import load
    from zooaudit.core.wording import counted

    try:
        found = list(diagnose(load(config, (), warehouse), deep=deep))
    except UsageError as error:
        found = [bad_config(error)]
    faults = [each.area for each in found if each.status == "fault"]
    if as_json:
        say_json({"faults": len(faults), "diagnoses": [each._asdict() for each in found]})
    else:
        for area, status, message, advice in found:
            say(f"{status:<7}{area:<11}{message}", TONES[status])
            if advice:
                say(f"{'':<18}{advice}")
        say(f"{counted(len(faults), 'fault')}." if faults else "Nothing is wrong.", "bold")
    return 2 if "config" in faults else 3 if faults else 0
