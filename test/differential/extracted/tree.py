"""A .krml tree in which a variable holds its binder, so that code can move without being renumbered."""

from krml_builder import Con


class Binder:
    def __init__(self, name, typ, flags=()):
        self.name, self.typ, self.flags = name, typ, flags


def children(value):
    if isinstance(value, Con):
        return () if value.name == "EBound" else value.parts
    return value if isinstance(value, (list, tuple)) else ()


def walk(value):
    """Each constructor and each binder that is declared, parents first."""
    todo = [value]
    while todo:
        value = todo.pop()
        if isinstance(value, (Con, Binder)):
            yield value
        todo.extend(reversed(children(value)))


def binders_in(value):
    return [each for each in walk(value) if isinstance(each, Binder)]


def name_of(lident):
    return ".".join([*lident[0], lident[1]])


def declared_name(declaration):
    place = {"DFunction": 4, "DGlobal": 1, "DExternal2": 2}.get(declaration.name, 0)
    return name_of(declaration.parts[place])


def flags_of(declaration):
    if declaration.name == "DTypeAbstractStruct":
        return []
    return declaration.parts[0 if declaration.name == "DGlobal" else 1]


def numbered(value, bound=()):
    """The tree as it is written to a file, with De Bruijn indices. `bound` has the innermost binder first."""
    if isinstance(value, Binder):
        return {"name": value.name, "typ": value.typ, "mut": False, "meta": list(value.flags)}
    if isinstance(value, (list, tuple)):
        return type(value)(numbered(each, bound) for each in value)
    if not isinstance(value, Con):
        return value
    if value.name == "EBound":
        return Con("EBound", bound.index(value.parts[0]))

    def under(binders, body):
        return numbered(body, (*reversed(binders_in(binders)), *bound))

    if value.name == "EMatch":
        subject, arms = value.parts
        return Con("EMatch", numbered(subject, bound), [(numbered(head), under(head, body)) for head, body in arms])
    binders, body = {"ELet": (0, 2), "EFun": (0, 1), "DFunction": (5, 6)}.get(value.name, (None, None))
    return Con(value.name, *(under(value.parts[binders], part) if place == body else numbered(part, bound)
                             for place, part in enumerate(value.parts)))
