#include "codegen/translate/checked_c.h"

#include "ast/core/walk.h"
#include "codegen/translate/expressions.h"

namespace kc::codegen {

using namespace core;

namespace {

/// Bounds have no calls, and name only what C has declared.
bool isBoundsExpression(const Workspace &work, const Expr *expr) {
  return !anyNode(expr, [&](const Expr &node) {
    if (node.kind == ExprKind::Local)
      return work.locals.nameOf(node.local).empty();
    const bool isFormula = node.kind >= ExprKind::Span && node.kind != ExprKind::Self;
    return isFormula || node.isCall() || node.kind == ExprKind::Construct ||
           node.type->is(Scalar::U128);
  });
}

/// `count(n)`, or empty.
std::string boundsOf(Workspace &work, const Extent &extent) {
  // Bounds bind every caller. A constant that only the worst call reaches is no length of theirs.
  const bool isOnlyALimit = extent.basis == Extent::Basis::Uses && !extent.required &&
                            extent.size && extent.size->kind == ExprKind::Integer;
  if (extent.kind == Extent::Kind::Single || isOnlyALimit ||
      !isBoundsExpression(work, extent.size) ||
      (extent.base && !isBoundsExpression(work, extent.base)))
    return {};
  Expressions expressions(work, nullptr, nullptr);
  const c::Expr size = expressions.number(*extent.size);
  if (extent.kind != Extent::Kind::Bounds)
    return c::Printer::flat(
        work.tree.call(extent.kind == Extent::Kind::Count ? "count" : "byte_count", size));
  const c::Expr base = expressions.value(*extent.base);
  return c::Printer::flat(
      work.tree.call("bounds", {base, work.tree.infix(c::infix::plus, base, size)}));
}

} // namespace

Declarator declaratorOf(Workspace &work, const Variable &variable, const Qualifiers &qualifiers,
                        Interop interop) {
  const Type &type = *variable.cType();
  const bool isChecked =
      work.target.options.dialect == Dialect::CheckedC && variable.extent && type.isPointer();
  const std::string bounds = isChecked ? boundsOf(work, *variable.extent) : "";
  const bool isSingle = isChecked && variable.extent->kind == Extent::Kind::Single;
  Text checked;
  if (isSingle || !bounds.empty()) {
    checked = isSingle ? "_Ptr<" : "_Array_ptr<";
    work.types.declare(checked, *type.element, {},
                       {.isConst = !isWritable(type.pointer), .mayBeIncomplete = true});
    checked += '>';
  }

  Declarator result;
  if (checked.empty() || interop == Interop::Yes) {
    work.types.before(result.before, type, qualifiers);
    work.types.after(result.after, type);
    if (!checked.empty())
      result.after.append({" : itype(", checked, bounds.empty() ? ")" : ") ", bounds});
    return result;
  }
  result.before.append({checked, qualifiers.isConst ? " const " : " ", qualifiers.restricted,
                        qualifiers.restricted.empty() ? "" : " "});
  if (!bounds.empty())
    result.after.append({" : ", bounds});
  return result;
}

c::Expr declareVariable(Workspace &work, const Variable &variable, llvm::StringRef name,
                        const Qualifiers &qualifiers, Interop interop) {
  const Declarator parts = declaratorOf(work, variable, qualifiers, interop);
  return work.tree.words(work.tree.join({parts.before, name, parts.after}));
}

} // namespace kc::codegen
