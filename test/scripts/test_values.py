#!/usr/bin/env python3
"""The evaluator, the verifier and the C agree on layouts, on arithmetic and on the prelude's functions.

usage: test_values.py PATH/TO/kc [TEST...]
"""

import random
import re
import struct

from harness import KC, Scratch, main

WITNESS = KC.parent / "test/witness/kc_witness"
SEED = 1
NUMBERS = ["u8", "u16", "u32", "u64", "u128", "i8", "i32", "i64", "cint", "f32", "f64"]
VARYING = ["bool", "usize", "string", "buf<u8>", "fn(u8) -> u8"]


class Types:
    """Seeded records, variants and unions, each of which may hold earlier ones."""

    def __init__(self, count):
        self.random = random.Random(SEED)
        self.declarations = []
        self.names = []
        # The fields of records whose address can be taken, each with its type's name.
        self.fields = []
        for i in range(count):
            self.add(f"t{i}")
        self.declarations.append("type many = " + " ".join(f"| M{i}" for i in range(256)) + " | Last(x: u8, y: u16)")
        self.names.append("many")

    def field_type(self):
        pool = self.random.choice([NUMBERS, NUMBERS, NUMBERS, VARYING, self.names[-8:] or NUMBERS])
        element = self.random.choice(pool)
        return f"array<{element}, {self.random.randint(1, 3)}>" if self.random.random() < 0.2 else element

    def members(self, least, mark=""):
        return ", ".join(f"{mark}f{i}: {self.field_type()}" for i in range(self.random.randint(least, 3)))

    def add(self, name):
        kind = self.random.choice(["record", "record", "variant", "variant", "union"])
        if kind == "variant":
            cases = [self.members(0) if self.random.random() < 0.6 else "" for _ in range(self.random.randint(1, 3))]
            text = " ".join(f"| C{name}_{i}" + (f"({each})" if each else "") for i, each in enumerate(cases))
        else:
            text = "{ " + self.members(1, "mutable ") + " }"
            self.fields += [(name, field) for field in re.findall(r"mutable (f\d): (?!array)", text)
                            if kind == "record"]
        self.declarations.append(f"{'@union ' if kind == 'union' else ''}type {name} = {text}")
        self.names.append(name)

    def module(self, *lines):
        return "\n".join(["module L", *self.declarations, *lines]) + "\n"


class Layout(Scratch):
    def setUp(self):
        super().setUp()
        self.types = Types(80)

    def measured_in_c(self):
        """The size of each type, then the offset of each field of a record."""
        self.kc("--emit-c", self.write("types.ir", self.types.module()), "-o", "out")
        declared = self.read("out/L.h")
        probes = [f"sizeof(L_{name})" for name in self.types.names]
        probes += [f"offsetof(L_{name}, {field})" if f"}} L_{name};" in declared else "(size_t)0"
                   for name, field in self.types.fields]
        self.write("probe.c", '#include "L.h"\n#include <stdio.h>\nint main(void) {\n' +
                   "".join(f'printf("%zu\\n", {probe});\n' for probe in probes) + "}\n")
        self.call("gcc", "-Iout", "probe.c", "-o", "probe")
        numbers = [int(line) for line in self.call("./probe").stdout.split()]
        return numbers[:len(self.types.names)], numbers[len(self.types.names):]

    def test_the_evaluator_and_the_verifier_have_the_layout_of_the_c(self):
        sizes, offsets = self.measured_in_c()
        claims = [f"let n = size_of::<{name}>() in assert n == {size}" for name, size in zip(self.types.names, sizes)]
        claims += [f"let p : buf<{name}> = create_uninit(1) in "
                   f"let n = difference((&p[0].{field}) as buf<u8>, p as buf<u8>) in assert n == {offset}"
                   for (name, field), offset in zip(self.types.fields, offsets)]
        run = "fn run(): unit =\n" + ";\n".join(f"scope {claim} end" for claim in claims)
        self.assertEqual(self.call(WITNESS, self.write("run.ir", self.types.module(run))).stdout, "ok\n")

        # The verifier need not know what depends on the target, but must never prove the opposite.
        denials = [f"fn denial{i}(): unit = {claim.replace(' == ', ' != ')}" for i, claim in enumerate(claims)]
        said = self.kc("--verify", self.write("denials.ir", self.types.module(*denials)), status=1).stdout
        self.assertEqual(said.count("Failed: L.denial"), len(denials), said)

    def test_a_size_that_is_folded_is_the_same_on_every_target(self):
        """A call keeps kc from leaving `sizeof` to the C compiler."""
        lines = ["private fn same(n: usize): u64 = n as u64"]
        lines += [f"let size_{name} : u64 = same(size_of::<{name}>())" for name in self.types.names]
        self.write("sizes.ir", self.types.module(*lines))
        for flags, folder in (([], "short"), (["-fnoshort-enums"], "long")):
            self.kc_krml("sizes.ir", "-skip-compilation", "-minimal", "-warn-error", "-9", "-tmpdir", folder, *flags)
            folded = re.findall(r"L_size_(\w+) = (\d+)U?;", self.read(f"{folder}/L.c"))
            self.assertGreater(len(folded), 8)
            self.write("check.c", '#include "L.h"\n' + "".join(
                f'_Static_assert(sizeof(L_{name}) == {size}, "{name}");\n' for name, size in folded))
            for target in ("x86_64", "i386", "armv7", "powerpc64"):
                for pair in ([], ["-DKRML_VERIFIED_UINT128"]):
                    self.call("clang", f"--target={target}-linux", "-ffreestanding", "-fsyntax-only", *pair,
                              f"-I{folder}", "check.c")


def single(real):
    return struct.unpack("f", struct.pack("f", real))[0]


