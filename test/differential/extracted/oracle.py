"""What a generated program shows, by F*'s semantics. It shares nothing with kc.

Flags change nothing, but that a MustDisappear function allocates in its caller's frame. Each global is computed once,
in the order of the modules. Unsigned arithmetic wraps, as `add_underspec` does in KaRaMeL's C.
"""

import operator
from dataclasses import dataclass

from tree import declared_name, flags_of, name_of

STEPS = 150_000
LONGEST_BUFFER = 10_000
UNSET = object()
OPERATORS = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul,
    "Div": lambda a, b: abs(a) // b * (-1 if a < 0 else 1), "Mod": lambda a, b: abs(a) % b * (-1 if a < 0 else 1),
    "BOr": operator.or_, "BAnd": operator.and_, "BXor": operator.xor, "BNot": operator.invert,
    "BShiftL": operator.lshift, "BShiftR": operator.rshift,
    "Eq": operator.eq, "Neq": operator.ne, "Lt": operator.lt, "Lte": operator.le, "Gt": operator.gt, "Gte": operator.ge,
    "Not": operator.not_,
}


class Invalid(Exception):
    """F* would not accept the program, or it runs too long."""


class Returning(Exception):
    pass


def require(condition, otherwise):
    if not condition:
        raise Invalid(otherwise)


def wrap(value, width):
    bits = int(width.lstrip("UInt"))
    value &= (1 << bits) - 1
    return value - (1 << bits) if width.startswith("Int") and value >> (bits - 1) else value


class Allocation:
    def __init__(self, elements):
        self.elements = elements


@dataclass(frozen=True)
class Pointer:
    allocation: Allocation
    start: int = 0


def span(pointer, index, count):
    """The list that holds these elements, and their place in it."""
    require(pointer and pointer.allocation.elements is not None, "a pointer is null or dangles")
    start = pointer.start + index
    require(start + count <= len(pointer.allocation.elements), "an access is out of bounds")
    return pointer.allocation.elements, slice(start, start + count)


def load(pointer, index=0):
    elements, place = span(pointer, index, 1)
    require(elements[place.start] is not UNSET, "an element is not set")
    return elements[place.start]


def store(pointer, index, values):
    elements, place = span(pointer, index, len(values))
    elements[place] = values


class Externals:
    """As externals.c."""

    def __init__(self):
        self.trace, self.inputs, self.word, self.subscriber = [], 0, None, None

    def show(self, value):
        self.trace.append(value)

    def input(self, _):
        self.inputs += 1
        return wrap(self.inputs * 2654435761, "UInt32") >> 7

    def mix(self, value):
        return wrap(value * 5 + 1, "UInt32")

    def sum(self, bytes_, count):
        total = 0
        for i in range(count):
            total = wrap(total * 31 + load(bytes_, i), "UInt32")
        return total

    def scramble(self, bytes_, count):
        store(bytes_, 0, [wrap(load(bytes_, i) + i + 1, "UInt8") for i in range(count)])

    def same(self, word):
        return word

    def keep(self, word):
        self.word = word

    def kept(self, _):
        return self.word

    def poke(self, _):
        return self.handle_poke(self.word) if self.word else 0

    def handle_poke(self, word):
        store(word, 0, [wrap(load(word) + 1, "UInt32")])
        return load(word)

    def visit(self, visitor, word):
        visitor(word)

    def subscribe(self, function):
        self.subscriber = function

    def notify(self, value):
        function, self.subscriber = self.subscriber, None
        return function(value) if function else value

    handle_of = handle_word = token_of = token_word = same
    token_poke = handle_poke
    fast_mix = wide_mix = mix
    fast_scramble = wide_scramble = scramble


def for_(start, finish, _, body):
    require(start <= finish, "a loop starts after its end")
    for i in range(start, finish):
        body(i)


def reverse_for(start, finish, _, body):
    require(start >= finish, "a loop starts after its end")
    for i in range(start, finish, -1):
        body(i)


def interruptible_for(start, finish, _, body):
    require(start <= finish, "a loop starts after its end")
    return next(((i + 1, True) for i in range(start, finish) if body(i)), (finish, False))


def while_(test, body):
    while test(None):
        body(None)


def do_while(stops):
    while not stops(None):
        pass


