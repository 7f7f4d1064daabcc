#include "passes/qualifiers/const_placement.h"

#include "ast/core/builder.h"
#include "ast/core/walk.h"
#include "passes/qualifiers/callback_typedefs.h"
#include "passes/qualifiers/initialisers.h"
#include "passes/qualifiers/mutability.h"
#include "passes/qualifiers/uninitialised.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace kc::qualifiers {
namespace {

using namespace core;

/// C sees such a record as its field's type, so a const field would make every use of it const.
bool standsForItsField(const DataType &data) {
  return data.cases.size() == 1 && data.fields.size() == 1 && !data.fields[0].type->isArray();
}

bool hasLiteralContents(const Allocate &allocation) {
  return allocation.elements.empty() ? isLiteral(allocation.fill)
                                     : llvm::all_of(allocation.elements, isLiteral);
}

class ConstPlacer {
public:
  ConstPlacer(Program &program, bool infer)
      : program_(program), builder_(program.types, program.arenas.add()), infer_(infer),
        mutability_(program, Mutability::Reasons::Drop), levels_(mutability_.levels) {
    if (!infer)
      findRequestedConst();
  }

  void run();

private:
  bool isConst(Level level) const {
    return !mutability_.isWritten(level) && (infer_ || requested_[level]);
  }
  void findRequestedConst();
  const Type *qualify(const Type *type, Level &next);
  const Type *pointerToConst(const Type *element);
  void place(Variable &variable, VariableLevels levels, bool mayBeFixed);
  void placeLocals(Function &function);
  void makeWritable(Variable &pointer);
  void placeArray(Variable &array, Level level);
  void placeBuffer(Function &function, Allocate &allocation);
  void castAwayConst(const ImplicitUnconst &unconst);

  Program &program_;
  Builder builder_;
  bool infer_;
  Mutability mutability_;
  const Levels &levels_;
  /// Without inference: the levels that must be const because one that flows into them is.
  std::vector<bool> requested_;
  /// Spares the type table's lock.
  llvm::DenseMap<const Type *, const Type *> pointersToConst_;
};

void ConstPlacer::findRequestedConst() {
  std::vector<Level> sources = mutability_.requestedConst;
  for (const ImplicitUnconst &unconst : mutability_.implicitUnconsts)
    sources.push_back(unconst.target.outer);
  for (const auto &[cast, first] : mutability_.casts) {
    const Type &from = *cast->operand(0)->type;
    const bool fromConst =
        from.kind == TypeKind::String || (from.isPointer() && !isWritable(from.pointer));
    if (fromConst && cast->type->isPointer() && isWritable(cast->type->pointer))
      sources.push_back(first);
  }
  requested_ = mutability_.graph.reachedFrom(std::move(sources));
}

const Type *ConstPlacer::pointerToConst(const Type *element) {
  const Type *&pointer = pointersToConst_[element];
  if (!pointer)
    pointer = program_.types.pointer(PointerKind::ReadOnly, element);
  return pointer;
}

/// Steps `next` over the type's levels.
const Type *ConstPlacer::qualify(const Type *type, Level &next) {
  if (!type->element)
    return type;
  const bool toConst = type->isPointer() && (isConst(next++) || !isWritable(type->pointer));
  llvm::SmallVector<const Type *> parameters;
  for (const Type *parameter : type->parameters)
    parameters.push_back(qualify(parameter, next));
  const Type *element = qualify(type->element, next);

  if (toConst)
    return pointerToConst(element);
  if (type->kind == TypeKind::Function)
    return program_.types.function(parameters, element);
  if (element == type->element)
    return type;
  return type->isArray() ? program_.types.array(element, type->length)
                         : program_.types.pointer(type->pointer, element);
}

void ConstPlacer::place(Variable &variable, VariableLevels levels, bool mayBeFixed) {
  variable.fixed = mayBeFixed && isConst(levels.cell);
  variable.qualifiedType = qualify(variable.type, levels.first);
}

void ConstPlacer::placeLocals(Function &function) {
  for (uint32_t i = 0; i < function.locals.size(); ++i) {
    Variable &local = function.locals[i];
    const bool mayBeFixed =
        function.hasBody() && !local.isMutable && LocalId{i} != function.resultId();
    place(local, levels_.of(function, LocalId{i}), mayBeFixed);
  }
}

void ConstPlacer::makeWritable(Variable &pointer) {
  if (!isWritable(pointer.type->pointer))
    pointer.qualifiedType = program_.types.pointer(PointerKind::Buffer, pointer.cType()->element);
}

/// A `cbuf` is only a view, so the array behind it may be written after an `unconst`.
void ConstPlacer::placeArray(Variable &array, Level level) {
  if (array.type->pointer == PointerKind::ReadOnly && mutability_.isWritten(level))
    makeWritable(array);
}

void ConstPlacer::placeBuffer(Function &function, Allocate &allocation) {
  Variable &buffer = function[allocation.local];
  const Level level = levels_.of(function, allocation.local).first;
  buffer.fixed = buffer.fixed && allocation.storage == Storage::Heap;
  // Even an `ibuf` has to be filled through its first pointer.
  if (!hasInitialiser(allocation))
    return makeWritable(buffer);
  placeArray(buffer, level);
  // All calls can share one copy of constants that none writes or tells apart by their address.
  if (isConst(level) && !mutability_.graph.isCompared(level) && hasLiteralContents(allocation))
    allocation.isPromoted = std::exchange(allocation.storage, Storage::Static) == Storage::Stack;
}

void ConstPlacer::castAwayConst(const ImplicitUnconst &unconst) {
  if (isConst(unconst.target.outer))
    return;
  Level inner = unconst.target.inner;
  const Type *element = qualify(unconst.targetType->element, inner);
  Expr *&value = *unconst.value;
  value = builder_.expr(ExprKind::Cast, program_.types.pointer(PointerKind::Buffer, element),
                        value->range, {value});
}

void ConstPlacer::run() {
  for (const auto &data : program_.dataTypes)
    for (uint32_t i = 0; i < data->fields.size(); ++i)
      place(data->fields[i], levels_.of(*data, i), !standsForItsField(*data));
  for (const auto &global : program_.globals) {
    place(global->variable, levels_.of(*global), !global->variable.isMutable && !global->isArray);
    if (global->isArray && !global->immutableElements &&
        !global->attributes.has(AttributeKind::Const))
      placeArray(global->variable, levels_.of(*global).first);
  }
  for (const auto &function : program_.functions)
    if (function->placement.needed && function->kind != FunctionKind::Spec)
      placeLocals(*function);

  for (const auto &[function, allocation] : mutability_.allocations)
    placeBuffer(*function, *allocation);
  for (auto [cast, first] : mutability_.casts)
    cast->type = qualify(cast->type, first);
  for (const ImplicitUnconst &unconst : mutability_.implicitUnconsts)
    castAwayConst(unconst);
  for (Function *function : mutability_.withUninitialisedMemory)
    zeroWhatIsPassedAsConst(*function, builder_);
  qualifyCallbackTypedefs(program_);
}

} // namespace
} // namespace kc::qualifiers

void kc::placeConst(core::Program &program, bool infer) {
  qualifiers::ConstPlacer(program, infer).run();
}
