#!/usr/bin/env python3
"""Random programs that do little but move a few pointers about, run under the differential monitor.

The differential generator aims at breadth. These programs aim at the pointer analysis: their pointers
meet often and by long ways round, so a wrong restrict, extent or finding shows within a few seeds.

usage: test_pointer_flows.py KC        KC_SEEDS=FIRST:END chooses other seeds
"""

import os
import random
import re
import subprocess

from harness import KC, Scratch, main

DIFFERENTIAL = KC.parent / "test/differential/kc_differential"
HEAD = """
type span = { mutable a: buf<u32>, mutable b: buf<u32>, mutable n: u32 }
type node = { mutable next: ref<node>, mutable data: buf<u32> }
type choice = | Zero | One(only: buf<u32>) | Two(left: buf<u32>, right: buf<u32>)
private let table : buf<u32> = create(0, 400)
private let other : buf<u32> = create(0, 400)
private let mutable kept : buf<u32> = other
private fn coin(): bool = (World.input() >> 4) & 1 == 0
private fn loop_of(p: buf<u32>): ref<node> =
  let n = malloc(node { next = null, data = p }, 1) in n->next <- n; n
"""
P, SPAN, HELD, NODE = "buf<u32>", "span", "ref<span>", "ref<node>"
ROWS, CHOICE, COUNT = "buf<buf<u32>>", "choice", "u32"

# A word in braces stands for an expression of that type. The first of each list ends the recursion.
NAMES = {"p": P, "s": SPAN, "h": HELD, "n": NODE, "r": ROWS, "c": CHOICE, "k": COUNT}
EXPRESSIONS = {
    P: ["malloc(0, 400)", "table", "kept", "offset({p}, {k})", "offset({p}, {k})", "{s}.a", "{s}.b", "{h}->a",
        "{h}->b", "{n}->data", "{r}[0]", "{r}[1]", "{r}[World.input() & 1]", "({p} as buf<any> as buf<u32>)",
        "(offset({p} as buf<u8>, 4) as buf<u32>)",
        "(match {c} with case Zero => {p} case One(x) => x case Two(_, y) => y end)"],
    SPAN: ["(span { a = {p}, b = {p}, n = {k} })", "(*{h})"],
    HELD: ["(malloc({s}, 1) as ref<span>)", "({h} as ref<any> as ref<span>)"],
    NODE: ["loop_of({p})", "{n}->next", "(malloc(node { next = {n}, data = {p} }, 1) as ref<node>)"],
    ROWS: ["malloc({p}, 2)"],
    CHOICE: ["One({p})", "Zero", "Two({p}, {p})"],
    COUNT: ["1", "0", "2", "3", "{h}->n", "{s}.n", "(World.input() & 3)"],
}
ACTIONS = ["{h}->a <- {p}", "{h}->b <- {p}", "{h}->n <- {k}", "*{h} <- {s}", "{n}->data <- {p}", "{n}->next <- {n}",
           "{r}[0] <- {p}", "{r}[1] <- {p}", "kept <- {p}", "fill({r}, {p}, 2)", "{p}[{k}] <- World.input()",
           "World.show({p}[{k}] as u64)", "World.scramble({p}, 2)", "World.keep({p} as buf<u8>)", "World.poke()"]
