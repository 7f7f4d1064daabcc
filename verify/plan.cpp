#include "verify/plan.h"

#include "ast/core/formulas.h"
#include "ast/core/layout.h"
#include "ast/support/components.h"
#include "passes/eval/fold_globals.h"
#include "passes/link/placement.h"

namespace kc::verify {

using namespace core;

namespace {

std::optional<uint32_t> onEveryCycle(const std::vector<std::vector<uint32_t>> &edges,
                                     llvm::ArrayRef<uint32_t> members) {
  for (const uint32_t removed : members) {
    std::vector<std::vector<uint32_t>> rest(members.size());
    for (size_t from = 0; from < members.size(); ++from)
      for (uint32_t to = 0; to < members.size(); ++to)
        if (members[to] != removed && llvm::is_contained(edges[members[from]], members[to]))
          rest[from].push_back(to);
    bool anyCycle = false;
    forEachComponent(rest, [&](llvm::ArrayRef<uint32_t>, bool hasCycle) { anyCycle |= hasCycle; });
    if (!anyCycle)
      return removed;
  }
  return std::nullopt;
}

/// Adds the type, and every type that it holds or points to.
void addParts(const Type *type, llvm::DenseSet<const Type *> &parts) {
  if (!type || !parts.insert(type).second)
    return;
  addParts(type->element, parts);
  for (const Type *parameter : type->parameters)
    addParts(parameter, parts);
  if (type->data)
    for (const Variable &field : type->data->fields)
      addParts(field.type, parts);
}

/// What C code keeps in a type of its own is its own business.
bool mayHoldPointers(const Type &type) {
  if (type.isArray())
    return mayHoldPointers(*type.element);
  if (!type.data)
    return type.isPointer() || type.kind == TypeKind::Any;
  return llvm::any_of(type.data->fields,
                      [](const Variable &field) { return mayHoldPointers(*field.type); });
}

bool isPointerToAny(const Type *type) {
  return type->isPointer() && type->element->kind == TypeKind::Any;
}

/// As sameRepresentation, and also inside the signatures of functions.
bool isInterchangeable(const Type &a, const Type &b) {
  if (a.kind != TypeKind::Function || b.kind != TypeKind::Function)
    return sameRepresentation(a, b);
  return isInterchangeable(*a.element, *b.element) &&
         std::ranges::equal(a.parameters, b.parameters, [](const Type *one, const Type *other) {
           return isInterchangeable(*one, *other);
         });
}

/// Whether an external may give back a read-only argument as a writable pointer, as `memchr` does.
bool mayDropConst(const Function &external) {
  llvm::DenseSet<const Type *> given, givenBack;
  for (const Variable &parameter : external.parameters()) {
    addParts(parameter.type, given);
    if (parameter.type->isPointer() && isWritable(parameter.type->pointer))
      addParts(parameter.type->element, givenBack);
  }
  if (llvm::none_of(external.contract.normal->onExit.fresh, [&](const FreshPointer &fresh) {
        return fresh.pointer->isLocal(external.resultId()) &&
               fresh.guard.kind != Guard::Kind::Sometimes;
      }))
    addParts(external.result().type, givenBack);
  const auto isReadOnly = [](const Type *type) {
    return type->isPointer() && !isWritable(type->pointer);
  };
  return llvm::any_of(given, isReadOnly) && llvm::any_of(givenBack, [](const Type *type) {
           return type->isPointer() && isWritable(type->pointer);
         });
}

uint64_t bitFor(size_t index) { return uint64_t{1} << index % 64; }

bool isFixedField(const Expr &place) {
  return place.kind == ExprKind::Field && !place.field().isMutable;
}

/// The end of one field may be the start of the next.
bool mayPointToFixedField(const Expr &expr) {
  if (expr.kind == ExprKind::Offset)
    return expr.operand(0)->kind == ExprKind::AddressOf || expr.operand(0)->kind == ExprKind::Decay;
  return expr.kind == ExprKind::AddressOf && isFixedField(*expr.operand(0));
}

/// The Local that the statement assigns, whole or in part.
const Expr *assignedLocal(const Stmt &stmt) {
  const auto *assign = stmt.dynCast<Assign>();
  const Expr *root = assign ? rootOfPlace(assign->place) : nullptr;
  return root && root->kind == ExprKind::Local ? root : nullptr;
}

bool overwritesRecord(const Stmt &stmt) {
  const auto holdsRecords = [](const Expr *pointer) {
    return pointer->type->element->data != nullptr || pointer->type->element->isArray();
  };
  switch (stmt.kind) {
  case StmtKind::Assign: {
    Expr *place = stmt.as<Assign>().place;
    return place->type->data || isFixedField(*place);
  }
  case StmtKind::Blit: return holdsRecords(stmt.as<Blit>().target);
  case StmtKind::Fill: return holdsRecords(stmt.as<Fill>().target);
  case StmtKind::Wipe: return holdsRecords(stmt.as<Wipe>().target);
  default: return false;
  }
}

bool isProcedural(const Stmt &stmt) {
  switch (stmt.kind) {
  case StmtKind::Assign: return !assignedLocal(stmt);
  case StmtKind::Abort: return !stmt.as<Abort>().unreachable;
  case StmtKind::Declare:
  case StmtKind::Evaluate:
  case StmtKind::If:
  case StmtKind::Scope:
  case StmtKind::Return:
  case StmtKind::Assert:
  case StmtKind::Comment: return false;
  default: return true;
  }
}

/// An undefined record is cleared in C, so it may hold a null too.
bool mayBeNull(const Expr &expr, TypeKind kind) {
  return (expr.kind == ExprKind::Null && expr.type->kind == kind) ||
         (expr.kind == ExprKind::Undefined && expr.type->kind != TypeKind::Scalar);
}

bool isPointerPredicate(const Expr &expr) {
  return expr.kind >= ExprKind::Valid && expr.kind <= ExprKind::Fresh;
}

} // namespace

bool hasContract(const Function &function) {
  const Contract &contract = function.contract;
  return !contract.preconditions.empty() || !contract.postconditions.empty() ||
         !contract.frees.empty() || !contract.decreases.empty() || contract.modifiesClause ||
         contract.separateClause;
}

bool equatesPointers(const Expr *formula) {
  return anyNode(formula, [](const Expr &expr) {
    return (expr.isBinary(Operator::Equal) || expr.isBinary(Operator::NotEqual)) &&
           llvm::all_of(expr.operands(), [](const Expr *side) {
             return side->type->isPointer() && side->kind != ExprKind::Null;
           });
  });
}

Plan::Plan(const Program &program, const Facts &facts, const SourceSet &sources)
    : program_(program), sources_(sources), startUp_(findStartUp(program)),
      functions_(program.functions.size()) {
  Callees callees(functions_.size());
  for (const auto &function : program.functions)
    scan(*function, callees[function->id]);
  FunctionPlan unused;
  std::vector<uint32_t> noCallees;
  for (const auto &global : program.globals) {
    if (global->value)
      walkExpr(global->value, [&](const Expr &expr) {
        scanExpr(expr, unused, noCallees);
        if (expr.kind == ExprKind::Cast && expr.type->isPointer() &&
            expr.operand(0)->type->isPointer() &&
            !sameRepresentation(*expr.type, *expr.operand(0)->type) &&
            (!global->attributes.has(AttributeKind::Macro) || global->isArray))
          constantCasts_.push_back(&expr);
      });
    if (global->isArray && !global->immutableElements && facts.isReadOnly(*global))
      privateTables_.insert(global.get());
  }
  for (const Type *element : castFromAny_)
    if (castToAny_.size() > castToAny_.count(element))
      addParts(element, misaligned_);
  // C clears only the first case of an undefined union.
  for (const Type *type : undefined_)
    if (type->isUnion() && !type->data->fields.empty())
      writtenCases_.insert({type, type->data->caseOfField(0)});
  Layout layout;
  for (const Type *element : castToAny_)
    if (element)
      alignmentOfAny_ = std::min(alignmentOfAny_, layout.alignmentOf(*element));
  reinterpreted_ = misaligned_;
  for (const auto &data : program.dataTypes)
    if (data->type && data->type->isUnion() && data->cases.size() > 1)
      addParts(data->type, reinterpreted_);
  exposesFixedFields_ |= !reinterpreted_.empty();
  hidesPointers_ = llvm::any_of(reinterpreted_, std::mem_fn(&Type::isPointer));
  dropsConst_ |= usesImmutables_ && (hidesPointers_ || !program.immutableTypesHold);
  findInterface();
  for (const auto &[caller, type] : indirectCalls_) {
    for (const Function *target : targetsOf(*type))
      callees[caller].push_back(target->id);
    functions_[caller].reachesOutside |= isOpen(*type);
    functions_[caller].followsPointers |= isOpen(*type);
    functions_[caller].overwritesRecords |= isOpen(*type);
  }
  for (const auto &function : program.functions)
    for (const Variable &parameter : function->parameters())
      if (!function->hasBody() && !callbacksIn(*parameter.type).empty())
        functions_[function->id].overwritesRecords = true;
  findCallers(callees);
  chooseTreatments(callees);
  propagate(callees);
}

void Plan::scan(const Function &function, std::vector<uint32_t> &callees) {
  FunctionPlan &plan = functions_[function.id];
  forEachFormula(function, [&](Expr *formula) { scanFormula(formula); });
  // Such an equation lets code write the field through a pointer that C code made.
  for (const Clause &clause : function.contract.preconditions)
    exposesFixedFields_ |=
        equatesPointers(clause.expr) && anyNode(clause.expr, mayPointToFixedField);
  if (!function.hasBody()) {
    const Contract &contract = function.contract;
    plan.reachesOutside = !contract.modifiesClause &&
                          !function.attributes.has(AttributeKind::Pure) &&
                          !function.attributes.has(AttributeKind::NoReturn);
    plan.overwritesRecords = plan.reachesOutside || !contract.modifies.empty();
    plan.isProcedural = true;
    plan.followsPointers =
        !isBuiltIn(function.range) &&
        (plan.reachesOutside || llvm::any_of(function.parameters(), [](const Variable &parameter) {
           const Type &type = *parameter.type;
           return mayHoldPointers(type.isPointer() ? *type.element : type);
         }));
    plan.allocatesUnset = !contract.normal->onExit.fresh.empty();
    plan.trustsExtents =
        llvm::any_of(contract.normal->onExit.extents, [&](const StatedExtent &extent) {
          const Expr &path = *extent.pointer();
          return path.kind == ExprKind::Local && function.isParameter(path.local);
        });
    return;
  }
  plan.isProcedural =
      llvm::any_of(function.locals, [](const Variable &local) { return local.addressTaken; });
  walkStatements(function.body, [&](Stmt &stmt) {
    const Expr *variable = assignedLocal(stmt);
    if (!variable)
      plan.overwritesRecords |= overwritesRecord(stmt);
    else if (function[variable->local].addressTaken)
      plan.overwritesOwnRecords |= overwritesRecord(stmt);
    plan.isProcedural |= isProcedural(stmt);
    plan.reallocates |= stmt.kind == StmtKind::Reallocate;
    if (const auto *assign = stmt.dynCast<Assign>())
      for (const Expr *part = assign->place; part->kind == ExprKind::Field; part = part->operand(0))
        if (const Type *whole = part->operand(0)->type; whole->isUnion())
          writtenCases_.insert({whole, whole->data->caseOfField(part->member)});
    if (const auto *assume = stmt.dynCast<Assume>())
      plan.trustsExtents |= anyNode(assume->formula, isExtentPredicate);
    const auto *wipe = stmt.dynCast<Wipe>();
    clearsAddresses_ |= wipe && wipe->target->type->element->kind != TypeKind::Scalar;
    if (const auto *made = stmt.dynCast<Allocate>();
        made && !made->fill && made->elements.empty()) {
      plan.allocatesUnset |= made->storage == Storage::Heap;
      clearsAddresses_ |= made->storage == Storage::Static;
    }
  });
  walkExprs(function.body, [&](const Expr &expr) { scanExpr(expr, plan, callees); });
}

void Plan::scanExpr(const Expr &expr, FunctionPlan &plan, std::vector<uint32_t> &callees) {
  plan.describesPointers |= isPointerPredicate(expr);
  plan.looksBack |= expr.kind == ExprKind::Old || expr.kind == ExprKind::Fresh;
  scanNull(expr);
  usesImmutables_ |= expr.type->isPointer() && expr.type->pointer == PointerKind::Immutable;
  switch (expr.kind) {
  case ExprKind::Call: return callees.push_back(expr.function->id);
  case ExprKind::CallIndirect:
    plan.isProcedural = true;
    indirectCalls_.emplace_back(&plan - functions_.data(), expr.operand(0)->type);
    return;
  case ExprKind::FunctionAddress:
    if (const std::pair<const Function *, const Type *> entry(expr.function, expr.type);
        !llvm::is_contained(addressed_, entry))
      addressed_.push_back(entry);
    return;
  case ExprKind::Cast: {
    const Type &from = *expr.operand(0)->type;
    scanCast(from, *expr.type);
    plan.readsAddresses |= from.isPointer() && expr.type->isInteger();
    if (from.isPointer() && from.element->kind == TypeKind::Any)
      plan.castsFromAny |=
          bitFor(llvm::find(castFromAny_, expr.type->element) - castFromAny_.begin());
    return;
  }
  case ExprKind::Construct:
    if (expr.type->isUnion())
      writtenCases_.insert({expr.type, expr.member});
    return;
  case ExprKind::Undefined: return addParts(expr.type, undefined_);
  case ExprKind::AddressOf: exposesFixedFields_ |= isFixedField(*expr.operand(0)); return;
  default: return;
  }
}

void Plan::scanNull(const Expr &expr) {
  makesNullFunctions_ |= mayBeNull(expr, TypeKind::Function);
  makesNullStrings_ |= mayBeNull(expr, TypeKind::String) ||
                       (expr.kind == ExprKind::Cast && expr.type->kind == TypeKind::String);
}

void Plan::scanFormula(Expr *formula) {
  walkExpr(formula, [&](const Expr &expr) {
    scanNull(expr);
    if (expr.kind == ExprKind::Call)
      functions_[expr.function->id].isUsedInFormulas = true;
    if (expr.kind == ExprKind::Cast)
      scanCast(*expr.operand(0)->type, *expr.type);
  });
}

void Plan::scanCast(const Type &from, const Type &to) {
  castsFunctions_ |= from.kind == TypeKind::Function || to.kind == TypeKind::Function;
  if (!to.isPointer())
    return;
  dropsConst_ |= isWritable(to.pointer) && !(from.isPointer() && isWritable(from.pointer));
  if (from.isPointer() && from.element == to.element)
    return;
  if (to.element->kind == TypeKind::Any)
    sourcesOfAny_.insert(&from);
  if (to.element->kind == TypeKind::Any)
    castToAny_.insert(from.element);
  else if (from.isPointer() && from.element->kind == TypeKind::Any)
    castFromAny_.insert(to.element);
  else
    addParts(to.element, misaligned_);
}

void Plan::findInterface() {
  llvm::DenseSet<const Type *> shared = reinterpreted_;
  for (const Type *element : castFromAny_)
    addParts(element, shared);
  for (const Type *element : castToAny_)
    addParts(element, shared);
  for (const auto &function : program_.functions)
    if (!function->hasBody() || (function->kind == FunctionKind::Defined && function->isExported()))
      for (uint32_t i = 0; i <= function->parameterCount; ++i)
        addParts(function->locals[i].type, shared);
  for (const auto &global : program_.globals)
    if (global->isExternal || global->placement.visibility != Visibility::Private)
      addParts(global->variable.type, shared);
  for (const Type *type : shared)
    if (type->kind == TypeKind::Function)
      openFunctionTypes_.push_back(type);
}

void Plan::propagate(const Callees &callees) {
  uint32_t component = 0;
  forEachComponent(callees, [&](llvm::ArrayRef<uint32_t> members, bool hasCycle) {
    ++component;
    Behaviour all{.overwritesRecords = exposesFixedFields_, .isProcedural = hasCycle};
    const auto absorb = [&](uint32_t id) {
      const FunctionPlan &one = functions_[id];
      all.reachesOutside |= one.reachesOutside && !program_.functions[id]->contract.modifiesClause;
      all.overwritesRecords |= one.overwritesRecords;
      all.isProcedural |= one.isProcedural;
      all.allocatesUnset |= one.allocatesUnset;
      all.reallocates |= one.reallocates;
      all.followsPointers |= one.followsPointers;
      all.readsAddresses |= one.readsAddresses;
      all.trustsExtents |= one.trustsExtents;
      all.castsFromAny |= one.castsFromAny;
      all.describesPointers |= one.describesPointers;
      all.looksBack |= one.looksBack;
    };
    for (const uint32_t member : members) {
      absorb(member);
      llvm::for_each(callees[member], absorb);
    }
    for (const uint32_t member : members) {
      FunctionPlan &one = functions_[member];
      one.component = component;
      one.isRecursive = hasCycle;
      static_cast<Behaviour &>(one) = all;
    }
    if (members.size() > 1 && program_.functions[members.front()]->kind == FunctionKind::Spec)
      if (const std::optional<uint32_t> head = onEveryCycle(callees, members))
        for (const uint32_t member : members)
          functions_[member].isRecursive = member == *head;
  });
}

void Plan::findCallers(const Callees &callees) {
  for (const std::vector<uint32_t> &called : callees)
    for (const uint32_t callee : called)
      functions_[callee].isCalled = true;
  for (const auto &function : program_.functions) {
    FunctionPlan &plan = functions_[function->id];
    plan.isCalled |= function->addressTaken;
    lendsPointers_ |= plan.isCalled && !function->hasBody() && !isBuiltIn(function->range) &&
                      llvm::any_of(function->parameters(), [](const Variable &parameter) {
                        return parameter.type->isPointer() || parameter.type->data;
                      });
    callsWritingExternal_ |= plan.isCalled && !function->hasBody() && !isBuiltIn(function->range) &&
                             (plan.allocatesUnset || !function->contract.modifies.empty());
    dropsConst_ |= usesImmutables_ && plan.isCalled && !function->hasBody() &&
                   !isBuiltIn(function->range) && mayDropConst(*function);
    if (isMain(*function))
      main_ = function.get();
    plan.runsFirst = startUp_ ? isStartUp(*function) : function.get() == main_ && !plan.isCalled;
  }
}

void Plan::chooseTreatments(Callees callees) {
  const auto hasNoProof = [&](const Function &function) {
    return isExtracted(function.range) || isBuiltIn(function.range);
  };
  for (const auto &function : program_.functions) {
    FunctionPlan &plan = functions_[function->id];
    plan.isInlined = function->kind == FunctionKind::Defined && !hasContract(*function) &&
                     !isStartUp(*function) &&
                     (!function->isExported() || function->generated || hasNoProof(*function));
    if (!plan.isInlined)
      callees[function->id].clear();
  }
  // A cycle with no contract anywhere on it cannot be unfolded.
  forEachComponent(callees, [&](llvm::ArrayRef<uint32_t> members, bool hasCycle) {
    for (const uint32_t member : members)
      functions_[member].isInlined &= !hasCycle;
  });
  for (const auto &function : program_.functions) {
    FunctionPlan &plan = functions_[function->id];
    plan.isProved = function->kind == FunctionKind::Defined && !plan.isInlined &&
                    (hasContract(*function) || !hasNoProof(*function) || isStartUp(*function));
    // A body that nothing proves is trusted like C code with no contract.
    plan.reachesOutside |= function->kind == FunctionKind::Defined && !plan.isInlined &&
                           !plan.isProved && function->effects.writes;
  }
  for (const auto &[function, type] : addressed_)
    functions_[function->id].isProved |=
        function->hasBody() && isOpen(*type) && !hasNoProof(*function);
}

llvm::SmallVector<const Function *, 4> Plan::targetsOf(const Type &type) const {
  llvm::SmallVector<const Function *, 4> targets;
  for (const auto &[function, itsType] : addressed_)
    if (isInterchangeable(type, *itsType) && !llvm::is_contained(targets, function))
      targets.push_back(function);
  return targets;
}

llvm::SmallVector<const Function *, 4> Plan::callbacksIn(const Type &type) const {
  llvm::SmallVector<const Function *, 4> callbacks;
  if (addressed_.empty())
    return callbacks;
  llvm::DenseSet<const Type *> parts;
  addParts(&type, parts);
  if (llvm::any_of(parts, isPointerToAny))
    for (const Type *source : sourcesOfAny_)
      addParts(source, parts);
  for (const auto &entry : addressed_)
    if (llvm::any_of(parts,
                     [&](const Type *part) { return isInterchangeable(*part, *entry.second); }))
      callbacks.push_back(entry.first);
  return callbacks;
}

llvm::SmallVector<const Type *, 4> Plan::castsFromAny(const Function *function) const {
  llvm::SmallVector<const Type *, 4> types;
  for (size_t i = 0; i < castFromAny_.size(); ++i)
    if (!function || ((*this)[*function].castsFromAny & bitFor(i)) != 0)
      types.push_back(castFromAny_[i]);
  return types;
}

bool Plan::mayForge(const Type &from, const Type &to) const {
  if (to.kind != TypeKind::String && to.kind != TypeKind::Function)
    return false;
  const auto differs = [&](const Type *source) { return !isInterchangeable(*source, to); };
  if (!isPointerToAny(&from))
    return differs(&from);
  return llvm::any_of(sourcesOfAny_, differs) || llvm::any_of(reinterpreted_, isPointerToAny);
}

bool Plan::isOpen(const Type &type) const {
  return castsFunctions_ || llvm::any_of(openFunctionTypes_, [&](const Type *open) {
           return sameRepresentation(type, *open);
         });
}

bool Plan::describesPointers(const Expr *formula) const {
  return anyNode(formula, [&](const Expr &expr) {
    return isPointerPredicate(expr) ||
           (expr.kind == ExprKind::Call && (*this)[*expr.function].describesPointers);
  });
}

bool Plan::isExtracted(Range range) const {
  const SourceFile *file = sources_.fileOf(range);
  return file && file->hasPlaces();
}

bool Plan::isBuiltIn(Range range) const {
  const SourceFile *file = sources_.fileOf(range);
  return file && file->path().starts_with("<built-in>/");
}

} // namespace kc::verify