def integer_cases(pick):
    """Each is a result type, an expression in `x` and `y`, their types and values, and the result."""
    for bits in (8, 16, 32, 64, 128):
        word, top = f"u{bits}", 2 ** bits - 1
        other = pick.randint(0, top)
        for x, y in ((0, top), (top, top), (top // 2 + 1, top // 2), (other, other ^ 1)):
            operands = [(word, x), (word, y)]
            yield word, f"FStar.UInt{bits}.eq_mask(x, y)", operands, top * (x == y)
            yield word, f"FStar.UInt{bits}.gte_mask(x, y)", operands, top * (x >= y)
        for s in (0, 1, bits - 1) if bits < 128 else ():
            operands = [(word, other), ("u32", s)]
            yield word, f"FStar.UInt{bits}.rotate_left(x, y)", operands, (other << s | other >> bits - s) & top
            yield word, f"FStar.UInt{bits}.rotate_right(x, y)", operands, (other >> s | other << bits - s) & top
        for order, name in (("little", "le"), ("big", "be")) if bits > 8 else ():
            stored = list((other | top // 2 + 1).to_bytes(bits // 8, order))
            value = int.from_bytes(stored, order)
            listed = ", ".join(["x", *map(str, stored[1:])])
            yield word, f"LowStar.Endianness.load{bits}_{name}(createL[{listed}])", [("u8", stored[0])], value
            for at in (0, 1, bits // 8 - 1):
                store = f"let b = create(0u8, 17) in LowStar.Endianness.store{bits}_{name}_i(b, 1, x); b[{at + 1}]"
                yield "u8", store, [(word, value)], stored[at]
    least = -2 ** 31
    for x, y in ((7, 2), (-7, 2), (7, -2), (-7, -2), (least, 3), (least, least), (-1, least)):
        operands = [("cint", x), ("cint", y)]
        yield "cint", "Prims.op_Modulus(x, y)", operands, x % abs(y)
        yield "cint", "Prims.op_Division(x, y)", operands, (x - x % abs(y)) // y
        yield "cint", "x *% y", operands, (x * y - least) % 2 ** 32 + least
    yield "cint", "Prims.pow2(x)", [("cint", 30)], 2 ** 30
    yield "cint", "x << y", [("cint", -1), ("u32", 31)], least
    yield "u64", "x as u64", [("cint", -1)], 2 ** 64 - 1
    yield "i64", "FStar.Int64.ct_abs(x)", [("i64", -5)], 5
    yield "i8", "FStar.Int8.shift_arithmetic_right(x, y)", [("i8", -128), ("u32", 7)], -1
    yield "u128", "FStar.UInt128.mul_wide(x, y)", [("u64", 2 ** 64 - 1), ("u64", 2 ** 64 - 1)], (2 ** 64 - 1) ** 2


def float_cases():
    for real in ("f32", "f64"):
        operands = [(real, 1.0), (real, 0.0)]
        yield "bool", "x / y > 1.0e38 && x / -y < -1.0e38", operands, True
        yield "bool", "y / y == y / y || y / y < x || y / y >= x", operands, False
        yield "bool", "-y == y && x / (y * -x) < y", operands, True
        yield "cint", "x as cint", [(real, -2.75)], -2
    yield "f32", "x + y + y", [("f32", 16777216.0), ("f32", 1.0)], 16777216.0
    yield "f64", "(x / y) as f64", [("f32", 1.0), ("f32", 3.0)], single(1 / 3)
    yield "f64", "x * x - y", [("f64", 1 + 2 ** -30), ("f64", 1 + 2 ** -29)], 0.0
    yield "f32", "x as f32", [("u64", 2 ** 63 + 2 ** 39 + 1)], float(2 ** 63 + 2 ** 40)
    yield "f64", "x as f64", [("u128", 2 ** 100 + 2 ** 47 + 1)], float(2 ** 100 + 2 ** 48)


def literal(kind, value):
    return f"({value.hex() if isinstance(value, float) else str(value).lower()} : {kind})"


class Results(Scratch):
    def test_folded_proved_and_computed_results_are_the_same(self):
        cases = [*integer_cases(random.Random(SEED)), *float_cases()]
        lines, proofs, checks = ["module R"], ["module P"], []
        for i, (kind, expression, operands, result) in enumerate(cases):
            named = list(zip("xy", operands))
            closed = "".join(f"let {name} = {literal(*operand)} in " for name, operand in named) + expression
            expected = literal(kind, result)
            lines.append(f"let folded{i} : {kind} = scope {closed} end")
            # Mutable globals keep the operands from kc and from the C compiler.
            lines += [f"let mutable {name}{i} : {operand[0]} = {literal(*operand)}" for name, operand in named]
            opened = "".join(f"let {name} = {name}{i} in " for name, _ in named) + expression
            lines.append(f"fn computed{i}(): {kind} = {opened}")
            checks.append(f"if folded{i} != {expected} || computed{i}() != {expected} then return {i + 1} end;")
            proofs.append(f"fn proved{i}(): {kind} ensures result == {expected} = {closed}")
        self.assertLess(len(cases), 255)
        self.kc("--emit-c", self.write("r.ir", "\n".join([*lines, "fn main(): i32 =", *checks, "0"])), "-o", "out")
        self.assertNotIn("krmlinit.c", self.files("out"))
        for build in (["gcc", "-O2"], ["clang", "-DKRML_VERIFIED_UINT128", "-fsanitize=undefined",
                                       "-fsanitize-trap=undefined"]):
            self.call(*build, "-Iout", *self.sources(), "-o", "results")
            self.call("./results")
        said = self.kc("--verify", self.write("p.ir", "\n".join(proofs))).stdout
        self.assertIn(f"{len(cases)} functions verified", said)


if __name__ == "__main__":
    main()