LIBRARY = {
    "C.Loops.for_": for_, "C.Loops.for64": for_, "C.Loops.reverse_for": reverse_for, "C.Loops.while_": while_,
    "C.Loops.interruptible_for": interruptible_for, "C.Loops.do_while": do_while, "C._zero_for_deref": 0,
    "LowStar.BufferOps.op_Bang_Star": load, "LowStar.BufferOps.op_Star_Equals": lambda p, x: store(p, 0, [x]),
    "LowStar.Monotonic.Buffer.is_null": lambda p: p is None, "FStar.Dyn.mkdyn": lambda p: p,
    "Lib.Memzero0.memzero": lambda p, count: store(p, 0, [0] * count),
}


def add_word_functions(size, suffix, order):
    LIBRARY[f"LowStar.Endianness.load{8 * size}_{suffix}"] = \
        lambda p: int.from_bytes(bytes(load(p, i) for i in range(size)), order)
    LIBRARY[f"LowStar.Endianness.store{8 * size}_{suffix}"] = lambda p, x: store(p, 0, list(x.to_bytes(size, order)))


for word_size in (2, 4, 8):
    add_word_functions(word_size, "le", "little")
    add_word_functions(word_size, "be", "big")


def matches(pattern, value, locals_):
    kind, parts = pattern.name, pattern.parts
    if kind == "PVar":
        locals_[parts[0]] = value
        return True
    if kind == "PBool":
        return value == parts[0]
    if kind == "PConstant":
        return value == int(parts[1], 0)
    if kind == "PRecord":
        return all(matches(part, value[name], locals_) for name, part in parts[0])
    if kind == "PCons" and value[0] != parts[0]:
        return False
    return all(matches(*pair, locals_) for pair in zip(parts[-1], value[1] if kind == "PCons" else value))


