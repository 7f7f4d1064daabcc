"""A block that is being generated: its statements so far, and what its code may use.

No pointer outlives its memory. Each frame, and each stretch between a malloc and its free, has a level above that of
the code around it. A variable that may hold a pointer is forgotten when its level ends, and is stored only in memory
that is known to end no later.
"""

import copy
from dataclasses import dataclass

import krml_builder as k
from low_types import UNIT, Type
from tree import Binder

# F* repeats names, and C reserves some.
NAMES = ["x", "x", "x1", "b", "i", "n", "r", "len", "uu____1", "uu____2", "uu____3", "uu____4", "x'", "int", "result"]


@dataclass(eq=False)
class Variable:
    typ: Type
    # A Binder, or the name of a global.
    origin: object
    level: int = 0
    # It points to memory that ends with its own level.
    fresh: bool = False
    # Of a buffer: a variable that holds a length that it has.
    count: "Variable" = None
    # Of an integer: a number, or a count, that it is less than.
    below: object = None

    def use(self):
        return k.top(self.origin) if isinstance(self.origin, str) else k.Con("EBound", self.origin)


class Scope:
    def __init__(self, random, variables):
        self.random, self.variables = random, list(variables)
        self.items = []
        self.level = 1
        self.depth = 0
        # About how often the block runs in one call.
        self.repeats = 1
        self.is_pure = False
        self.has_frame = False
        # Whether the value of the block may point to a stack buffer that is made now.
        self.leaks = False
        # Pulse has no frames, so each block is one.
        self.is_pulse = False
        # The type that `return` takes, where it is allowed.
        self.returns = None
        # A parameter that may be called, and not passed on.
        self.closure = None
        # The IfDef externals that are known to be true.
        self.defined = frozenset()

    def inner(self, result=UNIT, **changes):
        scope = copy.copy(self)
        scope.variables, scope.items = list(self.variables), []
        scope.depth += 1
        scope.leaks = result.holds_pointer
        if self.is_pulse:
            scope.level += not scope.leaks
            scope.has_frame = not scope.leaks
        vars(scope).update(changes)
        return scope

    def loop_body(self, iterations):
        return self.inner(repeats=self.repeats * iterations, has_frame=self.is_pulse, returns=None)

    def outliving(self, level):
        """The same block, with only the pointers that last as long as that level."""
        scope = copy.copy(self)
        scope.end_level(level, self.has_frame and level == self.level)
        return scope

    def end_level(self, level, has_frame):
        self.variables = [each for each in self.variables if each.level <= level or not each.typ.holds_pointer]
        self.level, self.has_frame = level, has_frame

    def parameter(self, typ, spelling=None, **facts):
        flags = [k.Con("Inline")] if self.random.random() < 0.05 else []
        binder = Binder(self.random.choice(NAMES), spelling or typ.spelling(), flags)
        self.variables.append(Variable(typ, binder, self.level, **facts))
        return self.variables[-1]

    def bind(self, typ, value, **facts):
        variable = self.parameter(typ, **facts)
        self.items.append((variable.origin, value))
        return variable

    def do(self, statement):
        self.items.append((Binder("uu____0", k.UNIT_TYPE) if self.random.random() < 0.7 else None, statement))

    def push_frame(self):
        """Returns what `pop_frame` takes."""
        outer = self.level, self.has_frame, self.leaks
        self.do(k.Con("EPushFrame"))
        self.level, self.has_frame, self.leaks = self.level + 1, True, False
        return outer

    def pop_frame(self, outer):
        self.do(k.Con("EPopFrame"))
        self.end_level(*outer[:2])
        self.leaks = outer[2]

    def finish(self, result):
        for binder, value in reversed(self.items):
            if binder and result.name == "EBound" and result.parts[0] is binder:
                result = value
            else:
                result = k.Con("ELet", binder, value, result) if binder else k.seq(value, result)
        return result
