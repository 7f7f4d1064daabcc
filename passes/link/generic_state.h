// The generic globals whose instances a program could tell from copies of them.
#pragma once

#include "ast/surface/program.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::link {

/// Whether it makes no object and has no effect.
inline bool isPlainValue(const surface::Expr *expr) {
  using Kind = surface::ExprKind;
  switch (expr->kind) {
  case Kind::Lambda: return true;
  case Kind::Unary: return isPlainValue(expr->as<surface::Unary>().operand);
  case Kind::Cast: return isPlainValue(expr->as<surface::Cast>().operand);
  case Kind::Ascribe: return isPlainValue(expr->as<surface::Ascribe>().operand);
  case Kind::Binary:
    return isPlainValue(expr->as<surface::Binary>().lhs) &&
           isPlainValue(expr->as<surface::Binary>().rhs);
  case Kind::Tuple: return llvm::all_of(expr->as<surface::Tuple>().parts, isPlainValue);
  case Kind::Construct: return llvm::all_of(expr->as<surface::Construct>().arguments, isPlainValue);
  case Kind::List: return expr->as<surface::List>().listKind == surface::ListKind::Immutable;
  case Kind::Record:
    return llvm::all_of(expr->as<surface::Record>().fields,
                        [](const surface::FieldValue &field) { return isPlainValue(field.value); });
  default: return expr->kind <= Kind::Name;
  }
}

inline bool isGenericWithState(const surface::Decl &decl, const surface::Module &module) {
  return decl.kind == surface::DeclKind::Global && !module.extracted &&
         !decl.typeParameters.empty() && (decl.isMutable || !isPlainValue(decl.body));
}

} // namespace kc::link
