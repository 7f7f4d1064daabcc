#include "passes/contracts/pointer_claims.h"

#include "ast/core/formulas.h"
#include "ast/support/limits.h"
#include "passes/contracts/expansion.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::contracts {

using namespace core;

namespace {

/// Finds the variables that formulas compare with null, also under other names.
class NullTests {
public:
  void scan(const Function &owner, const Expr *formula) {
    pending_.emplace_back(&owner, formula);
    while (!pending_.empty()) {
      const auto [function, next] = pending_.pop_back_val();
      anyNode(next, [&, function = function](const Expr &node) {
        read(*function, node);
        return false;
      });
    }
    while (!tested_.empty()) {
      const Name name = tested_.pop_back_val();
      if (nullable_.insert(name).second)
        llvm::append_range(tested_, givenTo_.lookup(name));
    }
  }

  bool isNullable(const Function &owner, uint32_t local) const {
    return nullable_.contains({&owner, local});
  }

private:
  using Name = std::pair<const Function *, uint32_t>;

  static std::optional<Name> nameOf(const Function &owner, const Expr *value) {
    if (value && value->kind == ExprKind::Old)
      value = value->operand(0);
    if (value && value->kind == ExprKind::Local)
      return Name{&owner, indexOf(value->local)};
    return std::nullopt;
  }

  void read(const Function &owner, const Expr &node) {
    const auto give = [&](const Expr *value, Name variable) {
      if (const auto name = nameOf(owner, value))
        (nullable_.contains(variable) ? tested_ : givenTo_[variable]).push_back(*name);
    };
    for (const Operator op : {Operator::Equal, Operator::NotEqual})
      if (const auto name = nameOf(owner, pointerComparedWithNull(node, op)))
        tested_.push_back(*name);
    if (node.kind == ExprKind::Bind)
      give(node.operand(0), {&owner, indexOf(node.local)});
    if (node.kind != ExprKind::Call || !formulaOf(*node.function))
      return;
    for (uint32_t i = 0; i < node.operandCount; ++i)
      give(node.operand(i), {node.function, i});
    if (seen_.insert(node.function).second)
      pending_.emplace_back(node.function, formulaOf(*node.function));
  }

  llvm::SmallVector<std::pair<const Function *, const Expr *>, 2> pending_;
  llvm::DenseSet<const Function *> seen_;
  llvm::SmallVector<Name, 2> tested_;
  llvm::DenseMap<Name, llvm::SmallVector<Name, 2>> givenTo_;
  llvm::DenseSet<Name> nullable_;
};

/// Whether `path` is `holder`, or is loaded through it.
bool isReachedFrom(const Expr *path, const Expr *holder) {
  return samePath(path, holder) ||
         (path->operandCount > 0 && isReachedFrom(path->operand(0), holder));
}

/// Splits clauses into the parts that hold under a known condition. It reads nothing from a part
/// that it cannot split, but for noting that the part may state extents.
class ClaimReader {
public:
  ClaimReader(const Function &function, const Specs &specs, Builder &builder)
      : function_(function), specs_(specs), builder_(builder) {}

  void readReferences(llvm::ArrayRef<LocalId> nullable) {
    for (uint32_t i = 0; i < function_.parameterCount; ++i) {
      const Variable &parameter = function_.locals[i];
      if (!parameter.type->isPointer() || parameter.type->pointer != PointerKind::Reference)
        continue;
      Expr *pointer = builder_.local(function_, LocalId{i}, parameter.range);
      Guard guard;
      if (llvm::is_contained(nullable, LocalId{i}))
        guard = {Guard::Kind::UnlessNull,
                 builder_.binary(Operator::NotEqual, pointer,
                                 builder_.expr(ExprKind::Null, pointer->type, {}), {})};
      Expr *one = builder_.integer(builder_.types.scalar(Scalar::Int), 1, {});
      extents_.push_back(
          {builder_.expr(ExprKind::Valid, builder_.types.boolean(), {}, {pointer, one}), guard});
    }
  }

  void read(llvm::ArrayRef<Clause> clauses) {
    for (const Clause &clause : clauses) {
      clause_ = clause.range;
      read(clause.expr);
    }
  }

