"""Whole programs: modules of types, globals and functions, with the flags that F* can put on each."""

import random
from dataclasses import dataclass, field

import krml_builder as k
from low_types import (BOOL, I32, OPAQUE, U32, UNIT, UNSIGNED, WORD, Arrow, Buffer, Data, Dyn, Plain, Tuple, Type,
                       TypeVariable, list_of, option)
from scope import Scope, Variable
from statements import MOST_REPEATS, Statements, show
from tree import Binder, flags_of, name_of, walk
from values import IFDEFS, Values, cast

MOST_COST = 6000


@dataclass
class Keeper:
    """The names of two functions: one keeps a pointer to a word, and the other gives it back."""

    put: str
    get: str


@dataclass
class Function:
    name: str
    parameters: list
    result: Type
    # The places of the buffers that are followed by their lengths.
    counted: list = field(default_factory=list)
    is_pure: bool = False
    is_generic: bool = False
    # It allocates in its caller's frame.
    needs_frame: bool = False
    # The IfDef externals that must be true where it is called.
    needs: frozenset = frozenset()
    # It is recursive, and also takes this keeper's `put`, and a depth.
    keeper: Keeper = None
    # It also takes a `fun` of this type, which may capture variables.
    closure: Arrow = None
    cost: int = 0


def externals(has_contracts):
    """The declarations for externals.c."""
    word, bytes_, unit = WORD.spelling(), k.buf(k.U8), k.UNIT_TYPE
    harmless = [k.Con("Comment", "kc: modifies none")] * has_contracts
    signatures = [("show", [k.U64, unit], harmless), ("input", [unit, k.U32], []), ("mix", [k.U32, k.U32], harmless),
                  ("sum", [bytes_, k.U32, k.U32], harmless), ("scramble", [bytes_, k.U32, unit], []),
                  ("same", [word, word], harmless), ("keep", [word, unit], []), ("kept", [unit, word], []),
                  ("poke", [unit, k.U32], []), ("visit", [k.arrow(word, unit), word, unit], []),
                  ("subscribe", [k.arrow(k.U32, k.U32), unit], []), ("notify", [k.U32, k.U32], [])]
    for typ in OPAQUE:
        signatures += [(f"{typ.stem}_of", [word, typ.spelling()], harmless),
                       (f"{typ.stem}_word", [typ.spelling(), word], harmless),
                       (f"{typ.stem}_poke", [typ.spelling(), k.U32], [])]
    for name in IFDEFS:
        signatures += [(name, [k.BOOL], ["IfDef"]), (f"{name}_mix", [k.U32, k.U32], []),
                       (f"{name}_scramble", [bytes_, k.U32, unit], [])]
    return [k.Con("DTypeAbstractStruct", k.lident("Ext.token")),
            *(k.external("Ext." + name, k.arrow(*types), flags=flags) for name, types, flags in signatures)]


