"""The types of generated programs, with what F* would know of them and .krml does not say: lengths."""

from dataclasses import dataclass, field, replace

import krml_builder as k


class Type:
    """`holds_pointer` is whether a value of the type may dangle, and `has_equality` whether F* lets `=` compare it."""

    holds_pointer = False
    has_equality = False

    def fits(self, wanted):
        return self == wanted

    def instance(self, argument):
        """The type with `argument` for the type variable."""
        return self


@dataclass(frozen=True)
class Plain(Type):
    tag: str
    has_equality = True

    def spelling(self):
        return k.Con(self.tag)


@dataclass(frozen=True)
class Integer(Type):
    width: str
    bits: int
    has_equality = True

    def spelling(self):
        return k.integer(self.width)


@dataclass(frozen=True)
class Buffer(Type):
    element: Type
    # It has at least this many elements.
    length: int
    const: bool = False
    holds_pointer = True

    def spelling(self):
        return k.Con("TConstBuf" if self.const else "TBuf", self.element.spelling())

    def fits(self, wanted):
        return isinstance(wanted, Buffer) and self.length >= wanted.length and \
            (self.element, self.const) == (wanted.element, wanted.const)

    def instance(self, argument):
        return replace(self, element=self.element.instance(argument))


@dataclass(frozen=True)
class Tuple(Type):
    parts: tuple

    @property
    def holds_pointer(self):
        return any(part.holds_pointer for part in self.parts)

    @property
    def has_equality(self):
        return all(part.has_equality for part in self.parts)

    def spelling(self):
        return k.Con("TTuple", [part.spelling() for part in self.parts])


@dataclass(frozen=True)
class Data(Type):
    """A record, whose one case has the name None, or a variant. Only its first case is sure not to be recursive."""

    name: str
    arguments: tuple = ()
    cases: list = field(default_factory=list, compare=False, repr=False)
    boxed: bool = False

    def field_types(self):
        return [typ for _, fields in self.cases for _, typ in fields if typ != self]

    @property
    def holds_pointer(self):
        return any(typ.holds_pointer for typ in self.field_types())

    @property
    def has_equality(self):
        return all(typ.has_equality for typ in self.field_types())

    def spelling(self):
        return k.named(self.name, *(argument.spelling() for argument in self.arguments))


def option(typ):
    return Data("FStar.Pervasives.Native.option", (typ,), [("None", []), ("Some", [("v", typ)])])


def list_of(typ):
    whole = Data("Prims.list", (typ,), [("Nil", [])], boxed=True)
    whole.cases.append(("Cons", [("hd", typ), ("tl", whole)]))
    return whole


@dataclass(frozen=True)
class Arrow(Type):
    parameters: tuple
    result: Type

    def spelling(self):
        return k.arrow(*(typ.spelling() for typ in (*self.parameters, self.result)))


@dataclass(frozen=True)
class Dyn(Type):
    """FStar.Dyn.dyn, with the type of the pointer that is in it."""

    content: Buffer
    holds_pointer = True

    def spelling(self):
        return k.named("FStar.Dyn.dyn")


@dataclass(frozen=True)
class Opaque(Type):
    """A type of externals.h that hides a pointer to a word. `stem` names the externals that make and use it."""

    stem: str
    by_pointer: bool
    holds_pointer = True

    def spelling(self):
        named = k.named("Ext." + self.stem)
        return k.buf(named) if self.by_pointer else named


@dataclass(frozen=True)
class TypeVariable(Type):
    def spelling(self):
        return k.Con("TBound", 0)

    def instance(self, argument):
        return argument


UNIT, BOOL = Plain("TUnit"), Plain("TBool")
U8, U16, U32, U64 = UNSIGNED = [Integer(f"UInt{bits}", bits) for bits in (8, 16, 32, 64)]
I32 = Integer("Int32", 32)
WORD = Buffer(U32, 1)
OPAQUE = [Opaque("handle", False), Opaque("token", True)]
