"""Measures the gate on a change of one model in a simulated git zoo, and prints its row for docs/operating.md.

python benchmarks/gate.py [MODELS]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import generate
from measure import in_turns, job

ZOOAUDIT = Path(sys.executable).with_name("zooaudit")


def main(count: int = 500) -> None:
    with tempfile.TemporaryDirectory() as home:
        zoo = Path(home, "zoo")
        generate.graphs(zoo, count)
        git = ["git", "-C", str(zoo), "-c", "user.name=zoo", "-c", "user.email=zoo@example.org"]
        for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Add the models"]):
            subprocess.run([*git, *words], check=True)
        edited = zoo / "models/1.param"
        edited.write_text(edited.read_text().replace("ReLU", "Sigmoid", 1))
        flow = job(sys.executable, Path(__file__).with_name("peers.py"), "empty-flow", zoo)
        # The edit is a warning, and a command that is measured must exit 0.
        gate = job(ZOOAUDIT, "gate", zoo, "--base", "HEAD", "--fail-on", "error")
        empty, mine = (cost.cpu_s for cost in in_turns(flow, gate))
    print(
        f"| the gate on one edited model of {count:,} in git, CPU "
        f"| {mine / empty:.2f} times an empty Prefect flow ({mine:.1f} s, {empty:.1f} s) |"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
