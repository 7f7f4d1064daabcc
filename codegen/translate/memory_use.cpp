#include "codegen/translate/memory_use.h"

#include "ast/core/layout.h"
#include "ast/core/walk.h"
#include "ast/support/parallel.h"
#include "passes/facts/model/layout.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace kc::codegen {
namespace {

using namespace core;

bool isPointerCast(const Expr &expr) {
  return expr.kind == ExprKind::Cast && expr.type->isPointer();
}

bool isByte(const Type &type) { return type.is(Scalar::U8) || type.is(Scalar::I8); }

bool overlaysCases(const DataType &data) {
  return data.placement.needed && representationOf(data) == Representation::Union &&
         data.cases.size() > 1;
}

/// A pointer that is stored as one of its cases may be loaded as another.
bool isUnionOfPointers(const DataType &data) {
  return overlaysCases(data) &&
         facts::contains(*data.type, [](const Type &part) { return part.isPointer(); });
}

bool statesFreshResult(const Expr &formula, LocalId result) {
  if (formula.isBinary(Operator::And))
    return statesFreshResult(*formula.operand(0), result) ||
           statesFreshResult(*formula.operand(1), result);
  return formula.kind == ExprKind::Fresh && formula.operand(0)->isLocal(result);
}

bool hasFreshResult(const Function &function) {
  return llvm::any_of(function.contract.postconditions, [&](const Clause &clause) {
    return statesFreshResult(*clause.expr, function.resultId());
  });
}

/// An allocator of the user's, whose result the program has no other view of.
bool isNewMemory(const Expr &expr) {
  return expr.kind == ExprKind::Call && !expr.function->hasBody() && expr.type->isPointer() &&
         expr.type->element->kind == TypeKind::Any && hasFreshResult(*expr.function);
}

/// As facts::leadsTo, but also through the parameters and results of function pointers.
bool mentions(const Type &type, facts::TypeTest holds) {
  llvm::SmallSetVector<const Type *, 4> roots;
  roots.insert(&type);
  const auto visit = [&](const Type &part) {
    if (part.kind == TypeKind::Function) {
      roots.insert(part.parameters.begin(), part.parameters.end());
      roots.insert(part.element);
    }
    return holds(part);
  };
  for (size_t i = 0; i < roots.size(); ++i) // NOLINT(modernize-loop-convert): it grows
    if (facts::leadsTo(*roots[i], visit))
      return true;
  return false;
}

bool leadsToAny(const Variable &variable) {
  return mentions(*variable.type, [](const Type &part) { return part.kind == TypeKind::Any; });
}

/// Whether C code can hand the program an `any`, which may then be memory of any type.
bool getsAnyFromC(const Program &program) {
  const auto isShared = [](const auto &global) {
    return global->placement.needed && leadsToAny(global->variable) &&
           (global->isExternal || global->placement.visibility != Visibility::Private);
  };
  const auto crosses = [](const auto &function) {
    return function->placement.needed &&
           (!function->hasBody() || function->isExported() || function->addressTaken) &&
           (llvm::any_of(function->parameters(), leadsToAny) ||
            (leadsToAny(function->result()) && !hasFreshResult(*function)));
  };
  return llvm::any_of(program.globals, isShared) || llvm::any_of(program.functions, crosses);
}

/// Whether an argument of this type gives C memory that only a cast makes elements of `element`.
bool offersOtherMemory(const Type &given, const Type &element) {
  const auto isOtherBuffer = [&](const Type &part) {
    return part.isPointer() && part.element != &element &&
           (part.element->kind == TypeKind::Scalar || part.element->kind == TypeKind::Any);
  };
  const bool isRecord =
      given.isPointer() && given.element->data && given.element->data->kind != DataKind::Opaque;
  return facts::leadsTo(given, isOtherBuffer) ||
         (isRecord && element.kind == TypeKind::Scalar &&
          !facts::leadsTo(given, [&](const Type &part) { return &part == &element; }));
}

/// Visits each type of pointer, other than to bytes, that an external may make from an argument and
/// then return, store, or pass to a callback.
void forEachPointerMadeBy(const Function &external, llvm::function_ref<void(const Type &)> visit) {
  const auto add = [&](const Type &output) {
    mentions(output, [&](const Type &part) {
      if (part.isPointer() && !isByte(*part.element))
        visit(part);
      return false;
    });
  };
  const Type &result = *external.result().type;
  add(hasFreshResult(external) && result.isPointer() ? *result.element : result);
  const bool mayStore = !external.contract.modifiesClause || !external.contract.modifies.empty();
  for (const Variable &parameter : external.parameters())
    facts::contains(*parameter.type, [&](const Type &part) {
      if (part.kind == TypeKind::Function)
        add(part);
      else if (part.isPointer() && mayStore)
        add(*part.element);
      return false;
    });
}

std::vector<const Type *> findCastsByExternals(const Program &program) {
  std::vector<const Type *> made;
  // A `-library` function of F*'s is compiled from a source that has no such cast.
  for (const auto &function : program.functions)
    if (function->placement.needed && !function->hasBody() &&
        !(function->extracted && function->placement.library))
      forEachPointerMadeBy(*function, [&](const Type &pointer) {
        if (llvm::any_of(function->parameters(), [&](const Variable &parameter) {
              return offersOtherMemory(*parameter.type, *pointer.element);
            }))
          made.push_back(&pointer);
      });
  return made;
}

/// The pointer that a place is reached through, if any.
const Expr *pointerUnder(const Expr &place) {
  const Expr *root = &place;
  while (root->kind == ExprKind::Field ||
         (root->kind == ExprKind::Index && root->operand(0)->kind == ExprKind::Decay))
    root = root->kind == ExprKind::Field ? root->operand(0) : root->operand(0)->operand(0);
  return root->kind == ExprKind::Index ? root->operand(0) : nullptr;
}

/// Whether the place is a case of a union, or a part of one.
bool liesInUnion(const Expr &place) {
  if (place.kind == ExprKind::Field)
    return overlaysCases(*place.operand(0)->type->data) || liesInUnion(*place.operand(0));
  return place.kind == ExprKind::Index && place.operand(0)->kind == ExprKind::Decay &&
         liesInUnion(*place.operand(0)->operand(0));
}

bool isAddress(const Expr &expr) {
  return expr.kind == ExprKind::AddressOf || expr.kind == ExprKind::Decay;
}

/// Calls `visit` on each cast, each address within a union and each read that the pointer's value
/// may come straight from.
template <typename Visit>
void forEachSource(const Expr &pointer, Visit &&visit) {
  switch (pointer.kind) {
  case ExprKind::Null:
  case ExprKind::Undefined: return;
  case ExprKind::Conditional:
    forEachSource(*pointer.operand(1), visit);
    return forEachSource(*pointer.operand(2), visit);
  case ExprKind::Cast:
    visit(pointer);
    if (!pointer.operand(0)->type->isPointer())
      return;
    [[fallthrough]];
  case ExprKind::Offset:
  case ExprKind::Slice: return forEachSource(*pointer.operand(0), visit);
  case ExprKind::AddressOf:
  case ExprKind::Decay:
    if (liesInUnion(*pointer.operand(0)))
      visit(pointer);
    else if (const Expr *outer = pointerUnder(*pointer.operand(0)))
      forEachSource(*outer, visit);
    return;
  default: visit(pointer);
  }
}

const Type &innermost(const Type &type) {
  return type.isPointer() ? innermost(*type.element) : type;
}

/// All pointers in memory to one kind of element count as one holder.
const void *memoryHolder(const Type &pointer) { return &innermost(pointer); }

const void *holderOf(const Function &function, LocalId id) {
  const Variable &variable = function[id];
  const bool isInSignature = indexOf(id) <= function.parameterCount;
  // Calls through a pointer, and externals, pass their pointers as if through memory.
  const bool isShared = isInSignature && (function.addressTaken || !function.hasBody());
  return variable.addressTaken || isShared ? memoryHolder(*variable.type) : &variable;
}

const void *holderOf(const Function *function, const Expr &read) {
  if (read.kind == ExprKind::Local)
    return holderOf(*function, read.local);
  if (read.kind == ExprKind::Call)
    return holderOf(*read.function, read.function->resultId());
  return memoryHolder(*read.type);
}

struct Findings {
  std::vector<const Expr *> casts;
  std::vector<const Type *> resized;
};

Findings survey(const Function &function) {
  Findings found;
  walkStatements(function.body, [&](const Stmt &stmt) {
    if (const auto *resize = stmt.dynCast<Reallocate>();
        resize && !(resize->oldCount && resize->oldCountIsExact))
      found.resized.push_back(function[resize->local].type->element);
    forEachOperand(stmt, [&](Expr *operand) {
      walkExpr(operand, [&](const Expr &expr) {
        if (isPointerCast(expr))
          found.casts.push_back(&expr);
      });
    });
  });
  return found;
}

} // namespace

