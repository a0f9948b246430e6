"""Follows the opcodes of a pickle with plain placeholders. It imports nothing and calls nothing."""

import pickletools
import warnings
from dataclasses import dataclass, field
from typing import Any

from zooaudit.reading.contract import Rejected

MOST_OPCODES = 5_000_000
UNRESOLVED = "(a name that is only known when it is loaded)"
_PYTHON_2 = {"__builtin__": "builtins", "copy_reg": "copyreg"}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": (), "NEXT_BUFFER": None}
_TUPLE_SIZES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}".strip(".")


@dataclass(eq=False, slots=True)
class Thing:
    """A dict, list or set; or what a call would return."""

    called: Any = None
    arguments: Any = ()
    entries: list[Any] = field(default_factory=list)
    """Keys and values in turn. Nothing from the file is ever hashed."""
    items: list[Any] = field(default_factory=list)
    state: Any = None


@dataclass(eq=False, slots=True)
class Persistent:
    """A reference to something outside the pickle: for PyTorch, a storage."""

    id: Any


class Pickles:
    """The pickles of one file. `imports` has all that they name, even after one turned out to be broken."""

    def __init__(self) -> None:
        self.imports: dict[Import, None] = {}
        self.references: list[Persistent] = []
        self.has_call = False
        self._opcodes = 0
        self._stack: list[Any] = []
        self._below_marks: list[list[Any]] = []
        self._memo: dict[int, Any] = {}

    def follow(self, stream: Any) -> Any:
        """What the next pickle in the stream stands for."""
        self._stack, self._below_marks, self._memo = [], [], {}
        try:
            with warnings.catch_warnings(action="ignore"):  # about escapes in old strings
                for opcode, argument, _ in pickletools.genops(stream):
                    self._opcodes += 1
                    if self._opcodes > MOST_OPCODES:
                        raise Rejected("over_limit", f"its pickle has over {MOST_OPCODES:,} opcodes")
                    self._step(opcode.name, argument)
            return self._stack.pop()
        except (ValueError, LookupError, AttributeError, OverflowError) as error:
            cause = str(error)[:200] if isinstance(error, ValueError) else "its opcodes do not fit together"
            raise Rejected("damaged_pickle", f"its pickle is damaged, so it is not safe to load: {cause}") from None

    def _step(self, opcode: str, argument: Any) -> None:
        stack = self._stack
        match opcode:
            case "BINPUT" | "LONG_BINPUT" | "PUT":
                self._memo[argument] = stack[-1]
            case "MEMOIZE":
                self._memo[len(self._memo)] = stack[-1]
            case "MARK":
                self._below_marks.append(stack)
                self._stack = []
            case "POP" if stack:
                stack.pop()
            case "POP" | "POP_MARK":
                self._marked()
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = [stack.pop()] if opcode == "APPEND" else self._marked()
                self._stack[-1].items.extend(items)
            case "SETITEM" | "SETITEMS":
                entries = self._last(2) if opcode == "SETITEM" else self._marked()
                self._stack[-1].entries.extend(entries)
            case "BUILD":
                state = stack.pop()
                if isinstance(stack[-1], Thing):
                    stack[-1].state = state
            case "PROTO" | "FRAME" | "STOP" | "READONLY_BUFFER":
                pass
            case _:
                value = self._value(opcode, argument)
                self._stack.append(value)
                self.has_call |= isinstance(value, Thing) and value.called is not None

    def _value(self, opcode: str, argument: Any) -> Any:
        """For the opcodes that put one value on the stack."""
        match opcode:
            case "BINGET" | "LONG_BINGET" | "GET":
                return self._memo[argument]
            case "DUP":
                return self._stack[-1]
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                return tuple(self._marked() if opcode == "TUPLE" else self._last(_TUPLE_SIZES[opcode]))
            case "EMPTY_DICT" | "EMPTY_LIST" | "EMPTY_SET":
                return Thing()
            case "DICT":
                return Thing(entries=self._marked())
            case "LIST" | "FROZENSET":
                return Thing(items=self._marked())
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                return Thing(*self._last(3 if opcode == "NEWOBJ_EX" else 2)[:2])
            case "OBJ":
                called, *arguments = self._marked()
                return Thing(called, tuple(arguments))
            case "INST":
                return Thing(self._import(*argument.split(" ", 1)), tuple(self._marked()))
            case "GLOBAL":
                return self._import(*argument.split(" ", 1))
            case "STACK_GLOBAL":
                return self._import(*self._last(2))
            case "EXT1" | "EXT2" | "EXT4":
                return self._import(None, None)
            case "BINPERSID" | "PERSID":
                self.references.append(Persistent(argument if opcode == "PERSID" else self._stack.pop()))
                return self.references[-1]
        return _CONSTANTS.get(opcode, argument)  # the rest are numbers, text and bytes

    def _import(self, module: Any, name: Any) -> Import:
        is_text = isinstance(module, str) and isinstance(name, str)
        found = Import(_PYTHON_2.get(module, module), name) if is_text else Import("", UNRESOLVED)
        self.imports[found] = None
        return found

    def _marked(self) -> list[Any]:
        marked, self._stack = self._stack, self._below_marks.pop()
        return marked

    def _last(self, count: int) -> list[Any]:
        return [self._stack.pop() for _ in range(count)][::-1]


def storable(text: object) -> str:
    """A pickle's strings can be of any length, and hold what is not Unicode."""
    return str(text)[:1000].encode(errors="replace").decode()
