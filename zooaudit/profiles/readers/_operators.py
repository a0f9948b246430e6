"""Turns the operators that a reader found into rows, with keys, kinds and the time of one usual iteration."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from zooaudit.core.rows import Json, Micros
from zooaudit.operators.kinds import op_kind
from zooaudit.profiles.rows import Profile, ProfileOp
from zooaudit.reading.contract import Batch, Rejected, Rows

Shapes = list[list[int | None]]

MS, US = 1e-3, 1e-6
MAD_TO_SIGMA = 1.4826  # makes the median absolute deviation of normal noise equal its standard deviation
FEWEST_FOR_SPREAD = 3
YEAR_2010, YEAR_2200 = 1_262_304_000 * 10**6, 7_258_118_400 * 10**6


@dataclass(slots=True, eq=False)
class Operator:
    """A reader either calls `add` for each call, or sets the totals and `iteration_s` from the file's own means."""

    name: str
    scope: str
    op_type: str | None
    line: int | None = None
    input_shapes: Shapes | None = None
    placement: str | None = None
    communication: bool = False
    extra: Json | None = None
    kind: str | None = None
    """Set only if the kind cannot be looked up from the type."""
    in_total: bool = True
    """False for host time in a profile whose `total_s` is device time."""
    calls: int | None = None
    total_s: float | None = None
    iteration_s: float | None = None
    by_iteration: dict[int, float] = field(default_factory=dict)

    def add(self, seconds: float, iteration: int | None = None, calls: int = 1) -> None:
        self.calls = (self.calls or 0) + calls
        self.total_s = (self.total_s or 0.0) + seconds
        if iteration is not None:
            self.by_iteration[iteration] = self.by_iteration.get(iteration, 0.0) + seconds


def profile_rows(profile: Profile, operators: Sequence[Operator], vocabulary: str, usual: Sequence[int] = ()) -> Rows:
    """The profile with its `iteration_s` and `spread` filled in, then its operators.

    `usual` names the iterations to take medians over. Without any, an operator's time in one iteration is what the
    reader set, or else its total: the whole file is the unit.
    """
    if not operators:
        raise Rejected("no_operators", "the profile holds no operator that could be read")
    figures = _medians(operators, usual) if usual else {}
    seen: Counter[str] = Counter()
    rows, computing = [], []
    for position, op in enumerate(operators):
        kind = "communication" if op.communication else op.kind or (op.op_type and op_kind(vocabulary, op.op_type))
        iteration_s, spread_s = figures.get(op, (op.total_s if op.iteration_s is None else op.iteration_s, None))
        stem = f"{op.scope}|{op.op_type or ''}|{_shapes_text(op.input_shapes)}"
        rows.append(
            ProfileOp(
                position=position,
                line=op.line,
                op_key=f"{stem}|{seen[stem]}",
                scope=op.scope,
                name=op.name,
                op_type=op.op_type,
                op_kind=kind or None,
                calls=op.calls,
                total_s=op.total_s if op.in_total else None,
                iteration_s=iteration_s,
                spread_s=spread_s,
                input_shapes=op.input_shapes,
                placement=op.placement,
                communication=kind == "communication",
                extra=op.extra,
            )
        )
        seen[stem] += 1
        if kind != "communication":
            computing.append(op)
    times = [row.iteration_s for row in rows if row.iteration_s is not None and not row.communication]
    profile = profile._replace(iteration_s=sum(times) if times else None)
    if profile.iteration_s and (noise := robust_sd(_sums(computing, usual))) is not None:
        profile = profile._replace(spread=noise / profile.iteration_s)
    yield profile
    yield Batch(ProfileOp, rows)


def after_warm_up(iterations: Iterable[int]) -> list[int]:
    """All but the first, unless it is the only one."""
    ordered = sorted(iterations)
    return ordered[1:] or ordered


def robust_sd(values: Sequence[float]) -> float | None:
    if len(values) < FEWEST_FOR_SPREAD:
        return None
    middle = median(values)
    return MAD_TO_SIGMA * median(abs(value - middle) for value in values)


def usual_count(counts: Iterable[int]) -> int | None:
    """The commonest number of calls; of equally common ones, the smallest."""
    tally = Counter(count for count in counts if count > 0)
    return min(tally, key=lambda count: (-tally[count], count), default=None)


def moment(micros: float | None) -> Micros | None:
    """A timestamp, or None if the clock counts from boot or from the start of the run instead of from 1970."""
    return int(micros) if micros is not None and YEAR_2010 <= micros < YEAR_2200 else None


def dimensions(values: Iterable[Any]) -> list[int | None]:
    """Sizes given as numbers or digits. Anything else, such as the -1 of a dynamic axis, is unknown."""
    texts = (str(value).strip().removesuffix(".0") for value in values)
    return [int(text) if text.isdecimal() and len(text) < 19 else None for text in texts]


def dimensions_in(text: str) -> list[int | None]:
    """From `1, 3, 224`; an empty text is a scalar."""
    return dimensions(text.split(",")) if text.strip() else []


def _medians(operators: Sequence[Operator], usual: Sequence[int]) -> dict[Operator, tuple[float, float | None]]:
    """Each operator's median time and its noise.

    With dynamic shapes one layer is another operator in every iteration, and each would have a median of zero. So
    operators that are absent from half the iterations are pooled by scope and type. Each gets a part of the pool's
    median, in proportion to its time.
    """
    wanted = set(usual)
    figures: dict[Operator, tuple[float, float | None]] = {}
    pools: dict[object, dict[Operator, float]] = defaultdict(dict)
    for op in operators:
        if op.total_s is not None:
            times = [seconds for iteration, seconds in op.by_iteration.items() if iteration in wanted]
            pools[op if 2 * len(times) > len(usual) else (op.scope, op.op_type, op.communication)][op] = sum(times)
    for pool in pools.values():
        sums, whole = _sums(pool, usual), sum(pool.values())
        middle, noise = median(sums), robust_sd(sums)
        for op, seconds in pool.items():
            share = seconds / whole if whole else 0.0
            figures[op] = middle * share, None if noise is None else noise * share
    return figures


def _sums(operators: Iterable[Operator], iterations: Sequence[int]) -> list[float]:
    sums = dict.fromkeys(iterations, 0.0)
    for op in operators:
        for iteration, seconds in op.by_iteration.items():
            if iteration in sums:
                sums[iteration] += seconds
    return list(sums.values())


def _shapes_text(shapes: Shapes | None) -> str:
    return "".join(f"[{','.join('?' if size is None else str(size) for size in shape)}]" for shape in shapes or ())
