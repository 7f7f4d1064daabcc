// What one thread uses to translate one declaration after another.
#pragma once

#include "codegen/translate/hoisted.h"
#include "codegen/translate/locals.h"
#include "codegen/translate/types.h"

namespace kc::codegen {

struct Workspace {
  explicit Workspace(const Target &target)
      : target(target), needs(target.items.size()), types(target, needs), locals(target),
        top(target.options.lineComments), body(target.options.lineComments) {}

  /// `(T)`
  llvm::StringRef castTo(const core::Type &type) {
    Text text("(");
    types.declare(text, type, {});
    text += ')';
    return tree.save(text);
  }
  c::Expr declaration(const core::Type &type, llvm::StringRef name,
                      const Qualifiers &qualifiers = {}) {
    Text text;
    types.declare(text, type, name, qualifiers);
    return tree.words(tree.save(text));
  }
  c::Expr sizeOf(const core::Type &type) { return tree.call("sizeof", declaration(type, {})); }
  /// `any` counts as a byte.
  c::Expr elementSize(const core::Type &pointer) {
    return pointer.element->kind == core::TypeKind::Any ? tree.atom("1") : sizeOf(*pointer.element);
  }
  /// A call of the runtime.
  c::Expr call(Helper helper, llvm::StringRef name, c::Exprs arguments) {
    needs.add(helper);
    return tree.call(name, arguments);
  }
  /// A new variable at the top of the function, where an expression can use it.
  c::Expr temporary(const core::Type &type) {
    const llvm::StringRef name = locals.inventForFunction("value");
    top.out().statement(declaration(type, name));
    return tree.atom(name);
  }

  /// A value that the preprocessor chooses. No `#if` can stand inside a macro, so there it becomes
  /// another macro, whose definition goes in `top`.
  c::Expr preprocessed(c::Expr condition, c::Expr then, c::Expr otherwise) {
    if (macro.empty())
      return tree.preprocessed(condition, then, otherwise);
    const llvm::StringRef name =
        tree.join({"KC_PART", std::to_string(macroParts++), "_OF_", macro});
    c::Printer &out = top.out();
    out.directive("#if ", condition);
    out.directive(tree.join({"#define ", name, " "}), tree.parentheses(then));
    out.directive("#else");
    out.directive(tree.join({"#define ", name, " "}), tree.parentheses(otherwise));
    out.directive("#endif");
    return tree.atom(name);
  }

  const Target &target;
  c::Tree tree;
  NeedSet needs;
  TypeSpeller types;
  Locals locals;
  Hoisted top;
  /// The statements of the current function.
  c::Printer body;
  /// What the current function's body has shown so far, which changes what stands around it.
  bool hasLoops = false, computesFloats = false;
  bool usesAlloca = false, needsStartUp = false, isRecursive = false;
  /// The name of the macro whose value is being translated, and how many helpers it has.
  llvm::StringRef macro;
  unsigned macroParts = 0;
};

} // namespace kc::codegen