/// Follows the casts' results through variables, calls and memory.
class CastFlow {
public:
  explicit CastFlow(MemoryUse &result) : result_(result) {}

  void run(const Program &program, llvm::ArrayRef<const Type *> castByExternals) {
    for (const Type *pointer : castByExternals)
      reach(memoryHolder(*pointer));
    const auto addFlowsIn = [&](Expr *root) {
      walkExpr(root, [&](const Expr &expr) { addFlows(expr); });
    };
    for (const auto &data : program.dataTypes)
      if (isUnionOfPointers(*data))
        reachPointersIn(*data->type);
    for (const auto &global : program.globals)
      if (global->placement.needed && global->value) {
        addFlowsIn(global->value);
        flowToMemory(*global->value);
      }
    for (const auto &function : program.functions) {
      function_ = function.get();
      if (!function->placement.needed)
        continue;
      if (!function->hasBody())
        addFlowsThroughExternal(*function);
      else if (function->isExported())
        addFlowsThroughClient(*function);
      walkStatements(function->body, [&](const Stmt &stmt) {
        addFlows(stmt);
        forEachOperand(stmt, addFlowsIn);
      });
    }
    while (!pending_.empty()) {
      const Holder holder = pending_.back();
      pending_.pop_back();
      for (const Holder next : flows_.lookup(holder))
        reach(next);
    }
  }

private:
  using Holder = MemoryUse::Holder;