class Interpreter:
    """It has a method for each constructor of expressions, which takes the locals and the constructor's parts."""

    def __init__(self, defined):
        self.externals, self.defined = Externals(), defined
        self.globals, self.frames, self.steps = dict(LIBRARY), [], 0

    def declare(self, declaration):
        name, flags = declared_name(declaration), [flag.name for flag in flags_of(declaration)]
        if declaration.name == "DGlobal":
            self.globals[name] = self.evaluate(declaration.parts[4], {})
        elif declaration.name == "DFunction":
            self.globals[name] = self.function(*declaration.parts[5:], has_frame="MustDisappear" not in flags)
        elif declaration.name == "DExternal2":
            last = declaration.parts[2][1]
            self.globals[name] = last in self.defined if "IfDef" in flags else getattr(self.externals, last)

    def function(self, binders, body, has_frame):
        def call(*arguments):
            depth = len(self.frames)
            if has_frame:
                self.EPushFrame(None)
            try:
                return self.evaluate(body, dict(zip(binders, arguments)))
            except Returning as returning:
                return returning.args[0]
            finally:
                while len(self.frames) > depth:
                    self.EPopFrame(None)
        return call

    def evaluate(self, node, locals_):
        while node.name == "ELet":
            locals_[node.parts[0]] = self.evaluate(node.parts[1], locals_)
            node = node.parts[2]
        self.steps += 1
        require(self.steps < STEPS, "it runs too long")
        return getattr(self, node.name)(locals_, *node.parts)

    def each(self, nodes, locals_):
        return [self.evaluate(node, locals_) for node in nodes]

    def allocate(self, lifetime, elements):
        require(elements, "a buffer is empty")
        allocation = Allocation(elements)
        if lifetime.name == "Stack":
            self.frames[-1].append(allocation)
        return Pointer(allocation)

    def apply_operator(self, name, width, operands, locals_):
        if name in ("And", "Or"):
            return (all if name == "And" else any)(self.evaluate(operand, locals_) for operand in operands)
        values = self.each(operands, locals_)
        require(name not in ("Div", "Mod") or values[1] > 0, "a divisor is not positive")
        require("Shift" not in name or values[1] < int(width.lstrip("UInt")), "a shift is too long")
        exact = OPERATORS[name.rstrip("W")](*values)
        if isinstance(exact, bool):
            return exact
        require(width.startswith("U") or wrap(exact, width) == exact, "signed arithmetic overflows")
        return wrap(exact, width)

    def EApp(self, locals_, callee, arguments):
        head = callee.parts[0] if callee.name == "ETApp" else callee
        if head.name == "EOp":
            return self.apply_operator(head.parts[0].name, head.parts[1].name, arguments, locals_)
        return self.evaluate(head, locals_)(*self.each(arguments, locals_))

    def EUnit(self, _):
        return None

    def EStandaloneComment(self, _, text):
        return None

    def EBufNull(self, _, element):
        return None

    def EBool(self, _, truth):
        return truth

    def EConstant(self, _, width, text):
        return int(text, 0)

    def EBound(self, locals_, binder):
        return locals_[binder]

    def EQualified(self, _, lident):
        return self.globals[name_of(lident)]

    def ECast(self, locals_, operand, typ):
        value = self.evaluate(operand, locals_)
        return wrap(value, typ.parts[0].name) if typ.name == "TInt" else value

    def EFun(self, locals_, binders, body, _):
        return lambda *arguments: self.evaluate(body, locals_ | dict(zip(binders, arguments)))

    def ESequence(self, locals_, steps):
        return self.each(steps, locals_)[-1]

    def EIfThenElse(self, locals_, test, then, otherwise):
        return self.evaluate(then if self.evaluate(test, locals_) else otherwise, locals_)

    def EMatch(self, locals_, subject, arms):
        value = self.evaluate(subject, locals_)
        return self.evaluate(next(body for head, body in arms if matches(head, value, locals_)), locals_)

    def EWhile(self, locals_, test, body):
        while self.evaluate(test, locals_):
            self.evaluate(body, locals_)

    def EReturn(self, locals_, value):
        raise Returning(self.evaluate(value, locals_))

    def EPushFrame(self, _):
        self.frames.append([])

    def EPopFrame(self, _):
        for allocation in self.frames.pop():
            allocation.elements = None

    def ETuple(self, locals_, parts):
        return tuple(self.each(parts, locals_))

    def ECons(self, locals_, _, name, arguments):
        return name, self.each(arguments, locals_)

    def EFlat(self, locals_, _, fields):
        return {name: self.evaluate(value, locals_) for name, value in fields}

    def EField(self, locals_, _, record, name):
        return self.evaluate(record, locals_)[name]

    def EBufCreate(self, locals_, lifetime, *operands):
        value, count = self.each(operands, locals_)
        require(count <= LONGEST_BUFFER, "a buffer is too long")
        return self.allocate(lifetime, [value] * count)

    def EBufCreateL(self, locals_, lifetime, elements):
        return self.allocate(lifetime, self.each(elements, locals_))

    def EBufCreateNoInit(self, locals_, lifetime, count):
        return self.allocate(lifetime, [UNSET] * self.evaluate(count, locals_))

    def EAbort(self, *_):
        raise Invalid("a branch that should be dead runs")

    EAbortS = EAbortT = EAny = EAbort

    def EBufFree(self, locals_, operand):
        self.evaluate(operand, locals_).allocation.elements = None

    def EBufRead(self, locals_, *operands):
        return load(*self.each(operands, locals_))

    def EBufWrite(self, locals_, *operands):
        pointer, index, value = self.each(operands, locals_)
        store(pointer, index, [value])

    def EBufSub(self, locals_, *operands):
        pointer, index = self.each(operands, locals_)
        return pointer if index == 0 else Pointer(pointer.allocation, span(pointer, index, 0)[1].start)

    def EBufFill(self, locals_, *operands):
        pointer, value, count = self.each(operands, locals_)
        span(pointer, 0, count)
        store(pointer, 0, [value] * count)

    def EBufBlit(self, locals_, *operands):
        source, source_index, target, target_index, count = self.each(operands, locals_)
        (read, first), (written, second) = span(source, source_index, count), span(target, target_index, count)
        require(read is not written or first.stop <= second.start or second.stop <= first.start, "a copy overlaps")
        written[second] = read[first]


def expected_trace(modules, defined):
    """`modules` are in the order of their dependencies, and `defined` has the IfDef externals that are true."""
    interpreter = Interpreter(defined)
    try:
        for _, declarations in modules:
            for declaration in declarations:
                interpreter.declare(declaration)
        interpreter.globals["Main.main"](None)
    except RecursionError:
        raise Invalid("it recurses too deeply") from None
    return interpreter.externals.trace
