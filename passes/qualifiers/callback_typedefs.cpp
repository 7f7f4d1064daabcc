#include "passes/qualifiers/callback_typedefs.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallBitVector.h>

namespace kc::qualifiers {

using namespace core;

namespace {

struct Signature {
  bool used = false;
  bool hasFunction = false;
  /// The parameters that point to const in every function so far.
  llvm::SmallBitVector shared;
};

class CallbackTypedefs {
public:
  explicit CallbackTypedefs(Program &program) : program_(program), types_(program.types) {}
  void run();

private:
  const Type *asInC(const Type *type);
  void noteUses(const Type &type);
  void noteFunction(const Function &function);
  void qualify(Variable &alias);

  Program &program_;
  TypeTable &types_;
  llvm::DenseMap<const Type *, Signature> signatures_;
};

/// Without the distinctions between pointers that C does not make.
const Type *CallbackTypedefs::asInC(const Type *type) {
  if (type->isPointer())
    return types_.pointer(isWritable(type->pointer) ? PointerKind::Buffer : PointerKind::ReadOnly,
                          asInC(type->element));
  if (type->kind != TypeKind::Function)
    return type;
  llvm::SmallVector<const Type *> parameters;
  for (const Type *parameter : type->parameters)
    parameters.push_back(asInC(parameter));
  return types_.function(parameters, asInC(type->element));
}

void CallbackTypedefs::noteUses(const Type &type) {
  if (type.kind == TypeKind::Function)
    if (const auto found = signatures_.find(asInC(&type)); found != signatures_.end())
      found->second.used = true;
  for (const Type *parameter : type.parameters)
    noteUses(*parameter);
  if (type.element)
    noteUses(*type.element);
}

void CallbackTypedefs::noteFunction(const Function &function) {
  for (uint32_t i = 0; i <= function.parameterCount; ++i)
    noteUses(*function.locals[i].type);
  if (!function.isExported())
    return;
  llvm::SmallVector<const Type *> parameters;
  for (const Variable &parameter : function.parameters())
    parameters.push_back(asInC(parameter.type));
  const auto found = signatures_.find(types_.function(parameters, asInC(function.result().type)));
  if (found == signatures_.end())
    return;
  found->second.hasFunction = true;
  for (uint32_t i = 0; i < function.parameterCount; ++i) {
    const Type &type = *function.locals[i].cType();
    if (!type.isPointer() || isWritable(type.pointer))
      found->second.shared.reset(i);
  }
}

void CallbackTypedefs::qualify(Variable &alias) {
  const Signature &signature = signatures_[asInC(alias.type)];
  if (signature.used || !signature.hasFunction)
    return;
  llvm::SmallVector<const Type *> parameters(alias.type->parameters.begin(),
                                             alias.type->parameters.end());
  for (const unsigned i : signature.shared.set_bits())
    parameters[i] = types_.pointer(PointerKind::ReadOnly, parameters[i]->element);
  alias.qualifiedType = types_.function(parameters, alias.type->element);
}

void CallbackTypedefs::run() {
  std::vector<Variable *> aliases;
  for (const auto &alias : program_.aliases) {
    const Type *type = alias->variable.type;
    if (type->kind != TypeKind::Function || !alias->placement.needed ||
        alias->placement.visibility == Visibility::Private)
      continue;
    aliases.push_back(&alias->variable);
    signatures_[asInC(type)].shared.resize(static_cast<unsigned>(type->parameters.size()), true);
  }
  if (aliases.empty())
    return;

  for (const auto &data : program_.dataTypes)
    if (data->placement.needed)
      for (const Variable &field : data->fields)
        noteUses(*field.type);
  for (const auto &global : program_.globals)
    if (global->placement.needed)
      noteUses(*global->variable.type);
  for (const auto &function : program_.functions)
    if (function->placement.needed && function->kind <= FunctionKind::External)
      noteFunction(*function);
  for (Variable *alias : aliases)
    qualify(*alias);
}

} // namespace

void qualifyCallbackTypedefs(Program &program) { CallbackTypedefs(program).run(); }

} // namespace kc::qualifiers