  /// With no cast of its own, C code may give an exported function what another has returned, or
  /// what it finds in memory.
  void addFlowsThroughClient(const Function &exported) {
    for (uint32_t i = 0; i < exported.parameterCount; ++i)
      if (const Type &type = *exported.locals[i].type; type.isPointer())
        flows_[memoryHolder(type)].push_back(holderOf(exported, LocalId{i}));
    if (const Type &type = *exported.result().type; type.isPointer())
      flows_[holderOf(exported, exported.resultId())].push_back(memoryHolder(type));
  }

  /// An external may hand back a pointer to a field of a record that it is given.
  void addFlowsThroughExternal(const Function &external) {
    forEachPointerMadeBy(external, [&](const Type &made) {
      const auto isPointee = [&](const Type &part) { return &part == made.element; };
      for (const Variable &parameter : external.parameters())
        facts::leadsTo(*parameter.type, [&](const Type &given) {
          if (given.isPointer() && facts::contains(*given.element, isPointee))
            flows_[memoryHolder(given)].push_back(memoryHolder(made));
          return false;
        });
    });
  }

  void addFlows(const Stmt &stmt) {
    if (const auto *declare = stmt.dynCast<Declare>()) {
      flow(declare->value, *function_, declare->local);
    } else if (const auto *assign = stmt.dynCast<Assign>()) {
      if (assign->value->type->isPointer())
        flow(*assign->value, holderOf(function_, *assign->place));
    } else if (const auto *exit = stmt.dynCast<Return>()) {
      flow(exit->value, *function_, function_->resultId());
    } else if (const auto *restart = stmt.dynCast<Restart>()) {
      flowToParameters(restart->arguments, *function_);
    } else if (const auto *allocate = stmt.dynCast<Allocate>()) {
      llvm::for_each(allocate->elements, [&](const Expr *element) { flowToMemory(*element); });
      if (allocate->fill)
        flowToMemory(*allocate->fill);
    } else if (const auto *resize = stmt.dynCast<Reallocate>()) {
      flowToMemory(*resize->fill);
    } else if (const auto *fill = stmt.dynCast<Fill>()) {
      flowToMemory(*fill->value);
    }
  }

  void addFlows(const Expr &expr) {
    switch (expr.kind) {
    case ExprKind::Call: return flowToParameters(expr.operands(), *expr.function);
    case ExprKind::Cast: return addPunnedPointers(expr);
    case ExprKind::CallIndirect:
    case ExprKind::Construct:
    case ExprKind::ArrayValue:
    case ExprKind::ArrayRepeat:
      for (const Expr *operand : expr.operands())
        flowToMemory(*operand);
      return;
    default: return;
    }
  }

  /// A pointer that is stored as one type and loaded as another has been cast too.
  void addPunnedPointers(const Expr &cast) {
    const Type &from = *cast.operand(0)->type;
    if (!result_.mixesTypes(cast))
      return;
    reachPointersIn(*from.element);
    reachPointersIn(*cast.type->element);
  }

  void reachPointersIn(const Type &stored) {
    if (!punned_.contains(&stored))
      facts::leadsTo(stored, [&](const Type &part) {
        if (punned_.insert(&part).second && part.isPointer())
          reach(memoryHolder(part));
        return false;
      });
  }

  void flowToParameters(llvm::ArrayRef<Expr *> arguments, const Function &callee) {
    for (uint32_t i = 0; i < arguments.size(); ++i)
      flow(arguments[i], callee, LocalId{i});
  }

  void flowToMemory(const Expr &value) {
    if (value.type->isPointer())
      flow(value, memoryHolder(*value.type));
  }