# The second parameter of a function that writes its first, and how it reaches memory.
SINKS = [(P, "y[0] +% y[1]"), (P, "y[0] +% y[1]"), (P, "y[2]"), (SPAN, "y.a[0] +% y.b[1]"), (HELD, "y->a[y->n]"),
         (NODE, "y->next->data[0]"), (ROWS, "y[1][0]"), (COUNT, "table[y]"), (COUNT, "kept[y]")]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.declarations = [f"module P{seed}", HEAD]
        self.functions = []
        self.names = 0
        self.relays = {}
        # One lost pointer makes all answers cautious, so each program keeps to a few ways of moving them.
        self.types = [P, self.random.choice([HELD, HELD, ROWS, NODE, SPAN, CHOICE])]
        self.types += [type_ for type_ in EXPRESSIONS if self.random.random() < 0.15]
        self.expressions = {type_: all_[:1] + self.some(all_[1:]) * 3 for type_, all_ in EXPRESSIONS.items()}
        self.actions = self.some(ACTIONS) or ACTIONS
        self.sinks = [sink for sink in SINKS if sink[0] in self.types]

    def some(self, templates):
        def chance(template):
            if any(NAMES[hole] not in [*self.types, COUNT] for hole in re.findall(r"\{(\w)\}", template)):
                return 0
            return 0.15 if re.search("kept|keep|poke|any|offset|table", template) else 0.8

        return [template for template in templates if self.random.random() < chance(template)]

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def fill(self, template, scope, depth):
        return re.sub(r"\{(\w)\}", lambda hole: self.expression(NAMES[hole[1]], scope, depth - 1), template)

    def call(self, function, scope, depth):
        name, parameters, result = function
        arguments = [self.expression(type_, scope, depth - 1) for type_ in parameters]
        if self.random.random() < 0.15:
            name, arguments = self.relay(parameters, result or "unit"), [name, *arguments]
        return f"{name}({', '.join(arguments)})"

    def relay(self, parameters, result):
        """A function that calls its first argument with the others. Some serve several callbacks."""
        callback = f"fn({', '.join(parameters)}) -> {result}"
        if callback not in self.relays or self.random.random() < 0.7:
            self.relays[callback] = self.name("relay")
            names = [self.name("a") for _ in parameters]
            listed = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, parameters))
            self.declarations.append(f"@noinline private fn {self.relays[callback]}(f: {callback}, {listed}): "
                                     f"{result} = f({', '.join(names)})")
        return self.relays[callback]

    def expression(self, type_, scope, depth):
        locals_ = [name for name, has, _ in scope if has == type_]
        callees = [function for function in self.functions if function[2] == type_]
        roll = self.random.random()
        if locals_ and (depth <= 0 or roll < (0.5 if type_ == P else 0.9)):
            return self.random.choice(locals_)
        if depth <= 0:
            return self.fill(EXPRESSIONS[type_][0], scope, depth)
        if callees and self.random.random() < 0.2:
            return self.call(self.random.choice(callees), scope, depth)
        if self.random.random() < 0.05:
            sides = [self.expression(type_, scope, depth - 1) for _ in range(2)]
            return f"(if {self.condition(scope)} then {sides[0]} else {sides[1]} end)"
        return self.fill(self.random.choice(self.expressions[type_]), scope, depth)

    def condition(self, scope):
        return self.fill(self.random.choice(["coin()", "coin()", "{k} < {k}", "coin() && {k} != 1"]), scope, 2)

    def sink(self, scope):
        type_, read = self.random.choice(self.sinks)
        name = self.name("sink")
        self.declarations.append(
            f"@noinline private fn {name}(x: {P}, y: {type_}): unit = x[0] <- {read}; x[1] <- {read} +% 1")
        return self.call((name, [P, type_], None), scope, 3)

    def block(self, scope, depth, result, in_loop, size):
        scope, text = list(scope), ""
        for _ in range(size):
            roll = self.random.random()
            variables = [local for local in scope if local[2]]
            if roll < 0.12:
                type_, name = self.random.choice(self.types), self.name("v")
                mutable = self.random.random() < 0.5
                text += f"let {'mutable ' * mutable}{name}: {type_} = {self.expression(type_, scope, 2)} in\n"
                scope.append((name, type_, mutable))
                continue
            if roll < 0.25 and variables:
                name, type_, _ = self.random.choice(variables)
                steps = type_ == P and self.random.random() < 0.2
                text += f"{name} <- " + (f"offset({name}, 1)" if steps else self.expression(type_, scope, 2))
            elif roll < 0.42:
                text += self.sink(scope)
            elif roll < 0.55 and self.functions:
                text += f"let _ = {self.call(self.random.choice(self.functions), scope, 2)} in ()"
            elif roll < 0.72 and depth > 0:
                text += self.control(scope, depth - 1, result, in_loop)
            else:
                text += self.fill(self.random.choice(self.actions), scope, 2)
            text += ";\n"
        return text, scope

    def control(self, scope, depth, result, in_loop):
        def inner(loop=in_loop, index=()):
            return self.block([*scope, *index], depth, result, loop, self.random.randint(1, 4))[0] + "()"

        kind, name = self.random.randrange(6), self.name("i")
        if kind == 0:
            return f"if {self.condition(scope)} then {inner()} elif {self.condition(scope)} then {inner()} end"
        if kind == 1:
            return f"if {self.condition(scope)} then {inner()} else {inner()} end"
        if kind == 2:
            return f"while coin() && coin() || coin() && coin() do {inner(True)} done"
        if kind == 3 and (in_loop or result):
            jumps = ["break", "continue"] if in_loop else []
            if result:
                jumps.append(f"return {self.expression(result, scope, 1)}")
            return f"if coin() then {self.random.choice(jumps)} end"
        end = self.random.choice(["3", self.expression(COUNT, scope, 1)])
        return f"for {name} in 0 .. {end} do {inner(True, [(name, COUNT, False)])} done"

    def function(self):
        name, result = self.name("f"), self.random.choice(self.types)
        parameters = self.types[:2] + self.random.choices(self.types, k=self.random.randint(1, 2))
        scope = [(self.name("a"), type_, False) for type_ in parameters]
        body, inside = self.block(scope, 1, result, False, self.random.randint(1, 4))
        if self.random.random() < 0.15:
            body += f"if coin() && coin() then return {self.call((name, parameters, result), inside, 2)} end;\n"
        body += self.expression(result, inside, 2)
        listed = ", ".join(f"{local}: {type_}" for local, type_, _ in scope)
        self.declarations.append(f"private fn {name}({listed}): {result} =\n{body}")
        self.functions.append((name, parameters, result))

    def program(self):
        body = ""
        for _ in range(8):
            self.functions = []
            for _ in range(self.random.randint(0, 2)):
                self.function()
            scope = [("one", P, False), ("two", P, False), ("three", P, True)]
            body += "let one = create(0, 400) in let two = malloc(0, 400) in let mutable three = malloc(0, 400) in\n"
            for name in ["first", "second"][:self.random.randint(1, 2)]:
                body += f"let {name} = {self.fill(EXPRESSIONS[self.types[1]][0], scope, 1)} in\n"
                scope.append((name, self.types[1], False))
            body += self.block(scope, 2, None, False, 5)[0]
        return "\n".join([*self.declarations, f"fn run(): unit =\n{body}kept <- other\n"])


class PointerFlows(Scratch):
    def test_no_claim_is_contradicted(self):
        first, end = map(int, os.environ.get("KC_SEEDS", "1:121").split(":"))
        restricts = rejected = 0
        for seed in range(first, end):
            program = self.folder / self.write("flows.ir", Writer(seed).program())
            said = subprocess.run([DIFFERENTIAL, "--first", str(seed), "--file", program], capture_output=True,
                                  text=True).stdout
            with self.subTest(seed=seed):
                self.assertRegex(said, r"\b0 failures")
            restricts += sum(map(int, re.findall(r"(\d+) checks of restrict", said)))
            rejected += "rejected" in said
        print(f"{end - first} programs, {rejected} rejected, {restricts} checks of restrict")
        self.assertGreater(restricts, 2 * (end - first))
        self.assertLess(rejected, (end - first) / 5)


if __name__ == "__main__":
    main()
