// Checks a contract's `requires` and `separate` when the function starts. What cannot be computed,
// such as the true length of a buffer, is taken on trust.
#include "ast/core/walk.h"
#include "passes/checks/checks.h"
#include "passes/checks/machine_formula.h"

#include <fmt/format.h>

namespace kc::checks {

using namespace core;

namespace {

/// Code that is true only where a formula has a given value; null if it never can tell.
struct Evidence {
  Expr *code = nullptr;
  /// It is true wherever the formula has that value.
  bool isExact = false;
};

/// Evaluating it is safe only where the formula around it says so.
bool isPartial(const Expr *code) {
  return anyNode(code, [](const Expr &node) {
    return node.kind == ExprKind::Index || node.kind == ExprKind::Offset ||
           node.kind == ExprKind::Field ||
           (node.kind == ExprKind::Binary &&
            (node.op == Operator::Divide || node.op == Operator::Remainder || isShift(node.op)));
  });
}

class EntryChecker {
public:
  EntryChecker(Function &function, Checks &checks)
      : function_(function), checks_(checks), builder_(checks.builder),
        machine_(function, checks.builder) {}

  std::vector<Stmt *> run() {
    std::vector<Stmt *> body;
    for (const Clause &clause : function_.contract.preconditions)
      checkClause(clause.expr, body);
    if (function_.contract.separateClause)
      checkSeparate(*function_.contract.separateClause, body);
    return body;
  }

private:
  void checkClause(const Expr *formula, std::vector<Stmt *> &into) {
    if (formula->isBinary(Operator::And)) {
      checkClause(formula->operand(0), into);
      checkClause(formula->operand(1), into);
      return;
    }
    // The range of a `let` ends before its body.
    const Expr *last = formula;
    while (last->kind == ExprKind::Bind)
      last = last->operand(1);
    const std::string text =
        checks_.textOf({formula->range.begin, std::max(formula->range.end, last->range.end)});
    setFailure(formula->range, text.empty() ? Facts::textOf(function_, formula) : text);
    const Expr *expanded = machine_.expanded(formula);
    allowsNull_ |= anyNode(expanded, [](const Expr &node) { return node.kind == ExprKind::Null; });
    check(expanded, into);
  }

  void checkSeparate(Range clause, std::vector<Stmt *> &into) {
    const Interface interface = checks_.facts.interfaceOf(function_);
    for (const Interface::Separation &pair : interface.apart) {
      if (pair.clause != clause || pair.mayBeEqual || pair.a.deep || pair.b.deep)
        continue;
      setFailure(clause,
                 fmt::format("{} and {} to be separate", Facts::textOf(function_, pair.a.expr),
                             Facts::textOf(function_, pair.b.expr)));
      Expr *overlap = overlapOf(pair.a.expr, pair.b.expr);
      if (overlap && allowsNull_)
        overlap = whereHoldersExist(pair.a.expr, whereHoldersExist(pair.b.expr, overlap));
      abortIf(overlap, into);
    }
  }

  void setFailure(Range range, const std::string &requirement) {
    range_ = range;
    failure_ = fmt::format("{}: {} requires {}", checks_.placeOf(range), function_.name.name.view(),
                           requirement);
  }

  void addIf(Expr *condition, llvm::ArrayRef<Stmt *> body, std::vector<Stmt *> &into) {
    const std::array branches{Branch{condition, builder_.block(body)}};
    into.push_back(builder_.stmt(If{range_, builder_.arena.copy(branches), {}}));
  }

  void abortIf(Expr *condition, std::vector<Stmt *> &into) {
    if (condition)
      addIf(condition, builder_.stmt(Abort{range_, builder_.arena.save(failure_)}), into);
  }

  /// Of a formula that must hold wherever the statements run.
  void check(const Expr *formula, std::vector<Stmt *> &into) {
    std::vector<Stmt *> inner;
    const bool isImplication = formula->isBinary(Operator::Implies);
    if (formula->isBinary(Operator::And)) {
      check(formula->operand(0), into);
      check(formula->operand(1), into);
    } else if (formula->kind == ExprKind::Forall) {
      For *loop = machine_.loopOf(*formula);
      if (loop)
        check(formula->operand(2), inner);
      if (inner.empty())
        return;
      loop->body = builder_.block(inner);
      into.push_back(loop);
    } else if ((isImplication || formula->isBinary(Operator::Or)) &&
               anyNode(formula, [](const Expr &node) { return node.kind == ExprKind::Forall; })) {
      Expr *applies = evidenceThat(formula->operand(0), isImplication).code;
      if (applies)
        check(formula->operand(1), inner);
      if (!inner.empty())
        addIf(applies, inner, into);
    } else {
      abortIf(evidenceThat(formula, false).code, into);
    }
  }

  Evidence evidenceThat(const Expr *formula, bool holds) {
    if (formula->kind == ExprKind::Unary && formula->op == Operator::Not)
      return evidenceThat(formula->operand(0), !holds);
    if (formula->kind == ExprKind::Binary && isShortCircuit(formula->op)) {
      const Evidence left =
          evidenceThat(formula->operand(0), holds != (formula->op == Operator::Implies));
      const Evidence right = evidenceThat(formula->operand(1), holds);
      return holds == (formula->op == Operator::And) ? both(left, right) : either(left, right);
    }
    if (Expr *code = machine_.value(formula))
      return {holds ? code : builder_.negation(code), true};
    return {holds ? nullptr : breachOf(*formula)};
  }

  Evidence both(Evidence a, Evidence b) {
    if (!a.code || !b.code)
      return {};
    return {builder_.binary(Operator::And, a.code, b.code, {}), a.isExact && b.isExact};
  }