  void flow(const Expr *value, const Function &owner, LocalId variable) {
    if (value && value->type->isPointer() && owner[variable].type->isPointer())
      flow(*value, holderOf(owner, variable));
  }

  void flow(const Expr &pointer, Holder into) {
    forEachSource(pointer, [&](const Expr &source) {
      if (source.kind != ExprKind::Cast && !isAddress(source))
        flows_[holderOf(function_, source)].push_back(into);
      else if (result_.reinterprets(source))
        reach(into);
    });
  }

  void reach(Holder holder) {
    if (result_.holders_.insert(holder).second)
      pending_.push_back(holder);
  }

  MemoryUse &result_;
  const Function *function_ = nullptr;
  llvm::DenseMap<Holder, std::vector<Holder>> flows_;
  std::vector<Holder> pending_;
  llvm::DenseSet<const Type *> punned_;
};

MemoryUse::MemoryUse(const Program &program) {
  std::vector<Findings> findings(program.functions.size() + 1);
  constexpr size_t worthThreads = 2000;
  forEachInParallel(program.functions.size(), worthThreads, [&](size_t i, unsigned) {
    if (program.functions[i]->placement.needed && program.functions[i]->mayCastOrResize)
      findings[i] = survey(*program.functions[i]);
  });
  for (const auto &global : program.globals)
    if (global->placement.needed && global->value)
      walkExpr(global->value, [&](const Expr &expr) {
        if (isPointerCast(expr))
          findings.back().casts.push_back(&expr);
      });

  std::vector<const Expr *> casts;
  for (const Findings &found : findings) {
    for (const Type *element : found.resized)
      resized_.insert(&innermost(*element));
    llvm::append_range(casts, found.casts);
  }
  llvm::DenseSet<const Type *> erased;
  for (const Expr *cast : casts) {
    const Type &from = *cast->operand(0)->type;
    if (from.isPointer() && sameRepresentation(*from.element, *cast->type->element))
      continue;
    castsPointers_ = true;
    if (cast->type->element->kind == TypeKind::Any)
      erased.insert(from.isPointer() ? from.element : &from);
    else if (from.isPointer() && from.element->kind == TypeKind::Any)
      erased.insert(cast->type->element);
  }
  anyHasManyTypes_ = erased.size() > 1 || (!erased.empty() && getsAnyFromC(program));
  const std::vector<const Type *> castByExternals = findCastsByExternals(program);
  const bool hasUnions =
      llvm::any_of(program.dataTypes, [](const auto &data) { return overlaysCases(*data); });
  castsPointers_ |=
      llvm::any_of(program.dataTypes, [](const auto &data) { return isUnionOfPointers(*data); });
  reinterprets_ =
      hasUnions || !castByExternals.empty() || llvm::any_of(casts, [&](const Expr *cast) {
        return reinterprets(*cast) || mixesTypes(*cast);
      });
  if (reinterprets_)
    CastFlow(*this).run(program, castByExternals);
}

bool MemoryUse::recordsLengths(const Type &element) const {
  return !resized_.empty() && (castsPointers_ || resized_.contains(&innermost(element)));
}

bool MemoryUse::mixesTypes(const Expr &cast) const {
  const Expr &operand = *cast.operand(0);
  if (!isPointerCast(cast) || !operand.type->isPointer() || isNewMemory(operand) ||
      sameRepresentation(*operand.type->element, *cast.type->element))
    return false;
  const bool meetsAny =
      operand.type->element->kind == TypeKind::Any || cast.type->element->kind == TypeKind::Any;
  return !meetsAny || anyHasManyTypes_;
}

bool MemoryUse::reinterprets(const Expr &cast) const {
  // C lets the cases of a union meet only in accesses that name the union.
  if (isAddress(cast))
    return true;
  const Expr &operand = *cast.operand(0);
  const Type &target = *cast.type->element;
  if (isByte(target) || target.kind == TypeKind::Any || isNewMemory(operand))
    return false;
  if (!operand.type->isPointer())
    return true;
  // Where only one type ever meets `any`, the cast gives a pointer its own type back.
  if (operand.type->element->kind == TypeKind::Any)
    return anyHasManyTypes_;
  return !sameRepresentation(*operand.type->element, target);
}

bool MemoryUse::holdsCast(const Function *function, const Expr &pointer) const {
  if (isByte(*pointer.type->element))
    return false;
  bool found = false;
  forEachSource(pointer, [&](const Expr &source) {
    found |= source.kind == ExprKind::Cast || isAddress(source)
                 ? reinterprets(source)
                 : holders_.contains(holderOf(function, source));
  });
  return found;
}

} // namespace kc::codegen
