"""Blocks with effects. A statement either makes a value of some type, or takes apart one that is in scope."""

import krml_builder as k
from low_types import BOOL, U8, U32, U64, UNIT, UNSIGNED, WORD, Arrow, Buffer, Data, Dyn, Integer, Opaque, Tuple
from values import cast, wildcard

DEEPEST = 4
MOST_REPEATS = 100


def show(value):
    return k.call("Ext.show", cast(value, U64))


def lambda_of(parameter, result, body):
    return k.Con("EFun", [parameter.origin], body, result.spelling())


class Statements:
    # Each is a method that adds to a scope, with its usual weight. Those of NESTING make inner blocks.
    FLAT = {"define": 4, "use": 14, "call": 7, "input": 1, "notify": 1, "copy": 2, "variable_buffer": 1,
            "optional_external": 3, "leave": 2, "words_in_bytes": 1, "unset_buffer": 0.5, "dead_end": 0.5}
    NESTING = {"choose": 4, "switch": 1, "loop": 4, "while_loop": 1, "frame": 1, "heap": 1, "lend": 1, "visit_kept": 1,
               "buffer_by_size": 0.5, "guarded_access": 2}

    def __init__(self, program):
        self.program, self.random = program, program.random
        self.values, self.value, self.chance = program.values, program.values.value, program.values.chance
        # Each program does much of a few things, since a fault needs several of a kind to meet.
        self.weights = {name: weight * self.random.choice([0.2, 1, 1, 3])
                        for name, weight in (self.FLAT | self.NESTING).items()}

    def fill(self, scope, count):
        names = list(self.weights if scope.depth < DEEPEST else self.FLAT)
        for name in self.random.choices(names, [self.weights[name] for name in names], k=count):
            getattr(self, name)(scope)

    def block(self, scope, result, count=None):
        """Finishes the scope, with a value of the type."""
        count = count or self.random.randint(1, max(1, 4 - scope.depth))
        if scope.is_pulse or not self.chance(0.15 if scope.has_frame else 0.6):
            self.fill(scope, count)
            return self.end(scope, result)
        outer = scope.push_frame()
        self.fill(scope, count)
        self.observe_some(scope)
        if not self.chance(0.15):
            scope.pop_frame(outer)
            return self.end(scope, result)
        arms = [scope.inner(), scope.inner()]
        for arm in arms:
            self.fill(arm, 1)
            arm.pop_frame(outer)
            arm.leaks = result.holds_pointer
        test = self.values.boolean(scope, 1)
        return scope.finish(self.values.branch(test, *(self.end(arm, result) for arm in arms)))

    def end(self, scope, result):
        self.observe_some(scope)
        return scope.finish(self.value(scope, result))

    def observe_some(self, scope):
        for _ in range(2 if scope.depth == 0 else self.random.randrange(2)):
            if scope.variables:
                self.observe(scope, self.values.pick(scope.variables))

    def observe(self, scope, variable):
        """Shows the value, or some of it. It passes no pointer to an external, since that would stop inference."""
        typ = variable.typ
        if isinstance(typ, Integer):
            scope.do(show(variable.use()))
        elif typ == BOOL:
            scope.do(show(self.values.branch(variable.use(), k.number(1), k.number(0))))
        elif isinstance(typ, Buffer):
            indices = {0, typ.length - 1, self.random.randrange(typ.length)} if typ.element in UNSIGNED else {0}
            for index in sorted(indices):
                self.observe(scope, scope.bind(typ.element, k.read(variable.use(), index)))
        elif isinstance(typ, (Tuple, Data)):
            scope.do(self.match(scope, variable, UNIT, self.observe_fields))
        elif isinstance(typ, (Dyn, Opaque)):
            self.use(scope, variable)

    def observe_fields(self, arm, fields, subject):
        for variable in fields:
            if variable.typ != subject.typ:
                self.observe(arm, variable)
        return arm.finish(k.Con("EUnit"))

    def pattern(self, arm, typ, bound, refutable):
        """`bound` receives the variables."""
        if refutable and typ in UNSIGNED and self.chance(0.6):
            return k.Con("PConstant", k.Con(typ.width), str(self.random.randrange(3)))
        if refutable and typ == BOOL:
            return k.Con("PBool", self.chance(0.5))
        if refutable and isinstance(typ, (Data, Tuple)):
            return self.case_pattern(arm, self.random.choice(self.cases(typ)), bound, self.chance(0.5))
        if self.chance(0.15):
            return wildcard()
        bound.append(arm.parameter(typ, k.ANY))
        return k.Con("PVar", bound[-1].origin)

    @staticmethod
    def cases(typ):
        return typ.cases if isinstance(typ, Data) else [((), [("", part) for part in typ.parts])]

    def case_pattern(self, arm, case, bound, refutable):
        name, fields = case
        parts = [self.pattern(arm, typ, bound, refutable) for _, typ in fields]
        if name is None:
            return k.Con("PRecord", [(field, part) for (field, _), part in zip(fields, parts)])
        return k.Con("PCons", name, parts) if name else k.Con("PTuple", parts)

    def match(self, scope, subject, result, body):
        cases = self.cases(subject.typ)
        plan = [(self.random.choice(cases), True)] * self.chance(0.3)
        plan += [(case, False) for case in self.random.sample(cases, len(cases))]
        arms = []
        for case, refutable in plan:
            arm, bound = scope.inner(result), []
            is_default = len(arms) == len(plan) - 1 > 0 and self.chance(0.2)
            head = wildcard() if is_default else self.case_pattern(arm, case, bound, refutable)
            arms.append((head, body(arm, bound, subject)))
        return k.match(subject.use(), *arms)

    def result_type(self):
        return UNIT if self.chance(0.5) else self.program.any_type()

    @staticmethod
    def keep(scope, typ, value):
        return scope.do(value) if typ == UNIT else scope.bind(typ, value)

    def define(self, scope):
        typ = self.program.any_type()
        scope.bind(typ, self.value(scope, typ, 3))

    def input(self, scope):
        scope.bind(U32, k.call("Ext.input", k.Con("EUnit")))

    def use(self, scope, variable=None):
        variable = variable or self.values.pick([each for each in scope.variables if not each.typ.has_equality
                                                 or isinstance(each.typ, (Tuple, Data))])
        typ = variable.typ if variable else None
        if isinstance(typ, Buffer):
            self.use_buffer(scope, variable)
        elif isinstance(typ, (Tuple, Data)) and scope.depth < DEEPEST:
            result = self.result_type()
            self.keep(scope, result, self.match(scope, variable, result, lambda arm, *_: self.block(arm, result)))
        elif isinstance(typ, Arrow) and scope.repeats < MOST_REPEATS // 4:
            self.keep(scope, typ.result, k.call(variable.use(), *(self.value(scope, each) for each in typ.parameters)))
        elif isinstance(typ, Dyn):
            self.use_buffer(scope, scope.bind(typ.content, cast(variable.use(), typ.content)))
        elif isinstance(typ, Opaque) and self.chance(0.5):
            self.use_buffer(scope, scope.bind(WORD, k.call(f"Ext.{typ.stem}_word", variable.use())))
        elif isinstance(typ, Opaque):
            scope.do(show(scope.bind(U32, k.call(f"Ext.{typ.stem}_poke", variable.use())).use()))

    def index(self, scope, buffer):
        counters = [each for each in scope.variables if buffer.count and each.below is buffer.count]
        return self.values.pick(counters).use() if counters else self.values.below(scope, buffer.typ.length)

    def length(self, buffer):
        return buffer.count.use() if buffer.count else k.number(self.random.randint(0, buffer.typ.length))

    def stored_value(self, scope, buffer):
        element = buffer.typ.element
        if element.holds_pointer:
            scope = scope.outliving(buffer.level if buffer.fresh else 0)
        return self.value(scope, element)

    def access(self, scope, buffer, index):
        """Reads the element, writes it, or both."""
        roll = self.random.random()
        if buffer.typ.const or roll < 0.7:
            element = scope.bind(buffer.typ.element, k.read(buffer.use(), index.use()))
            if self.chance(0.3):
                self.observe(scope, element)
        if not buffer.typ.const and roll > 0.35:
            scope.do(k.write(buffer.use(), index.use(), self.stored_value(scope, buffer)))

    def use_buffer(self, scope, buffer):
        typ, roll = buffer.typ, self.random.random()
        if typ.const or roll < 0.25:
            scope.bind(typ.element, k.read(buffer.use(), self.index(scope, buffer)))
        elif roll < 0.5:
            scope.do(k.write(buffer.use(), self.index(scope, buffer), self.stored_value(scope, buffer)))
        elif roll < 0.68:
            self.access(scope, buffer, scope.bind(U32, self.index(scope, buffer)))
        elif roll < 0.76:
            self.dereference(scope, buffer)
        elif roll < 0.82:
            scope.do(k.Con("EBufFill", buffer.use(), self.stored_value(scope, buffer), self.length(buffer)))
        elif roll < 0.88:
            # ConstBuffer.to_buffer gives back the right to write.
            const = Buffer(typ.element, typ.length, const=True)
            scope.bind(typ, cast(scope.bind(const, cast(buffer.use(), const)).use(), typ))
        elif typ.element == U8 and self.chance(0.5):
            scope.bind(U32, k.call("Ext.sum", buffer.use(), self.length(buffer)))
        elif typ.element == U8:
            scope.do(k.call("Ext.scramble", buffer.use(), self.length(buffer)))
        elif typ.element == U32 and self.chance(0.5):
            scope.bind(typ, k.call("Ext.same", buffer.use()))
        elif typ.element == U32 and scope.repeats < MOST_REPEATS // 4:
            scope.do(k.call("Ext.visit", self.value(scope, Arrow((WORD,), UNIT)), buffer.use()))

    def dereference(self, scope, buffer):
        element, by_name = buffer.typ.element, self.chance(0.5)
        operands = [buffer.use()] + [self.stored_value(scope, buffer)] * self.chance(0.5)
        if by_name:
            name = "op_Bang_Star" if len(operands) == 1 else "op_Star_Equals"
            done = k.call(k.top("LowStar.BufferOps." + name, element.spelling(), k.UNIT_TYPE, k.UNIT_TYPE), *operands)
        else:
            done = (k.read if len(operands) == 1 else k.write)(operands[0], k.top("C._zero_for_deref"), *operands[1:])
        self.keep(scope, element if len(operands) == 1 else UNIT, done)

    def copy(self, scope):
        """Between two buffers that were made apart, or the halves of one."""
        buffers = [each for each in scope.variables if isinstance(each.typ, Buffer) and
                   not each.typ.element.holds_pointer]
        target = self.values.pick([each for each in buffers if not each.typ.const])
        if not target:
            return
        source = self.values.pick([each for each in buffers if each.typ.element == target.typ.element and
                                   each is not target and each.fresh and target.fresh])
        if source:
            count = self.random.randint(0, min(source.typ.length, target.typ.length))
            starts = [self.values.below(scope, each.typ.length - count + 1) for each in (source, target)]
        else:
            source, count = target, target.typ.length // 2
            starts = self.random.sample([k.number(0), k.number(count)], 2)
        scope.do(k.Con("EBufBlit", source.use(), starts[0], target.use(), starts[1], k.number(count)))

    def arguments(self, scope, callee, argument):
        """The u32 after a counted buffer is a length that it has."""
        values, counted = [], None
        for place, typ in enumerate(callee.parameters):
            if counted:
                values.append(counted.count.use() if counted.count else k.number(counted.typ.length))
            elif place in callee.counted:
                buffer = self.values.buffer(scope, typ.instance(argument))
                values.append(buffer.use())
            else:
                values.append(self.value(scope, typ.instance(argument)))
            counted = buffer if place in callee.counted else None
        return values

    def call(self, scope, callee=None):
        if scope.closure and not callee and self.chance(0.6):
            self.use(scope, scope.closure)
            return
        callee = callee or self.values.pick(self.program.callable(scope))
        if not callee:
            return
        argument = self.program.pointerless_type() if callee.is_generic else None
        head = k.top(callee.name, argument.spelling()) if argument else k.top(callee.name)
        values = self.arguments(scope, callee, argument)
        if callee.closure:
            body = scope.loop_body(4)
            parameter, result = body.parameter(callee.closure.parameters[0]), callee.closure.result
            values.append(lambda_of(parameter, result, self.block(body, result, 1)))
        if callee.keeper:
            # The recursion leaves a pointer with the keeper, and the last caller takes it back.
            before = self.kept(scope, callee.keeper)
            values += [k.top(callee.keeper.put), self.values.below(scope, 4)]
        result = self.keep(scope, callee.result.instance(argument), k.call(head, *values))
        if callee.keeper:
            scope.do(k.call(callee.keeper.put, before.use()))
        if result and self.chance(0.5):
            self.observe(scope, result)

    def notify(self, scope):
        if self.chance(0.5):
            scope.do(k.call("Ext.subscribe", self.value(scope, Arrow((U32,), U32))))
        elif scope.repeats < MOST_REPEATS // 4:
            scope.bind(U32, k.call("Ext.notify", self.value(scope, U32)))

    def optional_external(self, scope):
        if scope.defined:
            buffer = self.variable_buffer(scope, U8) if self.chance(0.5) else None
            buffer = buffer or self.values.buffer(scope, Buffer(U8, 2))
            scope.do(k.call(f"Ext.{self.random.choice(sorted(scope.defined))}_scramble", buffer.use(),
                            self.length(buffer)))

    def variable_buffer(self, scope, element=None):
        """C cannot move an array of variable length out of its block, so it has a level of its own."""
        if not scope.has_frame or scope.leaks:
            return None
        count = scope.bind(U32, self.values.small_count(scope))
        scope.level += 1
        return self.values.allocate(scope, Buffer(element or self.program.element_type(), 1), "Stack", count)

    def words_in_bytes(self, scope):
        typ, order = self.random.choice(UNSIGNED[1:]), self.random.choice(["le", "be"])
        place = self.value(scope, Buffer(U8, typ.bits // 8))
        if self.chance(0.5):
            scope.bind(typ, k.call(f"LowStar.Endianness.load{typ.bits}_{order}", place))
        else:
            scope.do(k.call(f"LowStar.Endianness.store{typ.bits}_{order}", place, self.value(scope, typ)))

    def unset_buffer(self, scope):
        """It is set straight away, by a fill or a wipe."""
        if not scope.has_frame:
            return
        typ = Buffer(self.random.choice(UNSIGNED), self.random.choice([1, 4, 35]))
        value, length = self.value(scope, typ.element), k.number(typ.length)
        buffer = scope.bind(typ, k.Con("EBufCreateNoInit", k.Con("Stack"), length), fresh=True)
        scope.do(k.Con("EBufFill", buffer.use(), value, length) if self.chance(0.7) else
                 k.call(k.top("Lib.Memzero0.memzero", typ.element.spelling()), buffer.use(), length))

    def dead_end(self, scope):
        """A branch that F* has proved unreachable aborts, or gives any value."""
        typ = self.program.any_type()
        value = self.value(scope, typ)
        dead = self.random.choice([k.Con("EAbort"), k.Con("EAbortS", "unreachable"), k.Con("EAny"),
                                   k.Con("EAbortT", "unreachable", typ.spelling())])
        scope.bind(typ, self.values.branch(k.op("Lt", self.values.below(scope, 4), k.number(4)), value, dead))

    def leave(self, scope):
        if scope.returns:
            arm = scope.inner()
            scope.do(self.values.branch(self.values.boolean(scope, 1),
                                        arm.finish(k.Con("EReturn", self.value(arm, scope.returns))), k.Con("EUnit")))
        elif self.chance(0.1):
            scope.do(k.Con("EStandaloneComment", "A remark."))

    def choose(self, scope):
        result = self.result_type()
        test, defined = self.values.condition(scope)
        then = self.block(scope.inner(result, defined=defined), result)
        otherwise = k.Con("EUnit") if result == UNIT and self.chance(0.5) else self.block(scope.inner(result), result)
        self.keep(scope, result, self.values.branch(test, then, otherwise))

    def switch(self, scope):
        result = self.result_type()
        heads = [k.Con("PConstant", k.Con("UInt32"), str(value)) for value in self.random.sample(range(4), 2)]
        arms = [(head, self.block(scope.inner(result), result, 1)) for head in (*heads, wildcard())]
        self.keep(scope, result, k.match(self.values.below(scope, 4), *arms))

    def loop(self, scope):
        buffer = self.values.pick([each for each in scope.variables if isinstance(each.typ, Buffer)])
        count = buffer.count if buffer else None
        limit = min(buffer.typ.length if buffer and not count else 8, MOST_REPEATS // scope.repeats)
        if limit < 2:
            return
        body, finish = scope.loop_body(limit), count.use() if count else k.number(limit)
        form = self.random.choice(["for_"] * 6 + ["for64", "reverse_for", "interruptible_for"])
        counter = body.parameter(U64 if form == "for64" else U32, below=count or limit if form.endswith("_") else None)
        if form == "for64":
            body.bind(U32, cast(counter.use(), U32), below=count or limit)
        elif form != "for_":
            body.bind(U32, k.op("Sub", counter.use(), k.number(int(form == "reverse_for"))), below=count or limit)
        result = BOOL if form == "interruptible_for" else UNIT
        if buffer and result == UNIT and self.chance(0.5):
            # A short body with no call in it is what the optimiser rewrites.
            for _ in range(self.random.randint(1, 3)):
                self.random.choice([self.guarded_access, self.element_access, self.element_access])(body)
            steps = body.finish(k.Con("EUnit"))
        else:
            steps = self.block(body, result)
        bounds = [k.number(int(self.chance(0.15))), finish]
        bounds = [cast(each, U64) for each in bounds] if form == "for64" else \
            bounds[::-1] if form == "reverse_for" else bounds
        whole = k.call("C.Loops." + form, *bounds, k.Con("EUnit"), lambda_of(counter, result, steps))
        self.keep(scope, Tuple((U32, BOOL)) if result == BOOL else UNIT, whole)

    def integer_buffer(self, scope):
        return self.values.pick([each for each in scope.variables
                                 if isinstance(each.typ, Buffer) and each.typ.element in UNSIGNED])

    def element_access(self, scope):
        buffer = self.integer_buffer(scope)
        if buffer:
            self.access(scope, buffer, scope.bind(U32, self.index(scope, buffer)))

    def guarded_access(self, scope):
        """The index may have wrapped, and is then tested against the length."""
        buffer = self.integer_buffer(scope)
        if not buffer:
            return
        counter = self.values.pick([each for each in scope.variables if each.below])
        operands = [counter.use() if counter else self.value(scope, U32, 0), self.value(scope, U32, 0)]
        index = scope.bind(U32, k.op(self.random.choice(["Add", "Sub", "Add", "Sub", "Mult", "AddW"]), *operands))
        limit, arm = buffer.count.use() if buffer.count else k.number(buffer.typ.length), scope.inner()
        self.access(arm, buffer, index)
        scope.do(self.values.branch(k.op("Lt", index.use(), limit), arm.finish(k.Con("EUnit")), k.Con("EUnit")))

    def while_loop(self, scope):
        if scope.repeats * 4 > MOST_REPEATS:
            return
        made = k.create(k.number(0), 1, "Stack" if scope.has_frame else "Eternal")
        counter = scope.bind(WORD, made)
        scope.variables.remove(counter)
        test, body = scope.inner(), scope.loop_body(4)
        goes_on = test.finish(k.op("Lt", test.bind(U32, k.read(counter.use())).use(), self.values.below(test, 5)))
        step = k.op("Add", body.bind(U32, k.read(counter.use())).use(), k.number(1))
        body.do(k.write(counter.use(), 0, step))
        if scope.is_pulse:
            body.returns = scope.returns
            scope.do(k.Con("EWhile", goes_on, self.block(body, UNIT)))
            return
        steps, nothing = self.block(body, UNIT), [scope.inner().parameter(UNIT) for _ in range(2)]
        if self.chance(0.5):
            scope.do(k.call("C.Loops.while_", lambda_of(nothing[0], BOOL, goes_on), lambda_of(nothing[1], UNIT, steps)))
        else:
            stops = self.values.branch(k.seq(steps, goes_on), k.Con("EBool", False), k.Con("EBool", True))
            scope.do(k.call("C.Loops.do_while", lambda_of(nothing[0], BOOL, stops)))

    def fill_nested(self, scope, count):
        scope.depth += 1
        self.fill(scope, count)
        self.observe_some(scope)
        scope.depth -= 1

    def frame(self, scope):
        if not scope.is_pulse:
            outer = scope.push_frame()
            self.values.allocate(scope, self.program.buffer_type(), "Stack")
            self.fill_nested(scope, 2)
            scope.pop_frame(outer)

    def heap(self, scope):
        count = scope.bind(U32, self.values.small_count(scope)) if self.chance(0.4) else None
        typ = Buffer(self.program.element_type(), 1) if count else self.program.buffer_type()
        outer = scope.level, scope.has_frame
        scope.level += 1
        buffer = self.values.allocate(scope, typ, "Heap", count)
        self.fill_nested(scope, 2)
        scope.do(k.Con("EBufFree", buffer.use()))
        scope.end_level(*outer)

    def buffer_by_size(self, scope, huge=0):
        """A buffer is on the stack only if its length, which may be huge and may be a constant, is small."""
        if scope.is_pulse:
            return
        huge += self.program.taste["huge lengths"]
        lengths = [3, 8, 9] + [1 << 22, 1 << 24, 1 << 26, 1 << 30, 0xffffffff] * huge
        length = k.number(self.random.choice(lengths))
        count = self.program.constant(length) if self.chance(0.6) else scope.bind(U32, length)
        small = scope.inner()
        outer = small.push_frame()
        self.use_buffer(small, self.values.allocate(small, Buffer(self.random.choice(UNSIGNED), 1), "Stack", count))
        self.fill_nested(small, 1)
        small.pop_frame(outer)
        scope.do(self.values.branch(k.op("Lte", count.use(), k.number(8)), small.finish(k.Con("EUnit")),
                                    self.block(scope.inner(), UNIT, 1)))

    @staticmethod
    def kept(scope, keeper):
        """It may be null, so no other code gets to use it."""
        pointer = scope.bind(WORD, k.call(keeper.get, k.Con("EUnit")))
        scope.variables.remove(pointer)
        return pointer

    def lend(self, scope):
        """A keeper holds a pointer for a while, and any code may then reach the memory through the keeper."""
        keeper = self.random.choice(self.program.keepers)
        before, lent = self.kept(scope, keeper), self.values.buffer(scope, WORD)
        scope.do(k.call(keeper.put, lent.use()))
        outer, returns, scope.returns = (scope.level, scope.has_frame), scope.returns, None
        self.fill_nested(scope, 1)
        self.visit_kept(scope, keeper)
        self.observe(scope, lent)
        scope.do(k.call(keeper.put, before.use()))
        scope.end_level(*outer)
        scope.returns = returns

    def visit_kept(self, scope, keeper=None):
        keeper = keeper or self.random.choice(self.program.keepers)
        if keeper.get == "Ext.kept" and self.chance(0.5):
            scope.do(show(scope.bind(U32, k.call("Ext.poke", k.Con("EUnit"))).use()))
            return
        pointer = self.kept(scope, keeper)
        if self.chance(0.15):
            # F* allows an offset of 0 from null, and C does not.
            zero = k.op("BAnd", self.value(scope, U32), k.number(0)) if self.chance(0.5) else k.number(0)
            pointer = scope.bind(WORD, k.Con("EBufSub", pointer.use(), zero))
            scope.variables.remove(pointer)
        arm = scope.inner()
        is_null = k.call(k.top("LowStar.Monotonic.Buffer.is_null", k.U32, k.UNIT_TYPE, k.UNIT_TYPE), pointer.use()) \
            if self.chance(0.5) else \
            k.call(k.Con("ETApp", k.op("Eq", width="Bool"), [WORD.spelling()]), pointer.use(), k.Con("EBufNull", k.U32))
        self.observe(arm, pointer)
        self.use_buffer(arm, pointer)
        scope.do(self.values.branch(is_null, k.Con("EUnit"), arm.finish(k.Con("EUnit"))))