  Evidence either(Evidence a, Evidence b) {
    if (!b.code || (!a.isExact && isPartial(b.code)))
      return {a.code};
    if (!a.code)
      return {b.code};
    return {builder_.binary(Operator::Or, a.code, b.code, {}), a.isExact && b.isExact};
  }

  /// Of a predicate about memory.
  Expr *breachOf(const Expr &predicate) {
    if (predicate.kind == ExprKind::Valid || predicate.kind == ExprKind::ValidBytes) {
      Expr *pointer = machine_.value(predicate.operand(0));
      Expr *zero = builder_.integer(checks_.scalar(Scalar::Int), 0, {});
      Expr *count = builder_.cast(predicate.operand(1), zero->type, {});
      Expr *isNeeded = machine_.value(builder_.binary(Operator::Greater, count, zero, {}));
      return both({pointer ? comparedWithNull(Operator::Equal, pointer) : nullptr}, {isNeeded})
          .code;
    }
    if (predicate.kind != ExprKind::Disjoint && predicate.kind != ExprKind::EqOrDisjoint)
      return nullptr;
    constexpr size_t mostLocations = 16;
    const llvm::ArrayRef<Expr *> locations = predicate.operands().take_front(mostLocations);
    Expr *any = nullptr;
    for (size_t i = 0; i < locations.size(); ++i)
      for (const Expr *other : locations.drop_front(i + 1)) {
        Expr *overlap = overlapOf(locations[i], other);
        if (overlap && predicate.kind == ExprKind::EqOrDisjoint) {
          Expr *differ = builder_.binary(Operator::NotEqual, checks_.asBytes(startOf(locations[i])),
                                         checks_.asBytes(startOf(other)), {});
          overlap = builder_.binary(Operator::And, differ, overlap, {});
        }
        any = either({any, true}, {overlap}).code;
      }
    return any;
  }

  Expr *comparedWithNull(Operator op, Expr *pointer) {
    return builder_.binary(op, pointer, builder_.expr(ExprKind::Null, pointer->type, {}), {});
  }

  /// The test, made only if the records that lead to the pointer are there.
  Expr *whereHoldersExist(const Expr *pointer, Expr *test) {
    if (pointer->kind == ExprKind::Index)
      test = builder_.binary(
          Operator::And, comparedWithNull(Operator::NotEqual, builder_.clone(pointer->operand(0))),
          test, {});
    return pointer->operandCount == 0 ? test : whereHoldersExist(pointer->operand(0), test);
  }

  Expr *overlapOf(const Expr *a, const Expr *b) {
    const std::array parts{startOf(a), bytesOf(a), startOf(b), bytesOf(b)};
    if (llvm::is_contained(parts, nullptr))
      return nullptr;
    return checks_.overlap(parts[0], parts[1], parts[2], parts[3]);
  }

  Expr *startOf(const Expr *location) {
    if (location->kind != ExprKind::Span)
      return machine_.value(location);
    Expr *pointer = machine_.value(location->operand(0));
    Expr *start = machine_.integer(location->operand(1));
    if (!pointer || !start || start->isInteger(0))
      return start ? pointer : nullptr;
    // Nothing may be added to null.
    return builder_.expr(ExprKind::Conditional, pointer->type, {},
                         {comparedWithNull(Operator::Equal, builder_.clone(pointer)),
                          builder_.clone(pointer),
                          builder_.expr(ExprKind::Offset, pointer->type, {}, {pointer, start})});
  }

  Expr *bytesOf(const Expr *location) {
    const Type *u64 = checks_.scalar(Scalar::U64);
    const Type *element = location->type->element;
    bool inBytes = element->kind == TypeKind::Any || element->is(Scalar::U8);
    Expr *count = nullptr;
    if (location->kind == ExprKind::Span || location->kind == ExprKind::Slice) {
      count = machine_.count(location->operand(2));
    } else if (location->kind == ExprKind::Decay) {
      count = builder_.integer(u64, location->operand(0)->type->length, {});
    } else if (const Extent *extent = checks_.facts.leastExtent(function_, location)) {
      inBytes |= extent->kind == Extent::Kind::ByteCount;
      count = machine_.count(machine_.expanded(extent->size));
    } else if (location->type->pointer == PointerKind::Reference) {
      count = builder_.integer(u64, 1, {});
    }
    if (!count || inBytes)
      return count;
    // The size of a type that C code defines, or never does, may not be known here.
    if (element->kind == TypeKind::Data && element->data->kind >= DataKind::Opaque)
      return count;
    Expr *size = builder_.expr(ExprKind::SizeOf, checks_.scalar(Scalar::USize), {});
    size->measured = element;
    size = builder_.cast(size, u64, {});
    return count->isInteger(1) ? size
                               : builder_.binary(Operator::WrappingMultiply, count, size, {});
  }

  Function &function_;
  Checks &checks_;
  Builder &builder_;
  MachineFormula machine_;
  Range range_;
  std::string failure_;
  bool allowsNull_ = false;
};

} // namespace

void checkOnEntry(Function &function, Checks &checks) {
  std::vector<Stmt *> body = EntryChecker(function, checks).run();
  if (body.empty())
    return;
  llvm::append_range(body, function.body);
  function.body = checks.builder.block(body);
  // Either promise would let the C compiler delete a check.
  for (Variable &parameter : function.parameters()) {
    parameter.restricted = false;
    if (parameter.extent) {
      Extent extent = *parameter.extent;
      extent.mayBeNull = true;
      parameter.extent = checks.builder.arena.make<Extent>(extent);
    }
  }
}

} // namespace kc::checks
