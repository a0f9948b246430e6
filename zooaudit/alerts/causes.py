"""Groups slowdowns by what the slower series share and the steady ones lack, and says that in a title."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zooaudit.core.wording import counted

FEWEST_MODELS = 3
"""Fewer slower models than this can share a device by chance."""
CREEP_DAYS = 30
"""The series of a model that creeps can show it this many days apart."""


class Series(NamedTuple):
    model: str
    device: str
    runtime: str
    metric: str


class Slowdown(NamedTuple):
    finding: int
    incident: int | None
    series: Series
    word: str
    """`slower` or `worse`."""
    day: int
    """The first bad day, as a number."""
    days_to_confirm: int
    is_creep: bool
    is_exact: bool
    size: float
    suspects: Sequence[str]
    """What else changed on that day, as the end of a sentence: "with runtime version 1.2"."""

    def may_date_from(self, day: int, trait: "Trait") -> bool:
        """The longer a step took to confirm, the less sure its date is. It began before it was confirmed."""
        earlier = CREEP_DAYS if self.is_creep and trait[0] == "model" else self.days_to_confirm
        return self.day - max(earlier, 1) <= day <= self.day + max(self.days_to_confirm, 1)


Trait = tuple[str, ...]
"""Something that series can share: its kind, then its names."""


class Fleet:
    """All series that are measured, slower or not."""

    def __init__(self, series: Iterable[Series], slowdowns: Sequence[Slowdown]) -> None:
        self.slower = {each.series for each in slowdowns}
        self.slower_on_day = Counter(each.day for each in slowdowns)
        self._having: dict[tuple[str, Trait], set[Series]] = defaultdict(set)
        for each in series:
            for trait in (*_traits(each), ("any",)):
                self._having[each.metric, trait].add(each)

    def having(self, trait: Trait, like: Iterable[Slowdown]) -> set[Series]:
        """The series with the trait, of those metrics that got worse."""
        return set().union(*(self._having[metric, trait] for metric in {each.series.metric for each in like}))


def by_cause(slowdowns: Sequence[Slowdown], fleet: Fleet) -> Iterator[list[Slowdown]]:
    """The cause that explains most comes first, and takes its slowdowns from the others."""
    sharing = defaultdict(list)
    for each in slowdowns:
        for trait in (*_traits(each.series), *(("suspect", suspect) for suspect in each.suspects)):
            sharing[trait].append(each)
    causes = []
    for trait, members in sharing.items():
        for day, is_exact in sorted({(each.day, each.is_exact) for each in members}):
            # One edit can make a model both slower and less accurate. A slow device cannot.
            alike = [
                each
                for each in members
                if each.may_date_from(day, trait)
                and (each.is_exact == is_exact or (trait[0] == "model" and each.day == day))
            ]
            if strength := _strength(trait, day, alike, fleet):
                causes.append((strength, trait, day, alike))
    left = {each.finding: each for each in slowdowns}
    for _, trait, day, alike in sorted(causes, key=lambda cause: cause[0], reverse=True):
        group = [each for each in alike if each.finding in left]
        if _strength(trait, day, group, fleet):
            yield [left.pop(each.finding) for each in group]
    yield from ([each] for each in left.values())


def title(group: Sequence[Slowdown], fleet: Fleet) -> str:
    models, devices, runtimes, metrics = (set(names) for names in zip(*(each.series for each in group), strict=True))
    model, device, runtime, metric = group[0].series
    word = "slower" if {each.word for each in group} == {"slower"} else "worse"
    if word == "worse" and len(metrics) == 1:
        word = f"worse in {metric}"
    shared = Counter(suspect for each in group for suspect in each.suspects).most_common(1)
    why = "".join(f" {suspect}" for suspect, count in shared if 2 * count > len(group))
    one_runtime = runtime if len(runtimes) == 1 else ""
    platform = "/".join(filter(None, [device, one_runtime]))
    on_platform = f" on {platform}" if platform else ""
    if len(models) == 1 and len(devices) == 1:
        return f"{model} is {word}{on_platform}{why}"

    everything = fleet.having(("any",), group)
    if len(models) == 1:
        peers, steady = fleet.having(("model", model), group), "model"
        under = f" under {runtime}" if one_runtime and len({each.runtime for each in peers}) > 1 else ""
        sentence = f"{model} is {word} on {_share(devices, peers, fleet.slower, 'device')}{under}"
    else:
        peers, where, steady = everything, f" on {counted(len(devices), 'device')}", ""
        if len(devices) == 1:
            peers, where, steady = fleet.having(("device", device), group), on_platform, "device"
        elif one_runtime:
            peers, where, steady = fleet.having(("runtime", runtime), group), f" on {runtime}", "runtime"
        sentence = f"{_share(models, peers, fleet.slower, 'model').capitalize()} are {word}{where}"
    own_days = Counter(each.day for each in group)
    is_alone = all(fleet.slower_on_day[day] == count for day, count in own_days.items())
    if is_alone and any(getattr(each, steady) for each in everything - peers):
        return f"{sentence}{why}; the other {steady}s are steady"
    return sentence + why


def _traits(series: Series) -> list[Trait]:
    """The narrower ones first, since the first wins a tie."""
    return [
        ("model", series.model),
        ("platform", series.device, series.runtime),
        ("device", series.device),
        ("runtime", series.runtime),
    ]


def _strength(trait: Trait, day: int, group: Sequence[Slowdown], fleet: Fleet) -> tuple[bool, int, int] | None:
    """How well the trait explains the group, or None if they may well share it by chance."""
    if len(group) < 2:
        return None
    on_time = [each for each in group if abs(each.day - day) <= 1]
    models = len({each.series.model for each in on_time})
    is_most = False
    if trait[0] == "model":
        explains = len(on_time) > 1 or len(group) > 2 or any(each.is_creep for each in group)
    elif trait[0] == "suspect":
        # A new version reaches hundreds of series, so two on different devices can meet it by chance.
        explains = len(on_time) > (1 if len({each.series.device for each in on_time}) == 1 else 2)
    else:
        is_most = models > 1 and 2 * len(group) > len(fleet.having(trait, group))
        explains = is_most and models >= FEWEST_MODELS if trait[0] == "runtime" else is_most or models >= FEWEST_MODELS
    return (is_most, len(group), len(on_time)) if explains else None


def _share(names: set[str], peers: set[Series], slower: set[Series], noun: str) -> str:
    """To say "4 of 6 devices" is to say that two are steady, so they must be."""
    rest = [each for each in peers if getattr(each, noun) not in names]
    if not rest:
        return f"both {noun}s" if len(names) == 2 else f"all {counted(len(names), noun)}"
    if slower.intersection(rest):
        return counted(len(names), noun)
    return f"{len(names):,} of {counted(len(names | {getattr(each, noun) for each in rest}), noun)}"
