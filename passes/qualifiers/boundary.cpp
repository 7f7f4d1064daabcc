#include "passes/qualifiers/boundary.h"

#include "ast/core/formulas.h"
#include "passes/facts/model/layout.h"
#include "passes/facts/model/raw_c.h"
#include "passes/link/placement.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>

namespace kc::qualifiers {

using namespace core;

namespace {

bool holdsWritablePointer(const Type &type) {
  return facts::leadsTo(
      type, [](const Type &part) { return part.isPointer() && isWritable(part.pointer); });
}

/// Whether it is, or leads to, a value whose type does not say if there are pointers in it.
bool leadsToUntyped(const Type &type) {
  return facts::leadsTo(
      type, [](const Type &part) { return part.kind == TypeKind::Any || facts::isForeign(part); });
}

bool holdsReadOnlyPointer(const Type &type) {
  return facts::leadsTo(type, [](const Type &part) {
    return part.kind == TypeKind::String || (part.isPointer() && !isWritable(part.pointer));
  });
}

bool comparesWithNull(const Expr &formula, Operator op, LocalId pointer) {
  const Expr *compared = pointerComparedWithNull(formula, op);
  return compared && compared->isLocal(pointer);
}

bool impliesFreshOrNull(const Expr &formula, LocalId pointer) {
  const auto implies = [&](size_t i) { return impliesFreshOrNull(*formula.operand(i), pointer); };
  if (formula.kind == ExprKind::Fresh)
    return formula.operand(0)->isLocal(pointer);
  if (formula.isBinary(Operator::And))
    return implies(0) || implies(1);
  if (formula.isBinary(Operator::Or))
    return implies(0) && implies(1);
  if (formula.isBinary(Operator::Implies))
    return comparesWithNull(*formula.operand(0), Operator::NotEqual, pointer) && implies(1);
  return comparesWithNull(formula, Operator::Equal, pointer);
}

bool hasConstAttribute(const Function &function, const Variable &parameter) {
  return llvm::any_of(function.attributes.all, [&](const Attribute &attribute) {
    return attribute.kind == AttributeKind::Const && attribute.text == parameter.name.str();
  });
}

/// The C name, where the user has chosen it exactly. Otherwise empty.
llvm::StringRef chosenName(const Function &function) {
  if (const Attribute *name = function.attributes.find(AttributeKind::Name))
    return name->text;
  return function.placement.prefix.empty() ? function.name.name.str() : llvm::StringRef();
}

} // namespace

bool mayBeWrittenByC(const Type &array, const Declaration &owner) {
  return isWritable(array.pointer) || (array.pointer == PointerKind::ReadOnly && !owner.extracted);
}

Boundary::Boundary(const Program &program, Mutability &result)
    : program_(program), result_(result), levels_(result.levels), graph_(result.graph),
      exposed_(program.dataTypes.size()), assigned_(program.dataTypes.size()),
      hidden_(graph_.add(1)), lent_(graph_.add(1)) {
  graph_.markEscaped(hidden_);
}

Boundary::Outputs Boundary::outputsOf(const Function &external, llvm::ArrayRef<Expr *> arguments) {
  Outputs outputs;
  const auto add = [&](const Type &type) {
    outputs.writable |= holdsWritablePointer(type);
    outputs.readOnly |= holdsReadOnlyPointer(type);
  };
  const Type &result = *external.result().type;
  const bool isFresh = llvm::any_of(external.contract.postconditions, [&](const Clause &clause) {
    return impliesFreshOrNull(*clause.expr, external.resultId());
  });
  add(isFresh && result.isPointer() ? *result.element : result);
  outputs.untyped = leadsToUntyped(result);
  for (const Variable &parameter : external.parameters())
    facts::leadsTo(*parameter.type, [&](const Type &callback) {
      for (const Type *given : callback.parameters) {
        outputs.writableInCallback |= holdsWritablePointer(*given);
        outputs.readOnly |= holdsReadOnlyPointer(*given);
        outputs.untyped |= leadsToUntyped(*given);
      }
      return false;
    });

  for (const Clause &clause : external.contract.modifies) {
    const Expr *pointer = pointerOfLocation(clause.expr);
    add(*pointer->type->element);
    if (!leadsToUntyped(*pointer->type))
      continue;
    // A cast shows what the memory really holds.
    const bool isArgument =
        pointer->kind == ExprKind::Local && indexOf(pointer->local) < arguments.size();
    const Expr *argument = isArgument ? arguments[indexOf(pointer->local)] : pointer;
    const Type &real = *(argument->kind == ExprKind::Cast ? argument->operand(0) : argument)->type;
    outputs.untyped |= !real.isPointer() || leadsToUntyped(real) ||
                       holdsWritablePointer(*real.element) || holdsReadOnlyPointer(*real.element);
  }
  return outputs;
}

void Boundary::passToExternal(const Function &external, LocalId parameter, const Outputs &outputs,
                              Level argument, Range range) {
  const bool isUnknown = !external.contract.modifiesClause;
  const Reason flows{Cause::Flows, range};
  graph_.flow(argument, lent_, flows);
  if (outputs.untyped && !isUnknown)
    graph_.flow(argument, hidden_, flows);
  if (outputs.readOnly || isUnknown)
    graph_.flow(argument, graph_.outside(), flows);
  // Like `strchr`, it may return as writable what it takes as const. With no contract that is
  // assumed only where the types fit, and otherwise the memory just stays out of read-only data.
  const Type &result = *external.result().type;
  const bool fits = result.isPointer() && (result.element == external[parameter].type->element ||
                                           result.element->kind == TypeKind::Any);
  if (outputs.writableInCallback || (outputs.writable && (!isUnknown || fits)))
    graph_.markWritten(argument, {Cause::ReturnedByExternal, range});
}

void Boundary::forgePointer(Level pointer, Range range) {
  graph_.flow(lent_, pointer, {Cause::Flows, range});
}

void Boundary::reinterpret(const Type &type, Level first, Reason reason) {
  expose(type, first, reason);
  if (holdsWritablePointer(type))
    graph_.markWritten(hidden_, reason);
  if (holdsReadOnlyPointer(type))
    graph_.flow(hidden_, graph_.outside(), {Cause::Flows, reason.range});
}

void Boundary::keepPointer(const Type &pointer, Level level, Reason reason) {
  if (isWritable(pointer.pointer))
    return graph_.markWritten(level, reason);
  // C code cannot write through it, but may pass it to a function that casts the const away.
  graph_.agree(level, graph_.outside(), {Cause::Flows, reason.range});
}

void Boundary::keepAsDeclared(const Type &type, Level first, Reason reason) {
  forEachLevel(type, first, [&](const Type &part, Level level) {
    if (part.isPointer())
      keepPointer(part, level, reason);
  });
}

void Boundary::expose(const Type &type, Level first, Reason reason) {
  if (first != noLevel)
    keepAsDeclared(type, first, reason);
  forEachLevel(type, first, [&](const Type &part, Level) {
    if (part.data)
      exposeData(*part.data, reason);
  });
}

void Boundary::keepFields(const DataType &data, Reason reason) {
  for (uint32_t i = 0; i < data.fields.size(); ++i) {
    graph_.markWritten(levels_.of(data, i).cell, reason);
    keepAsDeclared(*data.fields[i].type, levels_.of(data, i).first, reason);
  }
}

void Boundary::exposeData(const DataType &data, Reason reason) {
  if (exposed_[data.id])
    return;
  exposed_[data.id] = true;
  keepFields(data, reason);
  for (const Variable &field : data.fields)
    expose(*field.type, noLevel, reason);
}

void Boundary::assignFields(const Type &type, Reason reason) {
  if (type.isArray())
    return assignWhole(*type.element, reason);
  const DataType &data = *type.data;
  if (assigned_[data.id])
    return;
  assigned_[data.id] = true;
  for (uint32_t i = 0; i < data.fields.size(); ++i) {
    graph_.markWritten(levels_.of(data, i).cell, reason);
    assignWhole(*data.fields[i].type, reason);
  }
}

/// A C caller converts to a parameter's outer level, so that alone is free to gain const.
void Boundary::addExported(const Function &function) {
  const bool typeIsPrescribed = isMain(function);
  for (uint32_t i = 0; i <= function.parameterCount; ++i) {
    const Variable &variable = function.locals[i];
    const Type &type = *variable.type;
    const Level first = levels_.of(function, LocalId{i}).first;
    const Reason reason{Cause::VisibleToC, variable.range};
    if (!type.isPointer() || i == function.parameterCount || typeIsPrescribed) {
      keepAsDeclared(type, first, reason);
      continue;
    }
    keepAsDeclared(*type.element, first + 1, reason);
    if (!isWritable(type.pointer))
      graph_.flow(graph_.outside(), first, {Cause::Flows, variable.range});
  }
}

void Boundary::addExternal(const Function &function) {
  const bool unknown = !function.contract.modifiesClause;
  const Outputs outputs = outputsOf(function, {});
  const bool mayWriteAll = unknown || outputs.writable;
  const Cause cause = unknown ? Cause::UnknownExternal : Cause::ReturnedByExternal;
  for (uint32_t i = 0; i <= function.parameterCount; ++i) {
    const Variable &variable = function.locals[i];
    const Type &type = *variable.type;
    const Level first = levels_.of(function, LocalId{i}).first;
    if (i < function.parameterCount && leadsToUntyped(type)) {
      if (mayWriteAll || outputs.writableInCallback)
        graph_.markWritten(hidden_, {cause, variable.range});
      else if (outputs.readOnly)
        graph_.flow(hidden_, graph_.outside(), {Cause::Flows, variable.range});
    }
    if (!type.isPointer() || i == function.parameterCount) {
      expose(type, first, {Cause::VisibleToC, variable.range});
      continue;
    }
    expose(*type.element, first + 1, {Cause::VisibleToC, variable.range});
    graph_.markCompared(first);
    if (function.addressTaken)
      passToExternal(function, LocalId{i}, outputs, first, variable.range);
    if (mayWriteAll && !hasConstAttribute(function, variable))
      keepPointer(type, first, {cause, variable.range});
  }
}

void Boundary::addRawCFunction(const Function &function) {
  for (uint32_t i = 0; i <= function.parameterCount; ++i)
    expose(*function.locals[i].type, levels_.of(function, LocalId{i}).first,
           {Cause::VisibleToC, function.nameRange});
}

void Boundary::requestConst(const Function &function) {
  for (uint32_t i = 0; i < function.parameterCount; ++i)
    if (function.locals[i].type->isPointer() && hasConstAttribute(function, function.locals[i]))
      result_.requestedConst.push_back(levels_.of(function, LocalId{i}).first);
}

void Boundary::addGlobal(const Global &global, bool namedByRawC) {
  const auto [cell, first] = levels_.of(global);
  const Type &type = *global.variable.type;
  const Reason reason{Cause::VisibleToC, global.nameRange};
  const bool constAttribute = global.attributes.has(AttributeKind::Const);
  const bool promisedConst = constAttribute || global.immutableElements;
  const bool exported =
      global.placement.visibility != Visibility::Private || global.placement.staticHeader;
  // C code knows that an array which a header declares const cannot be written by anyone.
  const bool isConstArray =
      global.isArray && !isWritable(type.pointer) && (exported || !mayBeWrittenByC(type, global));
  if (promisedConst)
    result_.requestedConst.push_back(type.isPointer() ? first : cell);
  else if (!isConstArray)
    graph_.addStorage(global.isArray ? first : cell, global.nameRange);

  const bool definedByC = global.isExternal || global.placement.library || global.placement.dropped;
  if ((definedByC || namedByRawC) && !(constAttribute && !type.isPointer()))
    graph_.markWritten(cell, reason);
  if (!exported && !definedByC && !namedByRawC)
    return;

  const bool outerIsFree = type.isPointer() && (promisedConst || isConstArray);
  const Type &kept = outerIsFree ? *type.element : type;
  const Level firstKept = outerIsFree ? first + 1 : first;
  if (definedByC || namedByRawC)
    expose(kept, firstKept, reason);
  else
    keepAsDeclared(kept, firstKept, reason);
}

/// Before C23, `T (*)[n]` does not convert to `const T (*)[n]`.
void Boundary::keepPointersToArrays(const Variable &variable, Level first) {
  if (!variable.type || !variable.type->element)
    return;
  forEachLevel(*variable.type, first, [&](const Type &part, Level level) {
    if (part.isPointer() && part.element->isArray() && isWritable(part.pointer))
      graph_.markWritten(level, {Cause::PointsToArray, variable.range});
  });
}

/// Another external, or a function of the program, may have an external's C name. C then needs the
/// prototypes to agree.
void Boundary::addNamesakes() {
  const auto hasPrototype = [](const Function &function) {
    return function.placement.needed && function.typeArguments.empty() &&
           (!function.hasBody() || function.isExported());
  };
  llvm::StringMap<const Function *> externals;
  for (const auto &function : program_.functions)
    if (hasPrototype(*function) && !function->hasBody() && !chosenName(*function).empty() &&
        !function->attributes.has(AttributeKind::Runtime))
      externals.try_emplace(chosenName(*function), function.get());
  if (externals.empty())
    return;
  for (const auto &function : program_.functions) {
    const Function *external =
        hasPrototype(*function) ? externals.lookup(chosenName(*function)) : nullptr;
    if (!external || !std::ranges::equal(external->parameters(), function->parameters(), {},
                                         &Variable::type, &Variable::type))
      continue;
    const Level end = levels_.of(*function, function->resultId()).first;
    Level other = levels_.of(*external, LocalId{0}).first;
    for (Level own = levels_.of(*function, LocalId{0}).first; own < end; ++own)
      graph_.agree(own, other++, {Cause::Agrees, function->nameRange});
  }
}

void Boundary::addDeclarations() {
  addNamesakes();
  const facts::RawC rawC(program_);
  for (const auto &data : program_.dataTypes) {
    if (data->attributes.has(AttributeKind::Union))
      exposeData(*data, {Cause::Reinterpreted, data->nameRange});
    else if (rawC.mayName(*data))
      exposeData(*data, {Cause::VisibleToC, data->nameRange});
    else if (showsFields(*data))
      keepFields(*data, {Cause::VisibleToC, data->nameRange});
    for (uint32_t i = 0; i < data->fields.size(); ++i) {
      keepPointersToArrays(data->fields[i], levels_.of(*data, i).first);
      graph_.addStorage(levels_.of(*data, i).cell, data->fields[i].range);
    }
  }
  for (const auto &global : program_.globals) {
    addGlobal(*global, rawC.mayName(*global));
    keepPointersToArrays(global->variable, levels_.of(*global).first);
  }
  for (const auto &function : program_.functions) {
    if (!function->placement.needed || function->kind == FunctionKind::Spec)
      continue;
    if (!function->hasBody())
      addExternal(*function);
    else if (function->isExported() && function->kind == FunctionKind::Defined)
      addExported(*function);
    if (function->kind == FunctionKind::Defined && rawC.mayName(*function))
      addRawCFunction(*function);
    requestConst(*function);
    for (uint32_t i = 0; i < function->locals.size(); ++i) {
      const Variable &local = function->locals[i];
      keepPointersToArrays(local, levels_.of(*function, LocalId{i}).first);
      if (local.addressTaken)
        graph_.addStorage(levels_.of(*function, LocalId{i}).cell, local.range);
    }
  }
}

} // namespace kc::qualifiers
