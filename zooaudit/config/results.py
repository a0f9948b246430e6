"""The config's blocks about results: `[[results]]` and `[[metric]]`."""

from typing import Annotated, Literal, Required

from annotated_types import Ge
from typing_extensions import TypedDict

from zooaudit.config.values import ONE_OR_MORE, Globs, Text

Names = Annotated[tuple[Text, ...], ONE_OR_MORE]
Rules = dict[str, Annotated[tuple[str, ...], ONE_OR_MORE]]


class ValueConfig(TypedDict, total=False):
    metric: Text
    """Its name. By default the header gives it."""
    unit: Text
    """The unit of cells that state none. By default the header gives it."""
    higher_is_better: bool
    """By default the unit or the metric says so."""
    labels: dict[str, Text]
    """The `model`, `device`, `runtime` or any other label of this column alone."""


class ResultsConfig(TypedDict, total=False):
    match: Required[Globs]
    """Globs of the paths. `*.yaml` also matches `A.YAML`."""
    source: Text
    """Apply the block only in the source of this name."""
    rows: Text
    """In JSON and YAML, the keys that lead to the rows, as in `models.*.results.{device}`. `*` is any item or key,
    and `{name}` is any key, which becomes a column of that name."""
    values: dict[str, ValueConfig]
    """The columns of results, as in `values."Top-1" = { metric = "top1", unit = "%" }`; each may also have
    `higher_is_better` and `labels`. In a name, `*` is any text and `{device}` captures a label. By default the headers
    say which columns these are."""
    columns: dict[str, Text]
    """Your column for `model`, `device`, `runtime`, `metric`, `unit`, `measured_at`, `status`, `error`, `host` or
    `runtime_version`. Any other key is a label of the series. A column whose name ends in `?` may be missing."""
    identity: Names
    """Further columns that tell series apart."""
    context: Names
    """Columns that never tell series apart. They are kept in `extra`, like all that have no role."""
    ignore: Names
    """Columns that are not kept at all."""
    labels: dict[str, Text]
    """The `model`, `device`, `runtime` or any other label of every row."""
    where: Rules
    """Read only rows whose cell fits one of the rules: a glob, `!glob`, or a comparison such as `>= 2026-03-01`. The
    column `(heading)` has the heading above a table, or the name of its sheet."""
    passed: Names
    """The statuses that are no failure. By default these are words such as `pass` and `ok`."""
    failed_if: Rules
    """Like `where`: such rows are failures."""


class MetricConfig(TypedDict, total=False):
    name: Required[Names]
    """Globs of the metrics' names, in any letter case."""
    unit: Text
    """The unit of values that state none."""
    higher_is_better: bool
    """Whether more is better."""
    kind: Literal["noisy", "exact"]
    """A `noisy` metric varies from run to run. An `exact` one stays the same until something is changed."""
    min_change: Annotated[float, Ge(0)]
    """The smallest change that counts, as a share of the value."""
