"""Pure expressions of a given type. F* binds whatever has an effect, so an allocation goes into the scope."""

import krml_builder as k
from low_types import BOOL, I32, U8, U16, U32, UNIT, UNSIGNED, WORD, Arrow, Buffer, Data, Dyn, Integer, Opaque, Tuple
from tree import Binder

IFDEFS = ["fast", "wide"]
COMPARISONS = ["Eq", "Neq", "Lt", "Lte", "Gt", "Gte"]


def cast(value, typ):
    return k.Con("ECast", value, typ.spelling())


def wildcard():
    return k.Con("PVar", Binder("_", k.ANY))


class Values:
    def __init__(self, program):
        self.program, self.random = program, program.random

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, candidates):
        """One of them, and more often a late one; or None."""
        return candidates[-1 - int(len(candidates) * self.random.random() ** 2.5)] if candidates else None

    def variable(self, scope, typ):
        return self.pick([each for each in scope.variables if each.typ.fits(typ)])

    def literal(self, typ):
        if typ == I32:
            return k.number(self.random.choice([0, 1, -1, 7, -300, 2**31 - 1, -2**31]), typ.width)
        top = 1 << typ.bits
        value = self.random.choice([self.random.randrange(5), self.random.randrange(40), self.random.randrange(top),
                                    top - 1, top - self.random.randint(1, 4), top // 2])
        return k.number(hex(value) if self.chance(0.3) else value, typ.width)

    def value(self, scope, typ, size=2):
        if isinstance(typ, Buffer):
            return self.buffer(scope, typ).use() if self.chance(0.7) else self.part_of_buffer(scope, typ)
        known = self.variable(scope, typ)
        if known and self.chance(0.35 if size > 0 else 0.8):
            return known.use()
        if size > 0 and typ != UNIT and self.chance(0.2):
            return self.compound(scope, typ, size - 1)
        if isinstance(typ, Integer):
            return self.integer(scope, typ, size - 1) if size > 0 else self.literal(typ)
        if typ == BOOL:
            return self.boolean(scope, size - 1)
        if typ == UNIT:
            return k.Con("EUnit")
        if isinstance(typ, Tuple):
            return k.Con("ETuple", [self.value(scope, part, size - 1) for part in typ.parts])
        if isinstance(typ, Data):
            return self.construct(scope, typ, size)
        if isinstance(typ, Arrow):
            return self.program.callback(typ)
        if isinstance(typ, Dyn):
            made = k.call(k.top("FStar.Dyn.mkdyn", typ.content.spelling()), self.value(scope, typ.content))
            return scope.bind(typ, made).use()
        if isinstance(typ, Opaque):
            return scope.bind(typ, k.call(f"Ext.{typ.stem}_of", self.value(scope, WORD))).use()
        return known.use()

    def compound(self, scope, typ, size):
        """A choice, a `let`, a field or a call."""
        holders = [(each, name) for each in scope.variables if isinstance(each.typ, Data)
                   for case, fields in each.typ.cases for name, part in fields if case is None and part.fits(typ)]
        if holders and self.chance(0.5):
            record, name = self.pick(holders)
            return k.Con("EField", record.typ.spelling(), record.use(), name)
        if typ.holds_pointer:
            return self.branch(self.boolean(scope, size), *(self.value(scope, typ, size) for _ in range(2)))
        callees = [each for each in self.program.callable(scope) if each.is_pure and each.result == typ]
        if callees and self.chance(0.5):
            callee = self.pick(callees)
            return k.call(callee.name, *(self.value(scope, each, size) for each in callee.parameters))
        if self.chance(0.3):
            inner, part = scope.inner(is_pure=True), self.random.choice(UNSIGNED)
            inner.bind(part, self.value(inner, part, size))
            return inner.finish(self.value(inner, typ, size))
        test, defined = self.condition(scope, size)
        arms = [scope.inner(is_pure=True, defined=defined), scope.inner(is_pure=True)]
        return self.branch(test, *(arm.finish(self.value(arm, typ, size + 1)) for arm in arms))

    def branch(self, test, then, otherwise):
        if self.chance(0.3):
            return k.Con("EIfThenElse", test, then, otherwise)
        last = wildcard() if self.chance(0.7) else k.Con("PBool", False)
        return k.match(test, (k.Con("PBool", True), then), (last, otherwise))

    def condition(self, scope, size=1):
        """The test of an `if`, and the IfDef externals that are true where it holds."""
        if not self.chance(self.program.taste["ifdef"]):
            return self.boolean(scope, size), scope.defined
        first, second = self.random.sample(IFDEFS, 2)
        test, defined = k.top("Ext." + first), scope.defined | {first}
        form = self.random.randrange(8)
        if form == 0:
            return k.op("Or", test, k.top("Ext." + second), width="Bool"), scope.defined
        if form == 1:
            return k.op("Not", test, width="Bool"), scope.defined
        if form == 2:
            return k.op("And", test, k.top("Ext." + second), width="Bool"), defined | {second}
        if form <= 4:
            inner = scope.inner(is_pure=True, defined=defined)
            return k.op("And", test, inner.finish(self.boolean(inner, 2)), width="Bool"), defined
        return test, defined

    def boolean(self, scope, size):
        roll = self.random.random()
        if roll < 0.05:
            return k.Con("EBool", self.chance(0.5))
        if roll < 0.25 and size > 0:
            name = self.random.choice(["And", "Or", "Not"])
            return k.op(name, *(self.value(scope, BOOL, size) for _ in range(1 + (name != "Not"))), width="Bool")
        subject = self.pick([each for each in scope.variables if each.typ.has_equality and each.typ != UNIT])
        if roll < 0.4 and subject and size >= 0:
            equal = k.Con("ETApp", k.op(self.random.choice(["Eq", "Neq"]), width="Bool"), [subject.typ.spelling()])
            return k.call(equal, subject.use(), self.value(scope, subject.typ, size))
        typ = self.random.choice([*UNSIGNED, U32, U32, I32])
        return k.op(self.random.choice(COMPARISONS), *(self.value(scope, typ, size) for _ in range(2)), width=typ.width)

    def integer(self, scope, typ, size):
        def operand(of=typ):
            return self.value(scope, of, size)

        if typ == I32:
            left, right = (cast(operand(self.random.choice([U8, U16])), I32) for _ in range(2))
            difference = k.op("Sub", left, right, width=typ.width)
            divisor = k.number(self.random.randint(1, 9), typ.width)
            return k.op(self.random.choice(["Div", "Mod", "Mult", "Add"]), difference, divisor, width=typ.width)
        roll = self.random.random()
        if typ == U32 and roll < (0.5 if scope.defined else 0.05):
            prefix = self.random.choice([f"{name}_" for name in sorted(scope.defined)] or [""])
            return k.call(f"Ext.{prefix}mix", operand())
        roll = self.random.random()
        if roll < 0.2:
            return cast(operand(self.random.choice([other for other in (*UNSIGNED, I32) if other != typ])), typ)
        if roll < 0.3:
            count = k.number(self.random.randrange(typ.bits)) if self.chance(0.7) else \
                k.op("Mod", operand(U32), k.number(typ.bits))
            return k.op(self.random.choice(["BShiftL", "BShiftR"]), operand(), count, width=typ.width)
        if roll < 0.38:
            divisor = k.op("BOr", operand(), k.number(1, typ.width), width=typ.width)
            return k.op(self.random.choice(["Div", "Mod"]), operand(), divisor, width=typ.width)
        if roll < 0.42:
            return k.op("BNot", operand(), width=typ.width)
        names = ["Add", "Sub", "Mult"] if self.chance(self.program.taste["underspec"]) else \
            ["AddW", "SubW", "MultW", "BOr", "BAnd", "BXor"]
        return k.op(self.random.choice(names), operand(), operand(), width=typ.width)

    def below(self, scope, limit):
        """A u32 that is less than the number."""
        known = self.pick([each for each in scope.variables if isinstance(each.below, int) and each.below <= limit])
        if known and self.chance(0.7):
            slack = self.random.randint(0, limit - known.below)
            return k.op("Add", known.use(), k.number(slack)) if slack and self.chance(0.5) else known.use()
        if limit >= 256 and self.chance(0.7):
            return cast(self.integer(scope, U8, 1), U32)
        if limit == 1 or self.chance(0.6):
            return k.number(self.random.randrange(limit))
        if limit & (limit - 1) == 0:
            return k.op("BAnd", self.value(scope, U32, 1), k.number(limit - 1))
        return k.op("Mod", self.value(scope, U32, 1), k.number(limit))

    def construct(self, scope, typ, size):
        case, fields = self.random.choice(typ.cases) if size > 0 else typ.cases[0]
        values = [self.value(scope, part, size - 1) for _, part in fields]
        if case is None:
            return k.Con("EFlat", typ.spelling(), [(name, value) for (name, _), value in zip(fields, values)])
        return k.Con("ECons", typ.spelling(), case, values)

    def buffer(self, scope, typ):
        """A variable of the type."""
        known = self.variable(scope, typ)
        if known and self.chance(0.85):
            return known
        if typ.const:
            writable = self.value(scope, Buffer(typ.element, typ.length))
            return scope.bind(typ, cast(writable, typ))
        typ = Buffer(typ.element, typ.length + self.random.choice([0, 0, 1, 4]))
        return self.allocate(scope, typ, "Stack" if scope.has_frame and self.chance(0.9) else "Eternal")

    def part_of_buffer(self, scope, typ):
        whole = self.buffer(scope, typ)
        return k.Con("EBufSub", whole.use(), self.below(scope, whole.typ.length - typ.length + 1))

    def allocation(self, scope, typ, lifetime, count=None):
        if count is None and typ.length <= 5 and self.chance(0.4):
            return k.Con("EBufCreateL", k.Con(lifetime), [self.value(scope, typ.element, 1) for _ in range(typ.length)])
        length = count.use() if count else k.number(typ.length)
        return k.Con("EBufCreate", k.Con(lifetime), self.value(scope, typ.element, 1), length)

    def allocate(self, scope, typ, lifetime, count=None):
        return scope.bind(typ, self.allocation(scope, typ, lifetime, count), fresh=True, count=count)

    def small_count(self, scope):
        """From 1 to 8, and not a literal."""
        return k.op("Add", k.op("BAnd", self.value(scope, U32), k.number(7)), k.number(1))
