"""Writes .krml files as F* would, in either encoding, for tests that have no F* to run."""

import json
import struct

# For each variant type, the constructors without data and then those with, in Marshal's order.
VARIANTS = [
    ("", "DGlobal DFunction DTypeAlias DTypeFlat DExternal DTypeVariant DTypeAbstractStruct DExternal2 DUntaggedUnion"),
    ("EUnit EPushFrame EPopFrame EAny EAbort",
     "EBound EQualified EConstant EApp ETApp ELet EIfThenElse ESequence EAssign EBufCreate EBufRead EBufWrite EBufSub "
     "EBufBlit EMatch EOp ECast EBool EReturn EFlat EField EWhile EBufCreateL ETuple ECons EBufFill EString EFun "
     "EAbortS EBufFree EBufCreateNoInit EAbortT EComment EStandaloneComment EAddrOf EBufNull EBufDiff ESizeof"),
    ("PUnit", "PBool PVar PCons PTuple PRecord PConstant"),
    ("TUnit TBool TAny", "TInt TBuf TQualified TArrow TBound TApp TTuple TConstBuf TArray"),
    ("UInt8 UInt16 UInt32 UInt64 Int8 Int16 Int32 Int64 Bool CInt SizeT PtrdiffT Float32 Float64", ""),
    ("Add AddW Sub SubW Div DivW Mult MultW Mod BOr BAnd BXor BShiftL BShiftR BNot Eq Neq Lt Lte Gt Gte And Or Xor Not",
     ""),
    ("Private WipeBody Inline Substitute GcType MustDisappear AbstractStruct IfDef Macro NoInline",
     "Comment Const Prologue Epilogue Deprecated"),
    ("Eternal Stack Heap", ""),
]
TAGS = {name: tag for groups in VARIANTS for group in groups for tag, name in enumerate(group.split())}


class Con:
    """A constructor. Elsewhere, Python's tuples, lists and dicts stand for tuples, lists and binders."""

    def __init__(self, name, *parts):
        self.name, self.parts = name, parts

    def payload(self):
        return self.parts[0] if len(self.parts) == 1 else self.parts


def to_json(files, version=33):
    out, todo = [], [(version, files)]
    while todo:
        value = todo.pop()
        if isinstance(value, Con):
            value = [value.name, value.payload()] if value.parts else [value.name]
        if isinstance(value, bytes):
            out.append(value.decode())
        elif isinstance(value, dict):
            members = [piece for key, each in value.items() for piece in (b",", key, b":", each)]
            todo += reversed([b"{", *members[1:], b"}"])
        elif isinstance(value, (list, tuple)):
            todo += reversed([b"[", *[piece for each in value for piece in (b",", each)][1:], b"]"])
        else:
            out.append(json.dumps(value))
    return "".join(out).encode()


def marshal_file(payload):
    return struct.pack(">5I", 0x8495A6BE, len(payload), 0, 0, 0) + payload


def to_marshal(files, version=32):
    out, todo = bytearray(), [(version, files)]

    def block(tag, fields):
        out.extend(struct.pack(">BI", 8, len(fields) << 10 | tag))
        todo.extend(reversed(fields))

    while todo:
        value = todo.pop()
        if isinstance(value, Con) and value.parts:
            block(TAGS[value.name], [value.payload()])
        elif isinstance(value, Con):
            todo.append(TAGS[value.name])
        elif isinstance(value, dict):
            block(0, list(value.values())[:4 if version >= 31 else 3])
        elif isinstance(value, tuple):
            block(0, value)
        elif isinstance(value, list):
            cells = 0
            for each in reversed(value):
                cells = (each, cells)
            todo.append(cells)
        elif isinstance(value, str):
            out += struct.pack(">BI", 10, len(value.encode())) + value.encode()
        else:
            out += struct.pack(">Bi", 2, value or 0)
    return marshal_file(bytes(out))


def lident(name):
    *path, last = name.split(".")
    return path, last


def flags_of(flags):
    return [Con(flag) if isinstance(flag, str) else flag for flag in flags]


def integer(width):
    return Con("TInt", Con(width))


UNIT_TYPE, BOOL, ANY = Con("TUnit"), Con("TBool"), Con("TAny")
U8, U32, U64, I32 = map(integer, ["UInt8", "UInt32", "UInt64", "Int32"])
UNIT, PUSH, POP = Con("EUnit"), Con("EPushFrame"), Con("EPopFrame")


def buf(element):
    return Con("TBuf", element)


def named(name, *arguments):
    return Con("TApp", lident(name), list(arguments)) if arguments else Con("TQualified", lident(name))


def arrow(first, *rest):
    return Con("TArrow", first, arrow(*rest)) if rest else first


def binder(name, typ=ANY, mutable=False):
    return {"name": name, "typ": typ, "mut": mutable, "meta": []}


def binders(parameters):
    return [binder(*each) for each in parameters]


def number(text, width="UInt32"):
    return Con("EConstant", Con(width), str(text))


def var(index):
    return Con("EBound", index)


def top(name, *types):
    qualified = Con("EQualified", lident(name))
    return Con("ETApp", qualified, list(types)) if types else qualified


def call(callee, *arguments):
    return Con("EApp", top(callee) if isinstance(callee, str) else callee, list(arguments))


def op(name, *operands, width="UInt32"):
    operator = Con("EOp", Con(name), Con(width))
    return call(operator, *operands) if operands else operator


def let(name, typ, value, body, mutable=False):
    return Con("ELet", binder(name, typ, mutable), value, body)


def seq(*steps):
    return Con("ESequence", list(steps))


def fun(parameters, result, body):
    return Con("EFun", binders(parameters), body, result)


def match(subject, *arms):
    return Con("EMatch", subject, list(arms))


def pvar(name):
    return Con("PVar", binder(name))


def create(value, count, lifetime="Stack"):
    return Con("EBufCreate", Con(lifetime), value, number(count))


def read(pointer, index=0):
    return Con("EBufRead", pointer, number(index) if isinstance(index, int) else index)


def write(pointer, index, value):
    return Con("EBufWrite", pointer, number(index) if isinstance(index, int) else index, value)


def function(name, parameters, result, body, flags=(), generics=0):
    parameters = binders(parameters or [("uu___", UNIT_TYPE)])
    return Con("DFunction", None, flags_of(flags), generics, result, lident(name), parameters, body)


def constant(name, typ, value, flags=()):
    return Con("DGlobal", flags_of(flags), lident(name), 0, typ, value)


def external(name, typ, names=(), flags=()):
    return Con("DExternal2", None, flags_of(flags), lident(name), typ, list(names))


def fields(pairs):
    return [(name, (typ, False)) for name, typ in pairs]


def record(name, pairs, flags=()):
    return Con("DTypeFlat", lident(name), flags_of(flags), 0, fields(pairs))


def variant(name, cases, generics=0):
    return Con("DTypeVariant", lident(name), [], generics, [(case, fields(pairs)) for case, pairs in cases])


def alias(name, typ, generics=0):
    return Con("DTypeAlias", lident(name), [], generics, typ)
