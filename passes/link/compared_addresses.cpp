#include "passes/link/compared_addresses.h"

#include "ast/core/walk.h"

namespace kc::placement {

using namespace core;

namespace {

/// What the pointers that the program compares may point to.
class ComparedTypes {
public:
  explicit ComparedTypes(const Program &program) {
    for (const auto &function : program.functions)
      walkExprs(function->body, [&](const Expr &node) {
        if (showsAddress(node))
          add(*node.operand(0)->type);
      });
  }

  bool hasFunctions() const { return hasFunctions_; }

  /// Also where a pointer to a part of an element may be compared.
  bool makesTable(const Function &function) const {
    bool found = false;
    walkStatements(function.body, [&](const Stmt &stmt) {
      if (const auto *buffer = stmt.dynCast<Allocate>();
          buffer && buffer->storage == Storage::Static) {
        const Type *element = function[buffer->local].type->element;
        found |= element->data ? !elements_.empty() : elements_.contains(element);
      }
    });
    return found;
  }

private:
  /// After a cast to another type, the address may be compared as that.
  static bool showsAddress(const Expr &node) {
    if (node.kind == ExprKind::Cast)
      return node.type->element != node.operand(0)->type->element ||
             node.type->kind != node.operand(0)->type->kind;
    return node.kind == ExprKind::Difference ||
           ((node.isBinary(Operator::Equal) || node.isBinary(Operator::NotEqual)) &&
            node.operand(0)->kind != ExprKind::Null && node.operand(1)->kind != ExprKind::Null);
  }

  void add(const Type &type) {
    hasFunctions_ |= type.kind == TypeKind::Function;
    if (type.isPointer())
      elements_.insert(type.element);
  }

  llvm::DenseSet<const Type *> elements_;
  bool hasFunctions_ = false;
};

} // namespace

void defineComparedObjectsOnce(Program &program) {
  const auto isInHeader = [](const auto &each) { return each->placement.staticHeader; };
  if (llvm::none_of(program.functions, isInHeader) && llvm::none_of(program.globals, isInHeader))
    return;
  const ComparedTypes compared(program);
  for (const auto &function : program.functions)
    if (isInHeader(function) && function->hasBody() &&
        ((function->addressTaken && compared.hasFunctions()) || compared.makesTable(*function)))
      function->placement.staticHeader = false;
  for (const auto &global : program.globals)
    if (isInHeader(global) && global->initializer && compared.makesTable(*global->initializer))
      global->placement.staticHeader = false;
}

} // namespace kc::placement