  /// The pointer parameters, and the fields that have a stated extent or are freed.
  void readSeparate(Range clause) {
    llvm::SmallVector<Expr *, 8> members;
    for (uint32_t i = 0; i < function_.parameterCount; ++i)
      if (function_.locals[i].type->isPointer())
        members.push_back(builder_.local(function_, LocalId{i}, function_.locals[i].range));
    const auto addField = [&](Expr *path) {
      if (path->operandCount > 0 && isPath(function_, path) &&
          llvm::none_of(members, [&](const Expr *member) { return samePath(member, path); }))
        members.push_back(path);
    };
    for (const StatedExtent &extent : extents_)
      addField(extent.pointer());
    for (const Clause &freed : function_.contract.frees)
      addField(freed.expr);
    separations_.push_back({Separation::Kind::WhereWritten, builder_.arena.copy(members), clause});
  }

  PointerClaims claims() {
    Arena &arena = builder_.arena;
    return {arena.copy(extents_), arena.copy(unstated_), arena.copy(separations_),
            arena.copy(fresh_)};
  }

private:
  /// A formula, and the value that it has.
  struct Condition {
    Expr *formula;
    bool holds;
  };

  void read(Expr *formula) {
    const auto operand = [&](size_t i) { return formula->operand(i); };
    if (formula->isBinary(Operator::And)) {
      read(operand(0));
      read(operand(1));
    } else if (formula->kind == ExprKind::Bind) {
      noteUnstated(operand(0));
      values_[indexOf(formula->local)] = operand(0);
      lets_.push_back(formula);
      read(operand(1));
      lets_.pop_back();
    } else if (formula->isBinary(Operator::Implies)) {
      noteUnstated(operand(0));
      readUnder({operand(0), true}, operand(1));
    } else if (formula->kind == ExprKind::Conditional) {
      noteUnstated(operand(0));
      readUnder({operand(0), true}, operand(1));
      readUnder({operand(0), false}, operand(2));
    } else if (formula->isBinary(Operator::Or)) {
      // A side holds if the other does not. Where both speak of memory, nobody can tell which.
      const bool isOpen = specs_.describesMemory(operand(1)) && specs_.describesMemory(operand(0));
      for (size_t side = 0; side < 2; ++side)
        readUnder(isOpen ? Condition{operand(side), true} : Condition{operand(1 - side), false},
                  operand(side));
    } else {
      readPredicate(formula);
    }
  }

  void readUnder(Condition condition, Expr *formula) {
    conditions_.push_back(condition);
    read(formula);
    conditions_.pop_back();
  }

  void readPredicate(Expr *formula) {
    const bool isOfPath = (isExtentPredicate(*formula) || formula->kind == ExprKind::Fresh) &&
                          isPath(function_, formula->operand(0));
    if (isOfPath && isExtentPredicate(*formula)) {
      Expr *pointer = formula->operand(0);
      Expr *valid = builder_.expr(formula->kind, formula->type, formula->range,
                                  {pointer, closed(formula->operand(1))});
      extents_.push_back({valid, guardFor(pointer), clause_});
      return noteUnstated(formula->operand(1));
    }
    if (isOfPath)
      fresh_.push_back({formula->operand(0), guardFor(formula->operand(0))});
    if (isSeparationPredicate(*formula) && conditions_.empty()) {
      llvm::SmallVector<Expr *, 4> locations;
      for (Expr *location : formula->operands())
        if (Expr *same = closedLocation(location))
          locations.push_back(same);
      if (locations.size() > 1)
        separations_.push_back({formula->kind == ExprKind::Disjoint
                                    ? Separation::Kind::Disjoint
                                    : Separation::Kind::EqOrDisjoint,
                                builder_.arena.copy(locations), clause_});
    }
    noteUnstated(formula);
  }

  Guard guardFor(const Expr *pointer) {
    Guard guard;
    for (const auto &[formula, holds] : conditions_) {
      const Expr *tested =
          pointerComparedWithNull(*formula, holds ? Operator::NotEqual : Operator::Equal);
      guard.kind =
          std::max(guard.kind, tested && isReachedFrom(pointer, tested) ? Guard::Kind::UnlessNull
                                                                        : Guard::Kind::Sometimes);
      Expr *next = holds ? formula : builder_.unary(Operator::Not, formula, formula->range);
      guard.condition =
          guard.condition ? builder_.binary(Operator::And, guard.condition, next, {}) : next;
    }
    if (guard.condition)
      guard.condition = closed(guard.condition);
    return guard;
  }

