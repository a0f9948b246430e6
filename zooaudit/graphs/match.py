"""Match the nodes of an old graph to those of a new one, whatever their names and order.

Each node has a hash of all that feeds it and one of all that it feeds. An edit changes at most one of the two for any
other node, so unique hashes give anchors, and matches spread from those along the edges. The evidence is used from
the strongest to the weakest, and each kind takes one pass over the graph. Repeated blocks can mislead any one order
of the evidence, so a few orders are offered, for the caller to take the one with the fewest edits.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

Edge = tuple[int, int]
Keys = Sequence[Hashable]
FAR_NEIGHBOURS = 16
"""Bounds the search past unmatched nodes, which would otherwise be quadratic around a node with many edges."""


class Node(NamedTuple):
    name: str
    op_type: str
    """The same for all names of one operator."""
    essence: str
    inputs: list[Edge]
    """Per input, the index of the node that feeds it and which of its outputs."""
    line: int | None = None
    is_operator: bool = True
    """False for the inputs and outputs of the graph."""
    written_type: str | None = None
    weights_key: str | None = None


class Graph:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.labels = [hash((node.op_type, node.essence)) for node in nodes]
        self.types = [hash((node.op_type, node.is_operator or node.essence)) for node in nodes]
        self.roles = [node.is_operator or node.op_type for node in nodes]
        self.producers = [[(source, slot) for slot, (source, _) in enumerate(node.inputs)] for node in nodes]
        self.consumers: list[list[Edge]] = [[] for _ in nodes]
        for index, producers in enumerate(self.producers):
            for source, slot in producers:
                self.consumers[source].append((index, slot))
        self.order = self._sorted()
        self.up, self.down = self.upstream(self.labels), self.downstream(self.labels)

    def upstream(self, labels: Sequence[int]) -> list[int]:
        hashes = list(labels)
        for index in self.order:
            hashes[index] = hash((labels[index], *((hashes[at], port) for at, port in self.nodes[index].inputs)))
        return hashes

    def downstream(self, labels: Sequence[int]) -> list[int]:
        hashes = list(labels)
        for index in reversed(self.order):
            hashes[index] = hash((labels[index], *sorted((hashes[at], slot) for at, slot in self.consumers[index])))
        return hashes

    @cached_property
    def whole(self) -> list[int]:
        """Equal only for nodes that play the same part in the same graph."""
        return self.downstream(self.upstream([hash(pair) for pair in zip(self.up, self.down, strict=True)]))

    def surroundings(self, radius: int) -> list[int]:
        hashes = self.labels
        for _ in range(radius):
            hashes = [
                hash((own, tuple(hashes[at] for at, _ in before), *sorted(hashes[at] for at, _ in after)))
                for own, before, after in zip(hashes, self.producers, self.consumers, strict=True)
            ]
        return hashes

    def _sorted(self) -> list[int]:
        """Producers first. The nodes of a cycle, which only a damaged file has, come last."""
        waiting = [len(producers) for producers in self.producers]
        order = [index for index, count in enumerate(waiting) if not count]
        for index in order:
            for consumer, _ in self.consumers[index]:
                waiting[consumer] -= 1
                if not waiting[consumer]:
                    order.append(consumer)
        return order + [index for index, count in enumerate(waiting) if count]


def are_alike(old: Graph, new: Graph) -> bool:
    return Counter(old.whole) == Counter(new.whole)


def matchings(old: Graph, new: Graph) -> Iterator[dict[int, int]]:
    """Each gives the new index of every old node that is still there, though perhaps edited or replaced."""
    labels, types, roles = (old.labels, new.labels), (old.types, new.types), (old.roles, new.roles)
    up, down = (old.up, new.up), (old.down, new.down)
    types_up = old.upstream(old.types), new.upstream(new.types)
    types_down = old.downstream(old.types), new.downstream(new.types)
    for key_sets, trusts_attributes in (([up, down], True), ([down], True), ([up], True), ([up, down], False)):
        m = _Matching(old, new)
        m.anchor((old.whole, new.whole))
        m.anchor(*key_sets)
        m.anchor(up, down)
        m.spread(labels)
        m.anchor(types_up, types_down)
        m.spread(labels)
        if not trusts_attributes:  # in a network that was made wider, one block looks like another of the old
            m.spread(labels, types, roles)
        m.anchor((old.surroundings(2), new.surroundings(2)))
        m.spread(labels)
        m.pair_identical()
        m.bridge(labels)
        m.anchor(([node[:2] for node in old.nodes], [node[:2] for node in new.nodes]))
        m.spread(labels, types)
        m.bridge(labels, types)
        m.spread(labels, types, roles)
        yield m.old_to_new


class _Matching:
    def __init__(self, old: Graph, new: Graph) -> None:
        self.old, self.new = old, new
        self.old_to_new: dict[int, int] = {}
        self.new_to_old: dict[int, int] = {}

    def anchor(self, *key_sets: tuple[Keys, Keys]) -> None:
        """Pairs the nodes whose key is unique on both sides, unless another key set pairs either differently."""
        pairs: set[Edge] = set()
        for old_keys, new_keys in key_sets:
            old, new = _grouped(range(len(old_keys)), old_keys), _grouped(range(len(new_keys)), new_keys)
            pairs |= {(at[0], new[key][0]) for key, at in old.items() if len(at) == len(new.get(key, ())) == 1}
        olds, news = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
        for a, b in sorted(pairs):
            if olds[a] == news[b] == 1:
                self._pair(a, b)

    def pair_identical(self) -> None:
        """Pair identical nodes in any order. Match the neighbours of each pair before choosing the next."""
        old, new = self.old, self.new
        both = list(zip(old.up, old.down, strict=True)), list(zip(new.up, new.down, strict=True))
        for old_keys, new_keys in (both, (old.down, new.down), (old.up, new.up)):
            waiting = _grouped((b for b in reversed(new.order) if b not in self.new_to_old), new_keys)
            for a in old.order:
                twins = waiting.get(old_keys[a], [])
                while twins and a not in self.old_to_new:
                    if self._pair(a, b := twins.pop()):
                        self.spread((old.labels, new.labels), start=[(a, b)])

    def spread(self, *similarities: tuple[Keys, Keys], start: Iterable[Edge] | None = None) -> None:
        """Pairs the unmatched neighbours of matched nodes where only one on each side is alike."""
        queue = deque(self.old_to_new.items() if start is None else start)
        while queue:
            queue += [pair for pair in self._alike(*queue.popleft(), similarities, False) if self._pair(*pair)]

    def bridge(self, *similarities: tuple[Keys, Keys]) -> None:
        """Like `spread`, but across one unmatched node. Such pairs can conflict, so take the rarest first."""
        commonness = Counter(self.old.labels)
        queue = list(self.old_to_new.items())
        for a, b in queue:
            if pairs := list(self._alike(a, b, similarities, True)):
                known = len(self.old_to_new)
                self._pair(*(pair := min(pairs, key=lambda pair: commonness[self.old.labels[pair[0]]])))
                self.spread(*similarities, start=[pair])
                queue += islice(reversed(self.old_to_new.items()), len(self.old_to_new) - known)
                queue += [(a, b)] * (len(pairs) <= FAR_NEIGHBOURS)

    def _alike(self, a: int, b: int, similarities: Sequence[tuple[Keys, Keys]], past_unmatched: bool) -> Iterator[Edge]:
        old, new = self.old, self.new
        for old_edges, new_edges in ((old.producers, new.producers), (old.consumers, new.consumers)):
            olds = _near(old_edges, a, self.old_to_new, past_unmatched)
            news = _near(new_edges, b, self.new_to_old, past_unmatched) if olds else []
            for old_keys, new_keys in similarities if news else ():
                theirs = _by_slot(news, new_keys, self.new_to_old)
                for key, ours in _by_slot(olds, old_keys, self.old_to_new).items():
                    if len(ours) == len(theirs.get(key, ())) == 1:
                        yield ours[0], theirs[key][0]

    def _pair(self, a: int, b: int) -> bool:
        if a in self.old_to_new or b in self.new_to_old:
            return False
        self.old_to_new[a], self.new_to_old[b] = b, a
        return True


def _near(edges: Sequence[Sequence[Edge]], index: int, matched: dict[int, int], past_unmatched: bool) -> list[Edge]:
    near = [edge for edge in edges[index] if edge[0] not in matched]
    if past_unmatched:
        for at, slot in near[:FAR_NEIGHBOURS]:
            near += [(far, slot) for far, _ in edges[at][:FAR_NEIGHBOURS] if far not in matched]
    return near


def _by_slot(edges: Iterable[Edge], keys: Keys, matched: dict[int, int]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, slot in edges:
        if index not in matched:
            groups[slot, keys[index]].append(index)
    return groups


def _grouped(indexes: Iterable[int], keys: Keys) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index in indexes:
        groups[keys[index]].append(index)
    return groups
