#include "driver/karamel/c_constants.h"

#include "ast/surface/builtin.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::driver {
namespace {

class ConstantFinder {
public:
  explicit ConstantFinder(const core::Program &core) {
    for (const auto &global : core.globals)
      if (!global->isArray && !global->attributes.has(AttributeKind::Macro))
        variables_.insert({global->name.module, global->name.name});
  }

  bool isConstant(const surface::Expr *expr) const {
    using namespace surface;
    const auto all = [&](Exprs parts) {
      return llvm::all_of(parts, [&](const Expr *part) { return isConstant(part); });
    };
    switch (expr->kind) {
    case ExprKind::Name: {
      const QualifiedName name = expr->as<Name>().name;
      return !variables_.contains({name.module, name.name});
    }
    case ExprKind::Unary: return isConstant(expr->as<Unary>().operand);
    case ExprKind::Binary: return all({expr->as<Binary>().lhs, expr->as<Binary>().rhs});
    case ExprKind::Cast: return isConstant(expr->as<Cast>().operand);
    case ExprKind::Ascribe: return isConstant(expr->as<Ascribe>().operand);
    case ExprKind::Tuple: return all(expr->as<Tuple>().parts);
    case ExprKind::Construct: return all(expr->as<Construct>().arguments);
    case ExprKind::List: return all(expr->as<List>().elements);
    case ExprKind::Record:
      return llvm::all_of(expr->as<Record>().fields,
                          [&](const FieldValue &field) { return isConstant(field.value); });
    case ExprKind::Call: return isZeroedBuffer(expr->as<Call>());
    case ExprKind::Let: return isConstant(expr->as<Let>().value);
    case ExprKind::Block: return all(expr->as<Block>().items);
    default: return expr->kind <= ExprKind::Null;
    }
  }

private:
  static bool isZeroedBuffer(const surface::Call &call) {
    using namespace surface;
    const auto *callee = call.callee->dynCast<Name>();
    if (!callee || callee->name.module.view() != builtinModule)
      return false;
    const std::optional<Builtin> builtin = builtinNames.find(callee->name.name.view());
    if (builtin != Builtin::Create || call.arguments.empty())
      return builtin == Builtin::CreateUninit || builtin == Builtin::Undefined;
    const auto *number = call.arguments[0]->dynCast<Integer>();
    const auto *truth = call.arguments[0]->dynCast<Bool>();
    return (number && number->magnitude() == 0) || (truth && !truth->value);
  }

  llvm::DenseSet<std::pair<Symbol, Symbol>> variables_;
};

} // namespace

bool karamelNeedsStartUp(const surface::Program &source, const core::Program &core) {
  llvm::DenseSet<std::pair<Symbol, Symbol>> compiled;
  for (const auto &global : core.globals)
    if (!global->isExternal && !global->attributes.has(AttributeKind::Macro))
      compiled.insert({global->name.module, global->name.name});
  const ConstantFinder finder(core);
  for (const surface::Module &module : source.modules)
    for (const surface::Decl *decl : module.decls)
      if (module.extracted && decl->kind == surface::DeclKind::Global &&
          compiled.contains({module.name, decl->name.name}) && !finder.isConstant(decl->body))
        return true;
  return false;
}

} // namespace kc::driver
