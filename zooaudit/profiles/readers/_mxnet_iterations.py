"""Finds where the iterations of an MXNet profile end. The file does not mark them.

Repetition alone proves nothing: ten runs of four equal blocks look like forty runs of one block. So it takes a second
sign: the program waited for a result, it called a whole network, or a network's output layer ran.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

Call = tuple[float, str]
"""The start and the operator's name."""

HOUSEKEEPING = frozenset({"WaitForVar", "DeleteVariable", "DeleteOperator"})  # how often they run depends on timing
WAITS = ("MXNDArrayWaitAll", "MXNDArrayWaitToRead", "MXNDArraySyncCopyToCPU")
FORWARDS = ("MXExecutorForward", "MXInvokeCachedOp", "MXInvokeCachedOpEx")
OUTPUT_LAYERS = frozenset({"softmax", "log_softmax", "SoftmaxOutput", "SoftmaxActivation", "argmax"})


def iteration_ends(calls: Sequence[Call], api_returns: Mapping[str, list[float]]) -> list[float]:
    """The start of the last call of each iteration, or nothing if the iterations cannot be told.

    `calls` are in time order. `api_returns` says when each function of MXNet's C API returned.
    """
    work = [call for call in calls if call[1] not in HOUSEKEEPING]
    if not work:
        return []
    waits = sorted(time for name in WAITS for time in api_returns.get(name, ()))
    forwards = max(len(api_returns.get(name, ())) for name in FORWARDS)
    last_name = work[-1][1]
    outputs = sum(name == last_name for _, name in work) if last_name in OUTPUT_LAYERS else 0
    return (
        _split_at_waits(work, waits or [start for start, name in calls if name == "WaitForVar"])
        or _split_evenly(work, forwards)
        or _split_evenly(work, outputs)
    )


def _split_at_waits(work: list[Call], waits: list[float]) -> list[float]:
    """An iteration is the work that usually lies between two waits. A wait may be missing, or be an extra one."""
    by_wait: dict[int, list[Call]] = defaultdict(list)
    for call in work:
        by_wait[bisect_left(waits, call[0])].append(call)
    stretches = list(by_wait.values())
    if len(stretches) < 2:
        return []
    tallies = [Counter(name for _, name in stretch) for stretch in stretches]
    calls_by_tally: Counter[frozenset[tuple[str, int]]] = Counter()
    for tally in tallies[1:]:  # the first may hold set-up too
        calls_by_tally[frozenset(tally.items())] += tally.total()
    commonest = Counter(dict(calls_by_tally.most_common(1)[0][0]))
    usual = min((tally for tally in tallies if _repeats(commonest, tally)), key=Counter.total)
    size = usual.total()
    ends: list[float] = []
    for stretch, tally in zip(stretches, tallies, strict=True):
        if _repeats(tally, usual):
            ends += [start for start, _ in stretch[size - 1 :: size]]
        elif usual <= tally:
            ends.append(stretch[-1][0])
    return ends if len(ends) > 1 and 2 * len(ends) * size > len(work) else []


def _repeats(whole: Counter[str], part: Counter[str]) -> bool:
    """Whether `whole` is exactly `part`, one or more times."""
    times = whole.total() // part.total()
    return whole == Counter({name: count * times for name, count in part.items()})


def _split_evenly(work: list[Call], iterations: int) -> list[float]:
    """Nothing, unless every operator that still repeats after the set-up fits that many iterations."""
    counts = Counter(name for _, name in work)
    repeating = [name for _, name in work[len(work) // 2 :] if counts[name] > 1 or iterations == 1]
    if not iterations or not repeating or any(counts[name] % iterations for name in repeating):
        return []
    starts = [start for start, name in work if name == repeating[-1]]
    step = len(starts) // iterations
    return starts[step - 1 :: step]