  /// The value, under those of the enclosing `let`s that it needs.
  Expr *closed(Expr *value) {
    llvm::SmallDenseSet<uint32_t, 8> needed;
    const auto need = [&](Expr *tree) {
      walkExpr(tree, [&](const Expr &node) {
        if (node.kind == ExprKind::Local)
          needed.insert(indexOf(node.local));
        if (++visitedNodes_ > limits::expandedFormulas)
          throw TooLarge{clause_};
      });
    };
    need(value);
    for (const Expr *let : llvm::reverse(lets_))
      if (needed.contains(indexOf(let->local))) {
        need(let->operand(0));
        value = builder_.expr(ExprKind::Bind, value->type, value->range, {let->operand(0), value});
        value->local = let->local;
      }
    return value;
  }

  /// Null if its pointer depends on a `let`, which would hide the form of the location.
  Expr *closedLocation(Expr *location) {
    Expr *pointer = pointerOfLocation(location);
    if (closed(pointer) != pointer)
      return nullptr;
    if (location == pointer)
      return location;
    return builder_.expr(ExprKind::Span, location->type, location->range,
                         {pointer, closed(location->operand(1)), closed(location->operand(2))});
  }

  void noteUnstated(Expr *formula) {
    if (formula->kind == ExprKind::Bind)
      values_[indexOf(formula->local)] = formula->operand(0);
    if (specs_.summaryOf(*formula).statesExtents)
      for (Expr *operand : formula->operands())
        notePathsIn(operand, true, !isExtentPredicate(*formula));
    for (Expr *operand : formula->operands())
      noteUnstated(operand);
  }

  /// Of the paths that a pointer, or the pointers in a record, may be made from.
  void notePathsIn(Expr *value, bool ofItself, bool ofContents) {
    if (value->type->kind == TypeKind::Scalar)
      return;
    if (++visitedNodes_ > limits::expandedFormulas)
      throw TooLarge{clause_};
    if (isPath(function_, value))
      return unstated_.push_back({value, ofItself, ofContents || !value->type->isPointer()});
    if (value->kind == ExprKind::Local) {
      if (Expr *bound = values_.lookup(indexOf(value->local)))
        notePathsIn(bound, ofItself, ofContents);
    } else if (value->kind == ExprKind::Index) {
      notePathsIn(value->operand(0), false, true);
    } else if (value->kind == ExprKind::AddressOf || value->kind == ExprKind::Decay) {
      Expr *root = rootOfPlace(value->operand(0));
      notePathsIn(root->kind == ExprKind::Index ? root->operand(0) : root, ofItself, ofContents);
    } else {
      for (Expr *operand : value->operands())
        notePathsIn(operand, ofItself || value->isCall(), ofContents || value->isCall());
    }
  }

  const Function &function_;
  const Specs &specs_;
  Builder &builder_;
  Range clause_;
  llvm::SmallVector<Condition, 4> conditions_;
  /// The Binds around the part that is being read, and the value of each that has been seen.
  llvm::SmallVector<const Expr *, 4> lets_;
  llvm::DenseMap<uint32_t, Expr *> values_;
  size_t visitedNodes_ = 0;

  llvm::SmallVector<StatedExtent, 8> extents_;
  llvm::SmallVector<UnstatedExtent, 2> unstated_;
  llvm::SmallVector<Separation, 4> separations_;
  llvm::SmallVector<FreshPointer, 2> fresh_;
};

} // namespace

llvm::ArrayRef<LocalId> nullableParameters(const Function &function, Arena &arena) {
  NullTests tests;
  for (const auto clauses : {function.contract.preconditions, function.contract.postconditions})
    for (const Clause &clause : clauses)
      tests.scan(function, clause.expr);
  llvm::SmallVector<LocalId, 4> nullable;
  for (uint32_t i = 0; i < function.parameterCount; ++i)
    if (tests.isNullable(function, i))
      nullable.push_back(LocalId{i});
  return arena.copy(nullable);
}

const NormalContract *listPointerClaims(const Function &function, llvm::ArrayRef<LocalId> nullable,
                                        const Specs &specs, Builder &builder) {
  const Contract &contract = function.contract;
  ClaimReader onEntry(function, specs, builder);
  onEntry.readReferences(nullable);
  onEntry.read(contract.preconditions);
  if (contract.separateClause)
    onEntry.readSeparate(*contract.separateClause);
  ClaimReader onExit(function, specs, builder);
  onExit.read(contract.postconditions);
  return builder.arena.make<NormalContract>(
      NormalContract{onEntry.claims(), onExit.claims(), nullable});
}

} // namespace kc::contracts
