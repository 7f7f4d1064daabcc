"""Makes a failing program smaller, by edits that keep it well typed. The oracle refuses those that make it unsafe."""

import krml_builder as k
from tree import Binder, binders_in, children, declared_name, flags_of, name_of, walk
from values import IFDEFS

TESTS = {"Ext." + name for name in IFDEFS}
ARITHMETIC = ("Add", "Sub", "Mult", "Div", "Mod", "B")


def references(value):
    for node in walk(value):
        if isinstance(node, Binder):
            yield from references(node.typ)
        elif node.name in ("EQualified", "TQualified", "TApp"):
            yield name_of(node.parts[0])


def uses(value, binders):
    return any(isinstance(node, k.Con) and node.name == "EBound" and node.parts[0] in binders for node in walk(value))


def simplest(typ):
    if typ.name == "TInt":
        return [k.number(1, typ.parts[0].name)]
    return {"TUnit": [k.Con("EUnit")], "TBool": [k.Con("EBool", True)]}.get(typ.name, [])


def has_unpaired_frame(node):
    """A frame's push and pop may be in different branches, and must stay paired."""
    names = [each.name for each in walk(node) if isinstance(each, k.Con)]
    return names.count("EPushFrame") != names.count("EPopFrame")


def replacements(node):
    """Smaller expressions of the same type."""
    parts = node.parts
    if node.name == "ELet":
        if not uses(parts[2], [parts[0]]):
            return [] if has_unpaired_frame(parts[1]) else [parts[2]]
        return [k.Con("ELet", parts[0], value, parts[2]) for value in simplest(parts[0].typ)
                if parts[1].name not in ("EConstant", "EBool", "EUnit")]
    if node.name == "ESequence":
        return [] if has_unpaired_frame(parts[0][0]) else [parts[0][-1]]
    # What an IfDef guards may be absent without it.
    if node.name in ("EIfThenElse", "EMatch") and not TESTS & set(references(parts[0])):
        return parts[1:] if node.name != "EMatch" else \
            [body for head, body in parts[1] if not uses(body, binders_in(head))]
    if node.name == "EApp" and parts[0].name == "EOp" and parts[0].parts[0].name.startswith(ARITHMETIC):
        return parts[1][:1]
    return []


class Shrinker:
    def __init__(self, modules, still_fails):
        self.modules, self.still_fails = modules, still_fails

    def declarations(self):
        return [each for _, declarations in self.modules for each in declarations]

    def change(self, node, name, parts):
        before = node.name, node.parts
        node.name, node.parts = name, parts
        if self.still_fails():
            return True
        node.name, node.parts = before
        return False

    def remove(self, items, unwanted):
        before = list(items)
        items[:] = [each for each in items if each not in unwanted]
        if len(items) < len(before) and not self.still_fails():
            items[:] = before

    def drop_unused(self):
        """Users come after what they use, so one pass from the end is enough."""
        for _, declarations in reversed(self.modules):
            for one_by_one in (False, True):
                needed, unused = {"Main.main"}, []
                for each in reversed(self.declarations()):
                    if each in declarations and declared_name(each) not in needed:
                        unused.append(each)
                        if not one_by_one:
                            continue
                    needed.update(set(references(each)) - {declared_name(each)})
                for group in [[each] for each in unused] if one_by_one else [unused]:
                    self.remove(declarations, group)

    def simplify(self, value):
        """Later statements go first, which frees the earlier ones that they use."""
        if isinstance(value, k.Con) and value.name in ("ELet", "ESequence"):
            self.simplify(value.parts[2] if value.name == "ELet" else value.parts[0][-1])
        if isinstance(value, k.Con):
            while any(self.change(value, each.name, each.parts) for each in replacements(value)):
                if value.name in ("ELet", "ESequence"):
                    return
            if value.name in ("ELet", "ESequence"):
                self.simplify(value.parts[1] if value.name == "ELet" else value.parts[0][0])
                return
        for child in children(value):
            self.simplify(child)

    def shrink(self):
        def size():
            return sum(1 for _ in walk(self.modules))

        def editable():
            return [each for each in reversed(self.declarations()) if each.name in ("DFunction", "DGlobal") and
                    not declared_name(each).endswith((".link", ".main"))]

        before = None
        while before != size():
            before = size()
            for each in editable():
                if each.parts[-1].name not in ("EConstant", "EBool", "EUnit"):
                    any(self.change(each, each.name, (*each.parts[:-1], value)) for value in simplest(each.parts[3]))
            self.drop_unused()
            for each in editable():
                if each in self.declarations():
                    self.simplify(each.parts[-1])
                    self.drop_unused()
        for each in self.declarations():
            for flag in list(flags_of(each)):
                # These make a program valid, and so does substitution where an absent external is called.
                if flag.name not in ("IfDef", "MustDisappear", "GcType") and not (
                        flag.name in ("Substitute", "Private") and
                        any(name.startswith(tuple(TESTS)) for name in references(each))):
                    self.remove(flags_of(each), [flag])