class Program:
    """`modules` has pairs of a name and declarations, each module after those that it uses."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        # Most features are absent from most programs, so that one fault does not hide the others.
        self.taste = {name: self.random.choice(odds) for name, odds in {
            "ifdef": [0, 0, 0.15, 0.5], "underspec": [0, 0, 0.1, 0.6], "flags": [0, 0.15, 0.4], "dyn": [0, 0, 0, 0.15],
            "opaque": [0, 0, 0.15], "callbacks": [0, 0.1], "data": [0.05, 0.3], "effects": [0, 0.5],
            "computed lengths": [0, 0, 2], "macros": [0, 1.5], "huge lengths": [0, 0, 1]}.items()}
        self.values = Values(self)
        self.statements, self.chance = Statements(self), self.values.chance
        self.modules = [("Ext", externals(self.chance(0.5)))]
        self.types, self.globals, self.functions, self.macros = [], [], [], []
        self.keepers = [Keeper("Ext.keep", "Ext.kept")]
        self.serial = self.callback_depth = 0
        # Few types, so that the values in scope often fit.
        self.elements = [U32, self.random.choice(UNSIGNED)]
        for name in self.random.sample(["App", "Lib.Core", "Lib.Util", "Zone"], self.random.randint(0, 2)) + ["Main"]:
            self.add_module(name)
        self.add_main()
        self.add_rare_flags()
        if self.chance(0.2):
            self.add_dependent_choice()
        if self.chance(0.15):
            self.add_sized_initialiser()

    def fresh_name(self, stem):
        self.serial += 1
        return f"{self.modules[-1][0]}.{stem}{self.serial}"

    def add(self, declaration):
        self.modules[-1][1].append(declaration)

    def flags(self, *candidates):
        remarks = [k.Con("Comment", "A remark."), k.Con("Prologue", "/* before */"), k.Con("Epilogue", "/* after */")]
        return [flag for flag in candidates if self.chance(self.taste["flags"])] + \
            [flag for flag in remarks if self.chance(self.taste["flags"] / 8)]

    def scope(self):
        # A function that saw every global would seldom use its parameters.
        return Scope(self.random, [each for each in self.globals if self.chance(0.5)])

    def callable(self, scope):
        return [each for each in self.functions if each.needs <= scope.defined and
                each.cost * scope.repeats <= MOST_COST and (each.is_pure or not scope.is_pure) and
                (not each.needs_frame or scope.has_frame)]

    def scalar_type(self):
        return self.random.choice([*UNSIGNED, U32, U32, U32, BOOL, I32])

    def pointerless_type(self):
        typ = self.any_type()
        return self.scalar_type() if typ.holds_pointer else typ

    def element_type(self):
        return self.random.choice(self.elements) if self.chance(0.75) else self.any_type(1)

    def buffer_type(self):
        return Buffer(self.element_type(), self.random.choice([1, 1, 1, 2, 4, 4, 8, 16, 35, 256]))

    def any_type(self, size=2):
        if self.chance(self.taste["dyn"]):
            return Dyn(Buffer(self.random.choice(self.elements), 2))
        if self.chance(self.taste["opaque"]):
            return self.random.choice(OPAQUE)
        if self.chance(self.taste["callbacks"]):
            return self.random.choice([Arrow((U32,), U32), Arrow((WORD,), UNIT), Arrow((WORD, WORD, U32), U32),
                                       Arrow((WORD,), WORD)])
        if self.types and self.chance(self.taste["data"]):
            return self.random.choice(self.types)
        if size > 0 and self.chance(self.taste["data"] / 2):
            part = self.any_type(size - 1)
            return self.random.choice([option(part), list_of(part), Tuple((part, self.scalar_type()))])
        if self.chance(0.2 * size):
            length = self.random.choice([1, 1, 2, 4, 8, 16, 256])
            return Buffer(self.element_type() if size > 1 else U32, length, const=self.chance(0.1))
        return self.scalar_type()

    def add_module(self, name):
        previous = self.modules[-1][0]
        self.modules.append((name, []))
        # Only references tell the order of modules, so each refers to the one before.
        link = k.number(0) if previous == "Ext" else k.call(previous + ".link", k.Con("EUnit"))
        self.add(k.Con("DFunction", None, [], 0, k.U32, k.lident(name + ".link"), [Binder("_", k.UNIT_TYPE)], link))
        makers = [self.add_type, self.add_global, self.add_counted_global, self.add_macro, self.add_keeper,
                  self.add_function, self.add_pure_function, self.add_recursive_function]
        weights = [2, 4, self.taste["computed lengths"], self.taste["macros"], 0.5, 5, 1, 1.5]
        for make in self.random.choices(makers, weights, k=self.random.randint(3, 7)):
            make()

    def add_type(self):
        def some_fields(least):
            return [(f"f{i}", UNIT if self.chance(0.05) else self.any_type())
                    for i in range(self.random.randint(least, 3))]

        name, flags = self.fresh_name("t"), k.flags_of(self.flags("Private", "GcType"))
        typ = Data(name, boxed=any(flag.name == "GcType" for flag in flags))
        if self.chance(0.5):
            typ.cases.append((None, some_fields(1)))
        else:
            typ.cases.extend((f"Case{self.serial}_{i}", some_fields(0)) for i in range(self.random.randint(1, 3)))
            if typ.boxed:
                typ.cases.append((f"Node{self.serial}", [("next", typ), *some_fields(0)]))
        cases = [(case, k.fields((each, part.spelling()) for each, part in fields)) for case, fields in typ.cases]
        is_record = cases[0][0] is None
        if is_record and self.chance(self.taste["flags"]):
            flags.append(k.Con("AbstractStruct"))
        self.add(k.Con("DTypeFlat" if is_record else "DTypeVariant", k.lident(name), flags, 0,
                       cases[0][1] if is_record else cases))
        self.types.append(typ)

    def declare_global(self, typ, value, flags, **facts):
        name = self.fresh_name("g")
        self.add(k.constant(name, typ.spelling(), value, flags))
        self.globals.append(Variable(typ, name, **facts))
        return self.globals[-1]

    def constant(self, value):
        return self.declare_global(U32, value, self.flags("Private", "Substitute", "Macro"))

    def global_scope(self):
        scope = self.scope()
        scope.level, scope.depth, scope.leaks = 0, 1, True
        return scope

    def add_global(self):
        typ, scope = self.buffer_type() if self.chance(0.5) else self.any_type(), self.global_scope()
        flags = self.flags("Private", "Substitute", "MustDisappear")
        if self.chance(self.taste["effects"]):
            self.declare_global(typ, self.statements.block(scope, typ, 3), flags)
        elif isinstance(typ, Buffer) and not typ.const:
            self.declare_global(typ, scope.finish(self.values.allocation(scope, typ, "Eternal")), flags, fresh=True)
        else:
            self.declare_global(typ, scope.finish(self.pure_value(scope, typ)), flags)

    def pure_value(self, scope, typ):
        scope.is_pure = True
        return self.values.value(scope, typ, 3)

    def add_counted_global(self):
        scope = self.global_scope()
        if self.chance(0.5):
            self.statements.input(scope)
        count = self.declare_global(U32, scope.finish(self.values.small_count(scope)), self.flags("Private"))
        typ, scope = Buffer(self.element_type(), 1), self.global_scope()
        self.declare_global(typ, scope.finish(self.values.allocation(scope, typ, "Eternal", count)),
                            self.flags("Private", "Substitute"), fresh=True, count=count)

    def add_macro(self):
        """Or a global that is marked const. Either is made of literals, macros and tests of IfDef externals."""
        typ = self.random.choice([*UNSIGNED, BOOL])
        if typ == BOOL:
            value = k.top("Ext." + self.random.choice(IFDEFS)) if self.taste["ifdef"] else k.Con("EBool", True)
            value = k.op("Not", value, width="Bool") if self.chance(0.5) else value
        else:
            earlier = self.values.pick([each for each in self.macros if each.typ == typ])
            name = self.random.choice(["AddW", "SubW", "MultW", "BXor", *["Add"] * (self.taste["underspec"] > 0)])
            value = k.op(name, earlier.use() if earlier else self.values.literal(typ), self.values.literal(typ),
                         width=typ.width)
        if typ != BOOL and self.chance(0.3):
            self.declare_global(typ, value, [k.Con("Const", "")])
        else:
            self.macros.append(self.declare_global(typ, value, ["Macro", *self.flags("Private")]))

    def declare_function(self, name, parameters, result, body, flags, generics=0):
        self.add(k.Con("DFunction", None, k.flags_of(flags), generics, result.spelling(), k.lident(name),
                       [each.origin for each in parameters] or [Binder("uu___", k.UNIT_TYPE)], body))

    def function_flags(self):
        return self.flags("Private", "Private", "Substitute", self.random.choice(["Inline", "NoInline"]))

    def add_keeper(self):
        cell, keeper = self.fresh_name("cell"), Keeper(self.fresh_name("put"), self.fresh_name("get"))
        self.add(k.constant(cell, k.buf(WORD.spelling()), k.create(k.Con("EBufNull", k.U32), 1, "Eternal"),
                            self.flags("Private", "Substitute")))
        word = self.scope().parameter(WORD)
        self.declare_function(keeper.put, [word], UNIT, k.write(k.top(cell), 0, word.use()), self.function_flags())
        self.declare_function(keeper.get, [], WORD, k.read(k.top(cell)), self.function_flags())
        self.keepers.append(keeper)

    def start_function(self, scope, types):
        """Returns the function and its parameters."""
        function, parameters = Function(self.fresh_name("f"), [], UNIT), []
        for typ in types:
            parameters.append(scope.parameter(typ))
            if isinstance(typ, Buffer) and self.chance(0.4):
                function.counted.append(len(parameters) - 1)
                parameters.append(scope.parameter(U32))
                parameters[-2].count = parameters[-1]
        parameters = parameters or [scope.parameter(UNIT)]
        function.parameters = [each.typ for each in parameters]
        return function, parameters

    def parameter_types(self):
        return [self.buffer_type() if self.chance(0.4) else UNIT if self.chance(0.05) else self.any_type()
                for _ in range(self.random.randint(0, 4))]

    def finish_function(self, function, parameters, body, flags):
        # A rough measure of its steps, which takes any loop to be long.
        costs = {each.name: each.cost for each in self.functions}
        nodes = [node for node in walk(body) if isinstance(node, k.Con)]
        names = [name_of(node.parts[0]) for node in nodes if node.name == "EQualified"]
        function.cost = (len(nodes) + sum(costs.get(name, 0) for name in names)) * \
            (3 if function.keeper or any(name.startswith("C.Loops") for name in names) else 1)
        self.declare_function(function.name, parameters, function.result, body, flags, int(function.is_generic))
        self.functions.append(function)

    def add_function(self):
        scope, types, flags = self.scope(), self.parameter_types(), self.function_flags()
        result, is_generic = self.statements.result_type(), self.chance(0.12)
        if is_generic:
            types += [TypeVariable(), Buffer(TypeVariable(), 2)]
            result = self.random.choice([result, TypeVariable()])
        function, parameters = self.start_function(scope, types)
        if {"Substitute", "Private"} <= set(flags) and self.chance(0.7):
            self.add_closure_parameter(scope, function, parameters)
        function.result, function.is_generic, scope.leaks = result, is_generic, result.holds_pointer
        if self.chance(self.taste["flags"] / 2):
            flags, function.needs_frame, scope.has_frame, scope.leaks = ["MustDisappear"], True, True, True
        elif self.chance(0.2) and not result.holds_pointer:
            scope.is_pulse, scope.has_frame, scope.returns, scope.level = True, True, result, 2
        elif self.chance(self.taste["ifdef"] / 2):
            flags, function.needs = ["Private", "Substitute"], frozenset([self.random.choice(IFDEFS)])
            scope.defined = function.needs
        for parameter in parameters:
            if parameter.typ == U32 and self.chance(self.taste["flags"] / 4):
                parameter.origin.name = f"fixed{len(flags)}"
                flags.append(k.Con("Const", parameter.origin.name))
        self.finish_function(function, parameters, self.statements.block(scope, result, self.random.randint(2, 6)),
                             flags)

    def add_closure_parameter(self, scope, function, parameters):
        """A `fun` that captures variables can only be called, and only by a function that is substituted."""
        function.closure = self.random.choice([Arrow((U32,), U32), Arrow((WORD,), UNIT)])
        scope.closure = scope.inner().parameter(function.closure)
        parameters.append(scope.closure)

    def add_pure_function(self):
        scope = self.scope()
        parameters = [scope.parameter(self.pointerless_type()) for _ in range(self.random.randint(1, 3))]
        function = Function(self.fresh_name("p"), [each.typ for each in parameters], self.scalar_type(), is_pure=True)
        self.finish_function(function, parameters, scope.finish(self.pure_value(scope, function.result)),
                             self.function_flags())

    def add_recursive_function(self):
        """It may pass on its own buffers, or leave one with a keeper for the inner call to find."""
        scope, statements = self.scope(), self.statements
        function, parameters = self.start_function(scope, self.parameter_types())
        function.result, function.keeper = self.random.choice([UNIT, U32]), self.random.choice(self.keepers)
        put, depth = scope.inner().parameter(Arrow((WORD,), UNIT)), scope.inner().parameter(U32)
        last, step = scope.inner(), scope.inner(repeats=4)
        statements.visit_kept(last, function.keeper)
        outer = step.push_frame() if self.chance(0.7) else None
        lent = self.values.buffer(step, WORD) if self.chance(0.6) else None
        statements.fill(step, self.random.randint(0, 3))
        if lent:
            statements.visit_kept(step, function.keeper)
            step.do(k.call(put.use() if self.chance(0.5) else function.keeper.put, lent.use()))
        operands = [*statements.arguments(step, function, None), put.use(), k.op("Sub", depth.use(), k.number(1))]
        result = step.bind(function.result, k.call(function.name, *operands))
        if self.chance(0.2):
            step.do(show(depth.use()))
        if outer:
            step.pop_frame(outer)
        body = self.values.branch(k.op("Eq", depth.use(), k.number(0)), statements.end(last, function.result),
                                  step.finish(result.use()))
        self.finish_function(function, [*parameters, put, depth], body, self.flags("Private", "Private", "NoInline"))

    def callback(self, typ):
        """A function as a value: a new one, or a `fun` that captures nothing."""
        scope = self.scope()
        scope.variables = [each for each in scope.variables if self.callback_depth == 0 and
                           not isinstance(each.typ, Arrow)]
        scope.depth, scope.repeats = 2, MOST_REPEATS // 8 if self.callback_depth == 0 else MOST_REPEATS
        scope.leaks = typ.result.holds_pointer
        parameters = [scope.parameter(each) for each in typ.parameters]
        self.callback_depth += 1
        body = self.statements.block(scope, typ.result, 2) if self.callback_depth == 1 else \
            scope.finish(self.values.value(scope, typ.result, 0))
        self.callback_depth -= 1
        if self.chance(0.35):
            return k.Con("EFun", [each.origin for each in parameters], body, typ.result.spelling())
        name = self.fresh_name("callback")
        self.declare_function(name, parameters, typ.result, body, self.function_flags())
        return k.top(name)

    def add_main(self):
        """Each function is called and each global is shown, so that no flag or bundle can leave one out."""
        scope = self.scope()
        outer = scope.push_frame()
        for function in list(self.functions):
            for _ in range(self.random.randint(1, 2)):
                self.statements.fill(scope, self.chance(0.3))
                inner = scope.inner(defined=function.needs)
                self.statements.call(inner, function)
                whole = self.statements.end(inner, UNIT)
                for name in function.needs:
                    whole = self.values.branch(k.top("Ext." + name), whole, k.Con("EUnit"))
                scope.do(whole)
        scope.pop_frame(outer)
        for variable in list(self.globals):
            self.statements.observe(scope, scope.bind(variable.typ, variable.use()))
        self.declare_function("Main.run", [], UNIT, scope.finish(k.Con("EUnit")), [])
        nothing = k.Con("EUnit")
        self.declare_function("Main.main", [], I32, k.seq(
            k.call("Main.run", nothing), show(k.call("Main.link", nothing)), k.number(0, "Int32")), [])

    def add_rare_flags(self):
        """Neither changes what runs: Deprecated only warns, and nothing calls the function that is wiped."""
        for _, declarations in self.modules[1:]:
            for declaration in declarations:
                if declaration.name in ("DFunction", "DGlobal") and self.chance(self.taste["flags"] / 8):
                    flags_of(declaration).append(k.Con("Deprecated", "Use another."))
        if self.chance(self.taste["flags"]):
            self.declare_function(self.fresh_name("wiped"), [], U32, k.call("Absent.proof", k.Con("EUnit")),
                                  ["WipeBody"])

    def add_dependent_choice(self):
        """Where a type depends on a value, F* coerces each branch to an unknown type, and the whole back."""
        scope, types = self.global_scope(), self.random.sample(UNSIGNED, 2)
        self.statements.input(scope)
        taken = self.random.randrange(2)
        test = scope.bind(BOOL, k.op("Gte" if taken else "Lt", self.values.below(scope, 4), k.number(4)))
        sides = [k.Con("ECast", self.values.value(scope, typ), k.ANY) for typ in types]
        choice = self.values.branch(test.use(), *sides)
        if self.chance(0.5):
            scope.do(show(cast(k.Con("ECast", choice, k.ANY), types[taken])))
        else:
            named = scope.bind(Plain("TAny"), choice)
            scope.do(self.values.branch(test.use(), *(show(cast(named.use(), typ)) for typ in types)))
        self.declare_global(U32, scope.finish(k.number(0)), [])

    def add_sized_initialiser(self):
        """A stack buffer of an initialiser must not become static, since its length may be huge."""
        scope = self.global_scope()
        self.statements.buffer_by_size(scope, huge=3)
        self.declare_global(U32, scope.finish(k.number(0)), [])
